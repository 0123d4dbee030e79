//! The clustering methods, one to a folder.

pub mod balanced;
pub mod bisecting;
pub mod fuzzy;
pub mod kmeans;
pub mod mahalanobis;
pub mod medoids;
pub mod minibatch;
pub mod mixed;
mod numbering;
