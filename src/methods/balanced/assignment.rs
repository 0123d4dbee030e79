//! Labels within limits, as a search for Lloyd's loop.

use super::quota::Quota;
use super::transport::{Costs, Rigour, Transport};
use crate::fit::lloyd::Lloyd;
use crate::fit::passes::InMemory;
use crate::geometry::priced::{Pricing, Query};
use crate::geometry::{Geometry, Search};
use crate::kernel::{Points, Scalar, power_of_two};
use crate::{Exec, Result};

/// With two quotas, an assignment leaps this often while a cluster is overloaded by more than two
/// rows and this share of its capacity.
const LEAPS: usize = 3;
const OVERLOAD: f64 = 0.005;
/// If no labels keep both limits, the prices could leap without end. So they stay within this many
/// times the largest before the first leap.
const MOST_RISE: f64 = 1e5;

pub type Loop<'g, G> = Lloyd<InMemory<'g, G, Assignment<'g, G>>>;

pub struct Assignment<'g, G> {
    pub geometry: &'g G,
    /// One for each quota. Two are solved in turn, each at the other's prices, which over the
    /// iterations brings both near their joint optimum.
    pub transports: Vec<Transport<'g>>,
    pub rigour: Rigour,
    /// Empty if the next centres will not be near the last.
    pub labels: Vec<u32>,
    /// What all its calls have cost, in the units of [`Exec::map`].
    pub work: usize,
    /// What no leap may take a price beyond; 0 once one has tried.
    ceiling: Option<f64>,
}

impl<'g, G: Geometry> Assignment<'g, G> {
    pub fn new(geometry: &'g G, quotas: &'g [Quota]) -> Self {
        let (transports, rigour) = (quotas.iter().map(Transport::new).collect(), Rigour::Feasible);
        Self { geometry, transports, rigour, labels: Vec::new(), work: 0, ceiling: None }
    }

    /// One in the same state, whose work starts at 0.
    pub fn copy(&self) -> Self {
        Self { transports: self.transports.clone(), labels: self.labels.clone(), work: 0, ..*self }
    }

