//! k-means on chunks. Tasks and their results travel through Python as bytes.

use centroidal::{ChunkResult, ChunkTask, Chunks, Error};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::call::{detached, detached_with_python, to_python};
use crate::convert::{KMeansParameters, Matrix, Threads, Weights};
use crate::kmeans::Fit;
use crate::shutdown;

/// Raises the error that a fit to this many columns would raise for its parameters.
#[pyfunction]
pub fn check_parameters(parameters: KMeansParameters<'_>, columns: usize) -> PyResult<()> {
    parameters.kmeans()?.check_columns(columns).map_err(to_python)
}

/// The arguments are the fields of [`Chunks`].
#[pyfunction]
pub fn fit_chunks<'py>(
    py: Python<'py>,
    rows: usize,
    extents: Vec<f64>,
    weight_exponent: i32,
    fold: Py<PyAny>,
    parameters: KMeansParameters<'py>,
) -> PyResult<Fit<'py>> {
    let kmeans = parameters.kmeans()?;
    let fit = detached_with_python(py, parameters.threads, parameters.report, |exec, caller| {
        let fold = |task: &ChunkTask| {
            let result = caller.attempt(|py| {
                let task = postcard::to_allocvec(task).map_err(garbled)?;
                let result = shutdown::call(&fold, &(task,).into_pyobject(py)?)?;
                postcard::from_bytes(result.extract()?).map_err(garbled)
            });
            result.ok_or(Error::Interrupted)
        };
        kmeans.fit_chunks(&Chunks { rows, extents, weight_exponent, fold: &fold }, exec)
    })?;
    Ok(Fit::new(py, fit))
}

#[pyfunction]
pub fn run_chunk_task(
    py: Python<'_>,
    index: usize,
    x: Matrix<'_>,
    weights: Weights<'_>,
    task: &[u8],
    threads: Threads,
) -> PyResult<Vec<u8>> {
    let task: ChunkTask = postcard::from_bytes(task).map_err(garbled)?;
    let chunk = x.dataset(&weights)?;
    let result = detached(py, threads, None, |exec| task.run(index, &chunk, exec))?;
    postcard::to_allocvec(&result).map_err(garbled)
}

#[pyfunction]
pub fn merge_chunk_results(earlier: &[u8], later: &[u8]) -> PyResult<Vec<u8>> {
    let read = |bytes| postcard::from_bytes::<ChunkResult>(bytes).map_err(garbled);
    postcard::to_allocvec(&read(earlier)?.merge(read(later)?)).map_err(garbled)
}

fn garbled(error: postcard::Error) -> PyErr {
    PyValueError::new_err(format!(
        "a message between client and worker is unreadable ({error}); \
         install the same version of centroidal on both"
    ))
}
