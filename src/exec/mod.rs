//! How work runs: the kernel path, threads, cancellation and progress.
//!
//! The calling thread takes blocks from the same queue as the pool's threads. It therefore never
//! waits for a thread to wake before work starts, and it can ask about Ctrl-C between blocks.

mod free_memory;
mod progress;
#[cfg(test)]
mod tests;
mod threads;

use std::cell::Cell;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

pub(crate) use self::free_memory::table_bytes;
pub use self::progress::{Observer, Progress};
use self::threads::{pool, usable_cpus};
use crate::kernel::Points;
use crate::{Error, Kernel, Result};

/// Below this much work (see [`Exec::map`]), waking a thread costs more than it saves.
const PARALLEL_WORK: usize = 1 << 21;
/// The work in one block: a millisecond or less, so that threads finish together.
const BLOCK_WORK: usize = 1 << 25;
/// The most work that one thread takes on without a look at Ctrl-C: about ten milliseconds.
const JOB_WORK: usize = 1 << 28;
/// The blocks for each thread whose results wait to be merged.
const WAVE: usize = 32;
const POLL_INTERVAL: Duration = Duration::from_millis(25);
const SPIN_LIMIT: Duration = Duration::from_micros(300);

/// Fails once the call has been interrupted.
pub type Poll<'p> = &'p dyn Fn() -> Result<()>;

/// The resources of one call. None of them changes a result.
pub struct Exec<'a> {
    kernel: Kernel,
    threads: usize,
    observer: Option<&'a dyn Observer>,
    /// Whether steps are kept from the observer.
    is_quiet: bool,
    polled: Cell<Instant>,
}

impl Default for Exec<'_> {
    /// The best kernel, every CPU that the process may use, and no observer.
    fn default() -> Self {
        let (kernel, polled) = (Kernel::best(), Cell::new(Instant::now()));
        Self { kernel, threads: usable_cpus(), observer: None, is_quiet: false, polled }
    }
}

impl<'a> Exec<'a> {
    /// Uses this kernel path.
    pub fn with_kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Uses at most this many threads, the caller's included.
    pub fn with_threads(self, threads: NonZero<usize>) -> Self {
        Self { threads: threads.get(), ..self }
    }

    /// Reports to this observer.
    pub fn with_observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// The kernel path in use.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The most threads in use.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// For work on the side, whose steps would only confuse a report.
    pub(crate) fn quiet(&self) -> Self {
        Self { is_quiet: true, polled: self.polled.clone(), ..*self }
    }

    pub(crate) fn report(&self, step: Progress) {
        if let Some(observer) = self.observer.filter(|_| !self.is_quiet) {
            observer.progress(step);
        }
    }

    /// Whether anyone looks at the centres that [`Self::show`] is given.
    pub(crate) fn is_watched(&self) -> bool {
        !self.is_quiet && self.observer.is_some_and(Observer::wants_centers)
    }

    /// To be called before the report of the step that led to these centres.
    pub(crate) fn show(&self, centers: &Points) {
        if let Some(observer) = self.observer.filter(|_| self.is_watched()) {
            observer.centers(centers.view());
        }
    }

    pub(crate) fn check_interrupt(&self) -> Result<()> {
        let Some(observer) = self.observer else { return Ok(()) };
        let now = Instant::now();
        if now - self.polled.get() < POLL_INTERVAL {
            return Ok(());
        }
        if observer.interrupted() {
            return Err(Error::Interrupted);
        }
        self.polled.set(now);
        Ok(())
    }

    /// Starts the threads that would otherwise start at their first block.
    pub(crate) fn start_threads(&self) {
        if self.threads > 1 {
            pool(self.threads - 1);
        }
    }

    /// Whether [`Self::map`] would share out this much work.
    pub(crate) fn is_parallel(&self, work: usize) -> bool {
        work >= PARALLEL_WORK
    }

    /// Applies `task` to every block and returns the results in the blocks' order.
    ///
    /// `work` estimates the total in units of one vectorised multiply-add, about 30 picoseconds.
    pub(crate) fn map<B, R: Send>(
        &self,
        work: usize,
        blocks: impl ExactSizeIterator<Item = B> + Send,
        task: impl Fn(B) -> R + Sync,
    ) -> Result<Vec<R>> {
        self.map_polling(work, blocks, |block, _| task(block))
    }

