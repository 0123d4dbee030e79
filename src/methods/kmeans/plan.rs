//! The route of a fit. It follows from the shape of the data, the metric and the parameters.

use std::fmt;

use super::KMeans;
use crate::fit::Shape;
use crate::fit::coreset::Sizing;
use crate::fit::line::Center;
use crate::fit::lloyd::Stop;
use crate::fit::local_search::Budget;
use crate::geometry::Allowance;
use crate::kernel::norm::Norm;
use crate::{Dataset, Init, Metric};

/// From this many clusters on, k-means++ takes about as long as the iterations that follow it.
const TREE_CLUSTERS: usize = 200;
/// The search begins to use cells when the centres hold this many values.
const CELL_VALUES: usize = 2048;
/// However few the columns, it begins at this many clusters.
const CELL_CLUSTERS: usize = 400;
/// At this many times as many clusters, it uses nothing else.
const CELLS_ALONE: f64 = 4.0;
/// Up to this many columns, bounds make iterations so cheap that a fit always converges first.
const FEW_COLUMNS: usize = 4;
const CORESET: Sizing = Sizing { least: 1 << 15, per_cluster: 384 };
/// Under a slow distance, it keeps at least this share of its rows for each cluster.
const LEAST_SCALE: f64 = 0.75;
/// Its rows for each cluster are fewer where it would hold more values than this.
const MOST_CORESET_VALUES: usize = 1 << 28;
/// They are never fewer than this.
const LEAST_ROWS_PER_CLUSTER: usize = 16;
/// Breaths may go on without a gain for this much work, a few milliseconds, less two first fits.
const BRIEF_WORK: f64 = 2e8;
/// On a large input, they may go on for this many first fits more.
const PATIENT_FITS: f64 = 5.0;
/// That number is halved where an iteration takes this much work, and falls on to 1.
const COSTLY_WORK: f64 = 1.5e8;
/// An input is large from this size on, which counts an iteration's work and its rows.
const LARGE_SIZE: f64 = 1.6e7;
/// A row adds this much to that size.
const ROW_SIZE: f64 = 1000.0;
/// The iterations that a first fit counts for. Where none was made, it is the least.
const FIT_ITERATIONS: std::ops::RangeInclusive<usize> = 15..=30;
/// A typical breath takes this many iterations.
const BREATH_ITERATIONS: f64 = 12.0;
/// A gain of this share of the objective restores the breaths' credit. A slow distance needs more.
const FULL_GAIN: f64 = 0.003;
/// Bounds make the last iterations cheap, so a searched fit runs this many beyond its tolerance.
const GRACE_ITERATIONS: usize = 20;
/// A last iteration must gain a share `tol` of the objective if its work times the columns is this.
/// In many columns, bounds save less of that work, and the search leaves less to gain.
const FINISHING_SIZE: f64 = 1e12;
/// None has to gain more than this many times `tol`.
const MOST_FINISHING_GAIN: f64 = 100.0;

#[derive(Debug, Clone, Copy)]
pub struct FitPlan<'k> {
    pub kmeans: &'k KMeans,
    pub shape: Shape,
    /// For one column, the centre rule whose optimum is found outright.
    pub line: Option<Center>,
    /// The initialisations, of which the best is kept and searched from.
    pub runs: usize,
    pub has_tree: bool,
    /// Whether the search starts from the result of the same fit without one, and so cannot lose.
    pub converges_first: bool,
    /// The rows on which the tree and the search work, if not all.
    pub coreset: Option<usize>,
    /// The effort that goes into rounds in cells.
    pub rounds: f64,
    /// The effort that goes into breaths.
    pub breaths: f64,
    /// What memory allows. It changes the time alone.
    pub allowance: Allowance,
}

impl KMeans {
    /// The plan for these rows, if memory is no object.
    pub(crate) fn plan(&self, data: &Dataset) -> FitPlan<'_> {
        FitPlan::new(self, Shape::of(data))
    }

    /// The same fit without a search.
    pub(super) fn plain(&self) -> Self {
        Self { refine: 0.0, ..self.clone() }
    }
}

