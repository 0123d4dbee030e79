//! Fitted centres, and what they say about rows.

use std::num::NonZero;

use ndarray::{Array2, ArrayView2};

use crate::data::{check_values, check_weights};
use crate::exec::table_bytes;
use crate::fit::labelling_bytes;
use crate::geometry::{Geometry, Spec, with_geometry};
use crate::kernel::Points;
use crate::{Dataset, Element, Error, Exec, Metric, Result};

/// Centres, with their distance.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(crate) centers: Points,
    pub(crate) metric: Metric,
    pub(crate) column_factors: Option<Vec<f64>>,
}

impl Model {
    /// A model from centres found earlier; see [`crate::KMeans::column_factors`].
    pub fn new(centers: ArrayView2<'_, f64>, column_factors: Option<Vec<f64>>) -> Result<Self> {
        if centers.is_empty() {
            let (name, value) = ("cluster_centers_.shape", format!("{:?}", centers.dim()));
            return Err(Error::Parameter { name, value, rule: "at least one row and one column" });
        }
        let copies = table_bytes(centers.nrows(), centers.ncols(), 16);
        Exec::default().with_threads(NonZero::<usize>::MIN).require(copies)?;
        let centers = Points::from(centers);
        check_values(centers.as_slice(), 0, centers.columns(), "cluster_centers_")?;
        if let Some(factors) = &column_factors {
            check_weights(factors, centers.columns(), "column_factors", "column")?;
        }
        Ok(Self { centers, metric: Metric::Euclidean, column_factors })
    }

    /// The same centres under another metric.
    pub fn with_metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The centres, one to a row, in the units of the data.
    pub fn centers(&self) -> ArrayView2<'_, f64> {
        self.centers.view()
    }

    /// Each row's nearest centre; a tie goes to the lowest index.
    pub fn predict(&self, data: &Dataset, exec: &Exec) -> Result<Vec<u32>> {
        let spec = Spec { labels_only: true, ..self.spec(data)? };
        self.require_memory(data, 0, exec)?;
        with_geometry!(spec, exec, geometry => geometry.nearest(&self.constrained(&geometry), exec))
    }

    /// The objective of the rows with their nearest centres; see [`crate::Fit::inertia`].
    pub fn inertia(&self, data: &Dataset, exec: &Exec) -> Result<f64> {
        self.require_memory(data, 16, exec)?;
        with_geometry!(self.spec(data)?, exec, geometry => {
            let centers = self.constrained(&geometry);
            let labels = geometry.nearest(&centers, exec)?;
            let objective = data.weighted_sum(0, &geometry.row_costs(&labels, &centers, exec)?);
            Ok(geometry.inertia(objective, &labels, &centers, exec)?.value)
        })
    }

    /// The distance from every row to every centre, computed in float64 and rounded to `T`.
    pub fn transform<T: Element>(&self, data: &Dataset, exec: &Exec) -> Result<Array2<T>> {
        self.require_memory(data, size_of::<T>() * self.centers.len(), exec)?;
        let distances = with_geometry!(self.spec(data)?, exec, geometry => {
            geometry.distances(&self.constrained(&geometry), std::convert::identity, exec)
        })?;
        let shape = (data.rows(), self.centers.len());
        Ok(Array2::from_shape_vec(shape, distances).expect("one distance a pair"))
    }

    /// Fails unless labelling the rows fits beside `row_bytes` more for each.
    pub(crate) fn require_memory(
        &self,
        data: &Dataset,
        row_bytes: usize,
        exec: &Exec,
    ) -> Result<()> {
        exec.require(labelling_bytes(self.centers.len(), data, row_bytes, exec))
    }

    fn constrained(&self, geometry: &impl Geometry) -> Points {
        let mut centers = self.centers.clone();
        geometry.constrain(&mut centers);
        centers
    }

    pub(crate) fn spec<'a>(&'a self, data: &Dataset<'a>) -> Result<Spec<'a>> {
        let (found, expected) = (data.columns(), self.centers.columns());
        if found != expected {
            return Err(Error::ColumnCount { found, expected });
        }
        let (metric, column_factors) = (self.metric, self.column_factors.as_deref());
        Ok(Spec {
            data: *data,
            metric,
            column_factors,
            known: Some(&self.centers),
            labels_only: false,
        })
    }
}
