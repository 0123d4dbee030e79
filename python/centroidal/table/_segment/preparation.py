"""Fitting the steps between a table's columns and its estimator."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.choice import Column
from centroidal.table._messages import Note, TableError, quoted
from centroidal.table._segment.relevance import Relevance, relevance
from centroidal.table._segment.request import LARGEST_K, Request
from centroidal.table._steps.scales import Logarithms, Selection
from centroidal.table._steps.step import Mask, Rows, Step, transformed
from centroidal.table._steps.unusual import MOST_UNUSUAL, Circle, Fences, few


class Preparation(NamedTuple):
    steps: list[Step]
    seen: Rows
    """The rows as the estimator sees them."""
    is_unusual: Mask
    logarithms: Logarithms
    used: NDArray[np.intp]
    """The columns that the estimator sees."""
    relevance: Relevance
    given: Floats
    """The user's weight for each column."""
    notes: list[Note]
    is_automatic: bool
    """Whether rows may be set aside."""


def as_they_are(columns: Sequence[Column], rows: Rows, request: Request) -> Preparation:
    """Only the columns of weight 0 go."""
    named = request.column_weights or {}
    given = np.array([named.get(column.name, 1.0) for column in columns])
    if len(given) and not given.any():
        raise TableError("the `column_weights` are all 0; give a column a positive one")
    selection, none = Selection.fit(given), np.zeros(len(rows.matrix), bool)
    steps: list[Step] = [] if given.all() else [selection]
    seen, logarithms = transformed(steps, rows)[0], Logarithms(np.zeros(len(given)))
    found = Relevance(np.ones(len(given)))
    return Preparation(steps, seen, none, logarithms, selection.used, found, given, [], False)


def of_places(
    columns: Sequence[Column], rows: Rows, is_live: Mask, request: Request
) -> Preparation:
    plain, circle = (
        as_they_are(columns, rows, request),
        Circle.fit(rows.of(is_live).matrix, np.ones(2, bool)),
    )
    is_unusual = set_aside(
        rows, request, plain.is_unusual, circle.exclude(rows.matrix) & is_live, is_live
    )
    return plain._replace(steps=[circle], is_unusual=is_unusual, is_automatic=True)


def of_columns(
    columns: Sequence[Column], rows: Rows, is_live: Mask, request: Request
) -> Preparation:
    """Skewed amounts become logarithms, far rows are set aside, and unrelated columns go."""
    plain = as_they_are(columns, rows, request)
    given, found, is_categorical = plain.given, plain.relevance, are_categorical(columns)
    logarithms = Logarithms.fit(
        rows.of(is_live).matrix, is_numeric := (given > 0) & ~is_categorical
    )
    logged, _ = logarithms.transform(rows)
    fences = Fences.fit(logged.of(is_live).matrix, is_numeric)
    is_far = fences.exclude(logged.matrix) & is_live
    is_unusual = set_aside(rows, request, plain.is_unusual, is_far, is_live)
    # A direction needs all its columns.
    if request.metric != "cosine":
        found = _relevance(columns, logged.of(is_live & ~is_unusual).matrix, given, request)
    selection = Selection.fit(found.weights * given)
    last: list[Step] = [selection] * (len(selection.used) < len(columns))
    first: list[Step] = [logarithms] if logarithms.units.any() else []
    steps, seen = [*first, fences, *last], transformed(last, logged)[0]
    notes = _notes(
        columns, logarithms.units * found.weights, (found.weights == 0) & (given > 0), found
    )
    return Preparation(
        steps, seen, is_unusual, logarithms, selection.used, found, given, notes, True
    )


def are_categorical(columns: Sequence[Column]) -> Mask:
    return np.array([column.labels is not None for column in columns], bool)


def set_aside(rows: Rows, request: Request, is_unusual: Mask, is_far: Mask, among: Mask) -> Mask:
    """The unusual rows with the far ones, if those may leave the fit.

    One that weighs as much as a group stays, and so must k rows. Under limits every row stays, as
    it has to be counted.
    """
    if request.limits is not None:
        return is_unusual
    if rows.weights is not None:
        is_far = is_far & (rows.weights <= few(int(among.sum())) * rows.weights[among].mean())
    more, ks = is_unusual | is_far, request.k_range
    if not is_far.any() or np.count_nonzero(more) > MOST_UNUSUAL * len(among):
        return is_unusual
    rest = rows.matrix[among & ~more]
    least = request.k or (max(ks, default=0) + 1 if ks is not None else 0)
    return more if len(rest) >= least and _has_distinct(rest, request.k or 2) else is_unusual


def _relevance(
    columns: Sequence[Column], rows: Floats, given: Floats, request: Request
) -> Relevance:
    is_counted, k = given > 0, request.k
    is_named = np.array([column.name in (request.column_weights or ()) for column in columns])
    # With k given, the groups still show which columns matter.
    ks = range(2, LARGEST_K + 1) if k else request.ks(len(rows))
    ks = [each for each in ks[:: len(ks) // (2 * LARGEST_K) + 1] if each <= 5 * LARGEST_K]
    rows, weights = rows if is_counted.all() else rows[:, is_counted], np.zeros(len(given))
    found = relevance(
        rows, are_categorical(columns)[is_counted], is_named[is_counted], ks, request.seed
    )
    # More clusters than the groups need the other columns to cut them by.
    if k and not found.weights.all() and not _has_distinct(rows[:, found.weights > 0], k):
        found = Relevance(np.ones(len(found.weights)))
    weights[is_counted] = found.weights
    return found._replace(weights=weights)


def _notes(
    columns: Sequence[Column], log_units: Floats, is_muted: Mask, found: Relevance
) -> list[Note]:
    names, texts = np.array([column.name for column in columns], object), []
    if logs := names[log_units > 0].tolist():
        texts.append(
            f"Skewed amounts are compared on a logarithmic scale: {quoted(logs)}. Any named "
            "scale, such as standard, compares them as they are."
        )
    if muted := names[is_muted].tolist():
        texts.append(
            f"No say in the clusters, as unrelated to the other columns: {quoted(muted)}. A "
            "column that is given a weight always has one."
        )
    if found.is_stretched:
        texts.append("Columns are scaled by their spread within the clusters.")
    return list(map(Note, texts))


def _has_distinct(rows: Floats, count: int) -> bool:
    """Whether at least this many rows differ."""
    if any(len(np.unique(values[: 100 * count])) > count for values in rows.T):
        return True
    return len(np.unique(rows[~np.isnan(rows).any(axis=1)], axis=0)) >= count
