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

/// The size of a data set, which may lie elsewhere.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// Those of positive weight.
    pub rows: usize,
    pub columns: usize,
    /// The values that a typical row stores, if the rows are sparse.
    pub stored: Option<usize>,
}

impl Shape {
    pub fn of(data: &Dataset) -> Self {
        let stored = data.is_sparse().then(|| data.row_length());
        Self { rows: data.live_rows(), columns: data.columns(), stored }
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
