//! From labels that split a few rows' loads to whole ones that keep every capacity.
//!
//! That is bin packing, so no quick method always succeeds. Each attempt that fails is followed by
//! one that looks farther, or starts elsewhere.

mod exchanges;
mod walk;

use std::cmp::Reverse;
use std::ops::Range;

use self::exchanges::Packing;
use self::walk::walk;
use super::assignment::Assignment;
use super::quota::{Quota, mean_weight};
use super::relaxation::FEW_PAIRS;
use super::simplex::Basis;
use crate::exec::table_bytes;
use crate::geometry::Geometry;
use crate::geometry::priced::Query;
use crate::kernel::Points;
use crate::{Exec, Result};

/// For each attempt, a row's most rivals, and how many rows on either side of a border may be
/// exchanged. The first lists only the rows near a border.
const ATTEMPTS: [(usize, usize); 4] = [(3, 16), (7, 64), (15, 128), (usize::MAX, 128)];
const FIRST_WIDENING: f64 = 8.0;
const MOST_SEATS: usize = 1 << 24;
/// A rival's seat and its row's own, each with a claim and a shift, in lists that double as they grow.
const RIVAL_BYTES: usize = 256;
/// A row is heavy if fewer than this many like it fill a cluster.
const HEAVY: i64 = 16;
/// Around the heavy rows, the centres move until an iteration gains less than this share.
const LEAST_GAIN: f64 = 1e-3;
/// Those of the first walk, which take about 50 ms, and of the last before a fit is refused.
const TRADES: [usize; 2] = [1 << 20, 1 << 24];
/// Labels for fixed centres are worth a longer search if they cost this share above the bound.
const WIDE_GAP: f64 = 0.01;
/// The work of a search for cheaper labels, which is about 10 ms.
const BRANCHING_WORK: usize = 300_000_000;

/// Labels within the limits, if any are found. `assignment` has solved the relaxed problem for
/// `centers`.
pub fn pack(
    assignment: &Assignment<impl Geometry>,
    centers: &Points,
    exec: &Exec,
) -> Result<Option<Vec<u32>>> {
    let transports = &assignment.transports;
    let (quota, mut labels) = (transports[0].quota, assignment.labels.clone());
    if is_unbound(assignment) || attempt(assignment, centers, &mut labels, 0..2, exec)? {
        return Ok(Some(labels));
    }
    let placed = heavy_first(assignment, centers, exec)?;
    if let Some(labels) = placed.filter(|own| assignment.admits(own)) {
        return Ok(Some(labels));
    }
    if attempt(assignment, centers, &mut labels, 2..4, exec)? {
        return Ok(Some(labels));
    }
    if !walk(transports, &mut labels, TRADES[0], exec)? {
        labels = match transports.get(1) {
            Some(sizes) => dealt(quota, sizes.quota, &labels, exec)?,
            None => best_fit(quota, &labels, exec)?,
        };
        if attempt(assignment, centers, &mut labels, 3..4, exec)? {
            return Ok(Some(labels));
        }
        if !walk(transports, &mut labels, TRADES[1], exec)? {
            return Ok(None);
        }
    }
    attempt(assignment, centers, &mut labels, 3..4, exec)?;
    Ok(Some(labels))
}

/// Labels within the limits that cost no more than `packed`. `assignment` has solved the relaxed
/// problem for `centers`, with this `bound`.
pub fn improve(
    assignment: &Assignment<impl Geometry>,
    centers: &Points,
    mut packed: Vec<u32>,
    bound: f64,
    exec: &Exec,
) -> Result<Vec<u32>> {
    if is_unbound(assignment) {
        return Ok(assignment.labels.clone());
    }
    attempt(assignment, centers, &mut packed, 0..1, exec)?;
    let gap = (assignment.cost(&packed, centers, exec)? - bound) * (1.0 - 1e-9);
    let gap = gap / mean_weight(assignment.geometry.data());
    Ok(branch(assignment, centers, gap, exec)?.unwrap_or(packed))
}

