//! The Manhattan, Minkowski and Chebyshev distances, each with the centre that minimises it.

mod chebyshev;
mod descent;
mod medians;
mod minkowski;
mod ranks;
mod running_medians;
mod search;

use std::sync::OnceLock;

use fearless_simd::Simd;

use self::ranks::Ranks;
use self::running_medians::RunningMedians;
use self::search::{Bounded, Tiles};
use super::priced::{Choices, Priced, Query, screened};
use super::refitted::{Cluster, Refit, Refitted};
use super::{
    Algorithm, Allowance, CenterRule, CostFunction, Geometry, Planning, Search, Spec, by_blocks,
    marked_rows, weighted,
};
use crate::data::{Inertia, ObjectiveUnit, Units};
use crate::exec::cost_work;
use crate::kernel::norm::{Norm, Raised};
use crate::kernel::normalizer::Normalizer;
use crate::kernel::{Points, Row, Scalar, exact, shift_exponent, simd, with_rows};
use crate::{Dataset, Exec, Kernel, Result};

/// Costs of a higher degree would underflow within tight clusters. Beyond it, labels and centres
/// still follow p, but initialisation and the local search use this power of the distances.
const LARGEST_DEGREE: f64 = 48.0;
/// The largest cost is about two to this power.
const TOP_COST: f64 = 800.0;
/// Running medians need at most this many clusters, or they step past too many rows of others, and
/// at least this many rows in each, or selecting the median afresh is as quick.
const RUNNING_CLUSTERS: usize = 128;
const RUNNING_ROWS: usize = 32;

pub struct Normed<'a> {
    data: Dataset<'a>,
    kernel: Kernel,
    norm: Norm,
    units: Units,
    normalizer: Normalizer,
    bounded: bool,
    /// Whether to keep [`RunningMedians`] along `ranks`, which are sorted at first use.
    has_running_medians: bool,
    ranks: OnceLock<Ranks>,
}

impl<'a> Normed<'a> {
    pub fn new(spec: &Spec<'a>, norm: Norm, mut units: Units, exec: &Exec) -> Result<Self> {
        let (data, kernel) = (spec.data, exec.kernel());
        data.require_dense("this metric")?;
        if let Norm::Power(p) = norm {
            let top = TOP_COST / p.clamp(2.0, LARGEST_DEGREE);
            let shift = top - reach(spec, &units, exec)?.log2();
            units.shift(if shift.is_finite() { shift.min(0.0).floor() as i32 } else { 0 });
        }
        let normalizer =
            Normalizer::around(kernel, data.values(), &data.spaced(64), &units.factors);
        Ok(Self {
            data,
            kernel,
            norm,
            units,
            normalizer,
            bounded: false,
            has_running_medians: false,
            ranks: OnceLock::new(),
        })
    }

    #[inline(always)]
    fn exact<S: Simd, T: Scalar>(&self, simd: S, point: Row<'_, T>, center: &[f64]) -> f64 {
        let factors = &self.units.factors;
        match self.norm {
            Norm::Power(p) if p <= LARGEST_DEGREE => {
                exact::sum(simd, Raised { p, unit: 1.0 }, point, center, factors)
            }
            Norm::Power(_) => self.norm.distance(simd, point, center, factors).powf(LARGEST_DEGREE),
            norm => norm.distance(simd, point, center, factors),
        }
    }

    fn ranks(&self, exec: &Exec) -> Result<&Ranks> {
        if let Some(ranks) = self.ranks.get() {
            return Ok(ranks);
        }
        let ranks = Ranks::new(&self.data, exec)?;
        Ok(self.ranks.get_or_init(|| ranks))
    }

    fn exact_work(&self) -> usize {
        cost_work(self.data.columns()) * if matches!(self.norm, Norm::Power(_)) { 12 } else { 1 }
    }

