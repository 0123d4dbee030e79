//! What standardises each column, and how finely it was measured.

use crate::{Dataset, Exec, Result};

/// A column's step is judged from its first this many distinct values.
const DISTINCT: usize = 512;
/// The floor, standardised, of a column that has nearly all its weight on one value.
const SPIKE_FLOOR: f64 = 0.3;

pub struct Columns {
    pub means: Vec<f64>,
    /// One over each standard deviation; 0 for a column that is constant or has no weight.
    pub factors: Vec<f64>,
    /// The variance of rounding to the column's usual step, standardised, and more if one value
    /// dominates. Without this floor, a cluster could win any likelihood by taking one level.
    pub floors: Vec<f64>,
    /// What a log-determinant gains from standardised columns to the user's scaled ones.
    pub log_volume: f64,
}

impl Columns {
    pub fn of(data: &Dataset, user_factors: Option<&[f64]>, exec: &Exec) -> Result<Self> {
        data.check(exec)?;
        let moments = data.column_moments(exec)?;
        let user = |column: usize| user_factors.map_or(1.0, |factors| factors[column]);
        let found = exec.map(100 * data.rows() * moments.len(), 0..moments.len(), |column| {
            let levels = data.levels(data.live(), column, DISTINCT);
            let factor = moments[column].deviation.recip();
            if !factor.is_finite() || user(column) == 0.0 || levels.count() == Some(1) {
                return (0.0, 0.0);
            }
            // Dummies of one category act together, so each gets the most variance it could have.
            let rounding = if levels.count() == Some(2) { 1.0 / 4.0 } else { 1.0 / 12.0 };
            (
                factor,
                rounding * (levels.step() * factor).powi(2) + SPIKE_FLOOR * levels.spike().powi(2),
            )
        })?;
        let (factors, floors): (Vec<f64>, Vec<f64>) = found.into_iter().unzip();
        let kept = factors.iter().enumerate().filter(|&(_, &factor)| factor > 0.0);
        let log_volume = kept.map(|(at, factor)| 2.0 * (user(at).ln() - factor.ln())).sum();
        Ok(Self {
            means: moments.iter().map(|own| own.mean).collect(),
            factors,
            floors,
            log_volume,
        })
    }
}
