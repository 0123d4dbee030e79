"""The first step of a model of columns: from a table's cells to one matrix."""

import functools
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.progress import Watcher
from centroidal._input.arrays import Floats
from centroidal.table._columns import amounts_sql, conflicts, totals, weights
from centroidal.table._columns.amounts import Amounts, NotPlain, Numbers
from centroidal.table._columns.cells import Cells, collect
from centroidal.table._columns.choice import Choice, Column, choose, encoding_notes
from centroidal.table._columns.totals import Totals
from centroidal.table._messages import Note
from centroidal.table._read.sheet import Reading, Sheet
from centroidal.table._read.sources import open_table
from centroidal.table._sql import Query, refusal
from centroidal.table._steps.step import Rows

# The matrix is filled in blocks that stay in the cache.
_BLOCK_ROWS = 4096


class Read(NamedTuple):
    """What the first step makes of a table."""

    sheet: Sheet
    rows: Rows
    notes: list[Note]


@dataclass(frozen=True)
class Columns:
    kind: ClassVar = "columns"

    columns: list[Column]
    needed: list[int]
    """The positions of those that a label depends on. A table may lack the others."""
    ignored: dict[str, str]
    """The columns that were left out, and why."""
    demands: dict[str, Amounts] = field(default_factory=dict)
    """Under limits, a label also depends on the row's weight and load."""
    totals: Totals = field(default_factory=Totals)
    encoding: str | None = None
    """That of the fitted file, unless it was Unicode."""
    titles: dict[str, str] = field(default_factory=dict)
    """The titles that were typed otherwise than their columns are named."""

    @classmethod
    def fit(
        cls,
        sheet: Sheet,
        choice: Choice,
        reading: Reading,
        numbers_only: str | None,
        progress: Watcher,
    ) -> tuple["Columns", Read]:
        cells, notes = collect(sheet, choice.categorical, {}, reading.decimal, progress)
        is_total = np.zeros(len(cells.rows), bool) if reading.keep_totals else totals.by_sums(cells)
        records = cells.of_rows(~is_total) if is_total.any() else cells
        chosen, of_columns = choose(records, choice, reading.missing, numbers_only)
        columns, sheet, found = list(chosen.columns.values()), cells.sheet, Totals()
        if is_total.any():
            amounts = {
                own.name: own.read(cells, key).values
                for key, own in chosen.columns.items()
                if isinstance(own, Amounts)
            }
            found = Totals.fit(cells, is_total, amounts, choice.excluded)
            notes.append(totals.told(cells, is_total, found.column))
        titles = {
            own.name: title
            for key, own in chosen.columns.items()
            if own.name != (title := sheet.header[key]) and own.name == title.strip()
        }
        demands, needed = weights.fit(records, choice.demands), list(range(len(columns)))
        step = cls(columns, needed, chosen.ignored, demands, found, sheet.encoding, titles)
        rows, of_rows = step._rows(records, chosen.values, is_total)
        of_encoding = [] if reading.encoding else encoding_notes(sheet, columns)
        return step, Read(sheet, rows, of_encoding + notes + of_columns + of_rows)

    @property
    def roles(self) -> dict[str, Any]:
        return {
            "numeric": [column.name for column in self.columns if column.labels is None],
            "categorical": [column.name for column in self.columns if column.labels],
            "ignored": dict(self.ignored),
        }

    @property
    def needed_names(self) -> set[str]:
        return {column.name for column in (*self._needed, *self.demands.values())}

    def transform(self, table: Any, reading: Reading, progress: Watcher) -> Read:
        fitted = {column.name: column.labels or () for column in self._needed}
        reading = reading._replace(
            fitted=fitted,
            fitted_encoding=self.encoding,
            numeric=[own.name for own in self.demands.values()],
        )
        sheet, notes = open_table(table, reading)
        sheet.require(fitted)
        if reading.encoding is None and sheet.encoding not in (None, self.encoding):
            notes += encoding_notes(sheet, ())
        sheet, rows, told = self._for(sheet, reading)._read(sheet, reading, progress)
        return Read(sheet, rows, notes + told)

    def plain_rows(self, table: object) -> Rows:
        """Those of a list of dicts or a table of one row, without the detour through a sheet."""
        lines, records = [], _records(table)
        may_conflict = len(records) >= conflicts.ENOUGH_ROWS and any(
            map(conflicts.has_small_percentages, self._needed)
        )
        if self.demands or may_conflict or not records:
            raise NotPlain
        for row in records:
            values, is_far = [math.nan] * len(self.columns), False
            for at, name, value_of, least, largest in self._plain:
                values[at] = value = value_of(row[name])
                if value < least or value > largest:
                    is_far = True
            if (is_far or self._has_totals) and self.totals.may_be(
                row, [values[at] for at in self._amounts], is_far
            ):
                raise NotPlain
            lines.append(values)
        return Rows(np.array(lines, np.float64), np.arange(1, len(lines) + 1))

    def to_sql(self, query: Query) -> Query:
        if self.demands:
            raise refusal("a model with limits and with weights or loads")
        return query._replace(
            columns=[
                amounts_sql.stages(own, query.sql)
                if isinstance(own, Amounts)
                else own.to_sql(query.sql)
                for own in self.columns
            ]
        )

    def for_labels(self, needed: list[int], takes_demands: bool) -> "Columns":
        return replace(self, needed=needed, demands=self.demands if takes_demands else {})

    def only(self, positions: Sequence[int], reason: str) -> "Columns":
        """With these columns, in this order, and the others left out."""
        kept = [self.columns[at] for at in positions]
        others = {column.name: reason for column in self.columns if column not in kept}
        unnamed = [
            {own.name: sums[own.name] for own in kept if own.name in sums}
            for sums in self.totals.unnamed
        ]
        return replace(
            self,
            columns=kept,
            needed=list(range(len(kept))),
            ignored=self.ignored | others,
            totals=replace(self.totals, unnamed=unnamed),
        )

    @property
    def _needed(self) -> list[Column]:
        return [self.columns[at] for at in self.needed]

    @functools.cached_property
    def _amounts(self) -> list[int]:
        return [at for at in self.needed if self.columns[at].labels is None]

    @functools.cached_property
    def _has_totals(self) -> bool:
        return bool(self.totals.names or self.totals.unnamed)

    @functools.cached_property
    def _plain(self) -> list[tuple[int, str, Any, float, float]]:
        return [
            (at, own.name, own.plain_value, *own.reach)
            for at, own in zip(self.needed, self._needed, strict=True)
        ]

    def _for(self, sheet: Sheet, reading: Reading) -> "Columns":
        columns = [
            own.as_told(sheet, reading.decimal, reading.missing)
            if isinstance(own, Amounts)
            else own
            for own in self.columns
        ]
        demands = {
            role: own.as_told(sheet, reading.decimal, None) for role, own in self.demands.items()
        }
        return replace(self, columns=columns, demands=demands)

    def _read(self, sheet: Sheet, reading: Reading, progress: Watcher) -> Read:
        keys = [sheet.key_of(column.name) or "" for column in self.columns]
        by_key = dict(zip(keys, self.columns, strict=True))
        by_key |= {sheet.key_of(own.name) or "": own for own in self.demands.values()}
        thousands = {key: own.thousands for key, own in by_key.items() if isinstance(own, Amounts)}
        cells, notes = collect(
            sheet, by_key.keys() - thousands, thousands, reading.decimal, progress
        )
        found = self._numbers(cells, keys)
        if (is_total := self._are_totals(cells, keys, found) & (not reading.keep_totals)).any():
            notes.append(totals.told(cells, is_total, self.totals.column))
            found = self._numbers(cells := cells.of_rows(~is_total), keys)
        for at in self._amounts if len(cells.rows) else ():
            conflicts.check(cells, keys[at], cast(Amounts, self.columns[at]), found[at], thousands)
        rows, of_rows = self._rows(cells, [own.values for own in found], is_total)
        return Read(
            cells.sheet, rows, [*notes, *(note for own in found for note in own.notes), *of_rows]
        )

    def _numbers(self, cells: Cells, keys: list[str]) -> list[Numbers]:
        cells.all_texts([key for key in cells.worded if key in keys])
        return [
            column.read(cells, key)
            if key in cells.columns and len(cells.rows)
            else Numbers(np.full(len(cells.rows), np.nan), [])
            for column, key in zip(self.columns, keys, strict=True)
        ]

    def _are_totals(self, cells: Cells, keys: list[str], found: list[Numbers]) -> NDArray[np.bool_]:
        parts = list(zip(self.columns, keys, found, strict=True))
        amounts = {column.name: own.values for column, _, own in parts if column.labels is None}
        codes = {key: own.values for column, key, own in parts if column.labels is not None}
        needed = [column for column in self._needed if isinstance(column, Amounts)]
        return self.totals.find(cells, amounts, needed, codes)

    def _rows(
        self, records: Cells, values: list[Floats], is_total: NDArray[np.bool_]
    ) -> tuple[Rows, list[Note]]:
        matrix = np.empty((len(records.rows), len(values)))
        for at in range(0, len(matrix), _BLOCK_ROWS):
            block = slice(at, at + _BLOCK_ROWS)
            matrix[block] = np.array([own[block] for own in values]).T
        demands, notes = weights.read(records, self.demands) if len(matrix) else ({}, [])
        is_kept = ~is_total if is_total.any() else None
        weight, load = map(demands.get, weights.ROLES)
        return Rows(matrix, records.rows, weight, load, is_kept), notes


def _records(table: Any) -> Sequence[Mapping[str, Any]]:
    if isinstance(table, list | tuple):
        return table
    if isinstance(table, dict):
        lengths = {len(cell) if isinstance(cell, list) else None for cell in table.values()}
        return [{name: cells[0] for name, cells in table.items()} if lengths == {1} else table]
    if isinstance(table, pl.DataFrame) and len(table) == 1:
        return table.rows(named=True)
    is_pandas = type(table) is getattr(sys.modules.get("pandas"), "DataFrame", None)
    if is_pandas and len(table) == 1 and table.columns.is_unique:
        names = table.columns.tolist()
        return [dict(zip(names, row, strict=True)) for row in table.to_numpy(object).tolist()]
    raise NotPlain
