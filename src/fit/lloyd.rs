//! Lloyd's loop: label the rows and move the centres, until neither changes much.

use super::driver::{Step, repeat};
use super::passes::{InMemory, Passes};
use super::repair::assign_and_repair;
use crate::geometry::{CostFunction, Geometry};
use crate::kernel::Points;
use crate::{Exec, Progress, Result};

/// A descent is abandoned when it trails its rival by this many times its last iteration's gain.
const CATCH_UP: f64 = 8.0;

/// The stopping rule; see [`crate::KMeans::tol`].
#[derive(Debug, Clone, Copy)]
pub struct Stop {
    pub max_iterations: usize,
    pub tolerance: f64,
    /// Further iterations to run once the tolerance is met, unless the labels stop changing.
    pub grace_iterations: usize,
    /// If positive, they also end once moving the centres gains under this share of the objective.
    pub least_gain: f64,
}

/// Centres, and the labels that they give the rows.
#[derive(Debug, Clone)]
pub struct Solution<Labels = Vec<u32>> {
    pub centers: Points,
    pub labels: Labels,
    /// In the cost function's unit, in which it cannot overflow.
    pub objective: f64,
    pub iterations: usize,
    /// The clusters that hold a live row.
    pub occupied: usize,
}

/// What one iteration did.
#[derive(Debug, Clone, Copy)]
pub struct Iteration {
    /// See [`Passes::assign`].
    pub moved: Option<usize>,
    /// The objective of the new labels with the new centres.
    pub objective: f64,
}

/// How the iterations ended.
pub struct Ending {
    pub iterations: usize,
    pub has_converged: bool,
    /// Whether the passes have the labels of the last centres already.
    pub has_labels: bool,
}

pub struct Lloyd<P> {
    pub passes: P,
    /// May be changed between iterations, in number too.
    pub centers: Points,
    /// The centres before the last iteration moved them.
    before: Points,
}

impl<P: Passes> Lloyd<P> {
    pub fn new(passes: P, centers: Points) -> Self {
        Self { passes, before: centers.clone(), centers }
    }

    pub fn iterate(&mut self, exec: &Exec) -> Result<Iteration> {
        let moved = self.assign(exec)?;
        self.before.copy_from(&self.centers);
        Ok(Iteration { moved, objective: self.passes.update(&mut self.centers) })
    }

    /// Iterates for a search, until the relative gain is under `least_gain`, or too small to catch
    /// up with the objective `rival`. `count` is called for each iteration. Returns the objective.
    pub fn descend(
        &mut self,
        least_gain: f64,
        rival: f64,
        mut count: impl FnMut(),
        exec: &Exec,
    ) -> Result<f64> {
        count();
        let mut objective = self.iterate(exec)?.objective;
        loop {
            count();
            let before = std::mem::replace(&mut objective, self.iterate(exec)?.objective);
            let gain = before - objective;
            let promising = gain > least_gain * objective && objective - rival <= CATCH_UP * gain;
            if !promising {
                return Ok(objective);
            }
            // Centres creep the same way for many iterations; a double step halves their number.
            self.centers.extrapolate(&self.before, 1.0);
        }
    }

    /// Iterates until `stop`, and reports each iteration. The labels stay with the passes.
    pub fn converge(&mut self, stop: Stop, exec: &Exec) -> Result<Solution<()>> {
        let ending = self.iterate_until(stop, exec)?;
        self.conclude(ending, exec)
    }

    pub fn iterate_until(&mut self, stop: Stop, exec: &Exec) -> Result<Ending> {
        let unit = self.passes.cost_function().unit();
        let (mut is_fixed, mut gains_little, mut within_tolerance) = (false, false, 0);
        let (iterations, _) = repeat(stop.max_iterations, exec, || {
            let Iteration { moved, objective } = self.iterate(exec)?;
            is_fixed = moved == Some(0) && self.centers == self.before;
            within_tolerance += usize::from(self.meets(stop.tolerance, objective));
            gains_little = stop.least_gain > 0.0
                && self.passes.objective(&self.before, exec)?
                    <= objective * (1.0 + stop.least_gain);
            exec.show(&self.centers);
            let is_last = is_fixed || gains_little || within_tolerance > stop.grace_iterations;
            Ok(Step { moved, inertia: unit.inertia(objective).value, is_last })
        })?;
        let has_converged = is_fixed || within_tolerance > 0 || gains_little;
        Ok(Ending { iterations, has_converged, has_labels: is_fixed })
    }

    /// Labels the rows by the last centres, and reports the end.
    pub fn conclude(&mut self, ending: Ending, exec: &Exec) -> Result<Solution<()>> {
        let Ending { iterations, has_converged, has_labels } = ending;
        let converged = has_labels || self.assign(exec)? == Some(0) || has_converged;
        let solution = self.solution(iterations, exec)?;
        let inertia = self.passes.cost_function().unit().inertia(solution.objective).value;
        exec.report(Progress::Finished { iterations, converged, inertia });
        Ok(solution)
    }

