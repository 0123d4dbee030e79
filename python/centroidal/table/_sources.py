"""Opening a path, a stream or a data frame as a table."""

import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from centroidal._mixed_input import factorise
from centroidal._progress import Watcher
from centroidal.table import _delimited, _workbook
from centroidal.table._sheet import ROW, Reading, Sheet, TableError, fractions_among, unique_names

_FRAME = "the table"
_BATCH_ROWS = 1 << 16
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_table(source: Any, reading: Reading) -> Sheet:
    if reading.decimal not in (None, ".", ","):
        raise TableError(f"`decimal` is {reading.decimal!r}; pass '.' or ','")
    if isinstance(source, str | os.PathLike):
        if not os.path.isfile(source):
            with open(source, "rb") as stream:
                return open_table(stream, reading)
        sheet = _from_bytes(Path(source).name, _unchanged(Path(source).resolve()), reading)
        sheet.path = os.path.abspath(source)
        return sheet
    if hasattr(source, "read"):
        content, name = source.read(), str(getattr(source, "name", "the input"))
        content = content.encode() if isinstance(content, str) else content
        return _from_bytes(
            name.replace("<stdin>", "standard input"), lambda: io.BytesIO(content), reading
        )
    return _from_frame(_FRAME, source)


def _unchanged(path: Path) -> Callable[[], IO[bytes]]:
    """Opens a file again and again. Labels would no longer match its rows if it changed."""

    def stamp() -> tuple[int, int]:
        status = path.stat()
        return status.st_size, status.st_mtime_ns

    first = stamp()

    def reopen() -> IO[bytes]:
        if stamp() != first:
            raise TableError(f"{path.name} has changed since it was read; run this again")
        return path.open("rb")

    return reopen


def _from_bytes(name: str, reopen: Callable[[], IO[bytes]], reading: Reading) -> Sheet:
    """The first bytes give the format: names are often wrong, and a stream has none."""
    with reopen() as stream:
        magic = stream.read(4)
        stream.seek(0)
        if magic in _WORKBOOKS:
            return _workbook.read(name, stream, reading)
        if reading.sheet is not None:
            raise TableError(f"{name} is no workbook, so it has no `sheet`; leave that out")
        if magic == b"PAR1":
            try:
                return _from_frame(name, pl.read_parquet(stream))
            except pl.exceptions.PolarsError as error:
                raise TableError(f"{name} is damaged ({error}); export it again") from error
        if magic.startswith(b"\x1f\x8b"):
            raise TableError(f"{name} is compressed; unpack it, or pipe it in through zcat")
    return _delimited.read(name, reopen, reading)


def _from_frame(name: str, frame: Any) -> Sheet:
    if hasattr(frame, "iloc") and frame.ndim == 2:
        return _from_pandas(frame)
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame | dict) or hasattr(frame, "column_names"):
        frame = pl.DataFrame(frame, strict=False)
        return _from_columns(name, frame.get_columns(), frame.columns)
    raise TypeError(
        f"the table is a {type(frame).__name__}; pass a path, a stream, or a pandas, polars or "
        "Arrow table. For an array, use choose_k or KMeans"
    )


def _from_pandas(frame: Any) -> Sheet:
    """Polars' own conversion needs pyarrow, and refuses a column of numbers with a word in it."""
    levels = [at for at, name in enumerate(frame.index.names) if name is not None]
    originals = [frame.index.get_level_values(at).to_series() for at in levels]
    originals += [frame.iloc[:, at] for at in range(frame.shape[1])]
    columns, fractions = [], {}
    for at, column in enumerate(originals):
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            columns.append(pl.Series(column.to_numpy(), nan_to_null=True))
            continue
        positions, distinct = factorise(column)
        is_typed = column.dtype.kind in "biufmM"
        values = pl.Series([*(distinct if is_typed else map(str, distinct)), None]).gather(
            positions
        )
        values = values if distinct else values.cast(pl.String)
        columns.append(values.cast(pl.Categorical) if column.dtype.name == "category" else values)
        if not is_typed and (own := fractions_among(distinct)):
            fractions[str(at)] = own
    sheet = _from_columns(_FRAME, columns, [str(column.name) for column in originals])
    sheet.fractions, sheet.index = fractions, set(map(str, range(len(levels))))
    return sheet


def _from_columns(name: str, columns: list[pl.Series], titles: list[str]) -> Sheet:
    header = {str(at): title for at, title in enumerate(titles)}
    frame = pl.DataFrame(dict(zip(header, columns, strict=True))).with_row_index(ROW, 1)

    def batches(progress: Watcher) -> Iterator[pl.DataFrame]:
        for first in range(0, len(frame), _BATCH_ROWS):
            progress("rows", first / len(frame))
            yield frame.slice(first, _BATCH_ROWS)

    sheet = Sheet(name, header, unique_names(header))
    sheet.batches = batches
    return sheet
