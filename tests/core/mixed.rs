use centroidal::Init;
use centroidal::mixed::{MISSING, MinkovDm, MixedKMeans, MixedModel, Table};

use super::*;

/// Two numeric and two categorical columns that follow the groups, with missing values in each.
fn columns(rows: usize) -> (Array2<f64>, Array2<u32>) {
    let (mut random, mut numbers) = (random(0), groups(rows, 2, 1));
    numbers.iter_mut().step_by(7).for_each(|value| *value = f64::NAN);
    let mut codes =
        Array2::from_shape_fn((rows, 2), |(row, _)| row as u32 % 3 + random.random_range(0..3));
    codes.iter_mut().step_by(5).for_each(|code| *code = MISSING);
    (numbers, codes)
}

fn model(p: f64) -> MixedKMeans {
    let distance = MinkovDm { p, factors: vec![0.5, 2.0], weights: vec![3.0, 1.0], one_hot: false };
    let (relevant, init) = (Vec::new(), Init::default());
    MixedKMeans { n_clusters: 3, distance, relevant, init, n_init: 2, max_iter: 50, seed: 0 }
}

/// MinkovDM to the power p: the mean over the columns that the row has, times all four.
fn naive_costs(model: &MixedModel, numbers: &Array2<f64>, codes: &Array2<u32>) -> Array2<f64> {
    let MinkovDm { p, factors, weights, .. } = &model.distance;
    Array2::from_shape_fn((numbers.nrows(), 3), |(row, cluster)| {
        let mut terms = Vec::new();
        for (column, profiles) in model.profiles.iter().enumerate() {
            let difference = numbers[[row, column]] - model.numbers[[cluster, column]];
            if !difference.is_nan() {
                terms.push((factors[column] * difference).abs().powf(*p));
            }
            let (own, center) = (codes[[row, column]] as usize, model.codes[[cluster, column]]);
            if own < profiles.nrows() {
                let differences = &profiles.row(own) - &profiles.row(center as usize);
                terms.push(weights[column] * differences.abs().powf(*p).sum());
            }
        }
        4.0 * terms.iter().sum::<f64>() / terms.len() as f64
    })
}

#[test]
fn a_fit_follows_the_minkovdm_formula_with_missing_values() {
    let ((numbers, codes), weights, exec) = (columns(200), weights(200), Exec::default());
    let table = Table::new(numbers.view(), codes.view(), Some(&weights)).unwrap();
    let classes = Vec::from_iter((0..200).map(|row| row % 3));
    for (p, classes) in [(1.0, None), (2.0, None), (3.5, Some(&classes[..]))] {
        let found = model(p).fit(&table, classes, &exec).unwrap();
        let (labels, inertia) =
            cheapest(naive_costs(&found.model, &numbers, &codes).view(), &weights);
        assert_eq!(found.labels, labels);
        assert_close(found.inertia, inertia);

        // A category's profile is the share of its weight in each class, or else in each cluster.
        for (profiles, codes) in found.model.profiles.iter().zip(codes.columns()) {
            let mut counts = Array2::zeros((5, 3));
            for row in (0..200).filter(|&row| codes[row] != MISSING) {
                counts[[codes[row] as usize, classes.unwrap_or(&labels)[row] as usize]] +=
                    weights[row];
            }
            assert_all_close(
                profiles.view(),
                (&counts / &counts.dot(&Array2::ones((3, 1)))).view(),
            );
        }

        // A centre's number minimises the cost of the values that its cluster has in that column.
        for ((cluster, column), &center) in found.model.numbers.indexed_iter() {
            let cost = |center: f64| -> f64 {
                let rows = (0..200).filter(|&row| labels[row] as usize == cluster);
                let term =
                    |row: usize| weights[row] * (numbers[[row, column]] - center).abs().powf(p);
                rows.map(term).filter(|term| !term.is_nan()).sum()
            };
            assert!(cost(center) <= cost(center - 1e-3).min(cost(center + 1e-3)) + 1e-9, "p={p}");
        }

        // A category that the fit never saw counts as missing.
        let unseen = codes.mapv(|code| if code == 1 { 99 } else { code });
        let table = Table::new(numbers.view(), unseen.view(), None).unwrap();
        let expected = naive_costs(&found.model, &numbers, &unseen).powf(p.recip());
        assert_all_close(found.model.transform(&table, &exec).unwrap().view(), expected.view());
    }
}

#[test]
fn associations_find_any_tie_and_no_other() {
    let (mut random, rows) = (random(0), 2000);
    let mut numbers = Array2::from_shape_fn((rows, 3), |_| random.random_range(-1.0..1.0_f64));
    let mut codes = Array2::from_shape_fn((rows, 2), |_| random.random_range(0..4));
    for row in 0..rows {
        // Neither tie is a correlation.
        numbers[[row, 1]] = numbers[[row, 0]].abs();
        codes[[row, 0]] = u32::from(numbers[[row, 1]] > 0.5);
    }
    let (table, exec) = (Table::new(numbers.view(), codes.view(), None).unwrap(), Exec::default());
    let found = table.associations(&[0, 1, 2, 3, 4], &exec).unwrap();
    assert!([0, 1, 3].iter().all(|&column| found[column] > 0.7), "{found:?}");
    assert_eq!([found[2], found[4]], [0.0; 2]);
    assert_eq!(table.associations(&[2, 4], &exec).unwrap(), [0.0; 5]);
}

#[test]
fn threads_do_not_change_the_result() {
    // Enough rows for the initialisations to run on a coreset.
    let (numbers, codes) = columns(35_000);
    let table = Table::new(numbers.view(), codes.view(), None).unwrap();
    assert_same_at_1_and_3_threads(|exec| model(2.0).fit(&table, None, exec).unwrap());
}

#[test]
fn a_fit_from_its_own_labels_stays_and_bad_labels_are_refused() {
    let ((numbers, codes), exec, mut model) = (columns(200), Exec::default(), model(2.0));
    model.distance.one_hot = true;
    let table = Table::new(numbers.view(), codes.view(), None).unwrap();
    let found = model.fit(&table, None, &exec).unwrap();
    let turned = Vec::from_iter(found.labels.iter().map(|label| (label + 1) % 3));
    let again = model.fit_from(&table, &turned, &exec).unwrap();
    assert_eq!(again.labels, turned);
    assert_close(again.inertia, found.inertia);
    assert!(model.fit_from(&table, &[3; 200], &exec).is_err());
    assert!(model.fit_from(&table, &turned[1..], &exec).is_err());
}