/// Like [`improve`], but by way of labels that overflow. A fit needs none of this, as its centres
/// move to the packed rows.
pub fn explore(
    assignment: &Assignment<impl Geometry>,
    centers: &Points,
    packed: Vec<u32>,
    bound: f64,
    exec: &Exec,
) -> Result<Vec<u32>> {
    if assignment.cost(&packed, centers, exec)? <= (1.0 + WIDE_GAP) * bound {
        return Ok(packed);
    }
    listed(assignment, centers, &packed, 2, exec)?.oscillate(exec)
}

/// Whether the relaxed labels keep the capacities at no price, which makes them the cheapest.
fn is_unbound(assignment: &Assignment<impl Geometry>) -> bool {
    let is_free = assignment.transports[0].prices.iter().all(|&price| price == 0.0);
    is_free && assignment.admits(&assignment.labels)
}

/// On a small problem, searches for labels that cost less than `gap` above the bound. No dearer
/// seat can be among them.
fn branch(
    assignment: &Assignment<impl Geometry>,
    centers: &Points,
    gap: f64,
    exec: &Exec,
) -> Result<Option<Vec<u32>>> {
    let (data, labels) = (assignment.geometry.data(), &assignment.labels);
    if data.rows() * centers.len() > FEW_PAIRS || gap <= 0.0 {
        return Ok(None);
    }
    let scale = assignment.cost(labels, centers, exec)? / data.total_weight(0..data.rows());
    let reach = vec![f64::INFINITY; centers.len()];
    let program = assignment.program(centers, &reach, usize::MAX, gap, scale, exec)?;
    Basis::new(&program).branch(gap, BRANCHING_WORK, |labels| assignment.admits(labels), exec)
}

/// Makes these of the [`ATTEMPTS`], each from where the last ended. Returns whether one succeeded.
fn attempt(
    assignment: &Assignment<impl Geometry>,
    centers: &Points,
    labels: &mut Vec<u32>,
    numbers: Range<usize>,
    exec: &Exec,
) -> Result<bool> {
    for number in numbers {
        let mut packing = listed(assignment, centers, labels, number, exec)?;
        let is_packed = packing.remove_overflow(exec)?;
        if is_packed {
            packing.improve(exec)?;
        }
        *labels = packing.labels;
        if is_packed {
            return Ok(true);
        }
    }
    Ok(false)
}

/// These labels, with the seats that one of the [`ATTEMPTS`] lists.
fn listed<'a>(
    assignment: &'a Assignment<impl Geometry>,
    centers: &Points,
    labels: &[u32],
    number: usize,
    exec: &Exec,
) -> Result<Packing<'a>> {
    let (transports, data) = (&assignment.transports, assignment.geometry.data());
    let (most, width) = ATTEMPTS[number];
    let most = most.min((MOST_SEATS / labels.len()).max(ATTEMPTS[0].0)).min(centers.len());
    let widening = if number == 0 { FIRST_WIDENING } else { f64::INFINITY };
    let reach =
        Vec::from_iter(transports[0].reach.iter().map(|own| own.max(f64::MIN_POSITIVE) * widening));
    exec.require(table_bytes(labels.len(), most, 32))?;
    let query = Query { reach: &reach, most, earlier: Some(labels), ..assignment.query(centers) };
    let found = assignment.geometry.choices(&query, exec)?;
    exec.require(table_bytes(found.rivals.len(), 1, RIVAL_BYTES))?;
    let (mut packing, typical_weight) =
        (Packing::new(transports, labels, width), mean_weight(data));
    for rivals in found.by_row() {
        let row = rivals[0].row as usize;
        packing.enter(&query, data.weight(row) / typical_weight, found.labels[row], rivals);
    }
    Ok(packing)
}

/// The rows that have at least this mass, the heaviest first.
fn by_mass(quota: &Quota, rows: usize, least: i64) -> Vec<usize> {
    let mut rows = Vec::from_iter((0..rows).filter(|&row| quota.mass(row) >= least));
    rows.sort_by_key(|&row| Reverse(quota.mass(row)));
    rows
}

