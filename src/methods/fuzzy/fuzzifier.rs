//! Choosing a fuzzifier that keeps the centres apart, and telling whether they have collapsed.
//!
//! Let λ be the top eigenvalue of the mean outer product of the centred rows at unit length. From
//! m = 1 / (1 - 2λ) on, the grand mean attracts all the centres (Yu, Cheng and Huang, 2004).

use rand::{RngExt, SeedableRng};

use crate::data::length;
use crate::exec::{block_rows, cost_work, ranges};
use crate::fit::seeding::Generator;
use crate::geometry::{CostFunction, Euclidean, Geometry};
use crate::kernel::batch::{Batch, ROWS, weights_of, zip};
use crate::kernel::{Points, simd};
use crate::{Exec, Result};

const MAX_ITERATIONS: usize = 60;
const TOLERANCE: f64 = 2e-4;

/// Halfway from 1 to where the centres would collapse, within 1.05 to 2.
pub fn natural_m(space: &Euclidean, exec: &Exec) -> Result<f64> {
    // From a third on, the answer is 2.
    let lambda = top_eigenvalue(space, 1.0 / 3.0, exec)?;
    Ok(if lambda >= 1.0 / 3.0 { 2.0 } else { (1.0 + lambda / (1.0 - 2.0 * lambda)).max(1.05) })
}

/// By power iteration, whose estimates rise; it ends early at `enough`.
fn top_eigenvalue(space: &Euclidean, enough: f64, exec: &Exec) -> Result<f64> {
    let (data, kernel) = (space.data(), exec.kernel());
    let (rows, columns) = (data.rows(), data.columns());
    let (mut mean, mut rule) = (data.select(data.live().take(1)), space.center_rule());
    rule.adopt(&vec![0; rows], &mean, exec)?;
    rule.update(&mut mean);

    let generator = &mut Generator::seed_from_u64(0);
    let mut direction = Vec::from_iter((0..columns).map(|_| generator.random::<f64>() - 0.3));
    let (zeros, ones, mut lambda) = (vec![0.0; columns], vec![1.0; columns], 0.0);
    let row_work = 6 * cost_work(columns);
    for iteration in 0..MAX_ITERATIONS {
        let task = |block: std::ops::Range<usize>| {
            simd!(kernel, simd => {
                let (mut batch, mut centred) = (Batch::new(columns), Batch::new(columns));
                let mut sums = vec![[0.0; 8]; columns.div_ceil(8)];
                let live = Vec::from_iter(block.filter(|&row| data.weight(row) > 0.0).map(|row| row as u32));
                for ids in live.chunks(ROWS) {
                    batch.load(simd, data.values(), ids);
                    centred.offsets_of(simd, &batch, &mean[0], space.factors());
                    centred.transpose();
                    let (along, squares) = (centred.along(simd, &direction), centred.squared_distances(simd, &zeros, &ones));
                    let pulls = zip(&along, &squares, |along, square| if square > 0.0 { along / square } else { 0.0 });
                    let pulls = zip(&pulls, &weights_of(ids, |row| data.weight(row)), |pull, weight| pull * weight);
                    centred.add_weighted(simd, &pulls, None, &mut sums);
                }
                sums
            })
        };
        let mut image = zeros.clone();
        exec.fold(rows * row_work, ranges(rows, block_rows(rows, row_work)), task, |sums| {
            image.iter_mut().zip(sums.as_flattened()).for_each(|(sum, part)| *sum += part);
        })?;
        let size = length(&image);
        let before = std::mem::replace(&mut lambda, size / length(&direction) / rule.weight(0));
        if size == 0.0
            || lambda >= enough
            || (iteration >= 5 && lambda - before <= TOLERANCE * lambda)
        {
            break;
        }
        direction = image.iter().map(|value| value / size).collect();
    }
    Ok(lambda)
}

/// Whether the closest two of `centers` are nearer than the share `apart` of their distance in
/// `hard`.
pub fn is_collapsed(
    space: &Euclidean,
    centers: &Points,
    hard: &Points,
    apart: f64,
    exec: &Exec,
) -> Result<bool> {
    let work = centers.len().pow(2) * cost_work(centers.columns());
    let closest = exec.map(work, 1..centers.len(), |one| {
        let pairs = (0..one).map(|other| (space.cost(&centers[one], &centers[other]), one, other));
        pairs.min_by(|a, b| a.0.total_cmp(&b.0))
    })?;
    let closest = closest.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
    Ok(closest.is_some_and(|(cost, one, other)| {
        cost < apart * apart * space.cost(&hard[one], &hard[other])
    }))
}
