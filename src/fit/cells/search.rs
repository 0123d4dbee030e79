//! The local search for many clusters. A round groups them into cells, and moves rows within each.
//! It then merges the cheapest pairs of neighbours, and splits as many costly clusters anywhere.

use super::cell::{Cell, RESOLUTION};
use super::divide::divide;
use super::{Cluster, best_cost, centers_of, knob};
use crate::data::ObjectiveUnit;
use crate::exec::{Poll, cost_work};
use crate::fit::seeding::Generator;
use crate::geometry::{MeanSpace, normalizer_for};
use crate::kernel::Points;
use crate::{Dataset, Exec, Kernel, Progress, Result};

/// The clusters in a typical cell, at the default effort. None has over twice as many.
const CELL_CLUSTERS: f64 = 96.0;
const ROUNDS: f64 = 6.0;
/// A cell holds no more than this many times the rows of a typical one.
const MOST_ROWS: usize = 4;
/// One in this many clusters, the costliest, is tried for a split.
const TRIED: usize = 8;

pub struct Search<'s> {
    pub space: MeanSpace<'s>,
    pub unit: ObjectiveUnit,
    pub effort: f64,
    pub generator: &'s mut Generator,
    pub exec: &'s Exec<'s>,
}

/// Two clusters, and what merging them costs.
#[derive(Clone, Copy)]
struct Merge {
    price: f64,
    pair: [usize; 2],
}

fn cell_clusters(effort: f64) -> usize {
    (knob("CELL", CELL_CLUSTERS) * effort.sqrt().clamp(1.0, 3.0)) as usize
}

/// The most rows in one cell.
pub fn most_rows(rows: usize, clusters: usize, effort: f64) -> usize {
    MOST_ROWS * cell_clusters(effort) * rows.div_ceil(clusters)
}

impl Search<'_> {
    pub fn run(mut self, mut clusters: Vec<Cluster>) -> Result<Vec<Cluster>> {
        let rounds = (knob("ROUNDS", ROUNDS) * self.effort).ceil() as usize;
        let mut merges = Vec::new();
        for round in 0..rounds {
            let began = std::time::Instant::now();
            let exchanged =
                self.exchange(&mut clusters, merges, 1.0 - (round + 1) as f64 / rounds as f64)?;
            let t1 = began.elapsed();
            let cells = self.cells(&clusters)?;
            let t2 = began.elapsed();
            (clusters, merges) = self.descend(clusters, cells)?;
            let objective = clusters.iter().map(|cluster| self.cost(cluster)).sum();
            let (share, inertia) =
                ((round + 1) as f64 / rounds as f64, self.unit.inertia(objective).value);
            if knob("TRACE", 0.0) > 0.0 {
                eprintln!(
                    "round {round} exchanged {exchanged} {inertia:.6e} {t1:?} {t2:?} {:?}",
                    began.elapsed()
                );
            }
            self.exec.report(Progress::Searching { share, inertia, improved: true });
        }
        Ok(clusters)
    }

    fn cost(&self, cluster: &Cluster) -> f64 {
        best_cost(self.space.curvature(1.0), cluster.weight, cluster.scatter)
    }

    /// Groups nearby clusters at random, by dividing their means as if those were rows.
    fn cells(&mut self, clusters: &[Cluster]) -> Result<Vec<Vec<u32>>> {
        let (size, means) = (cell_clusters(self.effort), centers_of(clusters, clusters.len()));
        let most_rows = most_rows(self.space.data.live_rows(), clusters.len(), self.effort);
        let space = MeanSpace { data: Dataset::new(means.view())?, is_sphere: false, ..self.space };
        let parts_of = |group: &Cluster| {
            let rows: usize = group.rows.iter().map(|&at| clusters[at as usize].rows.len()).sum();
            let is_small = group.rows.len() <= 2 * size && rows <= most_rows;
            if is_small { 1 } else { (group.rows.len() / size).clamp(2, 48) }
        };
        let mut groups =
            vec![Cluster { rows: (0..clusters.len() as u32).collect(), ..Cluster::default() }];
        let mut cells = Vec::new();
        while !groups.is_empty() {
            let (small, large): (Vec<_>, Vec<_>) =
                groups.into_iter().partition(|group| parts_of(group) == 1);
            cells.extend(small.into_iter().map(|group| group.rows));
            let orders = Vec::from_iter(large.iter().map(|group| (group, parts_of(group))));
            let divided = divide(space, &orders, self.generator, self.exec)?;
            // What is too large and cannot be divided sits this round out.
            groups = divided.into_iter().filter(|parts| parts.len() > 1).flatten().collect();
        }
        Ok(cells)
    }

    /// Moves rows within each cell. Returns the clusters, and each one's cheapest merge.
    fn descend(
        &self,
        mut clusters: Vec<Cluster>,
        mut cells: Vec<Vec<u32>>,
    ) -> Result<(Vec<Cluster>, Vec<Merge>)> {
        let (space, kernel, columns) = (self.space, self.exec.kernel(), self.space.data.columns());
        let size = |cell: &Vec<u32>| {
            let rows: usize = cell.iter().map(|&at| clusters[at as usize].rows.len()).sum();
            rows * (cost_work(columns) + cell.len() * columns)
        };
        cells.sort_by_cached_key(|cell| std::cmp::Reverse(size(cell)));
        let work = cells.iter().map(size).sum();
        let found = self.exec.map_polling(work, cells.into_iter(), |cell, poll| {
            descend(space, &clusters, cell, kernel, poll)
        })?;
        let mut merges = Vec::new();
        for found in found {
            for (at, cluster, merge) in found? {
                clusters[at] = cluster;
                merges.push(merge);
            }
        }
        Ok((clusters, merges))
    }

    /// Pairs the cheapest merges with the best splits, while that pays.
    fn exchange(
        &mut self,
        clusters: &mut [Cluster],
        mut merges: Vec<Merge>,
        heat: f64,
    ) -> Result<usize> {
        if merges.is_empty() {
            return Ok(0);
        }
        let mut tried =
            Vec::from_iter((0..clusters.len()).filter(|&at| clusters[at].scatter > 0.0));
        tried.sort_by(|&a, &b| clusters[b].scatter.total_cmp(&clusters[a].scatter));
        tried.truncate(clusters.len().div_ceil(knob("TRIED", TRIED as f64) as usize));
        let orders = Vec::from_iter(tried.iter().map(|&at| (&clusters[at], 2)));
        let halves = divide(self.space, &orders, self.generator, self.exec)?;
        let gain = |at: usize, halves: &[Cluster]| {
            self.cost(&clusters[at]) - halves.iter().map(|half| self.cost(half)).sum::<f64>()
        };
        let mut splits = Vec::from_iter(
            tried.into_iter().zip(halves).map(|(at, halves)| (gain(at, &halves), at, halves)),
        );
        splits.sort_by(|a, b| b.0.total_cmp(&a.0));
        merges.sort_by(|a, b| a.price.total_cmp(&b.price));

        let (mut is_used, mut merges) = (vec![false; clusters.len()], merges.into_iter());
        let mut exchanged = 0;
        let theta = 1.0 - (1.0 - knob("THETA", 1.0)) * heat.powf(knob("COOL", 0.0));
        for (gain, at, halves) in splits {
            let Ok([one, other]) = <[Cluster; 2]>::try_from(halves) else { continue };
            if std::mem::replace(&mut is_used[at], true) {
                continue;
            }
            let merge = merges.find(|merge| merge.pair.iter().all(|&at| !is_used[at]));
            let Some(Merge { pair: [kept, freed], .. }) =
                merge.filter(|merge| theta * merge.price < gain)
            else {
                break;
            };
            (is_used[kept], is_used[freed], clusters[at]) = (true, true, one);
            let gone = std::mem::replace(&mut clusters[freed], other);
            self.merge(&mut clusters[kept], gone);
            exchanged += 1;
        }
        Ok(exchanged)
    }

    fn merge(&self, kept: &mut Cluster, gone: Cluster) {
        let share = gone.weight / (kept.weight + gone.weight);
        let square = self.space.units.squared_distance(self.exec.kernel(), &kept.mean, &gone.mean);
        kept.scatter += gone.scatter + kept.weight * share * square;
        kept.weight += gone.weight;
        kept.mean.iter_mut().zip(gone.mean).for_each(|(x, y)| *x += share * (y - *x));
        kept.rows.extend(gone.rows);
        kept.costs.clear();
    }
}

