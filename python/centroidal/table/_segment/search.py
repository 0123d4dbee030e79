"""Fitting an estimator to a table's rows, for one k or for a range of them."""

import functools
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from centroidal import _internals
from centroidal._base.clusterer import BaseClusterer
from centroidal._common.errors import ConvergenceWarning
from centroidal._common.progress import Watcher
from centroidal._selection.choose import Segmenting, sweep_of
from centroidal._selection.sweep import KSweep
from centroidal.table._messages import Note, TableError, counted
from centroidal.table._segment.request import Request
from centroidal.table._segment.resampling import MANY_CLUSTERS, STABLE, resampled, usual_size
from centroidal.table._steps.clusters import Clusters, clusters_of
from centroidal.table._steps.step import Rows

# The sample on which k is chosen has at least this many rows for each cluster.
_SWEPT_PER_CLUSTER = 20


class Found(NamedTuple):
    estimator: BaseClusterer
    sweep: KSweep | None
    notes: list[Note]


class Search(NamedTuple):
    name: str
    """That of the table."""
    request: Request
    sample_size: int
    """k is chosen on at most this many rows."""

    def checked_ks(self, rows: int) -> Sequence[int]:
        if rows < 3:
            raise TableError(
                f"{self.name} has {counted(rows, 'usable row')}; choosing k needs at least 3"
            )
        if not ((ks := self.request.ks(rows)) and 2 <= ks[-1] < rows):
            raise TableError(
                f"`k_range` must end between 2 and {rows - 1}, one below the usable rows"
            )
        return ks

    def sample(self, rows: Rows, largest_k: int) -> tuple[Rows, list[Note]]:
        if len(rows.matrix) <= (size := max(self.sample_size, _SWEPT_PER_CLUSTER * largest_k)):
            return rows, []
        drawn = np.random.default_rng(self.request.seed).choice(
            len(rows.matrix), size, replace=False
        )
        text = f"k was chosen on a random sample of {size:,} rows; then all rows were clustered."
        return rows.of(np.sort(drawn)), [Note(text)]

    def sweep(
        self,
        template: BaseClusterer,
        rows: Rows,
        ks: Sequence[int],
        segmenting: Segmenting | None = None,
    ) -> KSweep:
        def is_stable(model: BaseClusterer) -> bool:
            # Very many clusters get no verdict, as their refits would take too long.
            if model.n_clusters > MANY_CLUSTERS:
                return True
            clusters, size = clusters_of(model), usual_size(rows)
            found = resampled(clusters, rows, model.labels_, size, show_resampling)
            return bool(found.stability.min() >= STABLE)

        show_resampling = functools.partial(self.request.progress, "Resampling")
        segmenting = segmenting and segmenting._replace(is_stable=is_stable)
        data = _internals.prepared(template, rows.matrix, rows.weights, rows.loads)
        with warnings.catch_warnings():
            # With few distinct rows the larger k simply get no score.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return sweep_of(template, data, ks, "auto", self._watcher("Choosing k"), segmenting)

    def fit(self, clusters: Clusters, rows: Rows, k: int) -> None:
        check_enough_rows(k, len(rows.matrix))
        self.request.progress("Clustering", 0)
        clusters.fit(rows, k, self._watcher("Clustering"))

    def _watcher(self, step: str) -> Watcher:
        return lambda _, share: self.request.progress(step, share)


def check_enough_rows(k: int, rows: int) -> None:
    if k > rows:
        raise TableError(
            f"`n_clusters` is {k}, but only {counted(rows, 'row')} can be used; pass fewer"
        )
