//! Priced labels from a float32 screen, with exact costs only for the rows near a border.
//!
//! If an estimate v of a cost has (v - s)(1 - γ) <= cost <= (v + s)(1 + γ), then so has v plus a
//! price that is not negative, once γ also covers the rounding of that price and of the sum.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::{Choices, Judge, Query, ROUNDING};
use crate::exec::ranges;
use crate::kernel::{LANES, Lanes, ROUNDOFF, power_of_two, set_bits, simd};
use crate::{Exec, Result};

/// Beyond these, a price could overflow, or its underflow could matter. The screen then rules out
/// nothing.
const LARGEST_PRICE: f32 = power_of_two(80) as f32;
const LARGEST_RATE: f32 = power_of_two(40) as f32;

/// Estimates of the costs to some centres.
pub trait Screen: Sync {
    /// What costs are multiplied by in the estimates.
    fn zoom(&self) -> f64;

    /// The γ of the bound.
    fn relative_error(&self) -> f32;

    /// The work of one row's estimates.
    fn work(&self) -> usize;

    /// Estimates the costs of up to [`LANES`] rows.
    fn estimate(&self, batch: &[u32], found: &mut Estimates);

    /// Writes the exact cost of each pair of a row and a centre.
    fn exact(&self, pairs: &[(u32, u32)], costs: &mut [f64]);
}

/// What a screen says of up to [`LANES`] rows.
pub struct Estimates {
    /// The rows, as the screen has placed them.
    pub panel: Vec<Lanes<f32>>,
    /// One for each centre.
    pub costs: Vec<Lanes<f32>>,
    /// The s of the bound.
    pub slack: Lanes<f32>,
    /// The upper bound holds for estimates below this.
    pub headroom: Lanes<f32>,
}

impl Estimates {
    pub fn new(clusters: usize, columns: usize) -> Self {
        let vectors = |count| vec![Lanes::default(); count];
        let (slack, headroom) = Default::default();
        Self { panel: vectors(columns), costs: vectors(clusters), slack, headroom }
    }
}

/// Answers a query of these many rows in all.
pub fn screened(screen: &dyn Screen, query: &Query, rows: usize, exec: &Exec) -> Result<Choices> {
    let (rows, judge) = (query.rows.map_or(rows, <[_]>::len), Judge::new(query));
    let narrow = |values: &[f64]| Vec::from_iter(values.iter().map(|x| (x * screen.zoom()) as f32));
    let prices = Vec::from_iter(judge.prices.iter().map(|prices| narrow(prices)));
    let mut reach = narrow(if query.most > 0 { query.reach } else { &[] });
    reach.resize(query.centers.len(), 0.0);
    let sieve = Sieve {
        is_blind: prices.iter().flatten().any(|&price| price > LARGEST_PRICE),
        error: screen.relative_error() + 8.0 * ROUNDOFF + ROUNDING as f32,
        widest_reach: reach.iter().copied().fold(0.0, f32::max),
        query,
        prices,
        reach,
    };
    let (row_work, kernel) = (screen.work() + 8 * query.centers.len() + 300, exec.kernel());
    let blocks =
        exec.map(rows * row_work, ranges(rows, exec.block_rows(rows, row_work)), |block| {
            let rows = query.rows_at(block);
            let mut found = Estimates::new(query.centers.len(), query.centers.columns());
            let mut sifted = Sifted::new(rows.len(), query.centers.len());
            for batch in rows.chunks(LANES) {
                screen.estimate(batch, &mut found);
                simd!(kernel, simd => sieve.sift(simd, batch, &mut found, &mut sifted));
            }
            sifted.settle(screen, &judge)
        })?;
    Ok(blocks.into_iter().collect())
}

/// A query in float32.
struct Sieve<'s> {
    query: &'s Query<'s>,
    prices: Vec<Vec<f32>>,
    reach: Vec<f32>,
    widest_reach: f32,
    error: f32,
    is_blind: bool,
}

/// What the screen has left of a block.
struct Sifted {
    labels: Vec<u32>,
    /// The rows that need exact costs: each one's position, and where its pairs end.
    open: Vec<(u32, u32)>,
    pairs: Vec<(u32, u32)>,
    /// For one panel, the centres that some lanes may want, with a bit for each of those lanes.
    hits: Vec<(u32, u16)>,
    /// For one row, the centres that it may want, with their estimates.
    near: Vec<(f32, u32)>,
}

