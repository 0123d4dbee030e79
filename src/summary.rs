//! A weighted sample that stands in for a large input.

use rand::RngExt;

use crate::data::Excerpt;
use crate::geometry::{Geometry, Search, weighted};
use crate::points::Points;
use crate::seeding::Generator;
use crate::{Dataset, Exec, Init, Result};

/// About `size` rows, guided by `clusters` centres that are just good enough to tell which matter.
pub fn rough(
    geometry: &impl Geometry,
    clusters: usize,
    size: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Excerpt> {
    let data = geometry.data();
    let share = (size / 16).max(1) as f64 / data.total_weight(0..data.rows());
    let few = sample(data, generator, |row| data.weight(row) * share);
    let centers =
        Init::KMeansPlusPlus.centers(&geometry.over(few.data()?), clusters, generator, exec)?;
    let mut search = geometry.search(exec)?;
    search.assign(&centers, exec)?;
    draw(geometry, &search.into_labels(), &centers, size, generator, exec)
}

/// About `size` rows, drawn so that whatever matters to the objective is there.
///
/// A third of the draws go by weight. A third go by cost, which finds far rows that have no
/// centre, and a third are shared equally by the clusters, which finds far rows that have one.
pub fn draw(
    geometry: &impl Geometry,
    labels: &[u32],
    centers: &Points,
    size: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Excerpt> {
    let data = geometry.data();
    let costs = geometry.row_costs(labels, centers, exec)?;
    let mut weights = vec![0.0; centers.len()];
    (0..).zip(labels).for_each(|(row, &label)| weights[label as usize] += data.weight(row));
    let (third, total) = (size as f64 / 3.0, weights.iter().sum::<f64>());
    let by_cluster = |weight: &f64| third / total + third / (centers.len() as f64 * weight);
    let per_weight: Vec<f64> = weights.iter().map(by_cluster).collect();
    let total_cost = data.weighted_sum(0, &costs).max(f64::MIN_POSITIVE);
    Ok(sample(data, generator, |row| {
        let rate = per_weight[labels[row] as usize] + third * (costs[row] / total_cost);
        weighted(data.weight(row), rate)
    }))
}

/// Stratified sampling: the rows are laid end to end, each as long as its expected number of
/// draws, and one point is drawn in each unit of length. A row of length 1 or more is certain.
fn sample(data: &Dataset, generator: &mut Generator, expected: impl Fn(usize) -> f64) -> Excerpt {
    let (mut rows, mut weights) = (Vec::new(), Vec::new());
    let (mut end, mut point) = (0.0, generator.random::<f64>());
    for row in 0..data.rows() {
        let length = expected(row);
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
        rows.push(row);
        weights.push(data.weight(row) * copies);
    }
    data.excerpt(&rows, Some(weights))
}
