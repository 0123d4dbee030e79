//! Sparse rows, and their exact squared distances to dense centres.
//!
//! A distance is the direct differences over a row's entries, plus the centre's squared length over
//! all other columns. That is its whole squared length less the part under the entries, and where
//! this would cancel, both are summed in twice the precision.

use super::rows::{Order, Scalar};

#[derive(Debug, Clone, Copy)]
pub struct SparseRows<'a, T> {
    starts: &'a [i64],
    columns: &'a [i32],
    values: &'a [T],
    order: Order<'a>,
    /// The values that these rows store.
    entries: usize,
    /// One for each row, or none.
    scales: &'a [f64],
}

/// Stored values times a scale; see [`super::Row`].
#[derive(Debug, Clone, Copy)]
pub struct SparseRow<'a, T> {
    pub columns: &'a [i32],
    pub values: &'a [T],
    pub scale: f64,
}

#[derive(Debug, Clone, Copy)]
pub enum SparseValues<'a> {
    Single(SparseRows<'a, f32>),
    Double(SparseRows<'a, f64>),
}

/// Compiles `$body` for both widths, with `$rows` bound to the typed rows.
macro_rules! with_sparse {
    ($values:expr, $rows:ident => $body:expr) => {
        match $values {
            $crate::kernel::sparse::SparseValues::Single($rows) => $body,
            $crate::kernel::sparse::SparseValues::Double($rows) => $body,
        }
    };
}
pub(crate) use with_sparse;

impl<'a, T> SparseRows<'a, T> {
    /// `None` unless `starts` ascend within the entries.
    pub fn new(starts: &'a [i64], columns: &'a [i32], values: &'a [T]) -> Option<Self> {
        let (first, last) = (*starts.first()?, *starts.last()?);
        (first >= 0 && starts.is_sorted() && last <= columns.len().min(values.len()) as i64).then(
            || Self {
                starts,
                columns,
                values,
                order: Order::all(starts.len() - 1),
                entries: (last - first) as usize,
                scales: &[],
            },
        )
    }

    /// These of the stored rows.
    pub fn indexed(self, indices: &'a [u32]) -> Self {
        let length =
            |&row: &u32| (self.starts[row as usize + 1] - self.starts[row as usize]) as usize;
        Self {
            order: self.order.listed(indices),
            entries: indices.iter().map(length).sum(),
            ..self
        }
    }

    pub fn order(&self) -> Order<'a> {
        self.order
    }

    pub fn scaled(self, scales: &'a [f64]) -> Self {
        Self { scales, ..self }
    }

    pub fn entries(&self) -> usize {
        self.entries
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> SparseRow<'a, T> {
        let stored = self.order.stored_row(row);
        let span = self.starts[stored] as usize..self.starts[stored + 1] as usize;
        let scale = self.scales.get(row).copied().unwrap_or(1.0);
        SparseRow { columns: &self.columns[span.clone()], values: &self.values[span], scale }
    }
}

impl<T: Scalar> SparseRow<'_, T> {
    /// Whether the columns ascend, and lie in a matrix this wide.
    #[inline(always)]
    pub fn is_canonical(self, width: usize) -> bool {
        let pairs = self.columns.iter().zip(self.columns.iter().skip(1));
        pairs.fold(true, |ascend, (before, after)| ascend & (before < after))
            && self.columns.first().is_none_or(|&first| first >= 0)
            && self.columns.last().is_none_or(|&last| (last as usize) < width)
    }

    /// Each entry's column and value.
    #[inline(always)]
    pub fn entries(self) -> impl ExactSizeIterator<Item = (usize, f64)> {
        let pairs = self.columns.iter().zip(self.values);
        pairs.map(move |(&column, value)| (column as usize, value.widen() * self.scale))
    }

    pub fn at(self, column: usize) -> f64 {
        let stored = self.columns.binary_search(&(column as i32));
        stored.map_or(0.0, |at| self.values[at].widen() * self.scale)
    }

    /// `length` is the centre's [`squared_length`].
    #[inline]
    pub fn squared_distance(self, center: &[f64], factors: &[f64], length: DoubleSum) -> f64 {
        let (mut inside, mut covered) = (0.0, 0.0);
        for (column, value) in self.entries() {
            inside += ((value - center[column]) * factors[column]).powi(2);
            covered += (center[column] * factors[column]).powi(2);
        }
        let distance = inside + ((length.high - covered) + length.low);
        if distance >= covered {
            return distance;
        }
        let mut covered = DoubleSum::default();
        self.entries().for_each(|(at, _)| covered.add((center[at] * factors[at]).powi(2)));
        let outside = (length.high - covered.high) + (length.low - covered.low);
        if inside + outside >= 1e-13 * length.high {
            return inside + outside;
        }
        // Even twice the precision has cancelled, so the row lies almost exactly on the centre.
        let mut stored = self.columns.iter().peekable();
        let others = (0..center.len()).filter(|&at| stored.next_if_eq(&&(at as i32)).is_none());
        inside + others.map(|at| (center[at] * factors[at]).powi(2)).sum::<f64>()
    }
}

/// A sum with its rounding error (Knuth's two-sum).
#[derive(Debug, Clone, Copy, Default)]
pub struct DoubleSum {
    pub high: f64,
    low: f64,
}

impl DoubleSum {
    #[inline(always)]
    fn add(&mut self, term: f64) {
        let sum = self.high + term;
        let taken = sum - self.high;
        self.low += (self.high - (sum - taken)) + (term - taken);
        self.high = sum;
    }
}

#[inline(always)]
pub fn squared_length(center: &[f64], factors: &[f64]) -> DoubleSum {
    const WIDTH: usize = 8;
    let (mut highs, mut lows) = ([0.0; WIDTH], [0.0; WIDTH]);
    let ((center, rest), (factors, rest_factors)) =
        (center.as_chunks::<WIDTH>(), factors.as_chunks::<WIDTH>());
    for (center, factors) in center.iter().zip(factors) {
        for lane in 0..WIDTH {
            let mut sum = DoubleSum { high: highs[lane], low: lows[lane] };
            sum.add((center[lane] * factors[lane]).powi(2));
            (highs[lane], lows[lane]) = (sum.high, sum.low);
        }
    }
    let mut total = DoubleSum { high: 0.0, low: lows.iter().sum() };
    highs.into_iter().for_each(|high| total.add(high));
    rest.iter().zip(rest_factors).for_each(|(value, factor)| total.add((value * factor).powi(2)));
    total
}
