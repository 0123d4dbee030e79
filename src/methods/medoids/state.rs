//! The current medoids and each object's two nearest: initialisation, swaps and empty clusters.

use super::Start;
use crate::fit::seeding::{Generator, draw_by_mass};
use crate::objects::{Dissimilarity, Matrix};
use crate::{Exec, Result};

/// The objects to cluster. `weights` and [`State::nearest`] are in the order of `ids`.
#[derive(Clone, Copy)]
pub struct Problem<'p> {
    pub matrix: Matrix<'p>,
    /// Indices in the matrix, in ascending order.
    pub ids: &'p [u32],
    pub weights: &'p [f64],
}

/// An object's nearest and second nearest medoids.
#[derive(Clone, Copy)]
pub struct TwoNearest {
    pub clusters: [u32; 2],
    pub distances: [f64; 2],
}

#[derive(Clone)]
pub struct State {
    /// Indices in the matrix.
    pub medoids: Vec<u32>,
    pub nearest: Vec<TwoNearest>,
}

impl TwoNearest {
    const NONE: Self = Self { clusters: [u32::MAX; 2], distances: [f64::INFINITY; 2] };

    /// Keeps this medoid if it is among the two nearest. A tie for nearest goes to the lower index.
    #[inline(always)]
    fn consider(&mut self, cluster: u32, distance: f64) {
        if distance < self.distances[0]
            || (distance == self.distances[0] && cluster < self.clusters[0])
        {
            *self = Self {
                clusters: [cluster, self.clusters[0]],
                distances: [distance, self.distances[0]],
            };
        } else if distance < self.distances[1] {
            (self.clusters[1], self.distances[1]) = (cluster, distance);
        }
    }
}

impl Problem<'_> {
    /// The distance from every object to `medoid`, an index in the matrix.
    pub fn column(&self, medoid: u32) -> Result<Vec<f64>> {
        let mut column = vec![0.0; self.ids.len()];
        self.matrix.distances_to(self.ids, medoid as usize, &mut column).map(|()| column)
    }
}

impl State {
    /// Chooses the initial medoids.
    pub fn initialise(
        problem: &Problem,
        start: &Start,
        clusters: usize,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Self> {
        let mut state =
            Self { medoids: Vec::new(), nearest: vec![TwoNearest::NONE; problem.ids.len()] };
        for cluster in 0..clusters {
            exec.check_interrupt()?;
            let medoid = match start {
                Start::Indices(indices) => indices[cluster],
                Start::Spread if cluster > 0 => state.draw_by_distance(problem, generator),
                Start::Farthest if cluster > 0 => problem.ids[state.farthest()],
                _ => problem.ids[draw_by_mass(problem.weights.iter().copied(), 1, generator)[0]],
            };
            state.medoids.push(medoid);
            let distances = problem.column(medoid)?;
            state
                .nearest
                .iter_mut()
                .zip(distances)
                .for_each(|(near, distance)| near.consider(cluster as u32, distance));
        }
        state.repair(problem, exec).map(|()| state)
    }

    pub fn loss(&self, problem: &Problem) -> f64 {
        self.nearest
            .iter()
            .zip(problem.weights)
            .map(|(near, weight)| weight * near.distances[0])
            .sum()
    }

    /// Draws an object in proportion to its weight times its distance to the nearest medoid.
    pub fn draw_by_distance(&self, problem: &Problem, generator: &mut Generator) -> u32 {
        let masses = self
            .nearest
            .iter()
            .zip(problem.weights)
            .map(|(near, weight)| weight * near.distances[0]);
        problem.ids[draw_by_mass(masses, 1, generator)[0]]
    }

    /// The position of the object that is farthest from its medoid.
    fn farthest(&self) -> usize {
        let distance = |at: &usize| self.nearest[*at].distances[0];
        (0..self.nearest.len()).min_by(|a, b| distance(b).total_cmp(&distance(a))).unwrap_or(0)
    }

    /// Gives each empty cluster a new medoid: the object that is farthest from its own.
    pub fn repair(&mut self, problem: &Problem, exec: &Exec) -> Result<()> {
        for _ in 0..self.medoids.len() {
            exec.check_interrupt()?;
            let mut is_used = vec![false; self.medoids.len()];
            self.nearest.iter().for_each(|near| is_used[near.clusters[0] as usize] = true);
            let Some(empty) = is_used.iter().position(|is_used| !is_used) else { break };
            let farthest = self.farthest();
            let column = problem.column(problem.ids[farthest])?;
            if column[farthest] >= self.nearest[farthest].distances[0] {
                break;
            }
            self.replace(problem, empty, problem.ids[farthest], &column)?;
        }
        Ok(())
    }

    /// Replaces a cluster's medoid. `column` holds every object's distance to the new one.
    pub fn replace(
        &mut self,
        problem: &Problem,
        cluster: usize,
        medoid: u32,
        column: &[f64],
    ) -> Result<()> {
        self.medoids[cluster] = medoid;
        let (cluster, mut all) = (cluster as u32, vec![0.0; self.medoids.len()]);
        for ((near, &id), &distance) in self.nearest.iter_mut().zip(problem.ids).zip(column) {
            let Some(place) = near.clusters.iter().position(|&other| other == cluster) else {
                near.consider(cluster, distance);
                continue;
            };
            let old = std::mem::replace(near, TwoNearest::NONE);
            if distance < old.distances[1] {
                // Every other medoid is at least as far as the old second nearest.
                near.consider(old.clusters[1 - place], old.distances[1 - place]);
                near.consider(cluster, distance);
            } else {
                problem.matrix.distances_from(id as usize, &self.medoids, &mut all)?;
                (0..).zip(&all).for_each(|(other, &distance)| near.consider(other, distance));
            }
        }
        Ok(())
    }
}
