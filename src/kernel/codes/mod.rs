//! The 16-bit screen: a few rows at a time against a panel of centres, one to a lane.
//!
//! A point z is stored as integers q and a step s, with |q| about 32000 and s·q close to z. By
//! Cauchy-Schwarz a dot product of two codes fits in 32 bits, so it is exact. It takes half the
//! memory and half the multiply instructions of float32. No operation is fused, so codes and
//! estimates have the same bits on every path.

pub mod axis;
mod bound;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x8, i16x32, i32x4, i32x16, mask32x16, u32x16};

pub use self::bound::ErrorBound;
use super::normalizer::{Normalizer, UNCLAMPED};
use super::{LANES, Lanes, Row, Scalar, memory, power_of_two};

pub const LENGTH: f32 = 32000.0;
/// Shorter vectors are stored as if they had this length, which keeps clear of underflow.
const SHORTEST: f32 = power_of_two(-40) as f32;
/// Marks a lane of a panel that holds no centre.
const VACANT: u32 = u32::MAX;

/// What turns a code back into a point.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    pub step: f32,
    /// The stored point's squared norm.
    pub norm: f32,
}

/// Points as 16-bit codes. A word holds two coordinates.
#[derive(Debug)]
pub struct Codes {
    words: Vec<i32>,
    /// Both padded to whole vectors.
    steps: Vec<f32>,
    norms: Vec<f32>,
    stride: usize,
    /// The bound for these points as centres.
    pub error: ErrorBound,
}

/// A run of codes that one thread fills.
pub struct Writer<'c> {
    words: &'c mut [i32],
    steps: &'c mut [f32],
    norms: &'c mut [f32],
    stride: usize,
    placed: Vec<f32>,
}

impl Codes {
    pub fn zeros(points: usize, columns: usize) -> Self {
        Self::in_buffer(points, columns, memory::zeros)
    }

    /// `zeros` gives a buffer of the length asked.
    pub fn in_buffer(points: usize, columns: usize, zeros: impl FnOnce(usize) -> Vec<i32>) -> Self {
        let stride = columns.div_ceil(8) * 4;
        Self {
            words: zeros(points * stride),
            steps: vec![0.0; points.next_multiple_of(LANES)],
            norms: vec![0.0; points.next_multiple_of(LANES)],
            stride,
            error: ErrorBound::by_triangle(columns),
        }
    }

    pub fn bytes_per_point(columns: usize) -> usize {
        2 * columns.next_multiple_of(8) + size_of::<Scale>()
    }

