//! k-means for rows in chunks, initialised by k-means|| (Bahmani et al., 2012) or by the tree.

use ndarray::ArrayView2;
use rand::{Rng, SeedableRng};

use super::{Fit, FitPlan, KMeans};
use crate::data::{ObjectiveUnit, Units, widen_extents};
use crate::exec::table_bytes;
use crate::fit::Shape;
use crate::fit::chunked::{Chunked, Chunks, Sample, SquaredDistance};
use crate::fit::coreset::Sizing;
use crate::fit::lloyd::{Lloyd, Stop};
use crate::fit::passes::Passes;
use crate::fit::seeding::Generator;
use crate::geometry::unit_sphere;
use crate::kernel::Points;
use crate::{Dataset, Exec, Init, Metric, Result};

/// k-means|| makes this many draws, each of twice as many rows as clusters, or at least this many.
const DRAWS: usize = 4;
const LEAST_DRAWN: usize = 128;
/// The tree's sample travels, so it is smaller than a coreset in memory.
const SAMPLE: Sizing = Sizing { least: 1 << 13, per_cluster: 64 };
/// Its rows for each cluster are fewer where it would hold more values than this.
const MOST_SAMPLED_VALUES: usize = 1 << 26;
/// They are never fewer than this.
const LEAST_ROWS_PER_CLUSTER: usize = 8;

impl KMeans {
    /// Clusters dense rows that lie in chunks, under the Euclidean or cosine metric. The fit has no
    /// labels.
    ///
    /// `init`, `n_init` and `refine` say how the initial centres are fitted: with the tree to a
    /// sample, and otherwise to the candidates that k-means|| draws. Known centres with no `refine`
    /// are the initial centres themselves.
    pub fn fit_chunks(&self, chunks: &Chunks, exec: &Exec) -> Result<Fit> {
        let (mut extents, factors) = (chunks.extents.clone(), self.column_factors.as_deref());
        self.check_columns(extents.len())?;
        let known = self.check_shape(chunks.rows, extents.len())?;
        known.iter().flat_map(Points::iter).for_each(|center| widen_extents(&mut extents, center));
        let (units, sphere) = match self.metric {
            Metric::Cosine => unit_sphere(extents.len(), factors, known.as_ref())
                .map(|(units, factors)| (units, Some(factors)))?,
            _ => (Units::spanning(&extents, factors), None),
        };
        let squares = ObjectiveUnit::new(&units, 2.0, -chunks.weight_exponent);
        let unit = if sphere.is_some() { squares.halved() } else { squares };
        let cost = SquaredDistance { units, unit, kernel: exec.kernel(), sphere };
        let (rows, columns) = (chunks.rows, extents.len());
        let plan = FitPlan::new(self, Shape { rows, heavy_rows: rows, columns, stored: None });
        let takes_sample = plan.has_tree && (plan.breaths == 0.0 || self.init == Init::Tree);
        let route = if takes_sample { "a sample" } else { "k-means|| candidates" };
        let centers = match known {
            Some(centers) if self.refine == 0.0 => centers,
            _ => {
                exec.announce(format_args!("a fit to {route}, iterations on all chunks"));
                let start = if takes_sample { Self::fit_sample } else { Self::initialise };
                start(self, Chunked::new(chunks, &cost), exec)?
            }
        };
        // No bounds make later passes cheap, so none goes beyond the tolerance.
        let stop = Stop { grace_iterations: 0, ..plan.stop() };
        let found = Lloyd::new(Chunked::new(chunks, &cost), centers).converge(stop, exec)?;
        let inertia = unit.inertia(found.objective);
        Ok(self.fitted(found.with_labels(Vec::new()), inertia))
    }

    /// Checks the parameters for this many columns, so that a mistake costs no pass over the rows.
    pub fn check_columns(&self, columns: usize) -> Result<()> {
        self.metric.require_means("'euclidean' or 'cosine' for rows in chunks")?;
        self.check_shape(usize::MAX, columns).map(drop)
    }

    /// Fits in memory to a sample. It is placed about its mean, so this fit is always Euclidean.
    fn fit_sample(&self, mut passes: Chunked, exec: &Exec) -> Result<Points> {
        let (clusters, columns) = (self.n_clusters, passes.row_length());
        let per_cluster = (MOST_SAMPLED_VALUES / columns / clusters)
            .clamp(LEAST_ROWS_PER_CLUSTER, SAMPLE.per_cluster);
        let size = Sizing { per_cluster, ..SAMPLE }.rows(clusters);
        exec.require(table_bytes(size, columns, 12))?;
        let Sample { placed, weights, normalizer } = passes.sample(size, self.seed, exec)?;
        let rows = ArrayView2::from_shape((weights.len(), columns), &placed).expect("whole rows");
        let n_clusters = clusters.min(weights.len());
        let plain = Self {
            n_clusters,
            metric: Metric::Euclidean,
            column_factors: None,
            init: Init::Tree,
            ..self.clone()
        };
        let found =
            plain.fit(&Dataset::new(rows)?.with_weights(&weights)?, &exec.quiet())?.model.centers;
        let mut centers = Points::empty(columns);
        (0..clusters).for_each(|at| centers.push(&normalizer.recover(&found[at % n_clusters])));
        Ok(centers)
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
