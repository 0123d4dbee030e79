"""The columns that a model was fitted to, and how they are found in another table."""

from typing import NamedTuple

import numpy as np
import polars as pl

from centroidal._arrays import Floats
from centroidal._progress import Watcher
from centroidal.table import _values
from centroidal.table._cells import Plain, collect
from centroidal.table._numbers import Mark
from centroidal.table._sheet import Sheet, TableError, counted, quoted
from centroidal.table._values import NumberReader


class Column(NamedTuple):
    name: str
    unit: str = ""
    size: float = 0.0
    """A typical magnitude of its numbers."""
    keys: list[str] | None = None
    """If it is categorical, what its codes stand for."""
    labels: list[str] | None = None


class Schema(NamedTuple):
    columns: list[Column]
    ignored: dict[str, str]
    """The columns that were left out, and why."""
    delimiter: str | None
    decimal: Mark | None

    @property
    def is_categorical(self) -> list[bool]:
        return [column.keys is not None for column in self.columns]


def stacked(columns: list[Floats]) -> Floats:
    """Like NumPy's column_stack, but in blocks that stay in the cache."""
    matrix, size = np.empty((len(columns[0]), len(columns))), 4096
    for at in range(0, len(matrix), size):
        matrix[at : at + size] = np.array([column[at : at + size] for column in columns]).T
    return matrix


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
    usual = schema.decimal if schema.delimiter == sheet.delimiter else None
    reader = NumberReader(sheet, cells, decimal, usual)
    return stacked(
        [
            _known_codes(sheet, column, cells.columns[key])
            if key in as_text
            else _known_numbers(sheet, column, key, reader)
            for key, column in found.items()
        ]
    )


def _known_codes(sheet: Sheet, column: Column, cells: Plain | pl.Series) -> Floats:
    found, code_of = (
        _values.categories(cells),
        {key: at for at, key in enumerate(column.keys or ())},
    )
    if unseen := [
        label for key, label in zip(found.keys, found.labels, strict=True) if key not in code_of
    ]:
        sheet.note(f"New in column {column.name!r}, and taken as missing: {quoted(unseen, 5)}.")
    codes = np.array([*(code_of.get(key, np.nan) for key in found.keys), np.nan])
    return codes[np.nan_to_num(found.codes, nan=-1).astype(np.intp)]


def _known_numbers(sheet: Sheet, column: Column, key: str, reader: NumberReader) -> Floats:
    found = reader.read(key, column.unit)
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
    factor = _values.nearest_factor(
        found.values, column.size, (1, 100 if column.unit == "%" else 0.01)
    )
    if factor != 1:
        sheet.note(
            f"Column {column.name!r} was multiplied by {factor:g}, "
            "as only one of the tables has % signs."
        )
    return found.values * factor
