//! k-medoids without the matrix of all objects.
//!
//! Swaps on a weighted sample place the medoids. Iterations on all objects then let each cluster
//! try the members near its medoid: first against a few of its members, and the best against all.

use rand::SeedableRng;

use super::state::draw;
use super::{KMedoids, Live, Method, Start, full, nearest};
use crate::fit::coreset;
use crate::fit::driver::{Step, repeat};
use crate::fit::seeding::Generator;
use crate::objects::{Dissimilarity, each_column};
use crate::{Exec, Result};

const SAMPLE: usize = 4096;
const SAMPLE_PER_CLUSTER: usize = 8;
/// The centres that guide the drawing of the sample.
const GUIDES: usize = 32;
const CANDIDATES: usize = 48;
const JUDGES: usize = 512;
const FINALISTS: usize = 4;
/// Iterations end when one gains less than this share of the loss.
const TOLERANCE: f64 = 2e-4;

/// Returns the medoids, and the iterations on all objects.
pub fn solve(
    settings: &KMedoids,
    objects: &dyn Dissimilarity,
    live: &Live,
    exec: &Exec,
) -> Result<(Vec<u32>, usize)> {
    let size = SAMPLE.max(SAMPLE_PER_CLUSTER * settings.n_clusters);
    let swaps = KMedoids { method: Method::FasterPam, ..settings.clone() };
    if live.ids.len() <= size {
        return full::solve(&swaps, objects, live, exec);
    }
    let mut medoids = match &settings.init {
        Start::Indices(indices) if settings.refine == 0.0 => indices.clone(),
        _ => full::solve(&swaps, objects, &sample(settings, objects, live, size, exec)?, exec)?.0,
    };
    let mut before = f64::INFINITY;
    let (iterations, _) = repeat(settings.max_iter, exec, || {
        let (labels, mut distances) = nearest(objects, &live.ids, &medoids, exec)?;
        let loss = live.loss(&distances);
        let mut members = vec![Vec::new(); medoids.len()];
        labels.iter().enumerate().for_each(|(at, &label)| members[label as usize].push(at));
        let work = |members: &Vec<usize>| {
            CANDIDATES * objects.work(JUDGES) + FINALISTS * objects.work(members.len())
        };
        let found = exec.map_jobs(&Vec::from_iter(members.iter().map(work)), |cluster, exec| {
            better(objects, live, &members[cluster], &distances, exec)
        })?;
        let old = medoids.clone();
        medoids
            .iter_mut()
            .zip(found)
            .for_each(|(medoid, found)| *medoid = found.unwrap_or(*medoid));
        for cluster in (0..medoids.len()).filter(|&cluster| members[cluster].is_empty()) {
            let farthest =
                (0..distances.len()).min_by(|&a, &b| distances[b].total_cmp(&distances[a]));
            if let Some(at) = farthest.filter(|&at| distances[at] > 0.0) {
                medoids[cluster] = live.ids[at];
                cover(objects, live, live.ids[at], &mut distances, exec)?;
            }
        }
        let moved = medoids.iter().zip(old).filter(|&(new, old)| *new != old).count();
        let is_settled = std::mem::replace(&mut before, loss) - loss <= TOLERANCE * loss;
        Ok(Step { moved, inertia: loss * live.largest, is_last: moved == 0 || is_settled })
    })?;
    Ok((medoids, iterations))
}

/// Lowers the distances of the objects that are nearer to `medoid`, and returns their positions.
fn cover(
    objects: &dyn Dissimilarity,
    live: &Live,
    medoid: u32,
    least: &mut [f64],
    exec: &Exec,
) -> Result<Vec<usize>> {
    let mut won = Vec::new();
    each_column(objects, &live.ids, &[medoid], exec, |_, distances| {
        won.extend((0..least.len()).filter(|&at| distances[at] < least[at]));
        won.iter().for_each(|&at| least[at] = distances[at]);
    })?;
    Ok(won)
}

/// About `size` objects, far ones and any known medoids among them, weighted to stand for all.
fn sample(
    settings: &KMedoids,
    objects: &dyn Dissimilarity,
    live: &Live,
    size: usize,
    exec: &Exec,
) -> Result<Live> {
    let generator = &mut Generator::seed_from_u64(!settings.seed);
    let (mut labels, mut distances) =
        (vec![0; live.ids.len()], vec![f64::INFINITY; live.ids.len()]);
    let guides = settings.n_clusters.min(GUIDES);
    for guide in 0..guides {
        let masses = live
            .weights
            .iter()
            .zip(&distances)
            .map(|(weight, at)| if guide == 0 { *weight } else { weight * at });
        let medoid = live.ids[draw(masses, generator)];
        cover(objects, live, medoid, &mut distances, exec)?
            .into_iter()
            .for_each(|at| labels[at] = guide as u32);
    }
    let mut expected =
        coreset::importance(|at| live.weights[at], &labels, &distances, guides, size);
    if let Start::Indices(indices) = &settings.init {
        indices.iter().for_each(|index| expected[live.ids.partition_point(|id| id < index)] = 1.0);
    }
    let drawn = coreset::stratified(expected.into_iter(), generator).into_iter();
    let (ids, weights) =
        drawn.map(|(at, copies)| (live.ids[at], live.weights[at] * copies)).unzip();
    Ok(Live { ids, weights, largest: live.largest })
}

/// A member with a smaller summed distance from the others than their medoid, if one is found.
fn better(
    objects: &dyn Dissimilarity,
    live: &Live,
    members: &[usize],
    distances: &[f64],
    exec: &Exec,
) -> Result<Option<u32>> {
    // The summed distances from `judges` to each of `candidates`, least first.
    let ranked = |judges: &[usize], candidates: &[u32]| -> Result<Vec<(f64, u32)>> {
        let (ids, mut sums) = (Vec::from_iter(judges.iter().map(|&at| live.ids[at])), Vec::new());
        each_column(objects, &ids, candidates, exec, |at, column| {
            sums.push((
                judges.iter().zip(column).map(|(&judge, to)| live.weights[judge] * to).sum::<f64>(),
                candidates[at],
            ));
        })?;
        sums.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(sums)
    };
    let mut near = Vec::from_iter(members.iter().copied().filter(|&at| distances[at] > 0.0));
    near.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    // Half are the very nearest, and the rest are spread over the nearer quarter.
    let (nearest, rest) = near.split_at(near.len().min(CANDIDATES / 2));
    let spread =
        rest.iter().step_by(rest.len().div_ceil(2 * CANDIDATES).max(1)).take(CANDIDATES / 2);
    let mut candidates = Vec::from_iter(nearest.iter().chain(spread).map(|&at| live.ids[at]));
    if members.len() > JUDGES {
        let judges =
            Vec::from_iter(members.iter().copied().step_by(members.len().div_ceil(JUDGES)));
        candidates =
            ranked(&judges, &candidates)?.into_iter().take(FINALISTS).map(|(_, id)| id).collect();
    }
    let now: f64 = members.iter().map(|&at| live.weights[at] * distances[at]).sum();
    Ok(ranked(members, &candidates)?
        .first()
        .filter(|best| best.0 < now * (1.0 - 1e-12))
        .map(|best| best.1))
}
