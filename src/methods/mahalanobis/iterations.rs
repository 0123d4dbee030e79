//! Hard iterations, which label rows, and soft ones, which share each row among the clusters.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::ellipsoids::{Assignment, Distance, Ellipsoids, Shape};
use super::estimate::{Estimator, Moments};
use crate::fit::driver::{Step, repeat};
use crate::geometry::members::Members;
use crate::geometry::weighted;
use crate::kernel::power::precise_exp2;
use crate::kernel::{Points, simd};
use crate::{Exec, Progress, Result};

/// Soft iterations end when one gains less than this for each unit of weight. If they are dear, that
/// grows in proportion beyond this many columns.
const SOFT_TOLERANCE: f64 = 2e-4;
const FEW_COLUMNS: f64 = 6.0;
/// In the units of [`iteration_work`].
pub const DEAR_WORK: f64 = 6e7;
/// A smaller share of a row is left out of a cluster's sums.
const NEGLIGIBLE: f64 = 1e-7;
/// A repaired cluster wins its row by this much, which outweighs what the other shares lose.
const REPAIR_MARGIN: f64 = 4.0;

pub fn iteration_work(rows: usize, clusters: usize, columns: usize) -> f64 {
    rows as f64 * clusters as f64 * (columns as f64).powi(2)
}

#[derive(Clone, Copy)]
pub struct Iterations<'r> {
    pub estimator: Estimator<'r>,
    pub clusters: usize,
    pub max_iterations: usize,
    pub tolerance: f64,
}

/// A model, with every row labelled by it.
pub struct Clustering {
    pub model: Ellipsoids,
    pub labels: Vec<u32>,
    /// A row's mean cost in standardised columns: by the model's distance, and by the likelihood.
    pub objective: f64,
    pub deviance: f64,
    pub iterations: usize,
    pub occupied: usize,
}

/// The moments of a partition that changes.
pub struct Groups {
    members: Members,
    moments: Vec<Moments>,
}

