//! Rows grouped by label.

use crate::exec::table_bytes;
use crate::{Error, Exec, Result};

/// The rows of each cluster. Labels that no row has are left out, and the rest keep their order.
#[derive(Debug, Clone)]
pub struct Partition {
    clusters: Vec<u32>,
    /// The rows, cluster by cluster, and where each cluster's begin.
    members: Vec<u32>,
    starts: Vec<usize>,
}

impl Partition {
    /// Groups `rows` rows by their labels, which must be below `rows` and not all equal.
    pub fn new(labels: &[u32], rows: usize, exec: &Exec) -> Result<Self> {
        if labels.len() != rows {
            let (name, unit, found) = ("labels", "row", labels.len());
            return Err(Error::EntryCount { name, unit, found, expected: rows });
        }
        let largest = labels.iter().copied().max().unwrap_or(0) as usize;
        if largest >= rows {
            let (name, value) = ("labels.max()", largest.to_string());
            return Err(Error::Parameter { name, value, rule: "labels below the number of rows" });
        }
        exec.require(table_bytes(rows, 1, 8) + table_bytes(largest, 1, 48))?;
        let mut sizes = vec![0; largest + 1];
        labels.iter().for_each(|&label| sizes[label as usize] += 1);
        let (mut starts, mut renamed) = (vec![0], Vec::new());
        for size in sizes {
            renamed.push(starts.len() as u32 - 1);
            if size > 0 {
                starts.push(starts[starts.len() - 1] + size);
            }
        }
        if starts.len() < 3 {
            return Err(Error::OneCluster);
        }
        let clusters = Vec::from_iter(labels.iter().map(|&label| renamed[label as usize]));
        let (mut members, mut next) = (vec![0; rows], starts.clone());
        for (row, &cluster) in (0..).zip(&clusters) {
            members[next[cluster as usize]] = row;
            next[cluster as usize] += 1;
        }
        Ok(Self { clusters, members, starts })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.clusters.len()
    }

    /// The number of clusters.
    pub fn clusters(&self) -> usize {
        self.starts.len() - 1
    }

    /// A row's cluster.
    #[inline(always)]
    pub fn cluster_of(&self, row: usize) -> usize {
        self.clusters[row] as usize
    }

    /// A cluster's rows, in ascending order.
    #[inline(always)]
    pub fn members(&self, cluster: usize) -> &[u32] {
        &self.members[self.starts[cluster]..self.starts[cluster + 1]]
    }

    /// Every cluster's rows, in pieces of at most `size`.
    pub(super) fn pieces(&self, size: usize) -> Vec<(usize, &[u32])> {
        let of = |cluster| self.members(cluster).chunks(size).map(move |rows| (cluster, rows));
        (0..self.clusters()).flat_map(of).collect()
    }
}
