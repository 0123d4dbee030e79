//! Minkowski norms of differences: one at a time in float64, and in float32 tiles.
//!
//! A tile takes direct differences, so nothing cancels. Sums run over [`RUN`] columns at a time,
//! which keeps a distance's relative error under (RUN + d / RUN + 8) u for d columns.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8};

use super::exact::{self, Magnitude, Square, Term};
use super::power::{power, precise_power};
use super::{Lanes, Row, Scalar};

const RUN: usize = 64;
const HEIGHT: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Norm {
    One,
    Two,
    Max,
    /// Any other p > 1.
    Power(f64),
}

/// The p-th power of a difference over `unit`.
#[derive(Clone, Copy)]
pub struct Raised {
    pub p: f64,
    pub unit: f64,
}

impl Term for Raised {
    #[inline(always)]
    fn of_one(self, difference: f64) -> f64 {
        (difference.abs() / self.unit).powf(self.p)
    }

    #[inline(always)]
    fn of<S: Simd>(self, differences: f64x8<S>) -> f64x8<S> {
        precise_power(differences.abs() / self.unit, self.p)
    }
}

impl Norm {
    #[inline(always)]
    pub fn distance<S: Simd, T: Scalar>(
        self,
        simd: S,
        a: Row<'_, T>,
        b: &[f64],
        factors: &[f64],
    ) -> f64 {
        match self {
            Self::One => exact::sum(simd, Magnitude, a, b, factors),
            Self::Two => exact::sum(simd, Square, a, b, factors).sqrt(),
            Self::Max => exact::largest_difference(simd, a, b, factors),
            // In units of the largest difference, no power overflows or wholly underflows.
            Self::Power(p) => match exact::largest_difference(simd, a, b, factors) {
                unit @ (0.0 | f64::INFINITY) => unit,
                unit => unit * exact::sum(simd, Raised { p, unit }, a, b, factors).powf(p.recip()),
            },
        }
    }

    /// At least the relative error of a tile's distance, that of placing the points included.
    pub fn tile_error(self, columns: usize) -> f32 {
        let powers = if matches!(self, Self::Power(_)) { 3e-5 } else { 0.0 };
        (columns.min(RUN) + columns / RUN + 16) as f32 * super::ROUNDOFF + powers
    }

    /// The work for each column of a pair in a tile, in the units of `Exec::map`.
    pub fn column_work(self) -> usize {
        if matches!(self, Self::Power(_)) { 20 } else { 2 }
    }

    /// Passes `take` the distances from a panel's rows to each of `points`, in order.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        self,
        simd: S,
        panel: &[Lanes<f32>],
        points: &[f32],
        mut take: impl FnMut(f32x16<S>),
    ) {
        match self {
            Self::One => sweep(simd, Sum, panel, points, &mut take),
            Self::Two => sweep(simd, Squares, panel, points, &mut take),
            Self::Max => sweep(simd, Largest, panel, points, &mut take),
            Self::Power(p) => {
                for point in points.chunks_exact(panel.len()) {
                    take(power_distances(simd, p.min(1e30) as f32, panel, point));
                }
            }
        }
    }
}

/// How a norm folds differences together.
trait Fold: Copy {
    fn add<S: Simd>(self, total: f32x16<S>, difference: f32x16<S>) -> f32x16<S>;

    #[inline(always)]
    fn join<S: Simd>(self, a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
        a + b
    }

    #[inline(always)]
    fn finish<S: Simd>(self, total: f32x16<S>) -> f32x16<S> {
        total
    }
}

#[derive(Clone, Copy)]
struct Sum;
#[derive(Clone, Copy)]
struct Squares;
#[derive(Clone, Copy)]
struct Largest;

impl Fold for Sum {
    #[inline(always)]
    fn add<S: Simd>(self, total: f32x16<S>, difference: f32x16<S>) -> f32x16<S> {
        total + difference.abs()
    }
}

impl Fold for Squares {
    #[inline(always)]
    fn add<S: Simd>(self, total: f32x16<S>, difference: f32x16<S>) -> f32x16<S> {
        difference.mul_add(difference, total)
    }

    #[inline(always)]
    fn finish<S: Simd>(self, total: f32x16<S>) -> f32x16<S> {
        total.sqrt()
    }
}

impl Fold for Largest {
    #[inline(always)]
    fn add<S: Simd>(self, total: f32x16<S>, difference: f32x16<S>) -> f32x16<S> {
        total.max(difference.abs())
    }

    #[inline(always)]
    fn join<S: Simd>(self, a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
        a.max(b)
    }
}

#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    fold: impl Fold,
    panel: &[Lanes<f32>],
    points: &[f32],
    take: &mut impl FnMut(f32x16<S>),
) {
    let mut tiles = points.chunks_exact(HEIGHT * panel.len());
    for points in &mut tiles {
        for distances in tile::<S, HEIGHT>(simd, fold, panel, points) {
            take(distances);
        }
    }
    for point in tiles.remainder().chunks_exact(panel.len()) {
        take(tile::<S, 1>(simd, fold, panel, point)[0]);
    }
}

#[inline(always)]
fn tile<S: Simd, const POINTS: usize>(
    simd: S,
    fold: impl Fold,
    panel: &[Lanes<f32>],
    points: &[f32],
) -> [f32x16<S>; POINTS] {
    let columns = panel.len();
    let mut totals = run::<S, POINTS>(simd, fold, &panel[..columns.min(RUN)], points, columns);
    for first in (RUN..columns).step_by(RUN) {
        let panel = &panel[first..columns.min(first + RUN)];
        let more = run::<S, POINTS>(simd, fold, panel, &points[first..], columns);
        for slot in 0..POINTS {
            totals[slot] = fold.join(totals[slot], more[slot]);
        }
    }
    for total in &mut totals {
        *total = fold.finish(*total);
    }
    totals
}

#[inline(always)]
fn run<S: Simd, const POINTS: usize>(
    simd: S,
    fold: impl Fold,
    panel: &[Lanes<f32>],
    points: &[f32],
    stride: usize,
) -> [f32x16<S>; POINTS] {
    let mut coordinates = [&points[..panel.len()]; POINTS];
    for (slot, coordinates) in coordinates.iter_mut().enumerate() {
        *coordinates = &points[slot * stride..][..panel.len()];
    }
    let mut totals = [f32x16::splat(simd, 0.0); POINTS];
    #[allow(clippy::needless_range_loop, reason = "one index proves all bounds")]
    for column in 0..panel.len() {
        let rows = panel[column].load(simd);
        for slot in 0..POINTS {
            totals[slot] = fold.add(totals[slot], rows - coordinates[slot][column]);
        }
    }
    totals
}

#[inline(always)]
fn power_distances<S: Simd>(simd: S, p: f32, panel: &[Lanes<f32>], point: &[f32]) -> f32x16<S> {
    let [largest] = tile::<S, 1>(simd, Largest, panel, point);
    let inverse = largest.max(1e-30).recip();
    let mut total = f32x16::splat(simd, 0.0);
    for (panel, point) in panel.chunks(RUN).zip(point.chunks(RUN)) {
        let mut sum = f32x16::splat(simd, 0.0);
        for (lanes, &coordinate) in panel.iter().zip(point) {
            sum += power(((lanes.load(simd) - coordinate).abs() * inverse).min(1.0), p);
        }
        total += sum;
    }
    largest * power(total.max(1.0), p.recip())
}
