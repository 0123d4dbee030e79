//! Every kernel path and every acceleration against a naive oracle, iteration by iteration.

use std::num::NonZero;

use ndarray::Array2;
use proptest::prelude::*;
use rand::SeedableRng;

use super::plan::Bounds;
use super::*;
use crate::Metric;
use crate::fit::seeding::Generator;
use crate::geometry::cases::{Case, Kind, cases, config, naive_cost};
use crate::geometry::{RUN, Spec};
use crate::kernel::coarse;

fn naive_labels(rows: &Points, centers: &Points) -> Vec<u32> {
    let nearest = |row| {
        let costs = centers.iter().map(|center| naive_cost(row, center)).zip(0..);
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    };
    rows.iter().map(nearest).collect()
}

impl Case {
    /// Calls `check` with the geometry of this case on every kernel path.
    fn on_every_kernel(&self, rows: &Points, check: impl Fn(&mut Euclidean, &Exec)) {
        let double: Array2<f64> = rows.view().to_owned();
        let single = double.mapv(|x| x as f32);
        let data =
            if self.single { Dataset::new(single.view()) } else { Dataset::new(double.view()) };
        let reach = Points::from(&Array2::from_elem((1, self.columns), 1e37));
        for kernel in Kernel::available() {
            let exec = Exec::default().with_kernel(kernel).with_threads(NonZero::new(2).unwrap());
            let (data, metric, known) = (data.clone().unwrap(), Metric::Euclidean, Some(&reach));
            let spec = Spec { data, metric, column_factors: None, known, labels_only: false };
            check(&mut spec.euclidean(&exec).unwrap(), &exec);
        }
    }

    fn check_plans(&self, plans: &[(Option<usize>, Bounds, bool)]) {
        let random = &mut Generator::seed_from_u64(self.seed);
        let rows = self.points(self.rows, random);
        let iterations = self.iterations(&rows, random);
        let expected: Vec<_> =
            iterations.iter().map(|centers| naive_labels(&rows, centers)).collect();
        self.on_every_kernel(&rows, |space, exec| {
            space.plan.coarse =
                coarse::COLUMNS.contains(&self.columns) && !self.seed.is_multiple_of(3);
            space.plan.recodes = self.seed.is_multiple_of(5);
            for &plan in plans {
                (space.plan.tree, space.plan.bounds, space.plan.cached) = plan;
                let mut search = space.search(exec).unwrap();
                for (iteration, (centers, expected)) in iterations.iter().zip(&expected).enumerate()
                {
                    search.assign(centers, exec).unwrap();
                    assert_eq!(
                        search.labels(),
                        expected,
                        "{} {plan:?} iteration {iteration}",
                        exec.kernel()
                    );
                }
            }
        });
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
            (None, Bounds::FewCenters, false),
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
                costs.iter().map(|&cost| shift_exponent(cost, 2 * space.units.exponent)).collect();
            for plan in [(Bounds::None, false), (Bounds::None, true), (Bounds::Groups(1), false)] {
                (space.plan.bounds, space.plan.cached) = plan;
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
    fn long_rows_with_few_centres_match_the_oracle(mut case in cases(192..1100_usize)) {
        case.clusters = 1 + case.clusters % 11;
        case.check_plans(&[(None, Bounds::FewCenters, false)]);
    }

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
        let iterations = case.iterations(&rows, random);
        let expected: Vec<_> = iterations.iter().map(|centers| naive_labels(&rows, centers)).collect();
        // The tree is driven directly, as a search would give up one that prunes little.
        case.on_every_kernel(&rows, |space, exec| {
            let mut tree = tree::Tree::new(space, case.rows * usize::from(copied), exec).unwrap();
            let mut labels = vec![0; case.rows];
            for (centers, expected) in iterations.iter().zip(&expected) {
                tree.assign(space, centers, &mut labels, exec).unwrap();
                assert_eq!(&labels, expected, "{}", exec.kernel());
            }
        });
    }
}

impl Case {
    fn check_codebook(&self, count: usize) {
        let random = &mut Generator::seed_from_u64(self.seed);
        let rows = self.points(self.rows, random);
        for centers in self.iterations(&rows, random).iter().skip(2).step_by(3) {
            let count = count.min(centers.len());
            let ranked = |row| {
                let mut all =
                    Vec::from_iter(centers.iter().map(|center| naive_cost(row, center)).zip(0..));
                all.sort_by(|a, b| a.0.total_cmp(&b.0));
                all.into_iter().take(count)
            };
            let (least, expected): (Vec<f64>, Vec<u32>) = rows.iter().flat_map(ranked).unzip();
            self.on_every_kernel(&rows, |space, exec| {
                let book = Codebook::new(space, centers, exec).unwrap();
                let (mut labels, mut costs) = (vec![0; expected.len()], vec![0.0; expected.len()]);
                book.search(
                    space,
                    centers,
                    Nearest { count, labels: &mut labels, costs: &mut costs },
                    exec,
                )
                .unwrap();
                assert_eq!(labels, expected, "{}", exec.kernel());
                costs
                    .iter_mut()
                    .for_each(|cost| *cost = shift_exponent(*cost, -2 * space.units.exponent));
                assert_eq!(costs, least, "{}", exec.kernel());
                let labels = &mut vec![0; self.rows];
                book.search(space, centers, Nearest { count: 1, labels, costs: &mut [] }, exec)
                    .unwrap();
                assert!(labels.iter().eq(expected.iter().step_by(count)), "{}", exec.kernel());
            });
        }
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn a_codebook_matches_the_oracle(mut case in cases(1..150_usize), count in 1..24_usize) {
        case.rows = case.rows / 3 + 1;
        case.clusters += 530 * (case.seed % 4 / 2) as usize;
        case.check_codebook(count);
    }

    #[test]
    fn a_distance_table_is_close_and_its_least_is_exact(case in cases(1..200_usize)) {
        let random = &mut Generator::seed_from_u64(case.seed);
        let rows = case.points(case.rows / 4 + 1, random);
        let centers = &case.iterations(&case.points(case.rows, random), random)[4];
        case.on_every_kernel(&rows, |space, exec| {
            let table = DistanceTable::new(centers, space.normalizer.origin(), space.factors());
            let unscaled = |cost| shift_exponent(cost, -2 * space.units.exponent);
            let found: Vec<f64> = table.fill(centers, &space.data, unscaled, exec).unwrap();
            for (row, found) in rows.iter().zip(found.chunks(centers.len())) {
                let costs = Vec::from_iter(centers.iter().map(|center| naive_cost(row, center)));
                for (found, cost) in found.iter().zip(&costs) {
                    assert!((found - cost).abs() <= 1e-12 * cost);
                }
                let least = |all: &[f64]| all.iter().map(|cost| cost.to_bits()).zip(0..).min();
                assert_eq!(least(found), least(&costs));
            }
        });
    }
}

#[test]
fn sketches_prune_centres_along_a_line_and_stay_exact() {
    for columns in [3, 40, 130] {
        let case =
            Case { rows: 150, columns, clusters: 1200, kind: Kind::Line, single: false, seed: 1 };
        case.check_codebook(3);
        let centers = case.points(case.clusters, &mut Generator::seed_from_u64(2));
        case.on_every_kernel(&centers, |space, exec| {
            assert!(Codebook::new(space, &centers, exec).unwrap().prunes())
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
