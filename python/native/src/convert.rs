//! Borrowing NumPy's arrays.

use std::num::NonZero;

use centroidal::Dataset;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::call::to_python;

pub type Threads = Option<NonZero<usize>>;
pub type Weights<'py> = Option<PyReadonlyArray1<'py, f64>>;

#[derive(FromPyObject)]
pub enum Matrix<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

impl Matrix<'_> {
    pub fn dataset<'a>(&'a self, weights: &'a Weights<'_>) -> PyResult<Dataset<'a>> {
        let data = match self {
            Self::Double(x) => Dataset::new(x.as_array()),
            Self::Single(x) => Dataset::new(x.as_array()),
        };
        let weights = weights.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        data.and_then(|data| weights.map_or(Ok(data), |weights| data.with_weights(weights)))
            .map_err(to_python)
    }
}
