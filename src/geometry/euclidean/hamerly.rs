//! Iterations that skip the rows whose [margins](crate::geometry::margins) still hold.

use super::Euclidean;
use super::dense::Dense;
use crate::exec::block_rows;
use crate::geometry::margins::{expire, losses};
use crate::kernel::shortlist::{Shortlist, trim};
use crate::kernel::{LANES, Points, memory, simd};
use crate::{Exec, Result};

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

    pub fn assign(
        &mut self,
        space: &Euclidean,
        centers: &Points,
        labels: &mut [u32],
        exec: &Exec,
    ) -> Result<()> {
        let (dense, panel_cache) = (Dense::new(space, centers), space.panel_cache(exec)?);
        let before = self.centers.take().filter(|before| before.len() == centers.len());
        let losses = before.map(|before| losses(&space.drifts(&before, centers)));
        let size = block_rows(labels.len(), dense.row_work());
        let work = labels.len() * dense.row_work() / 2;
        let blocks = labels.chunks_mut(size).zip(self.margins.chunks_mut(size)).enumerate();
        exec.map(work, blocks, |(block, (labels, margins))| {
            let mut masks = vec![u16::MAX; labels.len().div_ceil(LANES)];
            let mut list = Shortlist::new(labels.len());
            if let Some(losses) = &losses {
                simd!(space.kernel, simd => expire(simd, labels, margins, losses, &mut masks));
            }
            if let Some(panel_cache) = panel_cache
                && whole_panels_pay(&masks, centers)
            {
                dense.label_cached(panel_cache, block * size, &mut masks, labels, margins);
            }
            trim(&mut masks, labels.len());
            let ids = simd!(space.kernel, _simd => list.of(block * size, &masks));
            dense.label(block * size, ids, labels, Some(margins));
        })?;
        self.centers = Some(centers.clone());
        Ok(())
    }
}

/// Whether to screen every panel that holds a marked row, rather than gather the marked rows.
fn whole_panels_pay(masks: &[u16], centers: &Points) -> bool {
    let (clusters, columns) = (centers.len(), centers.columns());
    let tile = (clusters + 2) * (columns + 6);
    let gather = 400 + 32 * columns;
    let panels = masks.iter().filter(|&&mask| mask != 0).count();
    let rows: usize = masks.iter().map(|mask| mask.count_ones() as usize).sum();
    panels * LANES * tile <= rows * (tile + gather)
}
