//! Rows against all centres: screened in float32 tiles, rechecked exactly where in doubt.

use std::borrow::Cow;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::Euclidean;
use crate::geometry::hamerly::Labeller;
use crate::kernel::panel_cache::PanelCache;
use crate::kernel::tile::{Nearest, Packed};
use crate::kernel::{LANES, Lanes, Points, Reader, set_bits, simd, with_columns, with_reader};

/// A row that a screen could not label, and a bound on its squared distance to its nearest centre.
#[derive(Clone, Copy)]
pub struct Doubt {
    row: u32,
    upper: f32,
}

pub struct Dense<'g> {
    space: &'g Euclidean<'g>,
    centers: &'g Points,
    pub packed: Cow<'g, Packed>,
    pub panel_cache: Option<&'g PanelCache>,
}

impl<'g> Dense<'g> {
    pub fn new(space: &'g Euclidean<'g>, centers: &'g Points) -> Self {
        let packed = simd!(space.kernel, _simd => Packed::new(&space.normalizer, centers));
        Self::packed(space, centers, Cow::Owned(packed))
    }

    pub fn packed(space: &'g Euclidean<'g>, centers: &'g Points, packed: Cow<'g, Packed>) -> Self {
        Self { space, centers, packed, panel_cache: None }
    }

    /// Labels the rows `ids` of a block that starts at `first_row`. If `margins` is given, each
    /// gets a lower bound on how much farther its second nearest centre is than its nearest.
    pub fn label_rows(
        &self,
        first_row: usize,
        ids: &[u32],
        labels: &mut [u32],
        mut margins: Option<&mut [f32]>,
    ) {
        if ids.is_empty() {
            return;
        }
        let Euclidean { data, kernel, .. } = self.space;
        let mut panel = vec![Lanes::default(); data.columns()];
        let mut doubts = Vec::new();
        for (index, batch) in ids.chunks(LANES).enumerate() {
            let ahead = ids.get((index + 2) * LANES..).unwrap_or_default();
            self.space.prefetch(&ahead[..ahead.len().min(LANES)]);
            self.space.gather(batch, &mut panel);
            simd!(kernel, simd => {
                let nearest = with_columns!(panel.len(), columns => {
                    self.packed.nearest(simd, &panel[..columns], self.packed.all())
                });
                record(&nearest, batch, first_row, labels, &mut doubts);
                if let Some(margins) = margins.as_deref_mut() {
                    scatter(batch, first_row, nearest.margin().as_array(), margins);
                }
            });
        }
        self.recheck(&doubts, first_row, labels);
    }

    /// Labels doubtful rows by their exact distances to every centre that could be nearest.
    pub fn recheck(&self, doubts: &[Doubt], first_row: usize, labels: &mut [u32]) {
        if doubts.is_empty() {
            return;
        }
        let mut panel = vec![Lanes::default(); self.centers.columns()];
        let mut rivals = Vec::new();
        for batch in doubts.chunks(LANES) {
            let lanes = || std::array::from_fn(|lane| batch[lane.min(batch.len() - 1)]);
            let (ids, uppers): ([u32; LANES], [f32; LANES]) =
                (lanes().map(|doubt| doubt.row), lanes().map(|doubt| doubt.upper));
            self.space.gather(&ids, &mut panel);
            let mut nearest = [(f64::INFINITY, 0); LANES];
            with_reader!(self.space.data.values(), mut rows => simd!(self.space.kernel, simd => {
                let (limits, filled) = (f32x16::load_array(simd, uppers), (1 << batch.len()) - 1);
                self.packed.within(simd, &panel, limits, #[inline(always)] |center, lanes| {
                    if lanes & filled != 0 {
                        rivals.push((center, lanes & filled));
                    }
                });
                for (center, lanes) in rivals.drain(..) {
                    for lane in set_bits(lanes) {
                        let row = rows.read(ids[lane] as usize);
                        let cost = self.space.exact(simd, row, &self.centers[center]);
                        if cost < nearest[lane].0 {
                            nearest[lane] = (cost, center as u32);
                        }
                    }
                }
            }));
            scatter(&ids[..batch.len()], first_row, &nearest.map(|(_, center)| center), labels);
        }
    }
}

impl Labeller for Dense<'_> {
    fn row_work(&self) -> usize {
        (self.centers.len() + 12) * (self.centers.columns() + 4)
    }

    fn drift(&self, before: &[f64], after: &[f64]) -> f32 {
        self.space.drift(before, after)
    }

    fn label(&self, first_row: usize, ids: &[u32], labels: &mut [u32], margins: &mut [f32]) {
        self.label_rows(first_row, ids, labels, Some(margins));
    }

    fn label_panels(
        &self,
        first_row: usize,
        masks: &mut [u16],
        labels: &mut [u32],
        margins: &mut [f32],
    ) {
        let Some(panel_cache) = self.panel_cache.filter(|_| whole_panels_pay(masks, self.centers))
        else {
            return;
        };
        let mut panel = vec![Lanes::default(); self.centers.columns()];
        simd!(self.space.kernel, simd => with_columns!(panel.len(), columns => {
            let panels = masks.iter_mut().zip(labels.chunks_mut(LANES)).zip(margins.as_chunks_mut().0);
            for (index, ((mask, labels), margins)) in (first_row / LANES..).zip(panels) {
                if *mask != 0 {
                    let error = panel_cache.unpack(simd, index, &mut panel[..columns]);
                    let nearest = self.packed.nearest(simd, &panel[..columns], self.packed.all());
                    let margin = nearest.margin() - (error + error);
                    margin.store_array(margins);
                    *mask = margin.simd_le(0.0).to_bitmask() as u16;
                    match labels.first_chunk_mut() {
                        Some(whole) => nearest.label.store_array(whole),
                        None => labels.copy_from_slice(&nearest.label.as_slice()[..labels.len()]),
                    }
                }
            }
        }));
    }
}

/// Whether to screen every panel that holds a marked row, rather than gather the marked rows.
fn whole_panels_pay(masks: &[u16], centers: &Points) -> bool {
    let (clusters, columns) = (centers.len(), centers.columns());
    let tile = (clusters + 2) * (columns + 6);
    let gather = 400 + 32 * columns;
    let panels = masks.iter().filter(|&&mask| mask != 0).count();
    let rows: usize = masks.iter().map(|mask| mask.count_ones() as usize).sum();
    panels * LANES * tile <= rows * (tile + gather)
}

/// Stores the labels of a batch of rows, and notes those that are in doubt.
#[inline(always)]
pub fn record<S: Simd>(
    nearest: &Nearest<S>,
    batch: &[u32],
    first_row: usize,
    labels: &mut [u32],
    doubts: &mut Vec<Doubt>,
) {
    scatter(batch, first_row, nearest.label.as_array(), labels);
    let certain = nearest.upper.simd_lt(nearest.lower).to_bitmask();
    for lane in set_bits(!certain & ((1 << batch.len()) - 1)) {
        doubts.push(Doubt { row: batch[lane], upper: nearest.upper[lane] });
    }
}

#[inline(always)]
fn scatter<T: Copy>(batch: &[u32], first_row: usize, values: &[T; LANES], block: &mut [T]) {
    let mut store = |rows: &[u32]| {
        for (&row, &value) in rows.iter().zip(values) {
            block[row as usize - first_row] = value;
        }
    };
    // A whole batch unrolls.
    match batch.first_chunk::<LANES>() {
        Some(whole) => store(whole),
        None => store(batch),
    }
}
