"""From a column's text to its numbers or its categories."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from centroidal._arrays import Floats
from centroidal.table import _numbers
from centroidal.table._cells import Cells, Plain, text_of
from centroidal.table._numbers import IS_AMBIGUOUS, IS_NUMBER, Evidence, Mark
from centroidal.table._sheet import Sheet, TableError, counted, quoted

_SAMPLE = 400
# With fewer values, "4G" and "5G" are more likely names than amounts.
_LEAST_MEASURES = 6


class Numbers(NamedTuple):
    values: Floats
    unit: str = ""
    strays: Sequence[str] = ()
    """The distinct texts that are no number, which count as gaps."""
    stray_rows: Sequence[int] = ()


class Categories(NamedTuple):
    codes: Floats
    keys: list[str]
    """What is left of each category without differences of case and spacing."""
    labels: list[str]
    """The most common spelling of each."""


def categories(column: Plain | pl.Series) -> Categories:
    """In order of appearance."""
    texts = text_of(column).fill_null("").alias("text")
    found = texts.to_frame().group_by("text", maintain_order=True).len()
    found = found.with_columns(tidy=_numbers.tidied(pl.col("text")))
    tidy = pl.col("tidy")
    key = pl.when(tidy.str.len_chars() > 1).then(tidy.str.to_lowercase()).otherwise(tidy)
    key = key.str.replace(r"^0*([0-9]+?)(?:\.0*)?$|^(.{3,})\.$", "${1}${2}")
    is_gap = tidy.str.to_lowercase().is_in(_numbers.GAPS)
    # Among codes of capitals, NA is North America or Namibia.
    if found.filter(~is_gap)["tidy"].str.contains("^[A-Z]{2,5}$").all(ignore_nulls=True):
        is_gap &= tidy != "NA"
    found = found.filter(~is_gap).with_columns(key=key)
    usual = pl.col("text").get(pl.col("len").arg_max()).str.strip_chars().str.normalize("NFC")
    kinds = found.group_by("key", maintain_order=True).agg(label=usual).with_row_index("code")
    found = found.join(kinds, "key")
    codes = texts.replace_strict(
        found["text"], found["code"], default=None, return_dtype=pl.Float64
    )
    return Categories(codes.to_numpy(), kinds["key"].to_list(), kinds["label"].to_list())


class NumberReader:
    """Reads a table's numbers, with what all its columns show of the decimal mark."""

    def __init__(self, sheet: Sheet, cells: Cells, given: Mark | None, usual: Mark | None) -> None:
        """`given` is the user's mark. `usual` serves only if the table shows none."""
        self._sheet, self._cells, self._given = sheet, cells, given
        # Text in a workbook could be from anywhere, as could that between semicolons.
        self._setting = sheet.delimiter if sheet.cells is None else ";"
        self._parsed = {
            key: parsed
            for key, column in cells.columns.items()
            if not isinstance(column, Plain) and (parsed := _parse(column)) is not None
        }
        shown = {
            Evidence.of(parsed).mark
            for parsed in self._parsed.values()
            if parsed.select(IS_NUMBER.sum() >= (~pl.col("is_gap")).sum() / 2).item()
        }
        shown |= {column.mark for column in cells.columns.values() if isinstance(column, Plain)}
        shown -= {None}
        self.mark = given or (shown.pop() if len(shown) == 1 else None if shown else usual)

    def read(self, key: str, known_unit: str = "") -> Numbers | None:
        """None if the column has next to no numbers."""
        column = self._cells.columns[key]
        if isinstance(column, Plain):
            return Numbers(column.values)
        if (parsed := self._parsed.get(key)) is None:
            return None
        parsed = _without_odd_units(parsed, known_unit)
        first, second = (
            ("comma", "point") if self._mark_of(key, parsed) == "," else ("point", "comma")
        )
        parsed = parsed.with_columns(value=pl.coalesce(first, second))
        units = parsed.filter(IS_NUMBER, pl.col("unit") != "")["unit"].unique(maintain_order=True)
        if len(units) > 1:
            self._sheet.note(
                f"Column {self._sheet.names[key]!r} mixes the units {quoted(units.to_list())}, "
                "which were not converted."
            )
        elif units.to_list() == ["%"]:
            parsed = _in_percent(parsed)
        texts = text_of(column).fill_null("")
        values = texts.replace_strict(parsed["text"], parsed["value"], return_dtype=pl.Float64)
        strays = parsed.filter(~IS_NUMBER, ~pl.col("is_gap"))["text"]
        rows = self._cells.rows.filter(texts.is_in(strays.implode()))
        unit = units[0] if len(units) == 1 else ""
        return Numbers(values.to_numpy(), unit, strays.to_list(), rows.to_list())

    def note_strays(self, key: str, numbers: Numbers) -> None:
        if numbers.strays:
            self._sheet.note(
                f"Column {self._sheet.names[key]!r} has {counted(len(numbers.stray_rows), 'cell')} "
                f"with no number, taken as missing: {quoted(numbers.strays, 3)}, first in row "
                f"{numbers.stray_rows[0]}."
            )

    def _mark_of(self, key: str, parsed: pl.DataFrame) -> Mark:
        name, doubtful = self._sheet.names[key], parsed.filter(IS_AMBIGUOUS)
        if doubtful.is_empty():
            return "."
        own = Evidence.of(parsed)
        if mark := self._given or own.mark or (None if any(own) else self.mark):
            return mark
        text, point, comma = doubtful.select("tidy", "point", "comma").row(0)
        if any(own) or (mark := _numbers.likely_mark(parsed, self._setting)) is None:
            raise TableError(
                f"{text!r} in column {name!r} of {self._sheet.name} could be {point:g} or "
                f"{comma:g}, and the table does not show which; name the `decimal` mark, '.' or ','"
            )
        if mark not in text:
            self._sheet.note(
                f"{text!r} in column {name!r} was read as {point if mark == '.' else comma:g}. "
                "If wrongly, name the `decimal` mark."
            )
        return mark


