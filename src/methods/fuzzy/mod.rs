//! Fuzzy c-means (Bezdek, 1981): every row belongs to every cluster, to a degree.

mod fuzzifier;
mod pass;

use ndarray::Array2;
use rand::SeedableRng;

use self::fuzzifier::{is_collapsed, natural_m};
use self::pass::{MembershipPass, to_row_major};
use crate::exec::table_bytes;
use crate::fit::coreset::{self, Sizing};
use crate::fit::driver::{Step, repeat};
use crate::fit::lloyd::{Lloyd, Solution};
use crate::fit::seeding::Generator;
use crate::geometry::{CostFunction, Euclidean, Geometry, Planning};
use crate::kernel::{Points, memory};
use crate::{Dataset, Error, Exec, Fit, Init, KMeans, Metric, Model, Progress, Result};

/// Centres have collapsed if the closest two are nearer than this share of their k-means distance.
const COLLAPSE: f64 = 0.5;
/// An m that is tried on a coreset must keep this larger share, to allow for sampling error.
const SAFE: f64 = 0.6;
const TRIAL_CORESET: Sizing = Sizing { least: 2048, per_cluster: 32 };
/// Halving m - 1 ends here, where memberships are almost 0 or 1.
const LEAST_M: f64 = 1.002;

/// The parameters of a fuzzy fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Fuzzy {
    /// The k-means fit to start from, unless its `init` holds centres. It must be Euclidean.
    pub start: KMeans,
    /// The fuzzifier, above 1. `None` chooses one up to 2 that keeps the centres apart.
    pub m: Option<f64>,
    /// The most iterations.
    pub max_iter: usize,
    /// Iterations end when no membership changes by more than this.
    pub tol: f64,
}

/// The outcome of a fuzzy fit.
#[derive(Debug, Clone, PartialEq)]
pub struct FuzzyFit {
    /// The centres and each row's nearest. The inertia is the weighted sum over rows and centres of
    /// the membership to the power m, times the squared distance.
    pub fit: Fit,
    /// The fuzzifier that was used.
    pub m: f64,
    /// Each row's degree of membership in each cluster. They add up to 1.
    pub memberships: Array2<f64>,
    /// The mean sum of a row's squared memberships: 1 if they are hard, 1 / k if all are equal.
    pub partition_coefficient: f64,
    /// If the given m let centres collapse, one that would not.
    pub safer_m: Option<f64>,
}

/// Centres with a fuzzifier.
#[derive(Debug, Clone, PartialEq)]
pub struct FuzzyModel {
    /// Euclidean centres.
    pub model: Model,
    /// The fuzzifier, above 1.
    pub m: f64,
}

/// Where iterations ended.
struct Outcome {
    centers: Points,
    m: f64,
    iterations: usize,
    objective: f64,
    partition_coefficient: f64,
}

impl Fuzzy {
    /// Clusters the rows.
    pub fn fit(&self, data: &Dataset, exec: &Exec) -> Result<FuzzyFit> {
        let known = self.start.check(data)?;
        KMeans { max_iter: self.max_iter, tol: self.tol, ..self.start.clone() }.check(data)?;
        check(data, self.start.metric, self.m.unwrap_or(2.0))?;
        let spec = self.start.spec(data, known.as_ref());
        let memberships = table_bytes(data.rows(), self.start.n_clusters, 8);
        let plan = self.start.affordable(data, memberships, exec)?;
        let space = spec.euclidean(exec)?.accelerated(self.start.n_clusters, plan.allowance);
        let Solution { centers: start, occupied, .. } = match &known {
            Some(centers) if self.start.refine == 0.0 => distinct(&space, centers, exec)?,
            _ => self.start.renumbered(plan.solve(&space, exec)?, &space, exec)?,
        };
        let mut memberships = memory::zeros(data.rows() * start.len());
        let (outcome, safer_m) = match self.m {
            Some(m) => {
                let outcome =
                    self.converge(&space, &start, m, &mut memberships, |_| Ok(false), exec)?;
                let safer_m = self.safer_m(&space, &start, &outcome, exec)?;
                (outcome, safer_m)
            }
            None => {
                let (hard, m) = (self.harden(&space, &start, exec)?, natural_m(&space, exec)?);
                (self.keep_apart(&space, &hard, m, COLLAPSE, &mut memberships, exec)?, None)
            }
        };
        let Outcome { centers, m, iterations, objective, partition_coefficient } = outcome;
        let found = Solution { centers, labels: Vec::new(), objective, iterations, occupied };
        let mut fit = self.start.fitted(found, space.unit().inertia(objective));
        fit.labels = fit.model.predict(data, exec)?;
        Ok(FuzzyFit {
            fit,
            m,
            memberships: table(memberships, data, exec)?,
            partition_coefficient,
            safer_m,
        })
    }

