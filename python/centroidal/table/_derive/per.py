"""One row for each customer, or other key, from their transactions."""

import datetime
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.progress import Watcher
from centroidal._input.arrays import Floats
from centroidal.table._columns.categories import is_category
from centroidal.table._columns.keys import Keys
from centroidal.table._derive.source import Source, Typed, sheet_of
from centroidal.table._messages import Note, TableError, counted, listed_rows, quoted
from centroidal.table._read.sheet import Reading, Sheet, unique_names
from centroidal.table._steps.step import known
from centroidal.table._steps.unusual import ends, few

TITLES = {
    "count": "count",
    "sum": "{} sum",
    "mean": "{} mean",
    "days": "days since {}",
    "commonest": "commonest {}",
    "first": "{}",
}
_EPOCH, _YEAR = datetime.date(1970, 1, 1), 366
# Sums are rounded to this many digits, so that the order of the rows leaves no trace in them.
_DIGITS = 12
_HEAD = 5000


class Measure(NamedTuple):
    """A column of the derived rows."""

    name: str
    column: str
    """The one that it is taken from."""
    statistic: str
    """One of `TITLES`."""


@dataclass(frozen=True)
class Per:
    kind: ClassVar = "per"

    source: Source
    measures: list[Measure]
    """The key comes first."""
    latest: dict[str, float]
    """For each column of dates, the day that counts as today, in days since 1970."""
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
        source, typed, others = Source.fit(sheet, reading, {key, *categorical, *excluded}, progress)
        others |= dict.fromkeys(excluded, "excluded") | {key: "identifier"}
        groups = _Groups.of(typed, key)
        if len(groups.keys) == len(groups.codes):
            raise TableError(
                f"no value of {sheet.names[key]!r} repeats, so there is nothing to sum up; name "
                "another column as `per`, or leave that out"
            )
        shares = {own.name for own in source.amounts if own.unit == "%" or own.is_flag}
        found = [(key, "first"), (key, "count")]
        for own in [own for own in typed.cells.columns if own != key]:
            if own in typed.values and typed.values[own].dtype == pl.Datetime:
                found.append((own, "days"))
            elif groups.is_constant(typed.column(own)):
                found.append((own, "first"))
            elif own in typed.values:
                found += [(own, "sum")] * (sheet.names[own] not in shares) + [(own, "mean")]
            elif others[own] is None:
                found.append((own, "commonest"))
        titles = {
            str(at): TITLES[statistic].format(sheet.names[own])
            for at, (own, statistic) in enumerate(found)
        }
        measures = [
            Measure(name, sheet.names[own], statistic)
            for name, (own, statistic) in zip(unique_names(titles).values(), found, strict=True)
        ]
        ignored = {sheet.names[own]: reason for own, reason in others.items() if reason}
        return cls(source, measures, {}, ignored)._derived(typed, groups, reading)

    @property
    def key(self) -> str:
        return self.measures[0].column

    def transform(
        self, sheet: Sheet, needed: set[str] | None, reading: Reading, progress: Watcher
    ) -> tuple["Per", Sheet, list[Note]]:
        """`needed` are the derived columns that a label depends on."""
        wanted = [self.key, *(own.column for own in self.measures if own.name in (needed or ()))]
        sheet.require(dict.fromkeys(wanted))
        typed = self.source.read(sheet, reading, progress)
        return self._derived(typed, _Groups.of(typed, str(sheet.key_of(self.key))), reading)

    def hinted(self, reading: Reading) -> Reading:
        return self.source.hinted(reading)

    def _derived(
        self, typed: Typed, groups: "_Groups", reading: Reading
    ) -> tuple["Per", Sheet, list[Note]]:
        sheet, latest, rows = typed.cells.sheet, dict(self.latest), typed.cells.rows
        text = f"{counted(len(groups.codes), 'row')} were summed up to one for each {self.key!r}."
        columns, notes = {self.measures[0].name: groups.keys}, [*typed.notes, Note(text)]
        if len(blank := rows[~groups.has_key]):
            notes.append(Note(f"Left out, as {self.key!r} is missing: {listed_rows(blank)}."))
        for name, column, statistic in self.measures[1:]:
            if (key := sheet.key_of(column) or "") not in typed.cells.columns:
                continue
            if statistic == "days":
                days, latest[column], told = _days(typed, key, latest.get(column), reading.as_of)
                columns[name] = pl.Series(latest[column] - groups.largest(days), nan_to_null=True)
                notes += told
            else:
                columns[name] = groups.measured(typed, key, statistic)
        of_amounts = self.source.units
        units = {
            own.name: of_amounts[own.column] for own in self.measures if own.column in of_amounts
        }
        return replace(self, latest=latest), sheet_of(pl.DataFrame(columns), sheet, units), notes


