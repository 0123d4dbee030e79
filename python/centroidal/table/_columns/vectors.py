"""Choosing a column of vectors, and reading it without a copy where that can be done."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from centroidal._common.progress import Watcher
from centroidal._input.vectors import RaggedError, stacked
from centroidal.table._columns.points import Points
from centroidal.table._sheet import ARRAY_COLUMN, Sheet, TableError, counted, listed_rows, quoted

_BLOCK_VALUES = 1 << 20
_SAMPLED_ROWS = 1000
# Deviations that differ by this factor suggest columns in different units.
_UNEVEN = 100


def chosen_key(sheet: Sheet, asked: Collection[str], excluded: Collection[str]) -> str | None:
    """The column of vectors to cluster on, or None if ordinary columns are to be used."""
    asked = [key for key in sheet.names if key in asked and key not in excluded]
    found = (
        [key for key in asked if key in sheet.lists]
        if asked
        else [key for key in sheet.vectors if key not in excluded]
    )
    names = quoted([sheet.names[key] for key in found])
    if len(found) > 1:
        raise TableError(f"{sheet.name} has vectors in {names}; name one of them as `columns`")
    if found and len(asked) > 1:
        raise TableError(
            f"column {names} holds vectors, which cannot be clustered together with other "
            "columns; name it alone as `columns`, or leave it out"
        )
    return found[0] if found else None


def fitted_key(sheet: Sheet, name: str) -> str:
    """An array's rows have no name of their own, so they match any one column of vectors."""
    if (key := sheet.key_of(name)) is not None and key in sheet.lists:
        return key
    names = [sheet.names[key] for key in sheet.vectors]
    if len(names) == 1 and ARRAY_COLUMN in (name, *names):
        return next(iter(sheet.vectors))
    raise TableError(
        f"{sheet.name} lacks the column of vectors that the model needs, {name!r}. It has "
        + (f"vectors in {quoted(names)}; rename one" if names else "none; pass Parquet or .npy")
    )


def read(sheet: Sheet, key: str, needs_direction: bool, progress: Watcher) -> Points:
    """Leaves out missing vectors, those that are not finite, and zeros if they cannot be used."""
    try:
        matrix, has_vector = stacked(sheet.lists[key], sheet.name)
    except RaggedError as error:
        raise TableError(
            f"column {sheet.names[key]!r} has {counted(error.length, 'number')} in row "
            f"{error.row + 1}, where the usual length is {error.usual}; correct that row, or "
            "`exclude` the column"
        ) from None
    if matrix.dtype == object:
        matrix = matrix.astype(np.float32)
    _note_rows(sheet, np.flatnonzero(~has_vector), "without a vector")
    is_finite, is_zero = _survey(matrix, needs_direction, progress)
    rows = np.flatnonzero(has_vector)
    _note_rows(sheet, rows[~is_finite], "with a missing or infinite number in the vector")
    _note_rows(sheet, rows[is_zero], "with a vector of zeros, which has no direction")
    has_vector[rows] = is_usable = is_finite & ~is_zero
    return Points(matrix if is_usable.all() else matrix[is_usable], has_vector)


def note_use(sheet: Sheet, key: str, matrix: NDArray[Any], is_scaled: bool) -> None:
    manner = "with each position scaled, as asked" if is_scaled else "as they are, not standardised"
    text = f"The vectors of {counted(matrix.shape[1], 'number')} were clustered {manner}."
    if len(sheet.names) > 1:
        text += (
            f" Columns other than {sheet.names[key]!r} are only carried to the output; to cluster "
            "on those, name them as `columns`."
        )
    sheet.note(text)
    sample = matrix[:: len(matrix) // _SAMPLED_ROWS + 1].astype(np.float64)
    deviations = (sample / (np.abs(sample).max() or 1.0)).std(axis=0)
    deviations = deviations[deviations > 1e-12]
    if not is_scaled and len(deviations) and deviations.max() > _UNEVEN * np.median(deviations):
        sheet.note(
            f"Some positions vary over {_UNEVEN} times as much as most, and so decide the "
            "clusters. If they are measurements in different units, pass the `scale` standard."
        )


def _survey(
    matrix: NDArray[Any], finds_zeros: bool, progress: Watcher
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which rows are finite, and which are zeros. Blocks keep a mapped file out of memory."""
    is_finite, is_zero = np.ones(len(matrix), bool), np.zeros(len(matrix), bool)
    step = _BLOCK_VALUES // max(1, matrix.shape[1]) + 1
    for first in range(0, len(matrix), step):
        progress("Reading", first / len(matrix))
        rows = slice(first, first + step)
        if matrix.dtype.kind == "f":
            is_finite[rows] = np.isfinite(matrix[rows]).all(axis=1)
        if finds_zeros:
            # Few rows begin with a zero, so most need no further look.
            suspects = first + np.flatnonzero(matrix[rows, 0] == 0)
            is_zero[suspects] = ~matrix[suspects].any(axis=1)
    return is_finite, is_zero


def _note_rows(sheet: Sheet, positions: NDArray[np.intp], flaw: str) -> None:
    if count := len(positions):
        sheet.note(f"No cluster for {counted(count, 'row')} {flaw}: {listed_rows(positions + 1)}.")
