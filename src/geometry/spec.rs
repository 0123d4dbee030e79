//! From rows and a metric to the geometry that serves them.

use crate::data::{UNIT_ROW_LIMIT, Units, length, widen_extents};
use crate::exec::table_bytes;
use crate::kernel::Points;
use crate::{Dataset, Error, Exec, Metric, Result};

/// Everything that a geometry is built from.
#[derive(Clone, Copy)]
pub struct Spec<'a> {
    pub data: Dataset<'a>,
    pub metric: Metric,
    pub column_factors: Option<&'a [f64]>,
    /// Given centres, which may lie outside the data's range.
    pub known: Option<&'a Points>,
    /// Whether the rows are only to be labelled. The unit then comes from the centres, so that a
    /// huge row costs the others no precision. If its own costs overflow, they would tie anyway.
    pub labels_only: bool,
}

impl Spec<'_> {
    /// Checks the data. Returns the unit, and for the cosine each row's scale.
    pub fn measure(&self, exec: &Exec) -> Result<(Units, Vec<f64>)> {
        let Self { data, column_factors, .. } = *self;
        let known = || self.known.into_iter().flat_map(Points::iter);
        exec.require(table_bytes(data.columns(), 1, 64))?;
        if self.metric == Metric::Cosine {
            exec.require(table_bytes(data.rows(), 1, 16))?;
            let (units, factors) = unit_sphere(data.columns(), column_factors, self.known)?;
            return Ok((units, data.unit_scales(&factors, exec)?));
        }
        let mut extents = data.extents(column_factors.is_some() && !self.labels_only, exec)?;
        if self.labels_only && !data.is_sparse() {
            extents.fill(0.0);
        }
        known().for_each(|center| widen_extents(&mut extents, center));
        Ok((Units::spanning(&extents, column_factors), Vec::new()))
    }

    /// Checks the data, for a method that is Euclidean whatever the metric.
    pub fn euclidean(&self, exec: &Exec) -> Result<super::Euclidean<'_>> {
        Ok(super::Euclidean::new(self.data, self.measure(exec)?.0, exec.kernel()))
    }
}

/// For the cosine: the units, and the factors under which lengths are 1. Checks any known centres.
pub fn unit_sphere(
    columns: usize,
    column_factors: Option<&[f64]>,
    known: Option<&Points>,
) -> Result<(Units, Vec<f64>)> {
    let factors = column_factors.map_or_else(|| vec![1.0; columns], <[_]>::to_vec);
    let scaled = |center: &[f64]| Vec::from_iter(center.iter().zip(&factors).map(|(x, f)| x * f));
    if let Some(row) =
        known.into_iter().flat_map(Points::iter).position(|center| length(&scaled(center)) == 0.0)
    {
        return Err(Error::ZeroRow { name: "the centres", row });
    }
    let extents = Vec::from_iter(factors.iter().map(|factor| factor.recip().min(UNIT_ROW_LIMIT)));
    Ok((Units::spanning(&extents, column_factors), factors))
}

/// Compiles `$body` for every geometry, and runs it with that of a [`Spec`]. Uses `?`.
macro_rules! with_geometry {
    ($spec:expr, $exec:expr, $geometry:ident => $body:expr) => {{
        use $crate::geometry::{Euclidean, Normed, Sparse, Spherical};
        use $crate::kernel::norm::Norm;
        let (spec, exec): ($crate::geometry::Spec, &$crate::Exec) = ($spec, $exec);
        let (norm, kernel) = (spec.metric.norm()?, exec.kernel());
        let (units, scales) = spec.measure(exec)?;
        let data = spec.data.scaled(&scales);
        match (norm, spec.metric == $crate::Metric::Cosine, data.is_sparse()) {
            (Norm::Two, false, false) => {
                let $geometry = Euclidean::new(data, units, kernel);
                $body
            }
            (Norm::Two, false, true) => {
                let $geometry = Sparse::new(data, units, kernel);
                $body
            }
            (_, true, false) => {
                let $geometry = Spherical::new(Euclidean::new(data, units, kernel), &spec);
                $body
            }
            (_, true, true) => {
                let $geometry = Spherical::new(Sparse::new(data, units, kernel), &spec);
                $body
            }
            _ => {
                let $geometry = Normed::new(&spec, norm, units, exec)?;
                $body
            }
        }
    }};
}
pub(crate) use with_geometry;
