//! Ruling centres out for whole boxes of rows, a box to a lane.
//!
//! This is the test of Kanungo et al. ("An efficient k-means clustering algorithm", 2002). Let a
//! be the centre nearest a box's middle. For another centre c, |z - c|² - |z - a|² is linear in z,
//! so it is least at a corner. If it is positive there, c is nearest to no row in the box.
//!
//! The expression is a difference of two tile estimates, so by the bound in [`super::tile`] its
//! error is under 2γ(|z|² + |c|² + |a|²), with z the corner farthest from the origin.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::normalizer::{UNCLAMPED, UNDERFLOW};
use super::tile::Packed;
use super::{LANES, Lanes};

/// With more columns, boxes rule out too few centres to be worth their cost.
pub const MAX_COLUMNS: usize = 6;

/// Up to [`LANES`] boxes.
#[derive(Debug, Clone, Default)]
pub struct Boxes {
    low: [Lanes<f32>; MAX_COLUMNS],
    high: [Lanes<f32>; MAX_COLUMNS],
}

/// What [`Boxes::filter`] finds for each box.
pub struct Filtered {
    /// The centre nearest its middle.
    pub favourite: [u32; LANES],
    /// A bit for each box in which another centre may win a row.
    pub candidatesed: u16,
    /// At least the squared norm of every row in it.
    pub reach: [f32; LANES],
}

impl Boxes {
    /// Makes one box enclose the rows of consecutive panels.
    #[inline(always)]
    pub fn enclose<S: Simd>(
        &mut self,
        simd: S,
        lane: usize,
        panels: &[Lanes<f32>],
        columns: usize,
    ) {
        for column in 0..columns {
            let mut low = panels[column].load(simd);
            let mut high = low;
            for panel in 1..panels.len() / columns {
                let lanes = &panels[panel * columns + column];
                (low, high) = (low.min(lanes.load(simd)), high.max(lanes.load(simd)));
            }
            self.low[column].0[lane] = low.reduce_min();
            self.high[column].0[lane] = high.reduce_max();
        }
    }

    /// Sets a bit of `masks[i]` for each box that `candidates[i]` may win a row of.
    #[inline(always)]
    pub fn filter<S: Simd>(
        &self,
        simd: S,
        centers: &Packed,
        columns: usize,
        candidates: &[u32],
        masks: &mut [u16],
    ) -> Filtered {
        let mut middle = [Lanes::default(); MAX_COLUMNS];
        let mut reach = f32x16::splat(simd, 0.0);
        for (column, middle) in middle[..columns].iter_mut().enumerate() {
            let (low, high) = (self.low[column].load(simd), self.high[column].load(simd));
            ((low + high) * 0.5).store_array(&mut middle.0);
            reach += (low * low).max(high * high);
        }
        let nearest = centers.nearest(simd, &middle[..columns], candidates).label;
        let mut favourite = [Lanes::default(); MAX_COLUMNS + 1];
        for (lane, &center) in nearest.as_array().iter().enumerate() {
            for (lanes, &value) in favourite.iter_mut().zip(centers.get(center, columns)) {
                lanes.0[lane] = value;
            }
        }
        let (norm, gamma) = (favourite[0].load(simd), 2.0 * centers.gamma());
        let threshold = (reach + norm)
            .simd_lt(UNCLAMPED)
            .select(norm + (reach + norm) * gamma + UNDERFLOW, f32x16::splat(simd, f32::INFINITY));

        let (mut seen, mut candidatesed) = (0, 0);
        for (&center, mask) in candidates.iter().zip(masks) {
            let packed = centers.get(center, columns);
            let mut least = f32x16::splat(simd, packed[0] * (1.0 - gamma));
            for column in 0..columns {
                let slope =
                    f32x16::splat(simd, packed[column + 1]) - favourite[column + 1].load(simd);
                least +=
                    (slope * self.low[column].load(simd)).min(slope * self.high[column].load(simd));
            }
            *mask = !least.simd_gt(threshold).to_bitmask() as u16;
            candidatesed |= seen & *mask;
            seen |= *mask;
        }
        Filtered { favourite: nearest.to_array(), candidatesed, reach: reach.to_array() }
    }
}

/// The nearest of `rivals`, which ascend, for all the rows of a box's panels, unless one is in
/// doubt. It is quicker than [`Packed::nearest`], as the box's `reach` bounds every row's error.
#[inline(always)]
pub fn clear_winners<S: Simd, const PANELS: usize>(
    simd: S,
    centers: &Packed,
    panels: &[Lanes<f32>],
    rivals: impl Iterator<Item = u32>,
    reach: f32,
) -> Option<[u32x16<S>; PANELS]> {
    let columns = panels.len() / PANELS;
    let mut labels = [u32x16::splat(simd, 0); PANELS];
    let mut best = [f32x16::splat(simd, f32::INFINITY); PANELS];
    let (mut second, mut longest) = (best, 0.0);
    for center in rivals {
        let packed = centers.get(center, columns);
        longest = if packed[0] > longest { packed[0] } else { longest };
        for slot in 0..PANELS {
            let mut partial = f32x16::splat(simd, packed[0]);
            for column in 0..columns {
                let rows = panels[slot * columns + column].load(simd);
                partial = rows.mul_add(packed[column + 1], partial);
            }
            let better = partial.simd_lt(best[slot]).to_vector().cast_unsigned();
            labels[slot] = labels[slot].max(better & center);
            second[slot] = second[slot].min(best[slot].max(partial));
            best[slot] = best[slot].min(partial);
        }
    }
    let mut lead = second[0] - best[0];
    for slot in 1..PANELS {
        lead = lead.min(second[slot] - best[slot]);
    }
    let error = 2.0 * centers.gamma() * (reach + longest) + UNDERFLOW;
    (reach + longest < UNCLAMPED && lead.simd_gt(error).all_true()).then_some(labels)
}
