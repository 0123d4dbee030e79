//! The scores that compare the spread within clusters with the distances between their means.

use super::Partition;
use super::means::Means;
use crate::exec::{cost_work, ranges};
use crate::kernel::norm::Norm;
use crate::objects::Vectors;
use crate::{Exec, Result};

impl Vectors<'_> {
    /// The variance between clusters over that within them, each per degree of freedom (Caliński
    /// and Harabasz, 1974). Higher is better. As in scikit-learn, it is 1 if no cluster has any
    /// spread.
    pub fn calinski_harabasz(&self, partition: &Partition, exec: &Exec) -> Result<f64> {
        Ok(self.variance_ratio(partition, &Means::new(self, self.norm, partition, exec)?))
    }

    /// That, and the mean over clusters of the worst ratio of two radii to the distance between
    /// their means (Davies and Bouldin, 1979), of which lower is better. Means that coincide are
    /// not compared.
    pub fn both_scores(&self, partition: &Partition, exec: &Exec) -> Result<(f64, f64)> {
        let means = Means::new(self, self.norm, partition, exec)?;
        Ok((self.variance_ratio(partition, &means), self.worst_ratios(&means, exec)?))
    }

    fn variance_ratio(&self, partition: &Partition, means: &Means) -> f64 {
        let (rows, clusters) = (partition.rows() as f64, partition.clusters());
        let share = |cluster| partition.members(cluster).len() as f64 / rows;
        // Every mean is taken relative to that of the largest cluster.
        let largest = (0..clusters).max_by_key(|&cluster| partition.members(cluster).len());
        let (base, mut offset) = (largest.unwrap_or(0), vec![0.0; self.data().columns()]);
        let mut middle = offset.clone();
        for cluster in 0..clusters {
            means.difference(cluster, base, &mut offset);
            middle.iter_mut().zip(&offset).for_each(|(sum, part)| *sum += share(cluster) * part);
        }
        let (mut between, mut within) = (0.0, 0.0);
        for cluster in 0..clusters {
            means.difference(cluster, base, &mut offset);
            between += share(cluster) * self.distance(self.norm, &offset, &middle).powi(2);
            within += share(cluster) * means.spreads[cluster].variance;
        }
        let freedom = (rows - clusters as f64) / (clusters - 1) as f64;
        if within > 0.0 { between / within * freedom } else { 1.0 }
    }

    fn worst_ratios(&self, means: &Means, exec: &Exec) -> Result<f64> {
        let clusters = means.spreads.len();
        let work = clusters * clusters * 4 * cost_work(self.data().columns());
        let worst = exec.map(
            work,
            ranges(clusters, ((1 << 26) / (work / clusters)).clamp(1, 16)),
            |block| {
                let ratios = |one: usize| {
                    let separations = self.separations(self.norm, means, one).zip(&means.spreads);
                    let apart = separations.filter(|&(separation, _)| separation > 0.0);
                    apart.map(move |(separation, other)| {
                        (means.spreads[one].mean + other.mean) / separation
                    })
                };
                block.map(|one| ratios(one).fold(0.0, f64::max)).sum::<f64>()
            },
        )?;
        Ok(worst.iter().sum::<f64>() / clusters as f64)
    }

    /// The distances from one mean to each.
    pub(super) fn separations(
        &self,
        norm: Norm,
        means: &Means,
        one: usize,
    ) -> impl Iterator<Item = f64> {
        let zero = vec![0.0; self.data().columns()];
        let mut difference = zero.clone();
        (0..means.spreads.len()).map(move |other| {
            means.difference(one, other, &mut difference);
            self.distance(norm, &difference, &zero)
        })
    }
}
