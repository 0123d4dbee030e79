//! Mending the clusters' sizes along shortest paths: the primal-dual method for minimum-cost flow.
//!
//! Every row always sits where its cost plus price is least. A phase finds, for all clusters at
//! once, the cheapest chain of moves to one that has room, and raises each price by that cost. The
//! chains then cost nothing, and those from overfull clusters are taken. Clusters that are too
//! small are filled by the mirror image: chains from those that can spare rows, and falling prices.
//!
//! A price may change only so far. A cluster whose price has got there takes any excess, or gives
//! any rows, and is left for the next round.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::network::{IN, Link, Network, OUT};
use super::queues::Move;
use crate::geometry::priced::ROUNDING;
use crate::methods::balanced::quota::Quota;
use crate::{Exec, Result};

/// A move costs nothing within this share of the changes of price, which have been rounded.
const NOISE: f64 = ROUNDING / 16.0;
/// Whole rows need under one phase each, unless they change during the call.
const PHASES_PER_ROW: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Shed,
    Fill,
}

impl Phase {
    /// What turns filling into shedding, as a factor of sizes and prices.
    pub fn sign(self) -> i64 {
        if self == Self::Shed { 1 } else { -1 }
    }

    /// The limit that a cluster must not pass in this direction, and whether there is a wider one.
    /// A price is positive only at the upper limit, and negative only at the lower.
    fn limit(self, quota: &Quota, cluster: usize, price: f64) -> (i64, bool) {
        let (lower, upper) = (quota.lower[cluster], quota.upper[cluster]);
        match self {
            Self::Shed => {
                if price < 0.0 {
                    (lower, lower < upper)
                } else {
                    (upper, false)
                }
            }
            Self::Fill => {
                if price > 0.0 {
                    (upper, lower < upper)
                } else {
                    (lower, false)
                }
            }
        }
    }

    /// By how much a cluster is past that limit; negative if it has room.
    pub fn excess(self, quota: &Quota, cluster: usize, size: i64, price: f64) -> i64 {
        self.sign() * (size - self.limit(quota, cluster, price).0)
    }
}

pub struct Paths<'p> {
    network: &'p mut Network,
    quota: &'p Quota,
    prices: &'p mut [f64],
    /// For shedding and for filling, how much farther each price may go.
    leeways: [Vec<f64>; 2],
    distances: Vec<f64>,
    /// Each cluster's first step, unless its path ends there.
    steps: Vec<Option<Link>>,
    /// Of equally cheap paths the shortest is taken. Otherwise slivers of split rows could go back
    /// and forth for very long (Edmonds and Karp, 1972).
    hops: Vec<u32>,
    queue: BinaryHeap<Reverse<(u64, u32, u32)>>,
    moves: Vec<Move>,
}

impl<'p> Paths<'p> {
    pub fn new(
        network: &'p mut Network,
        quota: &'p Quota,
        prices: &'p mut [f64],
        radii: &[f64],
    ) -> Self {
        let (distances, steps) = (vec![0.0; prices.len()], vec![None; prices.len()]);
        let (hops, leeways) = (vec![0; prices.len()], [radii.to_vec(), radii.to_vec()]);
        Self {
            network,
            quota,
            prices,
            leeways,
            distances,
            steps,
            hops,
            queue: BinaryHeap::new(),
            moves: Vec::new(),
        }
    }

    /// Moves rows and prices until the sizes keep their limits, nothing more can be done, or no
    /// `phases` are left.
    pub fn mend(mut self, phases: &mut usize, exec: &Exec) -> Result<()> {
        let (most, mut idle) =
            (PHASES_PER_ROW * (self.network.listed_rows() + self.prices.len()), 0);
        for phase in [Phase::Shed, Phase::Fill].into_iter().cycle().take(most.min(*phases)) {
            exec.check_interrupt()?;
            *phases -= 1;
            let reached = self.search(phase);
            reached.iter().for_each(|&cluster| self.serve(phase, cluster));
            idle = if reached.is_empty() { idle + 1 } else { 0 };
            if idle == 2 {
                break;
            }
        }
        Ok(())
    }

    fn excess(&self, phase: Phase, cluster: usize) -> i64 {
        if self.leeways[phase as usize][cluster] == 0.0 {
            return -i64::MAX;
        }
        phase.excess(self.quota, cluster, self.network.sizes[cluster], self.prices[cluster])
    }

