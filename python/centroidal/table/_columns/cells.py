"""Reading a table's columns into memory: as numbers where that is plainly right, else as text."""

import dataclasses
import functools
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.progress import Watcher
from centroidal._input.arrays import Floats
from centroidal.table._messages import Note, TableError, quoted
from centroidal.table._read.numbers import LARGEST, MISSING, OTHER_MARK, Mark, Parsed, bare, parse
from centroidal.table._read.sheet import ROW, Sheet, text_column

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

    def first(self, is_meant: NDArray[np.bool_]) -> int:
        """The position of the first row that holds one of these distinct texts."""
        return int(np.argmax(self.codes == is_meant.argmax()))


@dataclasses.dataclass(frozen=True)
class Cells:
    sheet: Sheet
    columns: dict[str, Plain | pl.Series]
    rows: NDArray[np.uint32]
    """Each row's number in the file."""
    decimal: Mark | None
    """The mark that the user named."""
    _parsed: dict[str, Texts] = dataclasses.field(default_factory=dict)

    def of_columns(self, keys: Iterable[str]) -> "Cells":
        kept = set(keys)
        columns = {key: own for key, own in self.columns.items() if key in kept}
        return dataclasses.replace(self, columns=columns)

    def of_rows(self, is_kept: NDArray[np.bool_]) -> "Cells":
        columns = {
            key: column._replace(values=column.values[is_kept])
            if isinstance(column, Plain)
            else column.filter(is_kept)
            for key, column in self.columns.items()
        }
        return Cells(self.sheet, columns, self.rows[is_kept], self.decimal)

    @functools.cached_property
    def worded(self) -> list[str]:
        """The columns that may hold words or numbers, and that are not plain."""
        kinds = (pl.String, pl.Categorical, pl.Enum)
        return [
            key
            for key, column in self.columns.items()
            if isinstance(column, pl.Series)
            and (column.dtype in kinds or column.dtype.is_numeric())
        ]

    def series(self, key: str) -> pl.Series:
        return _series_of(self.columns[key])

    def texts(self, key: str) -> Texts:
        return self.all_texts([key])[0]

    def all_texts(self, keys: Collection[str]) -> list[Texts]:
        """All are parsed in one go, as a wide table would otherwise take long."""
        texts = {key: _text_of(self.columns[key]) for key in keys if key not in self._parsed}
        distinct = [own.unique(maintain_order=True) for own in texts.values()]
        for (key, own), parsed in zip(texts.items(), _parse_all(distinct), strict=True):
            codes = own.cast(pl.Enum(parsed.texts)).to_physical().cast(pl.UInt32).to_numpy()
            if fractions := self.sheet.fractions.get(key):
                # What the source held as a number has one reading only.
                is_typed = parsed.texts.is_in(list(fractions))
                parsed = parsed._replace(comma=np.where(is_typed, parsed.point, parsed.comma))
            elif _holds_numbers(self.columns[key]):
                parsed = parsed._replace(comma=parsed.point)
            self._parsed[key] = Texts(codes, parsed, np.bincount(codes))
        return [self._parsed[key] for key in keys]

    def shown_mark(self, keys: Iterable[str]) -> Mark | None:
        """The decimal mark of these columns, if those that show one agree."""
        columns = {key: self.columns[key] for key in keys if key in self.columns}
        worded = [key for key in self.worded if key in columns]
        shown = {own.mark for _, own, _ in self.all_texts(worded) if own.share_of_numbers >= 0.5}
        shown |= {column.mark for column in columns.values() if isinstance(column, Plain)}
        shown -= {None}
        return shown.pop() if len(shown) == 1 else None

    @functools.cached_property
    def table_mark(self) -> Mark | None:
        return self.shown_mark(self.columns)

    def place(self, key: str, position: int) -> str:
        """A cell, as the subject of a sentence."""
        column = self.columns[key]
        if isinstance(column, Plain):
            return self.named(key, f"{column.values[position]:.15g}", self.rows[position])
        return self.named(key, _text_of(column.slice(position, 1))[0], self.rows[position])

    def named(self, key: str, text: str, row: int) -> str:
        return f"{quoted([text.strip()])} in column {self.sheet.names[key]!r}, row {row},"


