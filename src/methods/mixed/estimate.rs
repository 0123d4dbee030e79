//! From a partition to its profiles, its centres and its likelihood.

use ndarray::Array2;

use super::model::profile;
use super::{MISSING, MinkovDm, MixedModel, Table};
use crate::geometry::best_value;
use crate::{Exec, Result};

/// A centre's category is the best of this many of its cluster's most frequent.
const CANDIDATES: usize = 16;
/// In the likelihood, each variance gets this share of the column's own, or a cluster would win
/// it by taking one value of a column with many ties.
const VARIANCE_FLOOR: f64 = 0.05;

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
        let profiles = self.fixed.clone().unwrap_or_else(|| counts.iter().map(shares).collect());
        let work =
            30 * CANDIDATES * self.clusters * profiles.iter().map(Array2::len).sum::<usize>();
        let codes = exec.map(work, 0..table.categorical * self.clusters, |at| {
            let (column, cluster) = (at / self.clusters, at % self.clusters);
            let weights = counts[column].column(cluster).to_vec();
            best_category(distance, &profiles[column], &weights)
                .unwrap_or(self.whole.codes[[0, column]])
        })?;
        let work = table.rows * if distance.p == 1.0 { 250 } else { 1500 };
        let numbers = exec.map_jobs(&vec![work; table.numeric], |column, exec| {
            let best = |(values, weights): (Vec<f64>, Vec<f64>)| match values.is_empty() {
                true => Ok(self.whole.numbers[[0, column]]),
                false => best_value(distance.p, values, weights, exec),
            };
            exec.check_interrupt()?;
            self.by_cluster(labels, column).into_iter().map(best).collect::<Result<Vec<_>>>()
        })?;
        Ok(MixedModel {
            distance: distance.clone(),
            numbers: Array2::from_shape_fn((self.clusters, table.numeric), |(cluster, column)| {
                numbers[column][cluster]
            }),
            codes: Array2::from_shape_fn(
                (self.clusters, table.categorical),
                |(cluster, column)| codes[column * self.clusters + cluster],
            ),
            profiles,
        })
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

    /// A row's mean log-likelihood given its label, and that of its label. Within a cluster,
    /// columns are independent and numbers are Gaussian, in units of their column's spread.
    pub fn log_likelihoods(&self, labels: &[u32], exec: &Exec) -> Result<(f64, f64)> {
        let (table, distance) = (&self.table, &self.whole.distance);
        let of_counts = |counts: &mut dyn Iterator<Item = f64>| {
            let (total, sum) = counts
                .filter(|&count| count > 0.0)
                .fold((0.0, 0.0), |(total, sum), count| (total + count, sum + count * count.ln()));
            if total > 0.0 { sum - total * f64::ln(total) } else { 0.0 }
        };
        let mut sum = 0.0;
        for (counts, _) in self
            .counts(labels, self.clusters, exec)?
            .iter()
            .zip(&distance.weights)
            .filter(|&(_, &weight)| weight > 0.0)
        {
            sum += counts
                .columns()
                .into_iter()
                .map(|cluster| of_counts(&mut cluster.iter().copied()))
                .sum::<f64>();
        }
        let columns =
            Vec::from_iter((0..table.numeric).filter(|&column| distance.factors[column] > 0.0));
        let numeric =
            exec.map(400 * table.rows * columns.len(), columns.into_iter(), |column| {
                gaussian(&self.by_cluster(labels, column), self.whole.numbers[[0, column]])
            })?;
        let mut sizes = vec![0.0; self.clusters];
        table.live().for_each(|row| sizes[labels[row] as usize] += table.weight(row));
        let total: f64 = sizes.iter().sum();
        Ok(((sum + numeric.iter().sum::<f64>()) / total, of_counts(&mut sizes.into_iter()) / total))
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

/// The summed log-likelihood of one column's values in their clusters, but for a constant.
fn gaussian(clusters: &[(Vec<f64>, Vec<f64>)], middle: f64) -> f64 {
    let all = || clusters.iter().flat_map(|(values, weights)| values.iter().zip(weights));
    let unit = all().map(|(value, _)| (value - middle).abs()).fold(0.0, f64::max);
    let spread = |entries: &mut dyn Iterator<Item = (&f64, &f64)>| {
        let offsets = entries.map(|(value, weight)| ((value - middle) / unit, weight));
        let [total, sum, squares] =
            offsets.fold([0.0; 3], |[t, s, q], (x, w)| [t + w, s + w * x, q + w * x * x]);
        (total, if total > 0.0 { (squares / total - (sum / total).powi(2)).max(0.0) } else { 0.0 })
    };
    let (_, overall) = spread(&mut all());
    let of = |(values, weights): &(Vec<f64>, Vec<f64>)| {
        let (weight, variance) = spread(&mut values.iter().zip(weights));
        -0.5 * weight * (variance / overall + VARIANCE_FLOOR).ln()
    };
    if unit > 0.0 && overall > 0.0 { clusters.iter().map(of).sum() } else { 0.0 }
}
