//! What each column is divided by, as scikit-learn's scalers learn it.

use std::str::FromStr;

use super::ColumnMoments;
use crate::{Dataset, Error, Exec, Result};

/// A spread below this share of a column's values is rounding error, as in shares that sum to 1.
const ROUNDING: f64 = 8.0 * f64::EPSILON;
const SMALLEST_SPREAD: f64 = 1e-290;

/// A way to make columns comparable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// By the mean and the standard deviation.
    Standard,
    /// By the least value and the range.
    MinMax,
    /// By the median and the interquartile range.
    Robust,
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "standard" => Ok(Self::Standard),
            "minmax" => Ok(Self::MinMax),
            "robust" => Ok(Self::Robust),
            _ => Err(Error::Parameter {
                name: "scale",
                value: format!("'{name}'"),
                rule: "None, 'standard', 'minmax' or 'robust'",
            }),
        }
    }
}

/// What a [`Scale`] learned of each column.
#[derive(Debug, Clone, PartialEq)]
pub struct Scaling {
    /// What the scaler would subtract. Of the distances, only the cosine depends on it.
    pub origin: Vec<f64>,
    /// What it divides by. A column without spread is not stretched.
    pub spreads: Vec<f64>,
}

impl Scale {
    /// Learns from rows whose values are checked, or NaN where missing.
    pub fn fit(self, data: &Dataset, exec: &Exec) -> Result<Scaling> {
        match self {
            Self::Robust => self.scaling(&[], &data.column_quartiles(exec)?),
            _ => self.scaling(&data.column_moments(exec)?, &[]),
        }
    }

    /// Learns from statistics. The robust scale reads only the quartiles, and the others the
    /// moments.
    pub fn scaling(self, moments: &[ColumnMoments], quartiles: &[[f64; 3]]) -> Result<Scaling> {
        let (origin, mut spreads): (Vec<_>, Vec<_>) = match self {
            Self::Standard => moments.iter().map(|own| (own.mean, own.deviation)).unzip(),
            Self::MinMax => moments.iter().map(|own| (own.least, own.largest - own.least)).unzip(),
            Self::Robust => {
                quartiles.iter().map(|&[lower, median, upper]| (median, upper - lower)).unzip()
            }
        };
        for (column, (spread, origin)) in spreads.iter_mut().zip(&origin).enumerate() {
            if *spread <= ROUNDING * origin.abs() {
                *spread = if *spread == 0.0 { 1.0 } else { origin.abs().max(1.0) };
            } else if *spread < SMALLEST_SPREAD {
                return Err(Error::TinySpread { column, spread: *spread });
            }
        }
        Ok(Scaling { origin, spreads })
    }
}
