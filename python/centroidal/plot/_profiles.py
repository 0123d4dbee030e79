"""Clusters of series, or of rows with many columns, as curves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer
from centroidal._common import parameters
from centroidal._common.metrics import record_of
from centroidal._input.arrays import Floats, as_matrix
from centroidal._input.labels import encode
from centroidal._input.names import Names, names_of, naming
from centroidal.plot._clustering import model_of
from centroidal.plot._style import COLOURS, panels

_MOST_TICKS = 20


class _Curves(NamedTuple):
    rows: Any
    names: Names = None
    centers: Any = None
    """None if each cluster's mean stands for it."""
    origin: Floats | float = 0.0
    spreads: Floats | None = None

    def drawn(self, curve: Floats) -> Floats:
        values = curve if self.spreads is None else (curve - self.origin) / self.spreads
        return np.column_stack([np.arange(len(values)), values])


def profiles(
    X: Any,
    clustering: Any,
    *,
    max_rows: int = 100,
    max_panels: int = 16,
    ax: Sequence[Axes] | NDArray[Any] | None = None,
) -> NDArray[Any]:
    """A panel for each cluster, with its rows as thin curves and its centre as a bold one.

    ``clustering`` is a fitted model, a ``KSweep``, or one label for each row. With labels, or under
    the cosine, the bold curve is the cluster's mean. A model with ``scale`` is drawn in its scaled
    units, and one with ``metric="dtw"`` may have series of any lengths. A panel shows a sample of
    ``max_rows`` rows, and the largest ``max_panels`` clusters have one. The columns of a data frame
    name the points of the x axis. ``ax`` holds an Axes for each panel;
    those that were used are returned.
    """
    model, most = model_of(X, clustering), parameters.count("max_rows", max_rows)
    curves = _curves(X, model)
    codes, labels = encode(clustering if model is None else model._labels_of(X), len(curves.rows))
    sizes, rng = np.bincount(codes), np.random.default_rng(0)
    by_size = np.argsort(-sizes, kind="stable")
    # Empty rows are in no cluster, and take no colour.
    first = int(model is not None and labels[0] == -1)
    by_size = by_size[by_size >= first]
    if not len(by_size):
        raise ValueError("every row of X is empty, so none is in a cluster; pass other rows")
    largest = by_size[: parameters.count("max_panels", max_panels)]
    axes = panels(ax, len(largest), 3.3, 2.6)
    for code, panel in zip(np.sort(largest), axes, strict=True):
        members, colour = (
            np.flatnonzero(codes == code),
            COLOURS[(code - first) % (len(COLOURS) - 1)],
        )
        shown = rng.choice(members, min(most, len(members)), replace=False)
        lines = [curves.drawn(curves.rows[row]) for row in shown]
        alpha = float(np.clip(12 / len(lines), 0.08, 0.6))
        panel.add_collection(LineCollection(lines, colors=colour, alpha=alpha, linewidths=0.8))
        if curves.centers is None:
            center = curves.rows.mean(axis=0, dtype=np.float64, where=(codes == code)[:, None])
        else:
            center = np.ravel(curves.centers[labels[code]])
        panel.plot(*curves.drawn(center).T, color="black", lw=1.8)
        title = f"{labels[code]}: {len(members):,} row{'s' * (len(members) > 1)}"
        panel.set_title(title, size="medium", parse_math=False)
        if curves.spreads is not None:
            panel.set_ylabel("from the mean, in scaled units", size="small")
        if curves.names is None:
            panel.set_xlabel(
                "column" if isinstance(curves.rows, np.ndarray) else "step", size="small"
            )
        else:
            ticks = range(0, len(curves.names), -(-len(curves.names) // _MOST_TICKS))
            names = [str(curves.names[at])[:20] for at in ticks]
            turn = 90 * (sum(map(len, names)) > 24)
            panel.set_xticks(ticks, names, rotation=turn, size="small", parse_math=False)
    if ax is None and len(largest) < len(by_size):
        axes[0].figure.suptitle(f"The {len(largest)} largest of {len(by_size):,} clusters")
    return np.array(axes)


def _curves(X: Any, model: BaseClusterer | None) -> _Curves:
    if model is None:
        naming(names_of(X), _native.check, matrix := as_matrix(X), None, None)
        return _Curves(matrix, names_of(X))
    model._require_fitted()
    if getattr(model, "metric", None) == "dtw":
        series: Any = model._prepare_as_fitted(X).objects
        if series.channels > 1:
            raise ValueError("the series have several channels; pass one of them, with the labels")
        return _Curves(np.split(series.steps, series.starts[1:-1]), centers=model.cluster_centers_)
    points = model._coordinates(X) if hasattr(model, "_scaling") else None
    if points is None or points.centers is None or not isinstance(points.matrix, np.ndarray):
        raise TypeError(
            "only dense columns of numbers and series can be drawn as curves; pass such columns, "
            "with the model's labels"
        )
    centers = None if record_of(points.metric).of_directions else points.centers
    origin = points.matrix.mean(axis=0, dtype=np.float64)
    return _Curves(points.matrix, points.names, centers, origin, model.scale_)