    /// Passes `take` each row's cost to its centre.
    fn costs(
        &self,
        pairs: &mut dyn Iterator<Item = (usize, &[f64])>,
        take: &mut dyn FnMut(usize, f64),
    ) {
        with_rows!(self.data.values(), rows => simd!(self.kernel, simd => {
            for (row, center) in pairs {
                take(row, self.exact(simd, rows.get(row), center));
            }
        }));
    }

    fn distance(&self, row: usize, center: &[f64]) -> f64 {
        with_rows!(self.data.values(), rows => simd!(self.kernel, simd => {
            self.norm.distance(simd, rows.get(row), center, &self.units.factors)
        }))
    }

    /// The weighted cost of a cluster's rows to a centre.
    fn cluster_cost(&self, cluster: &Cluster, center: &[f64], exec: &Exec) -> Result<f64> {
        let work = cluster.rows.len() * self.exact_work();
        let parts = exec.map(work, cluster.rows.chunks(1024), |rows| {
            let (mut pairs, mut sum) = (rows.iter().map(|&row| (row as usize, center)), 0.0);
            self.costs(&mut pairs, &mut |row, cost| sum += self.data.weight(row) * cost);
            sum
        })?;
        Ok(parts.iter().sum())
    }
}

/// The number that minimises the weighted sum of |value - number|^p, for a finite p >= 1.
pub fn best_value(p: f64, values: Vec<f64>, weights: Vec<f64>, exec: &Exec) -> Result<f64> {
    match p {
        1.0 => Ok(medians::of(&values, &weights)),
        _ => minkowski::of(p, values, weights, f64::NAN, exec),
    }
}

/// The largest difference between one live row and any other, or any known centre.
fn reach(spec: &Spec, units: &Units, exec: &Exec) -> Result<f64> {
    let (data, kernel) = (spec.data, exec.kernel());
    let first = data.row(data.live().next().unwrap_or(0));
    let known = spec.known.into_iter().flat_map(Points::iter).map(|center| {
        simd!(kernel, simd => exact::largest_difference(simd, Row::of(center), &first, &units.factors))
    });
    let rows = if spec.labels_only { 0 } else { data.rows() };
    let of_rows = by_blocks(rows, 1, cost_work(data.columns()), exec, |start, out: &mut [f64]| {
        with_rows!(data.values(), rows => simd!(kernel, simd => {
            for (row, out) in (start..).zip(out).filter(|&(row, _)| data.weight(row) > 0.0) {
                *out = exact::largest_difference(simd, rows.get(row), &first, &units.factors);
            }
        }));
    })?;
    Ok(known.chain(of_rows).fold(0.0, f64::max))
}

impl Refit for Normed<'_> {
    fn refit_work(&self, rows: usize) -> usize {
        let for_value = match self.norm {
            Norm::Max => 3000,
            Norm::Power(_) => 1500,
            _ => 100,
        };
        rows * self.data.columns() * for_value
    }

    fn refit(&self, cluster: &Cluster, center: &mut [f64], exec: &Exec) -> Result<f64> {
        match self.norm {
            Norm::Max => chebyshev::refit(self, cluster, center, exec),
            Norm::Power(p) => {
                minkowski::refit(self, p, cluster, center, exec)?;
                self.cluster_cost(cluster, center, exec)
            }
            _ => medians::refit(self, cluster, center, exec),
        }
    }
}

impl CostFunction for Normed<'_> {
    fn cost(&self, a: &[f64], b: &[f64]) -> f64 {
        simd!(self.kernel, simd => self.exact(simd, Row::of(a), b))
    }

    fn unit(&self) -> ObjectiveUnit {
        ObjectiveUnit::new(&self.units, self.degree(), self.data.unit_exponent())
    }

    fn degree(&self) -> f64 {
        if let Norm::Power(p) = self.norm { p.min(LARGEST_DEGREE) } else { 1.0 }
    }
}

