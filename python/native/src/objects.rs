//! Objects that are known by their distances, and k-medoids on them.

use std::num::NonZero;
use std::sync::Mutex;

use centroidal::medoids::{KMedoids, Start};
use centroidal::objects::{self, Dissimilarity, EditDistance, Graph, Sequences, Vectors, Warping};
use centroidal::validity::{self, Partition, Sample, Silhouette};
use centroidal::{Error, Exec};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;

use crate::call::{detached, to_python};
use crate::convert::{Entries, Matrix, Threads, Weights};
use crate::metrics::metric;
use crate::shutdown;
use crate::validity::{Labels, Silhouettes};

/// The attributes of the classes in `centroidal._input.objects`.
#[derive(FromPyObject)]
pub enum Objects<'py> {
    Rows {
        matrix: Matrix<'py>,
        metric: String,
        p: f64,
        column_factors: Option<Vec<f64>>,
    },
    Condensed {
        condensed: Entries<'py>,
    },
    Symbols {
        symbols: PyReadonlyArray1<'py, u32>,
        starts: PyReadonlyArray1<'py, usize>,
    },
    Series {
        steps: PyReadonlyArray1<'py, f64>,
        starts: PyReadonlyArray1<'py, usize>,
        channels: usize,
        window: Option<usize>,
    },
    Edges {
        nodes: usize,
        tails: Labels<'py>,
        heads: Labels<'py>,
        lengths: PyReadonlyArray1<'py, f64>,
    },
    Calls {
        size: usize,
        distances: Py<PyAny>,
    },
}

/// Distances from a Python function. Its exception is kept, and ends the call.
struct Callback<'c> {
    size: usize,
    distances: &'c Py<PyAny>,
    raised: &'c Mutex<Option<PyErr>>,
}

impl Dissimilarity for Callback<'_> {
    fn objects(&self) -> usize {
        self.size
    }

    fn work(&self, count: usize) -> usize {
        count << 15
    }

    fn distances_to(&self, from: &[u32], to: usize, out: &mut [f64]) -> centroidal::Result<()> {
        let mut raised = self.raised.lock().map_err(|_| Error::Interrupted)?;
        if raised.is_none() {
            *raised = Python::try_attach(|py| {
                let arguments = (from.to_pyarray(py), to).into_pyobject(py)?;
                let found = shutdown::call(self.distances, &arguments)?;
                out.copy_from_slice(found.extract::<PyReadonlyArray1<f64>>()?.as_slice()?);
                PyResult::Ok(())
            })
            .ok_or(Error::Interrupted)?
            .err();
        }
        if raised.is_some() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

impl Objects<'_> {
    /// Checks the objects, and runs `work` on them without the GIL.
    fn run<R: Send>(
        &self,
        py: Python<'_>,
        weights: &Weights<'_>,
        threads: Threads,
        report: Option<Py<PyAny>>,
        work: impl FnOnce(&dyn Dissimilarity, &Exec) -> centroidal::Result<R> + Send,
    ) -> PyResult<R> {
        match self {
            Self::Rows { matrix, metric: name, p, column_factors } => {
                let (data, name, factors) =
                    (matrix.dataset(weights)?, name.as_str(), column_factors.as_deref());
                let known = ["precomputed", "similarity"].contains(&name);
                let metric = (!known).then(|| metric(name, *p)).transpose()?;
                detached(py, threads, report, |exec| match (metric, name) {
                    (Some(metric), _) => work(&Vectors::new(data, metric, factors, exec)?, exec),
                    (None, "precomputed") => work(&objects::Matrix::square(data, exec)?, exec),
                    (None, _) => work(&objects::Matrix::similarities(data, exec)?, exec),
                })
            }
            Self::Condensed { condensed: Entries::Double(values) } => {
                let values = values.as_slice()?;
                detached(py, threads, report, |exec| {
                    work(&objects::Matrix::condensed(values, exec)?, exec)
                })
            }
            Self::Condensed { condensed: Entries::Single(values) } => {
                let values = values.as_slice()?;
                detached(py, threads, report, |exec| {
                    work(&objects::Matrix::condensed(values, exec)?, exec)
                })
            }
            Self::Symbols { symbols, starts } => {
                let texts =
                    Sequences::new(starts.as_slice()?, symbols.as_slice()?).map_err(to_python)?;
                detached(py, threads, report, |exec| work(&EditDistance(texts), exec))
            }
            Self::Series { steps, starts, channels, window } => {
                let series =
                    Sequences::new(starts.as_slice()?, steps.as_slice()?).map_err(to_python)?;
                detached(py, threads, report, |exec| {
                    work(&Warping::new(series, *channels, *window, exec)?, exec)
                })
            }
            Self::Edges { nodes, tails, heads, lengths } => {
                let edges =
                    tails.as_slice()?.iter().zip(heads.as_slice()?).zip(lengths.as_slice()?);
                let edges = edges.map(|((&tail, &head), &length)| (tail, head, length));
                detached(py, threads, report, |exec| work(&Graph::new(*nodes, edges, exec)?, exec))
            }
            Self::Calls { size, distances } => {
                let raised = Mutex::new(None);
                let callback = Callback { size: *size, distances, raised: &raised };
                // The GIL would let one thread run at a time in any case.
                let outcome = detached(py, NonZero::new(1), report, |exec| work(&callback, exec));
                raised.into_inner().ok().flatten().map_or(outcome, Err)
            }
        }
    }
}