    /// Runs iterations from `start`, and leaves in `memberships` those of the last centres.
    fn converge(
        &self,
        space: &Euclidean,
        start: &Points,
        m: f64,
        memberships: &mut [f64],
        is_hopeless: impl Fn(&Points) -> Result<bool>,
        exec: &Exec,
    ) -> Result<Outcome> {
        let (pass, mut centers) = (MembershipPass { space, m, pulls: true }, start.clone());
        let mut sums = pass.run(&centers, memberships, exec)?;
        let (mut before, mut streak) = (centers.clone(), 0.0);
        let (iterations, converged) = repeat(self.max_iter, exec, || {
            sums.update(&mut centers);
            let (plain, objective) = (centers.clone(), sums.objective);
            // Centres creep the same way for long, so a refined fit gives them momentum for as long
            // as that lowers the objective (O'Donoghue and Candès, "Adaptive restart", 2015).
            let momentum = if self.start.refine > 0.0 { streak / (streak + 3.0) } else { 0.0 };
            centers.extrapolate(&before, momentum);
            (sums, streak) = (pass.run(&centers, memberships, exec)?, streak + 1.0);
            if momentum > 0.0 && sums.objective > objective {
                centers.copy_from(&plain);
                (sums, streak) = (pass.run(&centers, memberships, exec)?, 0.0);
            }
            before = plain;
            exec.show(&centers);
            let (moved, inertia) = (sums.changed_rows, space.unit().inertia(sums.objective).value);
            Ok(Step {
                moved: Some(moved),
                inertia,
                is_last: sums.largest_change <= self.tol || is_hopeless(&centers)?,
            })
        })?;
        let (objective, data) = (sums.objective, space.data());
        exec.report(Progress::Finished {
            iterations,
            converged,
            inertia: space.unit().inertia(objective).value,
        });
        let partition_coefficient = sums.squares / data.total_weight(0..data.rows());
        Ok(Outcome { centers, m, iterations, objective, partition_coefficient })
    }

    /// Halves m - 1 until the centres keep the share `apart` of their distance in `hard`.
    fn keep_apart(
        &self,
        space: &Euclidean,
        hard: &Points,
        mut m: f64,
        apart: f64,
        memberships: &mut [f64],
        exec: &Exec,
    ) -> Result<Outcome> {
        loop {
            let is_hopeless = |centers: &Points| {
                Ok(m > LEAST_M && is_collapsed(space, centers, hard, apart, exec)?)
            };
            let outcome = self.converge(space, hard, m, memberships, is_hopeless, exec)?;
            if !is_hopeless(&outcome.centers)? {
                return Ok(outcome);
            }
            m = m.midpoint(1.0);
        }
    }

    /// The k-means centres that `start` leads to.
    fn harden(&self, space: &Euclidean, start: &Points, exec: &Exec) -> Result<Points> {
        if !matches!(self.start.init, Init::Centers(_)) {
            return Ok(start.clone());
        }
        let kmeans = KMeans { init: Init::Centers(start.view().to_owned()), ..self.start.clone() };
        Ok(kmeans.renumbered(kmeans.solve(space, exec)?, space, exec)?.centers)
    }

