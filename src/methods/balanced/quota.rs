//! Limits in whole units of mass, so that no sum of them is rounded.

use std::cmp::Reverse;

use crate::data::check_amounts;
use crate::kernel::{power_of_two, shift_exponent};
use crate::{Dataset, Error, Result};

/// The total load is about two to this power in units. Rounding each load up to a whole unit then
/// outweighs the rounding of a float64 sum, with which a user would check the capacities.
const TOTAL_EXPONENT: i32 = 46;
/// No rate is farther than this from 1, so that its product with a price is finite.
const EXTREME_RATE: f64 = power_of_two(100);

/// A limit for the clusters.
#[derive(Debug, Clone, PartialEq)]
pub enum Limit<T> {
    /// The same for all.
    All(T),
    /// One for each cluster.
    Each(Vec<T>),
}

impl<T: Copy> Limit<T> {
    fn each(&self, name: &'static str, clusters: usize) -> Result<Vec<T>> {
        match self {
            Self::All(limit) => Ok(vec![*limit; clusters]),
            Self::Each(limits) if limits.len() == clusters => Ok(limits.clone()),
            Self::Each(limits) => Err(Error::LimitCount { name, found: limits.len(), clusters }),
        }
    }
}

/// How much each cluster must and may hold, and how much each row takes up.
#[derive(Debug, Clone)]
pub struct Quota {
    pub lower: Vec<i64>,
    pub upper: Vec<i64>,
    /// None if all are 1. A row of weight 0 has none.
    pub masses: Option<Vec<i64>>,
    /// Each row's mass over its weight, relative to a typical row's; None if all are 1.
    pub rates: Option<Vec<f64>>,
    /// The mass of a row of mean weight and rate 1.
    pub unit: f64,
}

impl Quota {
    /// Limits on the number of live rows. With neither, the sizes are equal to within one.
    pub fn of_sizes(
        data: &Dataset,
        clusters: usize,
        least: Option<&Limit<usize>>,
        most: Option<&Limit<usize>>,
    ) -> Result<Self> {
        let rows = data.live_rows();
        let (unasked_least, unasked_most) = match (least, most) {
            (None, None) => (rows / clusters, rows.div_ceil(clusters)),
            _ => (0, usize::MAX),
        };
        let lower = least.unwrap_or(&Limit::All(unasked_least)).each("size_min", clusters)?;
        let upper = most.unwrap_or(&Limit::All(unasked_most)).each("size_max", clusters)?;
        if upper.contains(&0) {
            let rule = "at least 1 for every cluster";
            return Err(Error::Parameter { name: "size_max", value: "0".into(), rule });
        }
        if let Some(cluster) = (0..clusters).find(|&at| lower[at] > upper[at]) {
            return Err(Error::CrossedLimits {
                cluster,
                least: lower[cluster],
                most: upper[cluster],
            });
        }
        let total = |limits: &[usize]| limits.iter().fold(0, |sum, own| own.saturating_add(sum));
        if total(&lower) > rows {
            return Err(Error::TooFewRowsForLimits { needed: total(&lower), rows, clusters });
        }
        if total(&upper) < rows {
            return Err(Error::TooManyRowsForLimits { room: total(&upper), rows, clusters });
        }
        let whole = |limits: Vec<usize>| limits.iter().map(|&own| own.min(rows) as i64).collect();
        let is_live = |row: usize| i64::from(data.weight(row) > 0.0);
        Ok(Self {
            lower: whole(lower),
            upper: whole(upper),
            masses: (rows < data.rows()).then(|| (0..data.rows()).map(is_live).collect()),
            rates: rates(data, mean_weight(data), None),
            unit: 1.0,
        })
    }

