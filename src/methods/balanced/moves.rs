//! The local search's moves under limits: disturb the centres, and iterate.

use rand::RngExt;

use super::assignment::{Assignment, Loop};
use super::relocate::Clusters;
use super::transport::Transport;
use crate::fit::iteration_work;
use crate::fit::lloyd::improves;
use crate::fit::local_search::{Budget, Moves, Trial, Turn};
use crate::fit::seeding::Generator;
use crate::fit::split_merge::first_by;
use crate::geometry::Geometry;
use crate::kernel::Points;
use crate::{Exec, Result};

/// Iterating ends when an iteration gains under this share of a cluster's mean cost.
const CLUSTER_GAIN: f64 = 0.001;
/// It also ends at this share of a row's mean cost.
const ROW_GAIN: f64 = 0.3;
/// It also ends at this share of the objective for each root of an iteration's work.
const GAIN_PER_ROOT_WORK: f64 = 2e-9;
/// The ranks of splits and merges get noise of this share of a cluster's mean cost.
const NOISE: f64 = 0.5;
/// A split is taken to save this share of a cluster's cost.
const SPLIT_GAIN: f64 = 0.4;
/// The first swaps move this share of the centres.
const FIRST_DEPTH: f64 = 0.1;
/// Each trial without a clear gain multiplies that share by this.
const SHRINK: f64 = 0.75;
/// This share of the trials shake the centres.
const SHAKES: f64 = 0.4;
/// A nudge moves a centre about as far as this many rows would.
const NUDGE_ROWS: f64 = 4.0;
/// After a disturbance, borders move this many times farther than in an iteration.
const WIDENING: f64 = 8.0;
/// However cheap they are, this many trials without a gain end a search, and half of k more.
const IDLE_TRIALS: f64 = 3.0;
/// The same for nudges, whatever k is.
const IDLE_NUDGES: f64 = 6.0;
/// A gain of this share of a cluster's mean cost renews the search in full.
const FULL_GAIN: f64 = 0.1;
/// The same for nudges.
const FULL_NUDGE_GAIN: f64 = 0.01;
/// A typical trial takes this many iterations.
const TRIAL_ITERATIONS: f64 = 6.0;
/// Nudges get this share of the patience, and so does each stage of that of the last.
const NUDGE_SHARE: f64 = 0.25;
/// The patience for each row, cluster and iteration of the first descent.
const PAIR_WORK: f64 = 300.0;
/// Clusters beyond this many add nothing to it.
const MOST_CLUSTERS: usize = 64;
/// Nor do iterations beyond this many.
const MOST_ITERATIONS: f64 = 12.0;
/// It lies between a fraction of a millisecond and a little under a second.
const PATIENCE: std::ops::RangeInclusive<f64> = 1.5e7..=2e10;

/// A clustering within the limits.
struct Optimum<'g, G> {
    centers: Points,
    assignment: Assignment<'g, G>,
    costs: Vec<f64>,
    objective: f64,
}

struct Disturbances<'g, G> {
    geometry: &'g G,
    /// Whether each centre moves by very little. Optima that differ by a few rows lie that close.
    are_nudges: bool,
}

/// A search over ever larger samples of some rows, and at last over all of them.
pub struct Stages {
    rows: usize,
    effort: f64,
    /// That of the next stage, once the first has shown how rugged the problem is.
    patience: Option<f64>,
}

impl Stages {
    pub fn new(rows: usize, effort: f64) -> Self {
        Self { rows, effort, patience: None }
    }

    /// Descends from the loop's centres, searches, and leaves the best clustering in the loop.
    pub fn search<G: Geometry>(
        &mut self,
        lloyd: &mut Loop<G>,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<()> {
        let (geometry, clusters, mut iterations) =
            (lloyd.passes.geometry, lloyd.centers.len(), 0.0);
        let objective =
            lloyd.descend(least_gain(lloyd), f64::INFINITY, || iterations += 1.0, exec)?;
        // Even a descent from an optimum takes two iterations.
        let ruggedness = f64::clamp(iterations - 2.0, 0.5, MOST_ITERATIONS);
        let work = PAIR_WORK * (self.rows * clusters.min(MOST_CLUSTERS)) as f64 * ruggedness;
        let patience = self.patience.unwrap_or(work.clamp(*PATIENCE.start(), *PATIENCE.end()));
        self.patience = Some(patience * NUDGE_SHARE);
        let step_work = lloyd.passes.search.work as f64 / iterations;
        let mut budget = Budget {
            effort: self.effort,
            patience,
            idle_trials: IDLE_TRIALS + clusters as f64 / 2.0,
            full_gain: FULL_GAIN / clusters as f64,
            trial_work: step_work * TRIAL_ITERATIONS,
            step_work,
        };
        let mut best = Optimum::of(lloyd, objective);
        best =
            budget.search(&Disturbances { geometry, are_nudges: false }, best, generator, exec)?;
        if geometry.data().live_rows() == self.rows {
            budget = Budget {
                patience: NUDGE_SHARE * patience,
                idle_trials: IDLE_NUDGES,
                trial_work: 2.0 * step_work,
                full_gain: FULL_NUDGE_GAIN / clusters as f64,
                ..budget
            };
            best = budget.search(
                &Disturbances { geometry, are_nudges: true },
                best,
                generator,
                exec,
            )?;
        }
        (lloyd.centers, *lloyd.passes.search) = (best.centers, best.assignment);
        Ok(())
    }
}

impl<'g, G: Geometry> Optimum<'g, G> {
    fn of(lloyd: &Loop<'g, G>, objective: f64) -> Self {
        let (centers, assignment) = (lloyd.centers.clone(), lloyd.passes.search.copy());
        let costs = (0..centers.len()).map(|cluster| lloyd.passes.rule.cost(cluster)).collect();
        Self { centers, assignment, costs, objective }
    }

