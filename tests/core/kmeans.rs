//! Whole k-means fits.

use std::cell::{Cell, RefCell};
use std::num::NonZero;

use ndarray::{Array2, Axis, array, s};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use centroidal::medoids::KMedoids;
use centroidal::objects::{Matrix, Vectors};
use centroidal::validity::{Partition, Silhouette};
use centroidal::{
    Algorithm, ChunkResult, ChunkTask, Chunks, Dataset, Error, Exec, Fit, Fuzzy, Init, KMeans,
    Kernel, Metric, MiniBatch, Observer, Progress, Result,
};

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

#[test]
fn chunks_give_the_fit_in_memory() -> Result<()> {
    let (x, exec) = (overlapping(700, 5), &Exec::default());
    let fold = |task: &ChunkTask| {
        let chunks = x.axis_chunks_iter(Axis(0), 300).enumerate();
        let results = chunks.map(|(index, chunk)| task.run(index, &Dataset::new(chunk)?, exec));
        Ok(results.collect::<Result<Vec<_>>>()?.into_iter().reduce(ChunkResult::merge).unwrap())
    };
    let chunks = Chunks { rows: 700, extents: vec![2.0; 5], weight_exponent: 0, fold: &fold };
    // The repeated centres need repair.
    let init = Init::Centers(x.select(Axis(0), &[0, 0, 0, 1, 2]));
    for (tol, max_iter) in [(0.0, 300), (0.1, 300), (0.0, 2)] {
        let kmeans = KMeans { init: init.clone(), refine: 0.0, tol, max_iter, ..KMeans::new(5) };
        let (found, expected) = (kmeans.fit_chunks(&chunks, exec)?, fit(&kmeans, &x, exec));
        assert_eq!(found.n_iter, expected.n_iter);
        assert!(
            (&found.model.centers() - &expected.model.centers())
                .iter()
                .all(|error| error.abs() < 1e-13)
        );
    }
    let kmeans = KMeans::new(11);
    assert!(kmeans.fit_chunks(&chunks, exec)?.inertia < 1.01 * fit(&kmeans, &x, exec).inertia);
    Ok(())
}

/// What several methods and scores make of the rows.
fn outcomes(data: &Dataset, metric: Metric) -> Result<String> {
    let (exec, kmeans) = (&Exec::default(), KMeans { metric, refine: 0.1, ..KMeans::new(4) });
    let found = kmeans.fit(data, exec)?;
    let partition = Partition::new(&found.labels, data.rows(), exec)?;
    let silhouette =
        Silhouette::new(&Vectors::new(*data, metric, None, exec)?, &partition, None, exec)?;
    let batches =
        MiniBatch { batch_size: 32, max_no_improvement: Some(3), ..MiniBatch::new(kmeans.clone()) };
    let fuzzy = Fuzzy { start: kmeans, m: Some(1.5), max_iter: 3, tol: 0.0 };
    Ok(format!("{:?}", (found, silhouette.values, batches.fit(data, exec), fuzzy.fit(data, exec))))
}

#[test]
fn strided_and_indexed_rows_give_the_bits_of_a_copy() -> Result<()> {
    let (x, weights) =
        (overlapping(400, 12), Vec::from_iter((0..200).map(|row| f64::from(row % 3))));
    let (outer, inner) =
        (Vec::from_iter((0..200).rev()), Vec::from_iter((0..90).map(|at| at * at % 200)));
    let picked = Vec::from_iter(inner.iter().map(|&at| outer[at]));
    let picked_weights = Vec::from_iter(picked.iter().map(|&row| weights[row]));
    for view in [x.slice(s![..200, 2..9]), x.slice(s![..;2, ..]), x.slice(s![..;-2, 9..])] {
        let (copy, picked_copy) = (view.as_standard_layout(), view.select(Axis(0), &picked));
        let data = Dataset::new(view)?.with_weights(&weights)?;
        let subset = data.subset(&outer)?;
        let nested = subset.data()?.subset(&inner)?;
        for metric in [Metric::Euclidean, Metric::Cosine, Metric::Manhattan] {
            let copy = Dataset::new(copy.view())?.with_weights(&weights)?;
            assert_eq!(outcomes(&data, metric)?, outcomes(&copy, metric)?);
            let copy = Dataset::new(picked_copy.view())?.with_weights(&picked_weights)?;
            assert_eq!(outcomes(&nested.data()?, metric)?, outcomes(&copy, metric)?);
        }
        assert!(matches!(data.subset(&[200]), Err(Error::NoSuchObject { index: 200, .. })));
    }
    Ok(())
}

#[test]
fn indexed_sparse_rows_give_the_bits_of_a_copy() -> Result<()> {
    let (starts, values) = (Vec::from_iter((0..=60).map(|row| 2 * row)), overlapping(60, 2));
    let columns = Vec::from_iter((0..60).flat_map(|row| [row % 3, 3 + row % 4]));
    let data = Dataset::sparse(&starts, &columns, values.as_slice().unwrap(), 7)?;
    let rows = Vec::from_iter((0..80).map(|at| at * 7 % 60));
    let (starts, values) =
        (Vec::from_iter((0..=80).map(|row| 2 * row)), values.select(Axis(0), &rows));
    let columns =
        Vec::from_iter(rows.iter().flat_map(|row| [columns[2 * row], columns[2 * row + 1]]));
    let (view, copy) =
        (data.subset(&rows)?, Dataset::sparse(&starts, &columns, values.as_slice().unwrap(), 7)?);
    assert_eq!(outcomes(&view.data()?, Metric::Cosine)?, outcomes(&copy, Metric::Cosine)?);
    Ok(())
}

#[test]
fn a_matrix_of_distances_may_be_strided_and_indexed() -> Result<()> {
    let (exec, order) = (&Exec::default(), Vec::from_iter((0..50).rev()));
    let wide = Array2::from_shape_fn((50, 60), |(row, column)| {
        ((49 - row) as f64 - column as f64).abs().sqrt()
    });
    let (view, medoids) = (wide.slice(s![.., ..50]), KMedoids::new(3));
    let (subset, copy) = (Dataset::new(view)?.subset(&order)?, view.select(Axis(0), &order));
    let fit = |data| medoids.fit(&Matrix::square(data, exec)?, None, exec);
    assert_eq!(fit(subset.data()?)?, fit(Dataset::new(copy.view())?)?);
    Ok(())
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
