"""The user's table, with its clusters, as a file."""

from __future__ import annotations

import codecs
import csv
import functools
import io
import itertools
import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.atomic import Target, writing
from centroidal._common.progress import Watcher
from centroidal.table._messages import Note, TableError, ignore_progress, listed, quoted
from centroidal.table._read.sheet import (
    LONG_VECTOR,
    ROW,
    Sheet,
    text_column,
    typed_column,
    unique_names,
)
from centroidal.table._segment.drift import Drift
from centroidal.table._segment.names import Names, filled, titles
from centroidal.table._segment.profile import Trait

FORMATS = {
    ".csv": "csv",
    ".txt": "csv",
    "": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".npy": "npy",
}
CLUSTER, NAME = "cluster", "cluster_name"
_POSITION = "position"
# A spreadsheet runs what begins like this, unless it is only a signed number or a dash.
_FORMULA = r"^(?:[\s\x00]*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r])"
# A float keeps neither how these are written nor over 17 digits.
_INEXACT = r"^(?:\+|-?0[0-9])|^-?[0-9]{16}|[1-9](?:\.?[0-9]){17,}[1-9]"
_HARMLESS = r"^\s*[-+]?[\s\p{Sc}0-9.,'%]*(?:[0-9][eE][-+]?[0-9]+)?$|^\s*-+$"


class Extras(NamedTuple):
    """What is worked out only when it is asked for."""

    names: Callable[[], Names]
    by_column: Callable[[], list[list[Trait]]]
    sizes: list[int]
    """Like the traits, they are those of the fitted rows."""
    of_rows: Callable[[], pl.DataFrame]
    """For the rows that have a cluster."""
    of_clusters: Callable[[], list[list[Any]]]
    drift: Callable[[], Drift]
    is_fitted: bool = False
    """Whether these are the rows that the model was fitted to."""
    before: NDArray[np.int32] | None = None
    """Each row's earlier cluster."""


