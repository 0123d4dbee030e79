//! From Python's arrays and parameters to the core's.

use std::num::NonZero;

use centroidal::{Dataset, Init, KMeans};
use half::{bf16, f16};
use numpy::ndarray::ArrayView2;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::call::to_python;
use crate::metrics::metric;

pub type Threads = Option<NonZero<usize>>;
pub type Weights<'py> = Option<PyReadonlyArray1<'py, f64>>;

pub fn as_slice<'a>(values: &'a Weights<'_>) -> PyResult<Option<&'a [f64]>> {
    Ok(values.as_ref().map(PyReadonlyArray1::as_slice).transpose()?)
}

#[derive(FromPyObject)]
pub enum Matrix<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
    /// The attributes of `centroidal._input.sparse.SparseMatrix`.
    Sparse {
        starts: PyReadonlyArray1<'py, i64>,
        indices: PyReadonlyArray1<'py, i32>,
        values: Entries<'py>,
        shape: (usize, usize),
    },
    Half(PyReadonlyArray2<'py, f16>),
    Unsigned(PyReadonlyArray2<'py, u8>),
    Signed(PyReadonlyArray2<'py, i8>),
    /// NumPy has no bfloat16, so its bits come as the one field of a structured type.
    Brain {
        #[pyo3(item("bfloat16"))]
        bits: PyReadonlyArray2<'py, u16>,
    },
    /// The attributes of `centroidal._input.arrays.Picked`.
    Picked {
        #[pyo3(from_py_with = boxed)]
        source: Box<Matrix<'py>>,
        positions: PyReadonlyArray1<'py, u32>,
    },
}

fn boxed<'py>(source: &Bound<'py, PyAny>) -> PyResult<Box<Matrix<'py>>> {
    source.extract().map(Box::new)
}

#[derive(FromPyObject)]
pub enum Entries<'py> {
    Double(PyReadonlyArray1<'py, f64>),
    Single(PyReadonlyArray1<'py, f32>),
}

impl Matrix<'_> {
    pub fn dataset<'a>(&'a self, weights: &'a Weights<'_>) -> PyResult<Dataset<'a>> {
        let data = match self {
            Self::Double(x) => Dataset::new(x.as_array()),
            Self::Single(x) => Dataset::new(x.as_array()),
            Self::Half(x) => Dataset::new(x.as_array()),
            Self::Unsigned(x) => Dataset::new(x.as_array()),
            Self::Signed(x) => Dataset::new(x.as_array()),
            Self::Brain { bits } => Dataset::new(as_bfloat16(bits.as_array())),
            Self::Picked { source, positions } => {
                source.dataset(&None)?.picked(positions.as_slice()?)
            }
            Self::Sparse { starts, indices, values, shape: (_, columns) } => {
                let (starts, indices) = (starts.as_slice()?, indices.as_slice()?);
                match values {
                    Entries::Double(values) => {
                        Dataset::sparse(starts, indices, values.as_slice()?, *columns)
                    }
                    Entries::Single(values) => {
                        Dataset::sparse(starts, indices, values.as_slice()?, *columns)
                    }
                }
            }
        };
        let weights = as_slice(weights)?;
        data.and_then(|data| weights.map_or(Ok(data), |weights| data.with_weights(weights)))
            .map_err(to_python)
    }

    pub fn is_single(&self) -> bool {
        match self {
            Self::Picked { source, .. } => source.is_single(),
            _ => matches!(self, Self::Single(_) | Self::Sparse { values: Entries::Single(_), .. }),
        }
    }
}

#[allow(unsafe_code, reason = "ndarray has no safe cast of a strided view")]
fn as_bfloat16(bits: ArrayView2<'_, u16>) -> ArrayView2<'_, bf16> {
    // SAFETY: `bf16` is a transparent wrapper of `u16`, and the borrow stays the same.
    unsafe { bits.raw_view().cast::<bf16>().deref_into_view() }
}

#[derive(FromPyObject)]
enum InitArgument<'py> {
    Centers(PyReadonlyArray2<'py, f64>),
    Named(String),
}

/// The attributes of `centroidal._base.kmeans.KMeansParameters`.
#[derive(FromPyObject)]
pub struct KMeansParameters<'py> {
    n_clusters: usize,
    metric: String,
    p: f64,
    init: InitArgument<'py>,
    n_init: usize,
    refine: f64,
    max_iter: usize,
    tol: f64,
    algorithm: String,
    column_factors: Option<Vec<f64>>,
    seed: u64,
    pub threads: Threads,
    pub report: Option<Py<PyAny>>,
}

impl KMeansParameters<'_> {
    pub fn kmeans(&self) -> PyResult<KMeans> {
        Ok(KMeans {
            n_clusters: self.n_clusters,
            metric: metric(&self.metric, self.p)?,
            init: match &self.init {
                InitArgument::Centers(centers) => Init::Centers(centers.as_array().to_owned()),
                InitArgument::Named(name) => name.parse().map_err(to_python)?,
            },
            n_init: self.n_init,
            refine: self.refine,
            max_iter: self.max_iter,
            tol: self.tol,
            algorithm: self.algorithm.parse().map_err(to_python)?,
            column_factors: self.column_factors.clone(),
            seed: self.seed,
        })
    }
}
