//! k-means with limits on the clusters' sizes or loads (Bradley, Bennett and Demiriz, "Constrained
//! k-means clustering", 2000): Lloyd's loop, in which the labels solve a transportation problem.

mod assignment;
mod moves;
mod packing;
mod prices;
mod quota;
mod relaxation;
mod relocate;
mod rules;
mod run;
mod sample;
mod simplex;
mod start;
mod transport;

use rand::SeedableRng;

pub use self::prices::Prices;
pub use self::quota::Limit;
use self::rules::Rules;
use self::run::{Outcome, Run};
pub(super) use self::transport::cheapest_matching;
use crate::data::places::{Places, SQUARED_CHORD, in_degrees};
use crate::exec::table_bytes;
use crate::fit::driver::best_of;
use crate::fit::iteration_work;
use crate::fit::seeding::Generator;
use crate::geometry::{CostFunction, Planning, with_geometry};
use crate::{Dataset, Error, Exec, Fit, Init, KMeans, Metric, Model, Result};

/// What a row takes beside a fit without limits: labels, margins, masses, rates and samples.
const ROW_BYTES: usize = 96;
/// The square of a few epsilons.
const ROUNDING: f64 = 1e-30;

/// The parameters of a fit within limits. With no limit, the sizes are equal to within one.
///
/// ```
/// use centroidal::{Balanced, Dataset, Exec, KMeans};
///
/// let x = ndarray::array![[0.0], [1.0], [2.0], [9.0]];
/// let found = Balanced::new(KMeans::new(2)).fit(&Dataset::new(x.view())?, None, &Exec::default())?;
/// assert_eq!(found.fit.labels[2], found.fit.labels[3]);
/// # Ok::<(), centroidal::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Balanced {
    /// The metric is Euclidean, Manhattan, the cosine or the haversine.
    pub kmeans: KMeans,
    /// The fewest rows in a cluster. Weights do not count, but a row of weight 0 is left out.
    pub size_min: Option<Limit<usize>>,
    /// The most rows in a cluster.
    pub size_max: Option<Limit<usize>>,
    /// The largest sum of the loads in a cluster.
    pub load_max: Option<Limit<f64>>,
}

/// The outcome of a fit within limits.
#[derive(Debug, Clone, PartialEq)]
pub struct BalancedFit {
    /// Its labels keep the limits, and its model alone gives the nearest centres.
    pub fit: Fit,
    /// What [`Prices::predict`] adds to the costs.
    pub prices: Prices,
    /// By what share the inertia is at most above that of the cheapest labels for these centres
    /// within the limits. It is 0 unless there are loads.
    pub gap: f64,
}

impl Balanced {
    /// Clusters of equal size.
    pub fn new(kmeans: KMeans) -> Self {
        Self { kmeans, size_min: None, size_max: None, load_max: None }
    }

    /// Clusters dense rows. `loads` has one for each row if there is a [`Self::load_max`].
    pub fn fit(&self, data: &Dataset, loads: Option<&[f64]>, exec: &Exec) -> Result<BalancedFit> {
        check_metric(self.kmeans.metric, data)?;
        self.kmeans.check(data)?;
        let rules = Rules::new(self, data, loads, exec)?;
        if self.kmeans.metric != Metric::Haversine {
            return solve(&self.kmeans, data, loads, &rules, false, exec);
        }
        let (places, kmeans) = (Places::new(data, "X", exec)?, self.kmeans.for_directions(exec)?);
        let BalancedFit { fit, prices, gap } = exec
            .on_the_globe(|exec| solve(&kmeans, &places.data(data), loads, &rules, true, exec))?;
        let centers = in_degrees(&fit.model.centers);
        Ok(BalancedFit { fit: fit.of_places(centers), prices: prices.times(SQUARED_CHORD), gap })
    }

    /// The cheapest labels within the limits for a model's centres, which stay where they are. With
    /// loads, they are the cheapest that are found. [`Self::kmeans`] plays no part.
    pub fn assign(
        &self,
        model: &Model,
        data: &Dataset,
        loads: Option<&[f64]>,
        exec: &Exec,
    ) -> Result<Vec<u32>> {
        check_metric(model.metric, data)?;
        if model.metric == Metric::Haversine {
            return model
                .by_directions(data, exec, |model, data| self.assign(model, data, loads, exec));
        }
        let (metric, column_factors) = (model.metric, model.column_factors.clone());
        let kmeans =
            KMeans { metric, column_factors, refine: 0.0, ..KMeans::new(model.centers.len()) };
        let method = Self { kmeans, ..self.clone() };
        let (kmeans, rules) = (&method.kmeans, &Rules::new(&method, data, loads, exec)?);
        let allowance =
            kmeans.affordable(data, table_bytes(data.rows(), 1, ROW_BYTES), exec)?.allowance;
        with_geometry!(model.spec(data)?, exec, geometry => {
            let geometry = &geometry.accelerated(kmeans.n_clusters, allowance);
            let generator = &mut Generator::seed_from_u64(0);
            Run { kmeans, geometry, rules, allowance, is_globe: false, generator, exec }
                .assigned(model.constrained(geometry))
        })
    }
}

fn check_metric(metric: Metric, data: &Dataset) -> Result<()> {
    if data.is_sparse() {
        return Err(Error::NeedsDense { method: "BalancedKMeans" });
    }
    if metric.record().takes_limits {
        return Ok(());
    }
    Err(metric.refused("'euclidean', 'manhattan', 'cosine' or 'haversine'"))
}

fn solve(
    kmeans: &KMeans,
    data: &Dataset,
    loads: Option<&[f64]>,
    rules: &Rules,
    is_globe: bool,
    exec: &Exec,
) -> Result<BalancedFit> {
    let (known, clusters) = (kmeans.check(data)?, kmeans.n_clusters);
    let allowance =
        kmeans.affordable(data, table_bytes(data.rows(), 1, ROW_BYTES), exec)?.allowance;
    let runs = if matches!(kmeans.init, Init::Centers(_)) { 1 } else { kmeans.n_init };
    with_geometry!(kmeans.spec(data, known.as_ref()), exec, geometry => {
        let (geometry, work) = (&geometry.accelerated(clusters, allowance), iteration_work(data, clusters));
        let beats = |one: &Outcome, other: &Outcome| one.solution.beats(&other.solution);
        let Outcome { mut solution, prices, bound } =
            best_of((runs, work), kmeans.seed, exec, beats, |_, generator, exec| {
                Run { kmeans, geometry, rules, allowance, is_globe, generator, exec }.outcome()
            })?;
        // Limits can part equal rows, and can leave a cluster empty for want of room.
        let few = kmeans.by_direction(geometry, exec)?;
        solution.occupied = few.map_or_else(|| data.distinct_up_to(clusters), |few| few.occupied);
        // Between directions, a cost of 0 comes out as rounding, which is no share of anything.
        let length = geometry.cost(&solution.centers[0], &vec![0.0; data.columns()]);
        let rounding = match kmeans.metric {
            Metric::Cosine => ROUNDING * length * data.total_weight(0..data.rows()),
            _ => 0.0,
        };
        let gap = if solution.objective > bound.max(rounding) { solution.objective / bound - 1.0 } else { 0.0 };
        let prices = Prices::of(geometry, rules.sorted_prices(prices), loads);
        Ok(BalancedFit { fit: kmeans.outcome(geometry, solution, exec)?, prices, gap })
    })
}

#[cfg(test)]
mod tests;
