//! Medians that follow their clusters: only moved rows are read, and each median then walks along
//! its column's order to its new place.
//!
//! Rounding errors grow with all that was ever added or removed. Once that dwarfs what a cluster
//! holds, as after an outlier left it, the cluster is summed again.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::Normed;
use super::medians::BALANCED;
use crate::exec::cost_work;
use crate::geometry::{CenterRule, objective_of};
use crate::kernel::{Points, Rows, Scalar, set_bits, simd, widen_four, with_rows};
use crate::{Exec, Result};

const NONE: u32 = u32::MAX;
/// A sum is recomputed once all that was added and removed is this many times its value.
const TURNOVER_LIMIT: f64 = 1024.0;
/// A new cluster's walks begin at the medians of this many of its rows.
const PROBES: usize = 127;
const PIECE_ROWS: usize = 4096;
const AHEAD: usize = 12;
/// A walk looks at this many places at a time.
const STRIDE: usize = 128;

#[derive(Clone)]
pub struct RunningMedians<'g> {
    space: &'g Normed<'g>,
    /// The cluster whose sums include each row.
    counted: Vec<u32>,
    clusters: Vec<ClusterMedians>,
}

#[derive(Clone, Default)]
struct ClusterMedians {
    size: usize,
    weight: f64,
    cost: f64,
    weight_turnover: f64,
    cost_turnover: f64,
    running: Vec<RunningMedian>,
}

/// One cluster's median in one column, with its position in that column's order.
#[derive(Clone, Copy)]
struct RunningMedian {
    place: usize,
    value: f64,
    /// The weight of the cluster's rows before that place, and their weighted distances to `value`.
    below: f64,
    deviations: f64,
    median: f64,
}

impl ClusterMedians {
    fn blank(mut running: Vec<RunningMedian>) -> Self {
        running.iter_mut().for_each(|median| (median.below, median.deviations) = (0.0, 0.0));
        Self { running, ..Self::default() }
    }
}

impl<'g> RunningMedians<'g> {
    pub fn new(space: &'g Normed<'g>) -> Self {
        Self { space, counted: vec![NONE; space.data.rows()], clusters: Vec::new() }
    }

    fn follow(
        &self,
        id: usize,
        [entered, left]: &[Vec<u32>; 2],
        exec: &Exec,
    ) -> Result<ClusterMedians> {
        let old = &self.clusters[id];
        let size = old.size + entered.len() - left.len();
        if size == 0 {
            return Ok(ClusterMedians::default());
        }
        let mut cluster = match left.len() < old.size {
            true => old.clone(),
            false => ClusterMedians::blank(self.probed(entered, exec)?),
        };
        self.count(&mut cluster, entered, 1.0, exec)?;
        if left.len() < old.size {
            self.count(&mut cluster, left, -1.0, exec)?;
        }
        self.walk(id, &mut cluster, exec)?;
        // If the weights had cancelled, the first recount is about a poor median and is worn again.
        for _ in 0..2 {
            let is_worn = cluster.weight_turnover > TURNOVER_LIMIT * cluster.weight
                || cluster.cost_turnover > TURNOVER_LIMIT * cluster.cost;
            if is_worn {
                let rows = (0..).zip(&self.counted).filter(|&(_, &label)| label as usize == id);
                cluster = ClusterMedians::blank(cluster.running);
                self.count(&mut cluster, &Vec::from_iter(rows.map(|(row, _)| row)), 1.0, exec)?;
                self.walk(id, &mut cluster, exec)?;
            }
        }
        Ok(ClusterMedians { size, ..cluster })
    }

    /// Starting positions near the medians of `rows`.
    fn probed(&self, rows: &[u32], exec: &Exec) -> Result<Vec<RunningMedian>> {
        let (data, ranks) = (&self.space.data, self.space.ranks(exec)?);
        let mut probes = Vec::from_iter(rows.iter().copied().step_by(rows.len().div_ceil(PROBES)));
        let middle = probes.len() / 2;
        let median = |column: usize| {
            let key = |row: u32| (data.value(row as usize, column) + 0.0, row);
            let by_key = |a: &u32, b: &u32| key(*a).0.total_cmp(&key(*b).0).then(a.cmp(b));
            let row = *probes.select_nth_unstable_by(middle, by_key).1;
            let (place, value) =
                (ranks.of(column).partition_point(|&other| key(other) < key(row)), key(row).0);
            RunningMedian { place, value, below: 0.0, deviations: 0.0, median: value }
        };
        Ok((0..data.columns()).map(median).collect())
    }