/// One cell's clusters after moves among them, each with its index and its cheapest merge.
fn descend(
    space: MeanSpace,
    clusters: &[Cluster],
    cell: Vec<u32>,
    kernel: Kernel,
    poll: Poll,
) -> Result<Vec<(usize, Cluster, Merge)>> {
    let mut members = Vec::from_iter(cell.into_iter().map(|at| at as usize));
    let mut means = Points::empty(space.data.columns());
    members
        .iter()
        .step_by(members.len().div_ceil(31))
        .for_each(|&at| means.push(&clusters[at].mean));
    let normalizer = normalizer_for(&Dataset::new(means.view())?, &space.units.factors, kernel);
    // Sixteen bits cannot resolve a cluster that is far from the cell's middle for its size.
    let spreads = members.iter().map(|&at| clusters[at].scatter / clusters[at].weight);
    let mut spreads = Vec::from_iter(spreads.filter(|&spread| spread > 0.0));
    spreads.sort_by(f64::total_cmp);
    let reach =
        spreads.get(spreads.len() / 2).map_or(0.0, |spread| spread / f64::from(10.0 * RESOLUTION));
    members.retain(|&at| {
        space.units.squared_distance(kernel, &clusters[at].mean, normalizer.origin()) <= reach
    });
    if members.len() < 2 {
        return Ok(Vec::new());
    }
    let rows = Vec::from_iter(members.iter().flat_map(|&at| &clusters[at].rows).copied());
    let weights = rows.iter().map(|&row| space.data.weight(row as usize)).collect();
    let mut cell = Cell::new(space, &normalizer, &rows, weights, kernel);
    cell.partition(members.iter().map(|&at| clusters[at].rows.len()));
    cell.descend(knob("PASSES", 3.0) as usize, knob("GAIN", 3e-4), poll)?;
    let merges = cell
        .cheapest_merges()
        .into_iter()
        .zip(&members)
        .map(|((price, other), &at)| Merge { price, pair: [at, members[other]] });
    let merges = Vec::from_iter(merges);
    Ok(cell
        .into_clusters()
        .into_iter()
        .zip(merges)
        .map(|(cluster, merge)| (merge.pair[0], cluster, merge))
        .collect())
}
