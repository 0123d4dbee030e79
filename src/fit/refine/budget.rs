//! How long the search may run. It is counted in iterations and breaths, so neither the machine, the
//! threads nor the algorithm affects the result.

use crate::Dataset;
use crate::geometry::Geometry;

// These are in the units of `iteration_work`.
/// A search for five clusters gets the first amount extra. That grows with the cube of k, as small
/// inputs' optima get harder to find, up to the second.
const FREE_WORK: (f64, f64) = (8e6, 2e8);
/// Up to here, some tens of milliseconds, a search may take longer than a plain fit does.
const BRIEF_WORK: f64 = 3e9;
/// The work that a search may spend, for each iteration in a breath, on breaths that gain nothing.
const IDLE_WORK: f64 = 1e8;
/// The most that near misses can add.
const EXTENSION_WORK: f64 = 1.2e9;
/// Beyond its first 20 iterations, a search takes no more than this.
const LARGEST_WORK: f64 = 8e10;
/// Single-row moves run on one thread with no screen, so only iterations up to this size get them.
const POLISH_WORK: f64 = 2e7;

/// Beyond [`BRIEF_WORK`], a search follows the cost of a plain fit. It gets this many iterations for
/// each trial of k-means++ on dense and on sparse rows, and this many for each of its first descent.
const PER_TRIAL: (f64, f64) = (20.0, 1.0);
const PER_DESCENT: f64 = 2.0;
/// Beyond [`POLISH_WORK`], a gain under this share of one cluster's mean cost counts as none.
const SLIGHT_GAIN: f64 = 1e-3;

pub struct Budget {
    left: f64,
    spent: f64,
    /// What one near miss adds, and what is left to add.
    extension: f64,
    reserve: f64,
    /// The most iterations in all, and what each of the first descent's adds to that.
    limit: f64,
    per_descent: f64,
    /// What the merges of one breath take.
    merging: f64,
    /// How many breaths in a row may gain nothing, and how many have.
    patience: f64,
    idle: f64,
    least_gain: f64,
    iteration_work: f64,
}

impl Budget {
    /// The search is on rows that are `reduction` times fewer than all.
    pub fn new(geometry: &impl Geometry, clusters: usize, effort: f64, reduction: f64) -> Self {
        let (data, k) = (geometry.data(), clusters as f64);
        let work = iteration_work(data, clusters) * geometry.relative_work();
        // A coreset that is smaller than usual is to save time, not to buy iterations.
        let shortfall = (super::CORESET_ROWS as f64 / data.live_rows() as f64).clamp(1.0, reduction.max(1.0));
        let (work, reduction) = (work * shortfall, reduction / shortfall);
        let base = (60.0 + 3.0 * k).min(400.0).min(20.0 + LARGEST_WORK / work);
        let free = (FREE_WORK.0 * (k / 5.0).powi(3)).min(FREE_WORK.1);
        let seeding = (2.0 + k.ln()) * if data.is_sparse() { PER_TRIAL.1 } else { PER_TRIAL.0 };
        // A small coreset's iterations are cheap beside those on all rows, so it gets more.
        let scaled = effort * (reduction / 8.0).sqrt().clamp(1.0, 4.0);
        Self {
            left: scaled * (base + free / work),
            spent: 0.0,
            extension: scaled * base,
            reserve: scaled * (EXTENSION_WORK / work).min(5.0 * base),
            limit: effort * (BRIEF_WORK / work + reduction * seeding / geometry.relative_work()),
            per_descent: effort * reduction * PER_DESCENT,
            merging: 8.0 * k * k * (data.columns() + 8) as f64 * geometry.relative_work() / work,
            patience: scaled * (4.0 + (k.powi(3) / 11.0).min(k / 2.0 + IDLE_WORK / work)),
            idle: 0.0,
            least_gain: if work > POLISH_WORK { SLIGHT_GAIN } else { 1e-9 },
            iteration_work: work,
        }
    }

    /// Rows on which the first descent was long are costly for any fit, so they get a longer search.
    pub fn follow_first_descent(&mut self) {
        self.limit += self.spent * (1.0 + self.per_descent);
    }

    pub fn spend(&mut self, iterations: usize) {
        self.left -= iterations as f64;
        self.spent += iterations as f64;
    }

    /// `gain` is in units of one cluster's mean cost. A near miss grants more iterations, as it shows
    /// that there are many optima of similar quality.
    pub fn end_breath(&mut self, gain: f64, is_near_miss: bool) {
        self.limit -= self.merging;
        let wasted = if is_near_miss { 0.5 } else { 1.0 };
        self.idle = if gain > self.least_gain { 0.0 } else { self.idle + wasted };
        if is_near_miss {
            let granted = self.extension.min(self.reserve);
            self.reserve -= granted;
            self.left += granted;
        }
    }

    pub fn share_spent(&self) -> f64 {
        self.spent / (self.spent + self.remaining().max(0.0))
    }

    pub fn is_spent(&self) -> bool {
        self.remaining() <= 0.0 || self.idle >= self.patience
    }

    fn remaining(&self) -> f64 {
        self.left.min(self.limit - self.spent)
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
