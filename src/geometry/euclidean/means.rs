//! The mean of each cluster, from running sums that only moved rows touch.
//!
//! Sums are of differences from an anchor near the cluster, so an offset in the data costs no
//! precision. Rounding errors grow with all that was ever added or removed. Once that dwarfs
//! what the cluster holds, as after an outlier left it, the cluster is summed again from one of
//! its rows. That also makes the mean of identical rows exact.

use super::Euclidean;
use super::stripe_sums::{Counted, Delta, Flow, StripeSums, UNCOUNTED};
use crate::exec::cost_work;
use crate::geometry::CenterRule;
use crate::kernel::{Points, Reader, simd, with_columns, with_reader};
use crate::{Exec, Result};

/// A sum is *worn* once all that was added and removed is this many times its value. Until then, a
/// cluster's cost is good to about 2^-43 of itself, and its mean to 2^-48 of its spread.
const TURNOVER_LIMIT: f64 = 1024.0;
const MAX_STRIPES: usize = 64;

#[derive(Debug, Clone, Copy, Default)]
struct Totals {
    /// Exactly 0 in an empty cluster, whose sums count as worn.
    weight: f64,
    /// The weighted squared distances to the anchor.
    squares: f64,
    weight_turnover: f64,
    squares_turnover: f64,
    /// The weighted squared distances to the mean.
    scatter: f64,
}

impl Totals {
    fn add(&mut self, entered: Flow, left: Flow) {
        self.weight += entered.weight - left.weight;
        self.squares += entered.squares() - left.squares();
        self.weight_turnover += entered.weight + left.weight;
        self.squares_turnover += entered.squares() + left.squares();
    }

    /// Updates the scatter, and says whether the sums are still precise.
    fn measure(&mut self, sums: &[f64], factors: &[f64]) -> bool {
        let (inverse, mut parts) = (self.weight.recip(), [0.0; 8]);
        for (sums, factors) in sums.chunks(8).zip(factors.chunks(8)) {
            for ((part, sum), factor) in parts.iter_mut().zip(sums).zip(factors) {
                *part += (sum * inverse * factor).powi(2);
            }
        }
        self.scatter = (self.squares - self.weight * parts.iter().sum::<f64>()).max(0.0);
        self.weight > 0.0
            && self.weight_turnover <= TURNOVER_LIMIT * self.weight
            && self.squares_turnover <= TURNOVER_LIMIT * self.scatter
    }
}

#[derive(Clone)]
pub struct Means<'g> {
    space: &'g Euclidean<'g>,
    /// The cluster whose sums include each row.
    counted: Vec<u32>,
    anchors: Points,
    sums: Points,
    totals: Vec<Totals>,
}

impl<'g> Means<'g> {
    pub fn new(space: &'g Euclidean<'g>) -> Self {
        Self {
            space,
            counted: Vec::new(),
            anchors: Points::empty(space.data.columns()),
            sums: Points::empty(space.data.columns()),
            totals: Vec::new(),
        }
    }

    /// Brings the sums in line with `labels`. Returns the rows moved and the worn clusters.
    fn recount(&mut self, labels: &[u32], exec: &Exec) -> Result<(usize, Vec<usize>)> {
        let (space, anchors) = (self.space, &self.anchors);
        let (clusters, columns) = (anchors.len(), anchors.columns());
        // A stripe is a run of rows with its own sums. It is long enough that merging those is
        // cheap.
        let least_rows = (clusters * (96 + 512 / columns)).max((1 << 15) / (columns + 12));
        let stripes = (labels.len() / least_rows).clamp(1, MAX_STRIPES);
        let size = labels.len().div_ceil(1 << stripes.ilog2());
        let work = labels.len() * cost_work(columns) / 4;
        // If there are more threads than stripes, the clusters are divided too, which changes no
        // sum.
        let shares = (exec.threads_for(work / 2) / labels.len().div_ceil(size)).clamp(1, clusters);
        let (firsts, mut tasks) = ((0..).step_by(size), Vec::new());
        let share =
            |at: usize| (at * clusters / shares) as u32..((at + 1) * clusters / shares) as u32;
        if shares == 1 {
            let stripes = firsts.zip(self.counted.chunks_mut(size));
            tasks.extend(stripes.map(|(first, counted)| (first, Counted::Own(counted), share(0))));
        } else {
            for (first, counted) in firsts.zip(self.counted.chunks(size)) {
                tasks.extend((0..shares).map(|at| (first, Counted::Shared(counted), share(at))));
            }
        }
        let deltas = exec.map(work, tasks.into_iter(), |(first, counted, clusters)| {
            with_reader!(space.data.values(), rows => simd!(space.kernel, simd => {
                with_columns!(columns, columns => {
                    let rows = rows.with_columns(columns);
                    let mut stripe_sums = StripeSums { space, rows, columns, anchors, clusters };
                    stripe_sums.stripe(simd, first, &labels[first..][..counted.all().len()], counted)
                })
            }))
        })?;
        if shares > 1 {
            self.counted.copy_from_slice(labels);
        }
        let moved = deltas.iter().map(|delta| delta.moved).sum();
        Ok((moved, if moved > 0 { self.merge(&deltas, moved, exec)? } else { Vec::new() }))
    }

