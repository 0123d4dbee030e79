//! The least of many values, taken a vector at a time, and whose it is.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::LANES;

#[derive(Clone, Copy)]
pub struct Least<S: Simd> {
    /// The least in each lane.
    pub values: f32x16<S>,
    ids: u32x16<S>,
}

impl<S: Simd> Least<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { values: f32x16::splat(simd, f32::INFINITY), ids: u32x16::splat(simd, 0) }
    }

    /// NaN is never the least.
    #[inline(always)]
    pub fn take(&mut self, values: f32x16<S>, ids: &[u32; LANES]) {
        let (is_less, ids) =
            (values.simd_lt(self.values), u32x16::load_array_ref(values.simd, ids));
        (self.values, self.ids) =
            (is_less.select(values, self.values), is_less.select(ids, self.ids));
    }

    #[inline(always)]
    pub fn finish(self) -> (f32, u32) {
        let least = self.values.reduce_min();
        (least, self.ids[self.values.simd_eq(least).to_bitmask().trailing_zeros() as usize])
    }
}
