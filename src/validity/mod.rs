//! How good a partition is: the silhouette, two scores from the clusters' means, and a test of
//! whether there are clusters at all.

mod dissimilarity;
mod inverted;
mod means;
mod normed;
mod partition;
mod scores;
mod silhouette;
mod space;
mod structure;

pub use partition::Partition;
pub use silhouette::{Distances, MeanDistances, Sample, Silhouette};
pub use space::Space;

#[cfg(test)]
mod tests;