    /// Moves centres from clusters with room to spare to those that are costly or short of room.
    fn swap(
        &self,
        clusters: &mut Clusters<G>,
        transports: &mut [Transport],
        turn: Turn,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<()> {
        let (Self { costs, objective, .. }, worths) = (self, self.assignment.worth_of_room());
        let depth = FIRST_DEPTH * costs.len() as f64 * SHRINK.powi(turn.misses.min(100) as i32);
        let scale = NOISE * objective / costs.len() as f64;
        let mut noise = || scale * (-(1.0 - generator.random::<f64>()).ln()).ln();
        let divisible = clusters
            .members
            .iter()
            .zip(costs)
            .map(|(rows, &cost)| if rows.len() > 1 { cost } else { 0.0 });
        let mut rank = |at: usize| noise() - worths[at] - SPLIT_GAIN * costs[at];
        let needy = first_by(&Vec::from_iter(divisible), depth.max(1.0) as usize, &mut rank);
        let mut merges = clusters.merges(exec)?;
        merges.iter_mut().for_each(|merge| merge.price += worths[merge.freed] + noise());
        for (freed, cluster) in clusters.relocate(&needy, merges, generator, exec)? {
            for Transport { prices, reach, .. } in &mut *transports {
                (prices[freed], reach[freed]) = (prices[cluster], reach[cluster]);
            }
        }
        Ok(())
    }

    /// Makes two clusters with different limits change places.
    fn exchange(
        &self,
        centers: &mut Points,
        transports: &mut [Transport],
        generator: &mut Generator,
    ) {
        let (quota, count) = (transports[0].quota, centers.len());
        let mut draw = |count: usize| generator.random_range(0..count as u32) as usize;
        let one = draw(count);
        let others = Vec::from_iter((0..count).filter(|&at| quota.limits(at) != quota.limits(one)));
        let other = others[draw(others.len())];
        centers[one].copy_from_slice(&self.centers[other]);
        centers[other].copy_from_slice(&self.centers[one]);
        transports.iter_mut().for_each(|own| own.prices.swap(one, other));
    }
}

impl<'g, G: Geometry> Moves for Disturbances<'g, G> {
    type State = Optimum<'g, G>;

    fn objective(&self, state: &Self::State) -> f64 {
        state.objective
    }

    fn inertia(&self, objective: f64) -> f64 {
        self.geometry.unit().inertia(objective).value
    }

    fn centers(&self, state: &Self::State) -> Option<Points> {
        Some(state.centers.clone())
    }

    fn attempt(
        &self,
        best: &Self::State,
        turn: Turn,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Trial<Self::State>> {
        let mut assignment = best.assignment.copy();
        let mut clusters = Clusters::new(self.geometry, best.centers.clone(), &assignment.labels);
        let (draw, transports) = (generator.random::<f64>(), &mut assignment.transports);
        if self.are_nudges {
            clusters.shake(|rows| (NUDGE_ROWS / rows as f64).min(0.5), generator);
        } else {
            if draw >= (1.0 + SHAKES) / 2.0 && !transports[0].quota.is_uniform() {
                best.exchange(&mut clusters.centers, transports, generator);
            } else if draw < SHAKES || best.centers.len() < 3 {
                // Each centre goes part of the way to one of its rows, which finds other tilings.
                let share = generator.random::<f64>();
                clusters.shake(|_| share, generator);
            } else {
                best.swap(&mut clusters, transports, turn, generator, exec)?;
            }
            assignment.labels.clear();
            assignment.widen(WIDENING);
        }
        let mut lloyd = assignment.into_loop(clusters.centers);
        let objective = lloyd.descend(least_gain(&lloyd), best.objective, || (), exec)?;
        let found = improves(objective, best.objective).then(|| Optimum::of(&lloyd, objective));
        Ok(Trial { found, work: lloyd.passes.search.work as f64 })
    }
}

fn least_gain(lloyd: &Loop<impl Geometry>) -> f64 {
    let (data, clusters) = (lloyd.passes.geometry.data(), lloyd.centers.len());
    let of_size = (CLUSTER_GAIN / clusters as f64).max(ROW_GAIN / data.live_rows() as f64);
    of_size.max(GAIN_PER_ROOT_WORK * iteration_work(data, clusters).sqrt())
}
