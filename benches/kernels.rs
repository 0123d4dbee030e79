//! One thread of each kernel path. Throughput counts multiply-adds, as if none were skipped.

use std::hint::black_box;
use std::num::NonZero;
use std::time::Duration;

use centroidal::medoids::{KMedoids, Method};
use centroidal::objects::{Matrix, Vectors, pairwise};
use centroidal::validity::{Partition, Silhouette};
use centroidal::{Dataset, Exec, Init, KMeans, Kernel, Metric, Model};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use ndarray::{Array2, s};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Rows, columns and clusters.
const SHAPES: [(usize, usize, usize); 4] =
    [(65_536, 3, 64), (65_536, 12, 8), (16_384, 64, 256), (4096, 768, 512)];
const ITERATIONS: usize = 20;

fn noise(rows: usize, columns: usize) -> Array2<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    Array2::from_shape_fn((rows, columns), |_| random.random())
}

fn one_thread(kernel: Kernel) -> Exec<'static> {
    Exec::default().with_kernel(kernel).with_threads(NonZero::<usize>::MIN)
}

/// The ceiling: independent float32 multiply-adds in the widest registers, with no loads.
fn peak(criterion: &mut Criterion) {
    const CHAINS: usize = 12;
    const STEPS: usize = 100_000;

    #[inline(always)]
    fn spin<S: Simd>(simd: S) -> usize {
        let factor = S::f32s::splat(simd, black_box(0.5));
        let mut chains = [factor; CHAINS];
        chains.iter_mut().for_each(|chain| *chain = black_box(*chain));
        for _ in 0..STEPS {
            for chain in &mut chains {
                *chain = chain.mul_add(factor, factor);
            }
        }
        black_box(chains);
        STEPS * CHAINS * S::f32s::LEN
    }

    let run = || dispatch!(Level::new(), simd => spin(simd));
    let mut group = criterion.benchmark_group("peak");
    group.throughput(Throughput::Elements(run() as u64));
    group.bench_function(Kernel::best().name(), |bencher| bencher.iter(run));
}

/// The dense kernel, with its checks of the input and its exact rechecks.
fn assign(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("assign");
    for (rows, columns, k) in SHAPES {
        let double = noise(rows + k, columns);
        let model = Model::new(double.slice(s![rows.., ..]), None).unwrap();
        let (double, single) =
            (double.slice(s![..rows, ..]), double.slice(s![..rows, ..]).mapv(|x| x as f32));
        group.throughput(Throughput::Elements((rows * columns * k) as u64));
        for (width, data) in [("f32", Dataset::new(single.view())), ("f64", Dataset::new(double))] {
            let data = data.unwrap();
            for kernel in Kernel::available() {
                let id =
                    BenchmarkId::new(format!("{kernel}/{width}"), format!("{rows}x{columns}x{k}"));
                group.bench_function(id, |bencher| {
                    bencher.iter(|| model.predict(&data, &one_thread(kernel)))
                });
            }
        }
    }
}

/// Whole fits: iterations with their bounds and updates, and seeding with one iteration.
fn fit(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("fit");
    for (rows, columns, k) in SHAPES {
        let x = noise(rows, columns).mapv(|x| x as f32);
        let (data, exec) = (Dataset::new(x.view()).unwrap(), one_thread(Kernel::best()));
        for (name, init, max_iter) in
            [("iterations", Init::Random, ITERATIONS), ("seeding", Init::KMeansPlusPlus, 1)]
        {
            let kmeans = KMeans { init, max_iter, tol: 0.0, refine: 0.0, ..KMeans::new(k) };
            let id = BenchmarkId::new(name, format!("{rows}x{columns}x{k}"));
            group.bench_function(id, |bencher| bencher.iter(|| kmeans.fit(&data, &exec)));
        }
    }
}

/// One iteration of means with its last labels, to compare with `assign`, and twenty of medians.
fn update(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("update");
    for (rows, columns, k) in SHAPES {
        let (x, shape) = (noise(rows, columns), format!("{rows}x{columns}x{k}"));
        let (data, exec) = (Dataset::new(x.view()).unwrap(), one_thread(Kernel::best()));
        let init = Init::Centers(x.slice(s![..k, ..]).to_owned());
        let means = KMeans { init, max_iter: 1, refine: 0.0, ..KMeans::new(k) };
        group.bench_function(BenchmarkId::new("means", &shape), |bencher| {
            bencher.iter(|| means.fit(&data, &exec).unwrap())
        });
        let (metric, init) = (Metric::Manhattan, Init::Random);
        let medians = KMeans { metric, init, max_iter: ITERATIONS, refine: 0.0, ..KMeans::new(k) };
        if k * columns < 1000 {
            group.bench_function(BenchmarkId::new("medians", &shape), |bencher| {
                bencher.iter(|| medians.fit(&data, &exec).unwrap())
            });
        }
    }
}

/// Each method to its first optimum, on a condensed matrix.
fn medoids(criterion: &mut Criterion) {
    let (x, exec) = (noise(2000, 8), one_thread(Kernel::best()));
    let vectors = Vectors::new(Dataset::new(x.view()).unwrap(), Metric::Euclidean, None, &exec);
    let distances = pairwise(&vectors.unwrap(), &Vec::from_iter(0..2000), &exec).unwrap();
    let matrix = Matrix::condensed(&distances, &exec).unwrap();
    let mut group = criterion.benchmark_group("medoids");
    for method in [Method::FasterPam, Method::Alternate] {
        for k in [10, 100] {
            let medoids = KMedoids { method, refine: 0.0, ..KMedoids::new(k) };
            group.bench_function(BenchmarkId::new(method.name(), k), |bencher| {
                bencher.iter(|| medoids.fit(&matrix, None, &exec).unwrap())
            });
        }
    }
}

/// Every row's silhouette under labels that let nothing be skipped.
fn silhouette(criterion: &mut Criterion) {
    const ROWS: usize = 8192;
    let (mut group, exec) = (criterion.benchmark_group("silhouette"), one_thread(Kernel::best()));
    let labels = Vec::from_iter((0..ROWS as u32).map(|row| row % 8));
    let partition = Partition::new(&labels, ROWS, &exec).unwrap();
    for columns in [3, 12, 64] {
        let x = noise(ROWS, columns);
        for metric in [Metric::Euclidean, Metric::Manhattan] {
            let space = Vectors::new(Dataset::new(x.view()).unwrap(), metric, None, &exec).unwrap();
            group.throughput(Throughput::Elements((ROWS * ROWS * columns) as u64));
            group.bench_function(BenchmarkId::new(format!("{metric:?}"), columns), |bencher| {
                bencher.iter(|| Silhouette::new(&space, &partition, None, &exec).unwrap())
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2));
    targets = peak, assign, update, fit, medoids, silhouette
}
criterion_main!(benches);