    /// Like [`Self::map`], for tasks that may be long. They are to end when their [`Poll`] fails.
    pub(crate) fn map_polling<B, R: Send>(
        &self,
        work: usize,
        blocks: impl ExactSizeIterator<Item = B> + Send,
        task: impl Fn(B, Poll) -> R + Sync,
    ) -> Result<Vec<R>> {
        let helpers = self.threads.min(blocks.len()).saturating_sub(1);
        let pool = if helpers > 0 && self.is_parallel(work) { pool(helpers) } else { None };
        let Some(pool) = pool else {
            let poll = || self.check_interrupt();
            return blocks.map(|block| poll().map(|()| task(block, &poll))).collect();
        };

        let results = Mutex::new((0..blocks.len()).map(|_| None).collect::<Vec<_>>());
        let queue = Mutex::new(blocks.enumerate());
        let run_next = |poll: Poll| {
            let next = queue.lock().unwrap_or_else(PoisonError::into_inner).next();
            let Some((index, block)) = next else { return false };
            let result = task(block, poll);
            results.lock().unwrap_or_else(PoisonError::into_inner)[index] = Some(result);
            true
        };
        self.share(&pool, helpers, &run_next)?;
        let results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(results.into_iter().flatten().collect())
    }

    /// Like [`Self::map`], but passes the results to `merge`, in order, so that few exist at once.
    pub(crate) fn fold<B: Send, R: Send>(
        &self,
        work: usize,
        mut blocks: impl ExactSizeIterator<Item = B>,
        task: impl Fn(B) -> R + Sync,
        mut merge: impl FnMut(R),
    ) -> Result<()> {
        while blocks.len() > 0 {
            let wave = Vec::from_iter(blocks.by_ref().take(WAVE * self.threads));
            self.map(work, wave.into_iter(), &task)?.into_iter().for_each(&mut merge);
        }
        Ok(())
    }

    /// Runs jobs that have blocks of their own, and returns their results in order. Small jobs are
    /// shared out whole; each large one shares out its blocks, between which it can be interrupted.
    pub(crate) fn map_jobs<R: Send>(
        &self,
        works: &[usize],
        job: impl Fn(usize, &Exec) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (mut small, large): (Vec<_>, _) =
            (0..works.len()).partition(|&at| works[at] < JOB_WORK);
        small.sort_by_key(|&at| std::cmp::Reverse(works[at]));
        let (work, kernel) = (small.iter().map(|&at| works[at]).sum(), self.kernel);
        let mut results = self.map(work, small.into_iter(), |at| {
            let polled = Cell::new(Instant::now());
            job(at, &Exec { kernel, threads: 1, observer: None, is_quiet: true, polled })
                .map(|result| (at, result))
        })?;
        for at in large {
            results.push(Ok((at, job(at, self)?)));
        }
        let mut results = results.into_iter().collect::<Result<Vec<_>>>()?;
        results.sort_by_key(|&(at, _)| at);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Calls `run_next` on this thread and on `helpers` others until it returns false.
    fn share(
        &self,
        pool: &ThreadPool,
        helpers: usize,
        run_next: &(dyn Fn(Poll) -> bool + Sync),
    ) -> Result<()> {
        let (stop, running, caller) =
            (AtomicBool::new(false), AtomicUsize::new(helpers), thread::current());
        let follow = || if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) };
        let lead = || self.check_interrupt().inspect_err(|_| stop.store(true, Ordering::Relaxed));
        pool.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| {
                    let _leaving = Leaving { running: &running, caller: &caller };
                    while follow().is_ok() && run_next(&follow) {}
                });
            }
            while run_next(&lead) {
                lead()?;
            }
            // Waking from sleep outlasts the usual last block, so this thread spins first.
            let waiting = Instant::now();
            while running.load(Ordering::Relaxed) > 0 {
                if waiting.elapsed() < SPIN_LIMIT {
                    thread::yield_now();
                } else {
                    thread::park_timeout(POLL_INTERVAL);
                    lead()?;
                }
            }
            follow()
        })
    }
}

/// Tells the caller that a helper has ended, even by a panic.
struct Leaving<'l> {
    running: &'l AtomicUsize,
    caller: &'l Thread,
}

impl Drop for Leaving<'_> {
    fn drop(&mut self) {
        if self.running.fetch_sub(1, Ordering::Relaxed) == 1 {
            self.caller.unpark();
        }
    }
}

/// The work of one exact cost, in the units of [`Exec::map`].
pub(crate) fn cost_work(columns: usize) -> usize {
    100 + 12 * columns
}

/// Rows in a block when one row costs `row_work`: a multiple of 16 that depends on shape alone.
pub(crate) fn block_rows(rows: usize, row_work: usize) -> usize {
    let shared = (rows / 32).clamp(((1 << 20) / row_work.max(1)).clamp(32, 256), 8192);
    (BLOCK_WORK / row_work.max(1)).clamp(1, shared).next_multiple_of(16)
}

/// `0..len` in consecutive ranges of `size`.
pub(crate) fn ranges(len: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}
