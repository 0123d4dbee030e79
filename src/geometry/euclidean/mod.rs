//! Squared Euclidean distance, whose best centre is the mean.

mod challenge;
mod codebook;
mod dense;
mod descent;
mod few_centers;
mod grouping;
mod groups;
mod means;
mod plan;
mod priced;
mod regions;
mod search;
mod stripe_sums;
mod table;
mod tree;
mod unbounded;
mod yinyang;

use std::sync::{Arc, OnceLock};

use fearless_simd::Simd;

pub use self::codebook::{Codebook, Nearest};
use self::means::Means;
use self::plan::{Bounds, Plan};
use self::regions::{Divided, Region};
use self::search::Adaptive;
pub use self::table::DistanceTable;
use super::{
    Allowance, CenterRule, CostFunction, Geometry, MARKED_ROWS, MeanSpace, Planning, Search,
    by_blocks, marked_rows,
};
use crate::data::{ObjectiveUnit, Units};
use crate::exec::{block_rows, cost_work};
use crate::kernel::codes::{Codes, Writer};
use crate::kernel::normalizer::Normalizer;
use crate::kernel::panel_cache::PanelCache;
use crate::kernel::{
    LANES, Lanes, Points, Reader, Row, Scalar, exact, shift_exponent, simd, with_columns,
    with_reader, with_stored,
};
use crate::{Dataset, Exec, Kernel, Result};

pub struct Euclidean<'a> {
    data: Dataset<'a>,
    kernel: Kernel,
    units: Units,
    normalizer: Normalizer,
    plan: Plan,
    copies: Arc<Copies>,
    regions: OnceLock<Vec<Region>>,
}

/// The rows as 16-bit codes and as 16-bit panels, each made at first use.
#[derive(Default)]
struct Copies {
    codes: OnceLock<Codes>,
    panel_cache: OnceLock<PanelCache>,
}

impl<'a> Euclidean<'a> {
    pub fn new(data: Dataset<'a>, units: Units, kernel: Kernel) -> Self {
        Self::placed_by(normalizer_for(&data, &units.factors, kernel), data, units, kernel)
    }

    pub fn placed_by(
        normalizer: Normalizer,
        data: Dataset<'a>,
        units: Units,
        kernel: Kernel,
    ) -> Self {
        let (copies, regions) = Default::default();
        Self { data, kernel, normalizer, units, plan: Plan::PLAIN, copies, regions }
    }

