"""k-medoids."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer, Coordinates
from centroidal._base.export import as_sklearn
from centroidal._base.spaces import ObjectSpace, Space, VectorSpace, of_all_rows
from centroidal._base.sweeper import Sweeper
from centroidal._common import parameters
from centroidal._common.metrics import RECORDS
from centroidal._common.parameters import Array, Metric, ObjectMetric, Refine
from centroidal._common.steps import Reporter
from centroidal._input.adapters import (
    Adapter,
    Input,
    Medoids,
    VectorAdapter,
    adapter_for,
)
from centroidal._input.arrays import checked_weights
from centroidal._input.names import naming
from centroidal._input.objects import Calls, Condensed, Objects, Vectors, series_of
from centroidal._input.omitted import Kept, among_all
from centroidal._input.scaling import Scaling
from centroidal._input.series import Layout
from centroidal._persist import checks
from centroidal._persist.state import COLUMNS, LARGEST_VALUE, RESULTS, Saved, vector_state


class MedoidParameters(NamedTuple):
    n_clusters: int
    method: str
    init: str | list[int]
    n_init: int
    refine: float
    max_iter: int
    seed: int
    threads: int | None
    report: Reporter | None


def _are_series(state: dict[str, Any]) -> bool:
    is_first = state.get("channels_first", False)
    series = series_of(state["cluster_centers"], state["window"], is_first)
    return bool(
        np.diff(series.starts).all()
        and np.abs(series.steps).max() <= LARGEST_VALUE
        and series.channels == state.get("n_features", series.channels)
    )


def _is_sequence(value: object) -> bool:
    if isinstance(value, list | tuple | np.ndarray):
        return all(map(checks.is_hashable, value))
    return isinstance(value, str | bytes)


_UNSCALED = checks.record(
    p=checks.ANY_NUMBER, scale=checks.NULL, factors=checks.NULL, origin=checks.NULL
)
_OBJECTS = checks.every(
    _UNSCALED, checks.record(cluster_centers=checks.array(np.object_, "clusters"))
)
_MATRIX = checks.every(
    _UNSCALED,
    checks.record(cluster_centers=checks.NULL, n_features=checks.size_of("rows")),
    checks.record(columns=checks.nullable(checks.list_of(checks.NAME, "rows"))),
)
_SEQUENCES = checks.record(
    cluster_centers=checks.each(checks.rule("be text or a list of tokens", _is_sequence))
)
_SERIES = checks.every(
    checks.optional(**COLUMNS),
    checks.rule("have finite series with the same channels", _are_series),
)
_STATE = checks.every(
    checks.record(
        labels=checks.array(np.integer, "rows"),
        medoid_indices=checks.every(checks.indices("clusters", into="rows"), checks.NOT_EMPTY),
        method=checks.one_of("fasterpam", "alternate", "sampled"),
        largest_similarity=checks.number(*checks.FINITE),
        window=checks.nullable(checks.number(0)),
    ),
    checks.optional(channels_first=checks.FLAG),
    RESULTS,
    checks.depending_on(
        "metric",
        {
            **dict.fromkeys(RECORDS, vector_state()),
            **dict.fromkeys(["precomputed", "similarity"], _MATRIX),
            **dict.fromkeys(["edit", "levenshtein"], checks.every(_OBJECTS, _SEQUENCES)),
            **dict.fromkeys(
                ["graph", "shortest_path"],
                checks.every(_OBJECTS, checks.record(cluster_centers=checks.each(checks.NAME))),
            ),
            "dtw": checks.every(_OBJECTS, _SERIES),
            "callable": _OBJECTS,
        },
    ),
)


@dataclass(eq=False, repr=False, kw_only=True)
class KMedoids(BaseClusterer):
    """k-medoids clustering, for any objects that have a distance between them.

    Each centre, called a medoid, is one of the objects. The other parameters are those of
    :class:`KMeans`; ``scale`` and ``feature_weights`` apply only to vectors.

    Parameters
    ----------
    metric : str or callable, default "euclidean"
        The distance, which also determines what ``X`` holds:

        - ``"euclidean"``, ``"manhattan"``, ``"minkowski"``, ``"chebyshev"``, ``"cosine"``: vectors.
        - ``"haversine"``: latitude and longitude in degrees, with great-circle distances in km.
        - ``"precomputed"``: a square or condensed distance matrix. ``X[i, j]`` is the distance
          from object i to medoid j.
        - ``"similarity"``: a square matrix in which larger values mean more alike.
        - ``"edit"``: strings or sequences of tokens, compared by Levenshtein distance.
        - ``"dtw"``: time series of any length, compared by dynamic time warping. Missing values at
          the end of a series are padding.
        - ``"graph"``: a NetworkX graph or a matrix of edge lengths. The objects are its nodes,
          and the distance is the shortest path.
        - A symmetric function of two objects. A fit calls it at most once for each pair.
    window : int, optional
        For ``"dtw"``, how many steps the warping path may stray from the diagonal, in addition to
        the difference in length between the two series.
    layout : {"auto", "channels_last", "channels_first"}, default "auto"
        For ``"dtw"``, whether a series is steps by channels, as in tslearn, or channels by steps,
        as in aeon and sktime. ``"auto"`` means the first, except for the shape (1, steps), and for
        series of unequal length whose second axis varies and is the longer. Equal series whose
        second axis is the longer could be either, so it asks for the layout.
    method : {"auto", "fasterpam", "alternate", "sampled"}, default "auto"
        ``"fasterpam"`` swaps medoids with other objects, ``"alternate"`` iterates as k-means does,
        and ``"sampled"`` swaps within a coreset. ``"auto"`` uses ``"fasterpam"`` for a precomputed
        matrix or up to ``clip(400 * n_clusters, 6144, 10000)`` objects, and otherwise
        ``"sampled"``.
    init : {"k-medoids++", "random", "farthest"} or array of int, default "k-medoids++"
        How the initial medoids are chosen, or their indices in ``X``.
    n_init : "auto" or int, default "auto"
        The number of restarts. ``"auto"`` is 1, or ``clip(48 // n_clusters, 1, 4)`` if ``refine``
        is off and ``method`` is not ``"alternate"``.
    refine : "auto", bool or float, default "auto"
        Whether the search continues beyond the first local optimum. ``"auto"`` turns it on, unless
        ``init`` holds indices or ``method`` is ``"alternate"``.

    Attributes
    ----------
    medoid_indices_ : array of shape (n_clusters,)
        The positions of the medoids in ``X``.
    cluster_centers_ : array of shape (n_clusters, n_features) or (n_clusters,), or None
        The medoids themselves: rows, objects or nodes. It is None for a precomputed matrix.
    inertia_ : float
        The weighted sum of the distances to the medoids. The distances are not squared.
    method_ : str
        The method that was used.

    Examples
    --------
    >>> names = ["Anna", "Ana", "Annna", "Bernd", "Berndt", "Brend"]
    >>> sorted(KMedoids(2, metric="edit").fit(names).cluster_centers_)
    ['Anna', 'Bernd']
    """

    metric: Metric | ObjectMetric | Callable[[Any, Any], float] = "euclidean"
    p: float = 2
    window: int | None = None
    layout: Layout = "auto"
    method: Literal["auto", "fasterpam", "alternate", "sampled"] = "auto"
    init: Literal["k-medoids++", "random", "farthest"] | Array = "k-medoids++"
    refine: Refine = "auto"

    medoid_indices_: NDArray[np.intp] = field(init=False)
    method_: str = field(init=False)
    _channels_first: bool = field(init=False)
    _saved_as = Saved(
        "k-medoids",
        _STATE,
        medoid_indices="medoid_indices_",
        method="method_",
        largest_similarity="_largest_similarity",
        channels_first="_channels_first",
    )

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Return the cluster of each object's nearest medoid. A tie goes to the lowest index.

        With a precomputed matrix, ``X`` has a row for each new object and a column for each
        training object. With a graph, ``X`` is a matrix whose first nodes are the training nodes,
        or a NetworkX graph that contains them.
        """
        medoids = self._medoids()
        return self._adapter().nearest(X, medoids)[0].astype(np.int32)

    def score(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Return the negative inertia of ``X``, so that higher is better."""
        medoids = self._medoids()
        least = self._adapter().nearest(X, medoids)[1]
        weights = checked_weights(sample_weight, len(least))
        return -float(least.sum() if weights is None else least[weights > 0] @ weights[weights > 0])

    def _distances(self, X: Any) -> Any:
        medoids = self._medoids()
        table = self._adapter().distances(X, medoids)
        return table.astype(np.float32) if getattr(X, "dtype", None) == np.float32 else table

    def _prepare(self, X: Any, sample_weight: ArrayLike | None) -> Input:
        distance = self.metric, parameters.power(self.p), self.window
        adapter = adapter_for(*distance, self._threads(), self.layout)
        for name in ("window", "layout"):
            if getattr(self, name) != self._defaults()[name] and self.metric != "dtw":
                raise ValueError(f"{name} is for metric='dtw', not {self.metric!r}; leave it out")
        return adapter.prepare(X, sample_weight, self.scale, self.feature_weights)

    def _prepare_as_fitted(self, X: Any, sample_weight: ArrayLike | None = None) -> Input:
        medoids = self._medoids()
        return self._adapter().prepare_as_fitted(X, medoids)

    def _fit(self, data: Input, report: Reporter | None) -> None:
        chosen, objects = self._core_parameters(data.is_kept, report), data.known or data.objects
        if isinstance(objects, Calls) and objects.memory is None:
            objects = self._remembering(objects, data, chosen.n_clusters)
        fit = naming(data.names, _native.fit_medoids, objects, data.weights, chosen)
        medoids, is_kept = fit["medoids"].astype(np.intp), data.is_kept
        self.medoid_indices_ = medoids if is_kept is None else np.flatnonzero(is_kept)[medoids]
        self.labels_ = among_all(fit["labels"].view(np.int32), is_kept)
        self.inertia_, self.n_iter_, self.method_ = fit["inertia"], fit["n_iter"], fit["method"]
        self.scale_, self._scaling = data.scaling.spreads, data.scaling
        self._occupied, self._largest_similarity = fit["occupied_clusters"], data.largest_similarity
        self._log_inertia = math.log2(self.inertia_) if self.inertia_ > 0 else -math.inf
        self._distance = self.metric, parameters.power(self.p), self.window
        self._channels_first = data.channels_first
        self.cluster_centers_ = self._adapter().pick(data, medoids)
        for name in ("n_features_in_", "feature_names_in_", "_columns"):
            vars(self).pop(name, None)
        if data.n_features is not None:
            self._remember_columns(data.names, data.n_features)

        if isinstance(self._adapter(), VectorAdapter):
            self._remember_type(data.items)

    def _as_sklearn(self) -> Any:
        model = as_sklearn(self, *self._distance[:2], self._scaling)
        # A sum of distances is not scikit-learn's inertia, a sum of their squares.
        (model[-1] if hasattr(model, "steps") else model).inertia_ = math.nan
        return model

    def _remembering(self, calls: Calls, data: Input, clusters: int) -> Objects:
        """Objects for which no pair is asked twice: all their distances, or a memory of some."""
        is_whole = self._holds_all(data, clusters) and (data.weights is None or data.weights.all())
        if is_whole and 1 < calls.rows >= clusters and (known := _all_pairs(data, 1, None)):
            return known
        calls.memory = {}
        return calls

    def _is_light(self, data: Input) -> bool:
        # A user's function need not be safe in threads, and holds the GIL anyway.
        return data.rows <= 2000 and not callable(self.metric)

    def _holds_all(self, data: Input, clusters: int) -> bool:
        """Whether the method computes the whole matrix of distances."""
        return self.method in ("fasterpam", "alternate") or (
            self.method == "auto" and data.rows <= _native.full_objects(clusters)
        )

    def _adapter(self) -> Adapter:
        return adapter_for(*self._distance, self._threads())

    def _medoids(self) -> Medoids:
        self._require_fitted()
        columns = getattr(self, "_columns", None), getattr(self, "n_features_in_", 0)
        return Medoids(
            self.medoid_indices_,
            self.cluster_centers_,
            *columns,
            self._scaling,
            self._largest_similarity,
            self._channels_first,
        )

    def _state(self) -> dict[str, Any]:
        (metric, p, window), (_, factors, origin) = self._distance, self._scaling
        distance = {"metric": metric, "p": p, "window": window}
        return super()._state() | distance | {"factors": factors, "origin": origin}

    def _document(self) -> dict[str, Any]:
        document = super()._document()
        document["state"]["metric"] = self._plain("metric", self._distance[0])
        return document

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore({"channels_first": False} | state)
        self._distance = state["metric"], state["p"], state["window"]
        self._scaling = Scaling(state["scale"], state["factors"], state["origin"])

    def _core_parameters(self, is_kept: Kept, report: Reporter | None) -> MedoidParameters:
        init: Any = self.init
        if not isinstance(init, str):
            indices = np.asarray(init)
            if (
                indices.ndim != 1
                or indices.dtype.kind not in "iu"
                or indices.min() < 0
                or indices.max() >= 2**32
            ):
                raise ValueError(
                    "init must be the name of a start, or the medoids' row indices, counted from 0"
                )
            init = _among_kept(indices, is_kept).tolist()
        clusters, is_swapped = (
            parameters.count("n_clusters", self.n_clusters),
            self.method != "alternate",
        )
        refine = parameters.effort(self.refine, isinstance(init, str) and is_swapped)
        # With few medoids, optima differ most and a start costs least.
        automatic = min(4, max(1, 48 // clusters)) if is_swapped and not refine else 1
        n_init = parameters.starts(self.n_init, automatic)
        return MedoidParameters(
            n_clusters=clusters,
            method=str(self.method),
            init=init,
            n_init=n_init,
            refine=refine,
            max_iter=parameters.count("max_iter", self.max_iter),
            seed=parameters.seed(self.random_state),
            threads=self._threads(),
            report=report,
        )

    def _space(self, data: Input) -> Space:
        if isinstance(self._adapter(), VectorAdapter) and isinstance(data.objects, Vectors):
            space = VectorSpace(*data.objects, data.names, self._threads())
            return of_all_rows(space, data.is_kept)
        medoids = self.medoid_indices_.astype(np.uint32)
        return ObjectSpace(data.known or data.objects, self._threads(), medoids)

    def _coordinates(self, X: Any) -> Coordinates:
        self._require_fitted()
        if not isinstance(self._adapter(), VectorAdapter):
            return super()._coordinates(X)
        matrix, metric = self._fitted_matrix(X), str(self._distance[0])
        return Coordinates(matrix, self._columns, self.cluster_centers_, self._scaling, metric)

    def _sweeper(self, data: Input, largest_k: int) -> Sweeper[KMedoids]:
        if data.items is not None and self._holds_all(data, largest_k):
            data = replace(data, known=_all_pairs(data, largest_k, self._threads()))
        return _Sweeper(self, data)

    def _reorder(self, order: NDArray[np.intp]) -> None:
        super()._reorder(order)
        self.medoid_indices_ = self.medoid_indices_[order]

    def _cluster_count(self) -> int:
        return len(self.medoid_indices_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric in ("precomputed", "similarity")
        return tags


class _Sweeper(Sweeper[KMedoids]):
    def grown(self, smaller: KMedoids, k: int) -> KMedoids:
        # The repeated medoids run empty, and move to the objects that are served worst.
        return self.fit(k, init=np.resize(smaller.medoid_indices_, k), refine=False)


def _among_kept(indices: NDArray[Any], is_kept: Kept) -> NDArray[Any]:
    if is_kept is None:
        return indices
    if not np.isin(indices, kept := np.flatnonzero(is_kept)).all():
        raise ValueError("init names a row of zeros, or one that X lacks; pass other indices")
    return np.searchsorted(kept, indices)


def _all_pairs(data: Input, clusters: int, threads: int | None) -> Condensed | None:
    distances = naming(data.names, _native.pairwise, data.objects, clusters, threads)
    return None if distances is None else Condensed(distances)
