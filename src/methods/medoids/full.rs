//! k-medoids on the full distance matrix: restarts, and a local search after each converges.
//!
//! The search moves a few medoids at random (a "shake"), converges again, and keeps the result if
//! it is no worse (Hansen and Mladenović, "Variable neighborhood search for the p-median", 1997).

use rand::RngExt;

use super::state::{Problem, State};
use super::{KMedoids, Live, Method, Start, alternate, swap};
use crate::exec::table_bytes;
use crate::fit::driver::best_of;
use crate::fit::lloyd::improves;
use crate::fit::seeding::Generator;
use crate::kernel::memory;
use crate::objects::{Dissimilarity, Matrix, check_distances, pairwise};
use crate::{Exec, Progress, Result};

/// Up to this many objects, a computed matrix is stored square, which is faster to read.
const MAX_SQUARE_OBJECTS: usize = 4200;
/// The search's budget in distances read. One pass over n objects reads n² of them.
const SEARCH_PAIRS: f64 = 1.5e9;
/// The fewest and the most passes that the budget allows.
const SEARCH_PASSES: (f64, f64) = (8.0, 3000.0);
/// The search also stops after `PATIENCE.0 + PATIENCE.1 * k` shakes in a row without improvement.
const PATIENCE: (f64, f64) = (20.0, 4.0);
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

/// Runs every initialisation and keeps the best. The inertia is the loss times `weight_scale`.
fn best_start(
    settings: &KMedoids,
    problem: &Problem,
    weight_scale: f64,
    exec: &Exec,
) -> Result<(Vec<u32>, usize)> {
    let descend =
        if settings.method == Method::Alternate { alternate::descend } else { swap::descend };
    let descend = |state: &mut State, exec: &Exec| {
        descend(problem, state, settings.max_iter, weight_scale, exec)
    };
    let starts = if matches!(settings.init, Start::Indices(_)) { 1 } else { settings.n_init };
    let beats = |one: &(State, usize), other: &(State, usize)| {
        improves(one.0.loss(problem), other.0.loss(problem))
    };
    let runs = (starts, 2.0 * (problem.ids.len() as f64).powi(2));
    let (best, iterations) = best_of(runs, settings.seed, exec, beats, |_, generator, exec| {
        let mut state =
            State::initialise(problem, &settings.init, settings.n_clusters, generator, exec)?;
        let (iterations, converged) = descend(&mut state, exec)?;
        exec.report(Progress::Finished {
            iterations,
            converged,
            inertia: state.loss(problem) * weight_scale,
        });
        let (quiet, mut search) = (exec.quiet(), Search::new(problem, &state, settings.refine));
        while search.should_continue(&state) {
            let mut trial = search.shake(&state, generator)?;
            trial.repair(problem, &quiet)?;
            let (passes, _) = descend(&mut trial, &quiet)?;
            trial.repair(problem, &quiet)?;
            let (loss, before) = (trial.loss(problem), state.loss(problem));
            search.record(passes, improves(loss, before));
            if improves(loss, before) {
                exec.report(Progress::Searching {
                    share: 0.0,
                    inertia: loss * weight_scale,
                    improved: true,
                });
            }
            state = if loss <= before { trial } else { state };
        }
        state.repair(problem, exec).map(|()| (state, iterations))
    })?;
    Ok((best.medoids, iterations))
}

/// The local search's budget. It counts passes, not time, so that results are repeatable.
struct Search<'s> {
    problem: &'s Problem<'s>,
    passes: f64,
    patience: f64,
    failures: usize,
}

impl<'s> Search<'s> {
    fn new(problem: &'s Problem<'s>, state: &State, effort: f64) -> Self {
        let passes = (SEARCH_PAIRS / (problem.ids.len() as f64).powi(2))
            .clamp(SEARCH_PASSES.0, SEARCH_PASSES.1);
        let patience = PATIENCE.0 + PATIENCE.1 * state.medoids.len() as f64;
        Self { problem, passes: effort * passes, patience: effort * patience, failures: 0 }
    }

    fn should_continue(&self, state: &State) -> bool {
        self.passes > 0.0
            && (self.failures as f64) < self.patience
            && state.medoids.len() > 1
            && state.loss(self.problem) > 0.0
    }

    fn shake(&self, state: &State, generator: &mut Generator) -> Result<State> {
        let (mut trial, clusters) = (state.clone(), state.medoids.len());
        for _ in 0..2 + self.failures % SHAKE_SIZES.min(clusters) {
            let (cluster, medoid) = (
                generator.random_range(0..clusters as u32),
                trial.draw_by_distance(self.problem, generator),
            );
            trial.replace(self.problem, cluster as usize, medoid, &self.problem.column(medoid)?)?;
        }
        Ok(trial)
    }

    fn record(&mut self, passes: usize, improved: bool) {
        self.passes -= passes as f64;
        self.failures = if improved { 0 } else { self.failures + 1 };
    }
}
