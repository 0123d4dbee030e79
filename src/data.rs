//! The caller's rows and weights, borrowed and checked.

use std::ops::Range;

use ndarray::ArrayView2;

use crate::exec::{block_rows, ranges};
use crate::kernel::{Rows, Scalar, Values, power_of_two, simd, with_rows};
use crate::points::Points;
use crate::{Error, Exec, Result};

/// The largest magnitude accepted, so that a sum over all rows cannot overflow.
const MAGNITUDE_LIMIT: f64 = 1e290;

/// A type that rows can hold: `f32` or `f64`.
pub trait Element: Scalar {}
impl Element for f32 {}
impl Element for f64 {}

/// Rows to cluster, with optional weights. They are borrowed, never copied or changed.
#[derive(Debug, Clone, Copy)]
pub struct Dataset<'a> {
    values: Values<'a>,
    rows: usize,
    columns: usize,
    weights: Option<&'a [f64]>,
    /// Weights are multiplied by two to this power, which brings the largest near 1.
    weight_exponent: i32,
    inherited_exponent: i32,
    live_rows: usize,
}

impl<'a> Dataset<'a> {
    /// Borrows a row-major array. Its values are checked by the call that reads them.
    pub fn new<T: Element>(x: ArrayView2<'a, T>) -> Result<Self> {
        let (rows, columns) = x.dim();
        if rows == 0 || columns == 0 {
            return Err(Error::Empty { rows, columns });
        }
        if rows >= u32::MAX as usize {
            return Err(Error::TooManyRows { rows });
        }
        let values = T::erase(Rows::new(x.to_slice().ok_or(Error::Layout)?, columns));
        Ok(Self {
            values,
            rows,
            columns,
            weights: None,
            weight_exponent: 0,
            inherited_exponent: 0,
            live_rows: rows,
        })
    }

    /// Weighs each row. A row of weight 0 gets a label and has no other effect.
    pub fn with_weights(self, weights: &'a [f64]) -> Result<Self> {
        let largest = check_weights(weights, self.rows, "sample_weight", "row")?;
        let weight_exponent = (-largest.log2().ceil() as i32).clamp(-1022, 1022);
        let weighted = Self { weights: Some(weights), weight_exponent, ..self };
        Ok(Self { live_rows: weighted.live().count(), ..weighted })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Checks that every value is finite and within ±1e290, as every fit does.
    pub fn check(&self, exec: &Exec) -> Result<()> {
        self.extents(false, exec).map(drop)
    }

    pub(crate) fn bytes(&self) -> usize {
        with_rows!(self.values, rows => size_of_val(rows.span_all()))
    }

    pub(crate) fn values(&self) -> Values<'a> {
        self.values
    }

