//! Alternating k-medoids (Maranzana, 1963): assign the objects, then update each cluster's medoid.

use super::state::{Problem, State};
use crate::fit::driver::{Step, repeat};
use crate::kernel::simd;
use crate::{Exec, Result};

/// The number of candidates in one thread's task.
const WIDTH: usize = 256;

/// Iterates until no medoid changes. Returns the number of iterations, and whether they converged.
pub fn descend(
    problem: &Problem,
    state: &mut State,
    max_iterations: usize,
    weight_scale: f64,
    exec: &Exec,
) -> Result<(usize, bool)> {
    let mut previous_members = Vec::new();
    repeat(max_iterations, exec, || {
        let mut members = vec![Vec::new(); state.medoids.len()];
        state
            .nearest
            .iter()
            .enumerate()
            .for_each(|(at, near)| members[near.clusters[0] as usize].push(at));
        let changed = Vec::from_iter(
            (0..members.len()).filter(|&at| previous_members.get(at) != Some(&members[at])),
        );
        let works = Vec::from_iter(changed.iter().map(|&at| 100 * members[at].len().pow(2)));
        let found = exec.map_jobs(&works, |job, exec| {
            better_medoid(problem, state, &members[changed[job]], exec)
        })?;
        let mut moved = 0;
        for (cluster, medoid) in changed.into_iter().zip(found) {
            if let Some(medoid) = medoid {
                exec.check_interrupt()?;
                state.replace(problem, cluster, medoid, &problem.column(medoid)?)?;
                moved += 1;
            }
        }
        state.repair(problem, exec)?;
        previous_members = members;
        Ok(Step {
            moved: Some(moved),
            inertia: state.loss(problem) * weight_scale,
            is_last: moved == 0,
        })
    })
}

/// The member with the least weighted sum of distances from the cluster, if it beats the medoid.
fn better_medoid(
    problem: &Problem,
    state: &State,
    members: &[usize],
    exec: &Exec,
) -> Result<Option<u32>> {
    let (ids, kernel) = (Vec::from_iter(members.iter().map(|&at| problem.ids[at])), exec.kernel());
    let sums = exec.map(100 * ids.len().pow(2), ids.chunks(WIDTH), |candidates| {
        let (mut sums, mut distances) = (vec![0.0; candidates.len()], vec![0.0; candidates.len()]);
        simd!(kernel, _simd => for (&at, &id) in members.iter().zip(&ids) {
            problem.matrix.read(id as usize, id as usize, candidates, &mut distances);
            sums.iter_mut().zip(&distances).for_each(|(sum, distance)| *sum += problem.weights[at] * distance);
        });
        sums
    })?;
    let current: f64 =
        members.iter().map(|&at| problem.weights[at] * state.nearest[at].distances[0]).sum();
    let best = sums.concat().into_iter().zip(ids).min_by(|a, b| a.0.total_cmp(&b.0));
    Ok(best.filter(|&(sum, _)| sum < current * (1.0 - 1e-12)).map(|(_, id)| id))
}