impl Planning for Normed<'_> {
    fn accelerated(self, clusters: usize, Allowance { algorithm, .. }: Allowance) -> Self {
        // The two ways to a median round its cost differently, so `algorithm` must not choose.
        let has_running_medians = self.norm == Norm::One
            && clusters <= RUNNING_CLUSTERS
            && self.data.live_rows() >= RUNNING_ROWS * clusters;
        Self { bounded: algorithm != Algorithm::Lloyd, has_running_medians, ..self }
    }

    fn search_name(&self) -> &'static str {
        if self.bounded { "Hamerly's bound" } else { "no bounds" }
    }
}

impl Priced for Normed<'_> {
    fn choices(&self, query: &Query, exec: &Exec) -> Result<Choices> {
        assert_eq!(self.degree(), 1.0, "the tiles estimate distances, not their powers");
        screened(&Tiles::new(self, query.centers), query, self.data.rows(), exec)
    }
}

impl Geometry for Normed<'_> {
    fn data(&self) -> &Dataset<'_> {
        &self.data
    }

    fn over<'s>(&'s self, sample: Dataset<'s>) -> impl Geometry + 's {
        Normed {
            data: sample,
            units: self.units.clone(),
            normalizer: self.normalizer.clone(),
            ranks: OnceLock::new(),
            ..*self
        }
    }

    fn row_costs(&self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<Vec<f64>> {
        by_blocks(labels.len(), 1, self.exact_work(), exec, |first, costs| {
            let rows = first..first + costs.len();
            let mut pairs = rows.map(|row| (row, &centers[labels[row] as usize]));
            self.costs(&mut pairs, &mut |row, cost| costs[row - first] = cost);
        })
    }

    fn distances<T: Scalar>(
        &self,
        centers: &Points,
        finish: impl Fn(f64) -> f64 + Sync,
        exec: &Exec,
    ) -> Result<Vec<T>> {
        let (count, exponent) = (centers.len(), -self.units.exponent);
        by_blocks(self.data.rows(), count, count * self.exact_work(), exec, |first, out| {
            for (row, out) in (first..).zip(out.chunks_exact_mut(count)) {
                for (center, out) in centers.iter().zip(out) {
                    *out = T::narrow(finish(shift_exponent(self.distance(row, center), exponent)));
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
        marked_rows(first_row, marks, |rows| {
            self.costs(&mut rows.iter().map(|&row| (row as usize, center)), &mut visit);
        });
    }

    fn challenge(
        &self,
        candidates: &Points,
        costs: &[f64],
        marks: &mut [u64],
        exec: &Exec,
    ) -> Result<()> {
        Tiles::new(self, candidates).mark(costs, marks, exec)
    }

    fn search(&self, _: &Exec) -> Result<Box<dyn Search + '_>> {
        Ok(Box::new(Bounded::new(self)))
    }

    fn center_rule(&self) -> Box<dyn CenterRule + '_> {
        if self.has_running_medians {
            Box::new(RunningMedians::new(self))
        } else {
            Box::new(Refitted::new(self))
        }
    }

    fn inertia(
        &self,
        objective: f64,
        labels: &[u32],
        centers: &Points,
        exec: &Exec,
    ) -> Result<Inertia> {
        let Norm::Power(p) = self.norm else {
            return Ok(self.unit().inertia(objective));
        };
        // In units of the largest distance, no power overflows.
        let distances =
            by_blocks(labels.len(), 1, self.exact_work(), exec, |first, out: &mut [f64]| {
                for (row, out) in (first..).zip(out) {
                    *out = self.distance(row, &centers[labels[row] as usize]);
                }
            })?;
        let largest = self.data.live().map(|row| distances[row]).fold(f64::MIN_POSITIVE, f64::max);
        let terms = distances.iter().enumerate();
        let sum: f64 =
            terms.map(|(row, at)| weighted(self.data.weight(row), (at / largest).powf(p))).sum();
        let (sum, largest) = (
            shift_exponent(sum, -self.data.unit_exponent()),
            shift_exponent(largest, -self.units.exponent),
        );
        let value = if sum > 0.0 { sum * largest.powf(p) } else { 0.0 };
        Ok(Inertia { value, log2: sum.log2() + p * largest.log2() })
    }
}
