//! k-means: its parameters, and the restarts around the alternating loop.

mod lloyd;
mod model;
mod refine;
mod repair;

use rand::SeedableRng;

use self::lloyd::{Lloyd, Solution, Stop};
pub use self::model::Model;
use self::refine::Refinement;
use crate::data::{check_values, check_weights};
use crate::geometry::{Euclidean, Geometry};
use crate::points::Points;
use crate::seeding::Generator;
use crate::{Algorithm, Dataset, Error, Exec, Init, Progress, Result};

/// The parameters of a k-means fit. They are checked by [`KMeans::fit`].
#[derive(Debug, Clone, PartialEq)]
pub struct KMeans {
    /// The number of clusters.
    pub n_clusters: usize,
    /// Where the centres start.
    pub init: Init,
    /// The number of starts, of which the best is kept. Known centres are one start.
    pub n_init: usize,
    /// The effort of the local search after the first optimum: 1 by default, and 0 for none,
    /// which is the textbook algorithm. It is counted in work, so results are repeatable.
    pub refine: f64,
    /// The most rounds from one start.
    pub max_iter: usize,
    /// Rounds end when the centres' squared moves add up to at most `tol` times a column's mean
    /// variance within clusters. At 0 they end when no label changes.
    pub tol: f64,
    /// How nearest centres are found.
    pub algorithm: Algorithm,
    /// What each column's differences are multiplied by before they are squared.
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
    /// The weighted sum of squared distances from the rows to their centres.
    pub inertia: f64,
    /// Its binary logarithm, which is right even where the inertia lies outside float64.
    pub log_inertia: f64,
    /// The rounds that the kept start took.
    pub n_iter: usize,
    /// The clusters that hold a row: all of them, unless there are fewer distinct rows.
    pub occupied_clusters: usize,
}

impl KMeans {
    /// The default parameters for this many clusters.
    pub fn new(n_clusters: usize) -> Self {
        Self {
            n_clusters,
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
        let geometry = Euclidean::new(*data, self.column_factors.as_deref(), known.as_ref(), exec)?
            .accelerated(self.n_clusters, self.algorithm);
        let starts = if known.is_some() { 1 } else { self.n_init };
        let best = self.best_of(starts, &geometry, exec)?;
        Ok(Fit {
            model: Model { centers: best.centers, column_factors: self.column_factors.clone() },
            labels: best.labels,
            inertia: geometry.in_user_units(best.objective),
            log_inertia: best.objective.log2() + geometry.unit_exponent(),
            n_iter: best.rounds,
            occupied_clusters: best.occupied,
        })
    }

    fn best_of(&self, starts: usize, geometry: &impl Geometry, exec: &Exec) -> Result<Solution> {
        let (init, clusters) = (&self.init, self.n_clusters);
        let stop = Stop { max_rounds: self.max_iter, tolerance: self.tol, grace_rounds: 0 };
        // Each start has a generator of its own, so that one's search does not change the next.
        let mut seeds = Generator::seed_from_u64(self.seed);
        let mut run = |number| {
            exec.report(Progress::Start { number, of: starts });
            let generator = &mut Generator::from_rng(&mut seeds);
            if self.refine > 0.0 {
                return Refinement { geometry, clusters, effort: self.refine, generator, exec }
                    .run(init, stop);
            }
            let centers = init.centers(geometry, clusters, generator, exec)?;
            Lloyd::new(geometry, centers, exec)?.finish(stop, exec)
        };
        let first = run(1)?;
        (2..=starts).try_fold(first, |best, number| {
            run(number).map(|next| if next.beats(&best) { next } else { best })
        })
    }

    /// Checks the parameters against the data's shape, and returns any known centres.
    fn check(&self, data: &Dataset) -> Result<Option<Points>> {
        let counts =
            [("n_clusters", self.n_clusters), ("n_init", self.n_init), ("max_iter", self.max_iter)];
        if let Some((name, _)) = counts.into_iter().find(|&(_, count)| count == 0) {
            return Err(Error::Parameter { name, value: "0".into(), rule: "an integer >= 1" });
        }
        for (name, value) in [("tol", self.tol), ("refine", self.refine)] {
            if !(0.0..f64::INFINITY).contains(&value) {
                return Err(Error::Parameter {
                    name,
                    value: value.to_string(),
                    rule: "a finite number >= 0",
                });
            }
        }
        if self.n_clusters > data.rows() {
            return Err(Error::TooManyClusters { asked: self.n_clusters, rows: data.rows() });
        }
        if let Some(factors) = &self.column_factors {
            check_weights(factors, data.columns(), "column_factors", "column")?;
        }
        let Init::Centers(centers) = &self.init else { return Ok(None) };
        let expected = (self.n_clusters, data.columns());
        if centers.dim() != expected {
            return Err(Error::InitShape { found: centers.dim(), expected });
        }
        let centers = Points::from(centers);
        check_values(centers.as_slice(), 0, data.columns(), "init")?;
        Ok(Some(centers))
    }
}
