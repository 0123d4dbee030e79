//! The 8-bit screen, for many columns: a cheaper lower bound on the estimates of [`super::codes`].
//!
//! A 16-bit code q is quantised to h·p with an integer h, and the residue r = |q - h·p| is measured
//! exactly. For a row z and a centre c, by Cauchy-Schwarz,
//!
//! q_z·q_c <= h_z h_c (p_z·p_c) + r_z |q_c| + (|q_z| + r_z) r_c,
//!
//! which bounds the 16-bit estimate from below. Both residues are inflated by 1e-5 |q|, which
//! covers the float32 rounding of the two estimates. Rows are quantised block by block as they are
//! needed, so no second copy of the data exists.
//!
//! AVX2 adds products in 16 bits. Its unsigned-by-signed multiply saturates unless each pair of
//! a centre's bytes has magnitudes that sum to 128 at most. And each 16-bit sum takes 32 products
//! before it is widened: it may wrap on the way, but ends in range if both sets of 32 bytes have
//! a norm of 181 at most. The choice of h guarantees both. Other paths add in 32 bits, and use the
//! whole range of a byte.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32, i32x16};

use super::codes::{Codes, LENGTH, Panel};
use super::{LANES, Lanes};

/// With fewer columns the gain is lost in overhead; with more, a squared residue could overflow.
pub const COLUMNS: std::ops::RangeInclusive<usize> = 96..=8192;

/// Words of four bytes that are multiplied before the sums are widened.
const RUN_WORDS: usize = 16;
const RUN: usize = 4 * RUN_WORDS;
/// Each limit leaves room for every byte to be off by 1.
const RUN_NORM: f32 = 175.0;
const PAIR_NORM: f32 = 126.0;
const NARROW_CENTER_PAIR_NORM: f32 = 89.0;
/// Rows are stored with this added, as the multiply takes them unsigned.
const BIAS: i32 = 128;

type Run = [i32; RUN_WORDS];

/// The scale of a quantised point, in the normalizer's units.
#[derive(Debug, Clone, Copy, Default)]
struct ByteScale {
    step: f32,
    residue: f32,
    /// At least the norm of the point and of its quantised form.
    length: f32,
    norm: f32,
}

/// The quantised rows of one block.
pub struct CoarseRows {
    first: usize,
    runs: Vec<Run>,
    scales: Vec<ByteScale>,
    stride: usize,
}

/// The quantised centres of one [`Panel`].
pub struct CoarsePanel {
    words: Vec<[Lanes<i32>; RUN_WORDS]>,
    /// What takes the rows' bias out: of each run's two 16-bit sums, and of a whole 32-bit sum.
    run_unbias: Vec<Lanes<i32>>,
    unbias: Lanes<i32>,
    /// These three include the -2 of the expanded distance.
    steps: Lanes<f32>,
    residues: Lanes<f32>,
    lengths: Lanes<f32>,
    norms: Lanes<f32>,
}

impl CoarseRows {
    pub fn new(first: usize, rows: usize, columns: usize) -> Self {
        let stride = columns.div_ceil(RUN);
        let runs = bytemuck::zeroed_vec(rows * stride);
        Self { first, runs, scales: vec![ByteScale::default(); rows], stride }
    }

    #[inline(always)]
    pub fn quantise<S: Simd>(&mut self, simd: S, codes: &Codes, row: usize) {
        let at = row - self.first;
        let runs = &mut self.runs[at * self.stride..][..self.stride];
        self.scales[at] = quantise(simd, codes, row, PAIR_NORM, BIAS as i16, runs);
    }

