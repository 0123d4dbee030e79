//! Ruling centres out by their sketches; see [`crate::kernel::projection`].
//!
//! The centres are sorted into groups of like sketches. A row first meets the group nearest its own
//! sketch, which bounds its distance. It then meets another group only if the box around that
//! group's sketches is within reach, and a panel of it only if one of the panel's sketches is.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::Saving;
use super::candidates::Candidates;
use crate::exec::{self, cost_work};
use crate::kernel::codes::{Codes, Panel};
use crate::kernel::least::Least;
use crate::kernel::normalizer::Normalizer;
use crate::kernel::projection::{self, AXES, Projection, Sketch, reach};
use crate::kernel::shortlist::{Shortlist, trim};
use crate::kernel::{LANES, Lanes, Points, Row, set_bits, simd};
use crate::{Exec, Result};

const GROUP_PANELS: usize = 4;
const GROUP: usize = GROUP_PANELS * LANES;
/// With fewer centres, or a smaller share of their spread along the axes, pruning cannot pay.
const LEAST_CENTERS: usize = 8 * GROUP;
const LEAST_SHARE: f64 = 0.5;
/// Up to this many columns, a panel costs little more than its sketches.
const FEW_COLUMNS: usize = 2 * LANES;

pub struct Sketches {
    projection: Projection,
    /// The centres' sketches, in the order of the codebook's panels.
    panels: Vec<Panel>,
    /// The least and the largest sketch of each group, and the groups' means.
    boxes: Vec<[Sketch; 2]>,
    middles: Vec<Panel>,
    count: usize,
}

/// A block's codes stay in the second-level cache while every group passes over them.
pub fn block_rows(columns: usize) -> usize {
    ((1 << 18) / columns).clamp(128, 1024)
}

impl Sketches {
    pub fn new(
        centers: &Points,
        codes: &Codes,
        normalizer: &Normalizer,
        exec: &Exec,
    ) -> Result<Option<Self>> {
        let (kernel, count, columns) = (exec.kernel(), centers.len(), centers.columns());
        if count < LEAST_CENTERS
            || columns > projection::MAX_COLUMNS
            || !kernel.uses(crate::kernel::Screen::Pruned)
        {
            return Ok(None);
        }
        let (projection, share) =
            simd!(kernel, simd => Projection::of(simd, codes, count, columns));
        if share < LEAST_SHARE {
            return Ok(None);
        }
        let (mut sketches, work) = (vec![[0.0; LANES]; count], 4 * cost_work(columns));
        let size = exec::block_rows(count, work);
        exec.map(count * work, sketches.chunks_mut(size).enumerate(), |(block, sketches)| {
            let mut placed = vec![0.0; columns];
            simd!(kernel, simd => for (center, sketch) in (block * size..).zip(sketches) {
                normalizer.place(Row::of(&centers[center]), &mut placed);
                *sketch = projection.sketch(simd, &placed);
            });
        })?;
        let mut order = Vec::from_iter(0..count as u32);
        sort_by_widest(&mut order, &sketches);
        let boxes = order.chunks(GROUP).map(|group| bounds(group, &sketches)).collect();
        let means = Vec::from_iter(order.chunks(GROUP).map(|group| mean(group, &sketches)));
        let pack = |sketches: &[Sketch], order: &[u32]| {
            let mut codes = Codes::zeros(sketches.len(), LANES);
            let mut writer = codes.writer();
            simd!(kernel, simd => for (at, sketch) in sketches.iter().enumerate() {
                writer.write_placed(simd, at, sketch);
            });
            order.chunks(LANES).map(|ids| Panel::new(&codes, ids, LANES)).collect()
        };
        let middles = pack(&means, &Vec::from_iter(0..means.len() as u32));
        Ok(Some(Self { projection, panels: pack(&sketches, &order), boxes, middles, count }))
    }

    /// The centres, panel by panel.
    pub fn order(&self) -> Vec<u32> {
        self.panels.iter().flat_map(Panel::ids).copied().take(self.count).collect()
    }
}

/// Halves the centres across the coordinate in which they vary most, down to groups and panels.
fn sort_by_widest(ids: &mut [u32], sketches: &[Sketch]) {
    if ids.len() <= LANES {
        return;
    }
    let (middle, mut spreads) = (mean(ids, sketches), [0.0; LANES]);
    for sketch in ids.iter().map(|&id| sketches[id as usize]) {
        spreads = std::array::from_fn(|at| spreads[at] + (sketch[at] - middle[at]).abs());
    }
    let widest = (0..LANES).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0);
    let half = (ids.len() / 2).next_multiple_of(if ids.len() > GROUP { GROUP } else { LANES });
    let value = |id: &u32| sketches[*id as usize][widest];
    ids.select_nth_unstable_by(half, |a, b| value(a).total_cmp(&value(b)));
    let (low, high) = ids.split_at_mut(half);
    sort_by_widest(low, sketches);
    sort_by_widest(high, sketches);
}

