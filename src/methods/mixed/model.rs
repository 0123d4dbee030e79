//! Centres that read as rows, the categories' profiles, and what they say about rows.

use ndarray::Array2;

use super::{LARGEST_P, MISSING, Table};
use crate::exec::{block_rows, table_bytes};
use crate::geometry::weighted;
use crate::kernel::simd;
use crate::{Error, Exec, Result};

/// The distance to the power p is the sum of |factor (x - y)|^p over numeric columns, and over
/// categorical ones of the weight times Σ |share - share|^p of the two profiles. Columns that
/// either side lacks are left out, and the sum is scaled up to all columns.
#[derive(Debug, Clone, PartialEq)]
pub struct MinkovDm {
    /// From 1 to 16.
    pub p: f64,
    /// One for each numeric column.
    pub factors: Vec<f64>,
    /// One for each categorical column.
    pub weights: Vec<f64>,
    /// Whether categories count as one-hot columns instead, without being expanded to them. A
    /// centre then has its cluster's share of each category. It needs p = 2.
    pub one_hot: bool,
}

/// Fitted centres with their distance.
#[derive(Debug, Clone, PartialEq)]
pub struct MixedModel {
    /// The distance's power and column weights.
    pub distance: MinkovDm,
    /// Each centre's numeric columns; NaN in a column that has no values.
    pub numbers: Array2<f64>,
    /// Each centre's categorical columns.
    pub codes: Array2<u32>,
    /// For each categorical column and category, the shares of its rows in each cluster or class.
    /// With `one_hot`, its share of each cluster's rows.
    /// They are NaN for a category that no row of positive weight had.
    pub profiles: Vec<Array2<f64>>,
}

/// Each row's nearest centre, and its distance to the power p.
pub struct Assignment {
    pub labels: Vec<u32>,
    pub costs: Vec<f64>,
}