class LabelledTable:
    """A table with a cluster for each row, as :meth:`TableModel.label` returns it.

    Attributes
    ----------
    labels : int32 array
        Each row's cluster, or -1 for a total or a row with no usable value.
    """

    def __init__(
        self, sheet: Sheet, labels: NDArray[np.int32], notes: list[Note], extras: Extras
    ) -> None:
        self._sheet, self.labels, self.name, self._extras = sheet, labels, sheet.name, extras
        self._notes = notes

    @functools.cached_property
    def drift(self) -> Drift:
        """How these rows differ from the fitted ones.

        ``shares_then`` and ``shares_now`` are the clusters' shares of the fitted rows and of these.
        ``alarms`` has a sentence for each large and significant change.
        """
        return self._extras.drift()

    def write_report(self, path: Target) -> None:
        """Write one self-contained HTML page that compares the rows with the fitted ones."""
        from centroidal.table._write import page

        self.protect(path)
        values = {"drift": self.drift, "names": self._extras.names(), "notes": self.notes}
        page.write(path, "drift.html", name=self.name, **values)

    @property
    def notes(self) -> list[str]:
        """Sentences that say what was guessed, skipped or read as a missing value."""
        return listed(self._notes)

    def write(
        self,
        path: Target,
        *,
        format: str | None = None,
        details: bool = False,
        progress: Watcher = ignore_progress,
    ) -> None:
        """Write the table, with its rows and values unchanged and its clusters at the end.

        The file is written completely or not at all, and the input is never overwritten.

        Parameters
        ----------
        path : path or binary stream
        format : {"csv", "tsv", "xlsx", "parquet", "npy"}, optional
            By default the path's ending decides, and a stream gets CSV. Only Parquet keeps vectors
            of 16 or more numbers. An .npy file holds only the labels.
        details : bool, default False
            Whether to add each row's ``distance`` to its centre, its ``second_cluster``, whether
            it is an outlier (``unusual``), and any fuzzy memberships. A workbook also gets a sheet
            of profiles.
        progress : callable, optional
            It is called with the name of the step and the share of it that is done.
        """
        self.protect(path)
        format = format or (format_of(path) if isinstance(path, str | os.PathLike) else "csv")
        if format not in FORMATS.values():
            raise TableError(
                f"the format {format!r} is unknown; pass csv, tsv, xlsx, parquet or npy"
            )
        check_details(format, details)
        if format == "npy":
            np.save(buffer := io.BytesIO(), self.labels)
            with writing(path) as stream:
                stream.write(buffer.getbuffer())
            return
        own = dict(self._sheet.header) if format == "parquet" else _readable(self._sheet)
        if left_out := [name for key, name in self._sheet.names.items() if key not in own]:
            text = (
                f"The vectors in {quoted(left_out)} are not in the {format} output; a .parquet "
                "file keeps them."
            )
            self._notes = [*self._notes, Note(text)]
        header, batches = self._with_clusters(own, details, progress)
        with writing(path) as stream:
            if format == "xlsx":
                from centroidal.table._write import xlsx

                extras = self._extras
                overview = xlsx.Overview(titles(extras.names()), extras.sizes, extras.by_column())
                profiles = extras.of_clusters() if details else None
                rest = overview if details or extras.is_fitted else None, profiles
                xlsx.write(stream, self._sheet, header, batches, len(self.labels), *rest)
            elif format == "parquet":
                self._frame(header, batches).write_parquet(buffer := io.BytesIO())
                stream.write(buffer.getbuffer())
            else:
                self._write_text(stream, header, batches, "\t" if format == "tsv" else None)

    def to_polars(self, details: bool = False) -> pl.DataFrame:
        """Return the table with its clusters, as :meth:`write` puts it into a Parquet file."""
        return self._frame(*self._with_clusters(dict(self._sheet.header), details, ignore_progress))

    def protect(self, target: Target) -> None:
        """Raise ``TableError`` if ``target`` is a file that was read."""
        for path in self._sheet.paths if isinstance(target, str | os.PathLike) else ():
            refuse_input(target, path)  # type: ignore[arg-type]

    def _with_clusters(
        self, own: dict[str, str], details: bool, progress: Watcher
    ) -> tuple[dict[str, str], Iterator[pl.DataFrame]]:
        """The header and the rows, of these columns and the added ones."""
        names, columns = self._extras.names(), []
        for prefix, labels in {"": self.labels, "previous_": self._extras.before}.items():
            if labels is not None:
                columns.append(numbers := pl.Series(prefix + CLUSTER, labels).replace(-1, None))
                if any(names):
                    columns.append(pl.Series(prefix + NAME, filled(names)).gather(numbers))
        added = pl.DataFrame(columns)
        if details:
            positions = pl.Series(np.cumsum(self.labels >= 0) - 1).set(
                added[CLUSTER].is_null(), None
            )
            added = added.hstack(self._extras.of_rows().select(pl.all().gather(positions)))
        header = own | {key: free_name(key, self._sheet.names.values()) for key in added.columns}
        return header, self._batches(list(own), added, lambda _, share: progress("Writing", share))

    def _frame(self, header: dict[str, str], batches: Iterator[pl.DataFrame]) -> pl.DataFrame:
        table = pl.concat(batches)
        columns = [self._typed(column, table[ROW]) for column in table.drop(ROW)]
        return pl.DataFrame(columns).rename(unique_names(header))

    def _batches(
        self, keys: list[str], added: pl.DataFrame, progress: Watcher
    ) -> Iterator[pl.DataFrame]:
        first = 0
        for batch, _ in self._sheet.batches(progress):
            numbered = batch.with_columns(pl.col(ROW).alias(_POSITION))
            yield numbered.select(ROW, *keys, *added.slice(first, len(batch)))
            first += len(batch)

    def _write_text(
        self,
        stream: IO[bytes],
        header: dict[str, str],
        batches: Iterator[pl.DataFrame],
        delimiter: str | None,
    ) -> None:
        # Semicolons stay, as their users' spreadsheets expect them.
        delimiter = delimiter or (";" if self._sheet.delimiter == ";" else ",")
        if self._sheet.needs_mark or not "".join(filled(self._extras.names())).isascii():
            stream.write(codecs.BOM_UTF8)
        heads = pl.select(_guarded(pl.lit(pl.Series(list(header.values()))))).to_series()
        csv.writer(first := io.StringIO(), delimiter=delimiter).writerow(heads)
        stream.write(first.getvalue().removesuffix("\r\n").encode() + b"\n")
        own = header.keys() & self._sheet.header.keys() - {*self._sheet.plain}
        texts = pl.col(sorted(own | {key for key in header if key.endswith(NAME)}))
        for batch in batches:
            guarded = _as_texts(batch.drop(ROW)).with_columns(_guarded(texts).name.keep())
            guarded.write_csv(buffer := io.BytesIO(), include_header=False, separator=delimiter)
            stream.write(buffer.getbuffer())

    def _typed(self, column: pl.Series, rows: pl.Series) -> pl.Series:
        """Text as the plain numbers or the workbook's dates that it shows, if none is lost."""
        if column.dtype != pl.String:
            return text_column(column) if column.dtype == pl.Object else column
        if column.name not in self._sheet.header:
            return column
        is_untyped = self._sheet.delimiter is not None or self._sheet.cells is not None
        if (
            is_untyped
            and column.name in self._sheet.plain
            and not column.str.contains(_INEXACT).any()
        ):
            for kind in (pl.Int64, pl.Float64):
                if (numbers := column.cast(kind, strict=False)).null_count() == column.null_count():
                    return numbers
        if (cells := self._sheet.cells) is not None:
            values = [cells[row - 1][int(column.name)] for row in rows]
            typed = typed_column([None if value == "" else value for value in values])
            if typed is not None and (typed.dtype.is_temporal() or typed.dtype == pl.Boolean):
                return typed.alias(column.name)
        return column


