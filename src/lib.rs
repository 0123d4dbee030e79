//! Exact, vectorised, threaded k-means.
//!
//! A row's label is its nearest centre as float64 direct differences judge it, and the same data
//! and seed give the same bits at any thread count, on any kernel path.
//!
//! | To | Use |
//! | --- | --- |
//! | Cluster rows of numbers | [`KMeans`] under any [`Metric`], [`MiniBatch`], [`Bisecting`], [`Fuzzy`], [`Mahalanobis`] |
//! | Limit the clusters' sizes or loads | [`Balanced`] |
//! | Cluster texts, series, nodes or a matrix | [`medoids`], over a distance from [`objects`] |
//! | Cluster a table with categories and missing values | [`mixed`] |
//! | Make columns comparable | [`Scale`] |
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
mod fit;
mod geometry;
mod kernel;
mod methods;
pub mod objects;
pub mod validity;

pub use data::places::{direction_of, place_of};
pub use data::{
    ColumnMoments, Dataset, DenseElement, Element, Scale, Scaling, Subset, quartile_ranks,
    ranked_quartiles, weight_of_one_copy,
};
pub use error::{Error, Result};
pub use exec::{Exec, Observer, Poll, Progress};
pub use fit::chunked::{ChunkResult, ChunkTask, Chunks};
pub use fit::seeding::Init;
pub use geometry::{Algorithm, Metric, MetricRecord};
pub use kernel::Kernel;
pub use methods::balanced::{Balanced, BalancedFit, Limit, Prices};
pub use methods::bisecting::{Bisecting, Starter};
pub use methods::fuzzy::{Fuzzy, FuzzyFit, FuzzyModel};
pub use methods::kmeans::{
    Fit, KMeans, Model, Neighbours, kmeans_plusplus, natural_breaks, predict_direct,
};
pub use methods::mahalanobis::{Distance, Ellipsoids, Mahalanobis, MahalanobisFit};
pub use methods::minibatch::{History, MiniBatch};
pub use methods::{medoids, mixed};
