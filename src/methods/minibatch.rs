//! Mini-batch k-means (Sculley, "Web-scale k-means clustering", 2010): each centre is the running
//! mean of the rows that it has won.

use rand::{RngExt, SeedableRng};

use super::kmeans::{Fit, KMeans, Model};
use crate::exec::table_bytes;
use crate::fit::coreset::{self, Sizing};
use crate::fit::driver::{Step, check_limits, repeat};
use crate::fit::lloyd::{Lloyd, Solution, relative_shift};
use crate::fit::passes::{InMemory, Passes};
use crate::fit::repair::assign_and_repair;
use crate::fit::seeding::Generator;
use crate::geometry::{Geometry, Planning, with_geometry};
use crate::kernel::{Points, shift_exponent};
use crate::{Dataset, Error, Exec, Init, Progress, Result};

/// The initial centres are fitted to a coreset of this size, or of three batches.
const INIT_CORESET: Sizing = Sizing { least: 3072, per_cluster: 24 };
/// The centres that guide the drawing of that coreset, and the most iterations on it.
const GUIDES: usize = 8;
const INIT_ITERATIONS: usize = 10;
/// That fit's local search gets less than the full effort beyond this rows x clusters x columns.
const INIT_WORK: f64 = 4e6;
/// A centre that has never won a row is moved once the stream has had this many rows a centre.
/// Reassignments are as far apart.
const ROWS_BEFORE_REPAIR: usize = 10;

/// The parameters of a mini-batch fit.
#[derive(Debug, Clone, PartialEq)]
pub struct MiniBatch {
    /// `init`, `n_init` and `refine` give the initial centres, `max_iter` counts passes over the
    /// data, and `tol` applies to each batch. The metric is Euclidean or the cosine.
    pub kmeans: KMeans,
    /// The rows in a batch.
    pub batch_size: usize,
    /// A fit ends after this many batches in a row that leave the smoothed inertia no lower.
    pub max_no_improvement: Option<usize>,
    /// About how many rows the initial centres are fitted to, if not the usual number.
    pub init_size: Option<usize>,
    /// Now and then, a centre that has won less than this share of the most is moved to a random row.
    pub reassignment_ratio: f64,
    /// If not, a fit has no labels, and its inertia is an estimate from the last batches.
    pub compute_labels: bool,
}

/// What the centres have learned from so far.
#[derive(Debug, Clone, PartialEq)]
pub struct History {
    /// The weight of the rows that each centre has won.
    pub weights: Vec<f64>,
    /// The rows in all batches.
    pub rows: usize,
    /// The batches.
    pub steps: usize,
}

struct Learner {
    centers: Points,
    history: History,
}

impl MiniBatch {
    /// The default parameters beside these.
    pub fn new(kmeans: KMeans) -> Self {
        let (max_no_improvement, init_size) = (Some(10), None);
        Self {
            kmeans,
            batch_size: 1024,
            max_no_improvement,
            init_size,
            reassignment_ratio: 0.0,
            compute_labels: true,
        }
    }

    /// Learns from random batches, and then labels every row.
    pub fn fit(&self, data: &Dataset, exec: &Exec) -> Result<(Fit, History)> {
        let known = self.kmeans.check(data)?;
        self.check()?;
        let batch = table_bytes(self.batch_size.min(data.rows()), data.row_length() + 4, 16);
        let allowance =
            self.kmeans.affordable(data, batch + self.coreset_bytes(data), exec)?.allowance;
        with_geometry!(self.kmeans.spec(data, known.as_ref()), exec, geometry => {
            if let Some(found) = self.kmeans.by_direction(&geometry, exec)? {
                let mut history = History::new(self.kmeans.n_clusters);
                history.credit(data, &found.labels, 1.0)?;
                (history.rows, history.steps) = (data.live_rows(), 1);
                return Ok((self.kmeans.outcome(&geometry, found, exec)?, history));
            }
            let learner = self.initialise(&geometry, known.clone(), exec)?;
            let (Learner { centers, history }, objective) = self.learn(learner, &geometry, exec)?;
            let iterations = history.rows.div_ceil(data.live_rows()).min(self.kmeans.max_iter);
            if !self.compute_labels {
                let found = Solution { centers, labels: Vec::new(), objective, iterations, occupied: history.occupied() };
                return Ok((self.kmeans.outcome(&geometry, found, exec)?, history));
            }
            let geometry = geometry.accelerated(self.kmeans.n_clusters, allowance);
            let found = Solution { iterations, ..Lloyd::in_memory(&geometry, centers, exec)?.label(exec)? };
            Ok((self.kmeans.outcome(&geometry, found, exec)?, history))
        })
    }

