//! The local search of every method: try a move on the best solution, and keep a better outcome.
//!
//! One rule ends it. The search holds a *credit*, which each trial's work lowers and each gain
//! restores, and it stops when that runs out. Work is counted and never timed, so the result is the
//! same on any machine.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::{Rng, SeedableRng};

use super::lloyd::improves;
use super::seeding::Generator;
use crate::exec::in_order;
use crate::kernel::Points;
use crate::{Exec, Progress, Result};

/// A gain is clear if it restores this share of the credit.
const CLEAR_GAIN: f64 = 0.1;

/// What a method supplies.
pub trait Moves: Sync {
    type State: Send + Sync;

    fn objective(&self, state: &Self::State) -> f64;

    /// The objective in the user's units.
    fn inertia(&self, objective: f64) -> f64;

    /// For an observer that wants them.
    fn centers(&self, _state: &Self::State) -> Option<Points> {
        None
    }

    /// Whether nothing is left to find.
    fn is_final(&self, best: &Self::State) -> bool {
        self.objective(best) == 0.0
    }

    /// The outcome must follow from the arguments alone, as several trials may run at once.
    fn attempt(
        &self,
        best: &Self::State,
        turn: Turn,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Trial<Self::State>>;
}

pub struct Trial<S> {
    /// A solution that is no worse than the best, and is to replace it.
    pub found: Option<S>,
    pub work: f64,
}

/// The trials before this one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Turn {
    pub number: usize,
    /// Those without a clear gain.
    pub misses: usize,
    /// Those since the last clear gain.
    pub idle: usize,
    /// The share of the credit that was used up when the best was last replaced.
    pub used: f64,
}

/// The terms of the stopping rule. Work is in the units of [`Exec::map`].
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// What `patience` and `idle_trials` are multiplied by.
    pub effort: f64,
    /// The work that uses up a full credit.
    pub patience: f64,
    /// However cheap they are, this many trials use it up too.
    pub idle_trials: f64,
    /// The share of the objective whose gain restores a full credit.
    pub full_gain: f64,
    /// The work of a typical trial. None begins unless the credit covers half of that.
    pub trial_work: f64,
    /// The work of one of a trial's steps, which is what threads can share.
    pub step_work: f64,
}

impl Turn {
    fn after_misses(self, count: usize) -> Self {
        Self {
            number: self.number + count,
            misses: self.misses + count,
            idle: self.idle + count,
            ..self
        }
    }
}

impl Budget {
    /// The share of a full credit that a trial of this work takes.
    fn charge(&self, work: f64) -> f64 {
        (work / self.patience).max(self.idle_trials.recip()) / self.effort
    }

    fn allows(&self, credit: f64) -> bool {
        credit > self.trial_work / self.patience / self.effort / 2.0
    }

    /// Whether there will be any trial.
    pub fn allows_any(&self) -> bool {
        self.allows(1.0)
    }

    /// Searches from `best`, and returns the best solution found.
    pub fn search<M: Moves>(
        &self,
        moves: &M,
        mut best: M::State,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<M::State> {
        let (seed, mut turn) = (generator.next_u64(), Turn::default());
        let (mut credit, mut spent) = (1.0, 0.0);
        while self.allows(credit) && !moves.is_final(&best) {
            for Trial { found, work } in self.trials(moves, &best, turn, credit, seed, exec)? {
                let (before, is_replaced) = (moves.objective(&best), found.is_some());
                best = found.unwrap_or(best);
                let objective = moves.objective(&best);
                // Rows that are overwritten during a fit can make this NaN, which is no gain.
                let restored = ((1.0 - objective / before) / self.full_gain).max(0.0);
                credit = (credit - self.charge(work) + restored).min(1.0);
                spent += self.charge(work);
                turn = match restored >= CLEAR_GAIN {
                    true => Turn { number: turn.number + 1, idle: 0, ..turn },
                    false => turn.after_misses(1),
                };
                if is_replaced {
                    turn.used = 1.0 - credit;
                }
                if let Some(centers) = exec.is_watched().then(|| moves.centers(&best)).flatten() {
                    exec.show(&centers);
                }
                exec.report(Progress::Searching {
                    share: spent / (spent + credit.max(0.0)),
                    inertia: moves.inertia(objective),
                    improved: improves(objective, before),
                });
                if is_replaced || !self.allows(credit) {
                    break;
                }
            }
        }
        Ok(best)
    }

    /// The next trials in order, up to one that succeeds or uses up the credit, and perhaps beyond.
    ///
    /// Most trials fail and leave `best` as it is. So spare threads run the following ones at once,
    /// as they would be after such failures.
    fn trials<M: Moves>(
        &self,
        moves: &M,
        best: &M::State,
        turn: Turn,
        credit: f64,
        seed: u64,
        exec: &Exec,
    ) -> Result<Vec<Trial<M::State>>> {
        let attempt = |ahead: usize, exec: &Exec| {
            let turn = turn.after_misses(ahead);
            let generator = &mut Generator::seed_from_u64(seed ^ turn.number as u64);
            moves.attempt(best, turn, generator, exec)
        };
        let jobs = exec.jobs_for(self.step_work);
        if jobs == 1 {
            return Ok(vec![attempt(0, &exec.quiet())?]);
        }
        let (next, left) = (AtomicUsize::new(0), Mutex::new(credit));
        let left = || left.lock().expect("no panic under the lock");
        let work = self.trial_work * credit / self.charge(self.trial_work) / jobs as f64;
        let done = exec.map_jobs(&vec![work as usize; jobs], |_, exec| {
            let mut done = Vec::new();
            while self.allows(*left()) {
                let ahead = next.fetch_add(1, Ordering::Relaxed);
                let trial = attempt(ahead, exec)?;
                *left() -= if trial.found.is_some() { 1.0 } else { self.charge(trial.work) };
                done.push((ahead, trial));
            }
            Ok(done)
        })?;
        Ok(in_order(done.into_iter().flatten().collect()))
    }
}
