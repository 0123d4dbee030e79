//! One cell: the means of its clusters, and its rows as 16-bit codes about its own middle.

mod moves;
mod rivals;
mod seeding;

use std::sync::Arc;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

pub use self::seeding::Parts;
use super::{Cluster, Clusters};
use crate::geometry::{MeanSpace, normalizer_for};
use crate::kernel::codes::Codes;
use crate::kernel::normalizer::Normalizer;
use crate::kernel::{LANES, Lanes, Points, Reader, Row, memory, simd, with_reader};
use crate::{Dataset, Kernel, Result};

/// An estimate under this share of a row's squared norm cannot be told from 0.
pub const RESOLUTION: f32 = 1e-6;
/// The middle of a cell and its typical weight are found from about this many rows or means.
const PROBES: usize = 31;
/// A block's codes take about this much, so that they stay in the second-level cache.
const BLOCK_BYTES: usize = 192 << 10;
/// The weights, in a cell's unit, that float32 can compute with.
const WEIGHTS: std::ops::RangeInclusive<f32> = 1e-15..=1e18;
const NO_LABEL: u32 = u32::MAX;

pub struct Cell<'s> {
    space: MeanSpace<'s>,
    kernel: Kernel,
    normalizer: Normalizer,
    curvature: f32,
    /// The unit of the weights, which keeps them within [`WEIGHTS`].
    typical_weight: f64,
    means: Means,
}

/// Some of a cell's rows.
#[derive(Default)]
pub struct Block {
    pub rows: Vec<u32>,
    weights: Vec<f32>,
    pub labels: Vec<u32>,
    /// Each row's squared distance to its cluster, when that was last estimated.
    costs: Vec<f32>,
}

/// The means of consecutive clusters.
#[derive(Default)]
pub struct Means {
    first: usize,
    /// The vectors in one mean.
    width: usize,
    values: Vec<Lanes<f32>>,
    totals: Vec<Totals>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Totals {
    rows: u32,
    weight: f64,
    scatter: f64,
}

/// The most rows in a block.
pub fn block_rows(columns: usize) -> usize {
    (BLOCK_BYTES / (2 * columns + 128)).clamp(64, 1024).next_multiple_of(LANES)
}

impl<'s> Cell<'s> {
    /// A cell about these rows, with no cluster yet.
    pub fn around_rows(space: MeanSpace<'s>, rows: &[u32], kernel: Kernel) -> Self {
        let spaced = Vec::from_iter(spaced(rows).map(|&row| row as usize));
        let normalizer =
            Normalizer::around(kernel, space.data.values(), &spaced, &space.units.factors);
        let heaviest = rows.iter().map(|&row| space.data.weight(row as usize)).fold(0.0, f64::max);
        let weights = spaced.iter().map(|&row| space.data.weight(row));
        Self::new(space, normalizer, weights, heaviest, kernel)
    }

    /// A cell of these clusters.
    pub fn of(space: MeanSpace<'s>, clusters: &[&Cluster], kernel: Kernel) -> Result<Self> {
        let mut probes = Points::empty(space.data.columns());
        spaced(clusters).for_each(|own| probes.push(&own.mean));
        let normalizer =
            normalizer_for(&Dataset::new(probes.view())?, &space.units.factors, kernel);
        let weights = spaced(clusters).map(|own| own.weight / own.rows.len() as f64);
        let heaviest = clusters.iter().map(|own| own.weight).fold(0.0, f64::max);
        let mut cell = Self::new(space, normalizer, weights, heaviest, kernel);
        let mut means = cell.zeros(0..clusters.len());
        let places = means.values.chunks_mut(means.width).zip(&mut means.totals);
        simd!(kernel, _simd => for ((mean, totals), own) in places.zip(clusters) {
            cell.normalizer.place(Row::of(&own.mean), Lanes::flatten_mut(mean));
            let (rows, weight) = (own.rows.len() as u32, f64::from(cell.narrowed(own.weight)));
            let variance = own.scatter / own.weight * cell.normalizer.zoom().powi(2);
            *totals = Totals { rows, weight, scatter: weight * variance.min(1e30) };
        });
        cell.means = means;
        Ok(cell)
    }

    fn new(
        space: MeanSpace<'s>,
        normalizer: Normalizer,
        weights: impl Iterator<Item = f64>,
        heaviest: f64,
        kernel: Kernel,
    ) -> Self {
        let mut weights = Vec::from_iter(weights);
        weights.sort_by(f64::total_cmp);
        // Raising a light row's weight costs little, but lowering a heavy one's hides its cost.
        let typical_weight = weights[weights.len() / 2].max(heaviest / f64::from(*WEIGHTS.end()));
        let curvature = space.curvature(normalizer.zoom()).min(1e30) as f32;
        Self { space, kernel, normalizer, curvature, typical_weight, means: Means::default() }
    }

    fn narrowed(&self, weight: f64) -> f32 {
        ((weight / self.typical_weight) as f32).clamp(*WEIGHTS.start(), *WEIGHTS.end())
    }

    fn zeros(&self, clusters: std::ops::Range<usize>) -> Means {
        let width = self.normalizer.columns().div_ceil(LANES);
        let (values, totals) =
            (memory::zeros(clusters.len() * width), vec![Totals::default(); clusters.len()]);
        Means { first: clusters.start, width, values, totals }
    }

