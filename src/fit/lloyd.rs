//! The alternating loop: label the rows, move the centres, until neither changes much.

use super::repair::relocate;
use crate::fit::driver::{Step, repeat};
use crate::geometry::{CenterRule, Geometry, Search};
use crate::kernel::Points;
use crate::{Exec, Progress, Result};

/// When a user's iterations end; see [`crate::KMeans::tol`].
#[derive(Debug, Clone, Copy)]
pub struct Stop {
    pub max_iterations: usize,
    pub tolerance: f64,
    /// The iterations within the tolerance to run beyond the first, unless the labels stop
    /// changing.
    pub grace_iterations: usize,
}

/// Centres, with every row labelled by its nearest.
#[derive(Debug, Clone)]
pub struct Solution {
    pub centers: Points,
    pub labels: Vec<u32>,
    /// In the geometry's unit, which cannot overflow.
    pub objective: f64,
    pub iterations: usize,
    /// The clusters that hold a live row.
    pub occupied: usize,
}

/// What one iteration did.
#[derive(Debug, Clone, Copy)]
pub struct Iteration {
    pub moved: usize,
    /// The objective of the new labels with the new centres.
    pub objective: f64,
    /// Nothing changed, so nothing would in another iteration.
    pub still: bool,
}

pub struct Lloyd<'g, G: Geometry> {
    geometry: &'g G,
    search: G::Search<'g>,
    rule: G::CenterRule<'g>,
    /// May be changed between iterations, in number too.
    pub centers: Points,
    /// The centres before the last iteration moved them.
    before: Points,
}

impl<'g, G: Geometry> Lloyd<'g, G> {
    pub fn new(geometry: &'g G, centers: Points, exec: &Exec) -> Result<Self> {
        let (search, rule) = (geometry.search(exec)?, geometry.center_rule());
        Ok(Self { geometry, search, rule, before: centers.clone(), centers })
    }

