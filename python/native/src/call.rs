//! Running the core without the GIL, while Ctrl-C, progress and errors still reach Python.

use std::cell::{Cell, RefCell};
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use centroidal::{Error, Exec, Kernel, Observer, Progress};
use numpy::ToPyArray;
use numpy::ndarray::ArrayView2;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::shutdown;

const KERNEL_VARIABLE: &str = "CENTROIDAL_KERNEL";
/// The screens that a benchmark switches off, with commas between.
const WITHOUT_VARIABLE: &str = "CENTROIDAL_WITHOUT";
/// A reporter hears this often that the call goes on, even within one long step.
const TICK: Duration = Duration::from_millis(250);

/// The path that the environment named at first use, or else the best.
pub fn kernel() -> PyResult<Kernel> {
    static KERNEL: OnceLock<Result<Kernel, String>> = OnceLock::new();
    let choose = || {
        let [name, screens] =
            [KERNEL_VARIABLE, WITHOUT_VARIABLE].map(|name| std::env::var(name).unwrap_or_default());
        let kernel = if name.is_empty() { Ok(Kernel::best()) } else { name.parse() };
        let kernel = kernel.map_err(|error| format!("{KERNEL_VARIABLE}: {error}"))?;
        let lessened = screens.split_terminator(',').try_fold(kernel, Kernel::without);
        lessened.map_err(|error| format!("{WITHOUT_VARIABLE}: {error}"))
    };
    KERNEL.get_or_init(choose).clone().map_err(PyValueError::new_err)
}

/// Runs `work` with the GIL released. `report` is a `centroidal._common.steps.Reporter`.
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
    let wants = report.map(|report| report.extract::<Wants>(py));
    let wants = wants.transpose()?.unwrap_or_default();
    let outcome = py.detach(|| {
        let (centers, raised, ticked) =
            (Cell::new(None), RefCell::new(None), Cell::new(Instant::now()));
        let caller = Caller { report, wants, centers, ticked, raised };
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
        Error::NotFinite { column, .. } | Error::TooLarge { column, .. } => {
            with_attribute(PyValueError::new_err(error.to_string()), "column", column)
        }
        Error::Unpacked { .. } => {
            with_attribute(PyValueError::new_err(error.to_string()), "is_unpacked", 1)
        }
        Error::InProblem { index, cause } => with_attribute(to_python(*cause), "problem", index),
        _ => PyValueError::new_err(error.to_string()),
    }
}

pub fn with_attribute(raised: PyErr, name: &str, value: usize) -> PyErr {
    Python::attach(|py| raised.value(py).setattr(name, value).err().unwrap_or(raised))
}

/// The attributes of a reporter that say what it is to be told.
#[derive(Default, FromPyObject)]
struct Wants {
    wants_every_step: bool,
    wants_centers: bool,
}

/// The Python side of a call.
pub struct Caller<'a> {
    report: Option<&'a Py<PyAny>>,
    wants: Wants,
    /// Those of the step that is about to be reported.
    centers: Cell<Option<Py<PyAny>>>,
    ticked: Cell<Instant>,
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
        if let Some(report) = self.report.filter(|_| self.ticked.get().elapsed() >= TICK) {
            self.ticked.set(Instant::now());
            self.attempt(|py| shutdown::report(report, &PyTuple::empty(py)));
        }
        self.raised.borrow().is_some()
    }

    fn plan(&self, route: std::fmt::Arguments<'_>) {
        let Some(report) = self.report else { return };
        let event = ("plan", 0, 0.0, None::<f64>, None::<f64>, format!("plan: {route}"));
        self.attempt(|py| shutdown::report(report, &(event,).into_pyobject(py)?));
    }

    fn progress(&self, step: Progress) {
        let Some(report) = self.report else { return };
        let is_due = self.ticked.get().elapsed() >= TICK / 4;
        if !(is_due || self.wants.wants_every_step || matches!(step, Progress::Start { .. })) {
            return;
        }
        self.ticked.set(Instant::now());
        let (kind, count, share, inertia) = match step {
            Progress::Start { number, of } => ("start", number, (of as f64).recip(), None),
            Progress::Initialising { share } => ("initialisation", 0, share, None),
            Progress::Iteration { number, inertia, .. } => {
                ("iteration", number, 0.0, Some(inertia))
            }
            Progress::Searching { share, inertia, .. } => ("search", 0, share, Some(inertia)),
            Progress::Finished { iterations, inertia, .. } => {
                ("end", iterations, 1.0, Some(inertia))
            }
        };
        let is_news = !matches!(
            step,
            Progress::Initialising { .. } | Progress::Searching { improved: false, .. }
        );
        let event =
            (kind, count, share, inertia, self.centers.take(), is_news.then(|| step.to_string()));
        self.attempt(|py| shutdown::report(report, &(event,).into_pyobject(py)?));
    }

    fn wants_every_step(&self) -> bool {
        self.wants.wants_every_step
    }

    fn wants_centers(&self) -> bool {
        self.wants.wants_centers
    }

    fn centers(&self, centers: ArrayView2<'_, f64>) {
        self.centers.set(self.attempt(|py| Ok(centers.to_pyarray(py).into_any().unbind())));
    }
}
