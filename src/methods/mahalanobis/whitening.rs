//! Coordinates in which the clusters' pooled covariance is the identity.

use super::ellipsoids::{Ellipsoids, Shape};
use super::estimate::row_work;
use crate::exec::table_bytes;
use crate::kernel::batch::{Batch, ROWS};
use crate::kernel::simd;
use crate::{Dataset, Exec, Result};

impl Ellipsoids {
    /// The whitened rows, one after another, between which the Euclidean distance is the
    /// Mahalanobis distance of the pooled covariance. A row of weight 0 becomes zeros.
    pub fn whiten(&self, data: &Dataset, exec: &Exec) -> Result<Vec<f64>> {
        self.check(data, exec)?;
        let (width, kernel) = (data.columns(), exec.kernel());
        exec.require(table_bytes(data.rows(), width, 8))?;
        let mut pooled = vec![0.0; width * width];
        for (covariance, share) in self.covariances.chunks_exact(width * width).zip(&self.shares) {
            pooled.iter_mut().zip(covariance).for_each(|(sum, entry)| *sum += share * entry);
        }
        // The heaviest cluster's centre is near many rows, whatever outliers do to the mean.
        let heaviest =
            (0..self.shares.len()).max_by(|&a, &b| self.shares[a].total_cmp(&self.shares[b]));
        let (shape, origin) =
            (Shape::new(&pooled, width, exec)?, &self.centers[heaviest.unwrap_or(0)]);
        let mut values = vec![0.0; data.rows() * width];
        let blocks = values.chunks_mut(8 * ROWS * width).enumerate();
        exec.map(data.rows() * row_work(width), blocks, |(block, values)| {
            let (mut batch, mut offsets) = (Batch::new(width), Batch::new(width));
            for (first, values) in (8 * ROWS * block..).step_by(ROWS).zip(values.chunks_mut(ROWS * width)) {
                let ids = Vec::from_iter((first as u32..).take(values.len() / width));
                simd!(kernel, simd => {
                    batch.load(simd, data.values(), &ids);
                    offsets.offsets_of(simd, &batch, origin, self.factors());
                    for coordinate in 0..width {
                        let found = shape.whiten(simd, &offsets, coordinate);
                        for (slot, row) in values.chunks_exact_mut(width).enumerate() {
                            row[coordinate] = if data.weight(first + slot) > 0.0 { found[slot] } else { 0.0 };
                        }
                    }
                });
            }
        })?;
        Ok(values)
    }
}
