//! Estimating a batch of a cell's rows against all its means.

use fearless_simd::prelude::*;

use super::Cell;
use crate::kernel::codes::{Codes, Panel};
use crate::kernel::{LANES, Lanes, simd};

/// A cell's means as the 16-bit screen reads them, and a batch's estimates against those.
pub struct Panels {
    codes: Codes,
    pub panels: Vec<Panel>,
    /// For each panel, [`super::Totals::narrowed`].
    pub totals: Vec<[Lanes<f32>; 2]>,
    pub is_stale: Vec<bool>,
    /// Row by row.
    pub estimates: Vec<Lanes<f32>>,
}

impl Panels {
    pub fn new(count: usize, columns: usize) -> Self {
        let codes = Codes::zeros(count, columns);
        let panels =
            Vec::from_iter((0..count.div_ceil(LANES)).map(|_| Panel::new(&codes, &[], columns)));
        let totals = vec![[Lanes([1.0; LANES]), Lanes::default()]; panels.len()];
        Self { codes, panels, totals, is_stale: vec![true; count], estimates: Vec::new() }
    }

    #[inline(never)]
    pub fn estimate(&mut self, cell: &Cell, batch: &[u32]) {
        let stale = Vec::from_iter(
            (0..self.is_stale.len()).filter(|&at| std::mem::take(&mut self.is_stale[at])),
        );
        let (mut writer, count) = (self.codes.writer(), self.panels.len());
        simd!(cell.kernel, simd => for &cluster in &stale {
            writer.write_placed(simd, cluster, Lanes::flatten(cell.mean(cluster)));
        });
        for cluster in stale {
            self.panels[cluster / LANES].set(cluster % LANES, &self.codes, cluster as u32);
            for (lanes, value) in
                self.totals[cluster / LANES].iter_mut().zip(cell.totals[cluster].narrowed())
            {
                lanes.0[cluster % LANES] = value;
            }
        }
        self.estimates.resize(batch.len() * count, Lanes::default());
        simd!(cell.kernel, simd => for (at, panel) in self.panels.iter().enumerate() {
            let mut place = at;
            cell.codes.sweep(simd, batch, panel, #[inline(always)] |_, found| {
                found.store_array(&mut self.estimates[place].0);
                place += count;
            });
        });
    }
}
