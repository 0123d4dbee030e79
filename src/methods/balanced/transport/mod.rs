//! The cheapest assignment of rows to centres within limits: a transportation problem.
//!
//! Its dual has one price for each cluster. If every row sits where its cost plus price is least,
//! and a price is positive only where the upper limit is reached and negative only at the lower,
//! then no assignment within the limits costs less.
//!
//! A round labels the rows by the last prices, lists the rivals of those near a border, and mends
//! the sizes by moving only those. The lists say nothing of prices far from the last, so each price
//! stays within a radius (Marsten, Hogan and Blankenship, "The boxstep method", 1975). The rows for
//! which prices have moved farther than their lists reach are labelled again in the next round,
//! until there are none.

mod lists;
mod margins;
mod network;
mod paths;
mod queues;
mod ties;

use self::margins::Margins;
use self::network::Network;
use self::paths::{Paths, Phase};
use self::ties::break_ties;
use super::quota::Quota;
use crate::exec::table_bytes;
use crate::geometry::priced::{Choices, Priced, Pricing, Query};
use crate::kernel::Points;
use crate::{Exec, Result};

/// A row's most rivals. Every few rounds they double, and from then on the reach doubles in each.
const RIVALS: usize = 3;
const ROUNDS_TO_DOUBLE: usize = 6;
/// From this round on, neither reach nor radii are bounded. So the rounds end at the latest when
/// every row lists every centre.
const UNBOUNDED_ROUND: usize = 48;
/// While a price moves one way, its radius is this many times its last change. In late rounds that
/// holds for any price, as one that swings would hold back all its neighbours.
const RADIUS_GROWTH: f64 = 3.0;
/// If the last prices have led this share of the mass astray after two rounds, no prices are a
/// better start. That happens when a centre among far outliers moves.
const MOST_ASTRAY: f64 = 0.75;
/// Split rows get this many phases for each cluster, and one for each row.
const PHASES_PER_CLUSTER: usize = 16;
/// That holds below this many rows for a cluster. A sample has more, and all rows need its prices.
const FEW_ROWS: usize = 32;
/// A rival in the lists and in the network.
const RIVAL_BYTES: usize = 128;
/// In the units of [`Exec::map`].
const CALL_WORK: usize = 200_000;
const RIVAL_WORK: usize = 3000;
const MOVE_WORK: usize = 7000;

/// How far a solution is to be trusted.
#[derive(Clone, Copy, PartialEq)]
pub enum Rigour {
    /// It keeps the limits, and is the cheapest among the listed rivals.
    Feasible,
    /// It is the cheapest of all, and the prices prove that.
    Proven,
}

/// The limits, and what one assignment leaves for the next.
#[derive(Clone)]
pub struct Transport<'q> {
    pub quota: &'q Quota,
    pub prices: Vec<f64>,
    /// See [`Query::reach`].
    pub reach: Vec<f64>,
    /// How far each price has lately had to move.
    pub radii: Vec<f64>,
    /// False if the last assignment ran out of work, as only one of split rows can.
    pub is_solved: bool,
}

/// The costs of one assignment.
pub struct Costs<'c> {
    pub geometry: &'c dyn Priced,
    pub rows: usize,
    pub centers: &'c Points,
    pub surcharge: Option<Pricing<'c>>,
}

/// The cheapest of these choices for each of k rows, such that no two share one of the first k
/// clusters. Each must list one more cluster, which has room for all.
pub fn cheapest_matching(mut choices: Choices, exec: &Exec) -> Result<Vec<u32>> {
    let count = choices.labels.len();
    let upper = Vec::from_iter((0..=count).map(|at| if at < count { 1 } else { count as i64 + 1 }));
    let quota = Quota { lower: vec![0; count + 1], upper, masses: None, rates: None, unit: 1.0 };
    let mut network = Network::new(&choices, quota.sizes(&choices.labels), &quota);
    let (mut prices, radii, mut phases) =
        (vec![0.0; count + 1], vec![f64::INFINITY; count + 1], usize::MAX);
    Paths::new(&mut network, &quota, &mut prices, &radii).mend(&mut phases, exec)?;
    network.labels().for_each(|(row, label)| choices.labels[row as usize] = label);
    Ok(choices.labels)
}

impl<'q> Transport<'q> {
    pub fn new(quota: &'q Quota) -> Self {
        let zeros = vec![0.0; quota.upper.len()];
        Self {
            quota,
            reach: vec![f64::INFINITY; zeros.len()],
            prices: zeros.clone(),
            radii: zeros,
            is_solved: false,
        }
    }

