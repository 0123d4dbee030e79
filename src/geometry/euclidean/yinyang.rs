//! One iteration of group bounds over one block of rows.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::Euclidean;
use super::grouping::Grouping;
use crate::kernel::coarse::CoarseRows;
use crate::kernel::codes::axis::likeliest;
use crate::kernel::codes::{Codes, ErrorBound, Panel};
use crate::kernel::shortlist::{Shortlist, trim};
use crate::kernel::{LANES, ROUNDOFF, set_bits};

/// The work that a block took.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// Rows that were read.
    pub active: usize,
    /// Pairs of a row and a panel.
    pub screened: usize,
    /// Pairs of a row and a centre that were estimated again, singly.
    pub reestimated: usize,
}

pub struct Block<'b> {
    space: &'b Euclidean<'b>,
    codes: &'b Codes,
    grouping: &'b Grouping,
    error: ErrorBound,
    /// The block's first row among the codes, and the rows of the data that come before those.
    first: usize,
    skipped: usize,
    labels: &'b mut [u32],
    /// Padded to whole vectors, as is each group's run in `lowers`.
    uppers: &'b mut [f32],
    lowers: &'b mut [f32],
    /// Positions along the centres' axis and distances from it, if there is one.
    profiles: [&'b mut [f32]; 2],
    /// The estimated squared distance to each label, for rows that were looked at.
    best: Vec<f32>,
    pub counts: Counts,
}

impl<'b> Block<'b> {
    pub fn new(
        space: &'b Euclidean<'b>,
        codes: &'b Codes,
        grouping: &'b Grouping,
        first: usize,
        skipped: usize,
        labels: &'b mut [u32],
        bounds: &'b mut [f32],
    ) -> Self {
        let size = bounds.len() / grouping.values_per_row();
        let (uppers, rest) = bounds.split_at_mut(size);
        let (profiles, lowers) = rest.split_at_mut(rest.len() - size * grouping.groups());
        let profiles = profiles.split_at_mut(profiles.len() / 2).into();
        let (best, counts) = (vec![0.0; uppers.len()], Counts::default());
        let error = grouping.codes().error;
        Self {
            space,
            codes,
            grouping,
            error,
            first,
            skipped,
            labels,
            uppers,
            lowers,
            profiles,
            best,
            counts,
        }
    }

    /// Labels the rows. Without `drifts`, the bounds are taken to be unknown.
    #[inline(always)]
    pub fn assign<S: Simd>(
        &mut self,
        simd: S,
        drifts: Option<&[f32]>,
        mut coarse: Option<CoarseRows>,
    ) {
        let (size, error) = (self.uppers.len(), self.error);
        let mut list = Shortlist::new(size);
        let mut masks = vec![0; self.labels.len().div_ceil(LANES)];
        let mut fresh = vec![0.0; size];
        // Each row's least lower bound.
        let mut least = vec![0.0; size];
        match drifts {
            Some(drifts) => self.loosen_uppers(drifts),
            None => self.reset(simd),
        }
        self.renew_lowers(simd, &mut least);

        let active = list.of(self.first, self.crossed(simd, &least, &mut masks));
        if active.is_empty() {
            return;
        }
        self.counts.active = active.len();
        self.tighten(simd, active, coarse.as_mut(), &mut fresh);
        self.codes.bound(simd, self.first, &masks, &fresh, self.uppers, |raised, row| {
            error.upper(raised, row)
        });

        for group in 0..self.grouping.groups() {
            let lowers = &self.lowers[group * size..][..size];
            let rows = list.of(self.first, self.crossed(simd, lowers, &mut masks));
            if !rows.is_empty() {
                self.screen(simd, group, rows, coarse.as_ref(), &mut fresh);
                let lowers = &mut self.lowers[group * size..][..size];
                self.codes.bound(simd, self.first, &masks, &fresh, lowers, |floor, row| {
                    error.lower(floor, row)
                });
            }
        }

        least.fill(f32::INFINITY);
        for lowers in self.lowers.chunks_exact(size) {
            take_least(simd, &mut least, lowers);
        }
        let doubtful = list.of(self.first, self.crossed(simd, &least, &mut masks));
        doubtful.iter().for_each(|&row| self.space.prefetch(&[self.skipped as u32 + row]));
        for &row in doubtful {
            self.recheck(simd, row);
        }
    }

