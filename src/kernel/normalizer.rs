//! The float32 coordinates in which screens work, whatever the input's width, offset and unit.
//!
//! A normalizer shifts the origin to the middle of the data, and scales a typical distance from it
//! to about 1. That affects how much a screen can decide, never a result.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x4};

use super::exact::squared_distance;
use super::{
    Kernel, LANES, Lanes, Reader, Row, Rows, Scalar, Values, Widening, power_of_two, simd,
    widen_four, with_reader, with_rows,
};

/// Coordinates are clamped to this, so that no sum of squares overflows. Clamping never moves
/// two points apart, so a lower bound on their distance stays valid.
const CLAMP: f32 = power_of_two(50) as f32;

/// An upper bound holds only if neither point was clamped. That is certain while one point's
/// squared norm plus their squared distance stays below this.
pub const UNCLAMPED: f32 = power_of_two(90) as f32;

/// Covers underflow in a squared distance.
pub const UNDERFLOW: f32 = power_of_two(-100) as f32;

/// The error bounds drop second-order terms that are negligible up to this many columns.
pub const MAX_COLUMNS: usize = 1 << 17;

#[derive(Debug, Clone)]
pub struct Normalizer {
    origin: Vec<f64>,
    factors: Vec<f64>,
    zoom: f64,
}

impl Normalizer {
    /// A normalizer centred on the rows `sample`, for distances whose columns carry `factors`.
    ///
    /// The origin is the mean of those near a typical row, so it ignores outliers. Errors shrink
    /// with the centres' norms, so with many columns it pays to find the mean well.
    pub fn around(kernel: Kernel, values: Values, sample: &[usize], factors: &[f64]) -> Self {
        with_reader!(values, rows => simd!(kernel, simd => Self::around_rows(simd, rows, sample, factors)))
    }

    #[inline(always)]
    fn around_rows<S: Simd>(
        simd: S,
        mut rows: impl Reader,
        sample: &[usize],
        factors: &[f64],
    ) -> Self {
        let (mut origin, mut reach) = (Vec::new(), f64::INFINITY);
        let spaced = |count: usize| sample.iter().step_by(sample.len().div_ceil(count));
        for &pivot in spaced(3) {
            let pivot: Vec<f64> = rows.read(pivot).iter().collect();
            let mut costs = Vec::new();
            for &row in spaced(15) {
                costs.push(squared_distance(simd, rows.read(row), &pivot, factors));
            }
            costs.retain(|&cost| cost > 0.0);
            // Callers scale their largest magnitude to about 2^400.
            let typical = if costs.is_empty() { power_of_two(760) } else { median(costs) };
            if origin.is_empty() || typical < reach {
                (origin, reach) = (pivot, typical);
            }
        }
        let (mut sums, mut count) = (vec![0.0; origin.len()], 0_f64);
        for &row in sample {
            if squared_distance(simd, rows.read(row), &origin, factors) <= 16.0 * reach {
                for ((sum, x), origin) in sums.iter_mut().zip(rows.read(row).iter()).zip(&origin) {
                    *sum += x - origin;
                }
                count += 1.0;
            }
        }
        origin.iter_mut().zip(sums).for_each(|(origin, sum)| *origin += sum / count.max(1.0));

        Self::at(origin, factors, reach.sqrt())
    }

    /// A normalizer about `origin` in which the distance `typical` is about 1.
    pub fn at(origin: Vec<f64>, factors: &[f64], typical: f64) -> Self {
        let largest_factor = factors.iter().copied().fold(1.0, f64::max);
        let exponent = (-typical.log2()).min(1020.0 - largest_factor.log2()).clamp(-420.0, 300.0);
        let zoom = power_of_two(exponent as i32);
        Self { origin, factors: factors.iter().map(|factor| factor * zoom).collect(), zoom }
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.origin.len()
    }

    pub fn origin(&self) -> &[f64] {
        &self.origin
    }

    /// The inverse of [`Self::place`]. Columns of factor 0 have the origin's values.
    pub fn recover<T: Copy + Into<f64>>(&self, placed: &[T]) -> Vec<f64> {
        let columns = placed.iter().zip(&self.origin).zip(&self.factors);
        columns
            .map(
                |((&z, origin), &factor)| {
                    if factor > 0.0 { origin + z.into() / factor } else { *origin }
                },
            )
            .collect()
    }

    /// What distances are multiplied by when points are placed: a power of two.
    #[inline(always)]
    pub fn zoom(&self) -> f64 {
        self.zoom
    }

    /// An exact squared distance in this normalizer's units, rounded up.
    #[inline(always)]
    pub fn squared_above(&self, cost: f64) -> f32 {
        (cost * (self.zoom * self.zoom * (1.0 + 1e-6))) as f32 + UNDERFLOW
    }

    #[inline(always)]
    pub fn place<T: Scalar>(&self, point: Row<'_, T>, placed: &mut [f32]) {
        let columns = point.iter().zip(&self.origin).zip(&self.factors);
        for (placed, ((x, origin), factor)) in placed.iter_mut().zip(columns) {
            *placed = (((x - origin) * factor) as f32).clamp(-CLAMP, CLAMP);
        }
    }

    /// Places up to [`LANES`] rows in a panel, one vector a column. Spare lanes repeat the last
    /// row.
    #[inline(never)]
    pub fn gather(&self, kernel: Kernel, values: Values, ids: &[u32], panel: &mut [Lanes<f32>]) {
        if values.is_narrow() {
            return self.gather_widened(kernel, Widening::new(values), ids, panel);
        }
        with_rows!(&values, rows => simd!(kernel, simd => self.gather_rows(simd, *rows, ids, panel)));
    }

