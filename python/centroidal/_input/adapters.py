"""One adapter for each kind of input that k-medoids takes."""

import copy
import itertools
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._common.brief import brief
from centroidal._common.metrics import record_of
from centroidal._input.arrays import (
    Codes,
    Floats,
    Matrix,
    as_matrix,
    as_weights,
    is_sparse,
    widened,
)
from centroidal._input.names import Names, names_of, naming
from centroidal._input.objects import (
    Objects,
    Vectors,
    is_networkx,
    kind_of,
    listed,
    listed_series,
    objects_of,
    series_of,
)
from centroidal._input.omitted import ZERO_ROW_DISTANCE, Kept, among_all
from centroidal._input.places import check_order
from centroidal._input.scaling import FeatureWeights, Prepared, Scale, Scaling, prepare
from centroidal._input.series import as_floats, as_series, has_channels_first, unpadded
from centroidal._input.sparse import SparseMatrix, as_fitted_rows
from centroidal._input.tensors import without_tensor


@dataclass
class Input:
    objects: Objects
    items: Any
    """What medoids are picked from: rows, objects or nodes. None for a matrix."""
    weights: Floats | None = None
    names: Names = None
    n_features: int | None = None
    scaling: Scaling = field(default_factory=Scaling)
    largest_similarity: float = 0.0
    known: Objects | None = None
    """The same objects with all their distances, once a sweep has computed those."""
    is_kept: Kept = None
    channels_first: bool = False

    @property
    def rows(self) -> int:
        return self.objects.rows


class Medoids(NamedTuple):
    """What a fit leaves, with which other input is compared."""

    indices: NDArray[np.intp]
    centers: Any
    names: Names
    n_features: int
    scaling: Scaling
    largest_similarity: float
    channels_first: bool


@dataclass(frozen=True)
class Adapter:
    """A list of objects: texts, or anything that a function compares."""

    metric: Any
    p: float
    window: int | None
    threads: int | None
    layout: object = "auto"

    def prepare(
        self, X: Any, weights: ArrayLike | None, scale: Scale, feature_weights: FeatureWeights
    ) -> Input:
        if scale is not None or feature_weights is not None:
            raise ValueError(
                f"scale and feature_weights are for vectors, not metric={self.metric!r}; "
                "leave them out"
            )
        data = self._read(X)
        data.weights = as_weights(weights, data.rows)
        return data

    def pick(self, data: Input, indices: NDArray[np.intp]) -> Any:
        """The medoids, as ``cluster_centers_`` shows them."""
        return np.fromiter((self._kept(data.items[at]) for at in indices), object)

    def as_fitted(self, X: Any, medoids: Medoids) -> Objects:
        return objects_of(X, self.metric)

    def prepare_as_fitted(self, X: Any, medoids: Medoids) -> Input:
        return Input(self.as_fitted(X, medoids), None, None, medoids.names)

    def distances(self, X: Any, medoids: Medoids) -> Floats:
        """From each object to each medoid."""
        return naming(medoids.names, _native.distance_table, *self._pairs(X, medoids), self.threads)

    def nearest(self, X: Any, medoids: Medoids) -> tuple[NDArray[Any], Floats]:
        """Each object's nearest medoid, and the distance to it."""
        return naming(
            medoids.names, _native.nearest_objects, *self._pairs(X, medoids), self.threads
        )

    def _read(self, X: Any) -> Input:
        return Input(objects_of(items := listed(X), self.metric), items)

    def _kept(self, item: Any) -> Any:
        return item if callable(self.metric) else copy.copy(without_tensor(item))

    def _joined(self, X: Any, medoids: Medoids) -> Objects:
        """The medoids follow the objects, so that an error counts rows as the user does."""
        return self.as_fitted([*listed(X), *medoids.centers], medoids)

    def _pairs(self, X: Any, medoids: Medoids) -> tuple[Objects, Codes, Codes]:
        """Objects, with the positions of those of `X` and of the medoids."""
        objects, count = self._joined(X, medoids), len(medoids.indices)
        positions = np.arange(objects.rows, dtype=np.uint32)
        return objects, positions[:-count], positions[-count:]


