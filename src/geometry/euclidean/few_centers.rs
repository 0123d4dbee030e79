//! Long rows against a few centres: one product of 16-bit codes for each pair.
//!
//! A panel of centres would be mostly empty, and one of such rows does not fit the first-level cache.

use super::Euclidean;
use super::grouping::encoded;
use crate::geometry::hamerly::Labeller;
use crate::kernel::codes::Codes;
use crate::kernel::{Points, ROUNDOFF, simd};
use crate::{Exec, Result};

pub struct FewCenters<'g> {
    space: &'g Euclidean<'g>,
    rows: &'g Codes,
    centers: &'g Points,
    codes: Codes,
}

impl<'g> FewCenters<'g> {
    pub fn new(space: &'g Euclidean<'g>, centers: &'g Points, exec: &Exec) -> Result<Self> {
        let rows = space.codes(exec)?;
        let codes = encoded(space, centers, rows.typical_norm(space.data.rows()), exec)?;
        Ok(Self { space, rows, centers, codes })
    }
}

impl Labeller for FewCenters<'_> {
    fn row_work(&self) -> usize {
        (self.centers.len() + 4) * (self.centers.columns() + 64) / 2
    }

    fn drift(&self, before: &[f64], after: &[f64]) -> f32 {
        self.space.drift(before, after)
    }

    fn label(&self, first_row: usize, ids: &[u32], labels: &mut [u32], margins: &mut [f32]) {
        let (mut floors, error) = (vec![0.0; self.centers.len()], self.codes.error);
        simd!(self.space.kernel, simd => for (index, &row) in ids.iter().enumerate() {
            if let Some(&ahead) = ids.get(index + 4) {
                self.rows.prefetch(ahead as usize);
            }
            let (row, mut label) = (row as usize, 0);
            let (mut best, mut second) = (f32::INFINITY, f32::MAX);
            for (center, floor) in floors.iter_mut().enumerate() {
                *floor = self.rows.estimate(simd, row, &self.codes, center);
                label = if *floor < best { center } else { label };
                (best, second) = (best.min(*floor), second.min(best.max(*floor)));
            }
            let scale = self.rows.scale(row);
            let upper = error.upper(self.codes.raised(label, best), scale);
            let margin = error.lower(second, scale) * (1.0 - 4.0 * ROUNDOFF) - upper * (1.0 + 4.0 * ROUNDOFF);
            if margin <= 0.0 {
                let ceiling = error.ceiling(upper, scale);
                let rivals = (0..floors.len()).filter(|&at| at == label || floors[at] <= ceiling);
                let costs = rivals.map(|at| (self.space.row_cost(row, &self.centers[at]), at));
                label = costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(label, |(_, at)| at);
            }
            (labels[row - first_row], margins[row - first_row]) = (label as u32, margin);
        });
    }
}