/// Each heavy row goes to the nearest cluster that has room for it, and the light rows share
/// what is left. None if there are no heavy rows, or that fails.
fn heavy_first(
    assignment: &Assignment<impl Geometry>,
    centers: &Points,
    exec: &Exec,
) -> Result<Option<Vec<u32>>> {
    let (geometry, quota) = (assignment.geometry, assignment.transports[0].quota);
    let (rows, mut rooms, mut costs) =
        (geometry.data().rows(), quota.upper.clone(), vec![0.0; centers.len()]);
    let mut placed = Vec::new();
    for row in by_mass(quota, rows, rooms.iter().min().map_or(0, |room| room / HEAVY) + 1) {
        exec.check_interrupt()?;
        geometry.costs_between(&geometry.data().row(row), centers.as_slice(), &mut costs);
        // Costs order as their bits do.
        let rank = |&at: &usize| ((quota.mass(row) - rooms[at]).max(0), costs[at].to_bits());
        let cluster = (0..rooms.len()).min_by_key(rank).unwrap_or(0);
        rooms[cluster] -= quota.mass(row);
        placed.push((row, cluster as u32));
    }
    let quotas = assignment.transports.iter().map(|own| own.quota.without(&placed, rows));
    let Some(quotas) = quotas.collect::<Option<Vec<_>>>().filter(|_| !placed.is_empty()) else {
        return Ok(None);
    };
    // Prices are slow to show that no labels exist.
    if matches!(&quotas[..], [loads, sizes] if !may_hold_all(loads, sizes, rows)) {
        return Ok(None);
    }
    let mut lloyd = Assignment::new(geometry, &quotas).into_loop(centers.clone());
    lloyd.descend(LEAST_GAIN, f64::INFINITY, || (), exec)?;
    geometry.constrain(&mut lloyd.centers);
    let light = &mut lloyd.passes.search;
    if light.relax(&lloyd.centers, exec)?.is_none() {
        return Ok(None);
    }
    let mut labels = light.labels.clone();
    placed.into_iter().for_each(|(row, cluster)| labels[row] = cluster);
    Ok(attempt(light, &lloyd.centers, &mut labels, 0..2, exec)?.then_some(labels))
}

/// Whether there would be a place for every row if each cluster could take the lightest.
pub fn may_hold_all(loads: &Quota, sizes: &Quota, rows: usize) -> bool {
    let counted = by_mass(loads, rows, 0).into_iter().rev().filter(|&row| sizes.mass(row) > 0);
    let totals = Vec::from_iter(counted.scan(0, |total, row| {
        *total += loads.mass(row);
        Some(*total)
    }));
    let places = |(room, &most): (&i64, &i64)| {
        totals.partition_point(|total| total <= room).min(most as usize)
    };
    loads.upper.iter().zip(&sizes.upper).map(places).sum::<usize>() >= totals.len()
}

/// Each row goes to the cluster with the least room that holds it.
fn best_fit(quota: &Quota, labels: &[u32], exec: &Exec) -> Result<Vec<u32>> {
    let (mut labels, mut rooms) = (labels.to_vec(), quota.upper.clone());
    for row in by_mass(quota, labels.len(), 1) {
        exec.check_interrupt()?;
        let left = |&at: &usize| rooms[at] - quota.mass(row);
        let cluster = (0..rooms.len()).min_by_key(|at| (left(at) < 0, left(at).abs())).unwrap_or(0);
        labels[row] = cluster as u32;
        rooms[cluster] -= quota.mass(row);
    }
    Ok(labels)
}

/// Labels that keep the sizes: each row goes to the cluster with the most room that may take a row.
fn dealt(loads: &Quota, sizes: &Quota, labels: &[u32], exec: &Exec) -> Result<Vec<u32>> {
    let (mut labels, mut rooms) = (labels.to_vec(), loads.upper.clone());
    let mut rows = by_mass(loads, labels.len(), 0);
    rows.retain(|&row| sizes.mass(row) > 0);
    let mut counts = vec![0; rooms.len()];
    let mut spare = rows.len() as i64 - sizes.lower.iter().sum::<i64>();
    for row in rows {
        exec.check_interrupt()?;
        let most = if spare > 0 { &sizes.upper } else { &sizes.lower };
        let open = (0..rooms.len()).filter(|&at| counts[at] < most[at]);
        let cluster = open.max_by_key(|&at| rooms[at]).expect("the limits on sizes can be kept");
        spare -= i64::from(counts[cluster] >= sizes.lower[cluster]);
        counts[cluster] += 1;
        rooms[cluster] -= loads.mass(row);
        labels[row] = cluster as u32;
    }
    Ok(labels)
}
