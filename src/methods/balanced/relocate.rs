//! Moving centres to the clusters that need them, from pairs of clusters that can share one.

use std::cell::Cell;

use rand::{Rng, RngExt};

use crate::fit::seeding::Generator;
use crate::fit::split_merge::{Merge, PARTNERS, disjoint, joint_weight, merge_center};
use crate::geometry::Geometry;
use crate::geometry::priced::{Priced, Pricing, Query};
use crate::kernel::Points;
use crate::{Dataset, Exec, Init, KMeans, Result};

const SPLIT_ITERATIONS: usize = 4;

/// Centres, each with its live rows.
pub struct Clusters<'g, G> {
    geometry: &'g G,
    pub centers: Points,
    pub members: Vec<Vec<u32>>,
}

impl<'g, G: Geometry> Clusters<'g, G> {
    pub fn new(geometry: &'g G, centers: Points, labels: &[u32]) -> Self {
        let mut members = vec![Vec::new(); centers.len()];
        geometry.data().live().for_each(|row| members[labels[row] as usize].push(row as u32));
        Self { geometry, centers, members }
    }

    /// Moves each centre towards a random one of its rows, by a share that follows from their number.
    pub fn shake(&mut self, share: impl Fn(usize) -> f64, generator: &mut Generator) {
        let clusters = self.centers.iter_mut().zip(&self.members);
        for (center, rows) in clusters.filter(|(_, rows)| !rows.is_empty()) {
            let row = rows[generator.random_range(0..rows.len() as u32) as usize];
            let (point, share) = (self.geometry.data().row(row as usize), share(rows.len()));
            center.iter_mut().zip(point).for_each(|(x, y)| *x += share * (y - *x));
        }
    }

    /// The merges of each cluster with its nearest few.
    pub fn merges(&self, exec: &Exec) -> Result<Vec<Merge>> {
        let Self { geometry, centers, members } = self;
        let (prices, reach) = (vec![0.0; centers.len()], vec![f64::INFINITY; centers.len()]);
        let (own, plain) = (
            Vec::from_iter(0..centers.len() as u32),
            Query::plain(centers, Pricing { prices: &prices, rates: None }),
        );
        let query = Query { reach: &reach, most: PARTNERS, earlier: Some(&own), ..plain };
        let near = geometry.over(Dataset::new(centers.view())?).choices(&query, exec)?.rivals;
        let weights = Vec::from_iter(members.iter().map(|rows| geometry.data().weight_of(rows)));
        let merges = near.into_iter().map(|rival| {
            let (freed, kept) = (rival.row as usize, rival.center as usize);
            let price =
                rival.surplus * joint_weight(weights[freed], weights[kept], geometry.degree());
            Merge { kept, freed, price }
        });
        Ok(merges.collect())
    }

    /// Frees a centre for each entry of `needy`, which may repeat, by the cheapest `merges` that
    /// touch no other. Returns each freed centre with the cluster that got it.
    pub fn relocate(
        &mut self,
        needy: &[usize],
        mut merges: Vec<Merge>,
        generator: &mut Generator,
        exec: &Exec,
    ) -> Result<Vec<(usize, usize)>> {
        let (data, mut is_taken) = (self.geometry.data(), vec![false; self.centers.len()]);
        needy.iter().for_each(|&cluster| is_taken[cluster] = true);
        // A centre without rows is free, and needs no partner.
        for merge in merges.iter_mut().filter(|merge| self.members[merge.freed].is_empty()) {
            merge.kept = merge.freed;
        }
        let (mut moves, is_taken) =
            (Vec::new(), Cell::from_mut(&mut is_taken[..]).as_slice_of_cells());
        for (Merge { kept, freed, .. }, &cluster) in disjoint(merges, is_taken).zip(needy) {
            let weights = [kept, freed].map(|cluster| data.weight_of(&self.members[cluster]));
            let (center, rows) =
                (self.centers[freed].to_vec(), std::mem::take(&mut self.members[freed]));
            merge_center(&mut self.centers[kept], &center, weights);
            self.members[kept].extend(rows);
            moves.push((freed, cluster));
        }
        moves.sort_by_key(|&(_, cluster)| cluster);
        let families = moves.chunk_by(|one, other| one.1 == other.1).map(|own| {
            (
                Vec::from_iter([own[0].1].into_iter().chain(own.iter().map(|own| own.0))),
                generator.next_u64(),
            )
        });
        self.divide(&Vec::from_iter(families), exec)?;
        Ok(moves)
    }

    /// Divides the rows of each family's first cluster among all its centres. Each has a seed.
    fn divide(&mut self, families: &[(Vec<usize>, u64)], exec: &Exec) -> Result<()> {
        let Self { geometry, centers, members } = self;
        let work = |(family, _): &(Vec<usize>, u64)| {
            8 * SPLIT_ITERATIONS * members[family[0]].len() * (family.len() + 8) * centers.columns()
        };
        let fits = exec.map_jobs(&Vec::from_iter(families.iter().map(work)), |at, exec| {
            let (family, seed) = (&families[at].0, families[at].1);
            let rows = Vec::from_iter(members[family[0]].iter().map(|&row| row as usize));
            let (init, plain) = (Init::Random, KMeans::new(family.len()));
            let kmeans = KMeans { init, refine: 0.0, max_iter: SPLIT_ITERATIONS, seed, ..plain };
            kmeans.solve(&geometry.over(geometry.data().subset(&rows)?.data()?), exec)
        })?;
        for ((family, _), fit) in families.iter().zip(fits) {
            for (row, label) in std::mem::take(&mut members[family[0]]).into_iter().zip(fit.labels)
            {
                members[family[label as usize]].push(row);
            }
            family
                .iter()
                .zip(fit.centers.iter())
                .for_each(|(&at, own)| centers[at].copy_from_slice(own));
            // No fit parts equal rows, so a centre without any takes half of the largest part.
            for &spare in family {
                let largest = family.iter().copied().max_by_key(|&at| members[at].len());
                if let Some(largest) = largest.filter(|_| members[spare].is_empty()) {
                    let half = members[largest].len().div_ceil(2);
                    members[spare] = members[largest].split_off(half);
                    let center = centers[largest].to_vec();
                    centers[spare].copy_from_slice(&center);
                }
            }
        }
        Ok(())
    }
}
