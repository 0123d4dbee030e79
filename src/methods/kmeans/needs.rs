//! Estimates of the memory that k-means takes. A test checks them under a memory limit.

use super::KMeans;
use crate::exec::table_bytes;
use crate::fit::{cells, tile_bytes};
use crate::geometry::Allowance;
use crate::{Algorithm, Dataset, Exec, Init, Metric, Result};

/// Labels, costs and their copies; more where a centre is not a mean.
const ROW_BYTES: (usize, usize) = (48, 80);
/// The copies of the centres without the local search, and with it.
const COPIES: (usize, usize) = (9, 14);
/// Bounds and narrow copies may take this much even if the input is smaller.
const LEAST_ALLOWANCE: f64 = 6.4e7;
/// With less for each row, no bounds are kept.
const LEAST_BOUND_BYTES: usize = 48;

impl KMeans {
    /// What is left for bounds and narrow copies when `extra` bytes are needed too.
    pub(crate) fn affordable(&self, data: &Dataset, extra: f64, exec: &Exec) -> Result<Allowance> {
        let (rows, length) = (data.rows(), data.row_length());
        let has_means = matches!(self.metric, Metric::Euclidean | Metric::Cosine);
        let has_cells = has_means && !data.is_sparse() && self.n_clusters >= cells::MANY_CLUSTERS;
        let copies = if self.refine > 0.0 && !has_cells { COPIES.1 } else { COPIES.0 };
        let coreset_rows = if has_cells { 0 } else { (rows / 4).min(self.coreset_rows()) };
        let looping = table_bytes(rows, length, if has_means { 0 } else { 6 })
            + table_bytes(coreset_rows, length, 16)
            + table_bytes(self.n_clusters + exec.threads(), data.columns(), 8 * copies)
            // The stripes' sums.
            + table_bytes((rows / 64).min(64 * self.n_clusters), length, 8);
        // Cells are gone before the loop begins.
        let has_tree = has_cells || (self.init == Init::Tree && !data.is_sparse());
        let in_cells =
            if has_tree { cells::bytes(data, self.n_clusters, self.refine, exec) } else { 0.0 };
        let plain = extra
            + table_bytes(rows, 1, if has_means { ROW_BYTES.0 } else { ROW_BYTES.1 })
            + tile_bytes(self.n_clusters, data, exec)
            + looping.max(in_cells);
        let most = table_bytes(rows, 64 + 4 * length + self.n_clusters / 2, 1);
        let mut bytes = table_bytes(rows, length, 8).max(LEAST_ALLOWANCE).min(most);
        if exec.require(plain + bytes).is_ok() {
            return Ok(self.algorithm.into());
        }
        exec.require(plain)?;
        // Only the dense Euclidean searches can make do with a part. A coreset may take as much
        // again.
        while has_means && !data.is_sparse() && bytes >= table_bytes(rows, 1, LEAST_BOUND_BYTES) {
            if exec.require(plain + bytes).is_ok() {
                return Ok(Allowance { algorithm: self.algorithm, bytes: bytes / 2.0 });
            }
            bytes *= 0.7;
        }
        Ok(Algorithm::Lloyd.into())
    }

    /// What a fit to a coreset takes, for a method that is initialised by one.
    pub(crate) fn side_fit_bytes(&self, data: &Dataset) -> f64 {
        table_bytes(data.rows().min(self.coreset_rows()), data.row_length() + 8, 16)
    }

    fn coreset_rows(&self) -> usize {
        crate::fit::refine::coreset_size(self.n_clusters, self.refine)
    }
}
