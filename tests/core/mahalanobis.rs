use centroidal::{Distance, KMeans, Mahalanobis};
use nalgebra::{DMatrix, DVector};
use ndarray::{Axis, array, aview1};

use super::*;

fn model(distance: Distance) -> Mahalanobis {
    Mahalanobis { kmeans: KMeans { tol: 0.0, ..KMeans::new(3) }, distance, shrinkage: 0.0 }
}

fn correlated(rows: usize) -> Array2<f64> {
    groups(rows, 3, 0).dot(&array![[1.0, 2.0, 0.0], [0.0, 1.0, -3.0], [0.5, 0.0, 1.0]])
}

#[test]
fn estimates_labels_and_costs_match_a_naive_solve() {
    let (x, weights, exec) = (correlated(403), weights(403), Exec::default());
    let data = dataset(&x).with_weights(&weights).unwrap();
    for distance in [Distance::Likelihood, Distance::Bare] {
        let found = model(distance).fit(&data, &exec).unwrap();
        let (model, factors) = (&found.model, found.model.factors());
        let (mut squares, mut penalties) = (Array2::zeros((403, 3)), [0.0; 3]);
        for cluster in 0..3 {
            let own = |(row, _)| weights[row] * f64::from(found.labels[row] as usize == cluster);
            let own = Array2::from_shape_fn((403, 1), own);
            let (mean, share) = (own.t().dot(&x) / own.sum(), model.shares()[cluster]);
            assert_all_close(model.centers().select(Axis(0), &[cluster]).view(), mean.view());
            assert_close(share, own.sum() / weights.iter().sum::<f64>());

            let offsets = &x - &mean;
            let sample = (&offsets * &own).t().dot(&offsets) / own.sum();
            let entry = |i, j| model.covariances()[[cluster, i, j]] / (factors[i] * factors[j]);
            let covariance = DMatrix::from_fn(3, 3, entry);
            for ((i, j), &expected) in sample.indexed_iter() {
                // Only the diagonal has a small floor added.
                let floor = if i == j { 1e-2 * expected } else { 0.0 };
                assert!((-1e-9..floor + 1e-9).contains(&(covariance[(i, j)] - expected)));
            }
            let solver = covariance.lu();
            for (row, offset) in offsets.outer_iter().enumerate() {
                let offset = DVector::from_vec(offset.to_vec());
                squares[[row, cluster]] = offset.dot(&solver.solve(&offset).unwrap());
            }
            if distance == Distance::Likelihood {
                penalties[cluster] = solver.determinant().ln() - 2.0 * share.ln();
            }
        }
        assert_all_close(model.transform(&data, &exec).unwrap().view(), squares.sqrt().view());
        let (labels, inertia) = cheapest((squares + aview1(&penalties)).view(), &weights);
        assert_eq!(found.labels, labels);
        assert_close(found.inertia, inertia);
    }
}

#[test]
fn a_columns_unit_and_a_constant_column_do_not_change_the_labels() {
    let (x, exec) = (correlated(300), Exec::default());
    let fit = |x: &Array2<f64>| model(Distance::Likelihood).fit(&dataset(x), &exec).unwrap();
    let (expected, rescaled) = (fit(&x), fit(&(&x * &array![1e6, 1.0, 1e-2])));
    assert_eq!(rescaled.labels, expected.labels);
    assert_close(rescaled.inertia, expected.inertia + 300.0 * 2.0 * 1e4_f64.ln());
    let padded = Array2::from_shape_fn((300, 4), |at| x.get(at).copied().unwrap_or(7.0));
    assert_eq!(fit(&padded).labels, expected.labels);
}

#[test]
fn threads_do_not_change_the_result() {
    let (x, model) = (groups(20_000, 6, 1), model(Distance::Likelihood));
    assert_same_at_1_and_3_threads(|exec| model.fit(&dataset(&x), exec).unwrap());
}
