"""Which rows a map shows, and where they and the centres lie on it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer
from centroidal._base.kmeans import BaseKMeans
from centroidal._base.spaces import Codes
from centroidal._input.arrays import Floats
from centroidal._input.labels import encode
from centroidal._input.names import Names, names_of, naming
from centroidal._input.sparse import Rows, SparseMatrix, as_rows
from centroidal._mahalanobis import MahalanobisKMeans
from centroidal._medoids import KMedoids
from centroidal.plot._projection import Plane, project

# Even a tiny cluster shows this many rows, if it has them and there is room.
_LEAST_ROWS = 25
_BLOCK_VALUES = 1 << 20


class Layout(NamedTuple):
    plane: Plane
    shown: NDArray[np.intp]
    centers: Floats
    codes: Codes
    labels: list[Any]
    """The label that each code stands for."""


def lay_out(X: Any, model: BaseClusterer | None, given: Any, most: int) -> Layout:
    """For a model, or else the `given` labels. What is no vector is placed by its distances."""
    vectors = (
        model
        if isinstance(model, BaseKMeans)
        or (isinstance(model, KMedoids) and getattr(model, "_kind", None) == "vectors")
        else None
    )
    if model is None:
        matrix, names = as_rows(X), names_of(X)
    elif vectors is None:
        matrix = as_rows(model._distances(X))
        names = [f"distance to centre {at}" for at in range(matrix.shape[1])]
    else:
        matrix, names = vectors._fitted_matrix(X), vectors._columns
    naming(names, _native.check, matrix, None, None)
    codes, labels = encode(given if model is None else model.predict(X), len(matrix))
    shown, weights = _sample(codes, most)
    plane = _plane(matrix, shown, weights, names, vectors)
    if vectors is None:
        centers = _mean_places(matrix, codes, plane)
    elif vectors._distance[0] == "cosine":
        # A direction has no one place among the rows, so it is marked amid those shown.
        centers = _means(plane.rows, codes[shown])
    else:
        centers = (vectors.cluster_centers_[labels] - plane.origin) @ plane.axes
    return Layout(plane, shown, centers, codes, labels)


def _plane(
    matrix: Rows,
    shown: NDArray[np.intp],
    weights: Floats,
    names: Names,
    model: BaseKMeans | KMedoids | None,
) -> Plane:
    sparse = isinstance(matrix, SparseMatrix)
    rows: Any = (matrix.source if isinstance(matrix, SparseMatrix) else matrix)[shown].astype(
        np.float64
    )
    if isinstance(model, MahalanobisKMeans):
        return project(rows, weights, names, model._standard_factors)
    if model is None:
        return project(rows, weights, names, None)
    _, factors, origin = model._scaling
    if model._distance[0] == "cosine" and matrix.shape[1] > 2:
        rows = rows if origin is None else rows - origin
        squares = rows.power(2) if sparse else rows**2
        lengths = np.sqrt(squares @ (np.ones(matrix.shape[1]) if factors is None else factors**2))
        rows = rows.multiply(1 / lengths[:, None]).tocsr() if sparse else rows / lengths[:, None]
    return project(rows, weights, names, factors)


def _mean_places(matrix: Rows, codes: Codes, plane: Plane) -> Floats:
    """Where the mean of all of each cluster's rows lies."""
    if isinstance(matrix, SparseMatrix):
        return _means(matrix.source @ plane.axes - plane.origin @ plane.axes, codes)
    blocks: list[Any] = np.array_split(matrix, -(-matrix.size // _BLOCK_VALUES))
    return _means(np.vstack([(block - plane.origin) @ plane.axes for block in blocks]), codes)


def _means(places: Floats, codes: Codes) -> Floats:
    sums: Floats = np.column_stack([np.bincount(codes, coordinates) for coordinates in places.T])
    return sums / np.bincount(codes)[:, None]


def _sample(codes: Codes, most: int) -> tuple[NDArray[np.intp], Floats]:
    """Rows in random order, so that no cluster hides another, and how many each stands for."""
    sizes = np.bincount(codes)
    counts = np.minimum(sizes, np.clip(most // (2 * len(sizes)), 1, _LEAST_ROWS))
    spare = np.clip(most - counts.sum(), 0, len(codes) - counts.sum())
    counts += (sizes - counts) * spare // max(1, len(codes) - counts.sum())
    rng = np.random.default_rng(0)
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
    drawn = [rng.choice(*pair, replace=False) for pair in zip(members, counts, strict=True)]
    shown = rng.permutation(np.concatenate(drawn))
    return shown, (sizes / counts)[codes[shown]]