fn mean(ids: &[u32], sketches: &[Sketch]) -> Sketch {
    let add =
        |sums: Sketch, &id: &u32| std::array::from_fn(|at| sums[at] + sketches[id as usize][at]);
    ids.iter().fold([0.0; LANES], add).map(|sum| sum / ids.len() as f32)
}

fn bounds(ids: &[u32], sketches: &[Sketch]) -> [Sketch; 2] {
    [f32::min as fn(f32, f32) -> f32, f32::max].map(|pick| {
        let all = ids.iter().map(|&id| sketches[id as usize]);
        all.reduce(|a, b| std::array::from_fn(|at| pick(a[at], b[at]))).unwrap_or_default()
    })
}

pub fn search(candidates: &mut Candidates, sketches: &Sketches, saving: &Saving) {
    let (kernel, rows, columns) =
        (candidates.space.kernel, candidates.rows(), candidates.columns());
    let mut block = simd!(kernel, simd => Block::new(simd, candidates, sketches));
    let homes = simd!(kernel, simd => block.homes(simd));
    let mut by_home = Vec::from_iter(0..rows as u32);
    by_home.sort_unstable_by_key(|&row| homes[row as usize]);
    for rows in by_home.chunk_by(|&a, &b| homes[a as usize] == homes[b as usize]) {
        block.panels_of(homes[rows[0] as usize] as usize).for_each(|panel| block.meet(panel, rows));
    }
    let (mut near, mut nearer) = (Shortlist::new(rows), vec![0; rows]);
    let (mut masks, mut sketch_pairs) = (vec![0; rows.div_ceil(LANES)], 0);
    for group in 0..sketches.boxes.len() {
        let near = simd!(kernel, simd => {
            block.mark_within_reach(simd, group, &homes, &mut masks);
            near.of(0, &masks)
        });
        for panel in block.panels_of(group).filter(|_| !near.is_empty()) {
            if columns <= FEW_COLUMNS {
                block.meet(panel, near);
            } else {
                let count = simd!(kernel, simd => block.sift(simd, panel, near, &mut nearer));
                sketch_pairs += near.len();
                block.meet(panel, &nearer[..count]);
            }
        }
    }
    let spent =
        block.pairs * (10 + columns / 4) + 10 * sketch_pairs + 2 * rows * sketches.boxes.len();
    // Where sketches prune at all, 8 bits rule few centres out, so the flat route counts as 16
    // bits.
    saving.add(
        rows * sketches.panels.len() * candidates.book.panel_cycles(columns).max(columns / 4),
        spent,
    );
}

struct Block<'b, 'c> {
    candidates: &'b mut Candidates<'c>,
    sketches: &'b Sketches,
    codes: Codes,
    /// The rows' sketches: as codes, and for each [`LANES`] rows side by side.
    sketch_codes: Codes,
    transposed: Vec<[Lanes<f32>; LANES]>,
    /// How far a rival's sketch can be from each row's: squared, and as the ceiling of an
    /// estimate.
    squared_reaches: Vec<f32>,
    ceilings: Vec<f32>,
    /// The rows that a panel may interest, with their estimates.
    hits: Vec<(u32, Lanes<f32>)>,
    /// The pairs of a row and a panel that have met.
    pairs: usize,
}

impl<'b, 'c> Block<'b, 'c> {
    #[inline(always)]
    fn new<S: Simd>(simd: S, candidates: &'b mut Candidates<'c>, sketches: &'b Sketches) -> Self {
        let rows = candidates.rows();
        let mut sketch_codes = Codes::zeros(rows, LANES);
        let mut transposed = vec![[Lanes::default(); LANES]; rows.div_ceil(LANES)];
        let mut writer = sketch_codes.writer();
        let codes = candidates.encode(
            simd,
            #[inline(always)]
            |row, placed| {
                let sketch = sketches.projection.sketch(simd, placed);
                writer.write_placed(simd, row, &sketch);
                for (lanes, value) in transposed[row / LANES].iter_mut().zip(sketch) {
                    lanes.0[row % LANES] = value;
                }
            },
        );
        let squared_reaches = vec![f32::INFINITY; rows.next_multiple_of(LANES)];
        let (ceilings, hits) = (vec![f32::MAX; rows], vec![Default::default(); rows + 1]);
        Self {
            candidates,
            sketches,
            codes,
            sketch_codes,
            transposed,
            squared_reaches,
            ceilings,
            hits,
            pairs: 0,
        }
    }

