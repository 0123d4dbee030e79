//! One pass over the rows: their memberships, and their pull on the centres.
//!
//! With D a row's squared distances and r = min D / D, let t = r^(1/(m-1)) and S = Σ t. Then a
//! membership is u = t / S, its weight is u^m = u r S^(1-m), and the row costs S^(1-m) min D. No
//! power can overflow, and one power a pair is enough.

use fearless_simd::Simd;

use crate::exec::block_rows;
use crate::geometry::{Euclidean, Geometry};
use crate::kernel::batch::{Batch, ROWS, consecutive, raise, total, weights_of, zip};
use crate::kernel::{Points, simd};
use crate::{Exec, Result};

/// A row counts as changed, in reports, if a membership moved by more than this.
const NOTICEABLE: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct MembershipPass<'p> {
    pub space: &'p Euclidean<'p>,
    pub m: f64,
    /// Whether to add up the pulls.
    pub pulls: bool,
}

pub struct Sums {
    /// For each centre, the rows' weighted offsets from it, padded to whole eights, and their
    /// weight.
    offsets: Vec<[f64; 8]>,
    weights: Vec<f64>,
    pub objective: f64,
    /// The weighted sum of the squared memberships.
    pub squares: f64,
    pub largest_change: f64,
    pub changed_rows: usize,
}

impl Sums {
    fn new(centers: &Points) -> Self {
        Self {
            offsets: vec![[0.0; 8]; centers.len() * centers.columns().div_ceil(8)],
            weights: vec![0.0; centers.len()],
            objective: 0.0,
            squares: 0.0,
            largest_change: 0.0,
            changed_rows: 0,
        }
    }

    fn add(&mut self, other: &Self) {
        let add = |sums: &mut [f64], parts| {
            sums.iter_mut().zip(parts).for_each(|(sum, part): (_, &f64)| *sum += part)
        };
        add(self.offsets.as_flattened_mut(), other.offsets.as_flattened());
        add(&mut self.weights, &other.weights);
        self.objective += other.objective;
        self.squares += other.squares;
        self.largest_change = self.largest_change.max(other.largest_change);
        self.changed_rows += other.changed_rows;
    }

    /// Moves each centre that some row pulls on to its weighted mean.
    pub fn update(&self, centers: &mut Points) {
        let offsets = self.offsets.chunks_exact(centers.columns().div_ceil(8));
        for ((center, offsets), &weight) in centers.iter_mut().zip(offsets).zip(&self.weights) {
            if weight > 0.0 {
                center
                    .iter_mut()
                    .zip(offsets.as_flattened())
                    .for_each(|(x, sum)| *x += sum / weight);
            }
        }
    }
}

