//! Every row against every centre, in 8 bits where that pays and otherwise in 16.
//!
//! The floors for a stretch of centres are stored first and judged afterwards, lowest first. So the
//! tiles run without a branch, and few centres are looked at twice.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::Saving;
use super::candidates::Candidates;
use crate::kernel::coarse::CoarseRows;
use crate::kernel::codes::{Codes, Panel};
use crate::kernel::{LANES, Lanes, memory, set_bits, simd};

pub const BLOCK_ROWS: usize = 96;
/// The panels in a stretch. A block's floors for them stay in the second-level cache.
const STRETCH: usize = 32;

pub fn search(candidates: &mut Candidates, by_bytes: &Saving) {
    let (book, rows, columns) = (candidates.book, candidates.rows(), candidates.columns());
    let kernel = candidates.space.kernel;
    let codes = simd!(kernel, simd => candidates.encode(simd, |_, _| ()));
    let mut bytes = (!book.coarse.is_empty() && by_bytes.pays()).then(|| {
        let mut bytes = CoarseRows::new(0, rows, columns);
        simd!(kernel, simd => for row in 0..rows {
            bytes.quantise(simd, &codes, row);
        });
        bytes
    });
    let ids = Vec::from_iter(0..rows as u32);
    // The odd vector spreads the rows over the cache's sets.
    let pitch = STRETCH.min(book.panels.len()) | 1;
    let mut floors: Vec<Lanes<f32>> = memory::zeros(rows * pitch);
    for (start, panels) in (0..).step_by(STRETCH).zip(book.panels.chunks(STRETCH)) {
        match &bytes {
            Some(bytes) => simd!(kernel, simd => {
                let panels = &book.coarse[start..][..panels.len()];
                bytes.sweep_all(simd, &ids, panels, #[inline(always)] |row, at, found| {
                    found.store_array(&mut floors[row * pitch + at].0);
                });
            }),
            None => simd!(kernel, simd => for (at, panel) in panels.iter().enumerate() {
                codes.sweep(simd, &ids, panel, #[inline(always)] |row, found| {
                    found.store_array(&mut floors[row * pitch + at].0);
                });
            }),
        }
        let mut judge =
            Judge { candidates, codes: &codes, panels, is_coarse: bytes.is_some(), offers: 0 };
        simd!(kernel, simd => for (row, floors) in floors.chunks(pitch).enumerate() {
            judge.row(simd, row, &floors[..panels.len()]);
        });
        // The first stretch also pays for finding a bound at all.
        if start > 0 && bytes.is_some() {
            by_bytes.add(rows * panels.len() * columns / 8, judge.offers * (40 + columns / 8));
            bytes = bytes.filter(|_| by_bytes.pays());
        }
    }
}

struct Judge<'j, 'c> {
    candidates: &'j mut Candidates<'c>,
    codes: &'j Codes,
    panels: &'j [Panel],
    /// Whether the floors are 8-bit ones, so that a centre must be estimated before it is offered.
    is_coarse: bool,
    offers: usize,
}

impl Judge<'_, '_> {
    #[inline(always)]
    fn row<S: Simd>(&mut self, simd: S, row: usize, floors: &[Lanes<f32>]) {
        let mut lowest = f32x16::splat(simd, f32::INFINITY);
        for floors in floors {
            lowest = lowest.min(floors.load(simd));
        }
        let mut likely = lowest.reduce_min();
        if likely > self.candidates.ceilings[row] {
            return;
        }
        if self.candidates.count() > 1 && self.candidates.ceilings[row] == f32::MAX {
            let (mut lanes, rank) = (lowest.to_array(), self.candidates.count().min(LANES) - 1);
            likely = lanes.select_nth_unstable_by(rank, f32::total_cmp).1.min(f32::MAX);
        }
        self.offer(simd, row, floors, f32::NEG_INFINITY, likely);
        if likely < self.candidates.ceilings[row] {
            self.offer(simd, row, floors, likely, self.candidates.ceilings[row]);
        }
    }

    /// Offers the centres whose floors are above `low`, and `high` at most.
    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, row: usize, floors: &[Lanes<f32>], low: f32, high: f32) {
        let (mut masks, centers) = ([0_u16; STRETCH], &self.candidates.book.codes);
        for (mask, floors) in masks.iter_mut().zip(floors) {
            *mask = (floors.load(simd).simd_gt(low) & floors.load(simd).simd_le(high)).to_bitmask()
                as u16;
        }
        for (word, masks) in masks.as_chunks::<4>().0.iter().enumerate() {
            let bits = u64::from(masks[0])
                | u64::from(masks[1]) << 16
                | u64::from(masks[2]) << 32
                | u64::from(masks[3]) << 48;
            for bit in set_bits(bits) {
                let (at, lane) = (4 * word + bit / LANES, bit % LANES);
                let (center, mut floor) = (self.panels[at].ids()[lane], floors[at].0[lane]);
                if self.is_coarse && floor <= self.candidates.ceilings[row] {
                    floor = self.codes.estimate(simd, row, centers, center as usize);
                    self.offers += 1;
                }
                self.candidates.offer(row, self.codes.scale(row), center, floor);
            }
        }
    }
}
