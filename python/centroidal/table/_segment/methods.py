"""The estimator for a table, and how one that takes no missing values copes with them."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer
from centroidal._fuzzy import FuzzyKMeans
from centroidal._input.arrays import Floats
from centroidal._input.mixed import Encoded
from centroidal._input.scaling import Scale
from centroidal._kmeans import KMeans, KMedians
from centroidal._mahalanobis import MahalanobisKMeans
from centroidal._medoids import KMedoids
from centroidal._minibatch import MiniBatchKMeans
from centroidal._mixed import MixedKMeans
from centroidal.table._columns.points import Points
from centroidal.table._sheet import TableError

_VECTOR_METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")
_POWERS = {"manhattan": 1, "euclidean": 2}
_METHODS: dict[str, tuple[type[BaseClusterer], tuple[str, ...]]] = {
    "auto": (KMeans, _VECTOR_METRICS),
    "kmeans": (KMeans, _VECTOR_METRICS),
    "kmedians": (KMedians, ("manhattan",)),
    "minibatch": (MiniBatchKMeans, ("euclidean", "cosine")),
    "fuzzy": (FuzzyKMeans, ("euclidean",)),
    "mahalanobis": (MahalanobisKMeans, ()),
    "kmedoids": (KMedoids, _VECTOR_METRICS),
    "mixed": (MixedKMeans, tuple(_POWERS)),
}


def numbers_only(method: str, metric: str | None) -> str | None:
    """Checks both. Returns the one that rules out categories, if either does."""
    if method not in _METHODS:
        raise TableError(f"`method` {method!r} is unknown; choose from {', '.join(_METHODS)}")
    if metric is not None and metric not in (metrics := _METHODS[method][1]):
        others = f", or choose from {', '.join(metrics)}" if metrics else ""
        raise TableError(f"the method {method} has no `metric` {metric!r}; leave it out{others}")
    if method not in ("auto", "mixed"):
        return f"the method {method}"
    return None if metric is None or metric in _POWERS else f"the metric {metric}"


def estimator_for(
    method: str,
    metric: str | None,
    scale: Scale | Literal["auto"],
    is_categorical: list[bool],
    points: Points,
) -> BaseClusterer:
    matrix, has_vector = points
    if has_vector is not None:
        if method == "mixed":
            raise TableError(
                "the `method` 'mixed' takes no vectors; leave it out, or name other `columns`"
            )
        return _numeric_estimator(method, metric, None if scale == "auto" else scale)
    scale = "standard" if scale == "auto" else scale
    # A row that has no value takes no part, so it does not count.
    is_missing = np.isnan(matrix)
    is_mixed = any(is_categorical) or (
        is_missing.any() and (is_missing.sum(axis=1) % matrix.shape[1]).any()
    )
    if method == "mixed" or (is_mixed and numbers_only(method, metric) is None):
        # Numbers alone stay Euclidean, so that one missing value does not change the clusters.
        p = _POWERS[metric or ("manhattan" if any(is_categorical) else "euclidean")]
        # A small table can afford more starts, which steady the choice of k.
        starts = min(60, max(10, 200_000 // matrix.size))
        return MixedKMeans(
            categorical=np.flatnonzero(is_categorical).tolist(), p=p, scale=scale, n_init=starts
        )
    return _numeric_estimator(method, metric, scale)


def _numeric_estimator(method: str, metric: str | None, scale: Scale) -> BaseClusterer:
    estimator = _METHODS[method][0]().set_params(scale=scale)
    takes_metric = metric is not None and "metric" in estimator.get_params()
    return estimator.set_params(metric=metric) if takes_metric else estimator


def fitted_rows(estimator: BaseClusterer, points: Points) -> NDArray[np.bool_]:
    """The table's rows that this estimator can learn from."""
    matrix, has_vector = points
    if has_vector is not None:
        return has_vector
    if not (is_missing := np.isnan(matrix)).any():
        return np.ones(len(matrix), bool)
    return np.asarray(
        ~is_missing.all(axis=1) if isinstance(estimator, MixedKMeans) else ~is_missing.any(axis=1)
    )


def silhouette_rows(estimator: BaseClusterer, rows: int) -> int | Literal["auto"]:
    """Pairs of rows with missing values are slow under squares, so a large table samples fewer."""
    is_slow = isinstance(estimator, MixedKMeans) and estimator.p != 1
    return max(200, 10**8 // rows) if is_slow else "auto"


def selected(matrix: NDArray[Any], rows: NDArray[np.bool_]) -> NDArray[Any]:
    """A matrix that holds only these rows already is not copied."""
    return matrix if np.count_nonzero(rows) == len(matrix) else matrix[rows]


def needs_direction(estimator: BaseClusterer) -> bool:
    """Whether a row of zeros is beyond this fitted estimator. Scaling moves the origin."""
    return getattr(estimator, "metric", None) == "cosine" and estimator.scale_ is None


def predict(estimator: BaseClusterer, points: Points) -> NDArray[np.int32]:
    """-1 for a row with no value at all."""
    matrix, has_vector = points
    if has_vector is not None:
        return _spread(estimator.predict(matrix) if len(matrix) else -1, has_vector)
    if isinstance(estimator, MixedKMeans) or not (is_missing := np.isnan(matrix)).any():
        return estimator.predict(matrix)
    labels = np.full(len(matrix), -1, np.int32)
    if (usable := np.asarray(~is_missing.all(axis=1))).any():
        labels[usable] = estimator.predict(_filled(estimator, selected(matrix, usable)))
    return labels


def _spread(labels: NDArray[np.int32] | int, has_vector: NDArray[np.bool_]) -> NDArray[np.int32]:
    """The labels of the vectors, among all the table's rows."""
    spread = np.full(len(has_vector), -1, np.int32)
    spread[has_vector] = labels
    return spread


def number_by_size(estimator: BaseClusterer, points: Points) -> NDArray[np.int32]:
    """Renumbers the estimator's clusters, the largest first, and returns the rows' labels."""
    # The fit has labelled all vectors, and doing so again is a large part of its time.
    labels = (
        predict(estimator, points)
        if points.has_vector is None
        else _spread(estimator.labels_, points.has_vector)
    )
    # A tie goes to the lowest number, so new numbers can move a row, and change the sizes again.
    for _ in range(estimator.n_clusters):
        sizes = np.bincount(labels + 1, minlength=estimator.n_clusters + 1)[1:]
        if (np.diff(sizes) <= 0).all():
            break
        estimator._reorder(np.argsort(-sizes, kind="stable"))
        labels = predict(estimator, points)
    estimator.labels_ = labels[fitted_rows(estimator, points)]
    return labels


def _filled(estimator: BaseClusterer, rows: Floats) -> Floats:
    """Missing values are taken from the centre that is nearest in the columns that a row has."""
    centers, spreads = estimator.cluster_centers_, getattr(estimator, "scale_", None)
    factors = np.ones(rows.shape[1]) if spreads is None else 1 / spreads
    p = 1 if getattr(estimator, "metric", None) == "manhattan" else 2

    def table(numbers: Floats) -> Encoded:
        return Encoded(numbers, np.empty((len(numbers), 0), np.uint32), None)

    partial = _native.MixedPredictor(
        table(centers), [], (p, factors.tolist(), []), estimator._threads()
    )
    return np.where(np.isnan(rows), centers[partial.predict(table(rows))], rows)
