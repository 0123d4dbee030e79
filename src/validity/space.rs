//! Rows as vectors under a metric.

use super::means::Means;
use super::{Distances, MeanDistances, Partition, normed};
use crate::data::check_weights;
use crate::exec::{block_rows, ranges};
use crate::geometry::cost_work;
use crate::kernel::direction::to_unit_length;
use crate::kernel::norm::Norm;
use crate::kernel::simd;
use crate::points::Points;
use crate::units::Units;
use crate::{Dataset, Error, Exec, Kernel, Metric, Result};

/// Checked rows, with the distance between them. Their weights play no part.
pub struct Space<'a> {
    pub(super) data: Dataset<'a>,
    pub(super) kernel: Kernel,
    pub(super) norm: Norm,
    /// What the differences between points are multiplied by.
    pub(super) factors: Vec<f64>,
    /// For the cosine: what rows are multiplied by before they become points of length 1.
    directional: Option<Vec<f64>>,
}

impl<'a> Space<'a> {
    /// `column_factors` multiply each column before any distance is taken.
    pub fn new(
        data: Dataset<'a>,
        metric: Metric,
        column_factors: Option<&[f64]>,
        exec: &Exec,
    ) -> Result<Self> {
        let (norm, kernel) = (metric.norm()?, exec.kernel());
        if let Some(factors) = column_factors {
            check_weights(factors, data.columns(), "column_factors", "column")?;
        }
        let extents = data.extents(column_factors.is_some(), exec)?;
        let Units { factors, .. } = Units::spanning(&extents, column_factors);
        if metric != Metric::Cosine {
            return Ok(Self { data, kernel, norm, factors, directional: None });
        }
        let ones = vec![1.0; data.columns()];
        let space = Self { data, kernel, norm, factors: ones, directional: Some(factors) };
        let blocks = ranges(data.rows(), space.block_rows(1));
        let zeros = exec.map(data.rows() * space.distance_work(), blocks, |mut block| {
            let mut point = vec![0.0; data.columns()];
            block.find(|&row| !space.read(row, &mut point))
        })?;
        zeros.into_iter().flatten().next().map_or(Ok(space), |row| Err(Error::ZeroRow { row }))
    }

    /// Writes the point that stands for a row, and says whether there is one.
    pub(super) fn read(&self, row: usize, point: &mut [f64]) -> bool {
        self.data.read(row, point);
        let Some(factors) = &self.directional else { return true };
        simd!(self.kernel, simd => to_unit_length(simd, point, factors))
    }

    /// Writes the distances in `norm` from a point to each of `others`.
    pub(super) fn distances(&self, norm: Norm, point: &[f64], others: &Points, out: &mut [f64]) {
        simd!(self.kernel, simd => {
            for (out, other) in out.iter_mut().zip(others.iter()) {
                *out = norm.distance(simd, point, other, &self.factors);
            }
        });
    }

    pub(super) fn distance(&self, norm: Norm, a: &[f64], b: &[f64]) -> f64 {
        simd!(self.kernel, simd => norm.distance(simd, a, b, &self.factors))
    }

    /// The work of one float64 distance.
    pub(super) fn distance_work(&self) -> usize {
        let powers = if matches!(self.norm, Norm::Power(_)) { 40 } else { 1 };
        2 * powers * cost_work(self.data.columns())
    }

    /// The rows in a block, when each takes this many distances.
    pub(super) fn block_rows(&self, distances: usize) -> usize {
        block_rows(self.data.rows(), distances * self.distance_work())
    }

    /// Between unit rows, the cosine distance is half the squared distance. Its mean over a
    /// cluster is therefore that to the cluster's mean plus the cluster's variance: no pairs.
    fn by_variances(
        &self,
        partition: &Partition,
        rows: &[u32],
        exec: &Exec,
    ) -> Result<Vec<MeanDistances>> {
        let (means, clusters) =
            (Means::new(self, Norm::Two, partition, exec)?, partition.clusters());
        let work = rows.len() * clusters * self.distance_work();
        let blocks = exec.map(work, rows.chunks(self.block_rows(clusters)), |rows| {
            let (mut point, mut distances) = (vec![0.0; self.data.columns()], vec![0.0; clusters]);
            let of = |&row: &u32| {
                self.read(row as usize, &mut point);
                self.distances(Norm::Two, &point, &means.origins, &mut distances);
                let parts = distances.iter().zip(&means.spreads);
                let means = parts.map(|(distance, spread)| distance * distance + spread.variance);
                MeanDistances::among(means, partition.cluster_of(row as usize))
            };
            rows.iter().map(of).collect::<Vec<_>>()
        })?;
        Ok(blocks.concat())
    }
}

impl Distances for Space<'_> {
    fn mean_distances(
        &self,
        partition: &Partition,
        rows: &[u32],
        exec: &Exec,
    ) -> Result<Vec<MeanDistances>> {
        match self.directional {
            Some(_) => self.by_variances(partition, rows, exec),
            None => normed::mean_distances(self, partition, rows, exec),
        }
    }
}
