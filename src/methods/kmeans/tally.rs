//! One part's share of an iteration, for rows that lie on several machines.

use std::hash::{DefaultHasher, Hash, Hasher};

use ndarray::Array2;

use super::Model;
use crate::geometry::{CenterRule, Geometry, Search, Spec};
use crate::kernel::shift_exponent;
use crate::{Dataset, Error, Exec, Metric, Result};

/// What some rows add to each cluster of their nearest centre. Its size does not depend on theirs.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    /// The weight of each cluster's rows.
    pub weights: Vec<f64>,
    /// Their mean; the centre itself if there are none.
    pub means: Array2<f64>,
    /// The weighted squared distances from the rows to those means.
    pub scatter: f64,
    /// Those to the centres.
    pub inertia: f64,
    /// A hash of the labels of the rows of positive weight, which shows whether any has changed.
    pub fingerprint: u64,
}

impl Model {
    /// Labels dense rows and sums them up, for a Euclidean model.
    pub fn tally(&self, data: &Dataset, exec: &Exec) -> Result<Tally> {
        let spec = self.dense_spec(data, exec)?;
        let (space, clusters) = (spec.euclidean(exec)?, 0..self.centers.len());
        let (mut search, mut rule) = (space.search(exec)?, space.center_rule());
        search.assign(&self.centers, exec)?;
        rule.adopt(search.labels(), &self.centers, exec)?;
        let (mut means, mut hasher) = (self.centers.clone(), DefaultHasher::new());
        rule.update(&mut means);
        if data.live_rows() == data.rows() {
            search.labels().hash(&mut hasher);
        } else {
            data.live().for_each(|row| search.labels()[row].hash(&mut hasher));
        }
        let weight = |cluster| shift_exponent(rule.weight(cluster), -data.unit_exponent());
        Ok(Tally {
            weights: clusters.clone().map(weight).collect(),
            means: means.view().to_owned(),
            scatter: space.in_user_units(clusters.map(|cluster| rule.cost(cluster)).sum()),
            inertia: space.in_user_units(rule.objective(&self.centers, exec)?),
            fingerprint: hasher.finish(),
        })
    }

    /// Each dense row's squared Euclidean distance to its nearest centre; 0 for a row of weight 0.
    pub fn nearest_costs(&self, data: &Dataset, exec: &Exec) -> Result<Vec<f64>> {
        let spec = self.dense_spec(data, exec)?;
        let space = spec.euclidean(exec)?;
        let mut search = space.search(exec)?;
        search.assign(&self.centers, exec)?;
        let mut costs = space.row_costs(search.labels(), &self.centers, exec)?;
        let exponent = space.unit_exponent() as i32 + data.unit_exponent();
        for (row, cost) in costs.iter_mut().enumerate() {
            *cost = if data.weight(row) > 0.0 { shift_exponent(*cost, exponent) } else { 0.0 };
        }
        Ok(costs)
    }

    fn dense_spec<'a>(&'a self, data: &Dataset<'a>, exec: &Exec) -> Result<Spec<'a>> {
        data.require_dense("a fit in parts")?;
        self.require_memory(data, 16, exec)?;
        if self.metric != Metric::Euclidean {
            let (name, value) = ("metric", format!("{:?}", self.metric));
            return Err(Error::Parameter { name, value, rule: "the Euclidean metric" });
        }
        self.spec(data)
    }
}
