//! k-means++ by itself.

use rand::SeedableRng;

use super::KMeans;
use crate::exec::table_bytes;
use crate::fit::seeding::{Generator, greedy};
use crate::geometry::{Planning, with_geometry};
use crate::{Dataset, Exec, Result};

/// The rows that greedy k-means++ takes as centres. Each is the best of `trials` draws, by default
/// 2 + ln k. If there are too few distinct rows, some repeat.
pub fn kmeans_plusplus(
    data: &Dataset,
    clusters: usize,
    trials: Option<usize>,
    seed: u64,
    exec: &Exec,
) -> Result<Vec<usize>> {
    let kmeans = KMeans { refine: 0.0, n_init: trials.unwrap_or(1), ..KMeans::new(clusters) };
    kmeans.check(data)?;
    let marks = table_bytes(data.rows(), kmeans.n_init, 1) / 8.0;
    let allowance = kmeans.affordable(data, marks, exec)?.allowance;
    with_geometry!(kmeans.spec(data, None), exec, geometry => {
        let generator = &mut Generator::seed_from_u64(seed);
        greedy(&geometry.accelerated(clusters, allowance), clusters, trials, generator, exec)
    })
}
