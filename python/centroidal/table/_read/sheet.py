"""A table from any source, which can be read through as often as needed."""

import collections
import contextlib
import datetime
import functools
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from polars.exceptions import PolarsError

from centroidal._common.brief import brief
from centroidal._common.progress import Watcher
from centroidal._input.vectors import Lists
from centroidal.table._messages import Note, TableError, choices, counted, quoted

ROW = "row"
"""The column of a batch that numbers its rows from 1, as a spreadsheet shows the file."""
ARRAY_COLUMN = "vector"
"""The name of the one column that an array's rows make."""
LONG_VECTOR = 16
"""From this many numbers on, a row is taken for an embedding, which nobody reads one by one."""


class Reading(NamedTuple):
    """What settles a file that cannot be read unaided."""

    sheet: str | int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None
    last_row: int | None = None
    missing: Sequence[float] | None = None
    keep_totals: bool = False
    dates: Literal["day-first", "month-first"] | None = None
    as_of: datetime.date | None = None
    numeric: Collection[str] = ()
    """The columns that must be numbers, even if the file has labels for those."""
    fitted: Mapping[str, Collection[str]] = {}
    """The columns that a model needs, which show where the header is, each with any categories."""
    fitted_encoding: str | None = None
    """That of the model's table, which is likely again if this one is not Unicode."""
    fitted_vectors: bool = False
    """Whether the model needs vectors, which an array's rows then are however short."""

    @classmethod
    def asked(cls, *options: Any) -> "Reading":
        """From the user's options, in the order of the fields."""
        reading = cls(*options)
        if reading.dates not in (None, "day-first", "month-first"):
            raise TableError(f"`dates` is {brief(reading.dates)}; pass day-first or month-first")
        missing, day = _codes_of(reading.missing), _day_of(reading.as_of)
        return reading._replace(missing=missing, as_of=day)

    @property
    def is_day_first(self) -> bool | None:
        return self.dates and self.dates == "day-first"

    def of_derived_rows(self) -> "Reading":
        """They hold no totals, and no codes for missing values."""
        return Reading(
            decimal=".", missing=[], keep_totals=True, dates=self.dates, as_of=self.as_of
        )


def _day_of(day: object) -> datetime.date | None:
    try:
        return None if day is None else datetime.datetime.fromisoformat(str(day)).date()
    except ValueError:
        raise TableError(f"`as_of` is {brief(day)}; pass a day, as in 2025-12-31") from None


def _codes_of(missing: Iterable[float] | None) -> list[float] | None:
    try:
        return None if missing is None else np.array(missing, float, ndmin=1).tolist()
    except (TypeError, ValueError):
        raise TableError(f"`missing` is {brief(missing)}; pass a list of numbers") from None


class Batch(NamedTuple):
    rows: pl.DataFrame
    notes: Sequence[Note] = ()
    """What only showed when these rows were read."""