    pub fn into_loop(self, centers: Points) -> Loop<'g, G> {
        Lloyd::new(InMemory::with_search(self.geometry, Box::new(self)), centers)
    }

    /// Starts from the prices of another set of rows.
    pub fn follow<H>(&mut self, other: &Assignment<H>) {
        self.ceiling = other.ceiling;
        for (own, other) in self.transports.iter_mut().zip(&other.transports) {
            own.prices.clone_from(&other.prices);
            own.reach.clone_from(&other.reach);
            own.radii.clone_from(&other.radii);
        }
    }

    /// Labels the rows. With two quotas, the labels keep the second and come near the first.
    pub fn label(&mut self, centers: &Points, exec: &Exec) -> Result<()> {
        self.take_turns(centers, exec)?;
        for _ in 0..LEAPS {
            if self.ceiling == Some(0.0) || !self.is_overloaded() {
                break;
            }
            let before = self.transports.clone();
            self.take_turns(centers, exec)?;
            // Equal rows can overload a cluster at any prices, as a turn parts them by size alone.
            if !self.leap(&before, centers, exec)? {
                break;
            }
            self.take_turns(centers, exec)?;
        }
        Ok(())
    }

    /// Whether these labels keep every limit.
    pub fn admits(&self, labels: &[u32]) -> bool {
        self.transports.iter().all(|own| own.quota.admits(labels))
    }

    /// That of one look at every row, in the units of [`Exec::map`].
    pub fn labelling_work(&self, centers: &Points) -> usize {
        self.geometry.data().rows() * (centers.len() + 16) * (centers.columns() + 4)
    }

    /// Lists rivals this many times as far from the borders, in the next call.
    pub fn widen(&mut self, factor: f64) {
        self.transports.iter_mut().flat_map(|own| &mut own.reach).for_each(|own| *own *= factor);
    }

    /// The query for the first quota, at the prices of all.
    pub fn query<'a>(&'a self, centers: &'a Points) -> Query<'a> {
        let surcharge = self.transports.get(1).map(Transport::pricing);
        self.transports[0].query(&self.costs(centers, surcharge))
    }

    pub fn costs<'c>(&self, centers: &'c Points, surcharge: Option<Pricing<'c>>) -> Costs<'c>
    where
        'g: 'c,
    {
        Costs { geometry: self.geometry, rows: self.geometry.data().rows(), centers, surcharge }
    }

    /// What the objective would gain if each cluster had twice its room, at the present prices.
    pub fn worth_of_room(&self) -> Vec<f64> {
        let mut worths = vec![0.0; self.transports[0].prices.len()];
        for transport in &self.transports {
            let terms = self.charges(transport, &vec![0; worths.len()]);
            worths.iter_mut().zip(terms).for_each(|(worth, charge)| *worth -= charge);
        }
        worths
    }

    /// Each row's centre of least cost plus prices, whatever the limits.
    pub fn cheapest(&self, centers: &Points, exec: &Exec) -> Result<Vec<u32>> {
        Ok(self.geometry.choices(&Query { most: 0, ..self.query(centers) }, exec)?.labels)
    }

    fn take_turns(&mut self, centers: &Points, exec: &Exec) -> Result<()> {
        (0..self.transports.len()).try_for_each(|turn| self.take_turn(turn, centers, exec))
    }

    /// Solves one quota, at the prices of any other.
    pub fn take_turn(&mut self, turn: usize, centers: &Points, exec: &Exec) -> Result<()> {
        let other = self.transports.get(1 - turn).cloned();
        let costs = self.costs(centers, other.as_ref().map(Transport::pricing));
        let earlier = (!self.labels.is_empty()).then_some(&self.labels[..]);
        let (labels, work) = self.transports[turn].solve(&costs, earlier, self.rigour, exec)?;
        (self.labels, self.work) = (labels, self.work + work);
        Ok(())
    }

    fn is_overloaded(&self) -> bool {
        let [Transport { quota, .. }, _] = self.transports[..] else { return false };
        let heaviest = quota.heaviest();
        let is_over = |(load, &most): (i64, &i64)| {
            (load - most - 2 * heaviest) as f64 > OVERLOAD * most as f64
        };
        quota.sizes(&self.labels).into_iter().zip(&quota.upper).any(is_over)
    }

    /// Where loads and sizes pull against each other, each turn undoes most of the last. So the
    /// prices go on as they have gone since `before`, for as long as the bound rises (Hooke and
    /// Jeeves, "Direct search solution of numerical and statistical problems", 1961). Returns whether
    /// they moved.
    fn leap(&mut self, before: &[Transport], centers: &Points, exec: &Exec) -> Result<bool> {
        let (start, mut kept) = (self.transports.clone(), self.transports.clone());
        let largest = |all: &[Transport]| {
            all.iter().map(|own| f64::largest_magnitude(&own.prices)).fold(0.0, f64::max)
        };
        let ceiling = *self.ceiling.get_or_insert(MOST_RISE * largest(&start));
        for length in (0..f64::MANTISSA_DIGITS as i32).map(power_of_two) {
            for ((own, start), before) in self.transports.iter_mut().zip(&start).zip(before) {
                for (at, price) in own.prices.iter_mut().enumerate() {
                    let least = if own.quota.lower[at] > 0 { f64::NEG_INFINITY } else { 0.0 };
                    *price = (start.prices[at] + length * (start.prices[at] - before.prices[at]))
                        .max(least);
                }
            }
            if largest(&self.transports) > ceiling {
                break;
            }
            let labels = self.cheapest(centers, exec)?;
            self.work += self.labelling_work(centers);
            let slope = |(own, kept): (&Transport, &Transport)| {
                let changes = own.prices.iter().zip(&kept.prices).map(|(price, last)| price - last);
                own.excesses(&own.quota.sizes(&labels))
                    .zip(changes)
                    .map(|(a, b)| a * b)
                    .sum::<f64>()
            };
            if self.transports.iter().zip(&kept).map(slope).sum::<f64>() <= 0.0 {
                self.transports = kept;
                return Ok(length > 1.0);
            }
            kept.clone_from(&self.transports);
        }
        (self.transports, self.ceiling) = (start, Some(0.0));
        Ok(false)
    }
}

impl<G: Geometry> Search for Assignment<'_, G> {
    fn assign(&mut self, centers: &Points, exec: &Exec) -> Result<()> {
        self.label(centers, exec)
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }

    fn into_labels(self: Box<Self>) -> Vec<u32> {
        self.labels
    }
}
