//! Removing overflow by moving and exchanging whole rows between neighbouring clusters.
//!
//! Each cluster's overflow has a penalty, which grows whenever no move helps (Yagiura, Ibaraki and
//! Glover, "An ejection chain approach for the generalized assignment problem", 2004). Overflow so
//! drifts to where there is room.

use std::collections::BTreeMap;
use std::ops::Range;

use rand::{RngExt, SeedableRng};

use crate::fit::seeding::Generator;
use crate::geometry::priced::{Query, Rival};
use crate::methods::balanced::quota::Quota;
use crate::methods::balanced::transport::Transport;
use crate::{Exec, Result};

/// The most moves that are weighed, for each cluster.
const MOVES_PER_CLUSTER: usize = 1 << 21;
/// Likewise for each row, so that a small problem stays quick.
const MOVES_PER_ROW: usize = 1 << 15;
/// A penalty starts this share of the largest price above its cluster's price. It then grows by
/// this factor, as often as it takes for some move to pay.
const FIRST_PENALTY: f64 = 0.01;
const PENALTY_GROWTH: f64 = 1.4;
const MOST_STEP: f64 = 100.0;
const MOST_GROWTH: f64 = 1e100;
/// An oscillation weighs at most this many moves, which takes some tenths of a second, and this
/// share of them in one swing. It ends sooner after this many swings without a gain.
const OSCILLATION_MOVES: usize = 1 << 26;
const SWING_SHARE: usize = 16;
const IDLE_SWINGS: usize = 100;

/// A cluster that a row could be in.
#[derive(Clone, Copy)]
struct Seat {
    cluster: usize,
    /// Both relative to the row's other seats: its weighted cost, and its surplus under the prices.
    cost: f64,
    surplus: f64,
}

/// One row's move between two clusters.
#[derive(Clone, Copy)]
struct Shift {
    row: usize,
    mass: i64,
    cost: f64,
    surplus: f64,
}

/// For each neighbour of a cluster, the rows nearest the border that could leave for it, and come
/// from it.
type Borders = BTreeMap<usize, [Vec<Shift>; 2]>;

/// A row that leaves a cluster for another, and perhaps one that comes back.
struct Move {
    other: usize,
    leaves: Shift,
    returns: Option<Shift>,
}

pub struct Packing<'p> {
    loads: &'p Transport<'p>,
    sizes: Option<(&'p Quota, Vec<i64>)>,
    pub labels: Vec<u32>,
    /// By how much each cluster is over its capacity.
    overflows: Vec<i64>,
    seats: Vec<Seat>,
    /// For each cluster, the rows that have a seat in it, each with all its seats.
    claimants: Vec<Vec<(usize, Range<usize>)>>,
    /// How many rows on either side of a border may be exchanged.
    width: usize,
    moves_left: usize,
    /// What the moves so far have added to the cost.
    cost: f64,
}

