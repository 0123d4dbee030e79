//! Mixed tables: fits, and using their centres.

use centroidal::mixed::{MinkovDm, MixedKMeans, MixedModel, MixedSpace, Table};
use centroidal::validity::{Partition, Sample, Silhouette};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::call::{detached, to_python};
use crate::convert::{Threads, Weights};
use crate::kmeans::array;
use crate::validity::{Labels, Silhouettes};

/// The attributes of `centroidal._input.mixed.Encoded`.
#[derive(FromPyObject)]
pub struct Encoded<'py> {
    numbers: PyReadonlyArray2<'py, f64>,
    codes: PyReadonlyArray2<'py, u32>,
    weights: Weights<'py>,
}

impl Encoded<'_> {
    fn table(&self) -> PyResult<Table<'_>> {
        let weights = self.weights.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        Table::new(self.numbers.as_array(), self.codes.as_array(), weights).map_err(to_python)
    }
}

/// The fields of [`MinkovDm`].
type Distance = (f64, Vec<f64>, Vec<f64>, bool);

/// The attributes of `centroidal._mixed.MixedParameters`.
#[derive(FromPyObject)]
pub struct MixedParameters {
    n_clusters: usize,
    distance: Distance,
    relevant: Vec<usize>,
    init: String,
    n_init: usize,
    max_iter: usize,
    seed: u64,
    threads: Threads,
    report: Option<Py<PyAny>>,
}

impl MixedParameters {
    fn method(&self) -> PyResult<MixedKMeans> {
        let Self { n_clusters, n_init, max_iter, seed, .. } = *self;
        let (p, factors, weights, one_hot) = self.distance.clone();
        Ok(MixedKMeans {
            n_clusters,
            distance: MinkovDm { p, factors, weights, one_hot },
            relevant: self.relevant.clone(),
            init: self.init.parse().map_err(to_python)?,
            n_init,
            max_iter,
            seed,
        })
    }
}

#[derive(IntoPyObject)]
pub struct MixedFit<'py> {
    numbers: Bound<'py, PyArray2<f64>>,
    codes: Bound<'py, PyArray2<u32>>,
    profiles: Vec<Bound<'py, PyArray2<f64>>>,
    labels: Bound<'py, PyArray1<u32>>,
    inertia: f64,
    n_iter: usize,
    occupied_clusters: usize,
}

#[pyfunction]
pub fn fit_mixed<'py>(
    py: Python<'py>,
    rows: Encoded<'py>,
    classes: Option<Labels<'py>>,
    start: Option<Labels<'py>>,
    parameters: MixedParameters,
) -> PyResult<MixedFit<'py>> {
    let (method, MixedParameters { threads, report, .. }) = (parameters.method()?, parameters);
    let (table, classes) =
        (rows.table()?, classes.as_ref().map(PyReadonlyArray1::as_slice).transpose()?);
    let start = start.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
    let fit = detached(py, threads, report, |exec| match start {
        Some(labels) => method.fit_from(&table, labels, exec),
        None => method.fit(&table, classes, exec),
    })?;
    Ok(MixedFit {
        numbers: fit.model.numbers.into_pyarray(py),
        codes: fit.model.codes.into_pyarray(py),
        profiles: fit.model.profiles.into_iter().map(|shares| shares.into_pyarray(py)).collect(),
        labels: fit.labels.into_pyarray(py),
        inertia: fit.inertia,
        n_iter: fit.n_iter,
        occupied_clusters: fit.occupied_clusters,
    })
}

#[pyfunction]
pub fn associations(py: Python<'_>, rows: Encoded<'_>, partners: Vec<usize>) -> PyResult<Vec<f64>> {
    let table = rows.table()?;
    detached(py, None, None, |exec| table.associations(&partners, exec))
}

#[pyfunction]
pub fn mixed_points<'py>(
    py: Python<'py>,
    rows: Encoded<'py>,
    parameters: MixedParameters,
) -> PyResult<Bound<'py, PyAny>> {
    let (table, method) = (rows.table()?, parameters.method()?);
    array(py, parameters.threads, |exec| method.points(&table, exec))
}

#[pyfunction]
pub fn inertia_of_points(
    points: PyReadonlyArray2<'_, f64>,
    weights: PyReadonlyArray1<'_, f64>,
    labels: Labels<'_>,
) -> PyResult<f64> {
    let (py, rows) = (points.py(), points.as_array());
    let (weights, labels) = (weights.as_slice()?, labels.as_slice()?);
    detached(py, None, None, |_| Ok(centroidal::mixed::inertia_of_points(rows, weights, labels)))
}

#[pyclass(frozen)]
pub struct MixedPredictor {
    model: MixedModel,
    threads: Threads,
}

#[pymethods]
impl MixedPredictor {
    #[new]
    fn new(
        centers: Encoded<'_>,
        profiles: Vec<PyReadonlyArray2<'_, f64>>,
        distance: Distance,
        threads: Threads,
    ) -> Self {
        let (p, factors, weights, one_hot) = distance;
        let model = MixedModel {
            distance: MinkovDm { p, factors, weights, one_hot },
            numbers: centers.numbers.as_array().to_owned(),
            codes: centers.codes.as_array().to_owned(),
            profiles: profiles
                .iter()
                .map(|shares| shares.as_array().as_standard_layout().into_owned())
                .collect(),
        };
        Self { model, threads }
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        rows: Encoded<'py>,
    ) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let table = rows.table()?;
        Ok(detached(py, self.threads, None, |exec| self.model.predict(&table, exec))?
            .into_pyarray(py))
    }

    fn inertia(&self, py: Python<'_>, rows: Encoded<'_>) -> PyResult<f64> {
        let table = rows.table()?;
        detached(py, self.threads, None, |exec| self.model.inertia(&table, exec))
    }

    fn transform<'py>(&self, py: Python<'py>, rows: Encoded<'py>) -> PyResult<Bound<'py, PyAny>> {
        let table = rows.table()?;
        array(py, self.threads, |exec| self.model.transform(&table, exec))
    }

    fn category_terms<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyArray2<f64>>> {
        let columns = 0..self.model.profiles.len();
        columns.map(|column| self.model.category_terms(column).into_pyarray(py)).collect()
    }

    fn scores(&self, py: Python<'_>, rows: Encoded<'_>) -> PyResult<(f64, f64)> {
        let table = rows.table()?;
        detached(py, self.threads, None, |exec| self.model.scores(&table, exec))
    }

    fn has_structure(&self, py: Python<'_>, rows: Encoded<'_>) -> PyResult<bool> {
        let table = rows.table()?;
        detached(py, self.threads, None, |exec| self.model.has_structure(&table, exec))
    }

    fn silhouette<'py>(
        &self,
        py: Python<'py>,
        rows: Encoded<'py>,
        labels: Labels<'py>,
        sample: Option<(usize, u64)>,
    ) -> PyResult<Silhouettes<'py>> {
        let (table, count, labels) =
            (rows.table()?, rows.codes.as_array().nrows(), labels.as_slice()?);
        let sample = sample.map(|(size, seed)| Sample { size, seed });
        let found = detached(py, self.threads, None, |exec| {
            Silhouette::new(
                &MixedSpace::new(&self.model, table)?,
                &Partition::new(labels, count, exec)?,
                sample,
                exec,
            )
        })?;
        Ok(Silhouettes::new(py, found))
    }
}
