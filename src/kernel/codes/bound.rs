//! The error bound of the 16-bit screen.
//!
//! With d columns, rounding turns a point by an angle of at most √d / 64000, and s is chosen to
//! keep its norm. So the stored point lies within ε|z| of z, for ε = 1.1 √d / 64000; the surplus
//! covers float32 rounding. The squared distance E² between two stored points is estimated as
//! v = |z|² + |c|² - 2 z·c from exact integers in a few float32 operations, which costs at most
//! 16u(|z|² + |c|²). There are two ways from there to the true distance D.
//!
//! By the triangle inequality, |E - D| <= ε(|z| + |c|) <= 2ε|z| + εD. As |c| <= |z| + D,
//!
//! √(v - 48u|z|²)(1 - 2ε) - 2ε|z| <= D <= (√(v + 48u|z|²) + 2ε|z|)(1 + 2ε).
//!
//! That suits rows near their centres. With many columns, centres lie much nearer the origin than
//! rows do, and it is better to use that only the product is in error. The norms are good to
//! η = (d/16 + 32)u, so for any λ,
//!
//! |v - D²| <= 4ε|z||c| + η(|z|² + |c|²) <= (2ελ + η)|z|² + (2ε/λ + η)|c|².
//!
//! The last term is then taken off each centre's norm beforehand, and put back twice for an upper
//! bound. A "floor" below is v less that term.

use super::{LENGTH, SHORTEST, Scale};
use crate::kernel::normalizer::UNCLAMPED;
use crate::kernel::{LANES, ROUNDOFF};

/// Covers the error of vectors under [`SHORTEST`] in a product.
const TINY: f32 = 8.0 * SHORTEST * SHORTEST;

/// Bounds on a true distance, from the floor of its square and the scale of the row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ErrorBound {
    /// The errors of a squared distance, as shares of the row's and the centre's squared norms.
    row_share: f32,
    pub(super) center_share: f32,
    /// The error of a distance, as a share of itself and of the row's norm.
    pub(super) relative: f32,
}

impl ErrorBound {
    /// The better bound for centres whose norms are about `ratio` times those of the rows.
    pub fn new(columns: usize, ratio: f32) -> Self {
        let triangle = Self::by_triangle(columns);
        if !(0.0..0.6).contains(&ratio) {
            return triangle;
        }
        // A power of two, so that the bound seldom changes between iterations.
        let lambda = ratio.log2().round().max(-6.0).exp2();
        let eta = (columns / LANES + 32) as f32 * ROUNDOFF;
        Self {
            row_share: triangle.relative * lambda + eta,
            center_share: triangle.relative / lambda + eta,
            relative: 4.0 * ROUNDOFF,
        }
    }

    pub(super) fn by_triangle(columns: usize) -> Self {
        let relative = 1.1 * (columns as f32).sqrt() / LENGTH;
        Self { row_share: 48.0 * ROUNDOFF, center_share: 0.0, relative }
    }

    #[inline(always)]
    pub fn lower(self, floor: f32, row: Scale) -> f32 {
        let squared = floor - self.slack(row);
        let squared = if squared > 0.0 { squared } else { 0.0 };
        squared.sqrt() * (1.0 - self.relative) - self.rounding_radius(row)
    }

    /// `raised` comes from [`super::Codes::raised`].
    #[inline(always)]
    pub fn upper(self, raised: f32, row: Scale) -> f32 {
        let distance = (raised + self.slack(row)).abs().sqrt() + self.rounding_radius(row);
        if raised + row.norm < UNCLAMPED { distance * (1.0 + self.relative) } else { f32::INFINITY }
    }

    /// The largest floor that a centre within `distance` of the row can have.
    #[inline(always)]
    pub fn ceiling(self, distance: f32, row: Scale) -> f32 {
        let stored = distance * (1.0 + self.relative) + self.rounding_radius(row);
        (stored * stored + self.slack(row)).min(f32::MAX)
    }

    #[inline(always)]
    fn slack(self, row: Scale) -> f32 {
        self.row_share * row.norm + TINY
    }

    #[inline(always)]
    fn rounding_radius(self, row: Scale) -> f32 {
        self.relative * LENGTH * row.step
    }
}
