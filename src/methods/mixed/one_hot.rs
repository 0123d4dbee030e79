//! A table as points that no partition changes: scaled numbers, and one-hot categories.
//!
//! Value differences flatter the partition that they come from, and a random one gives every
//! category the same profile. So starts are made, and partitions compared, among these points.

use ndarray::{Array2, ArrayView2};
use rand::Rng;

use super::estimate::Estimator;
use super::{MinkovDm, MixedKMeans, Table};
use crate::exec::table_bytes;
use crate::fit::seeding::Generator;
use crate::{Dataset, Exec, Init, KMeans, Result};

/// From this association on, a categorical column counts in full.
const STRONG_ASSOCIATION: f64 = 0.25;
/// An unrelated one keeps this weight, so that it still parts rows that nothing else does.
const LEAST_RELEVANCE: f64 = 1e-4;

/// Only this many of a column's most frequent categories get a column.
pub fn most_levels(clusters: usize) -> usize {
    (2 * clusters).max(48)
}

pub struct OneHot {
    points: Array2<f64>,
    weights: Vec<f64>,
}

impl MixedKMeans {
    /// The rows as points among which partitions into up to `n_clusters` compare: numbers times
    /// their factors, then one-hot categories, weighted by their ties to other columns.
    pub fn points(&self, table: &Table, exec: &Exec) -> Result<Array2<f64>> {
        self.distance.check(table)?;
        let whole = Estimator::new(*table, &self.distance, self.n_clusters, None, exec)?;
        Ok(OneHot::new(&whole, &self.relevant, exec)?.points)
    }
}

impl MinkovDm {
    /// Each categorical column's strongest association with another column that counts.
    pub(super) fn associations(&self, table: &Table, exec: &Exec) -> Result<Vec<f64>> {
        if table.categorical == 0 {
            return Ok(Vec::new());
        }
        let weights = self.factors.iter().chain(&self.weights).enumerate();
        let counted = Vec::from_iter(weights.filter(|&(_, &own)| own > 0.0).map(|(at, _)| at));
        Ok(table.associations(&counted, exec)?.split_off(table.numeric))
    }
}

impl OneHot {
    /// A missing number counts as the column's middle, and a missing category as none.
    pub fn new(estimator: &Estimator, relevant: &[usize], exec: &Exec) -> Result<Self> {
        let Estimator { table, whole, clusters, .. } = estimator;
        let (distance, mut width) = (&whole.distance, table.numeric);
        let totals = estimator.counts(&vec![0; table.rows], 1, exec)?;
        let places = Vec::from_iter(totals.iter().map(|counts| {
            let counts = counts.column(0);
            let mut order = Vec::from_iter((0..counts.len()).filter(|&level| counts[level] > 0.0));
            order.sort_by(|&a, &b| counts[b].total_cmp(&counts[a]));
            let mut places = vec![None; counts.len()];
            for level in order.into_iter().take(most_levels(*clusters)) {
                (places[level], width) = (Some(width), width + 1);
            }
            places
        }));
        let height = |(association, weight): (f64, &f64)| {
            let relevance = (association / STRONG_ASSOCIATION).clamp(LEAST_RELEVANCE, 1.0);
            relevance.sqrt() * weight.powf(distance.p.recip())
        };
        let mut associations = match distance.one_hot {
            true => vec![1.0; table.categorical],
            false => distance.associations(table, exec)?,
        };
        for (column, association) in associations.iter_mut().enumerate() {
            if relevant.contains(&column) {
                *association = 1.0;
            }
        }
        let heights = Vec::from_iter(associations.into_iter().zip(&distance.weights).map(height));
        exec.require(table_bytes(table.rows, width, 8))?;
        let mut points = Array2::zeros((table.rows, width.max(1)));
        for row in table.live() {
            let mut out = points.row_mut(row);
            for (column, value) in
                table.numbers(row).iter().enumerate().filter(|(_, value)| !value.is_nan())
            {
                out[column] = (value - whole.numbers[[0, column]]) * distance.factors[column];
            }
            for ((places, &code), &height) in places.iter().zip(table.codes(row)).zip(&heights) {
                if let Some(&Some(place)) = places.get(code as usize) {
                    out[place] = height;
                }
            }
        }
        Ok(Self { points, weights: (0..table.rows).map(|row| table.weight(row)).collect() })
    }

    /// The labels of a k-means fit. `refine` is the effort of its local search.
    pub fn start(
        &self,
        clusters: usize,
        init: &Init,
        refine: f64,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Vec<u32>> {
        let data = Dataset::new(self.points.view())?.with_weights(&self.weights)?;
        let seed = generator.next_u64();
        let kmeans =
            KMeans { init: init.clone(), refine, seed, tol: 1e-2, ..KMeans::new(clusters) };
        Ok(kmeans.fit(&data, exec)?.labels)
    }

    pub fn inertia(&self, labels: &[u32]) -> f64 {
        inertia_of_points(self.points.view(), &self.weights, labels)
    }
}

/// The weighted sum of the squared distances from [points](MixedKMeans::points) to their clusters'
/// means. It is exactly 0 if each cluster's points are equal.
pub fn inertia_of_points(points: ArrayView2<f64>, weights: &[f64], labels: &[u32]) -> f64 {
    let rows = || points.outer_iter().zip(labels).zip(weights).filter(|&(_, &own)| own > 0.0);
    let clusters = rows().map(|((_, &label), _)| label as usize + 1).max().unwrap_or(0);
    let (mut means, mut totals) =
        (Array2::<f64>::zeros((clusters, points.ncols())), vec![0.0; clusters]);
    for ((point, &label), weight) in rows() {
        totals[label as usize] += weight;
        let share = weight / totals[label as usize];
        means.row_mut(label as usize).zip_mut_with(&point, |mean, x| *mean += share * (x - *mean));
    }
    let costs = rows().map(|((point, &label), weight)| {
        let differences = point.iter().zip(means.row(label as usize));
        weight * differences.map(|(x, mean)| (x - mean).powi(2)).sum::<f64>()
    });
    costs.sum()
}
