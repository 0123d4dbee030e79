//! Some rows of a data set, read in place or gathered into a copy.

use super::{Dataset, Storage};
use crate::exec::{block_rows, cost_work};
use crate::kernel::sparse::{SparseRows, with_sparse};
use crate::kernel::{Rows, Scalar, Stored, with_stored};
use crate::{Element, Error, Exec, Result};

/// Rows picked by [`Dataset::subset`]. It owns their indices and weights, and borrows their values.
pub struct Subset<'a> {
    source: Dataset<'a>,
    selection: Selection,
    /// In the unit of the source's [`Dataset::weight`].
    weights: Option<Vec<f64>>,
    copy: Option<Box<dyn Gathered>>,
}

/// Which rows, without their source.
pub struct Selection {
    /// Among the stored rows, as the source may be a selection itself.
    indices: Vec<u32>,
    /// None if all are 1.
    scales: Vec<f64>,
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
        let selection = self.selection(rows.iter().copied());
        let weights = self.weights.map(|_| rows.iter().map(|&row| self.weight(row)).collect());
        Ok(Subset { source: *self, selection, weights, copy: None })
    }

    /// These of the stored rows in place, without weights.
    pub fn picked(self, rows: &'a [u32]) -> Result<Self> {
        if let Some(&index) = rows.iter().find(|&&row| row as usize >= self.rows) {
            return Err(Error::NoSuchObject { index: index as usize, objects: self.rows });
        }
        Self::of(self.stored(rows), rows.len(), self.columns)
    }

    pub(crate) fn selection(&self, rows: impl Iterator<Item = usize> + Clone) -> Selection {
        let (order, mut scales): (_, Vec<f64>) = match self.storage {
            Storage::Dense(values) => with_stored!(values, all => {
                (all.order(), rows.clone().map(|row| all.scale(row)).collect())
            }),
            Storage::Sparse(values) => with_sparse!(values, all => {
                (all.order(), rows.clone().map(|row| all.get(row).scale).collect())
            }),
        };
        if scales.iter().all(|&scale| scale == 1.0) {
            scales = Vec::new();
        }
        Selection { indices: rows.map(|row| order.stored_row(row) as u32).collect(), scales }
    }

    /// The selected rows in place, without weights.
    pub(crate) fn selected<'s>(&self, selection: &'s Selection) -> Result<Dataset<'s>>
    where
        'a: 's,
    {
        let data =
            Dataset::of(self.stored(&selection.indices), selection.indices.len(), self.columns);
        Ok(data?.scaled(&selection.scales))
    }

    fn stored<'s>(&self, indices: &'s [u32]) -> Storage<'s>
    where
        'a: 's,
    {
        match self.storage {
            Storage::Dense(values) => {
                Storage::Dense(with_stored!(values, all => Stored::erase(all.indexed(indices))))
            }
            Storage::Sparse(values) => Storage::Sparse(
                with_sparse!(values, all => Scalar::erase_sparse(all.indexed(indices))),
            ),
        }
    }
}

impl Subset<'_> {
    /// The rows, for any call that takes a data set.
    pub fn data(&self) -> Result<Dataset<'_>> {
        let Selection { indices, scales } = &self.selection;
        let data = match &self.copy {
            None => self.source.selected(&self.selection)?,
            Some(copy) => copy.data(indices.len(), self.source.columns)?.scaled(scales),
        };
        let data = Dataset { inherited_exponent: self.source.unit_exponent(), ..data };
        self.weights.as_ref().map_or(Ok(data), |weights| data.with_weights(weights))
    }

    /// The same rows with other weights, in the unit of the source's [`Dataset::weight`].
    pub(crate) fn reweighted(self, weights: Vec<f64>) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Copies the values side by side, which pays if they will be read many times.
    pub(crate) fn gathered(self, exec: &Exec) -> Result<Self> {
        let count = self.selection.indices.len();
        let copy: Box<dyn Gathered> = match self.source.stored(&self.selection.indices) {
            Storage::Dense(values) => {
                with_stored!(values, rows => Box::new(DenseCopy::of(rows, count, exec)?))
            }
            Storage::Sparse(values) => {
                with_sparse!(values, rows => Box::new(SparseCopy::of(rows, count)))
            }
        };
        Ok(Self { copy: Some(copy), ..self })
    }
}

impl<T: Stored> DenseCopy<T> {
    fn of(rows: Rows<'_, T>, count: usize, exec: &Exec) -> Result<Self> {
        let (columns, row_work) = (rows.columns(), 4 * cost_work(rows.columns()));
        let (mut values, size) =
            (exec.filled(rows.get(0).values[0], count * columns), block_rows(count, row_work));
        exec.map(
            count * row_work,
            values.chunks_mut(size * columns).enumerate(),
            |(block, values)| {
                for (row, values) in (block * size..).zip(values.chunks_mut(columns)) {
                    rows.prefetch((row + 8).min(count - 1));
                    values.copy_from_slice(rows.get(row).values);
                }
            },
        )?;
        Ok(Self(values))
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
