//! A distance and the centre rule that minimises it, as one type.
//!
//! Initialisation, Lloyd's loop and the local search know a distance only by these traits:
//!
//! | Trait | Its job |
//! | --- | --- |
//! | [`CostFunction`] | The cost between two points, such as their squared distance |
//! | [`Geometry`] | That cost over the rows of a data set; it hands out the next two |
//! | [`Search`] | Labels the rows |
//! | [`CenterRule`] | Gives the best centres for the labels |
//! | [`Planning`] | Chooses accelerations |
//! | [`priced::Priced`] | Labels the rows when centres have prices, as under limits on their sizes |

mod euclidean;
mod hamerly;
pub mod members;
mod metric;
mod normed;
pub mod priced;
mod refitted;
mod sparse;
mod spec;
mod spherical;

use std::str::FromStr;

pub use euclidean::{Codebook, DistanceTable, Euclidean, Nearest, normalizer_for};
pub use metric::{Metric, MetricRecord};
pub use normed::{Normed, best_value};
pub use sparse::Sparse;
pub(crate) use spec::with_geometry;
pub use spec::{Spec, unit_sphere};
pub use spherical::{Spherical, normalise};

use crate::data::{Inertia, ObjectiveUnit, Units};
use crate::exec::{block_rows, table_bytes};
use crate::kernel::{Points, Scalar, set_bits};
use crate::{Dataset, Error, Exec, Result};

/// The rows that one `u64` of marks covers.
pub const RUN: usize = 64;
const MARKED_ROWS: usize = 4 * RUN;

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

/// What a fit may do to find nearest centres sooner.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    pub algorithm: Algorithm,
    /// The free memory for bounds and narrow copies of the rows.
    pub bytes: f64,
    /// Whether a search is to copy no coreset, and to work on one cell or trial at a time.
    pub is_lean: bool,
}

impl From<Algorithm> for Allowance {
    fn from(algorithm: Algorithm) -> Self {
        Self { algorithm, bytes: f64::INFINITY, is_lean: false }
    }
}

/// The cost between two points, in a unit in which sums of costs cannot overflow.
pub trait CostFunction: Sync {
    fn cost(&self, a: &[f64], b: &[f64]) -> f64;

    /// The unit of a weighted sum of costs.
    fn unit(&self) -> ObjectiveUnit;

    /// The power of a distance that a cost is.
    fn degree(&self) -> f64 {
        2.0
    }

    /// Projects the centres on to the set that they must lie in, such as the unit sphere.
    fn constrain(&self, _centers: &mut Points) {}

    /// Writes the cost from a point to each of the first `costs.len()` centres, which lie end to end.
    fn costs_between(&self, point: &[f64], centers: &[f64], costs: &mut [f64]) {
        costs
            .iter_mut()
            .zip(centers.chunks_exact(point.len()))
            .for_each(|(cost, to)| *cost = self.cost(point, to));
    }
}

/// What a geometry knows about its own speed.
pub trait Planning: Sized {
    /// Plans for many iterations with about this many clusters.
    fn accelerated(self, _clusters: usize, _allowance: Allowance) -> Self {
        self
    }

    /// How nearest centres will be found.
    fn search_name(&self) -> &'static str;
}

/// Dense rows whose cost is the squared Euclidean distance, and whose centres are means.
#[derive(Clone, Copy)]
pub struct MeanSpace<'s> {
    pub data: Dataset<'s>,
    pub units: &'s Units,
    /// Whether rows and centres have length 1.
    pub is_sphere: bool,
}

/// A cost function over the rows of one data set.
pub trait Geometry: CostFunction + Planning + priced::Priced {
    fn data(&self) -> &Dataset<'_>;

    /// The same distance, in the same unit, over a weighted sample of these rows.
    fn over<'s>(&'s self, sample: Dataset<'s>) -> impl Geometry + 's;

    /// What the tree initialisation and the search in cells need, if this distance has it.
    fn mean_space(&self) -> Option<MeanSpace<'_>> {
        None
    }

    /// The search for nearest centres.
    fn search(&self, exec: &Exec) -> Result<Box<dyn Search + '_>>;

    fn center_rule(&self) -> Box<dyn CenterRule + '_>;

    /// Each row's nearest centre.
    fn nearest(&self, centers: &Points, exec: &Exec) -> Result<Vec<u32>> {
        let mut search = self.search(exec)?;
        search.assign(centers, exec)?;
        Ok(search.into_labels())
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

    /// For each candidate centre, marks every row that it could serve for less than `costs[row]`.
    /// `marks` holds one mark a candidate for the first [`RUN`] rows, then for the next, and so on.
    fn challenge(
        &self,
        candidates: &Points,
        costs: &[f64],
        marks: &mut [u64],
        exec: &Exec,
    ) -> Result<()>;

    /// The inertia of labelled rows whose weighted costs add up to `objective`.
    fn inertia(&self, objective: f64, _: &[u32], _: &Points, _: &Exec) -> Result<Inertia> {
        Ok(self.unit().inertia(objective))
    }
}

/// Labels the rows in each iteration. It may keep bounds from one call to the next.
pub trait Search: Send {
    /// Labels every row, for any centres. A geometry's own search gives the nearest centre, and
    /// a tie to the lowest index.
    fn assign(&mut self, centers: &Points, exec: &Exec) -> Result<()>;

    fn labels(&self) -> &[u32];

    fn into_labels(self: Box<Self>) -> Vec<u32>;
}

/// Follows a partition as it changes, and gives the centres that minimise its cost.
pub trait CenterRule: Send + Sync {
    /// A copy, which goes on from the same partition.
    fn fork<'f>(&self) -> Box<dyn CenterRule + 'f>
    where
        Self: 'f;

    /// Takes on `labels`, whose clusters lie near `centers`. Returns how many live rows moved.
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
    let (mut values, size) = (exec.zeros(rows * width), block_rows(rows, row_work));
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

/// Passes on the rows that are marked, some at a time; see [`Geometry::marked_costs`].
fn marked_rows(first_row: usize, marks: impl Iterator<Item = u64>, mut take: impl FnMut(&[u32])) {
    let (mut rows, mut count) = ([0; MARKED_ROWS], 0);
    for (first, mark) in (first_row..).step_by(RUN).zip(marks) {
        for at in set_bits(mark) {
            (rows[count], count) = ((first + at) as u32, count + 1);
        }
        if count + RUN > MARKED_ROWS {
            take(&rows[..std::mem::take(&mut count)]);
        }
    }
    if count > 0 {
        take(&rows[..count]);
    }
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
