//! One cell: its rows as 16-bit codes about its own middle, and single-row moves among its clusters
//! (Hartigan, 1975).

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::{Cluster, best_cost};
use crate::exec::Poll;
use crate::fit::coreset::stratified;
use crate::fit::seeding::Generator;
use crate::geometry::MeanSpace;
use crate::kernel::codes::{Codes, Panel};
use crate::kernel::normalizer::Normalizer;
use crate::kernel::{LANES, Lanes, Reader, Row, memory, simd, with_reader};
use crate::{Kernel, Result};

/// An estimate under this share of a row's squared norm cannot be told from 0.
pub const RESOLUTION: f32 = 1e-6;
/// Panels lag behind the means for this many rows a cluster. Moves are checked against the means.
const BATCH_ROWS_EACH: usize = 4;
/// A move must save this share of the row's cost, which rounding cannot.
const LEAST_SAVING: f32 = 1e-4;
/// Of a panel of candidates, at most this many become seeds.
const MOST_PICKS: usize = LANES / 2;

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
    /// As shares of `heaviest`.
    weights: Vec<f32>,
    heaviest: f64,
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
        let heaviest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        Self {
            kernel,
            normalizer,
            curvature: space.curvature(normalizer.zoom()).min(1e30),
            rows,
            codes,
            weights: weights.iter().map(|weight| ((weight / heaviest) as f32).max(1e-20)).collect(),
            heaviest,
            labels: vec![0; rows.len()],
            costs: vec![f32::MAX; rows.len()],
            width: space.data.columns().div_ceil(LANES),
            means: Vec::new(),
            totals: Vec::new(),
        }
    }

    /// Makes up to `count` clusters by greedy k-means++, with a panel of candidates for several seeds.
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

    /// Passes over the rows, at most `passes` times, until one gains under `least_gain` of the cost.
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
            let mut least = f32x16::splat(simd, f32::INFINITY);
            let mut places = u32x16::splat(simd, 0);
            let signed = f32x16::splat(simd, weight);
            for (at, (estimates, [weights, variances])) in
                estimates.iter().zip(&panels.totals).enumerate()
            {
                let found = prices(
                    self.curvature as f32,
                    estimates.load(simd),
                    weights.load(simd),
                    variances.load(simd),
                    signed,
                );
                let ids = u32x16::load_array_ref(simd, panels.panels[at].ids());
                let is_less = found.simd_lt(least) & ids.simd_ne(from as u32);
                (least, places) = (is_less.select(found, least), is_less.select(ids, places));
            }
            if !least.simd_lt(self.price(simd, from, -weight, self.costs[row])).any_true() {
                continue;
            }
            let to = places
                [least.simd_eq(least.reduce_min()).to_bitmask().trailing_zeros() as usize]
                as usize;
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
            simd!(self.kernel, simd => for (&row, estimates) in batch.iter().zip(panels.estimates.chunks(panels.panels.len())) {
                let mut least = f32x16::splat(simd, f32::INFINITY);
                let mut places = u32x16::splat(simd, 0);
                for (found, panel) in estimates.iter().zip(&panels.panels) {
                    let ids = u32x16::load_array_ref(simd, panel.ids());
                    places = found.load(simd).simd_lt(least).select(ids, places);
                    least = least.min(found.load(simd));
                }
                let cost = least.reduce_min();
                self.labels[row as usize] = places[least.simd_eq(cost).to_bitmask().trailing_zeros() as usize];
                self.costs[row as usize] = cost.max(0.0);
            });
        }
        (self.labels, self.costs)
    }

    /// For each cluster, the other that is cheapest to merge it with, and Ward's price for that.
    pub fn cheapest_merges(&self) -> Vec<(f64, usize)> {
        let mut merges = vec![(f64::INFINITY, 0); self.totals.len()];
        let cost = |totals: Totals| best_cost(self.curvature, totals.weight, totals.scatter);
        simd!(self.kernel, simd => for (one, &a) in self.totals.iter().enumerate() {
            for (other, &b) in self.totals[..one].iter().enumerate() {
                let (weight, square) = (a.weight + b.weight, squared_distance(simd, self.mean(one), self.mean(other)));
                let scatter = a.scatter + b.scatter + a.weight * b.weight / weight * f64::from(square);
                let price = self.in_cost_units(best_cost(self.curvature, weight, scatter) - cost(a) - cost(b));
                for (own, partner) in [(one, other), (other, one)] {
                    if price < merges[own].0 {
                        merges[own] = (price, partner);
                    }
                }
            }
        });
        merges
    }

    fn in_cost_units(&self, scatter: f64) -> f64 {
        scatter / self.normalizer.zoom().powi(2) * self.heaviest
    }

    pub fn into_clusters(self) -> Vec<Cluster> {
        let mut clusters = Vec::from_iter(
            self.totals.iter().zip(self.means.chunks(self.width)).map(|(totals, mean)| {
                let mean = Vec::from_iter(mean.iter().flat_map(|lanes| lanes.0).map(f64::from));
                Cluster {
                    rows: Vec::with_capacity(totals.rows as usize),
                    costs: Vec::with_capacity(totals.rows as usize),
                    mean: self.normalizer.recover(&mean),
                    weight: totals.weight * self.heaviest,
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

/// A cell's means as the 16-bit screen reads them, and a batch's estimates against those.
struct Panels {
    codes: Codes,
    panels: Vec<Panel>,
    /// For each panel, [`Totals::narrowed`].
    totals: Vec<[Lanes<f32>; 2]>,
    is_stale: Vec<bool>,
    /// Row by row.
    estimates: Vec<Lanes<f32>>,
}

impl Panels {
    fn new(count: usize, columns: usize) -> Self {
        let codes = Codes::zeros(count, columns);
        let panels =
            Vec::from_iter((0..count.div_ceil(LANES)).map(|_| Panel::new(&codes, &[], columns)));
        let totals = vec![[Lanes([1.0; LANES]), Lanes::default()]; panels.len()];
        Self { codes, panels, totals, is_stale: vec![true; count], estimates: Vec::new() }
    }

    #[inline(never)]
    fn estimate(&mut self, cell: &Cell, batch: &[u32]) {
        let stale = Vec::from_iter(
            (0..self.is_stale.len()).filter(|&at| std::mem::take(&mut self.is_stale[at])),
        );
        let (mut writer, count) = (self.codes.writer(), self.panels.len());
        simd!(cell.kernel, simd => for &cluster in &stale {
            writer.write_placed(simd, cluster, Lanes::flatten(cell.mean(cluster)));
        });
        for cluster in stale {
            self.panels[cluster / LANES].set(cluster % LANES, &self.codes, cluster as u32);
            for (lanes, value) in
                self.totals[cluster / LANES].iter_mut().zip(cell.totals[cluster].narrowed())
            {
                lanes.0[cluster % LANES] = value;
            }
        }
        self.estimates.resize(batch.len() * count, Lanes::default());
        simd!(cell.kernel, simd => for (at, panel) in self.panels.iter().enumerate() {
            let mut place = at;
            cell.codes.sweep(simd, batch, panel, #[inline(always)] |_, found| {
                found.store_array(&mut self.estimates[place].0);
                place += count;
            });
        });
    }
}

/// What a row at these squared distances adds to the cost of clusters, for each unit of its weight.
/// With a negative weight, it is what leaving them saves. This is the change in [`best_cost`].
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

#[inline(always)]
fn squared_distance<S: Simd>(simd: S, a: &[Lanes<f32>], b: &[Lanes<f32>]) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        let differences = a.load(simd) - b.load(simd);
        sums += differences * differences;
    }
    sums.reduce_sum()
}