#[derive(FromPyObject)]
enum Init {
    Named(String),
    Indices(Vec<u32>),
}

/// The attributes of `centroidal._medoids.MedoidParameters`.
#[derive(FromPyObject)]
pub struct MedoidParameters {
    n_clusters: usize,
    method: String,
    init: Init,
    n_init: usize,
    refine: f64,
    max_iter: usize,
    seed: u64,
    threads: Threads,
    report: Option<Py<PyAny>>,
}

#[derive(IntoPyObject)]
pub struct MedoidFit<'py> {
    medoids: Bound<'py, PyArray1<u32>>,
    labels: Bound<'py, PyArray1<u32>>,
    inertia: f64,
    n_iter: usize,
    occupied_clusters: usize,
    method: &'static str,
}

#[pyfunction]
pub fn fit_medoids<'py>(
    py: Python<'py>,
    objects: Objects<'py>,
    weights: Weights<'py>,
    parameters: MedoidParameters,
) -> PyResult<MedoidFit<'py>> {
    let MedoidParameters {
        n_clusters,
        method,
        init,
        n_init,
        refine,
        max_iter,
        seed,
        threads,
        report,
    } = parameters;
    let init = match init {
        Init::Named(name) => name.parse().map_err(to_python)?,
        Init::Indices(indices) => Start::Indices(indices),
    };
    let method = method.parse().map_err(to_python)?;
    let medoids = KMedoids { n_clusters, method, init, n_init, refine, max_iter, seed };
    let slice = weights.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
    let fit = objects
        .run(py, &weights, threads, report, |objects, exec| medoids.fit(objects, slice, exec))?;
    Ok(MedoidFit {
        medoids: fit.medoids.into_pyarray(py),
        labels: fit.labels.into_pyarray(py),
        inertia: fit.inertia,
        n_iter: fit.n_iter,
        occupied_clusters: fit.occupied_clusters,
        method: fit.method.name(),
    })
}

/// The distance from each of `rows` to each of `targets`.
#[pyfunction]
pub fn distance_table<'py>(
    py: Python<'py>,
    objects: Objects<'py>,
    rows: Labels<'py>,
    targets: Labels<'py>,
    threads: Threads,
) -> PyResult<Bound<'py, PyAny>> {
    let (rows, targets) = (rows.as_slice()?, targets.as_slice()?);
    let table = objects
        .run(py, &None, threads, None, |all, exec| objects::table(all, rows, targets, exec))?;
    Ok(table.into_pyarray(py).into_any())
}

/// For each of `rows`, the position of the nearest of `targets` and the distance to it.
#[pyfunction]
pub fn nearest_objects<'py>(
    py: Python<'py>,
    objects: Objects<'py>,
    rows: Labels<'py>,
    targets: Labels<'py>,
    threads: Threads,
) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
    let (rows, targets) = (rows.as_slice()?, targets.as_slice()?);
    let (labels, distances) = objects
        .run(py, &None, threads, None, |all, exec| objects::nearest(all, rows, targets, exec))?;
    Ok((labels.into_pyarray(py), distances.into_pyarray(py)))
}

#[pyfunction]
pub fn medoid_scores(
    objects: Objects<'_>,
    medoids: Labels<'_>,
    threads: Threads,
) -> PyResult<(f64, f64)> {
    let (py, medoids) = (medoids.py(), medoids.as_slice()?);
    objects.run(py, &None, threads, None, |all, exec| validity::medoid_scores(all, medoids, exec))
}

#[pyfunction]
pub fn objects_have_valley(
    objects: Objects<'_>,
    labels: Labels<'_>,
    threads: Threads,
) -> PyResult<bool> {
    let (py, labels) = (labels.py(), labels.as_slice()?);
    objects.run(py, &None, threads, None, |all, exec| {
        validity::objects_have_valley(all, &Partition::new(labels, all.objects(), exec)?, exec)
    })
}

/// The condensed matrix, or None if fewer than `clusters` objects differ by more than rounding.
/// A matrix would treat that rounding as distance.
#[pyfunction]
pub fn pairwise<'py>(
    py: Python<'py>,
    objects: Objects<'py>,
    clusters: usize,
    threads: Threads,
) -> PyResult<Option<Bound<'py, PyArray1<f64>>>> {
    let values = objects.run(py, &None, threads, None, |all, exec| {
        let ids = Vec::from_iter(0..all.objects() as u32);
        let is_varied = all.too_few_distinct(&ids, clusters, exec)?.is_none();
        is_varied.then(|| objects::pairwise(all, &ids, exec)).transpose()
    })?;
    Ok(values.map(|values| values.into_pyarray(py)))
}

#[pyfunction]
pub fn object_silhouette<'py>(
    py: Python<'py>,
    objects: Objects<'py>,
    labels: Labels<'py>,
    sample: Option<(usize, u64)>,
    threads: Threads,
) -> PyResult<Silhouettes<'py>> {
    let (labels, sample) = (labels.as_slice()?, sample.map(|(size, seed)| Sample { size, seed }));
    let found = objects.run(py, &None, threads, None, |all, exec| {
        Silhouette::new(&all, &Partition::new(labels, all.objects(), exec)?, sample, exec)
    })?;
    Ok(Silhouettes::new(py, found))
}
