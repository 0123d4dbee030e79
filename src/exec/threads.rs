//! The process's threads, and how many it may use.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Unoptimised kernels keep every inlined temporary on the stack.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 8 << 20 } else { 2 << 20 };
/// The address space that glibc asks for to give a thread its own heap.
const HEAP_BYTES: usize = 128 << 20;
/// After a phase, a thread looks for the next one for this long before it sleeps.
const LINGER: Duration = Duration::from_micros(500);
/// A thread that has waited this long offers its CPU to any other.
const YIELD_AFTER: Duration = Duration::from_micros(20);

thread_local! {
    static MAY_LINGER: Cell<bool> = const { Cell::new(true) };
}

pub struct Pool {
    pub threads: ThreadPool,
    /// The threads that are looking for work.
    awake: Arc<AtomicUsize>,
}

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

/// This process's pool, with at least `threads` threads. Without `wakes`, only if some are awake.
///
/// `None` leaves the work to the caller, with the same result, as when no thread can be started.
pub fn pool(threads: usize, wakes: bool) -> Option<Arc<Pool>> {
    static POOL: Mutex<Option<Arc<Pool>>> = Mutex::new(None);
    static OWNER: AtomicU32 = AtomicU32::new(0);
    let process = std::process::id();
    // After `fork`, the lock's holder may no longer exist.
    let is_own = OWNER.load(Ordering::Acquire) == process;
    let mut slot = if is_own { POOL.lock().ok()? } else { POOL.try_lock().ok()? };
    if OWNER.swap(process, Ordering::AcqRel) != process {
        // The parent's threads were not forked; dropping their pool could block on their locks.
        std::mem::forget(slot.take());
    }
    if wakes && slot.as_ref().is_none_or(|pool| pool.threads.current_num_threads() < threads) {
        *slot = Some(Arc::new(Pool::new(threads)?));
    }
    slot.as_ref().filter(|pool| wakes || pool.awake.load(Ordering::Relaxed) > 0).cloned()
}

impl Pool {
    pub fn new(threads: usize) -> Option<Self> {
        // A thread that gets its stack, and then no heap, aborts the process.
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(threads * STACK_BYTES + HEAP_BYTES).ok()?;
        drop(std::hint::black_box(trial));
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let threads = builder.thread_name(|index| format!("centroidal-{index}")).build().ok()?;
        // Once each thread has run, it has all the memory that it takes for itself.
        threads.broadcast(|_| ());
        Some(Self { threads, awake: Arc::default() })
    }

    /// Makes this many threads stay awake between phases, as waking one takes longer than many a
    /// phase does.
    pub fn keep_awake(&self, count: usize) {
        if self.awake.load(Ordering::Relaxed) >= count || rayon::current_thread_index().is_some() {
            return;
        }
        let awake = Arc::clone(&self.awake);
        self.threads.spawn_broadcast(move |thread| {
            if thread.index() < count && MAY_LINGER.get() {
                awake.fetch_add(1, Ordering::Relaxed);
                without_lingering(linger);
                awake.fetch_sub(1, Ordering::Relaxed);
            }
        });
    }
}

fn linger() {
    let mut idle = Instant::now();
    while idle.elapsed() < LINGER {
        match rayon::yield_now() {
            Some(rayon::Yield::Executed) => idle = Instant::now(),
            _ => pause(idle),
        }
    }
}

/// A thread that is at work, or lingers already, must not begin to linger on top of that.
pub fn without_lingering(work: impl FnOnce()) {
    let before = MAY_LINGER.replace(false);
    work();
    MAY_LINGER.set(before);
}

/// One turn of a wait that began `since`.
pub fn pause(since: Instant) {
    (0..16).for_each(|_| std::hint::spin_loop());
    if since.elapsed() > YIELD_AFTER {
        std::thread::yield_now();
    }
}
