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
mod search;
mod tree;

use super::coreset;
use super::seeding::Generator;
use crate::exec::table_bytes;
use crate::geometry::{CostFunction, Geometry, MeanSpace, normalizer_for};
use crate::kernel::{Points, shift_exponent};
use crate::{Dataset, Error, Exec, Init, Result, Subset};

/// From this many clusters on, cells are the default.
pub const MANY_CLUSTERS: usize = 1000;
/// A sample has no more rows for each cluster than the first, and holds no more values than the
/// second, unless that leaves fewer rows for each than the third.
const MOST_ROWS_EACH: usize = 256;
const MOST_VALUES: usize = 1 << 28;
const LEAST_ROWS_EACH: usize = 16;
/// After the search, a fit can afford one iteration of this much work. It gets more than in
/// proportion of smaller ones, as bounds make the later ones cheap.
const FINISHING_WORK: f64 = 5e11;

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

/// Initial centres from the tree.
pub fn initialise(
    geometry: &impl Geometry,
    clusters: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Points> {
    let sample = sample(geometry, clusters, generator, exec)?;
    let space = MeanSpace { data: rows_of(&sample, geometry)?, ..space_of(geometry)? };
    Ok(centers_of(&tree::grow(space, clusters, generator, exec)?, clusters))
}

/// The centres that the local search reaches from those of `init`.
pub fn improve(
    geometry: &impl Geometry,
    init: &Init,
    clusters: usize,
    effort: f64,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Points> {
    let sample = sample(geometry, clusters, generator, exec)?;
    let smaller = geometry.over(rows_of(&sample, geometry)?);
    let space = space_of(&smaller)?;
    let first = match init {
        Init::Auto | Init::Tree => tree::grow(space, clusters, generator, exec)?,
        _ => clusters_of(&smaller, init.centers(&smaller, clusters, generator, exec)?, exec)?,
    };
    let search = search::Search { space, unit: smaller.unit(), clusters, effort, generator, exec };
    Ok(centers_of(&search.run(first)?, clusters))
}

/// The memory that the clusters and the cells in work take.
pub fn bytes(data: &Dataset, clusters: usize, effort: f64, exec: &Exec) -> f64 {
    let size = sample_size(clusters, data.columns());
    let rows = if data.live_rows() <= 2 * size { data.live_rows() } else { size };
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

fn sample_size(clusters: usize, columns: usize) -> usize {
    (MOST_ROWS_EACH * clusters)
        .clamp(1 << 15, (MOST_VALUES / columns).max(1 << 15))
        .max(LEAST_ROWS_EACH * clusters)
}

/// A weighted sample, if that would at least halve the rows. Those far from the middle are likelier
/// to be in it.
fn sample<'g>(
    geometry: &'g impl Geometry,
    clusters: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Option<Subset<'g>>> {
    let MeanSpace { data, units, .. } = space_of(geometry)?;
    let size = sample_size(clusters, data.columns());
    if data.live_rows() <= 2 * size {
        return Ok(None);
    }
    let mut middle = Points::empty(data.columns());
    middle.push(normalizer_for(&data, &units.factors, exec.kernel()).origin());
    let sample = coreset::draw(geometry, &vec![0; data.rows()], &middle, size, generator, exec)?;
    // Cells read their rows out of order. A copy spares a mapped file that, and changes no result.
    let needed = table_bytes(size, data.row_bytes(), 1) + bytes(&data, clusters, 1.0, exec);
    let is_copied = exec.require(needed).is_ok();
    Ok(Some(if is_copied { sample.gathered() } else { sample }))
}

fn rows_of<'s>(sample: &'s Option<Subset>, geometry: &'s impl Geometry) -> Result<Dataset<'s>> {
    sample.as_ref().map_or(Ok(*geometry.data()), Subset::data)
}

/// The clusters that these centres give the rows, once none of them is empty.
fn clusters_of(geometry: &impl Geometry, centers: Points, exec: &Exec) -> Result<Vec<Cluster>> {
    let found = super::lloyd::Lloyd::in_memory(geometry, centers, exec)?.label(exec)?;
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
