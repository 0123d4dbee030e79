use centroidal::{Fuzzy, FuzzyModel, Init, KMeans, Model};
use ndarray::{Axis, array, aview1};

use super::*;

#[test]
fn iterations_match_bezdeks_formulas() {
    let (x, weights, exec) = (groups(203, 5, 0), weights(203), Exec::default());
    let data = dataset(&x).with_weights(&weights).unwrap();
    let weight = aview1(&weights).insert_axis(Axis(1));
    for m in [1.1, 1.5, 2.0, 3.0] {
        let mut centers = groups(4, 5, 1);
        let start = KMeans { init: Init::Centers(centers.clone()), refine: 0.0, ..KMeans::new(4) };
        let measure = |centers: &Array2<f64>| {
            let square = |(row, at)| (&x.row(row) - &centers.row(at)).pow2().sum();
            let squares = Array2::from_shape_fn((203, 4), square);
            let closeness = squares.powf(-1.0 / (m - 1.0));
            (&closeness / &closeness.sum_axis(Axis(1)).insert_axis(Axis(1)), squares)
        };
        for max_iter in 1..4 {
            let pulls = measure(&centers).0.powf(m) * weight;
            centers = pulls.t().dot(&x) / pulls.sum_axis(Axis(0)).insert_axis(Axis(1));
            let (memberships, squares) = measure(&centers);
            let fuzzy = Fuzzy { start: start.clone(), m: Some(m), max_iter, tol: 0.0 };
            let found = fuzzy.fit(&data, &exec).unwrap();
            assert_all_close(found.fit.model.centers(), centers.view());
            assert_all_close(found.memberships.view(), memberships.view());
            assert_eq!(found.fit.labels, cheapest(squares.view(), &weights).0);
            assert_close(found.fit.inertia, (memberships.powf(m) * squares * weight).sum());
            let coefficient = (memberships.pow2() * weight).sum() / weight.sum();
            assert_close(found.partition_coefficient, coefficient);
        }
    }
}

#[test]
fn memberships_hold_on_a_center_and_for_m_near_1() {
    let (centers, x) = (array![[0.0], [4.0]], array![[0.0], [4.0], [2.0], [1.0]]);
    for (m, share) in [(2.0, 0.9), (1.001, 1.0)] {
        let model = FuzzyModel { model: Model::new(centers.view(), None).unwrap(), m };
        let found = model.memberships(&dataset(&x), &Exec::default()).unwrap();
        let expected = array![[1.0, 0.0], [0.0, 1.0], [0.5, 0.5], [share, 1.0 - share]];
        assert_all_close(found.view(), expected.view());
    }
}

#[test]
fn threads_do_not_change_the_result() {
    let start = KMeans { refine: 0.0, ..KMeans::new(5) };
    let (x, fuzzy) = (groups(20_000, 6, 2), Fuzzy { start, m: None, max_iter: 5, tol: 0.0 });
    assert_same_at_1_and_3_threads(|exec| fuzzy.fit(&dataset(&x), exec).unwrap());
}
