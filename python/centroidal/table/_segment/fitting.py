"""From a table's matrix to its clusters: scales, unusual rows, columns' weights and k."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._base.clusterer import BaseClusterer
from centroidal._common.progress import Watcher
from centroidal._input.arrays import Floats
from centroidal._input.omitted import among_all
from centroidal._input.scaling import Scale
from centroidal._selection.sweep import KSweep
from centroidal.table._columns.points import Points
from centroidal.table._columns.schema import Schema
from centroidal.table._columns.weights import Demands
from centroidal.table._segment import methods
from centroidal.table._segment.limited import LimitedFit
from centroidal.table._segment.limits import TableLimits
from centroidal.table._segment.relevance import Relevance, relevance
from centroidal.table._segment.scales import Scales, column_medians, log_units
from centroidal.table._segment.search import LARGEST_K, LEAST_SIZE, Search
from centroidal.table._segment.unusual import MOST_UNUSUAL, Fences, few
from centroidal.table._sheet import Sheet, TableError, counted, listed_rows, quoted

# Where clusters have this many rows on average, one of fewer than `LEAST_SIZE` is no segment.
_ROOMY_SIZE = 10
_MOST_REFITS = 4


class Request(NamedTuple):
    k: int | None
    k_range: Iterable[int] | None
    method: str
    metric: str | None
    scale: Scale | Literal["auto"]
    column_weights: Mapping[str, float]
    seed: int
    limits: TableLimits | None


class Segmentation(NamedTuple):
    estimator: BaseClusterer
    scales: Scales
    sweep: KSweep | None
    labels: NDArray[np.int32]
    seen: Points
    """The table as the estimator sees it."""
    weights: Floats | None
    is_learned: NDArray[np.bool_]
    """The rows that the estimator was fitted to."""
    is_unusual: NDArray[np.bool_]
    is_fewest: bool = False
    """Whether k is the least that limits allow."""


def segment(
    sheet: Sheet,
    schema: Schema,
    points: Points,
    demands: Demands,
    request: Request,
    progress: Watcher,
) -> Segmentation:
    ks = request.k_range
    ks = ks if ks is None or isinstance(ks, range) else sorted(ks)
    search = Search(sheet, ks, schema.vectors is not None, request.seed, progress)
    return _Fitting(sheet, schema, points, *demands, request, search).run()


@dataclass
class _Fitting:
    sheet: Sheet
    schema: Schema
    points: Points
    weights: Floats | None
    loads: Floats | None
    request: Request
    search: Search
    is_unusual: NDArray[np.bool_] = field(init=False)

    @property
    def is_automatic(self) -> bool:
        """A scale that is named takes columns and rows as they are, and so do vectors."""
        return self.request.scale == "auto" and self.schema.vectors is None

    def run(self) -> Segmentation:
        is_live = self.points.has_vector
        is_live = methods.has_values(self.points.matrix) if is_live is None else is_live
        is_live = is_live if self.weights is None else is_live & (self.weights > 0)
        if not is_live.any():
            raise TableError("the `weight` is 0 in every usable row; name another column")
        self.is_unusual = np.zeros_like(is_live)
        request, given = self.request, self._given_weights()
        scales, found = Scales.plain(len(given)), Relevance(np.ones(len(given)))
        logged = self.points.matrix
        if self.is_automatic and request.metric == "haversine":
            fences = Fences.around_places(self.points.of_rows(is_live))
            self._set_aside(fences.exclude(logged, are_places=True) & is_live, is_live)
            scales = scales._replace(fences=fences)
        elif self.is_automatic:
            scales, logged = self._scales(is_live, given > 0)
            # A direction needs all its columns.
            if self.request.metric != "cosine":
                found = self._relevance(Points(logged).of_rows(is_live & ~self.is_unusual), given)
        scales = scales._replace(used=np.flatnonzero(found.weights * given))
        seen = Points(scales.narrowed(logged)) if len(given) else self.points
        kinds = np.array(self.schema.is_categorical, bool)[scales.used]
        estimator = methods.estimator_for(
            request.method, request.metric, request.scale, kinds, seen, request.limits is not None
        )
        estimator.set_params(random_state=self.request.seed)
        is_learned = self._learned_rows(estimator, seen, is_live)
        methods.settle_power(estimator, seen.matrix, is_learned)
        weights = methods.term_weights(estimator, found.weights[scales.used], kinds)
        if self.request.column_weights or (weights != 1).any():
            estimator.set_params(feature_weights=weights * given[scales.used])
        if request.metric == "cosine" and seen.has_vector is None:
            is_learned = methods.with_direction(estimator, seen.matrix, is_learned)
        if request.limits is None:
            estimator, sweep = self._fit_without_strays(
                estimator, seen, is_learned, found.separate_k
            )
            labels = methods.number_by_size(estimator, seen, is_learned)
        else:
            if seen.has_vector is None:
                scales, seen = self._with_medians(scales, seen, is_learned)
            estimator, sweep = self._fit_within(request.limits, estimator, seen, is_learned)
            labels = among_all(estimator.labels_, is_learned)
        self._note_columns(scales, found, given, int((is_live & (labels < 0)).sum()))
        if len(unusual := np.flatnonzero(self.is_unusual)):
            self.sheet.note(
                f"Unusual, as far from all others: {listed_rows(self.sheet.row_numbers[unusual])}. "
                "Such rows join the nearest cluster, but have no say in it."
            )
        parts = labels, seen, self.weights, is_learned, self.is_unusual
        return Segmentation(estimator, scales, sweep, *parts, sweep is None and request.k is None)

    def _given_weights(self) -> Floats:
        given = self.request.column_weights
        weights = np.array([given.get(column.name, 1.0) for column in self.schema.columns])
        if len(weights) and not weights.any():
            raise TableError("the `column_weights` are all 0; give a column a positive one")
        return weights

    def _scales(
        self, is_live: NDArray[np.bool_], counts: NDArray[np.bool_]
    ) -> tuple[Scales, Floats]:
        """Also the matrix after their logarithms. Far rows are marked as unusual."""
        is_numeric = counts & ~np.array(self.schema.is_categorical)
        units = log_units(self.points.of_rows(is_live), is_numeric)
        scales = Scales(units, np.arange(len(units)))
        logged = scales.logged(self.points.matrix)
        fences = Fences.around(Points(logged).of_rows(is_live), is_numeric)
        self._set_aside(fences.exclude(logged) & is_live, is_live)
        return scales._replace(fences=fences), logged

    def _set_aside(self, is_far: NDArray[np.bool_], among: NDArray[np.bool_]) -> bool:
        """Whether any row was. One that weighs as much as a group stays, and so must k rows.

        Under limits every row stays, as it has to be counted.
        """
        if self.request.limits is not None:
            return False
        rows = int(among.sum())
        if self.weights is not None:
            is_far = is_far & (self.weights <= few(rows) * self.weights[among].mean())
        is_unusual, ks = self.is_unusual | is_far, self.search.k_range
        least = self.request.k or (max(ks, default=0) + 1 if ks is not None else 0)
        count = np.count_nonzero(is_unusual)
        if not is_far.any() or count > MOST_UNUSUAL * len(among):
            return False
        rest = self.points.matrix[among & ~is_unusual]
        if len(rest) < least or not _has_distinct(rest, self.request.k or 2):
            return False
        self.is_unusual = is_unusual
        return True

    def _relevance(self, rows: Floats, given: Floats) -> Relevance:
        counts, k = given > 0, self.request.k
        is_named = [column.name in self.request.column_weights for column in self.schema.columns]
        kinds = np.array([self.schema.is_categorical, is_named])[:, counts]
        # With k given, the groups still show which columns matter.
        ks = range(2, LARGEST_K + 1) if k else self.search.ks(len(rows))
        ks = [each for each in ks[:: len(ks) // (2 * LARGEST_K) + 1] if each <= 5 * LARGEST_K]
        rows, weights = rows if counts.all() else rows[:, counts], np.zeros(len(given))
        found = relevance(rows, kinds[0], kinds[1], ks, self.request.seed)
        # More clusters than the groups need the other columns to cut them by.
        if k and not found.weights.all() and not _has_distinct(rows[:, found.weights > 0], k):
            found = Relevance(np.ones(len(found.weights)))
        weights[counts] = found.weights
        return found._replace(weights=weights)

    def _learned_rows(
        self, estimator: BaseClusterer, seen: Points, is_live: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        if seen.has_vector is not None:
            return is_live.copy()
        is_live, name = is_live & methods.has_values(seen.matrix), type(estimator).__name__
        if self.request.limits is not None:
            return is_live
        is_learned = is_live & methods.can_learn_from(estimator, seen.matrix)
        if (partial := np.count_nonzero(is_live & ~is_learned)) > np.count_nonzero(is_learned):
            raise TableError(
                f"most rows of {self.sheet.name} have missing values, from which {name} cannot "
                "learn; pass the `method` 'mixed', or `exclude` the columns that have them"
            )
        if partial:
            self.sheet.note(
                f"{name} learned from the full rows; {counted(partial, 'row')} with missing values "
                "joined the nearest cluster."
            )
        return is_learned & ~self.is_unusual

    def _fit_without_strays(
        self,
        template: BaseClusterer,
        seen: Points,
        is_learned: NDArray[np.bool_],
        separate_k: int | None,
    ) -> tuple[BaseClusterer, KSweep | None]:
        """Rows that take a cluster to themselves leave `is_learned`, or else rule out that k."""
        for refits in itertools.count():
            estimator, sweep = self._fit(template, seen, is_learned, separate_k, 0)
            k, labels = estimator.n_clusters, estimator.labels_
            is_stray = np.zeros_like(is_learned)
            is_stray[is_learned] = (np.bincount(labels, minlength=k) < LEAST_SIZE)[labels]
            if not (self.is_automatic and is_stray.any()):
                return estimator, sweep
            is_roomy = len(labels) >= _ROOMY_SIZE * k
            if not (is_roomy and refits < _MOST_REFITS and self._set_aside(is_stray, is_learned)):
                break
            is_learned &= ~self.is_unusual
        # A row with a weight may stand for many.
        if sweep is None or self.weights is not None or len(labels) < _ROOMY_SIZE:
            return estimator, sweep
        estimator, sweep = self._fit(template, seen, is_learned, separate_k, LEAST_SIZE)
        if estimator.n_clusters != k:
            self.sheet.note("Any k with a cluster of one or two rows was passed over.")
        return estimator, sweep

    def _with_medians(
        self, scales: Scales, seen: Points, is_learned: NDArray[np.bool_]
    ) -> tuple[Scales, Points]:
        """A row with missing values cannot join a cluster after the fit: it might break a limit."""
        rows = seen.of_rows(is_learned)
        if partial := np.count_nonzero(np.isnan(rows).any(axis=1)):
            self.sheet.note(
                f"In {counted(partial, 'row')}, a missing value counts as its column's median."
            )
        scales = scales._replace(medians=column_medians(rows))
        return scales, Points(scales.imputed(seen.matrix))

    def _fit_within(
        self,
        limits: TableLimits,
        template: BaseClusterer,
        seen: Points,
        is_learned: NDArray[np.bool_],
    ) -> tuple[BaseClusterer, KSweep | None]:
        is_usable = methods.has_values(seen.matrix) if seen.has_vector is None else seen.has_vector
        if self.weights is not None and not self.weights[is_usable].all():
            self.sheet.note("Rows with a weight of 0 get no cluster, as no limit counts them.")
        limits.check_loads(self.sheet, self.loads, is_learned)
        demands = Demands(self.weights, self.loads).of_rows(is_learned)
        fit = LimitedFit(limits, self.search, template, seen.of_rows(is_learned), demands)
        return fit.run(self.request.k)

    def _fit(
        self,
        template: BaseClusterer,
        seen: Points,
        is_learned: NDArray[np.bool_],
        separate_k: int | None,
        least_size: int,
    ) -> tuple[BaseClusterer, KSweep | None]:
        rows, k, sweep = seen.of_rows(is_learned), self.request.k, None
        demands = Demands(self.weights).of_rows(is_learned)
        if k is None:
            ks = self.search.checked_ks(len(rows))
            swept = self.search.swept_rows(len(rows), ks[-1])
            sweep = self.search.sweep(
                template, rows[swept], demands.of_rows(swept), ks, separate_k, least_size
            )
            if isinstance(swept, slice):
                return sweep.model, sweep
            k = sweep.best_k
        self.search.fit(template, rows, demands, k)
        return template, sweep and replace(sweep, model=template)

    def _note_columns(
        self, scales: Scales, found: Relevance, given: Floats, unlabelled: int
    ) -> None:
        names = np.array([column.name for column in self.schema.columns], object)
        if logs := names[scales.used][scales.log_units[scales.used] > 0].tolist():
            self.sheet.note(
                f"Skewed amounts are compared on a logarithmic scale: {quoted(logs)}. Any named "
                "scale, such as standard, compares them as they are."
            )
        if muted := names[(found.weights == 0) & (given > 0)].tolist():
            self.sheet.note(
                f"No say in the clusters, as unrelated to the other columns: {quoted(muted)}. A "
                "column that is given a weight always has one."
            )
        if found.is_stretched:
            self.sheet.note("Columns are scaled by their spread within the clusters.")
        if unlabelled:
            is_cosine = self.request.metric == "cosine"
            lack = "without " + "a direction or " * is_cosine + "a value in a column that has a say"
            self.sheet.note(f"No cluster for {counted(unlabelled, 'row')} {lack}.")


def _has_distinct(rows: Floats, count: int) -> bool:
    """Whether at least this many rows differ."""
    if any(len(np.unique(values[: 100 * count])) > count for values in rows.T):
        return True
    return len(np.unique(rows[~np.isnan(rows).any(axis=1)], axis=0)) >= count
