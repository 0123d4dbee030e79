//! A unit for differences in which no sum of squares overflows, whatever the data's magnitude.

use crate::kernel::shift_exponent;

/// The largest magnitude is scaled to two to this power. Sums of squares then fit in float64,
/// and differences 1e270 times smaller still have a square.
const TOP_EXPONENT: f64 = 400.0;

#[derive(Debug, Clone)]
pub struct Units {
    /// What each column's differences are multiplied by: the user's factor, times two to the
    /// power `exponent`.
    pub factors: Vec<f64>,
    pub exponent: i32,
}

impl Units {
    /// Units that suit magnitudes up to `extents`.
    pub fn spanning(extents: &[f64], column_factors: Option<&[f64]>) -> Self {
        let mut factors = column_factors.map_or_else(|| vec![1.0; extents.len()], <[_]>::to_vec);
        let headroom = extents
            .iter()
            .zip(&factors)
            .map(|(extent, factor)| (TOP_EXPONENT - extent.log2()).min(1000.0) - factor.log2());
        let exponent = headroom.fold(2000.0, f64::min) as i32;
        factors.iter_mut().for_each(|factor| *factor = shift_exponent(*factor, exponent));
        Self { factors, exponent }
    }

    /// Makes differences two to this power times as large.
    pub fn shift(&mut self, by: i32) {
        self.factors.iter_mut().for_each(|factor| *factor = shift_exponent(*factor, by));
        self.exponent += by;
    }
}
