//! Clusters with a shape each, and what they say about rows.

use std::str::FromStr;

use fearless_simd::Simd;
use nalgebra::DMatrix;
use ndarray::{Array2, Array3, ArrayView2, ArrayView3};

use crate::data::{check_values, check_weights};
use crate::exec::{block_rows, table_bytes};
use crate::kernel::batch::{Batch, ROWS, Strip, consecutive, zip};
use crate::kernel::{Points, memory, shift_exponent, simd};
use crate::{Dataset, Element, Error, Exec, Kernel, Result};

/// What a row costs in a cluster with the covariance Σ and the share π of the weight.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Distance {
    /// Its squared Mahalanobis distance + ln det Σ - 2 ln π.
    #[default]
    Likelihood,
    /// Its squared Mahalanobis distance alone, with which a wide cluster can swallow the rest.
    Bare,
}

impl FromStr for Distance {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "likelihood" => Ok(Self::Likelihood),
            "bare" => Ok(Self::Bare),
            _ => Err(Error::Parameter {
                name: "distance",
                value: format!("'{name}'"),
                rule: "'likelihood' or 'bare'",
            }),
        }
    }
}

/// Centres, each with a covariance and a share of the weight.
#[derive(Debug, Clone, PartialEq)]
pub struct Ellipsoids {
    pub(super) centers: Points,
    pub(super) covariances: Vec<f64>,
    pub(super) shares: Vec<f64>,
    factors: Vec<f64>,
    log_volume: f64,
    pub(super) distance: Distance,
    pub(super) shapes: Vec<Shape>,
}

/// A factorised covariance.
#[derive(Debug, Clone, PartialEq)]
pub struct Shape {
    /// The inverse of its Cholesky factor, row by row up to the diagonal.
    whitening: Vec<f64>,
    pub log_determinant: f64,
}

/// Each row's cheapest cluster.
pub struct Assignment {
    pub labels: Vec<u32>,
    /// The squared distance to it.
    pub squares: Vec<f64>,
}

impl Shape {
    pub fn new(covariance: &[f64], columns: usize, exec: &Exec) -> Result<Self> {
        let root =
            DMatrix::from_row_slice(columns, columns, covariance).cholesky().ok_or_else(|| {
                Error::Parameter {
                    name: "covariances_",
                    value: "a singular matrix".into(),
                    rule: "positive definite covariances",
                }
            })?;
        let (root, mut whitening) = (root.unpack(), vec![0.0; columns * (columns + 1) / 2]);
        // Column by column, so that a large inverse can be interrupted.
        for first in 0..columns {
            exec.check_interrupt()?;
            let mut column = DMatrix::identity(columns - first, 1);
            root.view_range(first.., first..).solve_lower_triangular_mut(&mut column);
            (first..)
                .zip(&column)
                .for_each(|(row, &entry)| whitening[row * (row + 1) / 2 + first] = entry);
        }
        let log_determinant = 2.0 * (0..columns).map(|at| root[(at, at)].ln()).sum::<f64>();
        Ok(Self { whitening, log_determinant })
    }

    /// One whitened coordinate of standardised offsets.
    #[inline(always)]
    pub fn whiten<S: Simd>(&self, simd: S, offsets: &Batch, coordinate: usize) -> Strip {
        offsets.along(simd, &self.whitening[coordinate * (coordinate + 1) / 2..][..=coordinate])
    }
}

impl Ellipsoids {
    /// A model from the parts that its accessors give.
    pub fn new(
        centers: &Array2<f64>,
        covariances: &Array3<f64>,
        shares: Vec<f64>,
        factors: Vec<f64>,
        log_volume: f64,
        distance: Distance,
        exec: &Exec,
    ) -> Result<Self> {
        let (clusters, columns) = centers.dim();
        if centers.is_empty()
            || covariances.dim() != (clusters, columns, columns)
            || factors.len() != columns
        {
            let (name, value) = ("cluster_centers_.shape", format!("{:?}", centers.dim()));
            return Err(Error::Parameter { name, value, rule: "one centre for each covariance" });
        }
        exec.require(table_bytes(clusters + exec.threads(), columns * columns, 24))?;
        let centers = Points::from(centers);
        check_values(centers.as_slice(), 0, columns, "cluster_centers_")?;
        check_weights(&shares, clusters, "weights_", "cluster")?;
        Self::assemble(
            centers,
            covariances.iter().copied().collect(),
            shares,
            factors,
            log_volume,
            distance,
            exec,
        )
    }

