//! What the methods share: initialisation, coresets, restarts, Lloyd's loop and the local search.

pub mod cells;
pub mod chunked;
pub mod coreset;
pub mod driver;
pub mod line;
pub mod lloyd;
pub mod passes;
pub mod refine;
pub mod repair;
pub mod seeding;

use crate::exec::table_bytes;
use crate::{Dataset, Exec};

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
