//! Sorting rows along a Z-order curve, which keeps most neighbours together.

use fearless_simd::{i32x16, prelude::*};

use super::boxes::MAX_COLUMNS;
use super::{LANES, Lanes};

const DIGIT_BITS: usize = 11;
const KEY_BITS: usize = 2 * DIGIT_BITS;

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
            // Squeezing the line into (0, 1) leaves outliers no say in the size of a cell.
            let z = lanes.load(simd);
            *cell =
                (z / (z.abs() + 1.5)).mul_add(0.4999 * (1 << 30) as f32, (1 << 29) as f32).to_int();
        }
        let mut key = i32x16::splat(simd, 0);
        for level in 0..(KEY_BITS / columns) as u32 {
            for &cell in &cells[..columns] {
                key = (key + key) | ((cell >> (29 - level)) & 1);
            }
        }
        key.store_array(keys);
    }
    radix_sort(&keys[..rows])
}

fn radix_sort(keys: &[i32]) -> Vec<u16> {
    let digits =
        |key: i32| [key as usize, key as usize >> DIGIT_BITS].map(|x| x % (1 << DIGIT_BITS));
    let mut starts = [[0_u32; 1 << DIGIT_BITS]; 2];
    for &key in keys {
        let [low, high] = digits(key);
        starts[0][low] += 1;
        starts[1][high] += 1;
    }
    for counts in &mut starts {
        counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    }
    let mut halfway = vec![(0, 0); keys.len()];
    for (at, &key) in keys.iter().enumerate() {
        let [low, high] = digits(key);
        halfway[starts[0][low] as usize] = (high as u16, at as u16);
        starts[0][low] += 1;
    }
    let mut order = vec![0; keys.len()];
    for (high, at) in halfway {
        let start = &mut starts[1][usize::from(high) % (1 << DIGIT_BITS)];
        order[*start as usize] = at;
        *start += 1;
    }
    order
}
