//! The distinct values of a column, in ascending order.

use crate::exec::table_bytes;
use crate::kernel::memory;
use crate::{Dataset, Exec, Result};

/// Pieces of up to this many values are sorted whole.
const PIECE: usize = 1 << 15;
/// What the search keeps for each value at most.
const VALUE_BYTES: usize = 96;
/// If one weight is this many times another, running sums would blur the costs.
const UNEVEN: f64 = 1e6;

pub struct Sorted {
    pub values: Vec<f64>,
    /// None if all are 1.
    weights: Vec<f64>,
    /// Whether the weights differ too much for running sums.
    pub is_uneven: bool,
}

impl Sorted {
    pub fn of(data: &Dataset, exec: &Exec) -> Result<Self> {
        exec.require(table_bytes(data.live_rows(), 1, VALUE_BYTES))?;
        let mut keys: Vec<i64> = memory::zeros(data.rows());
        exec.map(100 * keys.len(), keys.chunks_mut(PIECE).enumerate(), |(piece, keys)| {
            data.each_value(piece * PIECE, keys.len(), |at, value| keys[at] = key(value + 0.0));
        })?;
        if data.is_weighted() {
            let pair = |row: usize| (keys[row], data.weight(row).to_bits());
            let mut pairs = Vec::from_iter(data.live().map(pair));
            sort(&mut pairs, exec)?;
            return Ok(Self::merged(pairs.iter().map(|&(key, bits)| (key, f64::from_bits(bits)))));
        }
        sort(&mut keys, exec)?;
        if keys.windows(2).any(|pair| pair[0] == pair[1]) {
            return Ok(Self::merged(keys.iter().map(|&key| (key, 1.0))));
        }
        Ok(Self {
            values: keys.into_iter().map(value).collect(),
            weights: Vec::new(),
            is_uneven: false,
        })
    }

    fn merged(pairs: impl ExactSizeIterator<Item = (i64, f64)>) -> Self {
        let (mut values, mut weights) = (Vec::new(), Vec::new());
        memory::reserve(&mut values, pairs.len());
        memory::reserve(&mut weights, pairs.len());
        for (key, weight) in pairs {
            match weights.last_mut() {
                Some(last) if values.last() == Some(&value(key)) => *last += weight,
                _ => {
                    values.push(value(key));
                    weights.push(weight);
                }
            }
        }
        let least = weights.iter().copied().fold(f64::INFINITY, f64::min);
        let is_uneven = weights.iter().any(|&weight| weight > UNEVEN * least);
        Self { values, weights, is_uneven }
    }

    #[inline]
    pub fn weight(&self, at: usize) -> f64 {
        self.weights.get(at).copied().unwrap_or(1.0)
    }

    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }
}

/// An integer that orders as the value does.
fn key(value: f64) -> i64 {
    mirrored(value.to_bits() as i64)
}

fn value(key: i64) -> f64 {
    f64::from_bits(mirrored(key) as u64)
}

fn mirrored(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// Halves the items about their medians until threads can share the pieces, and be interrupted.
fn sort<T: Ord + Send>(items: &mut [T], exec: &Exec) -> Result<()> {
    let (count, mut pieces) = (items.len(), vec![items]);
    let size = (count / (2 * exec.threads())).clamp(PIECE, 1 << 20);
    while pieces[0].len() > size {
        let halves = exec.map(100 * count, pieces.into_iter(), |piece| {
            piece.select_nth_unstable(piece.len() / 2);
            <[_; 2]>::from(piece.split_at_mut(piece.len() / 2))
        })?;
        pieces = halves.into_iter().flatten().collect();
    }
    exec.map(400 * count, pieces.into_iter(), <[T]>::sort_unstable).map(drop)
}