    /// Adds rows to a cluster if `sign` is 1, and takes them out if it is -1.
    fn count(
        &self,
        cluster: &mut ClusterMedians,
        ids: &[u32],
        sign: f64,
        exec: &Exec,
    ) -> Result<()> {
        let (Normed { data, kernel, units, .. }, ranks) = (self.space, self.space.ranks(exec)?);
        let mut pivots = vec![[[0.0; 4]; 2]; data.columns().div_ceil(4)];
        for (column, median) in cluster.running.iter().enumerate() {
            pivots[column / 4][0][column % 4] = median.value;
            pivots[column / 4][1][column % 4] = ranks.of(column)[median.place].into();
        }
        let parts = exec.map(ids.len() * 2 * cost_work(data.columns()), ids.chunks(PIECE_ROWS), |ids| {
            with_rows!(data.values(), rows => simd!(kernel, simd => sums_about_pivots(simd, self.space, rows, ids, &pivots)))
        })?;
        for (column, median) in cluster.running.iter_mut().enumerate() {
            let sum = |which: usize| {
                parts.iter().map(|part| part[column / 4][which][column % 4]).sum::<f64>()
            };
            median.below += sign * sum(0);
            median.deviations += sign * sum(1);
            cluster.cost_turnover += sum(1) * units.factors[column];
        }
        let weight = data.weight_of(ids);
        cluster.weight += sign * weight;
        cluster.weight_turnover += weight;
        Ok(())
    }

    fn walk(&self, id: usize, cluster: &mut ClusterMedians, exec: &Exec) -> Result<()> {
        let (Normed { data, units, .. }, ranks) = (self.space, self.space.ranks(exec)?);
        let (weight, work) = (cluster.weight, data.live_rows() * data.columns());
        exec.map(work, cluster.running.iter_mut().enumerate(), |(column, median)| {
            let track =
                Track { order: ranks.of(column), labels: &self.counted, cluster: id as u32 };
            with_rows!(data.values(), rows => median.seek(track, weight, |row| {
                (rows.get(row as usize).at(column), data.weight(row as usize))
            }));
        })?;
        let costs = cluster.running.iter().zip(&units.factors);
        cluster.cost = costs.map(|(median, factor)| median.deviations.max(0.0) * factor).sum();
        Ok(())
    }
}

/// For each four columns, the weight before the pivots and the weighted distances to them.
/// A pivot is a value and, for ties, a row.
#[inline(always)]
fn sums_about_pivots<S: Simd, T: Scalar>(
    simd: S,
    space: &Normed,
    rows: Rows<'_, T>,
    ids: &[u32],
    pivots: &[[[f64; 4]; 2]],
) -> Vec<[[f64; 4]; 2]> {
    let (mut sums, zero, data) =
        (vec![[[0.0; 4]; 2]; pivots.len()], f64x4::splat(simd, 0.0), space.data);
    for (index, &row) in ids.iter().enumerate() {
        rows.prefetch(ids.get(index + AHEAD).copied().unwrap_or(row) as usize);
        let weight = f64x4::splat(simd, data.weight(row as usize));
        let add = {
            #[inline(always)]
            |values: f64x4<S>, [below, deviations]: &mut [[f64; 4]; 2], pivots: &[[f64; 4]; 2]| {
                let offsets = values - f64x4::load_array_ref(simd, &pivots[0]);
                let is_earlier = f64x4::load_array_ref(simd, &pivots[1]).simd_gt(f64::from(row));
                let is_before = offsets.simd_lt(0.0) | (offsets.simd_eq(0.0) & is_earlier);
                (f64x4::load_array_ref(simd, below) + is_before.select(weight, zero))
                    .store_array(below);
                (f64x4::load_array_ref(simd, deviations) + offsets.abs() * weight)
                    .store_array(deviations);
            }
        };
        let (fours, rest) = rows.get(row as usize).values.as_chunks::<4>();
        for ((values, sums), pivots) in fours.iter().zip(&mut sums).zip(pivots) {
            add(widen_four(simd, values), sums, pivots);
        }
        if let (Some(sums), Some(pivots)) = (sums.get_mut(fours.len()), pivots.last()) {
            add(widen_four(simd, rest), sums, pivots);
        }
    }
    sums
}

/// One cluster's rows in one column's order.
#[derive(Clone, Copy)]
struct Track<'t> {
    order: &'t [u32],
    labels: &'t [u32],
    cluster: u32,
}

