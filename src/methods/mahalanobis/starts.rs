//! Where the iterations begin.
//!
//! Long clusters mislead k-means on standardised columns, and round ones mislead it on whitened
//! ones, so starts take turns. Two more are for tight clusters that the spread of all the data
//! hides: they whiten by the best shapes so far, and by those of half as many clusters. On a large
//! input they all run on a coreset.

use rand::{Rng, RngExt, SeedableRng};

use super::ellipsoids::{Distance, Ellipsoids};
use super::estimate::Estimator;
use super::iterations::{Clustering, DEAR_WORK, Iterations, iteration_work};
use crate::fit::coreset::{self, Sizing};
use crate::fit::driver::best_of;
use crate::fit::lloyd::Lloyd;
use crate::fit::seeding::Generator;
use crate::geometry::{Euclidean, Planning, Spec};
use crate::kernel::Points;
use crate::{Dataset, Exec, Init, KMeans, Metric, Result};

const SOFT_STEPS: f64 = 50.0;
/// The starts run on a coreset of this size, with rows for each cluster and column.
const CORESET: Sizing = Sizing { least: 1 << 13, per_cluster: 30 };

pub fn coreset_size(data: &Dataset, clusters: usize) -> Option<usize> {
    CORESET.size(data.live_rows(), clusters * data.columns())
}

pub fn affordable(data: &Dataset, clusters: usize) -> usize {
    let rows = coreset_size(data, clusters).unwrap_or(data.live_rows());
    (10.0 * DEAR_WORK / iteration_work(rows, clusters, data.columns())).clamp(2.0, 10.0) as usize
}

pub fn search(iterations: &Iterations, kmeans: &KMeans, exec: &Exec) -> Result<Clustering> {
    let Estimator { data, columns, .. } = iterations.estimator;
    let is_free = kmeans.refine > 0.0 && !matches!(kmeans.init, Init::Centers(_));
    let Some(size) = coreset_size(&data, iterations.clusters).filter(|_| is_free) else {
        return best_start(iterations, kmeans, exec);
    };
    let generator = &mut Generator::seed_from_u64(!kmeans.seed);
    let guide = standardised(data, &columns.factors, None, exec)?;
    let coreset =
        coreset::rough(&guide, iterations.clusters, size, generator, exec)?.gathered(exec)?;
    let estimator = Estimator { data: coreset.data()?, ..iterations.estimator };
    let best = best_start(&Iterations { estimator, ..*iterations }, kmeans, exec)?;
    iterations.converge(best.model, iterations.groups(), 0, exec)
}

fn best_start(iterations: &Iterations, kmeans: &KMeans, exec: &Exec) -> Result<Clustering> {
    let (starts, Estimator { data, columns, .. }) =
        (Starts { iterations, kmeans }, iterations.estimator);
    let beats = |one: &Clustering, other: &Clustering| one.deviance < other.deviance - 1e-9;
    if let Init::Centers(centers) = &kmeans.init {
        let centers = Points::from(centers);
        let space = standardised(data, &columns.factors, Some(&centers), exec)?;
        let found = Lloyd::in_memory(&space, centers.clone(), exec)?.label(exec)?;
        return starts.finish(&found.labels, &found.centers, exec);
    }
    let work = iteration_work(data.live_rows(), iterations.clusters, data.columns());
    let runs = (kmeans.n_init, work);
    let mut best = best_of(runs, kmeans.seed, exec, beats, |index, generator, exec| {
        let labels = match kmeans.init {
            Init::RandomPartition => starts.random_labels(generator),
            _ => {
                let shapes =
                    (index % 2 == 1).then(|| starts.coarse(1, generator, exec)).transpose()?;
                starts.kmeans_labels(shapes.as_ref(), index < 2, generator, exec)?
            }
        };
        starts.finish(&labels, &starts.middles(), exec)
    })?;
    if kmeans.n_init == 1 || kmeans.init == Init::RandomPartition {
        return Ok(best);
    }
    let generator = &mut Generator::seed_from_u64(kmeans.seed);
    for shapes in
        [best.model.clone(), starts.coarse(iterations.clusters.div_ceil(2), generator, exec)?]
    {
        let labels = starts.kmeans_labels(Some(&shapes), true, generator, exec)?;
        let found = starts.finish(&labels, &starts.middles(), exec)?;
        best = if beats(&found, &best) { found } else { best };
    }
    Ok(best)
}

fn standardised<'a>(
    data: Dataset<'a>,
    factors: &[f64],
    known: Option<&Points>,
    exec: &Exec,
) -> Result<Euclidean<'a>> {
    // With no column left, all rows are alike under any factors.
    let column_factors = Some(factors).filter(|factors| factors.iter().any(|&factor| factor > 0.0));
    let spec = Spec { data, metric: Metric::Euclidean, column_factors, known, labels_only: false };
    Ok(Euclidean::new(data, spec.measure(exec)?.0, exec.kernel()))
}

struct Starts<'s> {
    iterations: &'s Iterations<'s>,
    kmeans: &'s KMeans,
}

impl Starts<'_> {
    /// Soft iterations and then hard ones, from a partition whose clusters lie near `centers`.
    fn finish(&self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<Clustering> {
        let (iterations, mut groups) = (self.iterations, self.iterations.groups());
        let (model, _) = iterations.estimate(&mut groups, labels, centers, exec)?;
        let steps = (SOFT_STEPS * self.kmeans.refine).ceil() as usize;
        if steps == 0 || model.distance == Distance::Bare {
            return iterations.converge(model, groups, 1, exec);
        }
        iterations.converge(iterations.soften(model, steps, exec)?, iterations.groups(), 0, exec)
    }

    /// The mean of all rows, once for each cluster.
    fn middles(&self) -> Points {
        let means = &self.iterations.estimator.columns.means;
        let mut middles = Points::empty(means.len());
        (0..self.iterations.clusters).for_each(|_| middles.push(means));
        middles
    }

    fn random_labels(&self, generator: &mut Generator) -> Vec<u32> {
        let data = &self.iterations.estimator.data;
        let mut labels = vec![0; data.rows()];
        data.live().for_each(|row| {
            labels[row] = generator.random_range(0..self.iterations.clusters as u32)
        });
        labels
    }

    /// The shapes of a k-means fit with fewer clusters.
    fn coarse(
        &self,
        clusters: usize,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Ellipsoids> {
        let iterations = Iterations { clusters, ..*self.iterations };
        let labels = Starts { iterations: &iterations, ..*self }
            .kmeans_labels(None, true, generator, exec)?;
        Ok(iterations.estimate(&mut iterations.groups(), &labels, &self.middles(), exec)?.0)
    }

    /// k-means on standardised columns, or on those whitened by the mean covariance of `shapes`.
    fn kmeans_labels(
        &self,
        shapes: Option<&Ellipsoids>,
        searched: bool,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Vec<u32>> {
        let (Estimator { data, columns, .. }, exec) = (self.iterations.estimator, &exec.quiet());
        let kmeans = KMeans {
            init: self.kmeans.init.clone(),
            refine: if searched { self.kmeans.refine.min(1.0) } else { 0.0 },
            seed: generator.next_u64(),
            ..KMeans::new(self.iterations.clusters)
        };
        let whitened = shapes.map(|shapes| shapes.whiten(&data, exec)).transpose()?;
        let space = match &whitened {
            Some(values) => standardised(data.with_values(values), &[], None, exec)?,
            None => standardised(data, &columns.factors, None, exec)?,
        };
        Ok(kmeans
            .solve(&space.accelerated(kmeans.n_clusters, kmeans.algorithm.into()), exec)?
            .labels)
    }
}
