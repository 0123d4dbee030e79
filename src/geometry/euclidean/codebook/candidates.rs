//! The centres that may be among the nearest to each row of a block, and their exact ranking.

use fearless_simd::Simd;

use super::{Codebook, Nearest};
use crate::geometry::Euclidean;
use crate::kernel::codes::{Codes, Scale};
use crate::kernel::{Points, Reader, simd, with_reader};

/// Beyond this many entries, as when centres coincide, they are settled on the way.
const MOST_ENTRIES: usize = 1 << 16;
const NOBODY: (f64, u32) = (f64::INFINITY, u32::MAX);

#[derive(Clone, Copy)]
struct Entry {
    row: u32,
    center: u32,
    floor: f32,
}

/// Rows are counted from the start of the block.
pub struct Candidates<'c> {
    pub book: &'c Codebook,
    pub space: &'c Euclidean<'c>,
    centers: &'c Points,
    first: usize,
    nearest: Nearest<'c>,
    /// For each row, the least upper bounds on its distances so far: a heap of `count`.
    uppers: Vec<f32>,
    /// For each row, the largest floor that a centre can have and still be among its nearest.
    pub ceilings: Vec<f32>,
    entries: Vec<Entry>,
    /// For each row, a heap of its `count` best exact costs with their centres.
    found: Vec<(f64, u32)>,
}

impl<'c> Candidates<'c> {
    pub fn new(
        book: &'c Codebook,
        space: &'c Euclidean<'c>,
        centers: &'c Points,
        first: usize,
        nearest: Nearest<'c>,
    ) -> Self {
        let places = nearest.labels.len();
        let (uppers, found) = (vec![f32::INFINITY; places], vec![NOBODY; places]);
        let (ceilings, entries) = (
            vec![f32::MAX; places / nearest.count],
            Vec::with_capacity(MOST_ENTRIES.min(8 * places)),
        );
        Self { book, space, centers, first, nearest, uppers, ceilings, entries, found }
    }

    pub fn rows(&self) -> usize {
        self.ceilings.len()
    }

    pub fn columns(&self) -> usize {
        self.centers.columns()
    }

    /// How many centres each row gets.
    pub fn count(&self) -> usize {
        self.nearest.count
    }

    /// Codes the rows, and shows `visit` each one as it was placed.
    #[inline(always)]
    pub fn encode<S: Simd>(&self, simd: S, mut visit: impl FnMut(usize, &[f32])) -> Codes {
        let mut codes = Codes::zeros(self.rows(), self.columns());
        let mut writer = codes.writer();
        with_reader!(self.space.data.values(), mut rows => for row in 0..self.rows() {
            writer.write(simd, &self.space.normalizer, row, rows.read(self.first + row));
            visit(row, writer.placed());
        });
        codes
    }

    /// An upper bound on the distance to the last of a row's nearest centres.
    #[inline(always)]
    pub fn upper(&self, row: usize) -> f32 {
        self.uppers[row * self.count()]
    }

    /// Enters a centre with its 16-bit estimate, at most once for each row.
    #[inline]
    pub fn offer(&mut self, row: usize, scale: Scale, center: u32, floor: f32) {
        if floor > self.ceilings[row] {
            return;
        }
        self.entries.push(Entry { row: row as u32, center, floor });
        let (codes, count) = (&self.book.codes, self.count());
        let upper = codes.error.upper(codes.raised(center as usize, floor), scale);
        if replace_largest(&mut self.uppers[row * count..][..count], upper) {
            self.ceilings[row] = codes.error.ceiling(self.upper(row), scale);
        }
        if self.entries.len() >= MOST_ENTRIES {
            self.settle(false);
        }
    }

    pub fn finish(mut self) {
        self.settle(self.nearest.costs.is_empty());
        for found in self.found.chunks_mut(self.nearest.count) {
            // Costs order as their bits do.
            found.sort_unstable_by_key(|&(cost, center)| (cost.to_bits(), center));
        }
        self.nearest.labels.iter_mut().zip(&self.found).for_each(|(label, found)| *label = found.1);
        self.nearest.costs.iter_mut().zip(&self.found).for_each(|(cost, found)| *cost = found.0);
    }

    /// Ranks the entries that are not ruled out by their exact costs. If `labels_only` is set, a
    /// row's sole candidate needs no cost.
    #[inline(never)]
    fn settle(&mut self, labels_only: bool) {
        let Self { book, space, centers, entries, ceilings, found, .. } = self;
        let count = self.nearest.count;
        entries.retain(|entry| entry.floor <= ceilings[entry.row as usize]);
        entries.sort_unstable_by_key(|entry| entry.row);
        with_reader!(space.data.values(), mut rows => simd!(space.kernel, simd => {
            for rivals in entries.chunk_by(|one, other| one.row == other.row) {
                let row = rivals[0].row as usize;
                let found = &mut found[row * count..][..count];
                if labels_only && rivals.len() == 1 && found[0] == NOBODY {
                    found[0].1 = rivals[0].center;
                    continue;
                }
                let point = rows.read(self.first + row);
                for &Entry { center, .. } in rivals {
                    let cost = space.exact(simd, point, &centers[center as usize]);
                    let price = book.prices.get(center as usize).unwrap_or(&0.0);
                    replace_largest(found, (cost + price, center));
                }
            }
        }));
        entries.clear();
    }
}

/// Puts `value` in place of the top of a max-heap, if it is less. Returns whether it was.
#[inline(always)]
fn replace_largest<T: Copy + PartialOrd>(heap: &mut [T], value: T) -> bool {
    let (mut place, is_less) = (0, value < heap[0]);
    if is_less {
        while let Some(&left) = heap.get(2 * place + 1) {
            let takes_right = heap.get(2 * place + 2).is_some_and(|&right| right > left);
            let child = 2 * place + 1 + usize::from(takes_right);
            if heap[child] <= value {
                break;
            }
            (heap[place], place) = (heap[child], child);
        }
        heap[place] = value;
    }
    is_less
}