def _readable(sheet: Sheet) -> dict[str, str]:
    """The columns that suit text. If none does, the rows are told apart by their numbers."""
    kept = {
        key: own for key, own in sheet.header.items() if sheet.vectors.get(key, 0) < LONG_VECTOR
    }
    return kept or {_POSITION: ROW}


def excerpt(sheet: Sheet, keys: list[str], numbers: list[int]) -> list[tuple[Any, ...]]:
    """The rows with these numbers: each number, and then these columns as text."""
    parts = [
        batch.filter(pl.col(ROW).is_in(numbers)) for batch, _ in sheet.batches(ignore_progress)
    ]
    rows = _as_texts(pl.concat(part.select(ROW, *keys) for part in parts)).fill_null("").rows()
    found = {int(row[0]): row for row in rows}
    return [found[number] for number in numbers]


def free_name(name: str, taken: Collection[str]) -> str:
    lowered = {other.lower() for other in taken}
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in lowered)


def format_of(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise TableError(
            f"cannot write {suffix} files; end the name in .csv, .tsv, .xlsx, .parquet or .npy"
        )
    return FORMATS[suffix]


def check_details(format: str, details: bool) -> None:
    if details and format == "npy":
        raise TableError("an .npy file has no room for `details`; write another format")


def refuse_input(target: str | os.PathLike[str], source: str | int) -> None:
    """`source` is a path or a file descriptor."""
    if os.path.isfile(target) and os.path.exists(source) and os.path.samefile(target, source):
        raise TableError(
            f"{os.fspath(target)} is the input, which is never overwritten; pass another name"
        )


def _as_texts(batch: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(list(map(text_column, batch)))


def _guarded(cells: pl.Expr) -> pl.Expr:
    """CSV has no types, so a leading apostrophe must keep a formula from being run."""
    is_formula = cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)
    return pl.when(is_formula).then("'" + cells).otherwise(cells.replace("", None))
