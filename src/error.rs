//! Every error, worded once, with the argument names that Python users see. Where scikit-learn has
//! the same error, its key phrase is kept, as programs match on it.

/// The result of a fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, and what to do about it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("X has shape ({rows}, {columns}); pass at least one row and one column")]
    Empty { rows: usize, columns: usize },

    #[error("X has {rows} rows, above the limit of {}; pass it in parts", u32::MAX - 1)]
    TooManyRows { rows: usize },

    #[error("the rows of X are not each contiguous; pass x.as_standard_layout().view()")]
    Layout,

    #[error(
        "{name} holds {value} at row {row}, column {column} (counted from 0); \
         drop that row or fill in a finite number"
    )]
    NotFinite { name: &'static str, row: usize, column: usize, value: f64 },

    #[error(
        "{name} holds {value:e} at row {row}, column {column} (counted from 0), beyond the \
         limit of ±1e290; drop that row or rescale the column"
    )]
    TooLarge { name: &'static str, row: usize, column: usize, value: f64 },

    #[error(
        "scale found a spread of {spread:.1e} in column {column}, below the limit of 1e-290; \
         rescale that column"
    )]
    TinySpread { column: usize, spread: f64 },

    #[error("a distance is beyond the limit of 1e298; pass smaller values in X or feature_weights")]
    DistanceOverflow,

    #[error("{name} has {found} entries but X has {expected} {unit}s; pass one for each {unit}")]
    EntryCount { name: &'static str, unit: &'static str, found: usize, expected: usize },

    #[error("{name} is {value} for {unit} {index} (counted from 0); pass finite numbers >= 0")]
    BadWeight { name: &'static str, unit: &'static str, index: usize, value: f64 },

    #[error("{name} is zero everywhere; give at least one {unit} a positive weight")]
    AllWeightsZero { name: &'static str, unit: &'static str },

    #[error("{name}={value} is not valid; pass {rule}")]
    Parameter { name: &'static str, value: String, rule: &'static str },

    #[error(
        "n_clusters={asked} exceeds the rows of X: n_samples={rows} should be >= n_clusters; \
         pass n_clusters <= {rows} or supply more rows"
    )]
    TooManyClusters { asked: usize, rows: usize },

    #[error(
        "init cannot be used. The shape of the initial centers {found:?} does not match the number \
         of {}; pass shape {expected:?}",
        if found.0 == expected.0 { "features of the data" } else { "clusters" }
    )]
    InitShape { found: (usize, usize), expected: (usize, usize) },

    #[error("X has {found} columns but the centres have {expected}; pass the columns used in fit")]
    ColumnCount { found: usize, expected: usize },

    #[error(
        "row {row} of {name} (counted from 0) is all zeros, once any scale has centred it, so it has \
         no direction and no cosine distance; drop that row or use another metric"
    )]
    ZeroRow { name: &'static str, row: usize },

    #[error(
        "row {row} of X (counted from 0) is so short under feature_weights and scale that its values \
         would overflow at length 1; raise feature_weights, or drop the columns of least weight"
    )]
    ShortRow { row: usize },

    #[error(
        "sample_weight adds up to more than 1.8e308 over the batches; divide all weights by one \
         large number, which changes no centre"
    )]
    WeightOverflow,

    #[error(
        "{name} has {found} entries but n_clusters={clusters}; pass one number, or one for each \
         cluster"
    )]
    LimitCount { name: &'static str, found: usize, clusters: usize },

    #[error(
        "size_min is {least} for cluster {cluster}, above its size_max of {most}; lower size_min \
         or raise size_max"
    )]
    CrossedLimits { cluster: usize, least: usize, most: usize },

    #[error(
        "size_min needs {needed} rows for {clusters} clusters, but there are only {rows} to \
         cluster; pass size_min <= {} or fewer clusters",
        rows / clusters
    )]
    TooFewRowsForLimits { needed: usize, rows: usize, clusters: usize },

    #[error(
        "size_max leaves room for {room} rows in {clusters} clusters, but there are {rows} to \
         cluster; pass size_max >= {} or more clusters",
        rows.div_ceil(*clusters)
    )]
    TooManyRowsForLimits { room: usize, rows: usize, clusters: usize },

    #[error(
        "load_max leaves room for a load of {room} in {clusters} clusters, but the loads add up \
         to {load}; pass load_max above {} or more clusters",
        load / *clusters as f64
    )]
    TooMuchLoad { load: f64, room: f64, clusters: usize },

    #[error(
        "row {row} (counted from 0) has a load of {load}, above the largest load_max, {capacity}; \
         raise load_max, or split that row's load over several rows"
    )]
    HeavyRow { row: usize, load: f64, capacity: f64 },

    #[error(
        "{rows} rows have a load of {load} or more, but load_max lets {clusters} clusters hold only \
         {seats} such rows; raise load_max, or pass more clusters"
    )]
    TooManyHeavyRows { rows: usize, load: f64, seats: usize, clusters: usize },

    #[error(
        "no way was found to keep the limits without splitting a row's load: the loads fill \
         {percent:.2}% of load_max, and the largest is {largest}; raise load_max, loosen any limits \
         on sizes, or pass more clusters"
    )]
    Unpacked { percent: f64, largest: f64 },

    #[error(
        "{given} was given without {missing}; pass each row's demand as load, and the clusters' \
         capacity as load_max"
    )]
    HalfOfLoads { given: &'static str, missing: &'static str },

    #[error(
        "{name} has {columns} columns, but the haversine needs two; pass latitude and then \
         longitude, in degrees"
    )]
    NotPlaces { name: &'static str, columns: usize },

    #[error(
        "row {row} of {name} (counted from 0) has latitude {latitude} and longitude {longitude}, \
         but those lie within ±90 and ±180 degrees; if the columns are swapped, put latitude \
         first, and take 360 off a longitude above 180"
    )]
    OffTheGlobe { name: &'static str, row: usize, latitude: f64, longitude: f64 },

    #[error("the haversine takes degrees as they are; leave out scale and feature_weights")]
    ScaledPlaces,

    #[error(
        "Number of labels is 1. Valid values are 2 to n_samples - 1 (inclusive). A score compares \
         clusters, so pass at least two"
    )]
    OneCluster,

    #[error(
        "X has shape ({rows}, {columns}), but precomputed distances are square; \
         pass the distance from every row to every row, or another metric"
    )]
    NotSquare { rows: usize, columns: usize },

    #[error(
        "X holds the negative distance {value:e} at row {row}, column {column} (counted from 0); \
         pass distances >= 0, such as np.maximum(X, 0) if that is rounding"
    )]
    NegativeDistance { row: usize, column: usize, value: f64 },

    #[error(
        "X contains non-zero distances on its diagonal, such as {value} at row {row} (counted from \
         0); pass distances, not similarities, or use np.fill_diagonal(X, 0)"
    )]
    Diagonal { row: usize, value: f64 },

    #[error(
        "X is not a valid sparse matrix: a row's column indices must ascend and lie in range; \
         rebuild it, or call X.sum_duplicates()"
    )]
    SparseLayout,

    #[error(
        "X is sparse, which {method} does not support; pass X.toarray(), or use a method that \
         takes sparse rows, such as KMeans or the silhouette with the Euclidean or cosine metric"
    )]
    NeedsDense { method: &'static str },

    #[error("X has a narrow element type, which {method} does not read; convert it to float32")]
    NeedsFloats { method: &'static str },

    #[error(
        "X has {columns} columns, above the limit of {limit} for a covariance in each cluster; \
         reduce them, for example by PCA, or use KMeans"
    )]
    TooManyColumns { columns: usize, limit: usize },

    #[error(
        "X has {entries} entries, but condensed distances have n (n - 1) / 2 for some n; \
         pass them as scipy's pdist gives them, or a square matrix"
    )]
    NotCondensed { entries: usize },

    #[error("this call needs up to {megabytes:.0} MB of memory, which is not free; {remedy}")]
    OutOfMemory { megabytes: f64, remedy: &'static str },

    #[error("there is no object {index} among {objects}; pass indices below that number")]
    NoSuchObject { index: usize, objects: usize },

    #[error("series {index} of X (counted from 0) has no steps; drop it")]
    EmptySeries { index: usize },

    #[error(
        "series {index} of X holds {value:e} at step {step} (counted from 0); fill in a finite \
         number within ±1e290, or pass series of unequal length as a list"
    )]
    BadStep { index: usize, step: usize, value: f64 },

    #[error(
        "the edge between nodes {one} and {other} has length {length}; pass finite lengths >= 0"
    )]
    BadEdge { one: usize, other: usize, length: f64 },

    #[error(
        "the graph is disconnected: {count} of its nodes, such as node {node} (counted from 0), \
         cannot be reached from the first; cluster each connected component by itself, or add edges"
    )]
    Disconnected { node: usize, count: usize },

    #[error("the kernel {asked:?} is not available on this CPU; choose one of: {available}")]
    Kernel { asked: String, available: String },

    #[error("interrupted")]
    Interrupted,
    /// One of several fits failed.
    #[error("{cause}, in problem {index}")]
    InProblem {
        /// Its place among them.
        index: usize,
        /// What it alone would have returned.
        cause: Box<Error>,
    },
}

impl Error {
    pub(crate) fn in_problem(self, index: usize) -> Self {
        if self == Self::Interrupted { self } else { Self::InProblem { index, cause: self.into() } }
    }
}
