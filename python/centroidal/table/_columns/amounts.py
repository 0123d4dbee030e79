"""From a column's text to its numbers."""

import collections
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.cells import Cells, Plain, Texts, texts_of
from centroidal.table._read.numbers import Mark, Parsed
from centroidal.table._sheet import Sheet, TableError, counted, quoted

_SAMPLE = 400
# With fewer values, "4G" and "5G" are more likely names than amounts.
_LEAST_MEASURES = 6
# With this many, it is no chance that all have three digits after their point.
_MANY_MARKED = 10
# Percentages are alike within this factor.
_ALIKE = 3
_SAME_UNITS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "Ł": "£", "RMB": "CNY", "元": "CNY"}
_DECIMAL = "If that is wrong, name the `decimal` mark."


@dataclass
class Numbers:
    values: Floats
    is_grouped: bool | None = None
    """Whether a mark before three digits parts thousands in this column, if it shows that."""
    unit: str = ""
    other_units: list[str] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    """The distinct texts that are no number in that unit, and count as missing."""
    stray_rows: NDArray[np.uint32] = field(default_factory=lambda: np.empty(0, np.uint32))
    guesses: dict[str, str] = field(default_factory=dict)
    """By topic, what the notes must say if the column is used."""
    doubt: str | None = None
    """Why the column must not be used as it was read."""


