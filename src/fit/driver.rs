//! What every method's loop shares: restarts, the limit on iterations, progress and cancellation.

use rand::SeedableRng;

use crate::fit::seeding::Generator;
use crate::{Error, Exec, Progress, Result};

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

/// The best outcome of `runs` runs, each of which is told its index.
pub fn best_of<T>(
    runs: usize,
    seed: u64,
    exec: &Exec,
    beats: impl Fn(&T, &T) -> bool,
    mut run: impl FnMut(usize, &mut Generator) -> Result<T>,
) -> Result<T> {
    // Each run has its own generator, so that its local search does not change the next run.
    let mut seeds = Generator::seed_from_u64(seed);
    let mut start = |index| {
        exec.report(Progress::Start { number: index + 1, of: runs });
        run(index, &mut Generator::from_rng(&mut seeds))
    };
    let first = start(0)?;
    (1..runs).try_fold(first, |best, index| {
        start(index).map(|next| if beats(&next, &best) { next } else { best })
    })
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