    pub fn pricing(&self) -> Pricing<'_> {
        Pricing { prices: &self.prices, rates: self.quota.rates.as_deref() }
    }

    pub fn query<'a>(&'a self, costs: &Costs<'a>) -> Query<'a> {
        let plain = Query::plain(costs.centers, self.pricing());
        Query { surcharge: costs.surcharge, reach: &self.reach, most: RIVALS, ..plain }
    }

    /// Labels the rows, and returns the work that it took. A row that is split between clusters
    /// gets the one that has most of it. `earlier` labels that keep the limits save rounds, if the
    /// centres have not moved far since.
    pub fn solve(
        &mut self,
        costs: &Costs,
        earlier: Option<&[u32]>,
        rigour: Rigour,
        exec: &Exec,
    ) -> Result<(Vec<u32>, usize)> {
        let (clusters, first_prices) = (self.prices.len(), self.prices.clone());
        let row_work = (clusters + 16) * (costs.centers.columns() + 4);
        let query = Query { earlier, ..self.query(costs) };
        let mut choices = costs.geometry.choices(&query, exec)?;
        let mut margins = (rigour == Rigour::Proven).then(|| Margins::new(&choices, &query));
        let (mut radii, mut last_rises) = (self.first_radii(&choices), vec![0.0; clusters]);
        let mut work = CALL_WORK + costs.rows * row_work;
        // Slivers of split rows can go round for ever. Such labels are only a guide to whole ones.
        let is_rationed = self.quota.heaviest() > 1 && costs.rows < FEW_ROWS * clusters;
        let mut phases =
            if is_rationed { PHASES_PER_CLUSTER * clusters + costs.rows } else { usize::MAX };
        self.is_solved = true;
        for round in 1.. {
            let sizes = self.quota.sizes(&choices.labels);
            if self.is_balanced(&sizes) && (round > 1 || rigour == Rigour::Feasible) {
                break;
            }
            if round == 3
                && first_prices.iter().any(|&price| price != 0.0)
                && self.quota.misplaced(&sizes) > MOST_ASTRAY
            {
                *self = Self::new(self.quota);
                return self
                    .solve(costs, None, rigour, exec)
                    .map(|(labels, more)| (labels, work + more));
            }
            exec.require(table_bytes(choices.rivals.len(), 1, RIVAL_BYTES))?;
            let mut network = Network::new(&choices, sizes, self.quota);
            Paths::new(&mut network, self.quota, &mut self.prices, &radii)
                .mend(&mut phases, exec)?;
            work += RIVAL_WORK * choices.rivals.len()
                + MOVE_WORK * network.traffic.iter().sum::<usize>();
            let is_balanced = self.is_balanced(&network.sizes);
            if is_balanced && rigour == Rigour::Proven {
                break_ties(&mut network, self.quota, &mut self.prices);
            }
            self.adapt_reach(&choices, &network.traffic, rigour, round > 1 || !is_balanced);
            let doubtful = match &mut margins {
                _ if !is_balanced => Vec::from_iter(0..costs.rows as u32),
                Some(margins) => margins.use_up(self, &choices.labels, &network.rises),
                None => Vec::new(),
            };
            network.labels().for_each(|(row, label)| choices.labels[row as usize] = label);
            if doubtful.is_empty() {
                break;
            }
            if phases == 0 || (round > UNBOUNDED_ROUND && self.quota.heaviest() > 1) {
                self.is_solved = false;
                break;
            }

            assert!(round < 4 * UNBOUNDED_ROUND, "the costs change between rounds");
            let (doublings, rises) = (round / ROUNDS_TO_DOUBLE, &network.rises);
            for cluster in 0..clusters {
                if round >= UNBOUNDED_ROUND {
                    (radii[cluster], self.reach[cluster]) = (f64::INFINITY, f64::INFINITY);
                } else if rises[cluster] * last_rises[cluster] >= 0.0 || doublings > 1 {
                    radii[cluster] = radii[cluster].max(RADIUS_GROWTH * rises[cluster].abs());
                }
                if doublings > 0 {
                    self.reach[cluster] *= 2.0;
                }
            }
            last_rises.clone_from(rises);
            let (rows, most) = (Some(&doubtful[..]), RIVALS << doublings.min(24));
            exec.require(table_bytes(doubtful.len(), most.min(clusters), 32))?;
            let query = Query { rows, most, earlier: Some(&choices.labels), ..self.query(costs) };
            let fresh = costs.geometry.choices(&query, exec)?;
            margins.iter_mut().for_each(|margins| margins.renew(&fresh, &query));
            lists::merge(&mut choices, &doubtful, fresh, network.rivals(), &radii);
            work += CALL_WORK + doubtful.len() * row_work;
        }
        for ((radius, price), first) in self.radii.iter_mut().zip(&self.prices).zip(first_prices) {
            *radius = (2.0 * (price - first).abs()).max(*radius / 2.0);
        }
        if rigour == Rigour::Proven {
            self.label_massless(costs, &mut choices.labels, exec)?;
        }
        Ok((choices.labels, work))
    }

    /// By how many typical rows each of these sizes is over the limit that binds at its price.
    pub fn excesses(&self, sizes: &[i64]) -> impl Iterator<Item = f64> {
        let Quota { lower, upper, unit, .. } = self.quota;
        let limit = |at: usize| if self.prices[at] > 0.0 { upper[at] } else { lower[at] };
        sizes.iter().enumerate().map(move |(at, size)| (size - limit(at)) as f64 / unit)
    }

    fn is_balanced(&self, sizes: &[i64]) -> bool {
        let fits =
            |phase: Phase, at: usize| phase.excess(self.quota, at, sizes[at], self.prices[at]) <= 0;
        (0..sizes.len()).all(|cluster| fits(Phase::Shed, cluster) && fits(Phase::Fill, cluster))
    }

    /// Rows without mass take no part in the flow, and get the labels of its last prices.
    fn label_massless(&self, costs: &Costs, labels: &mut [u32], exec: &Exec) -> Result<()> {
        let massless = (0..labels.len()).filter(|&row| self.quota.mass(row) == 0);
        let rows = Vec::from_iter(massless.map(|row| row as u32));
        if !rows.is_empty() {
            let query = Query { rows: Some(&rows), most: 0, ..self.query(costs) };
            let found = costs.geometry.choices(&query, exec)?.labels;
            rows.into_iter().zip(found).for_each(|(row, label)| labels[row as usize] = label);
        }
        Ok(())
    }
}
