//! Some rows of a data set, read in place or gathered into a copy.

use super::{Dataset, Storage};
use crate::kernel::sparse::{SparseRows, SparseValues, with_sparse};
use crate::kernel::{Rows, Scalar, Values, with_rows};
use crate::{Element, Error, Result};

/// Rows picked by [`Dataset::subset`]. It owns their indices and weights, and borrows their values.
#[derive(Debug)]
pub struct Subset<'a> {
    source: Dataset<'a>,
    /// Among the stored rows, as the source may be a subset itself.
    indices: Vec<u32>,
    scales: Vec<f64>,
    /// In the unit of the source's [`Dataset::weight`].
    weights: Option<Vec<f64>>,
    copy: Option<Gathered>,
}

#[derive(Debug)]
enum Gathered {
    Single(Buffer<f32>),
    Double(Buffer<f64>),
}

#[derive(Debug)]
struct Buffer<T> {
    values: Vec<T>,
    /// For sparse rows, where each starts and the column of each value.
    layout: Option<(Vec<i64>, Vec<i32>)>,
}

impl<'a> Dataset<'a> {
    /// These rows with their weights, in any order and with any repeats. No value is copied, and
    /// every result has the bits that a copy would give.
    pub fn subset(&self, rows: &[usize]) -> Result<Subset<'a>> {
        if let Some(&index) = rows.iter().find(|&&row| row >= self.rows) {
            return Err(Error::NoSuchObject { index, objects: self.rows });
        }
        let (order, scales) = match self.storage {
            Storage::Dense(values) => with_rows!(values, all => {
                (all.order(), rows.iter().map(|&row| all.scale(row)).collect())
            }),
            Storage::Sparse(values) => with_sparse!(values, all => {
                (all.order(), rows.iter().map(|&row| all.get(row).scale).collect())
            }),
        };
        let indices = rows.iter().map(|&row| order.stored_row(row) as u32).collect();
        let weights = self.weights.map(|_| rows.iter().map(|&row| self.weight(row)).collect());
        Ok(Subset { source: *self, indices, scales, weights, copy: None })
    }
}

impl Subset<'_> {
    /// The rows, for any call that takes a data set.
    pub fn data(&self) -> Result<Dataset<'_>> {
        let (rows, columns) = (self.indices.len(), self.source.columns);
        let data = match &self.copy {
            None => Dataset::of(self.in_place(), rows, columns),
            Some(Gathered::Single(buffer)) => buffer.data(rows, columns),
            Some(Gathered::Double(buffer)) => buffer.data(rows, columns),
        }?;
        let inherited_exponent = self.source.unit_exponent();
        let data = Dataset { inherited_exponent, ..data.scaled(&self.scales) };
        self.weights.as_ref().map_or(Ok(data), |weights| data.with_weights(weights))
    }

    /// The same rows with other weights, in the unit of the source's [`Dataset::weight`].
    pub(crate) fn reweighted(self, weights: Vec<f64>) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Copies the values side by side, which pays if they will be read many times.
    pub(crate) fn gathered(self) -> Self {
        let count = self.indices.len();
        let copy = match self.in_place() {
            Storage::Dense(Values::Single(rows)) => Gathered::Single(Buffer::dense(rows, count)),
            Storage::Dense(Values::Double(rows)) => Gathered::Double(Buffer::dense(rows, count)),
            Storage::Sparse(SparseValues::Single(rows)) => {
                Gathered::Single(Buffer::sparse(rows, count))
            }
            Storage::Sparse(SparseValues::Double(rows)) => {
                Gathered::Double(Buffer::sparse(rows, count))
            }
        };
        Self { copy: Some(copy), ..self }
    }

    fn in_place(&self) -> Storage<'_> {
        match self.source.storage {
            Storage::Dense(values) => {
                Storage::Dense(with_rows!(values, all => Scalar::erase(all.indexed(&self.indices))))
            }
            Storage::Sparse(values) => Storage::Sparse(
                with_sparse!(values, all => Scalar::erase_sparse(all.indexed(&self.indices))),
            ),
        }
    }
}

impl<T: Element> Buffer<T> {
    fn dense(rows: Rows<'_, T>, count: usize) -> Self {
        let mut values = Vec::with_capacity(count * rows.columns());
        for row in 0..count {
            rows.prefetch((row + 8).min(count - 1));
            values.extend_from_slice(rows.get(row).values);
        }
        Self { values, layout: None }
    }

    fn sparse(rows: SparseRows<'_, T>, count: usize) -> Self {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in (0..count).map(|row| rows.get(row)) {
            values.extend_from_slice(row.values);
            columns.extend_from_slice(row.columns);
            starts.push(values.len() as i64);
        }
        Self { values, layout: Some((starts, columns)) }
    }

    fn data(&self, rows: usize, columns: usize) -> Result<Dataset<'_>> {
        match &self.layout {
            Some((starts, indices)) => Dataset::sparse(starts, indices, &self.values, columns),
            None => Dataset::of(
                Storage::Dense(T::erase(Rows::new(&self.values, columns))),
                rows,
                columns,
            ),
        }
    }
}
