//! What a long call tells its caller, and asks of it.

use std::fmt;

use ndarray::ArrayView2;

/// A step of a fit, reported to an [`Observer`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the fields are named as in the rest of the crate")]
pub enum Progress {
    /// Start `number` of `of` begins.
    Start { number: usize, of: usize },
    /// This share of the initial centres has been chosen.
    Initialising { share: f64 },
    /// An iteration relabelled `moved` rows, if it counted them, and updated the centres.
    Iteration { number: usize, moved: Option<usize>, inertia: f64 },
    /// The local search has spent this share of its budget, and found better centres or not. On a
    /// large input, the inertia is an estimate.
    Searching { share: f64, inertia: f64, improved: bool },
    /// The iterations ended, by convergence or at the limit of iterations.
    Finished { iterations: usize, converged: bool, inertia: f64 },
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Start { number, of } => write!(out, "start {number} of {of}"),
            Self::Iteration { number, moved, inertia } => {
                write!(out, "  iteration {number}: inertia {inertia:.6e}")?;
                moved.map_or(Ok(()), |moved| write!(out, ", {moved} rows moved"))
            }
            Self::Initialising { share } => write!(out, "  initialisation: {:.0}%", 100.0 * share),
            Self::Searching { inertia, .. } => write!(out, "  search: inertia {inertia:.6e}"),
            Self::Finished { iterations, converged, inertia } => {
                let ending = if converged { "converged" } else { "reached max_iter" };
                write!(out, "  {ending} at iteration {iterations}: inertia {inertia:.6e}")
            }
        }
    }
}

/// Watches a long call. Its methods run on the calling thread only.
pub trait Observer {
    /// Asked every few tens of milliseconds; `true` ends the call with
    /// [`crate::Error::Interrupted`].
    fn interrupted(&self) -> bool {
        false
    }

    /// Told the route that a k-means fit is about to take.
    fn plan(&self, _route: fmt::Arguments<'_>) {}

    /// Told of each step.
    fn progress(&self, _step: Progress) {}

    /// If not, short runs may go on side by side, and their steps untold.
    fn wants_every_step(&self) -> bool {
        true
    }

    /// Whether [`Self::centers`] is to be called.
    fn wants_centers(&self) -> bool {
        false
    }

    /// Shown the centres that the next step is about, by the methods that have some at hand.
    fn centers(&self, _centers: ArrayView2<'_, f64>) {}
}
