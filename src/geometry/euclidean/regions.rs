//! Rows that lie in several groups far apart, as when a column holds -9999 in some.
//!
//! A screen's error grows with a row's distance from the origin, and no one origin is near all such
//! rows. So each group is a *region*, and is screened about an origin of its own. Any division of the
//! rows gives the same labels.

use std::sync::Arc;

use super::search::Labelling;
use super::unbounded::Unbounded;
use super::{Copies, Euclidean, challenge, normalizer_for};
use crate::data::Selection;
use crate::geometry::{CostFunction, RUN, Search};
use crate::kernel::normalizer::Normalizer;
use crate::kernel::{Points, Screen, memory, set_bits};
use crate::{Exec, Result};

const SAMPLE_ROWS: usize = 192;
const MOST_REGIONS: usize = 24;
/// Groups are far apart if their distance is this many times their size, squared.
const APART: f64 = 400.0;
/// A group with fewer rows of the sample gets no region.
const LEAST_SAMPLED: usize = 3;
/// With fewer pairs of a row and a centre, the search for regions would show in the time.
const LEAST_PAIRS: usize = 1 << 17;
const BLOCK_ROWS: usize = 8192;

pub struct Region {
    /// In ascending order.
    rows: Vec<u32>,
    selection: Selection,
    normalizer: Normalizer,
    copies: Arc<Copies>,
}

/// None at all if one origin serves.
pub fn find(space: &Euclidean, exec: &Exec) -> Result<Vec<Region>> {
    let (data, clusters) = (space.data.unweighted(), space.plan.clusters);
    if data.rows() < 8 * SAMPLE_ROWS || clusters < 3 || data.rows() * clusters < LEAST_PAIRS {
        return Ok(Vec::new());
    }
    if !space.kernel.uses(Screen::Regions) {
        return Ok(Vec::new());
    }
    let leaders = leaders(space);
    // A group with one centre leaves a screen nothing to decide.
    if !(2..clusters).contains(&leaders.len()) {
        return Ok(Vec::new());
    }
    let (mut labels, mut members) = (vec![0; data.rows()], vec![Vec::new(); leaders.len()]);
    Unbounded::default().assign(space, &leaders, &mut labels, exec)?;
    (0..).zip(labels).for_each(|(row, label)| members[label as usize].push(row));
    let region = |rows: Vec<u32>| {
        let selection = data.selection(rows.iter().map(|&row| row as usize));
        let normalizer = normalizer_for(&data.selected(&selection)?, space.factors(), space.kernel);
        Ok(Region { rows, selection, normalizer, copies: Arc::default() })
    };
    members.into_iter().filter(|rows| !rows.is_empty()).map(region).collect()
}

/// A row of each far group. Farthest-first traversal covers a sample, and its radius drops at once
/// when every group has been visited.
fn leaders(space: &Euclidean) -> Points {
    // Even steps could miss a group that comes in every third row.
    let place =
        |at: usize| ((at as f64 * 0.618_033_988_75).fract() * space.data.rows() as f64) as usize;
    let sample = space.data.select((0..SAMPLE_ROWS).map(place));
    let (mut nearest, mut costs) = (vec![(f64::INFINITY, 0); SAMPLE_ROWS], vec![0.0; SAMPLE_ROWS]);
    let (mut next, mut radius, mut groups) = (0, 0.0, Vec::new());
    for _ in 0..MOST_REGIONS.min(space.plan.clusters) {
        space.costs_between(&sample[next], sample.as_slice(), &mut costs);
        for (nearest, &cost) in nearest.iter_mut().zip(&costs) {
            *nearest = if cost < nearest.0 { (cost, next) } else { *nearest };
        }
        next = (0..SAMPLE_ROWS).max_by(|&a, &b| nearest[a].0.total_cmp(&nearest[b].0)).unwrap_or(0);
        let before = std::mem::replace(&mut radius, nearest[next].0);
        if radius > 0.0 && before > APART * radius {
            groups = nearest.iter().map(|&(_, leader)| leader).collect();
        }
    }
    groups.sort_unstable();
    let mut leaders = Points::empty(sample.columns());
    let large = groups.chunk_by(|a, b| a == b).filter(|group| group.len() >= LEAST_SAMPLED);
    large.for_each(|group| leaders.push(&sample[group[0]]));
    leaders
}

impl Region {
    fn within<'s>(&'s self, whole: &'s Euclidean) -> Result<Euclidean<'s>> {
        let data = whole.data.selected(&self.selection)?;
        let plain =
            Euclidean::placed_by(self.normalizer.clone(), data, whole.units.clone(), whole.kernel);
        let plan =
            whole.plan.for_part(&data, data.rows() as f64 / whole.data.rows() as f64, whole.kernel);
        Ok(Euclidean { plan, copies: Arc::clone(&self.copies), ..plain })
    }
}

/// [`crate::geometry::Geometry::challenge`], region by region.
pub fn mark(
    space: &Euclidean,
    regions: &[Region],
    candidates: &Points,
    costs: &[f64],
    marks: &mut [u64],
    exec: &Exec,
) -> Result<()> {
    let count = candidates.len();
    marks.fill(0);
    for region in regions {
        let costs = Vec::from_iter(region.rows.iter().map(|&row| costs[row as usize]));
        let mut own = vec![0; costs.len().div_ceil(RUN) * count];
        challenge::mark(&region.within(space)?, candidates, &costs, &mut own, exec)?;
        for (rows, own) in region.rows.chunks(RUN).zip(own.chunks(count)) {
            for (candidate, &mark) in own.iter().enumerate() {
                for row in set_bits(mark).map(|at| rows[at] as usize) {
                    marks[row / RUN * count + candidate] |= 1 << (row % RUN);
                }
            }
        }
    }
    Ok(())
}

/// A search in each region.
pub struct Divided<'g> {
    parts: Vec<Part<'g>>,
    labels: Vec<u32>,
}

struct Part<'g> {
    rows: &'g [u32],
    space: Euclidean<'g>,
    labelling: Labelling,
    labels: Vec<u32>,
}

impl<'g> Divided<'g> {
    pub fn new(whole: &'g Euclidean, regions: &'g [Region], exec: &Exec) -> Result<Self> {
        let part = |region: &'g Region| {
            let (rows, space) = (&region.rows[..], region.within(whole)?);
            let (labelling, labels) = (Labelling::new(&space, exec)?, memory::zeros(rows.len()));
            Ok(Part { rows, space, labelling, labels })
        };
        let parts = regions.iter().map(part).collect::<Result<_>>()?;
        Ok(Self { parts, labels: memory::zeros(whole.data.rows()) })
    }
}

impl Search for Divided<'_> {
    fn assign(&mut self, centers: &Points, exec: &Exec) -> Result<()> {
        for Part { space, labelling, labels, .. } in &mut self.parts {
            labelling.assign(space, centers, labels, exec)?;
        }
        let parts = Vec::from_iter(self.parts.iter().map(|part| (part.rows, &part.labels[..])));
        let (work, blocks) = (15 * self.labels.len(), self.labels.chunks_mut(BLOCK_ROWS));
        exec.map(work, blocks.enumerate(), |(block, labels)| {
            let first = block * BLOCK_ROWS;
            for (rows, own) in &parts {
                let [start, end] = [first, first + labels.len()]
                    .map(|edge| rows.partition_point(|&row| (row as usize) < edge));
                for (&row, &label) in rows[start..end].iter().zip(&own[start..end]) {
                    labels[row as usize - first] = label;
                }
            }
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
