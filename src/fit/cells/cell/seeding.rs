//! A cell's first clusters.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{Cell, RESOLUTION};
use crate::Result;
use crate::exec::Poll;
use crate::fit::coreset::stratified;
use crate::fit::seeding::Generator;
use crate::kernel::codes::Panel;
use crate::kernel::{LANES, Lanes, memory, simd};

/// Of a panel of candidates, at most this many become seeds.
const MOST_PICKS: usize = LANES / 2;

impl Cell<'_> {
    /// Makes up to `count` clusters by greedy k-means++, with a panel of candidates for several
    /// seeds.
    pub fn seed(&mut self, count: usize, generator: &mut Generator, poll: Poll) -> Result<()> {
        let ids = Vec::from_iter(0..self.rows.len() as u32);
        let mut table: Vec<Lanes<f32>> = memory::zeros(ids.len());
        let mut seeds = 0;
        while seeds < count {
            poll()?;
            let masses = self
                .weights
                .iter()
                .zip(&self.costs)
                .map(|(&weight, &cost)| f64::from(weight) * f64::from(cost));
            let rate = if seeds == 0 { 1.5 } else { LANES as f64 } / masses.clone().sum::<f64>();
            if !rate.is_finite() {
                break;
            }
            let drawn = stratified(masses.map(|mass| mass * rate), generator);
            let candidates = Vec::from_iter(drawn.iter().take(LANES).map(|&(row, _)| row as u32));
            let panel = Panel::new(&self.codes, &candidates, self.normalizer.columns());
            let (picks, before) =
                (seeds.min((count - seeds).div_ceil(2)).clamp(1, MOST_PICKS), seeds);
            simd!(self.kernel, simd => {
                self.codes.sweep(simd, &ids, &panel, #[inline(always)] |row, found| {
                    let is_apart = found.simd_gt(RESOLUTION * self.codes.scale(row).norm);
                    is_apart.select(found, f32x16::splat(simd, 0.0)).store_array(&mut table[row].0);
                });
                while seeds < before + picks && self.pick(simd, &table, seeds as u32) {
                    seeds += 1;
                }
            });
            if seeds == before {
                break;
            }
        }
        self.measure(seeds.max(1));
        Ok(())
    }

    /// Makes the candidate that gains most a seed, unless none gains.
    #[inline(always)]
    fn pick<S: Simd>(&mut self, simd: S, table: &[Lanes<f32>], label: u32) -> bool {
        let mut gains = f32x16::splat(simd, f32::from(label == 0));
        for ((found, &cost), &weight) in
            table.iter().zip(&self.costs).zip(&self.weights).filter(|_| label > 0)
        {
            gains += (f32x16::splat(simd, cost) - found.load(simd)).max(0.0) * weight;
        }
        let most = gains.reduce_max();
        let lane = gains.simd_eq(most).to_bitmask().trailing_zeros() as usize % LANES;
        for ((found, cost), own) in table.iter().zip(&mut self.costs).zip(&mut self.labels) {
            *own = (*own).max(label * u32::from(found.0[lane] < *cost));
            *cost = if found.0[lane] < *cost { found.0[lane] } else { *cost };
        }
        most > 0.0
    }
}
