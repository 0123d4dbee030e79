//! A weighted sample that stands in for a large input.

use rand::RngExt;

use crate::fit::seeding::Generator;
use crate::geometry::{Geometry, weighted};
use crate::kernel::Points;
use crate::{Dataset, Exec, Init, Result, Subset};

/// About `size` rows, with importances from `clusters` rough centres: k-means++ on a small sample.
pub fn rough<'g>(
    geometry: &'g impl Geometry,
    clusters: usize,
    size: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Subset<'g>> {
    let data = geometry.data();
    let share = (size / 16).max(1) as f64 / data.total_weight(0..data.rows());
    let pilot =
        sample(data, (0..data.rows()).map(|row| data.weight(row) * share), generator)?.gathered();
    let centers = Init::KMeansPlusPlus.centers(
        &geometry.over(pilot.data()?),
        clusters,
        generator,
        &exec.quiet(),
    )?;
    Ok(draw(geometry, &geometry.nearest(&centers, exec)?, &centers, size, generator, exec)?
        .gathered())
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
    let expected = importance(|row| data.weight(row), labels, &costs, centers.len(), size);
    sample(data, expected.into_iter(), generator)
}

/// Each row's expected number of draws in a sample of `size`.
///
/// A third of the draws go by weight. A third go by cost, and a third are shared equally by the
/// clusters, so a small distant group is represented whether or not it has a centre yet.
pub fn importance(
    weight: impl Fn(usize) -> f64,
    labels: &[u32],
    costs: &[f64],
    clusters: usize,
    size: usize,
) -> Vec<f64> {
    let (mut weights, mut total_cost) = (vec![0.0; clusters], f64::MIN_POSITIVE);
    for (row, (&label, &cost)) in labels.iter().zip(costs).enumerate() {
        weights[label as usize] += weight(row);
        total_cost += weighted(weight(row), cost);
    }
    let (third, total) = (size as f64 / 3.0, weights.iter().sum::<f64>());
    let by_cluster = |weight: &f64| third / total + third / (clusters as f64 * weight);
    let per_weight = Vec::from_iter(weights.iter().map(by_cluster));
    let rate = |row: usize| per_weight[labels[row] as usize] + third * (costs[row] / total_cost);
    (0..labels.len()).map(|row| weighted(weight(row), rate(row))).collect()
}

fn sample<'a>(
    data: &Dataset<'a>,
    expected: impl Iterator<Item = f64>,
    generator: &mut Generator,
) -> Result<Subset<'a>> {
    let drawn = stratified(expected, generator).into_iter();
    let (rows, weights): (Vec<_>, _) =
        drawn.map(|(row, copies)| (row, data.weight(row) * copies)).unzip();
    Ok(data.subset(&rows)?.reweighted(weights))
}

/// Stratified sampling: the rows are laid end to end, each as long as its expected number of
/// draws, and one point is drawn in each unit of length. A row of length 1 or more is certain.
/// Returns the rows, each with the number of rows that it stands for.
pub fn stratified(
    expected: impl Iterator<Item = f64>,
    generator: &mut Generator,
) -> Vec<(usize, f64)> {
    let mut rows = Vec::new();
    let (mut end, mut point) = (0.0, generator.random::<f64>());
    for (row, length) in expected.enumerate() {
        let mut copies = 1.0;
        if length < 1.0 {
            end += length;
            if point >= end {
                continue;
            }
            copies = 0.0;
            while point < end {
                copies += length.recip();
                point = point.floor() + 1.0 + generator.random::<f64>();
            }
        }
        rows.push((row, copies));
    }
    rows
}
