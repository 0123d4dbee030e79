"""A SELECT in polars' SQL, over the tables that the user passes and no others."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import polars as pl

from centroidal._common.progress import Watcher
from centroidal.table._columns import identifiers
from centroidal.table._derive.source import Source, Typed, sheet_of
from centroidal.table._messages import Note, TableError, quoted
from centroidal.table._read.sheet import Reading, Sheet, finder, folded
from centroidal.table._read.sources import open_table

MAIN = "data"
# Polars has functions that open files. A comment may stand between a name and its bracket.
_READS_FILES = re.compile(r"(?i)\bread_(csv|parquet|ipc|json)\b|\bread_\w+[\"`]?\s*\(")
_SELECTS = re.compile(r"(?is)(?:[\s(]|--[^\n]*|/\*.*?\*/)*+(select|with|from)\b")
_UNKNOWN_TABLE = re.compile(r"relation '(.*)' was not found")


@dataclass(frozen=True)
class Select:
    kind: ClassVar = "query"

    text: str
    sources: dict[str, Source]
    """How the tables that it names are read. The first run finds out."""

    def transform(
        self,
        sheet: Sheet,
        tables: Mapping[str, Any],
        reading: Reading,
        progress: Watcher,
        codes: Collection[str] = (),
    ) -> tuple["Select", Sheet, list[Note]]:
        """Polars says which table it lacks, so only those that the query names are opened.

        `codes` are the names of columns that the user has said are no amounts.
        """
        _check(self.text)
        typed, sources, notes = dict[str, Typed](), dict[str, Source](), list[Note]()

        def is_code(name: str) -> bool:
            return identifiers.names_person(name) or folded(name) in map(folded, codes)

        while isinstance(result := _run(self.text, typed, sources), str):
            name, known = result, self.sources.get(result)
            own, its_reading, told = _opened(name, sheet, tables, reading, known)
            if known is None:
                sources[name], typed[name], _ = Source.fit(own, its_reading, progress, (), is_code)
            else:
                sources[name] = known.as_told(its_reading)
                typed[name] = sources[name].read(own, its_reading, progress)
            notes += told + typed[name].notes
        if result.is_empty():
            raise TableError("the `query` gives no rows; check its conditions and its joins")
        units = {name: unit for own in sources.values() for name, unit in own.units.items()}
        rows = sheet_of(f"{sheet.name} after the query", _tidied(result, self.text), sheet, units)
        return Select(self.text, sources), rows, notes

    def hinted(self, reading: Reading) -> Reading:
        return self.sources[MAIN].hinted(reading) if MAIN in self.sources else reading


def _check(text: str) -> None:
    if found := _READS_FILES.search(text):
        raise TableError(
            f"a `query` may not open files, as {found[0].rstrip('( ')} would; pass each further "
            "file in `tables`, and use its name"
        )
    if not _SELECTS.match(text):
        raise TableError("the `query` must be a SELECT, as in SELECT * FROM data WHERE amount > 0")


def _run(text: str, typed: dict[str, Typed], sources: dict[str, Source]) -> pl.DataFrame | str:
    """The rows, or the name of a further table that it needs.

    Codes may be all digits in one file and not in the next, so a query may use them as text too.
    """
    failures = []
    for may_be_text in (False, True):
        use = text if may_be_text else None
        frames = {name: _frame(own, sources[name], use) for name, own in typed.items()}
        try:
            return pl.SQLContext(frames).execute(text).collect(engine="in-memory")
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            if (unknown := _UNKNOWN_TABLE.search(str(error))) and unknown[1] not in frames:
                return unknown[1]
            failures.append(str(error).splitlines()[0][:300])
    columns = "".join(f". {name} has {quoted(own.columns)}" for name, own in frames.items())
    raise TableError(
        f"the `query` fails: {failures[0]}{columns}; correct it. Names go in double quotes and "
        "text in single ones, and CAST changes a type"
    )


def _tidied(rows: pl.DataFrame, text: str) -> pl.DataFrame:
    # A join repeats its key, as in customer:people.
    stems = {name: name.rpartition(":")[0] for name in rows.columns}
    rows = rows.drop(
        name for name, stem in stems.items() if stem in rows and rows[name].equals(rows[stem])
    )
    is_shuffled = re.search(r"(?i)\b(group\s+by|join|distinct|union|intersect|except)\b", text)
    if not is_shuffled or re.search(r"(?i)\border\s+by\b[^()]*(\([^()]*\)[^()]*)*$", text):
        return rows
    # Polars leaves their order to chance, and the clusters would follow it.
    return rows.sort([name for name, own in rows.schema.items() if not own.is_nested()])


def _opened(
    name: str, main: Sheet, tables: Mapping[str, Any], reading: Reading, known: Source | None
) -> tuple[Sheet, Reading, list[Note]]:
    """The options that describe the main file do not apply to another."""
    if name.lower() == MAIN:
        return main, reading, []
    reading = Reading(dates=reading.dates, missing=reading.missing, keep_totals=reading.keep_totals)
    reading = known.hinted(reading) if known else reading
    if key := finder({own: own for own in tables})(name):
        sheet, notes = open_table(tables[key], reading)
    elif key := finder({own: own for own in main.siblings})(name):
        sheet, notes = main.siblings[key](reading)
    else:
        raise TableError(
            f"the `query` reads the table {name!r}, but there is only "
            f"{quoted([MAIN, *tables, *main.siblings])}; pass it in `tables` under that name"
        )
    return sheet, reading, notes


def _frame(typed: Typed, source: Source, query: str | None) -> pl.DataFrame:
    """A fitted column keeps its name, however a later table spells it.

    With a `query`, codes are text, unless it compares their sizes: as text, 10 is less than 2.
    """
    sheet, columns = typed.cells.sheet, {}
    fitted = source.typed_names + source.texts
    names = dict(sheet.names) | {key: name for name in fitted if (key := sheet.key_of(name))}
    for key in typed.cells.columns:
        column = typed.column(key)
        is_code = key in sheet.plain and key not in typed.values
        if query and is_code and not _is_ranked(names[key], query):
            column = column.cast(pl.String).str.strip_suffix(".0")
        elif column.dtype in (pl.String, pl.Categorical, pl.Enum):
            column = column.cast(pl.String).str.strip_chars().replace("", None)
        columns[names[key]] = column
    return pl.DataFrame(columns)


def _is_ranked(name: str, query: str) -> bool:
    column, sign = rf'(?<!\w){re.escape(name)}"?', r"(?<![<>])(<=?|>=?)(?![<>])"
    return bool(
        re.search(rf'(?i){column}\s*({sign}|(not\s+)?between)|{sign}\s*"?{column}(?!\w)', query)
    )
