//! k-means with a covariance for each cluster, and hard assignments.
//!
//! All shapes are kept in standardised columns, so that no column's unit has a say.

mod columns;
mod ellipsoids;
mod estimate;
mod iterations;
mod starts;
mod whitening;

use self::columns::Columns;
pub use self::ellipsoids::{Distance, Ellipsoids};
use self::estimate::Estimator;
use self::iterations::{Clustering, Iterations};
use crate::exec::table_bytes;
use crate::kernel::shift_exponent;
use crate::{Dataset, Error, Exec, KMeans, Metric, Result};

/// Beyond this, one factorisation would outlast a Ctrl-C.
const MAX_COLUMNS: usize = 1024;

/// The parameters of a Mahalanobis fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Mahalanobis {
    /// `init` starts each of `n_init` k-means fits, which take turns at standardised and whitened
    /// columns, and `refine` times 50 soft iterations follow each. `tol` is the least gain in an
    /// iteration, for each unit of weight. `column_factors` only drop columns and set the inertia's
    /// unit.
    pub kmeans: KMeans,
    /// What rows are assigned by.
    pub distance: Distance,
    /// The rows' worth of the pooled covariance that is mixed into each cluster's.
    pub shrinkage: f64,
}

/// The outcome of a Mahalanobis fit.
#[derive(Debug, Clone, PartialEq)]
pub struct MahalanobisFit {
    /// The clusters, ready to label other rows.
    pub model: Ellipsoids,
    /// Each row's cheapest cluster.
    pub labels: Vec<u32>,
    /// The weighted sum of the rows' costs; see [`Distance`].
    pub inertia: f64,
    /// The binary logarithm of the variance in each column that one round cluster of the same
    /// likelihood would have. Differences between fits compare as those of a squared error's do.
    pub log_variance: f64,
    /// The hard iterations of the kept start.
    pub n_iter: usize,
    /// The clusters that hold a row: all of them, unless there are fewer distinct rows.
    pub occupied_clusters: usize,
}

impl Mahalanobis {
    /// How many starts are worth their time: ten, or as few as two where each takes long.
    pub fn automatic_starts(data: &Dataset, clusters: usize) -> usize {
        starts::affordable(data, clusters.min(data.rows()))
    }

    /// Clusters the rows.
    pub fn fit(&self, data: &Dataset, exec: &Exec) -> Result<MahalanobisFit> {
        let (columns, prior) = self.prepare(data, exec)?;
        let iterations = self.iterations(*data, &columns, prior);
        let found = starts::search(&iterations, &self.kmeans, exec)?;
        Ok(iterations.outcome(found))
    }

    /// Adds clusters to `model`, each on the row that is then served worst, and runs no iteration.
    /// The inertia only falls.
    pub fn extend(
        &self,
        data: &Dataset,
        model: &Ellipsoids,
        exec: &Exec,
    ) -> Result<MahalanobisFit> {
        let (columns, prior) = self.prepare(data, exec)?;
        model.check(data, exec)?;
        let iterations = self.iterations(*data, &columns, prior);
        Ok(iterations.outcome(iterations.label(model.padded(self.kmeans.n_clusters), exec)?))
    }

    /// Checks everything. Returns the columns' statistics, and the weight of the pooled covariance.
    fn prepare(&self, data: &Dataset, exec: &Exec) -> Result<(Columns, f64)> {
        data.require_dense("MahalanobisKMeans")?;
        self.kmeans.check(data)?;
        if data.columns() > MAX_COLUMNS {
            return Err(Error::TooManyColumns { columns: data.columns(), limit: MAX_COLUMNS });
        }
        if !(0.0..f64::INFINITY).contains(&self.shrinkage) {
            let (name, value) = ("shrinkage", self.shrinkage.to_string());
            return Err(Error::Parameter { name, value, rule: "a finite number >= 0" });
        }
        if self.kmeans.metric != Metric::Euclidean {
            let (name, value) = ("metric", format!("{:?}", self.kmeans.metric));
            return Err(Error::Parameter { name, value, rule: "the default" });
        }
        let (clusters, width) = (self.kmeans.n_clusters, data.columns());
        let shapes = table_bytes(clusters + exec.threads(), width * width, 96);
        // Starts keep whitened copies and soft labels of all rows, or of a coreset.
        let sampled = starts::coreset_size(data, clusters).map_or(data.rows(), |size| 2 * size);
        self.kmeans.affordable(
            data,
            shapes + table_bytes(sampled, 4 * width + clusters, 8),
            exec,
        )?;
        // Whole weights count rows. Smaller ones, such as shares, count as one row on average.
        let mean_weight = data.total_weight(0..data.rows()) / data.live_rows() as f64;
        let row = mean_weight.min(shift_exponent(1.0, data.unit_exponent()));
        let prior = shift_exponent(self.shrinkage * row, -data.unit_exponent());
        Ok((Columns::of(data, self.kmeans.column_factors.as_deref(), exec)?, prior))
    }

    fn iterations<'r>(
        &self,
        data: Dataset<'r>,
        columns: &'r Columns,
        prior: f64,
    ) -> Iterations<'r> {
        let KMeans { n_clusters: clusters, max_iter: max_iterations, tol: tolerance, .. } =
            self.kmeans;
        let estimator = Estimator { data, columns, prior, distance: self.distance };
        Iterations { estimator, clusters, max_iterations, tolerance }
    }
}

impl Iterations<'_> {
    fn outcome(&self, found: Clustering) -> MahalanobisFit {
        let data = &self.estimator.data;
        let columns = self.estimator.columns.factors.iter().filter(|&&factor| factor > 0.0).count();
        MahalanobisFit {
            inertia: found.model.inertia_of(data, found.objective),
            log_variance: found.deviance / columns.max(1) as f64 / std::f64::consts::LN_2,
            occupied_clusters: found.occupied,
            n_iter: found.iterations,
            labels: found.labels,
            model: found.model,
        }
    }
}
