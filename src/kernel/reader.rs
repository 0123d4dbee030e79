//! Reading rows one at a time: floats in place, and narrow types widened to float32, which is
//! exact. So a kernel is compiled once for all narrow types, and none of them is copied whole.

use half::slice::HalfFloatSliceExt;

use super::{Row, Rows, Scalar, Values, with_stored};

pub trait Reader {
    type Value: Scalar;

    fn read(&mut self, row: usize) -> Row<'_, Self::Value>;

    /// Starts loading a row that will be read soon.
    fn fetch(&self, row: usize);

    /// The same reader, with a column count that the compiler can see is constant.
    fn with_columns(self, columns: usize) -> Self;

    /// All the values as one slice, if they are stored that way.
    fn whole(&self) -> Option<&[Self::Value]>;
}

impl<T: Scalar> Reader for Rows<'_, T> {
    type Value = T;

    #[inline(always)]
    fn read(&mut self, row: usize) -> Row<'_, T> {
        self.get(row)
    }

    #[inline(always)]
    fn fetch(&self, row: usize) {
        self.prefetch(row);
    }

    #[inline(always)]
    fn with_columns(self, columns: usize) -> Self {
        self.pinned(columns)
    }

    #[inline(always)]
    fn whole(&self) -> Option<&[T]> {
        self.contiguous()
    }
}

pub struct Widening<'a> {
    values: Values<'a>,
    row: Vec<f32>,
}

impl<'a> Widening<'a> {
    pub fn new(values: Values<'a>) -> Self {
        Self { values, row: vec![0.0; with_stored!(values, rows => rows.columns())] }
    }
}

impl Reader for Widening<'_> {
    type Value = f32;

    #[inline(always)]
    fn read(&mut self, row: usize) -> Row<'_, f32> {
        let scale = match &self.values {
            Values::Half(rows) => {
                rows.get(row).values.convert_to_f32_slice(&mut self.row);
                rows.scale(row)
            }
            // A bfloat16 is the upper half of a float32.
            Values::Brain(rows) => widen(rows.get(row), &mut self.row, |x| {
                f32::from_bits(u32::from(x.to_bits()) << 16)
            }),
            Values::Unsigned(rows) => widen(rows.get(row), &mut self.row, f32::from),
            Values::Signed(rows) => widen(rows.get(row), &mut self.row, f32::from),
            Values::Single(_) | Values::Double(_) => unreachable!("floats are read in place"),
        };
        Row { values: &self.row, scale }
    }

    #[inline(always)]
    fn fetch(&self, row: usize) {
        self.values.prefetch(row);
    }

    #[inline(always)]
    fn with_columns(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    fn whole(&self) -> Option<&[f32]> {
        None
    }
}

impl Values<'_> {
    pub fn prefetch(&self, row: usize) {
        with_stored!(self, rows => rows.prefetch(row));
    }
}

/// Returns the row's scale.
#[inline(always)]
fn widen<T: Copy>(row: Row<'_, T>, wide: &mut [f32], convert: impl Fn(T) -> f32) -> f64 {
    for (wide, &value) in wide.iter_mut().zip(row.values) {
        *wide = convert(value);
    }
    row.scale
}

/// Compiles `$body` for each kind of [`Reader`], with `$rows` bound to that of `$values`.
macro_rules! with_reader {
    ($values:expr, $rows:pat => $body:expr) => {
        match $values {
            $crate::kernel::Values::Single($rows) => $body,
            $crate::kernel::Values::Double($rows) => $body,
            narrow => {
                let $rows = $crate::kernel::Widening::new(narrow);
                $body
            }
        }
    };
}
pub(crate) use with_reader;
