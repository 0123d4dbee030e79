"""A column of numbers, and how each of its cells is read on its own."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.cells import Cells, Plain
from centroidal.table._messages import Note, counted, quoted
from centroidal.table._read.numbers import (
    FLAGS,
    LARGEST,
    OTHER_MARK,
    Mark,
    Parsed,
)
from centroidal.table._read.sheet import Sheet

NUMBERS: tuple[Any, ...] = (int, float, np.integer, np.floating)
SAME_UNITS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "RMB": "CNY", "元": "CNY"}


class NotPlain(Exception):
    """One of Python's values must go the whole way through a sheet."""


class Numbers(NamedTuple):
    values: Floats
    notes: list[Note]
    strays: list[str] = []  # noqa: RUF012
    """The distinct texts that are no number in the column's unit, and count as missing."""
    stray_rows: NDArray[np.uint32] = np.empty(0, np.uint32)
    other_units: list[str] = []  # noqa: RUF012


@dataclass(frozen=True)
class Amounts:
    kind: ClassVar = "amounts"
    labels: ClassVar[None] = None

    name: str
    unit: str = ""
    thousands: str = ","
    """The marks that part thousands in a text such as 1,234 or 1.234, which has two readings."""
    is_whole: bool = False
    """Whether the fit saw whole numbers in the thousands, so that a point may part those too."""
    fraction_limit: float = 0.0
    """Among percentages, a bare number up to this size is a fraction: 0.13 is 13%."""
    holds_fractions: bool = False
    """Whether, in a column without a unit, 13% is 0.13."""
    is_flag: bool = False
    """Whether it holds only 0 and 1, which booleans and words such as yes then stand for."""
    missing_codes: list[float] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    """Some words that the fit saw among the numbers."""
    least: float = -math.inf
    largest: float = math.inf

    def read(self, cells: Cells, key: str) -> Numbers:
        column = cells.columns[key]
        is_bare: Any = np.True_
        if not isinstance(column, Plain):
            found, is_bare, is_percent = self._parse(cells, key)
        elif column.placeholder is None:
            found, is_percent = Numbers(column.values, []), np.False_
        else:
            text = f"{cells.named(key, *column.placeholder)} was taken as missing."
            found, is_percent = Numbers(column.values, [self._note(text, "placeholder")]), np.False_
        values, notes = self._without_codes(cells, found.values)

        def tell(is_meant: Any, topic: str) -> None:
            if is_meant.any():
                notes.append(self._read_as(cells, key, at := is_meant.argmax(), values[at], topic))

        if self.unit == "%":
            is_bare = is_bare & (np.abs(values) > 0)
            is_fraction = is_bare & (np.abs(values) <= self.fraction_limit)
            values = np.where(is_fraction, values * 100, values)
            tell(is_fraction, "fraction")
            tell(is_bare & ~is_fraction, "percent")
        elif self.holds_fractions and is_percent.any():
            values = np.where(is_percent, values / 100, values)
            tell(is_percent, "fraction")
        return found._replace(values=values, notes=found.notes + notes)

    def as_told(
        self, sheet: Sheet, decimal: Mark | None, codes: Sequence[float] | None
    ) -> "Amounts":
        """The user's options count before what the fit found."""
        column = self if codes is None else replace(self, missing_codes=list(codes))
        if decimal is not None:
            return replace(column, thousands=OTHER_MARK[decimal])
        return replace(column, thousands=".,") if self.is_whole and sheet.allows_commas else column

    def plain_value(self, value: Any) -> float:
        """What `read` gives for a number or None, in a fraction of a microsecond."""
        if type(value) is not float:
            if value is None:
                return math.nan
            if not isinstance(value, NUMBERS) or (type(value) is bool and not self.is_flag):
                raise NotPlain
            value = float(value)
        if value in self.codes or (size := abs(value)) > LARGEST:
            return math.nan
        return value * 100 if size <= self.fraction_limit else value  # type: ignore[no-any-return]

    @functools.cached_property
    def codes(self) -> frozenset[float]:
        """The missing codes, also as a float32 holds them."""
        narrow = (
            float(np.float32(code))
            for code in self.missing_codes
            if code % 1 > 0 and abs(code) < 1e9
        )
        return frozenset([*self.missing_codes, *narrow])

    @property
    def reach(self) -> tuple[float, float]:
        """A value beyond these is far from the fitted ones."""
        margin = (self.largest - self.least) / 2
        return self.least - margin, self.largest + margin

    def values_of(self, distinct: Parsed) -> Floats:
        """Those of some texts, whatever their units."""
        has_point = np.abs(distinct.point) < np.abs(distinct.comma)
        takes_comma = np.where(has_point, "." in self.thousands, "," not in self.thousands)
        return np.where(distinct.is_ambiguous & takes_comma, distinct.comma, distinct.values("."))

    def _parse(self, cells: Cells, key: str) -> tuple[Numbers, Any, Any]:
        """Also which rows have no unit, and which a percent sign."""
        codes, distinct, _ = texts = cells.texts(key)
        values, is_bare = self.values_of(distinct), distinct.units == ""
        is_own = is_bare | (~distinct.has_suffix & (not self.unit))
        spellings = dict.fromkeys(distinct.units[~is_own])
        own = [unit for unit in spellings if same_unit(unit) == same_unit(self.unit)]
        is_own |= np.isin(distinct.units, own)
        other_units = list(dict.fromkeys(distinct.units[~is_own & ~np.isnan(values)]))
        values[~is_own] = np.nan
        if self.is_flag:
            flags = distinct.keys.str.to_lowercase().replace_strict(FLAGS, default=None).to_numpy()
            values = np.where(np.isnan(values), flags, values)
        is_read, notes = ~np.isnan(values), []
        decimal = "If that is wrong, name the `decimal` mark."
        is_guessed = distinct.is_ambiguous & ((np.abs(values) >= 1000) | (values != distinct.point))
        other = OTHER_MARK[distinct.mark or "."]
        for topic, is_meant, remedy in (
            ("decimal", is_guessed & (cells.decimal is None), decimal),
            ("other mark", distinct.needs(other) & distinct.needs(OTHER_MARK[other]).any(), ""),
            ("shorthand", distinct.is_shorthand, ""),
            (
                "no unit",
                is_bare & (distinct.has_suffix & is_read).any(),
                f"Others are in {self.unit}.",
            ),
        ):
            if (is_meant := is_meant & is_read).any():
                row, value = texts.first(is_meant), values[is_meant.argmax()]
                notes.append(self._read_as(cells, key, row, value, topic, remedy))
        if (is_placeholder := distinct.is_missing & (distinct.keys != "").to_numpy()).any():
            text = f"{cells.place(key, texts.first(is_placeholder))} was taken as missing."
            notes.append(self._note(text, "placeholder"))
        is_stray = ~is_read & ~distinct.is_missing
        strays, rows = distinct.texts.filter(is_stray).to_list(), cells.rows[is_stray[codes]]
        if strays:
            what = f" in {self.unit}" * bool(self.unit and other_units)
            text = (
                f"Column {self.name!r} has {counted(len(rows), 'cell')} with no number{what}, "
                f"taken as missing: {quoted(strays, 3)}, first in row {rows[0]}."
            )
            notes.append(self._note(text, "strays"))
        found = Numbers(values[codes], notes, strays, rows, other_units)
        return found, is_bare[codes], (distinct.units == "%")[codes]

    def _without_codes(self, cells: Cells, values: Floats) -> tuple[Floats, list[Note]]:
        if not self.missing_codes:
            return values, []
        least, largest = np.fmin.reduce(values), np.fmax.reduce(values)
        codes = [code for code in self.codes if least <= code <= largest]
        if not codes or not (is_code := np.isin(values, codes)).any():
            return values, []
        verdict = "a code for a missing value. If that is wrong, name the `missing` codes, or none"
        note = self.taken_as(cells, values, is_code, verdict)
        return np.where(is_code, np.nan, values), [self._note(note, "code")]

    def taken_as(self, cells: Cells, values: Floats, is_meant: NDArray[np.bool_], what: str) -> str:
        shown = " and ".join(f"{value:.15g}" for value in dict.fromkeys(values[is_meant].tolist()))
        row = cells.rows[is_meant.argmax()]
        return f"{shown} in column {self.name!r}, row {row}, was taken as {what}."

    def _read_as(
        self, cells: Cells, key: str, position: int, value: float, topic: str, remedy: str = ""
    ) -> Note:
        shown = f"{value:.15g}{'%' * (self.unit == '%')}"
        return self._note(
            f"{cells.place(key, position)} was read as {shown}. {remedy}".strip(), topic
        )

    def _note(self, text: str, topic: str) -> Note:
        return Note(text, topic, self.name)


def same_unit(spelling: str) -> str:
    """One spelling for each unit. The case of an m tells milli from mega."""
    unit = SAME_UNITS.get(spelling, spelling)
    return unit if unit.startswith(("m", "M")) else unit.lower()
