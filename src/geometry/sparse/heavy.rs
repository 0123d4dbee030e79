//! The few columns that hold most of the length of sparse rows, as one of years does beside words.
//!
//! An expanded square would lose all the other columns in the rounding of these, so they are taken
//! as direct differences.

use rustc_hash::FxHashMap;

use crate::Dataset;
use crate::kernel::sparse::with_sparse;

const MOST_COLUMNS: usize = 16;
const SAMPLE_ROWS: usize = 32;
/// Fewer rows do not repay the search.
const LEAST_ROWS: usize = 8 * SAMPLE_ROWS;
/// A heavy column has this many times the squares of all the others together.
const DOMINANCE: f64 = 4.0;

#[derive(Default)]
pub struct Heavy {
    pub columns: Vec<usize>,
    /// If there are any, the factors with theirs set to 0.
    pub other_factors: Option<Vec<f64>>,
}

impl Heavy {
    pub fn among(data: &Dataset, factors: &[f64]) -> Self {
        if data.live_rows() < LEAST_ROWS {
            return Self::default();
        }
        let mut squares = FxHashMap::<usize, f64>::default();
        with_sparse!(data.sparse_values(), rows => for row in data.spaced(SAMPLE_ROWS) {
            for (column, value) in rows.get(row).entries() {
                *squares.entry(column).or_default() += (value * factors[column]).powi(2);
            }
        });
        let mut squares = Vec::from_iter(squares);
        squares.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let rest = |from: usize| squares[from..].iter().map(|&(_, square)| square).sum::<f64>();
        let mut counts = (1..squares.len().min(MOST_COLUMNS + 1)).rev();
        let Some(count) = counts.find(|&count| squares[count - 1].1 > DOMINANCE * rest(count))
        else {
            return Self::default();
        };
        let (columns, mut others) =
            (Vec::from_iter(squares[..count].iter().map(|own| own.0)), factors.to_vec());
        columns.iter().for_each(|&column| others[column] = 0.0);
        Self { columns, other_factors: Some(others) }
    }
}
