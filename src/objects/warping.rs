//! Dynamic time warping in a band (Sakoe and Chiba, 1978), eight series at a time.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::{Dissimilarity, Sequences};
use crate::data::Units;
use crate::kernel::{Scalar, shift_exponent, simd};
use crate::{Error, Exec, Kernel, Poll, Result};

/// The number of series that are compared at once, one in each SIMD lane.
const WIDTH: usize = 8;
/// Ctrl-C is checked after this many cells of the cost matrix.
const POLLED_CELLS: usize = 1 << 18;

/// The DTW distance: the square root of the least sum of squared differences along a warping path.
#[derive(Debug, Clone)]
pub struct Warping<'a> {
    series: Sequences<'a, f64>,
    channels: usize,
    window: usize,
    units: Units,
    kernel: Kernel,
}

impl<'a> Warping<'a> {
    /// Each step of a series has `channels` values. A path stays within `window` steps of the
    /// diagonal. For series of unequal length, the band is widened by the difference in length.
    pub fn new(
        series: Sequences<'a, f64>,
        channels: usize,
        window: Option<usize>,
        exec: &Exec,
    ) -> Result<Self> {
        for index in 0..series.count() {
            let values = series.get(index);
            if values.is_empty() || channels == 0 || !values.len().is_multiple_of(channels) {
                return Err(Error::EmptySeries { index });
            }
            if let Some(at) = values.iter().position(|value| value.is_nan() || value.abs() > 1e290)
            {
                return Err(Error::BadStep { index, step: at / channels, value: values[at] });
            }
        }
        let units = Units::spanning(&[f64::largest_magnitude(series.values)], None);
        Ok(Self {
            series,
            channels,
            window: window.unwrap_or(usize::MAX).min(series.values.len()),
            units,
            kernel: exec.kernel(),
        })
    }

    /// The squared distances between `one` and each of `others`.
    #[inline(always)]
    fn squares<S: Simd>(
        &self,
        simd: S,
        one: &[f64],
        others: [&[f64]; WIDTH],
        poll: Poll,
    ) -> Result<[f64; WIDTH]> {
        let (channels, factor, window) =
            (self.channels, self.units.factors[0], self.window as isize);
        let (steps, lengths) = (one.len() / channels, others.map(|other| other.len() / channels));
        let longest = lengths.into_iter().max().unwrap_or(0);
        let mut lanes = vec![[0.0; WIDTH]; longest * channels];
        for (lane, other) in others.into_iter().enumerate() {
            lanes.iter_mut().zip(other).for_each(|(lanes, value)| lanes[lane] = value * factor);
        }
        // Each lane's band: step i of `one` may match step j of the other if low <= j - i <= high.
        let lows = lengths.map(|length| (length as isize - steps as isize).min(0) - window);
        let highs = lengths.map(|length| (length as isize - steps as isize).max(0) + window);
        let (low, high) =
            (lows.into_iter().min().unwrap_or(0), highs.into_iter().max().unwrap_or(0));
        let (lows, highs) = (
            f64x8::from_fn(simd, |at| lows[at] as f64),
            f64x8::from_fn(simd, |at| highs[at] as f64),
        );

        // One row of the cost matrix: entry j + 1 is the best path's cost to step j of the other.
        let infinity = f64x8::splat(simd, f64::INFINITY);
        let mut costs = vec![infinity.to_array(); longest + 1];
        costs[0] = [0.0; WIDTH];
        let mut unpolled = 0;
        for (step, values) in (0_isize..).zip(one.chunks_exact(channels)) {
            let (first, end) =
                ((step + low).max(0) as usize, ((step + high + 1) as usize).min(longest));
            unpolled += (end - first) * channels;
            if unpolled > POLLED_CELLS {
                unpolled = 0;
                poll()?;
            }
            let mut diagonal =
                f64x8::load_array(simd, std::mem::replace(&mut costs[first], infinity.to_array()));
            let mut left = infinity;
            for (other, cost) in (first..end).zip(&mut costs[first + 1..]) {
                let mut square = f64x8::splat(simd, 0.0);
                for (lanes, value) in lanes[other * channels..].iter().zip(values) {
                    let difference = f64x8::load_array_ref(simd, lanes) - value * factor;
                    square += difference * difference;
                }
                let offset = (other as isize - step) as f64;
                let square =
                    (lows.simd_le(offset) & highs.simd_ge(offset)).select(square, infinity);
                let above = f64x8::load_array_ref(simd, cost);
                left = square + left.min(above.min(diagonal));
                left.store_array(cost);
                diagonal = above;
            }
        }
        Ok(std::array::from_fn(|lane| costs[lengths[lane]][lane]))
    }
}

impl Dissimilarity for Warping<'_> {
    fn objects(&self) -> usize {
        self.series.count()
    }

    fn work(&self, count: usize) -> usize {
        let steps = self.series.mean_length() / self.channels + 1;
        count
            * (300 + 12 * (self.channels + 2) * steps * steps.min(2 * self.window + steps / 4 + 1))
    }

    /// Eight interleaved series, and one row of their cost matrices.
    fn scratch_bytes(&self) -> usize {
        2 * size_of::<[f64; WIDTH]>() * self.series.longest()
    }

    fn distances_to(&self, from: &[u32], to: usize, out: &mut [f64]) -> Result<()> {
        self.polled_to(from, to, out, &|| Ok(()))
    }

    fn polled_from(&self, from: usize, to: &[u32], out: &mut [f64], poll: Poll) -> Result<()> {
        self.polled_to(to, from, out, poll)
    }

    fn polled_to(&self, from: &[u32], to: usize, out: &mut [f64], poll: Poll) -> Result<()> {
        for (out, ids) in out.chunks_mut(WIDTH).zip(from.chunks(WIDTH)) {
            let others =
                std::array::from_fn(|lane| self.series.get(ids[lane.min(ids.len() - 1)] as usize));
            let squares =
                simd!(self.kernel, simd => self.squares(simd, self.series.get(to), others, poll))?;
            out.iter_mut().zip(squares).for_each(|(out, square)| {
                *out = shift_exponent(square.sqrt(), -self.units.exponent)
            });
        }
        Ok(())
    }
}
