"""Fitting the steps between a table's columns and its estimator."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._common.metrics import record_of
from centroidal._common.samples import sampled_rows
from centroidal._input.arrays import Floats
from centroidal._selection.choose import Segmenting
from centroidal.table._columns.choice import Column
from centroidal.table._messages import Note, TableError, listed_rows, quoted
from centroidal.table._segment import groups, niches
from centroidal.table._segment.request import LARGEST_K, LEAST_SIZE, Request
from centroidal.table._steps.scales import Clipping, Logarithms, Selection
from centroidal.table._steps.step import Mask, Rows, Step, transformed
from centroidal.table._steps.unusual import Circle, Fences, few

_SAMPLE_ROWS = 20_000
# The weight of one-hot columns beside standardised ones: two categories lie two deviations apart.
_CATEGORY_WEIGHT = 2.0


class Preparation(NamedTuple):
    steps: list[Step]
    seen: Rows
    """The rows as the estimator sees them."""
    logarithms: Logarithms
    used: NDArray[np.intp]
    """The columns that the estimator sees."""
    weights: Floats
    """For each standardised column, what its squared differences are multiplied by."""
    given: Floats
    """The user's weight for each column."""
    is_unusual: Mask
    is_left_out: Mask
    """The unusual rows that take no part in the fit."""
    notes: Sequence[Note] = ()
    segmenting: Segmenting | None = None
    """How k is chosen, unless by the vote of `choose_k`."""


def as_they_are(columns: Sequence[Column], rows: Rows, request: Request) -> Preparation:
    """Only the columns of weight 0 go."""
    named = request.column_weights or {}
    given = np.array([named.get(column.name, 1.0) for column in columns])
    if len(given) and not given.any():
        raise TableError("the `column_weights` are all 0; give a column a positive one")
    selection, none = Selection(np.flatnonzero(given)), np.zeros(len(rows.matrix), bool)
    steps: list[Step] = [] if given.all() else [selection]
    seen, logarithms = transformed(steps, rows)[0], Logarithms(np.zeros(len(given)))
    weights = np.ones(len(given))
    return Preparation(steps, seen, logarithms, selection.used, weights, given, none, none)


def of_places(
    columns: Sequence[Column], rows: Rows, is_live: Mask, request: Request
) -> Preparation:
    """Places cannot be clipped, so the far ones leave the fit."""
    circle = Circle.fit(rows.of(is_live).matrix, np.ones(2, bool))
    is_left_out = is_unusual = circle.exclude(rows.matrix) & is_live
    if rows.weights is not None:
        # One that weighs as much as a group stays.
        light = few(int(is_live.sum())) * rows.weights[is_live].mean()
        is_left_out = is_unusual = is_unusual & (rows.weights <= light)
    # Under limits every row has to be counted.
    if request.limits or not _suffice(rows.matrix[is_live & ~is_unusual], request):
        is_left_out = is_unusual = np.zeros_like(is_live)
    notes = _of_unusual(rows, is_unusual, "join the nearest cluster, but have no say in it")
    return as_they_are(columns, rows, request)._replace(
        steps=[circle], is_unusual=is_unusual, is_left_out=is_left_out, notes=notes
    )


