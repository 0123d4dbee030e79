//! How long the search may run. It is counted in iterations, from the shape of the data alone, so
//! neither the machine, the threads nor the algorithm affects the result.

use crate::Dataset;
use crate::geometry::Geometry;

// These are in the units of `iteration_work`.
/// Every search gets this much extra, which matters only for a small input.
const FREE_WORK: f64 = 8e6;
/// The most that near misses can add.
const EXTENSION_WORK: f64 = 1.2e9;
/// Beyond its first 20 iterations, a search takes no more than this.
const LARGEST_WORK: f64 = 8e10;
/// Single-row moves run on one thread with no screen, so only iterations up to this size get them.
const POLISH_WORK: f64 = 2e7;

pub struct Budget {
    left: f64,
    spent: f64,
    /// What one near miss adds, and what is left to add.
    extension: f64,
    reserve: f64,
    iteration_work: f64,
}

impl Budget {
    pub fn new(geometry: &impl Geometry, clusters: usize, effort: f64) -> Self {
        let work = iteration_work(geometry.data(), clusters) * geometry.relative_work();
        let base = (60.0 + 3.0 * clusters as f64).min(400.0).min(20.0 + LARGEST_WORK / work);
        Self {
            left: effort * (base + FREE_WORK / work),
            spent: 0.0,
            extension: effort * base,
            reserve: effort * (EXTENSION_WORK / work).min(5.0 * base),
            iteration_work: work,
        }
    }

    pub fn spend(&mut self, iterations: usize) {
        self.left -= iterations as f64;
        self.spent += iterations as f64;
    }

    pub fn share_spent(&self) -> f64 {
        self.spent / (self.spent + self.left.max(0.0))
    }

    pub fn is_spent(&self) -> bool {
        self.left <= 0.0
    }

    /// Grants more iterations, as a near miss shows that there are many optima of similar quality.
    pub fn extend(&mut self) {
        let granted = self.extension.min(self.reserve);
        self.reserve -= granted;
        self.left += granted;
    }

    pub fn affords_polish(&self) -> bool {
        self.iteration_work <= POLISH_WORK
    }
}

/// The nominal work of one iteration: about one unit for each multiply-add, were nothing skipped.
pub fn iteration_work(data: &Dataset, clusters: usize) -> f64 {
    let rows = data.live_rows() as f64 * (clusters + 12) as f64 * (data.row_length() + 4) as f64;
    // Sparse rows are read out of order, and may be small beside their dense centres.
    5e4 + if data.is_sparse() {
        4.0 * rows + 1000.0 * (clusters * data.columns()) as f64
    } else {
        rows
    }
}
