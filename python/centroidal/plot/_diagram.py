"""The silhouette diagram."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from centroidal._common.parameters import Seed
from centroidal._input.labels import encode
from centroidal._selection.scores import sample_of, space_of
from centroidal.plot._clustering import check_metric, model_of
from centroidal.plot._style import COLOURS, axes_or_new

# More steps than this in one cluster's outline would not show.
_STEPS = 400
# Beyond this many clusters, only some are named.
_NAMED = 60


def silhouette(
    X: ArrayLike,
    clustering: Any,
    *,
    metric: Any = None,
    p: float = 2,
    sample_size: int | Literal["auto"] | None = "auto",
    random_state: Seed = 0,
    ax: Axes | None = None,
) -> Axes:
    """Each row's silhouette as a bar, cluster by cluster, with the mean marked.

    ``clustering`` is a fitted model or a ``KSweep``, which is judged in its own distance and
    scaling, or one label for each row, which is judged in ``metric``. A cluster's height follows
    its size, but is never too thin to see. For the rest, see :func:`centroidal.silhouette_score`.
    """
    if (model := model_of(X, clustering)) is None:
        space, labels = space_of(X, metric or "euclidean", p, None), clustering
    else:
        check_metric(model, metric)
        labels, space = model._labels_of(X), space_of(X, model, p, None)
    codes, names = encode(labels, space.rows)
    sample = sample_of(space, sample_size, random_state)
    found = space.silhouette(codes, sample)
    values, sampled = found["values"], codes[found["rows"]]
    order = np.lexsort((-values, sampled))
    by_cluster, sizes = (
        np.split(values[order], np.cumsum(np.bincount(sampled))[:-1]),
        np.bincount(codes),
    )
    if model is not None and names[0] == -1:
        # Empty rows are in no cluster.
        by_cluster, sizes, names = by_cluster[1:], sizes[1:], names[1:]

    ax = axes_or_new(ax, height=min(12.0, max(4.4, 1 + 0.24 * len(names))))
    even = 1 / len(names)
    heights = np.maximum(sizes / sizes.sum(), min(0.8, len(names) / 30) * even)
    tops = np.cumsum(heights + 0.2 * even) - heights
    for code, bars in enumerate(by_cluster):
        shown = np.linspace(0, len(bars) - 1, min(len(bars), _STEPS)).round().astype(int)
        edges = tops[code] + np.linspace(0, heights[code], len(shown) + 1)
        colour = COLOURS[code % len(COLOURS)]
        ax.stairs(bars[shown], edges, orientation="horizontal", fill=True, color=colour)

    named = slice(None, None, -(-len(names) // _NAMED))
    labels = [f"{name} ({size:,})" for name, size in zip(names, sizes, strict=True)]
    ax.set_yticks((tops + heights / 2)[named], labels[named], parse_math=False)
    ax.tick_params("y", length=0, labelsize="medium" if len(names) <= 15 else "small")
    ax.set_ylim(tops[-1] + heights[-1] + tops[0], 0)
    ax.set_xlim(min(0.0, values.min()) - 0.02, 1)
    ax.axvline(0, color="0.4", linewidth=0.8)
    ax.axvline(found["mean"], color="black", linestyle="--", linewidth=1)
    title = f"Mean silhouette {found['mean']:.3f}"
    if sample is not None:
        title += f" ± {found['standard_error']:.3f}, from {len(values):,} sampled rows"
    ax.set(title=title, xlabel="silhouette (the dashed line is the mean)", ylabel="cluster (rows)")
    return ax
