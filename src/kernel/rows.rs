//! Borrowed rows of either float width. Only code that reads them is generic over the width.

use std::ops::Range;

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::memory::prefetch;
use super::sparse::{SparseRows, SparseValues};

pub trait Scalar: bytemuck::Zeroable + Copy + Send + Sync + 'static {
    fn widen(self) -> f64;

    fn narrow(value: f64) -> Self;

    fn erase(rows: Rows<'_, Self>) -> Values<'_>;

    fn erase_sparse(rows: SparseRows<'_, Self>) -> SparseValues<'_>;

    /// The largest absolute value, or NaN if there is one.
    fn largest_magnitude(values: &[Self]) -> f64;

    /// The value with the largest bits: negative or NaN if any is, and otherwise the largest.
    fn largest_bits(values: &[Self]) -> f64;
}

macro_rules! scalar {
    ($float:ty, $integer:ty, $variant:ident) => {
        impl Scalar for $float {
            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as Self
            }

            fn erase(rows: Rows<'_, Self>) -> Values<'_> {
                Values::$variant(rows)
            }

            fn erase_sparse(rows: SparseRows<'_, Self>) -> SparseValues<'_> {
                SparseValues::$variant(rows)
            }

            #[inline(always)]
            fn largest_bits(values: &[Self]) -> f64 {
                let mut largest = 0;
                for value in values {
                    largest = value.to_bits().max(largest);
                }
                Self::from_bits(largest).into()
            }

            #[inline(always)]
            fn largest_magnitude(values: &[Self]) -> f64 {
                // Magnitudes order as their bits do, with NaN above infinity.
                let mut largest = 0;
                for value in values {
                    largest = (value.abs().to_bits() as $integer).max(largest);
                }
                Self::from_bits(largest as _).into()
            }
        }
    };
}
scalar!(f32, i32, Single);
scalar!(f64, i64, Double);

/// Up to four values as a vector, padded with zeros.
#[inline(always)]
pub fn widen_four<S: Simd, T: Scalar>(simd: S, values: &[T]) -> f64x4<S> {
    let mut four = [T::narrow(0.0); 4];
    for (at, slot) in four.iter_mut().enumerate() {
        *slot = values.get(at).copied().unwrap_or(*slot);
    }
    f64x4::from_fn(simd, |at| four[at].widen())
}

/// A point: stored values times a scale. The cosine uses it to have unit rows without a copy.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a, T> {
    pub values: &'a [T],
    pub scale: f64,
}

impl<'a, T: Scalar> Row<'a, T> {
    #[inline(always)]
    pub fn of(values: &'a [T]) -> Self {
        Self { values, scale: 1.0 }
    }

    #[inline(always)]
    pub fn part(self, columns: Range<usize>) -> Self {
        Self { values: &self.values[columns], ..self }
    }

    #[inline(always)]
    pub fn at(self, column: usize) -> f64 {
        self.values[column].widen() * self.scale
    }

    #[inline(always)]
    pub fn iter(self) -> impl ExactSizeIterator<Item = f64> {
        self.values.iter().map(move |value| value.widen() * self.scale)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Rows<'a, T> {
    values: &'a [T],
    columns: usize,
    /// One for each row, or none.
    scales: &'a [f64],
}

impl<'a, T> Rows<'a, T> {
    pub fn new(values: &'a [T], columns: usize) -> Self {
        Self { values, columns, scales: &[] }
    }

    pub fn scaled(self, scales: &'a [f64]) -> Self {
        Self { scales, ..self }
    }

    #[inline(always)]
    pub fn scale(&self, row: usize) -> f64 {
        self.scales.get(row).copied().unwrap_or(1.0)
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The same rows, with a column count that the compiler can see is constant.
    #[inline(always)]
    pub fn pinned(self, columns: usize) -> Self {
        assert_eq!(columns, self.columns);
        Self { columns, ..self }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Row<'a, T> {
        Row { values: &self.values[row * self.columns..][..self.columns], scale: self.scale(row) }
    }

    #[inline(always)]
    pub fn span(&self, rows: Range<usize>) -> &'a [T] {
        &self.values[rows.start * self.columns..rows.end * self.columns]
    }

    #[inline(always)]
    pub fn span_all(&self) -> &'a [T] {
        self.values
    }

    /// Starts loading a row that will be read soon.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(self.values.as_ptr().wrapping_add(row * self.columns), self.columns);
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Values<'a> {
    Single(Rows<'a, f32>),
    Double(Rows<'a, f64>),
}

/// Compiles `$body` for both widths, with `$rows` bound to the typed rows.
macro_rules! with_rows {
    ($values:expr, $rows:ident => $body:expr) => {
        match $values {
            $crate::kernel::Values::Single($rows) => $body,
            $crate::kernel::Values::Double($rows) => $body,
        }
    };
}
pub(crate) use with_rows;

/// Compiles `$body` with `$columns` constant for the smallest counts, whose loops then unroll.
macro_rules! with_columns {
    ($count:expr, $columns:ident => $body:expr) => {
        $crate::kernel::with_columns!(@cases $count, $columns => $body, 2 3 4)
    };
    (@cases $count:expr, $columns:ident => $body:expr, $($case:literal)*) => {
        match $count {
            $($case => {
                let $columns: usize = $case;
                $body
            })*
            $columns => $body,
        }
    };
}
pub(crate) use with_columns;
