//! Thousands of clusters, a cell at a time.
//!
//! A *cell* is a few dozen nearby clusters with their rows. It is a small k-means problem of its
//! own, which one thread solves in cache and in 16 bits. So the work grows with the rows, and
//! hardly with the number of clusters. The [`tree`] initialisation makes each cluster a cell and
//! divides it, stage by stage. The local [`search`] draws new cells in each round, so that no
//! border lasts.
//!
//! Both only propose centres to Lloyd's loop, and so are free to sample and to round. They fuse no
//! operation, and each cell has its own generator, so they are repeatable all the same.

mod cell;
mod divide;
mod exchange;
mod sample;
mod search;
mod tree;

use super::lloyd::Lloyd;
use super::passes::{InMemory, Passes};
use super::seeding::Generator;
use crate::exec::table_bytes;
use crate::geometry::{CostFunction, Geometry, MeanSpace};
use crate::kernel::{Points, shift_exponent};
use crate::{Dataset, Error, Exec, Init, Result, Subset};

/// From this many clusters on, cells are the default.
pub const MANY_CLUSTERS: usize = 1000;
/// After the search, a fit gets (this / an iteration's work)^1.5 iterations before a small gain
/// ends it. The power is above 1 because bounds make later iterations cheap.
const FINISHING_WORK: f64 = 5e11;
/// The most samples that follow the first, if it proves to have missed something.
const REDRAWS: usize = 4;

#[derive(Debug, Clone, Default)]
struct Cluster {
    rows: Vec<u32>,
    /// In proportion to each row's cost, where that is known.
    costs: Vec<f32>,
    mean: Vec<f64>,
    weight: f64,
    /// The weighted squared distances to the mean.
    scatter: f64,
}

impl MeanSpace<'_> {
    /// The inverse of the sphere's squared radius, in units `zoom` times the costs'; 0 if it is
    /// flat.
    fn curvature(&self, zoom: f64) -> f64 {
        if self.is_sphere { shift_exponent(zoom, self.units.exponent).powi(-2) } else { 0.0 }
    }

    fn cost(&self, cluster: &Cluster) -> f64 {
        best_cost(self.curvature(1.0), cluster.weight, cluster.scatter)
    }

    fn total_cost(&self, clusters: &[Cluster]) -> f64 {
        clusters.iter().map(|cluster| self.cost(cluster)).sum()
    }
}

/// The cost of a cluster to its best centre, which on a sphere is its mean at the sphere's radius.
#[inline(always)]
fn best_cost(curvature: f64, weight: f64, scatter: f64) -> f64 {
    if curvature == 0.0 {
        return scatter;
    }
    2.0 * scatter / (1.0 + (1.0 - curvature * (scatter / weight)).max(0.0).sqrt())
}

/// Whether this fit has the size and the distance for cells.
pub fn suit(geometry: &impl Geometry, clusters: usize) -> bool {
    clusters >= MANY_CLUSTERS && geometry.mean_space().is_some()
}

/// The [`Stop::patience`](super::lloyd::Stop) after a search, for iterations of this nominal work.
pub fn patience(iteration_work: f64, effort: f64) -> usize {
    let affordable = effort * FINISHING_WORK / iteration_work;
    (affordable * affordable.sqrt()) as usize
}

/// A fit in cells: the tree or another initialisation, and then the local search.
pub struct Cells<'c, G> {
    pub geometry: &'c G,
    pub clusters: usize,
    /// At 0, the search only mends what the tree has shared out badly.
    pub effort: f64,
    pub generator: &'c mut Generator,
    pub exec: &'c Exec<'c>,
}

