//! Starts from k-means on one-hot columns. A random partition would give every category the same
//! profile, and so no distance to start from.

use ndarray::ArrayView2;
use rand::Rng;

use super::estimate::Estimator;
use crate::fit::seeding::Generator;
use crate::{Dataset, Exec, Init, KMeans, Result};

/// Only this many of a column's most frequent categories get a column.
pub fn most_levels(clusters: usize) -> usize {
    (2 * clusters).max(48)
}

pub struct OneHot<'o> {
    estimator: &'o Estimator<'o>,
    values: Vec<f64>,
    weights: Vec<f64>,
}

impl<'o> OneHot<'o> {
    /// A missing number counts as the column's middle, and a missing category as none.
    pub fn new(estimator: &'o Estimator<'o>) -> Self {
        let Estimator { table, levels, whole, clusters, .. } = estimator;
        let mut width = table.numeric;
        let places = Vec::from_iter(levels.iter().enumerate().map(|(column, &levels)| {
            let mut counts = vec![0.0; levels];
            for row in 0..table.rows {
                counts
                    .get_mut(table.codes(row)[column] as usize)
                    .into_iter()
                    .for_each(|count| *count += table.weight(row));
            }
            let mut order = Vec::from_iter((0..levels).filter(|&level| counts[level] > 0.0));
            order.sort_by(|&a, &b| counts[b].total_cmp(&counts[a]));
            let mut places = vec![None; levels];
            for level in order.into_iter().take(most_levels(*clusters)) {
                (places[level], width) = (Some(width), width + 1);
            }
            places
        }));
        let (width, distance) = (width.max(1), &whole.distance);
        let mut values = vec![0.0; table.rows * width];
        for row in table.live() {
            let out = &mut values[row * width..][..width];
            for (column, value) in
                table.numbers(row).iter().enumerate().filter(|(_, value)| !value.is_nan())
            {
                out[column] = (value - whole.numbers[[0, column]]) * distance.factors[column];
            }
            for ((places, &code), weight) in
                places.iter().zip(table.codes(row)).zip(&distance.weights)
            {
                if let Some(&Some(place)) = places.get(code as usize) {
                    out[place] = weight.powf(distance.p.recip());
                }
            }
        }
        Self { estimator, values, weights: (0..table.rows).map(|row| table.weight(row)).collect() }
    }

    /// With `searched`, the k-means fit gets a short local search.
    pub fn labels(
        &self,
        init: &Init,
        searched: bool,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Vec<u32>> {
        let shape = (self.weights.len(), self.values.len() / self.weights.len());
        let data = Dataset::new(ArrayView2::from_shape(shape, &self.values).expect("whole rows"))?;
        let (refine, seed) = (if searched { 0.2 } else { 0.0 }, generator.next_u64());
        let kmeans = KMeans {
            init: init.clone(),
            refine,
            seed,
            tol: 1e-2,
            ..KMeans::new(self.estimator.clusters)
        };
        Ok(kmeans.fit(&data.with_weights(&self.weights)?, exec)?.labels)
    }
}
