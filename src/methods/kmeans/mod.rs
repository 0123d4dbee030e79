//! k-means: its parameters and its outcome.

mod breaks;
mod chunks;
mod direct;
mod globe;
mod memory;
mod model;
mod packed;
mod plan;
mod seeds;
mod shortcuts;
mod solve;

pub use self::breaks::natural_breaks;
pub use self::direct::predict_direct;
pub use self::model::{Model, Neighbours};
pub(crate) use self::plan::FitPlan;
pub use self::seeds::kmeans_plusplus;
use super::numbering::surviving_order;
use crate::data::{Inertia, check_values, check_weights};
use crate::fit::driver::{TYPICAL_ITERATIONS, check_limits};
use crate::fit::iteration_work;
use crate::fit::lloyd::{Solution, Stop};
use crate::geometry::{Geometry, Planning, Spec, with_geometry};
use crate::kernel::Points;
use crate::{Algorithm, Dataset, Error, Exec, Init, Metric, Result};

/// The parameters of a k-means fit. They are checked by [`KMeans::fit`].
#[derive(Debug, Clone, PartialEq)]
pub struct KMeans {
    /// The number of clusters.
    pub n_clusters: usize,
    /// The distance. Each comes with the centre that minimises it: the mean, the columns' medians,
    /// and so on.
    pub metric: Metric,
    /// How the initial centres are chosen.
    pub init: Init,
    /// The number of initialisations, of which the best is kept and searched from. Known centres are run once.
    pub n_init: usize,
    /// The effort of the local search after the first optimum: 1 by default, and 0 for none,
    /// which is the textbook algorithm. It is counted in work, so results are repeatable.
    pub refine: f64,
    /// The most iterations from one initialisation.
    pub max_iter: usize,
    /// Iterations end when the centres' squared moves add up to at most `tol` times a column's mean
    /// variance within clusters. At 0 they end when no label changes.
    pub tol: f64,
    /// How nearest centres are found.
    pub algorithm: Algorithm,
    /// What each column's differences are multiplied by before the distance is taken.
    pub column_factors: Option<Vec<f64>>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// The outcome of a fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Fit {
    /// The centres, ready to label other rows.
    pub model: Model,
    /// Each row's nearest centre.
    pub labels: Vec<u32>,
    /// The weighted sum of the distances from the rows to their centres: squared if Euclidean, and
    /// to the power p if Minkowski.
    pub inertia: f64,
    /// Its binary logarithm, which is right even where the inertia lies outside float64.
    pub log_inertia: f64,
    /// The iterations of the run that was kept.
    pub n_iter: usize,
    /// The clusters that hold a row: all of them, unless there are fewer distinct rows.
    pub occupied_clusters: usize,
}

impl KMeans {
    /// The default parameters for this many clusters.
    pub fn new(n_clusters: usize) -> Self {
        Self {
            n_clusters,
            metric: Metric::default(),
            init: Init::default(),
            n_init: 1,
            refine: 1.0,
            max_iter: 300,
            tol: 1e-4,
            algorithm: Algorithm::default(),
            column_factors: None,
            seed: 0,
        }
    }

    /// Clusters the rows.
    pub fn fit(&self, data: &Dataset, exec: &Exec) -> Result<Fit> {
        let known = self.check(data)?;
        if self.metric == Metric::Haversine {
            return self.fit_places(data, exec);
        }
        let plan = self.affordable(data, 0.0, exec)?;
        with_geometry!(self.spec(data, known.as_ref()), exec, geometry => {
            let geometry = geometry.accelerated(self.n_clusters, plan.allowance);
            let found = plan.fit(&geometry, exec)?;
            self.outcome(&geometry, self.renumbered(found, &geometry, exec)?, exec)
        })
    }

    /// Clusters each data set by its own parameters, and shares the fits out over the threads. Each
    /// has the outcome that [`Self::fit`] gives. All are checked before any is fitted.
    pub fn fit_many(problems: &[(Self, Dataset)], exec: &Exec) -> Result<Vec<Fit>> {
        let works = Vec::from_iter(problems.iter().map(|(kmeans, data)| {
            iteration_work(data, kmeans.n_clusters.min(data.rows())) as usize
        }));
        exec.map_jobs(&works, |at, exec| {
            let (kmeans, data) = &problems[at];
            kmeans.check(data).and_then(|_| data.check(exec)).map_err(|error| error.in_problem(at))
        })?;
        let works =
            Vec::from_iter(works.iter().map(|work| work.saturating_mul(TYPICAL_ITERATIONS)));
        exec.map_jobs(&works, |at, exec| {
            problems[at].0.fit(&problems[at].1, exec).map_err(|error| error.in_problem(at))
        })
    }

