"""Choosing k and fitting under limits.

Loads that add up to less than the capacities may still not be packed into k clusters, and only a
fit can tell. An automatic choice then goes on to a larger k.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from centroidal._balanced import BalancedKMeans
from centroidal._base.clusterer import BaseClusterer
from centroidal._common.steps import Reporter
from centroidal._input.scaling import Prepared
from centroidal._selection.sweep import KSweep
from centroidal.table._messages import Note, counted
from centroidal.table._segment.limits import TableLimits
from centroidal.table._segment.search import Found, Search, check_enough_rows
from centroidal.table._steps.clusters import LimitedClusters
from centroidal.table._steps.step import Rows

# A failed packing is slow. So k first rises by this share, and then by this factor more each time;
# after a success, this many bisections look for a smaller k.
_FIRST_STEP, _GROWTH, _BISECTIONS = 1 / 32, 3, 3


@dataclass
class LimitedFit:
    limits: TableLimits
    search: Search
    template: BaseClusterer
    rows: Rows
    unpacked: set[int] = field(default_factory=set)
    """The numbers of clusters for which no packing of the loads was found."""

    def run(self) -> Found:
        """The fitted estimator, with its clusters numbered by size."""
        rows, loads = len(self.rows.matrix), self.rows.loads
        if (k := self.search.request.k) is not None:
            check_enough_rows(k, rows)
            self.limits.check_k(k, rows, loads)
            return Found(self._first_packed([k]), None, [])
        candidates, compared = self._candidates()
        sweep, notes = self._sweep(compared)
        least = sweep.best_k if sweep else min(compared, default=0)
        estimator = self._first_packed([k for k in candidates if k >= least])
        if failed := [k for k in self.unpacked if k < estimator.n_clusters]:
            clusters = counted(max(failed), "cluster")
            notes.append(
                Note(f"No way was found to pack the loads into {clusters}, so there are more.")
            )
        if sweep is None or sweep.best_k != estimator.n_clusters:
            return Found(estimator, None, notes)
        return Found(estimator, replace(sweep, model=estimator), notes)

    def _candidates(self) -> tuple[Sequence[int], list[int]]:
        """Every k that may be taken, and those of them that are compared by their scores."""
        rows, loads = len(self.rows.matrix), self.rows.loads
        possible = self.limits.checked_ks(rows, loads)
        if self.search.request.k_range is None:
            return possible, [k for k in self.search.request.ks(rows) if k in possible and k < rows]
        asked = [k for k in self.search.checked_ks(rows) if k in possible]
        if not asked:
            raise self.limits.outside_range(possible, rows)
        return asked, asked

    def _sweep(self, ks: list[int]) -> tuple[KSweep | None, list[Note]]:
        """None if fewer than two of `ks` can be packed, which leaves nothing to compare."""
        if len(ks) < 2:
            return None, []
        swept, notes = self.search.sample(self.rows, ks[-1])
        share = len(swept.matrix) / len(self.rows.matrix)
        limits = self.limits.of_sample(share, self.rows.loads, swept.loads)
        trial = _Trial(**self.template.get_params())
        trial.set_params(**limits.parameters(len(swept.matrix), None))
        trial.limits, trial.unpacked = limits, self.unpacked
        sweep = self.search.sweep(trial, swept, ks)
        packed = [k for k in ks if k not in self.unpacked]
        return (sweep, notes) if packed == ks else self._sweep(packed)

    def _first_packed(self, ks: Sequence[int]) -> BaseClusterer:
        """The fit for the first of `ks` that can be packed, as far as a few attempts can tell."""
        failed = -1
        for at in _growing_positions(len(ks), max(1, int(ks[0] * _FIRST_STEP))):
            if (estimator := self._fitted(ks[at])) is not None:
                break
            failed = at
        else:
            raise self.limits.unpacked(ks, self.rows.loads)
        for _ in range(_BISECTIONS):
            if (middle := (failed + at) // 2) == failed:
                break
            if (smaller := self._fitted(ks[middle])) is None:
                failed = middle
            else:
                estimator, at = smaller, middle
        return estimator

    def _fitted(self, k: int) -> BaseClusterer | None:
        if k in self.unpacked:
            return None
        estimator = copy.copy(self.template)
        estimator.set_params(**self.limits.parameters(len(self.rows.matrix), k))
        try:
            self.search.fit(LimitedClusters(estimator), self.rows, k)
        except ValueError as error:
            if not _is_unpacked(error):
                raise
            self.unpacked.add(k)
            return None
        return estimator


class _Trial(BalancedKMeans):
    """The estimator of a sweep, whose equal sizes follow k, and which outlasts a failed packing."""

    limits: TableLimits
    unpacked: set[int]
    """Shared by the copies that the sweep makes."""

    def _fit(self, data: Prepared, report: Reporter | None) -> None:
        k = self.n_clusters
        if k not in self.unpacked:
            if self.limits.equal_sizes:
                sizes = self.limits.parameters(data.rows, k)
                self.set_params(**sizes | {"load_max": self.load_max})
            try:
                return super()._fit(data, report)
            except ValueError as error:
                if not _is_unpacked(error):
                    raise
                self.unpacked.add(k)
        # The elbow of the next k needs an objective for this one, and equal sizes come close.
        self.set_params(size_min=None, size_max=None, load_max=None)
        return super()._fit(data._replace(loads=None), report)


def _is_unpacked(error: ValueError) -> bool:
    return hasattr(error, "is_unpacked")


def _growing_positions(count: int, step: int) -> Iterator[int]:
    """0, `step`, and then ever further, ending with the last of `count`."""
    at = 0
    while at < count - 1:
        yield at
        at = _GROWTH * at or step
    yield count - 1
