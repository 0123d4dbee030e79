//! Mean distances from all pairs, for a distance that offers nothing better.

use super::{Distances, MeanDistances, Partition};
use crate::objects::{Dissimilarity, batch, scratch_bytes};
use crate::{Exec, Result};

impl Distances for &dyn Dissimilarity {
    fn mean_distances(
        &self,
        partition: &Partition,
        rows: &[u32],
        exec: &Exec,
    ) -> Result<Vec<MeanDistances>> {
        exec.require(scratch_bytes(*self, exec))?;
        let (all, size) = (Vec::from_iter(0..partition.rows() as u32), batch(*self));
        let work = self.work(all.len()) + 30 * all.len();
        exec.map_jobs(&vec![work; rows.len()], |at, exec| {
            let (row, mut distances) = (rows[at] as usize, vec![0.0; all.len()]);
            let pieces = all.chunks(size).zip(distances.chunks_mut(size));
            exec.map_polling(work, pieces, |(to, out), poll| self.polled_from(row, to, out, poll))?
                .into_iter()
                .collect::<Result<()>>()?;
            distances[row] = 0.0;
            let means = (0..partition.clusters()).map(|cluster| {
                let members = partition.members(cluster);
                members.iter().map(|&other| distances[other as usize]).sum::<f64>()
                    / members.len() as f64
            });
            Ok(MeanDistances::among(means, partition.cluster_of(row)))
        })
    }
}
