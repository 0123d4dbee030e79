//! Choosing clusters to split, and freeing centres for that by the cheapest merges.
//!
//! The price of a merge is Ward's: the cost between the two centres, times ab / (a + b) of their
//! weights. For means that is exactly the rise in the objective, with no pass over the rows. Costs
//! of another degree get the price of merging two points of those weights.

use std::cell::Cell;

use rand::RngExt;

use super::seeding::Generator;
use crate::exec::cost_work;
use crate::geometry::CostFunction;
use crate::kernel::Points;
use crate::{Exec, Result};

/// A cluster is offered merges with this many others.
pub const PARTNERS: usize = 3;
/// Clusters to split are drawn in proportion to this power of their cost. Always taking the
/// costliest would starve regions of few dimensions, where a split saves more of a cost.
pub const SPLIT_POWER: f64 = 1.5;

/// Of the clusters that have a cost, those with the lowest keys.
pub fn first_by(costs: &[f64], count: usize, key: &mut dyn FnMut(usize) -> f64) -> Vec<usize> {
    let costly = (0..costs.len()).filter(|&cluster| costs[cluster] > 0.0);
    let mut keyed = Vec::from_iter(costly.map(|cluster| (key(cluster), cluster)));
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().take(count).map(|(_, cluster)| cluster).collect()
}

/// The costliest clusters and the widest, which are the likeliest to hold two groups.
pub fn suspects(costs: &[f64], weights: &[f64], count: usize) -> Vec<usize> {
    let mut found = first_by(costs, count.div_ceil(2), &mut |at| -costs[at]);
    found.extend(first_by(costs, count / 2, &mut |at| -costs[at] / weights[at]));
    found.sort_unstable();
    found.dedup();
    found
}

/// Clusters drawn without replacement, in proportion to a power of their cost.
pub fn draw_clusters(
    costs: &[f64],
    count: usize,
    power: f64,
    generator: &mut Generator,
) -> Vec<usize> {
    let total: f64 = costs.iter().sum();
    first_by(costs, count, &mut |cluster| {
        let wait = -(1.0 - generator.random::<f64>()).ln();
        wait / (costs[cluster] / total).powf(power)
    })
}

/// Two clusters that could become one, and what that would add to the objective.
#[derive(Debug, Clone, Copy)]
pub struct Merge {
    pub kept: usize,
    pub freed: usize,
    pub price: f64,
}

fn sort_by_price(merges: &mut [Merge]) {
    merges.sort_by(|a, b| a.price.total_cmp(&b.price));
}

/// The cheapest merges first, without those that touch a cluster that is taken or merged already.
pub fn disjoint(mut merges: Vec<Merge>, is_taken: &[Cell<bool>]) -> impl Iterator<Item = Merge> {
    sort_by_price(&mut merges);
    merges.into_iter().filter(move |&Merge { kept, freed, .. }| {
        let is_free = !is_taken[kept].get() && !is_taken[freed].get();
        if is_free {
            is_taken[kept].set(true);
            is_taken[freed].set(true);
        }
        is_free
    })
}

/// The cheapest merges of cluster `freed` with those of a lower number.
pub fn merges_of(
    freed: usize,
    function: &impl CostFunction,
    centers: &Points,
    weights: &[f64],
) -> impl Iterator<Item = Merge> {
    let (mut costs, degree) = (vec![0.0; freed], function.degree());
    function.costs_between(&centers[freed], centers.as_slice(), &mut costs);
    let mut cheapest = [Merge { kept: freed, freed, price: f64::NAN }; PARTNERS];
    for (kept, cost) in costs.into_iter().enumerate() {
        let price = cost * joint_weight(weights[kept], weights[freed], degree);
        if kept < PARTNERS || price < cheapest[PARTNERS - 1].price {
            cheapest[PARTNERS - 1] = Merge { kept, freed, price };
            sort_by_price(&mut cheapest);
        }
    }
    cheapest.into_iter().filter(|merge| merge.kept != merge.freed)
}

/// Merges clusters until `keep` centres are left. Only the first clusters, those that have an entry
/// in `weights`, take part.
pub fn merge_down(
    function: &impl CostFunction,
    centers: &mut Points,
    mut weights: Vec<f64>,
    keep: usize,
    exec: &Exec,
) -> Result<()> {
    while centers.len() > keep {
        let count = weights.len();
        let work = count * count * cost_work(centers.columns()) / 2;
        let list = |freed| Vec::from_iter(merges_of(freed, function, centers, &weights));
        let is_taken = vec![Cell::new(false); count];
        let merges = disjoint(exec.map(work, 1..count, list)?.concat(), &is_taken);
        let mut gone = Vec::new();
        for Merge { kept, freed, .. } in merges.take(centers.len() - keep) {
            let leaving = centers[freed].to_vec();
            merge_center(&mut centers[kept], &leaving, [weights[kept], weights[freed]]);
            weights[kept] += weights[freed];
            gone.push(freed);
        }
        // Moving the last centres into the freed places keeps most labels as they are.
        weights.resize(centers.len(), 0.0);
        gone.sort_unstable();
        for &cluster in gone.iter().rev() {
            centers.swap_remove(cluster);
            weights.swap_remove(cluster);
        }
    }
    Ok(())
}

/// Moves the first of two centres to their weighted mean.
pub fn merge_center(kept: &mut [f64], freed: &[f64], weights: [f64; 2]) {
    let share = share(weights[1], weights[0]);
    kept.iter_mut().zip(freed).for_each(|(x, y)| *x += share * (y - *x));
}

/// What multiplies the cost between two centres in the price of their merge: the least of
/// a t^degree + b (1 - t)^degree, for their weights a and b.
pub fn joint_weight(a: f64, b: f64, degree: f64) -> f64 {
    match degree {
        2.0 => a * share(b, a),
        _ if degree == 1.0 || a.min(b) == 0.0 => a.min(b),
        _ => {
            let ratio = (a.min(b) / a.max(b)).powf((degree - 1.0).recip());
            a.min(b) * (1.0 + ratio).powf(1.0 - degree)
        }
    }
}

/// One weight's share of two.
fn share(one: f64, other: f64) -> f64 {
    one / (one + other).max(f64::MIN_POSITIVE)
}
