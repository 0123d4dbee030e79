"""One row for each customer, or other key, from their transactions."""

import datetime
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from centroidal._common.progress import Watcher
from centroidal._input.arrays import Floats
from centroidal.table._columns import identifiers, roles
from centroidal.table._columns.amounts import Amounts
from centroidal.table._columns.choice import advice
from centroidal.table._derive.grouped import Grouped
from centroidal.table._derive.source import Source, Typed, sheet_of
from centroidal.table._messages import Note, TableError, counted, listed_rows, quoted
from centroidal.table._read.numbers import FLAGS
from centroidal.table._read.sheet import Reading, Sheet, unique_names
from centroidal.table._steps.step import known
from centroidal.table._steps.unusual import ends, few

_EPOCH, _YEAR = datetime.date(1970, 1, 1), 366
_ABOUT_AS_FULL = 0.85
_FURTHEST_AHEAD, _LIKELY_YEARS = 50 * _YEAR, (1900, 2100)


class Measure(NamedTuple):
    """A column of the derived rows."""

    name: str
    column: str
    """The one that it is taken from."""
    statistic: str
    """One of count, sum, mean, days, commonest and first."""


@dataclass(frozen=True)
class Per:
    kind: ClassVar = "per"

    source: Source
    measures: list[Measure]
    """The key comes first."""
    clock: str | None
    """The column that dates the transactions."""
    today: float | None
    """The day up to which days are counted, in days since 1970."""
    ignored: dict[str, str]
    """The file's columns that are not to be clustered on, and why."""

    @classmethod
    def fit(
        cls,
        sheet: Sheet,
        key: str,
        excluded: set[str],
        categorical: set[str],
        reading: Reading,
        progress: Watcher,
    ) -> tuple["Per", Sheet, list[Note]]:
        named = {key, *categorical, *excluded}
        source, typed, others = Source.fit(sheet, reading, progress, named, identifiers.names_thing)
        others |= dict.fromkeys(excluded, "excluded") | {key: "identifier"}
        groups, names = Grouped.of(typed, key), sheet.names
        if len(groups.keys) == len(groups.codes):
            raise TableError(
                f"no value of {names[key]!r} repeats, so there is nothing to sum up; name another "
                "column as `per`, or leave that out"
            )
        dates = [str(sheet.key_of(own.name)) for own in source.dates]
        amounts = {
            names[own]: typed.values[own].to_numpy() for own in typed.values if own not in dates
        }
        notes = advice(amounts) + _of_unread_dates(sheet, others)
        flags = [
            own
            for own, why in others.items()
            if not why and own not in named and _is_flag(typed, own)
        ]
        for own in flags:
            source.amounts.append(flag := Amounts(names[own], is_flag=True))
            typed.values[own] = pl.Series(flag.read(typed.cells, own).values, nan_to_null=True)
        shares = {own.name for own in source.amounts if own.unit == "%" or own.is_flag}
        shares |= {names[own] for own, unit in sheet.units.items() if unit == "%"}
        found = [Measure(names[key], names[key], "first"), Measure("count", names[key], "count")]
        for own in [own for own in typed.cells.columns if own != key]:
            found += _measures(typed, groups, own, others.get(own), names[own] in shares)
        titles = unique_names({str(at): own.name for at, own in enumerate(found)}).values()
        measures = [own._replace(name=title) for own, title in zip(found, titles, strict=True)]
        ignored = {names[own]: reason for own, reason in others.items() if reason}
        # Neither a birthday nor a date that few rows have is a clock.
        clocks = [own for own in dates if not groups.is_constant(typed.values[own])]
        most = max((typed.values[own].count() for own in clocks), default=0)
        clocks = [own for own in clocks if typed.values[own].count() >= _ABOUT_AS_FULL * most]
        clocks = clocks or sorted(dates, key=lambda own: -np.nanmax(_days(typed, own), initial=0))
        step = cls(source, measures, names[clocks[0]] if clocks else None, None, ignored)
        return step._derived(typed._replace(notes=typed.notes + notes), groups, reading)

    @property
    def key(self) -> str:
        return self.measures[0].column

    def transform(
        self, sheet: Sheet, needed: set[str] | None, reading: Reading, progress: Watcher
    ) -> tuple["Per", Sheet, list[Note]]:
        """`needed` are the derived columns that a label depends on."""
        measures = [own for own in self.measures if own.name in (needed or ())]
        wanted = [self.key, *(own.column for own in measures)]
        if self.clock and not reading.as_of and any(own.statistic == "days" for own in measures):
            wanted.append(self.clock)
        sheet.require(dict.fromkeys(wanted))
        step = replace(self, source=self.source.as_told(reading))
        typed = step.source.read(sheet, reading, progress)
        return step._derived(typed, Grouped.of(typed, str(sheet.key_of(self.key))), reading)

    def hinted(self, reading: Reading) -> Reading:
        return self.source.hinted(reading)

    def _derived(
        self, typed: Typed, groups: Grouped, reading: Reading
    ) -> tuple["Per", Sheet, list[Note]]:
        sheet, (today, of_today) = typed.cells.sheet, self._today(typed, reading.as_of)
        text = f"{counted(len(groups.codes), 'row')} were summed up to one for each {self.key!r}."
        columns, notes = {self.measures[0].name: groups.keys}, [*typed.notes, Note(text), *of_today]
        if len(blank := typed.cells.rows[~groups.has_key]):
            text = f"Left out of {sheet.name}, as {self.key!r} is missing: {listed_rows(blank)}."
            notes.append(Note(text))
        for name, column, statistic in self.measures[1:]:
            if (key := sheet.key_of(column) or "") not in typed.cells.columns:
                continue
            if statistic != "days":
                columns[name] = groups.measured(typed, key, statistic)
                continue
            ages = (np.nan if today is None else today) - _days(typed, key)
            # Another date, such as that of a delivery, may well lie ahead.
            if (is_later := ages < (0 if column == self.clock else -_FURTHEST_AHEAD)).any():
                later, ages[is_later] = listed_rows(typed.cells.rows[is_later]), np.nan
                notes.append(
                    Note(f"{column!r} lies after that day, and counts as missing: {later}.")
                )
            columns[name] = pl.Series(0 - groups.largest(-ages), nan_to_null=True)
        of_amounts = self.source.units
        units = {own.name: of_amounts.get(own.column, "") for own in self.measures}
        rows = sheet_of(f"{sheet.name}, per {self.key}", pl.DataFrame(columns), sheet, units)
        return replace(self, today=today), rows, notes

    def _today(self, typed: Typed, as_of: datetime.date | None) -> tuple[float | None, list[Note]]:
        if self.clock is None:
            return None, []
        found = [] if self.today is None else [self.today]
        key = typed.cells.sheet.key_of(self.clock)
        if as_of is not None:
            found = [(as_of - _EPOCH).days]
        elif key in typed.values and len(days := known(_days(typed, key))):
            found.append(float(days[days <= _horizon(days)].max()))
        if not found:
            return None, []
        text = f"Days are counted to {_EPOCH + datetime.timedelta(max(found))}"
        fitted = " here or at the fit" * (self.today is not None)
        source = f", the latest {self.clock!r}{fitted}. For another day, pass `as_of`" * (
            as_of is None
        )
        return max(found), [Note(f"{text}{source}.")]


