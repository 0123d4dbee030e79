use ndarray::Array2;
use rand::{RngExt, SeedableRng};

use super::{Center, intervals};
use crate::fit::seeding::Generator;
use crate::{Dataset, Exec};

/// The cost of every interval of sorted pairs of a value and a weight, each from its own sums.
fn interval_costs(pairs: &[(f64, f64)], center: Center) -> Vec<Vec<f64>> {
    let from = |start: usize| {
        let (mut weight, mut mean, mut cost, mut middle, mut below) = (0.0, 0.0, 0.0, start, 0.0);
        let extend = |&(value, own): &(f64, f64)| {
            weight += own;
            if center == Center::Mean {
                let offset = value - pairs[start].0 - mean;
                mean += offset * own / weight;
                cost += own * (weight - own) / weight * offset * offset;
                return cost;
            }
            cost += own * (value - pairs[middle].0);
            while 2.0 * (below + pairs[middle].1) < weight {
                below += pairs[middle].1;
                cost += (2.0 * below - weight) * (pairs[middle + 1].0 - pairs[middle].0);
                middle += 1;
            }
            cost
        };
        Vec::from_iter(pairs[start..].iter().map(extend))
    };
    (0..pairs.len()).map(from).collect()
}

#[test]
fn intervals_cost_what_the_plain_recurrence_finds() {
    let generator = &mut Generator::seed_from_u64(0);
    for case in 0..240 {
        let rows = [5, 40, 700][case % 3];
        let draw = |_| {
            let (u, group) = (generator.random::<f64>(), f64::from(generator.random_range(0..4)));
            let value = [u, (8.0 * u).exp(), (60.0 * u).floor(), u + 3.0 * group, u + 1e12 * group];
            (
                value[case % 5],
                if case % 7 < 3 { f64::from(generator.random_range(1..50)) } else { 1.0 },
            )
        };
        let mut pairs = Vec::from_iter((0..rows).map(draw));
        let x = Array2::from_shape_fn((rows, 1), |(row, _)| pairs[row].0);
        let weights = Vec::from_iter(pairs.iter().map(|pair| pair.1));
        let data = Dataset::new(x.view()).unwrap();
        let data = if case % 7 < 3 { data.with_weights(&weights).unwrap() } else { data };
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let center = [Center::Mean, Center::Median][case % 2];
        let (costs, mut best) = (interval_costs(&pairs, center), vec![f64::INFINITY; rows + 1]);
        best[0] = 0.0;
        for count in 1..=rows.min(24) {
            for end in (1..=rows).rev() {
                let through = (0..end).map(|start| best[start] + costs[start][end - 1 - start]);
                best[end] = through.fold(best[end], f64::min);
            }
            let found = intervals(&data, count, center, &Exec::default()).unwrap();
            let cost = found.iter().map(|own| {
                let start = pairs.partition_point(|pair| pair.0 < own.least);
                costs[start][pairs.partition_point(|pair| pair.0 <= own.largest) - 1 - start]
            });
            let cost: f64 = cost.sum();
            assert!(
                (cost - best[rows]).abs() <= 1e-9 * cost,
                "case {case}, {count}: {cost} {}",
                best[rows]
            );
            assert!(found.len() == count || cost == 0.0);
        }
    }
}