impl MinkovDm {
    pub(super) fn check(&self, table: &Table) -> Result<()> {
        if !(1.0..=LARGEST_P).contains(&self.p) {
            return Err(Error::Parameter {
                name: "p",
                value: self.p.to_string(),
                rule: "a number from 1 to 16",
            });
        }
        if self.one_hot && self.p != 2.0 {
            let value = self.p.to_string();
            return Err(Error::Parameter { name: "p", value, rule: "2 for one-hot categories" });
        }
        let (found, expected) =
            (table.numeric + table.categorical, self.factors.len() + self.weights.len());
        if found != expected || table.numeric != self.factors.len() {
            return Err(Error::ColumnCount { found, expected });
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn raise(&self, difference: f64) -> f64 {
        match self.p {
            1.0 => difference.abs(),
            2.0 => difference * difference,
            p => difference.abs().powf(p),
        }
    }

    #[inline(always)]
    pub(super) fn root(&self, sum: f64) -> f64 {
        match self.p {
            1.0 => sum,
            2.0 => sum.sqrt(),
            p => sum.powf(p.recip()),
        }
    }

    /// Scales a sum over `seen` columns up to all that count.
    #[inline(always)]
    pub(super) fn completed(&self, sum: f64, seen: usize, counted: usize) -> f64 {
        if seen == counted || seen == 0 { sum } else { sum * (counted as f64 / seen as f64) }
    }
}

impl MixedModel {
    /// Each row's nearest centre; a tie goes to the lowest index.
    pub fn predict(&self, table: &Table, exec: &Exec) -> Result<Vec<u32>> {
        self.check(table)?;
        Ok(self.assign(table, exec)?.labels)
    }

    /// The weighted sum of the distances to the nearest centres, each to the power p.
    pub fn inertia(&self, table: &Table, exec: &Exec) -> Result<f64> {
        self.check(table)?;
        Ok(self.assign(table, exec)?.inertia(table))
    }

    /// The distance from every row to every centre.
    pub fn transform(&self, table: &Table, exec: &Exec) -> Result<Array2<f64>> {
        self.check(table)?;
        let (scorer, clusters) = (Scorer::new(self, exec)?, self.clusters());
        exec.require(table_bytes(table.rows, clusters, 8))?;
        let (mut distances, size) =
            (vec![0.0; table.rows * clusters], block_rows(table.rows, scorer.row_work()));
        exec.map(
            table.rows * scorer.row_work(),
            distances.chunks_mut(size * clusters).enumerate(),
            |(block, out)| {
                for (row, costs) in (block * size..).zip(out.chunks_exact_mut(clusters)) {
                    scorer.costs(table, row, costs);
                    costs.iter_mut().for_each(|cost| *cost = self.distance.root(*cost));
                }
            },
        )?;
        Ok(Array2::from_shape_vec((table.rows, clusters), distances).expect("one distance a pair"))
    }

    pub(super) fn check(&self, table: &Table) -> Result<()> {
        self.distance.check(table)?;
        let shapes =
            [self.numbers.ncols(), self.codes.ncols(), self.profiles.len(), self.codes.nrows()];
        if shapes != [table.numeric, table.categorical, table.categorical, self.clusters().max(1)] {
            let (name, value) = ("cluster_centers_", format!("of the shapes {shapes:?}"));
            return Err(Error::Parameter {
                name,
                value,
                rule: "the centres of a fit to these columns",
            });
        }
        let has_shares = self.profiles.iter().all(|shares| shares.ncols() == self.clusters());
        if self.distance.one_hot && !has_shares {
            let (name, value) = ("category_profiles_", "of other clusters".into());
            return Err(Error::Parameter { name, value, rule: "those of the same fit" });
        }
        Ok(())
    }

    pub(super) fn clusters(&self) -> usize {
        self.numbers.nrows()
    }

    /// A category's profile, if it has one.
    pub(super) fn profile(&self, column: usize, code: u32) -> Option<&[f64]> {
        profile(&self.profiles[column], code)
    }

    /// The weighted difference between two categories of a column, if both have a profile.
    pub(super) fn difference(&self, column: usize, codes: [u32; 2]) -> Option<f64> {
        let (one, other) = (self.profile(column, codes[0])?, self.profile(column, codes[1])?);
        let difference = match self.distance.one_hot {
            true => 2.0 * f64::from(codes[0] != codes[1]),
            false => one.iter().zip(other).map(|(a, b)| self.distance.raise(a - b)).sum(),
        };
        Some(self.distance.weights[column] * difference)
    }

    /// For each category of a column, its term in the distance to each centre; NaN if it has no
    /// profile.
    pub fn category_terms(&self, column: usize) -> Array2<f64> {
        let shares = &self.profiles[column];
        if !self.distance.one_hot {
            return Array2::from_shape_fn((shares.nrows(), self.clusters()), |(code, cluster)| {
                let codes = [code as u32, self.codes[[cluster, column]]];
                self.difference(column, codes).unwrap_or(f64::NAN)
            });
        }
        let squares = Vec::from_iter(shares.columns().into_iter().map(|own| {
            own.iter().filter(|share| !share.is_nan()).map(|share| share * share).sum::<f64>()
        }));
        Array2::from_shape_fn(shares.dim(), |(code, cluster)| {
            let share = shares[[code, cluster]];
            let of_others = (squares[cluster] - share * share).max(0.0);
            self.distance.weights[column] * ((1.0 - share).powi(2) + of_others)
        })
    }

    /// Whether each numeric column, and each categorical one, counts in distances.
    pub(super) fn counted(&self) -> (Vec<bool>, Vec<bool>) {
        let numeric = self.distance.factors.iter().zip(self.numbers.row(0));
        let categorical = self.distance.weights.iter().zip(self.codes.row(0));
        (
            numeric.map(|(&factor, value)| factor > 0.0 && !value.is_nan()).collect(),
            categorical.map(|(&weight, &code)| weight > 0.0 && code != MISSING).collect(),
        )
    }

    pub(super) fn assign(&self, table: &Table, exec: &Exec) -> Result<Assignment> {
        let (scorer, kernel) = (Scorer::new(self, exec)?, exec.kernel());
        exec.require(table_bytes(table.rows, 1, 12))?;
        let (mut labels, mut costs) = (vec![0; table.rows], vec![0.0; table.rows]);
        let size = block_rows(table.rows, scorer.row_work());
        let blocks = labels.chunks_mut(size).zip(costs.chunks_mut(size)).enumerate();
        exec.map(table.rows * scorer.row_work(), blocks, |(block, (labels, least))| {
            let mut costs = vec![0.0; self.clusters()];
            simd!(kernel, _simd => for ((row, label), least) in (block * size..).zip(labels).zip(least) {
                scorer.costs(table, row, &mut costs);
                *least = costs[0];
                for (cluster, &cost) in (0..).zip(&costs) {
                    (*label, *least) = if cost < *least { (cluster, cost) } else { (*label, *least) };
                }
            });
        })?;
        Ok(Assignment { labels, costs })
    }

    /// Labels the rows, and moves each empty cluster's centre to the farthest row while one is
    /// left.
    pub(super) fn assign_to_all(&mut self, table: &Table, exec: &Exec) -> Result<Assignment> {
        for _ in 0..2 * self.clusters() {
            let found = self.assign(table, exec)?;
            let Some(&empty) = found.empty_clusters(table, self.clusters()).first() else {
                return Ok(found);
            };
            let farthest = table.live().min_by(|&a, &b| found.costs[b].total_cmp(&found.costs[a]));
            let Some(row) = farthest.filter(|&row| found.costs[row] > 0.0) else {
                return Ok(found);
            };
            for (column, &value) in
                table.numbers(row).iter().enumerate().filter(|(_, value)| !value.is_nan())
            {
                self.numbers[[empty, column]] = value;
            }
            for (column, &code) in table.codes(row).iter().enumerate() {
                if self.profile(column, code).is_some() {
                    self.codes[[empty, column]] = code;
                    if self.distance.one_hot {
                        let mut shares = self.profiles[column].column_mut(empty);
                        // A category without a profile keeps its NaN.
                        shares *= 0.0;
                        shares[code as usize] = 1.0;
                    }
                }
            }
        }
        self.assign(table, exec)
    }
}

pub fn profile(profiles: &Array2<f64>, code: u32) -> Option<&[f64]> {
    let all = profiles.as_slice().expect("standard layout");
    let shares = all.get(code as usize * profiles.ncols()..)?.get(..profiles.ncols())?;
    shares.first().is_some_and(|share| !share.is_nan()).then_some(shares)
}

impl Assignment {
    pub fn inertia(&self, table: &Table) -> f64 {
        self.costs
            .iter()
            .enumerate()
            .map(|(row, &cost)| weighted(table.weight(row), cost))
            .sum::<f64>()
            * table.unit
    }

    pub fn empty_clusters(&self, table: &Table, clusters: usize) -> Vec<usize> {
        let mut is_used = vec![false; clusters];
        table.live().for_each(|row| is_used[self.labels[row] as usize] = true);
        (0..clusters).filter(|&cluster| !is_used[cluster]).collect()
    }
}

/// The centres side by side, for each column that counts.
struct Scorer<'s> {
    distance: &'s MinkovDm,
    clusters: usize,
    numeric: Vec<(usize, Vec<f64>)>,
    /// Each category's term for each centre; NaN if it has no profile.
    categorical: Vec<(usize, Vec<f64>)>,
}

impl<'s> Scorer<'s> {
    fn new(model: &'s MixedModel, exec: &Exec) -> Result<Self> {
        let levels = model.profiles.iter().map(Array2::nrows).sum();
        exec.require(table_bytes(levels, model.clusters(), 16))?;
        let (numeric, categorical) = model.counted();
        let kept = |counts: Vec<bool>| Vec::from_iter((0..counts.len()).filter(|&at| counts[at]));
        let work = 20 * model.clusters() * model.profiles.iter().map(Array2::len).sum::<usize>();
        let categorical = exec.map(work, kept(categorical).into_iter(), |column| {
            (column, model.category_terms(column).into_raw_vec_and_offset().0)
        })?;
        let numeric = kept(numeric)
            .into_iter()
            .map(|column| (column, model.numbers.column(column).to_vec()))
            .collect();
        Ok(Self { distance: &model.distance, clusters: model.clusters(), numeric, categorical })
    }

