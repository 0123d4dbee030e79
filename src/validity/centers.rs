//! Calinski and Harabasz's score and Davies and Bouldin's, with centres in place of means.

use ndarray::Array2;

use crate::objects::{self, Dissimilarity};
use crate::{Exec, Result};

/// Both scores of the objects, each in the cluster of its nearest medoid.
pub fn medoid_scores(all: &dyn Dissimilarity, medoids: &[u32], exec: &Exec) -> Result<(f64, f64)> {
    let (labels, own) =
        objects::nearest(all, &Vec::from_iter(0..all.objects() as u32), medoids, exec)?;
    Ok(scores_about_centers(&labels, &own, &objects::table(all, medoids, medoids, exec)?))
}

/// `own` holds each row's distance to its centre, and `between` those between the centres.
pub fn scores_about_centers(labels: &[u32], own: &[f64], between: &Array2<f64>) -> (f64, f64) {
    // In units of the largest distance, no square overflows.
    let unit = own.iter().chain(between).fold(f64::MIN_POSITIVE, |unit, &own| unit.max(own));
    let (rows, clusters) = (labels.len() as f64, between.nrows());
    let (mut sizes, mut radii, mut within) = (vec![0.0; clusters], vec![0.0; clusters], 0.0);
    for (&label, distance) in labels.iter().zip(own) {
        sizes[label as usize] += 1.0;
        radii[label as usize] += distance / unit;
        within += (distance / unit).powi(2);
    }
    radii.iter_mut().zip(&sizes).for_each(|(radius, size)| *radius /= f64::max(*size, 1.0));
    let (mut apart, mut worst) = (0.0, vec![0_f64; clusters]);
    for ((one, other), distance) in between.indexed_iter() {
        if one != other && *distance > 0.0 {
            apart += sizes[one] * sizes[other] * (distance / unit).powi(2) / (2.0 * rows);
            worst[one] = worst[one].max((radii[one] + radii[other]) / (distance / unit));
        }
    }
    let freedom = (rows - clusters as f64) / (clusters as f64 - 1.0);
    let ratio = if within > 0.0 { apart / within * freedom } else { 1.0 };
    (ratio, worst.iter().sum::<f64>() / clusters as f64)
}
