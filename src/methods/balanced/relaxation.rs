//! The cheapest labels for fixed centres if loads may be split, whose cost bounds that of any whole
//! labels from below.

use super::assignment::Assignment;
use super::quota::mean_weight;
use super::simplex::{Basis, Program, SEAT_BYTES, Status, pivot_work};
use super::transport::Transport;
use crate::exec::table_bytes;
use crate::geometry::Geometry;
use crate::geometry::priced::Query;
use crate::kernel::Points;
use crate::{Exec, Result};

/// Two quotas take this many turns before the simplex method takes over.
const TURNS: usize = 8;
/// The simplex method may take this much work, which is a third of a second,
const LEAST_WORK: usize = 10_000_000_000;
/// and that of this many more labellings.
const LABELLINGS: usize = 50;
/// Up to this many pairs of a row and a cluster, all are listed from the start.
pub const FEW_PAIRS: usize = 1 << 14;
/// Otherwise each round lists rivals this many times as far from the borders as the last.
const WIDENING: f64 = 4.0;
const MOST_PAIRS: usize = 1 << 24;
/// A bound within this share of the listed rows' optimum is the optimum.
const ROUNDING: f64 = 1e-10;

impl<G: Geometry> Assignment<'_, G> {
    /// Finds the best prices that its work suffices for, and labels that keep any limits on sizes.
    /// Returns the bound, or None if no labels keep the limits even with split loads.
    pub fn relax(&mut self, centers: &Points, exec: &Exec) -> Result<Option<f64>> {
        let is_joint = self.transports.len() > 1;
        for _ in 0..if is_joint { TURNS } else { 1 } {
            self.label(centers, exec)?;
        }
        let mut bound = self.bound(centers, exec)?;
        if !is_joint && self.transports[0].is_solved {
            return Ok(Some(bound));
        }
        let (rows, clusters) = (self.labels.len(), centers.len());
        let mut work = LEAST_WORK + LABELLINGS * self.labelling_work(centers);
        let mut widening = if rows * clusters > FEW_PAIRS { WIDENING } else { f64::INFINITY };
        let scale =
            self.cost(&self.labels, centers, exec)? / self.geometry.data().total_weight(0..rows);
        // Most prices take a pivot or more, and so does each listing of the rows.
        while let Some(left) = work.checked_sub(4 * self.labelling_work(centers))
            && pivot_work(0, self.transports.len() * clusters) * clusters < left
        {
            work = left;
            let most = (widening as usize).min((MOST_PAIRS / rows).max(3));
            let last = &self.transports[self.transports.len() - 1];
            let widened =
                |&reach: &f64| reach.max(scale / rows as f64).max(f64::MIN_POSITIVE) * widening;
            let reach = Vec::from_iter(last.reach.iter().map(widened));
            let program = self.program(centers, &reach, most, f64::INFINITY, scale, exec)?;
            let mut basis = Basis::new(&program);
            let status = basis.solve(f64::INFINITY, &mut work, exec)?;
            if status == Status::Impossible {
                if program.lists_all() {
                    return Ok(None);
                }
            } else {
                let (before, labels) = (self.transports.clone(), basis.labels());
                for (own, prices) in self.transports.iter_mut().zip(basis.prices().chunks(clusters))
                {
                    own.prices.copy_from_slice(prices);
                }
                let found = self.bound(centers, exec)?;
                if self.priced_cost(&labels, centers, exec)?
                    <= found + ROUNDING * scale * self.geometry.data().total_weight(0..rows)
                {
                    (self.labels, bound) = (labels, found);
                    break;
                }
                if found > bound { bound = found } else { self.transports = before }
            }
            if status == Status::OutOfWork || program.lists_all() {
                break;
            }
            widening *= WIDENING;
        }
        if is_joint {
            self.take_turn(1, centers, exec)?;
        }
        Ok(Some(bound))
    }

    /// The linear program of the rivals that a [`Query`] lists, and that cost a row no more than
    /// `gap`. A typical row costs `scale`.
    pub fn program(
        &self,
        centers: &Points,
        reach: &[f64],
        most: usize,
        gap: f64,
        scale: f64,
        exec: &Exec,
    ) -> Result<Program> {
        let (last, others) = self.transports.split_last().expect("there is a quota");
        let most = most.min(centers.len());
        exec.require(table_bytes(self.labels.len(), most, 32))?;
        let query = last.query(&self.costs(centers, others.first().map(Transport::pricing)));
        let query = Query { reach, most, earlier: Some(&self.labels), ..query };
        let mut choices = self.geometry.choices(&query, exec)?;
        let mass = |row: u32| last.quota.mass(row as usize) as f64 / last.quota.unit;
        choices.rivals.retain(|rival| rival.surplus * mass(rival.row) <= gap);
        let prices = self.transports.len() * centers.len();
        exec.require(
            table_bytes(choices.rivals.len(), 1, SEAT_BYTES) + table_bytes(prices, prices, 8),
        )?;
        Ok(Program::new(&self.transports, &choices, scale))
    }

    /// The objective of these labels.
    pub fn cost(&self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<f64> {
        Ok(self.geometry.data().weighted_sum(0, &self.geometry.row_costs(labels, centers, exec)?))
    }

    /// The Lagrangian bound: no labels within the limits cost less with these centres.
    pub fn bound(&self, centers: &Points, exec: &Exec) -> Result<f64> {
        Ok(self.priced_cost(&self.cheapest(centers, exec)?, centers, exec)?.max(0.0))
    }

    fn priced_cost(&self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<f64> {
        let charges =
            self.transports.iter().flat_map(|own| self.charges(own, &own.quota.sizes(labels)));
        Ok(self.cost(labels, centers, exec)? + charges.sum::<f64>())
    }

    /// Each cluster's price for the mass by which its size is over the limit that binds it.
    pub fn charges(&self, transport: &Transport, sizes: &[i64]) -> Vec<f64> {
        let weight = mean_weight(self.geometry.data());
        let charges = transport.excesses(sizes).zip(&transport.prices);
        charges.map(|(excess, price)| weight * excess * price).collect()
    }
}
