//! Fuzzy fits and memberships.

use centroidal::{Fuzzy, FuzzyModel, KMeans};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;

use crate::call::detached;
use crate::convert::{KMeansParameters, Matrix, Weights};
use crate::kmeans::{Fit, Predictor, array};

#[derive(IntoPyObject)]
pub struct Fuzziness<'py> {
    m: f64,
    memberships: Bound<'py, PyArray2<f64>>,
    partition_coefficient: f64,
    safer_m: Option<f64>,
}

#[pyfunction]
pub fn fit_fuzzy<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    parameters: KMeansParameters<'py>,
    m: Option<f64>,
) -> PyResult<(Fit<'py>, Fuzziness<'py>)> {
    let (data, given) = (x.dataset(&weights)?, parameters.kmeans()?);
    // The limits are those of the fuzzy iterations, so the start keeps the usual ones.
    let (max_iter, tol, usual) = (given.max_iter, given.tol, KMeans::new(1));
    let start = KMeans { max_iter: usual.max_iter, tol: usual.tol, ..given };
    let method = Fuzzy { start, m, max_iter, tol };
    let found =
        detached(py, parameters.threads, parameters.report, |exec| method.fit(&data, exec))?;
    let fuzziness = Fuzziness {
        m: found.m,
        memberships: found.memberships.into_pyarray(py),
        partition_coefficient: found.partition_coefficient,
        safer_m: found.safer_m,
    };
    Ok((Fit::new(py, found.fit), fuzziness))
}

#[pyfunction]
pub fn memberships<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    centers: &Predictor,
    m: f64,
) -> PyResult<Bound<'py, PyAny>> {
    let (data, model) = (x.dataset(&None)?, FuzzyModel { model: centers.model.clone(), m });
    array(py, centers.threads, |exec| model.memberships(&data, exec))
}

#[pyfunction]
pub fn fuzzy_inertia(
    py: Python<'_>,
    x: Matrix<'_>,
    weights: Weights<'_>,
    centers: &Predictor,
    m: f64,
) -> PyResult<f64> {
    let (data, model) = (x.dataset(&weights)?, FuzzyModel { model: centers.model.clone(), m });
    detached(py, centers.threads, None, |exec| model.inertia(&data, exec))
}
