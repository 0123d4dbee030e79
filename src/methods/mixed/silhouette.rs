//! The distances between the rows of a mixed table.

use super::{MixedModel, Table};
use crate::exec::table_bytes;
use crate::objects::Dissimilarity;
use crate::validity::{Distances, MeanDistances, Partition};
use crate::{Exec, Result};

/// With more categories than this in a column, their mean differences would take all pairs anyway.
const TABULATED_LEVELS: usize = 4096;
/// The most mean distances that exist at once.
const WAVE_MEANS: usize = 1 << 23;

/// Rows under a fitted model's distance.
pub struct MixedSpace<'a> {
    model: &'a MixedModel,
    table: Table<'a>,
    /// The columns that count.
    numeric: Vec<usize>,
    categorical: Vec<usize>,
}

impl<'a> MixedSpace<'a> {
    /// Checks that the columns are the model's.
    pub fn new(model: &'a MixedModel, table: Table<'a>) -> Result<Self> {
        model.check(&table)?;
        let kept = |counts: Vec<bool>| (0..counts.len()).filter(|&at| counts[at]).collect();
        let (numeric, categorical) = model.counted();
        Ok(Self { model, table, numeric: kept(numeric), categorical: kept(categorical) })
    }

    fn profile(&self, row: usize, column: usize) -> Option<&[f64]> {
        self.model.profile(column, self.table.codes(row)[column])
    }

    /// For p = 1, adds one numeric column's mean term for each of `rows` and each cluster.
    fn add_numeric(
        &self,
        column: usize,
        partition: &Partition,
        rows: &[u32],
        means: &mut [f64],
        exec: &Exec,
    ) -> Result<()> {
        let (factor, value) = (self.model.distance.factors[column], |row: &u32| {
            self.table.numbers(*row as usize)[column]
        });
        let sorted = exec.map(600 * partition.rows(), 0..partition.clusters(), |cluster| {
            let mut values = Vec::from_iter(
                partition.members(cluster).iter().map(value).filter(|value| !value.is_nan()),
            );
            values.sort_unstable_by(f64::total_cmp);
            let middle = values.get(values.len() / 2).copied().unwrap_or(0.0);
            // Running sums from the middle outwards, so that an outlier blurs no other sum.
            let mut sums = vec![0.0; values.len() + 1];
            (values.len() / 2..values.len())
                .for_each(|at| sums[at + 1] = sums[at] + (values[at] - middle));
            (0..values.len() / 2)
                .rev()
                .for_each(|at| sums[at] = sums[at + 1] - (values[at] - middle));
            (values, sums, middle)
        })?;
        let blocks = rows.chunks(1024).zip(means.chunks_mut(1024 * sorted.len()));
        exec.map(2000 * rows.len() * sorted.len(), blocks, |(rows, means)| {
            for (x, means) in rows.iter().map(value).zip(means.chunks_exact_mut(sorted.len())) {
                let term = |(values, sums, middle): &(Vec<f64>, Vec<f64>, f64)| {
                    let (count, below) = (values.len(), values.partition_point(|&other| other < x));
                    let sum =
                        (x - middle) * (2.0 * below as f64 - count as f64) + sums[0] + sums[count]
                            - 2.0 * sums[below];
                    factor * sum / count as f64
                };
                if !x.is_nan() {
                    add_terms(means, sorted.iter().map(term));
                }
            }
        })?;
        Ok(())
    }

