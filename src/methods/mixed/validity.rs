//! Judging the clusters of a mixed table.

use ndarray::Array2;

use super::{MixedModel, Table};
use crate::exec::table_bytes;
use crate::objects::Vectors;
use crate::validity::{Partition, scores_about_centers};
use crate::{Dataset, Error, Exec, Metric, Result};

/// A large table shows associations that are too weak to make clusters.
const CLEAR_ASSOCIATION: f64 = 0.1;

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
        let associations = self.distance.associations(table, exec)?;
        let mut categories = associations.iter().zip(self.counted().1);
        let is_tied = categories.any(|(&tie, counts)| counts && tie >= CLEAR_ASSOCIATION);
        Ok((is_tied && table.shows_associations()) || self.has_valley(table, &labels, exec)?)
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
}