    /// Limits on the summed loads of the live rows.
    pub fn of_loads(
        data: &Dataset,
        loads: &[f64],
        clusters: usize,
        most: &Limit<f64>,
    ) -> Result<Self> {
        check_amounts(loads, data.rows(), "load", "row")?;
        let capacities = most.each("load_max", clusters)?;
        if let Some(own) = capacities.iter().find(|own| own.is_nan() || **own <= 0.0) {
            let rule = "a number > 0 for every cluster";
            return Err(Error::Parameter { name: "load_max", value: own.to_string(), rule });
        }
        let widest = capacities.iter().copied().fold(0.0, f64::max);
        if let Some(row) = data.live().find(|&row| loads[row] > widest) {
            return Err(Error::HeavyRow { row, load: loads[row], capacity: widest });
        }
        let mean = mean_load(data, loads);
        let exponent = TOTAL_EXPONENT - (mean.log2() + (data.live_rows() as f64).log2()) as i32;
        let in_units =
            |load: f64| shift_exponent(load, exponent).min(power_of_two(TOTAL_EXPONENT + 2));
        let mut crowd = None;
        // Decimal loads that fill the clusters to the brim fit only if they are rounded down.
        for (of_load, of_capacity) in [(f64::ceil as fn(f64) -> f64, 0.0), (f64::floor, 1.0)] {
            let mass = |row: usize| {
                if data.weight(row) > 0.0 { of_load(in_units(loads[row])) as i64 } else { 0 }
            };
            let masses = Vec::from_iter((0..data.rows()).map(mass));
            let upper =
                Vec::from_iter(capacities.iter().map(|&own| (in_units(own) + of_capacity) as i64));
            let room = upper.iter().fold(0, |sum, own| own.saturating_add(sum));
            crowd = None;
            if masses.iter().sum::<i64>() <= room {
                crowd = crowded(&masses, &upper, room);
                if crowd.is_none() {
                    let rates = rates(data, mean_weight(data), Some((loads, mean)));
                    let (lower, unit) = (vec![0; clusters], in_units(mean));
                    return Ok(Self { lower, upper, masses: Some(masses), rates, unit });
                }
            }
        }
        if let Some((row, seats)) = crowd {
            let rows = data.live().filter(|&other| loads[other] >= loads[row]).count();
            return Err(Error::TooManyHeavyRows { rows, load: loads[row], seats, clusters });
        }
        let load = data.live().map(|row| loads[row]).sum();
        Err(Error::TooMuchLoad { load, room: capacities.iter().sum(), clusters })
    }

    /// The error for `loads` that are not found to fit.
    pub fn unpacked(&self, data: &Dataset, loads: &[f64]) -> Error {
        let room: f64 = self.upper.iter().map(|&own| own as f64).sum();
        let percent = 100.0 * self.total(data.rows()) as f64 / room;
        Error::Unpacked { percent, largest: data.live().map(|row| loads[row]).fold(0.0, f64::max) }
    }

    #[inline(always)]
    pub fn mass(&self, row: usize) -> i64 {
        self.masses.as_ref().map_or(1, |masses| masses[row])
    }

    pub fn heaviest(&self) -> i64 {
        self.masses.iter().flatten().copied().max().unwrap_or(1)
    }

    /// The mass in each cluster.
    pub fn sizes(&self, labels: &[u32]) -> Vec<i64> {
        let mut sizes = vec![0; self.upper.len()];
        labels.iter().enumerate().for_each(|(row, &own)| sizes[own as usize] += self.mass(row));
        sizes
    }

    /// The upper and the lower limit of a cluster.
    pub fn limits(&self, cluster: usize) -> (i64, i64) {
        (self.upper[cluster], self.lower[cluster])
    }

    pub fn is_uniform(&self) -> bool {
        (0..self.upper.len()).all(|cluster| self.limits(cluster) == self.limits(0))
    }

    /// The upper or the lower limits, if they come within an eighth of the mass of these many rows.
    pub fn tight_limits(&self, rows: usize) -> Option<&[i64]> {
        let total = self.total(rows) as f64;
        let slack =
            |limits: &[i64]| (limits.iter().map(|&own| own as f64).sum::<f64>() - total).abs();
        [&self.upper[..], &self.lower].into_iter().find(|limits| slack(limits) <= total / 8.0)
    }

    fn total(&self, rows: usize) -> i64 {
        (0..rows).map(|row| self.mass(row)).sum()
    }

    /// The share of the mass that is over the upper limits.
    pub fn misplaced(&self, sizes: &[i64]) -> f64 {
        let over: i64 =
            sizes.iter().zip(&self.upper).map(|(size, most)| (size - most).max(0)).sum();
        over as f64 / sizes.iter().sum::<i64>() as f64
    }

