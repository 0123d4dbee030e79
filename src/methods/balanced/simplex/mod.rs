//! The cheapest labels under two limits at once if rows may be split. That is a linear program but
//! no flow, so it takes the dual simplex method, with generalised upper bounds (Dantzig and Van
//! Slyke, 1967) and long steps.
//!
//! Every row sits where its cost plus price is least, and has one such seat as its *key*. A basis
//! has one *tie* for each price: another seat that costs a row as much as its key does. The ties'
//! shares of their rows follow from the limits. While a share is negative, that tie is given up,
//! and the prices move along the others for as long as the bound rises.
//!
//! A limit counts as one more row, with a seat for either end of its range.

mod branch;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rand::{RngExt, SeedableRng};

use super::transport::Transport;
use crate::fit::seeding::Generator;
use crate::geometry::priced::Choices;
use crate::kernel::Scalar;
use crate::{Exec, Result};

/// A limit may be passed by this share of a typical row.
const SLACK: f64 = 1e-8;
/// A seat that gains on its key more slowly than this would make the basis nearly singular.
const LEAST_PIVOT: f64 = 1e-9;
/// Each cost is raised by up to this share of a typical one, or equal costs could make the pivots
/// go round in a circle.
const JITTER: f64 = 1e-10;
/// In the units of [`Exec::map`]: a pivot's work for each seat, and each entry of the inverse.
const SEAT_WORK: usize = 150;
const ENTRY_WORK: usize = 20;
/// A seat, with its part of a row and of the heap.
pub const SEAT_BYTES: usize = 192;

/// A cluster that a row could be in.
struct Seat {
    row: usize,
    cluster: u32,
    /// For each quota, the index of the cluster's price and what the row multiplies it by.
    terms: [(usize, f64); 2],
    /// Above the row's cheapest seat, at the first prices.
    cost: f64,
    jitter: f64,
}

impl Seat {
    #[inline(always)]
    fn times(&self, prices: &[f64]) -> f64 {
        self.terms[0].1 * prices[self.terms[0].0] + self.terms[1].1 * prices[self.terms[1].0]
    }

    fn size(&self) -> f64 {
        self.terms[0].1.abs() + self.terms[1].1.abs()
    }
}

/// The rows that may move. All others keep the labels that it was built with.
pub struct Program {
    seats: Vec<Seat>,
    /// The seats of each row, and then of each limit.
    ranges: Vec<Range<usize>>,
    /// Each row's index in the data.
    rows: Vec<usize>,
    labels: Vec<u32>,
    /// The mass that those labels put under each price.
    masses: Vec<f64>,
    prices: Vec<f64>,
    lists_all: bool,
}

#[derive(Clone)]
pub struct Basis<'p> {
    program: &'p Program,
    /// How far each price has risen: those of the first quota, and then of the second.
    rises: Vec<f64>,
    keys: Vec<usize>,
    /// None stands for a price that has not yet had to move.
    ties: Vec<Option<usize>>,
    shares: Vec<f64>,
    /// The inverse of the matrix whose columns are each tie's terms less its key's, row by row.
    inverse: Vec<f64>,
    /// The sum of the terms of the keys and of the rows that stay.
    excess: Vec<f64>,
    /// The seats that must stay empty.
    is_closed: Vec<bool>,
}

#[derive(PartialEq)]
pub enum Status {
    Optimal,
    /// The seats allow no labels within the limits, or none under the ceiling.
    Impossible,
    OutOfWork,
}

impl Program {
    /// `choices` answer the last transport's query, at the prices of all. A typical row costs `scale`.
    pub fn new(transports: &[Transport], choices: &Choices, scale: f64) -> Self {
        let (clusters, last) = (transports[0].prices.len(), transports.len() - 1);
        let sizes = |Transport { quota, .. }: &Transport| {
            Vec::from_iter(quota.sizes(&choices.labels).iter().map(|&own| own as f64 / quota.unit))
        };
        let mut program = Self {
            seats: Vec::with_capacity(2 * choices.rivals.len()),
            ranges: Vec::new(),
            rows: Vec::new(),
            labels: choices.labels.clone(),
            masses: transports.iter().flat_map(sizes).collect(),
            prices: transports.iter().flat_map(|own| own.prices.clone()).collect(),
            lists_all: false,
        };
        let mut generator = Generator::seed_from_u64(0);
        for rivals in choices.by_row() {
            let row = rivals[0].row as usize;
            let mass = |at: usize| {
                transports.get(at).map_or(0.0, |own| own.quota.mass(row) as f64 / own.quota.unit)
            };
            if mass(last) > 0.0 {
                let others = rivals.iter().map(|rival| (rival.center, rival.surplus * mass(last)));
                let seats = [(choices.labels[row], 0.0)].into_iter().chain(others);
                program.rows.push(row);
                program.push(seats.enumerate().map(|(rank, (cluster, cost))| {
                    let terms = [
                        (cluster as usize, mass(0)),
                        (cluster as usize + last * clusters, mass(1)),
                    ];
                    let jitter = if rank > 0 { generator.random::<f64>() } else { 0.0 };
                    Seat { row: 0, cluster, terms, cost, jitter: JITTER * scale * jitter }
                }));
            }
        }
        let movable = (0..choices.labels.len()).filter(|&row| transports[last].quota.mass(row) > 0);
        program.lists_all = program.seats.len() == movable.count() * clusters;
        let limits = transports.iter().flat_map(|own| (0..clusters).map(move |at| (own, at)));
        for (index, (Transport { quota, prices, .. }, cluster)) in limits.enumerate() {
            let (upper, lower) = quota.limits(cluster);
            // A lower limit under 0 is never reached, so it earns no discount.
            let (upper, lower) =
                (upper as f64 / quota.unit, if lower > 0 { lower as f64 } else { -1.0 });
            let ends = if prices[cluster] > 0.0 { [upper, lower] } else { [lower, upper] };
            program.masses[index] -= ends[0];
            program.push(ends.into_iter().map(|end| {
                let (terms, cost) =
                    ([(index, -end), (index, 0.0)], (ends[0] - end) * prices[cluster]);
                Seat { row: 0, cluster: cluster as u32, terms, cost, jitter: 0.0 }
            }));
        }
        program
    }

