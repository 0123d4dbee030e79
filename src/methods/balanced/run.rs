//! One run: a fit without limits, a search on ever larger samples, and iterations on all rows.

use rand::Rng;

use super::assignment::{Assignment, Loop};
use super::moves::Stages;
use super::packing::{explore, improve, pack};
use super::relocate::Clusters;
use super::rules::Rules;
use super::sample::Strata;
use super::start::{cut, guess_prices, is_better_cut, match_limits, reshare};
use super::transport::Rigour;
use crate::data::places::{as_directions, in_degrees};
use crate::fit::iteration_work;
use crate::fit::lloyd::{Ending, Lloyd, Solution};
use crate::fit::passes::Passes;
use crate::fit::seeding::Generator;
use crate::geometry::{Allowance, Geometry};
use crate::kernel::Points;
use crate::methods::kmeans::FitPlan;
use crate::methods::numbering::surviving_order;
use crate::{Exec, Init, KMeans, Result};

/// Under tight limits the fit without them is only a start, and gets this share of the effort.
const TIGHT_EFFORT: f64 = 0.1;
/// Beyond this much work in an iteration, there is no search.
const LARGE_ITERATION: f64 = 5e10;
const PROOF_WIDENING: f64 = 8.0;
const GRACE_ITERATIONS: usize = 10;
/// Rows that are split change sides for ever, so a fit with loads ends after this many.
const LOAD_ITERATIONS: usize = 20;

pub struct Outcome {
    pub solution: Solution,
    /// Those of each quota.
    pub prices: Vec<Vec<f64>>,
    /// No labels within the limits have a lower objective with these centres.
    pub bound: f64,
}

pub struct Run<'r, G> {
    pub kmeans: &'r KMeans,
    pub geometry: &'r G,
    pub rules: &'r Rules<'r>,
    pub allowance: Allowance,
    /// Whether the centres will be rounded to degrees.
    pub is_globe: bool,
    pub generator: &'r mut Generator,
    pub exec: &'r Exec<'r>,
}

impl<'r, G: Geometry> Run<'r, G> {
    pub fn outcome(mut self) -> Result<Outcome> {
        let Self { kmeans, geometry, rules: Rules { quotas, loads, .. }, exec, .. } = self;
        let (is_known, work) = (matches!(kmeans.init, Init::Centers(_)), self.iteration_work());
        let is_free = kmeans.refine > 0.0 && !is_known;
        let mut start = if is_free { self.free_fit()? } else { self.plain_start()? };
        if !is_known {
            match_limits(&mut start, &quotas[0]);
        }
        if is_free
            && quotas.iter().all(|quota| quota.admits(&start.labels))
            && let Some(found) = self.unpriced(&start)?
        {
            return Ok(found);
        }
        let earlier = (is_known && kmeans.refine > 0.0).then(|| start.labels.clone());
        let clusters = match is_free {
            true => self.towards_limits(start)?,
            false => Clusters::new(geometry, start.centers, &start.labels),
        };
        let mut lloyd = Assignment::new(geometry, quotas).into_loop(clusters.centers);
        let effort = if work < LARGE_ITERATION * kmeans.refine { kmeans.refine } else { 0.0 };
        self.search(&mut lloyd, clusters.members, effort)?;

        let mut stop = kmeans.plan(geometry.data()).stop();
        if kmeans.refine > 0.0 {
            stop.grace_iterations = GRACE_ITERATIONS;
            if loads.is_some() {
                stop.max_iterations = stop.max_iterations.min(LOAD_ITERATIONS);
            }
        }
        // Where the way is free, only the last labels need their proof.
        let is_textbook = kmeans.refine == 0.0 || kmeans.tol == 0.0;
        lloyd.passes.search.rigour = if is_textbook { Rigour::Proven } else { Rigour::Feasible };
        let ending = lloyd.iterate_until(stop, exec)?;
        lloyd.passes.search.rigour = Rigour::Proven;
        lloyd.passes.search.widen(PROOF_WIDENING);
        let found = lloyd
            .conclude(Ending { has_labels: ending.has_labels && is_textbook, ..ending }, exec)?;
        let outcome = self.finish(lloyd, found)?;
        match earlier {
            Some(earlier) => self.renumbered(outcome, &earlier),
            None => Ok(outcome),
        }
    }

