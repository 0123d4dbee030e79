//! The local search for many clusters. A round exchanges merges for splits, groups the clusters
//! into new cells, and moves rows within each.

use super::cell::{Cell, RESOLUTION};
use super::divide::divide;
use super::{Cluster, centers_of, exchange};
use crate::data::ObjectiveUnit;
use crate::exec::{Poll, cost_work};
use crate::fit::seeding::Generator;
use crate::geometry::{MeanSpace, normalizer_for};
use crate::kernel::Points;
use crate::{Dataset, Exec, Kernel, Progress, Result};

/// The clusters in a typical cell, at the default effort. None has over twice as many.
const CELL_CLUSTERS: f64 = 96.0;
/// A group of clusters is divided into at most this many at once.
const MOST_GROUPS: usize = 48;
/// The rounds share this much work, in values read, but their number stays within these limits.
const WORK: f64 = 3.9e8;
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
/// Without effort, one in this many is tried. Rounds follow only if an exchange would then gain
/// this share of the whole cost.
const PROBED: usize = 16;
const LOPSIDED: f64 = 0.015;

pub struct Search<'s> {
    pub space: MeanSpace<'s>,
    pub unit: ObjectiveUnit,
    pub clusters: usize,
    pub effort: f64,
    pub generator: &'s mut Generator,
    pub exec: &'s Exec<'s>,
}

fn cell_clusters(effort: f64) -> usize {
    (CELL_CLUSTERS * effort.sqrt().clamp(1.0, 3.0)) as usize
}

/// The most rows in one cell.
pub fn most_rows(rows: usize, clusters: usize, effort: f64) -> usize {
    MOST_ROWS * cell_clusters(effort) * rows.div_ceil(clusters)
}

