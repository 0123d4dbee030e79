"""Refits to samples of a table's rows, and when they count as stable."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal._selection.stability import stability
from centroidal.table._steps.clusters import Clusters
from centroidal.table._steps.step import Rows

MANY_CLUSTERS = 60
"""Of more than these, none is judged, and only a few are shown."""
# Hennig (2008) calls a cluster stable from the first index on, and doubtful below the second.
STABLE, DOUBTFUL = 0.75, 0.6
# Refits take this many rows; of a wide table this many cells, but no fewer than this many rows.
_SAMPLE_ROWS, _SAMPLE_CELLS, _WIDE_ROWS = 3000, 300_000, 1000
_LEAST_OF_CLUSTER = 50


class Resampled(NamedTuple):
    rows: Floats
    labels: NDArray[np.int32]
    stability: Floats
    is_stable: bool


def usual_size(rows: Rows) -> int:
    return min(_SAMPLE_ROWS, max(_WIDE_ROWS, _SAMPLE_CELLS // rows.matrix.shape[1]))


def resampled(
    clusters: Clusters,
    rows: Rows,
    labels: NDArray[np.int32],
    size: int,
    progress: Callable[[float], object],
) -> Resampled:
    """Refits about `size` of the rows, but for those with the label -1."""
    k = len(clusters.table_labels)
    sizes = np.maximum(np.bincount(labels + 1, minlength=k + 1)[1:], 1)
    # A small cluster is drawn more densely, and its rows then weigh less.
    chances = np.clip(_LEAST_OF_CLUSTER / sizes, min(1, size / sizes.sum()), 1)
    is_drawn = (np.random.default_rng(0).random(len(labels)) < chances[labels]) & (labels >= 0)
    rows, labels = rows.of(is_drawn), labels[is_drawn]
    weights = chances.min() / chances[labels] * (1 if rows.weights is None else rows.weights)
    matrix = clusters.completed(rows)
    indices = stability(clusters.estimator, matrix, labels, weights, progress)
    mean = np.average(indices, weights=np.bincount(labels, weights, k))
    return Resampled(matrix, labels, indices, bool(mean >= STABLE and indices.min() >= DOUBTFUL))