    /// The cheapest labels within the limits for centres that stay where they are.
    pub fn assigned(mut self, centers: Points) -> Result<Vec<u32>> {
        let Self { geometry, rules, exec, .. } = self;
        let nearest = geometry.nearest(&centers, exec)?;
        if rules.quotas.iter().all(|quota| quota.admits(&nearest)) {
            return Ok(nearest);
        }
        let Clusters { centers, members, .. } = Clusters::new(geometry, centers, &nearest);
        let mut lloyd = Assignment::new(geometry, &rules.quotas).into_loop(centers);
        guess_prices(&mut lloyd.passes.search, &lloyd.centers, exec)?;
        self.search(&mut lloyd, members, 0.0)?;
        let (centers, mut search) = (lloyd.centers, lloyd.passes.search);
        search.rigour = Rigour::Proven;
        search.widen(PROOF_WIDENING);
        let Some(loads) = rules.loads else {
            return search.label(&centers, exec).map(|()| search.labels);
        };
        let (packed, bound) = self.packed(&mut search, &centers, loads)?;
        let packed = explore(&search, &centers, packed, bound, exec)?;
        improve(&search, &centers, packed, bound, exec)
    }

    fn iteration_work(&self) -> f64 {
        iteration_work(self.geometry.data(), self.kmeans.n_clusters)
    }

    fn free_fit(&mut self) -> Result<Solution> {
        let Self { kmeans, geometry, allowance, .. } = *self;
        let is_tight = self
            .rules
            .quotas
            .iter()
            .any(|quota| quota.tight_limits(geometry.data().rows()).is_some());
        let refine = kmeans.refine * if is_tight { TIGHT_EFFORT } else { 1.0 };
        let free = KMeans { n_init: 1, refine, seed: self.generator.next_u64(), ..kmeans.clone() };
        FitPlan { allowance, ..free.plan(geometry.data()) }.fit(geometry, &self.exec.quiet())
    }

