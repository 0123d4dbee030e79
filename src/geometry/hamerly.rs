//! Hamerly's bound ("Making k-means even faster", 2010), folded into one number a row.
//!
//! A row's margin is a lower bound on how much nearer its own centre is than the second nearest.
//! When centres move, it shrinks by no more than its own centre's drift plus the largest drift
//! of another. While it stays positive the label stands, and the row is not even read.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::kernel::shortlist::{Shortlist, trim};
use crate::kernel::{LANES, Points, ROUNDOFF, memory, simd};
use crate::{Exec, Result};

/// What Hamerly's bound needs of a distance: a way to compare rows with the current centres.
pub trait Labeller: Sync {
    /// The work of labelling one row.
    fn row_work(&self) -> usize;

    /// An upper bound on how far a centre moved, in the unit of the margins.
    fn drift(&self, before: &[f64], after: &[f64]) -> f32;

    /// Labels the rows `ids` of a block that starts at `first_row`, and renews their margins.
    fn label(&self, first_row: usize, ids: &[u32], labels: &mut [u32], margins: &mut [f32]);

    /// May first label marked rows a whole panel at a time, and clear their bits in `masks`.
    fn label_panels(&self, _first_row: usize, _masks: &mut [u16], _: &mut [u32], _: &mut [f32]) {}
}

pub struct Hamerly {
    /// Padded to whole vectors.
    margins: Vec<f32>,
    /// The centres for which the margins hold.
    centers: Option<Points>,
}

impl Hamerly {
    pub fn new(rows: usize) -> Self {
        Self { margins: memory::zeros(rows.next_multiple_of(LANES)), centers: None }
    }

    /// Makes the next call label every row.
    pub fn forget(&mut self) {
        self.centers = None;
    }

    /// Labels the rows whose margins the move to `centers` has used up.
    pub fn assign(
        &mut self,
        labeller: &impl Labeller,
        centers: &Points,
        labels: &mut [u32],
        exec: &Exec,
    ) -> Result<()> {
        let before = self.centers.take().filter(|before| before.len() == centers.len());
        let losses = before.map(|before| {
            let moves = before.iter().zip(centers.iter());
            losses(&Vec::from_iter(moves.map(|(before, after)| labeller.drift(before, after))))
        });
        let (size, kernel) = (exec.block_rows(labels.len(), labeller.row_work()), exec.kernel());
        let work = labels.len() * labeller.row_work() / 2;
        let blocks = labels.chunks_mut(size).zip(self.margins.chunks_mut(size)).enumerate();
        exec.map(work, blocks, |(block, (labels, margins))| {
            let mut masks = vec![u16::MAX; labels.len().div_ceil(LANES)];
            let (first, mut list) = (block * size, Shortlist::new(labels.len()));
            if let Some(losses) = &losses {
                simd!(kernel, simd => expire(simd, labels, margins, losses, &mut masks));
            }
            labeller.label_panels(first, &mut masks, labels, margins);
            trim(&mut masks, labels.len());
            labeller.label(first, simd!(kernel, _simd => list.of(first, &masks)), labels, margins);
        })?;
        self.centers = Some(centers.clone());
        Ok(())
    }
}

/// For each cluster, the most that the margins of its rows can have shrunk.
fn losses(drifts: &[f32]) -> Vec<f32> {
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
fn expire<S: Simd>(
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
