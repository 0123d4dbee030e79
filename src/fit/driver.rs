//! What every method's loop shares: restarts, the limit on iterations, progress and cancellation.

use rand::SeedableRng;

use crate::exec::ranges;
use crate::fit::seeding::Generator;
use crate::{Error, Exec, Progress, Result};

pub const TYPICAL_ITERATIONS: usize = 30;

/// What one iteration did.
pub struct Step {
    /// The rows that changed cluster, if they were counted.
    pub moved: Option<usize>,
    /// In the user's units.
    pub inertia: f64,
    pub is_last: bool,
}

/// Runs iterations, and reports each. Returns their number, and whether they ended before the
/// limit.
pub fn repeat(
    max_iterations: usize,
    exec: &Exec,
    mut iteration: impl FnMut() -> Result<Step>,
) -> Result<(usize, bool)> {
    for number in 1..=max_iterations {
        exec.check_interrupt()?;
        let Step { moved, inertia, is_last } = iteration()?;
        exec.report(Progress::Iteration { number, moved, inertia });
        if is_last {
            return Ok((number, true));
        }
    }
    Ok((max_iterations, false))
}

/// The best outcome of `runs` runs, each of which is told its index. Small ones go on side by side.
pub fn best_of<T: Send>(
    (runs, iteration_work): (usize, f64),
    seed: u64,
    exec: &Exec,
    beats: impl Fn(&T, &T) -> bool,
    run: impl Fn(usize, &mut Generator, &Exec) -> Result<T> + Sync,
) -> Result<T> {
    // Each run has its own generator, so that its local search does not change the next run.
    let (mut seeds, mut best) = (Generator::seed_from_u64(seed), None);
    let is_shared = runs > 1 && exec.prefers_jobs(iteration_work);
    for wave in ranges(runs, if is_shared { 8 * exec.threads() } else { 1 }) {
        exec.report(Progress::Start { number: wave.start + 1, of: runs });
        let generators = Vec::from_iter(wave.clone().map(|_| Generator::from_rng(&mut seeds)));
        let job = |at: usize, exec: &Exec| run(wave.start + at, &mut generators[at].clone(), exec);
        let works = vec![TYPICAL_ITERATIONS * iteration_work as usize; wave.len()];
        for next in if is_shared { exec.map_jobs(&works, job)? } else { vec![job(0, exec)?] } {
            best = best.filter(|best| !beats(&next, best)).or(Some(next));
        }
    }
    Ok(best.expect("at least one run"))
}

/// Checks that `counts` are positive, and that `amounts` are finite and not negative.
pub fn check_limits(
    counts: &[(&'static str, usize)],
    amounts: &[(&'static str, f64)],
) -> Result<()> {
    if let Some(&(name, _)) = counts.iter().find(|&&(_, count)| count == 0) {
        return Err(Error::Parameter { name, value: "0".into(), rule: "an integer >= 1" });
    }
    match amounts.iter().find(|(_, value)| !(0.0..f64::INFINITY).contains(value)) {
        Some(&(name, value)) => {
            Err(Error::Parameter { name, value: value.to_string(), rule: "a finite number >= 0" })
        }
        None => Ok(()),
    }
}