    /// A row's weight, rescaled so that sums of weighted costs cannot overflow.
    #[inline(always)]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row] * power_of_two(self.weight_exponent))
    }

    pub(crate) fn total_weight(&self, rows: Range<usize>) -> f64 {
        match self.weights {
            Some(_) => rows.map(|row| self.weight(row)).sum(),
            None => rows.len() as f64,
        }
    }

    /// The weighted sum of the costs of consecutive rows, which may be infinite at weight 0.
    pub(crate) fn weighted_sum(&self, first_row: usize, costs: &[f64]) -> f64 {
        let mut sums = [0.0; 8];
        for (first_row, costs) in (first_row..).step_by(8).zip(costs.chunks(8)) {
            for ((sum, row), &cost) in sums.iter_mut().zip(first_row..).zip(costs) {
                *sum += if self.weight(row) > 0.0 { self.weight(row) * cost } else { 0.0 };
            }
        }
        sums.iter().sum()
    }

    /// [`Self::weight`] is the user's weight times two to this power.
    pub(crate) fn unit_exponent(&self) -> i32 {
        self.weight_exponent + self.inherited_exponent
    }

    /// Notes that the weights given to this sample were taken from [`Self::weight`] of `source`.
    pub(crate) fn in_units_of(self, source: &Dataset) -> Self {
        Self { inherited_exponent: source.unit_exponent(), ..self }
    }

    /// The rows of positive weight.
    pub(crate) fn live(&self) -> impl Iterator<Item = usize> {
        (0..self.rows).filter(|&row| self.weight(row) > 0.0)
    }

    pub(crate) fn live_rows(&self) -> usize {
        self.live_rows
    }

    pub(crate) fn row(&self, row: usize) -> Vec<f64> {
        let mut point = vec![0.0; self.columns];
        self.read(row, &mut point);
        point
    }

    pub(crate) fn read(&self, row: usize, point: &mut [f64]) {
        with_rows!(self.values, rows => {
            point.iter_mut().zip(rows.get(row)).for_each(|(slot, value)| *slot = value.widen());
        });
    }

    pub(crate) fn prefetch(&self, row: usize) {
        with_rows!(self.values, rows => rows.prefetch(row));
    }

    pub(crate) fn select(&self, rows: impl IntoIterator<Item = usize>) -> Points {
        let mut points = Points::empty(self.columns);
        rows.into_iter().for_each(|row| points.push(&self.row(row)));
        points
    }

    /// Checks every value, and bounds the magnitude in each column over the live rows.
    ///
    /// The bound is the same for all columns, which is quicker, unless `per_column` is set.
    pub(crate) fn extents(&self, per_column: bool, exec: &Exec) -> Result<Vec<f64>> {
        let (values, columns, kernel) = (self.values, self.columns, exec.kernel());
        let per_column = per_column || self.live_rows < self.rows;
        let blocks = ranges(self.rows, block_rows(self.rows, 16 * columns));
        let parts = exec.map(16 * self.rows * columns, blocks, |block| {
            with_rows!(values, rows => simd!(kernel, _simd => {
                let largest = check_values(rows.span(block.clone()), block.start, columns, "X")?;
                if !per_column {
                    return Ok(vec![largest; columns]);
                }
                let mut extents = vec![0.0; columns];
                for row in block.filter(|&row| self.weight(row) > 0.0) {
                    widen_extents(&mut extents, rows.get(row));
                }
                Ok(extents)
            }))
        })?;
        let mut extents = vec![0.0; columns];
        for part in parts {
            widen_extents(&mut extents, &part?);
        }
        Ok(extents)
    }
}

/// Raises each extent to the magnitude of the point's value in that column.
#[inline(always)]
pub(crate) fn widen_extents<T: Scalar>(extents: &mut [f64], point: &[T]) {
    for (extent, value) in extents.iter_mut().zip(point) {
        *extent = extent.max(value.widen().abs());
    }
}

/// The largest magnitude among whole rows that start at `first_row`, if all are acceptable.
#[inline(always)]
pub(crate) fn check_values<T: Scalar>(
    values: &[T],
    first_row: usize,
    columns: usize,
    name: &'static str,
) -> Result<f64> {
    let largest = T::largest_magnitude(values);
    if largest <= MAGNITUDE_LIMIT {
        return Ok(largest);
    }
    let mut cells = values.iter().map(|value| value.widen()).enumerate();
    let (index, value) = cells
        .find(|(_, value)| value.is_nan() || value.abs() > MAGNITUDE_LIMIT)
        .unwrap_or((0, largest));
    let (row, column) = (first_row + index / columns, index % columns);
    Err(if value.is_finite() {
        Error::TooLarge { name, row, column, value }
    } else {
        Error::NotFinite { name, row, column, value }
    })
}

/// The largest of `expected` weights, if all are finite, none is negative and one is positive.
pub(crate) fn check_weights(
    weights: &[f64],
    expected: usize,
    name: &'static str,
    unit: &'static str,
) -> Result<f64> {
    if weights.len() != expected {
        return Err(Error::EntryCount { name, unit, found: weights.len(), expected });
    }
    if let Some(index) = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
        return Err(Error::BadWeight { name, unit, index, value: weights[index] });
    }
    let largest = weights.iter().copied().fold(0.0, f64::max);
    if largest > 0.0 { Ok(largest) } else { Err(Error::AllWeightsZero { name, unit }) }
}
