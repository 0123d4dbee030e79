//! Whether the rows thin out between clusters: between some two, or between all neighbours.
//!
//! For a pair of clusters, a tube runs along the line through their means, and its rows are counted
//! in three equal stretches: about each mean, and halfway. A tube is convex, so under any
//! log-concave density, such as a Gaussian or uniform noise in a box, the middle stretch expects at
//! least as many rows as the emptier end (Prékopa's theorem). That needs the tube's rows of every
//! cluster: the two alone narrow towards their border, and feign a valley.
//!
//! A column of a few levels has a valley between any two. Its values are therefore blurred by one
//! step, which makes independent ratings or answers such noise too.

use std::ops::Range;

use rand::{RngExt, SeedableRng};

use super::Partition;
use super::means::Means;
use crate::exec::ranges;
use crate::fit::seeding::Generator;
use crate::kernel::norm::Norm;
use crate::objects::Vectors;
use crate::{Exec, Result};

const SIGNIFICANCE: f64 = 0.05;
/// The tube holds this share of the two clusters' rows, as judged by this many of each.
const TUBE_SHARE: f64 = 0.9;
const TUBE_SAMPLE: usize = 500;
/// Half the length of a stretch, where the means lie 1 apart.
const REACH: f64 = 0.2;
/// A valley is a gap if it holds at most this share of the emptier end's rows. Between two equal
/// Gaussians that takes 4.7 standard deviations.
const GAP_DEPTH: f64 = 0.25;
/// A column is blurred if a sample of this many rows has fewer levels, with several rows to each.
const LEVEL_SAMPLE: usize = 2048;
const LEVELS: usize = 32;
const ROWS_PER_LEVEL: usize = 4;

/// The distances from blurred rows to the means.
struct Blur<'b> {
    space: &'b Vectors<'b>,
    means: &'b Means,
    /// One for each column, or none if all would be 0.
    steps: Vec<f64>,
}

impl<'b> Blur<'b> {
    fn new(space: &'b Vectors<'b>, means: &'b Means, exec: &Exec) -> Result<Self> {
        let data = space.data();
        let (sample, columns) =
            (data.spaced(LEVEL_SAMPLE), if data.is_sparse() { 0 } else { data.columns() });
        let most = LEVELS.min(sample.len() / ROWS_PER_LEVEL + 1);
        let mut steps = exec.map(columns * LEVELS * 1000, 0..columns, |column| {
            let levels = data.levels(sample.iter().copied(), column, most);
            if levels.count().is_some_and(|count| count < most) { levels.step() } else { 0.0 }
        })?;
        if steps.iter().all(|&step| step == 0.0) {
            steps.clear();
        }
        Ok(Self { space, means, steps })
    }

    fn to_means(&self, row: usize, clusters: Range<usize>, out: &mut [f64]) {
        if self.steps.is_empty() {
            return self.space.to_means(row, self.means, clusters, out);
        }
        let (mut point, mut generator) =
            (self.space.data().row(row), Generator::seed_from_u64(row as u64));
        point
            .iter_mut()
            .zip(&self.steps)
            .for_each(|(x, step)| *x += step * (generator.random::<f64>() - 0.5));
        for (cluster, out) in clusters.zip(out) {
            *out = self.space.distance(Norm::Two, &point, &self.means.origins[cluster]);
        }
    }
}

/// Two clusters, and the distance between their means.
type Pair = ([usize; 2], f64);

/// A tube's rows halfway, and about the mean that has fewer.
struct Valley {
    middle: u32,
    end: u32,
}

impl Valley {
    fn p_value(&self) -> f64 {
        at_most_this_many_heads(self.middle, self.end)
    }

    fn is_gap(&self) -> bool {
        f64::from(self.middle) <= GAP_DEPTH * f64::from(self.end) && self.p_value() <= SIGNIFICANCE
    }
}

