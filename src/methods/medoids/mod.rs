//! k-medoids: each cluster's centre is one of its objects, so any distance will do.

mod alternate;
mod full;
mod sampled;
mod state;
mod swap;

use std::str::FromStr;

use super::numbering::surviving_order;
use crate::data::check_weights;
use crate::exec::table_bytes;
use crate::fit::driver::check_limits;
use crate::objects::{Dissimilarity, column_bytes, each_column};
use crate::{Error, Exec, Result};

/// What a fit keeps for each object, beside any matrix.
const OBJECT_BYTES: usize = 128;

/// The most objects for which [`Method::Auto`] computes every distance: half as many again as
/// its sample holds, or with many clusters up to 10,000, whose distances take 400 MB.
pub fn full_objects(clusters: usize) -> usize {
    clusters.saturating_mul(400).clamp(3 * sampled::CORESET.least / 2, 10_000)
}

/// How medoids are improved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// `FasterPam` for a matrix or up to [`full_objects`] objects, and otherwise `Sampled`.
    #[default]
    Auto,
    /// Swaps a medoid for another object while that helps (Schubert and Rousseeuw, 2021).
    FasterPam,
    /// Labels the objects and takes each cluster's best, in turn.
    Alternate,
    /// `FasterPam` on a weighted sample, and then alternation among nearby objects. It never
    /// holds the matrix of all objects.
    Sampled,
}

/// The first medoids.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Start {
    /// Each is drawn in proportion to its weighted distance from those before.
    #[default]
    Spread,
    /// Drawn in proportion to their weight.
    Random,
    /// A random object, then again and again the farthest.
    Farthest,
    /// These objects.
    Indices(Vec<u32>),
}

/// The parameters of a k-medoids fit.
#[derive(Debug, Clone, PartialEq)]
pub struct KMedoids {
    /// The number of clusters.
    pub n_clusters: usize,
    /// How medoids are improved.
    pub method: Method,
    /// The first medoids.
    pub init: Start,
    /// The number of starts, of which the best is kept.
    pub n_init: usize,
    /// The effort of the search beyond the first optimum: 1 by default, and 0 for none.
    pub refine: f64,
    /// The most iterations, or passes over the objects, from one start.
    pub max_iter: usize,
    /// The seed of every random choice.
    pub seed: u64,
}

/// The outcome of a k-medoids fit.
#[derive(Debug, Clone, PartialEq)]
pub struct MedoidFit {
    /// The index of each cluster's medoid.
    pub medoids: Vec<u32>,
    /// Each object's nearest medoid; a tie goes to the first.
    pub labels: Vec<u32>,
    /// The weighted sum of the distances to them.
    pub inertia: f64,
    /// The iterations or passes of the kept start, the search's aside.
    pub n_iter: usize,
    /// The clusters that hold an object of positive weight.
    pub occupied_clusters: usize,
    /// The method that ran.
    pub method: Method,
}

/// The objects of positive weight.
struct Live {
    ids: Vec<u32>,
    /// In units of the largest.
    weights: Vec<f64>,
    largest: f64,
}

impl KMedoids {
    /// The default parameters for this many clusters.
    pub fn new(n_clusters: usize) -> Self {
        let (method, init) = Default::default();
        Self { n_clusters, method, init, n_init: 1, refine: 1.0, max_iter: 300, seed: 0 }
    }

    /// Clusters the objects. One of weight 0 gets a label, and has no other effect.
    pub fn fit(
        &self,
        objects: &dyn Dissimilarity,
        weights: Option<&[f64]>,
        exec: &Exec,
    ) -> Result<MedoidFit> {
        exec.require(
            column_bytes(objects, exec) + table_bytes(objects.objects(), 1, OBJECT_BYTES),
        )?;
        let live = Live::new(objects.objects(), weights)?;
        self.check(objects.objects(), &live)?;
        let method = match self.method {
            Method::Auto
                if objects.matrix().is_none() && live.ids.len() > full_objects(self.n_clusters) =>
            {
                Method::Sampled
            }
            Method::Auto => Method::FasterPam,
            method => method,
        };
        let (mut medoids, n_iter) =
            match objects.too_few_distinct(&live.ids, self.n_clusters, exec)? {
                Some(medoids) => (medoids, 1),
                None if method == Method::Sampled => sampled::solve(self, objects, &live, exec)?,
                None => full::solve(self, objects, &live, exec)?,
            };
        if let Start::Indices(known) = &self.init
            && self.refine > 0.0
        {
            medoids = with_numbers_of(known, medoids, objects, &live, exec)?;
        }

        let all = Vec::from_iter(0..objects.objects() as u32);
        let (labels, mut distances) = nearest(objects, &all, &medoids, exec)?;
        let labels = match objects.matrix().and_then(|matrix| matrix.unshifted()) {
            Some(exact) => nearest(&exact, &all, &medoids, exec)?.0,
            None => labels,
        };
        distances = live.ids.iter().map(|&id| distances[id as usize]).collect();
        let mut is_used = vec![false; medoids.len()];
        live.ids.iter().for_each(|&id| is_used[labels[id as usize] as usize] = true);
        let occupied_clusters = is_used.into_iter().filter(|&is_used| is_used).count();
        Ok(MedoidFit {
            medoids,
            labels,
            inertia: live.loss(&distances) * live.largest,
            n_iter,
            occupied_clusters,
            method,
        })
    }

