//! Distances that are known only pair by pair, such as those of a matrix.

use super::{Distances, MeanDistances, Partition};
use crate::exec::{block_rows, ranges};
use crate::kernel::{Scalar, with_rows};
use crate::{Dataset, Error, Exec, Result};

/// A diagonal entry up to this share of its row's largest is rounding, and counts as 0.
const DIAGONAL_TOLERANCE: f64 = 1e-5;

/// A distance between any two of some objects. It need not be symmetric.
pub trait Dissimilarity: Sync {
    /// The work of one distance, in units of about 30 picoseconds.
    fn work(&self) -> usize;

    /// Writes the distance from one object to every object.
    fn distances_from(&self, object: usize, distances: &mut [f64]);
}

impl<D: Dissimilarity> Distances for D {
    fn mean_distances(
        &self,
        partition: &Partition,
        rows: &[u32],
        exec: &Exec,
    ) -> Result<Vec<MeanDistances>> {
        let row_work = partition.rows() * (self.work() + 20);
        let size = ((1 << 25) / row_work).clamp(1, 256);
        let blocks = exec.map(rows.len() * row_work, rows.chunks(size), |rows| {
            let mut distances = vec![0.0; partition.rows()];
            let of = |&row: &u32| {
                self.distances_from(row as usize, &mut distances);
                distances[row as usize] = 0.0;
                let means = (0..partition.clusters()).map(|cluster| {
                    let members = partition.members(cluster);
                    let sum: f64 = members.iter().map(|&other| distances[other as usize]).sum();
                    sum / members.len() as f64
                });
                MeanDistances::among(means, partition.cluster_of(row as usize))
            };
            rows.iter().map(of).collect::<Vec<_>>()
        })?;
        Ok(blocks.concat())
    }
}

/// A square matrix whose entry (i, j) is the distance from object i to object j.
#[derive(Debug, Clone, Copy)]
pub struct Precomputed<'a>(Dataset<'a>);

impl<'a> Precomputed<'a> {
    /// Checks that the matrix is square, finite and not negative, with zeros on its diagonal.
    pub fn new(matrix: Dataset<'a>, exec: &Exec) -> Result<Self> {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        matrix.require_dense("a precomputed metric")?;
        if rows != columns {
            return Err(Error::NotSquare { rows, columns });
        }
        matrix.check(exec)?;
        let blocks = ranges(rows, block_rows(rows, 16 * columns));
        let checks = exec.map(16 * rows * columns, blocks, |mut block| {
            with_rows!(matrix.values(), rows => block.try_for_each(|row| check_row(row, rows.get(row).values)))
        })?;
        checks.into_iter().collect::<Result<()>>().map(|()| Self(matrix))
    }
}

fn check_row<T: Scalar>(row: usize, distances: &[T]) -> Result<()> {
    let diagonal = distances[row].widen();
    if diagonal != 0.0 && diagonal.abs() > DIAGONAL_TOLERANCE * T::largest_magnitude(distances) {
        return Err(Error::Diagonal { row, value: diagonal });
    }
    let mut entries = distances.iter().map(|distance| distance.widen()).enumerate();
    match entries.find(|&(column, value)| value < 0.0 && column != row) {
        Some((column, value)) => Err(Error::NegativeDistance { row, column, value }),
        None => Ok(()),
    }
}

impl Dissimilarity for Precomputed<'_> {
    fn work(&self) -> usize {
        16
    }

    fn distances_from(&self, object: usize, distances: &mut [f64]) {
        self.0.read(object, distances);
    }
}
