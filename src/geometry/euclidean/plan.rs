//! Which accelerations suit a shape, and fit in memory.

use super::tree::Tree;
use crate::geometry::Allowance;
use crate::kernel::codes::Codes;
use crate::kernel::panel_cache::PanelCache;
use crate::kernel::{LANES, Screen, boxes, coarse, normalizer, simd};
use crate::{Algorithm, Dataset, Kernel};

/// Bounds and narrow copies may always take this much, which leaves room for scratch under 64 MB.
const MIN_BUDGET: usize = 60_000_000;
/// Beyond that, they and these bytes for labels and the like must not exceed the input's size.
const BASE_BYTES_PER_ROW: usize = 12;
/// With fewer products in a row, quantising to 8 bits cannot pay.
const COARSE_PRODUCTS: usize = 1 << 15;
/// Nor can it with fewer rows to a centre.
const COARSE_ROWS: usize = 4;
/// With this many centres, a fit often ends before bounds have repaid their cost and memory.
const MANY_CLUSTERS: usize = 1000;
/// Such a fit labels the rows this many times before it keeps bounds.
const UNBOUNDED_LABELLINGS: usize = 4;
/// The bound of a group of over this many centres holds only once they have nearly stopped.
const LARGE_GROUP: usize = 256;
/// Such groups wait for this many labellings.
const LARGE_GROUP_LABELLINGS: usize = 32;
/// Fewer centres leave a panel too empty. With this many columns for each, they are taken singly.
const FEW_CENTERS: usize = 12;
const COLUMNS_PER_FEW_CENTER: usize = 96;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bounds {
    None,
    Hamerly,
    /// The same bound, over the codes of long rows.
    FewCenters,
    /// At most this many groups.
    Groups(usize),
}

#[derive(Debug, Clone, Copy)]
pub struct Plan {
    /// Try a tree first, with placed copies of this many rows.
    pub tree: Option<usize>,
    pub bounds: Bounds,
    /// Whether the rows may be kept as 16-bit panels.
    pub cached: bool,
    /// Whether group bounds may try the 8-bit screen.
    pub coarse: bool,
    /// Whether group bounds code each block of rows anew, for want of room for all the codes.
    pub recodes: bool,
    /// How many labellings keep no bounds at first.
    pub unbounded: usize,
    pub clusters: usize,
    allowance: Allowance,
}

impl Plan {
    pub const PLAIN: Self = Self {
        tree: None,
        bounds: Bounds::None,
        cached: false,
        coarse: false,
        recodes: false,
        unbounded: 0,
        clusters: 1,
        allowance: Allowance { algorithm: Algorithm::Lloyd, bytes: 0.0, is_lean: false },
    };

    pub fn new(data: &Dataset, clusters: usize, allowance: Allowance, kernel: Kernel) -> Self {
        let (rows, columns, algorithm) = (data.rows(), data.columns(), allowance.algorithm);
        if algorithm == Algorithm::Lloyd {
            return Self::PLAIN;
        }
        let (usual, free) = (budget(data, 1.0), (allowance.bytes / rows as f64) as usize);
        let mut spare = usual.min(free);

        // Group bounds cost several hundred instructions a row, which only many centres repay.
        // Beside them, a row keeps an upper bound and a profile.
        let groups_beside = |bytes: usize| (spare.saturating_sub(bytes) / 4).saturating_sub(3);
        let beside_codes = groups_beside(Codes::bytes_per_point(columns));
        let recodes = beside_codes == 0 && (data.values().is_narrow() || free < usual);
        let max_groups = if recodes { groups_beside(0) } else { beside_codes };
        let unbounded = match clusters {
            _ if clusters < MANY_CLUSTERS || algorithm == Algorithm::Elkan => 0,
            _ if clusters > LARGE_GROUP * max_groups.max(8) => LARGE_GROUP_LABELLINGS,
            _ => UNBOUNDED_LABELLINGS,
        };
        let many = clusters >= FEW_CENTERS && (clusters * columns >= 3072 || columns >= 128);
        if many
            && kernel.uses(Screen::Groups)
            && max_groups > 0
            && (boxes::MAX_COLUMNS + 1..=normalizer::MAX_COLUMNS).contains(&columns)
        {
            let coarse = kernel.uses(Screen::Coarse)
                && coarse::COLUMNS.contains(&columns)
                && clusters > 2 * LANES
                && clusters * columns >= COARSE_PRODUCTS
                && rows >= COARSE_ROWS * clusters;
            let bounds = Bounds::Groups(max_groups);
            return Self { bounds, coarse, recodes, unbounded, clusters, allowance, ..Self::PLAIN };
        }

        if columns >= COLUMNS_PER_FEW_CENTER * clusters.max(2)
            && clusters < FEW_CENTERS
            && kernel.uses(Screen::FewCenters)
            && columns <= normalizer::MAX_COLUMNS
            && Codes::bytes_per_point(columns) + 4 <= spare
        {
            return Self { bounds: Bounds::FewCenters, clusters, allowance, ..Self::PLAIN };
        }

        // Boxes prune once there are several centres along each column.
        let boxed = algorithm == Algorithm::Auto
            && kernel.uses(Screen::Boxes)
            && columns <= boxes::MAX_COLUMNS
            && clusters >= (4 << columns).max(16)
            && rows >= 1024;
        let (needed, copy) = Tree::bytes_per_row(columns);
        let tree = boxed.then(|| rows * spare.saturating_sub(needed) / copy);
        if boxed {
            spare = spare.saturating_sub(needed + copy);
        }
        Self {
            tree,
            bounds: Bounds::Hamerly,
            cached: kernel.uses(Screen::PanelCache) && PanelCache::bytes_per_row(columns) <= spare,
            coarse: false,
            recodes: false,
            unbounded: if boxed { 0 } else { unbounded },
            clusters,
            allowance,
        }
    }

    /// The plan for the same clustering of other rows.
    pub fn for_rows(&self, data: &Dataset, kernel: Kernel) -> Self {
        Self::new(data, self.clusters, self.allowance, kernel)
    }

    /// The plan for this share of the rows, which gets as much of the memory.
    pub fn for_part(&self, data: &Dataset, share: f64, kernel: Kernel) -> Self {
        let bytes =
            (share * self.allowance.bytes).min(budget(data, share) as f64 * data.rows() as f64);
        Self::new(data, self.clusters, Allowance { bytes, ..self.allowance }, kernel)
    }

    /// Whether group bounds try the 8-bit screen, which pays only with some instructions.
    pub fn uses_coarse(&self, kernel: Kernel) -> bool {
        self.coarse && simd!(kernel, simd => coarse::pays(simd))
    }

    /// Whether the rows will be kept as 16-bit codes in any case.
    pub fn coded(&self) -> bool {
        matches!(self.bounds, Bounds::Groups(_) | Bounds::FewCenters) && !self.recodes
    }
}

/// The bytes for each row, if these are the given share of all rows.
fn budget(data: &Dataset, share: f64) -> usize {
    let of_input = (data.row_bytes() * 7 / 8).saturating_sub(BASE_BYTES_PER_ROW);
    of_input.max((share * MIN_BUDGET as f64) as usize / data.rows())
}
