"""What every estimator does."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base import display
from centroidal._base.export import no_equivalent
from centroidal._base.persistent import Persistent
from centroidal._base.spaces import Space
from centroidal._common import parameters
from centroidal._common.brief import brief
from centroidal._common.errors import ConvergenceWarning, compatible
from centroidal._common.parameters import Seed
from centroidal._common.progress import Watcher
from centroidal._common.steps import Callback, Reporter
from centroidal._input.arrays import Floats
from centroidal._input.names import Names
from centroidal._input.omitted import noting_omitted
from centroidal._input.scaling import FeatureWeights, Scale, Scaling
from centroidal._input.sparse import Rows, as_rows

Distances: TypeAlias = NDArray[np.floating[Any]]

_UNHEARD = contextlib.nullcontext()


class Coordinates(NamedTuple):
    """Input as points, for a plot."""

    matrix: Rows
    names: Names
    centers: Floats | None = None
    scaling: Scaling = Scaling()
    metric: str = "euclidean"


@dataclass(eq=False, repr=False)
class BaseClusterer(Persistent):
    """The fields are the parameters that all methods have. A method adds or overrides its own.

    Input is first prepared, so that several fits can share that work. It then has
    ``is_kept``, which says which rows take part, and ``rows``, which counts those.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: Any = "k-means++"
    n_init: int | Literal["auto"] = "auto"
    max_iter: int = 300
    scale: Scale = None
    feature_weights: FeatureWeights = None
    random_state: Seed = None
    n_threads: int | None = None
    verbose: bool | int = False

    _with_few_rows = "some clusters are empty"

    def fit(
        self,
        X: Any,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        callback: Callback | None = None,
    ) -> Self:
        """Cluster the rows of ``X``. ``y`` is ignored. A failed fit leaves the model as it was.

        ``callback`` is given a :class:`Step` after each step. If it raises, the fit ends.
        """
        return self._fit_reported(lambda: self._prepare(X, sample_weight), callback)

    def _fit_reported(self, prepare: Callable[[], Any], callback: Callback | None) -> Self:
        with self._reporting(callback) as report:
            data = prepare()
            with noting_omitted(data.is_kept):
                self._fit_prepared(data, report)
        self._warn_of_flaws(stacklevel=4)
        return self

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Each row's nearest centre; a tie goes to the lowest index."""
        raise NotImplementedError

    def nearest(self, X: Any, n: int = 1) -> tuple[NDArray[np.int32], Floats]:
        """Each row's ``n`` nearest centres and its distances to them, each as rows by ``n``.

        The first is the row's label, and the others follow by distance; a tie goes to the lowest
        index. Distances are those of :meth:`transform`.
        """
        self._require_fitted()
        most = self._cluster_count()
        if not isinstance(n, int | np.integer) or not 1 <= n <= most:
            raise ValueError(f"n={n!r} is not valid; pass an integer from 1 to n_clusters, {most}")
        return self._nearest(X, int(n))

    def _nearest(self, X: Any, n: int) -> tuple[NDArray[np.int32], Floats]:
        own, table = self.predict(X)[:, None], np.asarray(self._distances(X), np.float64)
        order = np.lexsort((table, np.arange(table.shape[1]) != own))[:, :n]
        labels, distances = order.astype(np.int32), np.take_along_axis(table, order, 1)
        return np.where(own < 0, own, labels), np.where(own < 0, np.nan, distances)

    def transform(self, X: Any) -> Distances:
        """The distance from each row to each centre, in scaled units."""
        distances: Distances = self._in_container(self._distances(X), X)
        return distances

    def fit_predict(
        self, X: Any, y: object = None, sample_weight: ArrayLike | None = None, **options: Any
    ) -> NDArray[np.int32]:
        """Fit, and return ``labels_``."""
        return self.fit(X, sample_weight=sample_weight, **options).labels_

    def fit_transform(
        self, X: Any, y: object = None, sample_weight: ArrayLike | None = None, **options: Any
    ) -> Distances:
        """Fit, and return ``transform(X)``."""
        return self.fit(X, sample_weight=sample_weight, **options).transform(X)

    def to_sklearn(self) -> Any:
        """A fitted scikit-learn estimator that gives the same labels, for tools that take no other.

        It is a ``Pipeline`` if this model scales its columns or uses the cosine, or if float32
        needs the rows centred, or cast to float64, to tell the centres apart. Like any of
        scikit-learn's estimators, it takes rows in the type that was fitted. Only Euclidean
        and cosine models that label by the nearest centre have an equivalent.
        """
        self._require_fitted()
        return self._as_sklearn()

    def _as_sklearn(self) -> Any:
        raise no_equivalent(type(self).__name__)

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def _prepare(self, X: Any, sample_weight: ArrayLike | None) -> Any:
        raise NotImplementedError

    def _prepare_as_fitted(self, X: Any, sample_weight: ArrayLike | None = None) -> Any:
        raise NotImplementedError

    def _with_loads(self, data: Any, load: ArrayLike | None) -> Any:
        if load is not None:
            raise ValueError("load is for BalancedKMeans with load_max; use that, or leave it out")
        return data

    def _labels_of(self, X: Any) -> NDArray[np.int32]:
        """The labels that a plot shows."""
        return self.predict(X)

    def _fit_prepared(self, data: Any, report: Reporter | None) -> None:
        self._fit(data, report)

    def _fit(self, data: Any, report: Reporter | None) -> None:
        raise NotImplementedError

    def _distances(self, X: Any) -> Any:
        raise NotImplementedError

    def _space(self, data: Any) -> Space:
        """The input under this fitted model's distance."""
        raise NotImplementedError

    def _sweeper(self, data: Any, largest_k: int) -> Any:
        """A `Sweeper`, whose objectives compare up to this many clusters."""
        raise NotImplementedError

    def _coordinates(self, X: Any) -> Coordinates:
        """Objects that are not vectors are placed by their distances to the centres."""
        matrix = as_rows(self._distances(X))
        return Coordinates(matrix, [f"distance to centre {at}" for at in range(matrix.shape[1])])

    def _reorder(self, order: NDArray[np.intp]) -> None:
        """Makes cluster `order[i]` cluster i, in everything but the labels."""
        self.cluster_centers_ = self.cluster_centers_[order]

    def _is_light(self, data: Any) -> bool:
        """Whether a fit is too small for many threads, so that several should go on at once."""
        return bool(data.rows <= 50_000)

    def _threads(self) -> int | None:
        return parameters.threads(self.n_threads)

    def _thread_count(self) -> int:
        return self._threads() or _native.config()[2]

    def _reporting(
        self, callback: Callback | None = None, watcher: Watcher | None = None
    ) -> contextlib.AbstractContextManager[Reporter | None]:
        """For the time of a fit, what the core is to report to, if anyone listens."""
        is_heard = self.verbose or callback is not None or watcher is not None
        return self._heard(callback, watcher) if is_heard else _UNHEARD

    @contextlib.contextmanager
    def _heard(self, callback: Callback | None, watcher: Watcher | None) -> Iterator[Reporter]:
        # The last step comes when the model has changed, and the callback may raise then too.
        before = dict(vars(self))
        with Reporter(type(self).__name__, bool(self.verbose), callback, watcher) as report:
            try:
                yield report
                report.finish(self.n_iter_, self.inertia_, self.cluster_centers_)
            except BaseException:
                self.__dict__ = before
                raise

    def _fit_watched(self, data: Any, watcher: Watcher | None = None) -> None:
        with self._reporting(watcher=watcher) as report:
            self._fit_prepared(data, report)

    def _warn_of_flaws(self, stacklevel: int) -> None:
        for message in self._overruled():
            warnings.warn(message, RuntimeWarning, stacklevel=stacklevel)
        for message in self._flaws():
            warnings.warn(compatible(ConvergenceWarning, message), stacklevel=stacklevel)

    def _overruled(self) -> list[str]:
        """Parameters that a fit could not follow."""
        return []

    def _flaws(self) -> list[str]:
        distinct, asked = self._occupied, self._cluster_count()
        # Programs filter on the first two sentences, which are scikit-learn's.
        message = (
            f"Number of distinct clusters ({distinct}) found smaller than n_clusters ({asked}). "
            f"Possibly due to duplicate points in X. X has only {distinct} distinct rows for "
            f"n_clusters={asked}, so {self._with_few_rows}; pass n_clusters <= {distinct}. Rows at "
            "distance 0 count as one, and rows of weight 0 are not counted"
        )
        return [message] if distinct < asked else []


def check_estimator(estimator: object) -> BaseClusterer:
    if not isinstance(estimator, BaseClusterer):
        raise TypeError(
            f"estimator={brief(estimator)} is not valid; pass an instance of one of centroidal's "
            "estimators, such as centroidal.KMeans(scale='standard')"
        )
    return estimator
