"""k-means for tables of numbers and categories."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer
from centroidal._base.spaces import MixedSpace
from centroidal._base.sweeper import Sweeper
from centroidal._common import parameters
from centroidal._common.steps import Callback, Reporter
from centroidal._input import mixed
from centroidal._input.arrays import Codes, Floats, checked_weights
from centroidal._input.frames import column_of
from centroidal._input.mixed import MISSING, Encoded, Schema
from centroidal._input.scaling import Scale, column_factors, column_weights

# A larger table of distances between categories must be asked for in parts.
_MOST_CATEGORIES = 2000
_LARGEST_EXPONENT = 280


class MixedParameters(NamedTuple):
    n_clusters: int
    distance: _native.MinkovDm
    init: str
    n_init: int
    max_iter: int
    seed: int
    threads: int | None
    report: Reporter | None


class Input(NamedTuple):
    table: Encoded
    """The rows that have a value."""
    has_values: NDArray[np.bool_]
    """For each row of ``X``, whether it is among them."""
    schema: Schema
    spreads: Floats | None
    distance: _native.MinkovDm
    classes: Codes | None = None

    @property
    def rows(self) -> int:
        return len(self.table.numbers)


@dataclass(eq=False, repr=False, kw_only=True)
class MixedKMeans(BaseClusterer):
    """k-means for a table of numbers and categories, with missing values, under MinkovDM.

    Two categories are near if their rows fall into the clusters in like shares. A row is
    clustered on the columns that it has, and gets the label -1 if it has none. A category first
    seen at ``predict`` counts as missing.
    Parameters that are not listed are those of :class:`KMeans`.

    Parameters
    ----------
    categorical : "auto", "all", or columns by name, position or mask, default "auto"
        Text, booleans and categorical types are always categorical; this names further columns.
    p : float from 1 to 16, default 1
    scale : {"standard", "minmax", "robust", None}, default "standard"
    init : {"k-means++", "random", "random-partition", "farthest"}, default "k-means++"
        How each start's k-means fit on one-hot columns begins.
    n_init : "auto" or int, default "auto"
        ``"auto"`` is 10. With categories, starts are ranked by their partition's likelihood.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
        Rows in the units and categories of ``X``; of type object if any column is categorical.
    categories_ : dict from each categorical column to an array of its categories
    category_profiles_ : dict from each categorical column to an array
        For each category, the shares of its rows in each cluster; or in each class, in the order
        in which those first appear.
    inertia_ : float
        The weighted sum of the distances to the centres, each to the power p.
    scale_ : array of shape (n_features,)
        What each numeric column is divided by; 1 for a categorical one.
    """

    categorical: str | Iterable[Hashable] = "auto"
    p: float = 1
    scale: Scale = "standard"
    max_iter: int = 100

    categories_: dict[Hashable, NDArray[np.object_]] = field(init=False)
    category_profiles_: dict[Hashable, Floats] = field(init=False)
    _kind_name = "mixed-k-means"

    def fit(
        self,
        X: Any,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        class_labels: ArrayLike | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Cluster the rows of ``X``. ``y`` is ignored. A failed fit leaves the model as it was.

        With ``class_labels``, one for each row and missing where unknown, the categories' profiles
        are their shares of those classes, and stay fixed. ``callback`` is as for :class:`KMeans`.
        """
        data = self._prepare(X, sample_weight)
        if class_labels is not None:
            if np.ndim(class_labels) != 1:
                raise ValueError("class_labels is not one-dimensional; pass one label for each row")
            positions, classes = column_of(class_labels).factorise()
            if len(classes) < 2:
                raise ValueError("class_labels has fewer than two classes; pass more, or None")
            if len(positions) != len(data.has_values):
                raise ValueError(
                    f"class_labels has {len(positions)} entries but X has {len(data.has_values)} "
                    "rows; pass one for each row"
                )
            data = data._replace(classes=positions[data.has_values].astype(np.uint32))
        with self._reporting(callback) as report:
            self._fit(data, report)
        self._warn_of_flaws(stacklevel=3)
        return self

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Each row's nearest centre, or -1 if it has no value. A tie goes to the lowest index."""
        data = self._prepare_as_fitted(X)
        labels = self._predictor().predict(data.table) if data.rows else np.empty(0, np.uint32)
        return _of_all_rows(labels.view(np.int32), data.has_values)

    def score(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the inertia of ``X``, so that higher is better."""
        table = self._encoded(X, sample_weight)
        return -self._predictor().inertia(table)

    def category_distances(
        self, column: Hashable, categories: Iterable[Hashable] | None = None
    ) -> Floats:
        """The value differences, Σ |share - share|^p, among a column's categories or some."""
        self._require_fitted()
        if column not in self.categories_:
            raise ValueError(
                f"{column!r} is no categorical column; choose from {list(self.categories_)}"
            )
        place = {category: at for at, category in enumerate(self.categories_[column])}
        wanted = list(place if categories is None else categories)
        if unknown := [category for category in wanted if category not in place]:
            raise ValueError(
                f"column {column!r} lacks {unknown}; choose from categories_[{column!r}]"
            )
        if len(wanted) > _MOST_CATEGORIES:
            raise ValueError(
                f"{len(wanted)} categories are above the limit of {_MOST_CATEGORIES}; "
                "pass some of them as categories"
            )
        shares = self.category_profiles_[column][[place[category] for category in wanted]]
        terms = (np.abs(each[:, None] - each) ** self._distance[0] for each in shares.T)
        return sum(terms, np.zeros((len(wanted), len(wanted))))

    def _prepare(self, X: Any, sample_weight: ArrayLike | None) -> Input:
        p = parameters.number("p", self.p, "a number from 1 to 16")
        schema, numbers, codes = mixed.learn(X, self.categorical)
        weights, kinds = (
            checked_weights(sample_weight, len(numbers)),
            np.array(schema.is_categorical),
        )
        spreads = np.ones(len(kinds))
        # Without a scale, the ranges show whether the numbers can be used as they are.
        scale = "minmax" if self.scale is None else str(self.scale)
        rows = numbers if numbers.size else np.zeros((len(numbers), 1))
        found = _native.fit_scale(scale, rows, weights, self._threads())[1][: numbers.shape[1]]
        spreads[~kinds] = 1 if self.scale is None else found
        given = column_weights(self.feature_weights, schema.names, len(kinds))
        of_columns = np.ones(len(kinds)) if given is None else given
        factors = np.asarray(column_factors(of_columns, spreads, "minkowski", p))
        if self.scale is None:
            _check_range(found * factors[~kinds], p, any(kinds))
        distance = p, factors[~kinds].tolist(), of_columns[kinds].tolist()
        table = Encoded(numbers, codes, weights)
        if not (has_values := table.has_values()).any():
            raise ValueError("X holds nothing but missing values; pass rows that have some")
        return Input(table.of_rows(has_values), has_values, schema, spreads, distance)

    def _prepare_as_fitted(self, X: Any, sample_weight: ArrayLike | None = None) -> Input:
        table = self._encoded(X, sample_weight)
        rows = table.has_values()
        return Input(table.of_rows(rows), rows, self._schema, self.scale_, self._distance)

    def _encoded(self, X: Any, sample_weight: ArrayLike | None = None) -> Encoded:
        self._require_fitted()
        numbers, codes = mixed.encode(X, self._schema)
        return Encoded(numbers, codes, checked_weights(sample_weight, len(numbers)))

    def _core_parameters(self, data: Input, report: Reporter | None) -> MixedParameters:
        if not isinstance(self.init, str):
            raise TypeError(
                "init must be the name of a start; for known groups, pass class_labels to fit"
            )
        return MixedParameters(
            n_clusters=parameters.count("n_clusters", self.n_clusters),
            distance=data.distance,
            init=self.init,
            n_init=parameters.starts(self.n_init, 10),
            max_iter=parameters.count("max_iter", self.max_iter),
            seed=parameters.seed(self.random_state),
            threads=self._threads(),
            report=report,
        )

    def _fit(self, data: Input, report: Reporter | None) -> None:
        fit = _native.fit_mixed(data.table, data.classes, self._core_parameters(data, report))
        self.labels_ = _of_all_rows(fit["labels"].view(np.int32), data.has_values)
        self.inertia_, self.n_iter_, self.scale_ = fit["inertia"], fit["n_iter"], data.spreads
        self._occupied, self._distance = fit["occupied_clusters"], data.distance
        self._log_inertia = fit["log_objective"]
        self._adopt(data.schema, Encoded(fit["numbers"], fit["codes"], None), fit["profiles"])

    def _adopt(self, schema: Schema, centers: Encoded, profiles: list[Floats]) -> None:
        """Keeps what the core reads, and shows it in the user's columns and categories."""
        kinds = np.array(schema.is_categorical)
        keys = list(itertools.compress(schema.keys, kinds))
        categories = [np.fromiter(each, object, len(each)) for each in schema.categories]
        rows: Any = np.empty((len(centers.numbers), len(kinds)), object if keys else np.float64)
        rows[:, ~kinds] = centers.numbers
        for at, known, codes in zip(
            np.flatnonzero(kinds), categories, centers.codes.T, strict=True
        ):
            rows[codes != MISSING, at] = known[codes[codes != MISSING]]
        self.cluster_centers_ = rows
        self.categories_ = dict(zip(keys, categories, strict=True))
        self.category_profiles_ = dict(zip(keys, profiles, strict=True))
        self._schema, self._centers, self._profiles = schema, centers, profiles
        self._remember_columns(schema.names, len(kinds))

    def _reorder(self, order: NDArray[np.intp]) -> None:
        centers = Encoded(self._centers.numbers[order], self._centers.codes[order], None)
        self._adopt(self._schema, centers, [shares.take(order, 1) for shares in self._profiles])

    def _state(self) -> dict[str, Any]:
        p, factors, weights = self._distance
        return super()._state() | {
            "p": p,
            "factors": factors,
            "category_weights": weights,
            "is_categorical": self._schema.is_categorical,
            "categories": self._schema.categories,
            "profiles": self._profiles,
            "center_numbers": self._centers.numbers,
            "center_codes": self._centers.codes,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._distance = state["p"], state["factors"], state["category_weights"]
        schema = Schema(state["columns"], state["is_categorical"], state["categories"])
        centers = Encoded(state["center_numbers"], state["center_codes"], None)
        self._adopt(schema, centers, state["profiles"])

    def _predictor(self) -> _native.MixedPredictor:
        return _native.MixedPredictor(
            self._centers, self._profiles, self._distance, self._threads()
        )

    def _distances(self, X: Any) -> Any:
        table = self._encoded(X)
        distances = self._predictor().transform(table)
        return (
            distances.astype(np.float32) if getattr(X, "dtype", None) == np.float32 else distances
        )

    def _space(self, data: Input) -> MixedSpace:
        return MixedSpace(data.table, data.has_values, self._predictor(), self._distance[0])

    def _sweeper(self, data: Input, largest_k: int) -> Sweeper[MixedKMeans]:
        return (_CategorySweeper if data.schema.categories else Sweeper)(self, data)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class _CategorySweeper(Sweeper[MixedKMeans]):
    """Distances between categories are learned anew at each k, so a likelihood is compared."""

    has_one_distance = False

    def objective(self, model: MixedKMeans) -> tuple[float, float]:
        return 2**model._log_inertia, model._log_inertia


def _of_all_rows(labels: NDArray[np.int32], has_values: NDArray[np.bool_]) -> NDArray[np.int32]:
    padded = np.full(len(has_values), -1, np.int32)
    padded[has_values] = labels
    return padded


def _check_range(spans: Floats, p: float, has_categories: bool) -> None:
    """Unscaled numbers must have powers that a float holds, unless categories drown them anyway."""
    exponent = p * math.log10(spans.max(initial=0) or 1)
    if exponent > _LARGEST_EXPONENT or (exponent < -_LARGEST_EXPONENT and not has_categories):
        raise ValueError(
            f"the differences in X, to the power p={p:g}, are near 1e{exponent:.0f}, beyond the "
            f"limit of 1e±{_LARGEST_EXPONENT}; pass scale='standard'"
        )
