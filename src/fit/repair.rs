//! Empty-cluster repair.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::geometry::Geometry;
use crate::kernel::Points;
use crate::{Exec, Result};

/// Moves each empty cluster's centre onto the live row that is then farthest from any centre.
/// Returns false if none moved, which means that every live row is a centre already.
pub fn relocate(
    geometry: &impl Geometry,
    labels: &[u32],
    empty: &[usize],
    centers: &mut Points,
    exec: &Exec,
) -> Result<bool> {
    let data = geometry.data();
    let costs = geometry.row_costs(labels, centers, exec)?;

    // Costs order as their bits do. An entry also counts the moved centres that its cost allows
    // for, and is brought up to date only when it reaches the top.
    let entry =
        |row: usize, cost: f64, known: usize| (cost.to_bits(), Reverse(row as u32), known as u32);
    let uncovered = data.live().filter(|&row| costs[row] > 0.0);
    let mut queue: BinaryHeap<_> = uncovered.map(|row| entry(row, costs[row], 0)).collect();
    let mut filled = 0;
    while filled < empty.len()
        && let Some((bits, Reverse(row), known)) = queue.pop()
    {
        exec.check_interrupt()?;
        let point = data.row(row as usize);
        let moved = empty[known as usize..filled].iter();
        let cost = moved.fold(f64::from_bits(bits), |least, &cluster| {
            least.min(geometry.cost(&point, &centers[cluster]))
        });
        if cost.to_bits() == bits {
            centers[empty[filled]].copy_from_slice(&point);
            filled += 1;
        } else if cost > 0.0 {
            queue.push(entry(row as usize, cost, filled));
        }
    }
    Ok(filled > 0)
}
