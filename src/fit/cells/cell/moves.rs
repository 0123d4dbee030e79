//! Single-row moves within a cell, by Hartigan's rule (1975): a row's price in a cluster allows for
//! how it pulls the mean towards itself. With few rows and many columns that gains far more than
//! Lloyd's rule.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::panels::Panels;
use super::{Cell, squared_distance};
use crate::Result;
use crate::exec::Poll;
use crate::kernel::least::Least;
use crate::kernel::{LANES, Lanes, simd};

/// Panels lag behind the means for this many rows a cluster. Moves are checked against the means.
const BATCH_ROWS_EACH: usize = 4;
/// A move must save this share of the row's cost, which rounding cannot.
const LEAST_SAVING: f32 = 1e-4;

impl Cell<'_> {
    /// Passes over the rows, at most `passes` times, until one gains under `least_gain` of the
    /// cost.
    pub fn descend(&mut self, passes: usize, least_gain: f64, poll: Poll) -> Result<()> {
        let mut panels = Panels::new(self.totals.len(), self.normalizer.columns());
        let (ids, size) = (
            Vec::from_iter(0..self.rows.len() as u32),
            (BATCH_ROWS_EACH * self.totals.len()).clamp(64, 512),
        );
        // Rows come cluster by cluster. A batch from one of them would find its panel out of date.
        let batches = ids.len().div_ceil(size);
        let order = Vec::from_iter(
            (0..batches).flat_map(|first| ids[first..].iter().step_by(batches).copied()),
        );
        for _ in 0..if self.totals.len() > 1 { passes } else { 0 } {
            let mut gain = 0.0;
            for batch in order.chunks(size) {
                poll()?;
                panels.estimate(self, batch);
                gain += simd!(self.kernel, simd => self.move_rows(simd, batch, &mut panels));
            }
            if gain <= least_gain * self.totals.iter().map(|totals| totals.scatter).sum::<f64>() {
                break;
            }
        }
        Ok(())
    }

    /// Moves each row of a batch to where it costs least. Returns the gain.
    #[inline(always)]
    fn move_rows<S: Simd>(&mut self, simd: S, batch: &[u32], panels: &mut Panels) -> f64 {
        let (mut point, mut gain) = (vec![Lanes::default(); self.width], 0.0);
        for (&row, estimates) in batch.iter().zip(panels.estimates.chunks(panels.panels.len())) {
            let (row, from) = (row as usize, self.labels[row as usize] as usize);
            let (weight, own) = (self.weights[row], self.totals[from]);
            self.costs[row] = estimates[from / LANES].0[from % LANES].max(0.0);
            if own.rows == 1 || own.weight < 1.001 * f64::from(weight) {
                continue;
            }
            let (mut least, curvature) = (Least::new(simd), self.curvature as f32);
            for ((squares, [totals, variances]), panel) in
                estimates.iter().zip(&panels.totals).zip(&panels.panels)
            {
                let (totals, variances) = (totals.load(simd), variances.load(simd));
                let found = prices(
                    curvature,
                    squares.load(simd),
                    totals,
                    variances,
                    f32x16::splat(simd, weight),
                );
                least.take(panel.without(simd, from as u32, found), panel.ids());
            }
            if !least.values.simd_lt(self.price(simd, from, -weight, self.costs[row])).any_true() {
                continue;
            }
            let to = least.finish().1 as usize;
            self.codes.decode(row, Lanes::flatten_mut(&mut point));
            let [out, into] = [
                squared_distance(simd, &point, self.mean(from)),
                squared_distance(simd, &point, self.mean(to)),
            ];
            let (saving, price) =
                (self.price(simd, from, -weight, out), self.price(simd, to, weight, into));
            if price < saving * (1.0 - LEAST_SAVING) {
                self.shift(simd, from, &point, -weight, out);
                self.shift(simd, to, &point, weight, into);
                (self.labels[row], self.costs[row]) = (to as u32, into);
                (panels.is_stale[from], panels.is_stale[to]) = (true, true);
                gain += f64::from(weight) * f64::from(saving - price);
            }
        }
        gain
    }

    #[inline(always)]
    fn price<S: Simd>(&self, simd: S, cluster: usize, weight: f32, square: f32) -> f32 {
        let [total, variance] = self.totals[cluster].narrowed();
        if self.curvature == 0.0 {
            return square * (total / (total + weight));
        }
        prices(
            self.curvature as f32,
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
fn prices<S: Simd>(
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