impl Sieve<'_> {
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, batch: &[u32], found: &mut Estimates, sifted: &mut Sifted) {
        let Query { pricing, surcharge, earlier, .. } = *self.query;
        let row = |lane: usize| batch[lane.min(batch.len() - 1)] as usize;
        let rates_of = |rates: Option<&[f64]>| match rates {
            Some(rates) => f32x16::from_fn(simd, |lane| rates[row(lane)] as f32),
            None => f32x16::splat(simd, 1.0),
        };
        let (rates, infinity) = (rates_of(pricing.rates), f32x16::splat(simd, f32::INFINITY));
        let mut is_bounded = rates.simd_le(if self.is_blind { -1.0 } else { LARGEST_RATE });
        if let Some(surcharge) = surcharge {
            let rates = rates_of(surcharge.rates);
            is_bounded &= rates.simd_le(LARGEST_RATE);
            for (costs, &price) in found.costs.iter_mut().zip(&self.prices[1]) {
                rates.mul_add(price, costs.load(simd)).store_array(&mut costs.0);
            }
        }
        let (mut label, mut best, mut second) = (u32x16::splat(simd, 0), infinity, infinity);
        for ((center, costs), &price) in (0..).zip(&mut found.costs).zip(&self.prices[0]) {
            let priced = rates.mul_add(price, costs.load(simd));
            priced.store_array(&mut costs.0);
            // Centres ascend, so a maximum does the work of a slower blend.
            label = label.max(priced.simd_lt(best).to_vector().cast_unsigned() & center);
            second = second.min(best.max(priced));
            best = best.min(priced);
        }
        let slack = found.slack.load(simd);
        let headroom = is_bounded.select(found.headroom.load(simd), -infinity);
        let tied = best.simd_lt(headroom).select((best + slack) * (1.0 + self.error), infinity);
        let tied = tied * (1.0 + 2.0 * self.error) + slack;
        // If the label is in doubt, so is the reach that goes with it.
        let reach = f32x16::from_fn(simd, |lane| self.reach[label[lane] as usize]);
        let reach = second.simd_le(tied).select(f32x16::splat(simd, self.widest_reach), reach);
        let ceiling = reach.mul_add(rates * (1.0 + 2.0 * self.error), tied);

        // The comparisons are negated so that a NaN, of a rate of 0 times infinity, rules out
        // nothing.
        let mut open = !second.simd_gt(ceiling) | !is_bounded;
        if let Some(earlier) = earlier {
            open |= label.simd_ne(u32x16::from_fn(simd, |lane| earlier[row(lane)]));
        }
        let open = open.to_bitmask() & ((1 << batch.len()) - 1);
        let first = sifted.labels.len();
        sifted.labels.extend_from_slice(&label.as_slice()[..batch.len()]);
        if open == 0 {
            return;
        }
        let mut count = 0;
        for (center, costs) in (0..).zip(&found.costs) {
            let lanes = !costs.load(simd).simd_gt(ceiling).to_bitmask() & open;
            sifted.hits[count] = (center, lanes as u16);
            count += usize::from(lanes != 0);
        }
        let (slack, headroom) = (slack.to_array(), headroom.to_array());
        for lane in set_bits(open) {
            let mut kept = 0;
            for &(center, lanes) in &sifted.hits[..count] {
                sifted.near[kept] = (found.costs[center as usize].0[lane], center);
                kept += usize::from(lanes >> lane & 1);
            }
            let near = self.cheapest(&mut sifted.near[..kept], slack[lane], headroom[lane]);
            sifted.pairs.extend(near.iter().map(|&(_, center)| (batch[lane], center)));
            let earlier = earlier.map(|labels| labels[row(lane)]);
            let missing = earlier.filter(|&label| near.iter().all(|&(_, center)| center != label));
            sifted.pairs.extend(missing.map(|label| (batch[lane], label)));
            sifted.open.push(((first + lane) as u32, sifted.pairs.len() as u32));
        }
    }

    /// Drops the centres that are surely dearer than the label and the most rivals.
    #[inline(always)]
    fn cheapest<'n>(
        &self,
        near: &'n mut [(f32, u32)],
        slack: f32,
        headroom: f32,
    ) -> &'n [(f32, u32)] {
        let wanted = self.query.most + 1;
        if near.len() <= 2 * wanted || headroom < 0.0 {
            return near;
        }
        let last = near.select_nth_unstable_by(wanted - 1, |a, b| a.0.total_cmp(&b.0)).1.0;
        let upper =
            if last < headroom { (last + slack) * (1.0 + self.error) } else { f32::INFINITY };
        let (ceiling, mut kept) = (upper * (1.0 + 2.0 * self.error) + slack, wanted);
        for at in wanted..near.len() {
            near[kept] = near[at];
            kept += usize::from(near[at].0 <= ceiling);
        }
        &near[..kept]
    }
}

impl Sifted {
    fn new(rows: usize, clusters: usize) -> Self {
        Self {
            labels: Vec::with_capacity(rows),
            open: Vec::new(),
            pairs: Vec::new(),
            hits: vec![(0, 0); clusters + 1],
            near: vec![(0.0, 0); clusters + 1],
        }
    }

    fn settle(self, screen: &dyn Screen, judge: &Judge) -> Choices {
        let Self { mut labels, open, pairs, .. } = self;
        let mut costs = vec![0.0; pairs.len()];
        screen.exact(&pairs, &mut costs);
        let priced = |(&(row, center), cost)| (judge.priced(row, center, cost), center);
        let mut candidates = Vec::from_iter(pairs.iter().zip(costs).map(priced));
        let (mut rivals, mut start) = (Vec::with_capacity(pairs.len() - open.len()), 0);
        for (position, end) in open {
            let own = &mut candidates[start..end as usize];
            labels[position as usize] = judge.settle(pairs[start].0, own, &mut rivals);
            start = end as usize;
        }
        Choices { labels, rivals }
    }
}
