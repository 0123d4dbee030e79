"""k-means for tables of numbers and categories."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer
from centroidal._base.spaces import MixedSpace, Space, VectorSpace, of_all_rows
from centroidal._base.sweeper import Sweeper
from centroidal._common import parameters
from centroidal._common.brief import brief
from centroidal._common.samples import full_rows, quantiles, sampled_rows
from centroidal._common.steps import Callback, Reporter
from centroidal._input import mixed
from centroidal._input.arrays import Codes, Floats, checked_weights
from centroidal._input.frames import column_of
from centroidal._input.mixed import MISSING, Encoded, Schema
from centroidal._input.omitted import among_all
from centroidal._input.scaling import Scale, column_factors, column_weights
from centroidal._input.tensors import without_tensor
from centroidal._persist import checks
from centroidal._persist.state import COLUMNS, RESULTS, SCALE, Saved

# A larger table of distances between categories must be asked for in parts.
_MOST_CATEGORIES = 2000
_LARGEST_EXPONENT = 280
# At this ratio of mean deviation to standard deviation, Gauss's law and Laplace's fit equally well.
_EVEN_ODDS = math.sqrt(math.pi / (2 * math.e))
_JUDGED_ROWS = 20_000
# A table gets as many starts as make this many cells, within these bounds.
_STARTED_CELLS, _STARTS, _ONE_HOT_STARTS = 100_000, (10, 50), (1, 10)


class MixedParameters(NamedTuple):
    n_clusters: int
    distance: _native.MinkovDm
    relevant: list[int]
    init: str
    n_init: int
    max_iter: int
    seed: int
    threads: int | None
    report: Reporter | None


class Input(NamedTuple):
    table: Encoded
    """The rows that have a value."""
    is_kept: NDArray[np.bool_]
    """For each row of ``X``, whether it is among them."""
    schema: Schema
    spreads: Floats | None
    distance: _native.MinkovDm
    classes: Codes | None = None
    start: Codes | None = None
    """Labels from which to begin, in place of the restarts."""

    @property
    def rows(self) -> int:
        return len(self.table.numbers)


def _column_kinds_agree(state: dict[str, Any]) -> bool:
    kinds = np.array(state["is_categorical"])
    numbers = state["cluster_centers"][:, ~kinds]
    return (
        kinds.sum() == len(state["categories"])
        and numbers.shape == state["center_numbers"].shape
        and all(isinstance(value, int | float | np.number) for value in numbers.flat)
    )


def _profiles_match_categories(state: dict[str, Any]) -> bool:
    return list(map(len, state["profiles"])) == list(map(len, state["categories"]))


def _one_hot_shares_match(state: dict[str, Any]) -> bool:
    widths = {shares.shape[1] for shares in state["profiles"]} - {len(state["center_codes"])}
    return not state.get("one_hot") or (state["p"] == 2 and not widths)


def _codes_are_known(state: dict[str, Any]) -> bool:
    codes, counts = state["center_codes"], list(map(len, state["categories"]))
    return bool(((codes < counts) | (codes == MISSING)).all())


_STATE = checks.every(
    checks.record(
        cluster_centers=checks.every(
            checks.array(np.generic, "clusters", "features"), checks.NOT_EMPTY
        ),
        **COLUMNS,
        scale=SCALE,
        p=checks.number(1, 16),
        is_categorical=checks.list_of(checks.FLAG, "features"),
        factors=checks.list_of(checks.number(0), "numeric columns"),
        center_numbers=checks.floats("clusters", "numeric columns", within=checks.FINITE, nan=True),
        category_weights=checks.list_of(checks.number(*checks.MAGNITUDE), "categorical columns"),
        center_codes=checks.array(np.uint32, "clusters", "categorical columns"),
        categories=checks.list_of(checks.list_of(checks.NAME), "categorical columns"),
        # The groups are the clusters, or the classes that the fit was given.
        profiles=checks.list_of(
            checks.floats("categories", "groups", within=checks.SHARE, nan=True),
            "categorical columns",
        ),
    ),
    checks.optional(one_hot=checks.FLAG),
    checks.rule("have one-hot shares for each cluster", _one_hot_shares_match),
    checks.rule("have the columns that is_categorical says", _column_kinds_agree),
    checks.rule("have a profile for each category", _profiles_match_categories),
    checks.rule("have center_codes within its categories", _codes_are_known),
    RESULTS,
)


@dataclass(eq=False, repr=False, kw_only=True)
class MixedKMeans(BaseClusterer):
    """k-means for tables with numeric and categorical columns, and missing values.

    The distance is MinkovDM: Minkowski for numbers, and the value difference metric for
    categories. Two categories are close if their rows are spread over the clusters in similar
    proportions. A row with missing values is compared on its other columns, and gets the label -1
    if all its values are missing. A category first seen in ``predict`` counts as a missing value.
    The other parameters are those of :class:`KMeans`.

    Parameters
    ----------
    categorical : "auto", "all", or columns by name, position or mask, default "auto"
        Further columns to treat as categorical. Text, booleans and categorical types always are.
    category_distance : {"value-difference", "one-hot"}, default "value-difference"
        ``"one-hot"`` is k-means on one-hot columns, without the time and memory that they take.
        It needs ``p=2``, which ``"auto"`` then is.
    p : "auto" or float from 1 to 16, default "auto"
        The power of the distance. Centres use medians at 1, and means at 2. ``"auto"`` is 2, or 1
        if the numeric columns have heavy tails or there are none.
    scale : {"standard", "minmax", "robust", None}, default "standard"
        How the numeric columns are scaled.
    feature_weights : array of shape (n_features,) or mapping, optional
        Multiplies each column's term of the distance. A categorical column with no given weight
        affects the initialisation only as far as it is associated with other columns.
    init : {"k-means++", "random", "random-partition", "farthest"}, default "k-means++"
        Each restart begins with a k-means fit on one-hot columns, initialised by this method.
    n_init : "auto" or int, default "auto"
        The number of restarts. ``"auto"`` is 10, rising to 50 for a small table. For one-hot
        categories it is 1, rising to 10.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
        The centres, in the units and categories of ``X``. The dtype is object if any column is
        categorical.
    categories_ : dict
        Maps each categorical column to an array of its categories.
    category_profiles_ : dict
        Maps each categorical column to an array that has, for each category, the share of its rows
        in each cluster. With ``class_labels`` the shares are by class, in order of appearance.
        For one-hot categories, it has the category's share of each cluster's rows.
    inertia_ : float
        The weighted sum of the distances to the centres, each raised to the power ``p``.
    p_ : float
        The power that was used.
    scale_ : array of shape (n_features,)
        The number by which each numeric column is divided. It is 1 for a categorical column.
    """

    categorical: str | Iterable[Hashable] = "auto"
    category_distance: Literal["value-difference", "one-hot"] = "value-difference"
    p: float | Literal["auto"] = "auto"
    scale: Scale = "standard"
    max_iter: int = 100

    categories_: dict[Hashable, NDArray[np.object_]] = field(init=False)
    category_profiles_: dict[Hashable, Floats] = field(init=False)
    init: Literal["k-means++", "random", "random-partition", "farthest"] = "k-means++"
    _saved_as = Saved("mixed-k-means", _STATE)

    @property
    def p_(self) -> float:
        """The power that the fit used."""
        self._require_fitted()
        return self._distance[0]

    def fit(
        self,
        X: Any,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        class_labels: ArrayLike | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Cluster the rows of ``X``. ``y`` is ignored. If the fit fails, the model is unchanged.

        ``class_labels`` gives each row's known class, or a missing value where it is unknown.
        Categories are then compared by how their rows are spread over those classes instead of the
        clusters, so their distances stay fixed. ``callback`` works as in :class:`KMeans`.
        """
        data = self._prepare(X, sample_weight)
        if (class_labels := without_tensor(class_labels, "class_labels")) is not None:
            if np.ndim(class_labels) != 1:
                raise ValueError("class_labels is not one-dimensional; pass one label for each row")
            positions, classes = column_of(class_labels).factorise()
            if len(classes) < 2:
                raise ValueError("class_labels has fewer than two classes; pass more, or None")
            if len(positions) != len(data.is_kept):
                raise ValueError(
                    f"class_labels has {len(positions)} entries but X has {len(data.is_kept)} "
                    "rows; pass one for each row"
                )
            data = data._replace(classes=positions[data.is_kept].astype(np.uint32))
        return self._fit_reported(lambda: data, callback)

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Return each row's nearest centre, or -1 if all its values are missing.

        A tie goes to the lowest index.
        """
        data = self._prepare_as_fitted(X)
        labels = self._predictor().predict(data.table) if data.rows else np.empty(0, np.uint32)
        return among_all(labels.view(np.int32), data.is_kept)

    def score(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Return the negative inertia of ``X``, so that higher is better."""
        table = self._encoded(X, sample_weight)
        return -self._predictor().inertia(table)

    def category_distances(
        self, column: Hashable, categories: Iterable[Hashable] | None = None
    ) -> Floats:
        """Return the matrix of value differences between the categories of ``column``.

        Each is the sum of ``|a - b| ** p`` over the shares in two rows of ``category_profiles_``,
        or 2 between one-hot categories. ``categories`` selects and orders the categories; the
        default is all of them.
        """
        self._require_fitted()
        if column not in self.categories_:
            raise ValueError(
                f"{column!r} is no categorical column; choose from {list(self.categories_)}"
            )
        place = {category: at for at, category in enumerate(self.categories_[column])}
        wanted = list(place if categories is None else categories)
        if unknown := [category for category in wanted if category not in place]:
            raise ValueError(
                f"column {column!r} lacks {brief(unknown)}; choose from categories_[{column!r}]"
            )
        if len(wanted) > _MOST_CATEGORIES:
            raise ValueError(
                f"{len(wanted)} categories are above the limit of {_MOST_CATEGORIES}; "
                "pass some of them as categories"
            )
        places = np.array([place[category] for category in wanted], np.intp)
        if self._distance[3]:
            return np.asarray(2.0 * (places[:, None] != places))
        shares = self.category_profiles_[column][places]
        terms = (np.abs(each[:, None] - each) ** self._distance[0] for each in shares.T)
        return sum(terms, np.zeros((len(wanted), len(wanted))))

    def _prepare(self, X: Any, sample_weight: ArrayLike | None) -> Input:
        schema, numbers, codes = mixed.learn(X, without_tensor(self.categorical))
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
        if (kind := str(self.category_distance)) not in ("value-difference", "one-hot"):
            raise ValueError(
                f"category_distance={kind!r} is not valid; pass 'value-difference' or 'one-hot'"
            )
        if not (isinstance(self.p, str) and self.p == "auto"):
            p = parameters.number("p", self.p, "'auto' or a number from 1 to 16")
        elif kind == "one-hot":
            p = 2
        else:
            counts = of_columns[~kinds] > 0
            is_in_range = self.scale or (np.abs(np.log10(found)) < _LARGEST_EXPONENT / 4).all()
            p = _likelier_power(numbers, weights, found, counts) if is_in_range else 1
        factors = np.asarray(column_factors(of_columns, spreads, "minkowski", p))
        if self.scale is None:
            _check_range(found * factors[~kinds], p, any(kinds))
        distance = p, factors[~kinds].tolist(), of_columns[kinds].tolist(), kind == "one-hot"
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
        starts = _STARTED_CELLS // (data.rows * len(data.schema.is_categorical))
        fewest, most = _ONE_HOT_STARTS if data.distance[3] else _STARTS
        return MixedParameters(
            n_clusters=parameters.count("n_clusters", self.n_clusters),
            distance=data.distance,
            relevant=self._weighted_categories(data.schema),
            init=self.init,
            n_init=parameters.starts(self.n_init, min(max(starts, fewest), most)),
            max_iter=parameters.count("max_iter", self.max_iter),
            seed=parameters.seed(self.random_state),
            threads=self._threads(),
            report=report,
        )

    def _weighted_categories(self, schema: Schema) -> list[int]:
        """The categorical columns for which the user has stated a weight."""
        keys, given = itertools.compress(schema.keys, schema.is_categorical), self.feature_weights
        if given is None:
            return []
        return [at for at, key in enumerate(keys) if not isinstance(given, Mapping) or key in given]

    def _fit(self, data: Input, report: Reporter | None) -> None:
        fit = _native.fit_mixed(
            data.table, data.classes, data.start, self._core_parameters(data, report)
        )
        self.labels_ = among_all(fit["labels"].view(np.int32), data.is_kept)
        self.inertia_, self.n_iter_, self.scale_ = fit["inertia"], fit["n_iter"], data.spreads
        self._occupied, self._distance = fit["occupied_clusters"], data.distance
        self._log_inertia = math.log2(self.inertia_) if self.inertia_ > 0 else -math.inf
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
        self._schema, self._profiles = schema, profiles
        self._remember_columns(schema.names, len(kinds))

    def _reorder(self, order: NDArray[np.intp]) -> None:
        numbers, codes, _ = self._centers()
        centers = Encoded(numbers[order], codes[order], None)
        self._adopt(self._schema, centers, [shares.take(order, 1) for shares in self._profiles])

    def _centers(self) -> Encoded:
        return self._schema.encoded_centers(self.cluster_centers_)

    def _state(self) -> dict[str, Any]:
        (p, factors, weights, one_hot), centers = self._distance, self._centers()
        return super()._state() | {
            "p": p,
            "one_hot": one_hot,
            "factors": factors,
            "category_weights": weights,
            "is_categorical": self._schema.is_categorical,
            "categories": self._schema.categories,
            "profiles": self._profiles,
            "center_numbers": centers.numbers,
            "center_codes": centers.codes,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        one_hot = state.get("one_hot", False)
        self._distance = state["p"], state["factors"], state["category_weights"], one_hot
        schema = Schema(state["columns"], state["is_categorical"], state["categories"])
        centers = Encoded(state["center_numbers"], state["center_codes"], None)
        self._adopt(schema, centers, state["profiles"])

    def _predictor(self) -> _native.MixedPredictor:
        return _native.MixedPredictor(
            self._centers(), self._profiles, self._distance, self._threads()
        )

    def _distances(self, X: Any) -> Any:
        table = self._encoded(X)
        distances = self._predictor().transform(table)
        return (
            distances.astype(np.float32) if getattr(X, "dtype", None) == np.float32 else distances
        )

    def _space(self, data: Input) -> Space:
        space = MixedSpace(data.table, self._predictor(), self._distance[0])
        return of_all_rows(space, data.is_kept)

    def _sweeper(self, data: Input, largest_k: int) -> Sweeper[MixedKMeans]:
        is_placed = data.schema.categories or data.distance[0] == 2
        return _Sweeper(self, data, largest_k) if is_placed else Sweeper(self, data)

    def _points(self, data: Input, clusters: int) -> Floats:
        """The rows that have a value, as points that no partition changes."""
        return _native.mixed_points(
            data.table, self._core_parameters(data, None)._replace(n_clusters=clusters)
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class _Sweeper(Sweeper[MixedKMeans]):
    """Scores every fit among the same points, as value differences change with k."""

    def __init__(self, template: MixedKMeans, data: Input, largest_k: int) -> None:
        super().__init__(template, data)
        is_scored = np.zeros(data.rows, bool)
        is_scored[sampled_rows(data.rows, _JUDGED_ROWS, data.table.weights)] = True
        is_scored[is_scored] = full_rows(data.table.numbers[is_scored])
        sample = data._replace(table=data.table.of_rows(is_scored))
        self._rows = np.flatnonzero(data.is_kept)[is_scored]
        self._points, self._weights = template._points(sample, largest_k), sample.table.weights

    def objective(self, model: MixedKMeans) -> tuple[float, float]:
        if not self.data.schema.categories:
            return super().objective(model)
        labels = model.labels_[self._rows].view(np.uint32)
        weights = np.ones(len(labels)) if self._weights is None else self._weights
        inertia = _native.inertia_of_points(self._points, weights, labels)
        inertia *= self.data.rows / len(labels)
        return inertia, math.log2(inertia) if inertia > 0 else -math.inf

    def scored(self, model: MixedKMeans) -> tuple[Space, Codes]:
        space = VectorSpace(self._points, threads=model._threads())
        return space, model.labels_[self._rows].view(np.uint32)


def _likelier_power(
    numbers: Floats, weights: Floats | None, spreads: Floats, counts: NDArray[np.bool_]
) -> float:
    """2 if the columns that count are more like Gauss's law than Laplace's, and else 1."""
    rows, ratios = sampled_rows(len(numbers), _JUDGED_ROWS, weights), []
    for values, spread in zip(numbers[rows].T[counts], spreads[counts], strict=True):
        own = np.ones(len(rows)) if weights is None else weights[rows] / weights.max()
        values, own = values[is_known := ~np.isnan(values)], own[is_known]
        if len(values) and np.ptp(values) > 0:
            offsets = (values - quantiles(values, [0.5], own)[0]) / spread
            offsets /= np.abs(offsets).max()
            variance = np.average((offsets - np.average(offsets, 0, own)) ** 2, 0, own)
            ratios.append(np.average(np.abs(offsets), 0, own) / math.sqrt(variance))
    return 2 if ratios and np.log(ratios).mean() > math.log(_EVEN_ODDS) else 1


def _check_range(spans: Floats, p: float, has_categories: bool) -> None:
    """Unscaled numbers must have powers that a float holds, unless categories drown them anyway."""
    exponent = p * math.log10(spans.max(initial=0) or 1)
    if exponent > _LARGEST_EXPONENT or (exponent < -_LARGEST_EXPONENT and not has_categories):
        raise ValueError(
            f"the differences in X, to the power p={p:g}, are near 1e{exponent:.0f}, beyond the "
            f"limit of 1e±{_LARGEST_EXPONENT}; pass scale='standard'"
        )
