//! The cheapest partition when each interval has a price, and the price that gives a count.
//!
//! Costs obey the quadrangle inequality. So the optimum is convex in the count (Aggarwal, Schieber
//! and Tokuyama, 1994), and a later start that beats an earlier one does so for all later ends
//! (Hirschberg and Larmore, 1987). See also Grønlund and others, "Fast exact k-means, k-medians and
//! Bregman divergence clustering in 1D" (2017).

use super::bins::{Bins, Row};
use super::stretch::Center;
use crate::{Exec, Result};

/// After this many guesses from a power law, prices come from chords, which always make progress.
const GUESSES: usize = 6;
/// A price drowns costs that are this many times smaller.
const DROWNING: f64 = 100.0;
/// A heavy value can drown the difference between two starts. The later one must win such a tie,
/// or the search would conclude that it wins for no earlier end either.
const TIE: f64 = 2e-14;

pub struct Partition {
    /// From 0 to the number of values.
    pub ends: Vec<usize>,
    /// Without the prices.
    cost: f64,
}

/// For each edge, the least cost up to it with prices, and where its last interval then starts.
pub struct Cheapest {
    pub costs: Vec<f64>,
    starts: Vec<u32>,
}

/// The best partition of the bins into `count` intervals, and a price at which none is better.
pub fn search(
    bins: &Bins,
    count: usize,
    guess: Option<f64>,
    exec: &Exec,
) -> Result<(Partition, f64)> {
    let spread: f64 = bins.rows.iter().map(|row| row.stretch.spread).sum();
    // For values with a density, the price falls as this power of the count.
    let power = if bins.rows[0].stretch.center == Center::Mean { 3 } else { 2 };
    let mut price = guess.unwrap_or_else(|| 3.0 * spread / raised(count as f64, power));
    let mut fewer = Partition::along(bins, |row| row.edges.len() - 1);
    if fewer.count() == count {
        return Ok((fewer, 2.0 * spread));
    }
    let mut more: Option<Partition> = None;
    let mut prices = (0.0, 2.0 * spread);
    for attempt in 0.. {
        let is_chord = attempt >= GUESSES || !(prices.0 < price && price < prices.1);
        if is_chord {
            let more = more.get_or_insert_with(|| Partition::along(bins, |_| 1));
            price = ((fewer.cost - more.cost) / (more.count() - fewer.count()) as f64).max(0.0);
        }
        let found;
        (found, price) = Partition::at(bins, price, exec)?.sharpened(bins, price, exec)?;
        let (found_count, most) =
            (found.count(), more.as_ref().map_or(usize::MAX, Partition::count));
        if found_count == count {
            return Ok((found, price));
        }
        if let Some(more) =
            more.as_ref().filter(|_| is_chord && !(fewer.count() + 1..most).contains(&found_count))
        {
            return Ok((fewer.spliced(more, count), price));
        }
        if found_count < count {
            (fewer, prices.1) = (found, price);
        } else {
            (more, prices.0) = (Some(found), price);
        }
        price *= raised(found_count as f64 / count as f64, power);
    }
    unreachable!("each chord narrows the counts")
}

/// `powi` may round differently from one platform to another.
fn raised(base: f64, power: usize) -> f64 {
    std::iter::repeat_n(base, power).product()
}

impl Partition {
    fn count(&self) -> usize {
        self.ends.len() - 1
    }

    fn at(bins: &Bins, price: f64, exec: &Exec) -> Result<Self> {
        let mut partition = Self { ends: vec![0], cost: 0.0 };
        for row in &bins.rows {
            let Cheapest { starts, .. } = cheapest(row, price, false, exec)?;
            let before = |&edge: &usize| (edge > 0).then(|| starts[edge] as usize);
            let mut edges = Vec::from_iter(std::iter::successors(Some(starts.len() - 1), before));
            edges.reverse();
            partition.append(row, &edges);
        }
        Ok(partition)
    }

    /// With uneven weights, a price that gives this count may drown its costs. No further interval
    /// gains more than they are, so twice as much is a price for it too.
    fn sharpened(mut self, bins: &Bins, mut price: f64, exec: &Exec) -> Result<(Self, f64)> {
        while bins.rows[0].stretch.merged.is_some() && price > DROWNING * self.cost {
            let sharper = Self::at(bins, 2.0 * self.cost, exec)?;
            if sharper.count() != self.count() {
                break;
            }
            (price, self) = (2.0 * self.cost, sharper);
        }
        Ok((self, price))
    }