    pub(crate) fn spec<'a>(&'a self, data: &Dataset<'a>, known: Option<&'a Points>) -> Spec<'a> {
        let (metric, column_factors) = (self.metric, self.column_factors.as_deref());
        Spec { data: *data, metric, column_factors, known, labels_only: false }
    }

    pub(crate) fn stop(&self) -> Stop {
        Stop {
            max_iterations: self.max_iter,
            tolerance: self.tol,
            grace_iterations: 0,
            least_gain: 0.0,
        }
    }

    /// The best of the `n_init` runs, on rows whose memory the caller has seen to.
    pub(crate) fn solve(&self, geometry: &impl Geometry, exec: &Exec) -> Result<Solution> {
        self.plan(geometry.data()).solve(geometry, exec)
    }

    /// The plan for these rows, if they can be fitted beside `extra` bytes.
    pub(crate) fn affordable(
        &self,
        data: &Dataset,
        extra: f64,
        exec: &Exec,
    ) -> Result<FitPlan<'_>> {
        self.plan(data).within_memory(data, extra, exec)
    }

    /// The clusters with the numbers of those around any known centres. A search does not keep
    /// those, and nor does a shortcut for too few distinct rows.
    pub(crate) fn renumbered(
        &self,
        mut found: Solution,
        geometry: &impl Geometry,
        exec: &Exec,
    ) -> Result<Solution> {
        let may_differ = self.refine > 0.0 || found.occupied < self.n_clusters;
        let mut known = match &self.init {
            Init::Centers(centers) if may_differ => Points::from(centers),
            _ => return Ok(found),
        };
        geometry.constrain(&mut known);
        let (data, earlier) = (geometry.data(), geometry.nearest(&known, exec)?);
        let rows = data.live().map(|row| (earlier[row], found.labels[row], data.weight(row)));
        if let Some(order) = surviving_order(rows, known.len(), |_| (), exec)? {
            found.reorder(&order);
            // A spare centre is a duplicate, and could now take its twin's rows by a lower number.
            let mut is_spare = vec![true; known.len()];
            data.live().for_each(|row| is_spare[found.labels[row] as usize] = false);
            for at in (0..known.len()).filter(|&at| is_spare[at]) {
                found.centers[at].copy_from_slice(&known[at]);
            }
            let iterations = found.iterations;
            found = Solution { iterations, ..Solution::labelled(geometry, found.centers, exec)? };
        }
        Ok(found)
    }

    /// Under the cosine, if the rows have fewer directions than there are clusters: a centre on
    /// each direction. The other centres are duplicates, which lose every tie.
    pub(crate) fn by_direction(
        &self,
        geometry: &impl Geometry,
        exec: &Exec,
    ) -> Result<Option<Solution>> {
        if self.metric != Metric::Cosine {
            return Ok(None);
        }
        let (data, factors) = (geometry.data(), self.column_factors.as_deref());
        let rows = data.too_few_directions(data.live(), self.n_clusters, factors, exec)?;
        let solve = |rows| {
            let mut centers = data.select(rows);
            geometry.constrain(&mut centers);
            Solution::labelled(geometry, centers, exec)
        };
        rows.map(solve).transpose()
    }

    pub(crate) fn outcome(
        &self,
        geometry: &impl Geometry,
        found: Solution,
        exec: &Exec,
    ) -> Result<Fit> {
        let inertia = geometry.inertia(found.objective, &found.labels, &found.centers, exec)?;
        Ok(self.fitted(found, inertia))
    }

    pub(crate) fn fitted(&self, found: Solution, inertia: Inertia) -> Fit {
        let (metric, column_factors) = (self.metric, self.column_factors.clone());
        Fit {
            model: Model::of(found.centers, metric, column_factors),
            labels: found.labels,
            inertia: inertia.value,
            log_inertia: inertia.log2,
            n_iter: found.iterations,
            occupied_clusters: found.occupied,
        }
    }

    /// Checks the parameters against the data's shape, and returns any known centres.
    pub(crate) fn check(&self, data: &Dataset) -> Result<Option<Points>> {
        self.check_shape(data.rows(), data.columns())
    }

    pub(crate) fn check_shape(&self, rows: usize, columns: usize) -> Result<Option<Points>> {
        let counts =
            [("n_clusters", self.n_clusters), ("n_init", self.n_init), ("max_iter", self.max_iter)];
        check_limits(&counts, &[("tol", self.tol), ("refine", self.refine)])?;
        if let Some(factors) = &self.column_factors {
            check_weights(factors, columns, "column_factors", "column")?;
        }
        if self.n_clusters > rows {
            return Err(Error::TooManyClusters { asked: self.n_clusters, rows });
        }
        let Init::Centers(centers) = &self.init else { return Ok(None) };
        let expected = (self.n_clusters, columns);
        if centers.dim() != expected {
            return Err(Error::InitShape { found: centers.dim(), expected });
        }
        let centers = Points::from(centers);
        check_values(centers.as_slice(), 0, columns, "init")?;
        Ok(Some(centers))
    }
}
