//! Following a plan: starts, the local search, and the last iterations on all rows.

use rand::{Rng, SeedableRng};

use super::KMeans;
use super::plan::FitPlan;
use crate::fit::breathing::{Breathing, Optimum};
use crate::fit::cells::{self, Clusters, Rounds};
use crate::fit::coreset;
use crate::fit::driver::best_of;
use crate::fit::lloyd::{Lloyd, Solution, improves};
use crate::fit::passes::{InMemory, Passes};
use crate::fit::seeding::Generator;
use crate::geometry::{CostFunction, Geometry};
use crate::kernel::Points;
use crate::{Exec, Progress, Result, Subset};

/// The most coresets that follow the first, if it proves to have missed something.
const REDRAWS: usize = 4;
/// All rows may cost this many times what a coreset foretold, by chance alone.
const CHANCE: f64 = 1.03;
/// A coreset is copied, for quicker reading, if it has at most one in this many rows.
const COPIED: usize = 4;

/// Centres to search from, and the iterations of the fit that found them, or 0.
type Known = (Points, usize);

impl FitPlan<'_> {
    pub fn solve(&self, geometry: &impl Geometry, exec: &Exec) -> Result<Solution> {
        let Self { kmeans, allowance, .. } = *self;
        if kmeans.refine == 0.0 {
            let runs = (self.runs, self.iteration_work(self.shape.rows));
            return best_of(runs, kmeans.seed, exec, Solution::beats, |_, generator, exec| {
                self.start(geometry, None, generator, exec)?.finish(self.stop(), exec)
            });
        }
        let plain = kmeans.plain();
        let plain = FitPlan { allowance, ..FitPlan::new(&plain, self.shape) };
        let first = self.converges_first.then(|| plain.solve(geometry, exec)).transpose()?;
        if let Some(first) =
            first.as_ref().filter(|own| own.objective == 0.0 || kmeans.n_clusters == 1)
        {
            return Ok(first.clone());
        }
        let generator = &mut Generator::seed_from_u64(!kmeans.seed);
        let last =
            self.start(geometry, first.as_ref(), generator, exec)?.finish(self.stop(), exec)?;
        Ok(first.filter(|first| !last.beats(first)).unwrap_or(last))
    }

    /// The loop that runs the last iterations, with its first centres.
    pub fn start<'g, G: Geometry>(
        &self,
        geometry: &'g G,
        first: Option<&Solution>,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Lloyd<InMemory<'g, G>>> {
        let known = first.map(|first| (first.centers.clone(), first.iterations));
        let lloyd = match self.coreset {
            None => {
                Lloyd::in_memory(geometry, self.propose(geometry, known, generator, exec)?.0, exec)?
            }
            Some(size) => {
                let coreset = match first {
                    Some(Solution { labels, centers, .. }) => {
                        coreset::draw(geometry, labels, centers, size, generator, exec)?
                    }
                    None => coreset::rough(geometry, self.guides(), size, generator, exec)?,
                };
                let (centers, expected) =
                    self.propose_by(coreset, geometry, known, generator, exec)?;
                let mut lloyd = Lloyd::in_memory(geometry, centers, exec)?;
                self.redraw(&mut lloyd, expected, size, generator, exec)?;
                lloyd
            }
        };
        if exec.is_watched() && self.kmeans.refine == 0.0 {
            exec.show(&lloyd.centers);
            exec.report(Progress::Initialising { share: 1.0 });
        }
        Ok(lloyd)
    }

    /// Labels all rows, which the loop need not repeat. Should they cost much more than the coreset
    /// did, it has missed some groups, and the search goes on with one that favours the costly rows.
    fn redraw(
        &self,
        lloyd: &mut Lloyd<InMemory<impl Geometry>>,
        mut expected: f64,
        size: usize,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<()> {
        let (geometry, mut best) = (lloyd.passes.geometry, None);
        // Centres suit the rows that they were fitted to, by about one part in a cluster's rows.
        let slack = (CHANCE + 4.0 * self.kmeans.n_clusters as f64 / size as f64).log2();
        for _ in 0..REDRAWS {
            lloyd.assign(exec)?;
            let actual =
                geometry.unit().inertia(lloyd.passes.objective(&lloyd.centers, exec)?).log2;
            if let Some((before, centers)) =
                best.take().filter(|(before, _)| actual > before - slack)
            {
                if actual > before {
                    lloyd.centers = centers;
                }
                break;
            }
            if actual <= expected + slack {
                break;
            }
            let (labels, known) = (lloyd.passes.search.labels(), Some((lloyd.centers.clone(), 0)));
            let next = coreset::draw(geometry, labels, &lloyd.centers, size, generator, exec)?;
            let (centers, cost) = self.propose_by(next, geometry, known, generator, exec)?;
            (best, expected) =
                (Some((actual, std::mem::replace(&mut lloyd.centers, centers))), cost);
        }
        Ok(())
    }

    /// Whether the coreset is copied.
    pub fn copies_coreset(&self) -> bool {
        !self.allowance.is_lean && self.coreset.is_some_and(|size| COPIED * size <= self.shape.rows)
    }

    fn propose_by(
        &self,
        coreset: Subset,
        geometry: &impl Geometry,
        known: Option<Known>,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<(Points, f64)> {
        let coreset = if self.copies_coreset() { coreset.gathered(exec)? } else { coreset };
        let smaller = geometry.over(coreset.data()?);
        let (centers, objective) = self.propose(&smaller, known, generator, exec)?;
        Ok((centers, smaller.unit().inertia(objective).log2))
    }

    /// The centres after the search from the best start, or from `known` ones. The objective there
    /// is infinite after neither cells nor breaths.
    fn propose(
        &self,
        geometry: &impl Geometry,
        known: Option<Known>,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<(Points, f64)> {
        let (KMeans { init, n_clusters: clusters, .. }, rows) =
            (self.kmeans, geometry.data().live_rows());
        let (mut known, iterations) = known.unzip();
        let (work, budget, mut objective) = (
            self.iteration_work(rows),
            self.breathing(rows, iterations.unwrap_or(0)),
            f64::INFINITY,
        );
        let initial = |generator: &mut Generator, exec: &Exec| {
            init.centers(geometry, *clusters, generator, exec)
        };
        if self.rounds > 0.0 || (self.has_tree && (known.is_none() || self.breaths == 0.0)) {
            let space = cells::space_of(geometry)?;
            let beats = |one: &Clusters, other: &Clusters| {
                improves(space.total_cost(one), space.total_cost(other))
            };
            let first = match known {
                Some(centers) => cells::clusters_of(geometry, centers, exec)?,
                None => {
                    self.best_start(work, generator, exec, beats, |generator, exec| {
                        match self.has_tree {
                            true => cells::tree::grow(space, *clusters, generator, exec),
                            false => cells::clusters_of(geometry, initial(generator, exec)?, exec),
                        }
                    })?
                }
            };
            let (unit, is_lean) = (geometry.unit(), self.allowance.is_lean);
            let rounds = Rounds { space, unit, clusters: *clusters, is_lean };
            let found = rounds.improve(first, self.rounds, generator, exec)?;
            (known, objective) =
                (Some(cells::centers_of(&found, *clusters)), space.total_cost(&found));
        }
        if self.breaths == 0.0 || (known.is_some() && objective.is_finite() && !budget.allows_any())
        {
            return Ok((known.map_or_else(|| initial(generator, exec), Ok)?, objective));
        }
        let new_search = |exec: &Exec| geometry.search(exec);
        let breathing = Breathing::new(geometry, work, &new_search);
        let beats = |one: &Optimum, other: &Optimum| improves(one.objective, other.objective);
        let first = match known {
            Some(centers) => breathing.start(centers, exec)?,
            None => self.best_start(work, generator, exec, beats, |generator, exec| {
                breathing.start(initial(generator, exec)?, exec)
            })?,
        };
        let best = budget.search(&breathing, first, generator, exec)?;
        Ok((best.centers, best.objective))
    }

    fn best_start<T: Send>(
        &self,
        work: f64,
        generator: &mut Generator,
        exec: &Exec,
        beats: impl Fn(&T, &T) -> bool,
        run: impl Fn(&mut Generator, &Exec) -> Result<T> + Sync,
    ) -> Result<T> {
        // Without a search, each restart is a whole fit.
        if self.kmeans.refine == 0.0 {
            return run(generator, exec);
        }
        best_of((self.runs, work), generator.next_u64(), exec, beats, |_, generator, exec| {
            run(generator, exec)
        })
    }
}