    /// A block of unlabelled rows, and their codes. `copies` gives the rows that each stands for.
    pub fn encode(&self, rows: &[u32], copies: impl Fn(usize) -> f64) -> (Block, Codes) {
        let data = self.space.data;
        let mut codes = Codes::zeros(rows.len(), data.columns());
        let mut writer = codes.writer();
        with_reader!(data.values(), mut all => simd!(self.kernel, simd => {
            for (at, &row) in rows.iter().enumerate() {
                if let Some(&ahead) = rows.get(at + 6) {
                    all.fetch(ahead as usize);
                }
                writer.write(simd, &self.normalizer, at, all.read(row as usize));
            }
        }));
        let weight =
            |(at, &row): (usize, &u32)| self.narrowed(data.weight(row as usize) * copies(at));
        let weights = rows.iter().enumerate().map(weight).collect();
        let (labels, costs) = (vec![NO_LABEL; rows.len()], vec![f32::MAX; rows.len()]);
        (Block { rows: rows.to_vec(), weights, labels, costs }, codes)
    }

    /// The means of a labelled block's rows alone.
    pub fn measure(&self, block: &Block, codes: &Codes) -> Means {
        let labels = || block.labels.iter().map(|&label| label as usize);
        let mut means = self.zeros(labels().min().unwrap_or(0)..labels().max().unwrap_or(0) + 1);
        let mut point = vec![Lanes::default(); means.width];
        simd!(self.kernel, simd => for (row, label) in labels().enumerate() {
            codes.decode(row, Lanes::flatten_mut(&mut point));
            let own = Totals { rows: 1, weight: block.weights[row].into(), scatter: 0.0 };
            means.join(simd, label - means.first, &point, own);
        });
        means
    }

    /// Takes as its means those of all the blocks together.
    pub fn adopt<'m>(&mut self, parts: impl IntoIterator<Item = &'m Means>) {
        let mut means = self.zeros(0..self.means.totals.len());
        for part in parts {
            simd!(self.kernel, simd => for (at, &totals) in part.totals.iter().enumerate() {
                if totals.rows > 0 {
                    means.join(simd, part.first + at, part.mean(at), totals);
                }
            });
        }
        self.means = means;
    }

    /// The clusters, with the rows of these blocks.
    pub fn clusters<'b>(&self, blocks: impl IntoIterator<Item = &'b Block>) -> Clusters {
        let cluster = |(at, totals): (usize, &Totals)| Cluster {
            rows: Vec::with_capacity(totals.rows as usize),
            costs: Vec::with_capacity(totals.rows as usize),
            mean: self.normalizer.recover(Lanes::flatten(self.means.mean(at))),
            weight: totals.weight * self.typical_weight,
            scatter: totals.scatter / self.normalizer.zoom().powi(2) * self.typical_weight,
        };
        let mut clusters = Vec::from_iter(self.means.totals.iter().enumerate().map(cluster));
        for Block { rows, labels, costs, .. } in blocks {
            for ((&row, &label), &cost) in rows.iter().zip(labels).zip(costs) {
                clusters[label as usize].rows.push(row);
                clusters[label as usize].costs.push(cost);
            }
        }
        clusters.into_iter().map(Arc::new).collect()
    }
}

fn spaced<T>(all: &[T]) -> impl Iterator<Item = &T> {
    all.iter().step_by(all.len().div_ceil(PROBES))
}

impl Means {
    #[inline(always)]
    fn mean(&self, cluster: usize) -> &[Lanes<f32>] {
        &self.values[cluster * self.width..][..self.width]
    }

    /// Adds to a cluster some rows whose mean is `point`.
    #[inline(always)]
    fn join<S: Simd>(&mut self, simd: S, cluster: usize, point: &[Lanes<f32>], joining: Totals) {
        let [square] = squared_distances(simd, point, [self.mean(cluster)]);
        self.shift(simd, cluster, point, joining.weight, square);
        self.totals[cluster].rows += joining.rows;
        self.totals[cluster].scatter += joining.scatter;
    }

    /// Adds a weight at a point at this squared distance, or with a negative weight removes it.
    #[inline(always)]
    fn shift<S: Simd>(
        &mut self,
        simd: S,
        cluster: usize,
        point: &[Lanes<f32>],
        weight: f64,
        square: f32,
    ) {
        let totals = &mut self.totals[cluster];
        let share = weight / (totals.weight + weight);
        totals.scatter = (totals.scatter + totals.weight * share * f64::from(square)).max(0.0);
        totals.weight += weight;
        for (mean, point) in self.values[cluster * self.width..].iter_mut().zip(point) {
            (mean.load(simd) + (point.load(simd) - mean.load(simd)) * share as f32)
                .store_array(&mut mean.0);
        }
    }
}

impl Totals {
    /// The weight, and the scatter for each unit of it.
    #[inline(always)]
    fn narrowed(self) -> [f32; 2] {
        [self.weight as f32, (self.scatter / self.weight.max(f64::MIN_POSITIVE)) as f32]
    }
}

#[inline(always)]
fn squared_distances<S: Simd, const COUNT: usize>(
    simd: S,
    point: &[Lanes<f32>],
    means: [&[Lanes<f32>]; COUNT],
) -> [f32; COUNT] {
    let (mut sums, mut squares) = ([f32x16::splat(simd, 0.0); COUNT], [0.0; COUNT]);
    for (at, values) in point.iter().enumerate() {
        for slot in 0..COUNT {
            let differences = values.load(simd) - means[slot][at].load(simd);
            sums[slot] += differences * differences;
        }
    }
    for slot in 0..COUNT {
        squares[slot] = sums[slot].reduce_sum();
    }
    squares
}
