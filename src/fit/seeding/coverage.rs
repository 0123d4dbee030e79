//! A growing set of centres, and each row's exact cost to the nearest of them.

use rand::RngExt;

use super::{Coverage, Generator};
use crate::exec::{block_rows, cost_work, ranges};
use crate::geometry::{Geometry, RUN, weighted};
use crate::kernel::{Points, memory};
use crate::{Exec, Result};

pub struct ExactCoverage<'g, G> {
    geometry: &'g G,
    /// The rows that are centres.
    pub chosen: Vec<usize>,
    costs: Vec<f64>,
    /// The weighted cost of each run of rows, and the running total at its end.
    masses: Vec<f64>,
    totals: Vec<f64>,
    /// The rows that were last screened as centres, and what [`Geometry::challenge`] marked.
    /// Costs only fall, so the marks stay valid as centres are added.
    candidates: Points,
    candidate_rows: Vec<usize>,
    marks: Vec<u64>,
    block_runs: usize,
}

impl<'g, G: Geometry> ExactCoverage<'g, G> {
    /// Begins with one row, drawn in proportion to its weight.
    pub fn new(geometry: &'g G, generator: &mut Generator, exec: &Exec) -> Result<Self> {
        let data = geometry.data();
        let runs = || ranges(data.rows(), RUN);
        // Few rows of a block are marked, and each block of sparse rows measures the whole centre.
        let least =
            if data.is_sparse() { data.columns() / 8 } else { (1 << 16) / (data.columns() + 16) };
        let block_rows = block_rows(data.rows(), 4 * cost_work(data.row_length())).max(least);
        let mut coverage = Self {
            geometry,
            chosen: Vec::new(),
            costs: memory::zeros(data.rows()),
            masses: runs().map(|run| data.total_weight(run)).collect(),
            totals: Vec::new(),
            candidates: Points::empty(data.columns()),
            candidate_rows: Vec::new(),
            marks: runs().map(|run| u64::MAX >> (RUN - run.len())).collect(),
            block_runs: block_rows.div_ceil(RUN),
        };
        coverage.accumulate();
        coverage.candidate_rows = vec![coverage.draw_one(generator)];
        coverage.candidates = data.select(coverage.candidate_rows.iter().copied());
        coverage.add(0, exec)?;
        Ok(coverage)
    }

    /// A live row, drawn in proportion to its weighted cost, or to its weight if no centre exists.
    fn draw_one(&self, generator: &mut Generator) -> usize {
        let data = self.geometry.data();
        let total = self.totals[self.totals.len() - 1];
        let target = generator.random::<f64>() * total;
        let run = self.totals.partition_point(|&sum| sum <= target && sum < total);
        let mut sum = if run > 0 { self.totals[run - 1] } else { 0.0 };
        let mut chosen = None;
        for row in run * RUN..data.rows().min((run + 1) * RUN) {
            let cost = if self.chosen.is_empty() { 1.0 } else { self.costs[row] };
            let mass = weighted(data.weight(row), cost);
            if mass > 0.0 && (sum <= target || chosen.is_none()) {
                chosen = Some(row);
            }
            sum += mass;
        }
        // With no mass left, every live row is a centre already.
        chosen.or_else(|| data.live().next()).unwrap_or(0)
    }

    /// The first of the live rows with the highest cost.
    pub fn farthest(&self) -> usize {
        let live = self.geometry.data().live();
        live.min_by(|&a, &b| self.costs[b].total_cmp(&self.costs[a])).unwrap_or(0)
    }

    /// The work of one candidate's exact costs: it takes about one cluster's share of the rows.
    fn pass_work(&self) -> usize {
        self.costs.len()
            * (4 + 2 * cost_work(self.geometry.data().row_length()) / (self.chosen.len() + 1))
    }

    fn accumulate(&mut self) {
        let mut sum = 0.0;
        self.totals.clear();
        self.totals.extend(self.masses.iter().map(|mass| {
            sum += mass;
            sum
        }));
    }
}

impl<G: Geometry> Coverage for ExactCoverage<'_, G> {
    const MOST_CANDIDATES: usize = 64;

    fn centers(&self) -> usize {
        self.chosen.len()
    }

    fn cost(&self, row: usize) -> f64 {
        self.costs[row]
    }

    fn draw(&self, count: usize, generator: &mut Generator) -> Vec<usize> {
        (0..count).map(|_| self.draw_one(generator)).collect()
    }

    fn screen(&mut self, rows: Vec<usize>, exec: &Exec) -> Result<()> {
        self.candidate_rows = rows;
        self.candidates = self.geometry.data().select(self.candidate_rows.iter().copied());
        self.marks.resize(self.masses.len() * self.candidates.len(), 0);
        self.geometry.challenge(&self.candidates, &self.costs, &mut self.marks, exec)
    }

    fn gains(&self, candidates: &[usize], exec: &Exec) -> Result<Vec<f64>> {
        let (geometry, data, count) = (self.geometry, self.geometry.data(), self.candidates.len());
        let (all_costs, points, runs) = (&self.costs, &self.candidates, self.block_runs);
        let blocks = self.marks.chunks(runs * count).enumerate();
        let parts = exec.map(candidates.len() * self.pass_work(), blocks, |(block, marks)| {
            let gain = |&candidate: &usize| {
                let mut gain = 0.0;
                let marks = marks[candidate..].iter().step_by(count).copied();
                geometry.marked_costs(
                    block * runs * RUN,
                    marks,
                    &points[candidate],
                    |row, cost| {
                        gain += weighted(data.weight(row), (all_costs[row] - cost).max(0.0));
                    },
                );
                gain
            };
            candidates.iter().map(gain).collect::<Vec<f64>>()
        })?;
        let gain = |index: usize| parts.iter().map(|gains| gains[index]).sum::<f64>();
        Ok((0..candidates.len()).map(gain).collect())
    }

    fn add(&mut self, candidate: usize, exec: &Exec) -> Result<()> {
        let (geometry, data, count) = (self.geometry, self.geometry.data(), self.candidates.len());
        let (is_first, runs, work) = (self.chosen.is_empty(), self.block_runs, self.pass_work());
        let center = &self.candidates[candidate];
        self.chosen.push(self.candidate_rows[candidate]);
        let blocks = self.costs.chunks_mut(runs * RUN).zip(self.masses.chunks_mut(runs));
        let blocks = blocks.zip(self.marks.chunks(runs * count)).enumerate();
        exec.map(work, blocks, |(block, ((costs, masses), marks))| {
            let (first, marks) =
                (block * runs * RUN, marks[candidate..].iter().step_by(count).copied());
            geometry.marked_costs(first, marks.clone(), center, |row, cost| {
                costs[row - first] = if is_first { cost } else { cost.min(costs[row - first]) };
            });
            for (run, (mass, _)) in
                masses.iter_mut().zip(marks).enumerate().filter(|(_, (_, marks))| *marks != 0)
            {
                let costs = &costs[run * RUN..costs.len().min((run + 1) * RUN)];
                *mass = data.weighted_sum(first + run * RUN, costs);
            }
        })?;
        self.accumulate();
        Ok(())
    }
}
