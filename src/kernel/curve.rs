//! Sorting rows along a Z-order curve, which keeps most neighbours together.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::boxes::MAX_COLUMNS;
use super::radix::{SHORT_BITS, short_order};
use super::{LANES, Lanes};

/// The positions of the `rows` rows that `panels` hold, at most 2^16, in the order of the curve.
#[inline(always)]
pub fn curve_order<S: Simd>(
    simd: S,
    panels: &[Lanes<f32>],
    columns: usize,
    rows: usize,
) -> Vec<u16> {
    let mut keys = vec![0; rows.next_multiple_of(LANES)];
    for (panel, keys) in panels.chunks_exact(columns).zip(keys.as_chunks_mut().0) {
        let mut cells = [i32x16::splat(simd, 0); MAX_COLUMNS];
        for (cell, lanes) in cells.iter_mut().zip(panel) {
            // Coordinates are squashed into (0, 1), so that outliers do not enlarge the cells.
            let z = lanes.load(simd);
            *cell =
                (z / (z.abs() + 1.5)).mul_add(0.4999 * (1 << 30) as f32, (1 << 29) as f32).to_int();
        }
        let mut key = i32x16::splat(simd, 0);
        for level in 0..(SHORT_BITS / columns) as u32 {
            for &cell in &cells[..columns] {
                key = (key + key) | ((cell >> (29 - level)) & 1);
            }
        }
        key.store_array(keys);
    }
    short_order(&keys[..rows])
}
