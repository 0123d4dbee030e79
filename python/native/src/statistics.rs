//! Column statistics and scaling, of rows in memory or of chunks.

use bytemuck::{cast, cast_slice};
use centroidal::{ColumnMoments, Scale, Scaling};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::call::{detached, to_python};
use crate::convert::{Matrix, Threads, Weights, as_slice};

type Floats<'py> = Bound<'py, PyArray1<f64>>;
/// The fields of each column's [`ColumnMoments`].
type Moments = Vec<[f64; 5]>;

/// The origin and the spreads.
#[pyfunction]
pub fn fit_scale<'py>(
    py: Python<'py>,
    scale: &str,
    x: Matrix<'py>,
    weights: Weights<'py>,
    threads: Threads,
) -> PyResult<(Floats<'py>, Floats<'py>)> {
    let (data, scale) = (x.dataset(&weights)?, scale.parse::<Scale>().map_err(to_python)?);
    let Scaling { origin, spreads } = detached(py, threads, None, |exec| scale.fit(&data, exec))?;
    Ok((origin.into_pyarray(py), spreads.into_pyarray(py)))
}

#[pyfunction]
pub fn has_direction<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    column_factors: Weights<'py>,
    threads: Threads,
) -> PyResult<Bound<'py, PyArray1<bool>>> {
    let (data, factors) = (x.dataset(&None)?, as_slice(&column_factors)?);
    Ok(detached(py, threads, None, |exec| data.has_direction(factors, exec))?.into_pyarray(py))
}

#[pyfunction]
pub fn column_moments<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    threads: Threads,
) -> PyResult<Moments> {
    let data = x.dataset(&weights)?;
    let found = detached(py, threads, None, |exec| data.column_moments(exec))?;
    Ok(cast_slice(&found).to_vec())
}

#[pyfunction]
pub fn merge_moments(one: Moments, other: Moments) -> Moments {
    one.into_iter()
        .zip(other)
        .map(|(a, b)| cast(cast::<_, ColumnMoments>(a).merge(cast(b))))
        .collect()
}

#[pyfunction]
pub fn scaling_of(
    scale: &str,
    moments: Moments,
    quartiles: Vec<[f64; 3]>,
) -> PyResult<(Vec<f64>, Vec<f64>)> {
    let scaling =
        scale.parse().and_then(|scale: Scale| scale.scaling(cast_slice(&moments), &quartiles));
    scaling.map(|found| (found.origin, found.spreads)).map_err(to_python)
}

#[pyfunction]
pub fn weight_of_one_copy(least: f64, largest: f64) -> f64 {
    centroidal::weight_of_one_copy(least, largest)
}

#[pyfunction]
pub fn quartile_ranks(count: f64) -> [f64; 3] {
    centroidal::quartile_ranks(count)
}

#[pyfunction]
pub fn ranked_quartiles(ranked: Vec<(f64, f64)>) -> [f64; 3] {
    centroidal::ranked_quartiles(&ranked)
}
