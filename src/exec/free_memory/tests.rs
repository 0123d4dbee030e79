//! The limits, on folders laid out as Linux lays them out.

use std::fs;

use super::{Free, free_bytes};

const MACHINE: Option<Free> = Some(Free { memory: 9000, swap: 0 });
const WITH_SWAP: Option<Free> = Some(Free { memory: 9000, swap: 5000 });
const NO_LIMIT: &str = "9223372036854771712\n";

/// `listing` is `/proc/self/cgroup`, and `files` lie under `/sys/fs/cgroup`.
fn free(machine: Option<Free>, listing: Option<&str>, files: &[(&str, &str)]) -> u64 {
    let name = format!("centroidal-{}-{:?}", std::process::id(), std::thread::current().id());
    let root = std::env::temp_dir().join(name);
    let files = files.iter().map(|&(path, text)| (root.join("sys/fs/cgroup").join(path), text));
    fs::create_dir_all(&root).unwrap();
    for (path, text) in files.chain(listing.map(|text| (root.join("proc/self/cgroup"), text))) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let found = free_bytes(&root, machine);
    fs::remove_dir_all(root).unwrap();
    found
}

#[test]
fn an_ancestor_is_held_against_all_that_is_under_it() {
    let files = [
        ("slurm/memory.max", "1000\n"),
        ("slurm/memory.stat", "anon_thp 0\nanon 600\nfile 390\nshmem 100\n"),
        ("slurm/job/memory.max", "800\n"),
        ("slurm/job/memory.stat", "anon 50\n"),
        ("slurm/job/step/memory.max", "max\n"),
    ];
    assert_eq!(free(MACHINE, Some("0::/slurm/job/step\n"), &files), 300);
    assert_eq!(free(MACHINE, Some("0::/slurm/job/step\n"), &files[2..]), 750);
    assert_eq!(free(MACHINE, Some("0::/elsewhere\n"), &files), 9000);

    let files = [
        ("memory/slurm/memory.limit_in_bytes", "1000\n"),
        ("memory/slurm/memory.stat", "total_rss_huge 0\ntotal_rss 600\ntotal_shmem 100\n"),
        ("memory/slurm/job/memory.limit_in_bytes", NO_LIMIT),
        ("memory/memory.limit_in_bytes", NO_LIMIT),
    ];
    let listing = Some("5:cpu,cpuacct:/\n4:memory:/slurm/job\n0::/\n");
    assert_eq!(free(MACHINE, listing, &files), 300);
    assert_eq!(free(MACHINE, listing, &files[2..]), 9000);
}

#[test]
fn a_container_sees_only_part_of_the_tree() {
    let files = [
        ("memory/memory.limit_in_bytes", NO_LIMIT),
        ("memory/memory.stat", "hierarchical_memory_limit 1000\ntotal_rss 200\n"),
        ("memory/service/memory.limit_in_bytes", "500\n"),
    ];
    assert_eq!(free(MACHINE, Some("4:memory:/docker/abc\n"), &files), 800);
    assert_eq!(free(MACHINE, Some("4:memory:/docker/abc/service\n"), &files), 500);
    assert_eq!(free(MACHINE, Some("0::/../other\n"), &[("memory.max", "1000\n")]), 9000);
}

#[test]
fn the_hosts_swap_counts_only_as_far_as_the_group_may_use_it() {
    for (limit, expected) in [("0\n", 1000), ("300\n", 1200), ("max\n", 6000)] {
        let files =
            [("memory.max", "1000\n"), ("memory.swap.max", limit), ("memory.swap.current", "100")];
        assert_eq!(free(WITH_SWAP, Some("0::/\n"), &files), expected);
    }
    for (limit, expected) in [("1000\n", 700), ("1500\n", 1200), (NO_LIMIT, 5800)] {
        let files = [
            ("memory/memory.limit_in_bytes", "1000\n"),
            ("memory/memory.memsw.limit_in_bytes", limit),
            ("memory/memory.stat", "total_rss 200\ntotal_swap 100\n"),
        ];
        assert_eq!(free(WITH_SWAP, Some("4:memory:/\n"), &files), expected);
    }
}

#[test]
fn what_cannot_be_read_sets_no_limit() {
    assert_eq!(free(None, None, &[]), u64::MAX);
    assert_eq!(free(WITH_SWAP, None, &[("memory.max", "")]), 14_000);
    assert_eq!(free(None, None, &[("memory.max", "1000\n")]), 1000);
}
