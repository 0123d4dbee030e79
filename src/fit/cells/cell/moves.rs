//! Single-row moves within a cell, by Hartigan's rule (1975): a row's price in a cluster allows for
//! how it pulls the mean towards itself. With few rows and many columns that gains far more than
//! Lloyd's rule.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::rivals::Border;
use super::{Block, Cell, squared_distances};
use crate::Result;
use crate::exec::Poll;
use crate::kernel::{Lanes, simd};

/// A move must save this share of the row's cost, which rounding cannot.
const LEAST_SAVING: f32 = 1e-4;
/// Passes end when one gains under this share of what the first did.
const FADED: f64 = 0.05;

impl Cell<'_> {
    /// Passes over the rows on the blocks' borders, at most `passes` times.
    pub fn move_rows(
        &mut self,
        blocks: &mut [(Block, Border)],
        passes: usize,
        poll: Poll,
    ) -> Result<()> {
        let mut first_gain = None;
        for _ in 0..passes {
            let mut gain = 0.0;
            for (block, border) in &mut *blocks {
                poll()?;
                gain += simd!(self.kernel, simd => self.pass(simd, block, border));
            }
            if gain <= FADED * *first_gain.get_or_insert(gain) {
                break;
            }
        }
        Ok(())
    }

    /// Moves each row of a border to where it costs least. Returns the gain.
    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, block: &mut Block, border: &mut Border) -> f64 {
        let (mut point, mut gain) = (vec![Lanes::default(); self.means.width], 0.0);
        for (at, (&row, rivals)) in border.rows.iter().zip(&mut border.rivals).enumerate() {
            let (row, means) = (row as usize, &self.means);
            let (weight, from) = (block.weights[row], block.labels[row] as usize);
            let options = [from, rivals[0] as usize, rivals[1] as usize, rivals[2] as usize];
            border.codes.prefetch(at + 2);
            border.codes.decode(at, Lanes::flatten_mut(&mut point));
            let nearby = [
                means.mean(from),
                means.mean(options[1]),
                means.mean(options[2]),
                means.mean(options[3]),
            ];
            let squares = squared_distances(simd, &point, nearby);
            let saving = self.saving(simd, from, weight, squares[0]);
            let (mut best, mut least) = (0, saving * (1.0 - LEAST_SAVING));
            for slot in 1..options.len() {
                let price = self.price(simd, options[slot], weight, squares[slot]);
                if price < least && options[slot] != from {
                    (best, least) = (slot, price);
                }
            }
            if best > 0 {
                let (to, weight) = (options[best], f64::from(weight));
                self.means.shift(simd, from, &point, -weight, squares[0]);
                self.means.shift(simd, to, &point, weight, squares[best]);
                self.means.totals[from].rows -= 1;
                self.means.totals[to].rows += 1;
                rivals[best - 1] = from as u32;
                (block.labels[row], block.costs[row]) = (to as u32, squares[best]);
                gain += weight * f64::from(saving - least);
            }
        }
        gain
    }

    /// What leaving its cluster saves for each unit of a row's weight, or -1 if it may not leave.
    #[inline(always)]
    pub(super) fn saving<S: Simd>(&self, simd: S, cluster: usize, weight: f32, square: f32) -> f32 {
        let own = self.means.totals[cluster];
        let may_leave = own.rows > 1 && own.weight >= 1.001 * f64::from(weight);
        if may_leave { self.price(simd, cluster, -weight, square) } else { -1.0 }
    }

    #[inline(always)]
    fn price<S: Simd>(&self, simd: S, cluster: usize, weight: f32, square: f32) -> f32 {
        let [total, variance] = self.means.totals[cluster].narrowed();
        if self.curvature == 0.0 {
            return square * (total / (total + weight));
        }
        prices(
            self.curvature,
            f32x16::splat(simd, square),
            f32x16::splat(simd, total),
            f32x16::splat(simd, variance),
            f32x16::splat(simd, weight),
        )[0]
    }
}

/// What a row at these squared distances adds to the cost of clusters, for each unit of its weight.
/// With a negative weight, it is what leaving them saves. This is the change in
/// [`crate::fit::cells::best_cost`].
#[inline(always)]
pub fn prices<S: Simd>(
    curvature: f32,
    squares: f32x16<S>,
    totals: f32x16<S>,
    variances: f32x16<S>,
    weight: f32x16<S>,
) -> f32x16<S> {
    let kept = totals / (totals + weight);
    let flat = squares * kept;
    if curvature == 0.0 {
        return flat;
    }
    let after = kept * variances + flat * (weight / (totals + weight));
    // The lengths of the means, before and after.
    let old = (variances * -curvature + 1.0).max(0.0).sqrt();
    let new = (after * -curvature + 1.0).max(0.0).sqrt();
    (after / (new + 1.0) + kept * (flat - variances) / (old + new).max(1e-3)) * 2.0
}
