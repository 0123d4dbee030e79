//! Centres as 16-bit panels, sorted into groups that can share a bound.

use std::ops::Range;

use super::Euclidean;
use crate::exec::cost_work;
use crate::kernel::coarse::CoarsePanel;
use crate::kernel::codes::axis::{Axis, Band, Profile};
use crate::kernel::codes::{Codes, ErrorBound, Panel};
use crate::kernel::{LANES, Points, Row, Screen, simd};
use crate::{Exec, Result};

pub struct Grouping {
    centers: Points,
    codes: Codes,
    panels: Vec<Panel>,
    /// The same panels in 8 bits, or none.
    coarse: Vec<CoarsePanel>,
    /// Panels to a group.
    span: usize,
    groups: Vec<u32>,
    /// The largest drift in each group at the last move.
    drifts: Vec<f32>,
    axial: Option<Axial>,
}

/// Where the centres lie about their main axis.
pub struct Axial {
    pub axis: Axis,
    pub profiles: Vec<Profile>,
    /// One for each group.
    pub bands: Vec<Band>,
}

impl Grouping {
    pub fn new(
        space: &Euclidean,
        centers: &Points,
        row_norm: f32,
        max_groups: usize,
        exec: &Exec,
    ) -> Result<Self> {
        let (count, columns) = (centers.len(), centers.columns());
        let codes = encoded(space, centers, row_norm, exec)?;
        let mut ids: Vec<u32> = (0..count as u32).collect();
        let several = count > LANES && max_groups > 1 && space.kernel.uses(Screen::Axis);
        let axis =
            several.then(|| simd!(space.kernel, simd => Axis::of(simd, &codes, count, columns)));
        let axis = axis.flatten();
        simd!(space.kernel, simd => match &axis {
            None => bisect(&mut ids, |a, b| codes.distance(simd, a, b)),
            // Centres with like profiles make narrow bands.
            Some(axis) => {
                let profiles = Vec::from_iter((0..count).map(|at| axis.profile(simd, &codes, at)));
                bisect(&mut ids, |a, b| {
                    let ([a0, a1], [b0, b1]) = (profiles[a as usize], profiles[b as usize]);
                    (a0 - b0).powi(2) + (a1 - b1).powi(2) + 0.2 * codes.distance(simd, a, b)
                });
            }
        });
        let work = count * cost_work(columns);
        let panels = exec.map(work, ids.chunks(LANES), |ids| Panel::new(&codes, ids, columns))?;
        let span = panels.len().div_ceil(max_groups);
        let mut places = vec![0; count];
        (0..).zip(ids).for_each(|(place, id)| places[id as usize] = place);
        let groups = places.iter().map(|place| place / (span * LANES) as u32).collect();
        let drifts = vec![0.0; panels.len().div_ceil(span)];
        let axial = axis.map(|axis| Axial { axis, profiles: Vec::new(), bands: Vec::new() });
        let (centers, coarse) = (centers.clone(), Vec::new());
        let mut grouping = Self { centers, codes, panels, coarse, span, groups, drifts, axial };
        grouping.update_bands(space);
        Ok(grouping)
    }

    /// Updates the centres' profiles and their groups' bands.
    fn update_bands(&mut self, space: &Euclidean) {
        let Some(Axial { axis, profiles, bands }) = &mut self.axial else { return };
        profiles.clear();
        *bands = vec![Band::EMPTY; self.drifts.len()];
        simd!(space.kernel, simd => {
            for (center, &group) in self.groups.iter().enumerate() {
                profiles.push(axis.profile(simd, &self.codes, center));
                axis.cover(&mut bands[group as usize], &self.codes, center, profiles[center]);
            }
        });
    }

    /// Starts keeping the panels in 8 bits too.
    pub fn keep_coarse(&mut self, exec: &Exec) -> Result<()> {
        if self.coarse.is_empty() {
            self.coarse.resize_with(self.panels.len(), || CoarsePanel::new(self.centers.columns()));
            self.repack(|_| true, exec)?;
        }
        Ok(())
    }

    /// Takes the codes of the centres that have changed into their panels.
    fn repack(&mut self, has_changed: impl Fn(usize) -> bool + Sync, exec: &Exec) -> Result<()> {
        let (codes, count, kernel) = (&self.codes, self.centers.len(), exec.kernel());
        let changed = (0..count).filter(|&center| has_changed(center)).count();
        let mut coarse = self.coarse.iter_mut();
        let panels = self.panels.iter_mut().map(|panel| (panel, coarse.next()));
        exec.map(
            2 * changed * cost_work(self.centers.columns()),
            panels,
            |(panel, mut coarse)| {
                simd!(kernel, simd => for (lane, id) in (0..).zip(*panel.ids()) {
                    if (id as usize) < count && has_changed(id as usize) {
                        panel.set(lane, codes, id);
                        if let Some(coarse) = &mut coarse {
                            coarse.set(simd, lane, panel, codes);
                        }
                    }
                });
            },
        )?;
        Ok(())
    }

