//! The caller's rows and weights, borrowed and checked.
//!
//! A row is *live* if its weight is positive. Other rows get a label and have no further effect.

mod checks;
mod directions;
mod levels;
pub(crate) mod places;
mod repeats;
mod scaling;
mod statistics;
mod subset;
mod units;

use std::ops::Range;

use ndarray::ArrayView2;

pub(crate) use self::checks::{
    check_amounts, check_rows, check_values, check_weights, widen_extents,
};
pub(crate) use self::directions::{UNIT_ROW_LIMIT, length};
pub use self::scaling::{Scale, Scaling};
pub use self::statistics::{ColumnMoments, quartile_ranks, ranked_quartiles, weight_of_one_copy};
pub(crate) use self::subset::Selection;
pub use self::subset::Subset;
pub(crate) use self::units::{Inertia, ObjectiveUnit, Units};
use crate::kernel::sparse::{SparseRows, SparseValues, with_sparse};
use crate::kernel::{
    Points, Reader, Rows, Scalar, Stored, Values, power_of_two, with_reader, with_rows, with_stored,
};
use crate::{Error, Result};

/// A type that dense rows can hold: an [`Element`], or one of the narrow types `u8`, `i8`,
/// [`half::f16`] and [`half::bf16`]. Only k-means under the Euclidean or cosine metric reads those.
pub trait DenseElement: Stored {}
impl<T: Stored> DenseElement for T {}

/// A type that any rows can hold: `f32` or `f64`.
pub trait Element: Scalar {}
impl Element for f32 {}
impl Element for f64 {}

#[derive(Debug, Clone, Copy)]
enum Storage<'a> {
    Dense(Values<'a>),
    Sparse(SparseValues<'a>),
}

/// Rows to cluster, with optional weights. They are borrowed, never copied or changed.
#[derive(Debug, Clone, Copy)]
pub struct Dataset<'a> {
    storage: Storage<'a>,
    rows: usize,
    columns: usize,
    weights: Option<&'a [f64]>,
    /// Weights are multiplied by two to this power, which brings the largest near 1.
    weight_exponent: i32,
    /// The power of two by which a [`Subset`]'s source had multiplied the weights already.
    inherited_exponent: i32,
    live_rows: usize,
}

impl<'a> Dataset<'a> {
    /// Borrows an array whose rows are each contiguous, such as a row-major one or a slice of its
    /// rows or columns. Its values are checked by the call that reads them.
    pub fn new<T: DenseElement>(x: ArrayView2<'a, T>) -> Result<Self> {
        let (rows, columns) = x.dim();
        let values = T::erase(Rows::strided(x).ok_or(Error::Layout)?);
        Self::of(Storage::Dense(values), rows, columns)
    }

    /// Borrows a matrix in compressed sparse row form. Row i has the entries from `starts[i]` to
    /// `starts[i + 1]`, whose `indices` ascend.
    pub fn sparse<T: Element>(
        starts: &'a [i64],
        indices: &'a [i32],
        values: &'a [T],
        columns: usize,
    ) -> Result<Self> {
        let rows = SparseRows::new(starts, indices, values).ok_or(Error::SparseLayout)?;
        Self::of(Storage::Sparse(T::erase_sparse(rows)), starts.len() - 1, columns)
    }