    pub fn admits(&self, labels: &[u32]) -> bool {
        let limits = self.lower.iter().zip(&self.upper);
        self.sizes(labels)
            .iter()
            .zip(limits)
            .all(|(size, (lower, upper))| (lower..=upper).contains(&size))
    }

    /// The limits for the other rows once these have their clusters, if they can be kept.
    pub fn without(&self, placed: &[(usize, u32)], rows: usize) -> Option<Self> {
        let (mut rest, mut masses) =
            (self.clone(), Vec::from_iter((0..rows).map(|row| self.mass(row))));
        for &(row, cluster) in placed {
            let mass = std::mem::take(&mut masses[row]);
            for limit in [&mut rest.lower[cluster as usize], &mut rest.upper[cluster as usize]] {
                *limit = (*limit - mass).max(0);
            }
        }
        let is_possible = rest.lower.iter().sum::<i64>() <= masses.iter().sum();
        is_possible.then_some(Self { masses: Some(masses), ..rest })
    }

    /// The limits for a sample, each of whose rows stands for `copies`. They are rounded outwards
    /// to multiples of `stride`, the most copies, so that few rows have to be split.
    pub fn of_sample(&self, sample: &[(usize, i64)], stride: i64, rows: usize) -> Self {
        let masses = Vec::from_iter(sample.iter().map(|&(row, copies)| copies * self.mass(row)));
        let share =
            masses.iter().sum::<i64>() as f64 / self.total(rows).max(1) as f64 / stride as f64;
        let scaled = |limits: &[i64], round: fn(f64) -> f64| {
            limits.iter().map(|&own| round(own as f64 * share) as i64 * stride).collect()
        };
        Self {
            lower: scaled(&self.lower, |limit| (limit * (1.0 - 1e-12)).floor()),
            upper: scaled(&self.upper, |limit| (limit * (1.0 + 1e-12)).floor() + 1.0),
            masses: Some(masses),
            rates: self.rates.as_ref().map(|rates| sample.iter().map(|own| rates[own.0]).collect()),
            unit: self.unit,
        }
    }
}

/// A row such that the clusters cannot hold all that are as heavy, and how many of those they can.
fn crowded(masses: &[i64], capacities: &[i64], room: i64) -> Option<(usize, usize)> {
    let mut order = Vec::from_iter((0..masses.len()).filter(|&row| masses[row] > 0));
    order.sort_unstable_by_key(|&row| Reverse(masses[row]));
    let mut rows = 0;
    order.chunk_by(|&a, &b| masses[a] == masses[b]).find_map(|alike| {
        let mass = masses[alike[0]];
        rows += alike.len() as i64;
        // Each cluster wastes less than one such row, which mostly settles it.
        let is_clear = room / mass - capacities.len() as i64 >= rows;
        let seats = (!is_clear).then(|| capacities.iter().map(|own| own / mass).sum::<i64>())?;
        (seats < rows).then_some((alike[0], seats as usize))
    })
}

/// In the unit of [`Dataset::weight`].
pub fn mean_weight(data: &Dataset) -> f64 {
    data.total_weight(0..data.rows()) / data.live_rows() as f64
}

pub fn mean_load(data: &Dataset, loads: &[f64]) -> f64 {
    data.live().map(|row| loads[row] / data.live_rows() as f64).sum::<f64>().max(f64::MIN_POSITIVE)
}

/// What each row multiplies the prices by. `loads` come with their mean. A row of weight 0 counts
/// as one of mean weight.
pub fn rates(data: &Dataset, mean_weight: f64, loads: Option<(&[f64], f64)>) -> Option<Vec<f64>> {
    let rate = |row: usize| {
        let load = loads.map_or(1.0, |(loads, mean)| loads[row] / mean);
        let weight = if data.weight(row) > 0.0 { data.weight(row) / mean_weight } else { 1.0 };
        if load > 0.0 { (load / weight).clamp(EXTREME_RATE.recip(), EXTREME_RATE) } else { 0.0 }
    };
    let is_varied =
        (data.is_weighted() || loads.is_some()) && (0..data.rows()).any(|row| rate(row) != 1.0);
    is_varied.then(|| (0..data.rows()).map(rate).collect())
}
