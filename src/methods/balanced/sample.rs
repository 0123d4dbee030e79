//! Samples that stand in for all rows while the centres are far from their places.
//!
//! Limits make a fit sensitive to how much mass lies where. So the rows are put in an order in which
//! neighbours are near each other, and one is drawn from each run of them.

use rand::RngExt;

use super::quota::Quota;
use crate::fit::seeding::Generator;
use crate::kernel::Points;
use crate::{Dataset, Exec, Result, Subset};

/// With more columns, halving a cluster across them does not make its runs much smaller.
pub const ORDERED_COLUMNS: usize = 16;
/// The rows that show in which column a cell is widest.
const PROBES: usize = 16;
/// A cluster that would give fewer rows is taken whole, so that a small distant group stays.
const LEAST_DRAWS: usize = 2;

/// The first sample has this many rows for each cluster and column.
const ROWS_PER_COLUMN: usize = 16;
/// Its rows for each cluster stay within this range.
const CLUSTER_ROWS: std::ops::RangeInclusive<usize> = 64..=200;
/// It has at least this many rows.
const LEAST_ROWS: usize = 1000;
/// Each sample is this many times as large as the last.
const GROWTH: usize = 8;

pub struct Strata {
    /// The live rows, cluster by cluster.
    members: Vec<Vec<u32>>,
    /// A power of two.
    first_stride: usize,
}

pub struct Sample<'a> {
    pub rows: Subset<'a>,
    pub quotas: Vec<Quota>,
}

impl Strata {
    /// Orders each cluster's rows as the leaves of a k-d tree.
    pub fn new(
        members: Vec<Vec<u32>>,
        data: &Dataset,
        column_factors: Option<&[f64]>,
        exec: &Exec,
    ) -> Result<Self> {
        let each =
            (ROWS_PER_COLUMN * data.columns()).clamp(*CLUSTER_ROWS.start(), *CLUSTER_ROWS.end());
        let first_stride =
            1 << (data.live_rows() / (each * members.len()).max(LEAST_ROWS)).max(1).ilog2();
        let mut strata = Self { members, first_stride };
        if let Some(finest) = strata.strides().last().filter(|_| data.columns() <= ORDERED_COLUMNS)
        {
            let factors = column_factors.unwrap_or(&[1.0; ORDERED_COLUMNS]);
            exec.map(2000 * data.rows(), strata.members.iter_mut(), |rows| {
                let mut points = Points::zeros(rows.len(), data.columns());
                points.iter_mut().zip(&*rows).for_each(|(own, &row)| data.read(row as usize, own));
                let mut order = Vec::from_iter((0..rows.len() as u32).map(|at| (0.0, at)));
                halve(&mut order, &points, factors, finest);
                *rows = order.into_iter().map(|(_, at)| rows[at as usize]).collect();
            })?;
        }
        Ok(strata)
    }

    /// One for each sample, the smallest sample first. There are none for few rows.
    pub fn strides(&self) -> impl Iterator<Item = usize> + use<> {
        std::iter::successors(Some(self.first_stride), |stride| Some(stride / GROWTH))
            .take_while(|&stride| stride > 1)
    }

    /// One row from each run of `stride`, with the weight and mass of all of it.
    pub fn draw<'a>(
        &self,
        data: &Dataset<'a>,
        quotas: &[Quota],
        stride: usize,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Sample<'a>> {
        let mut drawn = Vec::new();
        for rows in &self.members {
            let copies = if rows.len() < LEAST_DRAWS * stride { 1 } else { stride };
            for run in rows.chunks(copies) {
                let row = run.get(generator.random_range(0..copies as u32) as usize);
                drawn.extend(row.map(|&row| (row as usize, copies as i64)));
            }
        }
        let weights = drawn.iter().map(|&(row, copies)| data.weight(row) * copies as f64).collect();
        let rows = data.subset(&Vec::from_iter(drawn.iter().map(|&(row, _)| row)))?;
        let quotas = quotas.iter().map(|own| own.of_sample(&drawn, stride as i64, data.rows()));
        Ok(Sample { rows: rows.reweighted(weights).gathered(exec)?, quotas: quotas.collect() })
    }
}

/// Cuts at a power of two, so that runs of such a length are cells. `order` has room for a value
/// beside each point's index.
fn halve(order: &mut [(f64, u32)], points: &Points, factors: &[f64], finest: usize) {
    if order.len() <= finest {
        return;
    }
    project(order, points, factors);
    let half = order.len().next_power_of_two() / 2;
    order.select_nth_unstable_by(half, |a, b| a.0.total_cmp(&b.0));
    let (low, high) = order.split_at_mut(half);
    halve(low, points, factors, finest);
    halve(high, points, factors, finest);
}

/// Puts each point's value in their widest column beside its index.
pub fn project(order: &mut [(f64, u32)], points: &Points, factors: &[f64]) {
    let probes =
        || order.iter().step_by(order.len().div_ceil(PROBES)).map(|own| &points[own.1 as usize]);
    let width = |column: usize| {
        let steps = probes().zip(probes().skip(1)).map(|(a, b)| (a[column] - b[column]).abs());
        steps.sum::<f64>() * factors[column]
    };
    let widths = (0..points.columns()).map(|column| (width(column), column));
    let widest = widths.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |own| own.1);
    order.iter_mut().for_each(|own| own.0 = points[own.1 as usize][widest]);
}
