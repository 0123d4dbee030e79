//! k-medoids without the full distance matrix.
//!
//! FasterPAM on a coreset gives the initial medoids. Each iteration then assigns all objects, and
//! looks for a better medoid among the members near the current one. These candidates are ranked
//! on a sample of the cluster, and the best few are evaluated on all of it.

use rand::SeedableRng;

use super::{KMedoids, Live, Method, Start, full, nearest};
use crate::fit::coreset::{self, Sizing};
use crate::fit::driver::{Step, repeat};
use crate::fit::seeding::{Generator, draw_by_mass};
use crate::objects::{Dissimilarity, check_distances, each_column};
use crate::{Exec, Result};

pub const CORESET: Sizing = Sizing { least: 4096, per_cluster: 8 };
/// The most centres in the rough clustering that sets the coreset's sampling probabilities.
const ROUGH_CENTERS: usize = 32;
/// The most members of a cluster that are tried as its medoid in one iteration.
const CANDIDATES: usize = 48;
/// The most members on which the candidates are ranked.
const RANKING_SAMPLE: usize = 512;
/// The number of top-ranked candidates that are evaluated on the whole cluster.
const SHORTLIST: usize = 4;
/// Iterations stop when one lowers the loss by less than this fraction.
const TOLERANCE: f64 = 2e-4;

/// Returns the medoids, and the number of iterations on all objects.
pub fn solve(
    settings: &KMedoids,
    objects: &dyn Dissimilarity,
    live: &Live,
    exec: &Exec,
) -> Result<(Vec<u32>, usize)> {
    let fasterpam = KMedoids { method: Method::FasterPam, ..settings.clone() };
    let Some(size) = CORESET.size(live.ids.len(), settings.n_clusters) else {
        return full::solve(&fasterpam, objects, live, exec);
    };
    let mut medoids = match &settings.init {
        Start::Indices(indices) if settings.refine == 0.0 => indices.clone(),
        _ => {
            full::solve(
                &fasterpam,
                objects,
                &draw_coreset(settings, objects, live, size, exec)?,
                exec,
            )?
            .0
        }
    };
    let mut before = f64::INFINITY;
    let (iterations, _) = repeat(settings.max_iter, exec, || {
        let (labels, mut distances) = nearest(objects, &live.ids, &medoids, exec)?;
        check_distances(&distances, exec)?;
        let loss = live.loss(&distances);
        let mut members = vec![Vec::new(); medoids.len()];
        labels.iter().enumerate().for_each(|(at, &label)| members[label as usize].push(at));
        let work = |members: &Vec<usize>| {
            CANDIDATES * objects.work(RANKING_SAMPLE) + SHORTLIST * objects.work(members.len())
        };
        let found = exec.map_jobs(&Vec::from_iter(members.iter().map(work)), |cluster, exec| {
            better_medoid(objects, live, &members[cluster], &distances, exec)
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
                add_medoid(objects, live, live.ids[at], &mut distances, exec)?;
            }
        }
        let moved = medoids.iter().zip(old).filter(|&(new, old)| *new != old).count();
        let has_converged = std::mem::replace(&mut before, loss) - loss <= TOLERANCE * loss;
        Ok(Step {
            moved: Some(moved),
            inertia: loss * live.largest,
            is_last: moved == 0 || has_converged,
        })
    })?;
    Ok((medoids, iterations))
}

/// Updates `least` for the objects that are nearer to a new `medoid`, and returns their positions.
fn add_medoid(
    objects: &dyn Dissimilarity,
    live: &Live,
    medoid: u32,
    least: &mut [f64],
    exec: &Exec,
) -> Result<Vec<usize>> {
    let mut nearer = Vec::new();
    each_column(objects, &live.ids, &[medoid], exec, |_, distances| {
        nearer.extend((0..least.len()).filter(|&at| distances[at] < least[at]));
        nearer.iter().for_each(|&at| least[at] = distances[at]);
    })?;
    Ok(nearer)
}

/// A coreset of about `size` objects. It favours distant ones, and includes any given medoids.
fn draw_coreset(
    settings: &KMedoids,
    objects: &dyn Dissimilarity,
    live: &Live,
    size: usize,
    exec: &Exec,
) -> Result<Live> {
    let generator = &mut Generator::seed_from_u64(!settings.seed);
    let (mut labels, mut distances) =
        (vec![0; live.ids.len()], vec![f64::INFINITY; live.ids.len()]);
    let centers = settings.n_clusters.min(ROUGH_CENTERS);
    for center in 0..centers {
        let masses = live
            .weights
            .iter()
            .zip(&distances)
            .map(|(weight, distance)| if center == 0 { *weight } else { weight * distance });
        let medoid = live.ids[draw_by_mass(masses, 1, generator)[0]];
        add_medoid(objects, live, medoid, &mut distances, exec)?
            .into_iter()
            .for_each(|at| labels[at] = center as u32);
    }
    check_distances(&distances, exec)?;
    let importance =
        coreset::importance(|at| live.weights[at], &labels, &distances, centers, size, exec)?;
    let mut expected = Vec::from_iter((0..labels.len()).map(importance));
    if let Start::Indices(indices) = &settings.init {
        indices.iter().for_each(|index| expected[live.ids.partition_point(|id| id < index)] = 1.0);
    }
    let drawn = coreset::stratified(expected.into_iter(), generator).into_iter();
    let (ids, weights) =
        drawn.map(|(at, copies)| (live.ids[at], live.weights[at] * copies)).unzip();
    Ok(Live { ids, weights, largest: live.largest })
}

/// Looks for a member whose weighted sum of distances from the cluster is below the medoid's.
fn better_medoid(
    objects: &dyn Dissimilarity,
    live: &Live,
    members: &[usize],
    distances: &[f64],
    exec: &Exec,
) -> Result<Option<u32>> {
    // Each candidate's weighted sum of distances from `sample`, in ascending order.
    let ranked = |sample: &[usize], candidates: &[u32]| -> Result<Vec<(f64, u32)>> {
        let (ids, mut sums) = (Vec::from_iter(sample.iter().map(|&at| live.ids[at])), Vec::new());
        each_column(objects, &ids, candidates, exec, |at, column| {
            sums.push((
                sample
                    .iter()
                    .zip(column)
                    .map(|(&at, distance)| live.weights[at] * distance)
                    .sum::<f64>(),
                candidates[at],
            ));
        })?;
        sums.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(sums)
    };
    let mut near = Vec::from_iter(members.iter().copied().filter(|&at| distances[at] > 0.0));
    near.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    // Half the candidates are the nearest members; the rest are spread over the nearest quarter.
    let (nearest, rest) = near.split_at(near.len().min(CANDIDATES / 2));
    let spread =
        rest.iter().step_by(rest.len().div_ceil(2 * CANDIDATES).max(1)).take(CANDIDATES / 2);
    let mut candidates = Vec::from_iter(nearest.iter().chain(spread).map(|&at| live.ids[at]));
    if members.len() > RANKING_SAMPLE {
        let sample =
            Vec::from_iter(members.iter().copied().step_by(members.len().div_ceil(RANKING_SAMPLE)));
        candidates =
            ranked(&sample, &candidates)?.into_iter().take(SHORTLIST).map(|(_, id)| id).collect();
    }
    let current: f64 = members.iter().map(|&at| live.weights[at] * distances[at]).sum();
    Ok(ranked(members, &candidates)?
        .first()
        .filter(|best| best.0 < current * (1.0 - 1e-12))
        .map(|best| best.1))
}
