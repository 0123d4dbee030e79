"""What every estimator does, and what ``choose_k`` and the pictures ask of one."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal._base.persistent import Persistent
from centroidal._common import parameters as _parameters
from centroidal._common.errors import ConvergenceWarning, compatible

if TYPE_CHECKING:
    from centroidal._base.spaces import Codes
    from centroidal._common.parameters import Seed
    from centroidal._native import Silhouettes


class Judge(Protocol):
    """Some input under the distance in which a clustering of it is judged."""

    @property
    def rows(self) -> int: ...

    @property
    def pair_work(self) -> float:
        """The work of one of a silhouette's pairs, in that of one Euclidean column."""

    def silhouette(self, codes: Codes, size: int | None, seed: int) -> Silhouettes:
        """The silhouettes of about `size` rows, or of all."""

    def scores(self, codes: Codes) -> tuple[float, float]:
        """Calinski and Harabasz's, and Davies and Bouldin's."""

    def has_structure(self, codes: Codes) -> bool: ...


class BaseClusterer(Persistent):
    """Input is first prepared, so that several fits can share that work. It then has ``rows``."""

    n_clusters: int
    init: Any
    random_state: Seed
    n_threads: int | None
    verbose: bool | int

    labels_: NDArray[np.int32]
    inertia_: float
    n_iter_: int
    _occupied: int
    _log_inertia: float
    _fields: ClassVar[dict[str, str]] = {
        "labels": "labels_",
        "inertia": "inertia_",
        "log_inertia": "_log_inertia",
        "n_iter": "n_iter_",
        "occupied_clusters": "_occupied",
        "scale": "scale_",
    }

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of ``X``. ``y`` is ignored. A failed fit leaves the model as it was."""
        self._fit(self._prepare(X, sample_weight))
        self._warn_of_flaws(stacklevel=3)
        return self

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Each row's nearest centre; a tie goes to the lowest index."""
        raise NotImplementedError

    def transform(self, X: Any) -> Any:
        """The distance from each row to each centre, in scaled units."""
        return self._in_container(self._distances(X), X)

    def fit_predict(
        self, X: Any, y: object = None, sample_weight: ArrayLike | None = None, **options: Any
    ) -> NDArray[np.int32]:
        """Fit, and return ``labels_``."""
        return self.fit(X, sample_weight=sample_weight, **options).labels_

    def fit_transform(
        self, X: Any, y: object = None, sample_weight: ArrayLike | None = None, **options: Any
    ) -> Any:
        """Fit, and return ``transform(X)``."""
        return self.fit(X, sample_weight=sample_weight, **options).transform(X)

    def _prepare(self, X: Any, sample_weight: ArrayLike | None) -> Any:
        raise NotImplementedError

    def _prepare_as_fitted(self, X: Any, sample_weight: ArrayLike | None = None) -> Any:
        raise NotImplementedError

    def _fit(self, data: Any) -> None:
        raise NotImplementedError

    def _distances(self, X: Any) -> Any:
        raise NotImplementedError

    def _space(self, data: Any) -> Judge:
        """The input under this fitted model's distance."""
        raise NotImplementedError

    def _for_sweep(self, data: Any, largest_k: int) -> Self:
        """An estimator whose objectives can be compared up to this many clusters."""
        return self

    def _grown(self, data: Any, clusters: int) -> Self | None:
        """A model with more clusters and no higher an objective, if there is a way to one."""
        return None

    def _reorder(self, order: NDArray[np.intp]) -> None:
        """Makes cluster `order[i]` cluster i, in everything but the labels."""
        self.cluster_centers_ = self.cluster_centers_[order]

    def _objective(self) -> tuple[float, float]:
        """What a sweep compares, and its binary logarithm."""
        return self.inertia_, self._log_inertia

    def _has_one_distance(self) -> bool:
        """Whether scores that rest on its distance can be compared between numbers of clusters."""
        return True

    def _threads(self) -> int | None:
        return _parameters.threads(self.n_threads)

    def _reporter(self) -> Callable[[str], object] | None:
        return functools.partial(print, flush=True) if self.verbose else None

    def _warn_of_flaws(self, stacklevel: int) -> None:
        for message in self._flaws():
            warnings.warn(compatible(ConvergenceWarning, message), stacklevel=stacklevel)

    def _flaws(self) -> list[str]:
        distinct, asked = self._occupied, self._cluster_count()
        message = (
            f"X has only {distinct} distinct rows, as this distance sees them and those of weight "
            f"0 aside, fewer than n_clusters={asked}, so some clusters are empty; pass "
            f"n_clusters <= {distinct}"
        )
        return [message] if distinct < asked else []
