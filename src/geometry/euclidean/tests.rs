//! Every kernel path and every acceleration against a naive oracle, round by round.

use std::num::NonZero;

use ndarray::Array2;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng};

use super::plan::Bounds;
use super::*;
use crate::geometry::Search;
use crate::kernel::coarse;
use crate::seeding::Generator;

/// Direct differences, added as NumPy adds them.
fn naive_cost(a: &[f64], b: &[f64]) -> f64 {
    fn sum(terms: &[f64]) -> f64 {
        if terms.len() > 128 {
            let (low, high) = terms.split_at(terms.len() / 2 - terms.len() / 2 % 8);
            return sum(low) + sum(high);
        }
        let (whole, rest) = terms.split_at(terms.len() - terms.len() % 8);
        let lane = |first| whole.iter().skip(first).step_by(8).sum::<f64>();
        let quad = |at| (lane(at) + lane(at + 1)) + (lane(at + 2) + lane(at + 3));
        rest.iter().fold(quad(0) + quad(4), |total, term| total + term)
    }
    sum(&a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).collect::<Vec<_>>())
}

fn naive_labels(rows: &Points, centers: &Points) -> Vec<u32> {
    let nearest = |row| {
        let costs = centers.iter().map(|center| naive_cost(row, center)).zip(0..);
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    };
    rows.iter().map(nearest).collect()
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    Noise,
    Blobs,
    /// Small integers, so that exact ties and duplicates abound.
    Lattice,
    FarFromOrigin,
    FarApart,
    Outliers,
    /// One column dwarfs the rest, as do a few cells.
    Spiky,
    /// All but on one line, so that bounds from the main axis are all but tight.
    Line,
}

#[derive(Debug, Clone)]
struct Case {
    rows: usize,
    columns: usize,
    clusters: usize,
    kind: Kind,
    single: bool,
    seed: u64,
}

fn cases(columns: impl Strategy<Value = usize>) -> impl Strategy<Value = Case> {
    use Kind::*;
    let kinds = prop::sample::select(vec![
        Noise,
        Blobs,
        Lattice,
        FarFromOrigin,
        FarApart,
        Outliers,
        Spiky,
        Line,
    ]);
    (1..330_usize, columns, 1..70_usize, kinds, any::<bool>(), any::<u64>()).prop_map(
        |(rows, columns, clusters, kind, single, seed)| Case {
            rows,
            columns,
            clusters,
            kind,
            single,
            seed,
        },
    )
}

impl Case {
    fn point(&self, random: &mut Generator) -> Vec<f64> {
        let group = f64::from(random.random_range(0..3));
        let wild = random.random_bool(0.04).then(|| 10_f64.powi(random.random_range(3..36)));
        let place: f64 = random.random_range(-1.0..1.0);
        let value = |column: usize| {
            let noise = random.random_range(-1.0..1.0);
            match self.kind {
                Kind::Noise => noise,
                Kind::Blobs => noise + 6.0 * (group * column as f64 + group).sin(),
                Kind::Lattice => (2.0 * noise).round(),
                Kind::FarFromOrigin => noise + if self.single { 1e5 } else { 1e13 },
                Kind::FarApart => noise + group * if self.single { 1e4 } else { 1e9 },
                Kind::Outliers => noise * wild.unwrap_or(1.0),
                Kind::Spiky if column == 0 || random.random_bool(0.01) => 50.0 * noise,
                Kind::Spiky => noise,
                Kind::Line => 30.0 * place.powi(5) * (1.0 + column as f64).sin() + 1e-6 * noise,
            }
        };
        let stored = |x: f64| if self.single { f64::from(x as f32) } else { x };
        (0..self.columns).map(value).map(stored).collect()
    }

    fn points(&self, count: usize, random: &mut Generator) -> Points {
        let mut points = Points::empty(self.columns);
        (0..count).for_each(|_| points.push(&self.point(random)));
        points
    }

