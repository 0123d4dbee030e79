"""k-means by splitting one cluster at a time."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._base.kmeans import BaseKMeans, KMeansSweeper
from centroidal._common import parameters
from centroidal._common.brief import brief
from centroidal._common.parameters import InitFunction, InitName, Refine
from centroidal._common.steps import Reporter
from centroidal._input.arrays import Floats
from centroidal._input.names import naming
from centroidal._input.scaling import Prepared
from centroidal._persist.state import Saved, vector_state

_STRATEGIES = "biggest_inertia", "largest_cluster"


@dataclass(eq=False, repr=False, kw_only=True)
class BisectingKMeans(BaseKMeans):
    """k-means that starts with one cluster and splits clusters in two until it has ``n_clusters``.

    Each row is then assigned to its nearest centre. :class:`KMeans` reaches a lower inertia. Use
    this class for more even clusters, or to replace scikit-learn's class of the same name. The
    other parameters are those of :class:`KMeans`, except that there is no ``refine``.

    Parameters
    ----------
    bisecting_strategy : {"biggest_inertia", "largest_cluster"}, default "biggest_inertia"
        Whether to split the cluster with the highest inertia next, or the one with the most rows.
    metric : {"euclidean", "cosine"}, default "euclidean"
    init, n_init, max_iter, tol, algorithm
        These apply to each split. ``init`` is a string or a function, and ``n_init="auto"`` is 1.

    Examples
    --------
    >>> BisectingKMeans(3, random_state=0).fit([[0], [1], [10], [11], [30]]).inertia_
    1.0
    """

    bisecting_strategy: Literal["biggest_inertia", "largest_cluster"] = "biggest_inertia"
    metric: Literal["euclidean", "cosine"] = "euclidean"
    init: InitName | InitFunction = "auto"
    algorithm: Literal["auto", "lloyd", "elkan"] = "auto"
    copy_x: bool = True
    refine: Refine = field(default=False, init=False)

    _saved_as = Saved("bisecting-k-means", vector_state())

    def _fit_prepared(self, data: Prepared, report: Reporter | None) -> None:
        """A function as `init` restarts each split, and not the whole fit."""
        self._fit(data, report)

    def _fit(self, data: Prepared, report: Reporter | None) -> None:
        if self.bisecting_strategy not in _STRATEGIES:
            raise ValueError(
                f"bisecting_strategy={brief(self.bisecting_strategy)} is not valid; pass "
                "'biggest_inertia' or 'largest_cluster'"
            )
        bisect = functools.partial(
            _native.fit_bisecting, by_size=self.bisecting_strategy == "largest_cluster"
        )
        if not callable(self.init):
            fit = self._fit_used_columns(
                data, report, lambda rows, chosen: bisect(rows, data.weights, chosen, starter=None)
            )
            return self._adopt(fit, data)
        rows, generator = data.for_user(), parameters.generator(self.random_state)

        def starter(members: NDArray[np.uintp]) -> Floats:
            return self._called_init(rows[members], 2, generator, data)

        chosen = self._core_parameters(data, report)
        fit = naming(data.names, bisect, data.matrix, data.weights, chosen, starter=starter)
        self._adopt(fit, data)

    def _initialisation(self, data: Prepared) -> str | Floats:
        if not (isinstance(self.init, str) or callable(self.init)):
            raise ValueError(
                "init cannot be known centres, as each split needs two of its own; pass the name "
                "of a method, or a function"
            )
        return "auto" if callable(self.init) else super()._initialisation(data)

    def _automatic_starts(self, init: str, refine: float) -> int:
        return 1

    def _takes_sparse(self) -> bool:
        return True

    def _reads_narrow(self, metric: str, p: float) -> bool:
        return True

    def _sweeper(self, data: Prepared, largest_k: int) -> KMeansSweeper:
        return _Sweeper(self, data)


class _Sweeper(KMeansSweeper):
    """With one seed, each k has the splits of smaller ones, so no fit is grown from another."""

    falls_with_k = False
