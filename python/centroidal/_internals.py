"""What the table package needs of an estimator, beyond its public methods."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._balanced import BalancedKMeans
from centroidal._base.clusterer import BaseClusterer
from centroidal._common.metrics import record_of
from centroidal._common.progress import Watcher
from centroidal._input.arrays import Floats
from centroidal._input.mixed import MISSING, Encoded
from centroidal._medoids import KMedoids
from centroidal._mixed import MixedKMeans


def prepared(
    estimator: BaseClusterer,
    rows: Floats,
    weights: Floats | None = None,
    loads: Floats | None = None,
) -> Any:
    """Input that several fits can share. Its `is_kept` says which rows take part."""
    return estimator._with_loads(estimator._prepare(rows, weights), loads)


def fit_watched(estimator: BaseClusterer, data: Any, watcher: Watcher) -> int:
    """Fits to prepared input without a warning, and returns the number of distinct centres."""
    estimator._fit_watched(data, watcher)
    return estimator._occupied


def fitted_from(
    estimator: BaseClusterer, rows: Floats, weights: Floats | None, labels: NDArray[np.int32]
) -> Any:
    """A copy that was fitted from these clusters, none of them empty. None if it cannot be."""
    model, data = copy.copy(estimator), prepared(estimator, rows, weights)
    if isinstance(model, KMedoids):
        return None
    if isinstance(model, MixedKMeans):
        data = data._replace(start=np.maximum(labels, 0).view(np.uint32))
    else:
        means = [rows[labels == at].mean(0, np.float64) for at in range(model.n_clusters)]
        model.set_params(init=np.array(means), n_init=1)
    model._fit_watched(data, lambda *_: None)
    return model.set_params(init=estimator.init, n_init=estimator.n_init)


def reorder(estimator: BaseClusterer, order: NDArray[np.intp]) -> None:
    """Makes cluster `order[i]` cluster i, in everything but the labels."""
    estimator._reorder(order)


def document_of(estimator: BaseClusterer) -> dict[str, Any]:
    return estimator._document()


def possible_ks(estimator: BalancedKMeans, rows: int, loads: Floats | None) -> range:
    return estimator._possible_ks(rows, loads)


def column_factors(estimator: Any) -> Floats:
    """What an estimator of numbers multiplies each column's differences by."""
    factors = estimator._scaling.factors
    return np.ones(estimator.n_features_in_) if factors is None else factors


def euclidean_points(estimator: BaseClusterer, rows: Floats) -> Floats:
    """Rows as points whose Euclidean distances are like those of an estimator of numbers."""
    space: Any = estimator._space(estimator._prepare_as_fitted(rows))
    points, metric = np.asarray(space.matrix, np.float64), record_of(space.metric)
    points = _native.directions(points) if metric.of_places else points
    points = points if metric.of_directions else points - points[0]
    points = points if space.column_factors is None else points * space.column_factors
    # Unscaled values could overflow when they are squared.
    points = points if estimator.scale else points / (np.abs(points).max() or 1.0)
    if metric.of_directions:
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)
    return points


def nearest_in_known_columns(estimator: BaseClusterer, rows: Floats, p: int) -> NDArray[np.uint32]:
    """Labels for rows with missing values, from an estimator that takes none."""

    def table(numbers: Floats) -> Encoded:
        return Encoded(numbers, np.empty((len(numbers), 0), np.uint32), None)

    distance: Any = p, column_factors(estimator).tolist(), [], False
    centers, threads = table(estimator.cluster_centers_), estimator._threads()
    return _native.MixedPredictor(centers, [], distance, threads).predict(table(rows))


def one_hot_points(estimator: MixedKMeans, rows: Floats) -> Floats:
    return estimator._points(estimator._prepare_as_fitted(rows), estimator.n_clusters)


def has_structure(estimator: BaseClusterer, rows: Floats, labels: NDArray[np.int32]) -> bool:
    return estimator._space(estimator._prepare_as_fitted(rows)).has_structure(
        labels.view(np.uint32)
    )


class MixedParts(NamedTuple):
    """A `MixedKMeans` that was fitted to a matrix, whose categories are whole numbers from 0."""

    is_categorical: NDArray[np.bool_]
    categories: list[NDArray[np.intp]]
    centers: Encoded
    distance: "_native.MinkovDm"
    predictor: _native.MixedPredictor

    @classmethod
    def of(cls, estimator: MixedKMeans) -> "MixedParts":
        _, kinds, categories = estimator._schema
        codes = [np.array(own, np.intp) for own in categories]
        rest = estimator._centers(), estimator._distance, estimator._predictor()
        return cls(np.array(kinds), codes, *rest)

    def labeller(self) -> Callable[[Floats], NDArray[np.int32]]:
        """What labels such a matrix, and is quick to call for a single row."""
        numeric, categorical = map(np.flatnonzero, (~self.is_categorical, self.is_categorical))
        # Each column has a stretch of one lookup table, whose last place is for a missing value.
        lasts = np.array([own.max(initial=-1) + 1 for own in self.categories], np.intp)
        starts = np.cumsum(lasts + 1) - lasts - 1
        lookup = np.full((lasts + 1).sum(), MISSING)
        for start, categories in zip(starts, self.categories, strict=True):
            lookup[start + categories] = np.arange(len(categories))

        def labels_of(matrix: Floats) -> NDArray[np.int32]:
            codes = lookup[np.fmin(matrix.take(categorical, 1), lasts).astype(np.intp) + starts]
            table = Encoded(matrix.take(numeric, 1), codes, None)
            labels = self.predictor.predict(table).view(np.int32)
            if not len(numeric) or np.isnan(table.numbers).any():
                labels[~table.has_values()] = -1
            return labels

        return labels_of