    /// Writers for consecutive runs of `size` points.
    pub fn writers(&mut self, size: usize) -> impl ExactSizeIterator<Item = Writer<'_>> {
        let stride = self.stride;
        let scales = self.steps.chunks_mut(size).zip(self.norms.chunks_mut(size));
        let runs = self.words.chunks_mut(size * stride).zip(scales);
        runs.map(move |(words, (steps, norms))| Writer {
            words,
            steps,
            norms,
            stride,
            placed: vec![0.0; (2 * stride).next_multiple_of(LANES)],
        })
    }

    /// A writer for all the points.
    pub fn writer(&mut self) -> Writer<'_> {
        let all = self.steps.len();
        self.writers(all).next().expect("at least one point")
    }

    /// A copy of these points.
    pub fn select(&self, points: &[u32]) -> Self {
        let mut words = Vec::with_capacity(points.len() * self.stride);
        points.iter().for_each(|&point| words.extend_from_slice(self.code(point as usize)));
        let pick = |all: &[f32]| points.iter().map(|&point| all[point as usize]).collect();
        Self { words, steps: pick(&self.steps), norms: pick(&self.norms), ..*self }
    }

    /// Writes the stored point to the start of `placed`.
    #[inline(always)]
    pub fn decode(&self, point: usize, placed: &mut [f32]) {
        let (code, step): (&[i16], _) = (bytemuck::cast_slice(self.code(point)), self.steps[point]);
        for (value, &integer) in placed.iter_mut().zip(code) {
            *value = f32::from(integer) * step;
        }
    }

    #[inline(always)]
    pub fn scale(&self, point: usize) -> Scale {
        Scale { step: self.steps[point], norm: self.norms[point] }
    }

    /// Gives each point one more coordinate, whose square is this. It is 0 in all other codes.
    pub fn extend_by(&mut self, squares: impl Iterator<Item = f64>) {
        for (norm, square) in self.norms.iter_mut().zip(squares) {
            *norm += (square as f32).min(2.0 * UNCLAMPED);
        }
    }

    /// The median squared norm of a sample of the first `points`.
    pub fn typical_norm(&self, points: usize) -> f32 {
        let mut norms: Vec<f32> =
            self.norms[..points].iter().copied().step_by(points.div_ceil(31)).collect();
        let middle = norms.len() / 2;
        *norms.select_nth_unstable_by(middle, f32::total_cmp).1
    }

    /// A centre's squared norm, less its share of the error.
    #[inline(always)]
    pub fn floor_norm(&self, center: usize) -> f32 {
        self.norms[center] * (1.0 - self.error.center_share)
    }

    /// Turns the floor of an estimate for this centre into what [`ErrorBound::upper`] takes.
    #[inline(always)]
    pub fn raised(&self, center: usize, floor: f32) -> f32 {
        floor + 2.0 * self.error.center_share * self.norms[center]
    }

    #[inline(always)]
    pub fn prefetch(&self, point: usize) {
        memory::prefetch(self.words.as_ptr().wrapping_add(point * self.stride), self.stride);
    }

    /// Turns estimates into bounds by `rule`, for the points that `masks` marks from `first` on.
    #[inline(always)]
    pub fn bound<S: Simd>(
        &self,
        simd: S,
        first: usize,
        masks: &[u16],
        estimates: &[f32],
        bounds: &mut [f32],
        rule: impl Fn(f32, Scale) -> f32,
    ) {
        let scales = self.steps[first..]
            .as_chunks::<LANES>()
            .0
            .iter()
            .zip(self.norms[first..].as_chunks::<LANES>().0);
        let vectors = estimates.as_chunks::<LANES>().0.iter().zip(bounds.as_chunks_mut().0);
        for ((&mask, (steps, norms)), (estimates, bounds)) in masks.iter().zip(scales).zip(vectors)
        {
            if mask == 0 {
                continue;
            }
            let mut renewed = *estimates;
            for lane in 0..LANES {
                renewed[lane] = rule(renewed[lane], Scale { step: steps[lane], norm: norms[lane] });
            }
            let marked = mask32x16::from_bitmask(simd, mask.into());
            let (renewed, old) =
                (f32x16::load_array(simd, renewed), f32x16::load_array_ref(simd, bounds));
            // A plain select would compile to a masked store, which is slow on AMD.
            let never = f32x16::splat(simd, f32::INFINITY);
            marked.select(renewed, never).min(marked.select(never, old)).store_array(bounds);
        }
    }

    /// Replaces the squared distances of consecutive points with their [`ErrorBound::ceiling`].
    #[inline(always)]
    pub fn ceilings(&self, error: ErrorBound, first: usize, squares: &mut [f32]) {
        let scales = self.steps[first..].iter().zip(&self.norms[first..]);
        for (square, (&step, &norm)) in squares.iter_mut().zip(scales) {
            *square = error.ceiling(square.sqrt(), Scale { step, norm });
        }
    }

    /// Estimates the squared distance between two of these points.
    pub fn distance<S: Simd>(&self, simd: S, a: u32, b: u32) -> f32 {
        simd.vectorize(
            #[inline(always)]
            || self.estimate(simd, a as usize, self, b as usize),
        )
    }

    /// Estimates the squared distances from one point to the panel's centres.
    #[inline(always)]
    pub fn estimates<S: Simd>(&self, simd: S, point: u32, panel: &Panel) -> f32x16<S> {
        let mut found = f32x16::splat(simd, 0.0);
        self.tiles::<S, 1>(simd, &[point], panel, &mut |_, estimates| found = estimates);
        found
    }

    #[inline(always)]
    pub fn code(&self, point: usize) -> &[i32] {
        &self.words[point * self.stride..][..self.stride]
    }

    /// The floor of the squared distance from one of these points to one of the centres `others`.
    #[inline(always)]
    pub fn estimate<S: Simd>(&self, simd: S, point: usize, others: &Self, other: usize) -> f32 {
        let (a, b) = (self.scale(point), others.scale(other));
        let product = dot(simd, self.code(point), others.code(other)) as f32;
        a.norm + (others.floor_norm(other) - 2.0 * product * b.step * a.step)
    }

    /// Passes the estimated squared distances from each of `points` to the panel's centres to
    /// `take`, in order.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        &self,
        simd: S,
        mut points: &[u32],
        panel: &Panel,
        mut take: impl FnMut(usize, f32x16<S>),
    ) {
        if S::f32s::LEN == 16 {
            points = self.tiles::<S, 8>(simd, points, panel, &mut take);
        }
        points = self.tiles::<S, 4>(simd, points, panel, &mut take);
        self.tiles::<S, 1>(simd, points, panel, &mut take);
    }

    /// Runs as many whole tiles of `HEIGHT` points as there are, and returns the rest.
    #[inline(always)]
    fn tiles<'p, S: Simd, const HEIGHT: usize>(
        &self,
        simd: S,
        points: &'p [u32],
        panel: &Panel,
        take: &mut impl FnMut(usize, f32x16<S>),
    ) -> &'p [u32] {
        let (pairs, _) = panel.words.as_chunks::<2>();
        let (tiles, rest) = points.as_chunks::<HEIGHT>();
        for tile in tiles {
            let mut codes: [&[[i32; 2]]; HEIGHT] = [&[]; HEIGHT];
            for slot in 0..HEIGHT {
                codes[slot] = &self.code(tile[slot] as usize).as_chunks().0[..pairs.len()];
            }
            let mut sums = [i32x16::splat(simd, 0); HEIGHT];
            #[allow(clippy::needless_range_loop, reason = "one index proves all bounds")]
            for index in 0..pairs.len() {
                for half in 0..2 {
                    let centers: i16x32<S> =
                        i32x16::load_array_ref(simd, &pairs[index][half].0).bitcast();
                    for slot in 0..HEIGHT {
                        let word: i16x32<S> =
                            i32x16::splat(simd, codes[slot][index][half]).bitcast();
                        sums[slot] += centers.pairwise_dot_product(word);
                    }
                }
            }
            for slot in 0..HEIGHT {
                let scale = self.scale(tile[slot] as usize);
                let products = sums[slot].to_float::<f32x16<S>>() * panel.steps.load(simd);
                let partial = products * scale.step + panel.norms.load(simd);
                take(tile[slot] as usize, partial + scale.norm);
            }
        }
        rest
    }
}