class VectorAdapter(Adapter):
    def prepare(
        self, X: Any, weights: ArrayLike | None, scale: Scale, feature_weights: FeatureWeights
    ) -> Input:
        if isinstance(X, list | tuple) and X and isinstance(X[0], str):
            raise ValueError(
                f"X holds text, which has no {self.metric} distance; pass metric='edit'"
            )
        data = prepare(X, weights, self.metric, self.p, scale, feature_weights, self.threads)
        return self._input(data)

    def pick(self, data: Input, indices: NDArray[np.intp]) -> Any:
        return data.items[indices].astype(np.float64)

    def prepare_as_fitted(self, X: Any, medoids: Medoids) -> Input:
        return self._input(self._prepared(X, medoids))

    def distances(self, X: Any, medoids: Medoids) -> Floats:
        data = self._prepared(X, medoids)
        table = (
            super().distances(data, medoids) if data.rows else np.empty((0, len(medoids.indices)))
        )
        return among_all(table, data.is_kept, ZERO_ROW_DISTANCE)

    def nearest(self, X: Any, medoids: Medoids) -> tuple[NDArray[Any], Floats]:
        data = self._prepared(X, medoids)
        labels, least = super().nearest(data, medoids) if data.rows else np.empty((2, 0))
        return among_all(labels.astype(np.int32), data.is_kept), among_all(least, data.is_kept, 0)

    def _prepared(self, X: Any, medoids: Medoids) -> Prepared:
        if record_of(self.metric).of_places and medoids.names is None:
            check_order(names_of(X))
        rows = _fitted_rows(X, medoids)
        return Prepared.of(rows, medoids.names, None, medoids.scaling, self.metric, self.threads)

    def _input(self, data: Prepared) -> Input:
        vectors = Vectors(_dense(data.matrix), self.metric, self.p, data.scaling.factors)
        columns = data.names, data.matrix.shape[1], data.scaling
        return Input(vectors, data.given, data.weights, *columns, is_kept=data.is_kept)

    def _joined(self, X: Prepared, medoids: Medoids) -> Objects:
        parts: list[Any] = [widened(X.matrix), medoids.scaling.centred(medoids.centers)]
        rows = np.vstack(parts, dtype=np.float64)
        return Vectors(rows, self.metric, self.p, medoids.scaling.factors)


class SeriesAdapter(Adapter):
    def pick(self, data: Input, indices: NDArray[np.intp]) -> Any:
        """In the layout of the fitted series."""
        medoids = (np.asanyarray(data.items[at]) for at in indices)
        kept = (unpadded(each.T).T if data.channels_first else unpadded(each) for each in medoids)
        return np.fromiter(map(np.array, kept), object)

    def as_fitted(self, X: Any, medoids: Medoids) -> Objects:
        series, center = as_floats(as_series(listed_series(X), medoids.names)), medoids.centers[0]
        if np.shape(center)[:: -1 if medoids.channels_first else 1][1:] in ((), (1,)):
            # With one channel, either layout can mean only one thing.
            series = [
                each.ravel() if each.ndim == 2 and 1 in each.shape else each for each in series
            ]
        return series_of(series, self.window, medoids.channels_first)

    def _joined(self, X: Any, medoids: Medoids) -> Objects:
        return super()._joined(listed_series(X), medoids)

    def _read(self, X: Any) -> Input:
        names = names_of((items := listed_series(X))[0])
        is_first, items = has_channels_first(items, self.layout), as_series(items, names)
        series = series_of(items, self.window, is_first)
        channels = None if names is None else series.channels
        return Input(series, items, None, names, channels, channels_first=is_first)


