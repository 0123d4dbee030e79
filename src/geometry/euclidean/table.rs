//! Every distance from rows to many centres: by products, and directly where those cannot be
//! trusted.
//!
//! A squared distance from [`Products`] errs by at most ε(|z|² + |c|²) <= ε(3|z|² + 2D²), for
//! ε = (2d + 8) 2^-53. Those under |z|² / 64 are computed again directly, which leaves a relative
//! error under 194ε. So are those too close to a row's least to tell, and so the least is exact.

use std::ops::Range;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use crate::exec::{cost_work, table_bytes};
use crate::kernel::products::{HEIGHT, Products};
use crate::kernel::{
    Points, Reader, Row, Scalar, exact, memory, power_of_two, set_bits, simd, with_reader,
};
use crate::{Dataset, Exec, Kernel, Result};

const NEAR: f64 = 1.0 / 64.0;
const JOB_WORK: usize = 1 << 24;

pub struct DistanceTable {
    origin: Vec<f64>,
    factors: Vec<f64>,
    products: Products,
}

impl DistanceTable {
    /// Whether it is quicker than direct differences throughout.
    pub fn pays(clusters: usize, columns: usize) -> bool {
        clusters >= 16 && clusters * columns >= 256
    }

    /// What building one takes, and filling it.
    pub fn bytes(clusters: usize, columns: usize, exec: &Exec) -> f64 {
        let in_a_block = exec.threads() * block_rows(columns);
        table_bytes(clusters + 32, columns + 1, 8) + table_bytes(in_a_block, clusters + columns, 8)
    }

    pub fn new(centers: &Points, origin: &[f64], factors: &[f64]) -> Self {
        let products = Products::new(centers.len(), centers.columns(), |center, placed| {
            place(Row::of(&centers[center]), origin, factors, placed);
        });
        Self { origin: origin.to_vec(), factors: factors.to_vec(), products }
    }

    /// Each row's costs to `centers`, from which this was built, passed through `finish`.
    pub fn fill<T: Scalar>(
        &self,
        centers: &Points,
        data: &Dataset,
        finish: impl Fn(f64) -> f64 + Sync,
        exec: &Exec,
    ) -> Result<Vec<T>> {
        let (count, columns, width) = (centers.len(), centers.columns(), self.products.width());
        let share = data.rows().div_ceil(exec.threads()).next_multiple_of(HEIGHT);
        let (size, kernel) = (block_rows(columns).min(share), exec.kernel());
        let row_work = count * (columns + 16) + cost_work(columns);
        // A job is several blocks that share their scratch space.
        let job = size * (JOB_WORK / (size * row_work) + 1);
        let mut table = memory::zeros(data.rows() * count);
        let jobs = table.chunks_mut(job * count).enumerate();
        exec.map(data.rows() * row_work, jobs, |(index, out)| {
            let (mut placed, mut costs) = (vec![0.0; size * columns], vec![0.0; size * width]);
            for (first, out) in (index * job..).step_by(size).zip(out.chunks_mut(size * count)) {
                let rows = out.len() / count;
                let placed = &mut placed[..rows.next_multiple_of(HEIGHT) * columns];
                self.costs(centers, data, first..first + rows, placed, &mut costs, kernel);
                let rows = out.chunks_mut(count).zip(costs.chunks(width));
                simd!(kernel, _simd => for (out, costs) in rows {
                    for (out, &cost) in out.iter_mut().zip(costs) {
                        *out = T::narrow(finish(cost));
                    }
                });
            }
        })?;
        Ok(table)
    }

    fn costs(
        &self,
        centers: &Points,
        data: &Dataset,
        ids: Range<usize>,
        placed: &mut [f64],
        costs: &mut [f64],
        kernel: Kernel,
    ) {
        let (columns, width) = (centers.columns(), self.products.width());
        with_reader!(data.values(), mut rows => simd!(kernel, _simd => {
            for (row, placed) in ids.clone().zip(placed.chunks_mut(columns)) {
                place(rows.read(row), &self.origin, &self.factors, placed);
            }
        }));
        simd!(kernel, simd => self.products.fill(simd, placed, costs));
        let block = ids.zip(placed.chunks(columns)).zip(costs.chunks_mut(width));
        with_reader!(data.values(), mut rows => simd!(kernel, simd => {
            for ((row, placed), costs) in block {
                self.complete(simd, centers, rows.read(row), squared_norm(simd, placed), costs);
            }
        }));
    }

    /// Adds a row's squared norm to its products, and replaces those that are in doubt.
    #[inline(always)]
    fn complete<S: Simd, T: Scalar>(
        &self,
        simd: S,
        centers: &Points,
        row: Row<'_, T>,
        norm: f64,
        costs: &mut [f64],
    ) {
        costs[centers.len()..].fill(f64::INFINITY);
        let (vectors, mut least) = (costs.as_chunks_mut().0, f64x8::splat(simd, f64::INFINITY));
        for costs in vectors.iter_mut() {
            let sums = f64x8::load_array_ref(simd, costs) + norm;
            least = least.min(sums);
            sums.store_array(costs);
        }
        let close = 1.0 + (centers.columns() + 4) as f64 * power_of_two(-43);
        let doubtful = (least.reduce_min().max(NEAR * norm) * close).min(f64::MAX);
        for (first, costs) in (0..).step_by(8).zip(vectors) {
            for lane in set_bits(f64x8::load_array_ref(simd, costs).simd_le(doubtful).to_bitmask())
            {
                costs[lane] =
                    exact::squared_distance(simd, row, &centers[first + lane], &self.factors);
            }
        }
    }
}

/// Wide rows come in larger blocks, as each block reads all the centres.
fn block_rows(columns: usize) -> usize {
    (columns / 4).clamp(HEIGHT, 16 * HEIGHT).next_multiple_of(HEIGHT)
}

#[inline(always)]
fn place<T: Scalar>(point: Row<'_, T>, origin: &[f64], factors: &[f64], placed: &mut [f64]) {
    for (placed, ((x, origin), factor)) in
        placed.iter_mut().zip(point.iter().zip(origin).zip(factors))
    {
        *placed = (x - origin) * factor;
    }
}

#[inline(always)]
fn squared_norm<S: Simd>(simd: S, point: &[f64]) -> f64 {
    let ((whole, rest), mut sums) = (point.as_chunks(), f64x8::splat(simd, 0.0));
    for values in whole {
        sums += f64x8::load_array_ref(simd, values) * f64x8::load_array_ref(simd, values);
    }
    sums.reduce_sum() + rest.iter().map(|x| x * x).sum::<f64>()
}
