//! From a partition to its profiles, its centres and its likelihood.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, Axis, aview1};

use super::model::profile;
use super::{MISSING, MinkovDm, MixedModel, Table};
use crate::exec::{block_rows, ranges};
use crate::geometry::best_value;
use crate::{Exec, Result};

/// A centre's category is the best of this many of its cluster's most frequent.
const CANDIDATES: usize = 16;

#[derive(Clone)]
pub struct Estimator<'e> {
    pub table: Table<'e>,
    pub clusters: usize,
    pub levels: Vec<usize>,
    /// The model of one cluster, whose centre stands in where a cluster has no value.
    pub whole: MixedModel,
    /// The profiles over known classes.
    pub fixed: Option<Vec<Array2<f64>>>,
}

impl<'e> Estimator<'e> {
    pub fn new(
        table: Table<'e>,
        distance: &MinkovDm,
        clusters: usize,
        classes: Option<&[u32]>,
        exec: &Exec,
    ) -> Result<Self> {
        let whole = MixedModel {
            distance: distance.clone(),
            numbers: Array2::from_elem((1, table.numeric), f64::NAN),
            codes: Array2::from_elem((1, table.categorical), MISSING),
            profiles: Vec::new(),
        };
        let one = Self { table, clusters: 1, levels: table.levels(), whole, fixed: None };
        let fixed = classes.map(|classes| {
            let count = classes.iter().map(|class| class.wrapping_add(1)).max().unwrap_or(0);
            one.counts(classes, count as usize, exec)
                .map(|counts| counts.iter().map(shares).collect())
        });
        Ok(Self {
            whole: one.model(&vec![0; table.rows], exec)?,
            clusters,
            fixed: fixed.transpose()?,
            ..one
        })
    }

    /// For each categorical column, the weight of each category in each group.
    pub fn counts(&self, groups: &[u32], count: usize, exec: &Exec) -> Result<Vec<Array2<f64>>> {
        let table = &self.table;
        exec.map(
            100 * table.rows * table.categorical,
            self.levels.iter().enumerate(),
            |(column, &levels)| {
                let mut counts = vec![0.0; levels * count];
                for (row, &group) in groups.iter().enumerate() {
                    let code = table.codes(row)[column];
                    if code != MISSING && group != MISSING {
                        counts[code as usize * count + group as usize] += table.weight(row);
                    }
                }
                Array2::from_shape_vec((levels, count), counts).expect("one count a pair")
            },
        )
    }

    pub fn model(&self, labels: &[u32], exec: &Exec) -> Result<MixedModel> {
        let (table, distance) = (&self.table, &self.whole.distance);
        let counts = self.counts(labels, self.clusters, exec)?;
        let profile_of = if distance.one_hot { one_hot_means } else { shares };
        let profiles =
            self.fixed.clone().unwrap_or_else(|| counts.iter().map(profile_of).collect());
        let work =
            30 * CANDIDATES * self.clusters * profiles.iter().map(Array2::len).sum::<usize>();
        let codes = exec.map(work, 0..table.categorical * self.clusters, |at| {
            let (column, cluster) = (at / self.clusters, at % self.clusters);
            let weights = counts[column].column(cluster).to_vec();
            let best = match distance.one_hot {
                true => most_frequent(&weights),
                false => best_category(distance, &profiles[column], &weights),
            };
            best.unwrap_or(self.whole.codes[[0, column]])
        })?;
        // Means are summed about the columns' middles, so those must be known.
        let has_means = distance.p == 2.0 && !self.whole.numbers.iter().all(|value| value.is_nan());
        Ok(MixedModel {
            distance: distance.clone(),
            numbers: if has_means {
                self.means(labels, exec)?
            } else {
                self.middles(labels, exec)?
            },
            codes: Array2::from_shape_fn(
                (self.clusters, table.categorical),
                |(cluster, column)| codes[column * self.clusters + cluster],
            ),
            profiles,
        })
    }

    fn means(&self, labels: &[u32], exec: &Exec) -> Result<Array2<f64>> {
        let (table, origin) = (&self.table, self.whole.numbers.row(0).to_vec());
        let (width, row_work) = (table.numeric, 100 + 60 * table.numeric);
        let size = block_rows(table.rows, row_work).max(16 * self.clusters);
        let mut totals = vec![[0.0; 2]; self.clusters * width];
        let block_sums = |rows: Range<usize>| {
            let mut sums = vec![[0.0; 2]; self.clusters * width];
            for (row, weight) in rows.map(|row| (row, table.weight(row))).filter(|own| own.1 > 0.0)
            {
                let sums = &mut sums[labels[row] as usize * width..][..width];
                for ((sum, value), origin) in sums.iter_mut().zip(table.numbers(row)).zip(&origin) {
                    let terms =
                        if value.is_nan() { [0.0; 2] } else { [weight * (value - origin), weight] };
                    *sum = [sum[0] + terms[0], sum[1] + terms[1]];
                }
            }
            sums
        };
        exec.fold(table.rows * row_work, ranges(table.rows, size), block_sums, |sums| {
            for (total, sum) in totals.iter_mut().zip(sums) {
                *total = [total[0] + sum[0], total[1] + sum[1]];
            }
        })?;
        Ok(Array2::from_shape_fn((self.clusters, width), |(cluster, column)| {
            let [sum, weight] = totals[cluster * width + column];
            origin[column] + if weight > 0.0 { sum / weight } else { 0.0 }
        }))
    }

