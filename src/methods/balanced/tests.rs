//! Labels within limits, against their own proof: prices that no row can beat, with the right signs.

use ndarray::{Array2, ArrayView1};
use rand::{RngExt, SeedableRng};

use super::packing::may_hold_all;
use super::quota::Quota;
use super::{Balanced, BalancedFit, Limit};
use crate::fit::seeding::Generator;
use crate::{Dataset, Error, Exec, KMeans, Kernel, Metric};

fn rows(
    count: usize,
    columns: usize,
    levels: Option<u32>,
    generator: &mut Generator,
) -> Array2<f64> {
    Array2::from_shape_fn((count, columns), |(row, _)| match levels {
        Some(levels) => generator.random_range(0..levels).into(),
        None => generator.random::<f64>() + (row % 7 / 4) as f64,
    })
}

fn cost(metric: Metric, row: ArrayView1<f64>, center: ArrayView1<f64>) -> f64 {
    let differences = &row - &center;
    if metric == Metric::Manhattan { differences.abs().sum() } else { differences.pow2().sum() }
}

fn assert_proven(
    x: &Array2<f64>,
    weights: &[f64],
    method: &Balanced,
    limits: [&[usize]; 2],
    found: &BalancedFit,
) {
    let (prices, centers) = (&found.prices, found.fit.model.centers());
    let mut sizes = vec![0; centers.nrows()];
    for ((row, weight), &label) in x.rows().into_iter().zip(weights).zip(&found.fit.labels) {
        let priced = |at: usize| {
            cost(method.kmeans.metric, row, centers.row(at))
                + prices.sizes[at] * prices.mean_weight / weight
        };
        let least = (0..sizes.len()).map(priced).fold(f64::INFINITY, f64::min);
        assert!(priced(label as usize) <= least + 1e-9, "{method:?}");
        sizes[label as usize] += 1;
    }
    for (at, (size, price)) in sizes.into_iter().zip(&prices.sizes).enumerate() {
        assert!((limits[0][at]..=limits[1][at]).contains(&size), "{method:?}");
        assert!(*price <= 0.0 || size == limits[1][at], "{method:?}");
        assert!(*price >= 0.0 || size == limits[0][at], "{method:?}");
    }
}

#[test]
fn the_prices_prove_the_labels_on_every_path() {
    for seed in 0..60 {
        let generator = &mut Generator::seed_from_u64(seed);
        let mut draw = |end: u32| generator.random_range(0..end) as usize;
        let (count, columns, clusters) = (40 + draw(300), 1 + draw(20), 1 + draw(20));
        let mut sizes = vec![0_usize; clusters];
        (0..count).for_each(|_| sizes[draw(clusters as u32).min(draw(clusters as u32))] += 1);
        let least = Vec::from_iter(sizes.iter().map(|size| size.saturating_sub(draw(4))));
        let most = Vec::from_iter(sizes.iter().map(|size| (size + draw(4)).max(1)));
        let weights =
            Vec::from_iter((0..count).map(|_| 1.0 + (draw(5) * (seed as usize % 2)) as f64));
        let x = rows(count, columns, (seed % 3 == 0).then_some(2), generator);
        let metric = if seed % 5 == 0 { Metric::Manhattan } else { Metric::Euclidean };
        let kmeans =
            KMeans { metric, seed, refine: (seed % 4 / 2) as f64, ..KMeans::new(clusters) };
        let (size_min, size_max) =
            (Some(Limit::Each(least.clone())), Some(Limit::Each(most.clone())));
        let method = Balanced { size_min, size_max, ..Balanced::new(kmeans) };
        let data = Dataset::new(x.view()).unwrap().with_weights(&weights).unwrap();
        let fits = Kernel::available()
            .map(|kernel| method.fit(&data, None, &Exec::default().with_kernel(kernel)).unwrap());
        let fits = Vec::from_iter(fits);
        assert_proven(&x, &weights, &method, [&least, &most], &fits[0]);
        assert!(fits.iter().all(|fit| *fit == fits[0]), "{method:?}");
    }
}

#[test]
fn many_long_centres_are_priced_through_the_codebook() {
    let (count, clusters) = (1024, 256);
    let x = rows(count, 512, None, &mut Generator::seed_from_u64(0));
    let method = Balanced::new(KMeans { refine: 0.0, max_iter: 2, ..KMeans::new(clusters) });
    let (data, exec, sizes) = (Dataset::new(x.view()).unwrap(), Exec::default(), vec![4; clusters]);
    let found = method.fit(&data, None, &exec).unwrap();
    assert_proven(&x, &vec![1.0; count], &method, [&sizes, &sizes], &found);
    assert_eq!(
        found.prices.predict(&found.fit.model, &data, None, &exec).unwrap(),
        found.fit.labels
    );
}

#[test]
fn loads_fit_or_are_refused() {
    let generator = &mut Generator::seed_from_u64(0);
    let x = rows(600, 2, None, generator);
    let loads = Vec::from_iter((0..600).map(|_| f64::from(generator.random_range(1..10_u32))));
    let (data, exec) = (Dataset::new(x.view()).unwrap(), Exec::default());
    let fit = |capacity: f64| {
        Balanced { load_max: Some(Limit::All(capacity)), ..Balanced::new(KMeans::new(6)) }.fit(
            &data,
            Some(&loads),
            &exec,
        )
    };
    let capacity = (loads.iter().sum::<f64>() / 6.0).ceil();
    let (found, mut sums) = (fit(capacity).unwrap(), [0.0; 6]);
    found.fit.labels.iter().zip(&loads).for_each(|(&label, load)| sums[label as usize] += load);
    assert!(sums.iter().all(|&sum| sum <= capacity) && found.gap < 0.01, "{sums:?} {}", found.gap);
    assert!(matches!(fit(capacity - 1.0), Err(Error::TooMuchLoad { .. })));
}

#[test]
fn the_lightest_rows_bound_the_places_in_a_cluster() {
    let quota = |upper: &[i64], masses: &[i64]| {
        let (lower, masses) = (vec![0; upper.len()], Some(masses.to_vec()));
        Quota { lower, upper: upper.to_vec(), masses, rates: None, unit: 1.0 }
    };
    // The last row is placed already.
    let (masses, sizes) = ([3, 2, 0, 5, 0], quota(&[2, 2], &[1, 1, 1, 1, 0]));
    assert!(may_hold_all(&quota(&[2, 8], &masses), &sizes, 5));
    assert!(!may_hold_all(&quota(&[1, 99], &masses), &sizes, 5));
}
