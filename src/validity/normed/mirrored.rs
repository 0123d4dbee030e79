//! Where two large clusters need most of their pairs, each pair is taken once for both its rows.

use std::collections::BTreeMap;

use super::{Pairs, TASK_ROWS};
use crate::kernel::LANES;
use crate::validity::MeanDistances;
use crate::{Exec, Result};

/// The least work of a cluster's own pairs for it to count as large.
const LARGE_WORK: usize = 1 << 24;
/// This many rows of each large cluster show which others it needs.
const PROBES: usize = 32;
/// The most tasks whose sums exist at once.
const WAVE: usize = 256;

/// For each cluster, in order, those with which all its pairs are taken; itself among them.
pub struct Mirrored(Vec<Vec<usize>>);

impl Mirrored {
    pub fn none(pairs: &Pairs) -> Self {
        Self(vec![Vec::new(); pairs.partition.clusters()])
    }

    pub fn choose(pairs: &Pairs, exec: &Exec) -> Result<Self> {
        let (partition, mut chosen) = (pairs.partition, Self::none(pairs));
        let is_large = |&cluster: &usize| {
            let size = partition.members(cluster).len();
            size >= 2 * PROBES && size.saturating_mul(size) >= LARGE_WORK / pairs.pair_work
        };
        let large = Vec::from_iter((0..partition.clusters()).filter(is_large));
        // For two clusters, the probes of either that seem to need the other.
        let mut needs = BTreeMap::new();
        for &one in &large {
            let members = partition.members(one);
            let probes = Vec::from_iter((0..PROBES).map(|at| members[at * members.len() / PROBES]));
            for to_means in pairs.to_means(&probes, exec)?.chunks_exact(partition.clusters()) {
                let (_, next) = pairs.likeliest(to_means, one);
                for &other in large.iter().filter(|&&other| other == one || to_means[other] <= next)
                {
                    let count = if other == one { 2 } else { 1 };
                    *needs.entry([one.min(other), one.max(other)]).or_insert(0) += count;
                }
            }
        }
        for ([one, other], _) in needs.into_iter().filter(|&(_, count)| count > PROBES * 9 / 8) {
            chosen.0[one].push(other);
            if other != one {
                chosen.0[other].push(one);
            }
        }
        Ok(chosen)
    }

    pub fn covers(&self, one: usize, other: usize) -> bool {
        self.0[one].binary_search(&other).is_ok()
    }

    /// Adds what these pairs say to `found`, which has an entry for every row.
    pub fn measure(&self, pairs: &Pairs, found: &mut [MeanDistances], exec: &Exec) -> Result<()> {
        for (one, others) in self.0.iter().enumerate() {
            for &other in others.iter().filter(|&&other| other >= one) {
                let sides = [one, other].map(|cluster| pairs.partition.members(cluster));
                let mut sums = sums(pairs, one, other, exec)?;
                if one == other {
                    let mirror = std::mem::take(&mut sums[1]);
                    sums[0].iter_mut().zip(mirror).for_each(|(sum, part)| *sum += part);
                }
                for (side, sums) in sums.into_iter().enumerate() {
                    for (&row, sum) in sides[side].iter().zip(sums) {
                        found[row as usize].learn(one == other, sum / sides[1 - side].len() as f64);
                    }
                }
            }
        }
        Ok(())
    }
}

/// The summed distances of each cluster's rows to the other's. Of one cluster, in two parts.
fn sums(pairs: &Pairs, one: usize, other: usize, exec: &Exec) -> Result<[Vec<f64>; 2]> {
    let (rows, members) = (pairs.partition.members(one), pairs.partition.members(other));
    let origins = &pairs.means.origins;
    let separation = pairs.space.distance(pairs.space.norm, &origins[one], &origins[other]);
    let normalizer = pairs.normalizer(other, separation + pairs.radius(one) + pairs.radius(other));

    let height = (rows.len() / 8).next_multiple_of(LANES).min(TASK_ROWS);
    let mut tasks = (0..rows.len()).step_by(height).flat_map(|top| {
        let down = top..rows.len().min(top + height);
        // Within one cluster, the square on the diagonal is its own mirror image.
        let square = (one == other).then(|| (down.clone(), down.clone(), false));
        let firsts =
            (if one == other { down.end } else { 0 }..members.len()).step_by(pairs.task_members);
        let pieces = firsts.map(|first| first..members.len().min(first + pairs.task_members));
        square.into_iter().chain(pieces.map(move |across| (down.clone(), across, true)))
    });
    let mut totals = [vec![0.0; rows.len()], vec![0.0; members.len()]];
    loop {
        let wave = Vec::from_iter(tasks.by_ref().take(WAVE));
        if wave.is_empty() {
            return Ok(totals);
        }
        let work = wave.iter().map(|(down, across, _)| down.len() * across.len()).sum::<usize>();
        let parts = exec.map(work * pairs.pair_work, wave.iter(), |(down, across, mirror)| {
            let (rows, members) = (&rows[down.clone()], &members[across.clone()]);
            match mirror {
                true => pairs.sums::<true>(&normalizer, rows, members),
                false => pairs.sums::<false>(&normalizer, rows, members),
            }
        })?;
        for ((down, across, _), parts) in wave.into_iter().zip(parts) {
            for ((totals, range), parts) in totals.iter_mut().zip([down, across]).zip(parts) {
                totals[range].iter_mut().zip(parts).for_each(|(total, part)| *total += part);
            }
        }
    }
}
