"""k-means with limits on the clusters' sizes or loads."""

from __future__ import annotations

import math
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.export import no_equivalent
from centroidal._base.kmeans import BaseKMeans, KMeansSweeper
from centroidal._common import parameters
from centroidal._common.metrics import record_of
from centroidal._common.steps import Callback, Reporter
from centroidal._input.arrays import Codes, Floats, as_vector, widened
from centroidal._input.names import naming
from centroidal._input.omitted import among_all, noting_omitted, of_kept
from centroidal._input.scaling import Prepared
from centroidal._input.tensors import without_tensor
from centroidal._persist import checks
from centroidal._persist.state import Saved, vector_state


class Limits(NamedTuple):
    """One for each cluster, in the types that the core takes."""

    size_min: list[int] | None
    size_max: list[int] | None
    load_max: list[float] | None


@dataclass(eq=False, repr=False, kw_only=True)
class BalancedKMeans(BaseKMeans):
    """k-means in which each cluster's size, or its total load, stays within limits.

    With no limit given, the sizes are equal to within one row. ``labels_`` is the cheapest
    assignment to the returned centres that keeps the limits on sizes, so a row may not be in its
    nearest cluster. Parameters that are not listed are those of :class:`KMeans`.

    Parameters
    ----------
    size_min, size_max : int, or one int for each cluster, optional
        The fewest and the most rows in a cluster. ``sample_weight`` weighs distances and not
        sizes, but a row of weight 0 is not counted, and gets the label of :meth:`predict`.
    load_max : float, or one float for each cluster, optional
        The largest sum of ``load``, as given to :meth:`fit`, in a cluster.
    metric : {"euclidean", "manhattan", "cosine", "haversine"}, default "euclidean"

    Attributes
    ----------
    prices_ : float64 array of shape (n_clusters,)
        What is added to a row's cost in each cluster: to its squared distance if Euclidean, and its
        squared chord in km² if haversine. Every row is where that sum is least, and a price is
        positive only at ``size_max`` and negative only at ``size_min``, which proves the labels
        cheapest. With weights, a row's prices are multiplied by the mean weight over its own.
    load_prices_ : float64 array of shape (n_clusters,), or None
        The same for each unit of a row's load.
    gap_ : float
        With loads, the share by which ``inertia_`` is above a lower bound: the least inertia for
        these centres if a load could be split between clusters. Otherwise 0.

    Examples
    --------
    >>> model = BalancedKMeans(2, random_state=0).fit([[0], [1], [2], [9]])
    >>> sorted(model.cluster_centers_.ravel().tolist())
    [0.5, 5.5]
    """

    size_min: int | ArrayLike | None = None
    size_max: int | ArrayLike | None = None
    load_max: float | ArrayLike | None = None
    metric: Literal["euclidean", "manhattan", "cosine", "haversine"] = "euclidean"

    gap_: float = field(init=False)
    _size_prices: Floats = field(init=False)
    _load_prices: Floats | None = field(init=False)
    """For a row of mean load."""
    _price_exponent: int = field(init=False)
    """Both are in units of two to this power, which is 0 unless the costs lie outside float64."""
    _mean_weight: float = field(init=False)
    _mean_load: float = field(init=False)
    _with_few_rows = "some clusters are empty or share equal rows"
    _saved_as = Saved(
        "balanced-k-means",
        vector_state(),
        gap=("gap_", checks.number(0)),
        size_prices=("_size_prices", checks.floats("clusters", within=checks.FINITE)),
        load_prices=(
            "_load_prices",
            checks.nullable(checks.floats("clusters", within=checks.FINITE)),
        ),
        price_exponent=("_price_exponent", checks.integer(-10_000, 10_000)),
        mean_weight=("_mean_weight", checks.number(0)),
        mean_load=("_mean_load", checks.number(sys.float_info.min)),
        checksum=("_checksum", checks.integer(0, 2**32)),
    )

    def fit(
        self,
        X: Any,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        load: ArrayLike | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Cluster the rows of ``X``. ``load`` is each row's demand, for ``load_max``.

        Limits that cannot be kept raise ``ValueError``, and leave the model as it was.
        """
        return self._fit_reported(
            lambda: self._with_loads(self._prepare(X, sample_weight), load), callback
        )

    def predict(
        self, X: ArrayLike, *, sample_weight: ArrayLike | None = None, load: ArrayLike | None = None
    ) -> NDArray[np.int32]:
        """Each row's cluster of least cost plus price. The limits are not enforced on these rows.

        Rows like the fitted ones fall into the clusters in about the same shares. The fitted rows,
        with their weights, get ``labels_``, except in a tie or where a load had to be moved to fit.
        A weight or load that is not given is the mean one. For the nearest centre, see
        :meth:`nearest`, and for labels within the limits, :meth:`assign`.
        """
        return self._labels_by(_native.predict_priced, self._prices, X, sample_weight, load)

    def assign(
        self, X: ArrayLike, load: ArrayLike | None = None, *, sample_weight: ArrayLike | None = None
    ) -> NDArray[np.int32]:
        """The cheapest labels for these rows that keep the limits. The centres do not move.

        The limits apply to this batch alone. They are the model's present parameters, so
        ``set_params`` can suit them to a batch of another size. With none, the sizes are equal to
        within one row. With ``load_max``, ``load`` is each row's demand, and the labels are the
        cheapest that the fit's solver finds. Limits that cannot be kept raise ``ValueError``.

        Examples
        --------
        >>> model = BalancedKMeans(2, init=[[0], [10]]).fit([[0], [1], [9], [10]])
        >>> model.assign([[0], [1], [2], [3]]).tolist()
        [0, 0, 1, 1]
        """

        def limits() -> Limits:
            return self._limits(self._cluster_count())

        return self._labels_by(_native.assign_balanced, limits, X, sample_weight, load)

    def _labels_by(
        self,
        label: Callable[..., Codes],
        terms: Callable[[], object],
        X: ArrayLike,
        sample_weight: ArrayLike | None,
        load: ArrayLike | None,
    ) -> NDArray[np.int32]:
        """`label` is given the rows, the centres and the `terms`, which are prices or limits."""
        data = self._with_loads(self._prepare_as_fitted(X, sample_weight), load)
        labels = np.empty(0, np.uint32)
        if data.rows:
            arguments = data.matrix, data.weights, data.loads, self._plain_predictor(), terms()
            with noting_omitted(data.is_kept):
                labels = naming(data.names, label, *arguments)
        return among_all(labels.view(np.int32), data.is_kept)

    def score(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        load: ArrayLike | None = None,
    ) -> float:
        """Minus the inertia of ``X`` with the labels of :meth:`predict`. Higher is better."""
        return self._score(self._with_loads(self._prepare_as_fitted(X, sample_weight), load))

    @property
    def prices_(self) -> Floats:
        self._require_fitted()
        with np.errstate(over="ignore"):
            return np.ldexp(self._size_prices, self._price_exponent)

    @property
    def load_prices_(self) -> Floats | None:
        self._require_fitted()
        if self._load_prices is None:
            return None
        with np.errstate(over="ignore"):
            return np.ldexp(self._load_prices / self._mean_load, self._price_exponent)

    def _fit(self, data: Prepared, report: Reporter | None) -> None:
        chosen = self._core_parameters(data, report)
        limits = self._limits(min(chosen.n_clusters, data.rows))
        arguments = data.matrix, data.weights, data.loads, chosen, limits
        fit, prices, self.gap_ = naming(data.names, _native.fit_balanced, *arguments)
        self._adopt(fit, data)
        # Where centres were rounded, the base has put the nearest ones in place of these.
        self.labels_ = among_all(fit["labels"].view(np.int32), data.is_kept)
        of_sizes, of_loads, self._price_exponent, self._mean_weight, self._mean_load = prices
        self._size_prices, self._checksum = np.array(of_sizes), _checksum(data.matrix)
        self._load_prices = np.array(of_loads) if of_loads else None

    def _with_loads(self, data: Prepared, load: ArrayLike | None) -> Prepared:
        loads = None if load is None else as_vector(load, "load")
        return data._replace(loads=of_kept(loads, data.is_kept, "load"))

    def _labels_of(self, X: Any) -> NDArray[np.int32]:
        """The fitted rows' labels also depend on their weights, their loads and the ties."""
        given, labels = self._fitted_rows(X), getattr(self, "labels_", ())
        rows = self._placeable(given)[0]
        is_fitted = len(labels) == len(given) and len(rows) and _checksum(rows) == self._checksum
        return self.labels_ if is_fitted else self.predict(X)

    def _prices(self) -> _native.Prices:
        of_loads = [] if self._load_prices is None else self._load_prices.tolist()
        units = self._price_exponent, self._mean_weight, self._mean_load
        return self._size_prices.tolist(), of_loads, *units

    def _inertia(self, data: Prepared) -> float:
        return _native.priced_inertia(
            data.matrix, data.weights, data.loads, self._plain_predictor(), self._prices()
        )

    def _limits(self, clusters: int) -> Limits:
        def size(name: str, value: object) -> int:
            also = "None, a list with one for each cluster, or "
            return parameters.count(name, value, also, least=int(name == "size_max"))

        def load(name: str, value: object) -> float:
            return parameters.number(name, value, "a number > 0, or one for each cluster")

        def each(name: str, check: Any) -> Any:
            if (limit := getattr(self, name)) is None:
                return None
            own = np.asarray(without_tensor(limit, name), object).tolist()
            is_list = isinstance(own, list)
            return [check(name, at) for at in own] if is_list else [check(name, own)] * clusters

        return Limits(each("size_min", size), each("size_max", size), each("load_max", load))

    def _reads_narrow(self, metric: str, p: float) -> bool:
        return record_of(metric, p).has_means

    def _reorder(self, order: NDArray[np.intp]) -> None:
        super()._reorder(order)
        self._size_prices = self._size_prices[order]
        self._load_prices = None if self._load_prices is None else self._load_prices[order]

    def _as_sklearn(self) -> Any:
        raise no_equivalent("BalancedKMeans, whose labels follow prices too,")

    def _sweeper(self, data: Prepared, largest_k: int) -> KMeansSweeper:
        if any(np.ndim(limit) for limit in (self.size_min, self.size_max, self.load_max)):  # type: ignore[arg-type]
            raise ValueError(
                "the estimator has a limit for each cluster, which suits one k only; pass one "
                "number for all clusters"
            )
        return _BalancedSweeper(self, data)

    def _possible_ks(self, rows: int, loads: Floats | None) -> range:
        """The numbers of clusters that limits for all clusters allow."""
        least, most, capacity = self._limits(1)
        fewest = math.ceil(rows / most[0]) if most else 1
        if capacity and capacity[0] > 0 and loads is not None:
            fewest = max(fewest, math.ceil(math.fsum(loads) / capacity[0] * (1 - 1e-12)))
            # The i heaviest rows need clusters even if each were as light as the last of them.
            heaviest = -np.sort(-loads[(loads > capacity[0] / rows) & (loads <= capacity[0])])
            needed = np.arange(1, len(heaviest) + 1) / (capacity[0] * (1 + 1e-12) // heaviest)
            fewest = max(fewest, math.ceil(needed.max(initial=0)))
        return range(fewest, rows // max(least[0] if least else 1, 1) + 1)


class _BalancedSweeper(KMeansSweeper):
    """Limits can make more clusters fit worse, and rule some numbers out."""

    falls_with_k = False

    def __init__(self, template: BalancedKMeans, data: Prepared) -> None:
        super().__init__(template, data)
        rows = data.rows if data.weights is None else int(np.count_nonzero(data.weights))
        self._possible = template._possible_ks(rows, data.loads)

    def possible(self, ks: list[int]) -> list[int]:
        kept = [k for k in ks if k in self._possible]
        if max(kept, default=1) < 2:
            first, last = self._possible.start, self._possible.stop - 1
            allowed = f"only {first} to {last}" if self._possible else "no number of"
            raise ValueError(
                f"the limits allow {allowed} clusters of these {self.data.rows} rows, and no k "
                f"from {max(2, ks[0])} to {ks[-1]}; pass other ks or limits"
            )
        return kept

    def unfitted(self, k: int, **parameters: Any) -> BaseKMeans:
        """An elbow needs a fit beyond either end. Equal sizes come nearest to the limits there."""
        if k not in self._possible:
            parameters |= {"size_min": None, "size_max": None}
            if (loads := self.data.loads) is not None:
                parameters["load_max"] = loads.sum() / min(k, self._possible.start) + loads.max()
        return super().unfitted(k, **parameters)


def _checksum(matrix: Any) -> int:
    """Of up to a thousand rows, which is enough to tell the fitted ones from others."""
    rows = widened(matrix[:: -(-len(matrix) // 1000)])
    return zlib.crc32(np.ascontiguousarray(rows, "<f8").tobytes())
