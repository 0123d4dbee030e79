//! The moves for any distance: add centres where the error is largest, iterate, merge the pairs that
//! cost least, and iterate again. One such cycle is a *breath*, after Fritzke, "Breathing k-means"
//! (2020).

use std::sync::Mutex;

use rand::RngExt;

use super::cells;
use super::lloyd::{Lloyd, improves};
use super::local_search::{Moves, Trial, Turn};
use super::passes::InMemory;
use super::seeding::Generator;
use super::split_merge::{SPLIT_POWER, draw_clusters, merge_down, merges_of, suspects};
use crate::exec::cost_work;
use crate::geometry::{CenterRule, Geometry, Search};
use crate::kernel::Points;
use crate::{Exec, Result};

/// The first breaths move this share of the centres.
const FIRST_DEPTH: f64 = 0.4;
/// Each breath without a clear gain multiplies that share by this.
const SHRINK: f64 = 0.7;
/// Once they have shrunk, breaths move up to this many centres.
const SHALLOW: u32 = 5;
/// This share of the shallow breaths are random swaps.
const SWAPS: f64 = 0.4;
/// A mending breath moves this many centres.
const MENDED: usize = 4;
/// Before the merges, iterations end at a gain of this share of a cluster for each centre moved.
const ROUGH_GAIN: f64 = 0.03;
/// After the merges, they end at this share.
const FINE_GAIN: f64 = 0.005;
/// The search ends once the cheapest merge costs this many times the costliest cluster. Evenly
/// spread rows reach a ratio of about 3, so more means well-separated clusters with a centre each.
/// That is for squared distances; for a power q, the ratio is (q + 1) / 3 times as much.
const SEPARATED: f64 = 5.0;
/// Hartigan's moves gain about one row's share of a cluster, so larger clusters go without.
const POLISHED_ROWS: f64 = 100.0;
/// Beyond this many rows in a cluster, they are tried only ever closer to the best objective.
const HOPEFUL_ROWS: f64 = 14.0;
/// They cost about this many iterations.
const POLISH_ITERATIONS: f64 = 24.0;
/// Merging costs as much as this many passes over the pairs of centres.
const MERGING_PASSES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Breath {
    /// Halves costly clusters. Any centres may merge afterwards.
    Split,
    /// Halves the [`suspects`].
    Mend,
    /// Puts centres on rows of almost any cluster, and merges only old ones: a random swap
    /// (Fränti, 2018). It reaches what splits cannot, such as an outlier or a rotated boundary.
    Swap,
    /// A swap to the row farthest from its centre. Unless costs are squared, draws seldom find it.
    Farthest,
}

impl Breath {
    fn halves(self) -> bool {
        matches!(self, Self::Split | Self::Mend)
    }
}

/// A clustering at a local optimum.
pub struct Optimum<'g> {
    pub centers: Points,
    pub objective: f64,
    labels: Vec<u32>,
    /// Each trial goes on from a copy, and so reads only the rows that move.
    rule: Box<dyn CenterRule + 'g>,
    costs: Vec<f64>,
    weights: Vec<f64>,
    is_separated: bool,
}

/// Makes the search that labels the rows in each iteration.
pub type NewSearch<'n, 'g> = &'n (dyn Fn(&Exec) -> Result<Box<dyn Search + 'g>> + Sync);

pub struct Breathing<'n, 'g, G> {
    geometry: &'g G,
    iteration_work: f64,
    new_search: NewSearch<'n, 'g>,
    /// Those of finished trials. Labels do not depend on a search's past, so any trial may take one.
    spare_searches: Mutex<Vec<Box<dyn Search + 'g>>>,
}

/// A loop, and the iterations that it has run.
struct Descent<'g, G> {
    lloyd: Lloyd<InMemory<'g, G>>,
    iterations: f64,
}

impl<'n, 'g, G: Geometry> Breathing<'n, 'g, G> {
    pub fn new(geometry: &'g G, iteration_work: f64, new_search: NewSearch<'n, 'g>) -> Self {
        Self { geometry, iteration_work, new_search, spare_searches: Mutex::default() }
    }

