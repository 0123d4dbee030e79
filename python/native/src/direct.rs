//! Labels for a few rows, with as little conversion as can be.

use centroidal::{Dataset, Metric};
use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::call::kernel;

/// Fewer products take less time than handing over the GIL.
const HELD_PRODUCTS: usize = 1 << 16;

/// `None` unless the arrays can be read in place and the core takes them on.
#[pyfunction]
pub fn predict_direct<'py>(
    x: &Bound<'py, PyAny>,
    centers: &Bound<'py, PyAny>,
    metric: &str,
    column_factors: Option<PyReadonlyArray1<'py, f64>>,
) -> PyResult<Option<Bound<'py, PyArray1<i32>>>> {
    let (py, kernel) = (x.py(), kernel()?);
    let Some(metric @ (Metric::Euclidean | Metric::Cosine)) = Metric::named(metric, 2.0) else {
        return Ok(None);
    };
    let factors = column_factors.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
    let labels = in_place(centers, |centers| {
        let label = |data: Dataset| {
            let work = || centroidal::predict_direct(centers, metric, factors, &data, kernel);
            if data.rows() * centers.len() <= HELD_PRODUCTS { work() } else { py.detach(work) }
        };
        in_place::<f64, _>(x, |x| label(Dataset::new(x).ok()?))
            .or_else(|| in_place::<f32, _>(x, |x| label(Dataset::new(x).ok()?)))
    });
    let signed = |labels: Vec<u32>| Vec::from_iter(labels.into_iter().map(u32::cast_signed));
    Ok(labels.map(|labels| PyArray1::from_slice(py, &signed(labels))))
}

fn in_place<T: numpy::Element, R>(
    array: &Bound<'_, PyAny>,
    read: impl FnOnce(ArrayView2<'_, T>) -> Option<R>,
) -> Option<R> {
    let array = array.cast::<PyArray2<T>>().ok().filter(|array| array.is_aligned())?;
    read(array.try_readonly().ok()?.as_array())
}
