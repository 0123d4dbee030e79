//! Medoids among the objects of a matrix, with each object's nearest two.

use rand::RngExt;

use super::Start;
use crate::fit::seeding::Generator;
use crate::objects::{Dissimilarity, Matrix};
use crate::{Exec, Result};

/// The objects that take part. They are known by their positions in `ids`.
#[derive(Clone, Copy)]
pub struct Problem<'p> {
    pub matrix: Matrix<'p>,
    /// In ascending order.
    pub ids: &'p [u32],
    pub weights: &'p [f64],
}

#[derive(Clone, Copy)]
pub struct Near {
    /// The clusters of the nearest medoid and of the next, and the distances to them.
    pub clusters: [u32; 2],
    pub distances: [f64; 2],
}

#[derive(Clone)]
pub struct State {
    /// Indices in the matrix.
    pub medoids: Vec<u32>,
    pub nears: Vec<Near>,
}

impl Near {
    const NONE: Self = Self { clusters: [u32::MAX; 2], distances: [f64::INFINITY; 2] };

    #[inline(always)]
    fn offer(&mut self, cluster: u32, distance: f64) {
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
    /// Every object's distance to one index in the matrix.
    pub fn column(&self, medoid: u32) -> Result<Vec<f64>> {
        let mut column = vec![0.0; self.ids.len()];
        self.matrix.distances_to(self.ids, medoid as usize, &mut column).map(|()| column)
    }
}

impl State {
    pub fn start(
        problem: &Problem,
        start: &Start,
        clusters: usize,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Self> {
        let mut state = Self { medoids: Vec::new(), nears: vec![Near::NONE; problem.ids.len()] };
        for cluster in 0..clusters {
            exec.check_interrupt()?;
            let medoid = match start {
                Start::Indices(indices) => indices[cluster],
                Start::Spread if cluster > 0 => state.far_draw(problem, generator),
                Start::Farthest if cluster > 0 => problem.ids[state.farthest()],
                _ => problem.ids[draw(problem.weights.iter().copied(), generator)],
            };
            state.medoids.push(medoid);
            let distances = problem.column(medoid)?;
            state
                .nears
                .iter_mut()
                .zip(distances)
                .for_each(|(near, distance)| near.offer(cluster as u32, distance));
        }
        state.repair(problem, exec).map(|()| state)
    }

    pub fn loss(&self, problem: &Problem) -> f64 {
        self.nears
            .iter()
            .zip(problem.weights)
            .map(|(near, weight)| weight * near.distances[0])
            .sum()
    }

    /// An object drawn in proportion to its weighted distance from the medoids.
    pub fn far_draw(&self, problem: &Problem, generator: &mut Generator) -> u32 {
        let masses =
            self.nears.iter().zip(problem.weights).map(|(near, weight)| weight * near.distances[0]);
        problem.ids[draw(masses, generator)]
    }

    fn farthest(&self) -> usize {
        let distance = |at: &usize| self.nears[*at].distances[0];
        (0..self.nears.len()).min_by(|a, b| distance(b).total_cmp(&distance(a))).unwrap_or(0)
    }

    /// Moves the medoid of each empty cluster to the object that is then farthest from any.
    pub fn repair(&mut self, problem: &Problem, exec: &Exec) -> Result<()> {
        for _ in 0..self.medoids.len() {
            exec.check_interrupt()?;
            let mut is_used = vec![false; self.medoids.len()];
            self.nears.iter().for_each(|near| is_used[near.clusters[0] as usize] = true);
            let Some(empty) = is_used.iter().position(|is_used| !is_used) else { break };
            let farthest = self.farthest();
            let column = problem.column(problem.ids[farthest])?;
            if column[farthest] >= self.nears[farthest].distances[0] {
                break;
            }
            self.replace(problem, empty, problem.ids[farthest], &column)?;
        }
        Ok(())
    }

    /// Gives a cluster a new medoid, whose [`Problem::column`] is `column`.
    pub fn replace(
        &mut self,
        problem: &Problem,
        cluster: usize,
        medoid: u32,
        column: &[f64],
    ) -> Result<()> {
        self.medoids[cluster] = medoid;
        let (cluster, mut all) = (cluster as u32, vec![0.0; self.medoids.len()]);
        for ((near, &id), &distance) in self.nears.iter_mut().zip(problem.ids).zip(column) {
            let Some(place) = near.clusters.iter().position(|&other| other == cluster) else {
                near.offer(cluster, distance);
                continue;
            };
            let old = std::mem::replace(near, Near::NONE);
            if distance < old.distances[1] {
                // No third medoid can come between these two.
                near.offer(old.clusters[1 - place], old.distances[1 - place]);
                near.offer(cluster, distance);
            } else {
                problem.matrix.distances_from(id as usize, &self.medoids, &mut all)?;
                (0..).zip(&all).for_each(|(other, &distance)| near.offer(other, distance));
            }
        }
        Ok(())
    }
}

/// A position drawn in proportion to its mass; the first, if none has any.
pub fn draw(masses: impl Iterator<Item = f64> + Clone, generator: &mut Generator) -> usize {
    let (mut left, mut chosen) = (generator.random::<f64>() * masses.clone().sum::<f64>(), 0);
    for (at, mass) in masses.enumerate().filter(|&(_, mass)| mass > 0.0) {
        (left, chosen) = (left - mass, at);
        if left < 0.0 {
            break;
        }
    }
    chosen
}
