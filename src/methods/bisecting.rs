//! Bisecting k-means (Steinbach, Karypis and Kumar, "A comparison of document clustering
//! techniques", 2000): Lloyd's loop with two centres, on one cluster's rows at a time.

use ndarray::Array2;
use rand::{Rng, RngExt, SeedableRng};

use super::kmeans::{Fit, KMeans};
use crate::data::check_values;
use crate::exec::table_bytes;
use crate::fit::driver::{TYPICAL_ITERATIONS, best_of};
use crate::fit::iteration_work;
use crate::fit::lloyd::{Lloyd, Solution, Stop, improves};
use crate::fit::seeding::Generator;
use crate::geometry::{Allowance, CostFunction, Geometry, Planning, with_geometry};
use crate::kernel::Points;
use crate::{Dataset, Error, Exec, Init, Progress, Result};

/// A split also ends once it gains under this many times the tolerance. Its border is provisional
/// anyway, as the rows are labelled again at the end.
const LEAST_GAIN: f64 = 10.0;
/// With [`Init::Auto`], a split of over four times this many rows starts from that of a sample.
const SAMPLE_ROWS: usize = 256;
/// A row is a stray if it costs this many times the mean. Samples and early stops miss such rows.
const STRAY_COST: f64 = 32.0;
/// A fit is made again, with no early stop, if strays have this share of its cost.
const STRAY_SHARE: f64 = 0.03;
/// Within a split of that second fit, a stray costs this many times the mean.
const SPLIT_STRAY_COST: f64 = 8.0;
/// The split gets a second start if its strays have this share of its cost.
const SPLIT_STRAY_SHARE: f64 = 0.1;
/// A row's index in a leaf, in its parts and in the subset that is being split.
const ROW_BYTES: usize = 64;
/// The kernels work on panels of this many centres, so two cost as much.
const PANEL_CENTERS: usize = 16;

/// The parameters of a bisecting fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Bisecting {
    /// `init`, `n_init`, `max_iter`, `tol` and `algorithm` apply to each split, and `refine` to
    /// none. The metric is Euclidean or the cosine.
    pub kmeans: KMeans,
    /// Whether the cluster with most rows is split next, and not that with the highest inertia.
    pub by_size: bool,
}

/// Gives the two initial centres for a split of these rows.
pub type Starter<'s> = &'s dyn Fn(&[usize]) -> Result<Array2<f64>>;

struct Leaf {
    rows: Vec<usize>,
    center: Vec<f64>,
    cost: f64,
    /// It follows from the parent's, so it does not matter when a leaf is split.
    seed: u64,
    iterations: usize,
    /// Its parts, once they are known. There is one if its rows cannot be told apart.
    parts: Vec<Leaf>,
}

impl Bisecting {
    /// Splits clusters until there are enough, and gives each row the nearest of their centres.
    /// With a `starter`, `init` is not used.
    pub fn fit(&self, data: &Dataset, starter: Option<Starter>, exec: &Exec) -> Result<Fit> {
        let kmeans = &self.kmeans;
        if matches!(kmeans.init, Init::Centers(_)) {
            let (value, rule) = ("an array".into(), "the name of a method or a function");
            return Err(Error::Parameter { name: "init", value, rule });
        }
        kmeans.check(data)?;
        kmeans.metric.require_means("'euclidean' or 'cosine'")?;
        let allowance =
            kmeans.affordable(data, table_bytes(data.rows(), 1, ROW_BYTES), exec)?.allowance;
        with_geometry!(kmeans.spec(data, None), exec, geometry => {
            if let Some(found) = kmeans.by_direction(&geometry, exec)? {
                return kmeans.outcome(&geometry, found, exec);
            }
            let splitter = Splitter { kmeans, geometry: &geometry, allowance, minds_strays: false };
            let mut found = self.solve(&splitter, starter, exec)?;
            if kmeans.tol > 0.0 && shows_strays(&geometry, &found, exec)? {
                let other = self.solve(&Splitter { minds_strays: true, ..splitter }, starter, exec)?;
                found = if other.beats(&found) { other } else { found };
            }
            found.report(&geometry, kmeans.max_iter, exec);
            kmeans.outcome(&geometry, found, exec)
        })
    }

    fn solve(
        &self,
        splitter: &Splitter<impl Geometry>,
        starter: Option<Starter>,
        exec: &Exec,
    ) -> Result<Solution> {
        let (leaves, geometry) = (self.leaves(splitter, starter, exec)?, splitter.geometry);
        // With too few distinct rows, the spare centres are duplicates, which lose every tie.
        let mut centers = Points::empty(geometry.data().columns());
        leaves
            .iter()
            .cycle()
            .take(self.kmeans.n_clusters)
            .for_each(|own| centers.push(&own.center));
        let iterations = leaves.iter().map(|leaf| leaf.iterations).max().unwrap_or(1);
        Ok(Solution { iterations, ..Lloyd::in_memory(geometry, centers, exec)?.label(exec)? })
    }

