//! The float32 screen for sparse rows: each entry meets its column of all the centres at once.
//!
//! It estimates D² - |x|² as v = |c|² - 2 x·c. With m entries in the row and u the unit roundoff,
//! rounding x and c and the chain of products err by at most 2.1 (m + 2) u |x||c|, and the rest by
//! 4u|c|² + 4u|x||c|. A further 1e-15 (m + 2) |x|² covers the rounding of the exact distance.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::Sparse;
use crate::exec::block_rows;
use crate::geometry::{RUN, Search};
use crate::kernel::sparse::{DoubleSum, with_sparse};
use crate::kernel::{LANES, Lanes, Points, ROUNDOFF, memory, power_of_two, set_bits, simd};
use crate::{Exec, Result};

/// Takes the largest magnitude from the 2^400 of its units to 2^30.
const ZOOM: f64 = power_of_two(-370);
/// Covers underflow, for each entry.
const UNDERFLOW: f32 = power_of_two(-90) as f32;
/// Centres are transposed this many columns at a time.
const STRETCH: usize = 512;

pub struct Screen<'g> {
    space: &'g Sparse<'g>,
    /// For each column, the centres' coordinates times -2, a centre to a lane.
    columns: Vec<Lanes<f32>>,
    /// The squared lengths, infinite in vacant lanes, and the lengths.
    squares: Vec<Lanes<f32>>,
    roots: Vec<Lanes<f32>>,
    lengths: Vec<DoubleSum>,
}

/// What the screen knows of one row.
#[derive(Default)]
struct Estimates {
    entries: Vec<(u32, f32)>,
    /// A lower bound on D² - |x|², for each centre.
    floors: Vec<Lanes<f32>>,
    /// An upper bound on it for the nearest centre.
    ceiling: f32,
    /// |x|².
    square: f64,
}

impl<'g> Screen<'g> {
    pub fn new(space: &'g Sparse<'g>) -> Self {
        Self {
            space,
            columns: Vec::new(),
            squares: Vec::new(),
            roots: Vec::new(),
            lengths: Vec::new(),
        }
    }

    pub fn set_centers(&mut self, centers: &Points, exec: &Exec) -> Result<()> {
        let (panels, factors) = (centers.len().div_ceil(LANES), &self.space.units.factors);
        self.lengths = self.space.lengths(centers, exec)?;
        self.squares = vec![Lanes([f32::INFINITY; LANES]); panels];
        self.roots = vec![Lanes::default(); panels];
        for (at, length) in self.lengths.iter().enumerate() {
            let square = length.high * ZOOM * ZOOM;
            self.squares[at / LANES].0[at % LANES] = square as f32;
            self.roots[at / LANES].0[at % LANES] = square.sqrt() as f32;
        }
        if self.columns.len() != panels * factors.len() {
            self.columns = memory::zeros(panels * factors.len());
        }
        let stretches = self.columns.chunks_mut(STRETCH * panels).enumerate();
        exec.map(40 * centers.len() * factors.len(), stretches, |(index, columns)| {
            let first = index * STRETCH;
            for (at, center) in centers.iter().enumerate() {
                let values = center[first..].iter().zip(&factors[first..]);
                for (column, (value, factor)) in columns.chunks_exact_mut(panels).zip(values) {
                    column[at / LANES].0[at % LANES] = (value * factor * (-2.0 * ZOOM)) as f32;
                }
            }
        })?;
        Ok(())
    }

    fn row_work(&self) -> usize {
        (self.space.data.row_length() + 8) * (60 + 50 * self.squares.len())
    }

    #[inline(always)]
    fn estimate<S: Simd>(&self, simd: S, row: usize, found: &mut Estimates) {
        let (panels, factors) = (self.squares.len(), &self.space.units.factors);
        found.entries.clear();
        let mut square = 0.0;
        with_sparse!(self.space.data.sparse_values(), rows => {
            found.entries.extend(rows.get(row).entries().map(|(column, value)| {
                memory::prefetch(&raw const self.columns[column * panels], panels);
                let value = value * factors[column] * ZOOM;
                square += value * value;
                (column as u32, value as f32)
            }));
        });
        found.square = square;
        found.floors.resize(panels, Lanes::default());
        for (group, products) in found.floors.chunks_mut(4).enumerate() {
            match products.len() {
                1 => self.products::<S, 1>(simd, &found.entries, 4 * group, products),
                2 => self.products::<S, 2>(simd, &found.entries, 4 * group, products),
                3 => self.products::<S, 3>(simd, &found.entries, 4 * group, products),
                _ => self.products::<S, 4>(simd, &found.entries, 4 * group, products),
            }
        }
        let terms = found.entries.len() as f32 + 5.0;
        let by_root = 2.1 * terms * ROUNDOFF * square.sqrt() as f32;
        let fixed = terms * (1e-15 * square as f32 + UNDERFLOW);
        let mut ceiling = f32x16::splat(simd, f32::INFINITY);
        for ((floor, square), root) in found.floors.iter_mut().zip(&self.squares).zip(&self.roots) {
            let (estimate, root) = (floor.load(simd) + square.load(simd), root.load(simd));
            let error = root * (root * (8.0 * ROUNDOFF) + by_root) + fixed;
            ceiling = ceiling.min(estimate + error);
            (estimate - error).store_array(&mut floor.0);
        }
        found.ceiling = ceiling.reduce_min();
    }

