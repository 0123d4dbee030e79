//! What the methods share: initialisation, coresets, restarts, Lloyd's loop and the local search.

pub mod breathing;
pub mod cells;
pub mod chunked;
pub mod coreset;
pub mod driver;
pub mod line;
pub mod lloyd;
pub mod local_search;
pub mod passes;
pub mod repair;
pub mod seeding;
pub mod split_merge;

use crate::exec::table_bytes;
use crate::{Dataset, Exec};

/// Cells cannot compute with weights far below this share of the largest.
const NEGLIGIBLE_WEIGHT: f64 = 1e-18;

/// The size of a data set, which may lie elsewhere.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// Those of positive weight.
    pub rows: usize,
    /// Those whose weight is not negligible beside the largest.
    pub heavy_rows: usize,
    pub columns: usize,
    /// The values that a typical row stores, if the rows are sparse.
    pub stored: Option<usize>,
}

impl Shape {
    pub fn of(data: &Dataset) -> Self {
        let stored = data.is_sparse().then(|| data.row_length());
        let weights = || (0..data.rows()).map(|row| data.weight(row));
        let heavy_rows = match data.is_weighted() {
            true => {
                let least = NEGLIGIBLE_WEIGHT * weights().fold(0.0, f64::max);
                weights().filter(|&weight| weight > least).count()
            }
            false => data.rows(),
        };
        Self { rows: data.live_rows(), heavy_rows, columns: data.columns(), stored }
    }

    /// The values that are read for a row.
    pub fn length(self) -> usize {
        self.stored.unwrap_or(self.columns)
    }

    /// The nominal work of one iteration: about a unit for each multiply-add, were nothing skipped.
    pub fn iteration_work(self, clusters: usize) -> f64 {
        let rows = self.rows as f64 * (clusters + 12) as f64 * (self.length() + 4) as f64;
        // Sparse rows are read out of order, and may be small beside their dense centres.
        let centers = 1000.0 * clusters as f64 * self.columns as f64;
        5e4 + if self.stored.is_some() { 4.0 * rows + centers } else { rows }
    }
}

pub fn iteration_work(data: &Dataset, clusters: usize) -> f64 {
    Shape::of(data).iteration_work(clusters)
}

/// The memory that labelling the rows takes, with `row_bytes` more for each.
pub fn labelling_bytes(clusters: usize, data: &Dataset, row_bytes: usize, exec: &Exec) -> f64 {
    table_bytes(clusters + exec.threads(), data.columns(), 40)
        + tile_bytes(clusters, data, exec)
        + table_bytes(data.rows(), 1, 8 + row_bytes)
}

/// Each thread has a few vectors of lanes for each centre and column.
pub fn tile_bytes(clusters: usize, data: &Dataset, exec: &Exec) -> f64 {
    table_bytes(clusters + data.row_length(), exec.threads(), 192)
}
