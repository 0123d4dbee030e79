//! Passes over dense rows that lie in chunks, perhaps on other machines, for Euclidean k-means.
//!
//! A chunk keeps nothing between passes, and what it sends back does not grow with its rows.

use std::hash::{DefaultHasher, Hash, Hasher};

use rand::{RngExt, SeedableRng};

use super::passes::{InMemory, Passes};
use super::seeding::Generator;
use crate::data::{ObjectiveUnit, Units};
use crate::geometry::{CostFunction, Euclidean, Geometry};
use crate::kernel::{Points, shift_exponent};
use crate::{Dataset, Error, Exec, Kernel, Result};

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

/// What one pass asks of each chunk.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChunkTask {
    centers: Points,
    units: Units,
    question: Question,
}

#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Question {
    Sums,
    Farthest,
    Draw { count: usize, seed: u64 },
}

/// The answer of one chunk to a [`ChunkTask`], or that of several merged.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChunkResult(Answer);

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Answer {
    Sums(ClusterSums),
    /// The `count` rows of least key, each with its key.
    Rows {
        count: usize,
        rows: Vec<(f64, Vec<f64>)>,
    },
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct ClusterSums {
    weights: Vec<f64>,
    /// An empty cluster has its centre here.
    means: Points,
    /// The weighted cost of the rows to those means, and to the centres.
    scatter: f64,
    objective: f64,
    /// A hash of the live rows' labels, which shows whether any has changed.
    fingerprint: u64,
    units: Units,
}

impl ChunkTask {
    /// Answers for the chunk with this index.
    pub fn run(&self, index: usize, chunk: &Dataset, exec: &Exec) -> Result<ChunkResult> {
        let (found, expected) = (chunk.columns(), self.centers.columns());
        if found != expected {
            return Err(Error::ColumnCount { found, expected });
        }
        if chunk.is_sparse() {
            return Err(Error::NeedsDense { method: "a fit in chunks" });
        }
        exec.require(super::labelling_bytes(self.centers.len(), chunk, 24, exec))?;
        chunk.check(exec)?;
        let geometry = Euclidean::new(*chunk, self.units.clone(), exec.kernel());
        Ok(ChunkResult(match self.question {
            Question::Sums => Answer::Sums(self.sums(&geometry, exec)?),
            Question::Farthest => self.least(&geometry, 1, |_, cost| -cost, exec)?,
            Question::Draw { count, seed } => {
                // Each row arrives after an exponential wait, with its weighted cost as the rate.
                // The first to arrive are a draw without replacement that needs no total.
                let mut generator = Generator::seed_from_u64(seed.wrapping_add(index as u64));
                let log_arrival = |row, cost: f64| {
                    let weight = shift_exponent(chunk.weight(row), -chunk.unit_exponent());
                    ((1.0 - generator.random::<f64>()).ln().abs() / weight).ln() - cost.ln()
                };
                self.least(&geometry, count, log_arrival, exec)?
            }
        }))
    }

    fn sums(&self, geometry: &Euclidean, exec: &Exec) -> Result<ClusterSums> {
        let (data, mut passes) = (geometry.data(), InMemory::new(geometry, exec)?);
        passes.assign(&self.centers, exec)?;
        let (labels, mut hasher) = (passes.search.labels(), DefaultHasher::new());
        if data.live_rows() == data.rows() {
            labels.hash(&mut hasher);
        } else {
            data.live().for_each(|row| labels[row].hash(&mut hasher));
        }
        let (unscaled, mut means) =
            (|sum| shift_exponent(sum, -data.unit_exponent()), self.centers.clone());
        Ok(ClusterSums {
            weights: (0..means.len()).map(|cluster| unscaled(passes.weight(cluster))).collect(),
            scatter: unscaled(passes.update(&mut means)),
            means,
            objective: unscaled(passes.objective(&self.centers, exec)?),
            fingerprint: hasher.finish(),
            units: self.units.clone(),
        })
    }

    /// The `count` live rows of least `key(row, cost)`, among those that are not centres.
    fn least(
        &self,
        geometry: &Euclidean,
        count: usize,
        mut key: impl FnMut(usize, f64) -> f64,
        exec: &Exec,
    ) -> Result<Answer> {
        let (data, centers) = (geometry.data(), &self.centers);
        let costs = match centers.len() {
            0 => vec![1.0; data.rows()],
            _ => geometry.row_costs(&geometry.nearest(centers, exec)?, centers, exec)?,
        };
        let uncovered = data.live().filter(|&row| costs[row] > 0.0);
        let mut keyed = Vec::from_iter(uncovered.map(|row| (key(row, costs[row]), row)));
        if keyed.len() > count {
            keyed.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        }
        let rows = keyed.into_iter().take(count).map(|(key, row)| (key, data.row(row)));
        Ok(Answer::Rows { count, rows: rows.collect() })
    }
}

impl ChunkResult {
    /// The result for these chunks followed by those of `later`.
    ///
    /// # Panics
    /// If the two answer different tasks.
    pub fn merge(mut self, later: Self) -> Self {
        match (&mut self.0, later.0) {
            (Answer::Sums(sums), Answer::Sums(later)) => sums.merge(&later),
            (Answer::Rows { count, rows }, Answer::Rows { rows: later, .. }) => {
                rows.extend(later);
                rows.sort_by(|a, b| a.0.total_cmp(&b.0));
                rows.truncate(*count);
            }
            _ => panic!("only results of one task can merge"),
        }
        self
    }
}

impl ClusterSums {
    /// Means merge by their difference, so an offset in the data costs no precision.
    fn merge(&mut self, other: &Self) {
        let (theirs, kernel) = (other.weights.iter().zip(other.means.iter()), Kernel::best());
        for ((weight, mean), (&added, other)) in
            self.weights.iter_mut().zip(self.means.iter_mut()).zip(theirs)
        {
            if *weight == 0.0 {
                mean.copy_from_slice(other);
            } else if added > 0.0 {
                let share = added / (*weight + added);
                self.scatter += *weight * share * self.units.squared_distance(kernel, mean, other);
                mean.iter_mut().zip(other).for_each(|(x, other)| *x += share * (other - *x));
            }
            *weight += added;
        }
        self.scatter += other.scatter;
        self.objective += other.objective;
        let mut hasher = DefaultHasher::new();
        (self.fingerprint, other.fingerprint).hash(&mut hasher);
        self.fingerprint = hasher.finish();
    }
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
}

impl CostFunction for SquaredDistance {
    fn cost(&self, a: &[f64], b: &[f64]) -> f64 {
        self.units.squared_distance(self.kernel, a, b)
    }

    fn unit(&self) -> ObjectiveUnit {
        self.unit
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

    /// Adds the rows that answer `question` to `centers`. Returns whether there were any.
    fn extend(&self, centers: &mut Points, question: Question) -> Result<bool> {
        let Answer::Rows { rows, .. } = self.ask(centers, question)? else {
            unreachable!("asked for rows")
        };
        rows.iter().for_each(|(_, row)| centers.push(row));
        Ok(!rows.is_empty())
    }

    fn ask(&self, centers: &Points, question: Question) -> Result<Answer> {
        let task = ChunkTask { centers: centers.clone(), units: self.cost.units.clone(), question };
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
        for cluster in (0..centers.len()).filter(|&cluster| self.weight(cluster) > 0.0) {
            centers[cluster].copy_from_slice(&self.sums().means[cluster]);
        }
        self.sums().scatter
    }

    fn farthest(&self, centers: &Points, count: usize, _: &Exec) -> Result<Points> {
        let (mut all, mut rows) = (centers.clone(), Points::empty(centers.columns()));
        while rows.len() < count && self.extend(&mut all, Question::Farthest)? {
            rows.push(&all[all.len() - 1]);
        }
        Ok(rows)
    }
}