    /// Under any power, the numbers with the least cost.
    fn middles(&self, labels: &[u32], exec: &Exec) -> Result<Array2<f64>> {
        let (table, p) = (&self.table, self.whole.distance.p);
        let work = table.rows * if p == 1.0 { 250 } else { 1500 };
        let numbers = exec.map_jobs(&vec![work; table.numeric], |column, exec| {
            let best = |(values, weights): (Vec<f64>, Vec<f64>)| match values.is_empty() {
                true => Ok(self.whole.numbers[[0, column]]),
                false => best_value(p, values, weights, exec),
            };
            exec.check_interrupt()?;
            self.by_cluster(labels, column).into_iter().map(best).collect::<Result<Vec<_>>>()
        })?;
        let shape = (self.clusters, table.numeric);
        Ok(Array2::from_shape_fn(shape, |(cluster, column)| numbers[column][cluster]))
    }

    /// Each cluster's values in a numeric column, and their weights.
    fn by_cluster(&self, labels: &[u32], column: usize) -> Vec<(Vec<f64>, Vec<f64>)> {
        let mut clusters = vec![(Vec::new(), Vec::new()); self.clusters];
        for row in self.table.live().filter(|&row| !self.table.numbers(row)[column].is_nan()) {
            let (values, weights) = &mut clusters[labels[row] as usize];
            values.push(self.table.numbers(row)[column]);
            weights.push(self.table.weight(row));
        }
        clusters
    }

    /// The log-likelihood of the labels, and of the categories if columns are independent within a
    /// cluster. A split by an unrelated column gains just what its labels cost.
    pub fn log_likelihood(&self, labels: &[u32], exec: &Exec) -> Result<f64> {
        let of_counts = |counts: ArrayView1<f64>| {
            let total = counts.sum();
            let counts = counts.iter().filter(|&&count| count > 0.0);
            counts.map(|count| count * (count / total).ln()).sum::<f64>()
        };
        let (table, weights) = (&self.table, &self.whole.distance.weights);
        let mut sizes = vec![0.0; self.clusters];
        table.live().for_each(|row| sizes[labels[row] as usize] += table.weight(row));
        let counted = weights.iter().filter(|&&weight| weight > 0.0);
        let usual = counted.clone().sum::<f64>() / counted.count() as f64;
        let columns = self.counts(labels, self.clusters, exec)?.into_iter().zip(weights);
        let of_column = |(counts, weight): (Array2<f64>, &f64)| {
            weight / usual * counts.columns().into_iter().map(of_counts).sum::<f64>()
        };
        Ok(of_counts(aview1(&sizes)) + columns.map(of_column).sum::<f64>())
    }
}

/// Each row of counts as shares of its sum.
fn shares(counts: &Array2<f64>) -> Array2<f64> {
    let mut shares = counts.clone();
    for mut row in shares.rows_mut() {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|count| *count /= total);
    }
    shares
}

/// Each cluster's counts as shares of their sum. One that has no values gets those of all rows.
fn one_hot_means(counts: &Array2<f64>) -> Array2<f64> {
    let (of_categories, of_clusters) = (counts.sum_axis(Axis(1)), counts.sum_axis(Axis(0)));
    let total = of_clusters.sum();
    Array2::from_shape_fn(counts.dim(), |(code, cluster)| {
        match (of_categories[code] > 0.0, of_clusters[cluster] > 0.0) {
            (false, _) => f64::NAN,
            (true, true) => (counts[[code, cluster]] / of_clusters[cluster]).min(1.0),
            (true, false) => (of_categories[code] / total).min(1.0),
        }
    })
}

fn most_frequent(weights: &[f64]) -> Option<u32> {
    let present = (0..).zip(weights).filter(|&(_, &weight)| weight > 0.0);
    present.min_by(|a, b| b.1.total_cmp(a.1)).map(|(code, _)| code)
}

/// The category with the least value difference from rows of these weights; of equals, the most
/// frequent.
fn best_category(distance: &MinkovDm, profiles: &Array2<f64>, weights: &[f64]) -> Option<u32> {
    let present = (0..).zip(weights).filter(|&(_, &weight)| weight > 0.0);
    let mut present = Vec::from_iter(
        present.filter_map(|(code, &weight)| Some((weight, code, profile(profiles, code)?))),
    );
    present.sort_by(|a, b| b.0.total_cmp(&a.0));
    let cost = |center: &[f64]| -> f64 {
        let difference =
            |own: &[f64]| own.iter().zip(center).map(|(a, b)| distance.raise(a - b)).sum::<f64>();
        present.iter().map(|(weight, _, own)| weight * difference(own)).sum()
    };
    let costs = present.iter().take(CANDIDATES).map(|&(_, code, center)| (cost(center), code));
    costs
        .reduce(|best, next| if next.0 < best.0 * (1.0 - 1e-12) { next } else { best })
        .map(|(_, code)| code)
}
