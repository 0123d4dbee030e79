//! Scoring a partition.

use centroidal::Exec;
use centroidal::objects::Vectors;
use centroidal::validity::{Partition, Sample, Silhouette, SparseDistances, Squared};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::call::detached;
use crate::convert::{Matrix, Threads};
use crate::metrics::metric;

pub type Labels<'py> = PyReadonlyArray1<'py, u32>;

/// The attributes of `centroidal._base.spaces.VectorSpace`.
#[derive(FromPyObject)]
pub struct Rows<'py> {
    matrix: Matrix<'py>,
    metric: String,
    p: f64,
    column_factors: Option<Vec<f64>>,
    threads: Threads,
}

impl Rows<'_> {
    /// Runs `score` on the rows as vectors, grouped by `labels`.
    fn score<R: Send>(
        &self,
        labels: &Labels<'_>,
        score: impl FnOnce(&Vectors, &Partition, &Exec) -> centroidal::Result<R> + Send,
    ) -> PyResult<R> {
        let metric = metric(&self.metric, self.p)?;
        let (data, factors) = (self.matrix.dataset(&None)?, self.column_factors.as_deref());
        let (py, labels) = (labels.py(), labels.as_slice()?);
        detached(py, self.threads, None, |exec| {
            let partition = Partition::new(labels, data.rows(), exec)?;
            score(&Vectors::new(data, metric, factors, exec)?, &partition, exec)
        })
    }
}

#[derive(IntoPyObject)]
pub struct Silhouettes<'py> {
    rows: Bound<'py, PyArray1<u32>>,
    values: Bound<'py, PyArray1<f64>>,
    mean: f64,
    standard_error: f64,
}

impl<'py> Silhouettes<'py> {
    pub fn new(
        py: Python<'py>,
        Silhouette { rows, values, mean, standard_error }: Silhouette,
    ) -> Self {
        Self { rows: rows.into_pyarray(py), values: values.into_pyarray(py), mean, standard_error }
    }
}

/// `sample` is a size and a seed. Only a sparse matrix of distances comes here.
#[pyfunction]
pub fn silhouette<'py>(
    py: Python<'py>,
    space: Rows<'py>,
    labels: Labels<'py>,
    sample: Option<(usize, u64)>,
) -> PyResult<Silhouettes<'py>> {
    let sample = sample.map(|(size, seed)| Sample { size, seed });
    let found = match space.metric.as_str() {
        "sqeuclidean" => Rows { metric: "euclidean".into(), ..space }
            .score(&labels, |space, partition, exec| {
                Silhouette::new(&Squared(space), partition, sample, exec)
            })?,
        "precomputed" => {
            let (matrix, labels) = (space.matrix.dataset(&None)?, labels.as_slice()?);
            detached(py, space.threads, None, |exec| {
                let partition = Partition::new(labels, matrix.rows(), exec)?;
                Silhouette::new(&SparseDistances::new(matrix, exec)?, &partition, sample, exec)
            })?
        }
        _ => space.score(&labels, |space, partition, exec| {
            Silhouette::new(space, partition, sample, exec)
        })?,
    };
    Ok(Silhouettes::new(py, found))
}

/// Calinski and Harabasz's score, and Davies and Bouldin's.
#[pyfunction]
pub fn scores(space: Rows<'_>, labels: Labels<'_>) -> PyResult<(f64, f64)> {
    space.score(&labels, |space, partition, exec| space.both_scores(partition, exec))
}

#[pyfunction]
pub fn calinski_harabasz(space: Rows<'_>, labels: Labels<'_>) -> PyResult<f64> {
    space.score(&labels, |space, partition, exec| space.calinski_harabasz(partition, exec))
}

#[pyfunction]
pub fn has_valley(space: Rows<'_>, labels: Labels<'_>) -> PyResult<bool> {
    space.score(&labels, |space, partition, exec| space.has_valley(partition, exec))
}

#[pyfunction]
pub fn stand_apart(space: Rows<'_>, labels: Labels<'_>) -> PyResult<Vec<bool>> {
    space.score(&labels, |space, partition, exec| space.stand_apart(partition, exec))
}
