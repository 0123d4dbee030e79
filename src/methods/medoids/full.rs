//! The methods that hold every distance: restarts, a descent, and a search beyond its optimum.
//!
//! The search moves a few medoids at random, descends again, and keeps what is no worse (Hansen
//! and Mladenović, "Variable neighborhood search for the p-median", 1997).

use rand::RngExt;

use super::state::{Problem, State};
use super::{KMedoids, Live, Method, Start, alternate, swap};
use crate::exec::table_bytes;
use crate::fit::driver::best_of;
use crate::fit::lloyd::improves;
use crate::fit::seeding::Generator;
use crate::kernel::memory;
use crate::objects::{Dissimilarity, Matrix, pairwise};
use crate::{Exec, Progress, Result};

/// Up to this many objects, both halves of a computed matrix are kept, which reads quicker.
const MIRRORED_OBJECTS: usize = 4200;
/// The search takes this many pairs' worth of passes, within these limits.
const SEARCH_PAIRS: f64 = 1.5e9;
const SEARCH_PASSES: (f64, f64) = (8.0, 3000.0);
/// It also ends after this many shakes without a gain, and this many more for each cluster.
const PATIENCE: (f64, f64) = (20.0, 4.0);
const DEEPEST_SHAKE: usize = 10;

/// Returns the medoids, and the iterations of the kept start.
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
    if count <= MIRRORED_OBJECTS {
        values = mirrored(&Matrix::trusted(&values, count, true), exec)?;
    }
    let (matrix, places) = (
        Matrix::trusted(&values, count, count > MIRRORED_OBJECTS),
        Vec::from_iter(0..count as u32),
    );
    let mut settings = settings.clone();
    if let Start::Indices(indices) = &mut settings.init {
        indices
            .iter_mut()
            .for_each(|index| *index = live.ids.partition_point(|id| id < index) as u32);
    }
    let problem = Problem { matrix, ids: &places, weights: &live.weights };
    let (medoids, iterations) = best_start(&settings, &problem, live.largest, exec)?;
    Ok((medoids.into_iter().map(|place| live.ids[place as usize]).collect(), iterations))
}

fn mirrored(half: &Matrix, exec: &Exec) -> Result<Vec<f64>> {
    let all = Vec::from_iter(0..half.objects() as u32);
    exec.require(table_bytes(all.len(), all.len() + 32, 8))?;
    let mut values = memory::zeros(all.len() * all.len());
    let (work, blocks) = (half.work(values.len()), values.chunks_mut(16 * all.len()).enumerate());
    let done = exec.map(work, blocks, |(block, rows)| {
        (16 * block..)
            .zip(rows.chunks_mut(all.len()))
            .try_for_each(|(row, out)| half.distances_from(row, &all, out))
    })?;
    done.into_iter().collect::<Result<()>>().map(|()| values)
}

/// `unit` turns a loss into the user's.
fn best_start(
    settings: &KMedoids,
    problem: &Problem,
    unit: f64,
    exec: &Exec,
) -> Result<(Vec<u32>, usize)> {
    let descend =
        if settings.method == Method::Alternate { alternate::descend } else { swap::descend };
    let descend =
        |state: &mut State, exec: &Exec| descend(problem, state, settings.max_iter, unit, exec);
    let starts = if matches!(settings.init, Start::Indices(_)) { 1 } else { settings.n_init };
    let beats = |one: &(State, usize), other: &(State, usize)| {
        improves(one.0.loss(problem), other.0.loss(problem))
    };
    let (best, iterations) = best_of(starts, settings.seed, exec, beats, |_, generator| {
        let mut state =
            State::start(problem, &settings.init, settings.n_clusters, generator, exec)?;
        let (iterations, converged) = descend(&mut state, exec)?;
        exec.report(Progress::Finished {
            iterations,
            converged,
            inertia: state.loss(problem) * unit,
        });
        let (quiet, mut search) = (exec.quiet(), Search::new(problem, &state, settings.refine));
        while search.goes_on(&state) {
            let mut trial = search.shaken(&state, generator)?;
            trial.repair(problem, &quiet)?;
            let (passes, _) = descend(&mut trial, &quiet)?;
            trial.repair(problem, &quiet)?;
            let (loss, before) = (trial.loss(problem), state.loss(problem));
            search.note(passes, improves(loss, before));
            if improves(loss, before) {
                exec.report(Progress::Improved { inertia: loss * unit });
            }
            state = if loss <= before { trial } else { state };
        }
        state.repair(problem, exec).map(|()| (state, iterations))
    })?;
    Ok((best.medoids, iterations))
}

/// How far to shake, and for how long. It is counted in passes, so results are repeatable.
struct Search<'s> {
    problem: &'s Problem<'s>,
    passes: f64,
    patience: f64,
    idle: usize,
}

impl<'s> Search<'s> {
    fn new(problem: &'s Problem<'s>, state: &State, effort: f64) -> Self {
        let passes = (SEARCH_PAIRS / (problem.ids.len() as f64).powi(2))
            .clamp(SEARCH_PASSES.0, SEARCH_PASSES.1);
        let patience = PATIENCE.0 + PATIENCE.1 * state.medoids.len() as f64;
        Self { problem, passes: effort * passes, patience: effort * patience, idle: 0 }
    }

    fn goes_on(&self, state: &State) -> bool {
        self.passes > 0.0
            && (self.idle as f64) < self.patience
            && state.medoids.len() > 1
            && state.loss(self.problem) > 0.0
    }

    fn shaken(&self, state: &State, generator: &mut Generator) -> Result<State> {
        let (mut trial, clusters) = (state.clone(), state.medoids.len());
        for _ in 0..2 + self.idle % DEEPEST_SHAKE.min(clusters) {
            let (cluster, medoid) = (
                generator.random_range(0..clusters as u32),
                trial.far_draw(self.problem, generator),
            );
            trial.replace(self.problem, cluster as usize, medoid, &self.problem.column(medoid)?)?;
        }
        Ok(trial)
    }

    fn note(&mut self, passes: usize, gained: bool) {
        self.passes -= passes as f64;
        self.idle = if gained { 0 } else { self.idle + 1 };
    }
}
