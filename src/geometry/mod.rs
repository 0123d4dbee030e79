//! A distance and the centre rule that minimises it, as one type.
//!
//! Seeding, the alternating loop and empty-cluster repair know a method only by these traits.

mod euclidean;

use std::str::FromStr;

pub use euclidean::Euclidean;

use crate::exec::block_rows;
use crate::kernel::{memory, shift_exponent};
use crate::points::Points;
use crate::{Dataset, Error, Exec, Result};

/// The rows that one `u64` of marks covers.
pub const RUN: usize = 64;

/// How a fit finds each row's nearest centre. It changes the time, never the result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// Chooses from the shape of the data and from the pruning that it observes.
    #[default]
    Auto,
    /// Compares every row with every centre in every round, and keeps no bounds.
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
pub trait Geometry: Sync {
    type Search<'g>: Search
    where
        Self: 'g;
    type CenterRule<'g>: CenterRule
    where
        Self: 'g;

    fn data(&self) -> &Dataset<'_>;

    /// The same distance over a weighted sample of these rows. Its weights and costs are in this
    /// geometry's units.
    fn over<'s>(&'s self, sample: Dataset<'s>) -> impl Geometry + 's;

    /// The cost between two points.
    fn cost(&self, a: &[f64], b: &[f64]) -> f64;

    /// Writes the cost from a point to each of the first `costs.len()` centres.
    fn costs_between(&self, point: &[f64], centers: &Points, costs: &mut [f64]);

    /// Writes the cost of each row, from `first_row` on, to the centre that its label names.
    fn costs(&self, first_row: usize, labels: &[u32], centers: &Points, costs: &mut [f64]);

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

    /// Improves the best centres of `labels` by moves that whole rounds miss. Returns the number
    /// of passes over the rows that it took; after just one, nothing has changed.
    fn polish(&self, labels: &[u32], centers: &mut Points) -> usize;

    /// A weighted sum of costs is two to this power times as much in the user's units.
    fn unit_exponent(&self) -> f64;

    /// A weighted sum of costs, in the user's units.
    fn in_user_units(&self, objective: f64) -> f64 {
        let exponent = self.unit_exponent().clamp(-4000.0, 4000.0);
        shift_exponent(objective * exponent.fract().exp2(), exponent as i32)
    }

    /// Each row's cost to the centre that its label names.
    fn row_costs(&self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<Vec<f64>> {
        let row_work = cost_work(centers.columns());
        let size = block_rows(labels.len(), row_work);
        let mut costs = memory::zeros(labels.len());
        let blocks = costs.chunks_mut(size).zip(labels.chunks(size)).enumerate();
        exec.map(labels.len() * row_work, blocks, |(block, (costs, labels))| {
            self.costs(block * size, labels, centers, costs);
        })?;
        Ok(costs)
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

    /// The weighted cost of a cluster's rows to any centre.
    fn cost_to(&self, cluster: usize, center: &[f64]) -> f64;

    /// Moves the centre of every cluster that is not empty to its best place.
    fn update(&self, centers: &mut Points);
}

/// The work of one exact cost, in the units of [`Exec::map`].
pub fn cost_work(columns: usize) -> usize {
    100 + 12 * columns
}

/// A weight times a cost. The cost of a row of weight 0 may be infinite.
#[inline(always)]
pub fn weighted(weight: f64, cost: f64) -> f64 {
    if weight > 0.0 { weight * cost } else { 0.0 }
}
