//! Hamerly's bound ("Making k-means even faster", 2010), folded into one number a row.
//!
//! A row's margin is at most the distance to its second nearest centre less that to its nearest.
//! When centres move, it shrinks by no more than its own centre's drift plus the largest drift
//! of another. While it stays positive the label stands, and the row is not even read.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::kernel::{LANES, ROUNDOFF};

/// For each cluster, the most that the margins of its rows can have shrunk.
pub fn losses(drifts: &[f32]) -> Vec<f32> {
    let (largest, second) = drifts.iter().fold((0.0_f32, 0.0_f32), |(largest, second), &drift| {
        (largest.max(drift), second.max(largest.min(drift)))
    });
    let loss = |&drift| drift + if drift == largest { second } else { largest };
    let mut losses: Vec<f32> =
        drifts.iter().map(|drift| loss(drift) * (1.0 + 4.0 * ROUNDOFF)).collect();
    losses.resize(drifts.len().next_power_of_two(), 0.0);
    losses
}

/// Shrinks the margins of a block, and marks the rows that have none left.
#[inline(always)]
pub fn expire<S: Simd>(
    simd: S,
    labels: &[u32],
    margins: &mut [f32],
    losses: &[f32],
    masks: &mut [u16],
) {
    let (whole, rest) = labels.as_chunks::<LANES>();
    let mut last = [0; LANES];
    last[..rest.len()].copy_from_slice(rest);
    // A power of two lets a mask stand in for a bounds check.
    let wrap = losses.len() - 1;
    let losses = &losses[..=wrap];
    for (index, (margins, mask)) in margins.as_chunks_mut().0.iter_mut().zip(masks).enumerate() {
        let labels = whole.get(index).unwrap_or(&last);
        let loss = f32x16::from_fn(simd, |lane| losses[labels[lane] as usize & wrap]);
        let margin = (f32x16::load_array_ref(simd, margins) - loss) * (1.0 - 4.0 * ROUNDOFF);
        margin.store_array(margins);
        *mask = margin.simd_le(0.0).to_bitmask() as u16;
    }
}
