//! Lower bounds from the data's main axis, for data that varies mostly along one.
//!
//! A point's profile is its position along the axis and its distance from it. Both change by no
//! more than the point moves, so two points are at least as far apart as either differs. Profiles
//! are of the stored points, from exact integers, so by [`super::bound`] a difference P gives
//!
//! D >= P - ε(|z| + |c|) >= P - 2ε|c| - εD, and so D >= (P - 2ε|c|)(1 - ε).
//!
//! 3ε|c| and 2ε are used, which also covers rounding profiles to float32.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::{Codes, ErrorBound, LENGTH, dot};
use crate::kernel::ROUNDER;

const ITERATIONS: usize = 3;
const SAMPLE: usize = 64;
/// The least mean squared cosine with the centres for which an axis is worth using.
const LEAST_SHARE: f32 = 0.25;

/// A position along the axis, and a distance from it.
pub type Profile = [f32; 2];

pub struct Axis {
    code: Vec<i32>,
    inverse_length: f64,
    /// 2ε.
    error: f32,
}

/// A box around the profiles of some centres, widened by their errors.
#[derive(Debug, Clone, Copy)]
pub struct Band {
    low: Profile,
    high: Profile,
}

impl Axis {
    /// The main axis of the first `count` points, by power iteration, if it dominates.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, points: &Codes, count: usize, columns: usize) -> Option<Self> {
        let error = ErrorBound::by_triangle(columns).relative;
        let longest = (0..count).max_by(|&a, &b| points.norms[a].total_cmp(&points.norms[b]))?;
        let mut axis = Self::along(simd, points.code(longest).to_vec(), error);
        let (mut share, sample) = (0.0, (0..count).step_by(count.div_ceil(SAMPLE)));
        for _ in 0..ITERATIONS {
            let (mut sums, mut total) = (vec![0.0; 2 * points.stride], 0.0);
            // Each point counts by its direction alone, so that an outlier cannot dominate the
            // axis.
            for point in sample.clone() {
                let cosine = dot(simd, points.code(point), &axis.code) as f32 / (LENGTH * LENGTH);
                let values: &[i16] = bytemuck::cast_slice(points.code(point));
                sums.iter_mut().zip(values).for_each(|(sum, &x)| *sum += cosine * f32::from(x));
                total += cosine * cosine;
            }
            share = total / sample.len() as f32;
            let length = sums.iter().map(|sum| sum * sum).sum::<f32>().sqrt().max(1.0);
            let values: &mut [i16] = bytemuck::cast_slice_mut(&mut axis.code);
            for (value, sum) in values.iter_mut().zip(sums) {
                *value = (sum * (LENGTH / length) + ROUNDER).to_bits() as i16;
            }
        }
        (share >= LEAST_SHARE).then(
            #[inline(always)]
            || Self::along(simd, axis.code, error),
        )
    }

    #[inline(always)]
    fn along<S: Simd>(simd: S, code: Vec<i32>, error: f32) -> Self {
        let inverse_length = f64::from(dot(simd, &code, &code).max(1)).sqrt().recip();
        Self { code, inverse_length, error }
    }

    #[inline(always)]
    pub fn profile<S: Simd>(&self, simd: S, points: &Codes, point: usize) -> Profile {
        let code = points.code(point);
        let along = f64::from(dot(simd, code, &self.code)) * self.inverse_length;
        let away = (f64::from(dot(simd, code, code)) - along * along).max(0.0).sqrt();
        [along as f32 * points.steps[point], away as f32 * points.steps[point]]
    }

    /// Makes `band` cover a centre with this profile.
    #[inline(always)]
    pub fn cover(&self, band: &mut Band, centers: &Codes, center: usize, profile: Profile) {
        let error = 1.5 * self.error * LENGTH * centers.steps[center];
        for (side, value) in profile.into_iter().enumerate() {
            band.low[side] = band.low[side].min(value - error);
            band.high[side] = band.high[side].max(value + error);
        }
    }

    /// A lower bound on the distance from rows with these profiles to any centre in the band.
    #[inline(always)]
    pub fn lower<S: Simd>(&self, band: Band, [along, away]: [f32x16<S>; 2]) -> f32x16<S> {
        let beyond = (along - band.high[0]).max(away - band.high[1]);
        let short = (along - band.low[0]).min(away - band.low[1]);
        beyond.max(-short) * (1.0 - self.error)
    }
}

impl Band {
    pub const EMPTY: Self = Self { low: [f32::INFINITY; 2], high: [f32::NEG_INFINITY; 2] };
}

/// For each row, the centre whose profile is nearest its own: a guess at its label.
#[inline(always)]
pub fn likeliest<S: Simd>(
    simd: S,
    centers: &[Profile],
    [along, away]: [f32x16<S>; 2],
) -> u32x16<S> {
    let (mut label, mut best) = (u32x16::splat(simd, 0), f32x16::splat(simd, f32::INFINITY));
    for (center, profile) in (0..).zip(centers) {
        let (along, away) = (along - profile[0], away - profile[1]);
        let square = along.mul_add(along, away * away);
        label = label.max(square.simd_lt(best).to_vector().cast_unsigned() & center);
        best = best.min(square);
    }
    label
}
