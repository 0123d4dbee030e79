"""From prepared rows to their clusters."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal import _internals
from centroidal._input.omitted import among_all
from centroidal._selection.choose import Segmenting
from centroidal._selection.sweep import KSweep
from centroidal.table._messages import Note, TableError, counted
from centroidal.table._segment import previous
from centroidal.table._segment.limited import LimitedFit
from centroidal.table._segment.limits import TableLimits
from centroidal.table._segment.preparation import Preparation
from centroidal.table._segment.search import Found, Search
from centroidal.table._steps.clusters import Clusters, Labels, LimitedClusters, clusters_of
from centroidal.table._steps.step import Mask, Rows


class Segmentation(NamedTuple):
    clusters: Clusters
    prepared: Preparation
    sweep: KSweep | None
    labels: NDArray[np.int32]
    is_learned: Mask
    """The rows that the estimator was fitted to."""
    notes: list[Note]

    @property
    def seen(self) -> Rows:
        """With any missing values that the estimator cannot take still missing."""
        return self.prepared.seen

    @property
    def loads(self) -> list[float] | None:
        """Each cluster's total."""
        if self.seen.loads is None:
            return None
        totals: list[float] = np.bincount(
            self.labels[self.is_learned], self.seen.loads[self.is_learned]
        ).tolist()
        return totals

    def learned(self, among: Mask | NDArray[np.intp]) -> NDArray[np.float64]:
        """Some of the learned rows, as the estimator took them."""
        return self.clusters.completed(self.seen.of(among))


def segment(
    prepared: Preparation, is_categorical: Mask, is_live: Mask, search: Search
) -> Segmentation:
    seen, request, kinds = prepared.seen, search.request, is_categorical[prepared.used]
    template = clusters_of(request.estimator(seen, kinds))
    is_learned, notes = _learned_rows(template, seen, is_live & seen.have_values(), search)
    is_learned &= ~prepared.is_left_out
    weights = template.of_squares(prepared.weights[prepared.used])
    if request.column_weights or (weights != 1).any():
        template.estimator.set_params(feature_weights=weights * prepared.given[prepared.used])
    is_learned = template.with_direction(seen, is_learned)
    if request.limits is None:
        found = _free(template, prepared, is_learned, search)
    else:
        found = _within(request.limits, template, prepared, is_learned, search)
    is_unlabelled = (found.labels < 0) & (is_live | ~seen.have_values())
    notes += found.notes + template.of_unlabelled(
        seen.of(is_unlabelled), found.labels[is_unlabelled]
    )
    return found._replace(notes=[*prepared.notes, *notes])


def _learned_rows(
    template: Clusters, seen: Rows, is_live: Mask, search: Search
) -> tuple[Mask, list[Note]]:
    is_learned, name = is_live & template.learnable(seen), type(template.estimator).__name__
    if (partial := np.count_nonzero(is_live & ~is_learned)) > np.count_nonzero(is_learned):
        raise TableError(
            f"most rows of {search.name} have missing values, from which {name} cannot learn; "
            "pass the `method` 'mixed', or `exclude` the columns that have them"
        )
    text = (
        f"{name} learned from the full rows; {counted(partial, 'row')} with missing values joined "
        "the nearest cluster."
    )
    return is_learned, [Note(text)] if partial else []


def _free(
    template: Clusters, prepared: Preparation, is_learned: Mask, search: Search
) -> Segmentation:
    rows, before = prepared.seen.of(is_learned), search.request.before
    found = _fit(template, rows, search, prepared.segmenting)
    if before is not None:
        found = found._replace(
            estimator=previous.continued(found.estimator, rows, before[is_learned])
        )
    labels = _number(found, prepared.seen, is_learned, before)
    return Segmentation(
        clusters_of(found.estimator), prepared, found.sweep, labels, is_learned, found.notes
    )


def _fit(template: Clusters, rows: Rows, search: Search, segmenting: Segmenting | None) -> Found:
    k, sweep, notes = search.request.k, None, list[Note]()
    if k is None:
        ks = search.checked_ks(len(rows.matrix))
        swept, notes = search.sample(rows, ks[-1])
        sweep = search.sweep(template.estimator, swept, ks, segmenting)
        if swept is rows:
            return Found(sweep.model, sweep, notes)
        k = sweep.best_k
    search.fit(template, rows, k)
    return Found(template.estimator, sweep and replace(sweep, model=template.estimator), notes)


def _order(labels: Labels, before: Labels | None, k: int) -> NDArray[np.intp]:
    """The clusters as they are to be numbered: as before, or else the largest first."""
    if before is not None:
        return previous.matching(before, labels, k)
    return np.argsort(-np.bincount(labels + 1, minlength=k + 1)[1:], kind="stable")


def _number(found: Found, seen: Rows, is_learned: Mask, before: Labels | None) -> Labels:
    """Renumbers the estimator's clusters, and returns the rows' labels."""
    estimator = found.estimator
    # The fit has labelled its rows, and for vectors doing so again is a large part of its time.
    labels = estimator.labels_ if is_learned.all() else clusters_of(estimator).labels(seen)
    # A tie goes to the lowest number, so new numbers can move a row, and change the sizes again.
    for _ in range(estimator.n_clusters):
        if (np.diff(order := _order(labels, before, estimator.n_clusters)) > 0).all():
            break
        _internals.reorder(estimator, order)
        labels = clusters_of(estimator).labels(seen)
    estimator.labels_ = labels[is_learned]
    return labels


def _within(
    limits: TableLimits, template: Clusters, prepared: Preparation, is_learned: Mask, search: Search
) -> Segmentation:
    seen, filler = prepared.seen, LimitedClusters(template.estimator)
    notes = filler.fit_medians(rows := seen.of(is_learned))
    if seen.weights is not None and not seen.weights[seen.have_values()].all():
        notes.append(Note("Rows with a weight of 0 get no cluster, as no limit counts them."))
    limits.check_loads(rows)
    found = LimitedFit(
        limits, search, template.estimator, rows.holding(filler.completed(rows))
    ).run()
    # The labels are renumbered and not predicted, as only the fit's own keep the limits.
    estimator, before = found.estimator, search.request.before
    order = _order(
        estimator.labels_, None if before is None else before[is_learned], estimator.n_clusters
    )
    _internals.reorder(estimator, order)
    estimator.labels_ = np.argsort(order).astype(np.int32)[estimator.labels_]
    clusters, labels = (
        replace(filler, estimator=found.estimator),
        among_all(found.estimator.labels_, is_learned),
    )
    return Segmentation(clusters, prepared, found.sweep, labels, is_learned, notes + found.notes)