def _days(
    typed: Typed, key: str, fitted: float | None, as_of: datetime.date | None
) -> tuple[Floats, float, list[Note]]:
    """Each row's day, and the one that counts as today."""
    days = typed.values[key].cast(pl.Date).cast(pl.Float64).to_numpy()
    name, notes, limit = typed.cells.sheet.names[key], [], np.inf
    if as_of is not None:
        limit = today = (as_of - _EPOCH).days
    else:
        if len(seen := known(days)):
            # One slip, such as the year 2205, would make every customer a lapsed one.
            first, last = ends(seen, few(len(seen)))
            limit = max(last + max(last - first, _YEAR), fitted or -np.inf)
        today = np.max(days[days <= limit], initial=-np.inf if fitted is None else fitted)
        text = f"Days since {name!r} are counted to {_EPOCH + datetime.timedelta(today)}."
        notes.append(Note(f"{text} For another day, pass `as_of`.", "today", name))
    if (is_later := days > limit).any():
        later = listed_rows(typed.cells.rows[is_later])
        notes.append(Note(f"{quoted([name])} lies after that day, and counts as missing: {later}."))
    return np.where(is_later, np.nan, days), float(today), notes


class _Groups(NamedTuple):
    keys: pl.Series
    has_key: NDArray[np.bool_]
    codes: NDArray[np.intp]
    """For the rows that have a key, its position."""

    @classmethod
    def of(cls, typed: Typed, key: str) -> "_Groups":
        (codes, texts), column = Keys.of(typed.column(key)), typed.column(key)
        if not len(texts):
            name = typed.cells.sheet.names[key]
            raise TableError(f"column {name!r} is empty; name one with identifiers as `per`")
        # Numbers stay numbers, so that the output can be joined to other tables.
        numbers = texts.cast(pl.Int64, strict=False)
        is_whole = numbers.cast(pl.String).eq_missing(texts).all()
        is_typed_text = column.dtype == pl.String and typed.cells.sheet.delimiter is None
        is_typed_text &= typed.cells.sheet.cells is None
        return cls(
            numbers if is_whole and not is_typed_text else texts, codes >= 0, codes[codes >= 0]
        )

    def measured(self, typed: Typed, key: str, statistic: str) -> pl.Series:
        if statistic == "count":
            return pl.Series(np.bincount(self.codes))
        if statistic == "commonest":
            return self._commonest(typed, key)
        if statistic == "first":
            return self._first(self._own(typed.column(key)))
        values = typed.values[key].to_numpy()[self.has_key]
        codes, size = self.codes[~np.isnan(values)], len(self.keys)
        sums, counts = np.bincount(codes, known(values), size), np.bincount(codes, None, size)
        found = np.where(
            counts, sums / (np.maximum(counts, 1) if statistic == "mean" else 1), np.nan
        )
        return pl.Series(found, nan_to_null=True).round_sig_figs(_DIGITS)

    def largest(self, values: Floats) -> Floats:
        found = np.full(len(self.keys), np.nan)
        np.fmax.at(found, self.codes, values[self.has_key])
        return found

    def is_constant(self, column: pl.Series) -> bool:
        """Whether it describes the key and not the row, as a customer's age does."""
        if column.dtype.is_nested() or column.dtype == pl.Object:
            return False
        own = self._own(column)
        # Most columns vary within the first rows already.
        head = pl.DataFrame({"key": self.codes[:_HEAD], "value": own[:_HEAD]}).drop_nulls()
        if head.n_unique() > head["key"].n_unique():
            return False
        # A column that most keys have only once shows nothing.
        is_shown = own.count() > 1.2 * (first := self._first(own)).count()
        return bool(is_shown and (first.gather(self.codes) == own).all())

    def _own(self, column: pl.Series) -> pl.Series:
        return column if self.has_key.all() else column.filter(self.has_key)

    def _first(self, own: pl.Series) -> pl.Series:
        rows, positions = np.flatnonzero(own.is_not_null()), np.full(len(self.keys), len(own))
        np.minimum.at(positions, self.codes[rows], rows)
        return own.gather(pl.Series(positions).replace(len(own), None))

    def _commonest(self, typed: Typed, key: str) -> pl.Series:
        """A tie goes to the first in the alphabet, whatever the order of the rows."""
        codes, distinct, counts = typed.cells.texts(key)
        spellings = pl.DataFrame(
            {"key": distinct.keys, "text": distinct.texts.str.strip_chars(), "count": counts}
        )
        usual = pl.col("text").sort_by("count", "text").last().over("key")
        spellings = spellings.select(usual, rank=pl.col("key").rank("dense").cast(pl.Int64))
        ranks, width = spellings["rank"].to_numpy(), len(spellings) + 1
        own = codes[self.has_key]
        pairs = (self.codes * width + ranks[own])[is_category(distinct)[own]]
        pairs, counts = np.unique(pairs, return_counts=True)
        scores, best = counts * width + (width - 1 - pairs % width), np.zeros(len(self.keys), int)
        np.maximum.at(best, pairs // width, scores)
        found = pl.Series(np.where(best, width - 1 - best % width, 0))
        texts = spellings.unique("rank")
        return found.replace_strict(texts["rank"], texts["text"], default=None)