    /// [`Geometry::over`], with its type.
    pub fn sampled<'s>(&self, sample: Dataset<'s>) -> Euclidean<'s> {
        let plain =
            Euclidean::placed_by(self.normalizer.clone(), sample, self.units.clone(), self.kernel);
        Euclidean { plan: self.plan.for_rows(&sample, self.kernel), ..plain }
    }

    /// What each column's differences are multiplied by.
    #[inline(always)]
    pub fn factors(&self) -> &[f64] {
        &self.units.factors
    }

    #[inline(always)]
    fn exact<S: Simd, T: Scalar>(&self, simd: S, point: Row<'_, T>, center: &[f64]) -> f64 {
        exact::squared_distance(simd, point, center, &self.units.factors)
    }

    fn row_cost(&self, row: usize, center: &[f64]) -> f64 {
        let mut cost = [0.0];
        self.costs_to(&[row as u32], center, &mut cost);
        cost[0]
    }

    fn costs_to(&self, ids: &[u32], center: &[f64], costs: &mut [f64]) {
        with_reader!(self.data.values(), rows => simd!(self.kernel, simd => {
            with_columns!(self.data.columns(), columns => {
                let mut rows = rows.with_columns(columns);
                for (index, (&row, cost)) in ids.iter().zip(costs).enumerate() {
                    if let Some(&ahead) = ids.get(index + 8) {
                        rows.fetch(ahead as usize);
                    }
                    *cost = self.exact(simd, rows.read(row as usize), center);
                }
            })
        }));
    }

    /// The costs of consecutive rows to the centres that their labels name.
    fn block_costs(&self, first: usize, labels: &[u32], centers: &Points, costs: &mut [f64]) {
        with_reader!(self.data.values(), rows => simd!(self.kernel, simd => {
            with_columns!(self.data.columns(), columns => {
                let mut rows = rows.with_columns(columns);
                for ((row, &label), cost) in (first..).zip(labels).zip(costs) {
                    *cost = self.exact(simd, rows.read(row), &centers[label as usize]);
                }
            })
        }));
    }

    fn prefetch(&self, ids: &[u32]) {
        with_stored!(self.data.values(), rows => {
            ids.iter().for_each(|&id| rows.prefetch(id as usize));
        });
    }

    /// Places a batch of rows in a panel.
    fn gather(&self, batch: &[u32], panel: &mut [Lanes<f32>]) {
        self.normalizer.gather(self.kernel, self.data.values(), batch, panel);
    }

    fn regions(&self, exec: &Exec) -> Result<&[Region]> {
        if let Some(regions) = self.regions.get() {
            return Ok(regions);
        }
        let regions = regions::find(self, exec)?;
        Ok(self.regions.get_or_init(|| regions))
    }

    fn codes(&self, exec: &Exec) -> Result<&Codes> {
        if let Some(codes) = self.copies.codes.get() {
            return Ok(codes);
        }
        let (rows, row_work) = (self.data.rows(), 2 * cost_work(self.data.columns()));
        let size = block_rows(rows, row_work);
        let mut codes = Codes::in_buffer(rows, self.data.columns(), |len| exec.zeros(len));
        let blocks = codes.writers(size).enumerate();
        exec.map(rows * row_work, blocks, |(block, writer)| self.encode(block * size, writer))?;
        Ok(self.copies.codes.get_or_init(|| codes))
    }

    fn center_codes(&self, centers: &Points, exec: &Exec) -> Result<Codes> {
        let mut codes = Codes::in_buffer(centers.len(), centers.columns(), |len| exec.zeros(len));
        let work = 2 * centers.len() * cost_work(centers.columns());
        exec.map(work, codes.writers(LANES).enumerate(), |(run, mut writer)| {
            simd!(self.kernel, simd => for at in 0..writer.len() {
                writer.write(simd, &self.normalizer, at, Row::of(&centers[run * LANES + at]));
            });
        })?;
        Ok(codes)
    }

    /// Codes as many rows as the writer takes, from `first` on.
    fn encode(&self, first: usize, mut writer: Writer) {
        with_reader!(self.data.values(), mut rows => simd!(self.kernel, simd => {
            for at in 0..writer.len() {
                writer.write(simd, &self.normalizer, at, rows.read(first + at));
            }
        }));
    }

    /// The codes of consecutive rows alone.
    fn codes_of(&self, first: usize, rows: usize) -> Codes {
        let mut codes = Codes::zeros(rows, self.data.columns());
        self.encode(first, codes.writer());
        codes
    }

    /// The cached rows, if the plan has room for them.
    fn panel_cache(&self, exec: &Exec) -> Result<Option<&PanelCache>> {
        if !self.plan.cached || self.copies.panel_cache.get().is_some() {
            return Ok(self.copies.panel_cache.get());
        }
        let (rows, columns) = (self.data.rows(), self.data.columns());
        let size = block_rows(rows, cost_work(columns));
        let mut panel_cache = PanelCache::in_buffer(rows, columns, |len| exec.zeros(len));
        exec.map(
            rows * cost_work(columns),
            panel_cache.slots(size).enumerate(),
            |(block, slots)| {
                let ids: Vec<u32> = (block * size..rows).take(size).map(|row| row as u32).collect();
                let mut panel = vec![Lanes::default(); columns];
                for (batch, slot) in ids.chunks(LANES).zip(slots) {
                    self.gather(batch, &mut panel);
                    simd!(self.kernel, simd => slot.fill(simd, &panel));
                }
            },
        )?;
        Ok(Some(self.copies.panel_cache.get_or_init(|| panel_cache)))
    }

    /// An upper bound on how far a centre moved, in the normalizer's units.
    fn drift(&self, before: &[f64], after: &[f64]) -> f32 {
        match self.cost(before, after) {
            0.0 => 0.0,
            cost => self.normalizer.squared_above(cost).sqrt(),
        }
    }
}

/// A normalizer centred on these rows.
pub fn normalizer_for(data: &Dataset, factors: &[f64], kernel: Kernel) -> Normalizer {
    let size = (2 * data.columns()).min(512).min(data.live_rows() / 4).max(31);
    Normalizer::around(kernel, data.values(), &data.spaced(size), factors)
}