    #[inline(never)]
    fn gather_widened(
        &self,
        kernel: Kernel,
        mut rows: Widening,
        ids: &[u32],
        panel: &mut [Lanes<f32>],
    ) {
        let (mut wide, mut scales) = (Vec::with_capacity(LANES * self.columns()), [1.0; LANES]);
        simd!(kernel, _simd => for (&id, scale) in ids.iter().zip(&mut scales) {
            let row = rows.read(id as usize);
            wide.extend_from_slice(row.values);
            *scale = row.scale;
        });
        let wide = Values::Single(Rows::new(&wide, self.columns()).scaled(&scales));
        let in_order: [u32; LANES] = std::array::from_fn(|lane| lane as u32);
        self.gather(kernel, wide, &in_order[..ids.len()], panel);
    }

    #[inline(always)]
    fn gather_rows<S: Simd, T: Scalar>(
        &self,
        simd: S,
        rows: Rows<'_, T>,
        ids: &[u32],
        panel: &mut [Lanes<f32>],
    ) {
        let mut padded = [ids[ids.len() - 1]; LANES];
        let ids = ids.first_chunk().unwrap_or_else(|| {
            padded[..ids.len()].copy_from_slice(ids);
            &padded
        });
        match rows.columns() {
            1 => self.gather_narrow::<S, T, 1>(simd, rows, ids, panel),
            2 => self.gather_narrow::<S, T, 2>(simd, rows, ids, panel),
            3 => self.gather_narrow::<S, T, 3>(simd, rows, ids, panel),
            _ => self.gather_wide(simd, rows, ids, panel),
        }
    }

    #[inline(always)]
    fn gather_narrow<S: Simd, T: Scalar, const COLUMNS: usize>(
        &self,
        simd: S,
        rows: Rows<'_, T>,
        ids: &[u32; LANES],
        panel: &mut [Lanes<f32>],
    ) {
        let rows = rows.pinned(COLUMNS);
        // Each row is placed as one vector of four, which the transposition cuts back.
        let padded = |values: &[f64]| std::array::from_fn(|at| values[at.min(COLUMNS - 1)]);
        let origin = f64x4::load_array(simd, padded(&self.origin));
        let factors = f64x4::load_array(simd, padded(&self.factors));
        let mut quads = [f32x16::splat(simd, 0.0); 4];
        for (quad, ids) in quads.iter_mut().zip(ids.as_chunks::<4>().0) {
            let mut placed = [origin; 4];
            for (placed, &id) in placed.iter_mut().zip(ids) {
                let Row { values, scale } = rows.get(id as usize);
                *placed = (widen_four(simd, values) * scale - origin) * factors;
            }
            *quad = placed[0].narrow(placed[1]).combine(placed[2].narrow(placed[3]));
        }
        for (lanes, column) in panel[..COLUMNS].iter_mut().zip(transpose(quads)) {
            clamp(column).store_array(&mut lanes.0);
        }
    }

    /// Transposes four columns at a time. The last four may overlap those before.
    #[inline(always)]
    fn gather_wide<S: Simd, T: Scalar>(
        &self,
        simd: S,
        rows: Rows<'_, T>,
        ids: &[u32; LANES],
        panel: &mut [Lanes<f32>],
    ) {
        let columns = rows.columns();
        const STRETCH: usize = 8;
        let (origin, factors) = (&self.origin[..columns], &self.factors[..columns]);
        let fours = columns.div_ceil(4);
        let first_of = |four: usize| (4 * four).min(columns - 4);
        // Four rows are read a stretch at a time: sixteen long ones would evict each other.
        let mut stretch = [[f32x16::splat(simd, 0.0); 4]; STRETCH];
        for start in (0..fours).step_by(STRETCH) {
            let stretch = &mut stretch[..STRETCH.min(fours - start)];
            for (quad, ids) in ids.as_chunks::<4>().0.iter().enumerate() {
                let [a, b, c, d] = ids.map(|id| id as usize);
                // Through `array::map`, these calls would not be inlined.
                let rows = [rows.get(a), rows.get(b), rows.get(c), rows.get(d)];
                for (four, quads) in (start..).zip(stretch.iter_mut()) {
                    let span = first_of(four)..first_of(four) + 4;
                    let origin = f64x4::from_slice(simd, &origin[span.clone()]);
                    let factors = f64x4::from_slice(simd, &factors[span.clone()]);
                    let mut placed = [origin; 4];
                    for (placed, row) in placed.iter_mut().zip(rows) {
                        let values = &row.values[span.clone()];
                        *placed = (widen_four(simd, values) * row.scale - origin) * factors;
                    }
                    quads[quad] = placed[0].narrow(placed[1]).combine(placed[2].narrow(placed[3]));
                }
            }
            for (four, quads) in (start..).zip(stretch.iter()) {
                for (lanes, column) in
                    panel[first_of(four)..][..4].iter_mut().zip(transpose(*quads))
                {
                    clamp(column).store_array(&mut lanes.0);
                }
            }
        }
    }
}

/// Turns four vectors of four rows of four values into the four columns.
#[inline(always)]
fn transpose<S: Simd>(quads: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
    let (even_low, odd_low) = quads[0].deinterleave(quads[1]);
    let (even_high, odd_high) = quads[2].deinterleave(quads[3]);
    let (zero, two) = even_low.deinterleave(even_high);
    let (one, three) = odd_low.deinterleave(odd_high);
    [zero, one, two, three]
}

#[inline(always)]
fn clamp<S: Simd>(coordinates: f32x16<S>) -> f32x16<S> {
    coordinates.max(-CLAMP).min(CLAMP)
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
