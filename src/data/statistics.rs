//! Statistics of each column, over the rows of positive weight. NaN is a missing value.

use std::collections::HashMap;
use std::ops::Range;

use super::Dataset;
use crate::exec::{ranges, table_bytes};
use crate::kernel::sparse::with_sparse;
use crate::kernel::{Reader, shift_exponent, simd, with_reader};
use crate::{Exec, Result};

/// Moments come from tiles of this many rows, which stay in the cache.
const TILE_ROWS: usize = 1000;
/// A tile has this many columns.
const TILE_COLUMNS: usize = 32;
/// Quantiles need whole columns, of which this many are copied at a time.
const WHOLE_COLUMNS: usize = 4;
const LANES: usize = 8;

/// What some rows hold in one column. Those of separate rows [merge](Self::merge).
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ColumnMoments {
    /// The weight of the values. If it is 0, so is everything else.
    pub weight: f64,
    /// The least value.
    pub least: f64,
    /// The largest value.
    pub largest: f64,
    /// The weighted mean.
    pub mean: f64,
    /// The weighted standard deviation.
    pub deviation: f64,
}

impl ColumnMoments {
    /// Those of both sets of rows. Nothing is squared, so any magnitude and offset will do.
    pub fn merge(self, other: Self) -> Self {
        if self.weight == 0.0 || other.weight == 0.0 {
            return if other.weight == 0.0 { self } else { other };
        }
        let (weight, difference) = (self.weight + other.weight, other.mean - self.mean);
        let (ours, theirs) = (self.weight / weight, other.weight / weight);
        let within = (ours.sqrt() * self.deviation).hypot(theirs.sqrt() * other.deviation);
        Self {
            weight,
            least: self.least.min(other.least),
            largest: self.largest.max(other.largest),
            mean: self.mean + theirs * difference,
            deviation: within.hypot((ours * theirs).sqrt() * difference),
        }
    }
}

/// A column's known values, with their weights unless all are 1.
#[derive(Clone, Default)]
struct Column {
    values: Vec<f64>,
    weights: Vec<f64>,
}

impl Column {
    fn drop_missing(&mut self) {
        let mut values = self.values.iter();
        self.weights.retain(|_| values.next().is_some_and(|value| !value.is_nan()));
        self.values.retain(|value| !value.is_nan());
    }

    #[inline(always)]
    fn moments(&self) -> ColumnMoments {
        if self.values.is_empty() {
            return ColumnMoments::default();
        }
        let least = self.extreme(|value, least| value < least);
        let largest = self.extreme(|value, largest| value > largest);
        // In units of the range, no square overflows or underflows.
        let (range, weight) = ((largest - least).max(1e-300), self.sum(|_| 1.0));
        let (first, inverse) = (self.values[0], range.recip());
        let mean = self.sum(|value| (value - first) * inverse) / weight;
        let variance = self.sum(|value| ((value - first) * inverse - mean).powi(2)) / weight;
        let (mean, deviation) = (first + range * mean, range * variance.sqrt());
        ColumnMoments { weight, least, largest, mean, deviation }
    }

    #[inline(always)]
    fn extreme(&self, beats: impl Fn(f64, f64) -> bool) -> f64 {
        let better = |best, value| if beats(value, best) { value } else { best };
        let (whole, rest) = self.values.as_chunks::<LANES>();
        let mut best = [self.values[0]; LANES];
        for values in whole {
            best = std::array::from_fn(|lane| better(best[lane], values[lane]));
        }
        best.iter().chain(rest).copied().fold(best[0], better)
    }

    #[inline(always)]
    fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        let (whole, rest) = self.values.as_chunks::<LANES>();
        let (mut sums, weights) = ([0.0; LANES], self.weights.as_chunks::<LANES>());
        for (at, values) in whole.iter().enumerate() {
            let weights = weights.0.get(at).unwrap_or(&[1.0; LANES]);
            for lane in 0..LANES {
                sums[lane] += weights[lane] * term(values[lane]);
            }
        }
        for (lane, &value) in rest.iter().enumerate() {
            sums[lane] += weights.1.get(lane).unwrap_or(&1.0) * term(value);
        }
        sums.iter().sum()
    }

    /// As NumPy interpolates them. `one` is a user's weight of 1 in this column's unit.
    fn quartiles(mut self, one: f64) -> [f64; 3] {
        if self.values.is_empty() {
            return [0.0; 3];
        }
        if self.weights.is_empty() {
            let mut sorted = 0;
            return quartile_ranks(self.values.len() as f64).map(|place| {
                let rest = &mut self.values[sorted..];
                let (_, &mut value, above) =
                    rest.select_nth_unstable_by(place as usize - sorted, f64::total_cmp);
                sorted = place as usize;
                let next = above.iter().copied().reduce(f64::min).unwrap_or(value);
                value + place.fract() * (next - value)
            });
        }
        let least = self.weights.iter().copied().fold(f64::INFINITY, f64::min);
        let largest = self.weights.iter().copied().fold(0.0, f64::max);
        let copy = weight_of_one_copy(least / one, largest / one) * one;
        let mut ranked = Vec::from_iter(self.values.into_iter().zip(self.weights));
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // Each weight becomes the rank at which its value's copies end.
        ranked.iter_mut().fold(0.0, |before, (_, weight)| {
            *weight = before + *weight / copy;
            *weight
        });
        ranked_quartiles(&ranked)
    }
}

/// Where the quartiles lie among `count` sorted values, counted from 0.
pub fn quartile_ranks(count: f64) -> [f64; 3] {
    [0.25, 0.5, 0.75].map(|share| share * (count - 1.0))
}

