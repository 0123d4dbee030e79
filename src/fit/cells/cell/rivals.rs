//! Screening a block against all the means of its cell, for the clusters that each row could join.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::moves::prices;
use super::{Block, Cell, NO_LABEL};
use crate::kernel::codes::{Codes, Panel};
use crate::kernel::{LANES, Lanes, simd};

/// A row on a border may move to one of this many clusters.
pub const RIVALS: usize = 3;

/// A cell's means as the 16-bit screen reads them.
pub struct Panels {
    codes: Codes,
    panels: Vec<Panel>,
    /// For each panel, [`super::Totals::narrowed`].
    totals: Vec<[Lanes<f32>; 2]>,
    /// A *key* is a price whose lowest bits, these, hold the cluster's number. Keys order as prices.
    id_bits: u32,
}

/// The rows of a block that are nearest to changing cluster.
pub struct Border {
    /// Their positions in the block.
    pub rows: Vec<u32>,
    /// The other clusters in which each would cost least. If there are too few, its own fills in.
    pub rivals: Vec<[u32; RIVALS]>,
    pub codes: Codes,
}

impl Cell<'_> {
    pub fn panels(&self) -> Panels {
        let (count, columns) = (self.means.totals.len(), self.normalizer.columns());
        let mut codes = Codes::zeros(count, columns);
        let mut writer = codes.writer();
        simd!(self.kernel, simd => for cluster in 0..count {
            writer.write_placed(simd, cluster, Lanes::flatten(self.means.mean(cluster)));
        });
        let ids = Vec::from_iter(0..count as u32);
        let panels = Vec::from_iter(ids.chunks(LANES).map(|ids| Panel::new(&codes, ids, columns)));
        let mut totals = vec![[Lanes([1.0; LANES]), Lanes::default()]; panels.len()];
        for (cluster, own) in self.means.totals.iter().enumerate() {
            for (lanes, value) in totals[cluster / LANES].iter_mut().zip(own.narrowed()) {
                lanes.0[cluster % LANES] = value;
            }
        }
        Panels { codes, panels, totals, id_bits: count.next_power_of_two() as u32 - 1 }
    }

    /// For each row and lane, the least key of a cluster other than the row's own.
    #[inline(never)]
    fn keys(&self, panels: &Panels, block: &Block, codes: &Codes) -> Vec<Lanes<u32>> {
        let rows = Vec::from_iter(0..block.rows.len() as u32);
        let mut keys = vec![Lanes([u32::MAX; LANES]); rows.len()];
        simd!(self.kernel, simd => for (panel, [totals, variances]) in panels.panels.iter().zip(&panels.totals) {
            let ids = u32x16::load_array_ref(simd, panel.ids());
            codes.sweep(simd, &rows, panel, #[inline(always)] |row, squares| {
                let (weight, own) = (f32x16::splat(simd, block.weights[row]), block.labels[row]);
                let found = prices(self.curvature, squares, totals.load(simd), variances.load(simd), weight);
                // A vacant lane's number has every bit set, and so has its key.
                let found = found.abs().bitcast::<u32x16<_>>() & !panels.id_bits | ids;
                let found = ids.simd_eq(own).select(u32x16::splat(simd, u32::MAX), found);
                found.min(u32x16::load_array_ref(simd, &keys[row].0)).store_array(&mut keys[row].0);
            });
        });
        keys
    }

    /// Gives each row of an unlabelled block to the cluster in which it costs least.
    pub fn label(&self, panels: &Panels, block: &mut Block, codes: &Codes) {
        let keys = self.keys(panels, block, codes);
        simd!(self.kernel, simd => for (row, keys) in keys.iter().enumerate() {
            let key = u32x16::load_array_ref(simd, &keys.0).reduce_min();
            (block.labels[row], block.costs[row]) = (key & panels.id_bits, f32::from_bits(key));
        });
    }

    /// The rows that would gain by a move, and the `share` of all that come nearest to it.
    pub fn border(&self, panels: &Panels, block: &mut Block, codes: &Codes, share: f64) -> Border {
        let (keys, count) = (self.keys(panels, block, codes), block.rows.len());
        let mut ratios = vec![f32::MAX; count];
        simd!(self.kernel, simd => for (row, keys) in keys.iter().enumerate() {
            let (own, key) = (block.labels[row] as usize, u32x16::load_array_ref(simd, &keys.0).reduce_min());
            block.costs[row] = codes.estimate(simd, row, &panels.codes, own).max(0.0);
            let saving = self.saving(simd, own, block.weights[row], block.costs[row]);
            if key != u32::MAX && saving > 0.0 {
                ratios[row] = f32::from_bits(key) / saving;
            }
        });
        let kept =
            ratios.iter().filter(|&&ratio| ratio < 1.0).count() + (share * count as f64) as usize;
        let limit = *ratios.clone().select_nth_unstable_by(kept.min(count - 1), f32::total_cmp).1;
        let rows = Vec::from_iter((0..count as u32).filter(|&row| ratios[row as usize] <= limit));
        let mut rivals = vec![[NO_LABEL; RIVALS]; rows.len()];
        simd!(self.kernel, simd => for (&row, rivals) in rows.iter().zip(&mut rivals) {
            let mut keys = u32x16::load_array_ref(simd, &keys[row as usize].0);
            for rival in rivals {
                let key = keys.reduce_min();
                *rival = if key == u32::MAX { block.labels[row as usize] } else { key & panels.id_bits };
                keys = keys.simd_eq(key).select(u32x16::splat(simd, u32::MAX), keys);
            }
        });
        Border { codes: codes.select(&rows), rows, rivals }
    }
}