impl Search<'_> {
    /// The improved clusters, and their cost.
    pub fn run(mut self, mut clusters: Vec<Cluster>) -> Result<(Vec<Cluster>, f64)> {
        let Self { space, exec, .. } = self;
        let values = space.data.live_rows() as f64 * (space.data.columns() + 64) as f64;
        let multiple = self.effort.min(2.0 * self.effort.sqrt());
        let planned = ((WORK / values).clamp(ROUNDS.0, ROUNDS.1) * multiple).ceil() as usize;
        if planned == 0 && !self.is_lopsided(&clusters)? {
            let objective = space.total_cost(&clusters);
            return Ok((clusters, objective));
        }
        let mut objective = f64::INFINITY;
        let mut merges = Vec::new();
        for round in 1..=planned.saturating_add(EXTRA_ROUNDS) {
            let share = (round as f64 / planned as f64).min(1.0);
            if !merges.is_empty() {
                let splits = exchange::splits(
                    space,
                    &clusters,
                    clusters.len().div_ceil(TRIED),
                    self.generator,
                    exec,
                )?;
                let discount = 1.0 - (1.0 - FIRST_DISCOUNT) * (1.0 - share).sqrt().sqrt();
                exchange::apply(space, &mut clusters, splits, &merges, discount, exec);
            }
            let neighbourhoods = self.descend(&mut clusters)?;
            let before = std::mem::replace(&mut objective, space.total_cost(&clusters));
            self.report(&clusters, share, objective, objective < before);
            if round >= planned && objective >= before * (1.0 - LARGE_GAIN) {
                break;
            }
            merges = exchange::merges(space, &clusters, &neighbourhoods, exec)?;
            // Clusters that are far apart, each with its centre, leave nothing to find.
            let costliest = clusters.iter().map(|cluster| space.cost(cluster)).fold(0.0, f64::max);
            let are_apart = merges.first().is_none_or(|merge| merge.price >= SEPARATED * costliest);
            if are_apart && objective >= before * (1.0 - LEAST_GAIN) {
                break;
            }
        }
        Ok((clusters, objective))
    }

    fn report(&self, clusters: &[Cluster], share: f64, objective: f64, improved: bool) {
        if self.effort == 0.0 {
            return self.exec.report(Progress::Initialising { share });
        }
        if self.exec.is_watched() {
            self.exec.show(&centers_of(clusters, self.clusters));
        }
        let inertia = self.unit.inertia(objective).value;
        self.exec.report(Progress::Searching { share, inertia, improved });
    }

    /// Whether an exchange would gain much, as where the tree has shared out its centres badly.
    fn is_lopsided(&mut self, clusters: &[Cluster]) -> Result<bool> {
        let (space, exec, probed) = (self.space, self.exec, clusters.len().div_ceil(PROBED));
        let neighbourhoods = self.neighbourhoods(&centers_of(clusters, clusters.len()))?;
        let merges = exchange::merges(space, clusters, &neighbourhoods, exec)?;
        let splits = exchange::splits(space, clusters, probed, self.generator, exec)?;
        // Both clusters of a cheap pair tend to list it.
        let gains = splits
            .iter()
            .zip(merges.iter().step_by(2))
            .map(|(split, merge)| split.gain - merge.price);
        Ok(gains.take_while(|&gain| gain > 0.0).sum::<f64>()
            > LOPSIDED * space.total_cost(clusters))
    }

    /// Groups nearby clusters at random. A group's rows are the indices of its clusters.
    fn neighbourhoods(&mut self, means: &Points) -> Result<Vec<Cluster>> {
        let (all, most) = ((0..means.len() as u32).collect(), 2 * cell_clusters(self.effort));
        self.group(means, vec![Cluster { rows: all, ..Cluster::default() }], |group| {
            group.rows.len() <= most
        })
    }

    /// Moves rows within new cells, and returns the neighbourhoods. Each of those is one cell,
    /// unless it has too many rows or is too wide for 16 bits.
    fn descend(&mut self, clusters: &mut [Cluster]) -> Result<Vec<Cluster>> {
        let (space, kernel, columns) = (self.space, self.exec.kernel(), self.space.data.columns());
        let rows_in = |group: &Cluster| -> usize {
            group.rows.iter().map(|&at| clusters[at as usize].rows.len()).sum()
        };
        let means = centers_of(clusters, clusters.len());
        let neighbourhoods = self.neighbourhoods(&means)?;
        let most_rows = most_rows(space.data.live_rows(), clusters.len(), self.effort);
        let mut cells = self.group(&means, neighbourhoods.clone(), |group| {
            rows_in(group) <= most_rows && is_resolved(group, clusters)
        })?;
        drop(means);

        let work =
            |cell: &Cluster| rows_in(cell) * (cost_work(columns) + cell.rows.len() * columns);
        cells.sort_by_cached_key(|cell| std::cmp::Reverse(work(cell)));
        let found =
            self.exec.map_polling(cells.iter().map(work).sum(), cells.iter(), |cell, poll| {
                descend(space, clusters, &cell.rows, kernel, poll)
            })?;
        for (cell, found) in cells.iter().zip(found) {
            cell.rows.iter().zip(found?).for_each(|(&at, cluster)| clusters[at as usize] = cluster);
        }
        Ok(neighbourhoods)
    }

    /// Divides groups of clusters, with their means as rows, until each is small. Groups of one,
    /// and those that cannot be divided, are left out.
    fn group(
        &mut self,
        means: &Points,
        mut groups: Vec<Cluster>,
        is_small: impl Fn(&Cluster) -> bool,
    ) -> Result<Vec<Cluster>> {
        let space = MeanSpace { data: Dataset::new(means.view())?, is_sphere: false, ..self.space };
        let (size, mut found) = (cell_clusters(self.effort), Vec::new());
        while !groups.is_empty() {
            groups.retain(|group| group.rows.len() > 1);
            let (small, large): (Vec<_>, Vec<_>) = groups.into_iter().partition(&is_small);
            found.extend(small);
            let parts = |group: &Cluster| (group.rows.len() / size).clamp(2, MOST_GROUPS);
            let orders = Vec::from_iter(large.iter().map(|group| (group, parts(group))));
            let divided = divide(space, &orders, self.generator, self.exec)?;
            groups = divided.into_iter().filter(|parts| parts.len() > 1).flatten().collect();
        }
        Ok(found)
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

/// The clusters `members` after moves among them.
fn descend(
    space: MeanSpace,
    clusters: &[Cluster],
    members: &[u32],
    kernel: Kernel,
    poll: Poll,
) -> Result<Vec<Cluster>> {
    let members = members.iter().map(|&at| &clusters[at as usize]);
    let mut means = Points::empty(space.data.columns());
    members.clone().step_by(members.len().div_ceil(31)).for_each(|own| means.push(&own.mean));
    let normalizer = normalizer_for(&Dataset::new(means.view())?, &space.units.factors, kernel);
    let rows = Vec::from_iter(members.clone().flat_map(|own| &own.rows).copied());
    let weights = rows.iter().map(|&row| space.data.weight(row as usize)).collect();
    let mut cell = Cell::new(space, &normalizer, &rows, weights, kernel);
    cell.partition(members.map(|own| own.rows.len()));
    cell.descend(PASSES, LEAST_GAIN, poll)?;
    Ok(cell.into_clusters())
}
