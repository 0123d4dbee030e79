"""Reading a table's columns into memory: as numbers where that is plainly right, else as text."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.progress import Watcher
from centroidal._input.arrays import Floats
from centroidal.table._read.numbers import LARGEST, MISSING, Mark, Parsed, bare, parse
from centroidal.table._sheet import ROW, Sheet, TableError, text_column

# Decimal marks are judged from about this many cells, and from at least this many rows.
_SAMPLED_CELLS, _SAMPLED_ROWS = 20_000, 20


class Plain(NamedTuple):
    """A column of numbers and missing values that needed no interpretation."""

    values: Floats
    mark: Mark | None
    """The decimal mark that its text showed."""
    placeholder: tuple[str, int] | None = None
    """The first text that stood for a missing value, and its row in the file."""


class Texts(NamedTuple):
    codes: NDArray[np.uint32]
    """Each row's position among the distinct texts, which are in order of appearance."""
    distinct: Parsed
    counts: NDArray[np.intp]


class Cells(NamedTuple):
    columns: dict[str, Plain | pl.Series]
    rows: NDArray[np.uint32]
    """Each row's number in the file."""

    def of_rows(self, is_kept: NDArray[np.bool_]) -> "Cells":
        columns = {
            key: column._replace(values=column.values[is_kept])
            if isinstance(column, Plain)
            else column.filter(is_kept)
            for key, column in self.columns.items()
        }
        return Cells(columns, self.rows[is_kept])


def collect(sheet: Sheet, as_text: Collection[str], progress: Watcher) -> Cells:
    """Every column. Those with neither a title nor a value are dropped from the sheet."""
    cells = _collect(sheet, list(sheet.header), set(as_text), progress)
    for key in [key for key, title in sheet.header.items() if not title.strip()]:
        if not (_text_of(cells.columns[key]).str.strip_chars() != "").any():
            del sheet.header[key], sheet.names[key], cells.columns[key]
    sheet.plain = {key for key, column in cells.columns.items() if isinstance(column, Plain)}
    return cells


def collect_one(sheet: Sheet, key: str, progress: Watcher) -> Cells:
    return _collect(sheet, [key], set(), progress)


def texts_of(columns: list[Plain | pl.Series]) -> list[Texts]:
    """All are parsed in one go, as a wide table would otherwise take long."""
    texts = list(map(_text_of, columns))
    distinct = [own.unique(maintain_order=True) for own in texts]
    codes = [
        own.cast(pl.Enum(known)).to_physical().cast(pl.UInt32).to_numpy()
        for own, known in zip(texts, distinct, strict=True)
    ]
    return [
        Texts(own, part, np.bincount(own))
        for own, part in zip(codes, _parse_all(distinct), strict=True)
    ]


def _parse_all(columns: list[pl.Series]) -> list[Parsed]:
    parsed = parse(pl.concat([pl.Series(dtype=pl.String), *columns], rechunk=True))
    ends = np.cumsum(list(map(len, columns)), dtype=int).tolist()
    return list(map(parsed.part, [0, *ends], ends))


def _text_of(column: Plain | pl.Series) -> pl.Series:
    series = pl.Series(column.values, nan_to_null=True) if isinstance(column, Plain) else column
    return text_column(series).fill_null("") if series.has_nulls() else text_column(series)


def _collect(sheet: Sheet, keys: Collection[str], as_text: set[str], progress: Watcher) -> Cells:
    """Text takes several times the memory of numbers, so it is kept only where it must be."""
    pieces: dict[str, list[pl.Series]] = {key: [] for key in (*keys, ROW)}
    # A buffer that grows in place, as pieces would be in memory twice when they are joined.
    buffers = {key: bytearray() for key in keys}
    marks: dict[str, Mark | None] | None = None
    placeholders: dict[str, tuple[str, int]] = {}
    spoilt: set[str] = set()
    for batch in sheet.batches(lambda _, share: progress("Reading", share)):
        if marks is None:
            marks = _plain_marks(batch, [key for key in keys if key not in as_text], sheet)
        numbers = _converted(batch, marks, placeholders)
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
        mark = None if key in sheet.fractions else marks.get(key)
        columns[key] = (
            Plain(np.frombuffer(buffers[key]), mark, placeholders.get(key))
            if key in marks
            else pl.concat(pieces[key])
        )
    return Cells({key: columns[key] for key in keys}, pl.concat(pieces[ROW]).to_numpy())


def _plain_marks(batch: pl.DataFrame, keys: list[str], sheet: Sheet) -> dict[str, Mark | None]:
    """The columns that may be plain, each with any decimal mark that cannot be a thousands one."""
    sample, types = batch.head(max(_SAMPLED_ROWS, _SAMPLED_CELLS // batch.width)), batch.schema
    marks: dict[str, Mark | None] = {
        key: None for key in keys if types[key].is_numeric() or types[key] == pl.Null
    }
    keys = [key for key in keys if types[key] == pl.String]
    sample = sample.select(pl.col(keys).fill_null(""))
    for key, parsed in zip(keys, _parse_all(sample.get_columns()), strict=True):
        if ((parsed.is_number & ~parsed.is_code) | parsed.is_missing).all():
            marks[key] = "." if key in sheet.fractions else parsed.mark
    return marks


def _converted(
    batch: pl.DataFrame, marks: dict[str, Mark | None], placeholders: dict[str, tuple[str, int]]
) -> dict[str, Floats]:
    """Those of the columns that hold nothing but numbers with their mark, and missing values."""
    types, found = batch.schema, {}
    texts = {key: mark for key, mark in marks.items() if types[key] == pl.String}
    expressions = [pl.col([key for key in marks if key not in texts]).cast(pl.Float64)] + [
        bare(pl.col([key for key in texts if texts[key] == mark]), mark).name.keep()
        for mark in set(texts.values())
    ]
    for numbers in batch.select(expressions):
        key, values = numbers.name, numbers.to_numpy()
        is_unread, cells = ~(np.abs(values) <= LARGEST), batch[numbers.name]
        if np.count_nonzero(is_unread) > cells.null_count():
            unread = cells.filter(is_unread).cast(pl.String).fill_null("")
            if not unread.str.to_lowercase().is_in(MISSING).all():
                continue
            if key in texts and unread[at := int(np.argmax(unread != ""))]:
                placeholders.setdefault(key, (unread[at], batch[ROW].filter(is_unread)[at]))
        found[key] = values
    return found
