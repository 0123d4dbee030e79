//! Rows as directions: each is read with the scale that gives it length 1.

use std::collections::BTreeMap;

use super::{Dataset, Storage, check_weights};
use crate::exec::{block_rows, cost_work, table_bytes};
use crate::kernel::sparse::{SparseValues, with_sparse};
use crate::kernel::{Reader, Scalar, Stored, Values, simd, with_reader, with_stored};
use crate::{Error, Exec, Result};

/// A shorter row counts as zeros: the inverse of its length could overflow.
const SHORTEST: f64 = 1e-300;
/// The largest value in a row of length 1. Only a column of tiny weight comes near it.
pub const UNIT_ROW_LIMIT: f64 = 1e300;

impl<'a> Dataset<'a> {
    /// The same rows, each read times its entry in `scales`, if it has one.
    pub(crate) fn scaled(self, scales: &'a [f64]) -> Self {
        let storage = match self.storage {
            Storage::Dense(values) => {
                Storage::Dense(with_stored!(values, rows => Stored::erase(rows.scaled(scales))))
            }
            Storage::Sparse(values) => Storage::Sparse(
                with_sparse!(values, rows => Scalar::erase_sparse(rows.scaled(scales))),
            ),
        };
        Self { storage, ..self }
    }

    /// For each row, whether it has a direction once its columns are multiplied by `factors`. The
    /// cosine takes no live row without one. A row that is not finite is taken to have one.
    pub fn has_direction(&self, factors: Option<&[f64]>, exec: &Exec) -> Result<Vec<bool>> {
        factors
            .map_or(Ok(1.0), |all| check_weights(all, self.columns, "column_factors", "column"))?;
        exec.require(table_bytes(self.rows, 1, 1))?;
        let counts = |(at, value): (usize, f64)| {
            !(0.0..SHORTEST).contains(&(value * factors.map_or(1.0, |all| all[at])).abs())
        };
        let row_work = 256 + self.row_length();
        let (mut found, size) = (vec![true; self.rows], block_rows(self.rows, row_work));
        exec.map(self.rows * row_work, found.chunks_mut(size).enumerate(), |(block, found)| {
            let rows = (block * size..).zip(found);
            match self.storage {
                Storage::Dense(values) => with_reader!(values, mut all => for (row, found) in rows {
                    *found = all.read(row).iter().enumerate().any(counts);
                }),
                Storage::Sparse(values) => with_sparse!(values, all => for (row, found) in rows {
                    *found = !all.get(row).is_canonical(self.columns) || all.get(row).entries().any(counts);
                }),
            }
        })?;
        Ok(found)
    }

    /// Checks the rows. Returns what gives each length 1 once its columns are multiplied by
    /// `factors`.
    pub(crate) fn unit_scales(&self, factors: &[f64], exec: &Exec) -> Result<Vec<f64>> {
        let largest = self.extents(false, exec)?.into_iter().fold(0.0, f64::max);
        let (row_work, kernel) = (2 * cost_work(self.row_length()), exec.kernel());
        let (mut scales, size) = (vec![0.0; self.rows], block_rows(self.rows, row_work));
        exec.map(self.rows * row_work, scales.chunks_mut(size).enumerate(), |(block, scales)| {
            let (mut point, rows) = (Vec::new(), (block * size..).zip(scales));
            simd!(kernel, _simd => match self.storage {
                Storage::Dense(values) => with_reader!(values, mut all => for (row, scale) in rows {
                    point.clear();
                    point.extend(all.read(row).iter().zip(factors).map(|(x, factor)| x * factor));
                    *scale = inverse_length(&point);
                }),
                Storage::Sparse(values) => with_sparse!(values, all => for (row, scale) in rows {
                    point.clear();
                    point.extend(all.get(row).entries().map(|(at, x)| x * factors[at]));
                    *scale = inverse_length(&point);
                }),
            });
        })?;
        let overflows = |row: usize| {
            let is_beyond = |value: f64| value.abs() * scales[row] > UNIT_ROW_LIMIT;
            is_beyond(largest)
                && self.nonzero_entries(row, None).iter().any(|entry| is_beyond(entry.1))
        };
        match self.live().find(|&row| scales[row] == 0.0 || overflows(row)) {
            Some(row) if scales[row] == 0.0 => Err(Error::ZeroRow { name: "X", row }),
            Some(row) => Err(Error::ShortRow { row }),
            None => Ok(scales),
        }
    }

    /// If `rows` point in fewer than `count` directions: the first row of each, repeated to that
    /// count. The rows must be scaled by their [`Self::unit_scales`].
    ///
    /// Multiples of one vector are seldom equal at length 1, so a fit would separate them by
    /// rounding error. Ordinary data shows `count` directions in its first rows, so this is quick.
    pub(crate) fn too_few_directions(
        &self,
        rows: impl Iterator<Item = usize>,
        count: usize,
        factors: Option<&[f64]>,
        exec: &Exec,
    ) -> Result<Option<Vec<usize>>> {
        exec.require(table_bytes(count, self.row_length() + 8, 32))?;
        let (mut firsts, mut known) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for row in rows {
            exec.check_interrupt()?;
            let entries = self.nonzero_entries(row, factors);
            let rounding = self.rounding(entries.len());
            let is_same = |other: &Vec<(usize, f64)>| {
                let mut pairs = entries.iter().zip(other);
                entries.len() == other.len()
                    && pairs.all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= rounding * a.1.abs())
            };
            // Rows of one direction have nearly one key. Positive floats order as their bits do.
            let key: f64 = entries.iter().map(|&(at, x)| x.abs() * (at + 1) as f64).sum();
            let bound = |side: f64| (key * (1.0 + 2.0 * side * rounding)).to_bits();
            if !known.range(bound(-1.0)..=bound(1.0)).flat_map(|(_, near)| near).any(is_same) {
                firsts.push(row);
                known.entry(key.to_bits()).or_default().push(entries);
            }
            if firsts.len() == count {
                return Ok(None);
            }
        }
        Ok(Some(firsts.into_iter().cycle().take(count).collect()))
    }

    /// By what share of itself an entry can differ between unit rows of one direction.
    ///
    /// A stored value that was rounded twice, say scaled and then normalised, is off by at most
    /// its type's epsilon, and so is the row's length: four in all for two rows. Bringing both to
    /// length 1 adds under (entries + 8) 2^-52. As the bound is relative, small entries still
    /// count.
    fn rounding(&self, entries: usize) -> f64 {
        let epsilon = match self.storage {
            Storage::Dense(Values::Single(_)) | Storage::Sparse(SparseValues::Single(_)) => {
                f32::EPSILON.into()
            }
            _ => f64::EPSILON,
        };
        4.0 * epsilon + (entries + 8) as f64 * f64::EPSILON
    }

    /// A row's columns and values, once multiplied by `factors`, without the zeros.
    fn nonzero_entries(&self, row: usize, factors: Option<&[f64]>) -> Vec<(usize, f64)> {
        let mut entries = match self.storage {
            Storage::Dense(_) => Vec::from_iter(self.row(row).into_iter().enumerate()),
            Storage::Sparse(values) => {
                with_sparse!(values, rows => rows.get(row).entries().collect())
            }
        };
        entries.retain_mut(|(at, value)| {
            *value *= factors.map_or(1.0, |factors| factors[*at]);
            *value != 0.0
        });
        entries
    }
}

/// It is 0 for a point that has no direction.
#[inline(always)]
fn inverse_length(point: &[f64]) -> f64 {
    let length = length(point);
    if length >= SHORTEST { length.recip() } else { 0.0 }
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
