//! The Python binding: convert the arguments, release the GIL, call the core, map the error.

mod balanced;
mod call;
mod chunks;
mod convert;
mod direct;
mod fuzzy;
mod kmeans;
mod mahalanobis;
mod metrics;
mod minibatch;
mod mixed;
mod objects;
mod shutdown;
mod statistics;
mod text;
mod validity;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use centroidal::{Exec, Kernel};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::balanced::{assign_balanced, fit_balanced, predict_priced, priced_inertia};
    use crate::call::kernel;
    #[pymodule_export]
    use crate::chunks::{check_parameters, fit_chunks, merge_chunk_results, run_chunk_task};
    #[pymodule_export]
    use crate::direct::predict_direct;
    #[pymodule_export]
    use crate::fuzzy::{fit_fuzzy, fuzzy_inertia, memberships};
    #[pymodule_export]
    use crate::kmeans::{
        Predictor, check, fit, fit_bisecting, fit_many, kmeans_plusplus, natural_breaks,
    };
    #[pymodule_export]
    use crate::mahalanobis::{ShapedPredictor, fit_mahalanobis};
    #[pymodule_export]
    use crate::metrics::{directions, metric_records, place_of};
    #[pymodule_export]
    use crate::minibatch::{fit_batches, fit_one_batch};
    #[pymodule_export]
    use crate::mixed::{MixedPredictor, associations, fit_mixed, inertia_of_points, mixed_points};
    #[pymodule_export]
    use crate::objects::{
        distance_table, fit_medoids, medoid_scores, nearest_objects, object_silhouette,
        objects_have_valley, pairwise,
    };
    #[pymodule_export]
    use crate::statistics::{
        column_moments, fit_scale, has_direction, merge_moments, quartile_ranks, ranked_quartiles,
        scaling_of, weight_of_one_copy,
    };
    #[pymodule_export]
    use crate::text::{TextDecoder, guess_encoding};
    #[pymodule_export]
    use crate::validity::{calinski_harabasz, has_valley, scores, silhouette, stand_apart};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn full_objects(clusters: usize) -> usize {
        centroidal::medoids::full_objects(clusters)
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::shutdown::prepare(module.py())
    }

    /// The kernel in use, those available, and the default number of threads.
    #[pyfunction]
    fn config() -> PyResult<(&'static str, Vec<&'static str>, usize)> {
        let available = Kernel::available().map(Kernel::name).collect();
        Ok((kernel()?.name(), available, Exec::default().threads()))
    }
}
