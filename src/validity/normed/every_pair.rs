//! In many columns the floors rule out little. Then every pair is taken, once for both its rows.
//!
//! The rows are sorted by cluster, and tiles are merged in an order in which each row meets the
//! others one after another. So a row needs one running sum, however many clusters there are.
//!
//! All rows share one origin m, which costs a row y at most u(2|y - m| + its mean distance). Rows for
//! which that is too much are left to [`super::pruned`].

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Pairs;
use crate::exec::{ranges, table_bytes};
use crate::kernel::norm::Norm;
use crate::kernel::normalizer::Normalizer;
use crate::kernel::{LANES, Lanes, simd};
use crate::validity::MeanDistances;
use crate::{Exec, Result};

const COLUMNS: Range<usize> = 64..4097;
/// With fewer clusters, [`super::mirrored`] does as well.
const LEAST_CLUSTERS: usize = 16;
const PROBES: usize = 32;
/// The share of the pairs that the probes must need.
const MANY_PAIRS: f64 = 0.6;
/// The rows down a tile, and the values of those across it.
const HEIGHT: usize = 768;
const ACROSS_VALUES: usize = 1 << 17;
/// A row is precise within this many of its mean distances from the origin.
const NEAR: f64 = 3.0;

pub fn pays(pairs: &Pairs, exec: &Exec) -> Result<bool> {
    let (partition, rows) = (pairs.partition, pairs.partition.rows());
    if !matches!(pairs.space.norm, Norm::One | Norm::Two)
        || !COLUMNS.contains(&pairs.space.data().columns())
        || partition.clusters() < LEAST_CLUSTERS
    {
        return Ok(false);
    }
    let probes = Vec::from_iter((0..PROBES).map(|at| (at * rows / PROBES) as u32));
    let (to_means, mut needed) = (pairs.to_means(&probes, exec)?, 0);
    for (&row, to_means) in probes.iter().zip(to_means.chunks_exact(partition.clusters())) {
        let (_, next) = pairs.likeliest(to_means, partition.cluster_of(row as usize));
        let near = (0..to_means.len()).filter(|&cluster| to_means[cluster] <= next);
        needed += near.map(|cluster| partition.members(cluster).len()).sum::<usize>();
    }
    Ok(needed as f64 > MANY_PAIRS * (PROBES * rows) as f64)
}

/// The rows in order, and where each cluster ends among them.
struct Sorted {
    rows: Vec<u32>,
    ends: Vec<usize>,
}

