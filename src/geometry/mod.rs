//! A distance and the centre rule that minimises it, as one type.
//!
//! Seeding, the alternating loop and empty-cluster repair know a method only by these traits.

mod euclidean;
mod margins;
pub mod members;
mod metric;
mod normed;
mod refitted;
mod sparse;
mod spec;
mod spherical;

use std::str::FromStr;

pub use euclidean::Euclidean;
pub use metric::Metric;
pub use normed::{Normed, best_value};
pub use sparse::Sparse;
pub use spec::Spec;
pub(crate) use spec::with_geometry;
pub use spherical::Spherical;

use crate::exec::{block_rows, table_bytes};
use crate::kernel::{Points, Scalar, memory, set_bits, shift_exponent};
use crate::{Dataset, Error, Exec, Result};

/// The rows that one `u64` of marks covers.
pub const RUN: usize = 64;

/// How a fit finds each row's nearest centre. It changes the time, never the result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// Chooses from the shape of the data and from the pruning that it observes.
    #[default]
    Auto,
    /// Compares every row with every centre in every iteration, and keeps no bounds.
    Lloyd,
    /// Skips comparisons that bounds from the triangle inequality rule out.
    Elkan,
}

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "auto" => Ok(Self::Auto),
            "lloyd" => Ok(Self::Lloyd),
            "elkan" => Ok(Self::Elkan),
            _ => Err(Error::Parameter {
                name: "algorithm",
                value: format!("'{name}'"),
                rule: "'auto', 'lloyd' or 'elkan'",
            }),
        }
    }
}

/// A cost between the rows of one data set and centres.
///
/// Costs are in the geometry's own unit, chosen so that sums of them cannot overflow.
pub trait Geometry: Sync + Sized {
    type Search<'g>: Search
    where
        Self: 'g;
    type CenterRule<'g>: CenterRule
    where
        Self: 'g;

    fn data(&self) -> &Dataset<'_>;

    /// The same distance, in the same unit, over a weighted sample of these rows.
    fn over<'s>(&'s self, sample: Dataset<'s>) -> impl Geometry + 's;

    /// Plans for many iterations with about this many clusters.
    fn accelerated(self, _clusters: usize, _algorithm: Algorithm) -> Self {
        self
    }

    /// The power of a distance that a cost is.
    fn degree(&self) -> f64 {
        2.0
    }

    /// About how many times the work of a Euclidean iteration one iteration takes.
    fn relative_work(&self) -> f64 {
        1.0
    }

    /// Moves each centre to the nearest place where a centre may lie.
    fn constrain(&self, _centers: &mut Points) {}

    /// The cost between two points.
    fn cost(&self, a: &[f64], b: &[f64]) -> f64;

    /// Writes the cost from a point to each of the first `costs.len()` centres.
    fn costs_between(&self, point: &[f64], centers: &Points, costs: &mut [f64]) {
        costs.iter_mut().zip(centers.iter()).for_each(|(cost, to)| *cost = self.cost(point, to));
    }

