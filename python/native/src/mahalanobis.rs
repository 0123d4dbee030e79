//! Mahalanobis fits, and using their clusters.

use centroidal::{Ellipsoids, Mahalanobis};
use numpy::{IntoPyArray, PyArray1, PyArray3, PyReadonlyArray2, PyReadonlyArray3, ToPyArray};
use pyo3::prelude::*;

use crate::call::{detached, to_python};
use crate::convert::{KMeansParameters, Matrix, Threads, Weights};
use crate::kmeans::{Fit, array};

/// The covariances, shares, factors and log-volume of [`Ellipsoids`].
type Shapes<Covariances> = (Covariances, Vec<f64>, Vec<f64>, f64);

/// With a `smaller` model, extends that instead.
#[pyfunction]
pub fn fit_mahalanobis<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    weights: Weights<'py>,
    parameters: KMeansParameters<'py>,
    options: (String, f64, bool),
    smaller: Option<&ShapedPredictor>,
) -> PyResult<(Fit<'py>, Shapes<Bound<'py, PyArray3<f64>>>)> {
    let (data, mut kmeans) = (x.dataset(&weights)?, parameters.kmeans()?);
    let (distance, shrinkage, picks_starts) = options;
    if picks_starts {
        kmeans.n_init = Mahalanobis::automatic_starts(&data, kmeans.n_clusters);
    }
    let method = Mahalanobis { kmeans, distance: distance.parse().map_err(to_python)?, shrinkage };
    let found = detached(py, parameters.threads, parameters.report, |exec| match smaller {
        Some(smaller) => method.extend(&data, &smaller.model, exec),
        None => method.fit(&data, exec),
    })?;
    let model = found.model;
    let fit = Fit {
        centers: model.centers().to_pyarray(py),
        labels: found.labels.into_pyarray(py),
        inertia: found.inertia,
        log_inertia: found.log_variance,
        n_iter: found.n_iter,
        occupied_clusters: found.occupied_clusters,
    };
    let (shares, factors) = (model.shares().to_vec(), model.factors().to_vec());
    Ok((fit, (model.covariances().to_pyarray(py), shares, factors, model.log_volume())))
}

#[pyclass(frozen)]
pub struct ShapedPredictor {
    model: Ellipsoids,
    threads: Threads,
}

#[pymethods]
impl ShapedPredictor {
    #[new]
    fn new(
        centers: PyReadonlyArray2<'_, f64>,
        shapes: Shapes<PyReadonlyArray3<'_, f64>>,
        distance: &str,
        threads: Threads,
    ) -> PyResult<Self> {
        let (covariances, shares, factors, log_volume) = shapes;
        let (py, distance) = (centers.py(), distance.parse().map_err(to_python)?);
        let (centers, covariances) =
            (centers.as_array().to_owned(), covariances.as_array().to_owned());
        let model = detached(py, threads, None, |exec| {
            Ellipsoids::new(&centers, &covariances, shares, factors, log_volume, distance, exec)
        })?;
        Ok(Self { model, threads })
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

    fn whiten<'py>(&self, py: Python<'py>, x: Matrix<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let data = x.dataset(&None)?;
        Ok(detached(py, self.threads, None, |exec| self.model.whiten(&data, exec))?
            .into_pyarray(py))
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
