//! k-means for tables of numbers and categories, under the distance MinkovDM.
//!
//! Two categories are near if their rows fall into the clusters in like shares: the value
//! difference metric (Stanfill and Waltz, 1986). Those shares depend on the partition, so each
//! iteration estimates them anew, and the objective need not fall. Iterations therefore end on a
//! repeated partition, and starts are ranked by measures that no partition can bend.
//!
//! With one-hot categories instead, it is k-means on the expanded table, at the cost of one lookup
//! for each categorical column.

mod association;
mod estimate;
mod model;
mod one_hot;
mod silhouette;
mod table;
mod validity;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use rand::SeedableRng;

use self::estimate::Estimator;
use self::model::Assignment;
pub use self::model::{MinkovDm, MixedModel};
pub use self::one_hot::inertia_of_points;
use self::one_hot::{OneHot, most_levels};
pub use self::silhouette::MixedSpace;
pub use self::table::{MISSING, Table};
use crate::exec::table_bytes;
use crate::fit::coreset::{self, Sizing};
use crate::fit::driver::{Step, best_of, check_limits, repeat};
use crate::fit::seeding::Generator;
use crate::{Error, Exec, Init, Progress, Result};

/// The starts run on a coreset of this size.
const CORESET: Sizing = Sizing { least: 1 << 14, per_cluster: 128 };
/// The largest power, up to which standardised values cannot overflow.
const LARGEST_P: f64 = 16.0;

/// The parameters of a mixed fit.
#[derive(Debug, Clone, PartialEq)]
pub struct MixedKMeans {
    /// The number of clusters.
    pub n_clusters: usize,
    /// The distance's power and column weights.
    pub distance: MinkovDm,
    /// The categorical columns that shape the starts even if they are unrelated to all others.
    pub relevant: Vec<usize>,
    /// How each start's k-means fit on one-hot columns begins. It cannot hold centres.
    pub init: Init,
    /// The number of starts.
    pub n_init: usize,
    /// The most iterations from one start.
    pub max_iter: usize,
    /// The seed of every random choice.
    pub seed: u64,
}

/// The outcome of a mixed fit.
#[derive(Debug, Clone, PartialEq)]
pub struct MixedFit {
    /// The centres and the categories' profiles, ready to label other rows.
    pub model: MixedModel,
    /// Each row's nearest centre.
    pub labels: Vec<u32>,
    /// The weighted sum of the distances to the power p.
    pub inertia: f64,
    /// The iterations of the kept start.
    pub n_iter: usize,
    /// The clusters that hold a row.
    pub occupied_clusters: usize,
}

struct Clustering {
    model: MixedModel,
    found: Assignment,
    iterations: usize,
}

impl Clustering {
    fn into_fit(self, table: &Table) -> MixedFit {
        let Self { model, found, iterations } = self;
        let clusters = model.clusters();
        MixedFit {
            inertia: found.inertia(table),
            occupied_clusters: clusters - found.empty_clusters(table, clusters).len(),
            labels: found.labels,
            model,
            n_iter: iterations,
        }
    }
}

impl MixedKMeans {
    /// Clusters the rows. With `classes`, a code for each row, the categories' profiles are their
    /// shares of the classes, and stay fixed.
    pub fn fit(&self, table: &Table, classes: Option<&[u32]>, exec: &Exec) -> Result<MixedFit> {
        self.check(table, classes)?;
        let size = CORESET.rows(self.n_clusters);
        exec.require(self.needs(table, classes, size, exec))?;
        let estimator = Estimator::new(*table, &self.distance, self.n_clusters, classes, exec)?;
        let best = if CORESET.size(table.live().count(), self.n_clusters).is_none() {
            self.best_start(&estimator, exec)?
        } else {
            let all = estimator.whole.assign(table, exec)?;
            let expected = coreset::importance(
                |row| table.weight(row),
                &all.labels,
                &all.costs,
                1,
                size,
                exec,
            )?;
            let generator = &mut Generator::seed_from_u64(!self.seed);
            let sample =
                table.sample(&coreset::stratified((0..table.rows).map(expected), generator));
            let best = self
                .best_start(&Estimator { table: table.over(&sample), ..estimator.clone() }, exec)?;
            self.converge(&estimator, best.model.assign(table, exec)?.labels, exec)?
        };
        Ok(best.into_fit(table))
    }

    /// Clusters the rows from one start: these labels.
    pub fn fit_from(&self, table: &Table, labels: &[u32], exec: &Exec) -> Result<MixedFit> {
        self.check(table, None)?;
        if labels.len() != table.rows || labels.iter().any(|&own| own as usize >= self.n_clusters) {
            let (name, value) = ("init", "labels".into());
            return Err(Error::Parameter { name, value, rule: "a cluster for each row" });
        }
        exec.require(self.needs(table, None, 0, exec))?;
        let estimator = Estimator::new(*table, &self.distance, self.n_clusters, None, exec)?;
        Ok(self.converge(&estimator, labels.to_vec(), exec)?.into_fit(table))
    }