    fn of(storage: Storage<'a>, rows: usize, columns: usize) -> Result<Self> {
        if rows == 0 || columns == 0 {
            return Err(Error::Empty { rows, columns });
        }
        if rows >= u32::MAX as usize {
            return Err(Error::TooManyRows { rows });
        }
        Ok(Self {
            storage,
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

    pub(crate) fn unweighted(self) -> Self {
        Self {
            weights: None,
            weight_exponent: 0,
            inherited_exponent: 0,
            live_rows: self.rows,
            ..self
        }
    }

    /// Other dense rows of the same shape and weights.
    pub(crate) fn with_values(self, values: &'a [f64]) -> Self {
        Self { storage: Storage::Dense(Values::Double(Rows::new(values, self.columns))), ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether the rows are sparse.
    pub fn is_sparse(&self) -> bool {
        matches!(self.storage, Storage::Sparse(_))
    }

    /// Refuses all but dense rows of floats, for a method that reads them by `with_rows!`.
    pub(crate) fn require_dense(&self, method: &'static str) -> Result<()> {
        if self.is_sparse() {
            Err(Error::NeedsDense { method })
        } else {
            self.require_floats(method)
        }
    }

    /// Refuses the narrow types.
    pub(crate) fn require_floats(&self, method: &'static str) -> Result<()> {
        let is_narrow = !self.is_sparse() && self.values().is_narrow();
        if is_narrow { Err(Error::NeedsFloats { method }) } else { Ok(()) }
    }

    /// The values that a typical row stores.
    pub(crate) fn row_length(&self) -> usize {
        match self.storage {
            Storage::Dense(_) => self.columns,
            Storage::Sparse(values) => with_sparse!(values, rows => rows.entries() / self.rows + 1),
        }
    }

    /// The bytes of a typical row. A sparse value comes with its column.
    pub(crate) fn row_bytes(&self) -> usize {
        if self.is_sparse() {
            return 12 * self.row_length();
        }
        with_stored!(self.values(), rows => size_of_val(rows.get(0).values))
    }

    #[inline(always)]
    pub(crate) fn values(&self) -> Values<'a> {
        let Storage::Dense(values) = self.storage else { unreachable!("sparse rows are refused") };
        values
    }

    #[inline(always)]
    pub(crate) fn sparse_values(&self) -> SparseValues<'a> {
        let Storage::Sparse(values) = self.storage else { unreachable!("the rows are sparse") };
        values
    }

    #[inline(always)]
    pub(crate) fn is_weighted(&self) -> bool {
        self.weights.is_some()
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

    pub(crate) fn weight_of(&self, rows: &[u32]) -> f64 {
        match self.weights {
            Some(_) => rows.iter().map(|&row| self.weight(row as usize)).sum(),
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

    /// The rows of positive weight.
    pub(crate) fn live(&self) -> impl Iterator<Item = usize> {
        (0..self.rows).filter(|&row| self.weight(row) > 0.0)
    }

    /// Up to `count` live rows, evenly spaced.
    pub(crate) fn spaced(&self, count: usize) -> Vec<usize> {
        let stride = self.live_rows.div_ceil(count);
        if self.live_rows == self.rows {
            (0..self.rows).step_by(stride).collect()
        } else {
            self.live().step_by(stride).collect()
        }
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
        match self.storage {
            Storage::Dense(values) => with_reader!(values, mut rows => {
                point.iter_mut().zip(rows.read(row).iter()).for_each(|(slot, value)| *slot = value);
            }),
            Storage::Sparse(values) => with_sparse!(values, rows => {
                point.fill(0.0);
                rows.get(row).entries().for_each(|(column, value)| point[column] = value);
            }),
        }
    }

    /// Visits the only column of `count` rows, with their positions counted from `first`.
    pub(crate) fn each_value(&self, first: usize, count: usize, mut visit: impl FnMut(usize, f64)) {
        match self.storage {
            Storage::Dense(values) => with_reader!(values, mut rows => {
                (0..count).for_each(|at| visit(at, rows.read(first + at).at(0)));
            }),
            Storage::Sparse(_) => (0..count).for_each(|at| visit(at, self.row(first + at)[0])),
        }
    }

    #[inline(always)]
    pub(crate) fn value(&self, row: usize, column: usize) -> f64 {
        with_rows!(self.values(), rows => rows.get(row).at(column))
    }

    pub(crate) fn prefetch(&self, row: usize) {
        with_rows!(self.values(), rows => rows.prefetch(row));
    }

    pub(crate) fn select(&self, rows: impl IntoIterator<Item = usize>) -> Points {
        let mut points = Points::empty(self.columns);
        rows.into_iter().for_each(|row| points.push(&self.row(row)));
        points
    }
}
