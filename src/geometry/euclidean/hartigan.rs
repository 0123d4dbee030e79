//! Single-row moves (Hartigan, 1975; Telgarsky and Vattani, "Hartigan's method", 2010).
//!
//! A row pulls its own mean towards itself, so moving it can pay even though that mean is its
//! nearest. Leaving a cluster of weight A saves A / (A - w) of the row's weighted squared distance,
//! and joining one of weight B costs B / (B + w) of it. This matters where clusters are small.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::Euclidean;
use crate::kernel::{Points, Reader, Row, Scalar, set_bits, simd, with_columns, with_reader};

const WIDTH: usize = 8;
const MAX_PASSES: usize = 12;

/// Moves rows while that lowers the objective, and keeps `means` the means of their clusters.
/// Returns the number of passes over the rows, which is 1 only if none moved.
pub fn polish(space: &Euclidean, labels: &[u32], means: &mut Points) -> usize {
    let mut weights = vec![0.0; means.len().next_multiple_of(WIDTH)];
    (0..).zip(labels).for_each(|(row, &label)| weights[label as usize] += space.data.weight(row));
    let lanes = vec![[0.0; WIDTH]; weights.len() / WIDTH * means.columns()];
    let mut state = State { space, labels: labels.to_vec(), weights, lanes, means };
    (0..state.means.len()).for_each(|cluster| state.publish(cluster));
    let mut passes = 1;
    while passes < MAX_PASSES
        && with_reader!(space.data.values(), rows => simd!(space.kernel, simd => {
            with_columns!(space.data.columns(), columns => {
                state.pass(simd, rows.with_columns(columns), columns)
            })
        }))
    {
        passes += 1;
    }
    passes
}

struct State<'s> {
    space: &'s Euclidean<'s>,
    labels: Vec<u32>,
    /// Padded with zeros to whole vectors. A cluster of weight 0 takes no row.
    weights: Vec<f64>,
    means: &'s mut Points,
    /// The means again, [`WIDTH`] side by side.
    lanes: Vec<[f64; WIDTH]>,
}

impl State<'_> {
    /// Returns whether any row moved.
    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, mut rows: impl Reader, columns: usize) -> bool {
        let mut moved = false;
        let factors = &self.space.units.factors[..columns];
        for row in 0..self.labels.len() {
            let (point, from) = (rows.read(row), self.labels[row] as usize);
            let weight = self.space.data.weight(row);
            let rest = self.weights[from] - weight;
            if weight == 0.0 || rest <= 1e-6 * weight {
                continue;
            }
            let saving =
                self.space.exact(simd, point, &self.means[from]) * self.weights[from] / rest;
            let (mut price, mut to) = (saving * (1.0 - 1e-10), from);
            for (group, weights) in self.weights.as_chunks::<WIDTH>().0.iter().enumerate() {
                let means = &self.lanes[group * columns..][..columns];
                let mut costs = f64x8::splat(simd, 0.0);
                for column in 0..columns {
                    let difference = f64x8::load_array_ref(simd, &means[column]) - point.at(column);
                    costs += (difference * factors[column]) * (difference * factors[column]);
                }
                let weights = f64x8::load_array_ref(simd, weights);
                let cheaper =
                    (costs * weights).simd_lt((weights + weight) * price) & weights.simd_gt(0.0);
                let own = if group == from / WIDTH { 1 << (from % WIDTH) } else { 0 };
                for lane in set_bits(cheaper.to_bitmask() & !own) {
                    let offer = costs[lane] * weights[lane] / (weights[lane] + weight);
                    if offer < price {
                        (price, to) = (offer, group * WIDTH + lane);
                    }
                }
            }
            if to != from {
                self.shift(from, point, -weight);
                self.shift(to, point, weight);
                (self.labels[row], moved) = (to as u32, true);
            }
        }
        moved
    }

    fn shift<T: Scalar>(&mut self, cluster: usize, point: Row<'_, T>, weight: f64) {
        self.weights[cluster] += weight;
        let share = weight / self.weights[cluster];
        self.means[cluster]
            .iter_mut()
            .zip(point.iter())
            .for_each(|(mean, x)| *mean += share * (x - *mean));
        self.publish(cluster);
    }

    fn publish(&mut self, cluster: usize) {
        let lanes = &mut self.lanes[cluster / WIDTH * self.means.columns()..];
        lanes
            .iter_mut()
            .zip(&self.means[cluster])
            .for_each(|(lanes, &x)| lanes[cluster % WIDTH] = x);
    }
}
