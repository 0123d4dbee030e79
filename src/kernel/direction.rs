//! Scaling a point to length 1, at any magnitude.

use fearless_simd::Simd;

use super::Scalar;

/// Multiplies a point by `factors` and then scales it to length 1. Returns false if it is 0.
#[inline(always)]
pub fn to_unit_length<S: Simd>(_simd: S, point: &mut [f64], factors: &[f64]) -> bool {
    point.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
    let largest = f64::largest_magnitude(point);
    if largest == 0.0 {
        return false;
    }
    // Multiples of one row become the same point, and no square underflows.
    point.iter_mut().for_each(|value| *value /= largest);
    let mut squares = [0.0; 8];
    for values in point.chunks(8) {
        squares.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * value);
    }
    let inverse = squares.iter().sum::<f64>().sqrt().recip();
    point.iter_mut().for_each(|value| *value *= inverse);
    true
}
