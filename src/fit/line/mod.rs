//! The exact optimum for one column, whose clusters are intervals of the sorted values.
//!
//! A price on each interval takes the place of their number ([`priced`]), so time and memory do not
//! grow with it. That search runs on bins of values first. Its outcome rules out most bins as places
//! for a boundary, and only the others are divided further ([`bins`]).

mod bins;
mod merged;
mod priced;
mod sorted;
mod stretch;

use self::bins::Bins;
use self::priced::Partition;
use self::sorted::Sorted;
pub use self::stretch::Center;
use self::stretch::Stretch;
use crate::{Dataset, Exec, Result};

/// The first bins number this many for each interval.
const BINS_PER_INTERVAL: usize = 6;

/// One cluster, in the units of the data.
pub struct Interval {
    pub least: f64,
    pub largest: f64,
    pub center: f64,
}

/// The `count` intervals of least cost, or one for each value if there are fewer.
pub fn intervals(
    data: &Dataset,
    count: usize,
    center: Center,
    exec: &Exec,
) -> Result<Vec<Interval>> {
    let sorted = Sorted::of(data, exec)?;
    let count = count.min(sorted.values.len());
    let stretches = stretch::divide(&sorted, count, center);
    let mut ends = best_partition(&stretches, count, exec)?;
    let values = &sorted.values;
    let center = |ends: &[usize]| {
        let within = &stretches[stretches.partition_point(|own| own.start <= ends[0]) - 1];
        let center = within.center(ends[0] - within.start, ends[1] - within.start);
        center.max(values[ends[0]]).min(values[ends[1] - 1])
    };
    let centers = Vec::from_iter(ends.windows(2).map(center));
    if sorted.is_uneven {
        // The search cannot place a value whose cost is lost in the sum, so it takes the nearer centre.
        for (at, pair) in (1..).zip(centers.windows(2)) {
            let end = values.partition_point(|value| value - pair[0] <= pair[1] - value);
            ends[at] = end.clamp(ends[at - 1] + 1, ends[at + 1] - 1);
        }
    }
    let interval = |(ends, center): (&[usize], f64)| Interval {
        least: values[ends[0]],
        largest: values[ends[1] - 1],
        center,
    };
    Ok(ends.windows(2).zip(centers).map(interval).collect())
}

fn best_partition(stretches: &[Stretch], count: usize, exec: &Exec) -> Result<Vec<usize>> {
    let (mut bins, mut price) = (Bins::new(stretches, count), None);
    loop {
        bins.divide(BINS_PER_INTERVAL * count + 16);
        let (Partition { ends, .. }, found) = priced::search(&bins, count, price, exec)?;
        if bins.are_single() {
            return Ok(ends);
        }
        bins.rule_out(found, exec)?;
        price = Some(found);
    }
}

#[cfg(test)]
mod tests;
