//! Powers of whole vectors, which the standard library takes a value at a time.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::{f32x16, i32x16, prelude::*};

use super::ROUNDER;

/// `base` to a power, for a base >= 0 and a result up to 2^127. Results under 2^-100 become that.
/// The relative error is under 4e-7 times the larger of 1 and the result's binary logarithm.
#[inline(always)]
pub fn power<S: Simd>(base: f32x16<S>, exponent: f32) -> f32x16<S> {
    exp2((log2(base) * exponent).max(-100.0))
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
