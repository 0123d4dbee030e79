//! Many clusters, a cell at a time.
//!
//! A *cell* is up to a few hundred nearby clusters with their rows. It is a k-means problem of its
//! own, which is solved in 16 bits. So the work grows with the rows, and hardly with the number of
//! clusters. The [`tree`] initialisation makes each cluster a cell and divides it, stage by stage.
//! The local search draws new cells in each of its [`rounds`], so that no border lasts.
//!
//! Both only propose centres to Lloyd's loop, and so are free to sample and to round. They fuse no
//! operation, and each cell has its own generator, so they are repeatable all the same.

mod cell;
mod descend;
mod divide;
mod exchange;
mod rounds;
pub mod tree;

use std::sync::Arc;

pub use self::descend::{bytes, polish};
pub use self::rounds::Rounds;
use super::lloyd::Lloyd;
use crate::geometry::{Geometry, MeanSpace};
use crate::kernel::{Points, shift_exponent};
use crate::{Dataset, Error, Exec, Result};

/// A round shares with the next the clusters that it has not changed.
pub type Clusters = Vec<Arc<Cluster>>;

#[derive(Debug, Clone, Default)]
pub struct Cluster {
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

    pub fn total_cost(&self, clusters: &[Arc<Cluster>]) -> f64 {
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

pub fn space_of(geometry: &impl Geometry) -> Result<MeanSpace<'_>> {
    let rule = "another init; the tree needs dense rows and the Euclidean or cosine metric";
    geometry.mean_space().ok_or_else(|| Error::Parameter {
        name: "init",
        value: "'tree'".into(),
        rule,
    })
}

/// The clusters that these centres give the rows, once none of them is empty.
pub fn clusters_of(geometry: &impl Geometry, centers: Points, exec: &Exec) -> Result<Clusters> {
    let found = Lloyd::in_memory(geometry, centers, exec)?.label(exec)?;
    let costs = geometry.row_costs(&found.labels, &found.centers, exec)?;
    let mut clusters = partition(geometry.data(), &found.labels, &found.centers, |row| costs[row]);
    clusters.retain(|cluster| !cluster.rows.is_empty());
    Ok(clusters)
}

/// The clusters of labelled rows, each with its centre in place of its mean.
fn partition(
    data: &Dataset,
    labels: &[u32],
    centers: &Points,
    cost: impl Fn(usize) -> f64,
) -> Clusters {
    let around = |center: &[f64]| Cluster { mean: center.to_vec(), ..Cluster::default() };
    let mut clusters = Vec::from_iter(centers.iter().map(around));
    for row in data.live() {
        let cluster = &mut clusters[labels[row] as usize];
        cluster.rows.push(row as u32);
        cluster.weight += data.weight(row);
        cluster.scatter += data.weight(row) * cost(row);
    }
    clusters.into_iter().map(Arc::new).collect()
}

/// The means. If they are too few they repeat, and Lloyd's loop repairs what runs empty.
pub fn centers_of(clusters: &[Arc<Cluster>], count: usize) -> Points {
    let mut centers = Points::zeros(count, clusters[0].mean.len());
    centers
        .iter_mut()
        .zip(clusters.iter().cycle())
        .for_each(|(center, cluster)| center.copy_from_slice(&cluster.mean));
    centers
}
