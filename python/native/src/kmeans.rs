//! Fitting k-means, and using its centres.

use centroidal::{Exec, Init, KMeans, Model};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;

use crate::call::{detached, to_python};
use crate::convert::{Matrix, Threads, Weights};

#[derive(FromPyObject)]
enum Start<'py> {
    Centers(PyReadonlyArray2<'py, f64>),
    Named(String),
}

/// The attributes of `centroidal._kmeans.Settings`.
#[derive(FromPyObject)]
pub struct Settings<'py> {
    n_clusters: usize,
    init: Start<'py>,
    n_init: usize,
    refine: f64,
    max_iter: usize,
    tol: f64,
    algorithm: String,
    column_factors: Option<Vec<f64>>,
    seed: u64,
}

impl Settings<'_> {
    fn parameters(self) -> PyResult<KMeans> {
        Ok(KMeans {
            n_clusters: self.n_clusters,
            init: match self.init {
                Start::Centers(centers) => Init::Centers(centers.as_array().to_owned()),
                Start::Named(name) => name.parse().map_err(to_python)?,
            },
            n_init: self.n_init,
            refine: self.refine,
            max_iter: self.max_iter,
            tol: self.tol,
            algorithm: self.algorithm.parse().map_err(to_python)?,
            column_factors: self.column_factors,
            seed: self.seed,
        })
    }
}

#[derive(IntoPyObject)]
pub struct Fit<'py> {
    centers: Bound<'py, PyArray2<f64>>,
    labels: Bound<'py, PyArray1<u32>>,
    inertia: f64,
    log_inertia: f64,
    n_iter: usize,
    occupied_clusters: usize,
}

#[pyfunction]
pub fn fit<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    settings: Settings<'py>,
    threads: Threads,
    report: Option<Py<PyAny>>,
) -> PyResult<Fit<'py>> {
    let (data, kmeans) = (x.dataset(&weights)?, settings.parameters()?);
    let fit = detached(py, threads, report, |exec| kmeans.fit(&data, exec))?;
    Ok(Fit {
        centers: fit.model.centers().to_pyarray(py),
        labels: fit.labels.into_pyarray(py),
        inertia: fit.inertia,
        log_inertia: fit.log_inertia,
        n_iter: fit.n_iter,
        occupied_clusters: fit.occupied_clusters,
    })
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

#[pyclass(frozen)]
pub struct Predictor {
    model: Model,
    threads: Threads,
}

#[pymethods]
impl Predictor {
    #[new]
    fn new(
        centers: PyReadonlyArray2<'_, f64>,
        column_factors: Option<Vec<f64>>,
        threads: Threads,
    ) -> PyResult<Self> {
        let model = Model::new(&centers.as_array().to_owned(), column_factors);
        Ok(Self { model: model.map_err(to_python)?, threads })
    }

    fn predict<'py>(&self, py: Python<'py>, x: Matrix<'py>) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let data = x.dataset(&None)?;
        let labels = detached(py, self.threads, None, |exec| self.model.predict(&data, exec))?;
        Ok(labels.into_pyarray(py))
    }

    fn inertia(&self, py: Python<'_>, x: Matrix<'_>, weights: Weights<'_>) -> PyResult<f64> {
        let data = x.dataset(&weights)?;
        detached(py, self.threads, None, |exec| self.model.inertia(&data, exec))
    }

    fn transform<'py>(&self, py: Python<'py>, x: Matrix<'py>) -> PyResult<Bound<'py, PyAny>> {
        match x {
            Matrix::Double(_) => self.distances::<f64>(py, &x),
            Matrix::Single(_) => self.distances::<f32>(py, &x),
        }
    }
}

impl Predictor {
    fn distances<'py, T: centroidal::Element + numpy::Element>(
        &self,
        py: Python<'py>,
        x: &Matrix<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let data = x.dataset(&None)?;
        let transform = |exec: &Exec| self.model.transform::<T>(&data, exec);
        Ok(detached(py, self.threads, None, transform)?.into_pyarray(py).into_any())
    }
}