    /// If the centres of `outcome` collapsed, a smaller m that keeps them apart on a coreset.
    fn safer_m(
        &self,
        space: &Euclidean,
        start: &Points,
        outcome: &Outcome,
        exec: &Exec,
    ) -> Result<Option<f64>> {
        let (data, quiet) = (space.data(), &exec.quiet());
        let draw = |size| {
            let generator = &mut Generator::seed_from_u64(self.start.seed);
            let labels = Lloyd::in_memory(space, start.clone(), quiet)?.label(quiet)?.labels;
            coreset::draw(space, &labels, start, size, generator, quiet)?.gathered(quiet)
        };
        let coreset = TRIAL_CORESET.size(data.live_rows(), start.len()).map(draw).transpose()?;
        let smaller = space.sampled(coreset.as_ref().map_or(Ok(*data), |coreset| coreset.data())?);
        let hard = self.harden(&smaller, start, quiet)?;
        if !is_collapsed(space, &outcome.centers, &hard, COLLAPSE, quiet)? {
            return Ok(None);
        }
        let m = natural_m(&smaller, quiet)?.min(outcome.m.midpoint(1.0));
        let trial = Self { max_iter: 100, tol: 1e-3, ..self.clone() };
        let memberships = &mut vec![0.0; smaller.data().rows() * start.len()];
        Ok(Some(trial.keep_apart(&smaller, &hard, m, SAFE, memberships, quiet)?.m))
    }
}

impl FuzzyModel {
    /// Each row's degree of membership in each cluster.
    pub fn memberships(&self, data: &Dataset, exec: &Exec) -> Result<Array2<f64>> {
        table(self.measure(data, exec)?.0, data, exec)
    }

    /// The objective of the rows; see [`FuzzyFit::fit`].
    pub fn inertia(&self, data: &Dataset, exec: &Exec) -> Result<f64> {
        Ok(self.measure(data, exec)?.1)
    }

    fn measure(&self, data: &Dataset, exec: &Exec) -> Result<(Vec<f64>, f64)> {
        check(data, self.model.metric, self.m)?;
        let spec = self.model.spec(data)?;
        self.model.require_memory(data, 8 * self.model.centers.len(), exec)?;
        let (space, centers) = (&spec.euclidean(exec)?, &self.model.centers);
        let mut memberships = memory::zeros(data.rows() * centers.len());
        let sums = MembershipPass { space, m: self.m, pulls: false }.run(
            centers,
            &mut memberships,
            exec,
        )?;
        Ok((memberships, space.unit().inertia(sums.objective).value))
    }
}

/// Known initial centres. Iterations would never separate equal ones, so those are repaired.
fn distinct(space: &Euclidean, centers: &Points, exec: &Exec) -> Result<Solution> {
    let repeats = |at: usize| centers.iter().take(at).any(|earlier| *earlier == centers[at]);
    if (0..centers.len()).any(repeats) {
        return Lloyd::in_memory(space, centers.clone(), exec)?.label(exec);
    }
    let (centers, occupied) = (centers.clone(), centers.len());
    Ok(Solution { centers, labels: Vec::new(), objective: f64::INFINITY, iterations: 0, occupied })
}

fn check(data: &Dataset, metric: Metric, m: f64) -> Result<()> {
    metric.require_euclidean()?;
    if !(m > 1.0 && m.is_finite()) {
        return Err(Error::Parameter {
            name: "m",
            value: m.to_string(),
            rule: "'auto' or a finite number > 1",
        });
    }
    data.require_dense("FuzzyKMeans")
}

fn table(mut memberships: Vec<f64>, data: &Dataset, exec: &Exec) -> Result<Array2<f64>> {
    let shape = (data.rows(), memberships.len() / data.rows());
    to_row_major(&mut memberships, shape.1, exec)?;
    Ok(Array2::from_shape_vec(shape, memberships).expect("one membership a pair"))
}
