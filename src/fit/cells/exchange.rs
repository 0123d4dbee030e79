//! Moving centres over any distance: two neighbours merge, and a costly cluster splits.

use super::divide::divide;
use super::{Cluster, best_cost};
use crate::exec::cost_work;
use crate::fit::seeding::Generator;
use crate::geometry::MeanSpace;
use crate::kernel::{Row, exact, simd};
use crate::{Exec, Result};

/// Two clusters, and what merging them costs.
#[derive(Clone, Copy)]
pub struct Merge {
    pub price: f64,
    pair: [usize; 2],
}

/// A cluster's two halves, and what splitting it gains.
pub struct Split {
    pub gain: f64,
    at: usize,
    halves: [Cluster; 2],
}

/// Each cluster's cheapest merge within its neighbourhood, the cheapest first.
pub fn merges(
    space: MeanSpace,
    clusters: &[Cluster],
    neighbourhoods: &[Cluster],
    exec: &Exec,
) -> Result<Vec<Merge>> {
    let (kernel, curvature, factors) = (exec.kernel(), space.curvature(1.0), &space.units.factors);
    let pairs: usize = neighbourhoods.iter().map(|group| group.rows.len().pow(2) / 2).sum();
    let found = exec.map(pairs * cost_work(factors.len()), neighbourhoods.iter(), |group| {
        let members = &group.rows;
        let mut best = vec![Merge { price: f64::INFINITY, pair: [0; 2] }; members.len()];
        let costs = Vec::from_iter(members.iter().map(|&at| space.cost(&clusters[at as usize])));
        simd!(kernel, simd => for one in 1..members.len() {
            for other in 0..one {
                let pair = [members[one] as usize, members[other] as usize];
                let (a, b) = (&clusters[pair[0]], &clusters[pair[1]]);
                let square = exact::squared_distance(simd, Row::of(&a.mean), &b.mean, factors);
                let cost = best_cost(curvature, a.weight + b.weight, joint_scatter(a, b, square));
                let price = cost - costs[one] - costs[other];
                for own in [one, other] {
                    if price < best[own].price {
                        best[own] = Merge { price, pair };
                    }
                }
            }
        });
        best
    })?;
    let mut merges =
        Vec::from_iter(found.into_iter().flatten().filter(|merge| merge.price.is_finite()));
    merges.sort_by(|a, b| a.price.total_cmp(&b.price));
    Ok(merges)
}

/// The splits of the `count` costliest clusters, the best first.
pub fn splits(
    space: MeanSpace,
    clusters: &[Cluster],
    count: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Vec<Split>> {
    let mut tried = Vec::from_iter((0..clusters.len()).filter(|&at| clusters[at].scatter > 0.0));
    tried.sort_by(|&a, &b| clusters[b].scatter.total_cmp(&clusters[a].scatter));
    tried.truncate(count);
    let orders = Vec::from_iter(tried.iter().map(|&at| (&clusters[at], 2)));
    let halves = divide(space, &orders, generator, exec)?;
    let mut splits = Vec::from_iter(tried.into_iter().zip(halves).filter_map(|(at, halves)| {
        let gain = space.cost(&clusters[at]) - space.total_cost(&halves);
        Some(Split { gain, at, halves: halves.try_into().ok()? })
    }));
    splits.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    Ok(splits)
}

/// Pairs the best splits with the cheapest merges, while the gain exceeds the discounted price.
pub fn apply(
    space: MeanSpace,
    clusters: &mut [Cluster],
    splits: Vec<Split>,
    merges: &[Merge],
    discount: f64,
    exec: &Exec,
) {
    let (mut is_used, mut merges) = (vec![false; clusters.len()], merges.iter());
    for Split { gain, at, halves: [one, other] } in splits {
        if std::mem::replace(&mut is_used[at], true) {
            continue;
        }
        let merge = merges.find(|merge| merge.pair.iter().all(|&at| !is_used[at]));
        let Some(&Merge { pair: [kept, freed], .. }) =
            merge.filter(|merge| discount * merge.price < gain)
        else {
            break;
        };
        (is_used[kept], is_used[freed], clusters[at]) = (true, true, one);
        let gone = std::mem::replace(&mut clusters[freed], other);
        let kept = &mut clusters[kept];
        let square = space.units.squared_distance(exec.kernel(), &kept.mean, &gone.mean);
        kept.scatter = joint_scatter(kept, &gone, square);
        kept.weight += gone.weight;
        let share = gone.weight / kept.weight;
        kept.mean.iter_mut().zip(gone.mean).for_each(|(x, y)| *x += share * (y - *x));
        kept.rows.extend(gone.rows);
        kept.costs.clear();
    }
}

/// Ward's formula, for clusters whose means are this squared distance apart.
#[inline(always)]
fn joint_scatter(a: &Cluster, b: &Cluster, square: f64) -> f64 {
    a.scatter + b.scatter + a.weight * (b.weight / (a.weight + b.weight)) * square
}