impl CostFunction for Euclidean<'_> {
    fn cost(&self, a: &[f64], b: &[f64]) -> f64 {
        self.units.squared_distance(self.kernel, a, b)
    }

    fn unit(&self) -> ObjectiveUnit {
        ObjectiveUnit::new(&self.units, 2.0, self.data.unit_exponent())
    }

    fn costs_between(&self, point: &[f64], centers: &[f64], costs: &mut [f64]) {
        simd!(self.kernel, simd => {
            for (cost, center) in costs.iter_mut().zip(centers.chunks_exact(point.len())) {
                *cost = self.exact(simd, Row::of(point), center);
            }
        });
    }
}

impl Planning for Euclidean<'_> {
    fn accelerated(self, clusters: usize, allowance: Allowance) -> Self {
        Self {
            plan: Plan::new(&self.data, clusters, allowance, self.kernel),
            regions: OnceLock::new(),
            ..self
        }
    }

    fn search_name(&self) -> &'static str {
        match self.plan.bounds {
            _ if self.plan.tree.is_some() => "a tree of boxes",
            Bounds::None => "no bounds",
            _ if self.plan.unbounded > 0 => "no bounds at first",
            Bounds::Hamerly | Bounds::FewCenters => "Hamerly's bound",
            Bounds::Groups(_) => "group bounds",
        }
    }
}

impl Geometry for Euclidean<'_> {
    fn data(&self) -> &Dataset<'_> {
        &self.data
    }

    fn over<'s>(&'s self, sample: Dataset<'s>) -> impl Geometry + 's {
        self.sampled(sample)
    }

    fn mean_space(&self) -> Option<MeanSpace<'_>> {
        Some(MeanSpace { data: self.data, units: &self.units, is_sphere: false })
    }

    fn row_costs(&self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<Vec<f64>> {
        by_blocks(labels.len(), 1, cost_work(centers.columns()), exec, |first, costs| {
            self.block_costs(first, &labels[first..], centers, costs);
        })
    }

    fn distances<T: Scalar>(
        &self,
        centers: &Points,
        finish: impl Fn(f64) -> f64 + Sync,
        exec: &Exec,
    ) -> Result<Vec<T>> {
        let (unit, count) = (shift_exponent(1.0, -self.units.exponent), centers.len());
        by_blocks(
            self.data.rows(),
            count,
            count * cost_work(centers.columns()),
            exec,
            |first, out| {
                with_reader!(self.data.values(), mut rows => simd!(self.kernel, simd => {
                    for (row, out) in (first..).zip(out.chunks_exact_mut(count)) {
                        let row = rows.read(row);
                        for (center, out) in centers.iter().zip(out) {
                            let distance = self.exact(simd, row, center).sqrt() * unit;
                            *out = T::narrow(finish(distance));
                        }
                    }
                }));
            },
        )
    }

    fn marked_costs(
        &self,
        first_row: usize,
        marks: impl Iterator<Item = u64>,
        center: &[f64],
        mut visit: impl FnMut(usize, f64),
    ) {
        marked_rows(first_row, marks, |ids| {
            let mut costs = [0.0; MARKED_ROWS];
            self.costs_to(ids, center, &mut costs);
            ids.iter().zip(&costs).for_each(|(&row, &cost)| visit(row as usize, cost));
        });
    }

    fn challenge(
        &self,
        candidates: &Points,
        costs: &[f64],
        marks: &mut [u64],
        exec: &Exec,
    ) -> Result<()> {
        match self.regions(exec)? {
            [] => challenge::mark(self, candidates, costs, marks, exec),
            regions => regions::mark(self, regions, candidates, costs, marks, exec),
        }
    }

    fn search(&self, exec: &Exec) -> Result<Box<dyn Search + '_>> {
        Ok(match self.regions(exec)? {
            [] => Box::new(Adaptive::new(self, exec)?),
            regions => Box::new(Divided::new(self, regions, exec)?),
        })
    }

    fn center_rule(&self) -> Box<dyn CenterRule + '_> {
        Box::new(Means::new(self))
    }
}

#[cfg(test)]
mod tests;
