//! Internal units, in which no sum of squares overflows, whatever the data's magnitude.

use crate::Kernel;
use crate::kernel::{Row, exact, shift_exponent, simd};

/// The largest magnitude is scaled to two to this power. Sums of squares then fit in float64,
/// and differences 1e270 times smaller still have a square.
const TOP_EXPONENT: f64 = 400.0;

/// The unit of differences.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

    pub fn squared_distance(&self, kernel: Kernel, a: &[f64], b: &[f64]) -> f64 {
        simd!(kernel, simd => exact::squared_distance(simd, Row::of(a), b, &self.factors))
    }
}

/// The unit of an objective, which is two to this power times as much in the user's units.
#[derive(Debug, Clone, Copy)]
pub struct ObjectiveUnit(pub f64);

/// An objective in the user's units.
#[derive(Debug, Clone, Copy)]
pub struct Inertia {
    pub value: f64,
    /// Right even where the value lies outside float64.
    pub log2: f64,
}

impl ObjectiveUnit {
    /// For distances to the power `degree`, with weights that were multiplied by two to the power
    /// `weight_exponent`.
    pub fn new(units: &Units, degree: f64, weight_exponent: i32) -> Self {
        Self(-degree * f64::from(units.exponent) - f64::from(weight_exponent))
    }

    /// For the cosine distance, which is half a squared chord.
    pub fn halved(self) -> Self {
        Self(self.0 - 1.0)
    }

    pub fn inertia(self, objective: f64) -> Inertia {
        let exponent = self.0.clamp(-4000.0, 4000.0);
        let value = shift_exponent(objective * exponent.fract().exp2(), exponent as i32);
        Inertia { value, log2: objective.log2() + self.0 }
    }
}
