"""The estimator for a table, and how one that takes no missing values copes with them."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._balanced import BalancedKMeans
from centroidal._base.clusterer import BaseClusterer
from centroidal._common.samples import sampled_rows
from centroidal._fuzzy import FuzzyKMeans
from centroidal._input.arrays import Floats
from centroidal._input.mixed import MISSING, Encoded
from centroidal._input.omitted import among_all
from centroidal._input.places import directions
from centroidal._input.scaling import Scale
from centroidal._kmeans import KMeans, KMedians
from centroidal._mahalanobis import MahalanobisKMeans
from centroidal._medoids import KMedoids
from centroidal._minibatch import MiniBatchKMeans
from centroidal._mixed import MixedKMeans
from centroidal.table._columns.points import Points
from centroidal.table._columns.weights import Demands
from centroidal.table._sheet import TableError

_VECTOR_METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "haversine")
_POWERS = {"manhattan": 1, "euclidean": 2}
_UNSQUARED = ("manhattan", "chebyshev")
_JUDGED_ROWS = 20_000
_BLOCK_VALUES = 1 << 21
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

Labeller: TypeAlias = Callable[[Points, Demands], NDArray[np.int32]]


def numbers_only(method: str, metric: str | None, is_limited: bool = False) -> str | None:
    """Checks both. Returns the one that rules out categories, if either does."""
    if method not in _METHODS:
        raise TableError(f"`method` {method!r} is unknown; choose from {', '.join(_METHODS)}")
    if metric is not None and metric not in (metrics := _METHODS[method][1]):
        others = f", or choose from {', '.join(metrics)}" if metrics else ""
        raise TableError(f"the method {method} has no `metric` {metric!r}; leave it out{others}")
    if is_limited and (method not in ("auto", "kmeans", "kmedians") or metric == "chebyshev"):
        raise TableError(
            "limits on sizes or loads need the `method` kmeans or kmedians, and another `metric` "
            "than chebyshev; leave those out"
        )
    if is_limited:
        return "k-means with limits"
    if method not in ("auto", "mixed"):
        return f"the method {method}"
    return None if metric is None or metric in _POWERS else f"the metric {metric}"


def takes_places(method: str) -> bool:
    return "haversine" in _METHODS[method][1]


def has_places(estimator: BaseClusterer) -> bool:
    """Whether its columns are latitude and longitude."""
    return getattr(estimator, "metric", None) == "haversine"


def has_limits(estimator: BaseClusterer) -> TypeGuard[BalancedKMeans]:
    """Whether prices on the clusters take part in its labels."""
    return isinstance(estimator, BalancedKMeans)


def estimator_for(
    method: str,
    metric: str | None,
    scale: Scale | Literal["auto"],
    is_categorical: NDArray[np.bool_],
    points: Points,
    is_limited: bool,
) -> BaseClusterer:
    matrix, has_vector = points
    if scale == "auto" and (has_vector is not None or metric == "haversine"):
        scale = None
    scale = "standard" if scale == "auto" else scale
    if is_limited:
        metric = metric or _METHODS[method][1][0]
        return BalancedKMeans(scale=scale).set_params(metric=metric)
    if has_vector is not None:
        if method == "mixed":
            raise TableError(
                "the `method` 'mixed' takes no vectors; leave it out, or name other `columns`"
            )
        return _numeric_estimator(method, metric, scale)
    # A row that has no value takes no part, so it does not count.
    is_missing = np.isnan(matrix)
    is_mixed = is_categorical.any() or (
        is_missing.any() and (is_missing.sum(axis=1) % matrix.shape[1]).any()
    )
    if method == "mixed" or (is_mixed and numbers_only(method, metric) is None):
        # Numbers alone stay Euclidean, so that one missing value does not change the clusters.
        p = _POWERS.get(metric or "", "auto" if is_categorical.any() else 2)
        categorical = np.flatnonzero(is_categorical).tolist()
        return MixedKMeans(scale=scale).set_params(categorical=categorical, p=p)
    return _numeric_estimator(method, metric, scale)


def term_weights(
    estimator: BaseClusterer, of_squares: Floats, is_categorical: NDArray[np.bool_]
) -> Floats:
    """Weights for the estimator's distance, from those for squared differences."""
    if getattr(estimator, "p", 2) == 1 or getattr(estimator, "metric", "") in _UNSQUARED:
        return np.where(is_categorical, of_squares, np.sqrt(of_squares))
    return of_squares


