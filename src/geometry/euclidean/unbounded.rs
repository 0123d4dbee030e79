//! Labelling that keeps nothing for a row but its label.

use super::Euclidean;
use super::codebook::{Codebook, Nearest};
use super::dense::Dense;
use crate::exec::block_rows;
use crate::geometry::Geometry;
use crate::geometry::hamerly::Labeller;
use crate::kernel::{Points, Screen, memory};
use crate::{Exec, Result};

/// Fewer rows do not repay building a codebook.
const CODEBOOK_ROWS: usize = 768;
/// If at most one in this many centres has moved, the others are not looked at again.
const FEW_MOVED: usize = 4;

#[derive(Default)]
pub struct Unbounded {
    /// The centres of the last call, if they were many.
    before: Option<Points>,
    /// The work so far: 1 for each call that compared all pairs, and a half if only some.
    pub labellings: f64,
}

impl Unbounded {
    pub fn assign(
        &mut self,
        space: &Euclidean,
        centers: &Points,
        labels: &mut [u32],
        exec: &Exec,
    ) -> Result<()> {
        let before = self.before.take().filter(|before| before.len() == centers.len());
        let has_moved = before
            .map(|before| Vec::from_iter(before.iter().zip(centers.iter()).map(|(a, b)| a != b)));
        match has_moved
            .filter(|all| FEW_MOVED * all.iter().filter(|&&moved| moved).count() <= all.len())
        {
            Some(has_moved) if !has_moved.contains(&true) => {}
            Some(has_moved) => {
                self.labellings += 0.5;
                follow(space, centers, &has_moved, labels, exec)?;
            }
            None => {
                self.labellings += 1.0;
                label(space, centers, labels, exec)?;
            }
        }
        self.before = (space.kernel.uses(Screen::Follow) && takes_codebook(space, centers))
            .then(|| centers.clone());
        Ok(())
    }
}

fn takes_codebook(space: &Euclidean, centers: &Points) -> bool {
    space.kernel.uses(Screen::Codebook)
        && space.data.rows() >= CODEBOOK_ROWS
        && Codebook::pays(centers.len(), centers.columns())
}

/// Brings labels up to date after a few centres have moved, as when empty clusters were repaired.
/// A row whose own centre stayed can only be won by one that moved.
fn follow(
    space: &Euclidean,
    centers: &Points,
    has_moved: &[bool],
    labels: &mut [u32],
    exec: &Exec,
) -> Result<()> {
    let moved =
        Vec::from_iter((0..centers.len() as u32).filter(|&center| has_moved[center as usize]));
    let mut rivals = Points::empty(centers.columns());
    moved.iter().for_each(|&center| rivals.push(&centers[center as usize]));
    let (mut best, mut costs) = (memory::zeros(labels.len()), memory::zeros(labels.len()));
    let nearest = Nearest { count: 1, labels: &mut best, costs: &mut costs };
    Codebook::new(space, &rivals, exec)?.search(space, &rivals, nearest, exec)?;
    let (own_costs, mut orphans) = (space.row_costs(labels, centers, exec)?, Vec::new());
    for (row, label) in labels.iter_mut().enumerate() {
        let rival = moved[best[row] as usize];
        if has_moved[*label as usize] {
            orphans.push(row);
        } else if (costs[row], rival) < (own_costs[row], *label) {
            *label = rival;
        }
    }
    if !orphans.is_empty() {
        let (rows, found) = (space.data.unweighted().subset(&orphans)?, &mut best[..orphans.len()]);
        label(&space.sampled(rows.data()?), centers, found, exec)?;
        orphans.into_iter().zip(found).for_each(|(row, label)| labels[row] = *label);
    }
    Ok(())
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
