//! The cosine distance (Dhillon and Modha, "Concept decompositions for large sparse text data using
//! clustering", 2001).
//!
//! Between points of length 1 it is half the squared Euclidean distance, and the best centre is the
//! mean brought back to length 1. So this wraps a Euclidean geometry whose rows are scaled.

use super::priced::{Choices, Priced, Query};
use super::{Allowance, CenterRule, CostFunction, Geometry, MeanSpace, Planning, Search, Spec};
use crate::data::{ObjectiveUnit, length};
use crate::kernel::{Points, Scalar};
use crate::{Dataset, Exec, Result};

/// A length this near 1 is left alone, so that the centre of identical rows is one of them.
const ROUNDING: f64 = 1e-14;

pub struct Spherical<G> {
    inner: G,
    /// The user's factors, under which lengths are 1.
    factors: Vec<f64>,
}

impl<G: Geometry> Spherical<G> {
    pub fn new(inner: G, spec: &Spec) -> Self {
        let ones = || vec![1.0; spec.data.columns()];
        Self { inner, factors: spec.column_factors.map_or_else(ones, <[_]>::to_vec) }
    }
}

/// Scales a point to length 1 under these factors. Returns false if it has no direction.
pub fn normalise(point: &mut [f64], factors: &[f64]) -> bool {
    let length = length(&Vec::from_iter(point.iter().zip(factors).map(|(x, f)| x * f)));
    if length > 0.0 && (length - 1.0).abs() > ROUNDING {
        point.iter_mut().for_each(|value| *value /= length);
    }
    length > 0.0
}

impl<G: Geometry> CostFunction for Spherical<G> {
    fn cost(&self, a: &[f64], b: &[f64]) -> f64 {
        self.inner.cost(a, b)
    }

    fn unit(&self) -> ObjectiveUnit {
        self.inner.unit().halved()
    }

    fn constrain(&self, centers: &mut Points) {
        for center in centers.iter_mut() {
            // Merging opposite centres gives zero, which has no direction, so any row replaces it.
            if !normalise(center, &self.factors) {
                self.data().read(self.data().live().next().unwrap_or(0), center);
            }
        }
    }

    fn costs_between(&self, point: &[f64], centers: &[f64], costs: &mut [f64]) {
        self.inner.costs_between(point, centers, costs);
    }
}

impl<G: Geometry> Planning for Spherical<G> {
    fn accelerated(self, clusters: usize, allowance: Allowance) -> Self {
        Self { inner: self.inner.accelerated(clusters, allowance), ..self }
    }

    fn search_name(&self) -> &'static str {
        self.inner.search_name()
    }
}

impl<G: Geometry> Priced for Spherical<G> {
    fn choices(&self, query: &Query, exec: &Exec) -> Result<Choices> {
        self.inner.choices(query, exec)
    }
}

impl<G: Geometry> Geometry for Spherical<G> {
    fn data(&self) -> &Dataset<'_> {
        self.inner.data()
    }

    fn over<'s>(&'s self, sample: Dataset<'s>) -> impl Geometry + 's {
        Spherical { inner: self.inner.over(sample), factors: self.factors.clone() }
    }

    fn mean_space(&self) -> Option<MeanSpace<'_>> {
        self.inner.mean_space().map(|space| MeanSpace { is_sphere: true, ..space })
    }

    fn row_costs(&self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<Vec<f64>> {
        self.inner.row_costs(labels, centers, exec)
    }

    fn distances<T: Scalar>(
        &self,
        centers: &Points,
        finish: impl Fn(f64) -> f64 + Sync,
        exec: &Exec,
    ) -> Result<Vec<T>> {
        self.inner.distances(centers, |chord| finish(chord * chord / 2.0), exec)
    }

    fn marked_costs(
        &self,
        first_row: usize,
        marks: impl Iterator<Item = u64>,
        center: &[f64],
        visit: impl FnMut(usize, f64),
    ) {
        self.inner.marked_costs(first_row, marks, center, visit);
    }

    fn challenge(
        &self,
        candidates: &Points,
        costs: &[f64],
        marks: &mut [u64],
        exec: &Exec,
    ) -> Result<()> {
        self.inner.challenge(candidates, costs, marks, exec)
    }

    fn search(&self, exec: &Exec) -> Result<Box<dyn Search + '_>> {
        self.inner.search(exec)
    }

    fn center_rule(&self) -> Box<dyn CenterRule + '_> {
        let best = Points::empty(self.factors.len());
        Box::new(Directions {
            sphere: self,
            means: self.inner.center_rule(),
            best,
            costs: Vec::new(),
        })
    }
}

/// The means, scaled to length 1.
struct Directions<'g, G> {
    sphere: &'g Spherical<G>,
    means: Box<dyn CenterRule + 'g>,
    best: Points,
    costs: Vec<f64>,
}

impl<G: Geometry> CenterRule for Directions<'_, G> {
    fn fork<'f>(&self) -> Box<dyn CenterRule + 'f>
    where
        Self: 'f,
    {
        let (best, costs) = (self.best.clone(), self.costs.clone());
        Box::new(Self { sphere: self.sphere, means: self.means.fork(), best, costs })
    }

    fn adopt(&mut self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<usize> {
        let moved = self.means.adopt(labels, centers, exec)?;
        self.best.copy_from(centers);
        self.means.update(&mut self.best);
        let (sphere, work) =
            (self.sphere, 8 * centers.len() * crate::exec::cost_work(centers.columns()));
        let offsets = exec.map(work, self.best.iter_mut().zip(centers.iter()), |(best, old)| {
            let mean = best.to_vec();
            // If the rows cancel out, every direction costs the same.
            if !normalise(best, &sphere.factors) {
                best.copy_from_slice(old);
            }
            sphere.cost(&mean, best)
        })?;
        let cost = |(at, offset)| self.means.cost(at) + self.means.weight(at) * offset;
        self.costs = offsets.into_iter().enumerate().map(cost).collect();
        Ok(moved)
    }

    fn weight(&self, cluster: usize) -> f64 {
        self.means.weight(cluster)
    }

    fn cost(&self, cluster: usize) -> f64 {
        self.costs[cluster]
    }

    fn objective(&self, centers: &Points, exec: &Exec) -> Result<f64> {
        self.means.objective(centers, exec)
    }

    fn update(&self, centers: &mut Points) {
        for cluster in (0..self.best.len()).filter(|&cluster| self.weight(cluster) > 0.0) {
            centers[cluster].copy_from_slice(&self.best[cluster]);
        }
    }
}