def of_columns(
    columns: Sequence[Column], rows: Rows, is_live: Mask, request: Request
) -> Preparation:
    """Skewed amounts become logarithms, far values are clipped, and columns of noise go."""
    plain, is_categorical = as_they_are(columns, rows, request), are_categorical(columns)
    is_numeric = (plain.given > 0) & ~is_categorical
    drawn = sampled_rows(len(rows.matrix), _SAMPLE_ROWS, is_live)
    logarithms = Logarithms.fit(rows.matrix[drawn], is_numeric)
    logged, _ = logarithms.transform(rows)
    fences, sample = Fences.fit(logged.of(is_live).matrix, is_numeric), logged.matrix[drawn]
    clipping, weights = Clipping.fit(sample, is_numeric, sample[:0])
    is_niche, count = niches.find(live := logged.of(is_live).matrix, clipping)
    if count:
        spared = np.where(is_niche[is_own := is_niche.any(axis=1)], live[is_own], np.nan)
        (clipping, weights), fences = (
            Clipping.fit(sample, is_numeric, spared),
            fences.around(spared),
        )
        sample = live[sampled_rows(len(live), _SAMPLE_ROWS, np.asarray(~is_own))]
    box = Clipping.of_ends(sample, is_numeric)
    has_say, separate_k = _groups(columns, box.of(sample), plain.given > 0, count, request)
    if count:
        has_say = has_say | is_niche.any(axis=0)
    elif separate_k:
        # Closer bounds could merge separate groups that lie far out.
        clipping, weights = box, np.ones(len(columns))
    weights[is_categorical] = _CATEGORY_WEIGHT
    steps: list[Step] = [clipping] * bool(is_numeric.any())
    steps += [Selection(np.flatnonzero(has_say))] * (not has_say.all())
    seen, _ = transformed(steps, logged)
    if request.k and not _suffice(seen.of(is_live).matrix, request):
        has_say, steps, weights = plain.given > 0, plain.steps, plain.weights
        seen, _ = transformed(steps, logged)
    is_unusual = fences.exclude(logged.matrix) & is_live
    notes = _notes(columns, has_say & (logarithms.units > 0), (plain.given > 0) & ~has_say)
    return plain._replace(
        steps=[*[logarithms] * bool(logarithms.units.any()), fences, *steps],
        seen=seen,
        logarithms=logarithms,
        used=np.flatnonzero(has_say),
        weights=weights,
        is_unusual=is_unusual,
        notes=notes + _of_unusual(rows, is_unusual, "count as if their values were less extreme"),
        # A row with a weight may stand for many.
        segmenting=Segmenting(separate_k, LEAST_SIZE * (rows.weights is None), count),
    )


def are_categorical(columns: Sequence[Column]) -> Mask:
    return np.array([column.labels is not None for column in columns], bool)


def _groups(
    columns: Sequence[Column], sample: Floats, counts: Mask, set_off: int, request: Request
) -> groups.Groups:
    """`set_off` small segments are not in the sample."""
    # A direction needs all its columns.
    if record_of(request.metric).of_directions:
        return groups.Groups(counts)
    is_named = np.array([column.name in (request.column_weights or ()) for column in columns])
    # Fewer groups than a given k say nothing of the columns that the further clusters need.
    ks = range(k, max(k, LARGEST_K) + 1) if (k := request.k) else request.ks(len(sample))
    ks = [each for each in ks[:: len(ks) // (2 * LARGEST_K) + 1] if each <= 5 * LARGEST_K]
    kinds, has_say = are_categorical(columns)[counts], counts.copy()
    found = groups.find(
        sample[:, counts], kinds, is_named[counts], [k - set_off for k in ks if k > 1], request.seed
    )
    has_say[counts] = found.has_say
    return groups.Groups(has_say, found.k and found.k + set_off)


def _notes(columns: Sequence[Column], is_logged: Mask, is_muted: Mask) -> list[Note]:
    names, texts = np.array([column.name for column in columns], object), []
    if logs := names[is_logged].tolist():
        texts.append(
            f"Skewed amounts are compared on a logarithmic scale: {quoted(logs)}. Any named "
            "scale, such as standard, compares them as they are."
        )
    if muted := names[is_muted].tolist():
        texts.append(
            f"No say in the clusters, which they would only blur: {quoted(muted)}. A column that "
            "is named in `column_weights` always has one."
        )
    return list(map(Note, texts))


def _of_unusual(rows: Rows, is_unusual: Mask, fate: str) -> list[Note]:
    text = f"Unusual, as far from all others: {listed_rows(rows.numbers[is_unusual])}."
    return [Note(f"{text} Such rows {fate}.")] if is_unusual.any() else []


def _suffice(rows: Floats, request: Request) -> bool:
    """Whether enough of these rows differ for the k that is asked for."""
    count = request.k or 2
    if len(rows) <= max(request.k_range or [0]):
        return False
    if any(len(np.unique(values[: 100 * count])) > count for values in rows.T):
        return True
    return len(np.unique(np.nan_to_num(rows, nan=np.inf), axis=0)) >= count
