//! Choosing how to find nearest centres.

use super::Euclidean;
use super::codebook::{Codebook, Nearest};
use super::dense::Dense;
use super::groups::Groups;
use super::plan::Bounds;
use super::tree::Tree;
use crate::exec::block_rows;
use crate::geometry::Search;
use crate::geometry::hamerly::{Hamerly, Labeller};
use crate::kernel::{Points, memory};
use crate::{Exec, Result};

/// A tree that leaves more than this share of the pairs to screen loses to bounds.
const POOR_PRUNING: f64 = 0.25;
/// Fewer rows do not repay building a codebook.
const CODEBOOK_ROWS: usize = 768;

enum Strategy {
    Plain,
    Hamerly(Hamerly),
    Groups(Box<Groups>),
    Tree(Tree),
}

pub struct Adaptive<'g> {
    space: &'g Euclidean<'g>,
    strategy: Strategy,
    labels: Vec<u32>,
    calls: usize,
}

impl<'g> Adaptive<'g> {
    pub fn new(space: &'g Euclidean<'g>, exec: &Exec) -> Result<Self> {
        let strategy = match space.plan.tree {
            Some(copied_rows) => Strategy::Tree(Tree::new(space, copied_rows, exec)?),
            None => bounded(space),
        };
        Ok(Self { space, strategy, labels: memory::zeros(space.data.rows()), calls: 0 })
    }
}

fn bounded(space: &Euclidean) -> Strategy {
    match space.plan.bounds {
        Bounds::None => Strategy::Plain,
        Bounds::Hamerly => Strategy::Hamerly(Hamerly::new(space.data.rows())),
        Bounds::Groups(most) => Strategy::Groups(Box::new(Groups::new(most))),
    }
}

impl Search for Adaptive<'_> {
    fn assign(&mut self, centers: &Points, exec: &Exec) -> Result<()> {
        let Self { space, labels, .. } = self;
        self.calls += 1;
        match &mut self.strategy {
            _ if self.calls <= space.plan.unbounded => assign_plainly(space, centers, labels, exec),
            Strategy::Plain => assign_plainly(space, centers, labels, exec),
            Strategy::Hamerly(hamerly) => {
                let mut dense = Dense::new(space, centers);
                dense.panel_cache = space.panel_cache(exec)?;
                hamerly.assign(&dense, centers, labels, exec)
            }
            Strategy::Groups(groups) => groups.assign(space, centers, labels, exec),
            Strategy::Tree(tree) => {
                if tree.assign(space, centers, labels, exec)? > POOR_PRUNING {
                    self.strategy = bounded(space);
                }
                Ok(())
            }
        }
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }

    fn into_labels(self: Box<Self>) -> Vec<u32> {
        self.labels
    }
}

fn assign_plainly(
    space: &Euclidean,
    centers: &Points,
    labels: &mut [u32],
    exec: &Exec,
) -> Result<()> {
    if labels.len() >= CODEBOOK_ROWS && Codebook::pays(centers.len(), centers.columns()) {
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