    /// Adds the stripes' sums in order. Returns the worn clusters.
    fn merge(&mut self, deltas: &[Delta], moved: usize, exec: &Exec) -> Result<Vec<usize>> {
        let (factors, columns) = (&self.space.units.factors, self.sums.columns());
        let work = (2 * moved).min(deltas.len() * self.totals.len()) * cost_work(columns);
        let size = self.totals.len().div_ceil(4 * exec.threads_for(work) - 3);
        let runs = self.totals.chunks_mut(size).zip(self.sums.runs_mut(size)).enumerate();
        let worn = exec.map(work, runs, |(run, (totals, sums))| {
            let mut worn = Vec::new();
            for (cluster, (totals, sums)) in
                (run * size..).zip(totals.iter_mut().zip(sums.chunks_mut(columns)))
            {
                let mut touched = false;
                for (entered, left, parts) in
                    deltas.iter().filter_map(|delta| delta.of(cluster, columns))
                {
                    totals.add(entered, left);
                    sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
                    touched = true;
                }
                if touched && !totals.measure(sums, factors) {
                    worn.push(cluster);
                }
            }
            worn
        })?;
        Ok(worn.concat())
    }

    fn cost_to(&self, cluster: usize, center: &[f64]) -> f64 {
        let weight = self.weight(cluster);
        if weight == 0.0 {
            return 0.0;
        }
        let offsets =
            center.iter().zip(&self.anchors[cluster]).map(|(center, anchor)| center - anchor);
        let columns = offsets.zip(&self.sums[cluster]).zip(&self.space.units.factors);
        let to_mean =
            columns.map(|((offset, sum), factor)| ((offset - sum / weight) * factor).powi(2));
        self.totals[cluster].scatter + weight * to_mean.sum::<f64>()
    }

    /// Empties the sums of `clusters`, and anchors each at its heaviest row, which cannot lie
    /// far from the mean against the cluster's own spread.
    fn forget(&mut self, clusters: &[usize]) {
        let mut forgotten = vec![false; self.anchors.len()];
        for &cluster in clusters {
            forgotten[cluster] = true;
            self.sums[cluster].fill(0.0);
            self.totals[cluster] = Totals::default();
        }
        let mut heaviest = vec![(0.0, 0); self.anchors.len()];
        for (row, counted) in self.counted.iter_mut().enumerate() {
            let (cluster, weight) = (*counted as usize, self.space.data.weight(row));
            if forgotten[cluster] {
                *counted = UNCOUNTED;
                if weight > heaviest[cluster].0 {
                    heaviest[cluster] = (weight, row);
                }
            }
        }
        for &cluster in clusters.iter().filter(|&&cluster| heaviest[cluster].0 > 0.0) {
            self.anchors[cluster].copy_from_slice(&self.space.data.row(heaviest[cluster].1));
        }
    }
}

impl CenterRule for Means<'_> {
    fn fork<'f>(&self) -> Box<dyn CenterRule + 'f>
    where
        Self: 'f,
    {
        Box::new(self.clone())
    }

    fn adopt(&mut self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<usize> {
        if self.counted.is_empty() {
            self.counted = exec.filled(UNCOUNTED, labels.len());
            let zeros = || {
                Points::from_values(exec.filled(0.0, centers.as_slice().len()), centers.columns())
            };
            (self.anchors, self.sums) = (zeros(), zeros());
            self.totals = vec![Totals::default(); centers.len()];
        }
        // Clusters beyond the last centre are kept, empty, as the number may grow again.
        for (cluster, center) in centers.iter().enumerate() {
            if cluster == self.totals.len() {
                self.anchors.push(center);
                self.sums.push(&vec![0.0; center.len()]);
                self.totals.push(Totals::default());
            } else if self.weight(cluster) == 0.0 {
                self.anchors[cluster].copy_from_slice(center);
            }
        }
        let (moved, worn) = self.recount(labels, exec)?;
        if !worn.is_empty() {
            self.forget(&worn);
            self.recount(labels, exec)?;
        }
        Ok(moved)
    }

    fn weight(&self, cluster: usize) -> f64 {
        self.totals[cluster].weight
    }

    fn cost(&self, cluster: usize) -> f64 {
        self.totals[cluster].scatter
    }

    fn objective(&self, centers: &Points, exec: &Exec) -> Result<f64> {
        let work = 2 * centers.len() * cost_work(centers.columns());
        let cost = |(cluster, center)| self.cost_to(cluster, center);
        Ok(exec.map(work, centers.iter().enumerate(), cost)?.into_iter().sum())
    }

    fn update(&self, centers: &mut Points) {
        for (cluster, totals) in self.totals.iter().enumerate().filter(|(_, t)| t.weight > 0.0) {
            let columns = self.anchors[cluster].iter().zip(&self.sums[cluster]);
            for (center, (anchor, sum)) in centers[cluster].iter_mut().zip(columns) {
                *center = anchor + sum / totals.weight;
            }
        }
    }
}
