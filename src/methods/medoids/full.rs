//! k-medoids on the full distance matrix: restarts, and a local search from the best of them.
//!
//! The search moves a few medoids at random (a "shake"), converges again, and keeps the result if
//! it is no worse (Hansen and Mladenović, "Variable neighborhood search for the p-median", 1997).

use rand::{RngExt, SeedableRng};

use super::state::{Problem, State};
use super::{KMedoids, Live, Method, Start, alternate, swap};
use crate::exec::table_bytes;
use crate::fit::driver::best_of;
use crate::fit::lloyd::improves;
use crate::fit::local_search::{Budget, Moves, Trial, Turn};
use crate::fit::seeding::Generator;
use crate::kernel::memory;
use crate::objects::{Dissimilarity, Matrix, check_distances, pairwise};
use crate::{Exec, Progress, Result};

/// Up to this many objects, a computed matrix is stored square, which is faster to read.
const MAX_SQUARE_OBJECTS: usize = 4200;
/// The search may read this many distances without a gain. One pass over n objects reads n².
const PATIENCE: f64 = 1e9;
/// However many objects there are, it may make this many passes.
const LEAST_PASSES: f64 = 6.0;
/// However few, it ends after this many shakes without a gain.
const IDLE_SHAKES: f64 = 20.0;
/// Each cluster adds this many to those.
const IDLE_SHAKES_PER_CLUSTER: f64 = 5.0;
/// A gain of this share of the loss renews the search.
const FULL_GAIN: f64 = 5e-4;
/// Reading a distance takes this much work.
const PAIR_WORK: f64 = 8.0;
/// Each failed shake moves one more medoid than the last, in a cycle of up to this many sizes.
const SHAKE_SIZES: usize = 10;

/// Returns the medoids, and the number of iterations from the best initialisation.
pub fn solve(
    settings: &KMedoids,
    objects: &dyn Dissimilarity,
    live: &Live,
    exec: &Exec,
) -> Result<(Vec<u32>, usize)> {
    if let Some(&matrix) = objects.matrix() {
        let problem = Problem { matrix, ids: &live.ids, weights: &live.weights };
        return best_start(settings, &problem, live.largest, exec);
    }
    let (count, mut values) = (live.ids.len(), pairwise(objects, &live.ids, exec)?);
    check_distances(&values, exec)?;
    if count <= MAX_SQUARE_OBJECTS {
        values = to_square(&Matrix::trusted(&values, count, true), exec)?;
    }
    let (matrix, positions) = (
        Matrix::trusted(&values, count, count > MAX_SQUARE_OBJECTS),
        Vec::from_iter(0..count as u32),
    );
    let mut settings = settings.clone();
    if let Start::Indices(indices) = &mut settings.init {
        indices
            .iter_mut()
            .for_each(|index| *index = live.ids.partition_point(|id| id < index) as u32);
    }
    let problem = Problem { matrix, ids: &positions, weights: &live.weights };
    let (medoids, iterations) = best_start(&settings, &problem, live.largest, exec)?;
    Ok((medoids.into_iter().map(|position| live.ids[position as usize]).collect(), iterations))
}

/// Expands a condensed matrix to a square one.
fn to_square(condensed: &Matrix, exec: &Exec) -> Result<Vec<f64>> {
    let all = Vec::from_iter(0..condensed.objects() as u32);
    exec.require(table_bytes(all.len(), all.len() + 32, 8))?;
    let mut values = memory::zeros(all.len() * all.len());
    let (work, blocks) =
        (condensed.work(values.len()), values.chunks_mut(16 * all.len()).enumerate());
    let done = exec.map(work, blocks, |(block, rows)| {
        (16 * block..)
            .zip(rows.chunks_mut(all.len()))
            .try_for_each(|(row, out)| condensed.distances_from(row, &all, out))
    })?;
    done.into_iter().collect::<Result<()>>().map(|()| values)
}

/// Searches from the best initialisation. The inertia is the loss times `weight_scale`.
fn best_start(
    settings: &KMedoids,
    problem: &Problem,
    weight_scale: f64,
    exec: &Exec,
) -> Result<(Vec<u32>, usize)> {
    let (shakes, pairs) =
        (Shakes { settings, problem, weight_scale }, (problem.ids.len() as f64).powi(2));
    let starts = if matches!(settings.init, Start::Indices(_)) { 1 } else { settings.n_init };
    let beats = |one: &(State, usize), other: &(State, usize)| {
        improves(one.0.loss(problem), other.0.loss(problem))
    };
    let runs = (starts, 2.0 * pairs);
    let (first, iterations) = best_of(runs, settings.seed, exec, beats, |_, generator, exec| {
        let mut state =
            State::initialise(problem, &settings.init, settings.n_clusters, generator, exec)?;
        let (iterations, converged) = shakes.descend(&mut state, exec)?;
        let inertia = state.loss(problem) * weight_scale;
        exec.report(Progress::Finished { iterations, converged, inertia });
        Ok((state, iterations))
    })?;
    let budget = Budget {
        effort: settings.refine * (starts as f64).sqrt(),
        patience: PAIR_WORK * PATIENCE.max(LEAST_PASSES * pairs),
        idle_trials: IDLE_SHAKES + IDLE_SHAKES_PER_CLUSTER * settings.n_clusters as f64,
        full_gain: FULL_GAIN,
        trial_work: 2.0 * PAIR_WORK * pairs,
        step_work: pairs,
    };
    let best =
        budget.search(&shakes, first, &mut Generator::seed_from_u64(!settings.seed), exec)?;
    Ok((best.medoids, iterations))
}

struct Shakes<'s> {
    settings: &'s KMedoids,
    problem: &'s Problem<'s>,
    weight_scale: f64,
}

impl Shakes<'_> {
    /// Returns the passes over the objects, and whether they converged.
    fn descend(&self, state: &mut State, exec: &Exec) -> Result<(usize, bool)> {
        let Self { settings, problem, weight_scale } = *self;
        let descend =
            if settings.method == Method::Alternate { alternate::descend } else { swap::descend };
        let ending = descend(problem, state, settings.max_iter, weight_scale, exec)?;
        state.repair(problem, exec).map(|()| ending)
    }
}

impl Moves for Shakes<'_> {
    type State = State;

    fn objective(&self, state: &State) -> f64 {
        state.loss(self.problem)
    }

    fn inertia(&self, objective: f64) -> f64 {
        objective * self.weight_scale
    }

    fn is_final(&self, best: &State) -> bool {
        best.medoids.len() == 1 || self.objective(best) == 0.0
    }

    fn attempt(
        &self,
        best: &State,
        turn: Turn,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Trial<State>> {
        let (mut trial, clusters, problem) = (best.clone(), best.medoids.len(), self.problem);
        for _ in 0..2 + turn.idle % SHAKE_SIZES.min(clusters) {
            let cluster = generator.random_range(0..clusters as u32) as usize;
            let medoid = trial.draw_by_distance(problem, generator);
            trial.replace(problem, cluster, medoid, &problem.column(medoid)?)?;
        }
        trial.repair(problem, exec)?;
        let pairs = self.descend(&mut trial, exec)?.0 * problem.ids.len().pow(2);
        // Other medoids of the same loss are kept too, as they may lead on to better ones.
        let is_kept = self.objective(&trial) <= self.objective(best)
            && trial.medoids.iter().any(|medoid| !best.medoids.contains(medoid));
        Ok(Trial { found: is_kept.then_some(trial), work: PAIR_WORK * pairs as f64 })
    }
}
