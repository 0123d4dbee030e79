"""How far the clusters can be relied on."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._common.progress import Watcher
from centroidal._selection.separation import stand_apart
from centroidal._selection.stability import RESAMPLES, stability
from centroidal._selection.sweep import KSweep
from centroidal.table._segment.fitting import Segmentation
from centroidal.table._segment.profile import MANY_CLUSTERS

# Hennig (2008) calls a cluster stable from the first index on, and doubtful below the second.
STABLE, DOUBTFUL = 0.75, 0.6
# Refits take this many rows; of a wide table this many cells, but no fewer than this many rows.
_SAMPLE_ROWS, _SAMPLE_CELLS, _WIDE_ROWS = 3000, 300_000, 1000
_MOST_ROWS, _LEAST_OF_CLUSTER = 50_000, 50
# Another k is about as good with this share of the silhouette.
_AS_GOOD, _MOST_OTHERS = 0.95, 3

Kind = Literal["separate groups", "stable division", "unstable division"]


class Verdict(NamedTuple):
    kind: Kind
    stability: list[float]
    is_apart: list[bool]
    """For each cluster, whether a gap parts it from all others."""


def judge(found: Segmentation, is_rounded: bool, progress: Watcher) -> Verdict | None:
    """None for one cluster, for very many, or where limits and not the rows set the borders."""
    if (
        not 1 < len(found.clusters.table_labels) <= MANY_CLUSTERS
        or not found.clusters.has_free_borders
    ):
        return None
    rows = int(found.is_learned.sum())
    size = min(_SAMPLE_ROWS, max(_WIDE_ROWS, _SAMPLE_CELLS // found.seen.matrix.shape[1]))
    verdict = _judge(found, size, is_rounded, progress)
    # More rows reproduce more, so a small sample alone must not condemn a large table.
    if verdict.kind == "unstable division" and rows // RESAMPLES > 2 * size:
        return _judge(found, min(rows // RESAMPLES, _MOST_ROWS), is_rounded, progress)
    return verdict


def _judge(found: Segmentation, size: int, is_rounded: bool, progress: Watcher) -> Verdict:
    clusters, k = found.clusters, len(found.clusters.table_labels)
    is_drawn, weights = _sample(found, size)
    rows, labels, starts = (
        found.learned(is_drawn),
        found.labels[is_drawn],
        clusters.resampled_starts,
    )
    indices = stability(
        clusters.estimator, rows, labels, weights, starts, lambda done: progress("Resampling", done)
    )
    points = clusters.placed(rows[is_full := clusters.placeable(rows)])
    rounding = clusters.rounding(points) if is_rounded else 0 * points[0]
    is_apart = stand_apart(points, labels[is_full], k, rounding)
    mean = np.average(indices, weights=np.bincount(labels, weights, k))
    kind: Kind = "separate groups" if is_apart.all() else "stable division"
    if mean < STABLE or indices.min() < DOUBTFUL:
        kind = "unstable division"
    return Verdict(kind, indices.tolist(), is_apart.tolist())


def other_ks(sweep: KSweep | None) -> list[int]:
    """Those that are about as good as the pick."""
    if sweep is None:
        return []
    own = sweep.silhouette[sweep.ks == sweep.best_k][0]
    is_good = (sweep.silhouette >= own - (1 - _AS_GOOD) * abs(own)) & (sweep.ks != sweep.best_k)
    best = np.argsort(-sweep.silhouette[is_good], kind="stable")[:_MOST_OTHERS]
    return sorted(sweep.ks[is_good][best].tolist())


def _sample(found: Segmentation, size: int) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Learned rows, and the weight that each stands for."""
    labels = found.labels[found.is_learned]
    sizes = np.maximum(np.bincount(labels), 1)
    chances = np.clip(_LEAST_OF_CLUSTER / sizes, min(1, size / len(labels)), 1)[labels]
    is_drawn = found.is_learned.copy()
    is_drawn[found.is_learned] = is_own = np.random.default_rng(0).random(len(labels)) < chances
    weights = chances.min() / chances[is_own]
    given = found.seen.weights
    return is_drawn, weights if given is None else weights * given[is_drawn]
