//! From a fit without limits to centres and prices that suit them.

use std::ops::Range;

use super::assignment::Assignment;
use super::quota::Quota;
use super::relocate::Clusters;
use super::sample::{ORDERED_COLUMNS, project};
use crate::fit::lloyd::Solution;
use crate::fit::seeding::Generator;
use crate::geometry::Geometry;
use crate::kernel::Points;
use crate::{Dataset, Exec, Result};

/// A cluster gets another centre if it is this many times its limit, and no merge makes one that is.
const OVERFULL: f64 = 1.4;
const ROUNDS: usize = 6;
/// Prices are slow to move more than this share of the mass, or to fill this share of the clusters
/// from under half of their lower limit.
const MOST_MISPLACED: f64 = 0.6;
const MOST_STARVED: f64 = 0.5;
const FEW_CLUSTERS: usize = 16;
/// The rows that show where a batch lies.
const PROBES: usize = 4096;

/// Renumbers the clusters, so that the largest gets the highest limits.
pub fn match_limits(found: &mut Solution, quota: &Quota) {
    if quota.is_uniform() {
        return;
    }
    let (sizes, clusters) = (quota.sizes(&found.labels), found.centers.len());
    let (mut by_size, mut by_limit) = (Vec::from_iter(0..clusters), Vec::from_iter(0..clusters));
    by_size.sort_by_key(|&at| sizes[at]);
    by_limit.sort_by_key(|&at| quota.limits(at));
    let mut order = vec![0; clusters];
    by_size.into_iter().zip(by_limit).for_each(|(old, new)| order[new] = old);
    found.reorder(&order);
}

/// Gives more centres to the clusters that are far too large.
pub fn reshare(
    clusters: &mut Clusters<impl Geometry>,
    quotas: &[Quota],
    generator: &mut Generator,
    exec: &Exec,
) -> Result<()> {
    for _ in 0..ROUNDS {
        let fill = |at: usize, rows: &[u32]| {
            let of = |quota: &Quota| {
                rows.iter().map(|&row| quota.mass(row as usize)).sum::<i64>() as f64
                    / quota.upper[at] as f64
            };
            quotas.iter().map(of).fold(0.0, f64::max)
        };
        let members = &clusters.members;
        let fills = Vec::from_iter(members.iter().enumerate().map(|(at, rows)| fill(at, rows)));
        // A centre without rows is free, so any cluster that is too large may have it.
        let overfull = if members.iter().any(Vec::is_empty) { 1.0 } else { OVERFULL };
        // Each further centre goes where a cluster's parts would be fullest without it.
        let mut needy = Vec::new();
        for (at, own) in fills.iter().enumerate() {
            let parts =
                (1..members[at].len()).take_while(|&parts| own - (parts - 1) as f64 > overfull);
            needy.extend(parts.map(|parts| (own / parts as f64, at)));
        }
        needy.sort_by(|a, b| b.0.total_cmp(&a.0));
        let needy = Vec::from_iter(needy.into_iter().map(|own| own.1));
        if needy.is_empty() {
            break;
        }
        let mut merges = clusters.merges(exec)?;
        merges.retain(|own| {
            let freed = &members[own.freed];
            freed.is_empty() || fills[own.kept] + fill(own.kept, freed) < overfull
        });
        if clusters.relocate(&needy, merges, generator, exec)?.is_empty() {
            break;
        }
    }
    Ok(())
}

