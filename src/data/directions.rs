//! Rows as directions: each is read with the scale that gives it length 1.

use super::{Dataset, Storage};
use crate::exec::block_rows;
use crate::geometry::cost_work;
use crate::kernel::sparse::with_sparse;
use crate::kernel::{Scalar, simd, with_rows};
use crate::{Error, Exec, Result};

/// A shorter row counts as zeros: the inverse of its length could overflow.
const SHORTEST: f64 = 1e-300;

impl<'a> Dataset<'a> {
    /// The same rows, each read times its entry in `scales`, if it has one.
    pub(crate) fn scaled(self, scales: &'a [f64]) -> Self {
        let storage = match self.storage {
            Storage::Dense(values) => {
                Storage::Dense(with_rows!(values, rows => Scalar::erase(rows.scaled(scales))))
            }
            Storage::Sparse(values) => Storage::Sparse(
                with_sparse!(values, rows => Scalar::erase_sparse(rows.scaled(scales))),
            ),
        };
        Self { storage, ..self }
    }

    /// For checked rows, what gives each length 1 once its columns are multiplied by `factors`.
    pub(crate) fn unit_scales(&self, factors: &[f64], exec: &Exec) -> Result<Vec<f64>> {
        let (row_work, kernel) = (2 * cost_work(self.row_length()), exec.kernel());
        let (mut scales, size) = (vec![0.0; self.rows], block_rows(self.rows, row_work));
        exec.map(self.rows * row_work, scales.chunks_mut(size).enumerate(), |(block, scales)| {
            let mut point = Vec::new();
            simd!(kernel, _simd => for (row, scale) in (block * size..).zip(scales) {
                point.clear();
                match self.storage {
                    Storage::Dense(values) => with_rows!(values, rows => {
                        point.extend(rows.get(row).iter().zip(factors).map(|(x, factor)| x * factor));
                    }),
                    Storage::Sparse(values) => with_sparse!(values, rows => {
                        point.extend(rows.get(row).entries().map(|(at, x)| x * factors[at]));
                    }),
                }
                let length = length(&point);
                *scale = if length >= SHORTEST { length.recip() } else { 0.0 };
            });
        })?;
        match self.live().find(|&row| scales[row] == 0.0) {
            Some(row) => Err(Error::ZeroRow { name: "X", row }),
            None => Ok(scales),
        }
    }
}

/// A point's Euclidean length, at any magnitude.
#[inline(always)]
pub fn length(point: &[f64]) -> f64 {
    let largest = f64::largest_magnitude(point);
    if largest < SHORTEST {
        return 0.0;
    }
    let (inverse, mut squares) = (largest.recip(), [0.0; 16]);
    let (whole, rest) = point.as_chunks::<16>();
    for values in whole.iter().map(|values| &values[..]).chain([rest]) {
        squares.iter_mut().zip(values).for_each(|(sum, value)| *sum += (value * inverse).powi(2));
    }
    largest * squares.iter().sum::<f64>().sqrt()
}
