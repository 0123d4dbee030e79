//! Moving centres over any distance: two neighbours merge, and a costly cluster splits.

use std::sync::Arc;

use super::cell::{Cell, Parts};
use super::divide::divide;
use super::{Cluster, Clusters, best_cost};
use crate::exec::cost_work;
use crate::fit::seeding::Generator;
use crate::fit::split_merge::{
    Merge, SPLIT_POWER, disjoint, draw_clusters, joint_weight, merge_center, suspects,
};
use crate::geometry::MeanSpace;
use crate::{Exec, Result};

/// One in this many clusters is drawn for a split.
const DRAWN: usize = 8;
/// This many times the square root of their number are searched for an outlying group.
const SUSPECTS: f64 = 2.0;

/// A split, and the merge that frees a centre for it.
pub struct Exchange {
    pub split: usize,
    pub gain: f64,
    halves: Clusters,
    pub merge: Merge,
}

/// The splits of some costly clusters, the best first, each with the cheapest merge left.
/// `means` has the clusters' means as rows, and merges are sought within each of the `groups`.
pub fn exchanges(
    (space, means): (MeanSpace, MeanSpace),
    clusters: &[Arc<Cluster>],
    groups: &[Vec<u32>],
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Vec<Exchange>> {
    let (kernel, work) = (exec.kernel(), 16 * clusters.len() * cost_work(space.data.columns()));
    let merges = exec.map(work, groups.iter(), |group| {
        // Hartigan's price for a mean that has its cluster's weight is Ward's price for a merge.
        let members = Vec::from_iter(group.iter().map(|&at| &*clusters[at as usize]));
        let cell = Cell::of(means, &members, kernel)?;
        let (mut block, codes) = cell.encode(group, |at| members[at].weight);
        block.labels = (0..group.len() as u32).collect();
        let rivals = cell.border(&cell.panels(), &mut block, &codes, 1.0).rivals;
        let pairs = rivals
            .into_iter()
            .enumerate()
            .flat_map(|(own, rivals)| rivals.map(|rival| (own, rival as usize)));
        Ok(Vec::from_iter(pairs.filter(|(own, rival)| own != rival).map(|(own, rival)| {
            let (a, b) = (members[own], members[rival]);
            let cost = best_cost(
                space.curvature(1.0),
                a.weight + b.weight,
                joint_scatter(space, a, b, kernel),
            );
            let price = cost - space.cost(a) - space.cost(b);
            Merge { kept: group[rival] as usize, freed: group[own] as usize, price }
        })))
    })?;
    let merges = merges.into_iter().collect::<Result<Vec<_>>>()?.concat();
    let (scatters, weights): (Vec<_>, Vec<_>) =
        clusters.iter().map(|own| (own.scatter, own.weight)).unzip();
    let mut tried =
        draw_clusters(&scatters, clusters.len().div_ceil(DRAWN), SPLIT_POWER, generator);
    let mut orders = Vec::from_iter(tried.iter().map(|&at| (&*clusters[at], Parts::Drawn(2))));
    for at in suspects(&scatters, &weights, (SUSPECTS * (clusters.len() as f64).sqrt()) as usize) {
        tried.push(at);
        orders.push((&clusters[at], Parts::Outlying));
    }
    let halved = tried.iter().zip(divide(space, &orders, generator, exec)?);
    let mut splits =
        Vec::from_iter(halved.filter(|(_, halves)| halves.len() == 2).map(|(&at, halves)| {
            (at, space.cost(&clusters[at]) - space.total_cost(&halves), halves)
        }));
    splits.sort_by(|a, b| b.1.total_cmp(&a.1));
    // A cluster whose own split comes later in the order may still merge.
    let is_taken = vec![std::cell::Cell::new(false); clusters.len()];
    let splits = splits.into_iter().filter(|split| !is_taken[split.0].replace(true));
    let merges = disjoint(merges, &is_taken);
    let exchange = |((split, gain, halves), merge)| Exchange { split, gain, halves, merge };
    Ok(splits.zip(merges).map(exchange).collect())
}

impl Exchange {
    pub fn apply(self, space: MeanSpace, clusters: &mut [Arc<Cluster>], exec: &Exec) {
        let Self { split, halves, merge: Merge { kept, freed, .. }, .. } = self;
        clusters[split] = Arc::clone(&halves[0]);
        let gone = std::mem::replace(&mut clusters[freed], Arc::clone(&halves[1]));
        let kept = Arc::make_mut(&mut clusters[kept]);
        kept.scatter = joint_scatter(space, kept, &gone, exec.kernel());
        merge_center(&mut kept.mean, &gone.mean, [kept.weight, gone.weight]);
        kept.weight += gone.weight;
        kept.rows.extend(&gone.rows);
        kept.costs.clear();
    }
}

/// Ward's formula.
fn joint_scatter(space: MeanSpace, a: &Cluster, b: &Cluster, kernel: crate::Kernel) -> f64 {
    let square = space.units.squared_distance(kernel, &a.mean, &b.mean);
    a.scatter + b.scatter + joint_weight(a.weight, b.weight, 2.0) * square
}
