//! One iteration's pass over a segment of a [`super::tree`].
//!
//! Each box rules out the centres that are nearest to none of its rows. A leaf with one centre left
//! is labelled without reading its rows; the others are screened against the few that remain.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u16x16, u32x16};

use super::Euclidean;
use super::dense::{Dense, Doubt, record};
use super::tree::{CONTESTED, LEAF_PANELS, LEAF_ROWS, Segment, rows_at};
use crate::kernel::boxes::clear_winners;
use crate::kernel::{LANES, Lanes, set_bits, simd, with_columns};

/// Labels a segment's rows. Returns the pairs of a row and a centre that had to be screened.
pub fn descend(
    space: &Euclidean,
    dense: &Dense,
    segment: &mut Segment,
    labels: &mut [u32],
) -> usize {
    let spare_panel = vec![Lanes::default(); space.data.columns()];
    let doubts = Vec::new();
    let mut descent = Descent { space, dense, segment, labels, doubts, spare_panel, screened: 0 };
    simd!(space.kernel, simd => {
        with_columns!(space.data.columns(), columns => descent.run(simd, columns));
    });
    dense.recheck(&descent.doubts, descent.segment.first_row, descent.labels);
    descent.screened
}

struct Descent<'d> {
    space: &'d Euclidean<'d>,
    dense: &'d Dense<'d>,
    segment: &'d mut Segment,
    labels: &'d mut [u32],
    doubts: Vec<Doubt>,
    spare_panel: Vec<Lanes<f32>>,
    screened: usize,
}

