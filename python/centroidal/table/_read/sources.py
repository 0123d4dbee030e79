"""Opening a path, a stream or a data frame as a table."""

import codecs
import contextlib
import dataclasses
import io
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.atomic import is_plain_file
from centroidal._common.extras import require
from centroidal.table._messages import Note, TableError
from centroidal.table._read import delimited, frames, npy, surveys, workbook
from centroidal.table._read.sheet import ARRAY_COLUMN, LONG_VECTOR, Reading, Sheet

_MAGIC_BYTES = 1 << 16
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_START = rb"(?:\xef\xbb\xbf)?\s*"
_JSON = _START + rb'(\[\s*)?\{\s*"[^"]*"\s*:'
_NO_RECORDS = "JSON, but no list of records; save it so, or as CSV"
_EXPORT = "export its table as CSV or Parquet"
_UNREAD = {
    rb"(?s)PK\x03\x04.{26}[^/\x00]+\.npy": "an .npz archive; save one array with numpy.save",
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": (
        "compressed; unpack it, or pipe it in through zcat"
    ),
    _START + rb"<(?i:\?xml|!doctype|html|table)": "HTML or XML; save it as xlsx or CSV",
    _START + rb"\[\s*\[": _NO_RECORDS,
    _START + rb"(?:%.*+\s*+)*+(?i:@relation)\s": f"in Weka's ARFF format; {_EXPORT}",
    rb"%PDF-": "a PDF; save its table as xlsx or CSV",
    rb"(ARROW1|FEA1)\x00": f"an Arrow or Feather file; {_EXPORT}",
    rb"\x89HDF|CDF[\x01\x02]": f"an HDF5 or NetCDF file; {_EXPORT}",
    rb"SQLite format 3": f"a SQLite database; {_EXPORT}",
    rb"(?s).{8}DUCK.\x00": f"a DuckDB database; {_EXPORT}",
    rb"(?s)\x00\x01\x00\x00Standard (Jet|ACE)": f"an Access database; {_EXPORT}",
    rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": f"a SAS file; {_EXPORT}",
    rb"RD[AXB][23]\n|X\n\x00\x00": f"an R data file; {_EXPORT}",
    rb"(?s).{0,200}SPSS PORT FILE": "a portable SPSS file; save it as .sav",
    rb"MATLAB [0-9.]+ MAT-file": f"a MATLAB file; {_EXPORT}",
    rb"(?s)ORC.{0,40}[\x00-\x08]": f"an ORC file; {_EXPORT}",
    rb"Obj\x01": f"an Avro file; {_EXPORT}",
    rb"\x80[\x02-\x05]": f"a pickle, which is never opened; {_EXPORT}",
    rb"\x89PNG|\xff\xd8\xff": "an image; pass a table",
}


def open_table(source: Any, reading: Reading) -> tuple[Sheet, list[Note]]:
    if reading.decimal not in (None, ".", ","):
        raise TableError(f"`decimal` is {reading.decimal!r}; pass '.' or ','")
    if isinstance(source, Sheet):
        return source, []
    if isinstance(source, str | os.PathLike):
        if not is_plain_file(source):
            with open(source, "rb") as stream:
                return open_table(stream, reading)
        sheet, notes = _from_bytes(Path(source).name, _unchanged(Path(source).resolve()), reading)
        return dataclasses.replace(sheet, paths=[os.path.abspath(source)]), notes
    if hasattr(source, "read"):
        content, name = source.read(), str(getattr(source, "name", "the input"))
        content = content.encode() if isinstance(content, str) else content
        return _from_bytes(
            name.replace("<stdin>", "standard input"), lambda: io.BytesIO(content), reading
        )
    return frames.read(frames.NAME, source), []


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


def _from_bytes(
    name: str, reopen: Callable[[], IO[bytes]], reading: Reading
) -> tuple[Sheet, list[Note]]:
    """The first bytes give the format: names are often wrong, and a stream has none."""
    with reopen() as stream:
        magic = stream.read(_MAGIC_BYTES)
        stream.seek(0)
        for pattern, what in _UNREAD.items():
            if re.match(pattern, magic):
                raise TableError(f"{name} is {what}")
        if magic.startswith(_WORKBOOKS):
            return workbook.read(name, stream, reading)
        if reading.sheet is not None:
            raise TableError(f"{name} is no workbook, so it has no `sheet`; leave that out")
        if magic.startswith(b"PAR1"):
            return _parquet(name, stream), []
        if magic.startswith(np.lib.format.MAGIC_PREFIX):
            return _from_array(name, npy.load(name, stream), reading)
        if found := re.match(_JSON, magic):
            return _json(name, stream.read().removeprefix(codecs.BOM_UTF8), bool(found[1])), []
        for program, pattern in surveys.MAGIC.items():
            if re.match(pattern, magic):
                return surveys.read(name, program, stream, reading)
    return delimited.read(name, reopen, reading)


def _damaged(name: str, format: str, error: Exception) -> TableError:
    return TableError(
        f"{name} is damaged, or is {format} but no list of records "
        f"({str(error).splitlines()[0][:100]}); export it again, or as CSV"
    )


def _parquet(name: str, stream: IO[bytes]) -> Sheet:
    """Polars is leaner, but fails on a whole file for one column of a type it lacks."""
    require("cli", "Reading Parquet", "pyarrow")
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(stream)
        if any(map(frames.is_beyond_polars, file.schema_arrow.types)):
            return frames.read(name, file.read())
        stream.seek(0)
        metadata = (file.schema_arrow.metadata or {}).get(b"pandas")
        return frames.read(name, pl.read_parquet(stream.read()), metadata)
    except (pyarrow.ArrowException, OSError, pl.exceptions.PolarsError) as error:
        raise _damaged(name, "Parquet", error) from error


def _json(name: str, content: bytes, is_list: bool) -> Sheet:
    """Polars is quick, but refuses NaN, and turns a number beside text into ambiguous text."""
    with contextlib.suppress(pl.exceptions.PolarsError):
        read: Any = pl.read_json if is_list else pl.read_ndjson
        frame = read(content, infer_schema_length=None)
        if len(frame) == 1 and all("Struct" in str(own) for own in frame.dtypes):
            raise TableError(f"{name} is {_NO_RECORDS}")
        texts = frame.select(pl.col(pl.String))
        if not any(own.str.contains(r"^-?[0-9]{1,3}\.[0-9]{3}$").any() for own in texts):
            return frames.read(name, frame)
    lines = b",".join(line for line in content.splitlines() if line.strip())
    try:
        return frames.read(name, json.loads(content if is_list else b"[%b]" % lines))
    except (json.JSONDecodeError, UnicodeError, TypeError) as error:
        raise _damaged(name, "JSON", error) from error


def _from_array(name: str, array: NDArray[Any], reading: Reading) -> tuple[Sheet, list[Note]]:
    """Long rows are vectors and short ones ordinary columns, unless a model needs the other."""
    if reading.fitted_vectors or (array.shape[1] >= LONG_VECTOR and not reading.fitted):
        sheet = frames.read(name, pl.DataFrame({ARRAY_COLUMN: array}))
        return dataclasses.replace(sheet, lists=dict.fromkeys(sheet.header, npy.Rows(array))), []
    columns = {f"column {number}": values for number, values in enumerate(array.T, 1)}
    note = Note(
        f"With fewer than {LONG_VECTOR} columns, the array was read as a table, whose columns "
        "are standardised by default. For distances in its own units, pass the `scale` none."
    )
    sheet = frames.read(name, pl.DataFrame(columns, nan_to_null=True))
    return sheet, [] if reading.fitted else [note]