struct Tube {
    ends: [usize; 2],
    sizes: [f64; 2],
    /// The distance between the means: the unit of all that follows.
    length: f64,
    squared_radius: f64,
}

impl Vectors<'_> {
    /// Whether rows thin out between some two clusters, by more than chance would explain.
    pub fn has_valley(&self, partition: &Partition, exec: &Exec) -> Result<bool> {
        Ok(self.valley_p_value(partition, exec)? <= SIGNIFICANCE)
    }

    /// At most the chance of a valley as deep as the deepest between these clusters, were there no
    /// clusters. The means and the geometry are Euclidean, whatever the metric.
    pub fn valley_p_value(&self, partition: &Partition, exec: &Exec) -> Result<f64> {
        let means = Means::new(self, Norm::Two, partition, exec)?;
        let clusters = partition.clusters();
        let nearest = exec.map(clusters * clusters * self.distance_work(), 0..clusters, |one| {
            let separations = self
                .separations(Norm::Two, &means, one)
                .enumerate()
                .filter(|&(_, separation)| separation > 0.0);
            let (other, separation) = separations.min_by(|a, b| a.1.total_cmp(&b.1))?;
            Some(([one.min(other), one.max(other)], separation))
        })?;
        let mut pairs = Vec::from_iter(nearest.into_iter().flatten());
        pairs.sort_by_key(|&(ends, _)| ends);
        pairs.dedup_by_key(|&mut (ends, _)| ends);
        let valleys = self.valleys(&pairs, partition, &means, exec)?;
        let least = valleys.iter().map(Valley::p_value).fold(1.0, f64::min);
        Ok((least * pairs.len().max(1) as f64).min(1.0))
    }

    /// For each cluster, whether a gap parts it from each of its neighbours. Two clusters are
    /// neighbours if no other mean is nearer to the point halfway between theirs (Gabriel and
    /// Sokal, 1969). The work grows with the cube of the number of clusters.
    pub fn stand_apart(&self, partition: &Partition, exec: &Exec) -> Result<Vec<bool>> {
        let (means, clusters) =
            (Means::new(self, Norm::Two, partition, exec)?, partition.clusters());
        let lengths = exec.map(clusters * clusters * self.distance_work(), 0..clusters, |one| {
            Vec::from_iter(self.separations(Norm::Two, &means, one))
        })?;
        let (mut pairs, mut is_apart) = (Vec::new(), vec![true; clusters]);
        for (one, other) in (0..clusters).flat_map(|other| (0..other).map(move |one| (one, other)))
        {
            let length = lengths[one][other];
            // The margin keeps the two themselves out, and both diagonals of a square in.
            let lies_between = |(a, b): (&f64, &f64)| a.hypot(*b) < length * (1.0 - 1e-9);
            if length == 0.0 {
                (is_apart[one], is_apart[other]) = (false, false);
            } else if !lengths[one].iter().zip(&lengths[other]).any(lies_between) {
                pairs.push(([one, other], length));
            }
        }
        for ((ends, _), valley) in pairs.iter().zip(self.valleys(&pairs, partition, &means, exec)?)
        {
            ends.iter().for_each(|&end| is_apart[end] &= valley.is_gap());
        }
        Ok(is_apart)
    }

    fn valleys(
        &self,
        pairs: &[Pair],
        partition: &Partition,
        means: &Means,
        exec: &Exec,
    ) -> Result<Vec<Valley>> {
        let blur = Blur::new(self, means, exec)?;
        let tubes = self.tubes(pairs, partition, &blur, exec)?;
        let (rows, clusters) = (partition.rows(), partition.clusters());
        let blocks = ranges(rows, self.block_rows(clusters));
        let counts = exec.map(rows * clusters * self.distance_work(), blocks, |block| {
            let mut distances = vec![0.0; clusters];
            let mut counts = vec![[0_u32; 3]; tubes.len()];
            for row in block {
                blur.to_means(row, 0..clusters, &mut distances);
                for (tube, counts) in tubes.iter().zip(&mut counts) {
                    let to_ends = tube.ends.map(|end| distances[end]);
                    let (along, away) = tube.locate(to_ends, partition.cluster_of(row));
                    for (count, middle) in counts.iter_mut().zip([0.0, 0.5, 1.0]) {
                        let inside = away <= tube.squared_radius && (along - middle).abs() <= REACH;
                        *count += u32::from(inside);
                    }
                }
            }
            counts
        })?;
        let valleys = (0..tubes.len()).map(|tube| {
            let count =
                |stretch: usize| counts.iter().map(|block| block[tube][stretch]).sum::<u32>();
            Valley { middle: count(1), end: count(0).min(count(2)) }
        });
        Ok(valleys.collect())
    }

    fn tubes(
        &self,
        pairs: &[Pair],
        partition: &Partition,
        blur: &Blur,
        exec: &Exec,
    ) -> Result<Vec<Tube>> {
        let work = pairs.len() * 4 * TUBE_SAMPLE * self.distance_work();
        exec.map(work, pairs.iter(), |&(ends, length)| {
            let sizes = ends.map(|end| partition.members(end).len() as f64);
            let tube = Tube { ends, sizes, length, squared_radius: 0.0 };
            let (mut to_ends, mut aways) = ([0.0; 2], Vec::new());
            for end in ends {
                let members = partition.members(end);
                for &row in members.iter().step_by(members.len().div_ceil(TUBE_SAMPLE)) {
                    for (end, distance) in ends.into_iter().zip(to_ends.chunks_mut(1)) {
                        blur.to_means(row as usize, end..end + 1, distance);
                    }
                    aways.push(tube.locate(to_ends, end).1);
                }
            }
            let rank = (TUBE_SHARE * aways.len() as f64) as usize;
            // The surplus takes in all of a line's rows, which differ from it by rounding alone.
            let squared_radius = *aways.select_nth_unstable_by(rank, f64::total_cmp).1 + 1e-9;
            Tube { squared_radius, ..tube }
        })
    }
}

