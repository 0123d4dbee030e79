//! Many centres, packed once for exact searches that keep nothing about the rows.
//!
//! Rows are coded a block at a time and then forgotten, so a search is one sequential pass that
//! needs no memory but its result. Each block takes whichever of two routes has been paying:
//! [`pruned`] where the centres vary mostly along a few axes, and otherwise [`flat`].

mod contest;
mod flat;
mod pruned;

use std::sync::atomic::{AtomicIsize, Ordering};

use self::contest::Contest;
use self::pruned::Outlines;
use crate::exec::{block_rows, cost_work, table_bytes};
use crate::kernel::coarse::{self, CoarsePanel};
use crate::kernel::codes::{Codes, ErrorBound, Panel};
use crate::kernel::normalizer::{MAX_COLUMNS, Normalizer};
use crate::kernel::{LANES, Points, Row, simd};
use crate::{Dataset, Exec, Kernel, Result};

/// With fewer centres or products in a row, the float32 tile is quicker than coding the row.
const LEAST_CENTERS: usize = 128;
const LEAST_PRODUCTS: usize = 1 << 13;

pub struct Codebook {
    kernel: Kernel,
    normalizer: Normalizer,
    factors: Vec<f64>,
    codes: Codes,
    panels: Vec<Panel>,
    /// The same panels in 8 bits, or none.
    coarse: Vec<CoarsePanel>,
    outlines: Option<Outlines>,
}

/// The nearest centres of consecutive rows: `count` for each, nearest first.
pub struct Nearest<'n> {
    pub count: usize,
    pub labels: &'n mut [u32],
    /// Their exact costs. It may be empty if `count` is 1, which spares computing most of them.
    pub costs: &'n mut [f64],
}

/// The cycles that a shortcut has saved in this search, roughly. It is left out once it has cost more.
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

    /// Whether it labels rows sooner than the float32 tile, once it is built.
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

    /// `factors` are those of the normalizer's distance.
    pub fn new(
        centers: &Points,
        normalizer: Normalizer,
        factors: &[f64],
        exec: &Exec,
    ) -> Result<Self> {
        let (kernel, count, columns) = (exec.kernel(), centers.len(), centers.columns());
        let (work, size) =
            (2 * count * cost_work(columns), block_rows(count, 2 * cost_work(columns)));
        let mut codes = Codes::zeros(count, columns);
        exec.map(work, codes.writers(size).enumerate(), |(block, mut writer)| {
            simd!(kernel, simd => for at in 0..writer.len() {
                writer.write(simd, &normalizer, at, Row::of(&centers[block * size + at]));
            });
        })?;
        let outlines = Outlines::new(centers, &codes, &normalizer, exec)?;
        let order = match &outlines {
            Some(outlines) => outlines.order(),
            None => {
                // Means of points that spread in many directions are about half as long as those.
                codes.error = ErrorBound::new(columns, 0.5);
                Vec::from_iter(0..count as u32)
            }
        };
        let has_coarse = outlines.is_none()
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
        let (coarse, factors) = (coarse.into_iter().flatten().collect(), factors.to_vec());
        Ok(Self { kernel, normalizer, factors, codes, panels, coarse, outlines })
    }

    /// Fills in each row's nearest among `centers`, from which this was built. Ties go to the lowest
    /// index.
    pub fn search(
        &self,
        centers: &Points,
        data: &Dataset,
        nearest: Nearest,
        exec: &Exec,
    ) -> Result<()> {
        let Nearest { count, labels, costs } = nearest;
        let row_work =
            centers.len() * (centers.columns() + 16) / 8 + count * cost_work(centers.columns());
        let size = match self.outlines {
            Some(_) => pruned::block_rows(centers.columns()),
            None => flat::BLOCK_ROWS,
        };
        let size = size.min(data.rows().div_ceil(exec.threads())).next_multiple_of(8);
        let mut costs = costs.chunks_mut(size * count);
        let blocks = labels.chunks_mut(size * count).enumerate();
        let blocks = blocks.map(|(block, labels)| {
            (block * size, Nearest { count, labels, costs: costs.next().unwrap_or_default() })
        });
        let (by_outlines, by_bytes) = (Saving::default(), Saving::default());
        exec.map(data.rows() * row_work, blocks, |(first, nearest)| {
            let mut contest = Contest::new(self, centers, data, first, nearest);
            match self.outlines.as_ref().filter(|_| by_outlines.pays()) {
                Some(outlines) => pruned::search(&mut contest, outlines, &by_outlines),
                None => flat::search(&mut contest, &by_bytes),
            }
            contest.finish();
        })?;
        Ok(())
    }
}
