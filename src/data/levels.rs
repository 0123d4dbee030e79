//! How finely a column was measured.

use std::collections::BTreeSet;

use super::Dataset;

impl Dataset<'_> {
    /// The first distinct values of a dense column among `rows`, up to `most`, in ascending order.
    pub(crate) fn levels(
        &self,
        rows: impl Iterator<Item = usize>,
        column: usize,
        most: usize,
    ) -> Levels {
        let mut seen = BTreeSet::new();
        for row in rows {
            // Adding zero makes -0.0 equal to 0.0.
            if seen.insert((self.value(row, column) + 0.0).to_bits()) && seen.len() == most {
                break;
            }
        }
        let mut values = Vec::from_iter(seen.into_iter().map(f64::from_bits));
        values.sort_by(f64::total_cmp);
        Levels(values)
    }
}

pub struct Levels(Vec<f64>);

impl Levels {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The median gap between neighbours; 0 for a single level.
    pub fn step(&self) -> f64 {
        let mut gaps = Vec::from_iter(self.0.windows(2).map(|pair| pair[1] - pair[0]));
        gaps.sort_by(f64::total_cmp);
        gaps.get(gaps.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
    }
}
