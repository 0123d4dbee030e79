//! The portable path does the arithmetic of the AVX-512 one, so every CPU tests both forms.

use rand::{RngExt, SeedableRng};

use super::*;
use crate::Kernel;
use crate::fit::seeding::Generator;
use crate::kernel::normalizer::Normalizer;
use crate::kernel::{Points, Rows, Values, simd};

/// Noise first, then points made to overflow narrow sums: flat, spiked, and heavy in one run.
fn points(columns: usize) -> Points {
    let mut random = Generator::seed_from_u64(columns as u64);
    let mut points = Points::empty(columns);
    for index in 0..LANES {
        let sign = if index % 2 == 0 { 1.0 } else { -1.0 };
        let value = |column: usize| match index / 2 {
            0 | 1 => random.random_range(-1.0..1.0),
            2 => 1.0,
            3 => f64::from(column == 5),
            4 => f64::from(column / 2 == 2),
            5 => f64::from(column < RUN && column % 4 < 2),
            6 => random.random_range(0.0..1.0_f64).powi(9),
            _ => 0.0,
        };
        points.push(&(0..columns).map(value).map(|x| sign * x).collect::<Vec<_>>());
    }
    points
}

#[test]
fn floors_lie_just_under_the_16_bit_estimates() {
    for columns in [96, 100, 257, 768, 8192] {
        let points = points(columns);
        let (values, factors) =
            (Rows::new(points.as_slice(), columns), vec![2_f64.powi(380); columns]);
        let ids: Vec<u32> = (0..LANES as u32).collect();
        for kernel in Kernel::available() {
            simd!(kernel, simd => {
                let normalizer = Normalizer::around(kernel, Values::Double(values), &[14, 15], &factors);
                let mut codes = Codes::zeros(LANES, columns);
                let mut writer = codes.writer();
                (0..LANES).for_each(|at| writer.write(simd, &normalizer, at, values.get(at)));
                let panel = Panel::new(&codes, &ids, columns);
                let mut rows = CoarseRows::new(0, LANES, columns);
                let mut coarse = CoarsePanel::new(columns);
                for at in 0..LANES {
                    rows.quantise(simd, &codes, at);
                    coarse.set(simd, at, &panel, &codes);
                }
                let mut seen = 0;
                rows.sweep(simd, &ids[1..], &coarse, |row, floors| {
                    let estimates = codes.estimates(simd, row as u32, &panel);
                    for lane in 0..LANES {
                        let norms = (codes.scale(row).norm * codes.scale(lane).norm).sqrt();
                        let slack = estimates[lane] - floors[lane];
                        let most = if row.max(lane) < 4 { 0.12 * norms } else { f32::INFINITY };
                        assert!((0.0..=most).contains(&slack), "{kernel} {columns} {row} {lane}");
                        seen += 1;
                    }
                });
                assert_eq!(seen, (LANES - 1) * LANES);
            });
        }
    }
}
