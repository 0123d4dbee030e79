"""The steps from the user's tables to the rows that are clustered."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from centroidal._common.progress import Watcher
from centroidal.table._derive.per import Per
from centroidal.table._derive.query import MAIN, Select
from centroidal.table._messages import Note, TableError
from centroidal.table._read.sheet import Reading, Sheet, finder
from centroidal.table._read.sources import open_table
from centroidal.table._read.workbook import OTHER_SHEETS

Names = Iterable[str] | None


class Derivation(NamedTuple):
    query: Select | None = None
    per: Per | None = None

    @property
    def is_needed(self) -> bool:
        return self.query is not None or self.per is not None

    @property
    def ignored(self) -> dict[str, str]:
        return self.per.ignored if self.per else {}

    @property
    def averages(self) -> set[str]:
        """The derived columns whose sum would mean nothing."""
        measures = self.per.measures if self.per else ()
        return {
            own.name
            for own in measures
            if own.statistic in ("mean", "days") and own.name != own.column
        }

    def run(
        self,
        table: Any,
        tables: Mapping[str, Any] | None,
        reading: Reading,
        progress: Watcher,
        needed: set[str] | None = None,
        new: "NewPer | None" = None,
    ) -> tuple["Derivation", Sheet, list[Note]]:
        """Also itself, with what it has learned. `needed` are derived columns that must exist."""
        (query, per), tables = self, _checked(tables, self.query)
        if reading.as_of and not (per or new):
            raise TableError("only `per` counts days up to `as_of`; leave that out")
        first = query or per
        sheet, notes = open_table(table, first.hinted(reading) if first else reading)
        if query:
            codes = [new.name, *_parts(new.categorical)] if new else []
            query, sheet, told = query.transform(sheet, tables, reading, progress, codes)
            is_joined = len(query.sources) > 1 or MAIN not in query.sources
            notes = [own for own in notes if not (is_joined and own.topic == OTHER_SHEETS)] + told
            reading = reading.of_derived_rows()
        if per:
            per, sheet, told = per.transform(sheet, needed, reading, progress)
            notes += told
        elif new:
            per, sheet, told = Per.fit(sheet, *new.keys(sheet), reading, progress)
            notes += told
        others = [
            os.path.abspath(own) for own in tables.values() if isinstance(own, str | os.PathLike)
        ]
        return Derivation(query, per), replace(sheet, paths=[*sheet.paths, *others]), notes

    def expanded(self, option: str, names: Names, sheet: Sheet) -> Names:
        """An option's names, with each of the file's columns as those that were derived from it."""
        if names is None or self.per is None:
            return names
        derived = {name: [name] * bool(sheet.key_of(name)) for name in self.per.ignored}
        for name, column, _ in self.per.measures[2:]:
            derived[column] = [*derived.get(column, ()), name]
        find = finder({name: name for name in derived})

        def of(entry: str) -> list[str]:
            if (name := find(entry)) is not None:
                if not derived[name] and option != "exclude":
                    raise TableError(
                        f"`{option}` names {name!r}, from which `per` derives nothing "
                        f"({self.ignored[name]}); leave it out, or name it as `categorical`"
                    )
                return derived[name]
            parts = [entry] if sheet.key_of(entry) else entry.split(",")
            return parts if len(parts) == 1 else [own for part in parts for own in of(part)]

        return [name for entry in names for name in of(str(entry))]


class NewPer(NamedTuple):
    """What the user asked of `per`."""

    name: str
    exclude: Names
    categorical: Names

    def keys(self, sheet: Sheet) -> tuple[str, set[str], set[str]]:
        """Other names may be those of derived columns."""

        def known(names: Names) -> set[str]:
            return set(filter(None, map(sheet.key_of, _parts(names))))

        if len(keys := sheet.keys_of("per", self.name)) != 1:
            raise TableError("`per` must name one column; join several with a `query`")
        return keys.pop(), known(self.exclude), known(self.categorical)


def _parts(names: Names) -> list[str]:
    return [part for entry in map(str, names or ()) for part in (entry, *entry.split(","))]


def _checked(tables: Mapping[str, Any] | None, query: Select | None) -> Mapping[str, Any]:
    if tables is None:
        return {}
    if not isinstance(tables, Mapping) or not all(isinstance(name, str) for name in tables):
        raise TableError("`tables` must map names to tables, as in {'shops': 'shops.csv'}")
    if tables and query is None:
        raise TableError("only a `query` reads further `tables`; pass one, or leave them out")
    if any(name.lower() == MAIN for name in tables):
        raise TableError(f"{MAIN!r} is the name of the main table; give each of `tables` another")
    return tables