impl Descent<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, columns: usize) {
        let (packed, all) = (&*self.dense.packed, self.dense.packed.all());
        let room = all.len().next_multiple_of(LANES);
        let (mut node_masks, mut leaf_masks) = (vec![0; room], vec![0; room]);
        let (mut for_node, mut for_leaf) = (vec![0; all.len()], vec![0; all.len()]);
        for node in 0..self.segment.leaves.len() {
            if node % LANES == 0 {
                self.segment.nodes[node / LANES].filter(
                    simd,
                    packed,
                    columns,
                    all,
                    &mut node_masks,
                );
            }
            let candidates = survivors(simd, all, &node_masks, node % LANES, &mut for_node);
            let filtered = self.segment.leaves[node].filter(
                simd,
                packed,
                columns,
                candidates,
                &mut leaf_masks,
            );
            let first = node * LANES;
            let present = (1 << (self.segment.leaf_count() - first).min(LANES)) - 1;
            let candidatesed = mask32x16::from_bitmask(simd, filtered.candidatesed.into());
            let owners = candidatesed.select(
                u32x16::splat(simd, CONTESTED),
                u32x16::load_array(simd, filtered.favourite),
            );
            let before = std::mem::replace(&mut self.segment.owners[node], owners.to_array());
            let won = owners.simd_ne(u32x16::load_array(simd, before)) & !candidatesed;
            for lane in set_bits(won.to_bitmask() & present) {
                self.give(first + lane, filtered.favourite[lane]);
            }
            for lane in set_bits(u64::from(filtered.candidatesed) & present) {
                let (leaf, reach) = (first + lane, filtered.reach[lane]);
                // Few candidates need no list, which saves a loop that is hard to predict.
                if candidates.len() <= LANES {
                    let alive = alive(simd, &leaf_masks, lane) & ((1 << candidates.len()) - 1);
                    let rivals = set_bits(alive).map(|at| candidates[at]);
                    if self.decide(simd, columns, leaf, rivals, reach) {
                        self.screened += LEAF_ROWS * alive.count_ones() as usize;
                        continue;
                    }
                }
                let rivals = survivors(simd, candidates, &leaf_masks, lane, &mut for_leaf);
                self.screened += LEAF_ROWS * rivals.len();
                if !self.decide(simd, columns, leaf, rivals.iter().copied(), reach) {
                    self.screen(simd, columns, leaf, rivals);
                }
            }
        }
    }

    #[inline(always)]
    fn give(&mut self, leaf: usize, owner: u32) {
        let sorted = self.segment.labels[leaf * LEAF_PANELS..].iter_mut();
        sorted.take(LEAF_PANELS).for_each(|labels| labels.fill(owner));
        for &row in self.segment.order[leaf * LEAF_ROWS..].iter().take(LEAF_ROWS) {
            self.labels[usize::from(row)] = owner;
        }
    }

    /// Labels a whole leaf from its stored panels, if no row of it is in doubt.
    #[inline(always)]
    fn decide<S: Simd>(
        &mut self,
        simd: S,
        columns: usize,
        leaf: usize,
        rivals: impl Iterator<Item = u32>,
        reach: f32,
    ) -> bool {
        let Segment { order, panels, labels, .. } = &mut *self.segment;
        let size = LEAF_PANELS * columns;
        let (Some(panels), Some(order)) = (
            panels.get(leaf * size..(leaf + 1) * size),
            order.as_chunks::<LEAF_ROWS>().0.get(leaf),
        ) else {
            return false;
        };
        let Some(winners) =
            clear_winners::<S, LEAF_PANELS>(simd, &self.dense.packed, panels, rivals, reach)
        else {
            return false;
        };
        let labels = &mut labels.as_chunks_mut::<LEAF_PANELS>().0[leaf];
        let mut changed = 0;
        for (slot, (winners, labels)) in winners.into_iter().zip(labels.iter_mut()).enumerate() {
            let differ = winners.simd_ne(u32x16::load_array_ref(simd, labels));
            changed |= differ.to_bitmask() << (slot * LANES);
            winners.store_array(labels);
        }
        for at in set_bits(changed) {
            self.labels[usize::from(order[at])] = labels.as_flattened()[at];
        }
        true
    }

    /// Labels any leaf, and notes the rows that are in doubt.
    #[inline(always)]
    fn screen<S: Simd>(&mut self, simd: S, columns: usize, leaf: usize, rivals: &[u32]) {
        let Segment { first_row, order, panels, labels, .. } = &mut *self.segment;
        let batches = order[leaf * LEAF_ROWS..].chunks(LANES).take(LEAF_ROWS / LANES);
        for (index, batch) in (leaf * LEAF_ROWS / LANES..).zip(batches) {
            let batch = &rows_at(*first_row, batch)[..batch.len()];
            let panel = if panels.is_empty() {
                self.space.gather(batch, &mut self.spare_panel);
                &self.spare_panel[..columns]
            } else {
                &panels[index * columns..][..columns]
            };
            let nearest = self.dense.packed.nearest(simd, panel, rivals);
            // A doubtful row is rechecked later, so its entry here must match no label.
            let certain = nearest.upper.simd_lt(nearest.lower);
            let same =
                nearest.label.simd_eq(u32x16::load_array_ref(simd, &labels[index])) & certain;
            if !same.all_true() {
                certain
                    .select(nearest.label, u32x16::splat(simd, CONTESTED))
                    .store_array(&mut labels[index]);
                record(&nearest, batch, *first_row, self.labels, &mut self.doubts);
            }
        }
    }
}

/// The candidates whose mask has the bit for one box.
#[inline(always)]
fn survivors<'s, S: Simd>(
    simd: S,
    candidates: &[u32],
    masks: &[u16],
    lane: usize,
    room: &'s mut [u32],
) -> &'s [u32] {
    let mut count = 0;
    for (candidates, masks) in candidates.chunks(LANES).zip(masks.chunks(LANES)) {
        for at in set_bits(alive(simd, masks, lane) & ((1 << candidates.len()) - 1)) {
            room[count] = candidates[at];
            count += 1;
        }
    }
    &room[..count]
}

/// A bit for each of the first [`LANES`] masks that has the bit for one box.
#[inline(always)]
fn alive<S: Simd>(simd: S, masks: &[u16], lane: usize) -> u64 {
    (u16x16::from_slice(simd, &masks[..LANES]) & (1 << lane)).simd_ne(0).to_bitmask()
}
