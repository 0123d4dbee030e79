//! What a pass asks of one chunk, and how the answers merge.

use std::hash::{DefaultHasher, Hash, Hasher};

use rand::{RngExt, SeedableRng};

use crate::data::Units;
use crate::exec::table_bytes;
use crate::fit::coreset::stratified;
use crate::fit::labelling_bytes;
use crate::fit::passes::{InMemory, Passes};
use crate::fit::seeding::Generator;
use crate::geometry::{Euclidean, Geometry, weighted};
use crate::kernel::normalizer::Normalizer;
use crate::kernel::{Points, Row, shift_exponent};
use crate::{Dataset, Error, Exec, Kernel, Result};

/// What one pass asks of each chunk.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChunkTask {
    pub(super) centers: Points,
    pub(super) units: Units,
    /// Under the cosine, the factors under which rows have length 1.
    pub(super) sphere: Option<Vec<f64>>,
    pub(super) question: Question,
}

#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Question {
    Sums,
    Farthest,
    Draw { count: usize, seed: u64 },
    Sample(Sampling),
}

/// A row's expected draws are its weight times the first rate, plus its weighted cost to the one
/// centre times the second.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Sampling {
    pub rates: [f64; 2],
    /// A typical distance from that centre.
    pub radius: f64,
    pub seed: u64,
}

/// The answer of one chunk to a [`ChunkTask`], or that of several merged.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChunkResult(pub(super) Answer);

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Answer {
    Sums(ClusterSums),
    /// The `count` rows of least key, each with its key.
    Rows {
        count: usize,
        rows: Vec<(f64, Vec<f64>)>,
    },
    /// Rows as they are placed about the centre, each with the weight that it stands for.
    Sample {
        placed: Vec<f32>,
        weights: Vec<f64>,
    },
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct ClusterSums {
    pub weights: Vec<f64>,
    /// An empty cluster has its centre here.
    pub means: Points,
    /// The weighted cost of the rows to those means, and to the centres.
    pub scatter: f64,
    pub objective: f64,
    /// A hash of the live rows' labels, which shows whether any has changed.
    pub fingerprint: u64,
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
        exec.require(labelling_bytes(self.centers.len(), chunk, 32, exec))?;
        let scales = match &self.sphere {
            Some(factors) => chunk.unit_scales(factors, exec)?,
            None => chunk.check(exec).map(|()| Vec::new())?,
        };
        let geometry = Euclidean::new(chunk.scaled(&scales), self.units.clone(), exec.kernel());
        Ok(ChunkResult(match self.question {
            Question::Sums => Answer::Sums(self.sums(&geometry, exec)?),
            Question::Farthest => self.least(&geometry, 1, |_, cost| -cost, exec)?,
            Question::Sample(sampling) => self.sample(&geometry, sampling, index, exec)?,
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

    fn sample(
        &self,
        geometry: &Euclidean,
        sampling: Sampling,
        index: usize,
        exec: &Exec,
    ) -> Result<Answer> {
        let (data, Sampling { rates, radius, seed }) = (geometry.data(), sampling);
        let costs = geometry.row_costs(&vec![0; data.rows()], &self.centers, exec)?;
        let weight = |row| shift_exponent(data.weight(row), -data.unit_exponent());
        let expected =
            (0..data.rows()).map(|row| weighted(weight(row), rates[0] + rates[1] * costs[row]));
        let drawn =
            stratified(expected, &mut Generator::seed_from_u64(seed.wrapping_add(index as u64)));
        exec.require(table_bytes(drawn.len(), data.columns(), 12))?;
        let normalizer = Normalizer::at(self.centers[0].to_vec(), &self.units.factors, radius);
        let mut placed = vec![0.0; drawn.len() * data.columns()];
        for (&(row, _), placed) in drawn.iter().zip(placed.chunks_mut(data.columns())) {
            normalizer.place(Row::of(&data.row(row)), placed);
        }
        Ok(Answer::Sample {
            placed,
            weights: drawn.iter().map(|&(row, copies)| weight(row) * copies).collect(),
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
            (
                Answer::Sample { placed, weights },
                Answer::Sample { placed: more, weights: theirs },
            ) => {
                placed.extend(more);
                weights.extend(theirs);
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
