//! Squared Euclidean distance for sparse rows. Only the centres are dense.

mod heavy;
mod screen;

use std::cell::LazyCell;

use self::heavy::Heavy;
use self::screen::{Screen, Screened};
use super::priced::{Choices, Priced, Query};
use super::refitted::{Cluster, Refit, Refitted};
use super::{CenterRule, CostFunction, Geometry, Planning, Search, by_blocks, marked_rows};
use crate::data::{ObjectiveUnit, Units};
use crate::exec::cost_work;
use crate::kernel::sparse::{DoubleSum, squared_length, with_sparse};
use crate::kernel::{Points, Scalar, shift_exponent, simd};
use crate::{Dataset, Error, Exec, Kernel, Result};

/// A cluster's cost is summed row by row if it is under this share of its rows' squared lengths.
const CANCELLED: f64 = 1e-3;

pub struct Sparse<'a> {
    data: Dataset<'a>,
    kernel: Kernel,
    units: Units,
    heavy: Heavy,
}

impl<'a> Sparse<'a> {
    pub fn new(data: Dataset<'a>, units: Units, kernel: Kernel) -> Self {
        Self { data, kernel, heavy: Heavy::among(&data, &units.factors), units }
    }

    fn length(&self, center: &[f64]) -> DoubleSum {
        simd!(self.kernel, _simd => squared_length(center, &self.units.factors))
    }

    /// The squared length of each centre, which [`Self::exact`] needs.
    pub fn lengths(&self, centers: &Points, exec: &Exec) -> Result<Vec<DoubleSum>> {
        let work = centers.len() * cost_work(centers.columns());
        exec.map(work, centers.iter(), |center| self.length(center))
    }

    pub fn exact(&self, row: usize, center: &[f64], length: DoubleSum) -> f64 {
        with_sparse!(self.data.sparse_values(), rows => {
            rows.get(row).squared_distance(center, &self.units.factors, length)
        })
    }

    fn light_factors(&self) -> &[f64] {
        self.heavy.other_factors.as_deref().unwrap_or(&self.units.factors)
    }

    /// A row's cost to `center` in the heavy columns alone.
    fn heavy_cost(&self, row: usize, center: &[f64]) -> f64 {
        with_sparse!(self.data.sparse_values(), rows => {
            let offset = |&at: &usize| (rows.get(row).at(at) - center[at]) * self.units.factors[at];
            self.heavy.columns.iter().map(|at| offset(at).powi(2)).sum()
        })
    }

    fn exact_work(&self) -> usize {
        100 + 100 * self.data.row_length()
    }

    /// Writes the weighted mean of `rows`, and returns their weighted squared lengths without the
    /// heavy columns.
    pub fn mean(&self, rows: &[u32], weight: f64, mean: &mut [f64], exec: &Exec) -> Result<f64> {
        let (factors, mut squares) = (self.light_factors(), 0.0);
        mean.fill(0.0);
        with_sparse!(self.data.sparse_values(), all => {
            // The mean of identical rows is exactly one of them.
            let first = all.get(rows[0] as usize);
            let alike = rows.iter().all(|&row| all.get(row as usize).entries().eq(first.entries()));
            for rows in rows[..if alike { 1 } else { rows.len() }].chunks(1024) {
                exec.check_interrupt()?;
                for &row in rows {
                    let share = if alike { 1.0 } else { self.data.weight(row as usize) / weight };
                    let mut square = 0.0;
                    for (column, value) in all.get(row as usize).entries() {
                        mean[column] += share * value;
                        square += (value * factors[column]).powi(2);
                    }
                    squares += share * square;
                }
            }
        });
        Ok(weight * squares)
    }
}

