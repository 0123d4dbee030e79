//! The point that minimises the weighted sum of Chebyshev distances.
//!
//! That is a linear program, which would be slow to solve for each cluster in each iteration. The
//! largest difference is instead smoothed to a p-norm, with p a power of two so that squaring does
//! for powers, and p grows until the two nearly agree. A centre moves only if its exact cost
//! falls.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::descent::descend;
use super::{Normed, medians};
use crate::geometry::refitted::Cluster;
use crate::kernel::normalizer::Normalizer;
use crate::kernel::{LANES, Lanes, simd};
use crate::{Exec, Result};

/// The binary logarithms of the powers.
const SQUARINGS: [u32; 6] = [3, 5, 7, 9, 11, 13];
/// p stops growing once [`Measures::attended`] is within this share of the exact cost.
const TIGHT: f64 = 3e-4;
const TOLERANCE: f64 = 2e-6;
/// If this share of the members has changed, the descent starts from the medians instead.
const FRESH_CHURN: f64 = 0.5;
const PIECE_VALUES: usize = 1 << 15;

/// Weighted means over the rows.
struct Measures {
    exact: f64,
    smooth: f64,
    /// The differences, averaged with the weights that the smooth gradient gives their columns.
    attended: f64,
    gradient: Vec<f64>,
}

pub fn refit(space: &Normed, cluster: &Cluster, center: &mut [f64], exec: &Exec) -> Result<f64> {
    let cost = space.cluster_cost(cluster, center, exec)?;
    let (mut start, mut start_cost) = (center.to_vec(), cost);
    if cluster.churn > FRESH_CHURN {
        medians::refit(space, cluster, &mut start, exec)?;
        start_cost = space.cluster_cost(cluster, &start, exec)?;
    }
    let (found, found_cost) = match start_cost > 0.0 {
        true => {
            let normalizer =
                Normalizer::at(start, &space.units.factors, start_cost / cluster.weight);
            let found = normalizer
                .recover(&Placed::new(space, cluster, &normalizer, exec)?.minimiser(exec)?);
            let cost = space.cluster_cost(cluster, &found, exec)?;
            (found, cost)
        }
        false => (start, start_cost),
    };
    if found_cost < cost {
        center.copy_from_slice(&found);
    }
    Ok(found_cost.min(cost))
}

/// A cluster's rows in float32, where their mean distance from the origin is about 1.
struct Placed<'p> {
    space: &'p Normed<'p>,
    /// For each [`LANES`] rows, their shares of the weight and then their columns.
    panels: Vec<Lanes<f32>>,
    piece: usize,
}

impl<'p> Placed<'p> {
    fn new(
        space: &'p Normed<'p>,
        cluster: &Cluster,
        normalizer: &Normalizer,
        exec: &Exec,
    ) -> Result<Self> {
        let height = space.data.columns() + 1;
        let batches = (PIECE_VALUES / LANES / height).max(1);
        let mut panels = vec![Lanes::default(); cluster.rows.len().div_ceil(LANES) * height];
        let work = 30 * LANES * panels.len();
        let pieces = panels.chunks_mut(batches * height).zip(cluster.rows.chunks(batches * LANES));
        exec.map(work, pieces, |(panels, rows)| {
            for (panel, batch) in panels.chunks_exact_mut(height).zip(rows.chunks(LANES)) {
                for (share, &row) in panel[0].0.iter_mut().zip(batch) {
                    *share = (space.data.weight(row as usize) / cluster.weight) as f32;
                }
                normalizer.gather(space.kernel, space.data.values(), batch, &mut panel[1..]);
            }
        })?;
        Ok(Self { space, panels, piece: batches * height })
    }

