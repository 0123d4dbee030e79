//! Letting the interpreter exit while a daemon thread is inside a call.
//!
//! Before 3.14, CPython ends such a thread with `pthread_exit` when it next takes the GIL. That
//! unwinds its stack, which aborts the process once it reaches Rust's frames. PyO3 parks the thread
//! instead where it takes the GIL itself, but not where Python code does that Rust has called.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use numpy::{PyArray1, PyArrayMethods};
use pyo3::ffi::{PyObject, PyObject_CallObject};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// How long the exit waits for reports, whose stream may be blocked for good.
const PATIENCE: Duration = Duration::from_secs(1);

static EXITING_THREAD: OnceLock<ThreadId> = OnceLock::new();
static REPORTS_RUNNING: AtomicUsize = AtomicUsize::new(0);

/// To be called on import.
pub fn prepare(py: Python<'_>) -> PyResult<()> {
    // The first use of an array runs Python code, out of the reach of `call`.
    PyArray1::<f64>::zeros(py, 0, false).try_readonly()?;
    py.import("atexit")?.call_method1("register", (wrap_pyfunction!(end_reports, py)?,)).map(drop)
}

/// Calls a Python function, and never returns if the interpreter ends this thread meanwhile.
#[allow(unsafe_code, reason = "PyO3 declares that a call cannot unwind, so no guard would run")]
pub fn call<'py>(
    function: &Py<PyAny>,
    arguments: &Bound<'py, PyTuple>,
) -> PyResult<Bound<'py, PyAny>> {
    type Declared = unsafe extern "C" fn(*mut PyObject, *mut PyObject) -> *mut PyObject;
    type Unwinding = unsafe extern "C-unwind" fn(*mut PyObject, *mut PyObject) -> *mut PyObject;
    // The optimiser must not see through to the declaration.
    let declared = std::hint::black_box(PyObject_CallObject as Declared);
    let guard = ParkOnUnwind;
    // SAFETY: the two ABIs differ only in unwinding. `arguments` shows that the thread is attached,
    // both objects outlive the call, and it returns a new reference, or null with an exception set.
    unsafe {
        let call = std::mem::transmute::<Declared, Unwinding>(declared);
        let result = call(function.as_ptr(), arguments.as_ptr());
        std::mem::forget(guard);
        Bound::from_owned_ptr_or_err(arguments.py(), result)
    }
}

struct ParkOnUnwind;

impl Drop for ParkOnUnwind {
    fn drop(&mut self) {
        loop {
            thread::park();
        }
    }
}

/// Calls a function that may print, unless another thread has begun to exit. A thread that ended in
/// mid-line would keep the lock of standard output, and Python aborts if it cannot flush that.
pub fn report(reporter: &Py<PyAny>, arguments: &Bound<'_, PyTuple>) -> PyResult<()> {
    REPORTS_RUNNING.fetch_add(1, SeqCst);
    let is_safe = EXITING_THREAD.get().is_none_or(|&id| id == thread::current().id());
    let outcome = if is_safe { call(reporter, arguments).map(drop) } else { Ok(()) };
    REPORTS_RUNNING.fetch_sub(1, SeqCst);
    outcome
}

#[pyfunction]
fn end_reports(py: Python<'_>) {
    EXITING_THREAD.get_or_init(|| thread::current().id());
    let began = Instant::now();
    while REPORTS_RUNNING.load(SeqCst) > 0 && began.elapsed() < PATIENCE {
        py.detach(|| thread::sleep(Duration::from_millis(1)));
    }
}
