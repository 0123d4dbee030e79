//! From weighted rows to each cluster's mean and covariance.
//!
//! A covariance is (scatter + prior · pooled) / (weight + prior), plus a floor on its diagonal. The
//! floor follows the spread within clusters, not that of all the data, which grows with the
//! distance between clusters.

use fearless_simd::Simd;

use super::columns::Columns;
use super::ellipsoids::{Distance, Ellipsoids};
use crate::exec::block_rows;
use crate::kernel::batch::{Batch, ROWS, total, weights_of, zip};
use crate::kernel::{Points, shift_exponent, simd};
use crate::{Dataset, Exec, Result};

/// The floor's shares of the pooled variance and of the cluster's own.
const POOLED_FLOOR: f64 = 1e-6;
const OWN_FLOOR: f64 = 1e-9;
/// Sums are taken again from the mean if their anchor lay this many variances away, squared.
const FAR_ANCHOR: f64 = 1e3;
const MAX_PASSES: usize = 4;

#[derive(Clone, Copy)]
pub struct Estimator<'e> {
    pub data: Dataset<'e>,
    pub columns: &'e Columns,
    /// The weight of the pooled covariance, in the user's units.
    pub prior: f64,
    pub distance: Distance,
}

#[derive(Clone)]
pub struct Moments {
    pub weight: f64,
    pub mean: Vec<f64>,
    /// The weighted products of the scaled offsets from the mean, as a matrix.
    pub scatter: Vec<f64>,
}

impl Estimator<'_> {
    /// The work of one cluster's moments.
    pub fn work(&self, rows: usize) -> usize {
        rows * row_work(self.data.columns())
    }

    /// `anchor` should lie near the rows.
    pub fn moments(
        &self,
        rows: &[u32],
        weight: &(dyn Fn(usize) -> f64 + Sync),
        anchor: &[f64],
        exec: &Exec,
    ) -> Result<Moments> {
        Moments::of(&self.data, &self.columns.factors, rows, weight, anchor.to_vec(), exec)
    }

    pub fn model(&self, clusters: &[Moments], exec: &Exec) -> Result<Ellipsoids> {
        let (Columns { factors, floors, log_volume, .. }, columns) =
            (self.columns, self.data.columns());
        let whole: f64 = clusters.iter().map(|cluster| cluster.weight).sum();
        let pooled = (0..columns * columns)
            .map(|at| clusters.iter().map(|of| of.scatter[at]).sum::<f64>() / whole);
        let (pooled, prior) =
            (Vec::from_iter(pooled), shift_exponent(self.prior, self.data.unit_exponent()));
        let (mut centers, mut covariances) = (Points::empty(columns), Vec::new());
        for Moments { weight, mean, scatter } in clusters {
            let prior = if *weight > 0.0 { prior } else { 1.0 };
            let blend = scatter
                .iter()
                .zip(&pooled)
                .map(|(own, all)| (own + prior * all) / (weight + prior));
            let mut covariance = Vec::from_iter(blend);
            for (column, at) in (0..covariance.len()).step_by(columns + 1).enumerate() {
                let floor = POOLED_FLOOR * pooled[at] + OWN_FLOOR * covariance[at] + floors[column];
                covariance[at] =
                    if factors[column] > 0.0 { covariance[at] + floor.max(1e-200) } else { 1.0 };
            }
            centers.push(mean);
            covariances.extend(covariance);
        }
        let shares = clusters.iter().map(|cluster| cluster.weight / whole).collect();
        Ellipsoids::assemble(
            centers,
            covariances,
            shares,
            factors.clone(),
            *log_volume,
            self.distance,
            exec,
        )
    }
}

pub fn row_work(columns: usize) -> usize {
    3 * (columns + 4) * (columns + 30)
}

impl Moments {
    fn of(
        data: &Dataset,
        factors: &[f64],
        rows: &[u32],
        weight: &(dyn Fn(usize) -> f64 + Sync),
        mut mean: Vec<f64>,
        exec: &Exec,
    ) -> Result<Self> {
        let (columns, kernel) = (mean.len(), exec.kernel());
        let (width, work) = (columns.next_multiple_of(8), row_work(columns));
        let size = block_rows(1 << 16, work).max(2 * ROWS).next_multiple_of(ROWS);
        for pass in 1.. {
            let mut sums = vec![0.0; 8 + width * (1 + columns)];
            let task = |rows: &[u32]| simd!(kernel, simd => piece(simd, data, factors, rows, weight, &mean));
            exec.fold(rows.len() * work, rows.chunks(size), task, |part| {
                sums.iter_mut().zip(part.as_flattened()).for_each(|(sum, part)| *sum += part);
            })?;
            let (weight, (offsets, products)) = (sums[0], sums[8..].split_at(width));
            let shifts = Vec::from_iter(
                offsets[..columns].iter().map(|sum| if weight > 0.0 { sum / weight } else { 0.0 }),
            );
            mean.iter_mut().zip(&shifts).for_each(|(mean, shift)| *mean += shift);
            let shifts =
                Vec::from_iter(shifts.iter().zip(factors).map(|(shift, factor)| shift * factor));
            let entry = |i: usize, j: usize| {
                let entry = products[i.max(j) * width + i.min(j)] - weight * shifts[i] * shifts[j];
                if i == j { entry.max(0.0) } else { entry }
            };
            let is_near =
                (0..columns).all(|at| weight * shifts[at].powi(2) <= FAR_ANCHOR * entry(at, at));
            if is_near || pass == MAX_PASSES {
                let scatter =
                    (0..columns * columns).map(|at| entry(at / columns, at % columns)).collect();
                return Ok(Self { weight, mean, scatter });
            }
        }
        unreachable!("the last pass returns")
    }
}

/// In padded eights: the weight, the offsets from `anchor`, and the products of the scaled ones.
#[inline(always)]
fn piece<S: Simd>(
    simd: S,
    data: &Dataset,
    factors: &[f64],
    rows: &[u32],
    weight: &dyn Fn(usize) -> f64,
    anchor: &[f64],
) -> Vec<[f64; 8]> {
    let (columns, eights) = (anchor.len(), anchor.len().div_ceil(8));
    let mut sums = vec![[0.0; 8]; 1 + eights * (1 + columns)];
    let (mut batch, mut scaled) = (Batch::new(columns), Batch::new(columns));
    for ids in rows.chunks(ROWS) {
        let weights = weights_of(ids, weight);
        let (first, products) = sums.split_at_mut(1 + eights);
        batch.load(simd, data.values(), ids);
        first[0][0] += total(&weights);
        for ((sum, values), anchor) in
            first[1..].as_flattened_mut().iter_mut().zip(&batch.columns).zip(anchor)
        {
            *sum += total(&zip(values, &weights, |value, weight| (value - anchor) * weight));
        }
        scaled.offsets_of(simd, &batch, anchor, factors);
        scaled.transpose();
        for (column, offsets) in scaled.columns.iter().enumerate() {
            let weighted = zip(offsets, &weights, |offset, weight| offset * weight);
            scaled.add_weighted(
                simd,
                &weighted,
                None,
                &mut products[column * eights..][..=column / 8],
            );
        }
    }
    sums
}
