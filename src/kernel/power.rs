//! Powers of whole vectors, which the standard library takes a value at a time.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
use std::f64::consts as wide;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i32x16, u64x8};

use super::ROUNDER;

/// `base` to a power, for a base >= 0 and a result up to 2^127. Results under 2^-100 may be raised
/// to that.
/// The relative error is under 4e-7 times the larger of 1 and the result's binary logarithm.
#[inline(always)]
pub fn power<S: Simd>(base: f32x16<S>, exponent: f32) -> f32x16<S> {
    match halves(exponent.into()) {
        Some(halves) => by_products(base, if halves % 2 == 1 { base.sqrt() } else { base }, halves),
        None => exp2((log2(base) * exponent).max(-100.0)),
    }
}

/// Twice a small exponent, if that is whole. Such powers, the usual ones, need only products.
#[inline(always)]
fn halves(exponent: f64) -> Option<u32> {
    let halves = (2.0 * exponent) as u32;
    (f64::from(halves) == 2.0 * exponent && (1..=12).contains(&halves)).then_some(halves)
}

/// `power` is the base, or for an odd number of halves its root.
#[inline(always)]
fn by_products<V: Copy + std::ops::Mul<Output = V>>(base: V, mut power: V, halves: u32) -> V {
    for _ in 0..(halves - 1) / 2 {
        power = power * base;
    }
    power
}

/// By the series of 2 artanh((m - 1) / (m + 1)), for a mantissa m from √½ to √2.
#[inline(always)]
fn log2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let bits: i32x16<S> = x.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: f32x16<S> = (bits - (exponent << 23)).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let mut series = f32x16::splat(x.simd, 2.0 * LOG2_E / 9.0);
    for divisor in [7.0, 5.0, 3.0, 1.0] {
        series = series.mul_add(square, 2.0 * LOG2_E / divisor);
    }
    series.mul_add(ratio, exponent.to_float::<f32x16<S>>())
}

/// By Taylor's series about the nearest integer.
#[inline(always)]
fn exp2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let rounded = x + ROUNDER;
    let rest = (x - (rounded - ROUNDER)) * LN_2;
    let mut series = f32x16::splat(x.simd, 1.0 / 720.0);
    for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series.mul_add(rest, 1.0 / factorial);
    }
    (series.bitcast::<i32x16<S>>() + (rounded.bitcast::<i32x16<S>>() << 23)).bitcast()
}

/// Like [`power`] in float64, without fused multiply-adds, so that every path gives the same bits.
/// The error is under 5e-16 in the same terms. A base of 0 gives 0, as may a result under 2^-1000.
#[inline(always)]
pub fn precise_power<S: Simd>(base: f64x8<S>, exponent: f64) -> f64x8<S> {
    if let Some(halves) = halves(exponent) {
        return by_products(base, if halves % 2 == 1 { base.sqrt() } else { base }, halves);
    }
    let power = precise_exp2(precise_log2(base) * exponent);
    base.simd_gt(0.0).select(power, f64x8::splat(base.simd, 0.0))
}

/// An integer below this has its own bits in the mantissa of their sum.
const TWO_TO_52: f64 = (1_u64 << 52) as f64;

#[inline(always)]
fn precise_log2<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let least = wide::FRAC_1_SQRT_2.to_bits();
    let bits = x.bitcast::<u64x8<S>>() + (1_f64.to_bits() - least);
    let exponent =
        ((bits >> 52) | TWO_TO_52.to_bits()).bitcast::<f64x8<S>>() - (TWO_TO_52 + 1023.0);
    let mantissa: f64x8<S> = ((bits & ((1 << 52) - 1)) + least).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let mut series = f64x8::splat(x.simd, 2.0 * wide::LOG2_E / 19.0);
    for divisor in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * square + 2.0 * wide::LOG2_E / divisor;
    }
    series * ratio + exponent
}

/// Two to a power: 0 below -1000, and at most 2^1023.
#[inline(always)]
pub fn precise_exp2<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let clamped = x.max(-1000.0).min(1023.0);
    let rounded = clamped + 1.5 * TWO_TO_52;
    let rest = (clamped - (rounded - 1.5 * TWO_TO_52)) * wide::LN_2;
    let mut series = f64x8::splat(x.simd, 1.0 / 479_001_600.0);
    for factorial in [
        39_916_800.0,
        3_628_800.0,
        362_880.0,
        40320.0,
        5040.0,
        720.0,
        120.0,
        24.0,
        6.0,
        2.0,
        1.0,
        1.0,
    ] {
        series = series * rest + 1.0 / factorial;
    }
    let power = (series.bitcast::<u64x8<S>>() + (rounded.bitcast::<u64x8<S>>() << 52)).bitcast();
    x.simd_gt(-1000.0).select(power, f64x8::splat(x.simd, 0.0))
}
