"""A file's own columns as amounts, dates and text, by guesses that only a fit makes."""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from centroidal._common.progress import Watcher
from centroidal.table._columns import conflicts, roles, totals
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


class Typed(NamedTuple):
    """A table without its totals."""

    cells: Cells
    values: dict[str, pl.Series]
    """Those of the amounts and the dates, by key."""
    notes: list[Note]

    def column(self, key: str) -> pl.Series:
        own = self.values.get(key, self.cells.columns[key])
        return pl.Series(own.values, nan_to_null=True) if isinstance(own, Plain) else own


@dataclass(frozen=True)
class Source:
    amounts: list[Amounts]
    dates: list[Dates]
    texts: list[str]
    """The columns that are never read as numbers, even if a later table holds only digits."""
    encoding: str | None

    @classmethod
    def fit(
        cls, sheet: Sheet, reading: Reading, as_text: Collection[str], progress: Watcher
    ) -> tuple["Source", Typed, dict[str, str | None]]:
        """Also for each other column why it says nothing of a row, or None for categories."""
        cells, notes = _records(sheet, as_text, {}, reading, progress)
        count = len(cells.rows)
        is_drawn = np.random.default_rng(0).random(count) < _JUDGED_ROWS / count
        sample = cells.of_columns(key for key in cells.columns if key not in as_text)
        sample, others, lean = sample.of_rows(is_drawn), dict[str, str | None](), _lean(cells)
        amounts, dates, values = [], [], {}
        for key in cells.columns:
            role = None if key in as_text else roles.interpret(sample, key, False)
            if role in roles.BARE and key not in as_text:
                role = roles.interpret(cells, key, False)
            role = "the index" if key in sheet.index else role
            if isinstance(role, Guess) and (
                found := guess(own := cells.of_columns({*lean, key}), key)
            ):
                column, numbers, told = settle(own, key, found, reading.missing)
                amounts.append(column)
                values[key] = pl.Series(numbers, nan_to_null=True)
            elif role == roles.DATES and (days := Dates.fit(cells, key, reading.is_day_first)):
                dates.append(days)
                values[key], told = days.read(cells, key)
            else:
                others[key], told = role if isinstance(role, str) else None, []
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
        for key in amounts.keys() & cells.columns.keys():
            conflicts.check(
                cells, key, amounts[key], found := amounts[key].read(cells, key), thousands
            )
            values[key] = pl.Series(found.values, nan_to_null=True)
            notes += found.notes
        for dates in self.dates:
            if (key := sheet.key_of(dates.name) or "") in cells.columns:
                values[key], of_dates = dates.read(cells, key)
                notes += of_dates
        return Typed(cells, values, notes)

    def hinted(self, reading: Reading) -> Reading:
        """With what shows where a later table's header is, and how its text is encoded."""
        fitted = dict.fromkeys(self.typed_names, ())
        return reading._replace(fitted=fitted, fitted_encoding=self.encoding)

    @property
    def typed_names(self) -> list[str]:
        return [own.name for own in self.amounts] + [own.name for own in self.dates]

    @property
    def units(self) -> dict[str, str]:
        """A percentage has none, as bare numbers beside that unit may be fractions."""
        return {own.name: own.unit for own in self.amounts if own.unit not in ("", "%")}


def sheet_of(frame: pl.DataFrame, origin: Sheet, units: Mapping[str, str]) -> Sheet:
    """Derived rows, which are written in the manner of the file that they came from."""

    def tidied(column: pl.Series) -> pl.Series:
        if column.dtype == pl.Duration:
            column = column.dt.total_days(fractional=True)
        elif column.dtype == pl.Datetime and (column.dt.truncate("1d") == column).all():
            column = column.cast(pl.Date)
        is_whole = column.dtype.is_float() and ((column % 1 == 0) & (column.abs() < _EXACT)).all()
        return column.cast(pl.Int64) if is_whole else column

    sheet = frames.read(origin.name, pl.DataFrame(list(map(tidied, frame))))
    by_key = {key: units[name] for key, name in sheet.names.items() if name in units}
    return dataclasses.replace(
        sheet, paths=origin.paths, needs_mark=origin.needs_mark, units=by_key
    )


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
    varied = [key for key in cells.worded if _distinct(cells.columns[key]) > _MOST_TEXTS]
    return [key for key in cells.columns if key not in varied]


def _distinct(column: Plain | pl.Series) -> int:
    return 0 if isinstance(column, Plain) else int(column.approx_n_unique())  # type: ignore[arg-type]
