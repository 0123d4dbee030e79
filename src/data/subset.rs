//! Some rows of a data set, read in place or gathered into a copy.

use super::{Dataset, Storage};
use crate::kernel::sparse::{SparseRows, with_sparse};
use crate::kernel::{Rows, Scalar, Stored, with_stored};
use crate::{Element, Error, Result};

/// Rows picked by [`Dataset::subset`]. It owns their indices and weights, and borrows their values.
pub struct Subset<'a> {
    source: Dataset<'a>,
    /// Among the stored rows, as the source may be a subset itself.
    indices: Vec<u32>,
    scales: Vec<f64>,
    /// In the unit of the source's [`Dataset::weight`].
    weights: Option<Vec<f64>>,
    copy: Option<Box<dyn Gathered>>,
}

/// A copy of some rows, in their own element type.
trait Gathered: Send + Sync {
    fn data(&self, rows: usize, columns: usize) -> Result<Dataset<'_>>;
}

struct DenseCopy<T>(Vec<T>);

struct SparseCopy<T> {
    starts: Vec<i64>,
    columns: Vec<i32>,
    values: Vec<T>,
}

impl<'a> Dataset<'a> {
    /// These rows with their weights, in any order and with any repeats. No value is copied, and
    /// every result has the bits that a copy would give.
    pub fn subset(&self, rows: &[usize]) -> Result<Subset<'a>> {
        if let Some(&index) = rows.iter().find(|&&row| row >= self.rows) {
            return Err(Error::NoSuchObject { index, objects: self.rows });
        }
        let (order, scales) = match self.storage {
            Storage::Dense(values) => with_stored!(values, all => {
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
            Some(copy) => copy.data(rows, columns),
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
        let copy: Box<dyn Gathered> = match self.in_place() {
            Storage::Dense(values) => {
                with_stored!(values, rows => Box::new(DenseCopy::of(rows, count)))
            }
            Storage::Sparse(values) => {
                with_sparse!(values, rows => Box::new(SparseCopy::of(rows, count)))
            }
        };
        Self { copy: Some(copy), ..self }
    }

    fn in_place(&self) -> Storage<'_> {
        match self.source.storage {
            Storage::Dense(values) => Storage::Dense(
                with_stored!(values, all => Stored::erase(all.indexed(&self.indices))),
            ),
            Storage::Sparse(values) => Storage::Sparse(
                with_sparse!(values, all => Scalar::erase_sparse(all.indexed(&self.indices))),
            ),
        }
    }
}

impl<T: Stored> DenseCopy<T> {
    fn of(rows: Rows<'_, T>, count: usize) -> Self {
        let mut values = Vec::with_capacity(count * rows.columns());
        for row in 0..count {
            rows.prefetch((row + 8).min(count - 1));
            values.extend_from_slice(rows.get(row).values);
        }
        Self(values)
    }
}

impl<T: Stored> Gathered for DenseCopy<T> {
    fn data(&self, rows: usize, columns: usize) -> Result<Dataset<'_>> {
        Dataset::of(Storage::Dense(T::erase(Rows::new(&self.0, columns))), rows, columns)
    }
}

impl<T: Element> SparseCopy<T> {
    fn of(rows: SparseRows<'_, T>, count: usize) -> Self {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in (0..count).map(|row| rows.get(row)) {
            values.extend_from_slice(row.values);
            columns.extend_from_slice(row.columns);
            starts.push(values.len() as i64);
        }
        Self { starts, columns, values }
    }
}

impl<T: Element> Gathered for SparseCopy<T> {
    fn data(&self, _: usize, columns: usize) -> Result<Dataset<'_>> {
        Dataset::sparse(&self.starts, &self.columns, &self.values, columns)
    }
}
