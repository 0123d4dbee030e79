//! The rows that stand in for an input too large for cells.

use super::{bytes, space_of};
use crate::exec::table_bytes;
use crate::fit::coreset;
use crate::fit::seeding::Generator;
use crate::geometry::{Geometry, MeanSpace, normalizer_for};
use crate::kernel::Points;
use crate::{Dataset, Exec, Result, Subset};

/// A sample has no more rows for each cluster than the first, and holds no more values than the
/// second, unless that leaves fewer rows for each than the third, or fewer in all than the fourth.
const MOST_ROWS_EACH: usize = 256;
const MOST_VALUES: usize = 1 << 28;
const LEAST_ROWS_EACH: usize = 16;
const LEAST_ROWS: usize = 1 << 15;

pub fn size(clusters: usize, columns: usize) -> usize {
    let most = (MOST_ROWS_EACH * clusters).min(MOST_VALUES / columns);
    most.max(LEAST_ROWS_EACH * clusters).max(LEAST_ROWS)
}

/// The rows that cells work on. A sample is worth its loss only if it halves them.
pub fn rows(data: &Dataset, clusters: usize) -> usize {
    let size = size(clusters, data.columns());
    if data.live_rows() <= 2 * size { data.live_rows() } else { size }
}

/// A sample, if one is needed. Rows far from the middle are likelier to be in it.
pub fn first<'g>(
    geometry: &'g impl Geometry,
    clusters: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Option<Subset<'g>>> {
    let MeanSpace { data, units, .. } = space_of(geometry)?;
    if rows(&data, clusters) == data.live_rows() {
        return Ok(None);
    }
    let mut middle = Points::empty(data.columns());
    middle.push(normalizer_for(&data, &units.factors, exec.kernel()).origin());
    draw(geometry, &vec![0; data.rows()], &middle, clusters, generator, exec).map(Some)
}

/// A sample by the rows' importance under these labels and centres.
pub fn draw<'g>(
    geometry: &'g impl Geometry,
    labels: &[u32],
    centers: &Points,
    clusters: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Subset<'g>> {
    let (data, size) = (geometry.data(), size(clusters, centers.columns()));
    let sample = coreset::draw(geometry, labels, centers, size, generator, exec)?;
    // Cells read their rows out of order. A copy spares a mapped file that, and changes no result.
    let needed = table_bytes(size, data.row_bytes(), 1) + bytes(data, clusters, 1.0, exec);
    if exec.require(needed).is_ok() { sample.gathered(exec) } else { Ok(sample) }
}
