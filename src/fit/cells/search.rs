//! The local search for many clusters. A round groups them into cells, and moves rows within each.
//! It then merges the cheapest pairs of neighbours, and splits as many costly clusters anywhere.

use super::cell::{Cell, RESOLUTION};
use super::divide::divide;
use super::{Cluster, best_cost, centers_of};
use crate::data::ObjectiveUnit;
use crate::exec::{Poll, cost_work};
use crate::fit::seeding::Generator;
use crate::geometry::{MeanSpace, normalizer_for};
use crate::kernel::Points;
use crate::{Dataset, Exec, Kernel, Progress, Result};

/// The clusters in a typical cell, at the default effort. None has over twice as many.
const CELL_CLUSTERS: f64 = 96.0;
/// The rounds share this much work, in values read, but their number stays within these limits.
const WORK: f64 = 4.8e8;
const ROUNDS: (f64, f64) = (4.0, 48.0);
/// Up to this many more follow while each gains this share, as where true clusters lack a centre.
const EXTRA_ROUNDS: usize = 24;
const LARGE_GAIN: f64 = 0.01;
/// Ward's price overstates a merge, as the neighbours then take over some of the rows. So it is
/// first multiplied by this, and by more in each round, up to 1. That lets centres flow to costly
/// regions.
const FIRST_DISCOUNT: f64 = 0.1;
/// The most passes over a cell, and the share of its cost that one must gain for another to follow.
const PASSES: usize = 3;
const LEAST_GAIN: f64 = 3e-4;
/// A cell holds no more than this many times the rows of a typical one.
const MOST_ROWS: usize = 4;
/// Evenly spread rows make the cheapest merge up to about 3 times the costliest cluster.
const SEPARATED: f64 = 5.0;
/// One in this many clusters, the costliest, is tried for a split.
const TRIED: usize = 8;

pub struct Search<'s> {
    pub space: MeanSpace<'s>,
    pub unit: ObjectiveUnit,
    pub clusters: usize,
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
    (CELL_CLUSTERS * effort.sqrt().clamp(1.0, 3.0)) as usize
}

/// The most rows in one cell.
pub fn most_rows(rows: usize, clusters: usize, effort: f64) -> usize {
    MOST_ROWS * cell_clusters(effort) * rows.div_ceil(clusters)
}

impl Search<'_> {
    pub fn run(mut self, mut clusters: Vec<Cluster>) -> Result<Vec<Cluster>> {
        let data = self.space.data;
        let affordable = WORK / (data.live_rows() as f64 * (data.columns() + 64) as f64);
        let planned = (affordable.clamp(ROUNDS.0, ROUNDS.1)
            * self.effort.min(self.effort.sqrt() * 2.0))
        .ceil() as usize;
        let (mut merges, mut objective) = (Vec::new(), f64::INFINITY);
        for round in 1..=planned.saturating_add(EXTRA_ROUNDS) {
            let share = (round as f64 / planned as f64).min(1.0);
            let discount = 1.0 - (1.0 - FIRST_DISCOUNT) * (1.0 - share).sqrt().sqrt();
            self.exchange(&mut clusters, merges, discount)?;
            let cells = self.cells(&clusters)?;
            (clusters, merges) = self.descend(clusters, cells)?;
            let before = std::mem::replace(
                &mut objective,
                clusters.iter().map(|cluster| self.cost(cluster)).sum(),
            );
            if self.exec.is_watched() {
                self.exec.show(&centers_of(&clusters, self.clusters));
            }
            let (inertia, improved) = (self.unit.inertia(objective).value, objective < before);
            self.exec.report(Progress::Searching { share, inertia, improved });
            // Clusters that are far apart, each with its centre, leave nothing to find.
            let costliest = clusters.iter().map(|cluster| self.cost(cluster)).fold(0.0, f64::max);
            let are_apart = merges.iter().all(|merge| merge.price >= SEPARATED * costliest);
            let least_gain = if round >= planned { LARGE_GAIN } else { LEAST_GAIN };
            if (round >= planned || are_apart) && objective >= before * (1.0 - least_gain) {
                break;
            }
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
            let is_small =
                group.rows.len() <= 2 * size && rows <= most_rows && is_resolved(group, clusters);
            if is_small { 1 } else { (group.rows.len() / size).clamp(2, 48) }
        };
        let mut groups =
            vec![Cluster { rows: (0..clusters.len() as u32).collect(), ..Cluster::default() }];
        let mut cells = Vec::new();
        while !groups.is_empty() {
            let (small, large): (Vec<_>, Vec<_>) =
                groups.into_iter().partition(|group| parts_of(group) == 1);
            cells.extend(small.into_iter().map(|group| group.rows).filter(|cell| cell.len() > 1));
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
        discount: f64,
    ) -> Result<()> {
        if merges.is_empty() {
            return Ok(());
        }
        let mut tried =
            Vec::from_iter((0..clusters.len()).filter(|&at| clusters[at].scatter > 0.0));
        tried.sort_by(|&a, &b| clusters[b].scatter.total_cmp(&clusters[a].scatter));
        tried.truncate(clusters.len().div_ceil(TRIED));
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
        for (gain, at, halves) in splits {
            let Ok([one, other]) = <[Cluster; 2]>::try_from(halves) else { continue };
            if std::mem::replace(&mut is_used[at], true) {
                continue;
            }
            let merge = merges.find(|merge| merge.pair.iter().all(|&at| !is_used[at]));
            let Some(Merge { pair: [kept, freed], .. }) =
                merge.filter(|merge| discount * merge.price < gain)
            else {
                break;
            };
            (is_used[kept], is_used[freed], clusters[at]) = (true, true, one);
            let gone = std::mem::replace(&mut clusters[freed], other);
            self.merge(&mut clusters[kept], gone);
        }
        Ok(())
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

/// Whether 16 bits about the middle of a group can tell the rows of its typical cluster apart.
fn is_resolved(group: &Cluster, clusters: &[Cluster]) -> bool {
    let members = group.rows.iter().map(|&at| &clusters[at as usize]);
    let mut spreads =
        Vec::from_iter(members.map(|own| own.scatter / own.weight).filter(|&spread| spread > 0.0));
    spreads.sort_by(f64::total_cmp);
    let noise = 40.0 * f64::from(RESOLUTION) * group.scatter / group.rows.len() as f64;
    spreads.get(spreads.len() / 2).is_none_or(|&spread| spread >= noise)
}

/// One cell's clusters after moves among them, each with its index and its cheapest merge.
fn descend(
    space: MeanSpace,
    clusters: &[Cluster],
    cell: Vec<u32>,
    kernel: Kernel,
    poll: Poll,
) -> Result<Vec<(usize, Cluster, Merge)>> {
    let members = Vec::from_iter(cell.into_iter().map(|at| at as usize));
    let mut means = Points::empty(space.data.columns());
    members
        .iter()
        .step_by(members.len().div_ceil(31))
        .for_each(|&at| means.push(&clusters[at].mean));
    let normalizer = normalizer_for(&Dataset::new(means.view())?, &space.units.factors, kernel);
    let rows = Vec::from_iter(members.iter().flat_map(|&at| &clusters[at].rows).copied());
    let weights = rows.iter().map(|&row| space.data.weight(row as usize)).collect();
    let mut cell = Cell::new(space, &normalizer, &rows, weights, kernel);
    cell.partition(members.iter().map(|&at| clusters[at].rows.len()));
    cell.descend(PASSES, LEAST_GAIN, poll)?;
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