impl Iterations<'_> {
    pub fn groups(&self) -> Groups {
        Groups { members: Members::new(self.estimator.data.rows()), moments: Vec::new() }
    }

    /// The model of these labels, whose clusters lie near `centers`, and how many rows moved.
    pub fn estimate(
        &self,
        groups: &mut Groups,
        labels: &[u32],
        centers: &Points,
        exec: &Exec,
    ) -> Result<(Ellipsoids, usize)> {
        let (estimator, data) = (self.estimator, &self.estimator.data);
        let moved = groups.members.adopt(data, labels, self.clusters, exec)?;
        let Groups { members, moments } = &*groups;
        let is_stale = |cluster: usize| moments.is_empty() || members.churn()[cluster] > 0;
        let works = (0..self.clusters)
            .map(|at| estimator.work(members.size(at)) * usize::from(is_stale(at)));
        groups.moments =
            exec.map_jobs(&Vec::from_iter(works), |cluster, exec| match is_stale(cluster) {
                true => estimator.moments(
                    &members.of(cluster),
                    &|row| data.weight(row),
                    &centers[cluster],
                    exec,
                ),
                false => Ok(moments[cluster].clone()),
            })?;
        Ok((estimator.model(&groups.moments, exec)?, moved))
    }

    /// Runs hard iterations from `model`, of which `done` count as run.
    pub fn converge(
        &self,
        model: Ellipsoids,
        mut groups: Groups,
        done: usize,
        exec: &Exec,
    ) -> Result<Clustering> {
        let data = &self.estimator.data;
        let mut found = self.label(model, exec)?;
        let (iterations, converged) = repeat(self.max_iterations - done, exec, || {
            let (model, moved) =
                self.estimate(&mut groups, &found.labels, &found.model.centers, exec)?;
            exec.show(&model.centers);
            if moved == 0 {
                return Ok(Step {
                    moved: Some(moved),
                    inertia: model.inertia_of(data, found.objective),
                    is_last: true,
                });
            }
            let before = std::mem::replace(&mut found, self.label(model, exec)?).deviance;
            let is_last = self.tolerance > 0.0 && (before - found.deviance).abs() <= self.tolerance;
            Ok(Step {
                moved: Some(moved),
                inertia: found.model.inertia_of(data, found.objective),
                is_last,
            })
        })?;
        let (iterations, inertia) =
            (iterations + done, found.model.inertia_of(data, found.objective));
        exec.report(Progress::Finished { iterations, converged, inertia });
        Ok(Clustering { iterations, ..found })
    }

    /// Labels the rows, and refills empty clusters while distinct rows last.
    pub fn label(&self, mut model: Ellipsoids, exec: &Exec) -> Result<Clustering> {
        let data = &self.estimator.data;
        for attempt in 0.. {
            let found = model.assign(data, exec)?;
            let mut is_used = vec![false; self.clusters];
            data.live().for_each(|row| is_used[found.labels[row] as usize] = true);
            let empty = is_used
                .iter()
                .position(|is_used| !is_used)
                .filter(|_| attempt <= 2 * self.clusters);
            if let Some(cluster) = empty
                && self.repair(&mut model, cluster, &found, exec)?
            {
                continue;
            }
            let objective = model.mean_cost(data, &found, model.distance);
            let deviance = match model.distance {
                Distance::Likelihood => objective,
                Distance::Bare => model.mean_cost(data, &found, Distance::Likelihood),
            };
            let occupied = is_used.into_iter().filter(|&is_used| is_used).count();
            return Ok(Clustering {
                model,
                labels: found.labels,
                objective,
                deviance,
                iterations: 0,
                occupied,
            });
        }
        unreachable!("repairs are limited")
    }

    /// Moves an empty cluster onto the row farthest from its centre, and makes it just narrow
    /// enough to win that row. Returns false if every row is a centre already.
    fn repair(
        &self,
        model: &mut Ellipsoids,
        cluster: usize,
        found: &Assignment,
        exec: &Exec,
    ) -> Result<bool> {
        let (data, factors) = (&self.estimator.data, &self.estimator.columns.factors);
        let farthest = data.live().min_by(|&a, &b| found.squares[b].total_cmp(&found.squares[a]));
        let Some(row) = farthest.filter(|&row| found.squares[row] > 0.0) else { return Ok(false) };
        let (host, columns) = (found.labels[row] as usize, factors.len());
        let cost = found.squares[row] + model.penalties(Distance::Likelihood)[host];
        let share =
            (data.weight(row) / data.total_weight(0..data.rows())).min(model.shares[host] / 2.0);
        let excess = model.shapes[host].log_determinant - 2.0 * share.ln() + REPAIR_MARGIN - cost;
        let kept = factors.iter().filter(|&&factor| factor > 0.0).count();
        let narrowing = (-excess.max(0.0) / kept as f64).exp().max(1e-50);

        let size = columns * columns;
        let mut covariance = model.covariances[host * size..][..size].to_vec();
        for (line, _) in
            covariance.chunks_mut(columns).zip(factors).filter(|&(_, &factor)| factor > 0.0)
        {
            line.iter_mut().for_each(|entry| *entry *= narrowing);
        }
        model.shapes[cluster] = Shape::new(&covariance, columns, exec)?;
        model.covariances[cluster * size..][..size].copy_from_slice(&covariance);
        model.centers[cluster].copy_from_slice(&data.row(row));
        model.shares[host] += std::mem::replace(&mut model.shares[cluster], share) - share;
        Ok(true)
    }

    /// Up to `steps` iterations of expectation and maximisation.
    pub fn soften(&self, mut model: Ellipsoids, steps: usize, exec: &Exec) -> Result<Ellipsoids> {
        let (estimator, data, clusters) = (self.estimator, &self.estimator.data, self.clusters);
        let mut before = f64::INFINITY;
        let is_dear = iteration_work(data.live_rows(), clusters, data.columns()) > DEAR_WORK;
        let slack = if is_dear { (data.columns() as f64 / FEW_COLUMNS).max(1.0) } else { 1.0 };
        let tolerance = SOFT_TOLERANCE * slack;
        for _ in 0..steps {
            let mut shares = model.table(data, exec, std::convert::identity)?;
            let deviance =
                self.share_out(&mut shares, &model.penalties(Distance::Likelihood), exec)?;
            if std::mem::replace(&mut before, deviance) - deviance <= tolerance {
                break;
            }
            let works = vec![estimator.work(data.rows()); clusters];
            let moments = exec.map_jobs(&works, |cluster, exec| {
                let share = |row: usize| shares[row * clusters + cluster];
                let rows = Vec::from_iter(
                    data.live().filter(|&row| share(row) > NEGLIGIBLE).map(|row| row as u32),
                );
                estimator.moments(
                    &rows,
                    &|row| data.weight(row) * share(row),
                    &model.centers[cluster],
                    exec,
                )
            })?;
            model = estimator.model(&moments, exec)?;
        }
        Ok(model)
    }

    /// Turns squared distances into each row's shares. Returns the mixture's mean deviance.
    fn share_out(&self, table: &mut [f64], penalties: &[f64], exec: &Exec) -> Result<f64> {
        const SIZE: usize = 512;
        let (data, clusters, kernel) = (&self.estimator.data, self.clusters, exec.kernel());
        let parts = exec.map(200 * table.len(), table.chunks_mut(SIZE * clusters).enumerate(), |(block, table)| {
            let mut leasts = Vec::new();
            for row in table.chunks_exact_mut(clusters) {
                row.iter_mut().zip(penalties).for_each(|(cost, penalty)| *cost += penalty);
                let least = row.iter().copied().fold(f64::INFINITY, f64::min);
                row.iter_mut().for_each(|cost| *cost = (least - *cost) * (std::f64::consts::LOG2_E / 2.0));
                leasts.push(least);
            }
            simd!(kernel, simd => for values in table.chunks_mut(8) {
                let powers = precise_exp2(f64x8::from_fn(simd, |at| values.get(at).copied().unwrap_or(0.0)));
                values.iter_mut().zip(powers.to_array()).for_each(|(value, power)| *value = power);
            });
            let mut deviance = 0.0;
            for ((at, row), least) in (block * SIZE..).zip(table.chunks_exact_mut(clusters)).zip(leasts) {
                let total: f64 = row.iter().sum();
                row.iter_mut().for_each(|share| *share /= total);
                deviance += weighted(data.weight(at), least - 2.0 * total.ln());
            }
            deviance
        })?;
        Ok(parts.iter().sum::<f64>() / data.total_weight(0..data.rows()))
    }
}