    fn best_start(&self, estimator: &Estimator, exec: &Exec) -> Result<Clustering> {
        let (points, clusters) = (OneHot::new(estimator, &self.relevant, exec)?, self.n_clusters);
        let (has_numbers, has_categories) = {
            let (numeric, categorical) = estimator.whole.counted();
            (numeric.contains(&true), categorical.contains(&true))
        };
        let merit = |found: &Assignment, exec: &Exec| {
            // Unless value differences follow the partition, the inertia is a true objective.
            if estimator.fixed.is_some() || !has_categories || self.distance.one_hot {
                Ok(-found.inertia(&estimator.table))
            } else if has_numbers {
                Ok(-points.inertia(&found.labels))
            } else {
                estimator.log_likelihood(&found.labels, exec)
            }
        };
        let beats = |(one, _): &(f64, _), (other, _): &(f64, _)| *one > other + 1e-11 * other.abs();
        let Table { rows, numeric, categorical, .. } = estimator.table;
        let work = (rows * (numeric + categorical) * (100 + 12 * clusters)) as f64;
        let best =
            best_of((self.n_init, work), self.seed, exec, beats, |index, generator, exec| {
                let refine = match (index, self.distance.one_hot) {
                    (0, true) => 1.0,
                    (0, false) => 0.2,
                    _ => 0.0,
                };
                let labels =
                    points.start(clusters, &self.init, refine, generator, &exec.quiet())?;
                let clustering = self.converge(estimator, labels, exec)?;
                Ok((merit(&clustering.found, exec)?, clustering))
            })?;
        Ok(best.1)
    }

    fn converge(
        &self,
        estimator: &Estimator,
        mut labels: Vec<u32>,
        exec: &Exec,
    ) -> Result<Clustering> {
        let (table, mut last) = (&estimator.table, None);
        let print = |labels: &[u32]| {
            let mut hasher = DefaultHasher::new();
            match table.is_weighted() {
                true => Vec::from_iter(table.live().map(|row| labels[row])).hash(&mut hasher),
                false => labels.hash(&mut hasher),
            }
            hasher.finish()
        };
        let mut seen = HashSet::from([print(&labels)]);
        let (iterations, converged) = repeat(self.max_iter, exec, || {
            let mut model = estimator.model(&labels, exec)?;
            let found = model.assign_to_all(table, exec)?;
            let moved = table.live().filter(|&row| labels[row] != found.labels[row]).count();
            let step = Step {
                moved: Some(moved),
                inertia: found.inertia(table),
                is_last: !seen.insert(print(&found.labels)),
            };
            labels.clone_from(&found.labels);
            last = Some((model, found));
            Ok(step)
        })?;
        let (model, found) = last.expect("at least one iteration");
        let inertia = found.inertia(table);
        exec.report(Progress::Finished { iterations, converged, inertia });
        Ok(Clustering { model, found, iterations })
    }

    /// Labels and copies of columns, the categories' profiles, and the starts' one-hot rows.
    fn needs(&self, table: &Table, classes: Option<&[u32]>, sample: usize, exec: &Exec) -> f64 {
        let (levels, clusters) = (table.levels(), self.n_clusters);
        let groups = classes.into_iter().flatten().map(|class| class.wrapping_add(1) as usize);
        let kept = levels.iter().map(|&levels| levels.min(most_levels(clusters)) + 1);
        table_bytes(table.rows, 1, 64 + 48 * exec.threads().min(table.numeric))
            + table_bytes(levels.iter().sum(), groups.fold(clusters, usize::max) + 2, 64)
            + table_bytes(table.rows.min(2 * sample), 2 * table.numeric + kept.sum::<usize>(), 16)
    }

    fn check(&self, table: &Table, classes: Option<&[u32]>) -> Result<()> {
        let counts =
            [("n_clusters", self.n_clusters), ("n_init", self.n_init), ("max_iter", self.max_iter)];
        check_limits(&counts, &[])?;
        self.distance.check(table)?;
        if self.n_clusters > table.rows {
            return Err(Error::TooManyClusters { asked: self.n_clusters, rows: table.rows });
        }
        if let Init::Centers(_) = self.init {
            return Err(Error::Parameter {
                name: "init",
                value: "centres".into(),
                rule: "the name of a start",
            });
        }
        match classes {
            Some(_) if self.distance.one_hot => Err(Error::Parameter {
                name: "class_labels",
                value: "classes".into(),
                rule: "None for one-hot categories",
            }),
            Some(classes) if classes.len() != table.rows => Err(Error::EntryCount {
                name: "class_labels",
                unit: "row",
                found: classes.len(),
                expected: table.rows,
            }),
            _ => Ok(()),
        }
    }
}