class Reader:
    """Reads a table's columns, with what all of them show of the decimal mark."""

    def __init__(self, sheet: Sheet, cells: Cells, given: Mark | None) -> None:
        """`given` is the user's mark."""
        self.sheet, self.cells, self._given = sheet, cells, given
        keys = [key for key, column in cells.columns.items() if _is_readable(column)]
        self.texts = dict(zip(keys, texts_of([cells.columns[key] for key in keys]), strict=True))
        for key in self.texts.keys() & sheet.fractions.keys():
            # What the source held as a number has one reading only.
            own = self.texts[key].distinct
            comma = np.where(own.texts.is_in(list(sheet.fractions[key])), own.point, own.comma)
            self.texts[key] = self.texts[key]._replace(distinct=own._replace(comma=comma))
        shown = {own.distinct.mark for own in self.texts.values() if _share(own.distinct) >= 0.5}
        shown |= {column.mark for column in cells.columns.values() if isinstance(column, Plain)}
        shown -= {None}
        self._shown = shown.pop() if len(shown) == 1 else None

    def text(self, key: str) -> Texts:
        if key not in self.texts:
            self.texts[key] = texts_of([self.cells.columns[key]])[0]
        return self.texts[key]

    def numbers(self, key: str, unit: str = "", is_grouped: bool | None = None) -> Numbers | None:
        """None if the column has next to no numbers. The rest is what a fit found of it."""
        column = self.cells.columns[key]
        if isinstance(column, Plain):
            found = Numbers(column.values, _would_be_grouped(column.values))
            if column.placeholder is not None:
                text, row = column.placeholder
                found.guesses["placeholder"] = f"{self._cell(key, text, row)} was taken as missing."
            return found
        if key not in self.texts or _share(self.texts[key].distinct) < 0.1:
            return None
        (codes, distinct, _), found = self.texts[key], Numbers(np.empty(0))
        self._settle_mark(found, key, is_grouped)
        self._settle_unit(found, key, unit)
        is_read = ~np.isnan(found.values)
        self._guess(found, key, "shorthand", distinct.is_shorthand & is_read)
        if (is_placeholder := distinct.is_missing & (distinct.keys != "").to_numpy()).any():
            found.guesses["placeholder"] = (
                f"{self.place(key, is_placeholder)} was taken as missing."
            )
        is_stray = ~is_read & ~distinct.is_missing
        found.strays = distinct.texts.filter(is_stray).to_list()
        found.values, found.stray_rows = found.values[codes], self.cells.rows[is_stray[codes]]
        if found.is_grouped is None:
            found.is_grouped = _would_be_grouped(found.values)
        return found

    def accept(self, key: str, numbers: Numbers) -> None:
        """Tells of the guesses in a column that is used."""
        if numbers.doubt is not None:
            raise TableError(numbers.doubt)
        name = self.sheet.names[key]
        if numbers.strays:
            what = f" in {numbers.unit}" * bool(numbers.unit and numbers.other_units)
            numbers.guesses["strays"] = (
                f"Column {name!r} has {counted(len(numbers.stray_rows), 'cell')} with no "
                f"number{what}, taken as missing: {quoted(numbers.strays, 3)}, first in row "
                f"{numbers.stray_rows[0]}."
            )
        for topic, text in numbers.guesses.items():
            self.sheet.note(text, topic, name)

    def place(self, key: str, is_meant: NDArray[np.bool_]) -> str:
        """The first cell that holds one of these distinct texts of a column."""
        (codes, distinct, _), first = self.text(key), int(is_meant.argmax())
        return self._cell(key, distinct.texts[first], self.cells.rows[np.argmax(codes == first)])

    def _cell(self, key: str, text: str, row: int) -> str:
        return f"{quoted([text.strip()])} in column {self.sheet.names[key]!r}, row {row},"

    def _guess(
        self, found: Numbers, key: str, topic: str, is_guessed: NDArray[np.bool_], remedy: str = ""
    ) -> None:
        if is_guessed.any():
            value = f"{found.values[is_guessed.argmax()]:.15g}{'%' * (found.unit == '%')}"
            found.guesses[topic] = (
                f"{self.place(key, is_guessed)} was read as {value}. {remedy}".strip()
            )

    def _settle_mark(self, found: Numbers, key: str, is_grouped: bool | None) -> None:
        """Gives the distinct texts their values. Some, such as 1.234, have two readings."""
        distinct = self.texts[key].distinct
        point, comma, is_ambiguous = distinct.point, distinct.comma, distinct.is_ambiguous
        grouped = np.where(np.abs(comma) > np.abs(point), comma, distinct.values("."))
        is_mixed = distinct.mark is None and distinct.needs(".").any()
        mark = self._given or distinct.mark
        if mark is None and is_grouped is not None:
            decimal = np.where(np.abs(comma) < np.abs(point), comma, distinct.values("."))
            found.values = grouped if is_grouped else decimal
        else:
            mark = mark or (None if is_mixed else self._shown or self._likely_mark(distinct))
            found.values = distinct.values(mark or ".")
            if mark is None and is_ambiguous.any():
                first = is_ambiguous.argmax()
                found.doubt = (
                    f"{self.place(key, is_ambiguous)} could be {point[first]:.15g} or "
                    f"{comma[first]:.15g}, and {self.sheet.name} does not show which; name the "
                    "`decimal` mark, '.' or ','"
                )
        is_thousands = is_ambiguous & (found.values == grouped)
        if is_ambiguous.any():
            found.is_grouped = bool(is_thousands[is_ambiguous].all())
        if self._given is None:
            # A decimal point needs no note where the table shows it, or has commas between cells.
            is_plain = self.sheet.delimiter == "," or "." in (distinct.mark, self._shown)
            is_guessed = is_ambiguous & (is_thousands | (found.values != point) | (not is_plain))
            self._guess(found, key, "decimal", is_guessed, _DECIMAL)
        if (is_odd := distinct.needs("." if mark == "," else ",")).any():
            self._guess(found, key, "other mark", is_odd & (mark is not None or is_mixed))

    def _likely_mark(self, distinct: Parsed) -> Mark | None:
        """For a column whose marks all have three digits after them, with no other evidence."""
        if not distinct.is_ambiguous.any():
            return None
        point, comma = np.abs(distinct.point), np.abs(distinct.comma)
        has_commas, has_points = (point > comma).any(), (point < comma).any()
        # Decimals would have come in other lengths too, if whole numbers are written without any.
        has_whole = ((point == comma) & (point > 0) & (point % 1 == 0)).any()
        # Text in a workbook could be from anywhere, as could that between semicolons.
        delimiter = self.sheet.delimiter if self.sheet.cells is None else ";"
        if has_commas:
            return "." if (has_whole or delimiter == ",") and not has_points else None
        if delimiter == ";":
            return "," if has_whole else None
        return None if has_whole and distinct.is_ambiguous.sum() >= _MANY_MARKED else "."

    def _settle_unit(self, found: Numbers, key: str, known: str) -> None:
        """The most common unit is the column's. A number in another is a stray: 12k among 900."""
        _, distinct, counts = self.texts[key]
        is_number = ~np.isnan(found.values)
        spellings = list(dict.fromkeys(distinct.units[is_number & (distinct.units != "")]))
        if not spellings:
            return
        members = collections.defaultdict[str, NDArray[np.bool_]](lambda: np.zeros_like(is_number))
        for spelling in spellings[:_SAMPLE]:
            members[same_unit(spelling)] |= is_number & (distinct.units == spelling)
        unit = max(
            members, key=lambda unit: (unit == same_unit(known), counts[members[unit]].sum())
        )
        is_marked, is_bare = members[unit], is_number & (distinct.units == "")
        is_usual = (
            counts[is_marked].sum() > counts[is_bare].sum() and is_number.sum() >= _LEAST_MEASURES
        )
        if (
            is_usual
            or unit == same_unit(known)
            or (known and not is_bare.any())
            or not distinct.has_suffix[is_marked].any()
        ):
            found.unit = distinct.units[is_marked.argmax()]
        else:
            is_marked = np.zeros_like(is_marked)
        found.other_units = list(dict.fromkeys(distinct.units[is_number & ~is_marked & ~is_bare]))
        found.values = np.where(is_marked | is_bare, found.values, np.nan)
        if found.unit == "%":
            self._settle_percent(found, key, is_marked, is_bare & (found.values != 0))
        elif found.unit and distinct.has_suffix[is_marked].any():
            self._guess(found, key, "no unit", is_bare, f"The others are in {found.unit}.")

    def _settle_percent(
        self, found: Numbers, key: str, is_marked: NDArray[np.bool_], is_bare: NDArray[np.bool_]
    ) -> None:
        """Among percentages, a bare 14 is 14% and 0.13 is 13%, if only that is like the others."""
        sizes = np.abs(found.values)
        marked = sizes[is_marked & (sizes > 0)] if sizes[is_marked].any() else np.array([100])
        is_fraction = is_bare & (100 * sizes <= min(max(100, marked.max()), _ALIKE * marked.max()))
        if (is_open := is_fraction & (_ALIKE * sizes >= marked.min())).any():
            value = found.values[is_open.argmax()]
            found.doubt = (
                f"{self.place(key, is_open)} could be {value:g}% or {100 * value:g}%; write it "
                "with a percent sign, or `exclude` the column"
            )
        found.values = np.where(is_fraction, (found.values * 100).round(12), found.values)
        self._guess(found, key, "fraction", is_fraction)
        self._guess(found, key, "percent", is_bare & ~is_fraction)


def same_unit(spelling: str) -> str:
    """One spelling for each unit. The case of an m tells milli from mega."""
    unit = _SAME_UNITS.get(spelling, spelling)
    return unit if unit.startswith(("m", "M")) else unit.lower()


def size_of(values: Floats) -> float:
    """A typical magnitude; 0 if there is none."""
    sizes = np.abs(values[:: len(values) // _SAMPLE + 1])
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 0.0


def _is_readable(column: Plain | pl.Series) -> bool:
    kinds = (pl.String, pl.Categorical, pl.Enum)
    return isinstance(column, pl.Series) and (column.dtype in kinds or column.dtype.is_numeric())


def _share(distinct: Parsed) -> float:
    """Of the texts that are not missing, about the share that are numbers."""
    return float((distinct.is_number.sum() + 0.1) / ((~distinct.is_missing).sum() or 0.1))


def _would_be_grouped(values: Floats) -> bool | None:
    has_fractions = (values[:: len(values) // _SAMPLE + 1] % 1 > 0).any()
    if not (np.abs(values) >= 1000).any():
        return False if has_fractions else None
    return None if has_fractions else True
