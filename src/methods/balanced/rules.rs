//! The limits of one problem, without those that follow from the others.

use super::quota::Quota;
use super::{Balanced, Limit};
use crate::exec::table_bytes;
use crate::{Dataset, Error, Exec, Result};

/// The masses and rates of a row in each quota, and its load in order.
const ROW_BYTES: usize = 64;

pub struct Rules<'r> {
    /// Those of the loads, if they can bind, and then those of the sizes.
    pub quotas: Vec<Quota>,
    /// None unless they have a quota.
    pub loads: Option<&'r [f64]>,
    /// The limits as they were given, if equal loads have been turned into sizes.
    pub stated: Option<Vec<Quota>>,
}

impl<'r> Rules<'r> {
    pub fn new(
        method: &Balanced,
        data: &Dataset,
        loads: Option<&'r [f64]>,
        exec: &Exec,
    ) -> Result<Self> {
        let (clusters, least, most) =
            (method.kmeans.n_clusters, method.size_min.as_ref(), method.size_max.as_ref());
        exec.require(table_bytes(data.rows(), 1, ROW_BYTES))?;
        let (given, capacities) = match (loads, &method.load_max) {
            (Some(given), Some(capacities)) => (given, capacities),
            (None, None) => {
                return Ok(Self::of_sizes(Quota::of_sizes(data, clusters, least, most)?));
            }
            (Some(_), None) => {
                return Err(Error::HalfOfLoads { given: "load", missing: "load_max" });
            }
            (None, Some(_)) => {
                return Err(Error::HalfOfLoads { given: "load_max", missing: "load" });
            }
        };
        let of_loads = Quota::of_loads(data, given, clusters, capacities)?;
        let sizes = Quota::of_sizes(data, clusters, least.or(Some(&Limit::All(0))), most)?;
        let mut masses = Vec::from_iter(data.live().map(|row| of_loads.mass(row)));
        masses.sort_unstable();
        let (lightest, heaviest) =
            (seats(masses.iter(), &of_loads), seats(masses.iter().rev(), &of_loads));
        if sizes.upper.iter().zip(&heaviest).all(|(size, seats)| size <= seats) {
            return Ok(Self::of_sizes(sizes));
        }
        let upper = Vec::from_iter(sizes.upper.iter().zip(&lightest).map(|(a, b)| *a.min(b)));
        let is_crossed = upper.iter().zip(&sizes.lower).any(|(upper, lower)| upper < lower);
        if is_crossed || upper.iter().sum::<i64>() < masses.len() as i64 {
            return Err(of_loads.unpacked(data, given));
        }
        let can_bind = |at: usize| {
            sizes.lower[at] > 0 || sizes.upper[at] < (lightest[at] + 1).min(masses.len() as i64)
        };
        let has_equal_loads = masses.first() == masses.last();
        let tightened = has_equal_loads.then(|| Quota { upper, ..sizes.clone() });
        let quotas =
            if (0..clusters).any(can_bind) { vec![of_loads, sizes] } else { vec![of_loads] };
        Ok(match tightened {
            Some(sizes) => Self { stated: Some(quotas), ..Self::of_sizes(sizes) },
            None => Self { quotas, loads, stated: None },
        })
    }

    fn of_sizes(sizes: Quota) -> Self {
        Self { quotas: vec![sizes], loads: None, stated: None }
    }

    /// From the prices of the quotas to those of the loads and of the sizes.
    pub fn sorted_prices(&self, mut prices: Vec<Vec<f64>>) -> [Vec<f64>; 2] {
        let zeros = vec![0.0; prices[0].len()];
        let mut of_loads = if self.loads.is_some() { prices.remove(0) } else { zeros.clone() };
        let mut of_sizes = prices.pop().unwrap_or(zeros);
        if let Some(stated) = &self.stated {
            for (at, &size) in self.quotas[0].upper.iter().enumerate() {
                if of_sizes[at] > 0.0 && stated.get(1).is_none_or(|sizes| size < sizes.upper[at]) {
                    std::mem::swap(&mut of_sizes[at], &mut of_loads[at]);
                }
            }
        }
        [of_loads, of_sizes]
    }
}

/// For each cluster, how many of these masses it holds, from the first on.
fn seats<'m>(masses: impl Iterator<Item = &'m i64>, loads: &Quota) -> Vec<i64> {
    let sums = Vec::from_iter(masses.scan(0, |sum, mass| {
        *sum += mass;
        Some(*sum)
    }));
    loads.upper.iter().map(|most| sums.partition_point(|sum| sum <= most) as i64).collect()
}
