//! Initialisation, shared by every method. Rows of weight 0 draw no random numbers and are never
//! chosen, so the centres are those that the data would give without them.

mod coverage;
mod random;
mod spread;

use std::str::FromStr;

use ndarray::Array2;
use rand_xoshiro::Xoshiro256PlusPlus;

pub use self::spread::{Coverage, draw_by_mass, greedy, greedy_on};
use super::cells;
use crate::geometry::Geometry;
use crate::kernel::Points;
use crate::{Error, Exec, Result};

/// A named generator, so that a seed means the same on every platform.
pub type Generator = Xoshiro256PlusPlus;

/// How the initial centres are chosen.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Init {
    /// The tree where it applies, from 200 clusters on or before a search in cells, and otherwise
    /// k-means++.
    #[default]
    Auto,
    /// Greedy k-means++ (Arthur and Vassilvitskii, 2007): each centre is the best of 2 + ln k
    /// rows, drawn in proportion to their weighted cost.
    KMeansPlusPlus,
    /// A few clusters, each divided again and again into its share of the centres. It needs dense
    /// rows, and the Euclidean or cosine metric.
    Tree,
    /// Distinct rows, drawn in proportion to their weight.
    Random,
    /// The centres of a random partition.
    RandomPartition,
    /// A random row, then again and again the row farthest from all chosen so far.
    Farthest,
    /// Known centres, one to a row.
    Centers(Array2<f64>),
}

impl FromStr for Init {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "auto" => Ok(Self::Auto),
            "tree" => Ok(Self::Tree),
            "k-means++" => Ok(Self::KMeansPlusPlus),
            "random" => Ok(Self::Random),
            "random-partition" => Ok(Self::RandomPartition),
            "farthest" => Ok(Self::Farthest),
            _ => Err(Error::Parameter {
                name: "init",
                value: format!("'{name}'"),
                rule: "'auto', 'k-means++', 'tree', 'random', 'random-partition', 'farthest' or \
                       known centres",
            }),
        }
    }
}

impl Init {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Auto | Self::KMeansPlusPlus => "k-means++",
            Self::Tree => "tree",
            Self::Random => "random",
            Self::RandomPartition => "random-partition",
            Self::Farthest => "farthest",
            Self::Centers(_) => "given",
        }
    }

    /// `Auto` is k-means++ here; a [`crate::KMeans`] fit's plan may choose the tree instead.
    pub(crate) fn centers(
        &self,
        geometry: &impl Geometry,
        clusters: usize,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Points> {
        match self {
            Self::Tree => {
                let found =
                    cells::tree::grow(cells::space_of(geometry)?, clusters, generator, exec)?;
                Ok(cells::centers_of(&found, clusters))
            }
            Self::Auto | Self::KMeansPlusPlus => {
                Ok(geometry.data().select(greedy(geometry, clusters, None, generator, exec)?))
            }
            Self::Farthest => {
                Ok(geometry.data().select(spread::farthest(geometry, clusters, generator, exec)?))
            }
            Self::Random => random::distinct_rows(geometry.data(), clusters, generator, exec),
            Self::RandomPartition => random::partition(geometry, clusters, generator, exec),
            Self::Centers(centers) => Ok(centers.into()),
        }
    }
}

#[cfg(test)]
mod tests;