    /// Learns from one batch of a stream, after what came `before`, and labels that batch.
    pub fn partial_fit(
        &self,
        data: &Dataset,
        before: Option<(&Model, History)>,
        exec: &Exec,
    ) -> Result<(Fit, History)> {
        self.check()?;
        let known = match &before {
            Some((model, _)) => model.spec(data)?.known.cloned(),
            None if matches!(self.kmeans.init, Init::Centers(_)) => {
                self.kmeans.check_shape(usize::MAX, data.columns())?
            }
            None => self.kmeans.check(data)?,
        };
        let clusters = self.kmeans.n_clusters;
        if let Some((model, history)) = &before
            && [model.centers.len(), history.weights.len()] != [clusters; 2]
        {
            let (name, value) = ("n_clusters", clusters.to_string());
            return Err(Error::Parameter {
                name,
                value,
                rule: "the number that the stream began with",
            });
        }
        self.kmeans.affordable(data, self.coreset_bytes(data), exec)?;
        with_geometry!(self.kmeans.spec(data, known.as_ref()), exec, geometry => {
            let mut learner = self.initialise(&geometry, known.clone(), exec)?;
            learner.history = before.map_or(History::new(clusters), |(_, history)| history);
            let mean_cost = self.step(&mut learner, &geometry, 1.0, exec)?;
            let Learner { centers, history } = learner;
            let (objective, occupied) = (mean_cost * data.total_weight(0..data.rows()), history.occupied());
            let found = match self.compute_labels {
                true => Solution { occupied, ..Solution::labelled(&geometry, centers, exec)? },
                false => Solution { centers, labels: Vec::new(), objective, iterations: 1, occupied },
            };
            Ok((self.kmeans.outcome(&geometry, found, exec)?, history))
        })
    }

    fn check(&self) -> Result<()> {
        let counts = [("batch_size", self.batch_size), ("init_size", self.init_size.unwrap_or(1))];
        check_limits(&counts, &[("reassignment_ratio", self.reassignment_ratio)])?;
        let rule = "'euclidean' or 'cosine', whose centres are running means, or use KMeans";
        self.kmeans.metric.require_means(rule)
    }

    /// The rows to which the initial centres are fitted, if not all.
    fn coreset_size(&self, data: &Dataset) -> Option<usize> {
        let least = self.batch_size.saturating_mul(3).max(INIT_CORESET.least);
        let asked = self.init_size.map(|least| Sizing { least, per_cluster: 0 });
        asked
            .unwrap_or(Sizing { least, ..INIT_CORESET })
            .size(data.live_rows(), self.kmeans.n_clusters)
    }

    fn coreset_bytes(&self, data: &Dataset) -> f64 {
        table_bytes(self.coreset_size(data).unwrap_or(0), data.row_length() + 8, 16)
    }

    /// The known centres, or else a short fit to a coreset, whose rows enter the history.
    fn initialise(
        &self,
        geometry: &impl Geometry,
        known: Option<Points>,
        exec: &Exec,
    ) -> Result<Learner> {
        let (data, clusters) = (geometry.data(), self.kmeans.n_clusters);
        let mut history = History::new(clusters);
        if let Some(mut centers) = known {
            geometry.constrain(&mut centers);
            return Ok(Learner { centers, history });
        }
        let generator = &mut Generator::seed_from_u64(!self.kmeans.seed);
        let draw = |size| {
            coreset::rough(geometry, clusters.min(GUIDES), size, generator, exec)?.gathered(exec)
        };
        let coreset = self.coreset_size(data).map(draw).transpose()?;
        let sample = coreset.as_ref().map_or(Ok(*data), |coreset| coreset.data())?;
        let work =
            (clusters * (sample.live_rows() * data.row_length() + 100 * data.columns())) as f64;
        let refine = self.kmeans.refine * (INIT_WORK / work).min(1.0);
        let kmeans = KMeans { refine, max_iter: INIT_ITERATIONS, tol: 1e-4, ..self.kmeans.clone() };
        let smaller = geometry.over(sample).accelerated(clusters, kmeans.algorithm.into());
        let Solution { centers, labels, .. } = kmeans.solve(&smaller, exec)?;
        history.credit(&sample, &labels, sample.live_rows() as f64 / data.live_rows() as f64)?;
        Ok(Learner { centers, history })
    }

