use ndarray::{Array2, array};
use rand::{RngExt, SeedableRng};

use super::*;
use crate::Dataset;

fn start(init: &Init, data: Dataset, clusters: usize, seed: u64) -> Points {
    let exec = Exec::default();
    let kmeans = crate::KMeans::new(1);
    let spec = kmeans.spec(&data, None);
    let geometry = spec.euclidean(&exec).unwrap();
    init.centers(&geometry, clusters, &mut Generator::seed_from_u64(seed), &exec).unwrap()
}

fn lowered(costs: &[f64], values: &[f64], center: f64) -> Vec<f64> {
    costs.iter().zip(values).map(|(cost, x)| cost.min((x - center).powi(2))).collect()
}

/// The objective of greedy k-means++ on a line, with every draw fresh.
fn naive_greedy(values: &[f64], clusters: usize, random: &mut Generator) -> f64 {
    let first = values[random.random_range(0..values.len())];
    let mut costs = lowered(&vec![f64::INFINITY; values.len()], values, first);
    let total = |costs: &[f64]| costs.iter().sum::<f64>();
    for _ in 1..clusters {
        let trial = |_| {
            let mut left = random.random::<f64>() * total(&costs);
            let drawn = costs.iter().position(|cost| {
                left -= cost;
                left < 0.0
            });
            lowered(&costs, values, values[drawn.unwrap_or(0)])
        };
        let trials = (0..2 + (clusters as f64).ln() as usize).map(trial);
        costs = trials.min_by(|a, b| total(a).total_cmp(&total(b))).unwrap();
    }
    total(&costs)
}

#[test]
fn batched_draws_are_as_good_as_fresh_ones() {
    let (clusters, runs) = (40, 400);
    let mut random = Generator::seed_from_u64(0);
    let x = Array2::from_shape_fn((200, 1), |_| random.random::<f64>().powi(3));
    let values = x.as_slice().unwrap();
    let objective = |seed| {
        let centers = start(&Init::KMeansPlusPlus, Dataset::new(x.view()).unwrap(), clusters, seed);
        let unserved = vec![f64::INFINITY; values.len()];
        centers.iter().fold(unserved, |costs, c| lowered(&costs, values, c[0])).iter().sum::<f64>()
    };
    let batched: f64 = (0..runs).map(objective).sum();
    let fresh: f64 = (0..runs).map(|_| naive_greedy(values, clusters, &mut random)).sum();
    assert!((batched / fresh - 1.0).abs() < 0.015, "{batched} against {fresh}");
}

#[test]
fn farthest_first_takes_the_row_farthest_from_all_chosen() {
    let mut random = Generator::seed_from_u64(1);
    let x = Array2::from_shape_fn((150, 1), |_| random.random::<f64>());
    let values = x.as_slice().unwrap();
    let centers = start(&Init::Farthest, Dataset::new(x.view()).unwrap(), 20, 3);
    let mut costs = vec![f64::INFINITY; values.len()];
    for pair in centers.as_slice().windows(2) {
        costs = lowered(&costs, values, pair[0]);
        let farthest = (0..values.len()).max_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap();
        assert_eq!(pair[1], values[farthest]);
    }
}

#[test]
fn random_rows_are_distinct_in_value() {
    let x =
        Array2::from_shape_fn((300, 1), |(row, _)| if row < 3 { row as f64 + 1.0 } else { 0.0 });
    let mut centers =
        start(&Init::Random, Dataset::new(x.view()).unwrap(), 4, 0).as_slice().to_vec();
    centers.sort_by(f64::total_cmp);
    assert_eq!(centers, [0.0, 1.0, 2.0, 3.0]);
}

#[test]
fn the_first_row_is_drawn_by_weight() {
    let (x, weights) = (array![[0.0], [1.0], [2.0]], [1.0, 0.0, 3.0]);
    let data = Dataset::new(x.view()).unwrap().with_weights(&weights).unwrap();
    for init in [Init::KMeansPlusPlus, Init::Random, Init::Farthest] {
        let drawn: Vec<f64> = (0..1000).map(|seed| start(&init, data, 1, seed)[0][0]).collect();
        assert!(!drawn.contains(&1.0));
        assert!((700..800).contains(&drawn.iter().filter(|&&x| x == 2.0).count()), "{init:?}");
    }
}

#[test]
fn a_random_partition_starts_near_the_mean() {
    let x = Array2::from_shape_fn((9000, 1), |(row, _)| row as f64 / 9000.0);
    let centers = start(&Init::RandomPartition, Dataset::new(x.view()).unwrap(), 3, 0);
    assert!(centers.iter().all(|center| (center[0] - 0.5).abs() < 0.02));
    assert_ne!(centers[0], centers[1]);
}
