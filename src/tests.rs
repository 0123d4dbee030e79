//! Whole fits through the public API.

use std::cell::{Cell, RefCell};
use std::num::NonZero;

use ndarray::{Array2, Axis, array};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Algorithm, Dataset, Error, Exec, Fit, Init, KMeans, Kernel, Observer, Progress};

fn overlapping(rows: usize, columns: usize) -> Array2<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(rows as u64);
    Array2::from_shape_fn((rows, columns), |(row, column)| {
        ((row % 11 * (column + 1)) as f64).sin() + random.random_range(-1.0..1.0)
    })
}

fn fit(kmeans: &KMeans, x: &Array2<f64>, exec: &Exec) -> Fit {
    kmeans.fit(&Dataset::new(x.view()).unwrap(), exec).unwrap()
}

fn naive_labels(x: &Array2<f64>, centers: &Array2<f64>) -> Vec<u32> {
    let nearest = |row: ndarray::ArrayView1<f64>| {
        let costs = centers.outer_iter().map(|center| (&center - &row).pow2().sum()).zip(0..);
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    };
    x.outer_iter().map(nearest).collect()
}

#[test]
fn iterations_match_a_naive_lloyd() {
    let x = overlapping(700, 5);
    let start = x.select(Axis(0), &[0, 1, 2, 3, 4, 5]);
    let mut centers = start.clone();
    for max_iter in 1..8 {
        let labels = naive_labels(&x, &centers);
        for (cluster, mut center) in (0..).zip(centers.outer_iter_mut()) {
            let members: Vec<usize> =
                (0..x.nrows()).filter(|&row| labels[row] == cluster).collect();
            center.assign(&x.select(Axis(0), &members).mean_axis(Axis(0)).unwrap());
        }
        let init = Init::Centers(start.clone());
        let kmeans = KMeans { init, max_iter, tol: 0.0, refine: 0.0, ..KMeans::new(6) };
        let found = fit(&kmeans, &x, &Exec::default());
        assert!((&found.model.centers() - &centers).iter().all(|error| error.abs() < 1e-13));
        assert_eq!(found.labels, naive_labels(&x, &centers));
    }
}

#[test]
fn kernels_threads_and_algorithms_give_the_same_bits() {
    // A tree, cached panels, group bounds, the 8-bit screen, and single-row moves.
    for (rows, columns, k) in
        [(20_000, 2, 20), (17_000, 9, 5), (2000, 50, 64), (900, 130, 40), (200, 3, 9)]
    {
        let x = overlapping(rows, columns);
        let kmeans = KMeans { refine: 0.2, max_iter: 15, ..KMeans::new(k) };
        let plain = KMeans { algorithm: Algorithm::Lloyd, ..kmeans.clone() };
        let expected = fit(&plain, &x, &Exec::default().with_threads(NonZero::<usize>::MIN));
        for (kernel, threads) in Kernel::available().zip([16, 3, 2]) {
            for algorithm in [Algorithm::Auto, Algorithm::Elkan] {
                let exec = Exec::default()
                    .with_kernel(kernel)
                    .with_threads(NonZero::new(threads).unwrap());
                let found = fit(&KMeans { algorithm, ..kmeans.clone() }, &x, &exec);
                assert!(found == expected, "{rows}x{columns} {kernel} {algorithm:?}");
            }
        }
    }
}

#[test]
fn an_outlier_that_passes_through_a_cluster_leaves_no_trace() {
    let x = array![[0.1], [0.2], [0.6], [4e17], [9e17], [1e18]];
    let init = Init::Centers(array![[0.0], [9e17], [5e18]]);
    let found = fit(&KMeans { init, refine: 0.0, ..KMeans::new(3) }, &x, &Exec::default());
    let center = found.model.centers()[[found.labels[0] as usize, 0]];
    assert!((center - 0.3).abs() < 1e-15, "{center}");
}

#[derive(Default)]
struct Recorder {
    steps: RefCell<Vec<Progress>>,
    impatient: Cell<bool>,
}

impl Observer for Recorder {
    fn interrupted(&self) -> bool {
        self.impatient.get()
    }

    fn progress(&self, step: Progress) {
        self.steps.borrow_mut().push(step);
    }
}

#[test]
fn the_objective_never_rises_from_iteration_to_iteration() {
    let recorder = Recorder::default();
    let kmeans = KMeans { refine: 0.0, init: Init::RandomPartition, ..KMeans::new(30) };
    let found = fit(&kmeans, &overlapping(3000, 4), &Exec::default().with_observer(&recorder));
    let inertia = |step: &Progress| match *step {
        Progress::Iteration { inertia, .. } => Some(inertia),
        _ => None,
    };
    let inertias: Vec<f64> = recorder.steps.borrow().iter().filter_map(inertia).collect();
    assert_eq!(inertias.len(), found.n_iter);
    assert!(inertias.is_sorted_by(|a, b| a >= b));
}

#[test]
fn an_observer_can_end_an_endless_fit() {
    let recorder = Recorder { impatient: Cell::new(true), ..Recorder::default() };
    let (x, kmeans) = (overlapping(50, 2), KMeans { n_init: usize::MAX, ..KMeans::new(3) });
    let outcome =
        kmeans.fit(&Dataset::new(x.view()).unwrap(), &Exec::default().with_observer(&recorder));
    assert_eq!(outcome, Err(Error::Interrupted));
}

#[test]
fn bad_input_is_an_error() {
    let (mut x, exec) = (overlapping(5, 2), Exec::default());
    assert_eq!(Dataset::new(x.t()).err(), Some(Error::Layout));
    let data = Dataset::new(x.view()).unwrap();
    assert_eq!(KMeans::new(6).fit(&data, &exec), Err(Error::TooManyClusters { asked: 6, rows: 5 }));
    assert!(matches!(KMeans::new(0).fit(&data, &exec), Err(Error::Parameter { .. })));
    x[[3, 1]] = f64::NAN;
    let outcome = KMeans::new(2).fit(&Dataset::new(x.view()).unwrap(), &exec);
    assert!(matches!(outcome, Err(Error::NotFinite { row: 3, column: 1, .. })));
}
