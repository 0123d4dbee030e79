//! The weighted median of each column, which minimises the Manhattan distance.
//!
//! A median moves little when few rows do. So one pass counts the rows below a narrow window about
//! the old one and lists those inside, and only they are searched. A column whose median has left
//! its window is searched whole.

use fearless_simd::{f64x4, prelude::*};

use super::Normed;
use crate::geometry::refitted::Cluster;
use crate::kernel::{Rows, Scalar, set_bits, simd, widen_four, with_rows};
use crate::{Exec, Result};

/// With fewer rows or more churn, windows do not pay.
const WINDOWED_ROWS: usize = 128;
const WINDOWED_CHURN: f64 = 0.25;
/// The rows that tell how wide a column is.
const PROBES: usize = 24;
const PIECE_VALUES: usize = 1 << 16;
/// Two sides whose weights differ by no more than this share are equal.
const BALANCED: f64 = 1e-13;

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
    // For each column, its median and the weighted deviations from it.
    let mut found = vec![None; center.len()];
    if cluster.rows.len() >= WINDOWED_ROWS && cluster.churn <= WINDOWED_CHURN {
        found = within_windows::<E>(space, cluster, center, exec)?;
    }
    let missed = Vec::from_iter((0..center.len()).filter(|&column| found[column].is_none()));
    let groups = missed.chunks((2 * PIECE_VALUES / cluster.rows.len()).clamp(1, 8));
    let whole = exec.map(200 * missed.len() * cluster.rows.len(), groups, |columns| {
        let mut lists = Vec::from_iter(columns.iter().map(|_| Vec::with_capacity(cluster.rows.len())));
        with_rows!(space.data.values(), rows => for &row in &cluster.rows {
            let (values, weight) = (rows.get(row as usize), space.data.weight(row as usize));
            lists.iter_mut().zip(columns).for_each(|(list, &at)| list.push(E::new(values.at(at), weight)));
        });
        let of = |mut list: Vec<E>| {
            let median = select(&mut list, cluster.weight / 2.0, BALANCED * cluster.weight);
            (median, deviations(&list, median))
        };
        Vec::from_iter(lists.into_iter().map(of))
    })?;
    missed.into_iter().zip(whole.concat()).for_each(|(column, fit)| found[column] = Some(fit));

    let mut cost = 0.0;
    for (column, (median, deviations)) in found.into_iter().flatten().enumerate() {
        center[column] = median;
        cost += deviations * space.units.factors[column];
    }
    Ok(cost)
}

/// What one pass learns of some rows. Columns are padded to whole fours.
struct Tally<E> {
    /// The weight below each window, and the weighted deviations from its middle.
    below: Vec<[f64; 4]>,
    deviations: Vec<[f64; 4]>,
    inside: Vec<Vec<E>>,
}

