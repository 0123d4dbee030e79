//! Labels for a few rows from exact distances to every centre, which needs no set-up.

use std::ops::Range;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use ndarray::ArrayView2;

use crate::data::check_rows;
use crate::kernel::{Reader, Row, Scalar, exact, simd, with_reader};
use crate::{Dataset, Kernel, Metric};

/// A screen is quicker beyond this many rows, unless rows x centres x columns is this small.
const FEW_ROWS: usize = 12;
const FEW_PRODUCTS: usize = 1 << 14;
/// With more values in the centres, even one row is labelled sooner by their packed form.
const MOST_VALUES: usize = 1 << 16;
/// Within this range a sum of squares has lost nothing to overflow or underflow.
const SAFE_SQUARES: Range<f64> = 1e-250..1e250;
/// A cosine's rounding error is under (d + 8) 2^-52, here and in the exact distance. So a centre
/// that wins here by this much for each column wins there too.
const COSINE_LEAD: f64 = 1e-13;

/// What [`crate::Model::predict`] gives under the Euclidean or cosine metric, from borrowed
/// centres.
///
/// It is `None` where that should be called instead: for many centres, for many or sparse rows, for
/// values of extreme size, for near ties between cosines, and for any input that it would refuse.
pub fn predict_direct(
    centers: ArrayView2<'_, f64>,
    metric: Metric,
    column_factors: Option<&[f64]>,
    data: &Dataset,
    kernel: Kernel,
) -> Option<Vec<u32>> {
    let (columns, centers) = (centers.ncols(), centers.to_slice()?);
    let is_few = data.rows() <= FEW_ROWS || data.rows() * centers.len() <= FEW_PRODUCTS;
    if !is_few || centers.len() > MOST_VALUES || data.is_sparse() || data.columns() != columns {
        return None;
    }
    let ones = vec![1.0; if column_factors.is_none() { columns } else { 0 }];
    let factors = Some(column_factors.unwrap_or(&ones)).filter(|all| all.len() == columns)?;
    let mut labels = Vec::with_capacity(data.rows());
    with_reader!(data.values(), mut rows => simd!(kernel, simd => {
        check_rows(&mut rows, columns, 0..data.rows()).ok()?;
        for row in 0..data.rows() {
            labels.push(match metric {
                Metric::Euclidean => nearest(simd, rows.read(row), centers, factors)?,
                Metric::Cosine => most_alike(simd, &data.row(row), centers, factors)?,
                _ => return None,
            });
        }
        Some(())
    }))?;
    Some(labels)
}

#[inline(always)]
fn nearest<S: Simd, T: Scalar>(
    simd: S,
    row: Row<'_, T>,
    centers: &[f64],
    factors: &[f64],
) -> Option<u32> {
    let (mut best, mut least, mut total) = (0, f64::INFINITY, 0.0);
    for (cluster, center) in centers.chunks_exact(factors.len()).enumerate() {
        let cost = exact::squared_distance(simd, row, center, factors);
        (best, least) = if cost < least { (cluster, cost) } else { (best, least) };
        total += cost;
    }
    let is_center =
        || row.iter().eq(centers[best * factors.len()..][..factors.len()].iter().copied());
    // The total also shows a centre that is not finite.
    let is_safe = total < SAFE_SQUARES.end && (SAFE_SQUARES.contains(&least) || is_center());
    is_safe.then_some(best as u32)
}

#[inline(always)]
fn most_alike<S: Simd>(simd: S, row: &[f64], centers: &[f64], factors: &[f64]) -> Option<u32> {
    let (mut best, mut first, mut second) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
    let (own, _) = products(simd, row, row, factors);
    for (cluster, center) in (0..).zip(centers.chunks_exact(factors.len())) {
        let (product, square) = products(simd, row, center, factors);
        SAFE_SQUARES.contains(&square).then_some(())?;
        let along = product / square.sqrt();
        second = second.max(along.min(first));
        (best, first) = if along > first { (cluster, along) } else { (best, first) };
    }
    let lead = COSINE_LEAD * factors.len() as f64 * own.sqrt();
    (SAFE_SQUARES.contains(&own) && first - second > lead).then_some(best)
}

/// The product of `a` with `b`, and of `b` with itself.
#[inline(always)]
fn products<S: Simd>(simd: S, a: &[f64], b: &[f64], factors: &[f64]) -> (f64, f64) {
    let [(a, a_tail), (b, b_tail), (factors, factors_tail)] =
        [a, b, factors].map(<[f64]>::as_chunks::<8>);
    let (mut product, mut square) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    for ((a, b), factors) in a.iter().zip(b).zip(factors) {
        let factors = f64x8::load_array_ref(simd, factors);
        let b = f64x8::load_array_ref(simd, b) * factors;
        product += f64x8::load_array_ref(simd, a) * factors * b;
        square += b * b;
    }
    let mut sums = (product.to_array().iter().sum::<f64>(), square.to_array().iter().sum::<f64>());
    for ((a, b), factor) in a_tail.iter().zip(b_tail).zip(factors_tail) {
        sums = (sums.0 + a * factor * (b * factor), sums.1 + (b * factor).powi(2));
    }
    sums
}
