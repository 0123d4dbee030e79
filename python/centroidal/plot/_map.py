"""The clusters and their centres."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike, NDArray

from centroidal import _native, _parameters
from centroidal._arrays import Floats
from centroidal._columns import naming
from centroidal._space import Codes
from centroidal.plot._clustering import clustering_of
from centroidal.plot._projection import project
from centroidal.plot._style import COLOURS, axes_or_new

# Even a tiny cluster shows this many rows, if it has them.
_LEAST_ROWS = 25
# Beyond this many, the centres' names would hide the rows.
_NAMED = 60


def clusters(
    X: ArrayLike, clustering: Any, *, max_rows: int = 20_000, ax: Axes | None = None
) -> Axes:
    """The rows, coloured by cluster, with each cluster's name on its centre.

    ``clustering`` is a fitted model, a ``KSweep``, or one label for each row. More than two columns
    are projected on their first two principal components, in the model's scaling. Of more than
    ``max_rows`` rows, a sample is drawn in which every cluster appears.
    """
    space, codes, names, centers = clustering_of(X, clustering)
    naming(space.names, _native.check, space.matrix, None, space.threads)
    shown, weights = _sample(codes, _parameters.count("max_rows", max_rows))
    rows = space.matrix[shown].astype(np.float64)
    if centers is None:
        centers = np.zeros((len(names), rows.shape[1]))
        np.add.at(centers, codes[shown], rows)
        centers /= np.bincount(codes[shown])[:, None]
    plane = project(space, rows, weights, centers)

    ax = axes_or_new(ax, height=5.2)
    colours = to_rgba_array(COLOURS)[_colouring(plane.centers)]
    area = float(np.clip(30_000 / len(shown), 3, 30))
    x, y = plane.rows.T
    ax.scatter(x, y, area, colours[codes[shown]], alpha=0.7, lw=0, rasterized=len(shown) > 2000)
    x, y = plane.centers.T
    ax.scatter(x, y, 16, "black", marker="+", linewidths=1)
    if len(names) <= _NAMED:
        for name, center, colour in zip(names, plane.centers, colours, strict=True):
            box = {"boxstyle": "round,pad=0.25", "fc": "white", "ec": colour, "lw": 1.5}
            style: dict[str, Any] = {"ha": "center", "va": "center", "color": "black", "bbox": box}
            size = "medium" if len(names) <= 12 else "x-small"
            ax.text(center[0], center[1], name, size=size, parse_math=False, **style)
    ax.set_xlabel(plane.labels[0], parse_math=False)
    ax.set_ylabel(plane.labels[1], parse_math=False)
    if rows.shape[1] == 1:
        ax.set_yticks([])
    title = f"{len(names)} cluster{'s' * (len(names) > 1)} of {len(codes):,} rows"
    ax.set_title(title if len(shown) == len(codes) else f"{title}; {len(shown):,} are shown")
    return ax


def _sample(codes: Codes, most: int) -> tuple[NDArray[np.intp], Floats]:
    """Rows in random order, so that no cluster hides another, and how many each stands for."""
    sizes = np.bincount(codes)
    counts = np.minimum(sizes, np.maximum(sizes * most // len(codes), _LEAST_ROWS))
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