    fn leaves(
        &self,
        splitter: &Splitter<impl Geometry>,
        starter: Option<Starter>,
        exec: &Exec,
    ) -> Result<Vec<Leaf>> {
        let (data, count) = (splitter.geometry.data(), self.kmeans.n_clusters);
        let rows = Vec::from_iter(data.live());
        let mut leaves = splitter.root(rows, exec)?;
        while leaves.len() < count {
            exec.report(Progress::Initialising { share: (leaves.len() as f64).log(count as f64) });
            let score = |leaf: &Leaf| if self.by_size { leaf.rows.len() as f64 } else { leaf.cost };
            let open = (0..leaves.len())
                .filter(|&at| leaves[at].cost > 0.0 && leaves[at].parts.len() != 1);
            let by_score = |&a: &usize, &b: &usize| score(&leaves[b]).total_cmp(&score(&leaves[a]));
            let Some(next) = open.clone().min_by(by_score) else { break };
            if let Some(starter) = starter.filter(|_| leaves[next].parts.is_empty()) {
                let rows = &leaves[next].rows;
                let starts =
                    (0..self.kmeans.n_init).map(|_| checked(&starter(rows)?, data.columns()));
                let starts = starts.collect::<Result<Vec<_>>>()?;
                leaves[next].parts = splitter.parts(&leaves[next], Some(&starts), exec)?;
            } else if leaves[next].parts.is_empty() {
                // Those that will most likely be split too go on side by side.
                let mut due = Vec::from_iter(open);
                due.sort_by(by_score);
                due.truncate((count - leaves.len()).div_ceil(2));
                due.retain(|&at| leaves[at].parts.is_empty());
                let work = |&at: &usize| {
                    TYPICAL_ITERATIONS
                        * leaves[at].rows.len()
                        * PANEL_CENTERS
                        * (data.row_length() + 4)
                };
                let found = exec.map_jobs(&Vec::from_iter(due.iter().map(work)), |job, exec| {
                    splitter.parts(&leaves[due[job]], None, exec)
                })?;
                due.into_iter().zip(found).for_each(|(at, parts)| leaves[at].parts = parts);
            } else {
                let parts = std::mem::take(&mut leaves[next].parts);
                leaves.splice(next..=next, parts);
            }
        }
        Ok(leaves)
    }
}

fn checked(start: &Array2<f64>, columns: usize) -> Result<Points> {
    if start.dim() != (2, columns) {
        return Err(Error::InitShape { found: start.dim(), expected: (2, columns) });
    }
    let centers = Points::from(start);
    check_values(centers.as_slice(), 0, columns, "init").map(|_| centers)
}

/// Whether a fit has rows that cost very much, or a tiny cluster of rows that would elsewhere.
fn shows_strays(geometry: &impl Geometry, found: &Solution, exec: &Exec) -> Result<bool> {
    let (data, mut sizes) = (geometry.data(), vec![0.0_f64; found.centers.len()]);
    data.live().for_each(|row| sizes[found.labels[row] as usize] += 1.0);
    let least = data.live_rows() as f64 / (STRAY_COST * sizes.len() as f64);
    let largest = (0..sizes.len()).max_by(|&a, &b| sizes[a].total_cmp(&sizes[b])).unwrap_or(0);
    let far = STRAY_COST * found.objective / data.total_weight(0..data.rows());
    let is_far = |at: usize| geometry.cost(&found.centers[at], &found.centers[largest]) > far;
    if (0..sizes.len()).any(|at| 0.0 < sizes[at] && sizes[at] < least && is_far(at)) {
        return Ok(true);
    }
    let costs = geometry.row_costs(&found.labels, &found.centers, exec)?;
    Ok(costliest_stray(data, &costs, STRAY_COST, STRAY_SHARE).is_some())
}

/// The costliest row, if those that cost `factor` times the mean have this `share` of the cost.
fn costliest_stray(data: &Dataset, costs: &[f64], factor: f64, share: f64) -> Option<usize> {
    let (total, cost) = (data.weighted_sum(0, costs), |row: usize| data.weight(row) * costs[row]);
    // A row may stand out by its distance, or by its weight.
    let [far, heavy] = [data.total_weight(0..data.rows()), data.live_rows() as f64]
        .map(|count| factor * total / count);
    let strays = (0..costs.len()).filter(|&row| costs[row] > far || cost(row) > heavy);
    let is_worth_it = strays.clone().map(cost).sum::<f64>() > share * total;
    is_worth_it.then(|| strays.max_by(|&a, &b| cost(a).total_cmp(&cost(b))))?
}

struct Splitter<'s, G> {
    kmeans: &'s KMeans,
    geometry: &'s G,
    allowance: Allowance,
    minds_strays: bool,
}

