//! A table of numbers and categories, with missing values.

use ndarray::ArrayView2;
use rand::{RngExt, SeedableRng};

use crate::data::check_weights;
use crate::fit::seeding::Generator;
use crate::{Error, Result};

/// The code of a category that is missing or unknown.
pub const MISSING: u32 = u32::MAX;

/// Borrowed rows, as their numeric and their categorical columns.
#[derive(Debug, Clone, Copy)]
pub struct Table<'a> {
    numbers: &'a [f64],
    codes: &'a [u32],
    weights: Option<&'a [f64]>,
    /// What the weights are divided by.
    pub(super) unit: f64,
    pub(super) rows: usize,
    pub(super) numeric: usize,
    pub(super) categorical: usize,
}

/// Copies of some rows.
pub struct Sample {
    numbers: Vec<f64>,
    codes: Vec<u32>,
    weights: Vec<f64>,
}

impl<'a> Table<'a> {
    /// Both arrays are row-major. A missing value is NaN among `numbers`, and [`MISSING`] among
    /// `codes`.
    pub fn new(
        numbers: ArrayView2<'a, f64>,
        codes: ArrayView2<'a, u32>,
        weights: Option<&'a [f64]>,
    ) -> Result<Self> {
        let ((rows, numeric), (found, categorical)) = (numbers.dim(), codes.dim());
        if rows == 0 || numeric + categorical == 0 {
            return Err(Error::Empty { rows, columns: numeric + categorical });
        }
        if rows >= u32::MAX as usize {
            return Err(Error::TooManyRows { rows });
        }
        if found != rows {
            return Err(Error::EntryCount { name: "codes", unit: "row", found, expected: rows });
        }
        let (numbers, codes) = numbers.to_slice().zip(codes.to_slice()).ok_or(Error::Layout)?;
        if let Some(at) = numbers.iter().position(|value| value.abs() > 1e290) {
            return Err(Error::TooLarge {
                name: "X",
                row: at / numeric,
                column: at % numeric,
                value: numbers[at],
            });
        }
        let largest = weights
            .map_or(Ok(1.0), |weights| check_weights(weights, rows, "sample_weight", "row"))?;
        Ok(Self {
            numbers,
            codes,
            weights,
            unit: largest.log2().floor().clamp(-1022.0, 1023.0).exp2(),
            rows,
            numeric,
            categorical,
        })
    }

    #[inline(always)]
    pub(super) fn numbers(&self, row: usize) -> &'a [f64] {
        &self.numbers[row * self.numeric..][..self.numeric]
    }

    #[inline(always)]
    pub(super) fn codes(&self, row: usize) -> &'a [u32] {
        &self.codes[row * self.categorical..][..self.categorical]
    }

    #[inline(always)]
    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row] / self.unit)
    }

    pub(super) fn is_weighted(&self) -> bool {
        self.weights.is_some()
    }

    pub(super) fn live(&self) -> impl Iterator<Item = usize> {
        (0..self.rows).filter(|&row| self.weight(row) > 0.0)
    }

    /// Up to `most` live rows, one from each of as many stretches, so that no period is in step.
    pub(super) fn spread_rows(&self, most: usize) -> Vec<usize> {
        let (live, mut generator) = (Vec::from_iter(self.live()), Generator::seed_from_u64(0));
        let stretches = live.chunks(live.len().div_ceil(most).max(1));
        stretches.map(|rows| rows[generator.random_range(0..rows.len())]).collect()
    }

    /// One more than each categorical column's largest code.
    pub(super) fn levels(&self) -> Vec<usize> {
        let mut levels = vec![0; self.categorical];
        for row in 0..self.rows {
            levels
                .iter_mut()
                .zip(self.codes(row))
                .for_each(|(most, code)| *most = code.wrapping_add(1).max(*most));
        }
        levels.into_iter().map(|count| count as usize).collect()
    }

    /// Copies rows, each with how many it stands for.
    pub(super) fn sample(&self, rows: &[(usize, f64)]) -> Sample {
        Sample {
            numbers: rows.iter().flat_map(|&(row, _)| self.numbers(row)).copied().collect(),
            codes: rows.iter().flat_map(|&(row, _)| self.codes(row)).copied().collect(),
            weights: rows
                .iter()
                .map(|&(row, copies)| self.weight(row) * copies * self.unit)
                .collect(),
        }
    }

    pub(super) fn over<'s>(&self, sample: &'s Sample) -> Table<'s> {
        let Sample { numbers, codes, weights } = sample;
        Table { numbers, codes, weights: Some(weights), rows: weights.len(), ..*self }
    }
}
