"""A file's own columns as amounts, dates and text, by guesses that only a fit makes."""

import dataclasses
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from centroidal._common.progress import Watcher
from centroidal.table._columns import conflicts, identifiers, roles, totals
from centroidal.table._columns.amounts import Amounts
from centroidal.table._columns.cells import Cells, Plain, collect
from centroidal.table._columns.choice import encoding_notes
from centroidal.table._columns.notation import Guess, guess, settle
from centroidal.table._derive.dates import Dates
from centroidal.table._messages import Note, TableError
from centroidal.table._read import frames
from centroidal.table._read.sheet import Reading, Sheet

# What a column holds is judged on this many rows.
_JUDGED_ROWS = 10_000
# Searching more texts than these for a total or a decimal mark takes longer than all the rest.
_MOST_TEXTS = 20_000
_EXACT = 2**53
_CODE = re.compile(r"[A-Za-z]+[-_]?[0-9]+")
# Up to this many such texts among numbers are slips.
_SLIPS = 3
# Up to this many codes are categories.
_FEW_CODES = 50
# Seconds since 1970 pass this in 2001.
_RECENT_SECONDS = 1e9


class Typed(NamedTuple):
    """A table without its totals."""

    cells: Cells
    values: dict[str, pl.Series]
    """Those of the amounts and the dates, by key."""
    notes: list[Note]

    def column(self, key: str) -> pl.Series:
        return self.values[key] if key in self.values else self.cells.series(key)


@dataclass(frozen=True)
class Source:
    amounts: list[Amounts]
    dates: list[Dates]
    texts: list[str]
    """The columns that are never read as numbers, even if a later table holds only digits."""
    encoding: str | None

    @classmethod
    def fit(
        cls,
        sheet: Sheet,
        reading: Reading,
        progress: Watcher,
        as_text: Collection[str] = (),
        is_code: Callable[[str], bool] = identifiers.names_person,
    ) -> tuple["Source", Typed, dict[str, str | None]]:
        """Also for each other column why it says nothing of a row, or None for categories.

        `is_code` knows by a column's name that its whole numbers are no amounts.
        """
        cells, notes = _records(sheet, as_text, {}, reading, progress)
        is_drawn = np.random.default_rng(0).random(len(cells.rows)) < _JUDGED_ROWS / len(cells.rows)
        sample = cells.of_columns(cells.columns.keys() - {*as_text}).of_rows(is_drawn)
        amounts, dates, values, others, lean = [], [], {}, dict[str, str | None](), _lean(cells)
        for key in cells.columns:
            role = None if key in as_text else _role(cells, sample, key, is_code)
            days = Dates.fit(cells, key, reading.is_day_first) if role == roles.DATES else None
            told = list[Note]()
            if days:
                dates.append(days)
                values[key], told = days.read(cells, key)
            elif isinstance(role, Guess):
                own = cells.of_columns({*lean, key})
                column, numbers, told = settle(own, key, guess(own, key) or role, reading.missing)
                amounts.append(column)
                values[key] = pl.Series(numbers, nan_to_null=True)
            else:
                others[key] = role if isinstance(role, str) else None
            notes += told
        texts = [sheet.names[key] for key in others if key not in cells.sheet.plain]
        notes += [] if reading.encoding else encoding_notes(cells.sheet, ())
        return cls(amounts, dates, texts, sheet.encoding), Typed(cells, values, notes), others

    def read(self, sheet: Sheet, reading: Reading, progress: Watcher) -> Typed:
        """A column that the table lacks is passed over."""
        told = (own.as_told(sheet, reading.decimal, reading.missing) for own in self.amounts)
        amounts = {key: own for own in told if (key := sheet.key_of(own.name))}
        thousands = {key: own.thousands for key, own in amounts.items()}
        as_text = set(filter(None, map(sheet.key_of, self.texts)))
        (cells, notes), values = _records(sheet, as_text, thousands, reading, progress), {}
        for key in [key for key in amounts if key in cells.columns]:
            found = amounts[key].read(cells, key)
            conflicts.check(cells, key, amounts[key], found, thousands)
            values[key] = pl.Series(found.values, nan_to_null=True)
            notes += found.notes
        for dates in self.dates:
            if (key := sheet.key_of(dates.name) or "") in cells.columns:
                values[key], of_dates = dates.read(cells, key)
                notes += of_dates
        return Typed(cells, values, notes)

    def as_told(self, reading: Reading) -> "Source":
        """The user's order of day and month counts before what the fit found."""
        dates = [own.as_told(reading.is_day_first) for own in self.dates]
        return dataclasses.replace(self, dates=dates)

    def hinted(self, reading: Reading) -> Reading:
        """With what shows where a later table's header is, and how its text is encoded."""
        fitted = dict.fromkeys(self.typed_names, ())
        return reading._replace(fitted=fitted, fitted_encoding=self.encoding)

    @property
    def typed_names(self) -> list[str]:
        return [own.name for own in self.amounts] + [own.name for own in self.dates]

    @property
    def units(self) -> dict[str, str]:
        return {own.name: own.unit for own in self.amounts if own.unit}


