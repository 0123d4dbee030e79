//! Many centres, packed once for exact searches that keep nothing about the rows.
//!
//! Rows are coded a block at a time and then forgotten, so a search is one sequential pass that
//! needs no memory but its result. A block takes the [`pruned`] route while that pays, as it does
//! where the centres vary mostly along a few axes. Otherwise it meets every centre: by the [`flat`]
//! route, or with few columns in float32 tiles.

mod candidates;
mod flat;
mod pruned;

use std::borrow::Cow;
use std::sync::atomic::{AtomicIsize, Ordering};

use self::candidates::Candidates;
use self::pruned::Sketches;
use super::Euclidean;
use super::dense::Dense;
use crate::exec::{cost_work, table_bytes};
use crate::kernel::coarse::{self, CoarsePanel};
use crate::kernel::codes::{Codes, ErrorBound, Panel};
use crate::kernel::normalizer::MAX_COLUMNS;
use crate::kernel::tile::Packed;
use crate::kernel::{LANES, Points, Screen, simd};
use crate::{Dataset, Exec, Result};

/// With fewer centres or products in a row, keeping them packed saves nothing.
const LEAST_CENTERS: usize = 128;
const LEAST_PRODUCTS: usize = 1 << 13;
/// With fewer columns or products, float32 tiles are quicker than coding a row for the flat route.
const FLAT_COLUMNS: usize = 64;
const FLAT_PRODUCTS: usize = 1 << 15;
/// This many centres stand in for rows, to show whether the pruned route is worth trying.
const PROBES: usize = 64;
/// A block has fewer rows where they would get more centres than this in all.
const BLOCK_PLACES: usize = 1 << 13;

pub struct Codebook {
    codes: Codes,
    panels: Vec<Panel>,
    /// The same panels in 8 bits, or none.
    coarse: Vec<CoarsePanel>,
    tiles: Option<Packed>,
    sketches: Option<Sketches>,
    /// What is added to each centre's costs, or none.
    prices: Vec<f64>,
}

/// The nearest centres of consecutive rows: `count` for each, nearest first.
pub struct Nearest<'n> {
    pub count: usize,
    pub labels: &'n mut [u32],
    /// Their exact costs. It may be empty if `count` is 1, which spares computing most of them.
    pub costs: &'n mut [f64],
}

/// The cycles that a shortcut has saved in this search, roughly. It is left out once it has cost
/// more.
#[derive(Default)]
struct Saving(AtomicIsize);

impl Saving {
    fn pays(&self) -> bool {
        self.0.load(Ordering::Relaxed) >= 0
    }

    fn add(&self, without: usize, with: usize) {
        self.0.fetch_add(without as isize - with as isize, Ordering::Relaxed);
    }
}

impl Codebook {
    pub fn can_hold(columns: usize) -> bool {
        columns <= MAX_COLUMNS
    }

    /// Whether it is worth building for labels alone.
    pub fn pays(clusters: usize, columns: usize) -> bool {
        Self::can_hold(columns)
            && clusters >= LEAST_CENTERS
            && clusters * columns.max(16) >= LEAST_PRODUCTS
    }

    /// What building one takes, and searching it.
    pub fn bytes(clusters: usize, columns: usize, exec: &Exec) -> f64 {
        table_bytes(clusters + LANES, columns + 64, 6)
            + table_bytes(exec.threads(), columns + 512, 4096)
    }

    /// It serves any space that has this one's units and normalizer.
    pub fn new(space: &Euclidean, centers: &Points, exec: &Exec) -> Result<Self> {
        Self::priced(space, centers, &[], exec)
    }

