//! How work runs: the kernel path, threads, cancellation and progress.

mod free_memory;
mod globe;
mod jobs;
mod progress;
mod share;
#[cfg(test)]
mod tests;
mod threads;

use std::cell::Cell;
use std::num::NonZero;
use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;

pub(crate) use self::free_memory::table_bytes;
pub(crate) use self::jobs::in_order;
pub use self::progress::{Observer, Progress};
use self::share::Queue;
use self::threads::{pool, usable_cpus};
use crate::kernel::{Points, memory};
use crate::{Error, Kernel, Result};

/// Below this much work (see [`Exec::map`]), waking a thread costs more than it saves.
const PARALLEL_WORK: usize = 1 << 21;
/// A thread that is awake is worth this much.
const HELPER_WORK: usize = 1 << 18;
/// The work in one block: a millisecond or less, so that threads finish together.
const BLOCK_WORK: usize = 1 << 25;
/// The blocks for each thread whose results wait to be merged.
const WAVE: usize = 32;
/// Larger buffers come as fresh pages, which the first thread to touch them clears.
const CLEARED_BYTES: Range<usize> = 2 << 20..32 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(25);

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

    pub(crate) fn announce(&self, route: std::fmt::Arguments<'_>) {
        if let Some(observer) = self.observer.filter(|_| self.is_followed()) {
            observer.plan(route);
        }
    }

    /// Whether anyone follows each step, which must then come in order.
    fn is_followed(&self) -> bool {
        !self.is_quiet && self.observer.is_some_and(Observer::wants_every_step)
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
            pool(self.threads - 1, true);
        }
    }

    /// The threads that this much work could keep busy.
    pub(crate) fn threads_for(&self, work: usize) -> usize {
        (work / HELPER_WORK).clamp(1, self.threads)
    }

    /// [`block_rows`] for work whose result does not depend on its blocks: few threads get few.
    pub(crate) fn block_rows(&self, rows: usize, row_work: usize) -> usize {
        let few = (rows / (4 * self.threads)).min(BLOCK_WORK / row_work.max(1)).min(8192);
        block_rows(rows, row_work).max(few.next_multiple_of(16))
    }

    /// A zeroed buffer. The allocator would clear one of middling size on this thread alone.
    pub(crate) fn zeros<T: bytemuck::Zeroable + Clone + Send>(&self, len: usize) -> Vec<T> {
        let is_shared = self.threads >= 4 && CLEARED_BYTES.contains(&(len * size_of::<T>()));
        if is_shared { self.filled(T::zeroed(), len) } else { memory::zeros(len) }
    }

    /// `len` copies of a value, written by several threads if that pays.
    pub(crate) fn filled<T: Clone + Send>(&self, value: T, len: usize) -> Vec<T> {
        let mut buffer = Vec::new();
        memory::reserve(&mut buffer, len);
        let is_shared = self.threads >= 4 && len * size_of::<T>() >= CLEARED_BYTES.start;
        match is_shared.then(|| pool(self.threads - 1, true)).flatten() {
            Some(pool) => {
                let values = rayon::iter::repeat_n(value, len).with_min_len(len / self.threads + 1);
                pool.threads.install(|| buffer.par_extend(values));
            }
            None => buffer.resize(len, value),
        }
        buffer
    }

    /// Applies `task` to every block and returns the results in the blocks' order.
    ///
    /// `work` estimates the total in units of one vectorised multiply-add, about 30 picoseconds.
    pub(crate) fn map<B: Send, R: Send>(
        &self,
        work: usize,
        blocks: impl ExactSizeIterator<Item = B>,
        task: impl Fn(B) -> R + Sync,
    ) -> Result<Vec<R>> {
        self.map_polling(work, blocks, |block, _| task(block))
    }

    /// Like [`Self::map`], for tasks that may be long. They are to end when their [`Poll`] fails.
    pub(crate) fn map_polling<B: Send, R: Send>(
        &self,
        work: usize,
        blocks: impl ExactSizeIterator<Item = B>,
        task: impl Fn(B, Poll) -> R + Sync,
    ) -> Result<Vec<R>> {
        let helpers = self.threads_for(work).min(blocks.len()).saturating_sub(1);
        let pool = if helpers > 0 { pool(self.threads - 1, work >= PARALLEL_WORK) } else { None };
        let Some(pool) = pool else {
            let poll = || self.check_interrupt();
            return blocks.map(|block| poll().map(|()| task(block, &poll))).collect();
        };
        let queue = Queue::new(blocks, helpers + 1);
        self.share(&pool, helpers, &|poll| queue.run_next(|block| task(block, poll)))?;
        Ok(queue.into_results())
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
}

/// The work of one exact cost, in the units of [`Exec::map`].
pub(crate) fn cost_work(columns: usize) -> usize {
    100 + 12 * columns
}

/// Rows in a block when one row costs `row_work`: a multiple of 16 that depends on shape alone.
pub(crate) fn block_rows(rows: usize, row_work: usize) -> usize {
    let shared = (rows / 128).clamp(((1 << 19) / row_work.max(1)).clamp(32, 1024), 8192);
    (BLOCK_WORK / row_work.max(1)).clamp(1, shared).next_multiple_of(16)
}

/// `0..len` in consecutive ranges of `size`.
pub(crate) fn ranges(len: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}
