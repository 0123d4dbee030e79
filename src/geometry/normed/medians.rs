//! The weighted median of each column, which minimises the Manhattan distance.

use super::Normed;
use crate::geometry::refitted::Cluster;
use crate::kernel::with_rows;
use crate::{Exec, Result};

const TASK_VALUES: usize = 1 << 17;
/// Two sides whose weights differ by no more than this share are equal.
pub const BALANCED: f64 = 1e-13;

/// A value with its weight, which orders as the value does.
trait Entry: Copy + Send {
    fn new(value: f64, weight: f64) -> Self;
    fn key(&self) -> i64;
    fn weight(&self) -> f64;

    fn value(&self) -> f64 {
        f64::from_bits(flip(self.key()) as u64)
    }
}

/// Turns a float's bits into an integer of the same order, and back.
#[inline(always)]
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// Of weight 1.
impl Entry for i64 {
    fn new(value: f64, _: f64) -> Self {
        flip(value.to_bits() as i64)
    }

    fn key(&self) -> i64 {
        *self
    }

    fn weight(&self) -> f64 {
        1.0
    }
}

impl Entry for (i64, f64) {
    fn new(value: f64, weight: f64) -> Self {
        (i64::new(value, weight), weight)
    }

    fn key(&self) -> i64 {
        self.0
    }

    fn weight(&self) -> f64 {
        self.1
    }
}

/// Moves `center` to the medians, and returns the cluster's Manhattan cost there.
pub fn refit(space: &Normed, cluster: &Cluster, center: &mut [f64], exec: &Exec) -> Result<f64> {
    match space.data.is_weighted() {
        true => refit_as::<(i64, f64)>(space, cluster, center, exec),
        false => refit_as::<i64>(space, cluster, center, exec),
    }
}

fn refit_as<E: Entry>(
    space: &Normed,
    cluster: &Cluster,
    center: &mut [f64],
    exec: &Exec,
) -> Result<f64> {
    let (data, ids) = (&space.data, &cluster.rows);
    let width = (TASK_VALUES / ids.len()).clamp(1, 16);
    let costs = exec.map(200 * center.len() * ids.len(), center.chunks_mut(width).enumerate(), |(task, medians)| {
        let columns = task * width..task * width + medians.len();
        let mut lists = vec![E::new(0.0, 0.0); medians.len() * ids.len()];
        with_rows!(data.values(), rows => for (at, &row) in ids.iter().enumerate() {
            rows.prefetch(ids.get(at + 8).copied().unwrap_or(row) as usize);
            let (values, weight) = (rows.get(row as usize).part(columns.clone()), data.weight(row as usize));
            values.iter().enumerate().for_each(|(list, value)| lists[list * ids.len() + at] = E::new(value, weight));
        });
        let mut cost = 0.0;
        for ((median, list), column) in medians.iter_mut().zip(lists.chunks_mut(ids.len())).zip(columns) {
            *median = select(list, cluster.weight / 2.0, BALANCED * cluster.weight);
            cost += deviations(list, *median) * space.units.factors[column];
        }
        cost
    })?;
    Ok(costs.iter().sum())
}

/// The weighted median of some values.
pub fn of(values: &[f64], weights: &[f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    if weights.iter().all(|&weight| weight == weights[0]) {
        let mut entries = Vec::from_iter(values.iter().map(|&value| i64::new(value, 1.0)));
        return select(&mut entries, values.len() as f64 / 2.0, 0.0);
    }
    let entries = values.iter().zip(weights).map(|(&value, &weight)| Entry::new(value, weight));
    select::<(i64, f64)>(&mut Vec::from_iter(entries), total / 2.0, BALANCED * total)
}

/// The value that has the weight `target` at or below it. If that is exactly so, every point up
/// to the next value is as good, and the middle one is taken.
fn select<E: Entry>(mut entries: &mut [E], mut target: f64, tolerance: f64) -> f64 {
    let weight = |entries: &[E]| entries.iter().map(E::weight).sum::<f64>();
    // With equal weights the first guess is right.
    let mut guess = (target / weight(entries) * entries.len() as f64).ceil() as usize;
    let mut next = None;
    loop {
        let place = guess.clamp(1, entries.len()) - 1;
        let (left, pivot, right) = entries.select_nth_unstable_by_key(place, E::key);
        let before = weight(left);
        if before >= target - tolerance && !left.is_empty() {
            (entries, next) = (left, Some(*pivot));
        } else if before + pivot.weight() < target - tolerance && !right.is_empty() {
            (entries, target) = (right, target - before - pivot.weight());
        } else if before + pivot.weight() > target + tolerance {
            return pivot.value();
        } else {
            let next = right.iter().copied().min_by_key(E::key).or(next).unwrap_or(*pivot);
            return (pivot.value() + next.value()) / 2.0;
        }
        guess = entries.len().div_ceil(2);
    }
}

fn deviations<E: Entry>(entries: &[E], middle: f64) -> f64 {
    entries.iter().map(|entry| entry.weight() * (entry.value() - middle).abs()).sum()
}
