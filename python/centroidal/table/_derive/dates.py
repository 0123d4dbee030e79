"""A column of dates, and how each of its cells is read on its own."""

import datetime
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl

from centroidal.table._columns.cells import Cells
from centroidal.table._messages import Note, TableError, counted, quoted
from centroidal.table._read.numbers import MISSING
from centroidal.table._read.sheet import text_column

_MOMENT = pl.Datetime("us")
_YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y%m%d", "%Y-%m", "%m/%Y")
_WORDED = ("%d %B %Y", "%d-%B-%Y", "%d-%B-%y", "%d %B %y", "%B %d, %Y", "%B %d %Y", "%d%B%Y")
_DOTTED, _DOTTED_MONTH_FIRST = ("%d.%m.%Y", "%d.%m.%y"), ("%m.%d.%Y", "%m.%d.%y")
_DAY_FIRST = tuple(f"%d{mark}%m{mark}%{year}" for mark in "/-" for year in "Yy")
_MONTH_FIRST = tuple(f"%m{mark}%d{mark}%{year}" for mark in "/-" for year in "Yy")
# A zone is dropped: the day that counts is the one that the cell shows.
_TIME = (
    r"(?i)[T, ]+(?<hour>[0-9]{1,2})[:.h](?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:[.,][0-9]+)?)?"
    r" ?(?<half>[AP]M)? ?(?:[A-Z]{1,5}|[-+][0-9:]{2,5})?$"
)
_WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
# A year of two digits is of the last century if it would lie this far ahead.
_YEARS_AHEAD = 10
# Databases write 9999-12-31 for "never".
_YEARS = 1000, 8999
# A format fits if it reads this share of the cells.
_MOST = 0.9
_COUNTS = {
    "spreadsheet days": (datetime.datetime(1899, 12, 30), 86_400, 10_000, 100_000),
    "Unix seconds": (datetime.datetime(1970, 1, 1), 1, 1e8, 1e10),
    "Unix milliseconds": (datetime.datetime(1970, 1, 1), 0.001, 1e11, 1e13),
}
"""For each way to count time: its start, its step in seconds, and the range of likely counts."""
FORMATS = (*_YEAR_FIRST, *_WORDED, *_DOTTED, *_DAY_FIRST, *_MONTH_FIRST, *_COUNTS)


