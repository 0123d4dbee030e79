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
    let kernel = kernel()?;
    let report = report.as_ref();
    let outcome = py.detach(|| {
        let watcher = Watcher { report, raised: RefCell::new(None) };
        let mut exec = Exec::default().with_kernel(kernel).with_observer(&watcher);
        if let Some(threads) = threads {
            exec = exec.with_threads(threads);
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&exec)));
        watcher.raised.take().map_or(Ok(outcome), Err)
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

struct Watcher<'a> {
    report: Option<&'a Py<PyAny>>,
    /// The exception of a signal handler or of `report`, which ends the call.
    raised: RefCell<Option<PyErr>>,
}

impl Watcher<'_> {
    fn attempt(&self, action: impl FnOnce(Python<'_>) -> PyResult<()>) {
        if self.raised.borrow().is_none() {
            self.raised.replace(Python::try_attach(action).and_then(Result::err));
        }
    }
}

impl Observer for Watcher<'_> {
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