impl<G: Geometry> Cells<'_, G> {
    /// Centres that rest on one sample.
    pub fn centers(mut self, init: &Init) -> Result<Points> {
        let sample = sample::first(self.geometry, self.clusters, self.generator, self.exec)?;
        Ok(self.fit(sample.as_ref(), init)?.0)
    }

    /// Leaves centres in the loop. If they rest on a sample, all rows are labelled, which the loop
    /// need not repeat. Should they cost much more than the sample did, it has missed some groups,
    /// and the search goes on with a sample that favours the costly rows.
    pub fn start(mut self, lloyd: &mut Lloyd<InMemory<G>>, init: &Init) -> Result<()> {
        let Self { geometry, clusters, exec, .. } = self;
        let sample = sample::first(geometry, clusters, self.generator, exec)?;
        let (centers, mut expected) = self.fit(sample.as_ref(), init)?;
        lloyd.centers = centers;
        if sample.is_none() {
            return Ok(());
        }
        // Its copy of the rows goes before the next is made.
        drop(sample);
        let mut best: Option<(f64, Points)> = None;
        // Centres suit the rows that they were fitted to, by about one part in a cluster's rows.
        let slack = (1.02
            + 4.0 * clusters as f64 / sample::size(clusters, geometry.data().columns()) as f64)
            .log2();
        for _ in 0..REDRAWS {
            lloyd.assign(exec)?;
            let actual =
                geometry.unit().inertia(lloyd.passes.objective(&lloyd.centers, exec)?).log2;
            if let Some((before, centers)) =
                best.take().filter(|(before, _)| actual > before - slack)
            {
                if actual > before {
                    lloyd.centers = centers;
                }
                break;
            }
            if actual <= expected + slack {
                break;
            }
            let labels = lloyd.passes.search.labels();
            let next =
                sample::draw(geometry, labels, &lloyd.centers, clusters, self.generator, exec)?;
            let known = Init::Centers(lloyd.centers.view().to_owned());
            let (centers, cost) = self.fit(Some(&next), &known)?;
            (best, expected) =
                (Some((actual, std::mem::replace(&mut lloyd.centers, centers))), cost);
        }
        Ok(())
    }

    /// The centres for a sample or else all rows, and the binary logarithm of their inertia there.
    fn fit(&mut self, sample: Option<&Subset>, init: &Init) -> Result<(Points, f64)> {
        let Self { geometry, clusters, effort, exec, .. } = *self;
        let rows = geometry.over(sample.map_or(Ok(*geometry.data()), Subset::data)?);
        let (space, unit, generator) = (space_of(&rows)?, rows.unit(), &mut *self.generator);
        let first = match init {
            Init::Auto | Init::Tree => tree::grow(space, clusters, generator, exec)?,
            _ => clusters_of(&rows, init.centers(&rows, clusters, generator, exec)?, exec)?,
        };
        let (found, objective) =
            search::Search { space, unit, clusters, effort, generator, exec }.run(first)?;
        Ok((centers_of(&found, clusters), unit.inertia(objective).log2))
    }
}

/// The memory that the clusters and the cells in work take.
pub fn bytes(data: &Dataset, clusters: usize, effort: f64, exec: &Exec) -> f64 {
    let rows = sample::rows(data, clusters);
    let in_cell = search::most_rows(rows, clusters, effort).max(divide::MOST_FITTED_ROWS);
    table_bytes(rows.min(in_cell * exec.threads()), data.columns() + 64, 2)
        + table_bytes(rows, 1, 64)
        + table_bytes(clusters, data.columns() + 16, 32)
}

fn space_of(geometry: &impl Geometry) -> Result<MeanSpace<'_>> {
    let rule = "another init; the tree needs dense rows and the Euclidean or cosine metric";
    geometry.mean_space().ok_or_else(|| Error::Parameter {
        name: "init",
        value: "'tree'".into(),
        rule,
    })
}

/// The clusters that these centres give the rows, once none of them is empty.
fn clusters_of(geometry: &impl Geometry, centers: Points, exec: &Exec) -> Result<Vec<Cluster>> {
    let found = Lloyd::in_memory(geometry, centers, exec)?.label(exec)?;
    let (data, costs) = (geometry.data(), geometry.row_costs(&found.labels, &found.centers, exec)?);
    let around = |center: &[f64]| Cluster { mean: center.to_vec(), ..Cluster::default() };
    let mut clusters = Vec::from_iter(found.centers.iter().map(around));
    for row in data.live() {
        let cluster = &mut clusters[found.labels[row] as usize];
        cluster.rows.push(row as u32);
        cluster.weight += data.weight(row);
        cluster.scatter += data.weight(row) * costs[row];
    }
    clusters.retain(|cluster| !cluster.rows.is_empty());
    Ok(clusters)
}

/// The means. If they are too few they repeat, and Lloyd's loop repairs what runs empty.
fn centers_of(clusters: &[Cluster], count: usize) -> Points {
    let mut centers = Points::zeros(count, clusters[0].mean.len());
    centers
        .iter_mut()
        .zip(clusters.iter().cycle())
        .for_each(|(center, cluster)| center.copy_from_slice(&cluster.mean));
    centers
}