    /// Also returns an estimate of the objective.
    fn learn(
        &self,
        mut learner: Learner,
        geometry: &impl Geometry,
        exec: &Exec,
    ) -> Result<(Learner, f64)> {
        let (data, generator) = (geometry.data(), &mut Generator::seed_from_u64(self.kmeans.seed));
        let (rows, size) = (data.live_rows(), self.batch_size.min(data.live_rows()));
        let draws = Draws::new(data);
        let total = shift_exponent(data.total_weight(0..data.rows()), -data.unit_exponent());
        let mut trend = SmoothedCost::new((2.0 * size as f64 / (rows + 1) as f64).min(1.0));
        let steps = self.kmeans.max_iter.saturating_mul(rows) / size;
        let (iterations, converged) = repeat(steps, exec, || {
            let before = (self.kmeans.tol > 0.0).then(|| learner.centers.clone());
            let (mean_cost, moved) = if size == rows {
                (self.step(&mut learner, geometry, 1.0, exec)?, rows)
            } else {
                let drawn = Vec::from_iter((0..size).map(|_| draws.next(generator)));
                let batch = data.unweighted().subset(&drawn)?;
                (
                    self.step(
                        &mut learner,
                        &geometry.over(batch.data()?),
                        total / rows as f64,
                        exec,
                    )?,
                    size,
                )
            };
            let is_within_tolerance = before.is_some_and(|before| {
                relative_shift(geometry, data.row_length(), &before, &learner.centers, mean_cost)
                    <= self.kmeans.tol
            });
            let stalled = trend.idle_after(mean_cost)
                >= self.max_no_improvement.unwrap_or(usize::MAX)
                && trend.batches > 1;
            let inertia = geometry.unit().inertia(mean_cost * draws.total).value;
            exec.show(&learner.centers);
            Ok(Step { moved: Some(moved), inertia, is_last: is_within_tolerance || stalled })
        })?;
        let inertia = geometry.unit().inertia(trend.smoothed * draws.total).value;
        exec.report(Progress::Finished { iterations, converged, inertia });
        Ok((learner, trend.smoothed * draws.total))
    }

    /// [`Learner::step`], and a reassignment whenever the batches have had enough rows for one.
    fn step(
        &self,
        learner: &mut Learner,
        batch: &impl Geometry,
        worth: f64,
        exec: &Exec,
    ) -> Result<f64> {
        let (period, before) = (ROWS_BEFORE_REPAIR * learner.centers.len(), learner.history.rows);
        let mean_cost = learner.step(batch, worth, exec)?;
        if self.reassignment_ratio > 0.0 && learner.history.rows / period > before / period {
            let seed = self.kmeans.seed.wrapping_add(learner.history.steps as u64);
            learner.reassign(
                batch,
                self.reassignment_ratio,
                &mut Generator::seed_from_u64(seed),
                exec,
            )?;
        }
        Ok(mean_cost)
    }
}

impl History {
    fn new(clusters: usize) -> Self {
        Self { weights: vec![0.0; clusters], rows: 0, steps: 0 }
    }

    fn occupied(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight != 0.0).count()
    }

    /// Counts labelled rows as won, each with this share of its weight.
    fn credit(&mut self, data: &Dataset, labels: &[u32], share: f64) -> Result<()> {
        labels.iter().enumerate().try_for_each(|(row, &label)| {
            self.add(
                label as usize,
                share * shift_exponent(data.weight(row), -data.unit_exponent()),
            )
        })
    }

    fn add(&mut self, cluster: usize, weight: f64) -> Result<()> {
        self.weights[cluster] += weight;
        if self.weights[cluster].is_finite() { Ok(()) } else { Err(Error::WeightOverflow) }
    }
}