    /// Likewise for a categorical column.
    fn add_categorical(
        &self,
        column: usize,
        partition: &Partition,
        rows: &[u32],
        means: &mut [f64],
        exec: &Exec,
    ) -> Result<()> {
        let (levels, clusters) = (self.model.profiles[column].nrows(), partition.clusters());
        let mut counts = vec![vec![0.0; levels]; clusters];
        for row in (0..partition.rows()).filter(|&row| self.profile(row, column).is_some()) {
            counts[partition.cluster_of(row)][self.table.codes(row)[column] as usize] += 1.0;
        }
        let terms =
            exec.map(100 * levels * self.model.profiles[column].len(), 0..levels as u32, |code| {
                self.model.profile(column, code)?;
                let difference =
                    |other| self.model.difference(column, [code, other]).unwrap_or(0.0);
                let differences = Vec::from_iter((0..levels as u32).map(difference));
                let mean = |counts: &Vec<f64>| {
                    counts.iter().zip(&differences).map(|(n, d)| n * d).sum::<f64>()
                        / counts.iter().sum::<f64>()
                };
                Some(Vec::from_iter(counts.iter().map(mean)))
            })?;
        for (&row, means) in rows.iter().zip(means.chunks_exact_mut(clusters)) {
            if let Some(Some(terms)) = terms.get(self.table.codes(row as usize)[column] as usize) {
                add_terms(means, terms.iter().copied());
            }
        }
        Ok(())
    }
}

/// A cluster that has no value in a column, and so no term, gets the mean of the others'.
fn add_terms(means: &mut [f64], terms: impl Iterator<Item = f64> + Clone) {
    let known = || terms.clone().filter(|term| !term.is_nan());
    for (mean, term) in means.iter_mut().zip(terms.clone()) {
        *mean +=
            if term.is_nan() { known().sum::<f64>() / known().count().max(1) as f64 } else { term };
    }
}

impl Distances for MixedSpace<'_> {
    /// With p = 1 a mean distance is a sum of means over columns, and needs no pairs. Each column's
    /// is then over the members that have a value there.
    fn mean_distances(
        &self,
        partition: &Partition,
        rows: &[u32],
        exec: &Exec,
    ) -> Result<Vec<MeanDistances>> {
        if self.model.distance.p != 1.0
            || self.model.profiles.iter().any(|of| of.nrows() > TABULATED_LEVELS)
        {
            return (self as &dyn Dissimilarity).mean_distances(partition, rows, exec);
        }
        let (clusters, mut found) = (partition.clusters(), Vec::new());
        let means = table_bytes(rows.len(), clusters, 8).min(8.0 * WAVE_MEANS as f64);
        exec.require(means + table_bytes(partition.rows(), 1, 64))?;
        for rows in rows.chunks((WAVE_MEANS / clusters).max(1)) {
            let mut means = vec![0.0; rows.len() * clusters];
            self.numeric
                .iter()
                .try_for_each(|&at| self.add_numeric(at, partition, rows, &mut means, exec))?;
            self.categorical
                .iter()
                .try_for_each(|&at| self.add_categorical(at, partition, rows, &mut means, exec))?;
            let of = |(&row, means): (&u32, &[f64])| {
                MeanDistances::among(means.iter().copied(), partition.cluster_of(row as usize))
            };
            found.extend(rows.iter().zip(means.chunks_exact(clusters)).map(of));
        }
        Ok(found)
    }
}

impl Dissimilarity for MixedSpace<'_> {
    fn objects(&self) -> usize {
        self.table.rows
    }

    fn work(&self, count: usize) -> usize {
        count * 200 * (1 + self.numeric.len() + self.categorical.len() * self.model.clusters())
    }

    fn distances_to(&self, from: &[u32], to: usize, out: &mut [f64]) -> Result<()> {
        let (distance, counted) =
            (&self.model.distance, self.numeric.len() + self.categorical.len());
        let others = self.table.numbers(to);
        let numeric =
            Vec::from_iter(self.numeric.iter().map(|&at| (at, others[at], distance.factors[at])));
        for (out, row) in out.iter_mut().zip(from.iter().map(|&row| row as usize)) {
            let (numbers, mut sum, mut seen) = (self.table.numbers(row), 0.0, 0);
            for &(at, other, factor) in &numeric {
                let term = distance.raise((numbers[at] - other) * factor);
                (sum, seen) = if term.is_nan() { (sum, seen) } else { (sum + term, seen + 1) };
            }
            for &at in &self.categorical {
                let codes = [row, to].map(|own| self.table.codes(own)[at]);
                if let Some(difference) = self.model.difference(at, codes) {
                    (sum, seen) = (sum + difference, seen + 1);
                }
            }
            *out = distance.root(distance.completed(sum, seen, counted));
        }
        Ok(())
    }
}
