//! The distances between vectors, and one record for each.

use crate::kernel::norm::Norm;
use crate::{Error, Result};

/// A distance between vectors.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Metric {
    /// The root of the summed squared differences.
    #[default]
    Euclidean,
    /// The summed absolute differences.
    Manhattan,
    /// The largest absolute difference.
    Chebyshev,
    /// The p-th root of the summed p-th powers of the absolute differences, for a p >= 1.
    Minkowski(f64),
    /// One minus the cosine of the angle. A row of zeros has none.
    Cosine,
    /// The great-circle distance in kilometres, between rows of latitude and longitude in degrees.
    /// Centres minimise the squared chord, whose sum in km² is the inertia.
    Haversine,
}

/// What a [`Metric`] is, and what supports it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MetricRecord {
    /// Its name, and then its aliases.
    pub names: &'static [&'static str],
    /// The power of a column's difference in the cost, and so of the column's factor in its weight.
    pub degree: f64,
    /// The work of one distance, in that of a Euclidean one.
    pub work: f64,
    /// Whether the user's `p` is part of it.
    pub reads_p: bool,
    /// Whether rows are directions, so that the origin matters and a row of zeros has no distance.
    pub of_directions: bool,
    /// Whether rows are latitudes and longitudes, which cannot be scaled.
    pub of_places: bool,
    /// Whether centres are means of rows. Sparse and narrow rows, chunks and batches need that.
    pub has_means: bool,
    /// Whether the clusters' sizes can be limited.
    pub takes_limits: bool,
    /// Whether each column has its own term and centre, as mixed tables and SQL need.
    pub is_separable: bool,
}

/// The point with the least cost from a cluster's rows.
#[derive(PartialEq)]
enum Center {
    Mean,
    Median,
    Iterated,
}

/// What a row stands for.
#[derive(PartialEq)]
enum Row {
    Point,
    Direction,
    Place,
}

impl Metric {
    /// Every metric. Only Minkowski's reads `p`.
    pub fn all(p: f64) -> [Self; 6] {
        use Metric::*;
        [Euclidean, Manhattan, Minkowski(p), Chebyshev, Cosine, Haversine]
    }

    /// Its record.
    #[inline]
    pub fn record(self) -> MetricRecord {
        use {Center::*, Row::*};
        let (names, degree, center, row, work): (&[_], _, _, _, _) = match self {
            Self::Euclidean => (&["euclidean", "l2"], 2.0, Mean, Point, 1.0),
            Self::Manhattan => (&["manhattan", "cityblock", "l1"], 1.0, Median, Point, 1.0),
            Self::Minkowski(1.0) => (&["minkowski"], 1.0, Median, Point, 25.0),
            Self::Minkowski(2.0) => (&["minkowski"], 2.0, Mean, Point, 25.0),
            Self::Minkowski(p @ 1.0..f64::INFINITY) => (&["minkowski"], p, Iterated, Point, 25.0),
            Self::Minkowski(_) => (&["minkowski"], 1.0, Iterated, Point, 25.0),
            Self::Chebyshev => (&["chebyshev"], 1.0, Iterated, Point, 1.0),
            Self::Cosine => (&["cosine"], 2.0, Mean, Direction, 1.0),
            Self::Haversine => (&["haversine"], 2.0, Mean, Place, 3.0),
        };
        MetricRecord {
            names,
            degree,
            work,
            reads_p: matches!(self, Self::Minkowski(_)),
            of_directions: row == Direction,
            of_places: row == Place,
            has_means: center == Mean && row != Place,
            takes_limits: center != Iterated,
            is_separable: center != Iterated && row == Point,
        }
    }

    /// The metric of this name, if there is one.
    pub fn named(name: &str, p: f64) -> Option<Self> {
        Self::all(p).into_iter().find(|metric| metric.record().names.contains(&name))
    }

    pub(crate) fn require_euclidean(self) -> Result<()> {
        let (name, value, rule) = ("metric", format!("{self:?}"), "the Euclidean metric");
        if self == Self::Euclidean { Ok(()) } else { Err(Error::Parameter { name, value, rule }) }
    }

    /// Refuses all but the Euclidean and cosine metrics. `rule` names those two, and any remedy.
    pub(crate) fn require_means(self, rule: &'static str) -> Result<()> {
        if let Self::Minkowski(_) = self {
            self.norm()?;
        }
        if self.record().has_means { Ok(()) } else { Err(self.refused(rule)) }
    }

    /// `rule` names the metrics that would do.
    pub(crate) fn refused(self, rule: &'static str) -> Error {
        Error::Parameter { name: "metric", value: format!("{self:?}").to_lowercase(), rule }
    }

    /// The norm of the differences; for the cosine, of those between unit rows.
    pub(crate) fn norm(self) -> Result<Norm> {
        match self {
            Self::Euclidean | Self::Cosine | Self::Minkowski(2.0) => Ok(Norm::Two),
            Self::Manhattan | Self::Minkowski(1.0) => Ok(Norm::One),
            Self::Chebyshev | Self::Minkowski(f64::INFINITY) => Ok(Norm::Max),
            Self::Haversine => {
                Err(self.refused("another, or use KMeans, BalancedKMeans or KMedoids"))
            }
            Self::Minkowski(p) if p > 1.0 => Ok(Norm::Power(p)),
            Self::Minkowski(p) => {
                Err(Error::Parameter { name: "p", value: p.to_string(), rule: "a number >= 1" })
            }
        }
    }
}
