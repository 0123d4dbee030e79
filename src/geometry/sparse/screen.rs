//! The float32 screen for sparse rows: each entry meets its column of all the centres at once.
//!
//! It estimates D² - |x|² as v = |c|² - 2 x·c. With m entries in the row and u the unit roundoff,
//! rounding x and c and the chain of products err by at most 2.1 (m + 2) u |x||c|, and the rest by
//! 4u|c|² + 4u|x||c|. A further 1e-15 (m + 2) |x|² covers the rounding of the exact distance.
//!
//! Heavy columns are left out of x and c. Their h squared differences are added to v, which errs by
//! (h + 8)u of their sum.

use std::sync::OnceLock;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::Sparse;
use crate::exec::block_rows;
use crate::geometry::{RUN, Search};
use crate::kernel::sparse::{SparseRow, with_sparse};
use crate::kernel::{LANES, Lanes, Points, ROUNDOFF, Scalar, memory, power_of_two, set_bits, simd};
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
    /// For each heavy column, the centres' coordinates.
    heavy: Vec<Lanes<f64>>,
    count: usize,
}

/// What the screen knows of one row.
#[derive(Default)]
struct Estimates {
    /// A lower bound on D² - |x|², for each centre.
    floors: Vec<Lanes<f32>>,
    /// The squared differences in the heavy columns.
    direct: Vec<Lanes<f32>>,
    /// An upper bound on D² - |x|² for the nearest centre.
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
            heavy: Vec::new(),
            count: 0,
        }
    }

    pub fn set_centers(&mut self, centers: &Points, exec: &Exec) -> Result<()> {
        let (panels, factors) = (centers.len().div_ceil(LANES), self.space.light_factors());
        if self.columns.len() != panels * factors.len() {
            self.columns = memory::zeros(panels * factors.len());
        }
        let (stretches, kernel) =
            (self.columns.chunks_mut(STRETCH * panels).enumerate(), exec.kernel());
        let parts =
            exec.map(40 * centers.len() * factors.len(), stretches, |(index, columns)| {
                let (first, mut squares) = (index * STRETCH, vec![[0.0; LANES]; panels]);
                simd!(kernel, _simd => for (panel, squares) in squares.iter_mut().enumerate() {
                    let center = |lane: usize| &centers[(panel * LANES + lane).min(centers.len() - 1)];
                    let values: [&[f64]; LANES] = std::array::from_fn(center);
                    for (column, lanes) in (first..).zip(columns.chunks_exact_mut(panels)) {
                        for lane in 0..LANES {
                            let value = values[lane][column] * factors[column] * ZOOM;
                            squares[lane] += value * value;
                            lanes[panel].0[lane] = (-2.0 * value) as f32;
                        }
                    }
                });
                squares
            })?;
        self.count = centers.len();
        self.squares = vec![Lanes([f32::INFINITY; LANES]); panels];
        self.roots = vec![Lanes::default(); panels];
        self.heavy = vec![Lanes::default(); panels * self.space.heavy.columns.len()];
        for (at, center) in centers.iter().enumerate() {
            let (panel, lane) = (at / LANES, at % LANES);
            let square: f64 = parts.iter().map(|squares| squares[panel][lane]).sum();
            (self.squares[panel].0[lane], self.roots[panel].0[lane]) =
                (square as f32, square.sqrt() as f32);
            for (lanes, &column) in
                self.heavy.chunks_exact_mut(panels).zip(&self.space.heavy.columns)
            {
                lanes[panel].0[lane] = center[column];
            }
        }
        Ok(())
    }

    fn row_work(&self) -> usize {
        (self.space.data.row_length() + 8) * (60 + 50 * self.squares.len())
    }

    #[inline(always)]
    fn estimate<S: Simd>(&self, simd: S, row: usize, found: &mut Estimates) {
        with_sparse!(self.space.data.sparse_values(), rows => self.estimate_row(simd, rows.get(row), found));
    }

    #[inline(always)]
    fn estimate_row<S: Simd, T: Scalar>(&self, simd: S, row: SparseRow<T>, found: &mut Estimates) {
        let (panels, heavy) = (self.squares.len(), &self.space.heavy.columns);
        found.floors.resize(panels, Lanes::default());
        for (group, products) in found.floors.chunks_mut(4).enumerate() {
            found.square = match products.len() {
                1 => self.products::<S, T, 1>(simd, row, 4 * group, products),
                2 => self.products::<S, T, 2>(simd, row, 4 * group, products),
                3 => self.products::<S, T, 3>(simd, row, 4 * group, products),
                _ => self.products::<S, T, 4>(simd, row, 4 * group, products),
            };
        }
        found.direct.clear();
        found.direct.resize(panels, Lanes::default());
        for (centers, &column) in self.heavy.chunks_exact(panels).zip(heavy) {
            let (value, factor) = (row.at(column), self.space.units.factors[column]);
            for (sums, centers) in found.direct.iter_mut().zip(centers) {
                for lane in 0..LANES {
                    sums.0[lane] += ((value - centers.0[lane]) * factor * ZOOM).powi(2) as f32;
                }
            }
        }
        let terms = row.columns.len() as f32 + 5.0;
        let by_root = 2.1 * terms * ROUNDOFF * found.square.sqrt() as f32;
        let fixed = terms * (1e-15 * found.square as f32 + UNDERFLOW);
        let by_direct = (heavy.len() + 8) as f32 * ROUNDOFF + 1e-15 * terms;
        let mut ceiling = f32x16::splat(simd, f32::INFINITY);
        for (panel, floor) in found.floors.iter_mut().enumerate() {
            let (root, direct) = (self.roots[panel].load(simd), found.direct[panel].load(simd));
            let estimate = floor.load(simd) + self.squares[panel].load(simd) + direct;
            let error = root * (root * (8.0 * ROUNDOFF) + by_root) + direct * by_direct + fixed;
            ceiling = ceiling.min(estimate + error);
            (estimate - error).store_array(&mut floor.0);
        }
        found.ceiling = ceiling.reduce_min();
    }

    /// Also returns the row's squared length.
    #[inline(always)]
    fn products<S: Simd, T: Scalar, const PANELS: usize>(
        &self,
        simd: S,
        row: SparseRow<T>,
        first: usize,
        out: &mut [Lanes<f32>],
    ) -> f64 {
        let (mut sums, mut square) = ([f32x16::splat(simd, 0.0); PANELS], 0.0);
        let (factors, panels) = (self.space.light_factors(), self.squares.len());
        for (column, value) in row.entries() {
            let value = value * factors[column] * ZOOM;
            square += value * value;
            let lanes = &self.columns[column * panels + first..][..PANELS];
            for panel in 0..PANELS {
                sums[panel] = lanes[panel].load(simd).mul_add(value as f32, sums[panel]);
            }
        }
        for panel in 0..PANELS {
            sums[panel].store_array(&mut out[panel].0);
        }
        square
    }

    /// A centre is listed if its floor is not above `limit`. So is any whose estimate overflowed.
    #[inline(always)]
    fn within<S: Simd>(&self, simd: S, found: &Estimates, limit: f32, centers: &mut Vec<usize>) {
        centers.clear();
        for (panel, floors) in found.floors.iter().enumerate() {
            let lanes = !floors.load(simd).simd_gt(limit).to_bitmask() & 0xffff;
            let ids = set_bits(lanes).map(|lane| panel * LANES + lane);
            centers.extend(ids.filter(|&center| center < self.count));
        }
    }

    /// See [`crate::geometry::Geometry::challenge`].
    pub fn mark(&self, costs: &[f64], marks: &mut [u64], exec: &Exec) -> Result<()> {
        let count = self.count;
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
        let lengths = vec![OnceLock::new(); centers.len()];
        let blocks = self.labels.chunks_mut(size).enumerate();
        exec.map(rows * screen.row_work(), blocks, |(block, labels)| {
            let (mut found, mut rivals) = (Estimates::default(), Vec::new());
            simd!(screen.space.kernel, simd => for (row, label) in (block * size..).zip(labels) {
                screen.estimate(simd, row, &mut found);
                screen.within(simd, &found, found.ceiling, &mut rivals);
                let exact = |&at: &usize| (screen.space.exact(row, &centers[at], *lengths[at].get_or_init(|| screen.space.length(&centers[at]))), at);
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