impl Track<'_> {
    /// Passes `visit` the place, value and weight of each member among `places`, until it returns
    /// false. `read` gives a row's value and weight.
    #[inline(always)]
    fn follow(
        self,
        mut places: impl Iterator<Item = usize>,
        read: &impl Fn(u32) -> (f64, f64),
        mut visit: impl FnMut(usize, (f64, f64)) -> bool,
    ) {
        // Members are listed without a branch and read all at once, so that the loads overlap.
        let (mut members, mut found) = ([0; STRIDE], [(0.0, 0.0); STRIDE]);
        loop {
            let (mut seen, mut count) = (0, 0);
            for place in places.by_ref().take(STRIDE) {
                members[count % STRIDE] = place;
                count += usize::from(self.labels[self.order[place] as usize] == self.cluster);
                seen += 1;
            }
            let members = &members[..count];
            found
                .iter_mut()
                .zip(members)
                .for_each(|(found, &place)| *found = read(self.order[place]));
            if !members.iter().zip(&found).all(|(&place, &found)| visit(place, found))
                || seen < STRIDE
            {
                return;
            }
        }
    }
}

impl RunningMedian {
    /// Walks to the first member that has half the weight at or before it.
    #[inline(always)]
    fn seek(&mut self, track: Track, weight: f64, read: impl Fn(u32) -> (f64, f64)) {
        let (half, tolerance) = (weight / 2.0, BALANCED * weight);
        let step_to = |median: &mut Self, place: usize, value: f64| {
            median.deviations += (value - median.value) * (2.0 * median.below - weight);
            (median.place, median.value, median.median) = (place, value, value);
        };
        if self.below >= half - tolerance {
            track.follow((0..self.place).rev(), &read, |place, (value, own)| {
                step_to(self, place, value);
                self.below -= own;
                self.below >= half - tolerance
            });
        }
        // The weight of the row at the median's position, if that row is in the cluster.
        let mut passed = 0.0;
        track.follow(self.place..track.order.len(), &read, |place, (value, own)| {
            if passed > 0.0 && self.below + passed >= half - tolerance {
                // The sides balance, so every point up to this value is as good.
                self.median = (self.value + value) / 2.0;
                return false;
            }
            self.below += std::mem::replace(&mut passed, own);
            step_to(self, place, value);
            self.below + own <= half + tolerance
        });
    }
}

impl CenterRule for RunningMedians<'_> {
    fn fork<'f>(&self) -> Box<dyn CenterRule + 'f>
    where
        Self: 'f,
    {
        Box::new(self.clone())
    }

    fn adopt(&mut self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<usize> {
        let data = &self.space.data;
        self.space.ranks(exec)?;
        self.clusters.resize(centers.len().max(self.clusters.len()), ClusterMedians::default());
        // For each cluster, the rows that entered it and those that left.
        let mut moves = vec![[Vec::new(), Vec::new()]; self.clusters.len()];
        for (first, (old, new)) in
            (0..).step_by(64).zip(self.counted.chunks_mut(64).zip(labels.chunks(64)))
        {
            let differ = old
                .iter()
                .zip(new)
                .rev()
                .fold(0, |mask, (old, new)| mask << 1 | u64::from(old != new));
            for at in set_bits(differ).filter(|at| data.weight(first + at) > 0.0) {
                moves[new[at] as usize][0].push((first + at) as u32);
                if let Some([_, left]) =
                    moves.get_mut(std::mem::replace(&mut old[at], new[at]) as usize)
                {
                    left.push((first + at) as u32);
                }
            }
        }
        let changed = Vec::from_iter(
            (0..moves.len()).filter(|&id| moves[id].iter().any(|rows| !rows.is_empty())),
        );
        let work = |&id: &usize| {
            (moves[id][0].len() + moves[id][1].len() + 100) * 8 * cost_work(data.columns())
        };
        let followed = exec.map_jobs(&Vec::from_iter(changed.iter().map(work)), |job, exec| {
            self.follow(changed[job], &moves[changed[job]], exec)
        })?;
        changed.into_iter().zip(followed).for_each(|(id, cluster)| self.clusters[id] = cluster);
        Ok(moves.iter().map(|[entered, _]| entered.len()).sum())
    }

    fn weight(&self, cluster: usize) -> f64 {
        self.clusters[cluster].weight
    }

    fn cost(&self, cluster: usize) -> f64 {
        self.clusters[cluster].cost
    }

    fn objective(&self, centers: &Points, exec: &Exec) -> Result<f64> {
        objective_of(self.space, &self.counted, centers, exec)
    }

    fn update(&self, centers: &mut Points) {
        for (center, cluster) in centers.iter_mut().zip(&self.clusters) {
            center
                .iter_mut()
                .zip(&cluster.running)
                .for_each(|(value, median)| *value = median.median);
        }
    }
}