impl<'p> Packing<'p> {
    pub fn new(transports: &'p [Transport<'p>], labels: &[u32], width: usize) -> Self {
        let (loads, clusters) = (&transports[0], transports[0].prices.len());
        let masses = loads.quota.sizes(labels).into_iter();
        Self {
            loads,
            sizes: transports.get(1).map(|own| (own.quota, own.quota.sizes(labels))),
            labels: labels.to_vec(),
            overflows: masses.zip(&loads.quota.upper).map(|(mass, most)| mass - most).collect(),
            seats: Vec::new(),
            claimants: vec![Vec::new(); clusters],
            width,
            cost: 0.0,
            moves_left: (MOVES_PER_CLUSTER * clusters.max(4)).min(MOVES_PER_ROW * labels.len())
                + 256 * labels.len(),
        }
    }

    /// Lists a row, whose cheapest centre under the query's prices is `cheapest`.
    pub fn enter(&mut self, query: &Query, weight: f64, cheapest: u32, rivals: &[Rival]) {
        let (row, first) = (rivals[0].row as usize, self.seats.len());
        if self.loads.quota.mass(row) == 0 {
            return;
        }
        let seats =
            rivals.iter().map(|rival| (rival.center, rival.surplus)).chain([(cheapest, 0.0)]);
        self.seats.extend(seats.map(|(cluster, surplus)| {
            let prices: f64 =
                query.pricings().map(|own| own.rate(row) * own.prices[cluster as usize]).sum();
            Seat {
                cluster: cluster as usize,
                cost: weight * (query.pricing.rate(row) * surplus - prices),
                surplus,
            }
        }));
        for seat in &self.seats[first..] {
            self.claimants[seat.cluster].push((row, first..self.seats.len()));
        }
    }

    /// Returns whether it succeeded.
    pub fn remove_overflow(&mut self, exec: &Exec) -> Result<bool> {
        let (prices, unit, typical) =
            (&self.loads.prices, self.loads.quota.unit, self.typical_price());
        let mut growths = vec![FIRST_PENALTY; prices.len()];
        while self.overflows.iter().any(|&overflow| overflow > 0) {
            for cluster in 0..prices.len() {
                if self.overflows[cluster] <= 0 {
                    continue;
                }
                exec.check_interrupt()?;
                let (borders, limit) = (self.borders(cluster), growths[cluster] * MOST_STEP);
                if self.moves_left == 0 || limit > MOST_GROWTH {
                    return Ok(false);
                }
                while growths[cluster] < limit
                    && !self
                        .step(cluster, &borders, |at| (prices[at] + growths[at] * typical) / unit)
                {
                    growths[cluster] *= PENALTY_GROWTH;
                }
            }
        }
        Ok(true)
    }

    /// Makes the moves that lower the cost and cause no overflow.
    pub fn improve(&mut self, exec: &Exec) -> Result<()> {
        self.moves_left = self.moves_left.max(MOVES_PER_CLUSTER);
        self.descend(exec)
    }

    /// From labels without overflow, the cheapest that it finds by swings into overflow and back.
    pub fn oscillate(mut self, exec: &Exec) -> Result<Vec<u32>> {
        let (prices, unit, typical) =
            (&self.loads.prices, self.loads.quota.unit, self.typical_price());
        let (mut generator, mut left, mut idle) =
            (Generator::seed_from_u64(0), OSCILLATION_MOVES, 0);
        let state =
            |own: &Self| (own.labels.clone(), own.overflows.clone(), own.sizes.clone(), own.cost);
        let mut best = state(&self);
        while left > 0 && idle < IDLE_SWINGS {
            self.moves_left = OSCILLATION_MOVES / SWING_SHARE;
            for _ in 0..generator.random_range(1..=8) {
                let cluster = generator.random_range(0..prices.len() as u32) as usize;
                let (borders, share) = (self.borders(cluster), generator.random::<f64>());
                self.step(cluster, &borders, |at| {
                    share * (prices[at] + FIRST_PENALTY * typical) / unit
                });
            }
            let is_packed = self.remove_overflow(exec)?;
            if is_packed {
                self.descend(exec)?;
            }
            left = left.saturating_sub(
                OSCILLATION_MOVES / SWING_SHARE - self.moves_left + self.labels.len(),
            );
            if is_packed && self.cost < best.3 - 1e-9 * typical {
                (best, idle) = (state(&self), 0);
            } else {
                ((self.labels, self.overflows, self.sizes, self.cost), idle) =
                    (best.clone(), idle + 1);
            }
        }
        Ok(best.0)
    }

    fn typical_price(&self) -> f64 {
        match self.loads.prices.iter().copied().fold(0.0, f64::max) {
            0.0 => self.seats.iter().map(|seat| seat.surplus).fold(1.0, f64::max),
            largest => largest,
        }
    }

    fn descend(&mut self, exec: &Exec) -> Result<()> {
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for cluster in 0..self.overflows.len() {
                while self.moves_left > 0 {
                    exec.check_interrupt()?;
                    let borders = self.borders(cluster);
                    if !self.step(cluster, &borders, |_| f64::INFINITY) {
                        break;
                    }
                    has_moved = true;
                }
            }
        }
        Ok(())
    }

    /// Makes the best move out of a cluster, if that lowers the cost plus the penalties for each
    /// unit of overflow.
    fn step(&mut self, cluster: usize, borders: &Borders, penalty: impl Fn(usize) -> f64) -> bool {
        let (mut best, mut weighed) = (None, 64);
        for (&other, [leavers, returners]) in borders {
            let may_shift = self.sizes.as_ref().is_none_or(|(quota, sizes)| {
                sizes[cluster] > quota.lower[cluster] && sizes[other] < quota.upper[other]
            });
            let ends = [cluster, other].map(|at| (self.overflows[at], penalty(at)));
            weighed += leavers.len() * (returners.len() + 1);
            for &leaves in leavers {
                for returns in returners.iter().copied().map(Some).chain(may_shift.then_some(None))
                {
                    let (mass, cost) = returns.map_or((0, 0.0), |own| (own.mass, own.cost));
                    let mut change = leaves.cost + cost + 1e-12 * (leaves.cost.abs() + cost.abs());
                    for ((overflow, penalty), added) in
                        ends.into_iter().zip([mass - leaves.mass, leaves.mass - mass])
                    {
                        let more = (overflow + added).max(0) - overflow.max(0);
                        change += if more == 0 { 0.0 } else { penalty * more as f64 };
                    }
                    if change < best.as_ref().map_or(0.0, |(least, _)| *least) {
                        best = Some((change, Move { other, leaves, returns }));
                    }
                }
            }
        }
        self.moves_left = self.moves_left.saturating_sub(weighed);
        let Some((_, Move { other, leaves, returns })) = best else { return false };
        self.shift(leaves, cluster, other);
        returns.into_iter().for_each(|returns| self.shift(returns, other, cluster));
        true
    }

    fn borders(&mut self, cluster: usize) -> Borders {
        let mut borders = Borders::new();
        for (row, seats) in &self.claimants[cluster] {
            let (label, seats) = (self.labels[*row] as usize, &self.seats[seats.clone()]);
            let from =
                seats.iter().find(|seat| seat.cluster == label).expect("it has its label's seat");
            for to in seats.iter().filter(|to| (to.cluster == cluster) != (label == cluster)) {
                let (mass, cost, surplus) =
                    (self.loads.quota.mass(*row), to.cost - from.cost, to.surplus - from.surplus);
                let (other, side) = if label == cluster { (to.cluster, 0) } else { (label, 1) };
                borders.entry(other).or_default()[side].push(Shift {
                    row: *row,
                    mass,
                    cost,
                    surplus,
                });
            }
        }
        let listed: usize = borders.values().flatten().map(Vec::len).sum();
        self.moves_left = self.moves_left.saturating_sub(8 * listed + 256);
        for shifts in borders.values_mut().flatten().filter(|own| own.len() > self.width) {
            shifts.select_nth_unstable_by(self.width, |a, b| a.surplus.total_cmp(&b.surplus));
            shifts.truncate(self.width);
        }
        borders
    }

    fn shift(&mut self, Shift { row, mass, cost, .. }: Shift, from: usize, to: usize) {
        self.cost += cost;
        self.labels[row] = to as u32;
        self.overflows[from] -= mass;
        self.overflows[to] += mass;
        if let Some((_, sizes)) = &mut self.sizes {
            sizes[from] -= 1;
            sizes[to] += 1;
        }
    }
}
