//! The distinct values of a column, its levels, which show how finely it was measured.

use std::collections::BTreeMap;

use super::Dataset;

/// Values are one level if they differ by at most this share of the column's range.
const SAME_LEVEL: f64 = 1e-13;
/// A column is constant if it has at most this many values that differ only by rounding.
const ROUNDED_VALUES: usize = 16;
/// Rounding changes a value by at most this share.
const ROUNDING: f64 = 1e-14;
/// A smaller [`Levels::spike`] can arise by chance.
const LEAST_SPIKE: f64 = 0.1;

impl Dataset<'_> {
    /// The levels of a dense column among `rows`, up to the first `most` distinct values.
    pub(crate) fn levels(
        &self,
        rows: impl Iterator<Item = usize>,
        column: usize,
        most: usize,
    ) -> Levels {
        let (mut seen, mut is_whole) = (BTreeMap::new(), true);
        for row in rows {
            // Adding zero makes -0.0 equal to 0.0.
            let (value, count) = (self.value(row, column) + 0.0, seen.len());
            if count == most && !seen.contains_key(&value.to_bits()) {
                is_whole = false;
                break;
            }
            *seen.entry(value.to_bits()).or_insert(0.0) += self.weight(row);
        }
        let mut levels =
            Vec::from_iter(seen.into_iter().map(|(bits, weight)| (f64::from_bits(bits), weight)));
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (least, largest) = (levels[0].0, levels[levels.len() - 1].0);
        let is_constant =
            levels.len() <= ROUNDED_VALUES && largest - least <= ROUNDING * largest.abs();
        levels.dedup_by(|next, kept| {
            let is_same = is_constant || next.0 - kept.0 <= SAME_LEVEL * (largest - least);
            kept.1 += if is_same { next.1 } else { 0.0 };
            is_same
        });
        Levels { levels, is_whole }
    }
}

pub struct Levels {
    /// In ascending order, each with its weight.
    levels: Vec<(f64, f64)>,
    is_whole: bool,
}

impl Levels {
    /// How many there are, if all were seen.
    pub fn count(&self) -> Option<usize> {
        self.is_whole.then_some(self.levels.len())
    }

    /// The median difference between neighbouring levels; 0 for a single level.
    pub fn step(&self) -> f64 {
        let mut steps = Vec::from_iter(self.levels.windows(2).map(|pair| pair[1].0 - pair[0].0));
        steps.sort_by(f64::total_cmp);
        steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
    }

    /// How far the heaviest level's share of the weight exceeds the next one's; 0 if slightly.
    pub fn spike(&self) -> f64 {
        let mut weights = Vec::from_iter(self.levels.iter().map(|level| level.1));
        weights.sort_by(|a, b| b.total_cmp(a));
        let lead = weights[0] - weights.get(1).unwrap_or(&weights[0]);
        let share = lead / weights.iter().sum::<f64>();
        if share >= LEAST_SPIKE { share } else { 0.0 }
    }
}
