//! Marking the rows that a few candidate centres may serve better than their own.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::Euclidean;
use super::grouping::Grouping;
use crate::geometry::RUN;
use crate::kernel::codes::Codes;
use crate::kernel::panel_cache::PanelCache;
use crate::kernel::tile::Packed;
use crate::kernel::{LANES, Lanes, Points, ROUNDOFF, set_bits, simd, with_columns};
use crate::{Exec, Result};

enum Screen<'s> {
    Tiles(Packed, Option<&'s PanelCache>),
    Codes(Box<Grouping>, &'s Codes),
}

/// See [`crate::geometry::Geometry::challenge`].
pub fn mark(
    space: &Euclidean,
    candidates: &Points,
    costs: &[f64],
    marks: &mut [u64],
    exec: &Exec,
) -> Result<()> {
    let screen = if space.plan.coded() {
        let codes = space.codes(exec)?;
        let row_norm = codes.typical_norm(costs.len());
        Screen::Codes(Box::new(Grouping::new(space, candidates, row_norm, 1, exec)?), codes)
    } else {
        Screen::Tiles(Packed::new(&space.normalizer, candidates), space.panel_cache(exec)?)
    };
    let (count, columns) = (candidates.len(), candidates.columns());
    let row_work = (count + 8) * (columns + 4);
    // A block's codes stay in the second-level cache while each panel passes over them.
    let size =
        exec.block_rows(costs.len(), row_work).min((1 << 16) / columns + 1).next_multiple_of(RUN);
    let blocks = costs.chunks(size).zip(marks.chunks_mut(size / RUN * count)).enumerate();
    exec.map(costs.len() * row_work, blocks, |(block, (costs, marks))| {
        marks.fill(0);
        let ids: Vec<u32> = (0..costs.len()).map(|at| (block * size + at) as u32).collect();
        let mut limits = vec![0.0; costs.len().next_multiple_of(LANES)];
        simd!(space.kernel, simd => {
            for (limit, &cost) in limits.iter_mut().zip(costs) {
                *limit = space.normalizer.squared_above(cost);
            }
            let mut block = Block { ids: &ids, limits: &mut limits, marks, count };
            match &screen {
                Screen::Tiles(packed, panel_cache) => {
                    with_columns!(columns, columns => {
                        block.by_tiles(simd, space, packed, *panel_cache, columns);
                    });
                }
                Screen::Codes(grouping, codes) => block.by_codes(simd, grouping, codes),
            }
        });
    })?;
    Ok(())
}

struct Block<'b> {
    /// Consecutive rows.
    ids: &'b [u32],
    /// Their costs in the normalizer's units, padded to whole vectors.
    limits: &'b mut [f32],
    marks: &'b mut [u64],
    count: usize,
}

impl Block<'_> {
    #[inline(always)]
    fn by_tiles<S: Simd>(
        &mut self,
        simd: S,
        space: &Euclidean,
        packed: &Packed,
        panel_cache: Option<&PanelCache>,
        columns: usize,
    ) {
        let mut panel = vec![Lanes::default(); columns];
        let batches = self.ids.chunks(LANES).zip(self.limits.as_chunks().0);
        for (at, (batch, limits)) in (0..).step_by(LANES).zip(batches) {
            let mut limits = f32x16::load_array_ref(simd, limits);
            if let Some(panel_cache) = panel_cache {
                let reach = limits.sqrt()
                    + panel_cache.unpack(simd, batch[0] as usize / LANES, &mut panel[..columns]);
                limits = reach * reach * (1.0 + 8.0 * ROUNDOFF);
            } else {
                space.gather(batch, &mut panel);
            }
            let (marks, filled) =
                (&mut self.marks[at / RUN * self.count..], (1 << batch.len()) - 1);
            packed.within(
                simd,
                &panel[..columns],
                limits,
                #[inline(always)]
                |candidate, lanes| {
                    marks[candidate] |= (lanes & filled) << (at % RUN);
                },
            );
        }
    }

    #[inline(always)]
    fn by_codes<S: Simd>(&mut self, simd: S, candidates: &Grouping, codes: &Codes) {
        let first = self.ids[0] as usize;
        codes.ceilings(candidates.codes().error, first, self.limits);
        let mut hits = vec![0; self.ids.len()];
        for panel in candidates.panels() {
            codes.sweep(
                simd,
                self.ids,
                panel,
                #[inline(always)]
                |row, estimates| {
                    hits[row - first] =
                        estimates.simd_le(self.limits[row - first]).to_bitmask() as u16;
                },
            );
            for (at, &lanes) in hits.iter().enumerate() {
                for lane in set_bits(lanes.into()) {
                    self.marks[at / RUN * self.count + panel.ids()[lane] as usize] |=
                        1 << (at % RUN);
                }
            }
        }
    }
}
