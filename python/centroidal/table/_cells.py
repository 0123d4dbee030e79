"""Reading a table's columns into memory: as numbers where that is plainly right, else as text."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from centroidal._arrays import Floats
from centroidal._progress import Watcher
from centroidal.table._numbers import GAPS, Mark
from centroidal.table._sheet import ROW, Sheet, TableError, text_column

# Leading zeros and very long numbers are codes, which a float would spoil.
_CODE = r"^0[0-9]|^[0-9]{16,}$"
_DECIMALS = r"^[-+]?(?:0?[{0}]|[0-9]{{4,}}[{0}]|[0-9]*[{0}](?:[0-9]{{1,2}}|[0-9]{{4,}})(?:$|[eE]))"


class Plain(NamedTuple):
    """A column of numbers and gaps that needed no interpretation."""

    values: Floats
    mark: Mark | None
    """The decimal mark that its text showed."""


class Cells(NamedTuple):
    columns: dict[str, Plain | pl.Series]
    rows: pl.Series
    """Each row's number in the file."""


def collect(sheet: Sheet, as_text: Collection[str], progress: Watcher) -> Cells:
    """Every column. Those with neither a title nor a value are dropped from the sheet."""
    cells = _collect(sheet, list(sheet.header), as_text, progress)
    for key in [key for key, title in sheet.header.items() if not title.strip()]:
        if not (text_of(cells.columns[key]).str.strip_chars() != "").any():
            del sheet.header[key], sheet.names[key]
    sheet.plain = {key for key, column in cells.columns.items() if isinstance(column, Plain)}
    return cells


def text_of(column: Plain | pl.Series) -> pl.Series:
    if isinstance(column, Plain):
        return pl.Series(column.values, nan_to_null=True).cast(pl.String)
    return text_column(column)


def _collect(
    sheet: Sheet, keys: Collection[str], as_text: Collection[str], progress: Watcher
) -> Cells:
    """Text takes several times the memory of numbers, so it is kept only where it must be."""
    pieces: dict[str, list[pl.Series]] = {key: [] for key in (*keys, ROW)}
    # A buffer that grows in place, as pieces would be in memory twice when they are joined.
    buffers = {key: bytearray() for key in keys}
    marks: dict[str, Mark | None] | None = None
    spoilt: set[str] = set()
    for batch in sheet.batches(lambda _, share: progress("Reading", share)):
        if marks is None:
            marks = _plain_marks(batch, [key for key in keys if key not in as_text], sheet)
        numbers = _converted(batch, marks)
        spoilt |= marks.keys() - numbers.keys() if pieces[ROW] else set()
        marks = {key: mark for key, mark in marks.items() if key in numbers}
        for key in marks:
            buffers[key] += numbers[key].data
        for key in pieces.keys() - spoilt - marks.keys():
            pieces[key].append(batch[key])
    if marks is None:
        raise TableError(f"{sheet.name} has a header but no rows; pass a table with some")
    columns = _collect(sheet, spoilt, spoilt, progress).columns if spoilt else {}
    for key in set(keys) - spoilt:
        # A source's own numbers say nothing of how its text cells are written.
        if key in marks and key in sheet.fractions:
            marks[key] = None
        columns[key] = (
            Plain(np.frombuffer(buffers[key]), marks[key])
            if key in marks
            else pl.concat(pieces[key])
        )
    return Cells({key: columns[key] for key in keys}, pl.concat(pieces[ROW]))


def _plain_marks(batch: pl.DataFrame, keys: list[str], sheet: Sheet) -> dict[str, Mark | None]:
    """The columns that may be plain, each with any decimal mark that cannot be a thousands one."""
    marks: dict[str, Mark | None] = {}
    for key in keys:
        column = batch[key].head(4096)
        if column.dtype.is_numeric():
            marks[key] = None
        elif column.dtype == pl.String and not column.str.contains(_CODE).any():
            shown: list[Mark] = [".", ","]
            shown = [mark for mark in shown if column.str.contains(_DECIMALS.format(mark)).any()]
            marks[key] = "." if key in sheet.fractions else next(iter(shown), None)
    return marks


def _converted(batch: pl.DataFrame, marks: dict[str, Mark | None]) -> dict[str, Floats]:
    """Those of the columns that hold nothing but numbers with their mark, and gaps."""

    def number(key: str) -> pl.Expr:
        column = pl.col(key)
        if batch.schema[key] == pl.String and marks[key] != ".":
            column = pl.when(~column.str.contains(".", literal=True)).then(column)
            column = column.str.replace(",", ".", literal=True) if marks[key] else column
        return column.cast(pl.Float64, strict=False)

    found = {}
    for numbers in batch.select(map(number, marks)):
        is_unread = ~(np.abs(values := numbers.to_numpy()) <= 1e290)
        if is_unread.any():
            unread = batch[numbers.name].filter(is_unread).drop_nulls().cast(pl.String)
            if not unread.str.to_lowercase().is_in(GAPS).all():
                continue
        found[numbers.name] = values
    return found