    pub fn geometry(&self) -> &'g G {
        self.geometry
    }

    pub fn labels(&self) -> &[u32] {
        self.search.labels()
    }

    /// The weights and costs of the clusters of [`Self::labels`].
    pub fn clusters(&self) -> &G::CenterRule<'g> {
        &self.rule
    }

    pub fn iteration(&mut self, exec: &Exec) -> Result<Iteration> {
        let moved = self.relabel(exec)?;
        self.before.copy_from(&self.centers);
        self.rule.update(&mut self.centers);
        let objective = (0..self.centers.len()).map(|cluster| self.rule.cost(cluster)).sum();
        Ok(Iteration { moved, objective, still: moved == 0 && self.centers == self.before })
    }

    /// Carries each centre on in the direction of its last move, by `share` of that move.
    pub fn overshoot(&mut self, share: f64) {
        for cluster in 0..self.centers.len() {
            let columns = self.centers[cluster].iter_mut().zip(&self.before[cluster]);
            columns.for_each(|(now, before)| *now += share * (*now - before));
        }
    }

    /// Applies [`Geometry::polish`] to the outcome of the last iteration.
    pub fn polish(&mut self) -> usize {
        self.geometry.polish(self.search.labels(), &mut self.centers)
    }

    /// Runs iterations until `stop`, and reports each.
    pub fn converge(&mut self, stop: Stop, exec: &Exec) -> Result<Solution> {
        let solution = self.run_until(stop, exec)?;
        Ok(Solution { labels: self.labels().to_vec(), ..solution })
    }

    /// Like [`Self::converge`], without a copy of the labels.
    pub fn finish(mut self, stop: Stop, exec: &Exec) -> Result<Solution> {
        let solution = self.run_until(stop, exec)?;
        Ok(Solution { labels: self.search.into_labels(), ..solution })
    }

    /// Labels the rows, and moves only the centres that get none.
    pub fn label(mut self, exec: &Exec) -> Result<Solution> {
        self.relabel(exec)?;
        let solution = self.unlabelled(0, exec)?;
        Ok(Solution { labels: self.search.into_labels(), ..solution })
    }

    fn run_until(&mut self, stop: Stop, exec: &Exec) -> Result<Solution> {
        let (mut still, mut settled) = (false, 0);
        let (iterations, _) = repeat(stop.max_iterations, exec, || {
            let Iteration { moved, objective, still: is_still } = self.iteration(exec)?;
            still = is_still;
            settled += usize::from(stop.tolerance > 0.0 && self.settled(objective, stop.tolerance));
            let inertia = self.geometry.in_user_units(objective);
            Ok(Step { moved, inertia, is_last: still || settled > stop.grace_iterations })
        })?;
        let converged = still || self.relabel(exec)? == 0 || settled > 0;
        let solution = self.unlabelled(iterations, exec)?;
        let inertia = self.geometry.in_user_units(solution.objective);
        exec.report(Progress::Finished { iterations, converged, inertia });
        Ok(solution)
    }

    /// The solution for the last labels, still without them.
    fn unlabelled(&self, iterations: usize, exec: &Exec) -> Result<Solution> {
        let (centers, objective) =
            (self.centers.clone(), self.rule.objective(&self.centers, exec)?);
        let occupied = centers.len() - self.empty_clusters().len();
        Ok(Solution { centers, labels: Vec::new(), objective, iterations, occupied })
    }

    fn settled(&self, objective: f64, tolerance: f64) -> bool {
        let weight: f64 = (0..self.centers.len()).map(|cluster| self.rule.weight(cluster)).sum();
        relative_shift(self.geometry, &self.before, &self.centers, objective / weight) <= tolerance
    }

    /// Labels the rows, and refills empty clusters while distinct rows last. Returns the moves.
    fn relabel(&mut self, exec: &Exec) -> Result<usize> {
        let mut moved = 0;
        self.geometry.constrain(&mut self.centers);
        // A repaired centre sits on a row that no other centre does, and keeps it in later passes.
        for _ in 0..=self.centers.len() {
            self.search.assign(&self.centers, exec)?;
            let labels = self.search.labels();
            moved += self.rule.adopt(labels, &self.centers, exec)?;
            let empty = self.empty_clusters();
            if empty.is_empty()
                || !relocate(self.geometry, labels, &empty, &mut self.centers, exec)?
            {
                break;
            }
        }
        Ok(moved)
    }

    fn empty_clusters(&self) -> Vec<usize> {
        (0..self.centers.len()).filter(|&cluster| self.rule.weight(cluster) == 0.0).collect()
    }
}

impl Solution {
    /// Labels the rows by centres that stay where they are, which counts as one iteration.
    pub fn labelled(geometry: &impl Geometry, centers: Points, exec: &Exec) -> Result<Self> {
        let (data, mut search) = (geometry.data(), geometry.search(exec)?);
        search.assign(&centers, exec)?;
        let labels = search.into_labels();
        let objective = data.weighted_sum(0, &geometry.row_costs(&labels, &centers, exec)?);
        let mut is_used = vec![false; centers.len()];
        data.live().for_each(|row| is_used[labels[row] as usize] = true);
        let occupied = is_used.into_iter().filter(|&is_used| is_used).count();
        Ok(Self { centers, labels, objective, iterations: 1, occupied })
    }

    /// Whether this is better by more than rounding could make the same clusters differ.
    pub fn beats(&self, other: &Self) -> bool {
        improves(self.objective, other.objective)
    }
}

/// The centres' squared moves over a column's mean variance within clusters, where a row costs
/// `mean_cost`. The spread of all the data would be no yardstick: it grows with the distance
/// between clusters.
pub fn relative_shift(
    geometry: &impl Geometry,
    before: &Points,
    after: &Points,
    mean_cost: f64,
) -> f64 {
    let costs = before.iter().zip(after.iter()).map(|(before, after)| geometry.cost(before, after));
    let squares = costs
        .filter(|&cost| cost > 0.0)
        .map(|cost| (cost / mean_cost).powf(2.0 / geometry.degree()));
    squares.sum::<f64>() * geometry.data().row_length() as f64
}

pub fn improves(objective: f64, on: f64) -> bool {
    objective < on * (1.0 - 1e-11)
}
