"""k-medoids."""

from __future__ import annotations

import copy
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer, Judge
from centroidal._base.judges import ObjectSpace
from centroidal._base.kmeans import FeatureWeights, Refine, Scale, Scaling, centred, prepare
from centroidal._base.spaces import Space
from centroidal._common import parameters as _parameters
from centroidal._input.arrays import Floats, as_matrix, as_weights, checked_weights, is_sparse
from centroidal._input.names import Names, names_of, naming
from centroidal._input.objects import (
    Calls,
    Condensed,
    Objects,
    is_networkx,
    kind_of,
    listed,
    objects_of,
    with_channels,
)
from centroidal._input.sparse import SparseMatrix

if TYPE_CHECKING:
    from centroidal._common.parameters import Seed

_UNSCALED = Scaling(None, None, None)


class Settings(NamedTuple):
    n_clusters: int
    method: str
    init: str | list[int]
    n_init: int
    refine: float
    max_iter: int
    seed: int
    threads: int | None
    report: Callable[[str], object] | None


@dataclass
class Input:
    objects: Objects
    items: Any
    """What medoids are picked from: rows, objects or nodes. None for a matrix."""
    weights: Floats | None
    scaling: Scaling = _UNSCALED
    names: Names = None
    known: Objects | None = None
    """The same objects with all their distances, once a sweep has computed those."""

    @property
    def rows(self) -> int:
        return self.objects.rows