def settle_power(estimator: BaseClusterer, matrix: Floats, is_learned: NDArray[np.bool_]) -> None:
    """So that every k and every resample has the same distance."""
    if isinstance(estimator, MixedKMeans) and estimator.p == "auto":
        sample = matrix[sampled_rows(len(matrix), _JUDGED_ROWS, is_learned)]
        estimator.set_params(p=estimator._prepare(sample, None).distance[0])


def _numeric_estimator(method: str, metric: str | None, scale: Scale) -> BaseClusterer:
    estimator = _METHODS[method][0]().set_params(scale=scale)
    takes_metric = metric is not None and "metric" in estimator.get_params()
    return estimator.set_params(metric=metric) if takes_metric else estimator


def has_values(matrix: Floats) -> NDArray[np.bool_]:
    has_first = ~np.isnan(matrix[:, 0])
    has_first[~has_first] = ~np.isnan(matrix[~has_first]).all(axis=1)
    return np.asarray(has_first)


def can_learn_from(estimator: BaseClusterer, matrix: Floats) -> NDArray[np.bool_]:
    if isinstance(estimator, MixedKMeans) or not (is_missing := np.isnan(matrix)).any():
        return np.ones(len(matrix), bool)
    return np.asarray(~is_missing.any(axis=1))


def with_direction(
    estimator: BaseClusterer, matrix: Floats, is_learned: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """The learned rows, less those that have no direction once they are scaled."""
    is_full, is_kept = is_learned & ~np.isnan(matrix).any(axis=1), is_learned.copy()
    if is_full.any() and (found := estimator._prepare(matrix[is_full], None).is_kept) is not None:
        is_kept[is_full] = found
    return is_kept


def needs_direction(estimator: BaseClusterer) -> bool:
    """Whether a row of zeros is beyond this fitted estimator. Scaling moves the origin."""
    return getattr(estimator, "metric", None) == "cosine" and estimator.scale_ is None


def labeller(estimator: BaseClusterer) -> Labeller:
    """What labels rows, with -1 for one that has no value. It is quick to call for a single row."""
    of_mixed = _mixed_labeller(estimator) if isinstance(estimator, MixedKMeans) else None

    def predict(rows: Floats, demands: Demands, kept: Any) -> NDArray[np.int32]:
        if not len(rows):
            return np.empty(0, np.int32)
        if not has_limits(estimator):
            return estimator.predict(rows)
        weights, loads = demands.of_rows(kept)
        weights = weights if weights is None or weights.any() else None
        return estimator.predict(rows, sample_weight=weights, load=loads)

    def labels_of(points: Points, demands: Demands) -> NDArray[np.int32]:
        matrix, has_vector = points
        if has_vector is not None:
            return among_all(predict(matrix, demands, has_vector), has_vector)
        if of_mixed is not None:
            return of_mixed(matrix)
        if not np.isnan(matrix).any():
            return np.asarray(predict(matrix, demands, slice(None)))
        rows = matrix[is_usable := has_values(matrix)]
        return among_all(predict(filled(estimator, rows), demands, is_usable), is_usable)

    return labels_of


def _mixed_labeller(estimator: MixedKMeans) -> Callable[[Floats], NDArray[np.int32]]:
    """The table's codes go straight to the estimator's, which are in another order."""
    kinds, predictor = np.array(estimator._schema.is_categorical), estimator._predictor()
    numeric, categorical = np.flatnonzero(~kinds), np.flatnonzero(kinds)
    own = [np.array(categories, np.intp) for categories in estimator._schema.categories]
    # Each column has a stretch of one lookup table, whose last place is for a missing value.
    lasts = np.array([each.max(initial=-1) + 1 for each in own], np.intp)
    starts = np.cumsum(lasts + 1) - lasts - 1
    lookup = np.full((lasts + 1).sum(), MISSING)
    for start, categories in zip(starts, own, strict=True):
        lookup[start + categories] = np.arange(len(categories))

    def labels_of(matrix: Floats) -> NDArray[np.int32]:
        codes = lookup[np.fmin(matrix.take(categorical, 1), lasts).astype(np.intp) + starts]
        table = Encoded(matrix.take(numeric, 1), codes, None)
        labels = predictor.predict(table).view(np.int32)
        labels[~table.has_values()] = -1
        return labels

    return labels_of


def number_by_size(
    estimator: BaseClusterer, points: Points, is_learned: NDArray[np.bool_]
) -> NDArray[np.int32]:
    """Renumbers the estimator's clusters, the largest first, and returns the rows' labels."""
    # The fit has labelled its rows, and for vectors doing so again is a large part of its time.
    is_whole = np.count_nonzero(is_learned) == len(points.matrix)
    labels = (
        among_all(estimator.labels_, is_learned)
        if is_whole
        else labeller(estimator)(points, Demands())
    )
    # A tie goes to the lowest number, so new numbers can move a row, and change the sizes again.
    for _ in range(estimator.n_clusters):
        sizes = np.bincount(labels + 1, minlength=estimator.n_clusters + 1)[1:]
        if (np.diff(sizes) <= 0).all():
            break
        estimator._reorder(np.argsort(-sizes, kind="stable"))
        labels = labeller(estimator)(points, Demands())
    estimator.labels_ = labels[is_learned]
    return labels


def placed(estimator: BaseClusterer, rows: Floats) -> Floats:
    """Learned rows as points whose Euclidean distances are like the estimator's."""
    data = estimator._prepare_as_fitted(rows)
    if isinstance(estimator, MixedKMeans):
        return estimator._points(data, estimator.n_clusters)
    space: Any = estimator._space(data)
    points = np.asarray(space.matrix, np.float64)
    points = directions(points) if has_places(estimator) else points
    points = points if space.metric == "cosine" else points - points[0]
    points = points if space.column_factors is None else points * space.column_factors
    # Unscaled values could overflow when they are squared.
    points = points if estimator.scale else points / (np.abs(points).max() or 1.0)
    if space.metric == "cosine":
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)
    return points


