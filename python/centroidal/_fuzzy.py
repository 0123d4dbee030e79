"""Fuzzy k-means."""

from __future__ import annotations

import copy
import math
import sys
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.kmeans import BaseKMeans, KMeansSweeper
from centroidal._common import parameters
from centroidal._common.steps import Reporter
from centroidal._input.arrays import Floats
from centroidal._input.names import naming
from centroidal._input.scaling import Prepared
from centroidal._persist import checks
from centroidal._persist.state import Saved, vector_state


@dataclass(eq=False, repr=False, kw_only=True)
class FuzzyKMeans(BaseKMeans):
    """Fuzzy c-means clustering, in which each row has a degree of membership in every cluster.

    The other parameters are those of :class:`KMeans`.

    Parameters
    ----------
    m : float above 1, or "auto", default "auto"
        The fuzzifier. Near 1, memberships are close to 0 or 1. If it is too large for the data,
        the centres collapse onto each other. ``"auto"`` picks a value up to 2 that avoids this.
    init, n_init, refine
        These control the k-means fit that gives the initial centres. An array is used directly.
    max_iter : int, default 300
        The maximum number of iterations.
    tol : float, default 1e-5
        Iterations stop when no membership changes by more than this.

    Attributes
    ----------
    membership_ : float64 array of shape (n_samples, n_clusters)
        Each row's degrees of membership, which add up to 1.
    labels_ : int32 array of shape (n_samples,)
        Each row's nearest centre, which is also where its membership is largest.
    inertia_ : float
        The weighted sum of ``membership_ ** m_`` times the squared distances.
    m_ : float
        The fuzzifier that was used.
    partition_coefficient_ : float
        The sum of a row's squared memberships, averaged over the rows. It runs from
        1 / n_clusters, if all memberships are equal, to 1, if each row is wholly in one cluster.
    """

    m: float | Literal["auto"] = "auto"
    tol: float = 1e-5

    membership_: Floats = field(init=False)
    m_: float = field(init=False)
    partition_coefficient_: float = field(init=False)
    _saved_as = Saved(
        "fuzzy-k-means",
        vector_state("euclidean"),
        membership=("membership_", checks.floats("rows", "clusters", within=checks.SHARE)),
        m=("m_", checks.number(math.nextafter(1, 2), sys.float_info.max)),
        partition_coefficient=("partition_coefficient_", checks.ANY_NUMBER),
        safer_m=("_safer_m", checks.nullable(checks.number(1))),
    )

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's degree of membership in each cluster."""
        matrix = self._prepare_as_fitted(X).matrix
        return naming(self._columns, _native.memberships, matrix, self._plain_predictor(), self.m_)

    def _fit(self, data: Prepared, report: Reporter | None) -> None:
        arguments = data.matrix, data.weights, self._core_parameters(data, report), self._given_m()
        fit, fuzziness = naming(data.names, _native.fit_fuzzy, *arguments)
        self._adopt(fit, data)
        self.m_ = fuzziness["m"]
        self.membership_ = fuzziness["memberships"]
        self.partition_coefficient_ = fuzziness["partition_coefficient"]
        self._safer_m = fuzziness["safer_m"]

    def _reorder(self, order: NDArray[np.intp]) -> None:
        super()._reorder(order)
        self.membership_ = self.membership_.take(order, axis=1)

    def _given_m(self) -> float | None:
        if isinstance(self.m, str) and self.m == "auto":
            return None
        return parameters.number("m", self.m, rule="'auto' or a finite number > 1")

    def _inertia(self, data: Prepared) -> float:
        return _native.fuzzy_inertia(data.matrix, data.weights, self._plain_predictor(), self.m_)

    def _flaws(self) -> list[str]:
        if self._safer_m is None:
            return super()._flaws()
        decimals = 1 - math.floor(math.log10(self._safer_m - 1))
        safer = math.floor(self._safer_m * 10**decimals) / 10**decimals
        return [
            f"m={self.m_:g} is too large for this data: centres collapsed onto each other. Pass "
            f"m={safer:.{decimals}f} or m='auto', or fewer clusters"
        ]

    def _sweeper(self, data: Prepared, largest_k: int) -> KMeansSweeper:
        sweeper = KMeansSweeper(self, data)
        if self._given_m() is None:
            # Objectives compare only at one m, and the most clusters need the smallest.
            trial: Any = sweeper.fit(largest_k)
            sweeper.template = copy.copy(self).set_params(m=trial.m_)
        return sweeper
