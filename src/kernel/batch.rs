//! A few rows in float64, for the methods that need every distance and not just the least.
//!
//! An operation is fused on every path or on none, so all give the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8};

use super::{Scalar, Values, with_rows};

pub const ROWS: usize = 32;

/// A number for each row of a batch.
pub type Strip = [f64; ROWS];

/// The rows twice over: column by column, and row by row.
pub struct Batch {
    pub columns: Vec<Strip>,
    /// Eight columns of every row, then the next eight; the last are padded with zeros.
    eights: Vec<[[f64; 8]; ROWS]>,
}

impl Batch {
    pub fn new(columns: usize) -> Self {
        Self {
            columns: vec![[0.0; ROWS]; columns],
            eights: vec![[[0.0; 8]; ROWS]; columns.div_ceil(8)],
        }
    }

    /// Reads up to [`ROWS`] unscaled rows into `columns`. Spare slots repeat the last row.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, values: Values, ids: &[u32]) {
        with_rows!(values, rows => {
            ids.iter().for_each(|&row| rows.prefetch(row as usize));
            for first in (0..ROWS).step_by(4) {
                let row = |at: usize| rows.get(ids[(first + at).min(ids.len() - 1)] as usize);
                let quad = [row(0), row(1), row(2), row(3)];
                for (column, strip) in self.columns.iter_mut().enumerate() {
                    let values = f64x4::from_fn(simd, |at| quad[at].values[column].widen());
                    strip[first..][..4].copy_from_slice(values.as_slice());
                }
            }
        });
    }

    /// Makes these rows the offsets of `rows` from `center`, times `factors`.
    #[inline(always)]
    pub fn offsets_of<S: Simd>(&mut self, simd: S, rows: &Self, center: &[f64], factors: &[f64]) {
        let terms = rows.columns.iter().zip(center).zip(factors);
        for (offsets, ((values, center), factor)) in self.columns.iter_mut().zip(terms) {
            for (offsets, values) in offsets.as_chunks_mut().0.iter_mut().zip(values.as_chunks().0)
            {
                ((f64x8::load_array_ref(simd, values) - *center) * *factor).store_array(offsets);
            }
        }
    }

    /// Prepares the rows for [`Self::add_weighted`].
    #[inline(always)]
    pub fn transpose(&mut self) {
        for (eight, strips) in self.eights.iter_mut().zip(self.columns.chunks(8)) {
            let strips: [&Strip; 8] =
                std::array::from_fn(|at| strips.get(at).unwrap_or(&[0.0; ROWS]));
            for (slot, values) in eight.iter_mut().enumerate() {
                for at in 0..8 {
                    values[at] = strips[at][slot];
                }
            }
        }
    }

    #[inline(always)]
    pub fn squared_distances<S: Simd>(&self, simd: S, center: &[f64], factors: &[f64]) -> Strip {
        let mut sums = [f64x8::splat(simd, 0.0); ROWS / 8];
        for ((strip, &center), &factor) in self.columns.iter().zip(center).zip(factors) {
            for (sum, values) in sums.iter_mut().zip(strip.as_chunks().0) {
                let difference = (f64x8::load_array_ref(simd, values) - center) * factor;
                *sum += difference * difference;
            }
        }
        strip(sums)
    }

    /// Each row's dot product with `direction`, over as many columns as that has.
    #[inline(always)]
    pub fn along<S: Simd>(&self, simd: S, direction: &[f64]) -> Strip {
        let mut sums = [f64x8::splat(simd, 0.0); ROWS / 8];
        for (strip, &entry) in self.columns.iter().zip(direction) {
            for (sum, values) in sums.iter_mut().zip(strip.as_chunks().0) {
                *sum += f64x8::load_array_ref(simd, values) * entry;
            }
        }
        strip(sums)
    }

    /// Adds the weighted rows, less `origin` if there is one, to `sums`, eight columns an entry.
    #[inline(always)]
    pub fn add_weighted<S: Simd>(
        &self,
        simd: S,
        weights: &Strip,
        origin: Option<&[f64]>,
        sums: &mut [[f64; 8]],
    ) {
        let (tiles, rest) = sums.as_chunks_mut::<3>();
        for (at, tile) in tiles.iter_mut().enumerate() {
            self.add_tile(simd, weights, origin, 3 * at, tile);
        }
        for (at, sum) in (3 * tiles.len()..).zip(rest) {
            self.add_tile(simd, weights, origin, at, std::array::from_mut(sum));
        }
    }

    #[inline(always)]
    fn add_tile<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        weights: &Strip,
        origin: Option<&[f64]>,
        first: usize,
        sums: &mut [[f64; 8]; WIDTH],
    ) {
        let eights = &self.eights[first..][..WIDTH];
        // Even and odd rows have sums of their own, which hides the latency of a multiply-add.
        let (mut parts, mut origins) =
            ([[f64x8::splat(simd, 0.0); WIDTH]; 2], [f64x8::splat(simd, 0.0); WIDTH]);
        if let Some(origin) = origin {
            for (at, own) in (first..).zip(&mut origins) {
                *own = match origin[8 * at..].first_chunk() {
                    Some(whole) => f64x8::load_array_ref(simd, whole),
                    None => f64x8::from_fn(simd, |lane| {
                        origin.get(8 * at + lane).copied().unwrap_or(0.0)
                    }),
                };
            }
        }
        for pair in 0..ROWS / 2 {
            for (slot, parts) in (2 * pair..).zip(&mut parts) {
                for at in 0..WIDTH {
                    let mut row = f64x8::load_array_ref(simd, &eights[at][slot]);
                    if origin.is_some() {
                        row -= origins[at];
                    }
                    parts[at] = row.mul_add_precise(weights[slot], parts[at]);
                }
            }
        }
        for at in 0..WIDTH {
            (f64x8::load_array_ref(simd, &sums[at]) + (parts[0][at] + parts[1][at]))
                .store_array(&mut sums[at]);
        }
    }
}

