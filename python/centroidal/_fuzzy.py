"""Fuzzy k-means."""

from __future__ import annotations

import copy
import math
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.kmeans import BaseKMeans, FeatureWeights, Prepared, Refine, Scale
from centroidal._common import parameters as _parameters
from centroidal._input.arrays import Floats
from centroidal._input.names import naming

if TYPE_CHECKING:
    from centroidal._common.parameters import Seed


class FuzzyKMeans(BaseKMeans):
    """Fuzzy c-means: every row belongs to every cluster, to a degree.

    Parameters that are not listed are those of :class:`KMeans`.

    Parameters
    ----------
    m : float above 1, or "auto", default "auto"
        The fuzzifier. Near 1, memberships are all but hard. If it is too large for the data, the
        centres collapse onto each other; ``"auto"`` takes one up to 2 at which they do not.
    init, n_init, refine
        Those of the k-means fit that is the start. An array is the start itself.
    max_iter : int, default 300
    tol : float, default 1e-5
        Iterations end when no membership changes by more than this.

    Attributes
    ----------
    membership_ : float64 array of shape (n_samples, n_clusters)
        Each row adds up to 1.
    labels_ : int32 array of shape (n_samples,)
        Each row's nearest centre, in which its membership is largest.
    inertia_ : float
        The weighted sum of ``membership_ ** m_`` times the squared distances.
    m_ : float
    partition_coefficient_ : float
        The mean sum of a row's squared memberships: 1 if all are hard, 1 / n_clusters if equal.
    """

    membership_: Floats
    m_: float
    partition_coefficient_: float
    _kind_name = "fuzzy-k-means"
    _fields: ClassVar[dict[str, str]] = {
        "membership": "membership_",
        "m": "m_",
        "partition_coefficient": "partition_coefficient_",
        "safer_m": "_safer_m",
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        m: float | Literal["auto"] = "auto",
        init: str | ArrayLike = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        refine: Refine = "auto",
        max_iter: int = 300,
        tol: float = 1e-5,
        scale: Scale = None,
        feature_weights: FeatureWeights = None,
        random_state: Seed = None,
        n_threads: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.init = init
        self.n_init = n_init
        self.refine = refine
        self.max_iter = max_iter
        self.tol = tol
        self.scale = scale
        self.feature_weights = feature_weights
        self.random_state = random_state
        self.n_threads = n_threads
        self.verbose = verbose

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each row's degree of membership in each cluster."""
        matrix = self._prepare_as_fitted(X).matrix
        return naming(self._columns, _native.memberships, matrix, self._plain_predictor(), self.m_)

    def _fit(self, data: Prepared) -> None:
        arguments = data.matrix, data.weights, self._settings(data), self._given_m()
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
        return _parameters.number("m", self.m, rule="'auto' or a finite number > 1")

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

    def _for_sweep(self, data: Prepared, largest_k: int) -> Self:
        # Objectives compare only at one m, and the most clusters need the smallest.
        if self._given_m() is not None:
            return self
        trial = copy.copy(self).set_params(n_clusters=largest_k)
        trial._fit(data)
        return copy.copy(self).set_params(m=trial.m_)