impl<'k> FitPlan<'k> {
    pub fn new(kmeans: &'k KMeans, shape: Shape) -> Self {
        let (clusters, is_searched) = (kmeans.n_clusters, kmeans.refine > 0.0);
        let is_known = matches!(kmeans.init, Init::Centers(_));
        let runs = if is_known { 1 } else { kmeans.n_init };
        // Restarts share one search, which is longer for it.
        let effort = kmeans.refine * (runs as f64).sqrt();
        // If each heavy row can have a centre, the cost lies in rows that cells would weigh wrongly.
        let is_weighable = shape.heavy_rows >= shape.rows.min(2 * clusters);
        let has_cells = kmeans.metric.record().has_means && shape.stored.is_none() && is_weighable;
        let growth = clusters as f64 / first_cell_clusters(shape) as f64;
        let in_cells = if has_cells { growth.log(CELLS_ALONE).clamp(0.0, 1.0) } else { 0.0 };
        let (rounds, breaths) = (effort * in_cells, effort * (1.0 - in_cells));
        let suits_tree = has_cells && (clusters >= TREE_CLUSTERS || rounds > 0.0);
        let has_tree = kmeans.init == Init::Tree || (kmeans.init == Init::Auto && suits_tree);

        // Dear iterations take fewer rows, and more effort more.
        let scale = (kmeans.refine.max(1.0) / kmeans.relative_work()).sqrt();
        let affordable = MOST_CORESET_VALUES / shape.length().max(1) / clusters;
        let per_cluster =
            ((CORESET.per_cluster as f64 * scale.max(LEAST_SCALE)) as usize).min(affordable);
        let sizing = Sizing {
            least: (CORESET.least as f64 * scale) as usize,
            per_cluster: per_cluster.max(LEAST_ROWS_PER_CLUSTER),
        };
        let coreset = sizing.size(shape.rows, clusters).filter(|_| is_searched || has_tree);
        let is_small = coreset.is_none() && rounds == 0.0;
        let line = match kmeans.metric.norm() {
            Ok(Norm::Two) if kmeans.metric != Metric::Cosine => Some(Center::Mean),
            Ok(Norm::One) => Some(Center::Median),
            _ => None,
        };
        Self {
            kmeans,
            shape,
            line: line.filter(|_| is_searched && shape.columns == 1),
            runs,
            has_tree,
            converges_first: is_searched
                && (is_known || is_small || clusters == 1 || shape.columns <= FEW_COLUMNS),
            coreset,
            rounds,
            breaths,
            allowance: kmeans.algorithm.into(),
        }
    }

    /// The rough centres that guide the drawing of a coreset.
    pub fn guides(&self) -> usize {
        self.kmeans.n_clusters.min(first_cell_clusters(self.shape))
    }

    /// The work of an iteration on this many of the rows.
    pub fn iteration_work(&self, rows: usize) -> f64 {
        Shape { rows, ..self.shape }.iteration_work(self.kmeans.n_clusters)
            * self.kmeans.relative_work()
    }

    /// The stopping rule of breaths on this many of the rows. A first fit that took many
    /// `iterations` shows a problem with much left to find.
    pub fn breathing(&self, rows: usize, iterations: usize) -> Budget {
        let (k, work) = (self.kmeans.n_clusters as f64, self.iteration_work(rows));
        let first_fit =
            iterations.clamp(*FIT_ITERATIONS.start(), *FIT_ITERATIONS.end()) as f64 * work;
        // On a smaller input a plain fit is quick in any library, and a search must not outlast it.
        let size = self.iteration_work(self.shape.rows) + ROW_SIZE * self.shape.rows as f64;
        let most_fits = (PATIENT_FITS / (1.0 + work / COSTLY_WORK)).max(1.0);
        let fits = most_fits * (size / LARGE_SIZE).min(1.0).powi(2);
        Budget {
            effort: self.breaths,
            patience: (BRIEF_WORK - 2.0 * first_fit).max(0.0) + fits * first_fit,
            // This is what small problems with known optima need: 18 at k = 5, and 72 at k = 8.
            idle_trials: 8.0 + k.powi(4) / 64.0,
            full_gain: FULL_GAIN * self.kmeans.relative_work(),
            trial_work: BREATH_ITERATIONS * work,
            step_work: if self.allowance.is_lean { f64::INFINITY } else { work },
        }
    }

    /// How the last iterations end. After a search, each must also gain enough to pay for its work.
    pub fn stop(&self) -> Stop {
        let (stop, refine) = (self.kmeans.stop(), self.kmeans.refine);
        if refine == 0.0 {
            return stop;
        }
        let size = self.shape.iteration_work(self.kmeans.n_clusters) * self.shape.length() as f64
            / FINISHING_SIZE
            / refine.max(1.0);
        let least_gain = stop.tolerance * size.min(MOST_FINISHING_GAIN);
        Stop { grace_iterations: GRACE_ITERATIONS, least_gain, ..stop }
    }
}

/// The most clusters for which the search uses no cells.
fn first_cell_clusters(shape: Shape) -> usize {
    (CELL_VALUES / shape.length().max(1)).clamp(2, CELL_CLUSTERS)
}

impl KMeans {
    /// The work of one iteration, as a multiple of a Euclidean iteration's.
    fn relative_work(&self) -> f64 {
        match self.metric.norm() {
            Ok(Norm::One) => 3.0,
            Ok(Norm::Max | Norm::Power(_)) => 30.0,
            _ => 1.0,
        }
    }
}

impl fmt::Display for FitPlan<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line.is_some() {
            return write!(out, "the exact optimum of one column");
        }
        let (plain, is_searched) = (self.kmeans.plain(), self.kmeans.n_clusters > 1);
        let first = if self.converges_first { FitPlan::new(&plain, self.shape) } else { *self };
        let start = if first.has_tree { "tree" } else { self.kmeans.init.name() };
        let coreset = self.coreset.filter(|_| is_searched || !self.converges_first);
        let steps = [
            (self.converges_first, format!("{start} start")),
            (self.converges_first && is_searched, "iterations".to_owned()),
            (coreset.is_some(), format!("a coreset of {} rows", coreset.unwrap_or(0))),
            (!self.converges_first, format!("{start} start")),
            (is_searched && self.rounds > 0.0, "rounds in cells".to_owned()),
            (is_searched && self.breaths > 0.0, "breaths".to_owned()),
        ];
        steps.iter().filter(|step| step.0).try_for_each(|step| write!(out, "{}, ", step.1))?;
        write!(out, "iterations on all rows")
    }
}
