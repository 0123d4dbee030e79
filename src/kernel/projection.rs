//! Lower bounds from the main axes of some points.
//!
//! A point's sketch is its position along [`AXES`] orthonormal axes, and its distance from their
//! span. Two points are at least as far apart as their sketches.
//!
//! Sketches are computed in float64 and rounded to float32. The distance from the span is the root
//! of a difference that errs by under 9d 2^-53 |z|², so with up to [`MAX_COLUMNS`] columns a
//! sketch lies within η|z| of the true one, for η = 4e-6. As |c| <= |z| + D, sketches of points at
//! distance D are at most D(1 + η) + 2η|z| apart. [`reach`] adds a surplus for a float32 sum of
//! squares.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::codes::Codes;
use super::{LANES, Lanes};

pub const AXES: usize = LANES - 1;
pub const MAX_COLUMNS: usize = 8192;
const SAMPLE: usize = 256;
const ITERATIONS: usize = 3;

pub type Sketch = [f32; LANES];
type Coordinates = [f64; LANES];

pub struct Projection {
    /// For each column, its entry in every axis. An axis that the points lack is all zeros.
    columns: Vec<Lanes<f64>>,
}

/// How far apart the sketches of a point of squared norm `norm` and of one within `distance` can
/// be.
#[inline(always)]
pub fn reach(distance: f32, norm: f32) -> f32 {
    distance * (1.0 + 1e-5) + 1e-5 * norm.sqrt() + 1e-15
}

impl Projection {
    /// The main axes of the first `count` points, by subspace iteration on some of them. Also
    /// returns the mean share of a point's squared norm that lies along those axes.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, points: &Codes, count: usize, columns: usize) -> (Self, f64) {
        let sample = Vec::from_iter((0..count).step_by(count.div_ceil(SAMPLE)));
        let mut point = vec![0.0; columns];
        let mut sums = vec![Lanes([0.0; LANES]); columns];
        for (at, &id) in sample.iter().enumerate().step_by(2) {
            points.decode(id, &mut point);
            sums.iter_mut().zip(&point).for_each(|(sum, &x)| sum.0[at / 2 % AXES] += f64::from(x));
        }
        let mut projection = Self::spanning(sums);
        for _ in 0..ITERATIONS {
            let mut sums = vec![Lanes([0.0; LANES]); columns];
            for &id in sample.iter().step_by(2) {
                points.decode(id, &mut point);
                // Each point counts by its direction alone, so that an outlier cannot claim an
                // axis.
                let (along, norm) = projection.along(simd, &point);
                let along = along.map(|x| x / norm.max(f64::MIN_POSITIVE));
                for (sum, &x) in sums.iter_mut().zip(&point) {
                    sum.0 = std::array::from_fn(|axis| sum.0[axis] + along[axis] * f64::from(x));
                }
            }
            projection = Self::spanning(sums);
        }
        // The axes have not seen these points, which keeps the share honest.
        let mut total = 0.0;
        for &id in sample.iter().skip(1).step_by(2) {
            points.decode(id, &mut point);
            let (along, norm) = projection.along(simd, &point);
            total += along.iter().map(|x| x * x).sum::<f64>() / norm.max(f64::MIN_POSITIVE);
        }
        (projection, total / (sample.len() / 2).max(1) as f64)
    }

    /// Gram-Schmidt, applied twice so that the axes are orthogonal to rounding.
    #[inline(always)]
    fn spanning(mut columns: Vec<Lanes<f64>>) -> Self {
        for _ in 0..2 {
            let lengths: Coordinates = std::array::from_fn(|axis| products(&columns, axis)[axis]);
            for axis in 0..AXES {
                let mut shares = products(&columns, axis);
                let square = shares[axis];
                let is_new = square > 1e-12 * lengths[axis] && square > 1e-200;
                let inverse = if is_new { square.sqrt().recip() } else { 0.0 };
                shares[..=axis].fill(0.0);
                for Lanes(column) in &mut columns {
                    column[axis] *= inverse;
                    let entry = column[axis] * inverse;
                    *column = std::array::from_fn(|other| column[other] - entry * shares[other]);
                }
            }
        }
        Self { columns }
    }

    #[inline(always)]
    pub fn sketch<S: Simd>(&self, simd: S, point: &[f32]) -> Sketch {
        let (mut along, norm) = self.along(simd, point);
        let [low, high] = halves(simd, &along);
        along[AXES] = (norm - (low * low + high * high).reduce_sum()).max(0.0).sqrt();
        along.map(|x| x as f32)
    }

    /// A point's position along each axis, and its squared norm.
    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, point: &[f32]) -> (Coordinates, f64) {
        let zero = f64x8::splat(simd, 0.0);
        let (mut sums, mut squares) = ([[zero; 2]; 4], zero);
        let (point, point_tail) = point[..self.columns.len()].as_chunks::<8>();
        let (columns, columns_tail) = self.columns.as_chunks::<8>();
        let mut wide = [0.0; 8];
        for (values, columns) in point.iter().zip(columns) {
            let values = f64x8::from_fn(simd, |lane| values[lane].into());
            squares = values.mul_add(values, squares);
            values.store_array(&mut wide);
            for at in 0..8 {
                let ([low, high], sums) = (halves(simd, &columns[at].0), &mut sums[at % 4]);
                *sums = [low.mul_add(wide[at], sums[0]), high.mul_add(wide[at], sums[1])];
            }
        }
        let mut norm = squares.reduce_sum();
        for (&value, column) in point_tail.iter().zip(columns_tail) {
            let ([low, high], value) = (halves(simd, &column.0), f64::from(value));
            sums[0] = [low.mul_add(value, sums[0][0]), high.mul_add(value, sums[0][1])];
            norm += value * value;
        }
        let mut along = [0.0; LANES];
        for (half, along) in along.as_chunks_mut().0.iter_mut().enumerate() {
            ((sums[0][half] + sums[1][half]) + (sums[2][half] + sums[3][half])).store_array(along);
        }
        (along, norm)
    }
}

/// The product of one axis with each.
#[inline(always)]
fn products(columns: &[Lanes<f64>], axis: usize) -> Coordinates {
    let mut sums = [0.0; LANES];
    for Lanes(column) in columns {
        sums = std::array::from_fn(|other| sums[other] + column[axis] * column[other]);
    }
    sums
}

#[inline(always)]
fn halves<S: Simd>(simd: S, values: &Coordinates) -> [f64x8<S>; 2] {
    let halves = values.as_chunks().0;
    [f64x8::load_array_ref(simd, &halves[0]), f64x8::load_array_ref(simd, &halves[1])]
}
