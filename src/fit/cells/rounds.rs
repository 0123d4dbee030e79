//! The moves for many clusters. A *round* groups the clusters into new cells, exchanges merges for
//! splits, and moves rows within each cell.

use std::sync::Arc;

use super::cell::{Parts, RESOLUTION};
use super::descend::{MOST_VALUES, descend};
use super::divide::divide;
use super::exchange::{Exchange, exchanges};
use super::{Cluster, Clusters, centers_of};
use crate::data::ObjectiveUnit;
use crate::fit::lloyd::improves;
use crate::fit::local_search::{Budget, Moves, Trial, Turn};
use crate::fit::seeding::Generator;
use crate::geometry::MeanSpace;
use crate::kernel::Points;
use crate::{Dataset, Exec, Result};

/// Cells have about as many clusters as a row has columns, within this range.
const CELL_CLUSTERS: std::ops::RangeInclusive<usize> = 96..=256;
/// A group of clusters is divided into at most this many at once.
const MOST_GROUPS: usize = 48;
/// An exchange that gains this many times its price has found a group without a centre.
const CLEAR_RATIO: f64 = 2.0;
/// Ward's price overstates a merge, as the neighbours then take over some of the rows. So it is
/// multiplied by this at first, and by 1 in the last round. That lets centres flow to costly regions.
const FIRST_DISCOUNT: f64 = 0.1;
/// In few columns, centres have far to flow, and get this many more rounds.
const SLOW_ROUNDS: f64 = 40.0;
/// They get half as many in this many columns.
const SLOW_COLUMNS: f64 = 40.0;
/// They also get half as many if a round takes this much work. Beyond it, a round must gain more.
const LARGE_WORK: f64 = 2e9;
/// A small input gets further rounds of this much work in all: a few milliseconds.
const BRIEF_WORK: f64 = 2e8;
/// They are at most this many.
const MOST_BRIEF_ROUNDS: f64 = 8.0;
/// A round that gains this share of the objective earns another.
const ROUND_GAIN: f64 = 0.01;
/// A fit without a search gets rounds only if exchanges would gain this share of its cost.
const LOPSIDED: f64 = 0.015;

pub struct Rounds<'s> {
    pub space: MeanSpace<'s>,
    pub unit: ObjectiveUnit,
    pub clusters: usize,
    /// Whether memory is short.
    pub is_lean: bool,
}

/// Each round goes on from the last, even if that was no gain.
pub struct Walk {
    best: Clusters,
    last: Clusters,
    /// The share of the credit that a round takes.
    step: f64,
    /// Whether the last round gained nothing, and no exchange was worth even its lowest price.
    is_final: bool,
}