impl Learner {
    /// Learns from a batch whose weights count `worth` times. Returns a row's mean cost before.
    fn step(&mut self, batch: &impl Geometry, worth: f64, exec: &Exec) -> Result<f64> {
        let Self { centers, history } = self;
        let (mut passes, data) = (InMemory::new(batch, exec)?, batch.data());
        history.rows += data.live_rows();
        history.steps += 1;
        let may_repair = history.rows >= ROWS_BEFORE_REPAIR * centers.len();
        let may_move = |cluster: usize| may_repair && history.weights[cluster] == 0.0;
        assign_and_repair(&mut passes, centers, may_move, exec)?;
        let (cost, mut means) = (passes.objective(centers, exec)?, centers.clone());
        passes.update(&mut means);
        for (cluster, (center, mean)) in centers.iter_mut().zip(means.iter()).enumerate() {
            let won = worth * shift_exponent(passes.weight(cluster), -data.unit_exponent());
            let earlier = history.weights[cluster];
            history.add(cluster, won)?;
            if won > 0.0 {
                let kept = earlier / (earlier + won);
                center.iter_mut().zip(mean).for_each(|(x, mean)| *x = mean + kept * (*x - mean));
            }
        }
        batch.constrain(centers);
        Ok(cost / data.total_weight(0..data.rows()))
    }

    /// Moves the centres that have won too little to random rows, but no more than half a batch of
    /// them. Each starts with the least weight of the others, so that it is not moved again at once.
    fn reassign(
        &mut self,
        batch: &impl Geometry,
        ratio: f64,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<()> {
        let weights = &mut self.history.weights;
        let mut order = Vec::from_iter(0..weights.len());
        order.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        let least = ratio * weights[order[order.len() - 1]];
        let count = order
            .partition_point(|&at| weights[at] < least)
            .min(batch.data().live_rows() / 2)
            .min(order.len() - 1);
        if count > 0 {
            let (rows, weight) =
                (Init::Random.centers(batch, count, generator, exec)?, weights[order[count]]);
            for (&cluster, row) in order.iter().zip(rows.iter()) {
                self.centers[cluster].copy_from_slice(row);
                weights[cluster] = weight;
            }
        }
        Ok(())
    }
}

/// Draws rows in proportion to their weight.
struct Draws {
    /// The running totals of the weights; none if all are 1.
    ends: Vec<f64>,
    total: f64,
}

impl Draws {
    fn new(data: &Dataset) -> Self {
        let (mut ends, mut total) = (Vec::new(), 0.0);
        for row in 0..data.rows() {
            total += data.weight(row);
            ends.extend(data.is_weighted().then_some(total));
        }
        Self { ends, total }
    }

    fn next(&self, generator: &mut Generator) -> usize {
        let point = (generator.random::<f64>() * self.total).min(self.total.next_down());
        if self.ends.is_empty() {
            point as usize
        } else {
            self.ends.partition_point(|&end| end <= point)
        }
    }
}

/// An exponentially weighted mean of the batches' costs.
struct SmoothedCost {
    rate: f64,
    smoothed: f64,
    lowest: f64,
    idle: usize,
    batches: usize,
}

impl SmoothedCost {
    fn new(rate: f64) -> Self {
        Self { rate, smoothed: 0.0, lowest: f64::INFINITY, idle: 0, batches: 0 }
    }

    /// The batches since the mean was last at its lowest.
    fn idle_after(&mut self, cost: f64) -> usize {
        self.batches += 1;
        // The first batch's cost is that of the initial centres, which may be far off.
        let rate = if self.batches <= 2 { 1.0 } else { self.rate };
        self.smoothed += rate * (cost - self.smoothed);
        self.idle = if self.smoothed < self.lowest { 0 } else { self.idle + 1 };
        self.lowest = if self.batches > 1 { self.lowest.min(self.smoothed) } else { f64::INFINITY };
        self.idle
    }
}
