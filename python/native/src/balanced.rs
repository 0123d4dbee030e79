//! Fits within limits, and labels by their prices.

use centroidal::{Balanced, KMeans, Limit};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::call::detached;
use crate::convert::{KMeansParameters, Matrix, Weights, as_slice};
use crate::kmeans::{Fit, Predictor};

/// The attributes of `centroidal._balanced.Limits`.
#[derive(FromPyObject)]
pub struct Limits {
    size_min: Option<Vec<usize>>,
    size_max: Option<Vec<usize>>,
    load_max: Option<Vec<f64>>,
}

impl Limits {
    fn with(self, kmeans: KMeans) -> Balanced {
        Balanced {
            kmeans,
            size_min: self.size_min.map(Limit::Each),
            size_max: self.size_max.map(Limit::Each),
            load_max: self.load_max.map(Limit::Each),
        }
    }
}

/// The fields of [`centroidal::Prices`], in order.
type Prices = (Vec<f64>, Vec<f64>, i32, f64, f64);

/// Returns the fit, its prices and its gap.
#[pyfunction]
pub fn fit_balanced<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    loads: Weights<'py>,
    parameters: KMeansParameters<'py>,
    limits: Limits,
) -> PyResult<(Fit<'py>, Prices, f64)> {
    let (data, loads) = (x.dataset(&weights)?, as_slice(&loads)?);
    let method = limits.with(parameters.kmeans()?);
    let found =
        detached(py, parameters.threads, parameters.report, |exec| method.fit(&data, loads, exec))?;
    let centroidal::Prices { sizes, loads, exponent, mean_weight, mean_load } = found.prices;
    Ok((Fit::new(py, found.fit), (sizes, loads, exponent, mean_weight, mean_load), found.gap))
}

#[pyfunction]
pub fn assign_balanced<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    loads: Weights<'py>,
    centers: &Predictor,
    limits: Limits,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let (data, loads, Predictor { model, threads }) =
        (x.dataset(&weights)?, as_slice(&loads)?, centers);
    let method = limits.with(KMeans::new(model.centers().nrows()));
    Ok(detached(py, *threads, None, |exec| method.assign(model, &data, loads, exec))?
        .into_pyarray(py))
}

#[pyfunction]
pub fn predict_priced<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    loads: Weights<'py>,
    centers: &Predictor,
    prices: Prices,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let (data, given) = (x.dataset(&weights)?, as_slice(&loads)?);
    let prices = core_prices(prices);
    let labels = detached(py, centers.threads, None, |exec| {
        prices.predict(&centers.model, &data, given, exec)
    })?;
    Ok(labels.into_pyarray(py))
}

#[pyfunction]
pub fn priced_inertia(
    x: Matrix<'_>,
    weights: Weights<'_>,
    loads: Weights<'_>,
    centers: Bound<'_, Predictor>,
    prices: Prices,
) -> PyResult<f64> {
    let (data, prices, Predictor { model, threads }) =
        (x.dataset(&weights)?, core_prices(prices), centers.get());
    let given = as_slice(&loads)?;
    detached(centers.py(), *threads, None, |exec| prices.inertia(model, &data, given, exec))
}

fn core_prices((sizes, loads, exponent, mean_weight, mean_load): Prices) -> centroidal::Prices {
    centroidal::Prices { sizes, loads, exponent, mean_weight, mean_load }
}
