//! The centre rule for a geometry that has no running sums: a changed cluster is fitted afresh.

use super::members::Members;
use super::{CenterRule, Geometry, objective_of};
use crate::kernel::Points;
use crate::{Exec, Result};

pub trait Refit: Geometry {
    /// About the work of refitting a cluster of this many rows.
    fn refit_work(&self, rows: usize) -> usize;

    /// Moves `center` to the cluster's best place, and returns the cluster's weighted cost there.
    fn refit(&self, cluster: &Cluster, center: &mut [f64], exec: &Exec) -> Result<f64>;
}

pub struct Cluster {
    /// Live, in ascending order, and never empty.
    pub rows: Vec<u32>,
    pub weight: f64,
    /// The rows that entered or left since the last fit, as a share of `rows`.
    pub churn: f64,
}

pub struct Refitted<'g, G> {
    geometry: &'g G,
    members: Members,
    fits: Vec<ClusterFit>,
}

#[derive(Clone, Default)]
struct ClusterFit {
    center: Vec<f64>,
    weight: f64,
    cost: f64,
}

impl<'g, G: Refit> Refitted<'g, G> {
    pub fn new(geometry: &'g G) -> Self {
        Self { geometry, members: Members::new(geometry.data().rows()), fits: Vec::new() }
    }
}

impl<G: Refit> CenterRule for Refitted<'_, G> {
    fn fork<'f>(&self) -> Box<dyn CenterRule + 'f>
    where
        Self: 'f,
    {
        Box::new(Self { members: self.members.clone(), fits: self.fits.clone(), ..*self })
    }

    fn adopt(&mut self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<usize> {
        let (geometry, data) = (self.geometry, self.geometry.data());
        let moved = self.members.adopt(data, labels, centers.len(), exec)?;
        let (members, churn) = (&self.members, self.members.churn());
        self.fits.resize_with(churn.len(), ClusterFit::default);
        let changed = Vec::from_iter((0..churn.len()).filter(|&cluster| churn[cluster] > 0));
        changed.iter().for_each(|&cluster| self.fits[cluster] = ClusterFit::default());
        let works = Vec::from_iter(changed.iter().map(|&at| geometry.refit_work(members.size(at))));
        let fits = exec.map_jobs(&works, |job, exec| {
            let (cluster, rows) = (changed[job], members.of(changed[job]));
            if rows.is_empty() {
                return Ok(ClusterFit::default());
            }
            let weight = data.weight_of(&rows);
            let (churn, mut center) =
                (churn[cluster] as f64 / rows.len() as f64, centers[cluster].to_vec());
            let cost = geometry.refit(&Cluster { rows, weight, churn }, &mut center, exec)?;
            Ok(ClusterFit { center, weight, cost })
        })?;
        changed.into_iter().zip(fits).for_each(|(cluster, fit)| self.fits[cluster] = fit);
        Ok(moved)
    }

    fn weight(&self, cluster: usize) -> f64 {
        self.fits[cluster].weight
    }

    fn cost(&self, cluster: usize) -> f64 {
        self.fits[cluster].cost
    }

    fn objective(&self, centers: &Points, exec: &Exec) -> Result<f64> {
        objective_of(self.geometry, self.members.labels(), centers, exec)
    }

    fn update(&self, centers: &mut Points) {
        for (center, fit) in centers.iter_mut().zip(&self.fits).filter(|(_, fit)| fit.weight > 0.0)
        {
            center.copy_from_slice(&fit.center);
        }
    }
}