    /// Centres that creep, stand still, jump, tie and change in number.
    fn rounds(&self, rows: &Points, random: &mut Generator) -> Vec<Points> {
        let mut centers = self.points(self.clusters, random);
        if self.seed.is_multiple_of(2) {
            // As means of many rows in many columns do, these lie far nearer each other than rows.
            let middle = centers[0].to_vec();
            let mean: Vec<f64> = (0..self.columns)
                .map(|at| rows.iter().map(|row| row[at]).sum::<f64>() / self.rows as f64)
                .collect();
            for cluster in 0..self.clusters {
                let columns = centers[cluster].iter_mut().zip(&middle).zip(&mean);
                columns.for_each(|((x, middle), mean)| *x = mean + 0.02 * (*x - middle));
            }
        }
        let mut rounds = vec![centers.clone()];
        for round in 0..9 {
            let (step, count) = ([0.1, 1e-3, 1e-7][round % 3], centers.len());
            for cluster in 0..count {
                if random.random_bool(0.6) {
                    centers[cluster]
                        .iter_mut()
                        .for_each(|x| *x += step * random.random_range(-1.0..1.0));
                }
            }
            let (one, row) =
                (random.random_range(0..count), &rows[random.random_range(0..self.rows)]);
            match round {
                1 | 2 | 7 => plant_near_tie(&mut centers, row, random),
                3 => centers[one].copy_from_slice(row),
                4 => centers.push(&centers.clone()[one]),
                6 => centers.swap_remove(one),
                _ => {}
            }
            rounds.push(centers.clone());
        }
        rounds
    }

    /// Calls `check` with the geometry of this case on every kernel path.
    fn on_every_kernel(&self, rows: &Points, check: impl Fn(&mut Euclidean, &Exec)) {
        let double: Array2<f64> = rows.view().to_owned();
        let single = double.mapv(|x| x as f32);
        let data =
            if self.single { Dataset::new(single.view()) } else { Dataset::new(double.view()) };
        let reach = Points::from(&Array2::from_elem((1, self.columns), 1e37));
        for kernel in Kernel::available() {
            let exec = Exec::default().with_kernel(kernel).with_threads(NonZero::new(2).unwrap());
            check(
                &mut Euclidean::new(data.clone().unwrap(), None, Some(&reach), &exec).unwrap(),
                &exec,
            );
        }
    }

    fn check_plans(&self, plans: &[(Option<usize>, Bounds, bool)]) {
        let random = &mut Generator::seed_from_u64(self.seed);
        let rows = self.points(self.rows, random);
        let rounds = self.rounds(&rows, random);
        let expected: Vec<_> = rounds.iter().map(|centers| naive_labels(&rows, centers)).collect();
        self.on_every_kernel(&rows, |space, exec| {
            space.plan.coarse =
                coarse::COLUMNS.contains(&self.columns) && !self.seed.is_multiple_of(3);
            for &plan in plans {
                (space.plan.tree, space.plan.bounds, space.plan.shelved) = plan;
                let mut search = space.search(exec).unwrap();
                for (round, (centers, expected)) in rounds.iter().zip(&expected).enumerate() {
                    search.assign(centers, exec).unwrap();
                    assert_eq!(
                        search.labels(),
                        expected,
                        "{} {plan:?} round {round}",
                        exec.kernel()
                    );
                }
            }
        });
    }
}