def sheet_of(name: str, frame: pl.DataFrame, origin: Sheet, units: Mapping[str, str]) -> Sheet:
    """Derived rows, which are written in the manner of the file that they came from."""

    def tidied(column: pl.Series) -> pl.Series:
        if column.dtype == pl.Duration:
            column = column.dt.total_days(fractional=True)
        elif column.dtype == pl.Datetime and (column.dt.truncate("1d") == column).all():
            column = column.cast(pl.Date)
        is_whole = column.dtype.is_float() and ((column % 1 == 0) & (column.abs() < _EXACT)).all()
        return column.cast(pl.Int64) if is_whole else column

    sheet = frames.read(name, pl.DataFrame(list(map(tidied, frame))))
    by_key = {key: units[own] for key, own in sheet.names.items() if own in units}
    return dataclasses.replace(
        sheet, paths=origin.paths, needs_mark=origin.needs_mark, units=by_key
    )


def _role(
    cells: Cells, sample: Cells, key: str, is_code: Callable[[str], bool]
) -> Guess | roles.Categorical | str:
    name, role = cells.sheet.names[key], roles.interpret(sample, key, False)
    if role in roles.BARE:
        role = roles.interpret(cells, key, False)
    if role == "constant" and (found := guess(cells.of_columns([key]), key)):
        # A fee that only some rows have adds up to something.
        role = found if np.isnan(found.values).any() and not found.strays else role
    if role == roles.DATES:
        return role
    if key in cells.sheet.index:
        return "the index"
    if not isinstance(role, Guess):
        is_date = identifiers.names_date(name) and role not in roles.BARE
        return roles.DATES if is_date and Dates.fit(sample, key, None) else role
    if (role.values % 1 > 0).any():
        return role
    if identifiers.names_date(name) and np.fmin.reduce(role.values) >= _RECENT_SECONDS:
        return roles.DATES
    lettered = sum(bool(_CODE.fullmatch(text)) for text in role.strays)
    is_frequent = len(role.stray_rows) > max(_SLIPS, len(role.values) / 50)
    is_mixed = lettered and (is_frequent or identifiers.may_name_rows(name))
    if (is_code(name) and not role.column.unit) or is_mixed or lettered > _SLIPS:
        return roles.Categorical() if len(np.unique(role.values)) <= _FEW_CODES else "identifier"
    return role


def _records(
    sheet: Sheet,
    as_text: Collection[str],
    thousands: Mapping[str, str],
    reading: Reading,
    progress: Watcher,
) -> tuple[Cells, list[Note]]:
    cells, notes = collect(sheet, as_text, thousands, reading.decimal, progress)
    if not len(cells.rows):
        raise TableError(f"{sheet.name} has a header but no rows; pass a table with some")
    # As floats, long identifiers would become equal.
    if long := [
        key
        for key, own in cells.columns.items()
        if isinstance(own, Plain) and np.fmax.reduce(own.values) >= _EXACT
    ]:
        cells, notes = collect(sheet, [*as_text, *long], thousands, reading.decimal, progress)
    if reading.keep_totals:
        return cells, notes
    is_total = totals.by_sums(cells.of_columns(_lean(cells)))
    if not is_total.any():
        return cells, notes
    return cells.of_rows(~is_total), [*notes, totals.told(cells, is_total, None)]


def _lean(cells: Cells) -> list[str]:
    """The columns that are quick to parse."""
    counts: dict[str, Any] = {key: cells.series(key).approx_n_unique() for key in cells.worded}
    return [key for key in cells.columns if counts.get(key, 0) <= _MOST_TEXTS]
