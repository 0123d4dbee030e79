//! What the moved rows of one stripe add to the sums of [`super::means`].

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8, u32x16};

use super::Euclidean;
use crate::kernel::shortlist::Shortlist;
use crate::kernel::{LANES, Points, Reader, Row, Scalar, memory, widen_four};

pub const UNCOUNTED: u32 = u32::MAX;
/// Moves are listed this many rows at a time, so that their rows can be fetched ahead.
const SCAN_ROWS: usize = 4096;
const AHEAD: usize = 12;

/// The rows that entered a cluster, or those that left it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Flow {
    pub weight: f64,
    /// The weighted squared distances to the anchor, in four parts that are added up last.
    squares: [f64; 4],
}

/// What one stripe of rows adds to the clusters that it touches.
pub struct Delta {
    /// Each cluster's position in `flows` and `sums`, if it has one.
    slots: Vec<u32>,
    flows: Vec<[Flow; 2]>,
    /// Each cluster's are padded to whole fours.
    sums: Vec<[f64; 4]>,
    pub moved: usize,
}

impl Flow {
    pub fn squares(&self) -> f64 {
        self.squares.iter().sum()
    }
}

impl Delta {
    /// What entered a cluster, what left it, and what that adds to its sums, if anything did.
    pub fn of(&self, cluster: usize, columns: usize) -> Option<(Flow, Flow, &[f64])> {
        let slot = self.slots[cluster] as usize;
        let &[entered, left] = self.flows.get(slot)?;
        let sums = &self.sums[slot * columns.div_ceil(4)..].as_flattened()[..columns];
        (entered.weight + left.weight > 0.0).then_some((entered, left, sums))
    }
}

/// The cluster whose sums include each row of a stripe.
pub enum Counted<'c> {
    Own(&'c mut [u32]),
    /// With the threads that count other clusters.
    Shared(&'c [u32]),
}

impl Counted<'_> {
    #[inline(always)]
    pub fn all(&self) -> &[u32] {
        match self {
            Self::Own(all) => all,
            Self::Shared(all) => all,
        }
    }
}

pub struct StripeSums<'t, R> {
    pub space: &'t Euclidean<'t>,
    pub rows: R,
    pub columns: usize,
    pub anchors: &'t Points,
    /// The clusters to count. Others are left to other threads.
    pub clusters: Range<u32>,
}

impl<R: Reader> StripeSums<'_, R> {
    /// Sums up the moves from `counted` to `labels`, and makes the two equal if it owns them.
    #[inline(always)]
    pub fn stripe<S: Simd>(
        &mut self,
        simd: S,
        first_row: usize,
        labels: &[u32],
        mut counted: Counted,
    ) -> Delta {
        let slots = vec![UNCOUNTED; self.anchors.len()];
        let mut delta = Delta { slots, flows: Vec::new(), sums: Vec::new(), moved: 0 };
        let mut list = Shortlist::new(SCAN_ROWS.min(labels.len()));
        let mut masks = [0; SCAN_ROWS / LANES];
        for (start, labels) in (0..).step_by(SCAN_ROWS).zip(labels.chunks(SCAN_ROWS)) {
            let (first_row, before) = (first_row + start, &counted.all()[start..][..labels.len()]);
            let moves = list.of(0, differences(simd, labels, before, &mut masks));
            moves.iter().take(AHEAD).for_each(|&at| self.rows.fetch(first_row + at as usize));
            self.make_room(&mut delta, moves, labels, before);
            self.count_moves(simd, &mut delta, first_row, moves, labels, before);
            let Counted::Own(counted) = &mut counted else { continue };
            let counted = &mut counted[start..][..labels.len()];
            if moves.len() > labels.len() / LANES {
                counted.copy_from_slice(labels);
            } else {
                moves.iter().for_each(|&at| counted[at as usize] = labels[at as usize]);
            }
        }
        delta
    }

    /// Gives a slot to each cluster that a move touches.
    #[inline(always)]
    fn make_room(&self, delta: &mut Delta, moves: &[u32], labels: &[u32], counted: &[u32]) {
        let (mut used, slots) = (delta.flows.len(), &mut delta.slots);
        let mut admit = |cluster: u32| {
            if self.clusters.contains(&cluster) && slots[cluster as usize] == UNCOUNTED {
                slots[cluster as usize] = used as u32;
                used += 1;
            }
        };
        // With many moves, it is quicker to give every cluster a slot.
        if moves.len() >= self.clusters.len() {
            self.clusters.clone().for_each(admit);
        } else {
            for &at in moves {
                admit(labels[at as usize]);
                admit(counted[at as usize]);
            }
        }
        delta.flows.resize(used, Default::default());
        let fours = used * self.columns.div_ceil(4);
        let added = fours - delta.sums.len();
        memory::reserve(&mut delta.sums, added);
        delta.sums.resize(fours, [0.0; 4]);
    }

    #[inline(always)]
    fn count_moves<S: Simd>(
        &mut self,
        simd: S,
        delta: &mut Delta,
        first_row: usize,
        moves: &[u32],
        labels: &[u32],
        counted: &[u32],
    ) {
        let (rows, data, columns) = (&mut self.rows, self.space.data, self.columns);
        let (anchors, factors) = (self.anchors.as_slice(), &self.space.units.factors[..columns]);
        let (slots, flows, sums) = (&delta.slots[..], &mut delta.flows[..], &mut delta.sums[..]);
        let (counted, fours, mut moved) = (&counted[..labels.len()], columns.div_ceil(4), 0);
        for (index, &at) in moves.iter().enumerate() {
            if let Some(&ahead) = moves.get(index + AHEAD) {
                rows.fetch(first_row + ahead as usize);
            }
            let (at, row) = (at as usize, rows.read(first_row + at as usize));
            let weight = data.weight(first_row + at);
            if weight == 0.0 {
                continue;
            }
            for (leaves, cluster) in [(false, labels[at] as usize), (true, counted[at] as usize)] {
                let Some(&slot) = slots.get(cluster) else { continue };
                let Some(flows) = flows.get_mut(slot as usize) else { continue };
                let sums = &mut sums[slot as usize * fours..][..fours];
                let anchor = &anchors[cluster * columns..][..columns];
                let signed = if leaves { -weight } else { weight };
                let squares = add_row(simd, sums, row, anchor, factors, signed) * weight;
                let flow = &mut flows[usize::from(leaves)];
                flow.weight += weight;
                (f64x4::load_array_ref(simd, &flow.squares) + squares)
                    .store_array(&mut flow.squares);
                moved += usize::from(!leaves);
            }
        }
        delta.moved += moved;
    }
}

