//! Sharing out the blocks of one phase.
//!
//! The calling thread takes blocks from the same queue as the pool's threads. It therefore never
//! waits for a thread to wake before work starts, and it can ask about Ctrl-C between blocks.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::threads::{Pool, pause, without_lingering};
use super::{Exec, POLL_INTERVAL, Poll};
use crate::{Error, Result};

const SPIN_LIMIT: Duration = Duration::from_micros(500);

/// Blocks, dealt out in turn. A thread takes its own first, which it then has in its cache from one
/// iteration to the next, and after those any that are left.
pub struct Queue<B, R> {
    slots: Vec<Mutex<(Option<B>, Option<R>)>>,
    hands: Vec<Hand>,
}

/// How many of one thread's blocks have been taken, on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Hand(AtomicUsize);

impl<B, R> Queue<B, R> {
    pub fn new(blocks: impl Iterator<Item = B>, threads: usize) -> Self {
        let slots = blocks.map(|block| Mutex::new((Some(block), None))).collect();
        Self { slots, hands: (0..threads).map(|_| Hand::default()).collect() }
    }

    /// Returns whether a block was left.
    pub fn run_next(&self, task: impl FnOnce(B) -> R) -> bool {
        let (own, hands) = (rayon::current_thread_index().map_or(0, |at| at + 1), self.hands.len());
        let slot = (own..own + hands).map(|hand| hand % hands).find_map(|hand| {
            let taken = &self.hands[hand].0;
            self.slots.get(hand + hands * taken.load(Ordering::Relaxed))?;
            self.slots.get(hand + hands * taken.fetch_add(1, Ordering::Relaxed))
        });
        let Some(slot) = slot else { return false };
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        slot.1 = slot.0.take().map(task);
        true
    }

    pub fn into_results(self) -> Vec<R> {
        let slots = self.slots.into_iter();
        slots
            .filter_map(|slot| slot.into_inner().unwrap_or_else(PoisonError::into_inner).1)
            .collect()
    }
}

impl Exec<'_> {
    /// Calls `run_next` on this thread and on `helpers` others until it returns false.
    pub(super) fn share(
        &self,
        pool: &Pool,
        helpers: usize,
        run_next: &(dyn Fn(Poll) -> bool + Sync),
    ) -> Result<()> {
        let (stop, running, caller) =
            (AtomicBool::new(false), AtomicUsize::new(helpers), thread::current());
        let follow = || if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) };
        let lead = || self.check_interrupt().inspect_err(|_| stop.store(true, Ordering::Relaxed));
        pool.keep_awake(helpers);
        pool.threads.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| {
                    let _leaving = Leaving { running: &running, caller: &caller };
                    without_lingering(|| while follow().is_ok() && run_next(&follow) {});
                });
            }
            while run_next(&lead) {
                lead()?;
            }
            // Waking from sleep outlasts the usual last block, so this thread spins first.
            let waiting = Instant::now();
            while running.load(Ordering::Relaxed) > 0 {
                // Within a job, no thread may be free to take up the helpers' turns.
                if rayon::yield_local() == Some(rayon::Yield::Executed) {
                    continue;
                }
                if waiting.elapsed() < SPIN_LIMIT {
                    pause(waiting);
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
