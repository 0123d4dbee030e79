//! One cell: its rows as 16-bit codes about its own middle, and the means of its clusters.

mod moves;
mod panels;
mod seeding;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use self::panels::Panels;
use super::Cluster;
use crate::Kernel;
use crate::geometry::MeanSpace;
use crate::kernel::codes::Codes;
use crate::kernel::least::Least;
use crate::kernel::normalizer::Normalizer;
use crate::kernel::{LANES, Lanes, Reader, Row, memory, simd, with_reader};

/// An estimate under this share of a row's squared norm cannot be told from 0.
pub const RESOLUTION: f32 = 1e-6;

#[derive(Debug, Clone, Copy, Default)]
struct Totals {
    rows: u32,
    weight: f64,
    scatter: f64,
}

pub struct Cell<'c> {
    kernel: Kernel,
    normalizer: &'c Normalizer,
    curvature: f64,
    rows: &'c [u32],
    codes: Codes,
    /// As multiples of `typical_weight`, within what float32 can compute with.
    weights: Vec<f32>,
    typical_weight: f64,
    labels: Vec<u32>,
    /// Each row's squared distance to its cluster, when that was last estimated.
    costs: Vec<f32>,
    /// The vectors in a point, and those of all the means.
    width: usize,
    means: Vec<Lanes<f32>>,
    totals: Vec<Totals>,
}

impl<'c> Cell<'c> {
    /// A cell of these rows and no cluster yet.
    pub fn new(
        space: MeanSpace,
        normalizer: &'c Normalizer,
        rows: &'c [u32],
        weights: Vec<f64>,
        kernel: Kernel,
    ) -> Self {
        let mut codes = Codes::zeros(rows.len(), space.data.columns());
        let mut writer = codes.writer();
        with_reader!(space.data.values(), mut all => simd!(kernel, simd => {
            for (at, &row) in rows.iter().enumerate() {
                if let Some(&ahead) = rows.get(at + 6) {
                    all.fetch(ahead as usize);
                }
                writer.write(simd, normalizer, at, all.read(row as usize));
            }
        }));
        let mut some = Vec::from_iter(weights.iter().copied().step_by(weights.len() / 31 + 1));
        some.sort_by(f64::total_cmp);
        let typical_weight = some.get(some.len() / 2).copied().unwrap_or(1.0);
        let narrowed = |weight: &f64| ((weight / typical_weight) as f32).clamp(1e-15, 1e18);
        Self {
            kernel,
            normalizer,
            curvature: space.curvature(normalizer.zoom()).min(1e30),
            rows,
            codes,
            weights: weights.iter().map(narrowed).collect(),
            typical_weight,
            labels: vec![0; rows.len()],
            costs: vec![f32::MAX; rows.len()],
            width: space.data.columns().div_ceil(LANES),
            means: Vec::new(),
            totals: Vec::new(),
        }
    }

    /// Takes the rows, in order, as clusters of these sizes.
    pub fn partition(&mut self, sizes: impl ExactSizeIterator<Item = usize>) {
        let count = sizes.len();
        self.labels =
            sizes.zip(0..).flat_map(|(size, label)| std::iter::repeat_n(label, size)).collect();
        self.measure(count);
    }

    /// Computes the means and totals from the labels.
    fn measure(&mut self, count: usize) {
        (self.means, self.totals) =
            (memory::zeros(count * self.width), vec![Totals::default(); count]);
        let mut point = vec![Lanes::default(); self.width];
        simd!(self.kernel, simd => for row in 0..self.rows.len() {
            self.codes.decode(row, Lanes::flatten_mut(&mut point));
            let cluster = self.labels[row] as usize;
            let square = squared_distance(simd, &point, self.mean(cluster));
            self.shift(simd, cluster, &point, self.weights[row], square);
        });
    }

    #[inline(always)]
    fn mean(&self, cluster: usize) -> &[Lanes<f32>] {
        &self.means[cluster * self.width..][..self.width]
    }

    /// Adds a point at this squared distance to a cluster, or with a negative weight removes it.
    #[inline(always)]
    fn shift<S: Simd>(
        &mut self,
        simd: S,
        cluster: usize,
        point: &[Lanes<f32>],
        weight: f32,
        square: f32,
    ) {
        let (totals, weight) = (&mut self.totals[cluster], f64::from(weight));
        let share = weight / (totals.weight + weight);
        totals.rows = totals.rows.wrapping_add_signed(if weight > 0.0 { 1 } else { -1 });
        totals.scatter = (totals.scatter + totals.weight * share * f64::from(square)).max(0.0);
        totals.weight += weight;
        for (mean, point) in self.means[cluster * self.width..].iter_mut().zip(point) {
            (mean.load(simd) + (point.load(simd) - mean.load(simd)) * share as f32)
                .store_array(&mut mean.0);
        }
    }

    /// Gives each row to the nearest of these clusters. Returns their labels, and their costs in
    /// the normalizer's units.
    pub fn label(mut self, clusters: &[Cluster]) -> (Vec<u32>, Vec<f32>) {
        (self.means, self.totals) =
            (memory::zeros(clusters.len() * self.width), vec![Totals::default(); clusters.len()]);
        for (cluster, mean) in clusters.iter().zip(self.means.chunks_mut(self.width)) {
            self.normalizer.place(Row::of(&cluster.mean), Lanes::flatten_mut(mean));
        }
        let mut panels = Panels::new(clusters.len(), self.normalizer.columns());
        for batch in Vec::from_iter(0..self.rows.len() as u32).chunks(128) {
            panels.estimate(&self, batch);
            let rows = batch.iter().zip(panels.estimates.chunks(panels.panels.len()));
            simd!(self.kernel, simd => for (&row, estimates) in rows {
                let mut least = Least::new(simd);
                for (found, panel) in estimates.iter().zip(&panels.panels) {
                    least.take(found.load(simd), panel.ids());
                }
                let (cost, label) = least.finish();
                (self.labels[row as usize], self.costs[row as usize]) = (label, cost.max(0.0));
            });
        }
        (self.labels, self.costs)
    }

    fn in_cost_units(&self, scatter: f64) -> f64 {
        scatter / self.normalizer.zoom().powi(2) * self.typical_weight
    }

    pub fn into_clusters(self) -> Vec<Cluster> {
        let mut clusters = Vec::from_iter(
            self.totals.iter().zip(self.means.chunks(self.width)).map(|(totals, mean)| {
                let mean = Vec::from_iter(mean.iter().flat_map(|lanes| lanes.0).map(f64::from));
                Cluster {
                    rows: Vec::with_capacity(totals.rows as usize),
                    costs: Vec::with_capacity(totals.rows as usize),
                    mean: self.normalizer.recover(&mean),
                    weight: totals.weight * self.typical_weight,
                    scatter: self.in_cost_units(totals.scatter),
                }
            }),
        );
        for ((&row, &label), &cost) in self.rows.iter().zip(&self.labels).zip(&self.costs) {
            clusters[label as usize].rows.push(row);
            clusters[label as usize].costs.push(cost);
        }
        clusters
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
fn squared_distance<S: Simd>(simd: S, a: &[Lanes<f32>], b: &[Lanes<f32>]) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        let differences = a.load(simd) - b.load(simd);
        sums += differences * differences;
    }
    sums.reduce_sum()
}