    /// Dijkstra's search from the clusters that have room, and the change of prices that follows.
    /// Returns the clusters with an excess that it reached.
    fn search(&mut self, phase: Phase) -> Vec<usize> {
        let (clusters, sign) = (self.prices.len(), phase.sign() as f64);
        let mut left = (0..clusters).filter(|&cluster| self.excess(phase, cluster) > 0).count();
        let (mut reached, mut farthest) = (Vec::with_capacity(left), 0.0);
        if left == 0 {
            return reached;
        }
        let (mut open, mut ends, side) =
            (Vec::new(), Vec::new(), if phase == Phase::Shed { IN } else { OUT });
        self.steps.fill(None);
        self.hops.fill(0);
        self.queue.clear();
        for cluster in 0..clusters {
            if self.excess(phase, cluster) < 0 {
                self.distances[cluster] = 0.0;
                open.push(cluster);
                continue;
            }
            // It has room once its price has returned to 0, or may go no farther.
            let (price, leeway) = (self.prices[cluster], self.leeways[phase as usize][cluster]);
            let has_wider_limit = phase.limit(self.quota, cluster, price).1;
            self.distances[cluster] =
                if has_wider_limit { price.abs().min(leeway) } else { leeway };
            if self.distances[cluster] < f64::INFINITY {
                ends.push(Reverse((self.distances[cluster].to_bits(), 0, cluster as u32)));
            }
        }
        open.into_iter().for_each(|cluster| self.relax(side, sign, cluster));
        self.queue.extend(ends.into_iter().filter(|own| self.hops[own.0.2 as usize] == 0));
        // Distances are not negative, so they order as their bits do.
        while left > 0
            && let Some(Reverse((bits, hops, cluster))) = self.queue.pop()
        {
            let cluster = cluster as usize;
            if (bits, hops) == (self.distances[cluster].to_bits(), self.hops[cluster]) {
                if self.excess(phase, cluster) > 0 {
                    (left, farthest) = (left - 1, self.distances[cluster]);
                    reached.push(cluster);
                }
                self.relax(side, sign, cluster);
            }
        }
        for (cluster, distance) in self.distances.iter().enumerate() {
            let change = distance.min(farthest);
            self.prices[cluster] += sign * change;
            self.network.rises[cluster] += sign * change;
            self.leeways[phase as usize][cluster] -= change;
            self.leeways[1 - phase as usize][cluster] += change;
        }
        reached
    }

    #[inline]
    fn relax(&mut self, side: usize, sign: f64, cluster: usize) {
        let (rises, distance) = (&self.network.rises, self.distances[cluster]);
        let hops = self.hops[cluster] + 1;
        for link in &self.network.links[side][cluster] {
            let other = link.other as usize;
            let cost = link.cost + sign * (rises[cluster] - rises[other]);
            let through = distance
                + if cost > NOISE * (rises[cluster].abs() + rises[other].abs()) {
                    cost
                } else {
                    0.0
                };
            if through <= self.distances[other]
                && (through < self.distances[other] || hops < self.hops[other])
            {
                (self.distances[other], self.hops[other]) = (through, hops);
                self.steps[other] = Some(Link { other: cluster as u32, ..*link });
                self.queue.push(Reverse((through.abs().to_bits(), hops, link.other)));
            }
        }
    }

    /// Takes a cluster's path for as long as it costs nothing. Other paths may have used it up.
    fn serve(&mut self, phase: Phase, cluster: usize) {
        loop {
            let mut end = cluster;
            while let Some(step) = self.steps[end] {
                if self.network.cost(step.arc) > step.cost {
                    return;
                }
                end = step.other as usize;
            }
            let mass = self.excess(phase, cluster).min(-self.excess(phase, end));
            if mass <= 0 {
                return;
            }
            let path =
                std::iter::successors(self.steps[cluster], |step| self.steps[step.other as usize]);
            self.moves.clear();
            for step in path {
                // Costs show that an arc is used up, unless the rows have changed to NaN meanwhile.
                let Some(own) = self.network.top(step.arc) else { return };
                self.moves.push(own);
            }
            self.network.shift(&mut self.moves, mass);
        }
    }
}
