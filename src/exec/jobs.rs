//! Sharing out jobs that have phases of their own.

use std::cell::Cell;
use std::cmp::Reverse;
use std::time::Instant;

use super::{Exec, Observer, Poll};
use crate::Result;

/// A job of about ten milliseconds can keep several threads busy.
pub(super) const LARGE_JOB: usize = 1 << 28;
/// A step of a job makes good use of one thread for each this much work.
const THREAD_STEP: f64 = 1.6e7;

/// Passes an interruption of the whole call on to one job.
struct Relay<'r>(Poll<'r>);

impl Observer for Relay<'_> {
    fn interrupted(&self) -> bool {
        self.0().is_err()
    }
}

/// The jobs that run side by side, the largest first, and the others.
fn schedule(works: &[usize], runs_together: &dyn Fn(usize) -> bool) -> (Vec<usize>, Vec<usize>) {
    let (mut together, alone): (Vec<_>, _) = (0..works.len()).partition(|&at| runs_together(at));
    together.sort_by_key(|&at| Reverse(works[at]));
    (together, alone)
}

/// Results by their numbers, which run from 0. A sort would be compiled anew for each kind of job.
pub(crate) fn in_order<R>(numbered: Vec<(usize, R)>) -> Vec<R> {
    let mut slots = Vec::from_iter(numbered.iter().map(|_| None));
    numbered.into_iter().for_each(|(at, result)| slots[at] = Some(result));
    slots.into_iter().flatten().collect()
}

impl Exec<'_> {
    /// Runs independent jobs, and returns their results in order, or the first one's error.
    ///
    /// `works` are their rough sizes, in units of about 30 picoseconds. Each job gets its share of
    /// the threads, and tells no steps.
    pub fn map_jobs<R: Send>(
        &self,
        works: &[usize],
        job: impl Fn(usize, &Exec) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (kernel, threads) = (self.kernel, self.threads);
        let total = works.iter().fold(1, |sum: usize, &work| sum.saturating_add(work));
        let share = |at: usize| (threads as f64 * works[at] as f64 / total as f64 + 1e-6) as usize;
        // Beside many others, a job's own helpers would find no free thread.
        let is_crowded = works.len() > threads;
        let (together, alone) =
            schedule(works, &|at| !is_crowded || works[at] < LARGE_JOB || share(at) < 2);
        let mut results = self.map_polling(total, together.into_iter(), |at, poll| {
            let (relay, polled) = (Relay(poll), Cell::new(Instant::now()));
            let threads = if is_crowded { 1 } else { share(at).max(1) };
            (at, job(at, &Exec { kernel, threads, observer: Some(&relay), is_quiet: true, polled }))
        })?;
        for at in alone {
            results.push((at, Ok(job(at, &self.quiet())?)));
        }
        in_order(results).into_iter().collect()
    }

    /// How many jobs it takes to keep the threads busy, if each has steps of this much work.
    pub(crate) fn jobs_for(&self, step_work: f64) -> usize {
        self.threads / ((step_work / THREAD_STEP) as usize).clamp(1, self.threads)
    }

    /// Whether runs whose iterations take this much work had better go on side by side.
    pub(crate) fn prefers_jobs(&self, iteration_work: f64) -> bool {
        self.threads > 1 && !self.is_followed() && iteration_work < LARGE_JOB as f64 / 4.0
    }
}