    /// The optimum that iterations reach from these centres.
    pub fn start(&self, centers: Points, exec: &Exec) -> Result<Optimum<'g>> {
        let share = depth(centers.len(), 0) / centers.len() as f64;
        let mut descent = self.begin(centers, self.geometry.center_rule(), exec)?;
        let objective = descent.settle(FINE_GAIN * share, f64::INFINITY, exec)?;
        let found = descent.optimum(objective, exec);
        self.spares().push(descent.lloyd.passes.search);
        found
    }

    fn spares(&self) -> impl std::ops::DerefMut<Target = Vec<Box<dyn Search + 'g>>> {
        self.spare_searches.lock().expect("no panic under the lock")
    }

    fn begin(
        &self,
        centers: Points,
        rule: Box<dyn CenterRule + 'g>,
        exec: &Exec,
    ) -> Result<Descent<'g, G>> {
        let spare = self.spares().pop();
        let search = spare.map_or_else(|| (self.new_search)(exec), Ok)?;
        let lloyd = Lloyd::new(InMemory { geometry: self.geometry, search, rule }, centers);
        Ok(Descent { lloyd, iterations: 0.0 })
    }

    /// The kind of breath, and the centres that it moves.
    fn choose(&self, clusters: usize, turn: Turn, generator: &mut Generator) -> (Breath, usize) {
        let depth = depth(clusters, turn.misses) as usize;
        if turn.number == 0 && self.geometry.degree() < 2.0 {
            (Breath::Farthest, 1)
        } else if turn.idle == 1 || (turn.idle == 0 && depth < 2) {
            (Breath::Mend, MENDED.min(clusters))
        } else if depth >= 2 {
            (Breath::Split, depth)
        } else {
            let breath = if generator.random_bool(SWAPS) { Breath::Swap } else { Breath::Split };
            // A swap needs an old centre left to merge into.
            (breath, (generator.random_range(1..=SHALLOW) as usize).min(clusters - 1))
        }
    }

    /// The best centres, and about `count` more.
    fn inhale(
        &self,
        best: &Optimum,
        (breath, count): (Breath, usize),
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Points> {
        let (data, mut centers) = (self.geometry.data(), best.centers.clone());
        let chosen = match breath {
            Breath::Mend => suspects(&best.costs, &best.weights, count),
            Breath::Split => draw_clusters(&best.costs, count, SPLIT_POWER, generator),
            Breath::Swap => draw_clusters(&best.costs, count, 0.5, generator),
            Breath::Farthest => {
                let costs = self.geometry.row_costs(&best.labels, &centers, exec)?;
                let farthest = data.live().min_by(|&a, &b| costs[b].total_cmp(&costs[a]));
                centers.push(&data.row(farthest.unwrap_or(0)));
                return Ok(centers);
            }
        };
        let live = (data.live_rows() < data.rows()).then(|| Vec::from_iter(data.live()));
        let live_row = |at: usize| live.as_ref().map_or(at, |live| live[at]);
        for cluster in chosen {
            // Rows are tried until one is a member, which takes k tries for a cluster of mean size.
            let is_member =
                |&row: &usize| best.labels[row] as usize == cluster && data.weight(row) > 0.0;
            let mut draw = |count: usize| generator.random_range(0..count as u32) as usize;
            let mut tries = (0..8 * best.costs.len()).map(|_| live_row(draw(data.live_rows())));
            let member = tries.find(is_member).unwrap_or_else(|| {
                let members = Vec::from_iter((0..data.rows()).filter(is_member));
                members[draw(members.len())]
            });
            let mut added = data.row(member);
            if breath.halves() {
                // In many dimensions a centre on a row would win that row alone, whereas two
                // either side of the old one halve the cluster.
                for (added, old) in added.iter_mut().zip(&mut centers[cluster]) {
                    let step = 0.1 * (*added - *old);
                    (*added, *old) = (*old + step, *old - step);
                }
            }
            centers.push(&added);
        }
        Ok(centers)
    }
}

/// The centres that a deep breath moves, after this many misses.
fn depth(clusters: usize, misses: usize) -> f64 {
    (FIRST_DEPTH * clusters as f64).max(2.0) * SHRINK.powi(misses.min(100) as i32)
}

