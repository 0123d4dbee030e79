//! Labels when each centre has a price: a row takes the centre of least cost plus price.
//!
//! Besides its label, a row near a border gets its *rivals*, the centres that it could take for
//! little more. Both are defined by exact costs, so they are the same on every kernel path.

mod screened;

use std::borrow::Cow;

pub use self::screened::{Estimates, Screen, screened};
use crate::kernel::{Points, power_of_two};
use crate::{Exec, Result};

/// Priced costs count as equal within this share of the costs and prices in them. A price is the
/// sum of many steps, each of which was rounded.
pub const ROUNDING: f64 = power_of_two(-44);

/// A geometry that can label rows under prices.
pub trait Priced: Sync {
    fn choices(&self, query: &Query, exec: &Exec) -> Result<Choices>;
}

/// A price for each centre, in the unit of the costs.
#[derive(Clone, Copy)]
pub struct Pricing<'t> {
    pub prices: &'t [f64],
    /// What each row multiplies the prices by, if not 1.
    pub rates: Option<&'t [f64]>,
}

impl Pricing<'_> {
    #[inline(always)]
    pub fn rate(&self, row: usize) -> f64 {
        self.rates.map_or(1.0, |rates| rates[row])
    }
}

#[derive(Clone, Copy)]
pub struct Query<'q> {
    pub centers: &'q Points,
    pub pricing: Pricing<'q>,
    /// The prices of a second limit, which count as part of the cost.
    pub surcharge: Option<Pricing<'q>>,
    /// The rows to label, if not all.
    pub rows: Option<&'q [u32]>,
    /// For each label, the largest surplus of a rival.
    pub reach: &'q [f64],
    /// The most rivals of a row, apart from its earlier label.
    pub most: usize,
    /// Every row's earlier label. A row keeps it in a tie, and otherwise has it as a rival.
    pub earlier: Option<&'q [u32]>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rival {
    pub row: u32,
    pub center: u32,
    /// By how much the price of the row's label would have to rise for the row to prefer it.
    pub surplus: f64,
}

#[derive(Debug, Default, PartialEq)]
pub struct Choices {
    /// One for each row of the query. Other ties go to the lowest index.
    pub labels: Vec<u32>,
    /// Row by row, the cheapest first.
    pub rivals: Vec<Rival>,
}

impl Choices {
    /// The rivals of each row that has some.
    pub fn by_row(&self) -> impl Iterator<Item = &[Rival]> {
        self.rivals.chunk_by(|one, other| one.row == other.row)
    }
}

impl<'q> Query<'q> {
    /// Asks for the labels alone.
    pub fn plain(centers: &'q Points, pricing: Pricing<'q>) -> Self {
        Self { centers, pricing, surcharge: None, rows: None, reach: &[], most: 0, earlier: None }
    }

    pub fn pricings(&self) -> impl Iterator<Item = Pricing<'q>> {
        [Some(self.pricing), self.surcharge].into_iter().flatten()
    }

    /// The rows at these positions among those of the query.
    pub fn rows_at(&self, positions: std::ops::Range<usize>) -> Cow<'q, [u32]> {
        match self.rows {
            Some(rows) => rows[positions].into(),
            None => positions.map(|row| row as u32).collect(),
        }
    }
}

/// A query, with prices from which the least is taken off. No label changes by that, and the
/// screens' error bounds need sums of terms that are not negative.
pub struct Judge<'q> {
    pub query: &'q Query<'q>,
    pub prices: Vec<Vec<f64>>,
}

impl<'q> Judge<'q> {
    pub fn new(query: &'q Query<'q>) -> Self {
        let above_least = |Pricing { prices, .. }: Pricing| {
            let least = prices.iter().copied().fold(f64::INFINITY, f64::min);
            Vec::from_iter(prices.iter().map(|price| price - least))
        };
        Self { query, prices: query.pricings().map(above_least).collect() }
    }

    #[inline(always)]
    pub fn priced(&self, row: u32, center: u32, cost: f64) -> f64 {
        let (row, center) = (row as usize, center as usize);
        let priced = cost + self.query.pricing.rate(row) * self.prices[0][center];
        self.query
            .surcharge
            .map_or(priced, |other| priced + other.rate(row) * self.prices[1][center])
    }

    /// Labels a row and lists its rivals. `candidates` has priced costs with their centres, which
    /// include every centre that can be either.
    #[inline]
    pub fn settle(&self, row: u32, candidates: &mut [(f64, u32)], rivals: &mut Vec<Rival>) -> u32 {
        let Query { pricing, reach, most, earlier, .. } = *self.query;
        // Priced costs are not negative, so they order as their bits do.
        candidates.sort_unstable_by_key(|&(priced, center)| (priced.to_bits(), center));
        let earlier = earlier.map(|labels| labels[row as usize]);
        let earlier_at = candidates.iter().position(|&(_, center)| Some(center) == earlier);
        let (least, rate) = (candidates[0].0, pricing.rate(row as usize));
        let tied = candidates.iter().take_while(|own| own.0 <= least * (1.0 + ROUNDING)).count();
        if let Some(at) = earlier_at.filter(|&at| at < tied) {
            candidates[..=at].rotate_right(1);
        }
        if tied > most + 1 {
            // Equal rows then have different rivals, and so can spread over all the tied centres.
            candidates[1..tied].rotate_left(row as usize % (tied - 1));
        }
        let label = candidates[0].1;
        if most > 0 && rate > 0.0 {
            for (rank, &(priced, center)) in candidates.iter().enumerate().skip(1) {
                let surplus = (priced - least) / rate;
                if (rank <= most && surplus <= reach[label as usize]) || Some(center) == earlier {
                    rivals.push(Rival { row, center, surplus });
                }
            }
        }
        label
    }
}

impl FromIterator<Self> for Choices {
    fn from_iter<I: IntoIterator<Item = Self>>(blocks: I) -> Self {
        let (labels, rivals): (Vec<_>, Vec<_>) =
            blocks.into_iter().map(|block| (block.labels, block.rivals)).unzip();
        Self { labels: labels.concat(), rivals: rivals.concat() }
    }
}
