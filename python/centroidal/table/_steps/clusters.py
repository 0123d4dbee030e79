"""The last step of a model: its estimator. Each family of estimators has a class."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from centroidal import _internals
from centroidal._balanced import BalancedKMeans
from centroidal._common.metrics import PLAIN, MetricRecord
from centroidal._common.progress import Watcher
from centroidal._common.samples import full_rows
from centroidal._fuzzy import FuzzyKMeans
from centroidal._input.arrays import Floats
from centroidal._input.omitted import among_all
from centroidal._mixed import MixedKMeans
from centroidal.table._messages import Note, TableError, counted, no_cluster
from centroidal.table._sql import Query, refusal
from centroidal.table._steps import costs
from centroidal.table._steps.step import Mask, Rows, columns_of, known

Labels = NDArray[np.int32]
_BLOCK_VALUES = 1 << 21


@dataclass
class Clusters:
    """An estimator that takes no missing values, and labels a row by its nearest centre."""

    has_free_borders: ClassVar = True
    """Whether the rows alone set the borders between its clusters."""

    estimator: Any
    numbering: Labels | None = None
    """The table's label for each cluster. Only models from version 0.1 need one."""
    medians: Floats | None = None
    """Under limits, what a missing value counts as in each column."""

    def fit(self, rows: Rows, k: int, watcher: Watcher) -> None:
        data = _internals.prepared(
            self.estimator.set_params(n_clusters=k), rows.matrix, rows.weights, rows.loads
        )
        distinct = _internals.fit_watched(self.estimator, data, watcher)
        # Limits may put equal rows into different clusters.
        if np.count_nonzero(np.bincount(self.estimator.labels_ + 1)[1:]) < k or (
            distinct < k and self.has_free_borders
        ):
            raise TableError(
                f"`n_clusters` is {k}, but the used columns have only "
                f"{counted(distinct, 'distinct row')}; pass no more than that"
            )

    def transform(self, rows: Rows) -> tuple[Labels, list[Note]]:
        labels = self.labels(rows)
        return labels, self.of_unlabelled(rows, labels)

    def to_sql(self, query: Query) -> Query:
        return self._with_costs(query, None)._replace(labels=self.table_labels.tolist())

    @property
    def table_labels(self) -> Labels:
        """One for each of the estimator's clusters."""
        count = len(self.estimator.cluster_centers_)
        return np.arange(count, dtype=np.int32) if self.numbering is None else self.numbering

    def labels(self, rows: Rows) -> Labels:
        """-1 for a row that has no value, or no direction."""
        labels = self._own_labels(rows)
        return (
            labels if self.numbering is None else np.where(labels < 0, -1, self.numbering[labels])
        )

    def of_unlabelled(self, rows: Rows, labels: Labels) -> list[Note]:
        has_values, numbers = rows.of(labels < 0).have_values(), rows.numbers[labels < 0]
        return no_cluster(numbers[~has_values], "without a usable value") + no_cluster(
            numbers[has_values], "of zeros, without a direction"
        )

    def learnable(self, rows: Rows) -> Mask:
        """Which rows a fit can take."""
        return rows.are_full()

    def with_direction(self, rows: Rows, is_learned: Mask) -> Mask:
        """The learned rows, less those that the cosine cannot place once they are scaled."""
        is_kept = is_learned.copy()
        if self._metric.of_directions and (is_full := is_learned & rows.are_full()).any():
            found = _internals.prepared(self.estimator, rows.of(is_full).matrix).is_kept
            is_kept[is_full] = True if found is None else found
        return is_kept

    def of_squares(self, weights: Floats) -> Floats:
        """The columns' weights in its distance, from those for squared differences."""
        return np.sqrt(weights) if self._metric.degree == 1 else weights

    def completed(self, rows: Rows) -> Floats:
        """Missing values come from the centre that is nearest in the columns that a row has."""
        if rows.are_full().all():
            return rows.matrix
        p = int(self._metric.degree) if self._metric.is_separable else 2
        nearest = _internals.nearest_in_known_columns(self.estimator, rows.matrix, p)
        return np.where(
            np.isnan(rows.matrix), self.estimator.cluster_centers_[nearest], rows.matrix
        )

    def details(self, matrix: Floats, labels: Labels) -> dict[str, Any]:
        """For completed rows, the distance to their own centre and the nearest other cluster."""
        nearest, distances = np.empty((0, 2), np.int32), np.empty((0, 2))
        if len(matrix):
            nearest, distances = self.estimator.nearest(matrix, min(2, len(self.table_labels)))
        # Under limits, the nearest cluster may not be the row's own. It is then the second.
        own = np.argsort(self.table_labels)[labels].astype(np.int32)
        is_moved = own != nearest[:, 0]
        nearest[is_moved, -1] = nearest[is_moved, 0]
        distances[is_moved, 0] = self.distances(matrix[is_moved], own[is_moved])
        second = (
            {"second_cluster": self.table_labels[nearest[:, 1]]}
            if len(self.table_labels) > 1
            else {}
        )
        return {"distance": distances[:, 0]} | second

    def memberships(self, matrix: Floats) -> dict[str, Floats]:
        return {}

    def distances(self, matrix: Floats, labels: Labels) -> Floats:
        """To these centres. In blocks, as the distances to all may not fit in memory."""
        step = _BLOCK_VALUES // max(matrix.shape[1], len(self.table_labels)) + 1
        blocks = (slice(first, first + step) for first in range(0, len(matrix), step))
        parts = [
            np.take_along_axis(
                np.asarray(self.estimator.transform(matrix[at])), labels[at, None], 1
            )
            for at in blocks
        ]
        return np.concatenate([np.empty((0, 1)), *parts])[:, 0]

    def placeable(self, matrix: Floats) -> Mask:
        """Which learned rows are best for `placed`."""
        return np.ones(len(matrix), bool)

    def placed(self, matrix: Floats) -> Floats:
        """Learned rows as points whose Euclidean distances are like the estimator's."""
        return _internals.euclidean_points(self.estimator, matrix)

    def may_have_gaps(self, matrix: Floats, labels: Labels) -> bool:
        """Whether gaps between its placed rows would mean anything."""
        return True

    def scored(self, matrix: Floats) -> tuple[Floats, Any]:
        """The rows and the metric for a silhouette."""
        return matrix, self.estimator

    @property
    def _metric(self) -> MetricRecord:
        return PLAIN.get(str(self.estimator.metric), MetricRecord())

    def _own_labels(self, rows: Rows) -> Labels:
        if len(rows.matrix) and (rows.is_complete or not np.isnan(rows.matrix).any()):
            return self._predict(rows.matrix, rows)
        if not (is_usable := rows.have_values()).any():
            return np.full(len(is_usable), -1, np.int32)
        usable = rows.of(is_usable)
        return among_all(self._predict(self.completed(usable), usable), is_usable)

    def _predict(self, matrix: Floats, rows: Rows) -> Labels:
        labels: Labels = self.estimator.predict(matrix)
        return labels

    def _with_costs(self, query: Query, prices: Floats | None) -> Query:
        if not self._metric.is_separable:
            raise refusal(f"the {self.estimator.metric} distance")
        centers, factors = (
            self.estimator.cluster_centers_,
            _internals.column_factors(self.estimator),
        )
        return costs.of_numbers(
            query, centers, factors, int(self._metric.degree), self.medians, prices
        )