impl<G: Geometry> Splitter<'_, G> {
    fn sampled_start(
        &self,
        rows: &[usize],
        stop: Stop,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Points> {
        let drawn =
            (0..SAMPLE_ROWS).map(|_| rows[generator.random_range(0..rows.len() as u32) as usize]);
        let sample = self.geometry.data().subset(&Vec::from_iter(drawn))?;
        let geometry = self.geometry.over(sample.data()?);
        let mut lloyd =
            Lloyd::in_memory(&geometry, Init::Auto.centers(&geometry, 2, generator, exec)?, exec)?;
        lloyd.iterate_until(stop, exec)?;
        Ok(lloyd.centers)
    }

    /// The one leaf of all these rows.
    fn root(&self, rows: Vec<usize>, exec: &Exec) -> Result<Vec<Leaf>> {
        let first = [self.geometry.data().select([rows[0]])];
        let (center, seed) = (Vec::new(), self.kmeans.seed);
        let all =
            Leaf { rows, center, cost: f64::INFINITY, seed, iterations: 0, parts: Vec::new() };
        self.parts(&all, Some(&first), exec)
    }

    /// The best parts of a leaf, from each of `starts` or else from two drawn centres.
    fn parts(&self, leaf: &Leaf, starts: Option<&[Points]>, exec: &Exec) -> Result<Vec<Leaf>> {
        let (kmeans, rows) = (self.kmeans, &leaf.rows);
        let subset = self.geometry.data().subset(rows)?;
        let geometry = self.geometry.over(subset.data()?).accelerated(2, self.allowance);
        let least_gain = if self.minds_strays { 0.0 } else { LEAST_GAIN * kmeans.tol };
        let stop = Stop { least_gain, ..kmeans.stop() };
        let runs = (starts.map_or(kmeans.n_init, <[_]>::len), iteration_work(geometry.data(), 2));
        // A subset has its own unit of weight.
        let unit = (geometry.unit().0 - self.geometry.unit().0).exp2();
        let beats = |one: &Split, other: &Split| improves(one.cost(), other.cost());
        let exec = &exec.quiet();
        let mut best = best_of(runs, leaf.seed, exec, beats, |run, generator, exec| {
            let centers = match starts {
                Some(starts) => starts[run].clone(),
                None if kmeans.init == Init::Auto && rows.len() > 4 * SAMPLE_ROWS => {
                    self.sampled_start(rows, stop, generator, exec)?
                }
                None => kmeans.init.centers(&geometry, 2, generator, exec)?,
            };
            Split::new(&geometry, centers, stop, Generator::from_rng(generator), exec)
        })?;
        if self.minds_strays
            && leaf.cost < f64::INFINITY
            && let Some(row) = best.far_row(&geometry, leaf.cost / unit, exec)?
        {
            let mut centers = geometry.data().select([row]);
            centers.push(&leaf.center);
            let rival = Split::new(&geometry, centers, stop, best.seeds.clone(), exec)?;
            best = if beats(&rival, &best) { rival } else { best };
        }
        let Split { centers, labels, costs, iterations, mut seeds } = best;
        let mut members = vec![Vec::new(); centers.len()];
        rows.iter().zip(labels).for_each(|(&row, label)| members[label as usize].push(row));
        let parts = members.into_iter().enumerate().filter(|(_, rows)| !rows.is_empty());
        let part = |(at, rows): (usize, _)| {
            let (center, cost, seed) = (centers[at].to_vec(), unit * costs[at], seeds.next_u64());
            Leaf { rows, center, cost, seed, iterations, parts: Vec::new() }
        };
        Ok(parts.map(part).collect())
    }
}

/// The outcome of iterating on one leaf's rows.
struct Split {
    centers: Points,
    labels: Vec<u32>,
    costs: Vec<f64>,
    iterations: usize,
    /// For the parts.
    seeds: Generator,
}

impl Split {
    fn new(
        geometry: &impl Geometry,
        centers: Points,
        stop: Stop,
        seeds: Generator,
        exec: &Exec,
    ) -> Result<Self> {
        let mut lloyd = Lloyd::in_memory(geometry, centers, exec)?;
        let iterations = lloyd.iterate_until(stop, exec)?.iterations;
        let costs = (0..lloyd.centers.len()).map(|at| lloyd.passes.rule.cost(at)).collect();
        let (centers, labels) = (lloyd.centers, lloyd.passes.search.into_labels());
        Ok(Self { centers, labels, costs, iterations, seeds })
    }

    fn cost(&self) -> f64 {
        self.costs.iter().sum()
    }

    /// The costliest row, if strays have much of the cost, or more than this split gains on `unsplit`.
    fn far_row(
        &self,
        geometry: &impl Geometry,
        unsplit: f64,
        exec: &Exec,
    ) -> Result<Option<usize>> {
        let costs = geometry.row_costs(&self.labels, &self.centers, exec)?;
        let share = SPLIT_STRAY_SHARE.min(unsplit / self.cost() - 1.0);
        Ok(costliest_stray(geometry.data(), &costs, SPLIT_STRAY_COST, share))
    }
}