impl Writer<'_> {
    pub fn len(&self) -> usize {
        self.words.len() / self.stride
    }

    #[inline(always)]
    pub fn write<S: Simd, T: Scalar>(
        &mut self,
        simd: S,
        normalizer: &Normalizer,
        at: usize,
        point: Row<'_, T>,
    ) {
        normalizer.place(point, &mut self.placed);
        self.encode(simd, at);
    }

    /// Writes a point that is in a normalizer's coordinates already.
    #[inline(always)]
    pub fn write_placed<S: Simd>(&mut self, simd: S, at: usize, point: &[f32]) {
        self.placed[..point.len()].copy_from_slice(point);
        self.encode(simd, at);
    }

    /// The point that was written last, before rounding. It is padded with zeros.
    #[inline(always)]
    pub fn placed(&self) -> &[f32] {
        &self.placed
    }

    #[inline(always)]
    fn encode<S: Simd>(&mut self, simd: S, at: usize) {
        let mut squares = f32x16::splat(simd, 0.0);
        for values in self.placed.as_chunks().0 {
            let values = f32x16::load_array_ref(simd, values);
            squares += values * values;
        }
        let length = squares.reduce_sum().sqrt();
        let step = length.max(SHORTEST) / LENGTH;
        let (inverse, code) = (step.recip(), &mut self.words[at * self.stride..][..self.stride]);
        for (integer, value) in
            bytemuck::cast_slice_mut::<_, i16>(code).iter_mut().zip(&self.placed)
        {
            *integer = (value * inverse + super::ROUNDER).to_bits() as i16;
        }
        let squares = dot(simd, code, code) as f32;
        let step = if length >= SHORTEST { length / squares.sqrt() } else { step };
        (self.steps[at], self.norms[at]) = (step, squares * step * step);
    }
}

