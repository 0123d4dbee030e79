//! Clusters three groups of points and scores the result: `cargo run --example cluster`.

use centroidal::objects::Vectors;
use centroidal::validity::{Partition, Silhouette};
use centroidal::{Dataset, Exec, KMeans, Metric};
use ndarray::{Array2, array};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn main() -> centroidal::Result<()> {
    let (middles, mut random) =
        ([[0.0, 0.0], [5.0, 0.0], [0.0, 5.0]], Xoshiro256PlusPlus::seed_from_u64(0));
    let x = Array2::from_shape_fn((3000, 2), |(row, column)| {
        middles[row % 3][column] + random.random_range(-1.0..1.0)
    });

    let (data, exec) = (Dataset::new(x.view())?, Exec::default());
    let fit = KMeans::new(3).fit(&data, &exec)?;
    println!("centres:\n{:.2}", fit.model.centers());

    let space = Vectors::new(data, Metric::Euclidean, None, &exec)?;
    let partition = Partition::new(&fit.labels, data.rows(), &exec)?;
    println!("silhouette: {:.3}", Silhouette::new(&space, &partition, None, &exec)?.mean);

    let new = array![[4.5, 0.5]];
    println!("{new} is in cluster {}", fit.model.predict(&Dataset::new(new.view())?, &exec)?[0]);
    Ok(())
}
