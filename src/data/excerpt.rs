//! Copies of some rows, stored as the data stores them.

use super::{Dataset, Storage};
use crate::Result;
use crate::kernel::sparse::{SparseRows, SparseValues};
use crate::kernel::{Rows, Scalar, Values};

pub struct Excerpt {
    values: Copied,
    /// For sparse rows, where each starts and the column of each value.
    layout: Option<(Vec<i64>, Vec<i32>)>,
    scales: Vec<f64>,
    weights: Option<Vec<f64>>,
    unit_exponent: i32,
    rows: usize,
    columns: usize,
}

enum Copied {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl Dataset<'_> {
    /// Copies `rows`. Any `weights` are in the unit of [`Self::weight`].
    pub(crate) fn excerpt(&self, rows: &[usize], weights: Option<Vec<f64>>) -> Excerpt {
        let (mut layout, mut scales) = (None, Vec::new());
        let values = match self.storage {
            Storage::Dense(Values::Single(all)) => Copied::Single(dense(all, rows, &mut scales)),
            Storage::Dense(Values::Double(all)) => Copied::Double(dense(all, rows, &mut scales)),
            Storage::Sparse(SparseValues::Single(all)) => {
                Copied::Single(sparse(all, rows, &mut scales, &mut layout))
            }
            Storage::Sparse(SparseValues::Double(all)) => {
                Copied::Double(sparse(all, rows, &mut scales, &mut layout))
            }
        };
        let unit_exponent = if weights.is_some() { self.unit_exponent() } else { 0 };
        let (rows, columns) = (rows.len(), self.columns);
        Excerpt { values, layout, scales, weights, unit_exponent, rows, columns }
    }
}

impl Excerpt {
    pub fn data(&self) -> Result<Dataset<'_>> {
        let data = match &self.values {
            Copied::Single(values) => self.borrow(values),
            Copied::Double(values) => self.borrow(values),
        }?;
        let data = Dataset { inherited_exponent: self.unit_exponent, ..data.scaled(&self.scales) };
        self.weights.as_ref().map_or(Ok(data), |weights| data.with_weights(weights))
    }

    fn borrow<'a, T: crate::Element>(&'a self, values: &'a [T]) -> Result<Dataset<'a>> {
        let Some((starts, indices)) = &self.layout else {
            let storage = Storage::Dense(T::erase(Rows::new(values, self.columns)));
            return Dataset::of(storage, self.rows, self.columns);
        };
        Dataset::sparse(starts, indices, values, self.columns)
    }
}

fn dense<T: Scalar>(all: Rows<'_, T>, rows: &[usize], scales: &mut Vec<f64>) -> Vec<T> {
    let mut values = Vec::with_capacity(rows.len() * all.columns());
    for (index, &row) in rows.iter().enumerate() {
        all.prefetch(rows.get(index + 8).copied().unwrap_or(row));
        values.extend_from_slice(all.get(row).values);
        scales.push(all.scale(row));
    }
    values
}

fn sparse<T: Scalar>(
    all: SparseRows<'_, T>,
    rows: &[usize],
    scales: &mut Vec<f64>,
    layout: &mut Option<(Vec<i64>, Vec<i32>)>,
) -> Vec<T> {
    let ((starts, indices), mut values) = (layout.insert((vec![0], Vec::new())), Vec::new());
    for row in rows.iter().map(|&row| all.get(row)) {
        values.extend_from_slice(row.values);
        indices.extend_from_slice(row.columns);
        starts.push(values.len() as i64);
        scales.push(row.scale);
    }
    values
}