class GraphAdapter(Adapter):
    def _read(self, X: Any) -> Input:
        edges = objects_of(X, self.metric)
        return Input(edges, list(X) if is_networkx(X) else range(edges.rows))

    def _kept(self, item: Any) -> Any:
        return item

    def _pairs(self, X: Any, medoids: Medoids) -> tuple[Objects, Codes, Codes]:
        edges, nodes = objects_of(X, self.metric), medoids.indices
        if is_networkx(X):
            if missing := [node for node in medoids.centers if node not in X]:
                raise ValueError(
                    f"X lacks the medoids {brief(missing)}; pass a graph that has them"
                )
            place = dict(zip(X, itertools.count()))
            nodes = np.array([place[node] for node in medoids.centers])
        return edges, np.arange(edges.rows, dtype=np.uint32), nodes.astype(np.uint32)


class DistanceAdapter(Adapter):
    """A matrix with a column for each fitted object."""

    def pick(self, data: Input, indices: NDArray[np.intp]) -> None:
        return None

    def distances(self, X: Any, medoids: Medoids) -> Floats:
        count = medoids.n_features
        # The fitted objects' condensed matrix, unless it could be one new object's row.
        if not is_sparse(X) and np.ndim(X) == 1 and count != len(X) == count * (count - 1) // 2:
            indices = np.arange(count, dtype=np.uint32), medoids.indices.astype(np.uint32)
            return _native.distance_table(self.as_fitted(X, medoids), *indices, self.threads)
        columns = self._medoid_columns(_fitted_rows(X, medoids), medoids)
        if columns.min() < -1e-5 * columns.max():
            raise ValueError("X holds a negative distance; pass distances >= 0")
        return columns.clip(0)

    def nearest(self, X: Any, medoids: Medoids) -> tuple[NDArray[Any], Floats]:
        distances = self.distances(X, medoids)
        return distances.argmin(axis=1), distances.min(axis=1)

    def _read(self, X: Any) -> Input:
        return Input(objects := objects_of(X, self.metric), None, None, names_of(X), objects.rows)

    def _medoid_columns(self, matrix: Matrix, medoids: Medoids) -> Floats:
        _native.check(matrix, None, self.threads)
        return matrix[:, medoids.indices].astype(np.float64)


class SimilarityAdapter(DistanceAdapter):
    def distances(self, X: Any, medoids: Medoids) -> Floats:
        return medoids.largest_similarity - self._similarities(X, medoids)

    def nearest(self, X: Any, medoids: Medoids) -> tuple[NDArray[Any], Floats]:
        # Subtracting could round two similarities to one distance.
        columns = self._similarities(X, medoids)
        return columns.argmax(axis=1), medoids.largest_similarity - columns.max(axis=1)

    def _read(self, X: Any) -> Input:
        matrix = as_matrix(X)
        return Input(
            Vectors(matrix, self.metric),
            None,
            None,
            names_of(X),
            len(matrix),
            Scaling(),
            float(matrix.max()),
        )

    def _similarities(self, X: Any, medoids: Medoids) -> Floats:
        columns = self._medoid_columns(matrix := _fitted_rows(X, medoids), medoids)
        if len(matrix) == matrix.shape[1] and not matrix.diagonal().any():
            columns[medoids.indices, range(columns.shape[1])] = medoids.largest_similarity
        return columns


_ADAPTERS = {
    "vectors": VectorAdapter,
    "precomputed": DistanceAdapter,
    "similarity": SimilarityAdapter,
    "edit": Adapter,
    "dtw": SeriesAdapter,
    "graph": GraphAdapter,
    "callable": Adapter,
}


def adapter_for(
    metric: Any, p: float, window: int | None, threads: int | None, layout: object = "auto"
) -> Adapter:
    return _ADAPTERS[kind_of(metric)](metric, p, window, threads, layout)


def _fitted_rows(X: Any, medoids: Medoids) -> Matrix:
    return _dense(as_fitted_rows(X, medoids.names, medoids.n_features, "KMedoids"))


def _dense(matrix: Matrix | SparseMatrix) -> Matrix:
    if isinstance(matrix, SparseMatrix):
        raise TypeError("X is sparse, which KMedoids does not support; pass X.toarray()")
    return matrix
