"""What the user asked of a fit, and the estimator that this makes."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._balanced import BalancedKMeans
from centroidal._base.clusterer import BaseClusterer
from centroidal._common.metrics import PLAIN, record_of
from centroidal._common.progress import Watcher
from centroidal._fuzzy import FuzzyKMeans
from centroidal._input.scaling import Scale
from centroidal._kmeans import KMeans, KMedians
from centroidal._mahalanobis import MahalanobisKMeans
from centroidal._medoids import KMedoids
from centroidal._minibatch import MiniBatchKMeans
from centroidal._mixed import MixedKMeans
from centroidal.table._messages import TableError
from centroidal.table._segment.limits import TableLimits
from centroidal.table._steps.step import Rows

LARGEST_K = 10
LEAST_SIZE = 3
"""By default, the clusters of the largest k have at least this many rows on average."""
_SEPARABLE = tuple(name for name, own in reversed(PLAIN.items()) if own.is_separable)
_METHODS: dict[str, tuple[type[BaseClusterer], tuple[str, ...]]] = {
    "auto": (KMeans, tuple(PLAIN)),
    "kmeans": (KMeans, tuple(PLAIN)),
    "kmedians": (KMedians, ("manhattan",)),
    "minibatch": (MiniBatchKMeans, tuple(name for name, own in PLAIN.items() if own.has_means)),
    "fuzzy": (FuzzyKMeans, ("euclidean",)),
    "mahalanobis": (MahalanobisKMeans, ()),
    "kmedoids": (KMedoids, tuple(PLAIN)),
    "mixed": (MixedKMeans, _SEPARABLE),
}


class Request(NamedTuple):
    k: int | None
    k_range: Sequence[int] | None
    """In ascending order."""
    method: str
    metric: str | None
    scale: Scale | Literal["auto"]
    column_weights: Mapping[str, float] | None
    seed: int
    limits: TableLimits | None
    progress: Watcher
    before: NDArray[np.int32] | None = None
    """Each row's cluster by an earlier model, whose numbers are to be kept."""

    def check(self) -> None:
        method, metric, record = self.method, self.metric, record_of(self.metric or "euclidean")
        if self.k is not None and self.k_range is not None:
            raise TableError("`n_clusters` and `k_range` are both given; leave one out")
        if method not in _METHODS:
            raise TableError(f"`method` {method!r} is unknown; choose from {', '.join(_METHODS)}")
        if metric is not None and metric not in (metrics := _METHODS[method][1]):
            others = f", or choose from {', '.join(metrics)}" if metrics else ""
            raise TableError(
                f"the method {method} has no `metric` {metric!r}; leave it out{others}"
            )
        if self.limits and (
            method not in ("auto", "kmeans", "kmedians") or not record.takes_limits
        ):
            raise TableError(
                "limits on sizes or loads need the `method` kmeans or kmedians, and another "
                "`metric` than chebyshev; leave those out"
            )
        if record.of_places and (self.scale not in ("auto", None) or self.column_weights):
            raise TableError(
                "the haversine takes degrees as they are; leave out `scale` and `column_weights`"
            )

    @property
    def numbers_only(self) -> str | None:
        """What rules out categories, if anything does."""
        if self.limits is not None:
            return "k-means with limits"
        if self.method not in ("auto", "mixed"):
            return f"the method {self.method}"
        return None if self.metric in (None, *_SEPARABLE) else f"the metric {self.metric}"

    @property
    def against_places(self) -> str | None:
        """An option that rules out taking the haversine unasked."""
        if "haversine" not in _METHODS[self.method][1]:
            return f"the `method` {self.method}"
        if self.scale != "auto":
            return "a `scale`"
        return "`column_weights`" if self.column_weights else None

    def ks(self, rows: int) -> Sequence[int]:
        if self.k_range is not None:
            return self.k_range
        return range(2, max(2, min(LARGEST_K, rows // LEAST_SIZE)) + 1)

    def estimator(self, rows: Rows, is_categorical: NDArray[np.bool_]) -> BaseClusterer:
        scale: Scale = "standard" if self.scale == "auto" else self.scale
        (kind, metrics), metric = _METHODS[self.method], self.metric
        if self.limits is not None:
            kind, metric = BalancedKMeans, metric or metrics[0]
        # A row that has no value takes no part, so it does not count.
        elif self.method == "mixed" or (
            self.numbers_only is None
            and (is_categorical.any() or (rows.have_values() & ~rows.are_full()).any())
        ):
            p, categorical = (
                int(record_of(metric or "euclidean").degree),
                np.flatnonzero(is_categorical).tolist(),
            )
            return MixedKMeans(scale=scale, random_state=self.seed, p=p).set_params(
                categorical=categorical,
                category_distance="one-hot" if p == 2 else "value-difference",
            )
        estimator = kind(scale=scale, random_state=self.seed)
        return (
            estimator.set_params(metric=metric)
            if (metric and len(metrics) > 1) or self.limits
            else estimator
        )
