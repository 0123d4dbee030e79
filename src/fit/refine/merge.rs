//! Removing centres by merging the clusters that are cheapest to merge.
//!
//! The price of a merge is Ward's: the cost between the two centres, times ab / (a + b) of their
//! weights. For means that is exactly the rise in the objective, with no pass over the rows. Costs
//! of another degree get the price of merging two points of those weights.

use crate::exec::{block_rows, cost_work, ranges};
use crate::geometry::CostFunction;
use crate::kernel::Points;
use crate::{Exec, Result};

/// A cluster's cheapest merge, as it stood after `made_at` merges.
#[derive(Debug, Clone, Copy)]
struct Pair {
    price: f64,
    partner: usize,
    made_at: usize,
}

struct Merger<'m, G> {
    function: &'m G,
    weights: Vec<f64>,
    /// The clusters that can still merge.
    open: Vec<usize>,
    merges: usize,
}

/// The price of merging the two clusters that are cheapest to merge.
pub fn cheapest_merge(
    function: &impl CostFunction,
    centers: &Points,
    weights: Vec<f64>,
    exec: &Exec,
) -> Result<f64> {
    let pairs = Merger::new(function, weights).pairs(centers, exec)?;
    Ok(pairs.iter().map(|pair| pair.price).fold(f64::INFINITY, f64::min))
}

/// Merges the cheapest pair again and again, until `keep` centres are left. Only the first
/// clusters, those that have an entry in `weights`, take part.
pub fn merge_down(
    function: &impl CostFunction,
    centers: &mut Points,
    weights: Vec<f64>,
    keep: usize,
    exec: &Exec,
) -> Result<()> {
    let mut merger = Merger::new(function, weights);
    let mut pairs = merger.pairs(centers, exec)?;
    let mut changed_at = vec![0; pairs.len()];
    let mut gone = Vec::new();
    while centers.len() - gone.len() > keep {
        exec.check_interrupt()?;
        let cheapest =
            merger.open.iter().min_by(|&&a, &&b| pairs[a].price.total_cmp(&pairs[b].price));
        let one = *cheapest.expect("more open clusters than merges");
        let Pair { partner, made_at, .. } = pairs[one];
        if changed_at[one].max(changed_at[partner]) > made_at {
            // Merges only raise Ward's prices, so a stale pair is updated only once it is cheapest.
            pairs[one] = merger.pair(centers, one);
        } else {
            merger.merge(centers, one.min(partner), one.max(partner));
            (changed_at[one], changed_at[partner]) = (merger.merges, merger.merges);
            gone.push(one.max(partner));
        }
    }
    // Moving the last centres into the freed places keeps most labels as they are.
    gone.sort_unstable();
    gone.into_iter().rev().for_each(|cluster| centers.swap_remove(cluster));
    Ok(())
}

impl<'m, G: CostFunction> Merger<'m, G> {
    fn new(function: &'m G, weights: Vec<f64>) -> Self {
        Self { function, open: (0..weights.len()).collect(), weights, merges: 0 }
    }

    fn pairs(&self, centers: &Points, exec: &Exec) -> Result<Vec<Pair>> {
        let count = self.weights.len();
        let work = count * cost_work(centers.columns());
        let blocks = ranges(count, block_rows(count, work).min(64));
        let pair_all = |block: std::ops::Range<usize>| {
            block.map(|one| self.pair(centers, one)).collect::<Vec<_>>()
        };
        Ok(exec.map(count * work, blocks, pair_all)?.concat())
    }

    fn pair(&self, centers: &Points, one: usize) -> Pair {
        let mut costs = vec![0.0; self.weights.len()];
        self.function.costs_between(&centers[one], centers, &mut costs);
        let degree = self.function.degree();
        let price = |other: usize| self.joint_weight(one, other, degree) * costs[other];
        let others = self.open.iter().filter(|&&other| other != one);
        let cheapest =
            others.map(|&other| (price(other), other)).min_by(|a, b| a.0.total_cmp(&b.0));
        let (price, partner) = cheapest.unwrap_or((f64::INFINITY, one));
        Pair { price, partner, made_at: self.merges }
    }

    fn merge(&mut self, centers: &mut Points, kept: usize, gone: usize) {
        let (share, leaving) = (self.share(gone, kept), centers[gone].to_vec());
        centers[kept].iter_mut().zip(leaving).for_each(|(x, y)| *x += share * (y - *x));
        self.weights[kept] += self.weights[gone];
        self.open.retain(|&cluster| cluster != gone);
        self.merges += 1;
    }

    /// The least of a t^degree + b (1 - t)^degree, for the weights a and b.
    fn joint_weight(&self, one: usize, other: usize, degree: f64) -> f64 {
        let (a, b) = (self.weights[one], self.weights[other]);
        match degree {
            2.0 => a * self.share(other, one),
            _ if degree == 1.0 || a.min(b) == 0.0 => a.min(b),
            _ => {
                let ratio = (a.min(b) / a.max(b)).powf((degree - 1.0).recip());
                a.min(b) * (1.0 + ratio).powf(1.0 - degree)
            }
        }
    }

    /// One cluster's share of the weight of two.
    fn share(&self, one: usize, other: usize) -> f64 {
        self.weights[one] / (self.weights[one] + self.weights[other]).max(f64::MIN_POSITIVE)
    }
}
