//! For a few columns: rows sorted along a space-filling curve, under two levels of bounding boxes.

use fearless_simd::Simd;

use super::Euclidean;
use super::dense::Dense;
use super::descent::descend;
use crate::exec::ranges;
use crate::kernel::boxes::Boxes;
use crate::kernel::curve::curve_order;
use crate::kernel::{LANES, Lanes, Points, simd};
use crate::{Exec, Result};

pub const LEAF_PANELS: usize = 2;
pub const LEAF_ROWS: usize = LEAF_PANELS * LANES;
const NODE_ROWS: usize = LANES * LEAF_ROWS;
/// Each segment of the input has a tree of its own, so that its labels stay in the cache and
/// 16 bits can name its rows.
const MAX_SEGMENT_ROWS: usize = 1 << 16;
pub const CONTESTED: u32 = u32::MAX;

pub struct Tree {
    segments: Vec<Segment>,
    segment_rows: usize,
}

pub struct Segment {
    pub first_row: usize,
    /// The rows in the curve's order, counted from the first.
    pub order: Vec<u16>,
    /// Those rows, as panels. Empty if memory is short: they are then placed when needed.
    pub panels: Vec<Lanes<f32>>,
    /// The boxes of the nodes, and of each node's leaves.
    pub nodes: Vec<Boxes>,
    pub leaves: Vec<Boxes>,
    /// The centre that had all the rows of each leaf in the last iteration, if one did.
    pub owners: Vec<[u32; LANES]>,
    /// The labels in the curve's order, so that only changes need be written out.
    pub labels: Vec<[u32; LANES]>,
}

impl Tree {
    /// The bytes that a row needs in any case, and those that its placed copy adds.
    pub fn bytes_per_row(columns: usize) -> (usize, usize) {
        (8, 4 * columns)
    }

    /// Sorts the rows, and keeps placed copies of the first `copied_rows`.
    pub fn new(space: &Euclidean, copied_rows: usize, exec: &Exec) -> Result<Self> {
        let rows = space.data.rows();
        let shares = if exec.threads() > 1 { 3 * exec.threads() } else { 1 };
        let count = rows.div_ceil(MAX_SEGMENT_ROWS).max(shares.min(rows / 8192));
        // Short segments prune less, so only idle threads are a reason for them.
        let count = count.max(exec.threads().min(rows / 2048));
        let count = if count > 1 { count.next_multiple_of(exec.threads().min(count)) } else { 1 };
        let segment_rows = rows.div_ceil(count).next_multiple_of(NODE_ROWS);
        let segments = exec.map(rows * 600, ranges(rows, segment_rows), |range| {
            let keep = range.end <= copied_rows;
            simd!(space.kernel, simd => Segment::new(simd, space, range, keep))
        })?;
        Ok(Self { segments, segment_rows })
    }

    /// Returns the share of the pairs of a row and a centre that had to be screened.
    pub fn assign(
        &mut self,
        space: &Euclidean,
        centers: &Points,
        labels: &mut [u32],
        exec: &Exec,
    ) -> Result<f64> {
        let dense = Dense::new(space, centers);
        let rows = labels.len();
        let segments = self.segments.iter_mut().zip(labels.chunks_mut(self.segment_rows));
        let screened =
            exec.map(rows * (60 + centers.len() / 8), segments, |(segment, labels)| {
                descend(space, &dense, segment, labels)
            })?;
        Ok(screened.iter().sum::<usize>() as f64 / (rows * centers.len()) as f64)
    }
}

impl Segment {
    pub fn leaf_count(&self) -> usize {
        self.order.len().div_ceil(LEAF_ROWS)
    }

    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        space: &Euclidean,
        range: std::ops::Range<usize>,
        keep_panels: bool,
    ) -> Self {
        let (first_row, count, columns) = (range.start, range.len(), space.data.columns());
        let mut panels = vec![Lanes::default(); count.div_ceil(LANES) * columns];
        for (first, panel) in range.clone().step_by(LANES).zip(panels.chunks_exact_mut(columns)) {
            space.gather(
                &std::array::from_fn::<_, LANES, _>(|at| (first + at).min(range.end - 1) as u32),
                panel,
            );
        }
        let order = curve_order(simd, &panels, columns, count);
        for (batch, panel) in order.chunks(LANES).zip(panels.chunks_exact_mut(columns)) {
            space.gather(&rows_at(first_row, batch), panel);
        }
        let nodes = enclose(simd, &panels, columns, NODE_ROWS);
        let leaves = enclose(simd, &panels, columns, LEAF_ROWS);
        let panels = if keep_panels { panels } else { Vec::new() };
        let owners = vec![[CONTESTED; LANES]; leaves.len()];
        let labels = vec![[CONTESTED; LANES]; count.div_ceil(LANES)];
        Self { first_row, order, panels, nodes, leaves, owners, labels }
    }
}

/// The rows at up to [`LANES`] positions of a segment. Spare lanes repeat the last.
#[inline(always)]
pub fn rows_at(first_row: usize, positions: &[u16]) -> [u32; LANES] {
    let padded = || std::array::from_fn(|lane| positions[lane.min(positions.len() - 1)]);
    let positions: [u16; LANES] = positions.first_chunk().copied().unwrap_or_else(padded);
    positions.map(|at| first_row as u32 + u32::from(at))
}

/// The boxes around each run of `size` rows.
#[inline(always)]
fn enclose<S: Simd>(simd: S, panels: &[Lanes<f32>], columns: usize, size: usize) -> Vec<Boxes> {
    let runs = panels.chunks(size / LANES * columns);
    let mut boxes = vec![Boxes::default(); runs.len().div_ceil(LANES)];
    for (index, panels) in runs.enumerate() {
        boxes[index / LANES].enclose(simd, index % LANES, panels, columns);
    }
    boxes
}
