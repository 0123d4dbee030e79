//! How long the search may run. It is counted in iterations and breaths, so neither the machine, the
//! threads nor the algorithm affects the result.
//!
//! Any of three limits ends it: its [`Allotment`], its [`Patience`] and its [`Outlay`].

use super::CORESET_ROWS;
use crate::Dataset;
use crate::geometry::Geometry;

// Amounts of work are in the units of `iteration_work`.
/// Single-row moves run on one thread with no screen, so only iterations up to this size get them.
const POLISH_WORK: f64 = 2e7;

pub struct Budget {
    allotment: Allotment,
    patience: Patience,
    outlay: Outlay,
    spent: f64,
    iteration_work: f64,
}

/// What the limits follow from.
#[derive(Clone, Copy)]
struct Size {
    k: f64,
    work: f64,
    /// How many times more rows there are than the search has.
    reduction: f64,
    effort: f64,
}

impl Size {
    /// A coreset's iterations are cheap beside those on all rows, so a far smaller one gets more.
    fn scaled_effort(self) -> f64 {
        self.effort * (self.reduction / 8.0).sqrt().clamp(1.0, 4.0)
    }
}

impl Budget {
    /// The search is on rows that are `reduction` times fewer than all.
    pub fn new(geometry: &impl Geometry, clusters: usize, effort: f64, reduction: f64) -> Self {
        let data = geometry.data();
        // A coreset that is smaller than usual is to save time, not to buy iterations.
        let shortfall = (CORESET_ROWS as f64 / data.live_rows() as f64).min(reduction).max(1.0);
        let work = iteration_work(data, clusters) * geometry.relative_work() * shortfall;
        let size = Size { k: clusters as f64, work, reduction: reduction / shortfall, effort };
        Self {
            allotment: Allotment::new(size),
            patience: Patience::new(size),
            outlay: Outlay::new(size, data),
            spent: 0.0,
            iteration_work: work,
        }
    }

    /// Rows on which the first descent was long are costly for any fit, so they get a longer search.
    pub fn follow_first_descent(&mut self) {
        self.outlay.plain_fit += self.spent * self.outlay.per_descent;
    }

    pub fn spend_iteration(&mut self) {
        self.spent += 1.0;
        self.outlay.spent += 1.0;
    }

    pub fn spend_polish(&mut self, passes: usize) {
        self.spent += passes as f64 + 1.0;
        self.outlay.spent += passes as f64 * Outlay::POLISH_PASS;
    }

    /// `gain` is in units of one cluster's mean cost.
    pub fn end_breath(&mut self, gain: f64, is_near_miss: bool) {
        self.outlay.spent += self.outlay.merging;
        self.patience.record(gain, is_near_miss);
        if is_near_miss {
            self.allotment.extend();
        }
    }

    pub fn share_spent(&self) -> f64 {
        (self.spent / self.allotment.iterations).max(self.outlay.share_spent()).min(1.0)
    }

    /// A search that is `mending` clear faults goes on whatever it has cost.
    pub fn is_spent(&self, mending: bool) -> bool {
        self.spent >= self.allotment.iterations
            || self.patience.idle >= self.patience.breaths
            || (!mending && self.outlay.share_spent() >= 1.0)
    }

    pub fn affords_polish(&self) -> bool {
        self.iteration_work <= POLISH_WORK
    }
}

/// The iterations that this many clusters call for.
struct Allotment {
    iterations: f64,
    /// What one near miss adds, and what is left to add.
    extension: f64,
    reserve: f64,
}

impl Allotment {
    /// A search for five clusters gets the first amount extra. That grows with the cube of k, as
    /// optima get harder to find, up to the second. It matters only for a small input.
    const FREE_WORK: (f64, f64) = (8e6, 2e8);
    /// The most that near misses can add.
    const EXTENSION_WORK: f64 = 1.2e9;
    /// Beyond its first 20 iterations, a search takes no more than this.
    const LARGEST_WORK: f64 = 8e10;

    fn new(size: Size) -> Self {
        let (Size { k, work, .. }, effort) = (size, size.scaled_effort());
        let base = (60.0 + 3.0 * k).min(400.0).min(20.0 + Self::LARGEST_WORK / work);
        let free = (Self::FREE_WORK.0 * (k / 5.0).powi(3)).min(Self::FREE_WORK.1);
        Self {
            iterations: effort * (base + free / work),
            extension: effort * base,
            reserve: effort * (Self::EXTENSION_WORK / work).min(5.0 * base),
        }
    }

    /// A near miss shows that there are many optima of similar quality.
    fn extend(&mut self) {
        let granted = self.extension.min(self.reserve);
        self.reserve -= granted;
        self.iterations += granted;
    }
}

/// How many breaths in a row may gain nothing, and how many have.
struct Patience {
    breaths: f64,
    idle: f64,
    least_gain: f64,
}

impl Patience {
    /// Beyond a breath for every two clusters, there are as many as this pays iterations.
    const IDLE_WORK: f64 = 1e8;
    /// On a large input, a gain under this share of one cluster's mean cost counts as none.
    const SLIGHT_GAIN: f64 = 1e-3;

    fn new(size: Size) -> Self {
        let Size { k, work, .. } = size;
        // The first term is what small problems with known optima need: 10 at k = 5, 64 at k = 8.
        let breaths = 3.0 + (k.powi(4) / 64.0).min(k / 2.0 + Self::IDLE_WORK / work);
        let least_gain = if work > POLISH_WORK { Self::SLIGHT_GAIN } else { 1e-9 };
        Self { breaths: size.scaled_effort() * breaths, idle: 0.0, least_gain }
    }

    fn record(&mut self, gain: f64, is_near_miss: bool) {
        let wasted = if is_near_miss { 0.5 } else { 1.0 };
        self.idle = if gain > self.least_gain { 0.0 } else { self.idle + wasted };
    }
}

/// What the search has cost, in iterations, beside what a plain fit of all rows would.
struct Outlay {
    spent: f64,
    plain_fit: f64,
    per_descent: f64,
    /// What it may cost in any case.
    brief: f64,
    /// The cost of one breath's merges.
    merging: f64,
}

impl Outlay {
    /// Some tens of milliseconds.
    const BRIEF_WORK: f64 = 2.5e9;
    /// A plain fit is taken to cost this many iterations for each trial of k-means++ on dense and on
    /// sparse rows, and this many for each of the first descent.
    const PER_TRIAL: (f64, f64) = (20.0, 1.0);
    const PER_DESCENT: f64 = 3.0;
    /// Exact arithmetic makes a pass of single-row moves, and a pair of centres, this much dearer.
    const POLISH_PASS: f64 = 6.0;
    const PAIR: f64 = 8.0;

    fn new(Size { k, work, reduction, effort }: Size, data: &Dataset) -> Self {
        let per_trial = if data.is_sparse() { Self::PER_TRIAL.1 } else { Self::PER_TRIAL.0 };
        Self {
            spent: 0.0,
            plain_fit: effort * reduction * per_trial * (2.0 + k.ln()),
            per_descent: effort * reduction * Self::PER_DESCENT,
            brief: effort * Self::BRIEF_WORK / work,
            merging: Self::PAIR * k * k * (data.columns() + 8) as f64 / work,
        }
    }

    fn share_spent(&self) -> f64 {
        self.spent / self.plain_fit.max(self.brief)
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