    fn check(&self, objects: usize, live: &Live) -> Result<()> {
        let counts =
            [("n_clusters", self.n_clusters), ("n_init", self.n_init), ("max_iter", self.max_iter)];
        check_limits(&counts, &[("refine", self.refine)])?;
        if self.n_clusters > objects {
            return Err(Error::TooManyClusters { asked: self.n_clusters, rows: objects });
        }
        let Start::Indices(indices) = &self.init else { return Ok(()) };
        if indices.len() != self.n_clusters
            || indices.iter().any(|index| live.ids.binary_search(index).is_err())
        {
            let (name, value) = ("init", format!("[{} indices]", indices.len()));
            let rule = "n_clusters indices of rows of X that have a positive weight";
            return Err(Error::Parameter { name, value, rule });
        }
        Ok(())
    }
}

impl Live {
    fn new(objects: usize, weights: Option<&[f64]>) -> Result<Self> {
        if objects == 0 {
            return Err(Error::Empty { rows: 0, columns: 0 });
        }
        let largest = weights
            .map_or(Ok(1.0), |weights| check_weights(weights, objects, "sample_weight", "row"))?;
        // A power of two leaves whole weights exact.
        let largest = largest.log2().floor().clamp(-1022.0, 1023.0).exp2();
        let weighted = (0..objects)
            .map(|at| (at as u32, weights.map_or(1.0, |weights| weights[at] / largest)));
        let (ids, weights) = weighted.filter(|&(_, weight)| weight > 0.0).unzip();
        Ok(Self { ids, weights, largest })
    }

    fn loss(&self, distances: &[f64]) -> f64 {
        self.weights.iter().zip(distances).map(|(weight, distance)| weight * distance).sum()
    }
}

/// The medoids in the order of the `known` ones whose clusters they take over.
fn with_numbers_of(
    known: &[u32],
    medoids: Vec<u32>,
    objects: &dyn Dissimilarity,
    live: &Live,
    exec: &Exec,
) -> Result<Vec<u32>> {
    let labels = |medoids| nearest(objects, &live.ids, medoids, exec).map(|found| found.0);
    let rows = labels(known)?.into_iter().zip(labels(&medoids)?).zip(&live.weights);
    let rows = rows.map(|((old, new), &weight)| (old, new, weight));
    let order = surviving_order(rows, known.len(), |_| (), exec)?;
    Ok(order.map_or(medoids.clone(), |order| order.into_iter().map(|at| medoids[at]).collect()))
}

/// For each of `from`, the position of its nearest medoid and the distance to it.
fn nearest(
    objects: &dyn Dissimilarity,
    from: &[u32],
    medoids: &[u32],
    exec: &Exec,
) -> Result<(Vec<u32>, Vec<f64>)> {
    let (mut labels, mut least) = (vec![0; from.len()], vec![f64::INFINITY; from.len()]);
    each_column(objects, from, medoids, exec, |medoid, distances| {
        for ((label, least), &distance) in labels.iter_mut().zip(&mut least).zip(distances) {
            (*label, *least) =
                if distance < *least { (medoid as u32, distance) } else { (*label, *least) };
        }
    })?;
    Ok((labels, least))
}

impl Method {
    /// The name that [`FromStr`] takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::FasterPam => "fasterpam",
            Self::Alternate => "alternate",
            Self::Sampled => "sampled",
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut methods = [Self::Auto, Self::FasterPam, Self::Alternate, Self::Sampled].into_iter();
        let rule = "'auto', 'fasterpam', 'alternate' or 'sampled'";
        methods.find(|method| method.name() == name).ok_or(Error::Parameter {
            name: "method",
            value: format!("'{name}'"),
            rule,
        })
    }
}

impl FromStr for Start {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "k-medoids++" | "k-means++" => Ok(Self::Spread),
            "random" => Ok(Self::Random),
            "farthest" => Ok(Self::Farthest),
            _ => Err(Error::Parameter {
                name: "init",
                value: format!("'{name}'"),
                rule: "'k-medoids++', 'random', 'farthest' or the indices of known medoids",
            }),
        }
    }
}
