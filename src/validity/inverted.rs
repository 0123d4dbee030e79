//! Euclidean distances between sparse rows, through the list of rows that each column has.

use crate::kernel::Scalar;
use crate::kernel::sparse::{SparseRow, with_sparse};
use crate::objects::Dissimilarity;
use crate::{Dataset, Exec, Result};

/// A squared distance under this share of the two squared lengths is taken by direct differences.
const CANCELLED: f64 = 1e-6;

pub struct Inverted<'a> {
    data: Dataset<'a>,
    factors: &'a [f64],
    /// For each column, its rows and their scaled values.
    columns: Vec<Vec<(u32, f64)>>,
    squares: Vec<f64>,
}

impl<'a> Inverted<'a> {
    pub fn new(data: Dataset<'a>, factors: &'a [f64], exec: &Exec) -> Result<Self> {
        let (mut columns, mut squares) = (vec![Vec::new(); data.columns()], vec![0.0; data.rows()]);
        for (row, square) in squares.iter_mut().enumerate() {
            exec.check_interrupt()?;
            with_sparse!(data.sparse_values(), rows => for (column, value) in rows.get(row).entries() {
                columns[column].push((row as u32, value * factors[column]));
                *square += (value * factors[column]).powi(2);
            });
        }
        Ok(Self { data, factors, columns, squares })
    }

    fn direct<T: Scalar>(&self, one: SparseRow<'_, T>, other: SparseRow<'_, T>) -> f64 {
        let (mut others, mut sum) = (other.entries().peekable(), 0.0);
        let mut add =
            |column: usize, difference: f64| sum += (difference * self.factors[column]).powi(2);
        for (column, value) in one.entries() {
            while let Some((earlier, lone)) = others.next_if(|&(at, _)| at < column) {
                add(earlier, lone);
            }
            add(column, value - others.next_if(|&(at, _)| at == column).map_or(0.0, |(_, x)| x));
        }
        others.for_each(|(column, lone)| add(column, lone));
        sum
    }
}

impl Dissimilarity for Inverted<'_> {
    fn objects(&self) -> usize {
        self.data.rows()
    }

    /// One pass over a row's columns finds them all.
    fn work(&self, _count: usize) -> usize {
        self.data.rows() * (100 + 10 * self.data.row_length())
    }

    fn distances_to(&self, from: &[u32], object: usize, out: &mut [f64]) -> Result<()> {
        let mut distances = vec![0.0; self.data.rows()];
        with_sparse!(self.data.sparse_values(), rows => {
            for (column, value) in rows.get(object).entries() {
                let value = value * self.factors[column];
                self.columns[column].iter().for_each(|&(row, x)| distances[row as usize] += value * x);
            }
            for (row, (product, square)) in distances.iter_mut().zip(&self.squares).enumerate() {
                let lengths = self.squares[object] + square;
                let square = lengths - 2.0 * *product;
                let is_sound = square >= CANCELLED * lengths;
                *product = if is_sound { square } else { self.direct(rows.get(object), rows.get(row)) }.sqrt();
            }
        });
        out.iter_mut().zip(from).for_each(|(out, &row)| *out = distances[row as usize]);
        Ok(())
    }
}
