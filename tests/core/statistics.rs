//! Column statistics against those of the repeated rows.

use centroidal::{Exec, Scale};
use ndarray::{Array1, Array2, s};

use super::{assert_close, dataset, groups, weights};

fn repeated(x: &Array2<f64>, column: usize, weights: &[f64]) -> Array1<f64> {
    let copies = x.column(column).into_iter().zip(weights);
    let mut values = Vec::from_iter(copies.flat_map(|(&x, &count)| vec![x; count as usize]));
    values.retain(|value| !value.is_nan());
    values.sort_by(f64::total_cmp);
    values.into()
}

#[test]
fn weights_are_repeats_and_missing_values_are_skipped() {
    let (mut x, exec) = (groups(2501, 37, 0), Exec::default());
    x.slice_mut(s![..;7, 2]).fill(f64::NAN);
    for (weights, is_weighted) in [(weights(2501), true), (vec![1.0; 2501], false)] {
        let data =
            if is_weighted { dataset(&x).with_weights(&weights).unwrap() } else { dataset(&x) };
        let (moments, quartiles) =
            (data.column_moments(&exec).unwrap(), data.column_quartiles(&exec).unwrap());
        for (column, (moments, quartiles)) in moments.iter().zip(quartiles).enumerate() {
            let values = repeated(&x, column, &weights);
            let last = values.len() - 1;
            assert_eq!(
                (moments.weight, moments.least, moments.largest),
                (values.len() as f64, values[0], values[last])
            );
            assert_close(moments.mean, values.mean().unwrap());
            assert_close(moments.deviation, values.std(0.0));
            for (found, place) in
                quartiles.into_iter().zip([0.25, 0.5, 0.75].map(|share| share * last as f64))
            {
                let at = place as usize;
                assert_close(found, values[at] + place.fract() * (values[at + 1] - values[at]));
            }
        }
    }
}

#[test]
fn a_spread_follows_any_magnitude_and_ignores_any_offset() {
    let (x, exec) = (groups(3000, 2, 1).mapv(|x| (x * 64.0).round()), Exec::default());
    for scale in [Scale::Standard, Scale::MinMax, Scale::Robust] {
        let spread = |x: Array2<f64>| scale.fit(&dataset(&x), &exec).unwrap().spreads[1];
        for (factor, offset) in [(1e200, 0.0), (1e-200, 0.0), (1.0, 1e6)] {
            assert_close(spread(&x * factor + offset) / factor, spread(x.clone()));
        }
    }
}