/// Adds a multiple of a row's offset from the anchor to the sums. Returns the parts of its squared
/// distance.
#[inline(always)]
fn add_row<S: Simd, T: Scalar>(
    simd: S,
    sums: &mut [[f64; 4]],
    Row { values: row, scale }: Row<'_, T>,
    anchor: &[f64],
    factors: &[f64],
    times: f64,
) -> f64x4<S> {
    // Long rows go eight columns at a time, as far as that goes.
    let wide = if row.len() >= 32 { row.len() / 8 * 8 } else { 0 };
    let ((wide_sums, sums), mut squares) = (sums.split_at_mut(wide / 4), f64x4::splat(simd, -0.0));
    if wide > 0 {
        let mut parts = f64x8::splat(simd, 0.0);
        let columns = wide_sums
            .as_flattened_mut()
            .as_chunks_mut::<8>()
            .0
            .iter_mut()
            .zip(row.as_chunks::<8>().0);
        for ((sums, row), (anchor, factors)) in
            columns.zip(anchor.as_chunks().0.iter().zip(factors.as_chunks().0))
        {
            let offset = f64x8::from_fn(simd, |at| row[at].widen()) * scale
                - f64x8::load_array_ref(simd, anchor);
            (f64x8::load_array_ref(simd, sums) + offset * times).store_array(sums);
            let scaled = offset * f64x8::load_array_ref(simd, factors);
            parts += scaled * scaled;
        }
        let (low, high) = parts.split();
        squares = low + high;
    }
    let (row, anchor, factors) = (&row[wide..], &anchor[wide..], &factors[wide..]);
    let mut add = {
        #[inline(always)]
        |sums: &mut [f64; 4], row: &[T], anchor: &[f64], factors: &[f64]| {
            let offset = widen_four(simd, row) * scale - widen_four(simd, anchor);
            (f64x4::load_array_ref(simd, sums) + offset * times).store_array(sums);
            let scaled = offset * widen_four(simd, factors);
            squares += scaled * scaled;
        }
    };
    let ((row, row_tail), (anchor, anchor_tail)) = (row.as_chunks::<4>(), anchor.as_chunks::<4>());
    let (factors, factors_tail) = factors.as_chunks::<4>();
    for (((sums, row), anchor), factors) in sums.iter_mut().zip(row).zip(anchor).zip(factors) {
        add(sums, row, anchor, factors);
    }
    if let Some(sums) = sums.get_mut(row.len()) {
        add(sums, row_tail, anchor_tail, factors_tail);
    }
    squares
}

/// Marks the positions at which two labellings differ.
#[inline(always)]
fn differences<'m, S: Simd>(simd: S, a: &[u32], b: &[u32], masks: &'m mut [u16]) -> &'m [u16] {
    let masks = &mut masks[..a.len().div_ceil(LANES)];
    let ((a, a_tail), (b, b_tail)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    for ((a, b), mask) in a.iter().zip(b).zip(masks.iter_mut()) {
        let differ = u32x16::load_array_ref(simd, a).simd_ne(u32x16::load_array_ref(simd, b));
        *mask = differ.to_bitmask() as u16;
    }
    if let Some(mask) = masks.get_mut(a.len()) {
        *mask =
            a_tail.iter().zip(b_tail).rev().fold(0, |mask, (a, b)| mask << 1 | u16::from(a != b));
    }
    masks
}