    /// Like [`Codes::sweep`] after [`Self::quantise`], but passes lower bounds on the estimates.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        &self,
        simd: S,
        rows: &[u32],
        panel: &CoarsePanel,
        mut take: impl FnMut(usize, f32x16<S>),
    ) {
        self.sweep_some(
            simd,
            rows,
            std::array::from_ref(panel),
            #[inline(always)]
            |row, _, floors| take(row, floors),
        );
    }

    /// [`Self::sweep`] over several panels. `take` also gets each one's position.
    #[inline(always)]
    pub fn sweep_all<S: Simd>(
        &self,
        simd: S,
        rows: &[u32],
        panels: &[CoarsePanel],
        mut take: impl FnMut(usize, usize, f32x16<S>),
    ) {
        // With registers enough, two panels share each load of a row. A lone row takes more at
        // once, as each sum waits for its last multiply-add.
        let done = match rows.len() {
            _ if S::f32s::LEN < 16 => 0,
            1 => self.sweep_groups::<S, 8>(simd, &rows[..1], panels, &mut take),
            _ => self.sweep_groups::<S, 2>(simd, rows, panels, &mut take),
        };
        for (at, panel) in panels.iter().enumerate().skip(done) {
            self.sweep(
                simd,
                rows,
                panel,
                #[inline(always)]
                |row, floors| take(row, at, floors),
            );
        }
    }

    /// Sweeps as many whole groups of `WIDTH` panels as there are, and returns the panels in them.
    #[inline(always)]
    fn sweep_groups<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        rows: &[u32],
        panels: &[CoarsePanel],
        take: &mut impl FnMut(usize, usize, f32x16<S>),
    ) -> usize {
        for (at, group) in (0..).step_by(WIDTH).zip(panels.as_chunks::<WIDTH>().0) {
            self.sweep_some(
                simd,
                rows,
                group,
                #[inline(always)]
                |row, side, floors| take(row, at + side, floors),
            );
        }
        panels.len() / WIDTH * WIDTH
    }

    #[inline(always)]
    fn sweep_some<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        mut rows: &[u32],
        panels: &[CoarsePanel; WIDTH],
        mut take: impl FnMut(usize, usize, f32x16<S>),
    ) {
        if S::f32s::LEN == 16 {
            rows = self.tiles::<S, 8, WIDTH>(simd, rows, panels, &mut take);
        }
        rows = self.tiles::<S, 4, WIDTH>(simd, rows, panels, &mut take);
        self.tiles::<S, 1, WIDTH>(simd, rows, panels, &mut take);
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "one index proves all bounds")]
    fn tiles<'r, S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &self,
        simd: S,
        rows: &'r [u32],
        panels: &[CoarsePanel; WIDTH],
        take: &mut impl FnMut(usize, usize, f32x16<S>),
    ) -> &'r [u32] {
        let (stride, narrow) = (self.stride, has_narrow_sums(simd));
        let mut words: [&[[Lanes<i32>; RUN_WORDS]]; WIDTH] = [&[]; WIDTH];
        for side in 0..WIDTH {
            words[side] = &panels[side].words[..stride];
        }
        let (tiles, rest) = rows.as_chunks::<HEIGHT>();
        for tile in tiles {
            let mut runs: [&[Run]; HEIGHT] = [&[]; HEIGHT];
            for slot in 0..HEIGHT {
                runs[slot] = &self.runs[(tile[slot] as usize - self.first) * stride..][..stride];
            }
            let mut totals = [[i32x16::splat(simd, 0); HEIGHT]; WIDTH];
            for side in 0..if narrow { 0 } else { WIDTH } {
                totals[side] = [i32x16::load_array_ref(simd, &panels[side].unbias.0); HEIGHT];
            }
            for run in 0..stride {
                let mut sums = totals;
                for side in 0..if narrow { WIDTH } else { 0 } {
                    sums[side] =
                        [i32x16::load_array_ref(simd, &panels[side].run_unbias[run].0); HEIGHT];
                }
                for word in 0..RUN_WORDS {
                    for slot in 0..HEIGHT {
                        for side in 0..WIDTH {
                            let centers = i32x16::load_array_ref(simd, &words[side][run][word].0);
                            sums[side][slot] = multiply_add(
                                simd,
                                sums[side][slot],
                                runs[slot][run][word],
                                centers,
                            );
                        }
                    }
                }
                for side in 0..WIDTH {
                    for slot in 0..HEIGHT {
                        let (total, sum) = (totals[side][slot], sums[side][slot]);
                        let halves: i16x32<S> = sum.bitcast();
                        totals[side][slot] =
                            if narrow { total + halves.pairwise_widening_add() } else { sum };
                    }
                }
            }
            for slot in 0..HEIGHT {
                let scale = self.scales[tile[slot] as usize - self.first];
                for side in 0..WIDTH {
                    let panel = &panels[side];
                    let floor =
                        panel.lengths.load(simd).mul_add(scale.residue, panel.norms.load(simd));
                    let floor = panel.residues.load(simd).mul_add(scale.length, floor);
                    let products =
                        totals[side][slot].to_float::<f32x16<S>>() * panel.steps.load(simd);
                    take(
                        tile[slot] as usize,
                        side,
                        products.mul_add(scale.step, floor) + scale.norm,
                    );
                }
            }
        }
        rest
    }
}

impl CoarsePanel {
    pub fn new(columns: usize) -> Self {
        let runs = columns.div_ceil(RUN);
        Self {
            words: vec![Default::default(); runs],
            run_unbias: vec![Default::default(); runs],
            unbias: Lanes::default(),
            steps: Lanes::default(),
            residues: Lanes::default(),
            lengths: Lanes::default(),
            norms: Lanes([f32::INFINITY; LANES]),
        }
    }

    /// Quantises the centre in one lane of `panel`.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, lane: usize, panel: &Panel, centers: &Codes) {
        let mut runs = vec![Run::default(); self.words.len()];
        let pair_norm = if has_narrow_sums(simd) { NARROW_CENTER_PAIR_NORM } else { PAIR_NORM };
        let scale = quantise(simd, centers, panel.ids()[lane] as usize, pair_norm, 0, &mut runs);
        self.unbias.0[lane] = 0;
        for ((run, words), unbias) in runs.iter().zip(&mut self.words).zip(&mut self.run_unbias) {
            let mut sums = [0, 0];
            for (&word, lanes) in run.iter().zip(words) {
                lanes.0[lane] = word;
                let [a, b, c, d] = bytemuck::cast::<_, [i8; 4]>(word).map(i32::from);
                sums = [sums[0] - BIAS * (a + b), sums[1] - BIAS * (c + d)];
            }
            unbias.0[lane] = bytemuck::cast(sums.map(|sum| sum as i16));
            self.unbias.0[lane] += sums[0] + sums[1];
        }
        self.steps.0[lane] = -2.0 * scale.step;
        self.residues.0[lane] = -2.0 * scale.residue;
        self.lengths.0[lane] = -2.0 * scale.length;
        self.norms.0[lane] = centers.floor_norm(panel.ids()[lane] as usize);
    }
}

