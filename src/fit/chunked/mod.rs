//! Passes over dense rows that lie in chunks, perhaps on other machines, for Euclidean or cosine
//! k-means.
//!
//! A chunk keeps nothing between passes, and what it sends back does not grow with its rows.

mod task;

use self::task::{Answer, ClusterSums, Question, Sampling};
pub use self::task::{ChunkResult, ChunkTask};
use super::passes::Passes;
use crate::data::{ObjectiveUnit, Units};
use crate::geometry::{CostFunction, normalise};
use crate::kernel::Points;
use crate::kernel::normalizer::Normalizer;
use crate::{Exec, Kernel, Result};

/// Rows in chunks; see [`crate::KMeans::fit_chunks`].
pub struct Chunks<'c> {
    /// The rows of positive weight.
    pub rows: usize,
    /// For each column, at least the magnitude of its values in those rows.
    pub extents: Vec<f64>,
    /// The chunks' weights are the user's divided by two to this power, so that no sum overflows.
    pub weight_exponent: i32,
    /// Calls [`ChunkTask::run`] on every chunk that has weight, and merges the results in order.
    pub fold: &'c dyn Fn(&ChunkTask) -> Result<ChunkResult>,
}

/// Passes that each go to every chunk.
pub struct Chunked<'c> {
    chunks: &'c Chunks<'c>,
    cost: &'c SquaredDistance,
    /// Those of the last pass.
    sums: Option<ClusterSums>,
}

pub struct SquaredDistance {
    pub units: Units,
    pub unit: ObjectiveUnit,
    pub kernel: Kernel,
    /// Under the cosine, the factors under which rows and centres have length 1.
    pub sphere: Option<Vec<f64>>,
}

/// Weighted rows in float32, in the coordinates of `normalizer`.
pub struct Sample {
    pub placed: Vec<f32>,
    pub weights: Vec<f64>,
    pub normalizer: Normalizer,
}

impl CostFunction for SquaredDistance {
    fn cost(&self, a: &[f64], b: &[f64]) -> f64 {
        self.units.squared_distance(self.kernel, a, b)
    }

    fn unit(&self) -> ObjectiveUnit {
        self.unit
    }

    fn constrain(&self, centers: &mut Points) {
        if let Some(factors) = &self.sphere {
            centers.iter_mut().for_each(|center| _ = normalise(center, factors));
        }
    }
}

impl<'c> Chunked<'c> {
    pub fn new(chunks: &'c Chunks<'c>, cost: &'c SquaredDistance) -> Self {
        Self { chunks, cost, sums: None }
    }

    /// Adds up to `count` rows to `centers`, drawn in proportion to their weighted cost, or to
    /// their weight if there is no centre yet.
    pub fn draw(&self, centers: &mut Points, count: usize, seed: u64) -> Result<()> {
        self.extend(centers, Question::Draw { count, seed }).map(drop)
    }

    /// About `size` rows, drawn half by weight and half by cost to their mean, in three passes.
    pub fn sample(&mut self, size: usize, seed: u64, exec: &Exec) -> Result<Sample> {
        let mut first = Points::empty(self.row_length());
        self.draw(&mut first, 1, seed)?;
        self.assign(&first, exec)?;
        let ClusterSums { weights, means, scatter, .. } = self.sums();
        let rates = [weights[0], *scatter]
            .map(|total| if total > 0.0 { (size as f64 / 2.0 / total).min(f64::MAX) } else { 0.0 });
        let radius = (scatter / weights[0]).sqrt();
        let Answer::Sample { placed, weights } =
            self.ask(means, Question::Sample(Sampling { rates, radius, seed }))?
        else {
            unreachable!("asked for a sample")
        };
        Ok(Sample {
            placed,
            weights,
            normalizer: Normalizer::at(means[0].to_vec(), &self.cost.units.factors, radius),
        })
    }

    /// Adds the rows that answer `question` to `centers`. Returns whether there were any.
    fn extend(&self, centers: &mut Points, question: Question) -> Result<bool> {
        let Answer::Rows { rows, .. } = self.ask(centers, question)? else {
            unreachable!("asked for rows")
        };
        rows.iter().for_each(|(_, row)| centers.push(row));
        Ok(!rows.is_empty())
    }

    fn ask(&self, centers: &Points, question: Question) -> Result<Answer> {
        let (units, sphere) = (self.cost.units.clone(), self.cost.sphere.clone());
        let task = ChunkTask { centers: centers.clone(), units, sphere, question };
        Ok((self.chunks.fold)(&task)?.0)
    }

    fn sums(&self) -> &ClusterSums {
        self.sums.as_ref().expect("a pass comes first")
    }
}

impl Passes for Chunked<'_> {
    fn cost_function(&self) -> &impl CostFunction {
        self.cost
    }

    fn row_length(&self) -> usize {
        self.chunks.extents.len()
    }

    fn assign(&mut self, centers: &Points, _: &Exec) -> Result<Option<usize>> {
        let Answer::Sums(sums) = self.ask(centers, Question::Sums)? else {
            unreachable!("asked for sums")
        };
        match &mut self.sums {
            // The same clusters keep their means, which other centres would round differently.
            Some(last) if last.fingerprint == sums.fingerprint => last.objective = sums.objective,
            _ => {
                self.sums = Some(sums);
                return Ok(None);
            }
        }
        Ok(Some(0))
    }

    fn weight(&self, cluster: usize) -> f64 {
        self.sums().weights[cluster]
    }

    fn objective(&self, _: &Points, _: &Exec) -> Result<f64> {
        Ok(self.sums().objective)
    }

    fn update(&self, centers: &mut Points) -> f64 {
        let mut objective = self.sums().scatter;
        for cluster in (0..centers.len()).filter(|&cluster| self.weight(cluster) > 0.0) {
            let mean = &self.sums().means[cluster];
            let mut best = mean.to_vec();
            // If the rows cancel out, every direction costs the same.
            if self.cost.sphere.as_ref().is_none_or(|factors| normalise(&mut best, factors)) {
                centers[cluster].copy_from_slice(&best);
            }
            objective += self.weight(cluster) * self.cost.cost(mean, &centers[cluster]);
        }
        objective
    }

    fn farthest(&self, centers: &Points, count: usize, _: &Exec) -> Result<Points> {
        let (mut all, mut rows) = (centers.clone(), Points::empty(centers.columns()));
        while rows.len() < count && self.extend(&mut all, Question::Farthest)? {
            rows.push(&all[all.len() - 1]);
        }
        Ok(rows)
    }
}
