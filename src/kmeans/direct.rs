//! Labels for a few rows by their definition, which needs nothing set up.

use ndarray::ArrayView2;

use crate::data::check_values;
use crate::kernel::{exact, simd, with_rows};
use crate::{Dataset, Kernel};

/// More rows than this repay a screen, unless there are this few products in all.
const FEW_ROWS: usize = 4;
const FEW_PRODUCTS: usize = 1 << 14;
/// Within this range a squared distance has lost nothing to overflow or underflow.
const SAFE_COSTS: std::ops::Range<f64> = 1e-250..1e300;

/// What [`crate::Model::predict`] gives under the Euclidean metric, from borrowed centres.
///
/// It is `None` where that should be called instead: for many or sparse rows, for values of extreme
/// size, and for any input that it would refuse.
pub fn predict_few(
    centers: ArrayView2<'_, f64>,
    column_factors: Option<&[f64]>,
    data: &Dataset,
    kernel: Kernel,
) -> Option<Vec<u32>> {
    let (columns, centers) = (centers.ncols(), centers.to_slice()?);
    let is_few = data.rows() <= FEW_ROWS || data.rows() * centers.len() <= FEW_PRODUCTS;
    if !is_few || data.is_sparse() || data.columns() != columns {
        return None;
    }
    let ones = vec![1.0; if column_factors.is_none() { columns } else { 0 }];
    let factors = Some(column_factors.unwrap_or(&ones)).filter(|all| all.len() == columns)?;
    let mut labels = Vec::with_capacity(data.rows());
    with_rows!(data.values(), rows => simd!(kernel, simd => {
        check_values(rows.span_all(), 0, columns, "X").ok()?;
        for row in (0..data.rows()).map(|row| rows.get(row)) {
            let (mut label, mut least, mut total) = (0, f64::INFINITY, 0.0);
            for (cluster, center) in (0..).zip(centers.chunks_exact(columns)) {
                let cost = exact::squared_distance(simd, row, center, factors);
                (label, least) = if cost < least { (cluster, cost) } else { (label, least) };
                total += cost;
            }
            // The total also shows a centre that is not finite.
            (SAFE_COSTS.contains(&least) && SAFE_COSTS.contains(&total)).then_some(())?;
            labels.push(label);
        }
        Some(())
    }))?;
    Some(labels)
}
