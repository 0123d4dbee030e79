"""The k-means estimator."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native, _parameters, _scaling
from centroidal._arrays import Floats, Matrix, as_matrix, as_weights
from centroidal._columns import Names, in_order, names_of, naming
from centroidal._errors import ConvergenceWarning, compatible
from centroidal._estimator import Estimator
from centroidal._space import Space

if TYPE_CHECKING:
    from centroidal._parameters import Seed

_BLIND_STARTS = ("random", "random-partition")


class Settings(NamedTuple):
    """The parameters of one fit, in the types that the core takes."""

    n_clusters: int
    init: str | Floats
    n_init: int
    refine: float
    max_iter: int
    tol: float
    algorithm: str
    column_factors: Floats | None
    seed: int


class Prepared(NamedTuple):
    """Input that is converted and has its scaling learned, so that several fits can share it."""

    matrix: Matrix
    names: Names
    weights: Floats | None
    spreads: Floats | None
    column_factors: Floats | None


class KMeans(Estimator):
    """Exact k-means.

    Every row's label is its nearest centre, as float64 direct differences judge it, and the same
    ``random_state`` gives the same bits at any thread count.

    Parameters
    ----------
    n_clusters : int, default 8
    init : str or array of shape (n_clusters, n_features), default "k-means++"
        ``"k-means++"`` (greedy), ``"random"`` (distinct rows), ``"random-partition"``,
        ``"farthest"`` (max-min), or known centres in the units of ``X``.
    n_init : "auto" or int, default "auto"
        The number of starts, of which the best is kept. ``"auto"`` is 1, or 10 for ``"random"``
        and ``"random-partition"`` without ``refine``. Known centres are always one start.
    refine : "auto", bool or float, default "auto"
        A local search that moves centres from where they are least needed to where the error is
        largest. ``"auto"`` is on unless ``init`` is an array, ``False`` is the textbook
        algorithm, and a number multiplies the effort.
    max_iter : int, default 300
        The most rounds from one start.
    tol : float, default 1e-4
        Rounds end when the centres' squared moves add up to at most ``tol`` times a column's mean
        variance *within* clusters. At 0 they end when no label changes.
    algorithm : {"auto", "lloyd", "elkan"}, default "auto"
        Changes the time, never the result. ``"lloyd"`` keeps no bounds and needs least memory.
    scale : {None, "standard", "minmax", "robust"}, default None
        Divides each column by its standard deviation, range or interquartile range, as learned
        in ``fit``.
    feature_weights : array of shape (n_features,) or mapping, optional
        Multiplies each column's squared differences, after scaling. A mapping names columns of a
        data frame; those that it leaves out weigh 1.
    random_state : int, numpy Generator or RandomState, optional
    n_threads : int, optional
        The most threads to use. By default, every CPU that the process may use.
    verbose : bool, default False
        Prints each round.

    Attributes
    ----------
    cluster_centers_ : float64 array of shape (n_clusters, n_features), in the units of ``X``
    labels_ : int32 array of shape (n_samples,)
    inertia_ : float
        The weighted sum of squared distances to the centres, in scaled units.
    n_iter_ : int
    scale_ : array of shape (n_features,), or None
        What each column is divided by.
    n_features_in_ : int
    feature_names_in_ : array of str, if ``X`` had column names

    Examples
    --------
    >>> KMeans(2, random_state=0).fit([[0, 0], [0, 1], [9, 0], [9, 1]]).inertia_
    1.0
    """

    labels_: NDArray[np.int32]
    inertia_: float
    n_iter_: int
    scale_: Floats | None

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        refine: bool | float | Literal["auto"] = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        algorithm: Literal["auto", "lloyd", "elkan"] = "auto",
        scale: Literal["standard", "minmax", "robust"] | None = None,
        feature_weights: ArrayLike | Mapping[Hashable, float] | None = None,
        random_state: Seed = None,
        n_threads: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.refine = refine
        self.max_iter = max_iter
        self.tol = tol
        self.algorithm = algorithm
        self.scale = scale
        self.feature_weights = feature_weights
        self.random_state = random_state
        self.n_threads = n_threads
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of ``X``. ``y`` is ignored. A failed fit leaves the model as it was."""
        if (occupied := self._fit(self._prepare(X, sample_weight))) < self.n_clusters:
            _warn_of_empty_clusters(occupied, self.n_clusters)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """Each row's nearest centre; a tie goes to the lowest index."""
        matrix = self._fitted_matrix(X)
        return naming(self._columns, self._predictor().predict, matrix).view(np.int32)

    def transform(self, X: ArrayLike) -> Any:
        """The distance from each row to each centre, in scaled units and the width of ``X``."""
        matrix = self._fitted_matrix(X)
        return self._in_container(naming(self._columns, self._predictor().transform, matrix), X)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Minus the inertia of ``X``, so that higher is better."""
        matrix = self._fitted_matrix(X)
        weights = as_weights(sample_weight, len(matrix))
        return -naming(self._columns, self._predictor().inertia, matrix, weights)

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> NDArray[np.int32]:
        """Fit, and return ``labels_``."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Any:
        """Fit, and return ``transform(X)``."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def _prepare(self, X: ArrayLike, sample_weight: ArrayLike | None) -> Prepared:
        matrix, names = as_matrix(X), names_of(X)
        weights = as_weights(sample_weight, len(matrix))
        threads = _parameters.threads(self.n_threads)
        return Prepared(matrix, names, weights, *self._scaling(matrix, names, weights, threads))

    def _fit(self, data: Prepared) -> int:
        """Returns the number of clusters that hold a row."""
        settings, threads = self._settings(data), _parameters.threads(self.n_threads)
        report = functools.partial(print, flush=True) if self.verbose else None
        fit = naming(data.names, _native.fit, data.matrix, data.weights, settings, threads, report)
        self.cluster_centers_ = fit["centers"]
        self.labels_ = fit["labels"].view(np.int32)
        self.inertia_ = fit["inertia"]
        self.n_iter_ = fit["n_iter"]
        self.scale_ = data.spreads
        self._log_inertia = fit["log_inertia"]
        self._column_factors = data.column_factors
        self._remember_columns(data.names, data.matrix.shape[1])
        return fit["occupied_clusters"]

    def _space(self, data: Prepared) -> Space:
        """The rows under this estimator's distance."""
        threads = _parameters.threads(self.n_threads)
        return Space(data.matrix, data.names, "euclidean", 2, data.column_factors, threads)

    def _fitted_space(self, X: ArrayLike) -> Space:
        matrix = self._fitted_matrix(X)
        return self._space(Prepared(matrix, self._columns, None, self.scale_, self._column_factors))

    def _settings(self, data: Prepared) -> Settings:
        init = self._start(data.names)
        drawn = isinstance(init, str)
        refine = _parameters.effort(self.refine, auto=drawn)
        if isinstance(self.n_init, str) and self.n_init == "auto":
            n_init = 10 if drawn and not refine and init in _BLIND_STARTS else 1
        else:
            n_init = _parameters.count("n_init", self.n_init, "'auto' or ")
        return Settings(
            n_clusters=_parameters.count("n_clusters", self.n_clusters),
            init=init,
            n_init=n_init,
            refine=refine,
            max_iter=_parameters.count("max_iter", self.max_iter),
            tol=_parameters.number("tol", self.tol),
            algorithm=str(self.algorithm),
            column_factors=data.column_factors,
            seed=_parameters.seed(self.random_state) if drawn or refine else 0,
        )

    def _start(self, names: Names) -> str | Floats:
        if isinstance(self.init, str):
            return self.init
        if self.init is None or callable(self.init):
            raise TypeError(
                f"init={self.init!r} is not valid; pass the name of a start or an array of centres"
            )
        centers = in_order(as_matrix(self.init, "init"), names_of(self.init), names, "init")
        return centers.astype(np.float64, copy=False)

    def _scaling(
        self, matrix: Matrix, names: Names, weights: Floats | None, threads: int | None
    ) -> tuple[Floats | None, Floats | None]:
        """Each column's spread, and the factor on its differences."""
        spreads = factors = None
        if self.feature_weights is not None:
            factors = np.sqrt(_scaling.column_weights(self.feature_weights, names, matrix.shape[1]))
        if self.scale is not None:
            naming(names, _native.check, matrix, weights, threads)
            spreads = _scaling.spreads(self.scale, matrix, weights)
            factors = (1.0 if factors is None else factors) / spreads
        return spreads, factors

    def _predictor(self) -> _native.Predictor:
        centers = as_matrix(self.cluster_centers_, "cluster_centers_").astype(
            np.float64, copy=False
        )
        threads = _parameters.threads(self.n_threads)
        return _native.Predictor(centers, self._column_factors, threads)


def _warn_of_empty_clusters(distinct: int, asked: int) -> None:
    message = (
        f"X has only {distinct} distinct rows (rows and columns of weight 0 aside), fewer than "
        f"n_clusters={asked}, so some clusters are empty; pass n_clusters <= {distinct}"
    )
    warnings.warn(compatible(ConvergenceWarning, message), stacklevel=3)
