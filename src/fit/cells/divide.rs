//! Dividing clusters, each as a cell of its own.

use rand::{Rng, SeedableRng};

use super::cell::{Block, Cell, Parts, block_rows};
use super::{Cluster, Clusters};
use crate::exec::cost_work;
use crate::fit::coreset::stratified;
use crate::fit::seeding::Generator;
use crate::geometry::MeanSpace;
use crate::{Exec, Result};

/// The most parts of one cluster.
pub const MOST_PARTS: usize = 256;
/// Parts are fitted to about this many rows each, at most. The others then join the nearest.
const FITTED_ROWS_EACH: usize = 64;
/// However few the parts, they are fitted to this many rows if there are as many.
const LEAST_FITTED_ROWS: usize = 1024;
/// The rows are screened against the parts this many times.
const SCREENINGS: usize = 2;
/// Each screening is followed by this many passes of moves.
const PASSES: usize = 2;
/// Beside the rows that gain by a move, this share of all may move.
const BORDER_SHARE: f64 = 0.5;

/// The parts of each cluster: as many as are asked, or fewer if its rows cannot be told apart.
pub fn divide(
    space: MeanSpace,
    orders: &[(&Cluster, Parts)],
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Vec<Clusters>> {
    let columns = space.data.columns();
    let works = Vec::from_iter(orders.iter().map(|&(cluster, parts)| {
        cluster.rows.len() * (cost_work(columns) + parts.count() * columns)
    }));
    let (seed, work) = (generator.next_u64(), works.iter().sum());
    let mut fitted = exec.map_jobs(&works, |at, exec| {
        fit(space, orders[at], &mut Generator::seed_from_u64(seed ^ at as u64), exec)
    })?;

    // Where the parts were fitted to a sample, all rows are labelled.
    let panels =
        exec.map(work / 64, fitted.iter(), |(cell, whole)| whole.is_none().then(|| cell.panels()))?;
    let blocks = panels.iter().enumerate().filter_map(|(at, own)| Some((at, own.as_ref()?)));
    let blocks = Vec::from_iter(blocks.flat_map(|(at, panels)| {
        let size = block_rows(columns).max(16 * orders[at].1.count());
        orders[at].0.rows.chunks(size).map(move |rows| (at, panels, rows))
    }));
    let labelled = exec.map(work, blocks.into_iter(), |(at, panels, rows)| {
        let cell = &fitted[at].0;
        let (mut block, codes) = cell.encode(rows, |_| 1.0);
        cell.label(panels, &mut block, &codes);
        (at, cell.measure(&block, &codes), block)
    })?;
    exec.map(work / 16, fitted.iter_mut().enumerate(), |(at, (cell, whole))| {
        let own = &labelled[labelled.partition_point(|own| own.0 < at)..];
        let own = || own.iter().take_while(|own| own.0 == at);
        if whole.is_none() {
            cell.adopt(own().map(|own| &own.1));
        }
        let mut parts = cell.clusters(own().map(|own| &own.2).chain(&*whole));
        parts.retain(|part| !part.rows.is_empty());
        parts
    })
}

/// The parts of one cluster as a cell, and its labelled rows unless they were a sample.
fn fit<'s>(
    space: MeanSpace<'s>,
    (cluster, parts): (&Cluster, Parts),
    generator: &mut Generator,
    exec: &Exec,
) -> Result<(Cell<'s>, Option<Block>)> {
    let size = (FITTED_ROWS_EACH * parts.count()).max(LEAST_FITTED_ROWS);
    let is_sampled = 2 * cluster.rows.len() > 3 * size;
    let drawn = match is_sampled {
        true => sample(cluster, |at| space.data.weight(cluster.rows[at] as usize), size, generator),
        false => Vec::from_iter((0..cluster.rows.len()).map(|at| (at, 1.0))),
    };
    let rows = Vec::from_iter(drawn.iter().map(|&(at, _)| cluster.rows[at]));
    let mut cell = Cell::around_rows(space, &rows, exec.kernel());
    let (mut block, codes) = cell.encode(&rows, |at| drawn[at].1);
    cell.seed(&mut block, &codes, parts, generator, exec)?;
    for _ in 0..SCREENINGS {
        let border = cell.border(&cell.panels(), &mut block, &codes, BORDER_SHARE);
        let mut blocks = [(block, border)];
        cell.move_rows(&mut blocks, PASSES, &|| exec.check_interrupt())?;
        [(block, _)] = blocks;
    }
    Ok((cell, (!is_sampled).then_some(block)))
}

/// Half of the draws go by weight and half by cost, so that a small distant group is among them.
fn sample(
    cluster: &Cluster,
    weight: impl Fn(usize) -> f64,
    size: usize,
    generator: &mut Generator,
) -> Vec<(usize, f64)> {
    let positions = 0..cluster.rows.len();
    let cost = |at: usize| weight(at) * cluster.costs.get(at).map_or(1.0, |&cost| f64::from(cost));
    let [weights, costs] =
        [positions.clone().map(&weight).sum::<f64>(), positions.clone().map(cost).sum()];
    let expected =
        |at| size as f64 / 2.0 * (weight(at) / weights + cost(at) / costs.max(f64::MIN_POSITIVE));
    stratified(positions.map(expected), generator)
}
