//! Every squared distance from rows to centres, as |z|² + |c|² - 2 z·c in float64.
//!
//! Each multiply-add is fused on every path, so all give the same bits. With d columns the error is
//! under (2d + 8) 2^-53 (|z|² + |c|²), and usually near √d times less.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::Lanes;

/// The centres in a panel.
const WIDTH: usize = 32;
/// The rows in a tile.
pub const HEIGHT: usize = 6;
/// A panel's share of this many columns stays in the first-level cache.
const DEPTH: usize = 128;

type Across = [Lanes<f64>; WIDTH / super::LANES];

/// Centres, transposed.
pub struct Products {
    /// For each panel, the squared norms, then each column times -2.
    panels: Vec<Across>,
    columns: usize,
}

impl Products {
    /// `place` writes a centre's coordinates.
    pub fn new(count: usize, columns: usize, place: impl Fn(usize, &mut [f64])) -> Self {
        let mut panels: Vec<Across> = super::memory::zeros(count.div_ceil(WIDTH) * (columns + 1));
        let mut placed = vec![0.0; columns];
        for center in 0..count {
            place(center, &mut placed);
            let norm = std::iter::once(placed.iter().map(|x| x * x).sum());
            let panel = &mut panels[center / WIDTH * (columns + 1)..];
            for (across, value) in panel.iter_mut().zip(norm.chain(placed.iter().map(|x| -2.0 * x)))
            {
                across[center % WIDTH / super::LANES].0[center % super::LANES] = value;
            }
        }
        Self { panels, columns }
    }

    /// The centres, and the spare places after them.
    pub fn width(&self) -> usize {
        self.panels.len() / (self.columns + 1) * WIDTH
    }

    /// Writes |c|² - 2 z·c for each of `rows`, which are whole tiles, [`Self::width`] to a row.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, rows: &[f64], out: &mut [f64]) {
        // Six rows by this many vectors fill most of the registers.
        if S::f32s::LEN == 16 {
            self.tiles::<S, 4>(simd, rows, out);
        } else {
            self.tiles::<S, 1>(simd, rows, out);
        }
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "one index proves all bounds")]
    fn tiles<S: Simd, const VECTORS: usize>(&self, simd: S, rows: &[f64], out: &mut [f64]) {
        let (columns, width) = (self.columns, self.width());
        for (index, panel) in self.panels.chunks_exact(columns + 1).enumerate() {
            for (start, stretch) in (0..).step_by(DEPTH).zip(panel[1..].chunks(DEPTH)) {
                let tiles =
                    rows.chunks_exact(HEIGHT * columns).zip(out.chunks_exact_mut(HEIGHT * width));
                for (rows, out) in tiles {
                    for first in (0..WIDTH / 8).step_by(VECTORS) {
                        let place = |slot: usize| slot * width + index * WIDTH + 8 * first;
                        let mut values: [&[f64]; HEIGHT] = [&[]; HEIGHT];
                        let mut sums = [[f64x8::splat(simd, 0.0); VECTORS]; HEIGHT];
                        for slot in 0..HEIGHT {
                            values[slot] = &rows[slot * columns + start..][..stretch.len()];
                            let earlier = out[place(slot)..][..8 * VECTORS].as_chunks().0;
                            for at in 0..VECTORS {
                                sums[slot][at] = match start {
                                    0 => load(simd, &panel[0], first + at),
                                    _ => f64x8::load_array_ref(simd, &earlier[at]),
                                };
                            }
                        }
                        for column in 0..stretch.len() {
                            for slot in 0..HEIGHT {
                                for at in 0..VECTORS {
                                    let centers = load(simd, &stretch[column], first + at);
                                    sums[slot][at] = centers
                                        .mul_add_precise(values[slot][column], sums[slot][at]);
                                }
                            }
                        }
                        for slot in 0..HEIGHT {
                            let out = out[place(slot)..][..8 * VECTORS].as_chunks_mut().0;
                            for at in 0..VECTORS {
                                sums[slot][at].store_array(&mut out[at]);
                            }
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, across: &Across, vector: usize) -> f64x8<S> {
    f64x8::load_array_ref(simd, &across[vector / 2].0.as_chunks().0[vector % 2])
}
