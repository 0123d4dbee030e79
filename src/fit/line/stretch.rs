//! Running sums, from which any interval's cost follows at once.
//!
//! They start again beyond every gap that no optimal interval can span, so far values cost the
//! others no precision.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::merged::Merged;
use super::sorted::Sorted;
use crate::data::Units;
use crate::kernel::memory;

/// The centre of an interval, and with it the cost: squared distances, or plain ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Center {
    Mean,
    Median,
}

impl Center {
    fn cost(self, distance: f64) -> f64 {
        if self == Self::Mean { distance * distance } else { distance.abs() }
    }
}

/// Consecutive values. Positions count from its start, and lie between the values.
pub struct Stretch<'s> {
    pub start: usize,
    pub center: Center,
    values: &'s [f64],
    origin: f64,
    /// What differences are multiplied by.
    factor: f64,
    /// Up to each position, the weight (none if it is the position) and the weighted offsets.
    weights: Vec<f64>,
    moments: Vec<f64>,
    /// A smaller difference between running weights is rounding.
    least_weight: f64,
    /// The cost of all values to the origin.
    pub spread: f64,
    /// In place of the running sums, if the weights are uneven.
    pub merged: Option<Merged<'s>>,
}

/// A position, with the running sums there.
#[derive(Clone, Copy)]
pub struct Edge {
    pub at: usize,
    weight: f64,
    moment: f64,
}

/// The values in stretches, none of which an interval of the best `count` leaves.
pub fn divide(sorted: &Sorted, count: usize, center: Center) -> Vec<Stretch<'_>> {
    let values = &sorted.values[..];
    let extent = values[0].abs().max(values[values.len() - 1].abs());
    let factor = Units::spanning(&[extent], None).factors[0];
    let gap = |at: usize| (values[at] - values[at - 1]) * factor;
    let mut widest = BinaryHeap::from_iter((1..count).map(|at| Reverse((gap(at).to_bits(), at))));
    for at in count..values.len() {
        if widest.peek().is_some_and(|Reverse((least, _))| gap(at).to_bits() > *least) {
            *widest.peek_mut().expect("just seen") = Reverse((gap(at).to_bits(), at));
        }
    }
    let mut cuts = Vec::from_iter(widest.into_iter().map(|Reverse((_, at))| at));
    cuts.sort_unstable();
    // Cutting at the widest gaps costs no more than this.
    let cost = |piece: Range<usize>| {
        let middle = values[piece.start.midpoint(piece.end)];
        piece.map(|at| sorted.weight(at) * center.cost((values[at] - middle) * factor)).sum::<f64>()
    };
    let ceiling: f64 = pieces(&cuts, values.len()).map(cost).sum();
    cuts.retain(|&at| {
        sorted.weight(at).min(sorted.weight(at - 1)) * center.cost(gap(at)) / 2.0 >= ceiling
    });
    pieces(&cuts, values.len()).map(|piece| Stretch::new(sorted, piece, factor, center)).collect()
}

fn pieces(cuts: &[usize], end: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::once(&0).chain(cuts);
    starts.zip(cuts.iter().copied().chain([end])).map(|(&start, end)| start..end)
}

impl<'s> Stretch<'s> {
    fn new(sorted: &'s Sorted, piece: Range<usize>, factor: f64, center: Center) -> Self {
        let merged = sorted.is_uneven.then(|| Merged::new(sorted, piece.clone(), factor));
        let (start, values) = (piece.start, &sorted.values[piece]);
        let is_summed = sorted.is_weighted() && merged.is_none();
        let mut weights = memory::zeros((values.len() + 1) * usize::from(is_summed));
        let mut weight = 0.0;
        for (at, sum) in (start..).zip(weights.iter_mut().skip(1)) {
            weight += sorted.weight(at);
            *sum = weight;
        }
        let mut stretch = Self {
            start,
            center,
            values,
            origin: 0.0,
            factor,
            weights,
            moments: Vec::new(),
            least_weight: (1e-14 * weight).max(f64::MIN_POSITIVE),
            spread: 0.0,
            merged,
        };
        stretch.origin = values[stretch.median(0, values.len())];
        let (mut moments, mut moment, mut spread) = (memory::zeros(values.len() + 1), 0.0, 0.0);
        for (at, sum) in moments[1..].iter_mut().enumerate() {
            moment += sorted.weight(start + at) * stretch.offset(at);
            spread += sorted.weight(start + at) * center.cost(stretch.offset(at));
            *sum = moment;
        }
        Self { moments, spread, ..stretch }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn edge(&self, at: usize) -> Edge {
        Edge { at, weight: self.weight_before(at), moment: self.moments[at] }
    }

    /// The cost of an interval. That about a mean may lack its share of `spread`.
    pub fn cost(&self, from: &Edge, to: &Edge) -> f64 {
        match (&self.merged, self.center) {
            (None, Center::Mean) => self.cost_about_mean(from, to),
            (None, Center::Median) => self.cost_about_median(from, to),
            (Some(merged), Center::Mean) => merged.summary(from.at, to.at).squares,
            (Some(merged), Center::Median) => merged.cost_about_median(from.at, to.at),
        }
    }

    /// How far rounding may have moved a sum of costs.
    pub fn rounding(&self, sum: f64) -> f64 {
        if self.merged.is_some() { 1e-11 * sum } else { 1e-13 * self.spread }
    }

    /// By the running sums, and less the interval's share of `spread`.
    #[inline(always)]
    pub fn cost_about_mean(&self, from: &Edge, to: &Edge) -> f64 {
        let moment = to.moment - from.moment;
        -moment * moment / (to.weight - from.weight).max(self.least_weight)
    }

    #[inline(always)]
    pub fn cost_about_median(&self, from: &Edge, to: &Edge) -> f64 {
        let middle = self.edge(self.median(from.at, to.at));
        let imbalance = (middle.weight - from.weight) - (to.weight - middle.weight);
        (to.moment - middle.moment) - (middle.moment - from.moment)
            + self.offset(middle.at) * imbalance
    }

    /// The distance from the first of these values to the last.
    pub fn width(&self, from: usize, to: usize) -> f64 {
        (self.values[to - 1] - self.values[from]) * self.factor
    }

    pub fn weight(&self, from: usize, to: usize) -> f64 {
        match &self.merged {
            Some(merged) => merged.summary(from, to).weight,
            None => self.weight_before(to) - self.weight_before(from),
        }
    }

    /// In the units of the data.
    pub fn center(&self, from: usize, to: usize) -> f64 {
        let mean = || (self.moments[to] - self.moments[from]) / self.weight(from, to);
        match (&self.merged, self.center) {
            (None, Center::Mean) => self.origin + mean() / self.factor,
            (None, Center::Median) => self.values[self.median(from, to)],
            (Some(merged), Center::Mean) => merged.mean(from, to),
            (Some(merged), Center::Median) => self.values[merged.median(from, to)],
        }
    }

    #[inline(always)]
    fn median(&self, from: usize, to: usize) -> usize {
        let Some(weights) = self.weights.get(from..=to) else { return from.midpoint(to - 1) };
        let half = (weights[0] + weights[to - from]) / 2.0;
        from + weights[1..to - from].partition_point(|&weight| weight < half)
    }

    #[inline(always)]
    fn offset(&self, at: usize) -> f64 {
        (self.values[at] - self.origin) * self.factor
    }

    #[inline(always)]
    fn weight_before(&self, at: usize) -> f64 {
        self.weights.get(at).copied().unwrap_or(at as f64)
    }
}
