//! The live rows in the order of each column's values.

use crate::kernel::radix::sort_into;
use crate::kernel::{memory, with_rows};
use crate::{Dataset, Exec, Result};

/// Neighbouring columns share cache lines, so a task takes several, unless they are long.
const TASK_VALUES: usize = 1 << 19;

/// Rows of equal value are in ascending order.
pub struct Ranks {
    rows: Vec<u32>,
    live: usize,
}

impl Ranks {
    pub fn new(data: &Dataset, exec: &Exec) -> Result<Self> {
        let live = Vec::from_iter(data.live().map(|row| row as u32));
        let width =
            (TASK_VALUES / live.len()).min(data.columns().div_ceil(2 * exec.threads())).clamp(1, 8);
        let mut rows = memory::zeros(live.len() * data.columns());
        let work = 300 * rows.len();
        exec.map(work, rows.chunks_mut(width * live.len()).enumerate(), |(task, orders)| {
            let columns = task * width..task * width + orders.len() / live.len();
            let middles =
                Vec::from_iter(columns.clone().map(|column| typical_value(data, &live, column)));
            // Until they are sorted, the orders hold each row's key.
            with_rows!(data.values(), rows => for (at, &row) in live.iter().enumerate() {
                let values = rows.get(row as usize).part(columns.clone()).iter().zip(&middles);
                for (column, (value, middle)) in values.enumerate() {
                    orders[column * live.len() + at] = key(value - middle);
                }
            });
            let (mut pairs, mut sorted) = (Vec::new(), vec![[0; 2]; live.len()]);
            for (order, column) in orders.chunks_mut(live.len()).zip(columns) {
                pairs.clear();
                pairs.extend(order.iter().zip(&live).map(|(&key, &row)| [key, row]));
                sort_into(&mut pairs, &mut sorted);
                let value = |[_, row]: &[u32; 2]| data.value(*row as usize, column) + 0.0;
                for tied in sorted.chunk_by_mut(|a, b| a[0] == b[0]).filter(|tied| tied.len() > 1) {
                    tied.sort_by(|a, b| value(a).total_cmp(&value(b)));
                }
                order.iter_mut().zip(&sorted).for_each(|(slot, &[_, row])| *slot = row);
            }
        })?;
        Ok(Self { rows, live: live.len() })
    }

    pub fn of(&self, column: usize) -> &[u32] {
        &self.rows[column * self.live..][..self.live]
    }
}

/// A typical value of a column. Offsets from it are mostly distinct even in float32.
fn typical_value(data: &Dataset, live: &[u32], column: usize) -> f64 {
    let mut few =
        [0, 1, 2, 3, 4].map(|fifth| data.value(live[fifth * live.len() / 5] as usize, column));
    few.sort_by(f64::total_cmp);
    few[2]
}

/// An integer that never falls as the offset rises.
#[inline(always)]
fn key(offset: f64) -> u32 {
    // Adding zero makes -0.0 equal to 0.0.
    let bits = (offset as f32 + 0.0).to_bits() as i32;
    (bits ^ (bits >> 31 | i32::MIN)) as u32
}