impl<'g, G: Geometry> Moves for Breathing<'_, 'g, G> {
    type State = Optimum<'g>;

    fn objective(&self, state: &Optimum) -> f64 {
        state.objective
    }

    fn inertia(&self, objective: f64) -> f64 {
        self.geometry.unit().inertia(objective).value
    }

    fn centers(&self, state: &Optimum) -> Option<Points> {
        Some(state.centers.clone())
    }

    fn is_final(&self, best: &Optimum) -> bool {
        best.is_separated || best.objective == 0.0
    }

    fn attempt(
        &self,
        best: &Optimum<'g>,
        turn: Turn,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Trial<Optimum<'g>>> {
        let clusters = best.centers.len();
        let (breath, count) = self.choose(clusters, turn, generator);
        let centers = self.inhale(best, (breath, count), generator, exec)?;
        let mut descent = self.begin(centers, best.rule.fork(), exec)?;
        descent.descend(ROUGH_GAIN * count as f64 / clusters as f64, f64::INFINITY, exec)?;
        let mergeable = if breath.halves() { descent.lloyd.centers.len() } else { clusters };
        let weights = descent.weights(mergeable);
        merge_down(self.geometry, &mut descent.lloyd.centers, weights, clusters, exec)?;
        let share = depth(clusters, turn.misses).max(1.0) / clusters as f64;
        let objective = descent.settle(FINE_GAIN * share, best.objective, exec)?;
        let found = improves(objective, best.objective).then(|| descent.optimum(objective, exec));
        self.spares().push(descent.lloyd.passes.search);
        let merging = clusters * clusters * cost_work(best.centers.columns()) * MERGING_PASSES / 2;
        let work = descent.iterations * self.iteration_work + merging as f64;
        Ok(Trial { found: found.transpose()?, work })
    }
}

impl<'g, G: Geometry> Descent<'g, G> {
    fn descend(&mut self, least_gain: f64, rival: f64, exec: &Exec) -> Result<f64> {
        self.lloyd.descend(least_gain, rival, || self.iterations += 1.0, exec)
    }

    /// Descends, and applies Hartigan's moves if they could take the objective below `rival`.
    fn settle(&mut self, least_gain: f64, rival: f64, exec: &Exec) -> Result<f64> {
        let objective = self.descend(least_gain, rival, exec)?;
        let Lloyd { passes, centers, .. } = &mut self.lloyd;
        let size = passes.geometry.data().live_rows() as f64 / centers.len() as f64;
        let repeats_rival = !improves(objective, rival) && !improves(rival, objective);
        let is_hopeless = objective > rival * (1.0 + (HOPEFUL_ROWS / size).min(1.0).powi(2) / size);
        match passes.geometry.mean_space() {
            Some(space) if size <= POLISHED_ROWS && !repeats_rival && !is_hopeless => {
                cells::polish(space, passes.search.labels(), centers, exec)?;
                self.iterations += POLISH_ITERATIONS;
                Ok(self.lloyd.iterate(exec)?.objective)
            }
            _ => Ok(objective),
        }
    }

    fn weights(&self, clusters: usize) -> Vec<f64> {
        (0..clusters).map(|cluster| self.lloyd.passes.rule.weight(cluster)).collect()
    }

    fn optimum(&self, objective: f64, exec: &Exec) -> Result<Optimum<'g>> {
        let (InMemory { geometry, search, rule }, centers) =
            (&self.lloyd.passes, self.lloyd.centers.clone());
        let (costs, weights) = (
            Vec::from_iter((0..centers.len()).map(|at| rule.cost(at))),
            self.weights(centers.len()),
        );
        let largest = costs.iter().copied().fold(0.0, f64::max);
        let limit = SEPARATED * largest * ((geometry.degree() + 1.0) / 3.0);
        let is_separated = (1..centers.len()).all(|freed| {
            exec.check_interrupt().is_ok()
                && merges_of(freed, *geometry, &centers, &weights).all(|merge| merge.price >= limit)
        });
        let labels = search.labels().to_vec();
        exec.check_interrupt()?;
        Ok(Optimum { centers, objective, labels, rule: rule.fork(), costs, weights, is_separated })
    }
}
