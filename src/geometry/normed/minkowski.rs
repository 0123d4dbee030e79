//! The point that minimises the weighted sum of |x - c|^p, column by column.
//!
//! There the pulls Σ w |x - c|^(p-1) from above and from below are equal. The logarithm of their
//! ratio falls with c, and is nearly linear for any p, so Newton's method finds its root in a
//! few steps. A bracket catches the steps that diverge near a value, where p < 2 has a cusp.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::Normed;
use crate::geometry::refitted::Cluster;
use crate::kernel::power::precise_power;
use crate::kernel::{simd, with_rows};
use crate::{Exec, Result};

const PIECE_VALUES: usize = 1 << 16;
const MAX_STEPS: usize = 150;
/// After a Newton step from a pull ratio this near 1, the next would be rounding.
const BALANCED: f64 = 1e-8;

pub fn refit(
    space: &Normed,
    p: f64,
    cluster: &Cluster,
    center: &mut [f64],
    exec: &Exec,
) -> Result<()> {
    let weights = Vec::from_iter(cluster.rows.iter().map(|&row| space.data.weight(row as usize)));
    let found = exec.map_jobs(&vec![1500 * weights.len(); center.len()], |column, exec| {
        let values = with_rows!(space.data.values(), rows => {
            cluster.rows.iter().map(|&row| rows.get(row as usize).at(column)).collect()
        });
        of(p, values, weights.clone(), center[column], exec)
    })?;
    center.copy_from_slice(&found);
    Ok(())
}

/// The best number for some values. The search begins at `start`, if that lies among them.
pub fn of(
    p: f64,
    mut values: Vec<f64>,
    mut weights: Vec<f64>,
    start: f64,
    exec: &Exec,
) -> Result<f64> {
    let (padded, kernel) = (values.len().next_multiple_of(8), exec.kernel());
    values.resize(padded, values[0]);
    weights.resize(padded, 0.0);
    root(&values, start, |at, unit| {
        let pieces = values.chunks(PIECE_VALUES).zip(weights.chunks(PIECE_VALUES));
        let parts = exec.map(
            200 * padded,
            pieces,
            |(values, weights)| simd!(kernel, simd => pulls(simd, values, weights, p, at, unit)),
        )?;
        let [above, below, up, down] =
            [0, 1, 2, 3].map(|at| parts.iter().map(|part| part[at]).sum::<f64>());
        let excess = (above / below).ln() / (p - 1.0);
        Ok((excess, unit * excess / (up / above + down / below)))
    })
}

/// `imbalance` takes a place and the farthest value's distance from it. It gives the logarithm of
/// the pull from above over that from below, per unit of p - 1, and Newton's step.
fn root(
    values: &[f64],
    start: f64,
    imbalance: impl Fn(f64, f64) -> Result<(f64, f64)>,
) -> Result<f64> {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let most = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let (mut low, mut high) = (least, most);
    let mut at = if low < start && start < high { start } else { low.midpoint(high) };
    let mut steps = [f64::INFINITY; 2];
    for _ in 0..MAX_STEPS {
        if at <= low || at >= high {
            break;
        }
        let (excess, step) = imbalance(at, (at - least).max(most - at))?;
        if excess.abs() <= BALANCED {
            return Ok(if step.is_finite() { (at + step).clamp(low, high) } else { at });
        }
        *(if excess > 0.0 { &mut low } else { &mut high }) = at;
        let trusted = low < at + step && at + step < high && step.abs() <= steps[0] / 2.0;
        let next = if trusted { at + step } else { low.midpoint(high) };
        (steps, at) = ([steps[1], (next - at).abs()], next);
    }
    Ok(at)
}

/// The pulls from above and from below, and then their slopes.
#[inline(always)]
fn pulls<S: Simd>(
    simd: S,
    values: &[f64],
    weights: &[f64],
    p: f64,
    at: f64,
    unit: f64,
) -> [f64; 4] {
    let zero = f64x8::splat(simd, 0.0);
    let (mut pulls, mut slopes) = ([zero; 2], [zero; 2]);
    for (values, weights) in values.as_chunks().0.iter().zip(weights.as_chunks().0) {
        let offsets = (f64x8::load_array_ref(simd, values) - at) / unit;
        let pull = precise_power(offsets.abs(), p - 1.0) * f64x8::load_array_ref(simd, weights);
        let slope = pull / offsets.abs().max(1e-150);
        for (side, is_there) in [offsets.simd_gt(0.0), offsets.simd_lt(0.0)].into_iter().enumerate()
        {
            pulls[side] += is_there.select(pull, zero);
            slopes[side] += is_there.select(slope, zero);
        }
    }
    let sum = |lanes: f64x8<S>| lanes.to_array().iter().sum::<f64>();
    [sum(pulls[0]), sum(pulls[1]), sum(slopes[0]), sum(slopes[1])]
}
