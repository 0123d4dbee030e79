//! The norms and sparse rows against naive oracles, on every kernel path, iteration by iteration.

use ndarray::Array2;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use super::cases::{Case, cases, config};
use super::*;
use crate::fit::seeding::Generator;
use crate::{Kernel, Metric};

fn metrics() -> impl Strategy<Value = Metric> {
    use Metric::*;
    prop::sample::select(vec![
        Manhattan,
        Chebyshev,
        Minkowski(1.5),
        Minkowski(3.0),
        Minkowski(700.0),
    ])
}

fn naive_distance(metric: Metric, a: &[f64], b: &[f64]) -> f64 {
    let sizes = || a.iter().zip(b).map(|(a, b)| (a - b).abs());
    let largest = sizes().fold(0.0, f64::max);
    match metric {
        Metric::Manhattan => sizes().sum(),
        Metric::Euclidean => sizes().map(|size| size * size).sum::<f64>().sqrt(),
        Metric::Minkowski(p) if largest > 0.0 => {
            largest * sizes().map(|size| (size / largest).powf(p)).sum::<f64>().powf(1.0 / p)
        }
        _ => largest,
    }
}

/// Checks labels and marks, where no order of summation could decide otherwise.
fn check_search(data: Dataset, metric: Metric, rows: &Points, iterations: &[Points]) -> Result<()> {
    let mut known = Points::empty(rows.columns());
    iterations.iter().flat_map(Points::iter).for_each(|center| known.push(center));
    let spec = Spec { data, metric, column_factors: None, known: Some(&known), labels_only: false };
    for kernel in Kernel::available() {
        let exec = &Exec::default().with_kernel(kernel);
        with_geometry!(spec, exec, geometry => {
            let geometry = geometry.accelerated(iterations[0].len(), Algorithm::Auto.into());
            let mut search = geometry.search(exec)?;
            for centers in iterations {
                search.assign(centers, exec)?;
                for (row, &label) in rows.iter().zip(search.labels()) {
                    let distances = Vec::from_iter(centers.iter().map(|to| naive_distance(metric, row, to)));
                    let least = distances.iter().copied().fold(f64::INFINITY, f64::min);
                    assert!(distances[label as usize] <= least * (1.0 + 1e-14), "{kernel}");
                    assert!(centers.iter().take(label as usize).all(|to| *to != centers[label as usize]));
                }
            }
            let (centers, count) = (&iterations[0], iterations[0].len());
            let rivals = Vec::from_iter((0..rows.len()).map(|row| (row % count) as u32));
            let costs = geometry.row_costs(&rivals, centers, exec)?;
            let limits = Vec::from_iter(costs.iter().map(|cost| cost * (1.0 + 1e-15)));
            let mut marks = vec![0; rows.len().div_ceil(RUN) * count];
            geometry.challenge(centers, &limits, &mut marks, exec)?;
            for row in (0..rows.len()).filter(|&row| costs[row] > 1e-290) {
                assert_eq!(marks[row / RUN * count + row % count] >> (row % RUN) & 1, 1, "{kernel}");
            }
        });
    }
    Ok(())
}

/// Checks medians and costs as labels change a little, or all at once.
fn check_medians(case: &Case, weighted: bool, planned_clusters: usize) -> Result<()> {
    let random = &mut Generator::seed_from_u64(case.seed);
    let (rows, clusters) = (case.points(case.rows, random), 1 + case.clusters % 5);
    let mut weights = Vec::from_iter(
        (0..case.rows).map(|_| f64::from(if weighted { random.random_range(0..4) } else { 1 })),
    );
    weights[0] = 1.0;
    let data = Dataset::new(rows.view())?;
    let data = if weighted { data.with_weights(&weights)? } else { data };
    let spec = Spec {
        data,
        metric: Metric::Manhattan,
        column_factors: None,
        known: None,
        labels_only: false,
    };
    let exec = &Exec::default();
    with_geometry!(spec, exec, geometry => {
        let geometry = geometry.accelerated(planned_clusters, Algorithm::Auto.into());
        let (mut rule, mut labels) = (geometry.center_rule(), vec![0; case.rows]);
        let mut centers = case.points(clusters, random);
        for share in [1.0, 0.02, 0.3, 0.0, 0.02, 1.0, 0.1] {
            for label in &mut labels {
                *label = if random.random_bool(share) { random.random_range(0..clusters as u32) } else { *label };
            }
            rule.adopt(&labels, &centers, exec)?;
            rule.update(&mut centers);
            for cluster in 0..clusters {
                let members = (0..case.rows).filter(|&row| labels[row] as usize == cluster);
                let members = Vec::from_iter(members.flat_map(|row| vec![&rows[row]; weights[row] as usize]));
                assert_eq!(rule.weight(cluster) > 0.0, !members.is_empty());
                for column in (0..case.columns).filter(|_| !members.is_empty()) {
                    let mut values = Vec::from_iter(members.iter().map(|row| row[column]));
                    values.sort_by(f64::total_cmp);
                    let median = (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0;
                    assert_eq!(centers[cluster][column], median);
                }
                let cost: f64 = members.iter().map(|row| naive_distance(Metric::Manhattan, row, &centers[cluster])).sum();
                assert!((geometry.unit().inertia(rule.cost(cluster)).value - cost).abs() <= 1e-11 * cost);
            }
        }
    });
    Ok(())
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn norms_match_the_oracle(mut case in cases(1..24_usize), metric in metrics()) {
        (case.rows, case.clusters) = (case.rows.div_ceil(2), case.clusters.div_ceil(3));
        let random = &mut Generator::seed_from_u64(case.seed);
        let rows = case.points(case.rows, random);
        let iterations = case.iterations(&rows, random);
        check_search(Dataset::new(rows.view()).unwrap(), metric, &rows, &iterations).unwrap();
    }

    #[test]
    fn sparse_rows_match_the_oracle(case in cases(1..60_usize), density in 0.05..1.0) {
        let random = &mut Generator::seed_from_u64(case.seed);
        let dense: Array2<f64> = case.points(case.rows, random).view().to_owned();
        let rows = Points::from(&dense.mapv(|x| if random.random_bool(density) { x } else { 0.0 }));
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in rows.iter() {
            let entries = (0..).zip(row).filter(|&(_, &value)| value != 0.0);
            entries.for_each(|(column, &value)| {
                indices.push(column);
                values.push(value);
            });
            starts.push(values.len() as i64);
        }
        let data = Dataset::sparse(&starts, &indices, &values, case.columns).unwrap();
        check_search(data, Metric::Euclidean, &rows, &case.iterations(&rows, random)).unwrap();
    }

    #[test]
    fn medians_match_sorting(case in cases(1..10_usize), weighted: bool) {
        // The plan for one cluster keeps running medians, and that for many selects them afresh.
        check_medians(&case, weighted, 1).unwrap();
        check_medians(&case, weighted, 1000).unwrap();
    }
}
