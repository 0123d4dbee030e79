//! Squared distances plus prices.
//!
//! A price that is not negative is the square of one more coordinate, in which every row is 0. So
//! the codebook's bounds hold once the prices are added to the centres' squared norms.

use super::{Codebook, Euclidean, Nearest};
use crate::exec::{cost_work, ranges, table_bytes};
use crate::geometry::priced::{Choices, Estimates, Judge, Priced, Query, Screen, screened};
use crate::kernel::tile::Packed;
use crate::kernel::{Points, Reader, memory, simd, with_columns, with_reader};
use crate::{Exec, Result};

/// With fewer columns, products or rows, float32 tiles are quicker than a codebook.
const CODEBOOK_COLUMNS: usize = 64;
const CODEBOOK_PRODUCTS: usize = 1 << 17;
const CODEBOOK_ROWS: usize = 256;

impl Priced for Euclidean<'_> {
    fn choices(&self, query: &Query, exec: &Exec) -> Result<Choices> {
        let (clusters, columns) = (query.centers.len(), query.centers.columns());
        let rows = query.rows.map_or(self.data.rows(), <[_]>::len);
        let has_one_rate = query.pricing.rates.is_none() && query.surcharge.is_none();
        if has_one_rate
            && Codebook::pays(clusters, columns)
            && columns >= CODEBOOK_COLUMNS
            && clusters * columns >= CODEBOOK_PRODUCTS
            && rows >= CODEBOOK_ROWS
        {
            return self.choices_by_codebook(query, rows, exec);
        }
        let packed = simd!(self.kernel, _simd => Packed::new(&self.normalizer, query.centers));
        screened(&Tiles { space: self, centers: query.centers, packed }, query, rows, exec)
    }
}

impl Euclidean<'_> {
    fn choices_by_codebook(&self, query: &Query, rows: usize, exec: &Exec) -> Result<Choices> {
        let (judge, centers) = (Judge::new(query), query.centers);
        let count = centers.len().min(query.most + 1);
        exec.require(
            Codebook::bytes(centers.len(), centers.columns(), exec) + table_bytes(rows, count, 28),
        )?;
        let ids = query.rows_at(0..rows);
        let chosen =
            self.data.unweighted().subset(&Vec::from_iter(ids.iter().map(|&row| row as usize)))?;
        let (mut labels, mut costs) = (memory::zeros(rows * count), memory::zeros(rows * count));
        Codebook::priced(self, centers, &judge.prices[0], exec)?.search(
            &self.sampled(chosen.data()?),
            centers,
            Nearest { count, labels: &mut labels, costs: &mut costs },
            exec,
        )?;
        let work = rows * count * cost_work(0);
        let blocks = exec.map(work, ranges(rows, exec.block_rows(rows, work / rows)), |block| {
            let (mut found, mut candidates) = (Choices::default(), Vec::new());
            for (at, &row) in block.clone().zip(&ids[block]) {
                let own = at * count..(at + 1) * count;
                candidates.splice(.., own.clone().map(|at| (costs[at], labels[at])));
                let earlier = query.earlier.map(|labels| labels[row as usize]);
                if let Some(label) = earlier.filter(|label| !labels[own].contains(label)) {
                    let cost = self.row_cost(row as usize, &centers[label as usize]);
                    candidates.push((judge.priced(row, label, cost), label));
                }
                found.labels.push(judge.settle(row, &mut candidates, &mut found.rivals));
            }
            found
        })?;
        Ok(blocks.into_iter().collect())
    }
}

struct Tiles<'t> {
    space: &'t Euclidean<'t>,
    centers: &'t Points,
    packed: Packed,
}

impl Screen for Tiles<'_> {
    fn zoom(&self) -> f64 {
        self.space.normalizer.zoom().powi(2)
    }

    fn relative_error(&self) -> f32 {
        4.0 * self.packed.gamma()
    }

    fn work(&self) -> usize {
        (self.centers.len() + 16) * (self.centers.columns() + 2)
    }

    fn estimate(&self, batch: &[u32], found: &mut Estimates) {
        self.space.gather(batch, &mut found.panel);
        simd!(self.space.kernel, simd => with_columns!(found.panel.len(), columns => {
            (found.slack, found.headroom) =
                self.packed.estimates(simd, &found.panel[..columns], &mut found.costs);
        }));
    }

    fn exact(&self, pairs: &[(u32, u32)], costs: &mut [f64]) {
        let Self { space, centers, .. } = self;
        with_reader!(space.data.values(), mut rows => simd!(space.kernel, simd => {
            for (&(row, center), cost) in pairs.iter().zip(costs) {
                *cost = space.exact(simd, rows.read(row as usize), &centers[center as usize]);
            }
        }));
    }
}
