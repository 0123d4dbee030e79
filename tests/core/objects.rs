use centroidal::objects::{
    Dissimilarity, EditDistance, Graph, Matrix, Sequences, Warping, pairwise, table,
};
use centroidal::{Error, Kernel};
use ndarray::array;

use super::*;

/// Checks every distance, both in a table and in condensed form.
#[track_caller]
fn assert_distances(objects: &dyn Dissimilarity, naive: impl Fn(usize, usize) -> f64) {
    let (count, exec) = (objects.objects(), Exec::default());
    let ids = Vec::from_iter(0..count as u32);
    let expected = Array2::from_shape_fn((count, count), |(from, to)| naive(from, to));
    assert_all_close(table(objects, &ids, &ids, &exec).unwrap().view(), expected.view());
    let condensed = pairwise(objects, &ids, &exec).unwrap();
    let upper = Array2::from_shape_fn((count, count), |(i, j)| expected[[i.min(j), i.max(j)]]);
    let matrix = Matrix::condensed(&condensed, &exec).unwrap();
    assert_all_close(table(&matrix, &ids, &ids, &exec).unwrap().view(), upper.view());
}

fn starts<T>(sequences: &[Vec<T>]) -> Vec<usize> {
    (0..=sequences.len()).map(|end| sequences[..end].iter().map(Vec::len).sum()).collect()
}

#[test]
fn edit_distances_match_the_full_recurrence() {
    // Lengths around one and two machine words, and symbols beyond a byte.
    let (mut random, symbols) = (random(0), [0, 97, 97 + 256, 0x1F600]);
    let texts = [0, 1, 2, 7, 63, 64, 65, 130]
        .map(|length| Vec::from_iter((0..length).map(|_| symbols[random.random_range(0..4)])));
    let (starts, values) = (starts(&texts), texts.concat());
    assert_distances(&EditDistance(Sequences::new(&starts, &values).unwrap()), |from, to| {
        let (a, b) = (&texts[from], &texts[to]);
        let mut costs = Array2::from_shape_fn((a.len() + 1, b.len() + 1), |(i, j)| i + j);
        for (i, j) in ndarray::indices((a.len(), b.len())) {
            let substitution = costs[[i, j]] + usize::from(a[i] != b[j]);
            costs[[i + 1, j + 1]] = substitution.min(costs[[i, j + 1]].min(costs[[i + 1, j]]) + 1);
        }
        costs[[a.len(), b.len()]] as f64
    });
}

#[test]
fn warping_matches_the_full_recurrence_on_every_kernel() {
    for (channels, window) in [(1, None), (1, Some(0)), (1, Some(2)), (3, Some(1))] {
        let lengths = [1, 2, 9, 9, 10, 17, 5, 30, 12, 12, 3].into_iter().zip(0..);
        let series = Vec::from_iter(lengths.map(|(steps, seed)| groups(steps, channels, seed)));
        let flat = Vec::from_iter(series.iter().map(|x| Vec::from_iter(x.iter().copied())));
        let (starts, values) = (starts(&flat), flat.concat());
        let naive = |from: usize, to: usize| {
            let (a, b, window) = (&series[from], &series[to], window.unwrap_or(100));
            let (n, m) = (a.nrows(), b.nrows());
            let mut costs = Array2::from_elem((n + 1, m + 1), f64::INFINITY);
            costs[[0, 0]] = 0.0;
            for (i, j) in ndarray::indices((n, m)) {
                if i <= j + window + n.saturating_sub(m) && j <= i + window + m.saturating_sub(n) {
                    let before = costs[[i, j]].min(costs[[i, j + 1]]).min(costs[[i + 1, j]]);
                    costs[[i + 1, j + 1]] = before + (&a.row(i) - &b.row(j)).pow2().sum();
                }
            }
            costs[[n, m]].sqrt()
        };
        for exec in Kernel::available().map(|kernel| Exec::default().with_kernel(kernel)) {
            let sequences = Sequences::new(&starts, &values).unwrap();
            assert_distances(&Warping::new(sequences, channels, window, &exec).unwrap(), naive);
        }
    }
}

#[test]
fn shortest_paths_match_floyd_warshall() {
    // A ring, and then edges that may repeat, loop or have length 0.
    let (mut random, mut edges) = (random(1), Vec::new());
    let mut paths = Array2::from_elem((20, 20), f64::INFINITY);
    paths.diag_mut().fill(0.0);
    for at in 0..60 {
        let (a, b) = (at % 20, if at < 20 { (at + 1) % 20 } else { random.random_range(0..20) });
        let length = random.random_range(0..20) as f64 / 4.0;
        edges.push((a as u32, b as u32, length));
        paths[[a, b]] = paths[[a, b]].min(length);
        paths[[b, a]] = paths[[a, b]];
    }
    for (via, a, b) in ndarray::indices((20, 20, 20)) {
        paths[[a, b]] = paths[[a, b]].min(paths[[a, via]] + paths[[via, b]]);
    }
    let graph = Graph::new(20, edges.into_iter(), &Exec::default()).unwrap();
    assert_distances(&graph, |from, to| paths[[from, to]]);
}

#[test]
fn matrices_are_read_from_row_to_column() {
    let (x, exec) = (array![[0.0, 1.0, 2.0], [3.0, 0.0, 4.0], [5.0, 6.0, 0.0]], Exec::default());
    assert_distances(&Matrix::square(dataset(&x), &exec).unwrap(), |from, to| x[[from, to]]);
    let similar = Matrix::similarities(dataset(&x), &exec).unwrap();
    assert_distances(&similar, |from, to| if from == to { 0.0 } else { 6.0 - x[[from, to]] });
}

#[test]
fn errors_locate_the_bad_input() {
    let exec = Exec::default();
    let square = |x: Array2<f64>| Matrix::square(dataset(&x), &exec).unwrap_err();
    assert_eq!(square(array![[0.0, 1.0]]), Error::NotSquare { rows: 1, columns: 2 });
    assert_eq!(square(array![[0.0, 1.0], [1.0, 1.0]]), Error::Diagonal { row: 1, value: 1.0 });
    let error = square(array![[0.0, 1.0], [f64::NAN, 0.0]]);
    assert!(matches!(error, Error::NotFinite { row: 1, column: 0, .. }));
    let condensed = |values: &[f64]| Matrix::condensed(values, &exec).unwrap_err();
    assert_eq!(condensed(&[1.0; 4]), Error::NotCondensed { entries: 4 });
    assert!(matches!(
        condensed(&[1.0, 1.0, -1.0]),
        Error::NegativeDistance { row: 1, column: 2, .. }
    ));

    let graph = |edge| Graph::new(4, [edge].into_iter(), &exec).unwrap_err();
    assert_eq!(graph((0, 1, 1.0)), Error::Disconnected { node: 2, count: 2 });
    assert_eq!(graph((0, 4, 1.0)), Error::NoSuchObject { index: 4, objects: 4 });
    assert_eq!(graph((0, 1, -1.0)), Error::BadEdge { one: 0, other: 1, length: -1.0 });

    let warping = |starts: &[usize]| {
        let series = Sequences::new(starts, &[1.0, 2.0, f64::NAN]);
        series.and_then(|series| Warping::new(series, 1, None, &exec)).unwrap_err()
    };
    assert!(matches!(warping(&[0, 2, 1, 3]), Error::Parameter { name: "starts", .. }));
    assert_eq!(warping(&[0, 1, 1, 3]), Error::EmptySeries { index: 1 });
    assert!(matches!(warping(&[0, 1, 3]), Error::BadStep { index: 1, step: 1, .. }));
}