    fn push(&mut self, seats: impl Iterator<Item = Seat>) {
        let (row, first) = (self.ranges.len(), self.seats.len());
        self.seats.extend(seats.map(|seat| Seat { row, ..seat }));
        self.ranges.push(first..self.seats.len());
    }

    /// Whether each row that has a mass has a seat in every cluster.
    pub fn lists_all(&self) -> bool {
        self.lists_all
    }

    /// The work of one pivot.
    fn work(&self) -> usize {
        pivot_work(self.seats.len(), self.masses.len())
    }
}

pub fn pivot_work(seats: usize, prices: usize) -> usize {
    SEAT_WORK * seats + ENTRY_WORK * prices * prices
}

impl<'p> Basis<'p> {
    pub fn new(program: &'p Program) -> Self {
        let count = program.masses.len();
        let mut inverse = vec![0.0; count * count];
        inverse.iter_mut().step_by(count + 1).for_each(|entry| *entry = 1.0);
        Self {
            program,
            rises: vec![0.0; count],
            keys: program.ranges.iter().map(|seats| seats.start).collect(),
            ties: vec![None; count],
            shares: vec![0.0; count],
            inverse,
            excess: program.masses.clone(),
            is_closed: vec![false; program.seats.len()],
        }
    }

    /// Pivots until the limits are kept, [`Self::gain`] reaches `ceiling`, or `work` is used up.
    pub fn solve(&mut self, ceiling: f64, work: &mut usize, exec: &Exec) -> Result<Status> {
        while let Some(left) = work.checked_sub(self.program.work()) {
            exec.check_interrupt()?;
            *work = left;
            self.share_out();
            let Some(place) = self.worst_tie() else { return Ok(Status::Optimal) };
            if !self.pivot(place) || self.gain() >= ceiling {
                return Ok(Status::Impossible);
            }
        }
        Ok(Status::OutOfWork)
    }

    /// By how much the bound has risen, for a row of mean weight.
    pub fn gain(&self) -> f64 {
        let costs = self.keys.iter().map(|&key| self.program.seats[key].cost);
        costs.sum::<f64>() + dot(&self.excess, &self.rises)
    }

    /// A split row gets the cluster that has most of it.
    pub fn labels(&self) -> Vec<u32> {
        let Program { seats, rows, labels, .. } = self.program;
        let mut labels = labels.clone();
        rows.iter().zip(&self.keys).for_each(|(&row, &key)| labels[row] = seats[key].cluster);
        labels
    }

    /// The prices at which the ties hold without jitter.
    pub fn prices(&self) -> Vec<f64> {
        let Program { seats, rows, prices, .. } = self.program;
        let priced = |seat: usize| seats[seat].cost + seats[seat].times(&self.rises);
        let mut prices = prices.clone();
        add(&mut prices, 1.0, &self.rises);
        for (place, tie) in self.tied() {
            add(&mut prices, priced(self.keys[seats[tie].row]) - priced(tie), self.line(place));
        }
        // A limit that is between its ends has no price, not even one of rounding.
        let slack = self.tied().filter_map(|(_, tie)| seats[tie].row.checked_sub(rows.len()));
        slack.for_each(|index| prices[index] = 0.0);
        prices
    }

    /// The places that hold a tie, each with its seat.
    fn tied(&self) -> impl Iterator<Item = (usize, usize)> {
        self.ties.iter().enumerate().filter_map(|(place, tie)| Some((place, (*tie)?)))
    }

    fn places_of(&self, row: usize) -> impl Iterator<Item = usize> {
        self.tied().filter(move |own| self.program.seats[own.1].row == row).map(|own| own.0)
    }

    fn line(&self, place: usize) -> &[f64] {
        &self.inverse[place * self.ties.len()..][..self.ties.len()]
    }

