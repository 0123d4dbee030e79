"""What the estimators over numeric columns share: input, scaling, starts and results."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer, Coordinates
from centroidal._base.export import as_sklearn
from centroidal._base.packing import Lent, Packing
from centroidal._base.spaces import Space, VectorSpace, of_all_rows
from centroidal._base.sweeper import Sweeper
from centroidal._common import parameters
from centroidal._common.metrics import record_of
from centroidal._common.parameters import Init, Refine
from centroidal._common.steps import Reporter
from centroidal._input.arrays import Floats, as_matrix, as_weights, widened
from centroidal._input.names import in_order, names_of, naming
from centroidal._input.omitted import ZERO_ROW_DISTANCE, Kept, among_all, with_direction
from centroidal._input.places import check_order
from centroidal._input.scaling import Prepared, Scaling, prepare
from centroidal._input.sparse import Rows, SparseMatrix, narrowed

# These take no account of where the rows lie, so by default they get several tries.
_UNINFORMED_INITS = ("random", "random-partition")


class KMeansParameters(NamedTuple):
    """The parameters of one fit, in the types that the core takes."""

    n_clusters: int
    metric: str
    p: float
    init: str | Floats
    n_init: int
    refine: float
    max_iter: int
    tol: float
    algorithm: str
    column_factors: Floats | None
    seed: int
    threads: int | None
    report: Reporter | None


@dataclass(eq=False, repr=False, kw_only=True)
class BaseKMeans(BaseClusterer):
    """A method implements `_fit`. It declares again those of the fixed fields that it offers."""

    init: Init = "auto"
    refine: Refine = "auto"
    tol: float = 1e-4
    metric: str = field(default="euclidean", init=False)
    p: float = field(default=2, init=False)
    algorithm: str = field(default="auto", init=False)
    _distance: tuple[str, float] = field(default=("", 2), init=False)
    """The metric and p of the last fit."""
    _scaling: Scaling = field(default=Scaling(), init=False)
    _called_starts = 10
    """What `n_init="auto"` means if `init` is a function."""

    if not TYPE_CHECKING:
        cluster_centers_ = Lent()

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """Each row's nearest centre; a tie goes to the lowest index.

        Under the cosine, a row of zeros has no direction, and gets -1.
        """
        # A service's single rows take less time than any conversion or check in Python would.
        labels = self._predict_direct(X) if type(X) is np.ndarray else None
        if labels is None:
            matrix = self._fitted_rows(X)
            labels = None if matrix is X else self._predict_direct(matrix)
        if labels is None:
            rows, is_kept = self._placeable(matrix)
            if not len(rows):
                return np.full(len(matrix), -1, np.int32)
            found = naming(self._columns, self._predictor().predict, rows)
            labels = among_all(found.view(np.int32), is_kept)
        return labels

    def _predict_direct(self, X: object) -> NDArray[np.int32] | None:
        """None unless the core can label these rows with nothing set up."""
        if self._scaling.origin is not None or not self._distance[0]:
            return None
        centers = self.__dict__.get("cluster_centers_")
        return _native.predict_direct(X, centers, self._distance[0], self._scaling.factors)

    def _nearest(self, X: Any, n: int) -> tuple[NDArray[np.int32], Floats]:
        if not isinstance(predictor := self._predictor(), _native.Predictor):
            return super()._nearest(X, n)
        rows, is_kept = self._placeable(self._fitted_rows(X))
        labels, distances = np.empty((0, n), np.uint32), np.empty((0, n))
        if len(rows):
            labels, distances = naming(self._columns, predictor.nearest, rows, n)
        return among_all(labels.view(np.int32), is_kept), among_all(distances, is_kept, np.nan)

    def _distances(self, X: ArrayLike) -> Any:
        rows, is_kept = self._placeable(self._fitted_rows(X))
        if len(rows):
            table = naming(self._columns, self._predictor().transform, rows)
        else:
            dtype = np.float32 if rows.dtype == np.float32 else np.float64
            table = np.empty((0, self._cluster_count()), dtype)
        return among_all(table, is_kept, ZERO_ROW_DISTANCE)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Minus the inertia of ``X``, so that higher is better."""
        return self._score(self._prepare_as_fitted(X, sample_weight))

    def _score(self, data: Prepared) -> float:
        return 0.0 if data.is_void else -naming(data.names, self._inertia, data)

    def _prepare(self, X: ArrayLike, sample_weight: ArrayLike | None) -> Prepared:
        distance = str(self.metric), self._power()
        return prepare(
            X,
            sample_weight,
            *distance,
            self.scale,
            self.feature_weights,
            self._threads(),
            self._reads_narrow(*distance),
        )

    def _reads_narrow(self, metric: str, p: float) -> bool:
        """Whether the core reads float16, bfloat16, uint8 and int8 in place for this distance."""
        return False

    def _is_light(self, data: Prepared) -> bool:
        return bool(data.rows * (data.matrix.shape[1] + 10) <= 4_000_000)

    def _fit_prepared(self, data: Prepared, report: Reporter | None) -> None:
        if not callable(self.init):
            return self._fit(data, report)
        generator, best = parameters.generator(self.random_state), None
        starts = parameters.starts(self.n_init, self._called_starts)
        for number in range(1, starts + 1):
            if report:
                report.begin_run(number, starts)
            run = copy.copy(self).set_params(n_init=1, random_state=generator)
            run._fit(data, report)
            best = run if best is None or run._log_inertia < best._log_inertia else best
        # The model takes the best run's results, and keeps its own parameters.
        self.__dict__ = vars(best) | self.get_params()

    def _fit_used_columns(
        self,
        data: Prepared,
        report: Reporter | None,
        fit: Callable[[Rows, KMeansParameters], _native.Fit],
    ) -> _native.Fit:
        """Runs `fit` without the empty columns of sparse rows, in which every centre is 0."""
        matrix, chosen = data.matrix, self._core_parameters(data, report)
        init, factors = chosen.init, chosen.column_factors
        if (
            not isinstance(matrix, SparseMatrix)
            or len(matrix.values) > 8 * matrix.shape[1]
            or not isinstance(init, str)
            or factors is not None
        ):
            return naming(data.names, fit, matrix, chosen)
        _native.check(matrix, data.weights, chosen.threads)
        used, narrow = narrowed(matrix)

        def in_all_columns(found: Floats) -> Floats:
            centers = np.zeros((len(found), matrix.shape[1]))
            centers[:, used] = found
            return centers

        if report:
            report.conversions.append(in_all_columns)
        found = fit(narrow, chosen)
        found["centers"] = in_all_columns(found["centers"])
        return found

    def _fitted_matrix(self, X: Any, narrow: bool = False) -> Rows:
        if record_of(self._distance[0]).of_places and self._columns is None:
            check_order(names_of(X))
        return super()._fitted_matrix(X, narrow)

    def _fitted_rows(self, X: ArrayLike) -> Rows:
        return self._scaling.centred(self._fitted_matrix(X, self._reads_narrow(*self._distance)))

    def _placeable(self, matrix: Rows) -> tuple[Rows, Kept]:
        """Those of the fitted rows that have a distance to the centres."""
        if not record_of(self._distance[0]).of_directions:
            return matrix, None
        return with_direction(matrix, self._scaling.factors, self._columns, self._threads())

    def _prepare_as_fitted(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Prepared:
        matrix = self._fitted_matrix(X, self._reads_narrow(*self._distance))
        weights, metric = as_weights(sample_weight, len(matrix)), self._distance[0]
        return Prepared.of(matrix, self._columns, weights, self._scaling, metric, self._threads())

    def _core_parameters(
        self, data: Prepared, report: Reporter | None, seed: int | None = None
    ) -> KMeansParameters:
        if report and data.scaling.origin is not None:
            report.conversions.append(data.scaling.origin.__add__)
        init = self._initialisation(data)
        drawn = isinstance(init, str)
        refine = parameters.effort(self.refine, auto=drawn)
        automatic = self._automatic_starts(init, refine) if isinstance(init, str) else 1
        n_init = parameters.starts(self.n_init, automatic)
        if seed is None:
            seed = parameters.seed(self.random_state) if self._draws(drawn, refine) else 0
        return KMeansParameters(
            n_clusters=parameters.count("n_clusters", self.n_clusters),
            metric=str(self.metric),
            p=self._power(),
            init=init,
            n_init=n_init,
            refine=refine,
            max_iter=parameters.count("max_iter", self.max_iter),
            tol=parameters.number("tol", self.tol),
            algorithm=str(self.algorithm),
            column_factors=data.scaling.factors,
            seed=seed,
            threads=self._threads(),
            report=report,
        )

    def _automatic_starts(self, init: str, refine: float) -> int:
        return 10 if not refine and init in _UNINFORMED_INITS else 1

    def _draws(self, drawn_start: bool, refine: float) -> bool:
        """Whether a fit needs a seed. If not, the user's generator is left alone."""
        return drawn_start or refine > 0

    def _initialisation(self, data: Prepared) -> str | Floats:
        if isinstance(self.init, str):
            if str(self.init) == "callable":
                raise ValueError(
                    "init was a function, which a model file does not hold; pass it again, with "
                    "set_params(init=function)"
                )
            return self.init
        if self.init is None:
            raise TypeError(
                "init=None is not valid; pass a method's name, an array of centres or a function"
            )
        if not callable(self.init):
            return self._given_centers(self.init, data)
        clusters = parameters.count("n_clusters", self.n_clusters)
        generator = parameters.generator(self.random_state)
        return self._called_init(self._rows_for_init(data, generator), clusters, generator, data)

    def _rows_for_init(self, data: Prepared, generator: np.random.RandomState) -> Any:
        return data.for_user()

    def _called_init(
        self, rows: Any, clusters: int, generator: np.random.RandomState, data: Prepared
    ) -> Floats:
        function: Any = self.init
        found = function(rows, clusters, random_state=generator)
        if found is None or (isinstance(found, tuple) and found and np.ndim(found[0]) == 2):
            raise TypeError(
                f"init returned {'None' if found is None else 'a tuple'}; pass a function that "
                "returns only the centres, as an array of shape (n_clusters, n_features)"
            )
        return self._given_centers(found, data)

    def _given_centers(self, given: Any, data: Prepared) -> Floats:
        if record_of(self.metric).of_places and data.names is None:
            check_order(names_of(given), "init")
        centers = in_order(as_matrix(given, "init"), names_of(given), data.names, "init")
        origin = data.scaling.origin
        if origin is not None and centers.shape[1] == len(origin):
            return centers - origin
        return np.asarray(centers, np.float64)

    def _overruled(self) -> list[str]:
        if isinstance(self.init, str) or callable(self.init) or self.n_init in ("auto", 1):
            return []
        # The first sentence is scikit-learn's.
        return [
            f"Explicit initial center position passed: performing only one init in "
            f"{type(self).__name__} instead of n_init={self.n_init}. Leave n_init out"
        ]

    def _as_sklearn(self) -> Any:
        return as_sklearn(self, *self._distance, self._scaling)

    def _power(self) -> float:
        return parameters.power(self.p)

    def _adopt(self, fit: _native.Fit, data: Prepared) -> None:
        """Takes over what every fit gives."""
        self.cluster_centers_, self._packing = fit["centers"], Packing()
        self.labels_ = fit["labels"].view(np.int32)
        self.inertia_ = fit["inertia"]
        self.n_iter_ = fit["n_iter"]
        self.scale_ = data.scaling.spreads
        self._log_inertia = fit["log_inertia"]
        self._occupied = fit["occupied_clusters"]
        self._scaling = data.scaling
        self._distance = str(self.metric), self._power()
        self._remember_columns(data.names, data.matrix.shape[1])
        self._remember_type(data.given)
        if data.scaling.origin is not None:
            # Adding the origin rounds the centres, and labels follow those that are returned.
            self.cluster_centers_ = self.cluster_centers_ + data.scaling.origin
            if len(self.labels_):
                self.labels_ = self._predictor().predict(data.matrix).view(np.int32)
        if len(self.labels_):
            self.labels_ = among_all(self.labels_, data.is_kept)

    def _state(self) -> dict[str, Any]:
        (metric, p), (_, factors, origin) = self._distance, self._scaling
        return super()._state() | {"metric": metric, "p": p, "factors": factors, "origin": origin}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._packing = Packing()
        if isinstance(centers := state["cluster_centers"], np.ndarray):
            self.cluster_centers_ = np.require(centers, requirements="O")
        self._distance = state["metric"], state["p"]
        self._scaling = Scaling(state["scale"], state["factors"], state["origin"])

    def _centers(self) -> Floats:
        """As the core takes them."""
        centers, origin = (
            as_matrix(vars(self)["cluster_centers_"], "cluster_centers_"),
            self._scaling.origin,
        )
        return np.asarray(centers if origin is None else centers - origin, np.float64)

    def _plain_predictor(self) -> _native.Predictor:
        threads = self._threads()

        def pack(centers: Floats) -> _native.Predictor:
            return _native.Predictor(centers, *self._distance, self._scaling.factors, threads)

        return self._packing.predictor(vars(self), threads, self._centers, pack)

    def _predictor(self) -> _native.Predictor | _native.ShapedPredictor:
        return self._plain_predictor()

    def _inertia(self, data: Prepared) -> float:
        return self._predictor().inertia(data.matrix, data.weights)

    def _space(self, data: Prepared) -> Space:
        rows = widened(data.matrix)
        space = VectorSpace(
            rows, *self._distance, data.scaling.factors, data.names, self._threads()
        )
        return of_all_rows(space, data.is_kept)

    def _coordinates(self, X: Any) -> Coordinates:
        matrix, metric = self._fitted_matrix(X), self._distance[0]
        return Coordinates(matrix, self._columns, self.cluster_centers_, self._scaling, metric)

    def _sweeper(self, data: Prepared, largest_k: int) -> Sweeper[Any]:
        return KMeansSweeper(self, data)


class KMeansSweeper(Sweeper[BaseKMeans]):
    def grown(self, smaller: BaseKMeans, k: int) -> BaseKMeans:
        # The repeated centres run empty, and move to the rows that are served worst.
        centers = np.resize(smaller.cluster_centers_, (k, smaller.n_features_in_))
        model = copy.copy(self.template).set_params(
            n_clusters=k, init=centers, n_init=1, refine=False
        )
        self.extend(model, smaller)
        return model

    def extend(self, model: Any, smaller: Any) -> None:
        model._fit_watched(self.data)
