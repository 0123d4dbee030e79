"""The columns that a model was fitted to, and how they are found in another table."""

from typing import NamedTuple

import numpy as np
import polars as pl

from centroidal._arrays import Floats
from centroidal._progress import Watcher
from centroidal.table._amounts import NumberReader, nearest_factor
from centroidal.table._categories import categories
from centroidal.table._cells import Cells, Plain, collect
from centroidal.table._numbers import Mark
from centroidal.table._sheet import Sheet, TableError, counted, quoted

# The matrix is filled in blocks that stay in the cache.
_BLOCK_ROWS = 4096
_LEAST_SUMMED = 5
_ROUNDING = 1e-4


class Column(NamedTuple):
    name: str
    unit: str = ""
    size: float = 0.0
    """A typical magnitude of its numbers."""
    is_grouped: bool | None = None
    """Whether a mark before three digits parts thousands, if the column showed that."""
    keys: list[str] | None = None
    """If it is categorical, what its codes stand for."""
    labels: list[str] | None = None


class Schema(NamedTuple):
    columns: list[Column]
    ignored: dict[str, str]
    """The columns that were left out, and why."""
    encoding: str | None
    """That of the fitted file, unless it was Unicode."""

    @property
    def is_categorical(self) -> list[bool]:
        return [column.keys is not None for column in self.columns]


def matrix_of(schema: Schema, columns: list[Floats], sheet: Sheet, cells: Cells) -> Floats:
    """The columns side by side. A first or last row that sums the others is blanked."""
    matrix = np.empty((len(columns[0]), len(columns)))
    for at in range(0, len(matrix), _BLOCK_ROWS):
        matrix[at : at + _BLOCK_ROWS] = np.array([own[at : at + _BLOCK_ROWS] for own in columns]).T
    amounts = [own for own, column in zip(columns, schema.columns, strict=True) if not column.keys]
    for row in (0, -1) if len(matrix) > _LEAST_SUMMED else ():
        filled = [own for own in amounts if abs(own[row]) > 0]
        sums = sum(_is_sum(own[row], own) for own in filled)
        if 2 * sums > len(filled):
            matrix[row] = np.nan
            sheet.note(f"Row {cells.rows[row]} is the sum of the others, and gets no cluster.")
    return matrix


def _is_sum(value: float, column: Floats) -> bool:
    # With few values that are not 0, a row could equal the rest by chance.
    is_close = abs(np.sum(column, where=~np.isnan(column)) - 2 * value) <= _ROUNDING * abs(value)
    return bool(is_close and np.count_nonzero(np.abs(column) > 0) > _LEAST_SUMMED)


def apply(schema: Schema, sheet: Sheet, decimal: Mark | None, progress: Watcher) -> Floats:
    keys = [sheet.key_of(column.name) for column in schema.columns]
    if missing := [
        column.name for column, key in zip(schema.columns, keys, strict=True) if key is None
    ]:
        raise TableError(
            f"{sheet.name} lacks {counted(len(missing), 'column')} that the model needs: "
            f"{quoted(missing)}. It has {quoted(list(sheet.names.values()))}; "
            "add or rename what is missing"
        )
    found = dict(zip(filter(None, keys), schema.columns, strict=True))
    as_text = [key for key, column in found.items() if column.keys is not None]
    cells = collect(sheet, as_text, progress)
    reader = NumberReader(sheet, cells, decimal)
    values = [
        _known_codes(sheet, column, cells.columns[key])
        if key in as_text
        else _known_numbers(sheet, column, key, reader)
        for key, column in found.items()
    ]
    return matrix_of(schema, values, sheet, cells)


def _known_codes(sheet: Sheet, column: Column, cells: Plain | pl.Series) -> Floats:
    code_of = {key: at for at, key in enumerate(column.keys or ())}
    found = categories(cells, code_of)
    if unseen := [
        label for key, label in zip(found.keys, found.labels, strict=True) if key not in code_of
    ]:
        sheet.note(f"New in column {column.name!r}, and taken as missing: {quoted(unseen, 5)}.")
    codes = np.array([*(code_of.get(key, np.nan) for key in found.keys), np.nan])
    return codes[np.nan_to_num(found.codes, nan=-1).astype(np.intp)]


def _known_numbers(sheet: Sheet, column: Column, key: str, reader: NumberReader) -> Floats:
    found = reader.read(key, column.unit, column.is_grouped)
    if found is None or len(found.stray_rows) > max(1, int(np.isfinite(found.values).sum())):
        raise TableError(
            f"column {column.name!r} of {sheet.name} holds words, but the model was fitted to "
            "numbers there; correct the column"
        )
    reader.note_strays(key, found)
    if (found.unit == "%") == (column.unit == "%"):
        if found.unit and column.unit and found.unit != column.unit:
            sheet.note(
                f"Column {column.name!r} is in {found.unit}, but was in {column.unit} at the fit."
            )
        return found.values
    # A spreadsheet holds 0.12 where its CSV says 12%.
    factor = nearest_factor(found.values, column.size, (1, 100 if column.unit == "%" else 0.01))
    if factor != 1:
        sheet.note(
            f"Column {column.name!r} was multiplied by {factor:g}, "
            "as only one of the tables has % signs."
        )
    return found.values * factor
