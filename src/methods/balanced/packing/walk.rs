//! The last resort: a random walk that minds the limits and not the distances.
//!
//! An overfull cluster trades a row or two with any other. A trade stands unless it adds overflow,
//! and now and then even so (Selman, Kautz and Cohen, "Noise strategies for improving local
//! search", 1994).

use rand::{RngExt, SeedableRng};

use crate::fit::seeding::Generator;
use crate::methods::balanced::transport::Transport;
use crate::{Exec, Result};

/// Beside the trades that a walk is given, it tries this many for each row.
const TRADES_PER_ROW: usize = 64;
/// The share of the harmful trades that stand.
const NOISE: f64 = 1e-5;

/// Returns whether the labels now keep the capacities. They keep any limits on sizes throughout.
pub fn walk(
    transports: &[Transport],
    labels: &mut [u32],
    trades: usize,
    exec: &Exec,
) -> Result<bool> {
    let (loads, sizes) = (transports[0].quota, transports.get(1).map(|own| own.quota));
    let mut members = vec![Vec::new(); loads.upper.len()];
    let counted = (0..labels.len()).filter(|&row| sizes.unwrap_or(loads).mass(row) > 0);
    counted.for_each(|row| members[labels[row] as usize].push(row));
    let mut overflows = loads.sizes(labels);
    overflows.iter_mut().zip(&loads.upper).for_each(|(own, most)| *own -= most);
    let mut overfull = Vec::from_iter((0..members.len()).filter(|&at| overflows[at] > 0));
    let mut generator = Generator::seed_from_u64(0);
    for trade in 0..trades + TRADES_PER_ROW * labels.len() {
        if overfull.is_empty() {
            break;
        }
        if trade % 4096 == 0 {
            exec.check_interrupt()?;
        }
        let mut draw = |count: usize| generator.random_range(0..count as u32) as usize;
        let ends = [overfull[draw(overfull.len())], draw(members.len())];
        let counts =
            [(1 + draw(2)).min(members[ends[0]].len()), draw(3).min(members[ends[1]].len())];
        let keeps_size = |side: usize| {
            let size = (members[ends[side]].len() - counts[side] + counts[1 - side]) as i64;
            sizes.is_none_or(|own| (own.lower[ends[side]]..=own.upper[ends[side]]).contains(&size))
        };
        if ends[0] == ends[1] || !keeps_size(0) || !keeps_size(1) {
            continue;
        }
        // The rows on offer go to the end of their lists.
        let [out, back] = [0, 1].map(|side| {
            let rows = &mut members[ends[side]];
            let count = rows.len();
            let offer = |last: usize| {
                rows.swap(draw(last + 1), last);
                loads.mass(rows[last])
            };
            (count - counts[side]..count).rev().map(offer).sum::<i64>()
        });
        let before = ends.map(|at| overflows[at]);
        let after = [before[0] - out + back, before[1] + out - back];
        let total = |own: [i64; 2]| own[0].max(0) + own[1].max(0);
        if total(after) > total(before) && !generator.random_bool(NOISE) {
            continue;
        }
        let offers = [0, 1].map(|side| {
            let rows = &mut members[ends[side]];
            rows.split_off(rows.len() - counts[side])
        });
        for (side, cluster) in ends.into_iter().enumerate() {
            offers[1 - side].iter().for_each(|&row| labels[row] = cluster as u32);
            members[cluster].extend(&offers[1 - side]);
            overflows[cluster] = after[side];
        }
        overfull.retain(|at| !ends.contains(at));
        overfull.extend(ends.into_iter().filter(|&at| overflows[at] > 0));
    }
    Ok(overfull.is_empty())
}