def _measures(
    typed: Typed, groups: Grouped, key: str, flaw: str | None, is_share: bool
) -> list[Measure]:
    """What describes the key, and not its rows, keeps its name."""
    name, column = typed.cells.sheet.names[key], typed.column(key)
    if key not in typed.values:
        if groups.is_constant(column):
            return [Measure(name, name, "first" if flaw else "commonest")]
        return [] if flaw else [Measure(f"commonest {name}", name, "commonest")]
    if column.dtype == pl.Datetime:
        return [Measure(f"days since {name}", name, "days")]
    if groups.is_steady(column):
        return [Measure(name, name, "mean")]
    is_calendar = False
    if most := identifiers.calendar_range(name):
        is_in_range = column.is_between(0, most) | column.is_between(*_LIKELY_YEARS)
        is_calendar = (is_in_range & (column % 1 == 0)).sum() >= 0.99 * column.count()
    statistics = ["mean"] if is_share or is_calendar else ["sum", "mean"]
    return [Measure(f"{name} {own}", name, own) for own in statistics]


def _days(typed: Typed, key: str) -> Floats:
    return typed.values[key].cast(pl.Date).cast(pl.Float64).to_numpy()


def _horizon(days: Floats) -> float:
    """A date beyond it is a slip, such as the year 2205, which would make everyone look lapsed."""
    first, last = ends(days, few(len(days)))
    return last + max(last - first, _YEAR)


def _is_flag(typed: Typed, key: str) -> bool:
    distinct = typed.cells.texts(key).distinct
    words = distinct.keys.filter(~distinct.is_missing).str.to_lowercase()
    return {FLAGS.get(word) for word in words.head(len(FLAGS))} == {0, 1}


def _of_unread_dates(sheet: Sheet, others: dict[str, str | None]) -> list[Note]:
    names = [sheet.names[key] for key, reason in others.items() if reason == roles.DATES]
    text = (
        f"No days are counted since {quoted(names)}. If those are dates, write them as 2025-12-31."
    )
    return [Note(text)] if names else []