    /// Forgets the bounds. Without an axis, any label is as good a first guess as another.
    #[inline(always)]
    fn reset<S: Simd>(&mut self, simd: S) {
        let last = self.grouping.centers().len() as u32 - 1;
        self.labels.iter_mut().for_each(|label| *label = last.min(*label));
        self.uppers.fill(f32::INFINITY);
        self.lowers.fill(0.0);
        let Some(axial) = self.grouping.axial() else { return };
        let [along, away] = &mut self.profiles;
        for at in 0..self.labels.len() {
            [along[at], away[at]] = axial.axis.profile(simd, self.codes, self.first + at);
        }
        let profiles = along.as_chunks().0.iter().zip(away.as_chunks().0);
        for (labels, (along, away)) in self.labels.chunks_mut(LANES).zip(profiles) {
            let rows = [f32x16::load_array_ref(simd, along), f32x16::load_array_ref(simd, away)];
            let guesses = likeliest(simd, &axial.profiles, rows);
            labels.copy_from_slice(&guesses.as_slice()[..labels.len()]);
        }
    }

    #[inline(always)]
    fn loosen_uppers(&mut self, drifts: &[f32]) {
        for (upper, &label) in self.uppers.iter_mut().zip(self.labels.iter()) {
            *upper = (*upper + drifts[label as usize]) * (1.0 + 4.0 * ROUNDOFF);
        }
    }

    /// Lowers the groups' bounds by their drifts, though not below what their bands prove, and
    /// finds each row's least.
    #[inline(always)]
    fn renew_lowers<S: Simd>(&mut self, simd: S, least: &mut [f32]) {
        least.fill(f32::INFINITY);
        let runs = self.lowers.chunks_exact_mut(self.uppers.len());
        for (group, (lowers, &drift)) in runs.zip(self.grouping.drifts()).enumerate() {
            let vectors = lowers.as_chunks_mut().0.iter_mut().zip(least.as_chunks_mut().0);
            let renew = {
                #[inline(always)]
                |(lowers, least): (&mut [f32; LANES], &mut [f32; LANES]),
                 proven: Option<f32x16<S>>| {
                    let lower = f32x16::load_array_ref(simd, lowers).min(f32::MAX);
                    let mut lower = (lower - drift) * (1.0 - 4.0 * ROUNDOFF);
                    if let Some(proven) = proven {
                        lower = lower.max(proven);
                    }
                    lower.store_array(lowers);
                    lower.min(f32x16::load_array_ref(simd, least)).store_array(least);
                }
            };
            if let Some(axial) = self.grouping.axial() {
                let ([along, away], band) = (&self.profiles, axial.bands[group]);
                let profiles = along.as_chunks().0.iter().zip(away.as_chunks().0);
                for (vectors, (along, away)) in vectors.zip(profiles) {
                    let rows =
                        [f32x16::load_array_ref(simd, along), f32x16::load_array_ref(simd, away)];
                    renew(vectors, Some(axial.axis.lower(band, rows)));
                }
            } else {
                for vectors in vectors {
                    renew(vectors, None);
                }
            }
        }
    }

