//! Empty-cluster repair.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::passes::Passes;
use crate::geometry::Geometry;
use crate::kernel::Points;
use crate::{Exec, Result};

/// Labels the rows. While clusters are empty and distinct rows remain, it moves those clusters'
/// centres to the farthest rows and labels again. Returns the moves as [`Passes::assign`] does.
pub fn assign_and_repair(
    passes: &mut impl Passes,
    centers: &mut Points,
    may_move: impl Fn(usize) -> bool,
    exec: &Exec,
) -> Result<Option<usize>> {
    let (mut moved, mut repaired) = (Some(0), Vec::new());
    for _ in 0..=centers.len() {
        moved = moved.zip(passes.assign(centers, exec)?).map(|(earlier, now)| earlier + now);
        let empty = (0..centers.len()).filter(|&at| passes.weight(at) == 0.0 && may_move(at));
        let empty = Vec::from_iter(empty);
        // A repaired centre sits on a row that no other centre does, and so keeps it. Only limits can
        // forbid that, and then more passes are no use.
        if empty.is_empty() || repaired.iter().any(|&at| passes.weight(at) == 0.0) {
            break;
        }
        let rows = passes.farthest(centers, empty.len(), exec)?;
        if rows.len() == 0 {
            break;
        }
        for (at, row) in empty.into_iter().zip(rows.iter()) {
            centers[at].copy_from_slice(row);
            repaired.push(at);
        }
    }
    Ok(moved)
}

/// [`Passes::farthest`] for rows in memory, from each one's cost to its centre.
pub fn farthest_rows(
    geometry: &impl Geometry,
    costs: &[f64],
    count: usize,
    exec: &Exec,
) -> Result<Points> {
    // Costs order as their bits do. An entry records how many rows had been chosen when its cost
    // was computed, and is brought up to date only when it reaches the top.
    let entry =
        |row: usize, cost: f64, known: usize| (cost.to_bits(), Reverse(row as u32), known as u32);
    let data = geometry.data();
    let uncovered = data.live().filter(|&row| costs[row] > 0.0);
    let mut queue: BinaryHeap<_> = uncovered.map(|row| entry(row, costs[row], 0)).collect();
    let mut chosen = Points::empty(data.columns());
    while chosen.len() < count
        && let Some((bits, Reverse(row), known)) = queue.pop()
    {
        exec.check_interrupt()?;
        let point = data.row(row as usize);
        let newer = chosen.iter().skip(known as usize).map(|other| geometry.cost(&point, other));
        let cost = newer.fold(f64::from_bits(bits), f64::min);
        if cost.to_bits() == bits {
            chosen.push(&point);
        } else if cost > 0.0 {
            queue.push(entry(row as usize, cost, chosen.len()));
        }
    }
    Ok(chosen)
}