/// Fills in `found`, which has an entry for every row. Returns the rows that it leaves unknown.
pub fn measure(pairs: &Pairs, found: &mut [MeanDistances], exec: &Exec) -> Result<Vec<u32>> {
    let (space, partition, data) = (pairs.space, pairs.partition, pairs.space.data());
    let (mut sorted, mut origin) =
        (Sorted { rows: Vec::new(), ends: Vec::new() }, vec![0.0; data.columns()]);
    for (cluster, mean) in pairs.means.origins.iter().enumerate() {
        sorted.rows.extend(partition.members(cluster));
        sorted.ends.push(sorted.rows.len());
        let share = partition.members(cluster).len() as f64 / found.len() as f64;
        origin.iter_mut().zip(mean).for_each(|(sum, value)| *sum += share * value);
    }
    let to_origin = |point: &[f64]| space.distance(space.norm, point, &origin);
    let reaches =
        pairs.means.origins.iter().enumerate().map(|(at, mean)| to_origin(mean) + pairs.radius(at));
    let reach = reaches.fold(0.0, f64::max);
    let normalizer = Normalizer::at(origin.clone(), &space.units.factors, reach);
    let width = (ACROSS_VALUES / data.columns()).min(256);
    exec.require(table_bytes(HEIGHT, data.columns() + 32 * width * exec.threads(), 16))?;

    let mut running = vec![0.0; found.len()];
    // Adds the sums of the rows `own` over each cluster's part of the rows `others`.
    let mut take = |own: Range<usize>, others: Range<usize>, sums: &[f64]| {
        for ((cluster, part), sums) in sorted.parts(others).zip(sums.chunks(own.len())) {
            let size = partition.members(cluster).len() as f64 * normalizer.zoom();
            for (at, sum) in own.clone().zip(sums) {
                running[at] += sum;
                if part.end == sorted.ends[cluster] {
                    let row = sorted.rows[at] as usize;
                    found[row].learn(
                        partition.cluster_of(row) == cluster,
                        std::mem::take(&mut running[at]) / size,
                    );
                }
            }
        }
    };
    for down in ranges(sorted.rows.len(), HEIGHT) {
        let panels = exec.map(
            40 * HEIGHT * data.columns(),
            sorted.rows[down.clone()].chunks(LANES),
            |batch| {
                let mut panel = vec![Lanes::default(); data.columns()];
                normalizer.gather(space.kernel, data.values(), batch, &mut panel);
                panel
            },
        )?;
        // The square on the diagonal is its own mirror image.
        let tiles = [down.clone(), down.end..sorted.rows.len()].into_iter().flat_map(|side| {
            ranges(side.len(), width).map(move |own| side.start + own.start..side.start + own.end)
        });
        let work = down.len() * (sorted.rows.len() - down.start) * pairs.pair_work;
        let task = |across: Range<usize>| {
            let placed = pairs.placed(&normalizer, &sorted.rows[across.clone()]);
            (sorted.sums(&tile(pairs, &panels, &placed), &down, &across), across)
        };
        exec.fold(work, Vec::from_iter(tiles).into_iter(), task, |([sums, mirrored], across)| {
            take(down.clone(), across.clone(), &sums);
            if across.start >= down.end {
                take(across, down.clone(), &mirrored);
            }
        })?;
    }

    let mut doubtful = Vec::new();
    for (row, found) in found.iter_mut().enumerate() {
        exec.check_interrupt()?;
        // Far below the reach, squares underflow.
        if to_origin(&data.row(row)).max(1e-9 * reach) > NEAR * found.own.max(found.next) {
            *found = MeanDistances::UNKNOWN;
            doubtful.push(row as u32);
        }
    }
    Ok(doubtful)
}

/// For each placed row, its distances to the rows of all the panels.
fn tile(pairs: &Pairs, panels: &[Vec<Lanes<f32>>], placed: &[f32]) -> Vec<Lanes<f32>> {
    let mut distances = vec![Lanes::default(); placed.len() / panels[0].len() * panels.len()];
    for (index, panel) in panels.iter().enumerate() {
        let mut at = index;
        simd!(pairs.space.kernel, simd => pairs.space.norm.sweep(simd, panel, placed, #[inline(always)] |found| {
            found.store_array(&mut distances[at].0);
            at += panels.len();
        }));
    }
    distances
}

impl Sorted {
    /// The clusters that have rows in this range, each with those.
    fn parts(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let (first, mut start) =
            (self.ends.partition_point(|&end| end <= range.start), range.start);
        (first..self.ends.len()).map_while(move |cluster| {
            let part = start..self.ends[cluster].min(range.end);
            (std::mem::replace(&mut start, part.end) < range.end).then_some((cluster, part))
        })
    }

    /// For each part across a tile the sums of the rows down it, and the other way round.
    fn sums(
        &self,
        tile: &[Lanes<f32>],
        down: &Range<usize>,
        across: &Range<usize>,
    ) -> [Vec<f64>; 2] {
        let line = |at: usize| {
            &Lanes::flatten(tile)[(at - across.start) * down.len().next_multiple_of(LANES)..]
                [..down.len()]
        };
        let (mut sums, mut mirrored) = (Vec::new(), Vec::new());
        for (_, part) in self.parts(across.clone()) {
            let first = sums.len();
            sums.resize(first + down.len(), 0.0);
            for at in part {
                sums[first..].iter_mut().zip(line(at)).for_each(|(sum, &x)| *sum += f64::from(x));
            }
        }
        for (_, part) in self.parts(down.clone()) {
            let own = |at: usize| &line(at)[part.start - down.start..part.end - down.start];
            mirrored.extend(
                across.clone().map(|at| own(at).iter().copied().map(f64::from).sum::<f64>()),
            );
        }
        [sums, mirrored]
    }
}