    #[inline(always)]
    fn products<S: Simd, const PANELS: usize>(
        &self,
        simd: S,
        entries: &[(u32, f32)],
        first: usize,
        out: &mut [Lanes<f32>],
    ) {
        let mut sums = [f32x16::splat(simd, 0.0); PANELS];
        for &(column, value) in entries {
            let lanes = &self.columns[column as usize * self.squares.len() + first..][..PANELS];
            for panel in 0..PANELS {
                sums[panel] = lanes[panel].load(simd).mul_add(value, sums[panel]);
            }
        }
        for panel in 0..PANELS {
            sums[panel].store_array(&mut out[panel].0);
        }
    }

    /// A centre is listed if its floor is not above `limit`. So is any whose estimate overflowed.
    #[inline(always)]
    fn within<S: Simd>(&self, simd: S, found: &Estimates, limit: f32, centers: &mut Vec<usize>) {
        centers.clear();
        for (panel, floors) in found.floors.iter().enumerate() {
            let lanes = !floors.load(simd).simd_gt(limit).to_bitmask() & 0xffff;
            let ids = set_bits(lanes).map(|lane| panel * LANES + lane);
            centers.extend(ids.filter(|&center| center < self.lengths.len()));
        }
    }

    /// See [`crate::geometry::Geometry::challenge`].
    pub fn mark(&self, costs: &[f64], marks: &mut [u64], exec: &Exec) -> Result<()> {
        let count = self.lengths.len();
        let size = block_rows(costs.len(), self.row_work()).next_multiple_of(RUN);
        let blocks = costs.chunks(size).zip(marks.chunks_mut(size / RUN * count)).enumerate();
        exec.map(costs.len() * self.row_work(), blocks, |(block, (costs, marks))| {
            let (mut found, mut marked) = (Estimates::default(), Vec::new());
            marks.fill(0);
            simd!(self.space.kernel, simd => for (at, cost) in costs.iter().enumerate() {
                self.estimate(simd, block * size + at, &mut found);
                let limit = (cost * ZOOM * ZOOM * (1.0 + 1e-12) - found.square) as f32;
                self.within(simd, &found, limit.next_up(), &mut marked);
                marked.iter().for_each(|center| marks[at / RUN * count + center] |= 1 << (at % RUN));
            });
        })?;
        Ok(())
    }
}

pub struct Screened<'g> {
    screen: Screen<'g>,
    labels: Vec<u32>,
}

impl<'g> Screened<'g> {
    pub fn new(space: &'g Sparse<'g>) -> Self {
        Self { screen: Screen::new(space), labels: vec![0; space.data.rows()] }
    }
}

impl Search for Screened<'_> {
    fn assign(&mut self, centers: &Points, exec: &Exec) -> Result<()> {
        self.screen.set_centers(centers, exec)?;
        let (screen, rows) = (&self.screen, self.labels.len());
        let size = block_rows(rows, screen.row_work());
        let blocks = self.labels.chunks_mut(size).enumerate();
        exec.map(rows * screen.row_work(), blocks, |(block, labels)| {
            let (mut found, mut rivals) = (Estimates::default(), Vec::new());
            simd!(screen.space.kernel, simd => for (row, label) in (block * size..).zip(labels) {
                screen.estimate(simd, row, &mut found);
                screen.within(simd, &found, found.ceiling, &mut rivals);
                let exact = |&at: &usize| (screen.space.exact(row, &centers[at], screen.lengths[at]), at);
                *label = match rivals[..] {
                    [only] => only,
                    _ => rivals.iter().map(exact).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1),
                } as u32;
            });
        })?;
        Ok(())
    }

    fn labels(&self) -> &[u32] {
        &self.labels
    }

    fn into_labels(self: Box<Self>) -> Vec<u32> {
        self.labels
    }
}