impl Tube {
    /// A row's place along the line, from 0 at one mean to 1 at the other, and its squared distance
    /// from it. A row is left out of its own mean, which with many columns it pulls towards itself.
    fn locate(&self, to_ends: [f64; 2], cluster: usize) -> (f64, f64) {
        let side = usize::from(cluster == self.ends[1]);
        let [near, far] = [side, 1 - side].map(|end| (to_ends[end] / self.length).powi(2));
        // With w from the near mean to the row and e to the far mean: w·w is `near`, and e·e is 1.
        let product = (near + 1.0 - far) / 2.0;
        // Leaving the row out moves the near mean by -pull·w.
        let is_member = cluster == self.ends[side] && self.sizes[side] > 1.0;
        let pull = if is_member { (self.sizes[side] - 1.0).recip() } else { 0.0 };
        let line = 1.0 + pull * (2.0 * product + pull * near);
        let along = (1.0 + pull) * (product + pull * near) / line;
        let away = (1.0 + pull).powi(2) * near - along * along * line;
        (if side == 0 { along } else { 1.0 - along }, away.max(0.0))
    }
}

/// The chance that `heads + tails` fair coins show at most `heads` heads; 1 if that is not few.
fn at_most_this_many_heads(heads: u32, tails: u32) -> f64 {
    if heads >= tails {
        return 1.0;
    }
    let coins = f64::from(heads) + f64::from(tails);
    let odds = |count: u32| f64::from(count) / (coins + 1.0 - f64::from(count));
    let exactly = -coins * 2_f64.ln() - (1..=heads).map(|count| odds(count).ln()).sum::<f64>();
    let fewer = (1..=heads).fold(1.0, |sum, count| 1.0 + sum * odds(count));
    exactly.exp() * fewer
}
