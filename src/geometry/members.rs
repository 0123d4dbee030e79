//! The live rows of each cluster, kept in step with labels that change.

use crate::{Dataset, Exec, Result};

const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub struct Members {
    labels: Vec<u32>,
    stripes: Vec<Stripe>,
    stripe_rows: usize,
    /// For each cluster, the rows that entered or left it at the last change.
    churn: Vec<usize>,
}

/// Consecutive rows, sorted by cluster.
#[derive(Clone, Default)]
struct Stripe {
    rows: Vec<u32>,
    ends: Vec<u32>,
}

impl Members {
    pub fn new(rows: usize) -> Self {
        Self { labels: vec![NONE; rows], stripes: Vec::new(), stripe_rows: 0, churn: Vec::new() }
    }

    /// Returns how many live rows moved.
    pub fn adopt(
        &mut self,
        data: &Dataset,
        labels: &[u32],
        clusters: usize,
        exec: &Exec,
    ) -> Result<usize> {
        if self.stripes.is_empty() {
            self.stripe_rows = (32 * clusters).max(8192);
            self.stripes = vec![Stripe::default(); labels.len().div_ceil(self.stripe_rows)];
        }
        let (size, clusters) = (self.stripe_rows, clusters.max(self.churn.len()));
        let stripes = self.stripes.iter_mut().zip(self.labels.chunks_mut(size)).enumerate();
        let changes = exec.map(labels.len() * 100, stripes, |(index, (stripe, old))| {
            let (first, mut churn, mut moved) = (index * size, vec![0; clusters], 0);
            for ((row, old), &new) in (first..).zip(old.iter_mut()).zip(&labels[first..]) {
                if *old != new && data.weight(row) > 0.0 {
                    churn[new as usize] += 1;
                    churn.get_mut(*old as usize).into_iter().for_each(|count| *count += 1);
                    (*old, moved) = (new, moved + 1);
                }
            }
            if moved > 0 {
                stripe.sort(first, old, clusters);
            }
            (moved, churn)
        })?;
        self.churn =
            (0..clusters).map(|at| changes.iter().map(|(_, churn)| churn[at]).sum()).collect();
        Ok(changes.iter().map(|(moved, _)| moved).sum())
    }

    /// Each live row's cluster.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// One for every cluster that there has been.
    pub fn churn(&self) -> &[usize] {
        &self.churn
    }

    pub fn size(&self, cluster: usize) -> usize {
        self.stripes.iter().map(|stripe| stripe.of(cluster).len()).sum()
    }

    /// In ascending order.
    pub fn of(&self, cluster: usize) -> Vec<u32> {
        Vec::from_iter(self.stripes.iter().map(|stripe| stripe.of(cluster))).concat()
    }
}

impl Stripe {
    fn sort(&mut self, first_row: usize, labels: &[u32], clusters: usize) {
        self.ends = vec![0; clusters];
        let ends = &mut self.ends[..];
        labels.iter().filter(|&&label| label != NONE).for_each(|&label| ends[label as usize] += 1);
        let live = ends.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        self.rows.resize(live as usize, 0);
        let rows = &mut self.rows[..];
        for (row, &label) in (first_row as u32..).zip(labels) {
            if let Some(end) = ends.get_mut(label as usize) {
                rows[*end as usize] = row;
                *end += 1;
            }
        }
    }

    fn of(&self, cluster: usize) -> &[u32] {
        let Some(&end) = self.ends.get(cluster) else { return &[] };
        &self.rows
            [cluster.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..end as usize]
    }
}
