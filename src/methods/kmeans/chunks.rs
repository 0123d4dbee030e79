//! k-means for rows in chunks, initialised by k-means|| (Bahmani et al., 2012).

use rand::{Rng, SeedableRng};

use super::{Fit, KMeans};
use crate::data::{ObjectiveUnit, Units, widen_extents};
use crate::fit::chunked::{Chunked, Chunks, SquaredDistance};
use crate::fit::lloyd::Lloyd;
use crate::fit::passes::Passes;
use crate::fit::seeding::Generator;
use crate::kernel::Points;
use crate::{Dataset, Exec, Result};

/// k-means|| makes this many draws, each of twice as many rows as clusters, or at least this many.
const DRAWS: usize = 4;
const LEAST_DRAWN: usize = 128;

impl KMeans {
    /// Clusters dense rows that lie in chunks, under the Euclidean metric. The fit has no labels.
    ///
    /// `init`, `n_init` and `refine` say how the initial centres are fitted to the candidates that
    /// k-means|| draws. Known centres with no `refine` are the initial centres themselves.
    pub fn fit_chunks(&self, chunks: &Chunks, exec: &Exec) -> Result<Fit> {
        self.metric.require_euclidean()?;
        let mut extents = chunks.extents.clone();
        let known = self.check_shape(chunks.rows, extents.len())?;
        known.iter().flat_map(Points::iter).for_each(|center| widen_extents(&mut extents, center));
        let units = Units::spanning(&extents, self.column_factors.as_deref());
        let unit = ObjectiveUnit::new(&units, 2.0, -chunks.weight_exponent);
        let cost = SquaredDistance { units, unit, kernel: exec.kernel() };
        let centers = match known {
            Some(centers) if self.refine == 0.0 => centers,
            _ => self.initialise(Chunked::new(chunks, &cost), exec)?,
        };
        let found = Lloyd::new(Chunked::new(chunks, &cost), centers).converge(self.stop(), exec)?;
        let inertia = unit.inertia(found.objective);
        Ok(self.fitted(found.with_labels(Vec::new()), inertia))
    }

    /// Checks the parameters for this many columns, so that a mistake costs no pass over the rows.
    pub fn check_columns(&self, columns: usize) -> Result<()> {
        self.check_shape(usize::MAX, columns).map(drop)
    }

    /// Draws candidates, and fits in memory to the mean and weight of each one's rows.
    fn initialise(&self, mut passes: Chunked, exec: &Exec) -> Result<Points> {
        let (mut candidates, mut seeds) =
            (Points::empty(passes.row_length()), Generator::seed_from_u64(self.seed));
        for _ in 0..DRAWS {
            passes.draw(&mut candidates, LEAST_DRAWN.max(2 * self.n_clusters), seeds.next_u64())?;
        }
        passes.assign(&candidates, exec)?;
        passes.update(&mut candidates);
        let weights = Vec::from_iter((0..candidates.len()).map(|at| passes.weight(at)));
        let means = Dataset::new(candidates.view())?.with_weights(&weights)?;
        if means.live_rows() <= self.n_clusters {
            return Ok(means
                .select(Vec::from_iter(means.live()).into_iter().cycle().take(self.n_clusters)));
        }
        Ok(self.fit(&means, &exec.quiet())?.model.centers)
    }
}
