"""How far the clusters can be relied on."""

from typing import Literal, NamedTuple

import numpy as np

from centroidal._common.progress import Watcher
from centroidal._selection.choose import AS_GOOD
from centroidal._selection.stability import RESAMPLES
from centroidal._selection.sweep import KSweep
from centroidal.table._segment.fitting import Segmentation
from centroidal.table._segment.groups import stand_apart
from centroidal.table._segment.resampling import MANY_CLUSTERS, resampled, usual_size

_MOST_ROWS = 50_000
_MOST_OTHERS = 3

Kind = Literal["separate groups", "stable division", "unstable division"]


class Verdict(NamedTuple):
    kind: Kind
    stability: list[float]
    is_apart: list[bool]
    """For each cluster, whether a gap parts it from all others."""


def judge(found: Segmentation, progress: Watcher) -> Verdict | None:
    """None for one cluster, for very many, or where limits and not the rows set the borders."""
    if (
        not 1 < len(found.clusters.table_labels) <= MANY_CLUSTERS
        or not found.clusters.has_free_borders
    ):
        return None
    rows = int(found.is_learned.sum())
    size = usual_size(found.seen)
    verdict = _judge(found, size, progress)
    # More rows reproduce more, so a small sample alone must not condemn a large table.
    if verdict.kind == "unstable division" and rows // RESAMPLES > 2 * size:
        return _judge(found, min(rows // RESAMPLES, _MOST_ROWS), progress)
    return verdict


def _judge(found: Segmentation, size: int, progress: Watcher) -> Verdict:
    clusters, k = found.clusters, len(found.clusters.table_labels)
    rows, labels, indices, is_stable = resampled(
        clusters,
        found.seen,
        np.where(found.is_learned, found.labels, -1),
        size,
        lambda done: progress("Resampling", done),
    )
    is_full, is_apart = clusters.placeable(rows), np.zeros(k, bool)
    is_apart[np.unique(labels[is_full])] = stand_apart(
        clusters.placed(rows[is_full]), labels[is_full]
    )
    is_apart &= is_apart.any() and clusters.may_have_gaps(rows, labels)
    kind: Kind = "separate groups" if is_apart.all() else "stable division"
    return Verdict(kind if is_stable else "unstable division", indices.tolist(), is_apart.tolist())


def other_ks(sweep: KSweep | None) -> list[int]:
    """Those that are about as good as the pick."""
    if sweep is None or sweep.separate_k:
        return []
    scores = sweep.silhouette if sweep.macro_silhouette is None else sweep.macro_silhouette
    is_good = (scores >= AS_GOOD * abs(np.nanmax(scores))) & (sweep.ks != sweep.best_k)
    best = np.argsort(-scores[is_good], kind="stable")[:_MOST_OTHERS]
    return sorted(sweep.ks[is_good][best].tolist())
