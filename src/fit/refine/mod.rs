//! Local search beyond the first optimum. It knows a method only as a [`Geometry`].

mod breathing;
mod budget;
mod merge;

use self::breathing::Breathing;
use self::budget::{Budget, iteration_work};
use super::lloyd::{Lloyd, Solution, Stop};
use crate::fit::coreset;
use crate::fit::seeding::Generator;
use crate::geometry::Geometry;
use crate::kernel::Points;
use crate::{Exec, Init, Result};

/// With iterations of more work than this, the search does not wait for a first optimum on all
/// rows.
const LARGE_ITERATION: f64 = 3e8;
/// Up to this many columns, iterations skip so much of their nominal work that it always does.
const FEW_COLUMNS: usize = 4;
const CORESET_ROWS: usize = 1 << 15;
const CORESET_ROWS_PER_CLUSTER: usize = 192;
/// Bounds make the last iterations cheap, so a refined fit runs this many beyond its tolerance.
const GRACE_ITERATIONS: usize = 20;

/// The best centres on a coreset, and the best of those that differ from them.
type Finalists = (Points, Option<Points>);

pub struct Refinement<'r, G> {
    pub geometry: &'r G,
    pub clusters: usize,
    /// A multiple of the default amount of work.
    pub effort: f64,
    pub generator: &'r mut Generator,
    pub exec: &'r Exec<'r>,
}

impl<'r, G: Geometry> Refinement<'r, G> {
    /// Seeds, searches, and ends with iterations on every row.
    pub fn run(mut self, init: &Init, stop: Stop) -> Result<Solution> {
        let data = self.geometry.data();
        let hurried = iteration_work(data, self.clusters) > LARGE_ITERATION
            && data.columns() > FEW_COLUMNS
            && !matches!(init, Init::Centers(_));
        let last_stop = Stop { grace_iterations: GRACE_ITERATIONS, ..stop };
        if hurried {
            self.search_at_once(init)?.finish(last_stop, self.exec)
        } else {
            self.search_beyond_optimum(init, stop, last_stop)
        }
    }

    /// Converges on all rows first, and never returns anything worse than that.
    fn search_beyond_optimum(
        &mut self,
        init: &Init,
        stop: Stop,
        last_stop: Stop,
    ) -> Result<Solution> {
        let Self { geometry, clusters, exec, .. } = *self;
        let mut lloyd =
            Lloyd::new(geometry, init.centers(geometry, clusters, self.generator, exec)?, exec)?;
        let first = lloyd.converge(stop, exec)?;
        if first.objective == 0.0 || clusters == 1 {
            return Ok(first);
        }
        if let Some(rows) = self.coreset_rows() {
            let coreset =
                coreset::draw(geometry, &first.labels, &first.centers, rows, self.generator, exec)?;
            let finalists =
                self.search_from(&geometry.over(coreset.data()?), first.centers.clone())?;
            play_off(&mut lloyd, finalists, exec)?;
        } else {
            self.search(&mut lloyd)?;
        }
        let last = lloyd.finish(last_stop, exec)?;
        Ok(if last.beats(&first) { last } else { first })
    }

    /// Searches from the start itself, on a coreset if that is much smaller than the data.
    fn search_at_once(&mut self, init: &Init) -> Result<Lloyd<'r, G>> {
        let Self { geometry, clusters, exec, .. } = *self;
        let Some(rows) = self.coreset_rows() else {
            let start = init.centers(geometry, clusters, self.generator, exec)?;
            let mut lloyd = Lloyd::new(geometry, start, exec)?;
            self.search(&mut lloyd)?;
            return Ok(lloyd);
        };
        let finalists = {
            let coreset = coreset::rough(geometry, clusters, rows, self.generator, exec)?;
            let smaller = geometry.over(coreset.data()?);
            let start = init.centers(&smaller, clusters, self.generator, exec)?;
            self.search_from(&smaller, start)?
        };
        let mut lloyd = Lloyd::new(geometry, finalists.0.clone(), exec)?;
        play_off(&mut lloyd, finalists, exec)?;
        Ok(lloyd)
    }

    /// The size of a coreset, if one would be much smaller than the data.
    fn coreset_rows(&self) -> Option<usize> {
        let size = coreset_size(self.clusters, self.effort);
        (size <= self.geometry.data().live_rows() / 4).then_some(size)
    }

    fn search_from(&mut self, geometry: &impl Geometry, start: Points) -> Result<Finalists> {
        let mut lloyd = Lloyd::new(geometry, start, self.exec)?;
        let runner_up = self.search(&mut lloyd)?;
        Ok((lloyd.centers, runner_up))
    }

    fn search(&mut self, lloyd: &mut Lloyd<impl Geometry>) -> Result<Option<Points>> {
        let data = lloyd.geometry().data();
        // A small coreset's iterations are cheap beside those on all rows, so it gets more.
        let reduction = self.geometry.data().live_rows() as f64 / data.live_rows() as f64;
        let effort = self.effort * (reduction / 8.0).sqrt().clamp(1.0, 4.0);
        let budget = Budget::new(lloyd.geometry(), self.clusters, effort);
        Breathing { lloyd, budget, generator: self.generator, exec: self.exec }.run()
    }
}

/// The rows of a coreset on which to search.
pub fn coreset_size(clusters: usize, effort: f64) -> usize {
    let size = CORESET_ROWS.max(CORESET_ROWS_PER_CLUSTER * clusters);
    (size as f64 * effort.max(1.0).sqrt()) as usize
}

/// Leaves in the loop whichever finalist does better in an iteration on all rows. A coreset cannot
/// be trusted to rank optima that differ by a thousandth.
fn play_off(
    lloyd: &mut Lloyd<impl Geometry>,
    (best, runner_up): Finalists,
    exec: &Exec,
) -> Result<()> {
    let Some(runner_up) = runner_up else {
        lloyd.centers = best;
        return Ok(());
    };
    lloyd.centers = runner_up;
    let to_beat = lloyd.iteration(exec)?.objective;
    let runner_up = std::mem::replace(&mut lloyd.centers, best);
    if lloyd.iteration(exec)?.objective > to_beat {
        lloyd.centers = runner_up;
    }
    Ok(())
}
