//! The classic alternation (Maranzana, 1963): label the objects, then take each cluster's best.

use super::state::{Problem, State};
use crate::fit::driver::{Step, repeat};
use crate::kernel::simd;
use crate::{Exec, Result};

const WIDTH: usize = 256;

/// Returns the iterations, and whether they were enough.
pub fn descend(
    problem: &Problem,
    state: &mut State,
    max_iterations: usize,
    unit: f64,
    exec: &Exec,
) -> Result<(usize, bool)> {
    let mut before = Vec::new();
    repeat(max_iterations, exec, || {
        let mut members = vec![Vec::new(); state.medoids.len()];
        state
            .nears
            .iter()
            .enumerate()
            .for_each(|(at, near)| members[near.clusters[0] as usize].push(at));
        let changed =
            Vec::from_iter((0..members.len()).filter(|&at| before.get(at) != Some(&members[at])));
        let works = Vec::from_iter(changed.iter().map(|&at| 100 * members[at].len().pow(2)));
        let found = exec
            .map_jobs(&works, |job, exec| better(problem, state, &members[changed[job]], exec))?;
        let mut moved = 0;
        for (cluster, medoid) in changed.into_iter().zip(found) {
            if let Some(medoid) = medoid {
                exec.check_interrupt()?;
                state.replace(problem, cluster, medoid, &problem.column(medoid)?)?;
                moved += 1;
            }
        }
        state.repair(problem, exec)?;
        before = members;
        Ok(Step { moved, inertia: state.loss(problem) * unit, is_last: moved == 0 })
    })
}

/// The first member with the least summed distance from all, if that beats their medoid's.
fn better(problem: &Problem, state: &State, members: &[usize], exec: &Exec) -> Result<Option<u32>> {
    let (ids, kernel) = (Vec::from_iter(members.iter().map(|&at| problem.ids[at])), exec.kernel());
    let sums = exec.map(100 * ids.len().pow(2), ids.chunks(WIDTH), |candidates| {
        let (mut sums, mut distances) = (vec![0.0; candidates.len()], vec![0.0; candidates.len()]);
        simd!(kernel, _simd => for (&at, &id) in members.iter().zip(&ids) {
            problem.matrix.read(id as usize, id as usize, candidates, &mut distances);
            sums.iter_mut().zip(&distances).for_each(|(sum, distance)| *sum += problem.weights[at] * distance);
        });
        sums
    })?;
    let now: f64 =
        members.iter().map(|&at| problem.weights[at] * state.nears[at].distances[0]).sum();
    let best = sums.concat().into_iter().zip(ids).min_by(|a, b| a.0.total_cmp(&b.0));
    Ok(best.filter(|&(sum, _)| sum < now * (1.0 - 1e-12)).map(|(_, id)| id))
}
