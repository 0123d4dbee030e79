//! Branch and bound (Land and Doig, 1960): a split row goes whole to its key, or else not at all.

use super::{Basis, Status};
use crate::{Exec, Result};

/// A smaller share of a row is rounding.
const LEAST_SHARE: f64 = 1e-7;

impl Basis<'_> {
    /// The cheapest whole labels under `ceiling` that `work` suffices to find. `admits` has the
    /// last word on the limits, as shares are rounded.
    pub fn branch(
        self,
        mut ceiling: f64,
        mut work: usize,
        admits: impl Fn(&[u32]) -> bool,
        exec: &Exec,
    ) -> Result<Option<Vec<u32>>> {
        let (program, mut open, mut best) = (self.program, vec![self], None);
        while let Some(mut basis) = open.pop() {
            match basis.solve(ceiling, &mut work, exec)? {
                Status::OutOfWork => break,
                Status::Optimal if basis.gain() < ceiling => {}
                _ => continue,
            }
            let Some((place, tie)) = basis.heaviest_split() else {
                let labels = basis.labels();
                if admits(&labels) {
                    (best, ceiling) = (Some(labels), basis.gain());
                }
                continue;
            };
            let (row, mut elsewhere) = (program.seats[tie].row, basis.clone());
            let key = basis.keys[row];
            elsewhere.swap_with_key(place, tie);
            elsewhere.is_closed[key] = true;
            program.ranges[row].clone().for_each(|seat| basis.is_closed[seat] = seat != key);
            open.extend([elsewhere, basis]);
        }
        Ok(best)
    }

    /// The tie that parts the most load from its key, with its place.
    fn heaviest_split(&self) -> Option<(usize, usize)> {
        let (seats, rows) = (&self.program.seats, self.program.rows.len());
        let is_split = |&(place, tie): &(usize, usize)| {
            seats[tie].row < rows && self.shares[place] > LEAST_SHARE && !self.is_closed[tie]
        };
        let load = |&(place, tie): &(usize, usize)| self.shares[place] * seats[tie].terms[0].1;
        self.tied().filter(is_split).max_by(|a, b| load(a).total_cmp(&load(b)))
    }
}