    /// Moves the centres, and returns how far each drifted. `row_norm` is a typical row's, squared.
    pub fn follow(
        &mut self,
        space: &Euclidean,
        centers: &Points,
        row_norm: f32,
        exec: &Exec,
    ) -> Result<Vec<f32>> {
        let runs = self.centers.runs_mut(LANES).zip(self.codes.writers(LANES)).enumerate();
        let work = 2 * centers.len() * cost_work(centers.columns());
        let drifts = exec.map(work, runs, |(run, (befores, mut writer))| {
            let mut drifts = [0.0; LANES];
            simd!(space.kernel, simd => for (at, before) in befores.chunks_mut(centers.columns()).enumerate() {
                let after = &centers[run * LANES + at];
                drifts[at] = space.drift(before, after);
                if drifts[at] > 0.0 {
                    writer.write(simd, &space.normalizer, at, Row::of(after));
                }
                before.copy_from_slice(after);
            });
            drifts
        })?;
        let drifts = drifts.as_flattened()[..centers.len()].to_vec();
        let error = error_bound(&self.codes, centers, row_norm);
        let retuned = std::mem::replace(&mut self.codes.error, error) != error;
        self.repack(|center| retuned || drifts[center] > 0.0, exec)?;
        self.drifts.fill(0.0);
        for (&group, &drift) in self.groups.iter().zip(&drifts) {
            self.drifts[group as usize] = drift.max(self.drifts[group as usize]);
        }
        self.update_bands(space);
        Ok(drifts)
    }

    pub fn centers(&self) -> &Points {
        &self.centers
    }

    pub fn codes(&self) -> &Codes {
        &self.codes
    }

    pub fn drifts(&self) -> &[f32] {
        &self.drifts
    }

    pub fn axial(&self) -> Option<&Axial> {
        self.axial.as_ref()
    }

    /// The numbers that a row keeps: its upper bound, any profile, and a bound for each group.
    pub fn values_per_row(&self) -> usize {
        1 + 2 * usize::from(self.axial.is_some()) + self.groups()
    }

    pub fn groups(&self) -> usize {
        self.drifts.len()
    }

    #[inline(always)]
    pub fn group_of(&self, center: u32) -> usize {
        self.groups[center as usize] as usize
    }

    #[inline(always)]
    pub fn panels_of(&self, group: usize) -> Range<usize> {
        group * self.span..self.panels.len().min((group + 1) * self.span)
    }

    pub fn panels(&self) -> &[Panel] {
        &self.panels
    }

    pub fn coarse_panels(&self) -> &[CoarsePanel] {
        &self.coarse
    }
}

fn error_bound(codes: &Codes, centers: &Points, row_norm: f32) -> ErrorBound {
    ErrorBound::new(centers.columns(), (codes.typical_norm(centers.len()) / row_norm).sqrt())
}

/// The codes of centres, for rows whose typical squared norm is `row_norm`.
pub fn encoded(space: &Euclidean, centers: &Points, row_norm: f32, exec: &Exec) -> Result<Codes> {
    let mut codes = space.center_codes(centers, exec)?;
    codes.error = error_bound(&codes, centers, row_norm);
    Ok(codes)
}

/// Halves the centres across the line between two far-apart ones, until each part fills a panel.
fn bisect(ids: &mut [u32], distance: impl Fn(u32, u32) -> f32 + Copy) {
    if ids.len() <= LANES {
        return;
    }
    let farthest = |from: u32| {
        let distances = ids.iter().map(|&id| (distance(from, id), id));
        distances.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(from, |(_, id)| id)
    };
    let one_end = farthest(ids[0]);
    let other_end = farthest(one_end);
    let mut keyed =
        Vec::from_iter(ids.iter().map(|&id| (distance(one_end, id) - distance(other_end, id), id)));
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    ids.iter_mut().zip(keyed).for_each(|(slot, (_, id))| *slot = id);
    let (low, high) = ids.split_at_mut((ids.len() / 2).next_multiple_of(LANES));
    bisect(low, distance);
    bisect(high, distance);
}
