//! FasterPAM (Schubert and Rousseeuw, "Fast and eager k-medoids clustering", 2021).
//!
//! Let an object be at distances d1 and d2 from its two nearest medoids, and at d from a candidate.
//! After a swap its cost is min(d, d2) if its own medoid was removed, and otherwise min(d, d1). So
//! one pass over a candidate's distances evaluates its swap with every medoid.
//!
//! Candidates are evaluated in batches, one in each SIMD lane. This reads the matrix row by row and
//! does not assume symmetry. Each swap makes the batch's other results stale, so the best
//! candidates are evaluated again, one at a time, and swapped in if they still lower the loss.

use super::state::{Problem, State};
use crate::exec::table_bytes;
use crate::fit::driver::{Step, repeat};
use crate::kernel::simd;
use crate::{Exec, Result};

/// The number of candidates in one thread's task, and in one batch.
const WIDTH: usize = 256;
const BATCH: usize = 4 * WIDTH;
/// A task reads at least this many rows, in all and per cluster, so that merging sums costs little.
const STRIPE_ROWS: usize = 2560;
const ROWS_PER_CLUSTER: usize = 16;
/// How many rows ahead to prefetch.
const PREFETCH_ROWS: usize = 6;
/// The most candidates in a batch that are evaluated again for one medoid.
const MAX_TRIES: usize = 2;
/// A swap must lower the loss by this fraction, so that rounding errors cannot cause one.
const MIN_GAIN: f64 = 1e-12;

/// Swaps until no swap lowers the loss. Returns the number of passes, and whether they converged.
pub fn descend(
    problem: &Problem,
    state: &mut State,
    max_passes: usize,
    weight_scale: f64,
    exec: &Exec,
) -> Result<(usize, bool)> {
    // Each stripe of rows has a sum for each cluster and candidate.
    let (rows, clusters) = (problem.ids.len(), state.medoids.len());
    exec.require(table_bytes(rows / ROWS_PER_CLUSTER + 2 * clusters, rows.min(BATCH), 8))?;
    let (batches, mut unchanged) = (problem.ids.len().div_ceil(BATCH), 0);
    repeat(max_passes, exec, || {
        let mut moved = 0;
        for candidates in problem.ids.chunks(BATCH) {
            if unchanged < batches {
                let swaps = swap_batch(problem, state, candidates, exec)?;
                (moved, unchanged) = (moved + swaps, if swaps > 0 { 0 } else { unchanged + 1 });
            }
        }
        Ok(Step {
            moved: Some(moved),
            inertia: state.loss(problem) * weight_scale,
            is_last: unchanged >= batches,
        })
    })
}

/// Makes the best swaps among `candidates`, and returns their number.
fn swap_batch(
    problem: &Problem,
    state: &mut State,
    candidates: &[u32],
    exec: &Exec,
) -> Result<usize> {
    let limit = -MIN_GAIN * state.loss(problem);
    let mut proposals = evaluate(problem, state, candidates, exec)?;
    proposals.retain(|&(change, ..)| change < limit);
    proposals.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut tries, mut swaps) = (vec![0; state.medoids.len()], 0);
    for (_, cluster, candidate) in proposals {
        tries[cluster] += 1;
        if tries[cluster] > MAX_TRIES {
            continue;
        }
        exec.check_interrupt()?;
        let column = problem.column(candidate)?;
        let (mut shared, mut own) = (0.0, vec![0.0; tries.len()]);
        for ((near, weight), &distance) in state.nearest.iter().zip(problem.weights).zip(&column) {
            let (on_adding, on_removing) = changes(distance, near.distances);
            shared += weight * on_adding;
            own[near.clusters[0] as usize] += weight * on_removing;
        }
        let (least, cluster) = min_and_index(own.into_iter());
        if shared + least < limit {
            state.replace(problem, cluster, candidate, &column)?;
            swaps += 1;
        }
    }
    Ok(swaps)
}

/// The change in an object's cost from adding the candidate, and then from removing its own medoid.
#[inline(always)]
fn changes(distance: f64, [first, second]: [f64; 2]) -> (f64, f64) {
    let min = |other: f64| if distance < other { distance } else { other };
    (min(first) - first, min(second) - min(first))
}

fn min_and_index(values: impl Iterator<Item = f64>) -> (f64, usize) {
    values.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).expect("at least one cluster")
}

/// Each candidate's best swap, as (change in the loss, cluster, candidate).
fn evaluate(
    problem: &Problem,
    state: &State,
    candidates: &[u32],
    exec: &Exec,
) -> Result<Vec<(f64, usize, u32)>> {
    let (rows, clusters, kernel) = (problem.ids.len(), state.medoids.len(), exec.kernel());
    let size = STRIPE_ROWS.max(ROWS_PER_CLUSTER * clusters);
    let stripes = rows.div_ceil(size);
    let groups = Vec::from_iter(candidates.chunks(WIDTH));
    let sums = exec.map(16 * rows * candidates.len(), 0..groups.len() * stripes, |task| {
        let (candidates, first) = (groups[task / stripes], task % stripes * size);
        let width = candidates.len();
        // One row of changes from adding each candidate, then one row for removing each medoid.
        let (mut sums, mut distances) = (vec![0.0; (1 + clusters) * width], vec![0.0; width]);
        let (shared, own) = sums.split_at_mut(width);
        simd!(kernel, _simd => for at in first..rows.min(first + size) {
            let (near, weight) = (state.nearest[at], problem.weights[at]);
            let next = problem.ids[(at + PREFETCH_ROWS).min(rows - 1)];
            problem.matrix.read(problem.ids[at] as usize, next as usize, candidates, &mut distances);
            let own = &mut own[near.clusters[0] as usize * width..][..width];
            for ((shared, own), &distance) in shared.iter_mut().zip(own).zip(&distances) {
                let (on_adding, on_removing) = changes(distance, near.distances);
                *shared += weight * on_adding;
                *own += weight * on_removing;
            }
        });
        sums
    })?;
    let proposals = exec.map(
        30 * stripes * clusters * candidates.len(),
        groups.into_iter().zip(sums.chunks(stripes)),
        |(group, parts)| {
            let mut sums = parts[0].clone();
            for part in &parts[1..] {
                sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
            }
            let best_swap = |(lane, &candidate): (usize, &u32)| {
                let (least, cluster) =
                    min_and_index(sums[group.len() + lane..].iter().step_by(group.len()).copied());
                (sums[lane] + least, cluster, candidate)
            };
            Vec::from_iter(group.iter().enumerate().map(best_swap))
        },
    )?;
    Ok(proposals.concat())
}