    fn panels_of(&self, group: usize) -> std::ops::Range<usize> {
        group * GROUP_PANELS..self.sketches.panels.len().min((group + 1) * GROUP_PANELS)
    }

    /// For each row, the group whose mea sketch is nearest. They are padded to whole vectors.
    #[inline(always)]
    fn homes<S: Simd>(&self, simd: S) -> Vec<u32> {
        let rows = Vec::from_iter(0..self.candidates.rows() as u32);
        let mut best = vec![Least::new(simd); rows.len()];
        for panel in &self.sketches.middles {
            self.sketch_codes.sweep(
                simd,
                &rows,
                panel,
                #[inline(always)]
                |row, found| best[row].take(found, panel.ids()),
            );
        }
        let mut homes = vec![0; rows.len().next_multiple_of(LANES)];
        for (home, best) in homes.iter_mut().zip(best) {
            *home = best.finish().1;
        }
        homes
    }

    /// Marks the rows that can reach a group's box, and have not met the group yet.
    #[inline(always)]
    fn mark_within_reach<S: Simd>(&self, simd: S, group: usize, homes: &[u32], masks: &mut [u16]) {
        let [least, largest] = &self.sketches.boxes[group];
        let axes = self.candidates.columns().min(AXES / 2);
        let rows =
            self.transposed.iter().zip(self.squared_reaches.as_chunks().0).zip(homes.as_chunks().0);
        for (mask, ((sketches, reaches), homes)) in masks.iter_mut().zip(rows) {
            let mut square = f32x16::splat(simd, 0.0);
            // The last axes hold little, and a box seldom bounds them.
            for at in (0..axes).chain([AXES]) {
                let values = sketches[at].load(simd);
                let beyond = values - values.max(least[at]).min(largest[at]);
                square = beyond.mul_add(beyond, square);
            }
            let is_new = u32x16::load_array_ref(simd, homes).simd_ne(group as u32);
            *mask = (square.simd_le(f32x16::load_array_ref(simd, reaches)) & is_new).to_bitmask()
                as u16;
        }
        trim(masks, self.candidates.rows());
    }

    /// Lists those of `rows` that can reach one of a panel's sketches, and returns their number.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, panel: usize, rows: &[u32], kept: &mut [u32]) -> usize {
        let mut count = 0;
        self.sketch_codes.sweep(
            simd,
            rows,
            &self.sketches.panels[panel],
            #[inline(always)]
            |row, found| {
                kept[count] = row as u32;
                count += usize::from(found.simd_le(self.ceilings[row]).any_true());
            },
        );
        count
    }

    /// Offers a panel's centres to these rows.
    #[inline(never)]
    fn meet(&mut self, panel: usize, rows: &[u32]) {
        let Self { candidates, codes, hits, .. } = self;
        let (panel, mut count) = (&candidates.book.panels[panel], 0);
        self.pairs += rows.len();
        simd!(candidates.space.kernel, simd => {
            codes.sweep(simd, rows, panel, #[inline(always)] |row, floors| {
                hits[count].0 = row as u32;
                floors.store_array(&mut hits[count].1.0);
                count += usize::from(floors.simd_le(candidates.ceilings[row]).any_true());
            });
            for (row, floors) in &hits[..count] {
                let (row, all) = (*row as usize, floors.load(simd));
                let scale = codes.scale(row);
                // The lowest goes first, as it may rule the others out.
                let lowest = all.simd_eq(all.reduce_min()).to_bitmask();
                for lane in set_bits(lowest) {
                    candidates.offer(row, scale, panel.ids()[lane], floors.0[lane]);
                }
                for lane in set_bits(all.simd_le(candidates.ceilings[row]).to_bitmask() & !lowest) {
                    candidates.offer(row, scale, panel.ids()[lane], floors.0[lane]);
                }
                let reach = reach(candidates.upper(row), scale.norm);
                let sketches = &self.sketch_codes;
                self.squared_reaches[row] = reach * reach;
                self.ceilings[row] = sketches.error.ceiling(reach, sketches.scale(row));
            }
        });
    }
}
