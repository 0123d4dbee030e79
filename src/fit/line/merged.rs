//! The costs of intervals whose weights differ too much for running sums.
//!
//! A tree holds a summary of each aligned run of values, and an interval's is merged from a few of
//! those (Chan, Golub and LeVeque, 1979). Every term is positive, so nothing is lost to cancellation.

use std::ops::Range;

use super::sorted::Sorted;

/// The summary of consecutive values, of which there may be none.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub weight: f64,
    /// About the mean.
    pub squares: f64,
    /// How far the mean lies above the first value, and below the last.
    above: f64,
    below: f64,
}

pub struct Merged<'m> {
    sorted: &'m Sorted,
    start: usize,
    /// What differences are multiplied by.
    factor: f64,
    /// Level l has the runs of 2^(l + 1) values.
    levels: Vec<Vec<Summary>>,
}

impl<'m> Merged<'m> {
    pub fn new(sorted: &'m Sorted, piece: Range<usize>, factor: f64) -> Self {
        let mut tree = Self { sorted, start: piece.start, factor, levels: Vec::new() };
        for level in 0..piece.len().ilog2() {
            let (half, pair) = (1 << level, |at: usize| [at, at + (1 << level)]);
            let firsts = (0..piece.len() >> (level + 1)).map(|run| 2 * half * run);
            let runs =
                firsts.map(pair).map(|[a, b]| tree.join(tree.run(a, level), b, tree.run(b, level)));
            tree.levels.push(runs.collect());
        }
        tree
    }

    pub fn summary(&self, from: usize, to: usize) -> Summary {
        let (mut sum, mut at) = (Summary::default(), from);
        while at < to {
            let level = at.trailing_zeros().min((to - at).ilog2());
            (sum, at) = (self.join(sum, at, self.run(at, level)), at + (1 << level));
        }
        sum
    }

    /// In the units of the data.
    pub fn mean(&self, from: usize, to: usize) -> f64 {
        let Summary { above, below, .. } = self.summary(from, to);
        match above <= below {
            true => self.value(from) + above / self.factor,
            false => self.value(to - 1) - below / self.factor,
        }
    }

    /// The position of the first value up to which there is half of the weight.
    pub fn median(&self, from: usize, to: usize) -> usize {
        let (mut left, mut at) = (self.summary(from, to).weight / 2.0, from);
        let mut highest = u32::MAX;
        while at + 1 < to {
            let level = at.trailing_zeros().min((to - 1 - at).ilog2()).min(highest);
            let weight = self.run(at, level).weight;
            match level.checked_sub(1) {
                _ if weight < left => (left, at) = (left - weight, at + (1 << level)),
                Some(lower) => highest = lower,
                None => break,
            }
        }
        at
    }

    pub fn cost_about_median(&self, from: usize, to: usize) -> f64 {
        let middle = self.median(from, to);
        let (low, high) = (self.summary(from, middle), self.summary(middle + 1, to));
        let of_low = if middle > from { low.weight * (low.below + self.gap(middle)) } else { 0.0 };
        of_low
            + if middle + 1 < to { high.weight * (self.gap(middle + 1) + high.above) } else { 0.0 }
    }

    /// The 2^`level` values from `at` on.
    fn run(&self, at: usize, level: u32) -> Summary {
        match level.checked_sub(1) {
            Some(index) => self.levels[index as usize][at >> level],
            None => Summary { weight: self.sorted.weight(self.start + at), ..Summary::default() },
        }
    }

    /// `high` begins at `at`, where `low` ends.
    fn join(&self, low: Summary, at: usize, high: Summary) -> Summary {
        if low.weight == 0.0 {
            return high;
        }
        let (weight, distance) = (low.weight + high.weight, low.below + self.gap(at) + high.above);
        let (low_share, high_share) = (low.weight / weight, high.weight / weight);
        Summary {
            weight,
            squares: low.squares + high.squares + low.weight * high_share * distance * distance,
            above: low.above + high_share * distance,
            below: high.below + low_share * distance,
        }
    }

    fn gap(&self, at: usize) -> f64 {
        (self.value(at) - self.value(at - 1)) * self.factor
    }

    fn value(&self, at: usize) -> f64 {
        self.sorted.values[self.start + at]
    }
}
