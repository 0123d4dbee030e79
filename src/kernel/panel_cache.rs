//! Rows kept as ready-made panels of 16-bit integers, for few columns and few centres.
//!
//! There an iteration is limited by reading and transposing rows, not by arithmetic. A cached panel
//! is a half or a quarter of the bytes, and unpacks straight into the form that a tile reads.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::normalizer::UNDERFLOW;
use super::{LANES, Lanes, memory};

const LARGEST: f32 = 32767.0;

pub struct PanelCache {
    /// For each panel, one vector a column.
    values: Vec<[i16; LANES]>,
    /// What each row's integers are multiplied by.
    steps: Vec<[f32; LANES]>,
    columns: usize,
    /// Half a step in each column, with a surplus for float32 rounding.
    error_in_steps: f32,
}

/// The storage of one panel.
pub struct Slot<'s> {
    values: &'s mut [[i16; LANES]],
    steps: &'s mut [f32; LANES],
}

impl PanelCache {
    /// `zeros` gives a buffer of the length asked.
    pub fn in_buffer(
        rows: usize,
        columns: usize,
        zeros: impl FnOnce(usize) -> Vec<[i16; LANES]>,
    ) -> Self {
        let panels = rows.div_ceil(LANES);
        let (values, steps) = (zeros(panels * columns), memory::zeros(panels));
        Self { values, steps, columns, error_in_steps: 0.52 * (columns as f32).sqrt() }
    }

    pub fn bytes_per_row(columns: usize) -> usize {
        2 * columns + 4
    }

    /// The slots of consecutive blocks of `size` rows, a multiple of [`LANES`].
    pub fn slots(
        &mut self,
        size: usize,
    ) -> impl ExactSizeIterator<Item = impl Iterator<Item = Slot<'_>>> {
        let (panels, columns) = (size / LANES, self.columns);
        let blocks = self.values.chunks_mut(panels * columns).zip(self.steps.chunks_mut(panels));
        blocks.map(move |(values, steps)| {
            values.chunks_mut(columns).zip(steps).map(|(values, steps)| Slot { values, steps })
        })
    }

    /// Unpacks a panel. Returns how far each unpacked row may lie from the true one.
    #[inline(always)]
    pub fn unpack<S: Simd>(&self, simd: S, index: usize, panel: &mut [Lanes<f32>]) -> f32x16<S> {
        let steps = f32x16::load_array_ref(simd, &self.steps[index]);
        let values = &self.values[index * panel.len()..][..panel.len()];
        for (lanes, values) in panel.iter_mut().zip(values) {
            (f32x16::from_fn(simd, |lane| values[lane].into()) * steps).store_array(&mut lanes.0);
        }
        steps * self.error_in_steps
    }
}

impl Slot<'_> {
    #[inline(always)]
    pub fn fill<S: Simd>(self, simd: S, panel: &[Lanes<f32>]) {
        let mut largest = f32x16::splat(simd, UNDERFLOW);
        for lanes in panel {
            largest = largest.max(lanes.load(simd).abs());
        }
        let steps = largest / LARGEST;
        steps.store_array(self.steps);
        let inverse = steps.recip();
        for (values, lanes) in self.values.iter_mut().zip(panel) {
            let rounded = lanes.load(simd) * inverse + super::ROUNDER;
            *values = rounded.to_array().map(|value| value.to_bits() as i16);
        }
    }
}
