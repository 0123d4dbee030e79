//! The prices of a fit, and the labels that they give other rows.

use super::check_metric;
use super::quota::{mean_load, mean_weight, rates};
use crate::data::check_amounts;
use crate::data::places::SQUARED_CHORD;
use crate::geometry::priced::{Priced, Pricing, Query};
use crate::geometry::{CostFunction, Geometry, Spec, with_geometry};
use crate::kernel::shift_exponent;
use crate::{Dataset, Error, Exec, Metric, Model, Result};

/// Prices beyond two to this power, or all below its inverse, are kept in another unit.
const PLAIN_EXPONENT: f64 = 900.0;

/// What keeps the clusters within their limits. A row of weight w and load l takes the centre j
/// for which this is least:
///
/// cost + (`mean_weight` / w) (`sizes[j]` + `loads[j]` l / `mean_load`) 2^`exponent`
#[derive(Debug, Clone, PartialEq)]
pub struct Prices {
    /// Positive only for a cluster at its upper limit, and negative only for one at its lower.
    pub sizes: Vec<f64>,
    /// Empty for a fit without loads.
    pub loads: Vec<f64>,
    /// It is 0 unless the costs lie outside float64.
    pub exponent: i32,
    /// That of the fitted rows.
    pub mean_weight: f64,
    /// That of the fitted rows, or 1.
    pub mean_load: f64,
}

impl Prices {
    /// `prices` has those of the loads and of the sizes, in the geometry's unit.
    pub(super) fn of(
        geometry: &impl Geometry,
        mut prices: [Vec<f64>; 2],
        loads: Option<&[f64]>,
    ) -> Self {
        let (data, mut shift) = (geometry.data(), cost_exponent(geometry));
        let largest = prices.iter().flatten().fold(0.0, |most, price| price.abs().max(most));
        let magnitude = largest.log2() + f64::from(shift);
        let exponent =
            if largest > 0.0 && magnitude.abs() > PLAIN_EXPONENT { magnitude as i32 } else { 0 };
        shift -= exponent;
        prices.iter_mut().flatten().for_each(|price| *price = shift_exponent(*price, shift));
        let [of_loads, sizes] = prices;
        Self {
            sizes,
            loads: if loads.is_some() { of_loads } else { Vec::new() },
            exponent,
            mean_weight: shift_exponent(mean_weight(data), -data.unit_exponent()),
            mean_load: loads.map_or(1.0, |loads| mean_load(data, loads)),
        }
    }

    pub(super) fn times(mut self, factor: f64) -> Self {
        self.sizes.iter_mut().chain(&mut self.loads).for_each(|price| *price *= factor);
        self
    }

    /// Each row's centre of least cost plus price; a tie goes to the lowest index. A row without a
    /// weight or a load counts as having the mean one.
    pub fn predict(
        &self,
        model: &Model,
        data: &Dataset,
        loads: Option<&[f64]>,
        exec: &Exec,
    ) -> Result<Vec<u32>> {
        Ok(self.label(model, data, loads, false, exec)?.0)
    }

    /// The inertia of the rows with those labels.
    pub fn inertia(
        &self,
        model: &Model,
        data: &Dataset,
        loads: Option<&[f64]>,
        exec: &Exec,
    ) -> Result<f64> {
        Ok(self.label(model, data, loads, true, exec)?.1)
    }

    /// The labels, and their inertia if that is wanted.
    fn label(
        &self,
        model: &Model,
        data: &Dataset,
        loads: Option<&[f64]>,
        with_inertia: bool,
        exec: &Exec,
    ) -> Result<(Vec<u32>, f64)> {
        check_metric(model.metric, data)?;
        self.check(model.centers.len(), data, loads)?;
        if model.metric == Metric::Haversine {
            let prices = self.clone().times(SQUARED_CHORD.recip());
            let label = |model: &Model, data: &Dataset| {
                prices.label(model, data, loads, with_inertia, exec)
            };
            let (labels, inertia) = model.by_directions(data, exec, label)?;
            return Ok((labels, inertia * SQUARED_CHORD));
        }
        if !with_inertia && self.sizes.iter().chain(&self.loads).all(|&price| price == 0.0) {
            return Ok((model.predict(data, exec)?, 0.0));
        }
        model.require_memory(data, 24, exec)?;
        let weight = if data.is_weighted() {
            shift_exponent(self.mean_weight, data.unit_exponent())
        } else {
            1.0
        };
        let of_sizes = rates(data, weight, None);
        let of_loads = loads.map(|loads| rates(data, weight, Some((loads, self.mean_load))));
        with_geometry!(Spec { labels_only: !with_inertia, ..model.spec(data)? }, exec, geometry => {
            let shift = self.exponent - cost_exponent(&geometry);
            let [sizes, loads] = [&self.sizes, &self.loads].map(|prices| {
                Vec::from_iter(prices.iter().map(|&price| shift_exponent(price, shift).clamp(-1e270, 1e270)))
            });
            let rates = of_loads.as_ref().unwrap_or(&of_sizes).as_deref();
            let surcharge = (!loads.is_empty()).then_some(Pricing { prices: &loads, rates });
            let centers = model.constrained(&geometry);
            let plain = Query::plain(&centers, Pricing { prices: &sizes, rates: of_sizes.as_deref() });
            let labels = geometry.choices(&Query { surcharge, ..plain }, exec)?.labels;
            let costs = if with_inertia { geometry.row_costs(&labels, &centers, exec)? } else { Vec::new() };
            Ok((labels, geometry.unit().inertia(data.weighted_sum(0, &costs)).value))
        })
    }

    fn check(&self, clusters: usize, data: &Dataset, loads: Option<&[f64]>) -> Result<()> {
        let is_whole = self.sizes.len() == clusters && [0, clusters].contains(&self.loads.len());
        if !is_whole || self.sizes.iter().chain(&self.loads).any(|price| !price.is_finite()) {
            let (value, rule) = (format!("{:?}", self.sizes), "a finite price for each centre");
            return Err(Error::Parameter { name: "prices", value, rule });
        }
        if loads.is_some() && self.loads.is_empty() {
            return Err(Error::HalfOfLoads { given: "load", missing: "load_max" });
        }
        loads.map_or(Ok(()), |loads| check_amounts(loads, data.rows(), "load", "row").map(drop))
    }
}

/// A cost is two to this power times as much in the user's units.
fn cost_exponent(geometry: &impl Geometry) -> i32 {
    geometry.unit().0 as i32 + geometry.data().unit_exponent()
}
