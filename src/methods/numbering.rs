//! Numbers for the clusters of a fit that began from known ones.
//!
//! A local search takes centres from one place to another, and their numbers with them. So the
//! clusters are numbered afresh, such that as much weight as possible keeps its number. That is an
//! assignment of clusters to numbers, which the solver for limits finds.

use rustc_hash::FxHashMap;

use super::balanced::cheapest_matching;
use crate::exec::table_bytes;
use crate::fit::lloyd::improves;
use crate::geometry::priced::{Choices, Rival};
use crate::{Exec, Result};

/// A pair of an old and a new cluster, in the table and in the solver.
const PAIR_BYTES: usize = 256;

/// For each number, the cluster that is to get it; None if that is the one that has it.
///
/// `rows` has each row's label before and after, and its weight. A cluster can only take the number
/// of another of its `kind`.
pub fn surviving_order<K: Ord>(
    rows: impl Iterator<Item = (u32, u32, f64)>,
    clusters: usize,
    kind: impl Fn(usize) -> K,
    exec: &Exec,
) -> Result<Option<Vec<usize>>> {
    let mut shared = FxHashMap::<_, f64>::default();
    for (old, new, weight) in rows.filter(|own| kind(own.0 as usize) == kind(own.1 as usize)) {
        if shared.len() == shared.capacity() {
            exec.require(table_bytes(2 * shared.len(), 1, PAIR_BYTES))?;
        }
        *shared.entry((new, old)).or_default() += weight;
    }
    // Beyond the numbers is one more choice, for a cluster that is new.
    let fresh = clusters as u32;
    let mut pairs = Vec::from_iter(shared.iter().map(|(&(new, old), &weight)| (new, old, weight)));
    pairs.extend((0..fresh).map(|new| (new, fresh, 0.0)));
    pairs.sort_by(|a, b| a.0.cmp(&b.0).then(b.2.total_cmp(&a.2)).then(a.1.cmp(&b.1)));
    let mut choices = Choices::default();
    for own in pairs.chunk_by(|a, b| a.0 == b.0) {
        let rival = |&(row, center, weight)| Rival { row, center, surplus: own[0].2 - weight };
        choices.labels.push(own[0].1);
        choices.rivals.extend(own[1..].iter().map(rival));
    }
    let numbers = cheapest_matching(choices, exec)?;
    let kept = |number: &dyn Fn(u32) -> u32| {
        (0..fresh).filter_map(|new| shared.get(&(new, number(new)))).sum::<f64>()
    };
    if !improves(kept(&|new| new), kept(&|new| numbers[new as usize])) {
        return Ok(None);
    }

    let mut order = vec![None; clusters + 1];
    numbers.iter().enumerate().for_each(|(new, &number)| order[number as usize] = Some(new));
    let mut spare = Vec::from_iter((0..clusters).filter(|&number| order[number].is_none()));
    let mut unmatched = Vec::from_iter((0..clusters).filter(|&new| numbers[new] == fresh));
    spare.sort_by_key(|&at| kind(at));
    unmatched.sort_by_key(|&at| kind(at));
    spare.into_iter().zip(unmatched).for_each(|(number, new)| order[number] = Some(new));
    Ok(order.into_iter().take(clusters).collect())
}
