use centroidal::medoids::{KMedoids, MedoidFit, Method, Start};
use centroidal::objects::{Matrix, Vectors};
use centroidal::{Error, Metric};
use ndarray::{Axis, array};

use super::*;

const METHODS: [Method; 4] = [Method::Auto, Method::FasterPam, Method::Alternate, Method::Sampled];

fn fit(model: &KMedoids, x: &Array2<f64>, weights: Option<&[f64]>, exec: &Exec) -> MedoidFit {
    let vectors = Vectors::new(dataset(x), Metric::Manhattan, None, exec).unwrap();
    model.fit(&vectors, weights, exec).unwrap()
}

/// The labels and the inertia of these medoids, under the Manhattan distance.
fn naive(x: &Array2<f64>, weights: &[f64], medoids: &[u32]) -> (Vec<u32>, f64) {
    let distances = Array2::from_shape_fn((x.nrows(), medoids.len()), |(row, at)| {
        x.row(row).iter().zip(x.row(medoids[at] as usize)).map(|(a, b)| (a - b).abs()).sum()
    });
    cheapest(distances.view(), weights)
}

#[test]
fn tiny_inputs_reach_the_brute_force_optimum() {
    for seed in 0..10 {
        let (x, weights) = (groups(12, 4, seed), weights(12));
        let live = Vec::from_iter((0..12).filter(|&row| weights[row as usize] > 0.0));
        let triples = (0..9).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
        let inertias = triples.map(|triple| naive(&x, &weights, &triple.map(|at| live[at])).1);
        let found = fit(&KMedoids::new(3), &x, Some(&weights), &Exec::default());
        assert_close(found.inertia, inertias.fold(f64::INFINITY, f64::min));
    }
}

#[test]
fn every_method_ends_at_a_local_optimum_of_an_asymmetric_matrix() {
    let (mut random, weights, exec) = (random(0), weights(60), Exec::default());
    // Whole distances give ties.
    let mut distances = Array2::from_shape_fn((60, 60), |_| random.random_range(1..30) as f64);
    distances.diag_mut().fill(0.0);
    let matrix = Matrix::square(dataset(&distances), &exec).unwrap();
    let naive = |medoids: &[usize]| cheapest(distances.select(Axis(1), medoids).view(), &weights);
    for method in METHODS {
        for (init, k) in [(Start::Spread, 1), (Start::Random, 4), (Start::Farthest, 9)] {
            let model = KMedoids { method, init, refine: 0.0, ..KMedoids::new(k) };
            let found = model.fit(&matrix, Some(&weights), &exec).unwrap();
            let medoids = Vec::from_iter(found.medoids.iter().map(|&medoid| medoid as usize));
            assert_eq!(naive(&medoids), (found.labels.clone(), found.inertia), "{model:?}");
            assert!(medoids.iter().all(|&medoid| weights[medoid] > 0.0));
            for (row, cluster) in (0..60 * k).map(|at| (at / k, at % k)) {
                let mut swapped = medoids.clone();
                swapped[cluster] = row;
                let inertia = if method != Method::Alternate {
                    naive(&swapped).1
                } else if found.labels[row] as usize == cluster {
                    // Alternation only tries a cluster's own members, with the labels fixed.
                    let medoid = |at: usize| swapped[found.labels[at] as usize];
                    (0..60).map(|at| weights[at] * distances[[at, medoid(at)]]).sum()
                } else {
                    continue;
                };
                assert!(weights[row] == 0.0 || inertia >= found.inertia, "{model:?} {swapped:?}");
            }
        }
    }
}

#[test]
fn whole_weights_act_as_repeated_rows() {
    let (x, weights, exec) = (groups(120, 3, 1), weights(120), Exec::default());
    let rows = Vec::from_iter((0..120).flat_map(|row| vec![row; weights[row] as usize]));
    let repeated = x.select(Axis(0), &rows);
    for method in METHODS {
        let from = |start: [u32; 3]| {
            let init = Start::Indices(start.to_vec());
            KMedoids { method, init, refine: 0.0, ..KMedoids::new(3) }
        };
        let start = [4, 5, 6].map(|row| rows.partition_point(|&other| other < row) as u32);
        let expected = fit(&from(start), &repeated, None, &exec);
        let found = fit(&from([4, 5, 6]), &x, Some(&weights), &exec);
        let medoids = expected.medoids.iter().map(|&at| rows[at as usize] as u32);
        assert_eq!(found.medoids, Vec::from_iter(medoids), "{method:?}");
        assert_close(found.inertia, expected.inertia);
    }
}

#[test]
fn the_coreset_keeps_a_small_distant_group_and_labels_are_exact() {
    let (mut x, weights) = (groups(12_000, 2, 2), vec![1.0; 12_000]);
    x.slice_mut(ndarray::s![..3, ..]).mapv_inplace(|value| value + 1e5);
    let found = fit(&KMedoids { refine: 0.0, ..KMedoids::new(4) }, &x, None, &Exec::default());
    let (labels, inertia) = naive(&x, &weights, &found.medoids);
    assert_eq!((found.method, found.labels), (Method::Sampled, labels));
    assert_close(found.inertia, inertia);
    assert_eq!(found.medoids.iter().filter(|&&medoid| medoid < 3).count(), 1);
}

#[test]
fn threads_do_not_change_the_result() {
    // Several batches of candidates and stripes of rows; then too many rows for the coreset.
    for (method, rows) in
        [(Method::FasterPam, 2700), (Method::Alternate, 900), (Method::Sampled, 5000)]
    {
        let init = Start::Indices(vec![0, 3, 6, 9, 12]);
        let (x, model) =
            (groups(rows, 2, 3), KMedoids { method, init, refine: 0.0, ..KMedoids::new(5) });
        assert_same_at_1_and_3_threads(|exec| fit(&model, &x, None, exec));
    }
}

#[test]
fn distances_that_overflow_are_an_error() {
    let (values, exec) = (array![[1e289], [1e289], [0.0], [-1e289]], Exec::default());
    // The factors give NaN, infinity, and finite distances whose sum overflows.
    for (factor, rows) in [1e150, 1e30, 8e18].into_iter().flat_map(|f| [(f, 8), (f, 5000)]) {
        let x = Array2::from_shape_fn((rows, 1), |(row, _)| values[[row % 4, 0]]);
        let vectors = Vectors::new(dataset(&x), Metric::Euclidean, Some(&[factor]), &exec).unwrap();
        for method in if rows == 8 { &METHODS[..] } else { &[Method::Sampled] } {
            for init in [Start::Spread, Start::Indices(vec![0])] {
                let model = KMedoids { method: *method, init, refine: 0.0, ..KMedoids::new(1) };
                let error = model.fit(&vectors, None, &exec).unwrap_err();
                assert_eq!(error, Error::DistanceOverflow);
            }
        }
    }
    assert_close(fit(&KMedoids::new(1), &values, None, &exec).inertia, 3e289);
}
