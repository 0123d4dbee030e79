//! Awkward rows and centres for the property tests of every geometry.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

use crate::fit::seeding::Generator;
use crate::kernel::Points;

/// Direct differences, added as NumPy adds them.
pub fn naive_cost(a: &[f64], b: &[f64]) -> f64 {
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

#[derive(Debug, Clone, Copy)]
pub enum Kind {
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
pub struct Case {
    pub rows: usize,
    pub columns: usize,
    pub clusters: usize,
    pub kind: Kind,
    pub single: bool,
    pub seed: u64,
}

pub fn cases(columns: impl Strategy<Value = usize>) -> impl Strategy<Value = Case> {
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

    pub fn points(&self, count: usize, random: &mut Generator) -> Points {
        let mut points = Points::empty(self.columns);
        (0..count).for_each(|_| points.push(&self.point(random)));
        points
    }

    /// Centres that creep, stand still, jump, tie and change in number.
    pub fn iterations(&self, rows: &Points, random: &mut Generator) -> Vec<Points> {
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
        let mut iterations = vec![centers.clone()];
        for iteration in 0..9 {
            let (step, count) = ([0.1, 1e-3, 1e-7][iteration % 3], centers.len());
            for cluster in 0..count {
                if random.random_bool(0.6) {
                    centers[cluster]
                        .iter_mut()
                        .for_each(|x| *x += step * random.random_range(-1.0..1.0));
                }
            }
            let (one, row) =
                (random.random_range(0..count), &rows[random.random_range(0..self.rows)]);
            match iteration {
                1 | 2 | 7 => plant_near_tie(&mut centers, row, random),
                3 => centers[one].copy_from_slice(row),
                4 => centers.push(&centers.clone()[one]),
                6 => centers.swap_remove(one),
                _ => {}
            }
            iterations.push(centers.clone());
        }
        iterations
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

pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}
