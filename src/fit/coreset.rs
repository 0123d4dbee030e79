//! A weighted sample that stands in for a large input.

use std::ops::Range;

use rand::{Rng, RngExt, SeedableRng};

use crate::exec::ranges;
use crate::fit::seeding::Generator;
use crate::geometry::{Geometry, weighted};
use crate::kernel::Points;
use crate::{Dataset, Exec, Init, Result, Subset};

const BLOCK_ROWS: usize = 1 << 14;
const ROW_WORK: usize = 100;

/// How large a method's coresets are.
#[derive(Debug, Clone, Copy)]
pub struct Sizing {
    /// A coreset has at least this many rows.
    pub least: usize,
    /// It has at least this many for each cluster.
    pub per_cluster: usize,
}

impl Sizing {
    pub fn rows(self, clusters: usize) -> usize {
        self.least.max(self.per_cluster.saturating_mul(clusters))
    }

    /// The rows of a coreset, unless all `rows` are no more than that.
    pub fn size(self, rows: usize, clusters: usize) -> Option<usize> {
        Some(self.rows(clusters)).filter(|&size| size < rows)
    }
}

/// About `size` rows, with importances from `clusters` rough centres: k-means++ on a small sample.
pub fn rough<'g>(
    geometry: &'g impl Geometry,
    clusters: usize,
    size: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Subset<'g>> {
    let data = geometry.data();
    let share =
        (size / 16).clamp(1, 64 * clusters + 512) as f64 / data.total_weight(0..data.rows());
    let pilot = sample(data, |row| data.weight(row) * share, generator, exec)?.gathered(exec)?;
    let centers = Init::KMeansPlusPlus.centers(
        &geometry.over(pilot.data()?),
        clusters,
        generator,
        &exec.quiet(),
    )?;
    draw(geometry, &geometry.nearest(&centers, exec)?, &centers, size, generator, exec)
}

/// About `size` rows, drawn by their [`importance`] under these labels and centres.
pub fn draw<'g>(
    geometry: &'g impl Geometry,
    labels: &[u32],
    centers: &Points,
    size: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Subset<'g>> {
    let data = geometry.data();
    let costs = geometry.row_costs(labels, centers, exec)?;
    let expected = importance(|row| data.weight(row), labels, &costs, centers.len(), size, exec)?;
    sample(data, expected, generator, exec)
}

/// Each row's expected number of draws in a sample of `size`.
///
/// A third of the draws go by weight. A third go by cost, and a third are shared equally by the
/// clusters, so a small distant group is represented whether or not it has a centre yet.
pub fn importance(
    weight: impl Fn(usize) -> f64 + Sync,
    labels: &[u32],
    costs: &[f64],
    clusters: usize,
    size: usize,
    exec: &Exec,
) -> Result<impl Fn(usize) -> f64 + Sync> {
    let (mut weights, mut total_cost) = (vec![0.0; clusters], f64::MIN_POSITIVE);
    let add_up = |block: Range<usize>| {
        let (mut weights, mut cost) = (vec![0.0; clusters], 0.0);
        for row in block {
            weights[labels[row] as usize] += weight(row);
            cost += weighted(weight(row), costs[row]);
        }
        (weights, cost)
    };
    let blocks = ranges(labels.len(), BLOCK_ROWS.max(8 * clusters));
    exec.fold(ROW_WORK * labels.len(), blocks, add_up, |(parts, cost)| {
        weights.iter_mut().zip(parts).for_each(|(weight, part)| *weight += part);
        total_cost += cost;
    })?;
    let (third, total) = (size as f64 / 3.0, weights.iter().sum::<f64>());
    let by_cluster = |weight: &f64| third / total + third / (clusters as f64 * weight);
    let per_weight = Vec::from_iter(weights.iter().map(by_cluster));
    Ok(move |row: usize| {
        weighted(weight(row), per_weight[labels[row] as usize] + third * (costs[row] / total_cost))
    })
}

/// [`stratified`], shared out over the threads: each unit's point follows from its number alone.
fn sample<'a>(
    data: &Dataset<'a>,
    expected: impl Fn(usize) -> f64 + Sync,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Subset<'a>> {
    let (blocks, work) = (|| ranges(data.rows(), BLOCK_ROWS), ROW_WORK * data.rows());
    let length = |block: Range<usize>| block.map(&expected).filter(|&own| own < 1.0).sum::<f64>();
    let mut starts = exec.map(work, blocks(), length)?;
    starts.iter_mut().fold(0.0, |start, length| start + std::mem::replace(length, start));
    let seed = generator.next_u64();
    let drawn = exec.map(work, blocks().zip(starts), |(block, start)| {
        let point = |unit: f64| Generator::seed_from_u64(seed ^ unit as u64).random();
        strata(block.map(|row| (row, expected(row))), start, point)
    })?;
    let weigh = |(row, copies): (usize, f64)| (row, data.weight(row) * copies);
    let (rows, weights): (Vec<_>, _) = drawn.into_iter().flatten().map(weigh).unzip();
    Ok(data.subset(&rows)?.reweighted(weights))
}

/// Stratified sampling: the rows are laid end to end, each as long as its expected number of
/// draws, and one point is drawn in each unit of length. A row of length 1 or more is certain.
/// Returns the rows, each with the number of rows that it stands for.
pub fn stratified(
    expected: impl Iterator<Item = f64>,
    generator: &mut Generator,
) -> Vec<(usize, f64)> {
    strata(expected.enumerate(), 0.0, |_| generator.random())
}

/// The draws among rows that begin at `start`. `within` gives the place of a unit's point in it.
fn strata(
    expected: impl Iterator<Item = (usize, f64)>,
    start: f64,
    mut within: impl FnMut(f64) -> f64,
) -> Vec<(usize, f64)> {
    let (mut rows, mut end, mut unit) = (Vec::new(), start, start.floor());
    let mut point = unit + within(unit);
    if point < start {
        unit += 1.0;
        point = unit + within(unit);
    }
    for (row, length) in expected {
        let mut copies = 1.0;
        if length < 1.0 {
            end += length;
            if point >= end {
                continue;
            }
            copies = 0.0;
            while point < end {
                copies += length.recip();
                unit += 1.0;
                point = unit + within(unit);
            }
        }
        rows.push((row, copies));
    }
    rows
}