impl Refit for Sparse<'_> {
    fn refit_work(&self, rows: usize) -> usize {
        rows * self.exact_work() + 2 * cost_work(self.data.columns())
    }

    fn refit(&self, cluster: &Cluster, center: &mut [f64], exec: &Exec) -> Result<f64> {
        let squares = self.mean(&cluster.rows, cluster.weight, center, exec)?;
        let light = simd!(self.kernel, _simd => squared_length(center, self.light_factors()));
        let mut cost = squares - cluster.weight * light.high;
        if !self.heavy.columns.is_empty() {
            let rows = cluster.rows.iter().map(|&row| row as usize);
            cost +=
                rows.map(|row| self.data.weight(row) * self.heavy_cost(row, center)).sum::<f64>();
        }
        if cost > CANCELLED * squares {
            return Ok(cost);
        }
        let length = self.length(center);
        let cost =
            |&row: &u32| self.data.weight(row as usize) * self.exact(row as usize, center, length);
        let work = cluster.rows.len() * self.exact_work();
        let parts =
            exec.map(work, cluster.rows.chunks(1024), |rows| rows.iter().map(cost).sum::<f64>())?;
        Ok(parts.iter().sum())
    }
}

impl CostFunction for Sparse<'_> {
    fn cost(&self, a: &[f64], b: &[f64]) -> f64 {
        self.units.squared_distance(self.kernel, a, b)
    }

    fn unit(&self) -> ObjectiveUnit {
        ObjectiveUnit::new(&self.units, 2.0, self.data.unit_exponent())
    }
}

impl Planning for Sparse<'_> {
    fn search_name(&self) -> &'static str {
        "the sparse screen"
    }
}

impl Priced for Sparse<'_> {
    fn choices(&self, _: &Query, _: &Exec) -> Result<Choices> {
        Err(Error::NeedsDense { method: "BalancedKMeans" })
    }
}

impl Geometry for Sparse<'_> {
    fn data(&self) -> &Dataset<'_> {
        &self.data
    }

    fn over<'s>(&'s self, sample: Dataset<'s>) -> impl Geometry + 's {
        Sparse::new(sample, self.units.clone(), self.kernel)
    }

    fn row_costs(&self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<Vec<f64>> {
        let lengths = self.lengths(centers, exec)?;
        by_blocks(labels.len(), 1, self.exact_work(), exec, |first, costs| {
            for ((row, &label), cost) in (first..).zip(&labels[first..]).zip(costs) {
                *cost = self.exact(row, &centers[label as usize], lengths[label as usize]);
            }
        })
    }

    fn distances<T: Scalar>(
        &self,
        centers: &Points,
        finish: impl Fn(f64) -> f64 + Sync,
        exec: &Exec,
    ) -> Result<Vec<T>> {
        let (lengths, count) = (self.lengths(centers, exec)?, centers.len());
        let unit = shift_exponent(1.0, -self.units.exponent);
        by_blocks(self.data.rows(), count, count * self.exact_work(), exec, |first, out| {
            // One centre at a time stays in the cache.
            for (at, (center, &length)) in centers.iter().zip(&lengths).enumerate() {
                for (row, out) in (first..).zip(out.chunks_exact_mut(count)) {
                    out[at] = T::narrow(finish(self.exact(row, center, length).sqrt() * unit));
                }
            }
        })
    }

    fn marked_costs(
        &self,
        first_row: usize,
        marks: impl Iterator<Item = u64>,
        center: &[f64],
        mut visit: impl FnMut(usize, f64),
    ) {
        let length = LazyCell::new(|| self.length(center));
        marked_rows(first_row, marks, |rows| {
            rows.iter()
                .for_each(|&row| visit(row as usize, self.exact(row as usize, center, *length)));
        });
    }

    fn challenge(
        &self,
        candidates: &Points,
        costs: &[f64],
        marks: &mut [u64],
        exec: &Exec,
    ) -> Result<()> {
        let mut screen = Screen::new(self);
        screen.set_centers(candidates, exec)?;
        screen.mark(costs, marks, exec)
    }

    fn search(&self, _: &Exec) -> Result<Box<dyn Search + '_>> {
        Ok(Box::new(Screened::new(self)))
    }

    fn center_rule(&self) -> Box<dyn CenterRule + '_> {
        Box::new(Refitted::new(self))
    }
}