    /// One whose costs include `prices`, of which none is negative; see [`super::priced`].
    pub fn priced(
        space: &Euclidean,
        centers: &Points,
        prices: &[f64],
        exec: &Exec,
    ) -> Result<Self> {
        let (kernel, normalizer) = (space.kernel, &space.normalizer);
        let (count, columns) = (centers.len(), centers.columns());
        let (work, mut codes) =
            (2 * count * cost_work(columns), space.center_codes(centers, exec)?);
        let sketches = Sketches::new(centers, &codes, normalizer, exec)?;
        codes.extend_by(prices.iter().map(|price| price * normalizer.zoom().powi(2)));
        let order = match &sketches {
            Some(sketches) => sketches.order(),
            None => {
                // This bound is tightest where centres have half the norm of rows, which is typical
                // of rows that spread in many directions.
                codes.error = ErrorBound::new(columns, 0.5);
                Vec::from_iter(0..count as u32)
            }
        };
        let has_coarse = kernel.uses(Screen::Coarse)
            && coarse::COLUMNS.contains(&columns)
            && simd!(kernel, simd => coarse::pays(simd));
        let packed = exec.map(work, order.chunks(LANES), |ids| {
            let panel = Panel::new(&codes, ids, columns);
            let mut coarse = has_coarse.then(|| CoarsePanel::new(columns));
            if let Some(coarse) = &mut coarse {
                simd!(kernel, simd => for lane in 0..ids.len() {
                    coarse.set(simd, lane, &panel, &codes);
                });
            }
            (panel, coarse)
        })?;
        let (panels, coarse): (_, Vec<_>) = packed.into_iter().unzip();
        let coarse = coarse.into_iter().flatten().collect();
        let tiles = (prices.is_empty()
            && (columns < FLAT_COLUMNS || count * columns < FLAT_PRODUCTS))
            .then(|| simd!(kernel, _simd => Packed::new(normalizer, centers)));
        let mut book = Self { codes, panels, coarse, tiles, sketches, prices: prices.to_vec() };
        if !book.prunes_its_own(space, centers)? {
            book.sketches = None;
        }
        Ok(book)
    }

    /// Whether the pruned route pays in finding some centres' nearest others.
    fn prunes_its_own(&self, space: &Euclidean, centers: &Points) -> Result<bool> {
        let Some(sketches) = &self.sketches else { return Ok(false) };
        let spaced = ndarray::s![..;centers.len().div_ceil(PROBES), ..];
        let probes = space.sampled(Dataset::new(centers.view().slice_move(spaced))?);
        let (labels, saving) = (&mut vec![0; 2 * probes.data.rows()], Saving::default());
        let nearest = Nearest { count: 2, labels, costs: &mut [] };
        pruned::search(&mut Candidates::new(self, &probes, centers, 0, nearest), sketches, &saving);
        Ok(saving.pays())
    }

    #[cfg(test)]
    pub fn prunes(&self) -> bool {
        self.sketches.is_some()
    }

    /// Roughly the cycles in which a row meets a panel without the pruned route.
    fn panel_cycles(&self, columns: usize) -> usize {
        match (&self.tiles, self.coarse.is_empty()) {
            (Some(_), _) => 3 + columns / 2,
            (None, true) => 12 + columns / 4,
            (None, false) => 12 + columns / 8,
        }
    }

    /// Fills in each row's nearest among `centers`, from which this was built. Ties go to the
    /// lowest index.
    pub fn search(
        &self,
        space: &Euclidean,
        centers: &Points,
        nearest: Nearest,
        exec: &Exec,
    ) -> Result<()> {
        let (Nearest { count, labels, costs }, rows, columns) =
            (nearest, space.data.rows(), centers.columns());
        let work = rows
            * (10 * self.panels.len() * self.panel_cycles(columns) + count * cost_work(columns));
        let is_flat = self.sketches.is_none() && (self.tiles.is_none() || count > 1);
        let size = if is_flat { flat::BLOCK_ROWS } else { pruned::block_rows(columns) };
        let shares = exec.threads_for(work / 4);
        let size =
            size.min(BLOCK_PLACES / count + 1).min(rows.div_ceil(shares)).next_multiple_of(LANES);
        let mut costs = costs.chunks_mut(size * count);
        let blocks = labels.chunks_mut(size * count).enumerate();
        let blocks = blocks.map(|(block, labels)| {
            (block * size, Nearest { count, labels, costs: costs.next().unwrap_or_default() })
        });
        let (by_sketches, by_bytes) = (Saving::default(), Saving::default());
        exec.map(work, blocks, |(first, nearest)| {
            let sketches = self.sketches.as_ref().filter(|_| by_sketches.pays());
            if let (None, Some(tiles), 1) = (sketches, &self.tiles, count) {
                let ids = Vec::from_iter((first as u32..).take(nearest.labels.len()));
                Dense::packed(space, centers, Cow::Borrowed(tiles)).label_rows(
                    first,
                    &ids,
                    nearest.labels,
                    None,
                );
                return space.block_costs(first, nearest.labels, centers, nearest.costs);
            }
            let mut candidates = Candidates::new(self, space, centers, first, nearest);
            match sketches {
                Some(sketches) => pruned::search(&mut candidates, sketches, &by_sketches),
                None => flat::search(&mut candidates, &by_bytes),
            }
            candidates.finish();
        })?;
        Ok(())
    }
}
