//! Order, thread counts, interruption and panics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use super::jobs::LARGE_JOB;
use super::threads::Pool;
use super::*;

fn exec(threads: usize) -> Exec<'static> {
    Exec::default().with_threads(NonZero::new(threads).unwrap())
}

/// Interrupts once the flag is set, and fails if it is asked on another thread.
struct Switch<'s>(&'s AtomicBool, thread::ThreadId);

impl Observer for Switch<'_> {
    fn interrupted(&self) -> bool {
        assert_eq!(thread::current().id(), self.1);
        self.0.load(SeqCst)
    }
}

/// Runs `task` on two threads at once, and tells it whether it is on the calling one. The pool is
/// private, so that no other test keeps its thread busy.
fn on_both_threads(exec: &Exec, task: impl Fn(bool, Poll) + Sync) -> Result<()> {
    let pool = Pool::new(1).unwrap();
    let (caller, both) = (thread::current().id(), std::sync::Barrier::new(2));
    exec.share(&pool, 1, &|poll| {
        both.wait();
        task(thread::current().id() == caller, poll);
        false
    })
}

#[test]
fn map_runs_each_block_once_and_keeps_their_order() {
    for (threads, blocks) in [(1, 50), (2, 0), (2, 1), (3, 50), (8, 5)] {
        let calls = AtomicUsize::new(0);
        let found = exec(threads).map(PARALLEL_WORK, 0..blocks, |block| {
            // Uneven blocks finish out of order.
            thread::sleep(Duration::from_micros(if block % 5 == 0 { 2000 } else { 0 }));
            calls.fetch_add(1, SeqCst);
            block
        });
        assert_eq!((found, calls.into_inner()), (Ok(Vec::from_iter(0..blocks)), blocks));
    }
}

#[test]
fn fold_merges_in_order_and_holds_few_results() {
    for threads in [1, 3] {
        let (started, mut merged) = (AtomicUsize::new(0), Vec::new());
        let task = |block| (block, started.fetch_add(1, SeqCst));
        let merge = |(block, _)| {
            assert!(started.load(SeqCst) - merged.len() <= WAVE * threads);
            merged.push(block);
        };
        exec(threads).fold(PARALLEL_WORK, 0..1000, task, merge).unwrap();
        assert_eq!(merged, Vec::from_iter(0..1000));
    }
}

#[test]
fn map_jobs_keeps_order_shares_out_the_threads_and_returns_errors() {
    let threads = |works: &[usize]| exec(4).map_jobs(works, |job, exec| Ok((job, exec.threads())));
    assert_eq!(threads(&[LARGE_JOB, 3 * LARGE_JOB]), Ok(vec![(0, 1), (1, 3)]));
    let works = [1, LARGE_JOB, PARALLEL_WORK, 9 * LARGE_JOB, LARGE_JOB - 1];
    assert_eq!(threads(&works), Ok(vec![(0, 1), (1, 1), (2, 1), (3, 4), (4, 1)]));
    for failing in 0..works.len() {
        let job = |job, _: &Exec| if job == failing { Err(Error::Layout) } else { Ok(()) };
        assert_eq!(exec(3).map_jobs(&works, job), Err(Error::Layout));
    }
}

#[test]
fn nested_jobs_from_several_callers_all_end() {
    let sum = |exec: &Exec| exec.map(PARALLEL_WORK, 0..40, |at| at).map(|all| all.iter().sum());
    let call = || exec(6).map_jobs(&[LARGE_JOB; 2], |_, exec| sum(exec));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..200).for_each(|_| assert_eq!(call(), Ok(vec![780_usize; 2]))));
        }
    });
}

#[test]
fn an_interruption_ends_every_job() {
    let flag = AtomicBool::new(true);
    let switch = Switch(&flag, thread::current().id());
    let outcome = exec(3).with_observer(&switch).map_jobs(&[LARGE_JOB; 3], |_, exec| {
        let mut polls = (0..10_000).inspect(|_| thread::sleep(Duration::from_millis(1)));
        polls.try_for_each(|_| exec.check_interrupt()).map(|()| panic!("never told"))
    });
    assert_eq!(outcome, Err::<Vec<()>, _>(Error::Interrupted));
}

#[test]
fn an_interruption_skips_the_remaining_blocks() {
    for threads in [1, 3] {
        let (flag, calls) = (AtomicBool::new(false), AtomicUsize::new(0));
        let switch = Switch(&flag, thread::current().id());
        let outcome = exec(threads).with_observer(&switch).map(PARALLEL_WORK, 0..10_000, |_| {
            flag.store(true, SeqCst);
            calls.fetch_add(1, SeqCst);
            thread::sleep(Duration::from_millis(1));
        });
        assert_eq!(outcome, Err(Error::Interrupted));
        assert!(calls.into_inner() < 10_000);
    }
}

#[test]
fn an_interruption_reaches_a_long_task_on_another_thread() {
    let (flag, was_told) = (AtomicBool::new(true), AtomicBool::new(false));
    let switch = Switch(&flag, thread::current().id());
    let outcome = on_both_threads(&exec(2).with_observer(&switch), |is_caller, poll| {
        if !is_caller {
            let mut polls = (0..10_000).inspect(|_| thread::sleep(Duration::from_millis(1)));
            was_told.store(polls.any(|_| poll().is_err()), SeqCst);
        }
    });
    assert_eq!((outcome, was_told.into_inner()), (Err(Error::Interrupted), true));
}

#[test]
fn a_panic_on_any_thread_reaches_the_caller_and_the_next_call_works() {
    for on_caller in [false, true] {
        let task = |is_caller, _: Poll| assert_ne!(is_caller, on_caller);
        assert!(catch_unwind(AssertUnwindSafe(|| on_both_threads(&exec(2), task))).is_err());
    }
    let map = |bad| exec(3).map(PARALLEL_WORK, 0..64, |block| assert_ne!(block, bad));
    assert!(catch_unwind(|| map(40)).is_err());
    assert_eq!(map(64), Ok(vec![(); 64]));
}
