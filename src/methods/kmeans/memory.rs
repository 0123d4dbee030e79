//! The memory that a plan takes. A test checks the estimates under a memory limit.

use super::plan::FitPlan;
use crate::exec::table_bytes;
use crate::fit::{cells, tile_bytes};
use crate::geometry::Allowance;
use crate::{Algorithm, Dataset, Exec, Result};

/// For each row: labels, costs and their copies.
const ROW_BYTES: usize = 48;
/// The same where a centre is not a mean.
const RANKED_ROW_BYTES: usize = 80;
/// The copies of the centres that a loop keeps.
const COPIES: usize = 9;
/// The same where it breathes.
const BREATHING_COPIES: usize = 16;
/// Bounds and narrow copies may take this much even if the input is smaller.
const LEAST_ALLOWANCE: f64 = 6.4e7;
/// With less for each row, no bounds are kept.
const LEAST_BOUND_BYTES: usize = 48;

impl FitPlan<'_> {
    /// The fastest form of this plan that fits in memory beside `extra` bytes. All give one result.
    pub fn within_memory(self, data: &Dataset, extra: f64, exec: &Exec) -> Result<Self> {
        let (rows, length) = (data.rows(), data.row_length());
        let most = table_bytes(rows, 64 + 4 * length + self.kmeans.n_clusters / 2, 1);
        let mut bounds = table_bytes(rows, length, 8).max(LEAST_ALLOWANCE).min(most);
        let with = |allowance| Self { allowance, ..self };
        let fits = |plan: &Self, bounds| exec.require(extra + plan.bytes(data, exec) + bounds);
        if fits(&self, bounds).is_ok() {
            return Ok(self);
        }
        let is_lean = fits(&self, 0.0).is_err();
        let plan = with(Allowance { is_lean, ..self.allowance });
        fits(&plan, 0.0)?;
        // Only the dense Euclidean searches can make do with a part. A coreset may take as much
        // again.
        let is_divisible = self.kmeans.metric.record().has_means && !data.is_sparse();
        while is_divisible && bounds >= table_bytes(rows, 1, LEAST_BOUND_BYTES) {
            if fits(&plan, bounds).is_ok() {
                return Ok(with(Allowance { bytes: bounds / 2.0, ..plan.allowance }));
            }
            bounds *= 0.7;
        }
        Ok(with(Allowance { algorithm: Algorithm::Lloyd, ..plan.allowance }))
    }

    /// What it takes without bounds.
    fn bytes(&self, data: &Dataset, exec: &Exec) -> f64 {
        let (rows, length, clusters) = (data.rows(), data.row_length(), self.kmeans.n_clusters);
        let (has_means, searched) =
            (self.kmeans.metric.record().has_means, self.coreset.unwrap_or(rows));
        let looping = |rows: usize, copies: usize| {
            table_bytes(rows, 1, if has_means { ROW_BYTES } else { RANKED_ROW_BYTES + 6 * length })
                + table_bytes(clusters + exec.threads(), data.columns(), 8 * copies)
        };
        // The stripes' sums, which last for one pass.
        let passing = |rows: usize| table_bytes((rows / 64).min(64 * clusters), length, 8);
        let (mut searching, threads) =
            (0.0, if self.allowance.is_lean { 1 } else { exec.threads() });
        if self.breaths > 0.0 {
            let trials = exec.jobs_for(self.breathing(searched, 0).step_work);
            searching = trials as f64 * (looping(searched, BREATHING_COPIES) + passing(searched));
        }
        if (self.has_tree || self.rounds > 0.0) && !data.is_sparse() {
            searching = searching.max(cells::bytes(searched, length, clusters, threads));
        }
        if self.copies_coreset() {
            searching += table_bytes(searched, data.row_bytes() + 16, 1);
        }
        // The loop on all rows begins after the search, unless that has a coreset to redraw.
        let all = looping(rows, COPIES);
        let waiting = if self.coreset.is_some() { all } else { 0.0 };
        tile_bytes(clusters, data, exec) + (all + passing(rows)).max(waiting + searching)
    }
}
