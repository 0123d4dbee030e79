//! Eager swaps (Schubert and Rousseeuw, "Fast and eager k-medoids clustering", 2021).
//!
//! If an object at distance d from a row replaces a medoid, the row pays min(d, d1), or min(d, d2)
//! if that medoid was its own. So one reading of a candidate's distances prices its swap with every
//! medoid. Here a wave of candidates is priced at once, a candidate to a lane, which reads the
//! matrix along its rows and needs no symmetry. The best are then priced afresh one by one, and
//! swapped in at once if they still pay.

use super::state::{Problem, State};
use crate::exec::table_bytes;
use crate::fit::driver::{Step, repeat};
use crate::kernel::simd;
use crate::{Exec, Result};

/// The candidates in a task, and in a wave.
const WIDTH: usize = 256;
const WAVE: usize = 4 * WIDTH;
/// With this many rows to a task, the sums that must be merged are few beside the reading.
const STRIPE_ROWS: usize = 2560;
const ROWS_PER_CLUSTER: usize = 16;
const AHEAD: usize = 6;
/// The most candidates of a wave that are tried for one medoid.
const TRIES: usize = 2;
/// A swap must gain this share of the loss, which rounding cannot fake.
const LEAST_GAIN: f64 = 1e-12;

/// Swaps until none pays. Returns the passes over the candidates, and whether they were enough.
pub fn descend(
    problem: &Problem,
    state: &mut State,
    max_passes: usize,
    unit: f64,
    exec: &Exec,
) -> Result<(usize, bool)> {
    // Each stripe of rows has a sum for each cluster and candidate.
    let (rows, clusters) = (problem.ids.len(), state.medoids.len());
    exec.require(table_bytes(rows / ROWS_PER_CLUSTER + 2 * clusters, rows.min(WAVE), 8))?;
    let (waves, mut idle) = (problem.ids.len().div_ceil(WAVE), 0);
    repeat(max_passes, exec, || {
        let mut moved = 0;
        for candidates in problem.ids.chunks(WAVE) {
            if idle < waves {
                let swaps = wave(problem, state, candidates, exec)?;
                (moved, idle) = (moved + swaps, if swaps > 0 { 0 } else { idle + 1 });
            }
        }
        Ok(Step { moved, inertia: state.loss(problem) * unit, is_last: idle >= waves })
    })
}

/// Returns the number of swaps.
fn wave(problem: &Problem, state: &mut State, candidates: &[u32], exec: &Exec) -> Result<usize> {
    let limit = -LEAST_GAIN * state.loss(problem);
    let mut offers = price(problem, state, candidates, exec)?;
    offers.retain(|&(change, ..)| change < limit);
    offers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut tries, mut swaps) = (vec![0; state.medoids.len()], 0);
    for (_, cluster, candidate) in offers {
        tries[cluster] += 1;
        if tries[cluster] > TRIES {
            continue;
        }
        exec.check_interrupt()?;
        let column = problem.column(candidate)?;
        let (mut shared, mut own) = (0.0, vec![0.0; tries.len()]);
        for ((near, weight), &distance) in state.nears.iter().zip(problem.weights).zip(&column) {
            let (always, if_own) = changes(distance, near.distances);
            shared += weight * always;
            own[near.clusters[0] as usize] += weight * if_own;
        }
        let (least, cluster) = least_of(own.into_iter());
        if shared + least < limit {
            state.replace(problem, cluster, candidate, &column)?;
            swaps += 1;
        }
    }
    Ok(swaps)
}

/// What a row's cost changes by in any swap, and what more if its own medoid leaves.
#[inline(always)]
fn changes(distance: f64, [first, second]: [f64; 2]) -> (f64, f64) {
    let min = |other: f64| if distance < other { distance } else { other };
    (min(first) - first, min(second) - min(first))
}

fn least_of(values: impl Iterator<Item = f64>) -> (f64, usize) {
    values.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).expect("at least one cluster")
}

/// For each candidate: the change in the loss from its best swap, that cluster, and itself.
fn price(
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
        // The shared changes, then those of each cluster.
        let (mut sums, mut distances) = (vec![0.0; (1 + clusters) * width], vec![0.0; width]);
        let (shared, own) = sums.split_at_mut(width);
        simd!(kernel, _simd => for at in first..rows.min(first + size) {
            let (near, weight) = (state.nears[at], problem.weights[at]);
            let next = problem.ids[(at + AHEAD).min(rows - 1)];
            problem.matrix.read(problem.ids[at] as usize, next as usize, candidates, &mut distances);
            let own = &mut own[near.clusters[0] as usize * width..][..width];
            for ((shared, own), &distance) in shared.iter_mut().zip(own).zip(&distances) {
                let (always, if_own) = changes(distance, near.distances);
                *shared += weight * always;
                *own += weight * if_own;
            }
        });
        sums
    })?;
    let offers = exec.map(
        30 * stripes * clusters * candidates.len(),
        groups.into_iter().zip(sums.chunks(stripes)),
        |(group, parts)| {
            let mut sums = parts[0].clone();
            for part in &parts[1..] {
                sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
            }
            let offer = |(lane, &candidate): (usize, &u32)| {
                let (least, cluster) =
                    least_of(sums[group.len() + lane..].iter().step_by(group.len()).copied());
                (sums[lane] + least, cluster, candidate)
            };
            Vec::from_iter(group.iter().enumerate().map(offer))
        },
    )?;
    Ok(offers.concat())
}
