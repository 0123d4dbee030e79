"""Which rows a map shows, and where they and the centres lie on it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer, Coordinates
from centroidal._common.metrics import record_of
from centroidal._input.arrays import Codes, Floats
from centroidal._input.labels import encode
from centroidal._input.names import names_of, naming
from centroidal._input.places import check_order
from centroidal._input.sparse import Rows, SparseMatrix, as_rows
from centroidal.plot._globe import Chart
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
    chart: Chart | None
    """If the rows are places."""
    points: Coordinates

    def place(self, centers: Floats) -> Floats:
        """Where other centres lie. Under the cosine they have length 1, as the rows do."""
        matrix = centers if self.chart is None else self.chart.points(centers)
        rows = _rows(self.points._replace(matrix=matrix), np.arange(len(matrix)))
        return np.asarray((rows - self.plane.origin) @ self.plane.axes)


def lay_out(X: Any, model: BaseClusterer | None, given: Any, metric: str, most: int) -> Layout:
    """For a model, or else the `given` labels and `metric`."""
    points = (
        Coordinates(as_rows(X), names_of(X), metric=metric)
        if model is None
        else model._coordinates(X)
    )
    naming(points.names, _native.check, points.matrix, None, None)
    if model is not None and (given := model._labels_of(X)).min() < 0:
        # An empty row has no cluster, and no place.
        matrix: Any = getattr(points.matrix, "source", points.matrix)
        points, given = points._replace(matrix=as_rows(matrix[given >= 0])), given[given >= 0]
    codes, labels, chart = *encode(given, len(points.matrix)), None
    if record_of(points.metric).of_places:
        check_order(points.names)
        # The core checks the degrees.
        _native.Predictor(np.zeros((1, 2)), points.metric, 2, None, None).predict(points.matrix)
        places = np.asarray(points.matrix, np.float64)
        chart = Chart.of(places)
        known = None if points.centers is None else chart.points(points.centers)
        points = Coordinates(chart.points(places), None, known)
    shown, weights = stratified_sample(codes, most)
    plane = project(_rows(points, shown), weights, points.names, points.scaling.factors)
    if record_of(points.metric).of_directions:
        # A direction has no one place among the rows, so it is marked amid those shown.
        centers = _means(plane.rows, codes[shown])
    elif points.centers is None:
        centers = _mean_places(points.matrix, codes, plane)
    else:
        centers = (points.centers[labels] - plane.origin) @ plane.axes
    return Layout(plane, shown, centers, codes, labels, chart, points)


def _rows(points: Coordinates, shown: NDArray[np.intp]) -> Any:
    """Under the cosine they have length 1, unless they can be drawn as they are."""
    matrix, (_, factors, origin) = points.matrix, points.scaling
    source: Any = matrix.source if isinstance(matrix, SparseMatrix) else matrix
    rows, sparse = source[shown].astype(np.float64), source is not matrix
    if not record_of(points.metric).of_directions or matrix.shape[1] <= 2:
        return rows
    rows = rows if origin is None else rows - origin
    squares = rows.power(2) if sparse else rows**2
    lengths = np.sqrt(squares @ (np.ones(matrix.shape[1]) if factors is None else factors**2))
    lengths[lengths == 0] = 1
    return rows.multiply(1 / lengths[:, None]).tocsr() if sparse else rows / lengths[:, None]


def _mean_places(matrix: Rows, codes: Codes, plane: Plane) -> Floats:
    """Where the mean of all of each cluster's rows lies."""
    if isinstance(matrix, SparseMatrix):
        return _means(matrix.source @ plane.axes - plane.origin @ plane.axes, codes)
    blocks: list[Any] = np.array_split(matrix, -(-matrix.size // _BLOCK_VALUES))
    return _means(np.vstack([(block - plane.origin) @ plane.axes for block in blocks]), codes)


def _means(places: Floats, codes: Codes) -> Floats:
    sums: Floats = np.column_stack([np.bincount(codes, coordinates) for coordinates in places.T])
    return sums / np.bincount(codes)[:, None]


def stratified_sample(codes: Codes, most: int) -> tuple[NDArray[np.intp], Floats]:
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