@dataclass(frozen=True)
class Dates:
    kind: ClassVar = "dates"

    name: str
    format: str
    """That of the days. Those of ISO 8601 are read too."""

    @classmethod
    def fit(cls, cells: Cells, key: str, is_day_first: bool | None) -> "Dates | None":
        """None if no format fits, as for times of day."""
        name, column = cells.sheet.names[key], cells.series(key)
        if column.dtype.is_temporal():
            return cls(name, FORMATS[0]) if column.dtype in (pl.Date, pl.Datetime) else None
        days = _days(_filled(column)).unique(maintain_order=True)
        ruled_out = () if is_day_first is None else _MONTH_FIRST if is_day_first else _DAY_FIRST
        # Between points the day comes first, unless the user says otherwise.
        formats = (*(_DOTTED_MONTH_FIRST if is_day_first is False else ()), *FORMATS)
        readings = {own: _parsed(days, own) for own in formats if own not in ruled_out}
        best, *others = sorted(readings, key=lambda own: readings[own].null_count())
        if not len(days) or readings[best].count() < _MOST * len(days):
            if any(_parsed(days, own).count() >= _MOST * len(days) > 0 for own in ruled_out):
                raise TableError(
                    f"{quoted([days.filter(readings[best].is_null())[0]])} in column {name!r} "
                    "does not agree with `dates`; pass the other order, or leave that out"
                )
            return None
        for other in others if is_day_first is None else ():
            differs = readings[other] != readings[best]
            if readings[other].count() == readings[best].count() and differs.any():
                raise TableError(
                    f"{quoted([days.filter(differs)[0]])} in column {name!r} may have the day or "
                    "the month first; pass `dates` as day-first or month-first"
                )
        return cls(name, best)

    def as_told(self, is_day_first: bool | None) -> "Dates":
        day_first, month_first = _DAY_FIRST + _DOTTED, _MONTH_FIRST + _DOTTED_MONTH_FIRST
        if is_day_first is None or self.format not in (month_first if is_day_first else day_first):
            return self
        day, mark, month, year = self.format[:2], self.format[2], self.format[3:5], self.format[5:]
        return Dates(self.name, f"{month}{mark}{day}{year}")

    def read(self, cells: Cells, key: str) -> tuple[pl.Series, list[Note]]:
        column = cells.series(key)
        if column.dtype in (pl.Date, pl.Datetime):
            local = column if column.dtype == pl.Date else column.dt.replace_time_zone(None)
            return _plausible(local.cast(_MOMENT)), []
        texts = text_column(column).fill_null("")
        distinct = texts.unique()
        trimmed = distinct.str.strip_chars()
        moments = _parsed(_days(trimmed), self.format) + _times(trimmed)
        is_stray = moments.is_null() & ~trimmed.str.to_lowercase().is_in(MISSING)
        values = texts.replace_strict(distinct, _plausible(moments), return_dtype=_MOMENT)
        if not is_stray.any():
            return values, []
        rows = np.flatnonzero(texts.is_in(distinct.filter(is_stray).implode()).to_numpy())
        place = cells.place(key, int(rows[0]))
        if len(rows) > max(1, (1 - _MOST) * (len(rows) + values.count())):
            raise TableError(
                f"{place} is not a date as the fitted table wrote them, nor are "
                f"{len(rows) - 1:,} more; pass `dates`, or write them as in 2025-12-31"
            )
        text = f"{place} is no date. {counted(len(rows), 'such cell')} counted as missing."
        return values, [Note(text, "no date", self.name)]


def _filled(column: pl.Series) -> pl.Series:
    texts = text_column(column.unique(maintain_order=True)).drop_nulls().str.strip_chars()
    return texts.filter(~texts.str.to_lowercase().is_in(MISSING))


def _days(texts: pl.Series) -> pl.Series:
    return (
        texts.str.replace(_TIME, "").str.replace(_WEEKDAY, "").str.replace(r"^([0-9]+)\.0$", "$1")
    )


def _parsed(days: pl.Series, format: str) -> pl.Series:
    def of(format: str) -> pl.Series:
        if format in _COUNTS:
            start, step, least, most = _COUNTS[format]
            counts = pl.lit(days).cast(pl.Float64, strict=False)
            moments = pl.lit(start, _MOMENT) + pl.duration(seconds=(counts * step).round())
            return pl.select(pl.when(counts.is_between(least, most)).then(moments)).to_series()
        dates = days.str.to_date(format, strict=False)
        if "%y" in format:
            is_ahead = dates.dt.year() > datetime.date.today().year + _YEARS_AHEAD
            dates = dates.dt.offset_by("-100y").zip_with(is_ahead.fill_null(False), dates)
        # A year of two digits also passes for one of four.
        return dates.cast(_MOMENT).set((dates.dt.year() < _YEARS[0]).fill_null(False), None)

    return of(format).fill_null(of(FORMATS[0]))


def _plausible(moments: pl.Series) -> pl.Series:
    return moments.set(~moments.dt.year().is_between(*_YEARS).fill_null(True), None)


def _times(texts: pl.Series) -> pl.Series:
    parts: Any = texts.str.extract_groups(_TIME).struct.unnest()
    hour, minute, second = (
        pl.col(own).cast(pl.Int64).fill_null(0) for own in ("hour", "minute", "second")
    )
    is_late = pl.col("half").str.to_lowercase() == "pm"
    hour = (hour % 12 + 12 * is_late).fill_null(hour)
    times: pl.Series = parts.select(pl.duration(hours=hour, minutes=minute, seconds=second))[:, 0]
    return times