def own_distances(estimator: BaseClusterer, rows: Floats, labels: NDArray[np.int32]) -> Floats:
    """In blocks, as neither a float64 copy nor the distances to all centres may fit in memory."""
    step = _BLOCK_VALUES // max(rows.shape[1], estimator._cluster_count()) + 1
    blocks = (slice(first, first + step) for first in range(0, len(rows), step))
    parts = [
        np.take_along_axis(estimator._distances(rows[at]), labels[at, None], 1) for at in blocks
    ]
    return np.concatenate([np.empty((0, 1)), *parts])[:, 0]


def column_factors(estimator: Any) -> Floats:
    """What an estimator of numbers multiplies each column's differences by."""
    factors = estimator._scaling.factors
    return np.ones(estimator.n_features_in_) if factors is None else factors


def filled(estimator: BaseClusterer, rows: Floats) -> Floats:
    """Missing values are taken from the centre that is nearest in the columns that a row has."""
    if not np.isnan(rows).any():
        return rows
    centers, factors = estimator.cluster_centers_, column_factors(estimator)
    p = 1 if getattr(estimator, "metric", None) == "manhattan" else 2

    def table(numbers: Floats) -> Encoded:
        return Encoded(numbers, np.empty((len(numbers), 0), np.uint32), None)

    partial = _native.MixedPredictor(
        table(centers), [], (p, factors.tolist(), []), estimator._threads()
    )
    return np.where(np.isnan(rows), centers[partial.predict(table(rows))], rows)