    /// The best point that was met on the way.
    fn minimiser(&self, exec: &Exec) -> Result<Vec<f64>> {
        let columns = self.space.data.columns();
        let mut point = vec![0.0; columns];
        let (mut best, mut least) = (point.clone(), f64::INFINITY);
        for squarings in SQUARINGS {
            let (mut looseness, mut lowest) = (0.0, f64::INFINITY);
            let stride = columns as f64 / f64::from(1 << squarings).min(32.0);
            descend(&mut point, stride, TOLERANCE, |point| {
                let found = self.measure(point, squarings, exec)?;
                if found.exact < least {
                    (best, least) = (point.to_vec(), found.exact);
                }
                if found.smooth < lowest {
                    (looseness, lowest) = (1.0 - found.attended / found.exact, found.smooth);
                }
                Ok((found.smooth, found.gradient))
            })?;
            if looseness <= TIGHT {
                break;
            }
        }
        Ok(best)
    }

    fn measure(&self, point: &[f64], squarings: u32, exec: &Exec) -> Result<Measures> {
        let point = Vec::from_iter(point.iter().map(|&value| value as f32));
        let parts = exec.map(
            30 * LANES * self.panels.len(),
            self.panels.chunks(self.piece),
            |panels| simd!(self.space.kernel, simd => measure(simd, panels, &point, squarings)),
        )?;
        let sum = |of: &dyn Fn(&Measures) -> f64| parts.iter().map(of).sum();
        Ok(Measures {
            exact: sum(&|part| part.exact),
            smooth: sum(&|part| part.smooth),
            attended: sum(&|part| part.attended),
            gradient: (0..point.len()).map(|column| sum(&|part| part.gradient[column])).collect(),
        })
    }
}

/// Nothing is fused and sums have a fixed order, so every path gives the same bits.
#[inline(always)]
fn measure<S: Simd>(simd: S, panels: &[Lanes<f32>], point: &[f32], squarings: u32) -> Measures {
    let zero = f32x16::splat(simd, 0.0);
    // Smaller ratios are raised to this, whose power is negligible but does not underflow.
    let floor = (0..squarings).fold(1e-15_f32, |floor, _| floor.sqrt());
    let mut totals = [[0.0; LANES]; 3];
    let mut gradient = vec![Lanes::<f32>::default(); point.len()];
    let mut pulls = gradient.clone();
    for panel in panels.chunks_exact(point.len() + 1) {
        let (weights, panel) = (panel[0].load(simd), &panel[1..]);
        let mut largest = zero;
        for (lanes, &at) in panel.iter().zip(point) {
            largest = largest.max((lanes.load(simd) - at).abs());
        }
        let (inverse, mut powers, mut attention) = (largest.max(1e-20).recip(), zero, zero);
        for ((lanes, &at), pull) in panel.iter().zip(point).zip(&mut pulls) {
            let difference = f32x16::splat(simd, at) - lanes.load(simd);
            let ratio = (difference.abs() * inverse).max(floor);
            let mut power = ratio;
            for _ in 0..squarings {
                power *= power;
            }
            powers += power;
            attention += power / ratio;
            (power / ratio).copysign(difference).store_array(&mut pull.0);
        }
        let mut root = powers;
        for _ in 0..squarings {
            root = root.sqrt();
        }
        let factor = largest.simd_gt(0.0).select(weights * root / powers, zero);
        for (sum, pull) in gradient.iter_mut().zip(&pulls) {
            (sum.load(simd) + pull.load(simd) * factor).store_array(&mut sum.0);
        }
        let exact = weights * largest;
        for (totals, terms) in
            totals.iter_mut().zip([exact, exact * root, exact * (powers / attention)])
        {
            totals
                .iter_mut()
                .zip(terms.to_array())
                .for_each(|(total, term)| *total += f64::from(term));
        }
    }
    let [exact, smooth, attended] = totals.map(|lanes| lanes.iter().sum());
    let gradient = gradient.iter().map(|lanes| lanes.0.map(f64::from).iter().sum()).collect();
    Measures { exact, smooth, attended, gradient }
}
