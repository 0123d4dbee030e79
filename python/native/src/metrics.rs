//! The metrics' names and records, and places on the globe.

use std::sync::LazyLock;

use centroidal::{Error, Metric, direction_of};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::call::to_python;

static CHOICES: LazyLock<String> = LazyLock::new(|| {
    let [others @ .., last] = Metric::all(2.0).map(|own| format!("'{}'", own.record().names[0]));
    let others = others.join(", ");
    format!("{others} or {last}. Other distances have no rule for a centre, and belong to KMedoids")
});

pub fn metric(name: &str, p: f64) -> PyResult<Metric> {
    Metric::named(name, p).ok_or_else(|| {
        to_python(Error::Parameter { name: "metric", value: format!("'{name}'"), rule: &CHOICES })
    })
}

/// For each metric, the fields of `centroidal._common.metrics.MetricRecord`, with the flags last.
#[pyfunction]
pub fn metric_records(p: f64) -> Vec<(&'static [&'static str], f64, f64, [bool; 6])> {
    Vec::from_iter(Metric::all(p).map(Metric::record).map(|own| {
        let flags = [
            own.reads_p,
            own.of_directions,
            own.of_places,
            own.has_means,
            own.takes_limits,
            own.is_separable,
        ];
        (own.names, own.degree, own.work, flags)
    }))
}

/// The unit vector of each row of latitude and longitude.
#[pyfunction]
pub fn directions<'py>(
    py: Python<'py>,
    places: PyReadonlyArray2<'py, f64>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let places = places.as_array();
    if places.ncols() != 2 {
        return Err(to_python(Error::NotPlaces { name: "X", columns: places.ncols() }));
    }
    let found = Vec::from_iter(places.outer_iter().map(|own| direction_of([own[0], own[1]])));
    Ok(Array2::from(found).into_pyarray(py))
}

#[pyfunction]
pub fn place_of(direction: [f64; 3]) -> [f64; 2] {
    centroidal::place_of(direction)
}