/// Up to [`LANES`] centres side by side.
#[derive(Debug)]
pub struct Panel {
    words: Vec<Lanes<i32>>,
    /// Each step times -2.
    steps: Lanes<f32>,
    /// Infinite in vacant lanes.
    norms: Lanes<f32>,
    ids: Lanes<u32>,
}

impl Panel {
    pub fn new(centers: &Codes, ids: &[u32], columns: usize) -> Self {
        let mut panel = Self {
            words: vec![Lanes::default(); columns.div_ceil(4) * 2],
            steps: Lanes::default(),
            norms: Lanes([f32::INFINITY; LANES]),
            ids: Lanes([VACANT; LANES]),
        };
        ids.iter().enumerate().for_each(|(lane, &id)| panel.set(lane, centers, id));
        panel
    }

    #[inline]
    pub fn set(&mut self, lane: usize, centers: &Codes, id: u32) {
        let scale = centers.scale(id as usize);
        (self.steps.0[lane], self.norms.0[lane]) =
            (-2.0 * scale.step, centers.floor_norm(id as usize));
        self.ids.0[lane] = id;
        for (lanes, &word) in self.words.iter_mut().zip(centers.code(id as usize)) {
            lanes.0[lane] = word;
        }
    }

    #[inline(always)]
    pub fn ids(&self) -> &[u32; LANES] {
        &self.ids.0
    }

    /// `estimates`, with infinity in the lane of centre `id` if there is one.
    #[inline(always)]
    pub fn without<S: Simd>(&self, simd: S, id: u32, estimates: f32x16<S>) -> f32x16<S> {
        let own = u32x16::load_array_ref(simd, &self.ids.0).simd_eq(id);
        own.select(f32x16::splat(simd, f32::INFINITY), estimates)
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[i32], b: &[i32]) -> i32 {
    let (a, a_tail) = a.as_chunks::<LANES>();
    let (b, b_tail) = b.as_chunks::<LANES>();
    let mut wide = i32x16::splat(simd, 0);
    for (a, b) in a.iter().zip(b) {
        let a: i16x32<S> = i32x16::load_array_ref(simd, a).bitcast();
        wide += a.pairwise_dot_product(i32x16::load_array_ref(simd, b).bitcast::<i16x32<S>>());
    }
    let (low, high) = wide.split();
    let (low, high) = (low + high).split();
    let mut sums = low + high;
    for (a, b) in a_tail.as_chunks::<4>().0.iter().zip(b_tail.as_chunks::<4>().0) {
        let a: i16x8<S> = i32x4::load_array_ref(simd, a).bitcast();
        sums += a.pairwise_dot_product(i32x4::load_array_ref(simd, b).bitcast::<i16x8<S>>());
    }
    sums.reduce_sum()
}
