//! Tests of the public API against naive oracles. They share one binary, which is linked once.

mod fuzzy;
mod kmeans;
mod mahalanobis;
mod medoids;
mod mixed;
mod objects;
mod statistics;

use std::num::NonZero;

use centroidal::{Dataset, Exec};
use ndarray::{Array2, ArrayView2};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Rows in three overlapping groups. A row's group is its index modulo 3.
fn groups(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut random = random(seed);
    Array2::from_shape_fn((rows, columns), |(row, column)| {
        2.0 * ((row % 3 * (column + 2)) as f64).sin() + random.random_range(-1.0..1.0)
    })
}

/// Whole weights from 0 to 3, which do not follow the groups.
fn weights(rows: usize) -> Vec<f64> {
    (0..rows).map(|row| ((row + 1) % 4) as f64).collect()
}

fn dataset(x: &Array2<f64>) -> Dataset<'_> {
    Dataset::new(x.view()).unwrap()
}

/// Each row's first cheapest column, and the weighted sum of those costs.
fn cheapest(costs: ArrayView2<f64>, weights: &[f64]) -> (Vec<u32>, f64) {
    let (mut labels, mut total) = (Vec::new(), 0.0);
    for (row, weight) in costs.outer_iter().zip(weights) {
        let (cost, label) = row.iter().zip(0..).min_by(|a, b| a.0.total_cmp(b.0)).unwrap();
        labels.push(label);
        total += weight * cost;
    }
    (labels, total)
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs().max(1.0), "{found} != {expected}");
}

#[track_caller]
fn assert_all_close(found: ArrayView2<f64>, expected: ArrayView2<f64>) {
    assert_eq!(found.dim(), expected.dim());
    for (&found, &expected) in found.iter().zip(expected) {
        assert_close(found, expected);
    }
}

#[track_caller]
fn assert_same_at_1_and_3_threads<T: PartialEq>(fit: impl Fn(&Exec) -> T) {
    let with = |threads| fit(&Exec::default().with_threads(NonZero::new(threads).unwrap()));
    assert!(with(1) == with(3));
}
