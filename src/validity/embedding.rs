//! The test for a valley on objects, of which classical scaling turns a sample into vectors.

use nalgebra::DMatrix;
use ndarray::Array2;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::Partition;
use crate::fit::seeding::Generator;
use crate::objects::{self, Dissimilarity, Vectors};
use crate::{Dataset, Exec, Metric, Result};

const SAMPLE: usize = 800;
const DIMENSIONS: usize = 64;
const POWER_ITERATIONS: usize = 4;

/// Like [`Vectors::has_valley`].
pub fn objects_have_valley(
    all: &dyn Dissimilarity,
    partition: &Partition,
    exec: &Exec,
) -> Result<bool> {
    let (generator, mut sample) =
        (&mut Generator::seed_from_u64(0), Vec::from_iter(0..partition.rows() as u32));
    sample.shuffle(generator);
    sample.truncate(SAMPLE);
    sample.extend((0..partition.clusters()).map(|cluster| partition.members(cluster)[0]));
    sample.sort_unstable();
    sample.dedup();
    let points = classical_scaling(&objects::table(all, &sample, &sample, exec)?, generator);
    let labels = Vec::from_iter(sample.iter().map(|&at| partition.cluster_of(at as usize) as u32));
    Vectors::new(Dataset::new(points.view())?, Metric::Euclidean, None, exec)?
        .has_valley(&Partition::new(&labels, labels.len(), exec)?, exec)
}

/// Points at about these distances from each other, in a unit of their own.
fn classical_scaling(distances: &Array2<f64>, generator: &mut Generator) -> Array2<f64> {
    let (count, unit) = (distances.nrows(), distances.fold(f64::MIN_POSITIVE, |a, &b| a.max(b)));
    let symmetric =
        |i, j| if i == j { 0.0 } else { (distances[(i, j)] + distances[(j, i)]) / unit };
    let squares = DMatrix::from_fn(count, count, |i, j| symmetric(i, j).powi(2));
    let (means, mean) = (squares.column_mean(), squares.mean());
    let products = squares.map_with_location(|i, j, square| means[i] + means[j] - mean - square);
    // Subspace iteration finds the leading eigenvectors in a fraction of the time for all.
    let mut basis =
        DMatrix::from_fn(count, DIMENSIONS.min(count), |_, _| generator.random::<f64>() - 0.5);
    for _ in 0..POWER_ITERATIONS {
        basis = (&products * basis).qr().q();
    }
    let eigen = (basis.transpose() * &products * &basis).symmetric_eigen();
    let (directions, least) = (basis * eigen.eigenvectors, 1e-9 * eigen.eigenvalues.max());
    let lengths =
        eigen.eigenvalues.map(|variance| if variance > least { variance.sqrt() } else { 0.0 });
    Array2::from_shape_fn(directions.shape(), |(row, at)| directions[(row, at)] * lengths[at])
}
