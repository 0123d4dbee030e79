//! How strongly each column is tied to others. Clusters that show in several columns tie those
//! together, so a column that is tied to none says nothing of them.

use std::collections::HashMap;

use super::{MISSING, Table};
use crate::{Exec, Result};

const SAMPLE_ROWS: usize = 1 << 13;
/// A column is compared with at most this many others.
const PARTNERS: usize = 64;
/// Numbers are cut into at most this many classes, and rarer categories are pooled.
const MOST_BINS: usize = 8;
const LEAST_COUNT: usize = 5;
const MOST_LEVELS: usize = 255;
const UNKNOWN: u16 = u16::MAX;
/// With fewer rows no tie could be seen, so every column counts as tied.
const LEAST_ROWS: usize = 30;

/// A column's class in each sampled row.
struct Classes {
    of_rows: Vec<u16>,
    count: usize,
}

impl Table<'_> {
    pub(super) fn shows_associations(&self) -> bool {
        self.live().nth(LEAST_ROWS - 1).is_some()
    }

    /// For each column, the numeric ones first, its strongest tie to another of the `partners`:
    /// Pearson's φ² less its bias, up to 1, or 0 if chance would explain it.
    pub fn associations(&self, partners: &[usize], exec: &Exec) -> Result<Vec<f64>> {
        let (columns, rows) = (self.numeric + self.categorical, self.spread_rows(SAMPLE_ROWS));
        if !self.shows_associations() {
            return Ok(vec![1.0; columns]);
        }
        let classes = exec.map(1000 * rows.len() * columns, 0..columns, |column| {
            match column.checked_sub(self.numeric) {
                None => binned(rows.iter().map(|&row| self.numbers(row)[column])),
                Some(column) => pooled(rows.iter().map(|&row| self.codes(row)[column])),
            }
        })?;
        let step = partners.len().div_ceil(PARTNERS).max(1);
        let partners = Vec::from_iter(partners.iter().step_by(step).filter(|&&at| at < columns));
        // An unrelated column passes in about one table of a thousand, whatever its width.
        let least_score = (2.0 * (100.0 * partners.len() as f64).ln()).sqrt();
        exec.map(50 * rows.len() * columns * partners.len(), 0..columns, |column| {
            let others = partners.iter().filter(|&&&other| other != column);
            others
                .map(|&&other| association(&classes[column], &classes[other], least_score))
                .fold(0.0, f64::max)
        })
    }
}

/// Classes of about equal size. A value that is frequent gets one of its own.
fn binned(values: impl Iterator<Item = f64> + Clone) -> Classes {
    let mut sorted = Vec::from_iter(values.clone().filter(|value| !value.is_nan()));
    sorted.sort_unstable_by(f64::total_cmp);
    let bins = (sorted.len() / 10).isqrt().clamp(2, MOST_BINS);
    let cuts = (1..bins).filter_map(|bin| sorted.get(bin * sorted.len() / bins));
    let mut edges = Vec::new();
    for &cut in cuts {
        let equal = sorted.partition_point(|&x| x <= cut) - sorted.partition_point(|&x| x < cut);
        edges.push(cut);
        if equal >= sorted.len() / bins {
            edges.push(cut.next_up());
        }
    }
    edges.sort_unstable_by(f64::total_cmp);
    let class = |value: f64| match value.is_nan() {
        true => UNKNOWN,
        false => edges.partition_point(|&edge| edge <= value) as u16,
    };
    Classes { of_rows: values.map(class).collect(), count: edges.len() + 1 }
}

fn pooled(codes: impl Iterator<Item = u32> + Clone) -> Classes {
    let mut counts = HashMap::<u32, usize>::new();
    codes.clone().for_each(|code| *counts.entry(code).or_default() += 1);
    counts.remove(&MISSING);
    let mut frequent = Vec::from_iter(counts.into_iter().filter(|&(_, n)| n >= LEAST_COUNT));
    frequent.sort_unstable_by_key(|&(code, count)| (std::cmp::Reverse(count), code));
    let kept = frequent.iter().take(MOST_LEVELS).map(|&(code, _)| code);
    let mut classes: HashMap<_, u16> = kept.zip(1..).collect();
    let count = classes.len() + 1;
    classes.insert(MISSING, UNKNOWN);
    Classes { of_rows: codes.map(|code| *classes.get(&code).unwrap_or(&0)).collect(), count }
}

fn association(one: &Classes, other: &Classes, least_score: f64) -> f64 {
    let mut counts = vec![0_u32; one.count * other.count];
    for (&a, &b) in one.of_rows.iter().zip(&other.of_rows) {
        if a != UNKNOWN && b != UNKNOWN {
            counts[usize::from(a) * other.count + usize::from(b)] += 1;
        }
    }
    let cells = || {
        let filled = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
        filled.map(|(at, &count)| (at / other.count, at % other.count, f64::from(count)))
    };
    let (mut across, mut down) = (vec![0.0; one.count], vec![0.0; other.count]);
    for (a, b, count) in cells() {
        (across[a], down[b]) = (across[a] + count, down[b] + count);
    }
    let free = |sums: &[f64]| sums.iter().filter(|&&sum| sum > 0.0).count().saturating_sub(1);
    let (rows, freedom) = (across.iter().sum::<f64>(), (free(&across) * free(&down)) as f64);
    let phi_squared = cells().map(|(a, b, n)| n * n / (across[a] * down[b])).sum::<f64>() - 1.0;
    // Wilson and Hilferty (1931): the cube root of χ² over its degrees of freedom is near normal.
    let variance = 2.0 / (9.0 * freedom);
    let score = ((rows * phi_squared / freedom).cbrt() - 1.0 + variance) / variance.sqrt();
    if freedom > 0.0 && score > least_score { (phi_squared - freedom / rows).min(1.0) } else { 0.0 }
}