/// Quantises a code to bytes, each with `bias` added.
#[inline(always)]
fn quantise<S: Simd>(
    simd: S,
    codes: &Codes,
    point: usize,
    pair_norm: f32,
    bias: i16,
    runs: &mut [Run],
) -> ByteScale {
    let code: &[i16] = bytemuck::cast_slice(codes.code(point));
    let (whole, rest) = code.as_chunks::<RUN>();
    let mut last = [0; RUN];
    last[..rest.len()].copy_from_slice(rest);
    let (mut largest_pair, mut largest_run) = (i32x16::splat(simd, 0), 0);
    for run in 0..runs.len() {
        let halves = whole.get(run).unwrap_or(&last).as_chunks::<32>().0;
        let (low, high) =
            (i16x32::load_array_ref(simd, &halves[0]), i16x32::load_array_ref(simd, &halves[1]));
        let (low, high) = (low.pairwise_dot_product(low), high.pairwise_dot_product(high));
        largest_pair = largest_pair.max(low.max(high));
        if has_narrow_sums(simd) {
            // Even and odd pairs go to different sums.
            let (low, high) = (low + high).split();
            let (low, high) = (low + high).split();
            let sums = low + high;
            largest_run = largest_run.max(sums[0] + sums[2]).max(sums[1] + sums[3]);
        }
    }
    let by_pairs = (largest_pair.reduce_max() as f32).sqrt() / pair_norm;
    let divisor = (by_pairs.max((largest_run as f32).sqrt() / RUN_NORM) as i16 + 1).max(3);
    let inverse = (65536.0 / f32::from(divisor)).round() as i16;

    let bytes: &mut [u8] = bytemuck::cast_slice_mut(runs);
    let mut squares = 0_i32;
    for (byte, &value) in bytes.iter_mut().zip(code) {
        let quotient =
            ((i32::from(value.wrapping_add(divisor / 2)) * i32::from(inverse)) >> 16) as i16;
        let residue = i32::from(value.wrapping_sub(quotient.wrapping_mul(divisor)));
        squares = squares.wrapping_add(residue * residue);
        *byte = quotient.wrapping_add(bias) as u8;
    }
    let scale = codes.scale(point);
    let residue = ((squares as f32).sqrt() * 1.001 + 1e-5 * LENGTH) * scale.step;
    let length = scale.norm.sqrt() * 1.001 + residue;
    ByteScale { step: f32::from(divisor) * scale.step, residue, length, norm: scale.norm }
}

/// Whether this path has an instruction that makes the screen worth its while.
pub fn pays<S: Simd>(simd: S) -> bool {
    cfg!(target_arch = "x86_64") && !simd.level().is_fallback()
}

#[inline(always)]
fn has_narrow_sums<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx2(_) => true,
        _ => false,
    }
}

/// Adds the products of a row's four unsigned bytes with each centre's four signed ones: to two
/// 16-bit sums a lane if [`has_narrow_sums`], and otherwise to one of 32 bits.
#[inline(always)]
fn multiply_add<S: Simd>(simd: S, sums: i32x16<S>, row: i32, centers: i32x16<S>) -> i32x16<S> {
    let (sums, centers) = (sums.to_array(), centers.to_array());
    let sums = match simd.level() {
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx512(token) => x86::avx512(token, sums, row, centers),
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx2(token) => x86::avx2(token, sums, row, centers),
        _ => std::array::from_fn(|lane| {
            let pairs = row.to_ne_bytes().into_iter().zip(centers[lane].to_ne_bytes());
            sums[lane] + pairs.map(|(a, b)| i32::from(a) * i32::from(b as i8)).sum::<i32>()
        }),
    };
    i32x16::load_array(simd, sums)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn avx512(token: Avx512, sums: [i32; 16], row: i32, centers: [i32; 16]) -> [i32; 16] {
            cast(_mm512_dpbusd_epi32(cast(sums), _mm512_set1_epi32(row), cast(centers)))
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn avx2(token: Avx2, sums: [i32; 16], row: i32, centers: [i32; 16]) -> [i32; 16] {
            let (sums, centers): ([__m256i; 2], [__m256i; 2]) = (cast(sums), cast(centers));
            let row = _mm256_set1_epi32(row);
            cast([
                _mm256_add_epi16(sums[0], _mm256_maddubs_epi16(row, centers[0])),
                _mm256_add_epi16(sums[1], _mm256_maddubs_epi16(row, centers[1])),
            ])
        }
    );
}

#[cfg(test)]
mod tests;
