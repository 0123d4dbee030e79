//! The initialisations that spread centres out: greedy k-means++ and farthest-first. Both return
//! the rows that they chose.

use rand::RngExt;

use super::Generator;
use super::coverage::ExactCoverage;
use crate::geometry::Geometry;
use crate::{Exec, Progress, Result};

/// A growing set of centres, and each row's cost to the nearest of them.
pub trait Coverage {
    /// The most rows that are screened at once.
    const MOST_CANDIDATES: usize;

    fn centers(&self) -> usize;

    fn cost(&self, row: usize) -> f64;

    /// Rows drawn independently, in proportion to their weighted cost.
    fn draw(&self, count: usize, generator: &mut Generator) -> Vec<usize>;

    /// Makes these rows the candidates, in one pass over the data.
    fn screen(&mut self, rows: Vec<usize>, exec: &Exec) -> Result<()>;

    /// How much each of these candidates would lower the objective.
    fn gains(&self, candidates: &[usize], exec: &Exec) -> Result<Vec<f64>>;

    /// Makes one of the candidates a centre.
    fn add(&mut self, candidate: usize, exec: &Exec) -> Result<()>;
}

/// Greedy k-means++ by exact costs. Each centre is the best of `trials` rows, by default 2 + ln k.
pub fn greedy(
    geometry: &impl Geometry,
    clusters: usize,
    trials: Option<usize>,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Vec<usize>> {
    let trials = trials.unwrap_or(2 + (clusters as f64).ln() as usize);
    let mut coverage = ExactCoverage::new(geometry, generator, exec)?;
    greedy_on(&mut coverage, clusters, trials, generator, exec).map(|()| coverage.chosen)
}

/// Adds centres to a first one. The trials of several are drawn and screened in one batch.
///
/// A row drawn before the last few centres were added is kept with the probability of its cost
/// now over its cost then. This is rejection sampling: the rows kept have exactly the distribution
/// of fresh draws, and the data is read several times less often.
pub fn greedy_on<C: Coverage>(
    coverage: &mut C,
    clusters: usize,
    trials: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<()> {
    // Each row drawn, with its cost at the time; and the positions of those kept for this centre.
    let mut batch: Vec<(usize, f64)> = Vec::new();
    let mut kept: Vec<usize> = Vec::new();
    let mut next = 0;
    while coverage.centers() < clusters {
        if kept.len() == trials {
            let gains = coverage.gains(&kept, exec)?;
            let best = (0..trials).min_by(|&a, &b| gains[b].total_cmp(&gains[a]));
            coverage.add(kept[best.unwrap_or(0)], exec)?;
            kept.clear();
        } else if let Some(&(row, then)) = batch.get(next) {
            let now = coverage.cost(row);
            // A cost is NaN if another thread has changed the input; refusing it would never end.
            if now == then || now.is_nan() || generator.random::<f64>() * then < now {
                kept.push(next);
            }
            next += 1;
        } else {
            let mut rows: Vec<usize> = kept.drain(..).map(|at| batch[at].0).collect();
            let size = batch_size(coverage.centers(), clusters, trials);
            let size = size.min(C::MOST_CANDIDATES.max(trials));
            rows.extend(coverage.draw(size - rows.len(), generator));
            batch = rows.iter().map(|&row| (row, coverage.cost(row))).collect();
            coverage.screen(rows, exec)?;
            exec.report(Progress::Initialising {
                share: coverage.centers() as f64 / clusters as f64,
            });
            next = 0;
        }
    }
    Ok(())
}

/// Early centres change the costs so much that few draws for later ones would be kept.
fn batch_size(chosen: usize, clusters: usize, trials: usize) -> usize {
    let size = trials * (chosen / 3).clamp(1, clusters - chosen);
    if size < 16 { size } else { size.next_multiple_of(16) }
}

pub fn farthest(
    geometry: &impl Geometry,
    clusters: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Vec<usize>> {
    let mut coverage = ExactCoverage::new(geometry, generator, exec)?;
    while coverage.centers() < clusters {
        coverage.screen(vec![coverage.farthest()], exec)?;
        coverage.add(0, exec)?;
    }
    Ok(coverage.chosen)
}

/// Positions drawn independently, in proportion to their masses. With no mass, each is 0.
pub fn draw_by_mass(
    masses: impl Iterator<Item = f64>,
    count: usize,
    generator: &mut Generator,
) -> Vec<usize> {
    let mut total = 0.0;
    let totals = Vec::from_iter(masses.map(|mass| {
        total += mass;
        total
    }));
    let find = |target: f64| totals.partition_point(|&sum| sum <= target && sum < total);
    (0..count).map(|_| find(generator.random::<f64>() * total)).collect()
}
