//! Dividing clusters, each as a cell of its own.

use rand::{Rng, SeedableRng};

use super::Cluster;
use super::cell::Cell;
use crate::exec::{Poll, cost_work};
use crate::fit::coreset::stratified;
use crate::fit::seeding::Generator;
use crate::geometry::MeanSpace;
use crate::kernel::normalizer::Normalizer;
use crate::{Exec, Kernel, Result};

/// The most parts of one cluster.
pub const MOST_PARTS: usize = 256;
/// Parts are fitted to about this many rows each, at most. The others then join the nearest.
const FITTED_ROWS_EACH: usize = 64;
pub const MOST_FITTED_ROWS: usize = 3 * MOST_PARTS * FITTED_ROWS_EACH / 2;
/// The most passes over a cell, and the share of its cost that one must gain for another to follow.
const PASSES: usize = 3;
const LEAST_GAIN: f64 = 2e-3;
const BLOCK_ROWS: usize = 2048;

/// The parts of each cluster: as many as are asked, or fewer if its rows cannot be told apart.
pub fn divide(
    space: MeanSpace,
    orders: &[(&Cluster, usize)],
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Vec<Vec<Cluster>>> {
    let (kernel, columns) = (exec.kernel(), space.data.columns());
    let size = |&(cluster, parts): &(&Cluster, usize)| {
        cluster.rows.len() * (cost_work(columns) + parts * columns)
    };
    let work = orders.iter().map(size).sum();
    // The largest go first, so that the threads finish together.
    let mut jobs = Vec::from_iter((0..orders.len()).map(|at| (at, generator.next_u64())));
    jobs.sort_by_key(|&(at, _)| std::cmp::Reverse(size(&orders[at])));
    let fitted = exec.map_polling(work, jobs.into_iter(), |(at, seed), poll| {
        fit(space, orders[at], &mut Generator::seed_from_u64(seed), kernel, poll)
            .map(|found| (at, found))
    })?;
    let mut fitted = fitted.into_iter().collect::<Result<Vec<_>>>()?;
    fitted.sort_by_key(|&(at, _)| at);

    let unlabelled = fitted.iter().filter(|(_, (parts, _))| parts[0].rows.is_empty());
    let blocks = Vec::from_iter(
        unlabelled
            .flat_map(|&(at, _)| orders[at].0.rows.chunks(BLOCK_ROWS).map(move |rows| (at, rows))),
    );
    let labelled = exec.map(work, blocks.iter(), |&(at, rows)| {
        let (parts, normalizer) = &fitted[at].1;
        Cell::new(space, normalizer, rows, Vec::new(), kernel).label(parts)
    })?;
    for (&(at, rows), (labels, costs)) in blocks.iter().zip(labelled) {
        let (parts, normalizer) = &mut fitted[at].1;
        let unit = normalizer.zoom().powi(-2);
        for ((&row, label), cost) in rows.iter().zip(labels).zip(costs) {
            let (part, weight) = (&mut parts[label as usize], space.data.weight(row as usize));
            part.rows.push(row);
            part.costs.push(cost);
            part.weight += weight;
            part.scatter += weight * f64::from(cost) * unit;
        }
    }
    let occupied =
        |parts: Vec<Cluster>| parts.into_iter().filter(|part| !part.rows.is_empty()).collect();
    Ok(fitted.into_iter().map(|(_, (parts, _))| occupied(parts)).collect())
}

/// The parts of one cluster. If they were fitted to a sample, they have only their means.
fn fit(
    space: MeanSpace,
    (cluster, count): (&Cluster, usize),
    generator: &mut Generator,
    kernel: Kernel,
    poll: Poll,
) -> Result<(Vec<Cluster>, Normalizer)> {
    let size = (FITTED_ROWS_EACH * count).max(1024);
    let is_sampled = 2 * cluster.rows.len() > 3 * size;
    let weight = |at: usize| space.data.weight(cluster.rows[at] as usize);
    let drawn = match is_sampled {
        true => sample(cluster, weight, size, generator),
        false => Vec::from_iter((0..cluster.rows.len()).map(|at| (at, 1.0))),
    };
    let (rows, weights): (Vec<_>, _) =
        drawn.into_iter().map(|(at, copies)| (cluster.rows[at], weight(at) * copies)).unzip();
    let spaced =
        Vec::from_iter(rows.iter().step_by(rows.len().div_ceil(31)).map(|&row| row as usize));
    let normalizer = Normalizer::around(kernel, space.data.values(), &spaced, &space.units.factors);
    let mut cell = Cell::new(space, &normalizer, &rows, weights, kernel);
    cell.seed(count, generator, poll)?;
    cell.descend(PASSES, LEAST_GAIN, poll)?;
    let mut parts = cell.into_clusters();
    parts.retain(|part| !part.rows.is_empty());
    if is_sampled {
        parts = parts
            .into_iter()
            .map(|part| Cluster { mean: part.mean, ..Cluster::default() })
            .collect();
    }
    Ok((parts, normalizer))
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