    fn towards_limits(&mut self, free: Solution) -> Result<Clusters<'r, G>> {
        let Self { kmeans, geometry, rules: Rules { quotas, .. }, exec, .. } = *self;
        if !is_better_cut(&free.labels, geometry.data(), &quotas[0]) {
            let mut clusters = Clusters::new(geometry, free.centers, &free.labels);
            reshare(&mut clusters, quotas, self.generator, exec)?;
            return Ok(clusters);
        }
        let labels = cut(geometry.data(), &quotas[0], kmeans.column_factors.as_deref(), exec)?;
        let mut lloyd = Lloyd::in_memory(geometry, free.centers, exec)?;
        lloyd.passes.rule.adopt(&labels, &lloyd.centers, exec)?;
        lloyd.passes.update(&mut lloyd.centers);
        Ok(Clusters::new(geometry, lloyd.centers, &labels))
    }

    fn plain_start(&mut self) -> Result<Solution> {
        let Self { kmeans, geometry, allowance, exec, .. } = *self;
        let plain = KMeans { refine: 0.0, ..kmeans.clone() };
        let plan = FitPlan { allowance, ..plain.plan(geometry.data()) };
        let mut lloyd = plan.start(geometry, None, self.generator, exec)?;
        geometry.constrain(&mut lloyd.centers);
        Solution::labelled(geometry, lloyd.centers, exec)
    }

    /// A fit that keeps the limits by itself, unless the rounding of its centres spoils that.
    fn unpriced(&self, found: &Solution) -> Result<Option<Outcome>> {
        let (mut solution, iterations) = (found.clone(), found.iterations);
        if self.is_globe {
            let rounded =
                Solution::labelled(self.geometry, self.rounded(&found.centers), self.exec)?;
            solution = Solution { centers: solution.centers, iterations, ..rounded };
        }
        if !self.rules.quotas.iter().all(|quota| quota.admits(&solution.labels)) {
            return Ok(None);
        }
        solution.report(self.geometry, self.kmeans.max_iter, self.exec);
        let prices = vec![vec![0.0; solution.centers.len()]; self.rules.quotas.len()];
        Ok(Some(Outcome { bound: solution.objective, solution, prices }))
    }

    /// Leaves better centres in the loop, and prices that nearly suit them. At no effort, it finds
    /// only the prices.
    fn search(
        &mut self,
        lloyd: &mut Loop<'r, G>,
        members: Vec<Vec<u32>>,
        effort: f64,
    ) -> Result<()> {
        let Self { kmeans, geometry, rules: Rules { quotas, .. }, exec, .. } = *self;
        let data = geometry.data();
        let strata = Strata::new(members, data, kmeans.column_factors.as_deref(), exec)?;
        let mut stages = Stages::new(data.live_rows(), effort);
        for stride in strata.strides() {
            let sample = strata.draw(data, quotas, stride, self.generator, exec)?;
            let smaller = geometry.over(sample.rows.data()?);
            let mut trial =
                Assignment::new(&smaller, &sample.quotas).into_loop(lloyd.centers.clone());
            trial.passes.search.follow(&lloyd.passes.search);
            if effort > 0.0 {
                stages.search(&mut trial, self.generator, exec)?;
            } else {
                trial.passes.search.label(&trial.centers, exec)?;
            }
            lloyd.passes.search.follow(&trial.passes.search);
            lloyd.centers = trial.centers;
        }
        if effort > 0.0 {
            stages.search(lloyd, self.generator, exec)?;
        }
        Ok(())
    }

    /// Makes the labels whole where loads were split, and fits them to the centres as those are
    /// returned.
    fn finish(&self, mut lloyd: Loop<'r, G>, mut found: Solution<()>) -> Result<Outcome> {
        let Self { geometry, rules, exec, .. } = *self;
        let mut packed = None;
        if let Some(loads) = rules.loads {
            let labels = self.packed(&mut lloyd.passes.search, &lloyd.centers, loads)?.0;
            lloyd.passes.rule.adopt(&labels, &lloyd.centers, exec)?;
            lloyd.passes.update(&mut found.centers);
            packed = Some(labels);
        }
        let (centers, mut search) = (self.rounded(&found.centers), lloyd.passes.search);
        let mut bound = None;
        if let Some(packed) = packed {
            let least = *bound.insert(search.relax(&centers, exec)?.unwrap_or(0.0));
            search.labels = improve(&search, &centers, packed, least, exec)?;
        } else if self.is_globe {
            search.label(&centers, exec)?;
        }
        if self.is_globe || bound.is_some() {
            found.objective = search.cost(&search.labels, &centers, exec)?;
        }
        let prices = Vec::from_iter(search.transports.iter().map(|own| own.prices.clone()));
        if let Some(stated) = &rules.stated {
            let mut split = Assignment::new(geometry, stated);
            for (own, prices) in
                split.transports.iter_mut().zip(rules.sorted_prices(prices.clone()))
            {
                (own.prices, own.reach) = (prices, search.transports[0].reach.clone());
            }
            (split.labels, split.rigour) = (search.labels.clone(), Rigour::Proven);
            bound = split.relax(&centers, exec)?;
        }
        let bound = bound.unwrap_or(found.objective);
        Ok(Outcome { prices, bound, solution: found.with_labels(search.labels) })
    }

    /// Whole labels that keep the capacities, and the bound on their cost.
    fn packed(
        &self,
        search: &mut Assignment<G>,
        centers: &Points,
        loads: &[f64],
    ) -> Result<(Vec<u32>, f64)> {
        let unpacked = || self.rules.quotas[0].unpacked(self.geometry.data(), loads);
        let bound = search.relax(centers, self.exec)?.ok_or_else(unpacked)?;
        Ok((pack(search, centers, self.exec)?.ok_or_else(unpacked)?, bound))
    }

    /// Gives the clusters the numbers of the `earlier` labels, among those with the same limits.
    fn renumbered(&self, mut outcome: Outcome, earlier: &[u32]) -> Result<Outcome> {
        let (data, Outcome { solution, prices, .. }) = (self.geometry.data(), &mut outcome);
        let rows = data.live().map(|row| (earlier[row], solution.labels[row], data.weight(row)));
        let quotas = self.rules.stated.as_ref().unwrap_or(&self.rules.quotas);
        let limits = |at: usize| [0, quotas.len() - 1].map(|own| quotas[own].limits(at));
        if let Some(order) = surviving_order(rows, solution.centers.len(), limits, self.exec)? {
            solution.reorder(&order);
            prices.iter_mut().for_each(|own| *own = order.iter().map(|&at| own[at]).collect());
        }
        Ok(outcome)
    }

    fn rounded(&self, centers: &Points) -> Points {
        if self.is_globe { as_directions(&in_degrees(centers)) } else { centers.clone() }
    }
}
