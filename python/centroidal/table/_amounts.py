"""From a column's text to its numbers."""

from collections.abc import Collection, Sequence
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
_POINT, _COMMA = pl.col("point"), pl.col("comma")
_BY_MARK = {".": pl.coalesce(_POINT, _COMMA), ",": pl.coalesce(_COMMA, _POINT)}
_GROUPED = pl.when(_COMMA.abs() > _POINT.abs()).then(_COMMA).otherwise(_BY_MARK["."])
_UNGROUPED = pl.when(_COMMA.abs() < _POINT.abs()).then(_COMMA).otherwise(_BY_MARK["."])


class Numbers(NamedTuple):
    values: Floats
    is_grouped: bool | None
    """Whether a mark before three digits parts thousands in this column, if it shows that."""
    unit: str = ""
    strays: Sequence[str] = ()
    """The distinct texts that are no number, which count as gaps."""
    stray_rows: Sequence[int] = ()


class NumberReader:
    """Reads a table's numbers, with what all its columns show of the decimal mark."""

    def __init__(self, sheet: Sheet, cells: Cells, given: Mark | None) -> None:
        """`given` is the user's mark."""
        self._sheet, self._cells, self._given = sheet, cells, given
        # Text in a workbook could be from anywhere, as could that between semicolons.
        self._setting = sheet.delimiter if sheet.cells is None else ";"
        self._parsed = {
            key: parsed
            for key, column in cells.columns.items()
            if not isinstance(column, Plain)
            and (parsed := _parse(column, sheet.fractions.get(key, ()))) is not None
        }
        shown = {
            Evidence.of(parsed).mark
            for parsed in self._parsed.values()
            if parsed.select(IS_NUMBER.sum() >= (~pl.col("is_gap")).sum() / 2).item()
        }
        shown |= {column.mark for column in cells.columns.values() if isinstance(column, Plain)}
        shown -= {None}
        self._shown = shown.pop() if len(shown) == 1 else None

    def read(
        self, key: str, known_unit: str = "", is_grouped: bool | None = None
    ) -> Numbers | None:
        """None if the column has next to no numbers. The rest is what a fit found of it."""
        column = self._cells.columns[key]
        if isinstance(column, Plain):
            return Numbers(column.values, _would_be_grouped(column.values))
        if (parsed := self._parsed.get(key)) is None:
            return None
        parsed = _without_odd_units(parsed, known_unit)
        parsed = parsed.with_columns(value=self._value(key, parsed, is_grouped))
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
        groups = parsed.filter(IS_AMBIGUOUS).select(pl.col("value") == _GROUPED).to_series()
        is_grouped = groups.all() if len(groups) else _would_be_grouped(values.to_numpy())
        return Numbers(values.to_numpy(), is_grouped, unit, strays.to_list(), rows.to_list())

    def note_strays(self, key: str, numbers: Numbers) -> None:
        if numbers.strays:
            self._sheet.note(
                f"Column {self._sheet.names[key]!r} has {counted(len(numbers.stray_rows), 'cell')} "
                f"with no number, taken as missing: {quoted(numbers.strays, 3)}, first in row "
                f"{numbers.stray_rows[0]}."
            )

    def _value(self, key: str, parsed: pl.DataFrame, is_grouped: bool | None) -> pl.Expr:
        """Which reading the texts get that have two."""
        doubtful, own = parsed.filter(IS_AMBIGUOUS), Evidence.of(parsed)
        if (mark := self._given or own.mark) or doubtful.is_empty():
            return _BY_MARK[mark or "."]
        if is_grouped is not None:
            return _GROUPED if is_grouped else _UNGROUPED
        if self._shown and not any(own):
            return _BY_MARK[self._shown]
        name, (text, point, comma, unit) = (
            self._sheet.names[key],
            doubtful.select("tidy", "point", "comma", "unit").row(0),
        )
        if any(own) or (mark := _numbers.likely_mark(parsed, self._setting)) is None:
            raise TableError(
                f"{text!r} in column {name!r} of {self._sheet.name} could be {point:g} or "
                f"{comma:g}, and the table does not show which; name the `decimal` mark, '.' or ','"
            )
        if mark == "," or "," in text or unit or _numbers.has_whole_numbers(parsed):
            self._sheet.note(
                f"{text!r} in column {name!r} was read as {point if mark == '.' else comma:g}. "
                "If wrongly, name the `decimal` mark."
            )
        return _BY_MARK[mark]


def _would_be_grouped(values: Floats) -> bool | None:
    sample = values[:: len(values) // _SAMPLE + 1]
    if not (np.abs(values) >= 1000).any():
        return False if (sample % 1 > 0).any() else None
    return None if (sample % 1 > 0).any() else True


def _parse(column: pl.Series, fractions: Collection[str]) -> pl.DataFrame | None:
    """The distinct texts of a column that has numbers."""
    if not (column.dtype == pl.String or column.dtype.is_numeric()):
        return None
    texts = text_of(column).fill_null("").unique(maintain_order=True)
    sample = _numbers.parse(texts.gather_every(len(texts) // _SAMPLE + 1))
    if sample.select(10 * IS_NUMBER.sum() + 1 < (~pl.col("is_gap")).sum()).item():
        return None
    parsed = sample if len(sample) == len(texts) else _numbers.parse(texts)
    # What the source held as a number has one reading only.
    is_number = pl.col("text").is_in(list(fractions))
    return parsed.with_columns(comma=pl.when(is_number).then("point").otherwise("comma"))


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