/// The sum of a strip, in a fixed order.
#[inline(always)]
pub fn total(strip: &Strip) -> f64 {
    let mut sums = [0.0; 4];
    for values in strip.as_chunks::<4>().0 {
        sums = std::array::from_fn(|at| sums[at] + values[at]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Raises each number to a power; see [`super::power::precise_power`].
#[inline(always)]
pub fn raise<S: Simd>(simd: S, strip: &mut Strip, exponent: f64) {
    match exponent {
        1.0 => {}
        -1.0 => strip.iter_mut().for_each(|value| *value = value.recip()),
        _ => {
            for values in strip.as_chunks_mut().0 {
                super::power::precise_power(f64x8::load_array_ref(simd, values), exponent)
                    .store_array(values);
            }
        }
    }
}

#[inline(always)]
fn strip<S: Simd>(parts: [f64x8<S>; ROWS / 8]) -> Strip {
    let mut strip = [0.0; ROWS];
    for (values, part) in strip.as_chunks_mut().0.iter_mut().zip(parts) {
        part.store_array(values);
    }
    strip
}

/// Combines two strips element by element.
#[inline(always)]
pub fn zip(a: &Strip, b: &Strip, combine: impl Fn(f64, f64) -> f64) -> Strip {
    let mut combined = [0.0; ROWS];
    for slot in 0..ROWS {
        combined[slot] = combine(a[slot], b[slot]);
    }
    combined
}

/// The weights of up to [`ROWS`] rows, and zeros after them.
#[inline(always)]
pub fn weights_of(ids: &[u32], weight: impl Fn(usize) -> f64) -> Strip {
    let mut weights = [0.0; ROWS];
    weights.iter_mut().zip(ids).for_each(|(slot, &row)| *slot = weight(row as usize));
    weights
}

/// The rows from `first` on, with the last of all `rows` in place of any beyond it.
#[inline(always)]
pub fn consecutive(first: usize, rows: usize) -> [u32; ROWS] {
    std::array::from_fn(|slot| (first + slot).min(rows - 1) as u32)
}