    /// Each row's cost to the centre that its label names.
    fn row_costs(&self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<Vec<f64>>;

    /// Every row's distances to the centres, in the user's units, each passed through `finish`.
    fn distances<T: Scalar>(
        &self,
        centers: &Points,
        finish: impl Fn(f64) -> f64 + Sync,
        exec: &Exec,
    ) -> Result<Vec<T>>;

    /// Calls `visit(row, cost)` with the cost to `center` of each marked row, in order. A mark
    /// has a bit for each of [`RUN`] rows, and the first starts at `first_row`.
    fn marked_costs(
        &self,
        first_row: usize,
        marks: impl Iterator<Item = u64>,
        center: &[f64],
        visit: impl FnMut(usize, f64),
    );

    /// Marks, for each candidate centre, at least the rows whose entry in `costs` it undercuts.
    /// `marks` holds one mark a candidate for the first [`RUN`] rows, then for the next, and so on.
    fn challenge(
        &self,
        candidates: &Points,
        costs: &[f64],
        marks: &mut [u64],
        exec: &Exec,
    ) -> Result<()>;

    fn search(&self, exec: &Exec) -> Result<Self::Search<'_>>;

    fn center_rule(&self) -> Self::CenterRule<'_>;

    /// Improves the best centres of `labels` by moves that whole iterations miss. Returns the
    /// number of passes over the rows that it took; after just one, nothing has changed.
    fn polish(&self, _labels: &[u32], _centers: &mut Points) -> usize {
        1
    }

    /// A weighted sum of costs is two to this power times as much in the user's units.
    fn unit_exponent(&self) -> f64;

    /// A weighted sum of costs, in the user's units.
    fn in_user_units(&self, objective: f64) -> f64 {
        let exponent = self.unit_exponent().clamp(-4000.0, 4000.0);
        shift_exponent(objective * exponent.fract().exp2(), exponent as i32)
    }

    /// The inertia of labelled rows whose weighted costs add up to `objective`.
    fn inertia(&self, objective: f64, _: &[u32], _: &Points, _: &Exec) -> Result<Inertia> {
        Ok(Inertia::of(self, objective))
    }
}

/// An objective in the user's units.
#[derive(Debug, Clone, Copy)]
pub struct Inertia {
    pub value: f64,
    /// Right even where the value lies outside float64.
    pub log2: f64,
}

impl Inertia {
    pub fn of(geometry: &impl Geometry, objective: f64) -> Self {
        let log2 = objective.log2() + geometry.unit_exponent();
        Self { value: geometry.in_user_units(objective), log2 }
    }
}

/// Labels rows again and again, and may remember what makes the next time quicker.
pub trait Search {
    /// Labels every row with its cheapest centre; a tie goes to the lowest index.
    fn assign(&mut self, centers: &Points, exec: &Exec) -> Result<()>;

    fn labels(&self) -> &[u32];

    fn into_labels(self) -> Vec<u32>;
}

/// Follows a partition as it changes, and gives the centres that minimise its cost.
pub trait CenterRule {
    /// Adopts `labels`, whose clusters lie near `centers`. Returns how many live rows moved.
    fn adopt(&mut self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<usize>;

    /// The total weight of a cluster: exactly 0 if it has no live row.
    fn weight(&self, cluster: usize) -> f64;

    /// The weighted cost of a cluster's rows to its best centre.
    fn cost(&self, cluster: usize) -> f64;

    /// The weighted cost of all rows to any centres.
    fn objective(&self, centers: &Points, exec: &Exec) -> Result<f64>;

    /// Moves the centre of every cluster that is not empty to its best place.
    fn update(&self, centers: &mut Points);
}

/// `width` values for each row, which `fill` writes for a block of rows from a given one on.
fn by_blocks<T: Scalar>(
    rows: usize,
    width: usize,
    row_work: usize,
    exec: &Exec,
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Result<Vec<T>> {
    exec.require(table_bytes(rows, width, size_of::<T>()))?;
    let (mut values, size) = (memory::zeros(rows * width), block_rows(rows, row_work));
    let blocks = values.chunks_mut(size * width).enumerate();
    exec.map(rows * row_work, blocks, |(block, values)| fill(block * size, values))?;
    Ok(values)
}

/// The weighted cost of labelled rows. A row of weight 0 may have any label.
fn objective_of(
    geometry: &impl Geometry,
    labels: &[u32],
    centers: &Points,
    exec: &Exec,
) -> Result<f64> {
    let labels = Vec::from_iter(labels.iter().map(|&label| label.min(centers.len() as u32 - 1)));
    Ok(geometry.data().weighted_sum(0, &geometry.row_costs(&labels, centers, exec)?))
}

/// The rows that are marked; see [`Geometry::marked_costs`].
fn marked_rows(first_row: usize, marks: impl Iterator<Item = u64>) -> Vec<u32> {
    let mut rows = Vec::new();
    for (first, mark) in (first_row..).step_by(RUN).zip(marks) {
        rows.extend(set_bits(mark).map(|at| (first + at) as u32));
    }
    rows
}

/// A weight times a cost. The cost of a row of weight 0 may be infinite.
#[inline(always)]
pub fn weighted(weight: f64, cost: f64) -> f64 {
    if weight > 0.0 { weight * cost } else { 0.0 }
}

#[cfg(test)]
mod cases;
#[cfg(test)]
mod tests;