impl MembershipPass<'_> {
    /// Overwrites `memberships`, and notes how much they changed. Each [`ROWS`] rows are stored
    /// cluster by cluster, until [`to_row_major`].
    pub fn run(self, centers: &Points, memberships: &mut [f64], exec: &Exec) -> Result<Sums> {
        let (rows, clusters) = (self.space.data().rows(), centers.len());
        let row_work = 12 * (clusters + 3) * (centers.columns() + 12);
        let size = block_rows(rows, row_work).max(4 * ROWS).next_multiple_of(ROWS);
        let (mut sums, kernel) = (Sums::new(centers), exec.kernel());
        let blocks = memberships.chunks_mut(size * clusters).enumerate();
        let task = |(block, memberships): (usize, &mut [f64])| simd!(kernel, simd => self.block(simd, centers, block * size, memberships));
        exec.fold(rows * row_work, blocks, task, |part| sums.add(&part))?;
        Ok(sums)
    }

    #[inline(always)]
    fn block<S: Simd>(
        self,
        simd: S,
        centers: &Points,
        first: usize,
        memberships: &mut [f64],
    ) -> Sums {
        let (data, clusters, eights) =
            (self.space.data(), centers.len(), centers.columns().div_ceil(8));
        let (mut sums, mut batch) = (Sums::new(centers), Batch::new(centers.columns()));
        let (mut ratios, mut shares) = (vec![[0.0; ROWS]; clusters], vec![[0.0; ROWS]; clusters]);
        for (first, memberships) in
            (first..).step_by(ROWS).zip(memberships.chunks_mut(ROWS * clusters))
        {
            let ids = &consecutive(first, data.rows())[..memberships.len() / clusters];
            let weights = weights_of(ids, |row| data.weight(row));
            batch.load(simd, data.values(), ids);

            // Only a row of weight 0 can be so far off that its distances overflow.
            let mut least = [f64::MAX; ROWS];
            for (distances, center) in ratios.iter_mut().zip(centers.iter()) {
                *distances = batch.squared_distances(simd, center, self.space.factors());
                least =
                    zip(&least, distances, |least, next| if next < least { next } else { least });
            }
            let mut scales = [0.0; ROWS];
            for (ratios, shares) in ratios.iter_mut().zip(&mut shares) {
                *ratios = zip(&least, ratios, |least, own| {
                    if own > least && least < f64::MAX { least / own } else { 1.0 }
                });
                *shares = *ratios;
                raise(simd, shares, (self.m - 1.0).recip());
                scales = zip(&scales, shares, |sum, share| sum + share);
            }
            let (inverses, mut squares) =
                (zip(&scales, &scales, |sum, _| sum.recip()), [0.0; ROWS]);
            raise(simd, &mut scales, 1.0 - self.m);
            scales = zip(&scales, &weights, |scale, weight| scale * weight);
            sums.objective += total(&zip(&scales, &least, |scale, least| scale * least));

            if self.pulls {
                batch.transpose();
            }
            let mut changes = [0.0; ROWS];
            for (cluster, (shares, ratios)) in shares.iter().zip(&ratios).enumerate() {
                let degrees = zip(shares, &inverses, |share, inverse| share * inverse);
                let mut before = degrees;
                let stored = &mut memberships[cluster * ids.len()..][..ids.len()];
                match stored.first_chunk_mut() {
                    Some(whole) => std::mem::swap(&mut before, whole),
                    None => before[..ids.len()].swap_with_slice(stored),
                }
                let moves = zip(&degrees, &before, |now, before| (now - before).abs());
                changes = zip(&changes, &moves, |most, next| if next > most { next } else { most });
                squares = zip(&squares, &degrees, |sum, degree| sum + degree * degree);
                if self.pulls {
                    let pulls =
                        zip(&zip(&degrees, ratios, |u, r| u * r), &scales, |u, scale| u * scale);
                    sums.weights[cluster] += total(&pulls);
                    let offsets = &mut sums.offsets[cluster * eights..][..eights];
                    batch.add_weighted(simd, &pulls, Some(&centers[cluster]), offsets);
                }
            }
            sums.squares += total(&zip(&squares, &weights, |square, weight| square * weight));
            for change in
                zip(&changes, &weights, |change, weight| if weight > 0.0 { change } else { 0.0 })
            {
                sums.largest_change = sums.largest_change.max(change);
                sums.changed_rows += usize::from(change > NOTICEABLE);
            }
        }
        sums
    }
}

/// Turns the memberships of a pass into rows of `clusters`, in place.
pub fn to_row_major(memberships: &mut [f64], clusters: usize, exec: &Exec) -> Result<()> {
    let (work, size) = (
        40 * memberships.len(),
        (1 << 16).max(ROWS * clusters) / (ROWS * clusters) * ROWS * clusters,
    );
    exec.map(work, memberships.chunks_mut(size), |block| {
        for batch in block.chunks_mut(ROWS * clusters) {
            let (stored, rows) = (batch.to_vec(), batch.len() / clusters);
            for (cluster, degrees) in stored.chunks_exact(rows).enumerate() {
                batch
                    .chunks_exact_mut(clusters)
                    .zip(degrees)
                    .for_each(|(row, &degree)| row[cluster] = degree);
            }
        }
    })?;
    Ok(())
}