impl Rounds<'_> {
    /// The clusters after a search with this effort. At 0, it only mends what the tree has shared
    /// out badly.
    pub fn improve(
        &self,
        first: Clusters,
        effort: f64,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Clusters> {
        if effort == 0.0 {
            let means = centers_of(&first, first.len());
            let (_, found) = self.survey(&first, &means, 0, generator, exec)?;
            let gain: f64 = found.iter().map(|own| (own.gain - own.merge.price).max(0.0)).sum();
            if gain <= LOPSIDED * self.space.total_cost(&first) {
                return Ok(first);
            }
        }
        let work = self.round_work();
        let (rounds, effort) =
            if effort == 0.0 { (1.0, 1.0) } else { (self.idle_rounds(), effort) };
        let budget = Budget {
            effort,
            patience: rounds * work,
            idle_trials: f64::INFINITY,
            full_gain: rounds * ROUND_GAIN * (work / LARGE_WORK).max(1.0).sqrt(),
            trial_work: work,
            step_work: f64::INFINITY,
        };
        let walk = Walk {
            best: first.clone(),
            last: first,
            step: (rounds * effort).recip(),
            is_final: false,
        };
        Ok(budget.search(self, walk, generator, exec)?.best)
    }

    /// The rounds that a full credit pays for.
    fn idle_rounds(&self) -> f64 {
        let (work, columns) = (self.round_work(), self.space.data.columns() as f64);
        let slow =
            SLOW_ROUNDS / (1.0 + (columns / SLOW_COLUMNS).powi(2)) / (1.0 + work / LARGE_WORK);
        1.0 + slow + (BRIEF_WORK / work).min(MOST_BRIEF_ROUNDS)
    }

    fn round_work(&self) -> f64 {
        let (rows, columns) = (self.space.data.live_rows(), self.space.data.columns());
        rows as f64 * (columns + 32) as f64 * 64.0
    }

    fn space_of<'m>(&'m self, means: &'m Points) -> Result<MeanSpace<'m>> {
        Ok(MeanSpace { data: Dataset::new(means.view())?, is_sphere: false, ..self.space })
    }

    /// Random groups of nearby clusters, and the exchanges that are on offer.
    fn survey(
        &self,
        clusters: &[Arc<Cluster>],
        means: &Points,
        round: usize,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<(Vec<Vec<u32>>, Vec<Exchange>)> {
        let (means, columns) = (self.space_of(means)?, means.columns());
        // The size varies from round to round, so that the time changes smoothly with k.
        let size = columns.clamp(*CELL_CLUSTERS.start(), *CELL_CLUSTERS.end()) as f64
            * ((round as f64 * 0.618).fract() - 0.5).exp2();
        let (all, size) = (vec![(0..clusters.len() as u32).collect()], size as usize);
        let groups = group(means, all, size, |group| group.len() <= 2 * size, generator, exec)?;
        let found = exchanges((self.space, means), clusters, &groups, generator, exec)?;
        Ok((groups, found))
    }
}

impl Moves for Rounds<'_> {
    type State = Walk;

    fn objective(&self, state: &Walk) -> f64 {
        self.space.total_cost(&state.best)
    }

    fn inertia(&self, objective: f64) -> f64 {
        self.unit.inertia(objective).value
    }

    fn centers(&self, state: &Walk) -> Option<Points> {
        Some(centers_of(&state.best, self.clusters))
    }

    fn is_final(&self, walk: &Walk) -> bool {
        walk.is_final || self.objective(walk) == 0.0
    }

    fn attempt(
        &self,
        walk: &Walk,
        turn: Turn,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Trial<Walk>> {
        let mut clusters = walk.last.clone();
        let (mut means, mut groups, found) = loop {
            let means = centers_of(&clusters, clusters.len());
            let (groups, mut found) =
                self.survey(&clusters, &means, turn.number, generator, exec)?;
            let clear = found.partition_point(|own| own.gain > CLEAR_RATIO * own.merge.price);
            let gain: f64 = found[..clear].iter().map(|own| own.gain - own.merge.price).sum();
            // More are sought at once if these pay for a survey, which is like a row for each cluster.
            let share = clusters.len() as f64 / self.space.data.live_rows() as f64;
            if gain > share * self.space.total_cost(&clusters) {
                found.drain(..clear).for_each(|own| own.apply(self.space, &mut clusters, exec));
            } else {
                break (means, groups, found);
            }
        };
        let is_separated =
            found.first().is_none_or(|own| own.gain <= FIRST_DISCOUNT * own.merge.price);
        let mut homes = vec![usize::MAX; clusters.len()];
        for (home, group) in groups.iter().enumerate() {
            group.iter().for_each(|&at| homes[at as usize] = home);
        }
        let credit_after = (1.0 - turn.used - walk.step).max(0.0);
        let discount = 1.0 - (1.0 - FIRST_DISCOUNT) * credit_after.sqrt();
        for exchange in found.into_iter().take_while(|own| discount * own.merge.price < own.gain) {
            let (split, freed) = (exchange.split, exchange.merge.freed);
            exchange.apply(self.space, &mut clusters, exec);
            means[freed].copy_from_slice(&clusters[freed].mean);
            homes[freed] = homes[split];
        }
        groups.iter_mut().for_each(Vec::clear);
        for (at, home) in (0..).zip(homes).filter(|&(_, home)| home != usize::MAX) {
            groups[home].push(at);
        }
        let is_cell = |group: &[u32]| {
            let rows: usize = group.iter().map(|&at| clusters[at as usize].rows.len()).sum();
            rows * means.columns() <= MOST_VALUES && is_resolved(group, &clusters, self.space, exec)
        };
        let cells = group(self.space_of(&means)?, groups, usize::MAX, is_cell, generator, exec)?;
        drop(means);
        descend(self.space, &mut clusters, &cells, self.is_lean, exec)?;
        let is_better = improves(self.space.total_cost(&clusters), self.objective(walk));
        let best = if is_better { &clusters } else { &walk.best }.clone();
        Ok(Trial {
            found: Some(Walk {
                best,
                last: clusters,
                is_final: is_separated && !is_better,
                ..*walk
            }),
            work: self.round_work(),
        })
    }
}

/// Divides groups of clusters, into parts of about `size`, until each is small. `means` has their
/// means as rows. Groups of one, and those that cannot be divided, are left out.
fn group(
    means: MeanSpace,
    groups: Vec<Vec<u32>>,
    size: usize,
    is_small: impl Fn(&[u32]) -> bool,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Vec<Vec<u32>>> {
    let of_rows = |rows| Arc::new(Cluster { rows, ..Cluster::default() });
    let (mut groups, mut found) = (Vec::from_iter(groups.into_iter().map(of_rows)), Vec::new());
    while !groups.is_empty() {
        groups.retain(|group| group.rows.len() > 1);
        let (small, large): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|own| is_small(&own.rows));
        found.extend(small.iter().map(|group| group.rows.clone()));
        let parts = |group: &Cluster| (group.rows.len() / size).clamp(2, MOST_GROUPS);
        let orders =
            Vec::from_iter(large.iter().map(|group| (&**group, Parts::Drawn(parts(group)))));
        let divided = divide(means, &orders, generator, exec)?;
        groups = divided.into_iter().filter(|parts| parts.len() > 1).flatten().collect();
    }
    Ok(found)
}

/// Whether 16 bits about the middle of a group can tell the rows of its typical cluster apart.
fn is_resolved(group: &[u32], clusters: &[Arc<Cluster>], space: MeanSpace, exec: &Exec) -> bool {
    let members = group.iter().map(|&at| &clusters[at as usize]);
    let spreads = members.clone().map(|own| own.scatter / own.weight);
    let mut spreads = Vec::from_iter(spreads.filter(|&spread| spread > 0.0));
    spreads.sort_by(f64::total_cmp);
    let (first, probes) = (&clusters[group[0] as usize], members.step_by(group.len().div_ceil(16)));
    let squares =
        probes.map(|own| space.units.squared_distance(exec.kernel(), &first.mean, &own.mean));
    let noise = 8.0 * f64::from(RESOLUTION) * squares.fold(0.0, f64::max);
    spreads.get(spreads.len() / 2).is_none_or(|&spread| spread >= noise)
}
