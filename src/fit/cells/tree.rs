//! The tree initialisation: from one cluster to all in a few stages. Each stage shares out its
//! centres by the clusters' costs, and divides every cluster into its share.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::cell::Parts;
use super::divide::{MOST_PARTS, divide};
use super::{Cluster, Clusters};
use crate::fit::seeding::Generator;
use crate::geometry::MeanSpace;
use crate::{Exec, Progress, Result};

/// A stage multiplies the clusters by this at most.
const GROWTH: f64 = 65.0;
/// No cluster gets over this many times the average share, as a few far rows can hold all the cost.
const MOST_SHARE: f64 = 4.0;
/// Stages are added while clusters give fewer parts than asked, as repeated rows make them.
const EXTRA_STAGES: usize = 12;

/// `count` clusters, or fewer if the rows cannot be told apart.
pub fn grow(
    space: MeanSpace,
    count: usize,
    generator: &mut Generator,
    exec: &Exec,
) -> Result<Clusters> {
    let stages = ((count as f64).log(GROWTH).ceil() as usize).max(2);
    let growth = (count as f64).powf((stages as f64).recip());
    let most = ((MOST_SHARE * growth) as usize).min(MOST_PARTS);
    let rows = Vec::from_iter(space.data.live().map(|row| row as u32));
    let mean = space.data.row(rows[0] as usize);
    let (mut open, mut closed) =
        (vec![Arc::new(Cluster { rows, mean, ..Cluster::default() })], Vec::new());
    for stage in 1..=stages + EXTRA_STAGES {
        exec.report(Progress::Initialising {
            share: ((stage - 1) as f64 / stages as f64).min(1.0),
        });
        let wanted = (growth.powi(stage as i32).round() as usize).min(count);
        let wanted = if stage >= stages { count } else { wanted };
        let shares =
            share_out(&open, wanted.saturating_sub(closed.len()), most, space.data.columns());
        let (whole, divided): (Vec<_>, Vec<_>) =
            open.into_iter().zip(shares).partition(|&(_, share)| share == 1);
        open = whole.into_iter().map(|(cluster, _)| cluster).collect();
        let orders = Vec::from_iter(
            divided.iter().map(|(cluster, share)| (&**cluster, Parts::Drawn(*share))),
        );
        for parts in divide(space, &orders, generator, exec)? {
            if parts.len() == 1 { &mut closed } else { &mut open }.extend(parts);
        }
        if open.len() + closed.len() == count || open.is_empty() {
            break;
        }
    }
    open.extend(closed);
    Ok(open)
}

/// How many of `total` centres each cluster gets: at least 1, and at most `most` or its rows.
///
/// In d dimensions, m parts cost m^(-2/d) of the whole. The best clusters all cost the same
/// (Gersho, 1979), which makes m proportional to the cost to the power d / (d + 2).
fn share_out(clusters: &[Arc<Cluster>], total: usize, most: usize, columns: usize) -> Vec<usize> {
    let dimensions = columns as f64;
    let claims = Vec::from_iter(
        clusters.iter().map(|cluster| cluster.scatter.powf(dimensions / (dimensions + 2.0))),
    );
    let mut shares = vec![1; clusters.len()];
    // Positive floats order as their bits do. Clusters of no cost take turns.
    let entry = |at: usize, share: usize| {
        let has_room = share < most.min(clusters[at].rows.len());
        has_room.then(|| ((claims[at] / (share as f64 + 0.5)).to_bits(), Reverse(share), at))
    };
    let mut queue: BinaryHeap<_> = (0..clusters.len()).filter_map(|at| entry(at, 1)).collect();
    for _ in clusters.len()..total {
        let Some((_, _, at)) = queue.pop() else { break };
        shares[at] += 1;
        queue.extend(entry(at, shares[at]));
    }
    shares
}