    /// Works out the shares, and makes each row's largest its key.
    fn share_out(&mut self) {
        self.shares = (0..self.ties.len()).map(|at| -dot(self.line(at), &self.excess)).collect();
        let seats = &self.program.seats;
        let mut key_shares = vec![1.0; self.keys.len()];
        self.tied().for_each(|(place, tie)| key_shares[seats[tie].row] -= self.shares[place]);
        for (place, tie) in Vec::from_iter(self.tied()) {
            let key_share = &mut key_shares[seats[tie].row];
            if self.shares[place] > *key_share && !self.is_closed[tie] {
                std::mem::swap(&mut self.shares[place], key_share);
                self.swap_with_key(place, tie);
            }
        }
    }

    fn swap_with_key(&mut self, place: usize, tie: usize) {
        let (row, count) = (self.program.seats[tie].row, self.ties.len());
        let mut line = vec![0.0; count];
        self.places_of(row).for_each(|own| add(&mut line, -1.0, self.line(own)));
        self.inverse[place * count..][..count].copy_from_slice(&line);
        self.ties[place] = Some(self.keys[row]);
        self.set_key(tie);
    }

    fn set_key(&mut self, seat: usize) {
        let seats = &self.program.seats;
        let old = std::mem::replace(&mut self.keys[seats[seat].row], seat);
        seats[old].terms.iter().for_each(|&(at, mass)| self.excess[at] -= mass);
        seats[seat].terms.iter().for_each(|&(at, mass)| self.excess[at] += mass);
    }

    /// Of the ties whose share is not allowed, that along which the bound rises most steeply.
    fn worst_tie(&self) -> Option<usize> {
        let is_wrong = |&place: &usize| {
            let may_hold = self.ties[place].is_some_and(|tie| !self.is_closed[tie]);
            self.shares[place] < 0.0 || (self.shares[place] > 0.0 && !may_hold)
        };
        let slopes = (0..self.ties.len()).filter(is_wrong).map(|place| {
            (self.shares[place].abs() / dot(self.line(place), self.line(place)).sqrt(), place)
        });
        slopes.filter(|own| own.0 > SLACK).max_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1)
    }

    /// Replaces the tie at `place`. Returns false if the bound would rise without end.
    fn pivot(&mut self, place: usize) -> bool {
        let (seats, sign) = (&self.program.seats, -self.shares[place].signum());
        let direction = Vec::from_iter(self.line(place).iter().map(|entry| sign * entry));
        let longest = f64::largest_magnitude(&direction);
        self.ties[place] = None;
        let mut is_split = vec![false; self.keys.len()];
        self.tied().for_each(|(_, tie)| is_split[seats[tie].row] = true);
        let next = |own: &Self, row: usize| own.next_seat(row, &direction, LEAST_PIVOT * longest);
        let mut events =
            BinaryHeap::from_iter((0..self.keys.len()).filter_map(|row| next(self, row)));
        let mut slope = self.shares[place].abs();
        while let Some(Reverse((length, seat))) = events.pop() {
            let row = seats[seat].row;
            slope -= seats[self.keys[row]].times(&direction) - seats[seat].times(&direction);
            if slope <= SLACK * longest || is_split[row] {
                add(&mut self.rises, f64::from_bits(length), &direction);
                self.enter(place, seat);
                return true;
            }
            self.set_key(seat);
            events.extend(next(self, row));
        }
        false
    }

    /// The first seat to become as cheap as a row's key, and after how long a step. Those are not
    /// negative, so they order as their bits do.
    #[inline]
    fn next_seat(
        &self,
        row: usize,
        direction: &[f64],
        least: f64,
    ) -> Option<Reverse<(u64, usize)>> {
        let (seats, key) = (&self.program.seats, &self.program.seats[self.keys[row]]);
        let priced = |seat: &Seat| seat.cost + seat.jitter + seat.times(&self.rises);
        let (key_speed, mut first) = (key.times(direction), None);
        for seat in self.program.ranges[row].clone() {
            let speed = key_speed - seats[seat].times(direction);
            if speed > least * (key.size() + seats[seat].size()) && !self.is_closed[seat] {
                let length = (priced(&seats[seat]) - priced(key)).max(0.0).abs() / speed;
                first = first.max(Some(Reverse((length.to_bits(), seat))));
            }
        }
        first
    }

    fn enter(&mut self, place: usize, tie: usize) {
        let (seats, count) = (&self.program.seats, self.ties.len());
        let (seat, key) = (&seats[tie], &seats[self.keys[seats[tie].row]]);
        let entry = |line: &[f64]| seat.times(line) - key.times(line);
        let pivot = entry(self.line(place));
        let unit = Vec::from_iter(self.line(place).iter().map(|own| own / pivot));
        for line in self.inverse.chunks_exact_mut(count) {
            let factor = entry(line);
            if factor != 0.0 {
                add(line, -factor, &unit);
            }
        }
        self.inverse[place * count..][..count].copy_from_slice(&unit);
        self.ties[place] = Some(tie);
    }
}

fn add(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

/// In eight sums, which the compiler can take at once.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ([(a, a_rest), (b, b_rest)], mut sums) = ([a, b].map(<[f64]>::as_chunks::<8>), [0.0; 8]);
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}