    pub(super) fn assemble(
        centers: Points,
        covariances: Vec<f64>,
        shares: Vec<f64>,
        factors: Vec<f64>,
        log_volume: f64,
        distance: Distance,
        exec: &Exec,
    ) -> Result<Self> {
        let columns = centers.columns();
        let (size, works) = (columns * columns, vec![10 * columns.pow(3); centers.len()]);
        let shapes = exec.map_jobs(&works, |at, exec| {
            Shape::new(&covariances[at * size..][..size], columns, exec)
        })?;
        Ok(Self { centers, covariances, shares, factors, log_volume, distance, shapes })
    }

    /// The centres, one to a row, in the units of the data.
    pub fn centers(&self) -> ArrayView2<'_, f64> {
        self.centers.view()
    }

    /// The covariances of the columns times [`Self::factors`]. Where a factor is 0, the variance is
    /// 1.
    pub fn covariances(&self) -> ArrayView3<'_, f64> {
        let shape = (self.centers.len(), self.factors.len(), self.factors.len());
        ArrayView3::from_shape(shape, &self.covariances).expect("whole matrices")
    }

    /// Each cluster's share of the weight.
    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    /// What standardises each column; 0 for one that plays no part.
    pub fn factors(&self) -> &[f64] {
        &self.factors
    }

    /// What a log-determinant gains from standardised columns to those of the inertia.
    pub fn log_volume(&self) -> f64 {
        self.log_volume
    }

    /// Each row's cheapest cluster; a tie goes to the lowest index.
    pub fn predict(&self, data: &Dataset, exec: &Exec) -> Result<Vec<u32>> {
        self.check(data, exec)?;
        Ok(self.assign(data, exec)?.labels)
    }

    /// The weighted sum of the rows' costs in their cheapest clusters.
    pub fn inertia(&self, data: &Dataset, exec: &Exec) -> Result<f64> {
        self.check(data, exec)?;
        Ok(self.inertia_of(data, self.mean_cost(data, &self.assign(data, exec)?, self.distance)))
    }

    /// The Mahalanobis distance from every row to every centre, in that cluster's covariance.
    pub fn transform<T: Element>(&self, data: &Dataset, exec: &Exec) -> Result<Array2<T>> {
        self.check(data, exec)?;
        exec.require(table_bytes(data.rows(), self.centers.len(), size_of::<T>()))?;
        let distances = self.table(data, exec, |square| T::narrow(square.sqrt()))?;
        Ok(Array2::from_shape_vec((data.rows(), self.centers.len()), distances)
            .expect("one a pair"))
    }

    pub(super) fn check(&self, data: &Dataset, exec: &Exec) -> Result<()> {
        data.require_dense("MahalanobisKMeans")?;
        let (found, expected) = (data.columns(), self.centers.columns());
        if found == expected {
            exec.require(table_bytes(data.rows(), 1, 32))?;
            data.check(exec)
        } else {
            Err(Error::ColumnCount { found, expected })
        }
    }

    /// With copies of the first cluster that have no weight, up to `clusters`.
    pub(super) fn padded(&self, clusters: usize) -> Self {
        let mut padded = self.clone();
        for _ in self.centers.len()..clusters {
            padded.centers.push(&self.centers[0]);
            padded.covariances.extend_from_slice(&self.covariances[..self.factors.len().pow(2)]);
            padded.shares.push(0.0);
            padded.shapes.push(self.shapes[0].clone());
        }
        padded
    }

    /// What each cluster adds to a squared distance.
    pub(super) fn penalties(&self, distance: Distance) -> Vec<f64> {
        let penalty = |(shape, &share): (&Shape, &f64)| match distance {
            Distance::Bare if share > 0.0 => 0.0,
            _ => shape.log_determinant - 2.0 * share.ln(),
        };
        self.shapes.iter().zip(&self.shares).map(penalty).collect()
    }

    /// In standardised columns.
    pub(super) fn mean_cost(&self, data: &Dataset, found: &Assignment, distance: Distance) -> f64 {
        let penalties = self.penalties(distance);
        let cost = |row: usize| {
            data.weight(row) * (found.squares[row] + penalties[found.labels[row] as usize])
        };
        data.live().map(cost).sum::<f64>() / data.total_weight(0..data.rows())
    }

    pub(super) fn inertia_of(&self, data: &Dataset, mean_cost: f64) -> f64 {
        let volume = if self.distance == Distance::Bare { 0.0 } else { self.log_volume };
        (mean_cost + volume)
            * shift_exponent(data.total_weight(0..data.rows()), -data.unit_exponent())
    }

    pub(super) fn assign(&self, data: &Dataset, exec: &Exec) -> Result<Assignment> {
        let (mut labels, mut squares) = (memory::zeros(data.rows()), memory::zeros(data.rows()));
        let (penalties, (size, work), kernel) =
            (self.penalties(self.distance), self.blocks(data), exec.kernel());
        exec.map(work, labels.chunks_mut(size).zip(squares.chunks_mut(size)).enumerate(), |(block, (labels, squares))| {
            let mut scratch = self.scratch();
            for (index, (labels, squares)) in labels.chunks_mut(ROWS).zip(squares.chunks_mut(ROWS)).enumerate() {
                let found = self.squares(data, block * size + index * ROWS, &mut scratch, kernel);
                let (mut label, mut least, mut square) = ([0.0; ROWS], [f64::INFINITY; ROWS], [f64::INFINITY; ROWS]);
                simd!(kernel, _simd => for (cluster, (found, penalty)) in found.iter().zip(&penalties).enumerate() {
                    for slot in 0..ROWS {
                        let better = found[slot] + penalty < least[slot];
                        label[slot] = if better { cluster as f64 } else { label[slot] };
                        square[slot] = if better { found[slot] } else { square[slot] };
                        least[slot] = if better { found[slot] + penalty } else { least[slot] };
                    }
                });
                labels.iter_mut().zip(label).for_each(|(slot, label)| *slot = label as u32);
                squares.copy_from_slice(&square[..squares.len()]);
            }
        })?;
        Ok(Assignment { labels, squares })
    }

    /// Every row's squared distances, each passed through `finish`.
    pub(super) fn table<T: Element>(
        &self,
        data: &Dataset,
        exec: &Exec,
        finish: impl Fn(f64) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (clusters, (size, work), kernel) =
            (self.centers.len(), self.blocks(data), exec.kernel());
        let mut table = memory::zeros(data.rows() * clusters);
        exec.map(work, table.chunks_mut(size * clusters).enumerate(), |(block, table)| {
            let mut scratch = self.scratch();
            for (index, table) in table.chunks_mut(ROWS * clusters).enumerate() {
                let found = self.squares(data, block * size + index * ROWS, &mut scratch, kernel);
                for (slot, row) in table.chunks_exact_mut(clusters).enumerate() {
                    row.iter_mut()
                        .zip(found)
                        .for_each(|(out, squares)| *out = finish(squares[slot]));
                }
            }
        })?;
        Ok(table)
    }

    /// The rows in a block, and the work of all.
    fn blocks(&self, data: &Dataset) -> (usize, usize) {
        let row_work = 2 * (self.centers.len() + 1) * (data.columns() + 4).pow(2);
        (block_rows(data.rows(), row_work).next_multiple_of(ROWS), data.rows() * row_work)
    }

    fn scratch(&self) -> ([Batch; 2], Vec<Strip>) {
        ([(); 2].map(|()| Batch::new(self.factors.len())), vec![[0.0; ROWS]; self.centers.len()])
    }

    /// For each cluster, the squared distances of the rows from `first` on.
    #[inline(never)]
    fn squares<'s>(
        &self,
        data: &Dataset,
        first: usize,
        ([batch, offsets], squares): &'s mut ([Batch; 2], Vec<Strip>),
        kernel: Kernel,
    ) -> &'s [Strip] {
        let ids = consecutive(first, data.rows());
        simd!(kernel, simd => {
            batch.load(simd, data.values(), &ids);
            for (cluster, squares) in squares.iter_mut().enumerate() {
                offsets.offsets_of(simd, batch, &self.centers[cluster], &self.factors);
                *squares = [0.0; ROWS];
                for coordinate in 0..self.factors.len() {
                    let whitened = self.shapes[cluster].whiten(simd, offsets, coordinate);
                    *squares = zip(squares, &whitened, |sum, y| sum + y * y);
                }
            }
        });
        squares
    }
}