    /// Marks the rows whose upper bound reaches their entry in `lowers`.
    #[inline(always)]
    fn crossed<'m, S: Simd>(&self, simd: S, lowers: &[f32], masks: &'m mut [u16]) -> &'m [u16] {
        let bounds = lowers.as_chunks().0.iter().zip(self.uppers.as_chunks().0);
        for (mask, (lower, upper)) in masks.iter_mut().zip(bounds) {
            let (lower, upper) =
                (f32x16::load_array_ref(simd, lower), f32x16::load_array_ref(simd, upper));
            *mask = lower.simd_le(upper).to_bitmask() as u16;
        }
        trim(masks, self.labels.len());
        masks
    }

    /// Measures rows against their own centres. `raised` gets what their upper bounds come from.
    #[inline(always)]
    fn tighten<S: Simd>(
        &mut self,
        simd: S,
        rows: &[u32],
        mut coarse: Option<&mut CoarseRows>,
        raised: &mut [f32],
    ) {
        let (codes, centers) = (self.codes, self.grouping.codes());
        for (index, &row) in rows.iter().enumerate() {
            if let Some(&ahead) = rows.get(index + 8) {
                codes.prefetch(ahead as usize);
            }
            let (row, at) = (row as usize, row as usize - self.first);
            self.best[at] = codes.estimate(simd, row, centers, self.labels[at] as usize);
            raised[at] = centers.raised(self.labels[at] as usize, self.best[at]);
            if let Some(coarse) = &mut coarse {
                coarse.quantise(simd, codes, row);
            }
        }
    }

    /// Screens rows against a group. `fresh` gets a floor under each one's estimates for the
    /// group's centres, its own aside.
    #[inline(always)]
    fn screen<S: Simd>(
        &mut self,
        simd: S,
        group: usize,
        rows: &[u32],
        coarse: Option<&CoarseRows>,
        fresh: &mut [f32],
    ) {
        let (codes, grouping) = (self.codes, self.grouping);
        for (step, index) in grouping.panels_of(group).enumerate() {
            self.counts.screened += rows.len();
            let panel = &grouping.panels()[index];
            let take = {
                #[inline(always)]
                |row: usize, floors: f32x16<S>| {
                    let at = row - self.first;
                    let others = panel.without(simd, self.labels[at], floors);
                    let mut least = others.reduce_min();
                    if least < self.best[at] {
                        least = simd.vectorize(
                            #[inline(always)]
                            || self.reestimate(simd, row, group, panel, others),
                        );
                    }
                    fresh[at] = if step == 0 { least } else { least.min(fresh[at]) };
                }
            };
            match coarse {
                Some(coarse) => coarse.sweep(simd, rows, &grouping.coarse_panels()[index], take),
                None => codes.sweep(simd, rows, panel, take),
            }
        }
    }

    /// Estimates each of the panel's centres whose floor is under the row's best, and gives the
    /// row to any that beats it. Returns the least floor or estimate that is left for the group.
    #[inline(always)]
    fn reestimate<S: Simd>(
        &mut self,
        simd: S,
        row: usize,
        group: usize,
        panel: &Panel,
        mut floors: f32x16<S>,
    ) -> f32 {
        let at = row - self.first;
        let mut rest = f32::INFINITY;
        let mut least = floors.reduce_min();
        while least < self.best[at] {
            let center = panel.ids()[floors.simd_eq(least).to_bitmask().trailing_zeros() as usize];
            let estimate = self.codes.estimate(simd, row, self.grouping.codes(), center as usize);
            self.counts.reestimated += 1;
            if estimate < self.best[at] {
                if self.demote(row) == group {
                    rest = rest.min(self.best[at]);
                }
                (self.labels[at], self.best[at]) = (center, estimate);
                let raised = self.grouping.codes().raised(center as usize, estimate);
                self.uppers[at] = self.error.upper(raised, self.codes.scale(row));
            } else {
                rest = rest.min(estimate);
            }
            floors = panel.without(simd, center, floors);
            least = floors.reduce_min();
        }
        rest.min(least)
    }

    /// Makes the bound for the group of a row's centre cover that centre too. Returns the group.
    #[inline(always)]
    fn demote(&mut self, row: usize) -> usize {
        let at = row - self.first;
        let group = self.grouping.group_of(self.labels[at]);
        let lower = &mut self.lowers[group * self.uppers.len() + at];
        *lower = lower.min(self.error.lower(self.best[at], self.codes.scale(row)));
        group
    }

    /// Labels a doubtful row by its exact distances to every centre that could be nearest.
    #[inline(always)]
    fn recheck<S: Simd>(&mut self, simd: S, row: u32) {
        let (at, centers) = (row as usize - self.first, self.grouping.centers());
        let ceiling = self.error.ceiling(self.uppers[at], self.codes.scale(row as usize));
        let exact = |center: u32| {
            (self.space.row_cost(self.skipped + row as usize, &centers[center as usize]), center)
        };
        let mut nearest = exact(self.labels[at]);
        for group in 0..self.grouping.groups() {
            if self.lowers[group * self.uppers.len() + at] > self.uppers[at] {
                continue;
            }
            for panel in &self.grouping.panels()[self.grouping.panels_of(group)] {
                let estimates = self.codes.estimates(simd, row, panel);
                let rivals = panel.without(simd, self.labels[at], estimates).simd_le(ceiling);
                for lane in set_bits(rivals.to_bitmask()) {
                    let rival = exact(panel.ids()[lane]);
                    nearest = if rival < nearest { rival } else { nearest };
                }
            }
        }
        if nearest.1 != self.labels[at] {
            self.demote(row as usize);
            self.labels[at] = nearest.1;
        }
    }
}

/// Lowers each value of `least` to the one in `values`.
#[inline(always)]
fn take_least<S: Simd>(simd: S, least: &mut [f32], values: &[f32]) {
    for (least, values) in least.as_chunks_mut().0.iter_mut().zip(values.as_chunks().0) {
        f32x16::load_array_ref(simd, least)
            .min(f32x16::load_array_ref(simd, values))
            .store_array(least);
    }
}