/// The quartiles of ascending values, each with the rank at which its copies end. Only the largest
/// value and the two around each of the [ranks](quartile_ranks) are needed.
pub fn ranked_quartiles(ranked: &[(f64, f64)]) -> [f64; 3] {
    let Some(&(_, count)) = ranked.last() else { return [0.0; 3] };
    quartile_ranks(count).map(|place| {
        let at = ranked.partition_point(|&(_, end)| end <= place).min(ranked.len() - 1);
        let ((value, end), (next, _)) = (ranked[at], ranked[(at + 1).min(ranked.len() - 1)]);
        value + (place - (end - 1.0)).max(0.0) * (next - value)
    })
}

/// In a quantile, a row stands for as many copies as its weight, and for at least one.
pub fn weight_of_one_copy(least_weight: f64, largest_weight: f64) -> f64 {
    least_weight.max(largest_weight * 1e-15).min(1.0)
}

impl Dataset<'_> {
    /// Each column's moments.
    pub fn column_moments(&self, exec: &Exec) -> Result<Vec<ColumnMoments>> {
        exec.require(table_bytes(self.columns(), 1, size_of::<ColumnMoments>()))?;
        let kernel = exec.kernel();
        let moments = |column: Column| simd!(kernel, _simd => column.moments());
        let mut found = vec![ColumnMoments::default(); self.columns()];
        self.for_columns((TILE_ROWS, TILE_COLUMNS), exec, moments, |at, part| {
            found[at] = found[at].merge(part)
        })?;
        found
            .iter_mut()
            .for_each(|own| own.weight = shift_exponent(own.weight, -self.unit_exponent()));
        Ok(found)
    }

    /// Each column's first quartile, median and third quartile.
    pub fn column_quartiles(&self, exec: &Exec) -> Result<Vec<[f64; 3]>> {
        let copies = table_bytes(self.rows(), exec.threads() * (WHOLE_COLUMNS + 1), 16);
        exec.require(copies + table_bytes(self.columns(), 3, 8))?;
        let (mut found, one) =
            (vec![[0.0; 3]; self.columns()], shift_exponent(1.0, self.unit_exponent()));
        let tile = (self.rows(), WHOLE_COLUMNS.min(self.columns().div_ceil(exec.threads())));
        self.for_columns(tile, exec, |column| column.quartiles(one), |at, own| found[at] = own)?;
        Ok(found)
    }

    /// Passes `merge` what `task` finds in each column of each tile, from the first rows on. Sparse
    /// columns come whole, and only those that hold an entry.
    fn for_columns<R: Send>(
        &self,
        (height, width): (usize, usize),
        exec: &Exec,
        task: impl Fn(Column) -> R + Sync,
        mut merge: impl FnMut(usize, R),
    ) -> Result<()> {
        let work = 100 * self.rows() * self.row_length();
        if self.is_sparse() {
            let columns = self.sparse_columns(exec)?.into_iter();
            return exec.fold(
                work,
                columns,
                |(at, own)| (at, task(own)),
                |(at, own)| merge(at, own),
            );
        }
        let tiles = ranges(self.rows(), height).flat_map(|rows| {
            ranges(self.columns(), width).map(move |columns| (rows.clone(), columns))
        });
        let of_tile = |(rows, columns): (_, Range<usize>)| {
            Vec::from_iter(
                columns.clone().zip(self.dense_columns(rows, columns).into_iter().map(&task)),
            )
        };
        let tiles = Vec::from_iter(tiles).into_iter();
        exec.fold(work, tiles, of_tile, |found| {
            found.into_iter().for_each(|(at, own)| merge(at, own))
        })
    }

    fn dense_columns(&self, rows: Range<usize>, columns: Range<usize>) -> Vec<Column> {
        let live = Vec::from_iter(rows.filter(|&row| self.weight(row) > 0.0));
        let weighted = if self.is_weighted() { &live[..] } else { &[] };
        let weights = Vec::from_iter(weighted.iter().map(|&row| self.weight(row)));
        let mut found = vec![Column { values: vec![0.0; live.len()], weights }; columns.len()];
        let mut has_missing = false;
        with_reader!(self.values(), mut all => for (slot, &row) in live.iter().enumerate() {
            let row = all.read(row);
            for (at, column) in columns.clone().zip(&mut found) {
                let value = row.at(at);
                has_missing |= value.is_nan();
                column.values[slot] = value;
            }
        });
        if has_missing {
            found.iter_mut().for_each(Column::drop_missing);
        }
        found
    }

    /// One zero stands for all of a column's, with their weight.
    fn sparse_columns(&self, exec: &Exec) -> Result<Vec<(usize, Column)>> {
        let entries = self.rows() * self.row_length();
        exec.require(
            table_bytes(entries, 1, 32) + table_bytes(entries.min(self.columns()), 1, 192),
        )?;
        let mut found = HashMap::<_, Column>::new();
        with_sparse!(self.sparse_values(), all => for row in self.live() {
            exec.check_interrupt()?;
            for (at, value) in all.get(row).entries() {
                let column = found.entry(at).or_default();
                column.values.push(value);
                column.weights.push(self.weight(row));
            }
        });
        let total = self.total_weight(0..self.rows());
        for column in found.values_mut().filter(|column| column.values.len() < self.live_rows()) {
            let rest = total - column.weights.iter().sum::<f64>();
            column.values.extend((rest > 0.0).then_some(0.0));
            column.weights.extend((rest > 0.0).then_some(rest));
        }
        Ok(Vec::from_iter(found))
    }
}
