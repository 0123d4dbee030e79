//! Exact, vectorised, threaded k-means.
//!
//! A row's label is its nearest centre as float64 direct differences judge it, and the same data
//! and seed give the same bits at any thread count, on any kernel path.
//!
//! | To | Use |
//! | --- | --- |
//! | Cluster rows of numbers | [`KMeans`] under any [`Metric`], [`MiniBatch`], [`Fuzzy`], [`Mahalanobis`] |
//! | Cluster texts, series, nodes or a matrix | [`medoids`], over a distance from [`objects`] |
//! | Cluster a table with categories and gaps | [`mixed`] |
//! | Label other rows | [`Model`] |
//! | Judge a clustering | [`validity`] |
//! | Set threads, watch progress or cancel | [`Exec`] |
//!
//! ```
//! use centroidal::{Dataset, Exec, KMeans};
//! use ndarray::array;
//!
//! let x = array![[0.0, 0.0], [0.0, 1.0], [9.0, 0.0], [9.0, 1.0]];
//! let exec = Exec::default();
//! let data = Dataset::new(x.view())?;
//! let fit = KMeans::new(2).fit(&data, &exec)?;
//! assert_eq!(fit.inertia, 1.0);
//! assert_eq!(fit.model.predict(&data, &exec)?, fit.labels);
//! # Ok::<(), centroidal::Error>(())
//! ```
//!
//! Unoptimised, the kernels are very slow and need 4 MB of stack. Give this crate an `opt-level` of
//! 1 or more in `[profile.dev.package.centroidal]`.

mod data;
mod error;
mod exec;
mod fuzzy;
mod geometry;
mod kernel;
mod kmeans;
mod mahalanobis;
pub mod medoids;
mod metric;
pub mod mixed;
pub mod objects;
mod points;
mod room;
mod rounds;
mod seeding;
mod summary;
mod units;
pub mod validity;

pub use data::{Dataset, Element};
pub use error::{Error, Result};
pub use exec::{Exec, Observer, Poll, Progress};
pub use fuzzy::{Fuzzy, FuzzyFit, FuzzyModel};
pub use geometry::Algorithm;
pub use kernel::Kernel;
pub use kmeans::{Fit, History, KMeans, MiniBatch, Model, Tally, predict_few};
pub use mahalanobis::{Distance, Ellipsoids, Mahalanobis, MahalanobisFit};
pub use metric::Metric;
pub use seeding::Init;

#[cfg(test)]
mod tests;