def _parse(column: pl.Series) -> pl.DataFrame | None:
    """The distinct texts of a column that has numbers."""
    if not (column.dtype == pl.String or column.dtype.is_numeric()):
        return None
    texts = text_of(column).fill_null("").unique(maintain_order=True)
    sample = _numbers.parse(texts.gather_every(len(texts) // _SAMPLE + 1))
    if sample.select(10 * IS_NUMBER.sum() < (~pl.col("is_gap")).sum()).item():
        return None
    return sample if len(sample) == len(texts) else _numbers.parse(texts)


def _without_odd_units(parsed: pl.DataFrame, known_unit: str) -> pl.DataFrame:
    """Letters after a number are its unit only if all have the same: 12k among 900 is a stray."""
    numbers = parsed.filter(IS_NUMBER)
    if numbers["unit"].n_unique() == 1 and len(numbers) >= _LEAST_MEASURES:
        return parsed
    is_kept = ~pl.col("has_suffix") | (pl.col("unit") == known_unit)
    return parsed.with_columns(pl.when(is_kept).then(pl.col("point", "comma")))


def _in_percent(parsed: pl.DataFrame) -> pl.DataFrame:
    """A bare 0.12 among percentages is 12%."""
    is_bare = pl.col("unit") == ""
    bare, marked = (parsed.filter(kind)["value"].to_numpy() for kind in (is_bare, ~is_bare))
    factor = nearest_factor(bare, size_of(marked), (1, 100))
    return parsed.with_columns(pl.when(is_bare).then(pl.col("value") * factor).otherwise("value"))


def size_of(values: Floats) -> float:
    """A typical magnitude; 0 if there is none."""
    sizes = np.abs(values[:: len(values) // _SAMPLE + 1])
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 0.0


def nearest_factor(values: Floats, size: float, factors: tuple[float, ...]) -> float:
    """The factor that brings `values` nearest to this magnitude."""
    own = size_of(values)
    return min(factors, key=lambda factor: abs(np.log(factor * own / size))) if own and size else 1