    fn row_work(&self) -> usize {
        let powers = if self.distance.p == 1.0 || self.distance.p == 2.0 { 1 } else { 50 };
        (100 + 12 * self.clusters) * (powers * self.numeric.len() + self.categorical.len() + 2)
    }

    /// Writes a row's distances to the power p.
    #[inline(always)]
    fn costs(&self, table: &Table, row: usize, costs: &mut [f64]) {
        let (numbers, codes, mut seen) = (table.numbers(row), table.codes(row), 0);
        costs.fill(0.0);
        for (column, centers) in
            self.numeric.iter().filter(|(column, _)| !numbers[*column].is_nan())
        {
            let (value, factor) = (numbers[*column], self.distance.factors[*column]);
            costs
                .iter_mut()
                .zip(centers)
                .for_each(|(cost, center)| *cost += self.distance.raise((value - center) * factor));
            seen += 1;
        }
        for (column, terms) in &self.categorical {
            let terms = terms.get(codes[*column] as usize * self.clusters..).unwrap_or_default();
            if terms.first().is_some_and(|term| !term.is_nan()) {
                costs.iter_mut().zip(terms).for_each(|(cost, term)| *cost += term);
                seen += 1;
            }
        }
        let counted = self.numeric.len() + self.categorical.len();
        costs.iter_mut().for_each(|cost| *cost = self.distance.completed(*cost, seen, counted));
    }
}