fn within_windows<E: Entry>(
    space: &Normed,
    cluster: &Cluster,
    center: &[f64],
    exec: &Exec,
) -> Result<Vec<Option<(f64, f64)>>> {
    let (columns, data) = (center.len(), &space.data);
    // A share s of churn moves a Gaussian's median by at most 1.6 s mean deviations.
    let (mut reach, mut ties) = (vec![0.0; columns], vec![0; columns]);
    for probe in 0..PROBES {
        let point = data.row(cluster.rows[probe * cluster.rows.len() / PROBES] as usize);
        for (column, (value, middle)) in point.iter().zip(center).enumerate() {
            reach[column] += (value - middle).abs() / PROBES as f64;
            ties[column] += usize::from(value == middle);
        }
    }
    let width = 1.2 * cluster.churn + 0.01 + 8.0 / cluster.rows.len() as f64;
    let mut windows =
        vec![[[0.0; 4], [f64::INFINITY; 4], [f64::NEG_INFINITY; 4]]; columns.div_ceil(4)];
    // A column of ties would list most of its rows, so it gets an empty window.
    for column in (0..columns).filter(|&column| ties[column] <= PROBES / 4) {
        for (side, sign) in windows[column / 4].iter_mut().zip([0.0, -1.0, 1.0]) {
            side[column % 4] = center[column] + sign * width * reach[column];
        }
    }

    let pieces = cluster.rows.chunks((PIECE_VALUES / columns).max(WINDOWED_ROWS));
    let tallies = exec.map(30 * columns * cluster.rows.len(), pieces, |ids| {
        with_rows!(data.values(), rows => simd!(space.kernel, simd => {
            tally::<_, _, E>(simd, space, rows, ids, &windows)
        }))
    })?;
    let median_of = |column: usize| {
        let mut inside =
            Vec::from_iter(tallies.iter().map(|tally| &tally.inside[column][..])).concat();
        let sum = |of: fn(&Tally<E>) -> &[[f64; 4]]| {
            tallies.iter().map(|tally| of(tally)[column / 4][column % 4]).sum::<f64>()
        };
        let (below, tolerance) = (sum(|tally| &tally.below), BALANCED * cluster.weight);
        let above = cluster.weight - below - inside.iter().map(E::weight).sum::<f64>();
        if below.max(above) >= cluster.weight / 2.0 - 4.0 * tolerance {
            return None;
        }
        let (old, median) =
            (center[column], select(&mut inside, cluster.weight / 2.0 - below, tolerance));
        let outside = sum(|tally| &tally.deviations) - deviations(&inside, old);
        let outside = (outside + (median - old) * (below - above)).max(0.0);
        Some((median, outside + deviations(&inside, median)))
    };
    Ok((0..columns).map(median_of).collect())
}

/// `windows` holds the middles, the lower ends and the upper ends of each four columns.
#[inline(always)]
fn tally<S: Simd, T: Scalar, E: Entry>(
    simd: S,
    space: &Normed,
    rows: Rows<'_, T>,
    ids: &[u32],
    windows: &[[[f64; 4]; 3]],
) -> Tally<E> {
    let zeros = vec![[0.0; 4]; windows.len()];
    let mut tally =
        Tally { below: zeros.clone(), deviations: zeros, inside: vec![Vec::new(); rows.columns()] };
    // The rows with a value inside are listed without a branch, and looked at afterwards.
    let mut hits = [(0, 0); 256];
    for ids in ids.chunks(hits.len()) {
        for (four, [middles, lows, highs]) in windows.iter().enumerate() {
            let load = {
                #[inline(always)]
                |values: &[f64; 4]| f64x4::load_array_ref(simd, values)
            };
            let (middles, lows, highs, zero) =
                (load(middles), load(lows), load(highs), load(&[0.0; 4]));
            let (mut below, mut deviations, mut count) = (zero, zero, 0);
            for &row in ids {
                let values = &rows.get(row as usize).values[4 * four..];
                let values = match values.first_chunk::<4>() {
                    Some(whole) => widen_four(simd, whole),
                    None => widen_four(simd, values),
                };
                let weight = f64x4::splat(simd, space.data.weight(row as usize));
                let is_below = values.simd_lt(lows);
                below += is_below.select(weight, zero);
                deviations += (values - middles).abs() * weight;
                let inside = (values.simd_le(highs) & !is_below).to_bitmask();
                hits[count % hits.len()] = (row, inside as u32);
                count += usize::from(inside != 0);
            }
            (load(&tally.below[four]) + below).store_array(&mut tally.below[four]);
            (load(&tally.deviations[four]) + deviations).store_array(&mut tally.deviations[four]);
            for &(row, inside) in &hits[..count] {
                let (values, weight) = (rows.get(row as usize), space.data.weight(row as usize));
                for column in set_bits(inside.into()).map(|lane| 4 * four + lane) {
                    tally.inside[column].push(E::new(values.at(column), weight));
                }
            }
        }
    }
    tally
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