/// Mirrors a row's nearest centre through the row, all but for a hair.
fn plant_near_tie(centers: &mut Points, row: &[f64], random: &mut Generator) {
    let costs = centers.iter().map(|center| naive_cost(row, center)).zip(0..);
    let nearest: usize = costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
    let hair = random.random_range(-1.0..1.0) * 10_f64.powi(-random.random_range(3..18));
    let mirrored: Vec<f64> =
        row.iter().zip(&centers[nearest]).map(|(x, c)| x + (x - c) * (1.0 + hair)).collect();
    let other = random.random_range(0..centers.len());
    centers[other].copy_from_slice(&mirrored);
}

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn tiles_and_hamerly_match_the_oracle(case in cases(1..40_usize)) {
        case.check_plans(&[
            (None, Bounds::None, false),
            (None, Bounds::Hamerly, false),
            (None, Bounds::Hamerly, true),
        ]);
    }

    #[test]
    fn group_bounds_match_the_oracle(case in cases(1..80_usize)) {
        case.check_plans(&[1, 2, 99].map(|most| (None, Bounds::Groups(most), false)));
    }

    #[test]
    fn a_challenge_marks_every_row_that_a_candidate_undercuts(case in cases(1..40_usize)) {
        let random = &mut Generator::seed_from_u64(case.seed);
        let rows = case.points(case.rows, random);
        let candidates = case.points(case.clusters, random);
        // Each row's cost is a hair above that to some candidate.
        let rival = |row: usize| naive_cost(&rows[row], &candidates[row % case.clusters]);
        let costs: Vec<f64> = (0..case.rows).map(|row| rival(row) * (1.0 + 1e-15)).collect();
        case.on_every_kernel(&rows, |space, exec| {
            let scaled: Vec<f64> =
                costs.iter().map(|&cost| shift_exponent(cost, 2 * space.exponent)).collect();
            for plan in [(Bounds::None, false), (Bounds::None, true), (Bounds::Groups(1), false)] {
                (space.plan.bounds, space.plan.shelved) = plan;
                let mut marks = vec![0; case.rows.div_ceil(RUN) * case.clusters];
                space.challenge(&candidates, &scaled, &mut marks, exec).unwrap();
                for (row, point) in rows.iter().enumerate() {
                    for (candidate, center) in candidates.iter().enumerate() {
                        let mark = marks[row / RUN * case.clusters + candidate];
                        let marked = mark >> (row % RUN) & 1;
                        assert!(marked == 1 || naive_cost(point, center) >= costs[row], "{plan:?}");
                    }
                }
            }
        });
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn many_columns_match_the_oracle(mut case in cases(96..300_usize)) {
        case.clusters += 30;
        case.check_plans(&[
            (None, Bounds::None, false),
            (None, Bounds::Hamerly, true),
            (None, Bounds::Groups(2), false),
            (None, Bounds::Groups(99), false),
        ]);
    }
}

proptest! {
    #![proptest_config(config(50))]

    #[test]
    fn trees_match_the_oracle(mut case in cases(1..7_usize), copied in any::<bool>()) {
        case.rows *= 31;
        let random = &mut Generator::seed_from_u64(case.seed);
        let rows = case.points(case.rows, random);
        let rounds = case.rounds(&rows, random);
        let expected: Vec<_> = rounds.iter().map(|centers| naive_labels(&rows, centers)).collect();
        // The tree is driven directly, as a search would give up one that prunes little.
        case.on_every_kernel(&rows, |space, exec| {
            let mut tree = tree::Tree::new(space, case.rows * usize::from(copied), exec).unwrap();
            let mut labels = vec![0; case.rows];
            for (centers, expected) in rounds.iter().zip(&expected) {
                tree.assign(space, centers, &mut labels, exec).unwrap();
                assert_eq!(&labels, expected, "{}", exec.kernel());
            }
        });
    }
}

#[test]
fn a_tree_that_prunes_little_hands_over_to_bounds() {
    let case =
        Case { rows: 900, columns: 6, clusters: 9, kind: Kind::Noise, single: true, seed: 1 };
    case.check_plans(&[(Some(900), Bounds::Hamerly, true)]);
}

#[test]
fn a_tree_prunes_most_pairs_in_two_columns() {
    let case =
        Case { rows: 20_000, columns: 2, clusters: 100, kind: Kind::Noise, single: true, seed: 1 };
    let random = &mut Generator::seed_from_u64(case.seed);
    let (rows, centers) = (case.points(case.rows, random), case.points(case.clusters, random));
    case.on_every_kernel(&rows, |space, exec| {
        let mut tree = tree::Tree::new(space, case.rows, exec).unwrap();
        assert!(tree.assign(space, &centers, &mut vec![0; case.rows], exec).unwrap() < 0.1);
    });
}