def collect(
    sheet: Sheet,
    as_text: Collection[str],
    thousands: Mapping[str, str],
    decimal: Mark | None,
    progress: Watcher,
    only: Collection[str] | None = None,
) -> tuple[Cells, list[Note]]:
    """Every column, or `only` some. Those with neither a title nor a value leave the sheet.

    `thousands` has the marks that are known to part thousands in a column.
    """
    if decimal is not None:
        thousands = dict.fromkeys(sheet.header, OTHER_MARK[decimal])
    keys = sheet.header if only is None else only
    columns, rows, notes = _collect(sheet, keys, set(as_text), thousands, progress)
    for key in [key for key in keys if not sheet.header[key].strip()]:
        if not (_text_of(columns[key]).str.strip_chars() != "").any():
            del columns[key]
    kept = [key for key in sheet.header if key in columns or key not in keys]
    sheet = dataclasses.replace(
        sheet,
        header={key: sheet.header[key] for key in kept},
        names={key: sheet.names[key] for key in kept},
        plain={key for key, column in columns.items() if isinstance(column, Plain)},
    )
    return Cells(sheet, columns, rows, decimal), notes


def _holds_numbers(column: Plain | pl.Series) -> bool:
    return isinstance(column, Plain) or column.dtype.is_numeric()


def _parse_all(columns: list[pl.Series]) -> list[Parsed]:
    if not columns:
        return []
    parsed = parse(pl.concat(columns, rechunk=True))
    ends = np.cumsum(list(map(len, columns)), dtype=int).tolist()
    return list(map(parsed.part, [0, *ends], ends))


def _series_of(column: Plain | pl.Series) -> pl.Series:
    return pl.Series(column.values, nan_to_null=True) if isinstance(column, Plain) else column


def _text_of(column: Plain | pl.Series) -> pl.Series:
    series = _series_of(column)
    return text_column(series).fill_null("") if series.has_nulls() else text_column(series)


def _collect(
    sheet: Sheet,
    keys: Collection[str],
    as_text: set[str],
    thousands: Mapping[str, str],
    progress: Watcher,
) -> tuple[dict[str, Plain | pl.Series], NDArray[np.uint32], list[Note]]:
    """Text takes several times the memory of numbers, so it is kept only where it must be."""
    pieces: dict[str, list[pl.Series]] = {key: [] for key in (*keys, ROW)}
    # A buffer that grows in place, as pieces would be in memory twice when they are joined.
    buffers = {key: bytearray() for key in keys}
    marks: dict[str, Mark | None] | None = None
    placeholders: dict[str, tuple[str, int]] = {}
    spoilt: set[str] = set()
    notes: list[Note] = []
    for batch, told in sheet.batches(lambda _, share: progress("Reading", share)):
        notes += told
        if marks is None:
            marks = _plain_marks(batch, [key for key in keys if key not in as_text], sheet)
        numbers = _converted(batch, marks, thousands, placeholders)
        spoilt |= marks.keys() - numbers.keys() if pieces[ROW] else set()
        marks = {key: mark for key, mark in marks.items() if key in numbers}
        for key in marks:
            buffers[key] += numbers[key].data
        for key in pieces.keys() - spoilt - marks.keys():
            pieces[key].append(batch[key])
    if marks is None:
        raise TableError(f"{sheet.name} has a header but no rows; pass a table with some")
    columns = _collect(sheet, spoilt, spoilt, {}, progress)[0] if spoilt else {}
    for key in set(keys) - spoilt:
        # A source's own numbers say nothing of how its text cells are written.
        mark = None if key in sheet.fractions else marks.get(key)
        columns[key] = (
            Plain(np.frombuffer(buffers[key]), mark, placeholders.get(key))
            if key in marks
            else pl.concat(pieces[key])
        )
    return {key: columns[key] for key in keys}, pl.concat(pieces[ROW]).to_numpy(), notes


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
    batch: pl.DataFrame,
    marks: dict[str, Mark | None],
    thousands: Mapping[str, str],
    placeholders: dict[str, tuple[str, int]],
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
        may_group = (mark := texts.get(key)) is not None and mark in thousands.get(key, "")
        if may_group and cells.str.contains(f"[{mark}][0-9]{{3}}$").any():
            continue
        if np.count_nonzero(is_unread) > cells.null_count():
            unread = cells.filter(is_unread).cast(pl.String).fill_null("")
            if not unread.str.to_lowercase().is_in(MISSING).all():
                continue
            if key in texts and unread[at := int(np.argmax(unread != ""))]:
                placeholders.setdefault(key, (unread[at], batch[ROW].filter(is_unread)[at]))
        found[key] = values
    return found
