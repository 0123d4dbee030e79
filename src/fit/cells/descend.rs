//! Moving rows within cells. All threads screen the rows, and then one for each cell moves the few
//! that lie on borders.

use std::sync::Arc;

use super::cell::{Cell, block_rows};
use super::{Cluster, Clusters, partition};
use crate::exec::{cost_work, ranges, table_bytes};
use crate::geometry::MeanSpace;
use crate::kernel::Points;
use crate::{Exec, Result};

/// A cell's rows hold at most this many values.
pub const MOST_VALUES: usize = 1 << 26;
/// Cells are taken together until they hold this many values for each thread.
const THREAD_VALUES: usize = 1 << 24;
/// Beside the rows that gain by a move, this share of all may move.
const BORDER_SHARE: f64 = 0.3;
/// The most passes over those rows.
const PASSES: usize = 4;

/// The memory that the clusters and the cells in work take.
pub fn bytes(rows: usize, columns: usize, clusters: usize, threads: usize) -> f64 {
    let in_work = (MOST_VALUES + (threads - 1) * THREAD_VALUES) / columns;
    table_bytes(rows.min(in_work), columns + 32, 2)
        + table_bytes(rows, 1, 48)
        + table_bytes(clusters, columns + 16, 32)
}

/// Improves the means of labelled rows by Hartigan's moves.
pub fn polish(space: MeanSpace, labels: &[u32], centers: &mut Points, exec: &Exec) -> Result<()> {
    let mut clusters = partition(&space.data, labels, centers, |_| 0.0);
    let occupied = (0..clusters.len() as u32).filter(|&at| !clusters[at as usize].rows.is_empty());
    let cells = [Vec::from_iter(occupied)];
    descend(space, &mut clusters, &cells, false, exec)?;
    centers.iter_mut().zip(clusters).for_each(|(center, own)| center.copy_from_slice(&own.mean));
    Ok(())
}

/// Moves rows among the clusters that each cell lists. If memory is short, cells go one at a time.
pub fn descend(
    space: MeanSpace,
    clusters: &mut [Arc<Cluster>],
    mut cells: &[Vec<u32>],
    is_lean: bool,
    exec: &Exec,
) -> Result<()> {
    let room = if is_lean { 0 } else { (exec.threads() - 1) * THREAD_VALUES };
    while !cells.is_empty() {
        let (mut values, mut batch) = (0, Vec::new());
        while let Some(cell) = cells.get(batch.len()).filter(|_| values <= room) {
            let members = Vec::from_iter(cell.iter().map(|&at| &*clusters[at as usize]));
            values +=
                members.iter().map(|own| own.rows.len()).sum::<usize>() * space.data.columns();
            batch.push(members);
        }
        let found = descend_together(space, &batch, exec)?;
        let (done, rest) = cells.split_at(found.len());
        for (&at, cluster) in done.iter().flatten().zip(found.into_iter().flatten()) {
            clusters[at as usize] = cluster;
        }
        cells = rest;
    }
    Ok(())
}

fn descend_together(
    space: MeanSpace,
    cells: &[Vec<&Cluster>],
    exec: &Exec,
) -> Result<Vec<Clusters>> {
    let (kernel, columns) = (exec.kernel(), space.data.columns());
    let rows: usize = cells.iter().flatten().map(|own| own.rows.len()).sum();
    let work = 4 * rows * cost_work(columns);
    let prepared = exec.map(work / 8, cells.iter(), |members| {
        let cell = Cell::of(space, members, kernel)?;
        let labelled = members
            .iter()
            .zip(0..)
            .flat_map(|(own, label)| own.rows.iter().map(move |&row| (row, label)));
        let (rows, labels): (Vec<u32>, Vec<u32>) = labelled.unzip();
        Ok((cell.panels(), cell, rows, labels))
    })?;
    let prepared = prepared.into_iter().collect::<Result<Vec<_>>>()?;
    let size = block_rows(columns);
    let blocks =
        prepared.iter().flat_map(|own| ranges(own.2.len(), size).map(move |range| (own, range)));
    let screened = exec.map(
        work,
        Vec::from_iter(blocks).into_iter(),
        |((panels, cell, rows, labels), range)| {
            let (mut block, codes) = cell.encode(&rows[range.clone()], |_| 1.0);
            block.labels.copy_from_slice(&labels[range]);
            let (means, border) = (
                cell.measure(&block, &codes),
                cell.border(panels, &mut block, &codes, BORDER_SHARE),
            );
            (means, (block, border))
        },
    )?;
    let mut screened = screened.into_iter();
    let cells = prepared.into_iter().map(|(_, cell, rows, _)| {
        let (means, blocks): (Vec<_>, Vec<_>) =
            screened.by_ref().take(rows.len().div_ceil(size)).unzip();
        (cell, means, blocks)
    });
    let found = exec.map_polling(work / 2, cells, |(mut cell, means, mut blocks), poll| {
        cell.adopt(&means);
        cell.move_rows(&mut blocks, PASSES, poll)?;
        Ok(cell.clusters(blocks.iter().map(|(block, _)| block)))
    })?;
    found.into_iter().collect()
}
