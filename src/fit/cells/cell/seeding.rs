//! A cell's first clusters, by greedy k-means++ on its codes.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{Block, Cell, RESOLUTION};
use crate::fit::seeding::{Coverage, Generator, draw_by_mass, greedy_on};
use crate::kernel::codes::{Codes, Panel};
use crate::kernel::{LANES, Lanes, memory, simd};
use crate::{Exec, Result};

/// Each seed is the best of this many rows.
const TRIALS: usize = 4;

/// How many parts a block is divided into, and where they begin.
#[derive(Clone, Copy)]
pub enum Parts {
    Drawn(usize),
    /// Two, of which one begins at the farthest row. In many columns, the noise of a large group
    /// outweighs a small distant one, and draws miss that.
    Outlying,
}

impl Parts {
    pub fn count(self) -> usize {
        if let Self::Drawn(count) = self { count } else { 2 }
    }
}

/// The seeds so far, as a block's labels and costs.
struct Seeds<'s> {
    cell: &'s Cell<'s>,
    block: &'s mut Block,
    codes: &'s Codes,
    count: usize,
    /// Each row's estimated costs to the candidates.
    table: Vec<Lanes<f32>>,
}

impl Cell<'_> {
    /// Divides a block into these parts, or fewer if its rows cannot be told apart.
    pub fn seed(
        &mut self,
        block: &mut Block,
        codes: &Codes,
        parts: Parts,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<()> {
        let table = memory::zeros(block.rows.len());
        let mut seeds = Seeds { cell: self, block, codes, count: 0, table };
        seeds.screen(seeds.draw(1, generator), exec)?;
        seeds.add(0, exec)?;
        match parts {
            Parts::Drawn(count) => greedy_on(&mut seeds, count, TRIALS, generator, exec)?,
            Parts::Outlying => {
                let costs = seeds.block.costs.iter().enumerate();
                let farthest = costs.max_by(|a, b| a.1.total_cmp(b.1)).map(|(row, _)| row);
                seeds.screen(Vec::from_iter(farthest), exec)?;
                seeds.add(0, exec)?;
            }
        }
        // A seed that repeats another has won no row, and such seeds come last.
        self.means = self.measure(block, codes);
        Ok(())
    }
}

impl Coverage for Seeds<'_> {
    const MOST_CANDIDATES: usize = LANES;

    fn centers(&self) -> usize {
        self.count
    }

    fn cost(&self, row: usize) -> f64 {
        self.block.costs[row].into()
    }

    fn draw(&self, count: usize, generator: &mut Generator) -> Vec<usize> {
        let masses = self.block.weights.iter().zip(&self.block.costs);
        draw_by_mass(
            masses.map(|(&weight, &cost)| f64::from(weight) * f64::from(cost)),
            count,
            generator,
        )
    }

    fn screen(&mut self, rows: Vec<usize>, _: &Exec) -> Result<()> {
        let (codes, table) = (self.codes, &mut self.table);
        let candidates = Vec::from_iter(rows.into_iter().map(|row| row as u32));
        let panel = Panel::new(codes, &candidates, self.cell.normalizer.columns());
        let rows = Vec::from_iter(0..table.len() as u32);
        simd!(self.cell.kernel, simd => codes.sweep(simd, &rows, &panel, #[inline(always)] |row, found| {
            let is_apart = found.simd_gt(RESOLUTION * codes.scale(row).norm);
            is_apart.select(found, f32x16::splat(simd, 0.0)).store_array(&mut table[row].0);
        }));
        Ok(())
    }

    fn gains(&self, candidates: &[usize], _: &Exec) -> Result<Vec<f64>> {
        let rows = self.table.iter().zip(&self.block.costs).zip(&self.block.weights);
        let gains = simd!(self.cell.kernel, simd => {
            let mut gains = f32x16::splat(simd, 0.0);
            for ((found, &cost), &weight) in rows {
                gains += (f32x16::splat(simd, cost) - found.load(simd)).max(0.0) * weight;
            }
            gains.to_array()
        });
        Ok(candidates.iter().map(|&lane| gains[lane].into()).collect())
    }

    fn add(&mut self, candidate: usize, _: &Exec) -> Result<()> {
        let (Block { labels, costs, .. }, label) = (&mut *self.block, self.count as u32);
        simd!(self.cell.kernel, _simd => for ((found, cost), own) in self.table.iter().zip(costs).zip(labels) {
            let found = found.0[candidate % LANES];
            (*own, *cost) = if found < *cost { (label, found) } else { (*own, *cost) };
        });
        self.count += 1;
        Ok(())
    }
}
