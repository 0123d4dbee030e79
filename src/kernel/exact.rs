//! The sums that define a label: float64 direct differences.
//!
//! The terms are added in NumPy's pairwise order, without fused multiply-adds. A result has the
//! same bits on every path, and those of, say, `(((a - b) * factors) ** 2).sum()`.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::{Row, Scalar};

const PAIRWISE_BLOCK: usize = 128;

/// What each difference adds to a sum.
pub trait Term: Copy {
    fn of_one(self, difference: f64) -> f64;

    #[inline(always)]
    fn of<S: Simd>(self, differences: f64x8<S>) -> f64x8<S> {
        f64x8::from_fn(differences.simd, |lane| self.of_one(differences[lane]))
    }
}

#[derive(Clone, Copy)]
pub struct Square;

impl Term for Square {
    #[inline(always)]
    fn of_one(self, difference: f64) -> f64 {
        difference * difference
    }

    #[inline(always)]
    fn of<S: Simd>(self, differences: f64x8<S>) -> f64x8<S> {
        differences * differences
    }
}

#[derive(Clone, Copy)]
pub struct Magnitude;

impl Term for Magnitude {
    #[inline(always)]
    fn of_one(self, difference: f64) -> f64 {
        difference.abs()
    }

    #[inline(always)]
    fn of<S: Simd>(self, differences: f64x8<S>) -> f64x8<S> {
        differences.abs()
    }
}

#[inline(always)]
pub fn squared_distance<S: Simd, T: Scalar>(
    simd: S,
    a: Row<'_, T>,
    b: &[f64],
    factors: &[f64],
) -> f64 {
    sum(simd, Square, a, b, factors)
}

#[inline(always)]
pub fn sum<S: Simd, T: Scalar>(
    simd: S,
    term: impl Term,
    a: Row<'_, T>,
    b: &[f64],
    factors: &[f64],
) -> f64 {
    if a.values.len() <= PAIRWISE_BLOCK {
        block(simd, term, a, b, factors)
    } else {
        halves(simd, term, a, b, factors)
    }
}

#[inline(always)]
pub fn largest_difference<S: Simd, T: Scalar>(
    simd: S,
    a: Row<'_, T>,
    b: &[f64],
    factors: &[f64],
) -> f64 {
    let Row { values: a, scale } = a;
    let (b, b_tail) = b[..a.len()].as_chunks::<8>();
    let (factors, factors_tail) = factors[..a.len()].as_chunks::<8>();
    let (a, a_tail) = a.as_chunks::<8>();
    let mut lanes = f64x8::splat(simd, 0.0);
    for ((a, b), factors) in a.iter().zip(b).zip(factors) {
        lanes = lanes.max(differences(simd, a, scale, b, factors).abs());
    }
    let mut largest = if a.is_empty() { 0.0 } else { lanes.reduce_max() };
    for ((a, b), factor) in a_tail.iter().zip(b_tail).zip(factors_tail) {
        let size = ((a.widen() * scale - b) * factor).abs();
        largest = if size > largest { size } else { largest };
    }
    largest
}

#[inline(never)]
fn halves<S: Simd, T: Scalar>(
    simd: S,
    term: impl Term,
    a: Row<'_, T>,
    b: &[f64],
    factors: &[f64],
) -> f64 {
    let (columns, half) = (a.values.len(), a.values.len() / 16 * 8);
    simd.vectorize(
        #[inline(always)]
        || {
            sum(simd, term, a.part(0..half), &b[..half], &factors[..half])
                + sum(simd, term, a.part(half..columns), &b[half..], &factors[half..])
        },
    )
}

#[inline(always)]
fn block<S: Simd, T: Scalar>(
    simd: S,
    term: impl Term,
    a: Row<'_, T>,
    b: &[f64],
    factors: &[f64],
) -> f64 {
    let Row { values: a, scale } = a;
    let (b, b_tail) = b[..a.len()].as_chunks::<8>();
    let (factors, factors_tail) = factors[..a.len()].as_chunks::<8>();
    let (a, a_tail) = a.as_chunks::<8>();
    let mut total = 0.0;
    if !a.is_empty() {
        let mut sums = f64x8::splat(simd, 0.0);
        for ((a, b), factors) in a.iter().zip(b).zip(factors) {
            sums += term.of(differences(simd, a, scale, b, factors));
        }
        total = ((sums[0] + sums[1]) + (sums[2] + sums[3]))
            + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    }
    for ((a, b), factor) in a_tail.iter().zip(b_tail).zip(factors_tail) {
        total += term.of_one((a.widen() * scale - b) * factor);
    }
    total
}

#[inline(always)]
fn differences<S: Simd, T: Scalar>(
    simd: S,
    a: &[T; 8],
    scale: f64,
    b: &[f64; 8],
    factors: &[f64; 8],
) -> f64x8<S> {
    let a = f64x8::from_fn(simd, |lane| a[lane].widen()) * scale;
    (a - f64x8::load_array_ref(simd, b)) * f64x8::load_array_ref(simd, factors)
}