@dataclass(frozen=True)
class Sheet:
    name: str
    header: Mapping[str, str]
    """For each column's key in a batch, its title as typed."""
    names: Mapping[str, str]
    """For each key, a name that no other column has."""
    batches: Callable[[Watcher], Iterator[Batch]]
    """The rows, without titles and footers. Text is as typed."""
    plain: Collection[str] = ()
    """The columns that were found to hold nothing but bare numbers and missing values."""
    fractions: Mapping[str, set[str]] = field(default_factory=dict)
    """For a column of text, those texts that the source held as numbers with a fraction."""
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For a column of value labels, the code that the source has for each."""
    index: Collection[str] = ()
    """The columns that were a frame's index."""
    encoding: str | None = None
    """Unless it is Unicode."""
    delimiter: str | None = None
    needs_mark: bool = False
    """Whether its users' tools need a byte-order mark to take text for UTF-8."""
    paths: Sequence[str] = ()
    """The files that it was read from."""
    cells: Sequence[Sequence[Any]] | None = None
    """A workbook's own values, by row and column."""
    lists: Mapping[str, Lists] = field(default_factory=dict)
    """The columns that hold lists of numbers."""
    vectors: Mapping[str, int] = field(default_factory=dict)
    """Those of them that are vectors, with their length."""
    units: Mapping[str, str] = field(default_factory=dict)
    """For bare numbers that were worked out from amounts, the unit of those."""
    siblings: Mapping[str, Callable[[Reading], tuple["Sheet", list[Note]]]] = field(
        default_factory=dict
    )
    """What opens each sheet of the same workbook, by its title."""

    @property
    def allows_commas(self) -> bool:
        """Whether it is a kind of file in which people write decimal commas."""
        return self.cells is not None or self.delimiter not in (None, ",")

    def key_of(self, name: str) -> str | None:
        return self._finder(name)

    def keys_of(self, option: str, names: Iterable[str] | None) -> set[str]:
        """The columns that an option names. An entry may be several, with commas between them."""
        keys, entries = set(), [names] if isinstance(names, str) else () if names is None else names
        for entry in map(str, entries):
            for name in [entry] if self.key_of(entry) else entry.split(","):
                if (key := self.key_of(name)) is None:
                    raise TableError(
                        f"`{option}` names {brief(name)}, which {self.name} lacks; choose from "
                        f"{choices(name, list(self.names.values()))}"
                    )
                keys.add(key)
        return keys

    def by_key(self, by_name: Mapping[str, str]) -> dict[str, str]:
        return {key: own for name, own in by_name.items() if (key := self.key_of(name))}

    def require(self, names: Iterable[str]) -> None:
        if missing := [name for name in names if self.key_of(name) is None]:
            raise TableError(
                f"{self.name} lacks {counted(len(missing), 'column')} that the model needs: "
                f"{quoted(missing)}. It has {quoted(list(self.names.values()))}; "
                "add or rename what is missing"
            )

    @functools.cached_property
    def _finder(self) -> Callable[[str], str | None]:
        return finder(self.names)


def finder(names: Mapping[str, str]) -> Callable[[str], str | None]:
    """What finds the key of a name, or else of the only one that differs in case or spacing."""
    keys: dict[str, list[str]] = {}
    for key, name in names.items():
        keys.setdefault(folded(name), []).append(key)

    def key_of(name: str) -> str | None:
        found = keys.get(folded(name), [])
        found = [key for key in found if names[key] == name] or found
        return found[0] if len(found) == 1 else None

    return key_of


def is_opaque(dtype: pl.DataType) -> bool:
    """Whether values are lists, bytes or another library's objects."""
    return dtype.is_nested() or isinstance(dtype, pl.Binary | pl.Object | pl.BaseExtension)


def text_column(column: pl.Series) -> pl.Series:
    """Polars has no text of its own for lists, bytes or durations."""
    if is_opaque(column.dtype) or column.dtype == pl.Duration:
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    return column.cast(pl.String)


def typed_column(values: list[Any]) -> pl.Series | None:
    """Python's values in a type of polars', if one holds them all. None is missing."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {datetime.date, datetime.datetime}:
        return pl.Series(values, strict=False)
    with contextlib.suppress(TypeError, ValueError, ArithmeticError, RuntimeError, PolarsError):
        column = pl.Series(values, dtype=pl.Float64 if kinds == {int, float} else None)
        if (len(kinds) <= 1 or kinds == {int, float}) and column.dtype != pl.Object:
            return column
    return None


def fractions_among(cells: Iterable[object]) -> set[str]:
    return {
        str(cell)
        for cell in cells
        if isinstance(cell, float | np.floating | Decimal) and _has_decimals(cell)
    }


def _has_decimals(number: Any) -> bool:
    """A whole `Decimal` keeps its zeros, as in 2.000."""
    return isinstance(number, Decimal) or not float(number).is_integer()


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def unique_names(titles: Mapping[str, str], last: Collection[str] = ()) -> dict[str, str]:
    """Of columns with one title, the first keeps it, and those in `last` have the last claim."""
    names = dict(titles)
    taken = {title.strip() for title in titles.values()}
    used, copies = set(), collections.Counter[str]()
    for key in sorted(titles, key=lambda key: key in last):
        name = stem = unicodedata.normalize("NFC", titles[key].strip())
        while name in used or (name != stem and name in taken):
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})".lstrip()
        used.add(name)
        names[key] = name
    return names