class KMedoids(BaseClusterer):
    """Clusters of anything that has a distance. Each centre is one of the objects: its medoid.

    Parameters that are not listed are those of :class:`KMeans`; ``scale`` and ``feature_weights``
    are for vectors.

    Parameters
    ----------
    metric : str or callable, default "euclidean"
        What ``X`` is, and its distance:

        - ``"euclidean"``, ``"manhattan"``, ``"minkowski"``, ``"chebyshev"``, ``"cosine"``: vectors.
        - ``"precomputed"``: distances, square (from row to medoid) or condensed.
        - ``"similarity"``: a square matrix in which larger is nearer.
        - ``"edit"``: strings or sequences of tokens, by Levenshtein's distance.
        - ``"dtw"``: series of any length, by dynamic time warping.
        - ``"graph"``: the nodes of a NetworkX graph or a matrix of edge lengths, by shortest path.
        - A symmetric function of two objects, which a fit calls at most once for each pair.
    window : int, optional
        For ``"dtw"``, the steps that a match may stray beyond the difference in length.
    method : {"auto", "fasterpam", "alternate", "sampled"}, default "auto"
        ``"auto"`` is ``"fasterpam"`` for a matrix or up to 10,000 objects, and else ``"sampled"``.
    init : {"k-medoids++", "random", "farthest"} or the indices of known medoids
    n_init : "auto" or int, default "auto"
        ``"auto"`` is 1; for swaps without ``refine`` it is 48 // n_clusters, within 1 to 4.
    refine : "auto", bool or float, default "auto"
        Searches on beyond the first optimum. ``"auto"`` is on, unless ``init`` holds indices or
        ``method`` is ``"alternate"``.

    Attributes
    ----------
    medoid_indices_ : array of shape (n_clusters,)
    cluster_centers_ : array of shape (n_clusters, n_features) or (n_clusters,), or None
        The medoids: rows, objects or nodes. None for a precomputed matrix.
    inertia_ : float
        The weighted sum of the distances to the medoids, which are not squared.
    method_ : str
        The method that ran.

    Examples
    --------
    >>> names = ["Anna", "Ana", "Annna", "Bernd", "Berndt", "Brend"]
    >>> sorted(KMedoids(2, metric="edit").fit(names).cluster_centers_)
    ['Anna', 'Bernd']
    """

    medoid_indices_: NDArray[np.intp]
    method_: str
    scale_: Floats | None
    _kind_name = "k-medoids"
    _fields: ClassVar[dict[str, str]] = {
        "medoid_indices": "medoid_indices_",
        "method": "method_",
        "largest_similarity": "_top",
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str | Callable[[Any, Any], float] = "euclidean",
        p: float = 2,
        window: int | None = None,
        method: Literal["auto", "fasterpam", "alternate", "sampled"] = "auto",
        init: str | ArrayLike = "k-medoids++",
        n_init: int | Literal["auto"] = "auto",
        refine: Refine = "auto",
        max_iter: int = 300,
        scale: Scale = None,
        feature_weights: FeatureWeights = None,
        random_state: Seed = None,
        n_threads: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.p = p
        self.window = window
        self.method = method
        self.init = init
        self.n_init = n_init
        self.refine = refine
        self.max_iter = max_iter
        self.scale = scale
        self.feature_weights = feature_weights
        self.random_state = random_state
        self.n_threads = n_threads
        self.verbose = verbose

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Each object's nearest medoid; a tie goes to the lowest index.

        For a matrix, ``X`` has a row for each new object and a column for each fitted one. For a
        graph, it is one whose first nodes are the fitted ones, or a NetworkX graph that has them.
        """
        self._require_fitted()
        if self._kind == "similarity":
            return np.asarray(self._medoid_columns(X).argmax(axis=1), np.int32)
        return np.asarray(self._table(X).argmin(axis=1), np.int32)

    def score(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the inertia of ``X``, so that higher is better."""
        least = self._table(X).min(axis=1)
        weights = checked_weights(sample_weight, len(least))
        return -float(least.sum() if weights is None else least[weights > 0] @ weights[weights > 0])

    def _prepare(self, X: Any, sample_weight: ArrayLike | None) -> Input:
        kind = kind_of(self.metric)
        if self.window is not None and kind != "dtw":
            raise ValueError(f"window is for metric='dtw', not {self.metric!r}; leave it out")
        if kind == "vectors":
            if isinstance(X, list | tuple) and X and isinstance(X[0], str):
                raise ValueError(
                    f"X holds text, which has no {self.metric} distance; pass metric='edit'"
                )
            p, threads = _parameters.power(self.p), self._threads()
            data = prepare(
                X, sample_weight, str(self.metric), p, self.scale, self.feature_weights, threads
            )
            space = Space(
                data.matrix, data.names, str(self.metric), p, data.scaling.factors, threads
            )
            rows = data.matrix if data.scaling.origin is None else as_matrix(X)
            return Input(space, rows, data.weights, data.scaling, data.names)
        if self.scale is not None or self.feature_weights is not None:
            raise ValueError(
                f"scale and feature_weights are for vectors, not metric={self.metric!r}; "
                "leave them out"
            )
        items: Any = listed(X) if kind in ("edit", "dtw", "callable") else None
        names = names_of(X) if kind in ("precomputed", "similarity") else None
        if kind == "dtw":
            names = names_of(items[0])
            items = with_channels(items, names)
        objects = objects_of(X if items is None else items, self.metric, self.window)
        if kind == "graph":
            items = list(X) if is_networkx(X) else range(objects.rows)
        return Input(objects, items, as_weights(sample_weight, objects.rows), names=names)

    def _prepare_as_fitted(self, X: Any, sample_weight: ArrayLike | None = None) -> Input:
        self._require_fitted()
        metric, p, window = self._distance
        if self._kind != "vectors":
            return Input(
                objects_of(self._as_fitted(X) if self._kind == "dtw" else X, metric, window),
                None,
                None,
            )
        matrix = centred(self._fitted_matrix(X), self._scaling.origin)
        return Input(
            Space(matrix, self._columns, str(metric), p, self._scaling.factors, self._threads()),
            None,
            None,
        )

    def _fit(self, data: Input) -> None:
        settings, objects = self._settings(), data.known or data.objects
        if isinstance(objects, Calls) and objects.memory is None:
            # The other methods keep the matrix, and ask once more only for the medoids' distances.
            objects = self._remembering(objects, data, settings)
        fit = naming(data.names, _native.fit_medoids, objects, data.weights, settings)
        self.medoid_indices_ = fit["medoids"].astype(np.intp)
        self.labels_ = fit["labels"].view(np.int32)
        self.inertia_, self.n_iter_, self.method_ = fit["inertia"], fit["n_iter"], fit["method"]
        self.scale_ = data.scaling.spreads
        self._occupied = fit["occupied_clusters"]
        self._log_inertia = math.log2(self.inertia_) if self.inertia_ > 0 else -math.inf
        self._scaling = data.scaling
        self._distance = self.metric, _parameters.power(self.p), self.window
        self._keep_medoids(data)

    def _remembering(self, calls: Calls, data: Input, settings: Settings) -> Objects:
        """Objects for which no pair is asked twice: all their distances, or a memory of some."""
        if (
            self._holds_all(data)
            and (data.weights is None or data.weights.all())
            and 1 < calls.rows >= settings.n_clusters
        ):
            return Condensed(_native.pairwise(calls, None))
        calls.memory = {}
        return calls

    def _holds_all(self, data: Input) -> bool:
        return self.method in ("fasterpam", "alternate") or (
            self.method == "auto" and data.rows <= _native.FULL_OBJECTS
        )

    def _keep_medoids(self, data: Input) -> None:
        centers: Any = None
        self._top = 0.0
        for name in ("n_features_in_", "feature_names_in_", "_columns"):
            vars(self).pop(name, None)
        if self._kind == "vectors":
            centers = data.items[self.medoid_indices_].astype(np.float64)
            self._remember_columns(data.names, centers.shape[1])
        elif data.items is None:
            self._remember_columns(data.names, data.rows)
        else:
            medoids = [data.items[at] for at in self.medoid_indices_]
            copied: dict[str, Any] = {"dtw": np.array, "edit": copy.copy}
            centers = np.fromiter(map(copied.get(self._kind, lambda same: same), medoids), object)
            if data.names is not None:
                self._remember_columns(data.names, len(data.names))
        if self._kind == "similarity" and isinstance(data.objects, Space):
            self._top = float(np.max(data.objects.matrix))  # type: ignore[arg-type]
        self.cluster_centers_ = centers

    @property
    def _kind(self) -> str:
        """What the fitted objects are."""
        return kind_of(self._distance[0])

    def _state(self) -> dict[str, Any]:
        (metric, p, window), (_, factors, origin) = self._distance, self._scaling
        distance = {"metric": self._plain("metric", metric), "p": p, "window": window}
        return super()._state() | distance | {"factors": factors, "origin": origin}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._distance = state["metric"], state["p"], state["window"]
        self._scaling = Scaling(state["scale"], state["factors"], state["origin"])

    def _settings(self) -> Settings:
        init = self.init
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
            init = indices.tolist()
        clusters, is_swapped = (
            _parameters.count("n_clusters", self.n_clusters),
            self.method != "alternate",
        )
        refine = _parameters.effort(self.refine, isinstance(init, str) and is_swapped)
        # With few medoids, optima differ most and a start costs least.
        automatic = min(4, max(1, 48 // clusters)) if is_swapped and not refine else 1
        n_init = _parameters.starts(self.n_init, automatic)
        return Settings(
            n_clusters=clusters,
            method=str(self.method),
            init=init,
            n_init=n_init,
            refine=refine,
            max_iter=_parameters.count("max_iter", self.max_iter),
            seed=_parameters.seed(self.random_state),
            threads=self._threads(),
            report=self._reporter(),
        )

    def _distances(self, X: Any) -> Any:
        table = self._table(X)
        return table.astype(np.float32) if getattr(X, "dtype", None) == np.float32 else table

    def _table(self, X: Any) -> Floats:
        """The distance from each object to each medoid."""
        self._require_fitted()
        (metric, p, window), k = self._distance, self._cluster_count()
        if self._kind in ("precomputed", "similarity"):
            columns = self._medoid_columns(X)
            return self._top - columns if self._kind == "similarity" else columns
        if self._kind == "graph":
            objects = objects_of(X, metric)
            rows, medoids = np.arange(objects.rows), self._medoid_nodes(X)
        else:
            # The medoids follow the objects, so that an error counts rows as the user does.
            if self._kind == "vectors":
                matrix = self._fitted_matrix(X)
                if isinstance(matrix, SparseMatrix):
                    raise TypeError(
                        "X is sparse, which KMedoids does not support; pass X.toarray()"
                    )
                stacked: Floats = np.vstack([matrix, self.cluster_centers_], dtype=np.float64)
                both = centred(stacked, self._scaling.origin)
                objects = Space(both, None, str(metric), p, self._scaling.factors, None)
            else:
                objects = objects_of([*self._as_fitted(X), *self.cluster_centers_], metric, window)
            rows, medoids = np.split(np.arange(objects.rows), [objects.rows - k])
        arguments = objects, rows.astype(np.uint32), medoids.astype(np.uint32), self._threads()
        return naming(getattr(self, "_columns", None), _native.distance_table, *arguments)

    def _as_fitted(self, X: Any) -> list[Any]:
        items = listed(X)
        return (
            with_channels(items, getattr(self, "_columns", None)) if self._kind == "dtw" else items
        )

    def _medoid_columns(self, X: Any) -> Floats:
        if not is_sparse(X) and np.ndim(X) == 1 and self._kind == "precomputed":
            # The fitted objects' condensed matrix, unless it could be one new object's row.
            count = self.n_features_in_
            if count != len(X) == count * (count - 1) // 2:
                indices = np.arange(count, dtype=np.uint32), self.medoid_indices_.astype(np.uint32)
                return _native.distance_table(
                    objects_of(X, "precomputed"), *indices, self._threads()
                )
        matrix = self._fitted_matrix(X)
        if isinstance(matrix, SparseMatrix):
            raise TypeError("X is sparse, but every distance is needed; pass X.toarray()")
        _native.check(matrix, None, self._threads())
        columns = matrix[:, self.medoid_indices_].astype(np.float64)
        if (
            self._kind == "similarity"
            and len(matrix) == matrix.shape[1]
            and not matrix.diagonal().any()
        ):
            columns[self.medoid_indices_, range(columns.shape[1])] = self._top
        if self._kind == "precomputed" and columns.min() < -1e-5 * columns.max():
            raise ValueError("X holds a negative distance; pass distances >= 0")
        return columns.clip(0) if self._kind == "precomputed" else columns

    def _medoid_nodes(self, X: Any) -> NDArray[np.intp]:
        if not is_networkx(X):
            return self.medoid_indices_
        if missing := [node for node in self.cluster_centers_ if node not in X]:
            raise ValueError(f"X lacks the medoids {missing}; pass a graph that has them")
        place = dict(zip(X, itertools.count()))
        return np.array([place[node] for node in self.cluster_centers_])

    def _space(self, data: Input) -> Judge:
        if self._kind == "vectors" and isinstance(data.objects, Space):
            return data.objects
        return ObjectSpace(
            data.known or data.objects, self._threads(), self.medoid_indices_.astype(np.uint32)
        )

    def _for_sweep(self, data: Input, largest_k: int) -> Self:
        if data.items is not None and self._holds_all(data):
            data.known = Condensed(
                naming(data.names, _native.pairwise, data.objects, self._threads())
            )
        return self

    def _grown(self, data: Input, clusters: int) -> Self:
        # The repeated medoids run empty, and move to the objects that are served worst.
        indices = np.resize(self.medoid_indices_, clusters)
        grown = copy.copy(self).set_params(n_clusters=clusters, init=indices, refine=False)
        grown._fit(data)
        return grown

    def _reorder(self, order: NDArray[np.intp]) -> None:
        super()._reorder(order)
        self.medoid_indices_ = self.medoid_indices_[order]

    def _cluster_count(self) -> int:
        return len(self.medoid_indices_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric in ("precomputed", "similarity")
        return tags
