//! The arithmetic: exact distances, and screens that only rule centres out.
//!
//! | Word | Meaning |
//! | --- | --- |
//! | screen | A low-precision estimate of distances, with an error bound |
//! | lane | One element of a vector |
//! | panel | Up to [`LANES`] points, transposed so that each is in one lane |
//! | tile | A panel against a few other points, with all the sums in registers |
//! | to place | To convert a point to the float32 coordinates of a [`normalizer::Normalizer`] |
//!
//! Every kernel is written once, over vectors of [`LANES`] values. A path differs only in the
//! registers that hold such a vector and in the height of a tile, so the layouts and the logic
//! that run on AVX-512 are the ones that any other CPU tests.
//!
//! Code that takes a `Simd` token must be inlined into a [`simd!`] block to get its instructions.

pub mod arcs;
pub mod batch;
pub mod boxes;
pub mod coarse;
pub mod codes;
pub mod curve;
mod dispatch;
pub mod exact;
pub mod least;
pub mod memory;
pub mod norm;
pub mod normalizer;
pub mod panel_cache;
mod points;
pub mod power;
pub mod products;
pub mod projection;
pub mod radix;
mod reader;
mod rows;
pub mod shortlist;
pub mod sparse;
pub mod tile;

pub use dispatch::Kernel;
pub(crate) use dispatch::{Path, Screen, simd};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
pub use points::Points;
pub(crate) use reader::with_reader;
pub use reader::{Reader, Widening};
pub use rows::{Row, Rows, Scalar, Stored, Values, widen_four};
pub(crate) use rows::{with_columns, with_rows, with_stored};

pub const LANES: usize = 16;

/// The unit roundoff of float32.
pub const ROUNDOFF: f32 = f32::EPSILON / 2.0;

/// Adding this, 1.5 * 2^23, rounds a small float32 to an integer and leaves it in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// One vector in memory, on a cache line of its own.
#[derive(Debug, Clone, Copy, Default, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Lanes<T>(pub [T; LANES]);

impl Lanes<f32> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn flatten(vectors: &[Self]) -> &[f32] {
        bytemuck::cast_slice(vectors)
    }

    #[inline(always)]
    pub fn flatten_mut(vectors: &mut [Self]) -> &mut [f32] {
        bytemuck::cast_slice_mut(vectors)
    }
}

// SAFETY: sixteen float32 values fill the 64 bytes, so there is no padding.
#[allow(unsafe_code)]
unsafe impl bytemuck::Pod for Lanes<f32> {}

/// Two to the power `exponent`, which must lie in -1022..=1023.
#[inline(always)]
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// `value` times two to any power: exact, unless the result is out of range.
pub fn shift_exponent(mut value: f64, mut exponent: i32) -> f64 {
    while exponent != 0 {
        let step = exponent.clamp(-1000, 1000);
        value *= power_of_two(step);
        exponent -= step;
    }
    value
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
