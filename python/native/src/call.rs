//! Running the core without the GIL, while Ctrl-C, progress and errors still reach Python.

use std::cell::RefCell;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use centroidal::{Error, Exec, Kernel, Observer, Progress};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::shutdown;

const KERNEL_VARIABLE: &str = "CENTROIDAL_KERNEL";

/// The path that the environment named at first use, or else the best.
pub fn kernel() -> PyResult<Kernel> {
    static KERNEL: OnceLock<Result<Kernel, Error>> = OnceLock::new();
    let chosen = KERNEL.get_or_init(|| match std::env::var(KERNEL_VARIABLE) {
        Ok(name) if !name.is_empty() => name.parse(),
        _ => Ok(Kernel::best()),
    });
    chosen.clone().map_err(|error| PyValueError::new_err(format!("{KERNEL_VARIABLE}: {error}")))
}

/// Runs `work` with the GIL released. `report` gets each step as a line of text.
pub fn detached<R: Send>(
    py: Python<'_>,
    threads: Option<NonZero<usize>>,
    report: Option<Py<PyAny>>,
    work: impl FnOnce(&Exec) -> centroidal::Result<R> + Send,
) -> PyResult<R> {
    detached_with_python(py, threads, report, |exec, _| work(exec))
}

/// Like [`detached`], for work that calls back into Python.
pub fn detached_with_python<R: Send>(
    py: Python<'_>,
    threads: Option<NonZero<usize>>,
    report: Option<Py<PyAny>>,
    work: impl FnOnce(&Exec, &Caller) -> centroidal::Result<R> + Send,
) -> PyResult<R> {
    let kernel = kernel()?;
    let report = report.as_ref();
    let outcome = py.detach(|| {
        let caller = Caller { report, raised: RefCell::new(None) };
        let mut exec = Exec::default().with_kernel(kernel).with_observer(&caller);
        if let Some(threads) = threads {
            exec = exec.with_threads(threads);
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&exec, &caller)));
        caller.raised.take().map_or(Ok(outcome), Err)
    })?;
    let result = outcome.map_err(|_| {
        PyRuntimeError::new_err(
            "centroidal hit an internal error; unless another thread changed the input during \
             the call, please report it with the message on standard error",
        )
    })?;
    result.map_err(to_python)
}

pub fn to_python(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        Error::NeedsDense { .. } => PyTypeError::new_err(error.to_string()),
        // The caller knows the column's name, if it has one.
        Error::NotFinite { column, .. } | Error::TooLarge { column, .. } => Python::attach(|py| {
            let raised = PyValueError::new_err(error.to_string());
            raised.value(py).setattr("column", column).err().unwrap_or(raised)
        }),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// The Python side of a call.
pub struct Caller<'a> {
    report: Option<&'a Py<PyAny>>,
    /// The exception of a signal handler or a callback, which ends the call.
    raised: RefCell<Option<PyErr>>,
}

impl Caller<'_> {
    /// Runs `action` with the GIL. `None` if Python has raised an exception, or is shutting down.
    pub fn attempt<R>(&self, action: impl FnOnce(Python<'_>) -> PyResult<R>) -> Option<R> {
        if self.raised.borrow().is_some() {
            return None;
        }
        Python::try_attach(action)?.map_err(|error| self.raised.replace(Some(error))).ok()
    }
}

impl Observer for Caller<'_> {
    fn interrupted(&self) -> bool {
        self.attempt(|py| py.check_signals());
        self.raised.borrow().is_some()
    }

    fn progress(&self, step: Progress) {
        if let Some(report) = self.report {
            self.attempt(|py| shutdown::report(py, report, step.to_string()));
        }
    }
}
