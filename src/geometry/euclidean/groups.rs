//! A bound for each row and group of centres (Ding et al., "Yinyang k-means", 2015), over the
//! 16-bit screen.
//!
//! A row keeps an upper bound on the distance to its own centre, and for each group a lower bound
//! on the distance to the group's other centres. Only where these cross is the group's panel
//! screened, and the rows for which they do are compacted into whole tiles.

use std::sync::atomic::{AtomicIsize, Ordering};

use super::Euclidean;
use super::grouping::Grouping;
use super::yinyang::{Block, Counts};
use crate::exec::block_rows;
use crate::kernel::coarse::CoarseRows;
use crate::kernel::{LANES, Points, simd};
use crate::{Exec, Result};

/// A block's codes stay in the second-level cache while every group passes over them.
const BLOCK_BYTES: usize = 192 << 10;

pub struct Groups {
    max_groups: usize,
    /// For each block, the rows' upper bounds, any profiles, then lower bounds group by group.
    bounds: Vec<f32>,
    /// The centres for which the bounds hold.
    grouping: Option<Grouping>,
}

impl Groups {
    pub fn new(max_groups: usize) -> Self {
        Self { max_groups, bounds: Vec::new(), grouping: None }
    }

    pub fn assign(
        &mut self,
        space: &Euclidean,
        centers: &Points,
        labels: &mut [u32],
        exec: &Exec,
    ) -> Result<()> {
        let codes = space.plan.coded().then(|| space.codes(exec)).transpose()?;
        let few = labels.len().min(256);
        let row_norm = match codes {
            Some(codes) => codes.typical_norm(labels.len()),
            None => space.codes_of(0, few).typical_norm(few),
        };
        let (mut grouping, drifts) = match self.grouping.take() {
            Some(mut grouping) if grouping.centers().len() == centers.len() => {
                let drifts = grouping.follow(space, centers, row_norm, exec)?;
                (grouping, Some(drifts))
            }
            _ => (Grouping::new(space, centers, row_norm, self.max_groups, exec)?, None),
        };
        let (rows, columns, groups) = (labels.len(), centers.columns(), grouping.groups());
        let coarse = space.plan.uses_coarse(space.kernel);
        if coarse {
            grouping.keep_coarse(exec)?;
        }
        let row_bytes = if coarse { columns } else { 2 * columns } + 4 * groups;
        let size = (BLOCK_BYTES / row_bytes).clamp(64, 1024);
        let size = size.min(block_rows(rows, centers.len() * columns / 8)).next_multiple_of(LANES);
        let length = rows.next_multiple_of(size) * grouping.values_per_row();
        if self.bounds.len() != length {
            // The old bounds go before the new ones come.
            self.bounds = Vec::new();
            self.bounds = exec.zeros(length);
        }

        let work = rows * (centers.len() + 2 * LANES) * (columns + 16) / 4;
        let blocks =
            labels.chunks_mut(size).zip(self.bounds.chunks_mut(size * grouping.values_per_row()));
        // What the 8-bit screen has saved so far. Blocks leave it out once it has cost more.
        let saved = AtomicIsize::new(0);
        exec.map(work, blocks.enumerate(), |(block, (labels, bounds))| {
            let recoded;
            let (codes, first, skipped) = match codes {
                Some(codes) => (codes, block * size, 0),
                None => {
                    recoded = space.codes_of(block * size, labels.len());
                    (&recoded, 0, block * size)
                }
            };
            let coarse = (coarse && saved.load(Ordering::Relaxed) >= 0)
                .then(|| CoarseRows::new(first, labels.len(), columns));
            let with_coarse = coarse.is_some();
            let mut block = Block::new(space, codes, &grouping, first, skipped, labels, bounds);
            simd!(space.kernel, simd => block.assign(simd, drifts.as_deref(), coarse));
            if with_coarse {
                saved.fetch_add(coarse_saving(block.counts, columns), Ordering::Relaxed);
            }
        })?;
        self.grouping = Some(grouping);
        Ok(())
    }
}

/// Roughly the cycles that the 8-bit screen saved on panels, less those that it added.
fn coarse_saving(counts: Counts, columns: usize) -> isize {
    let added = counts.reestimated * (40 + columns / 8) + counts.active * (100 + columns / 2);
    (counts.screened * columns / 3) as isize - added as isize
}
