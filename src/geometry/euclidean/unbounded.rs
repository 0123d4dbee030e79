//! Labelling that keeps nothing for a row but its label.

use super::Euclidean;
use super::codebook::{Codebook, Nearest};
use super::dense::Dense;
use crate::exec::block_rows;
use crate::geometry::hamerly::Labeller;
use crate::kernel::{Points, Screen};
use crate::{Exec, Result};

/// Fewer rows do not repay building a codebook.
const CODEBOOK_ROWS: usize = 768;

#[derive(Default)]
pub struct Unbounded {
    /// The centres of the last call, whose labels need not be found again.
    before: Option<Points>,
    pub labellings: usize,
}

impl Unbounded {
    pub fn assign(
        &mut self,
        space: &Euclidean,
        centers: &Points,
        labels: &mut [u32],
        exec: &Exec,
    ) -> Result<()> {
        if self.before.take().as_ref() != Some(centers) {
            self.labellings += 1;
            label(space, centers, labels, exec)?;
        }
        self.before = takes_codebook(space, centers).then(|| centers.clone());
        Ok(())
    }
}

fn takes_codebook(space: &Euclidean, centers: &Points) -> bool {
    space.kernel.uses(Screen::Codebook)
        && space.data.rows() >= CODEBOOK_ROWS
        && Codebook::pays(centers.len(), centers.columns())
}

fn label(space: &Euclidean, centers: &Points, labels: &mut [u32], exec: &Exec) -> Result<()> {
    if takes_codebook(space, centers) {
        let nearest = Nearest { count: 1, labels, costs: &mut [] };
        return Codebook::new(space, centers, exec)?.search(space, centers, nearest, exec);
    }
    let dense = Dense::new(space, centers);
    let size = block_rows(labels.len(), dense.row_work());
    let work = labels.len() * dense.row_work();
    exec.map(work, labels.chunks_mut(size).enumerate(), |(block, labels)| {
        let first = block * size;
        let ids: Vec<u32> = (first as u32..(first + labels.len()) as u32).collect();
        dense.label_rows(first, &ids, labels, None);
    })?;
    Ok(())
}