class FuzzyClusters(Clusters):
    def memberships(self, matrix: Floats) -> dict[str, Floats]:
        shares = (
            self.estimator.predict_proba(matrix)
            if len(matrix)
            else np.empty((0, len(self.table_labels)))
        )
        return {
            f"membership_{at}": own
            for at, own in enumerate(shares[:, np.argsort(self.table_labels)].T)
        }


class LimitedClusters(Clusters):
    """Prices on the clusters take part in its labels.

    A row with missing values cannot join a cluster after the fit, as it might break a limit.
    """

    has_free_borders: ClassVar = False

    def transform(self, rows: Rows) -> tuple[Labels, list[Note]]:
        labels, notes = super().transform(rows)
        text = "Rows are labelled by the fitted borders; the limits are not enforced on them."
        return labels, [*notes, Note(text)]

    def learnable(self, rows: Rows) -> Mask:
        return rows.have_values()

    def fit_medians(self, rows: Rows) -> list[Note]:
        if not rows.is_complete:
            columns = map(known, columns_of(rows.matrix))
            self.medians = np.array([np.median(own) if len(own) else 0.0 for own in columns])
        partial = np.count_nonzero(~rows.are_full())
        text = f"In {counted(partial, 'row')}, a missing value counts as its column's median."
        return [Note(text)] if partial else []

    def completed(self, rows: Rows) -> Floats:
        if self.medians is None or rows.are_full().all():
            return super().completed(rows)
        return np.where(np.isnan(rows.matrix), self.medians, rows.matrix)

    def _predict(self, matrix: Floats, rows: Rows) -> Labels:
        count, weights, loads = len(matrix), rows.weights, rows.loads
        if weights is not None and not weights.any():
            # The estimator refuses weights that are all 0, so it gets one more row.
            matrix, weights = np.vstack([matrix, matrix[:1]]), np.append(weights, 1)
            loads = None if loads is None else np.append(loads, 0)
        labels: Labels = self.estimator.predict(matrix, sample_weight=weights, load=loads)
        return labels[:count]

    def _with_costs(self, query: Query, prices: Floats | None) -> Query:
        return super()._with_costs(query, self.estimator.prices_ - self.estimator.prices_.min())


class MixedClusters(Clusters):
    """It takes categories, and compares a row on the values that it has."""

    def learnable(self, rows: Rows) -> Mask:
        return rows.have_values()

    def of_squares(self, weights: Floats) -> Floats:
        return np.sqrt(weights) if self.estimator.p == 1 else weights

    def completed(self, rows: Rows) -> Floats:
        return rows.matrix

    def placeable(self, matrix: Floats) -> Mask:
        return full_rows(matrix)

    def placed(self, matrix: Floats) -> Floats:
        return _internals.one_hot_points(self.estimator, matrix)

    def may_have_gaps(self, matrix: Floats, labels: Labels) -> bool:
        """There is one between any two categories, even of a column that goes with no other."""
        return _internals.has_structure(self.estimator, matrix, labels)

    def scored(self, matrix: Floats) -> tuple[Floats, Any]:
        """Value differences would flatter the clusters that they come from."""
        return self.placed(matrix), None

    @property
    def _metric(self) -> MetricRecord:
        return MetricRecord()

    @functools.cached_property
    def _labeller(self) -> Callable[[Floats], Labels]:
        return _internals.MixedParts.of(self.estimator).labeller()

    def _own_labels(self, rows: Rows) -> Labels:
        return self._labeller(rows.matrix) if len(rows.matrix) else np.empty(0, np.int32)

    def _with_costs(self, query: Query, prices: Floats | None) -> Query:
        return costs.of_mixed(query, _internals.MixedParts.of(self.estimator))


_FAMILIES = {
    MixedKMeans: MixedClusters,
    BalancedKMeans: LimitedClusters,
    FuzzyKMeans: FuzzyClusters,
}


def clusters_of(
    estimator: Any, numbering: Labels | None = None, medians: Floats | None = None
) -> Clusters:
    return _FAMILIES.get(type(estimator), Clusters)(estimator, numbering, medians)
