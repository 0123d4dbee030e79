//! The positions at which an interval may end, from a few to all that are still in question.
//!
//! Take the optimum, and give each bin whole to the centre nearest its mean. A bin of weight w and
//! width h holding a boundary between centres g apart then costs at most g w h / 2 more, or w h / 2
//! under plain distances. The g add up to no more than the range of the values. So some partition
//! of the bins comes within that much of the best one, and ends at an edge of each bin that holds an
//! optimal boundary. A bin with no such edge is *closed*.

use super::priced::cheapest;
use super::stretch::{Center, Edge, Stretch};
use crate::{Exec, Result};

/// Each division leaves bins this many times smaller in weight times width.
const SHRINK: f64 = 25.0;
/// With fewer values than this to a bin, they are all looked at.
const FEW_VALUES: usize = 6;

pub struct Bins<'b> {
    pub rows: Vec<Row<'b>>,
    intervals: usize,
    /// No open bin has more weight times width. It is negative once each value is to be a bin.
    size: f64,
    /// Below this, sizes are lost in rounding.
    least_size: f64,
}

/// The bins of one stretch.
pub struct Row<'b> {
    pub stretch: &'b Stretch<'b>,
    pub edges: Vec<Edge>,
    /// For each bin, whether an optimal boundary may lie inside it.
    is_open: Vec<bool>,
}

impl<'b> Bins<'b> {
    pub fn new(stretches: &'b [Stretch], intervals: usize) -> Self {
        let row = |stretch: &'b Stretch| {
            let edges = vec![stretch.edge(0), stretch.edge(stretch.len())];
            Row { stretch, edges, is_open: vec![stretch.len() > 1] }
        };
        let size = stretches.iter().map(|own| size_of(own, 0, own.len())).fold(0.0, f64::max);
        let least_size = if stretches[0].merged.is_some() { 0.0 } else { 1e-24 * size };
        Self { rows: stretches.iter().map(row).collect(), intervals, size, least_size }
    }

    /// Whether every position in question is an edge.
    pub fn are_single(&self) -> bool {
        self.rows.iter().all(|row| !row.is_open.contains(&true))
    }

    /// Makes the open bins smaller, and at least `least` of all bins.
    pub fn divide(&mut self, least: usize) {
        let mut shrink = SHRINK;
        loop {
            let open: usize = self.rows.iter().map(Row::open_values).sum();
            let is_last =
                open <= FEW_VALUES * self.len().max(least) || self.size <= self.least_size;
            self.size = if is_last { -1.0 } else { self.size / shrink };
            self.rows.iter_mut().for_each(|row| row.divide(self.size));
            if self.len() >= least || self.are_single() {
                return;
            }
            shrink = 4.0;
        }
    }

    /// Closes bins, given a price at which the best partition of them has the right count.
    pub fn rule_out(&mut self, price: f64, exec: &Exec) -> Result<()> {
        // With fewer bins, next to none could be closed.
        if self.len() < self.intervals.pow(2) {
            return Ok(());
        }
        let reach = |row: &Row| row.stretch.width(0, row.stretch.len());
        let slack = self.size / 2.0
            * match self.rows[0].stretch.center {
                Center::Mean => self.rows.iter().map(reach).sum(),
                Center::Median => self.intervals as f64,
            };
        for row in self.rows.iter_mut().filter(|row| row.is_open.contains(&true)) {
            let before = cheapest(row, price, false, exec)?.costs;
            let after = cheapest(row, price, true, exec)?.costs;
            let least = after[after.len() - 1];
            let limit = least + slack + row.stretch.rounding(least);
            let through = before.iter().zip(after.iter().rev());
            row.keep(&Vec::from_iter(through.map(|(before, after)| before + after <= limit)));
        }
        Ok(())
    }

    fn len(&self) -> usize {
        self.rows.iter().map(|row| row.is_open.len()).sum()
    }
}

impl Row<'_> {
    fn open_values(&self) -> usize {
        let bins = self.edges.windows(2).zip(&self.is_open);
        bins.filter(|&(_, &is_open)| is_open).map(|(ends, _)| ends[1].at - ends[0].at).sum()
    }

    fn divide(&mut self, size: f64) {
        let (edges, is_open) = (self.edges.split_off(1), std::mem::take(&mut self.is_open));
        for (edge, is_open) in edges.into_iter().zip(is_open) {
            if is_open {
                self.extend_to(edge.at, size);
            } else {
                self.edges.push(edge);
                self.is_open.push(false);
            }
        }
    }

    fn extend_to(&mut self, end: usize, size: f64) {
        let start = self.edges[self.edges.len() - 1].at;
        if size < 0.0 {
            self.edges.extend((start + 1..=end).map(|at| self.stretch.edge(at)));
            self.is_open.resize(self.edges.len() - 1, false);
        } else if size_of(self.stretch, start, end) > size {
            self.extend_to(start.midpoint(end), size);
            self.extend_to(end, size);
        } else {
            self.edges.push(self.stretch.edge(end));
            self.is_open.push(end > start + 1);
        }
    }

    /// Closes the bins that have no edge in question, and joins them.
    fn keep(&mut self, is_possible: &[bool]) {
        let (edges, was_open) = (self.edges.split_off(1), std::mem::take(&mut self.is_open));
        let stays_open = |bin: usize| was_open[bin] && (is_possible[bin] || is_possible[bin + 1]);
        for (bin, edge) in edges.into_iter().enumerate() {
            let is_last = bin + 1 == was_open.len();
            if is_last || is_possible[bin + 1] || stays_open(bin) || stays_open(bin + 1) {
                self.edges.push(edge);
                self.is_open.push(stays_open(bin));
            }
        }
    }
}

fn size_of(stretch: &Stretch, from: usize, to: usize) -> f64 {
    stretch.weight(from, to) * stretch.width(from, to)
}
