//! Judging the clusters of a mixed table.

use ndarray::{Array2, Axis, aview1};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::{MixedKMeans, MixedModel, Table};
use crate::exec::table_bytes;
use crate::fit::seeding::Generator;
use crate::objects::Vectors;
use crate::validity::{Partition, scores_about_centers};
use crate::{Dataset, Error, Exec, Init, Metric, Result};

/// A fit to this many rows is compared with fits to this many shuffled copies of them.
const TESTED_ROWS: usize = 1500;
const SHUFFLES: usize = 9;
/// The standard deviations by which the real rows must fit better.
const LEAD: f64 = 5.0;

impl MixedModel {
    /// Calinski and Harabasz's score and Davies and Bouldin's, with centres in place of means.
    pub fn scores(&self, table: &Table, exec: &Exec) -> Result<(f64, f64)> {
        self.check(table)?;
        let found = self.assign(table, exec)?;
        let own = Vec::from_iter(found.costs.iter().map(|&cost| self.distance.root(cost)));
        let centers = Table::new(self.numbers.view(), self.codes.view(), None)?;
        Ok(scores_about_centers(&found.labels, &own, &self.transform(&centers, exec)?))
    }

    /// Whether the numbers have a valley, or the categories depend on other columns.
    pub fn has_structure(&self, table: &Table, exec: &Exec) -> Result<bool> {
        let labels = self.predict(table, exec)?;
        Ok(self.has_valley(table, &labels, exec)?
            || (table.categorical > 0 && self.beats_shuffled(table, exec)?))
    }

    /// The test for vectors, on the rows that have all numbers.
    fn has_valley(&self, table: &Table, labels: &[u32], exec: &Exec) -> Result<bool> {
        let counts = self.counted().0;
        let columns = Vec::from_iter((0..table.numeric).filter(|&at| counts[at]));
        let is_whole = |&row: &usize| columns.iter().all(|&at| !table.numbers(row)[at].is_nan());
        let rows = Vec::from_iter((0..table.rows).filter(is_whole));
        if columns.is_empty() || rows.len() <= self.clusters() {
            return Ok(false);
        }
        let partition = match Partition::new(
            &Vec::from_iter(rows.iter().map(|&row| labels[row])),
            rows.len(),
            exec,
        ) {
            Err(Error::OneCluster) => return Ok(false),
            partition => partition?,
        };
        exec.require(table_bytes(rows.len(), columns.len(), 8))?;
        let numbers = Array2::from_shape_fn((rows.len(), columns.len()), |(row, at)| {
            table.numbers(rows[row])[columns[at]]
        });
        let factors = Vec::from_iter(columns.iter().map(|&at| self.distance.factors[at]));
        Vectors::new(Dataset::new(numbers.view())?, Metric::Euclidean, Some(&factors), exec)?
            .has_valley(&partition, exec)
    }

    /// A permutation test: shuffling each categorical column removes any such dependence.
    fn beats_shuffled(&self, table: &Table, exec: &Exec) -> Result<bool> {
        let (generator, mut rows) =
            (&mut Generator::seed_from_u64(0), Vec::from_iter(0..table.rows));
        rows.shuffle(generator);
        rows.truncate(TESTED_ROWS.max(self.clusters()));
        let numbers = Array2::from_shape_fn((rows.len(), table.numeric), |(row, at)| {
            table.numbers(rows[row])[at]
        });
        let mut codes = Array2::from_shape_fn((rows.len(), table.categorical), |(row, at)| {
            table.codes(rows[row])[at]
        });
        let (n_clusters, distance) = (self.clusters(), self.distance.clone());
        let method = MixedKMeans {
            n_clusters,
            distance,
            init: Init::default(),
            n_init: 2,
            max_iter: 30,
            seed: 0,
        };
        let mut likelihoods = Vec::new();
        for _ in 0..=SHUFFLES {
            let table = Table::new(numbers.view(), codes.view(), None)?;
            likelihoods.push(method.fit(&table, None, exec)?.log_likelihood);
            for mut column in codes.axis_iter_mut(Axis(1)) {
                let mut shuffled = column.to_vec();
                shuffled.shuffle(generator);
                column.assign(&aview1(&shuffled));
            }
        }
        let shuffled = aview1(&likelihoods[1..]);
        Ok(likelihoods[0] > shuffled.sum() / SHUFFLES as f64 + LEAD * shuffled.std(1.0) + 1e-9)
    }
}
