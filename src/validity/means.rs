//! Each cluster's mean, and how its rows spread about it.

use super::{Partition, Space};
use crate::kernel::norm::Norm;
use crate::points::Points;
use crate::{Exec, Result};

/// Rows are fetched this many ahead.
const AHEAD: usize = 8;

pub struct Means {
    /// A mean is the nearest float64 point plus a residue, which matters far from the origin.
    pub origins: Points,
    pub residues: Points,
    pub spreads: Vec<Spread>,
}

/// The distances from a cluster's rows to their mean.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spread {
    pub mean: f64,
    /// The mean of their squares.
    pub variance: f64,
    pub largest: f64,
}

impl Means {
    pub fn new(space: &Space, norm: Norm, partition: &Partition, exec: &Exec) -> Result<Self> {
        let (clusters, columns) = (partition.clusters(), space.data.columns());
        let mut origins = Points::zeros(clusters, columns);
        for cluster in 0..clusters {
            space.read(partition.members(cluster)[0] as usize, &mut origins[cluster]);
        }
        let size = |cluster| partition.members(cluster).len() as f64;
        let pieces = partition.pieces(space.block_rows(1).max(256));
        let work = partition.rows() * space.distance_work();

        // Differences from one of a cluster's rows lose nothing to an offset.
        let sums = exec.map(work, pieces.iter(), |&(cluster, rows)| {
            let mut sums = vec![0.0; columns];
            offsets(space, rows, &origins[cluster], |offset| {
                sums.iter_mut().zip(offset).for_each(|(sum, part)| *sum += part);
            });
            sums
        })?;
        let mut residues = Points::zeros(clusters, columns);
        for (&(cluster, _), sums) in pieces.iter().zip(sums) {
            residues[cluster].iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        }
        for cluster in 0..clusters {
            for (origin, residue) in origins[cluster].iter_mut().zip(&mut residues[cluster]) {
                let (anchor, offset) = (*origin, *residue / size(cluster));
                *origin = anchor + offset;
                *residue = offset - (*origin - anchor);
            }
        }

        let parts = exec.map(work, pieces.iter(), |&(cluster, rows)| {
            let mut part = Spread::default();
            offsets(space, rows, &origins[cluster], |offset| {
                let distance = space.distance(norm, offset, &residues[cluster]);
                part.mean += distance;
                part.variance += distance * distance;
                part.largest = part.largest.max(distance);
            });
            part
        })?;
        let mut spreads = vec![Spread::default(); clusters];
        for (&(cluster, _), part) in pieces.iter().zip(parts) {
            let spread = &mut spreads[cluster];
            spread.mean += part.mean / size(cluster);
            spread.variance += part.variance / size(cluster);
            spread.largest = spread.largest.max(part.largest);
        }
        Ok(Self { origins, residues, spreads })
    }

    /// Writes the difference of two means.
    pub fn difference(&self, one: usize, other: usize, out: &mut [f64]) {
        let origins = self.origins[one].iter().zip(&self.origins[other]);
        let residues = self.residues[one].iter().zip(&self.residues[other]);
        for (out, ((a, b), (a_residue, b_residue))) in out.iter_mut().zip(origins.zip(residues)) {
            *out = (a - b) + (a_residue - b_residue);
        }
    }
}

/// Passes `visit` each row's point less `origin`.
fn offsets(space: &Space, rows: &[u32], origin: &[f64], mut visit: impl FnMut(&[f64])) {
    let mut point = vec![0.0; origin.len()];
    for (index, &row) in rows.iter().enumerate() {
        if let Some(&ahead) = rows.get(index + AHEAD) {
            space.data.prefetch(ahead as usize);
        }
        space.read(row as usize, &mut point);
        point.iter_mut().zip(origin).for_each(|(value, origin)| *value -= origin);
        visit(&point);
    }
}