/// Starts from the prices that would share out the rows if they were the centres' own, but shifted
/// and stretched, if they give a higher bound than prices of 0, which are slow to move many rows.
pub fn guess_prices(
    assignment: &mut Assignment<impl Geometry>,
    centers: &Points,
    exec: &Exec,
) -> Result<()> {
    let (geometry, last) = (assignment.geometry, assignment.transports.len() - 1);
    let (data, quota) = (geometry.data(), assignment.transports[last].quota);
    let rows = data.select(data.live().step_by(data.live_rows().div_ceil(PROBES)));
    // The points' mean, and their mean cost to it.
    let moments = |points: &Points, weights: &[f64]| {
        let (total, mut mean) = (weights.iter().sum::<f64>(), vec![0.0; points.columns()]);
        for (point, weight) in points.iter().zip(weights) {
            mean.iter_mut().zip(point).for_each(|(sum, value)| *sum += value * (weight / total));
        }
        let costs =
            points.iter().zip(weights).map(|(own, weight)| geometry.cost(own, &mean) * weight);
        let spread = costs.sum::<f64>() / total;
        (mean, spread)
    };
    let (of_rows, row_spread) = moments(&rows, &vec![1.0; rows.len()]);
    let rooms = Vec::from_iter(quota.upper.iter().map(|&room| room.max(1) as f64));
    let (of_centers, center_spread) = moments(centers, &rooms);
    let ratio = row_spread / center_spread;
    let stretch = if geometry.degree() == 2.0 { ratio.sqrt() } else { ratio.min(1.0) };
    let price = |own| stretch * geometry.cost(own, &of_centers) - geometry.cost(own, &of_rows);
    let prices = Vec::from_iter(centers.iter().map(price));
    if !prices.iter().all(|price| price.is_finite()) {
        return Ok(());
    }
    // Upper limits take prices of at least 0, and lower ones prices of at most 0.
    let least = prices.iter().copied().fold(f64::INFINITY, f64::min);
    let largest = prices.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let offsets =
        [least].into_iter().chain(quota.lower.iter().any(|&own| own > 0).then_some(largest));
    let mut best = (assignment.bound(centers, exec)?, vec![0.0; prices.len()]);
    for offset in offsets {
        let allowed = |(price, &lower): (&f64, &i64)| match lower {
            0 => (price - offset).max(0.0),
            _ => price - offset,
        };
        assignment.transports[last].prices = prices.iter().zip(&quota.lower).map(allowed).collect();
        let bound = assignment.bound(centers, exec)?;
        if bound > best.0 {
            best = (bound, assignment.transports[last].prices.clone());
        }
    }
    assignment.transports[last].prices = best.1;
    Ok(())
}

/// Whether [`cut`] gives a better start than these labels: in one column, or where heavy tails have
/// put most rows in a few clusters.
pub fn is_better_cut(labels: &[u32], data: &Dataset, quota: &Quota) -> bool {
    let (sizes, is_tight) = (quota.sizes(labels), quota.tight_limits(data.rows()).is_some());
    let starved = sizes.iter().zip(&quota.lower).filter(|&(size, least)| 2 * size < *least).count();
    let is_far = quota.misplaced(&sizes) > MOST_MISPLACED;
    let is_starved = starved > FEW_CLUSTERS && starved as f64 > MOST_STARVED * sizes.len() as f64;
    data.columns() <= ORDERED_COLUMNS && (is_starved || is_tight && (is_far || data.columns() == 1))
}

/// Labels that share out the mass as the limits do, by cuts across the columns.
pub fn cut(
    data: &Dataset,
    quota: &Quota,
    column_factors: Option<&[f64]>,
    exec: &Exec,
) -> Result<Vec<u32>> {
    let shares = quota.tight_limits(data.rows()).unwrap_or(&quota.lower);
    let (mut points, mut labels) =
        (Points::zeros(data.rows(), data.columns()), vec![0; data.rows()]);
    data.live().for_each(|row| data.read(row, &mut points[row]));
    let mut order = Vec::from_iter(data.live().map(|row| (0.0, row as u32)));
    let mut cells = vec![(&mut order[..], 0..shares.len())];
    while let Some((rows, clusters)) = cells.pop() {
        exec.check_interrupt()?;
        if clusters.len() == 1 {
            rows.iter().for_each(|own| labels[own.1 as usize] = clusters.start as u32);
            continue;
        }
        project(rows, &points, column_factors.unwrap_or(&[1.0; ORDERED_COLUMNS]));
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let middle = clusters.start.midpoint(clusters.end);
        let (low, high) = (clusters.start..middle, middle..clusters.end);
        let share = |range: &Range<usize>| {
            shares[range.clone()].iter().map(|&own| own.max(1) as f64).sum::<f64>()
        };
        let masses = || rows.iter().map(|own| quota.mass(own.1 as usize) as f64);
        let mut left = masses().sum::<f64>() * share(&low) / share(&clusters);
        let count = masses()
            .take_while(|mass| {
                left -= mass;
                left >= -mass / 2.0
            })
            .count();
        let (first, second) = rows.split_at_mut(count.clamp(low.len(), rows.len() - high.len()));
        cells.extend([(first, low), (second, high)]);
    }
    Ok(labels)
}
