//! The silhouette (Rousseeuw, 1987), of all rows or of a sample that is judged against all rows.

use rand::{Rng, SeedableRng};

use super::Partition;
use crate::exec::table_bytes;
use crate::fit::seeding::Generator;
use crate::{Exec, Result};

/// A cluster gives a sample at least this many rows, so that its variance can be estimated.
const LEAST_DRAWS: usize = 2;

/// What a silhouette needs of a distance. A [`crate::objects::Dissimilarity`] is the easy way to
/// get it.
pub trait Distances {
    /// The mean distances of each of `rows`, in any one unit.
    fn mean_distances(
        &self,
        partition: &Partition,
        rows: &[u32],
        exec: &Exec,
    ) -> Result<Vec<MeanDistances>>;
}

/// A row's mean distances to whole clusters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MeanDistances {
    /// To the rows of its own, itself included.
    pub own: f64,
    /// To the rows of the other cluster for which that is least.
    pub next: f64,
}

/// A random sample, stratified by cluster.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sample {
    /// About how many rows to draw. Each cluster gives its share, and at least two.
    pub size: usize,
    /// One seed draws much the same rows from any partition, which sharpens comparisons.
    pub seed: u64,
}

/// The silhouettes of some rows, and what they say of all.
#[derive(Debug, Clone, PartialEq)]
pub struct Silhouette {
    /// The rows that were scored, in ascending order.
    pub rows: Vec<u32>,
    /// Their silhouettes. A row that is alone in its cluster has 0.
    pub values: Vec<f64>,
    /// The mean over all rows, or an unbiased estimate of it.
    pub mean: f64,
    /// The standard error of `mean`: 0 if every row was scored.
    pub standard_error: f64,
}

impl MeanDistances {
    pub(super) const UNKNOWN: Self = Self { own: 0.0, next: f64::INFINITY };

    /// Picks a row's from its mean distances to every cluster.
    pub(crate) fn among(means: impl Iterator<Item = f64>, cluster: usize) -> Self {
        let mut found = Self::UNKNOWN;
        means.enumerate().for_each(|(other, mean)| found.learn(other == cluster, mean));
        found
    }

    pub(super) fn learn(&mut self, is_own: bool, mean: f64) {
        if is_own {
            self.own = mean;
        } else {
            self.next = self.next.min(mean);
        }
    }

    fn silhouette(self, cluster_size: usize) -> f64 {
        let within = self.own * (cluster_size as f64 / (cluster_size - 1) as f64);
        let larger = within.max(self.next);
        if cluster_size > 1 && larger > 0.0 { (self.next - within) / larger } else { 0.0 }
    }
}

impl Silhouette {
    /// Scores every row, or a sample.
    pub fn new(
        distances: &impl Distances,
        partition: &Partition,
        sample: Option<Sample>,
        exec: &Exec,
    ) -> Result<Self> {
        let scored = sample.map_or(partition.rows(), |sample| sample.size.min(partition.rows()));
        let for_all = table_bytes(partition.rows(), 2 + exec.threads(), 8);
        exec.require(for_all + table_bytes(scored + 2 * partition.clusters(), 1, 128))?;
        let rows = match sample {
            Some(sample) if sample.size < partition.rows() => sample.draw(partition, exec)?,
            _ => (0..partition.rows() as u32).collect(),
        };
        let size = |cluster| partition.members(cluster).len();
        let clusters = || rows.iter().map(|&row| partition.cluster_of(row as usize));
        let means = distances.mean_distances(partition, &rows, exec)?;
        let values = Vec::from_iter(
            means.into_iter().zip(clusters()).map(|(means, own)| means.silhouette(size(own))),
        );

        // For each cluster: the rows scored, their sum, and their sum of squares.
        let mut moments = vec![[0.0; 3]; partition.clusters()];
        for (cluster, value) in clusters().zip(&values) {
            let [count, sum, squares] = moments[cluster];
            moments[cluster] = [count + 1.0, sum + value, squares + value * value];
        }
        let stands_for = |cluster: usize| size(cluster) as f64 / moments[cluster][0];
        let total: f64 = clusters().zip(&values).map(|(own, value)| value * stands_for(own)).sum();
        let mut variance = 0.0;
        for (cluster, &[count, sum, squares]) in moments.iter().enumerate() {
            let size = size(cluster) as f64;
            if count < size {
                let spread = (squares - sum * sum / count).max(0.0) / (count - 1.0);
                variance += size * (size - count) * spread / count;
            }
        }
        let all = partition.rows() as f64;
        Ok(Self { rows, values, mean: total / all, standard_error: variance.sqrt() / all })
    }
}

impl Sample {
    /// Gives each row a random rank, and takes the first few of each cluster.
    fn draw(self, partition: &Partition, exec: &Exec) -> Result<Vec<u32>> {
        let mut generator = Generator::seed_from_u64(self.seed);
        let ranks = Vec::from_iter((0..partition.rows()).map(|_| generator.next_u32()));
        let share = self.size as f64 / partition.rows() as f64;
        let mut rows = Vec::new();
        for cluster in 0..partition.clusters() {
            exec.check_interrupt()?;
            let members = partition.members(cluster);
            let draws = ((share * members.len() as f64).round() as usize).max(LEAST_DRAWS);
            let mut ranked = Vec::from_iter(members.iter().map(|&row| (ranks[row as usize], row)));
            if draws < ranked.len() {
                ranked.select_nth_unstable(draws);
            }
            rows.extend(ranked.iter().take(draws).map(|&(_, row)| row));
        }
        rows.sort_unstable();
        Ok(rows)
    }
}
