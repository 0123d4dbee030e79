//! The process's threads, and how many it may use.

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Unoptimised kernels keep every inlined temporary on the stack.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 8 << 20 } else { 2 << 20 };
/// The address space that glibc asks for to give a thread its own heap.
const HEAP_BYTES: usize = 128 << 20;

/// The CPUs that this process's affinity and its container's quota allow.
///
/// Reading the quota outlasts a small fit, so the count is kept until the next second or a fork.
pub fn usable_cpus() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(1);
    static COUNTED_AT: AtomicU64 = AtomicU64::new(0);
    let second = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
    let now = second << 32 | u64::from(std::process::id());
    if COUNTED_AT.load(Ordering::Acquire) != now {
        let count = std::thread::available_parallelism().map_or(1, NonZero::get);
        COUNT.store(count, Ordering::Relaxed);
        COUNTED_AT.store(now, Ordering::Release);
    }
    COUNT.load(Ordering::Relaxed)
}

/// This process's pool, with at least `threads` threads.
///
/// `None` leaves the work to the caller, with the same result: if no thread can be started, or if
/// the lock is taken, as after `fork` its holder may no longer exist.
pub fn pool(threads: usize) -> Option<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let (mut slot, process) = (POOL.try_lock().ok()?, std::process::id());
    if slot.as_ref().is_some_and(|(owner, _)| *owner != process) {
        // The parent's threads were not forked; dropping their pool could block on their locks.
        std::mem::forget(slot.take());
    }
    if slot.as_ref().is_none_or(|(_, pool)| pool.current_num_threads() < threads) {
        // A thread that gets its stack, and then no heap, aborts the process.
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(threads * STACK_BYTES + HEAP_BYTES).ok()?;
        drop(std::hint::black_box(trial));
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let pool = builder.thread_name(|index| format!("centroidal-{index}")).build().ok()?;
        // Once each thread has run, it has all the memory that it takes for itself.
        pool.broadcast(|_| ());
        *slot = Some((process, Arc::new(pool)));
    }
    slot.as_ref().map(|(_, pool)| Arc::clone(pool))
}
