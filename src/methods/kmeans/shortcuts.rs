//! Rows that allow a better way than the plan's usual route.

use super::KMeans;
use super::plan::FitPlan;
use crate::fit::line::{self, Center};
use crate::fit::lloyd::{Lloyd, Solution};
use crate::geometry::{Geometry, Planning};
use crate::kernel::Points;
use crate::{Exec, Init, Progress, Result};

impl FitPlan<'_> {
    /// The fit, by a shortcut if there is one.
    pub fn fit(&self, geometry: &impl Geometry, exec: &Exec) -> Result<Solution> {
        if let Some(found) = self.kmeans.by_direction(geometry, exec)? {
            exec.announce(format_args!("a centre on each of the few directions"));
            return Ok(found);
        }
        if let Some(center) = self.line {
            exec.announce(format_args!("{self}"));
            return self.by_intervals(center, geometry, exec);
        }
        // k-means++ and the tree draw from weighted rows as they would from repeated ones.
        let (KMeans { init, n_clusters, .. }, all) = (self.kmeans, geometry.data());
        let may_merge = matches!(init, Init::Auto | Init::KMeansPlusPlus);
        let distinct = if may_merge { all.distinct(exec)? } else { None };
        let distinct = distinct.as_ref().map(|own| own.data()).transpose()?;
        let Some(data) = distinct.filter(|data| data.rows() >= *n_clusters) else {
            exec.announce(format_args!("{self} with {}", geometry.search_name()));
            return self.solve(geometry, exec);
        };
        let plan = FitPlan { allowance: self.allowance, ..self.kmeans.plan(&data) };
        let fewer = geometry.over(data).accelerated(*n_clusters, plan.allowance);
        exec.announce(format_args!(
            "{} distinct rows, {plan} with {}",
            data.rows(),
            fewer.search_name()
        ));
        let Solution { centers, iterations, .. } = plan.solve(&fewer, exec)?;
        Ok(Solution { iterations, ..Solution::labelled(geometry, centers, exec)? })
    }

    /// The optimum itself, for one column.
    fn by_intervals(
        &self,
        center: Center,
        geometry: &impl Geometry,
        exec: &Exec,
    ) -> Result<Solution> {
        exec.report(Progress::Start { number: 1, of: 1 });
        let clusters = self.kmeans.n_clusters;
        let intervals = line::intervals(geometry.data(), clusters, center, exec)?;
        let mut centers = Points::empty(1);
        // With too few distinct values, the spare centres are duplicates, which lose every tie.
        intervals.iter().cycle().take(clusters).for_each(|own| centers.push(&[own.center]));
        Lloyd::in_memory(geometry, centers, exec)?.finish(self.kmeans.stop(), exec)
    }
}
