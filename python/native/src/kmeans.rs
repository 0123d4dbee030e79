//! Fitting k-means, and using its centres.

use centroidal::{Bisecting, Error, Exec, KMeans, Model, Starter};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;

use crate::call::{detached, detached_with_python, to_python, with_attribute};
use crate::convert::{KMeansParameters, Matrix, Threads, Weights};
use crate::metrics;
use crate::shutdown;

/// What every method's fit gives.
#[derive(IntoPyObject)]
pub struct Fit<'py> {
    pub centers: Bound<'py, PyArray2<f64>>,
    pub labels: Bound<'py, PyArray1<u32>>,
    pub inertia: f64,
    pub log_inertia: f64,
    pub n_iter: usize,
    pub occupied_clusters: usize,
}

impl<'py> Fit<'py> {
    pub fn new(py: Python<'py>, fit: centroidal::Fit) -> Self {
        Self {
            centers: fit.model.centers().to_pyarray(py),
            labels: fit.labels.into_pyarray(py),
            inertia: fit.inertia,
            log_inertia: fit.log_inertia,
            n_iter: fit.n_iter,
            occupied_clusters: fit.occupied_clusters,
        }
    }
}

#[pyfunction]
pub fn fit<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    parameters: KMeansParameters<'py>,
) -> PyResult<Fit<'py>> {
    let (data, kmeans) = (x.dataset(&weights)?, parameters.kmeans()?);
    Ok(Fit::new(
        py,
        detached(py, parameters.threads, parameters.report, |exec| kmeans.fit(&data, exec))?,
    ))
}

/// An exception has the index of its `problem`.
#[pyfunction]
pub fn fit_many<'py>(
    py: Python<'py>,
    problems: Vec<(Matrix<'py>, Weights<'py>, KMeansParameters<'py>)>,
    threads: Threads,
) -> PyResult<Vec<Fit<'py>>> {
    let mut converted = Vec::new();
    for (at, (x, weights, parameters)) in problems.iter().enumerate() {
        let problem = x.dataset(weights).and_then(|data| Ok((parameters.kmeans()?, data)));
        converted.push(problem.map_err(|error| with_attribute(error, "problem", at))?);
    }
    let fits = detached(py, threads, None, |exec| KMeans::fit_many(&converted, exec))?;
    Ok(fits.into_iter().map(|fit| Fit::new(py, fit)).collect())
}

#[pyfunction]
pub fn natural_breaks<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    classes: usize,
    threads: Threads,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let data = x.dataset(&weights)?;
    let edges =
        detached(py, threads, None, |exec| centroidal::natural_breaks(&data, classes, exec));
    Ok(edges?.into_pyarray(py))
}

#[pyfunction]
pub fn kmeans_plusplus<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    clusters: usize,
    trials: Option<usize>,
    seed: u64,
    threads: Threads,
) -> PyResult<Vec<usize>> {
    let data = x.dataset(&weights)?;
    detached(py, threads, None, |exec| {
        centroidal::kmeans_plusplus(&data, clusters, trials, seed, exec)
    })
}

/// `starter` is given the indices of a cluster's rows, and returns two centres.
#[pyfunction]
pub fn fit_bisecting<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    parameters: KMeansParameters<'py>,
    by_size: bool,
    starter: Option<Py<PyAny>>,
) -> PyResult<Fit<'py>> {
    let (data, method) =
        (x.dataset(&weights)?, Bisecting { kmeans: parameters.kmeans()?, by_size });
    let fit = detached_with_python(py, parameters.threads, parameters.report, |exec, caller| {
        let ask = starter.as_ref().map(|starter| {
            |rows: &[usize]| {
                let centers = caller.attempt(|py| {
                    let found =
                        shutdown::call(starter, &(rows.to_pyarray(py),).into_pyobject(py)?)?;
                    Ok(found.extract::<PyReadonlyArray2<f64>>()?.as_array().to_owned())
                });
                centers.ok_or(Error::Interrupted)
            }
        });
        method.fit(&data, ask.as_ref().map(|ask| ask as Starter), exec)
    })?;
    Ok(Fit::new(py, fit))
}

/// Raises the error that a fit would raise for these values and weights.
#[pyfunction]
pub fn check(
    py: Python<'_>,
    x: Matrix<'_>,
    weights: Weights<'_>,
    threads: Threads,
) -> PyResult<()> {
    let data = x.dataset(&weights)?;
    detached(py, threads, None, |exec| data.check(exec))
}

type Neighbours<'py> = (Bound<'py, PyArray2<u32>>, Bound<'py, PyArray2<f64>>);

#[pyclass(frozen)]
pub struct Predictor {
    pub model: Model,
    pub threads: Threads,
}

#[pymethods]
impl Predictor {
    #[new]
    fn new(
        centers: PyReadonlyArray2<'_, f64>,
        metric: &str,
        p: f64,
        column_factors: Option<Vec<f64>>,
        threads: Threads,
    ) -> PyResult<Self> {
        let model = Model::new(centers.as_array(), column_factors).map_err(to_python)?;
        Ok(Self { model: model.with_metric(metrics::metric(metric, p)?), threads })
    }

    fn predict<'py>(&self, py: Python<'py>, x: Matrix<'py>) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let data = x.dataset(&None)?;
        let labels = detached(py, self.threads, None, |exec| self.model.predict(&data, exec))?;
        Ok(labels.into_pyarray(py))
    }

    fn nearest<'py>(
        &self,
        py: Python<'py>,
        x: Matrix<'py>,
        count: usize,
    ) -> PyResult<Neighbours<'py>> {
        let data = x.dataset(&None)?;
        let found =
            detached(py, self.threads, None, |exec| self.model.nearest(&data, count, exec))?;
        Ok((found.labels.into_pyarray(py), found.distances.into_pyarray(py)))
    }

    /// Whether these are its centres, bit for bit.
    fn has_centers(&self, centers: PyReadonlyArray2<'_, f64>) -> bool {
        let (own, given) = (self.model.centers(), centers.as_array());
        let bits = |all| bytemuck::cast_slice::<f64, u64>(all);
        own.dim() == given.dim() && own.to_slice().map(bits) == given.to_slice().map(bits)
    }

    fn inertia(&self, py: Python<'_>, x: Matrix<'_>, weights: Weights<'_>) -> PyResult<f64> {
        let data = x.dataset(&weights)?;
        detached(py, self.threads, None, |exec| self.model.inertia(&data, exec))
    }

    fn transform<'py>(&self, py: Python<'py>, x: Matrix<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (data, model) = (x.dataset(&None)?, &self.model);
        if x.is_single() {
            array(py, self.threads, |exec| model.transform::<f32>(&data, exec))
        } else {
            array(py, self.threads, |exec| model.transform::<f64>(&data, exec))
        }
    }
}

/// Runs `work` without the GIL, and hands its table to NumPy.
pub fn array<'py, T: numpy::Element + Send>(
    py: Python<'py>,
    threads: Threads,
    work: impl FnOnce(&Exec) -> centroidal::Result<numpy::ndarray::Array2<T>> + Send,
) -> PyResult<Bound<'py, PyAny>> {
    Ok(detached(py, threads, None, work)?.into_pyarray(py).into_any())
}