    /// The partition at every so many edges of each row.
    fn along(bins: &Bins, step: impl Fn(&Row) -> usize) -> Self {
        let mut partition = Self { ends: vec![0], cost: 0.0 };
        for row in &bins.rows {
            partition.append(row, &Vec::from_iter((0..row.edges.len()).step_by(step(row))));
        }
        partition
    }

    fn append(&mut self, row: &Row, edges: &[usize]) {
        for pair in edges.windows(2) {
            let (from, to) = (&row.edges[pair[0]], &row.edges[pair[1]]);
            self.ends.push(row.stretch.start + to.at);
            self.cost += row.stretch.cost(from, to);
        }
    }

    /// Of two partitions that are best at one price, one with any count between theirs that is too:
    /// the finer one up to an interval that lies within one of the other's, and then the other.
    fn spliced(&self, more: &Self, count: usize) -> Self {
        let added = count - self.count();
        let is_nested = |&at: &usize| more.ends[at + added + 1] <= self.ends[at + 1];
        let at = (0..self.count()).find(is_nested).expect("both end at the last value");
        let ends = [&more.ends[..=at + added], &self.ends[at + 1..]].concat();
        Self {
            ends,
            cost: self.cost
                + (more.cost - self.cost) * added as f64 / (more.count() - self.count()) as f64,
        }
    }
}

/// From a row's first edge on, or `backwards` from its last.
pub fn cheapest(row: &Row, price: f64, backwards: bool, exec: &Exec) -> Result<Cheapest> {
    let (edges, last) = (&row.edges[..], row.edges.len() - 1);
    let ends = |from: usize, to: usize| match backwards {
        true => (&edges[last - to], &edges[last - from]),
        false => (&edges[from], &edges[to]),
    };
    // Each kind of running sums gets a loop of its own, in which it is inlined.
    match row.stretch.center {
        _ if row.stretch.merged.is_some() => sweep(last, price, 1.0 + TIE, exec, |from, to| {
            let (from, to) = ends(from, to);
            row.stretch.cost(from, to)
        }),
        Center::Mean => sweep(last, price, 1.0, exec, |from, to| {
            let (from, to) = ends(from, to);
            row.stretch.cost_about_mean(from, to)
        }),
        Center::Median => sweep(last, price, 1.0, exec, |from, to| {
            let (from, to) = ends(from, to);
            row.stretch.cost_about_median(from, to)
        }),
    }
}

/// A later start wins if it costs less than `leeway` times an earlier one.
fn sweep(
    last: usize,
    price: f64,
    leeway: f64,
    exec: &Exec,
    cost: impl Fn(usize, usize) -> f64,
) -> Result<Cheapest> {
    let (mut costs, mut starts) = (vec![0.0; last + 1], vec![0; last + 1]);
    // The starts that may yet be best, each with the first end for which it is.
    let (mut queue, mut head) = (vec![(0_u32, 1_u32)], 0);
    for edge in 1..=last {
        if edge % 16384 == 0 {
            exec.check_interrupt()?;
        }
        while queue.get(head + 1).is_some_and(|&(_, first)| first as usize <= edge) {
            head += 1;
        }
        starts[edge] = queue[head].0;
        costs[edge] = costs[starts[edge] as usize] + cost(starts[edge] as usize, edge) + price;
        if edge == last {
            break;
        }
        let beats = |rival: u32, end: usize| {
            costs[edge] + cost(edge, end)
                < leeway * (costs[rival as usize] + cost(rival as usize, end))
        };
        let mut wins_from = last + 1;
        while queue.len() > head {
            let (rival, first) = queue[queue.len() - 1];
            let first = (first as usize).max(edge + 1);
            if !beats(rival, first) {
                wins_from = first_true(first, wins_from, wins_from > last, |end| beats(rival, end));
                break;
            }
            wins_from = first;
            queue.pop();
        }
        if wins_from <= last {
            queue.push((edge as u32, wins_from as u32));
        }
    }
    Ok(Cheapest { costs, starts })
}

/// The first position after `low` at which `holds` begins to, or else `high`. It is mostly near.
#[inline(always)]
fn first_true(
    mut low: usize,
    mut high: usize,
    may_never: bool,
    holds: impl Fn(usize) -> bool,
) -> usize {
    if may_never && !holds(high - 1) {
        return high;
    }
    let mut step = 1;
    while low + step < high && !holds(low + step) {
        (low, step) = (low + step, 2 * step);
    }
    high = high.min(low + step);
    while low + 1 < high {
        let middle = low.midpoint(high);
        (low, high) = if holds(middle) { (low, middle) } else { (middle, high) };
    }
    high
}
