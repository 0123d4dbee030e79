"""The clusters and their centres."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike, NDArray

from centroidal import _native, _parameters
from centroidal._arrays import Floats
from centroidal._clusterer import Clusterer
from centroidal._columns import Names, names_of, naming
from centroidal._labels import encode
from centroidal._mahalanobis import MahalanobisKMeans
from centroidal._space import Codes
from centroidal._sparse import Rows, SparseMatrix, as_rows
from centroidal.plot._clustering import model_of
from centroidal.plot._projection import Plane, project
from centroidal.plot._style import COLOURS, axes_or_new

# Even a tiny cluster shows this many rows, if it has them and there is room.
_LEAST_ROWS = 25
_BLOCK_VALUES = 1 << 20
# Beyond this many, the centres' names would hide the rows.
_NAMED = 60
# An ellipse of this many standard deviations holds 95% of a Gaussian's rows.
_REACH = 2.448


def clusters(
    X: ArrayLike, clustering: Any, *, max_rows: int = 20_000, ax: Axes | None = None
) -> Axes:
    """The rows, coloured by cluster, with each cluster's name beside its centre.

    ``clustering`` is a fitted model, a ``KSweep``, or one label for each row. More than two columns
    are projected on their first two principal components, in the model's scaling. Of more than
    ``max_rows`` rows, a sample is drawn in which every cluster appears. Mahalanobis clusters get
    the ellipses that should hold 95% of their rows.
    """
    model = model_of(X, clustering)
    matrix, columns = (
        (as_rows(X), names_of(X)) if model is None else (model._fitted_matrix(X), model._columns)
    )
    naming(columns, _native.check, matrix, None, None)
    codes, labels = encode(clustering if model is None else model.predict(X), len(matrix))
    names = list(map(str, labels))
    shown, weights = _sample(codes, _parameters.count("max_rows", max_rows))
    plane = _plane(matrix, shown, weights, columns, model)
    if model is None:
        centers = _mean_places(matrix, codes, plane)
    elif model._distance[0] == "cosine":
        # A direction has no one place among the rows, so it is marked amid those shown.
        centers = _means(plane.rows, codes[shown])
    else:
        centers = (model.cluster_centers_[labels] - plane.origin) @ plane.axes

    ax = axes_or_new(ax, height=5.2)
    colours = to_rgba_array(COLOURS)[_colouring(centers)]
    area = float(np.clip(30_000 / len(shown), 3, 30))
    x, y = plane.rows.T
    ax.scatter(x, y, area, colours[codes[shown]], alpha=0.7, lw=0, rasterized=len(shown) > 2000)
    x, y = centers.T
    ax.scatter(x, y, 2 * area + 14, colours, marker="X", edgecolors="black", linewidths=0.7)
    if len(names) <= _NAMED:
        # A halo keeps a name legible without hiding a small cluster, as a box would.
        style: dict[str, Any] = {
            "size": "large" if len(names) <= 12 else "small",
            "weight": "bold",
            "color": "black",
            "path_effects": [withStroke(linewidth=2.5, foreground="white")],
            "parse_math": False,
        }
        for name, center in zip(names, centers, strict=True):
            ax.annotate(name, tuple(center), (4, 4), textcoords="offset points", **style)
    if isinstance(model, MahalanobisKMeans) and matrix.shape[1] > 1:
        shapes = plane.axes.T @ model.covariances_[labels] @ plane.axes
        for center, shape, colour in zip(centers, shapes, colours, strict=True):
            ax.add_patch(_ellipse(center, shape, colour))
    ax.set_xlabel(plane.labels[0], parse_math=False)
    ax.set_ylabel(plane.labels[1], parse_math=False)
    if matrix.shape[1] == 1:
        ax.set_yticks([])
    title = f"{len(names)} cluster{'s' * (len(names) > 1)} of {len(codes):,} rows"
    ax.set_title(title if len(shown) == len(codes) else f"{title}; {len(shown):,} are shown")
    return ax


def _plane(
    matrix: Rows, shown: NDArray[np.intp], weights: Floats, names: Names, model: Clusterer | None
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


def _ellipse(center: Floats, covariance: Floats, colour: Floats) -> Ellipse:
    variances, directions = np.linalg.eigh(covariance)
    width, height = 2 * _REACH * np.sqrt(variances.clip(0))
    angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
    return Ellipse(tuple(center), width, height, angle=angle, fill=False, ec=colour, lw=1.5)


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


def _colouring(centers: Floats) -> NDArray[np.intp]:
    """A colour for each cluster: with too few to go round, the one that is in use farthest away."""
    colours = np.arange(len(centers)) % len(COLOURS)
    spans = np.ptp(centers, axis=0)
    points = (centers - centers[0]) / np.where(spans > 0, spans, 1)
    for cluster in range(len(COLOURS), len(centers)):
        nearest = np.full(len(COLOURS), np.inf)
        np.minimum.at(nearest, colours[:cluster], np.hypot(*(points[:cluster] - points[cluster]).T))
        colours[cluster] = nearest.argmax()
    return colours