    /// Labels the rows, and moves only the centres that get none.
    pub fn assign(&mut self, exec: &Exec) -> Result<Option<usize>> {
        self.passes.cost_function().constrain(&mut self.centers);
        assign_and_repair(&mut self.passes, &mut self.centers, |_| true, exec)
    }

    fn meets(&self, tolerance: f64, objective: f64) -> bool {
        let weight: f64 = (0..self.centers.len()).map(|cluster| self.passes.weight(cluster)).sum();
        let (function, columns) = (self.passes.cost_function(), self.passes.row_length());
        tolerance > 0.0
            && relative_shift(function, columns, &self.before, &self.centers, objective / weight)
                <= tolerance
    }

    fn solution(&self, iterations: usize, exec: &Exec) -> Result<Solution<()>> {
        let (centers, objective) =
            (self.centers.clone(), self.passes.objective(&self.centers, exec)?);
        let occupied = (0..centers.len()).filter(|&at| self.passes.weight(at) != 0.0).count();
        Ok(Solution { centers, labels: (), objective, iterations, occupied })
    }
}

impl<'g, G: Geometry> Lloyd<InMemory<'g, G>> {
    pub fn in_memory(geometry: &'g G, centers: Points, exec: &Exec) -> Result<Self> {
        Ok(Self::new(InMemory::new(geometry, exec)?, centers))
    }

    /// Converges, and hands over the labels too.
    pub fn finish(mut self, stop: Stop, exec: &Exec) -> Result<Solution> {
        Ok(self.converge(stop, exec)?.with_labels(self.passes.search.into_labels()))
    }

    /// [`Self::assign`], and hands over the labels.
    pub fn label(mut self, exec: &Exec) -> Result<Solution> {
        self.assign(exec)?;
        Ok(self.solution(0, exec)?.with_labels(self.passes.search.into_labels()))
    }
}

impl Solution<()> {
    pub fn with_labels(self, labels: Vec<u32>) -> Solution {
        let Self { centers, objective, iterations, occupied, .. } = self;
        Solution { centers, labels, objective, iterations, occupied }
    }
}

impl Solution {
    /// Labels the rows by centres that stay where they are, which counts as one iteration.
    pub fn labelled(geometry: &impl Geometry, centers: Points, exec: &Exec) -> Result<Self> {
        let (data, labels) = (geometry.data(), geometry.nearest(&centers, exec)?);
        let objective = data.weighted_sum(0, &geometry.row_costs(&labels, &centers, exec)?);
        let mut is_used = vec![false; centers.len()];
        data.live().for_each(|row| is_used[labels[row] as usize] = true);
        let occupied = is_used.into_iter().filter(|&is_used| is_used).count();
        Ok(Self { centers, labels, objective, iterations: 1, occupied })
    }

    /// Makes cluster `order[i]` cluster i.
    pub fn reorder(&mut self, order: &[usize]) {
        let (before, mut numbers) = (self.centers.clone(), vec![0; order.len()]);
        for (new, &old) in order.iter().enumerate() {
            self.centers[new].copy_from_slice(&before[old]);
            numbers[old] = new as u32;
        }
        self.labels.iter_mut().for_each(|label| *label = numbers[*label as usize]);
    }

    /// Tells the observer of a fit whose own iterations went unreported.
    pub fn report(&self, function: &impl CostFunction, max_iterations: usize, exec: &Exec) {
        let (inertia, iterations) =
            (function.unit().inertia(self.objective).value, self.iterations);
        exec.show(&self.centers);
        exec.report(Progress::Iteration { number: iterations, moved: None, inertia });
        exec.report(Progress::Finished {
            iterations,
            converged: iterations < max_iterations,
            inertia,
        });
    }

    pub fn beats(&self, other: &Self) -> bool {
        improves(self.objective, other.objective)
    }
}

/// The centres' summed squared moves, relative to a column's mean variance within clusters.
/// `mean_cost` is a row's. The variance of all the data would not do: it grows with the distance
/// between clusters, and would stop a fit to well-separated ones too soon.
pub fn relative_shift(
    function: &impl CostFunction,
    columns: usize,
    before: &Points,
    after: &Points,
    mean_cost: f64,
) -> f64 {
    let costs = before.iter().zip(after.iter()).map(|(before, after)| function.cost(before, after));
    let squares = costs
        .filter(|&cost| cost > 0.0)
        .map(|cost| (cost / mean_cost).powf(2.0 / function.degree()));
    squares.sum::<f64>() * columns as f64
}

/// Whether `objective` is lower than `on` by more than rounding could explain.
pub fn improves(objective: f64, on: f64) -> bool {
    objective < on * (1.0 - 1e-11)
}
