//! The memory limits of Linux's control groups, versions 1 and 2.
//!
//! Containers, systemd and Slurm all set these. A group's limit binds the sum of everything under
//! it, so each ancestor is held against its own usage. (`sysinfo` gives neither that usage, less
//! the file cache, nor the limits on swap.)

use std::fs;
use std::path::{Path, PathBuf};

/// Version 1 writes no limit as a number just under 2^63.
const UNLIMITED: u64 = 1 << 62;

/// The bytes that a process can still take.
#[derive(Debug, Clone, Copy)]
pub struct Free {
    pub memory: u64,
    pub swap: u64,
}

/// What this process's groups leave of the machine's memory and swap. `root` is `/`, but in tests.
pub fn allowance(root: &Path, machine: Free) -> u64 {
    let listing = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let mount = root.join("sys/fs/cgroup");
    if mount.join("memory").is_dir() {
        version_1(&lineage(&mount.join("memory"), &listing, "memory"), machine)
    } else {
        version_2(&lineage(&mount, &listing, ""), machine)
    }
}

/// The folders of this process's group and of its ancestors, nearest first.
fn lineage(mount: &Path, listing: &str, controller: &str) -> Vec<PathBuf> {
    let path = listing.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        controllers.split(',').any(|name| name == controller).then_some(path)
    });
    let names = Vec::from_iter(path.unwrap_or("").split('/').filter(|name| !name.is_empty()));
    if names.contains(&"..") {
        // The group lies outside what is mounted.
        return Vec::new();
    }
    // A container may have only its own part of the tree mounted, yet be told the whole path.
    let mut tails = (0..names.len()).map(|first| mount.join(names[first..].join("/")));
    let own = tails.find(|folder| folder.is_dir()).unwrap_or_else(|| mount.into());
    own.ancestors().take_while(|folder| folder.starts_with(mount)).map(Path::to_owned).collect()
}

/// One limit is on memory, and one on memory and swap together.
fn version_1(groups: &[PathBuf], mut free: Free) -> u64 {
    let mut both = u64::MAX;
    for (height, group) in groups.iter().enumerate() {
        let limit = number(group, "memory.limit_in_bytes");
        if limit.is_none() && height > 0 {
            continue;
        }
        // The statistics also tell of the limits of ancestors that are not mounted.
        let stat = statistics(group);
        let used = stat("total_rss").unwrap_or(0) + stat("total_shmem").unwrap_or(0);
        free.memory = free.memory.min(left(stat("hierarchical_memory_limit").or(limit), used));
        let limit = stat("hierarchical_memsw_limit")
            .or_else(|| number(group, "memory.memsw.limit_in_bytes"));
        both = both.min(left(limit, used + stat("total_swap").unwrap_or(0)));
    }
    both.min(free.memory.saturating_add(free.swap))
}

/// One limit is on memory, and one on swap.
fn version_2(groups: &[PathBuf], mut free: Free) -> u64 {
    for group in groups {
        if let limit @ Some(_) = number(group, "memory.max") {
            let stat = statistics(group);
            let used = stat("anon").unwrap_or(0) + stat("shmem").unwrap_or(0);
            free.memory = free.memory.min(left(limit, used));
        }
        if let limit @ Some(_) = number(group, "memory.swap.max") {
            let used = number(group, "memory.swap.current").unwrap_or(0);
            free.swap = free.swap.min(left(limit, used));
        }
    }
    free.memory.saturating_add(free.swap)
}

/// `used` is to leave out the file cache, which gives way.
fn left(limit: Option<u64>, used: u64) -> u64 {
    limit.map_or(u64::MAX, |limit| limit.saturating_sub(used))
}

/// `None` if the file is missing or sets no limit.
fn number(group: &Path, file: &str) -> Option<u64> {
    fs::read_to_string(group.join(file)).ok()?.trim().parse().ok().filter(|&x| x < UNLIMITED)
}

fn statistics(group: &Path) -> impl Fn(&str) -> Option<u64> {
    let text = fs::read_to_string(group.join("memory.stat")).unwrap_or_default();
    move |key| text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' ')?.parse().ok())
}
