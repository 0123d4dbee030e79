//! Whether a call will fit in memory.
//!
//! A failed allocation aborts a Rust program, and a container that runs out is killed. So each call
//! states a generous estimate of its needs before it starts, and is refused if they cannot be met.

mod cgroup;

use std::path::Path;

use sysinfo::System;

use self::cgroup::Free;
use crate::{Error, Exec, Result};

/// Smaller needs are taken to be met, which keeps small calls quick.
const UNCHECKED_BYTES: f64 = 1e6;
/// For scratch that no estimate counts.
const MARGIN: f64 = 8e6;
/// From here on, asking the system how much is free takes no noticeable time.
const LARGE_BYTES: f64 = 6.4e7;

/// The bytes of a table, as a float, which cannot overflow.
pub(crate) fn table_bytes(rows: usize, columns: usize, bytes_each: usize) -> f64 {
    rows as f64 * columns as f64 * bytes_each as f64
}

impl Exec<'_> {
    /// Fails unless this process can take `bytes` more.
    pub(crate) fn require(&self, bytes: f64) -> Result<()> {
        if bytes <= UNCHECKED_BYTES {
            return Ok(());
        }
        // A new thread's stack and heap would otherwise come out of what is found here.
        self.start_threads();
        let is_free = bytes < LARGE_BYTES || bytes <= free_bytes(Path::new("/"), machine()) as f64;
        // Untouched pages cost nothing, but count against a limit on the address space.
        let mut trial = Vec::<u8>::new();
        if is_free && trial.try_reserve_exact((bytes + MARGIN) as usize).is_ok() {
            std::hint::black_box(&trial);
            return Ok(());
        }
        let remedy = "pass fewer rows or clusters at a time, or allow the process more";
        Err(Error::OutOfMemory { megabytes: (bytes + MARGIN) / 1e6, remedy })
    }
}

/// What the machine has left, if the platform says.
fn machine() -> Option<Free> {
    let mut system = System::new();
    system.refresh_memory();
    let (memory, swap) = (system.available_memory(), system.free_swap());
    (memory > 0).then_some(Free { memory, swap })
}

/// What the machine and any control groups under `root` leave to this process.
fn free_bytes(root: &Path, machine: Option<Free>) -> u64 {
    cgroup::allowance(root, machine.unwrap_or(Free { memory: u64::MAX, swap: 0 }))
}

#[cfg(test)]
mod tests;
