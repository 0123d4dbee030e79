//! Borrowed rows of any element type. Only code that reads them is generic over the type.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::f64x4;
use fearless_simd::prelude::*;
use half::{bf16, f16};
use ndarray::ArrayView2;

use super::memory::prefetch;
use super::sparse::{SparseRows, SparseValues};

/// A type in which dense rows can be stored.
pub trait Stored: Copy + Send + Sync + 'static {
    fn erase(rows: Rows<'_, Self>) -> Values<'_>;
}

macro_rules! stored {
    ($($element:ty => $variant:ident),*) => {$(
        impl Stored for $element {
            fn erase(rows: Rows<'_, Self>) -> Values<'_> {
                Values::$variant(rows)
            }
        }
    )*};
}
stored!(f32 => Single, f64 => Double, f16 => Half, bf16 => Brain, u8 => Unsigned, i8 => Signed);

/// A type that kernels compute with.
pub trait Scalar: Stored + bytemuck::Zeroable {
    fn widen(self) -> f64;

    fn narrow(value: f64) -> Self;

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

/// Rows that are each contiguous. They may lie any stride apart, or be picked by a list of indices.
#[derive(Debug, Clone, Copy)]
pub struct Rows<'a, T> {
    /// Stored row i is the `columns` values from `first + i * stride` on. No slice could hold them
    /// all, as the memory between rows may be another's to change.
    first: *const T,
    stride: isize,
    columns: usize,
    order: Order<'a>,
    borrow: PhantomData<&'a [T]>,
    /// One for each row, or none.
    scales: &'a [f64],
}

// SAFETY: the pointer stands for a shared borrow of the rows.
#[allow(unsafe_code)]
unsafe impl<T: Sync> Send for Rows<'_, T> {}
#[allow(unsafe_code)]
unsafe impl<T: Sync> Sync for Rows<'_, T> {}

/// Which stored row each row is: all of them in order, or those in a list.
#[derive(Debug, Clone, Copy)]
pub struct Order<'a> {
    stored: usize,
    /// `stored`, or 0 if there is a list. So unlisted rows pay for a bounds check and no more.
    direct: usize,
    /// Each is below `stored`.
    list: &'a [u32],
}

impl<'a> Order<'a> {
    pub fn all(stored: usize) -> Self {
        Self { stored, direct: stored, list: &[] }
    }

    pub fn listed(self, list: &'a [u32]) -> Self {
        assert!(list.iter().all(|&row| (row as usize) < self.stored));
        Self { direct: 0, list, ..self }
    }

    /// Always one of the stored rows.
    #[inline(always)]
    pub fn stored_row(self, row: usize) -> usize {
        if row < self.direct { row } else { self.list[row] as usize }
    }
}

impl<'a, T> Rows<'a, T> {
    /// `None` unless the values within a row are adjacent.
    pub fn strided(array: ArrayView2<'a, T>) -> Option<Self> {
        let ((stored, columns), first, stride) = (array.dim(), array.as_ptr(), array.strides()[0]);
        let order = Order::all(stored);
        let rows = Self { first, stride, columns, order, borrow: PhantomData, scales: &[] };
        (array.strides()[1] == 1 || columns == 1 || array.is_empty()).then_some(rows)
    }

    /// Whole rows, one after another. With no columns, there is one empty row.
    pub fn new(values: &'a [T], columns: usize) -> Self {
        let array = ArrayView2::from_shape(
            (values.len().checked_div(columns).unwrap_or(1), columns),
            values,
        );
        array.ok().and_then(Self::strided).expect("whole rows")
    }

    /// These of the stored rows.
    pub fn indexed(self, indices: &'a [u32]) -> Self {
        Self { order: self.order.listed(indices), ..self }
    }

    pub fn order(&self) -> Order<'a> {
        self.order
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
    #[allow(unsafe_code)]
    pub fn get(&self, row: usize) -> Row<'a, T> {
        // SAFETY: this is a stored row, and those are borrowed for 'a.
        let values = unsafe { std::slice::from_raw_parts(self.address(row), self.columns) };
        Row { values, scale: self.scale(row) }
    }

    /// All the values as one slice, if they are stored that way.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn contiguous(&self) -> Option<&'a [T]> {
        // SAFETY: each stored row begins where the one before it ends.
        (self.order.direct > 0 && self.stride == self.columns as isize).then(|| unsafe {
            std::slice::from_raw_parts(self.first, self.order.direct * self.columns)
        })
    }

    /// Where a row starts.
    #[inline(always)]
    fn address(&self, row: usize) -> *const T {
        self.first.wrapping_offset(self.order.stored_row(row) as isize * self.stride)
    }

    /// Starts loading a row that will be read soon.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(self.address(row), self.columns);
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Values<'a> {
    Single(Rows<'a, f32>),
    Double(Rows<'a, f64>),
    Half(Rows<'a, f16>),
    Brain(Rows<'a, bf16>),
    Unsigned(Rows<'a, u8>),
    Signed(Rows<'a, i8>),
}

impl Values<'_> {
    /// Whether only a [`super::Reader`] can compute with the values.
    pub fn is_narrow(&self) -> bool {
        !matches!(self, Self::Single(_) | Self::Double(_))
    }
}

/// Compiles `$body` for both float widths, with `$rows` bound to the typed rows.
macro_rules! with_rows {
    ($values:expr, $rows:ident => $body:expr) => {
        match $values {
            $crate::kernel::Values::Single($rows) => $body,
            $crate::kernel::Values::Double($rows) => $body,
            _ => unreachable!("narrow types are refused"),
        }
    };
}
pub(crate) use with_rows;

/// Like [`with_rows`] for every element type, for code that does not compute with the values.
macro_rules! with_stored {
    ($values:expr, $rows:ident => $body:expr) => {
        match $values {
            $crate::kernel::Values::Single($rows) => $body,
            $crate::kernel::Values::Double($rows) => $body,
            $crate::kernel::Values::Half($rows) => $body,
            $crate::kernel::Values::Brain($rows) => $body,
            $crate::kernel::Values::Unsigned($rows) => $body,
            $crate::kernel::Values::Signed($rows) => $body,
        }
    };
}
pub(crate) use with_stored;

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
