//! Choosing how to find nearest centres.

use super::Euclidean;
use super::dense::Dense;
use super::few_centers::FewCenters;
use super::groups::Groups;
use super::plan::Bounds;
use super::tree::Tree;
use super::unbounded::Unbounded;
use crate::geometry::Search;
use crate::geometry::hamerly::Hamerly;
use crate::kernel::{Points, memory};
use crate::{Exec, Result};

/// A tree that leaves more than this share of the pairs to screen loses to bounds.
const POOR_PRUNING: f64 = 0.25;

enum Strategy {
    Plain,
    Hamerly(Hamerly),
    Groups(Box<Groups>),
    Tree(Tree),
}

/// A strategy, and what it keeps from one iteration to the next.
pub struct Labelling {
    strategy: Strategy,
    unbounded: Unbounded,
}

pub struct Adaptive<'g> {
    space: &'g Euclidean<'g>,
    labelling: Labelling,
    labels: Vec<u32>,
}

impl<'g> Adaptive<'g> {
    pub fn new(space: &'g Euclidean<'g>, exec: &Exec) -> Result<Self> {
        let labelling = Labelling::new(space, exec)?;
        Ok(Self { space, labelling, labels: memory::zeros(space.data.rows()) })
    }
}

fn bounded(space: &Euclidean) -> Strategy {
    match space.plan.bounds {
        Bounds::None => Strategy::Plain,
        Bounds::Hamerly | Bounds::FewCenters => Strategy::Hamerly(Hamerly::new(space.data.rows())),
        Bounds::Groups(most) => Strategy::Groups(Box::new(Groups::new(most))),
    }
}

impl Labelling {
    pub fn new(space: &Euclidean, exec: &Exec) -> Result<Self> {
        let strategy = match space.plan.tree {
            Some(copied_rows) => Strategy::Tree(Tree::new(space, copied_rows, exec)?),
            None => bounded(space),
        };
        Ok(Self { strategy, unbounded: Unbounded::default() })
    }

    pub fn assign(
        &mut self,
        space: &Euclidean,
        centers: &Points,
        labels: &mut [u32],
        exec: &Exec,
    ) -> Result<()> {
        let unbounded = &mut self.unbounded;
        let is_early = unbounded.labellings < space.plan.unbounded;
        match &mut self.strategy {
            Strategy::Plain => unbounded.assign(space, centers, labels, exec),
            _ if is_early => unbounded.assign(space, centers, labels, exec),
            Strategy::Hamerly(hamerly) if space.plan.bounds == Bounds::FewCenters => {
                hamerly.assign(&FewCenters::new(space, centers, exec)?, centers, labels, exec)
            }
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
}

impl Search for Adaptive<'_> {
    fn assign(&mut self, centers: &Points, exec: &Exec) -> Result<()> {
        self.labelling.assign(self.space, centers, &mut self.labels, exec)
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }

    fn into_labels(self: Box<Self>) -> Vec<u32> {
        self.labels
    }
}
