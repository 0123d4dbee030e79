//! What standardises each column, and how finely it was measured.

use super::estimate::Moments;
use crate::{Dataset, Exec, Result};

/// A column's step is judged from its first this many distinct values.
const DISTINCT: usize = 512;

pub struct Columns {
    pub means: Vec<f64>,
    /// One over each standard deviation; 0 for a column that is constant or has no weight.
    pub factors: Vec<f64>,
    /// The variance of rounding to the column's usual step, standardised. Without this floor, a
    /// cluster could win any likelihood by taking one level of a binary column.
    pub floors: Vec<f64>,
    /// What a log-determinant gains from standardised columns to the user's scaled ones.
    pub log_volume: f64,
}

impl Columns {
    pub fn of(data: &Dataset, user_factors: Option<&[f64]>, exec: &Exec) -> Result<Self> {
        let units = Vec::from_iter(
            data.extents(true, exec)?.iter().map(|extent| extent.max(1e-290).recip()),
        );
        let live = Vec::from_iter(data.live().map(|row| row as u32));
        let first = data.row(live[0] as usize);
        let moments =
            Moments::of::<false>(data, &units, &live, &|row| data.weight(row), first, exec)?;
        let user = |column: usize| user_factors.map_or(1.0, |factors| factors[column]);
        let factors = Vec::from_iter(moments.scatter.iter().zip(&units).enumerate().map(
            |(at, (sum, unit))| {
                let factor = unit / (sum / moments.weight).sqrt();
                if factor.is_finite() && user(at) > 0.0 { factor } else { 0.0 }
            },
        ));
        let work = 100 * live.len() * factors.len();
        let floors = exec.map(work, factors.iter().enumerate(), |(column, factor)| {
            (data.levels(data.live(), column, DISTINCT).step() * factor).powi(2) / 12.0
        })?;
        let kept = factors.iter().enumerate().filter(|&(_, &factor)| factor > 0.0);
        let log_volume = kept.map(|(at, factor)| 2.0 * (user(at).ln() - factor.ln())).sum();
        Ok(Self { means: moments.mean, factors, floors, log_volume })
    }
}
