"""Spreadsheets: xlsx, xls and ods."""

import contextlib
import dataclasses
import datetime
import functools
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from centroidal._common.progress import Watcher
from centroidal.table._messages import Note, TableError, quoted
from centroidal.table._read import layout
from centroidal.table._read.body import COUNT
from centroidal.table._read.sheet import ROW, Reading, Sheet, fractions_among

MAX_BYTES = 2**31
OTHER_SHEETS = "other sheets"
"""The topic of the note that names the sheets which were not read."""


def read(name: str, stream: IO[bytes], reading: Reading) -> tuple[Sheet, list[Note]]:
    with _as_workbook(name):
        _check_size(name, stream)
        book = CalamineWorkbook.from_filelike(stream)
    return _read_sheet(name, book, reading)


@contextlib.contextmanager
def _as_workbook(name: str) -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TableError(
            f"{name} is a zip archive or an Office file, but cannot be read as a workbook "
            f"({error}); unpack it, or save it again as xlsx or CSV, without a password"
        ) from error


def _read_sheet(name: str, book: CalamineWorkbook, reading: Reading) -> tuple[Sheet, list[Note]]:
    with _as_workbook(name):
        title, others = _choose(name, book, reading.sheet)
        found = book.get_sheet_by_name(title, load_merged_cells=False)
        cells: list[Any] = found.to_python(skip_empty_area=False, preserve_errors=True)
    texts = [list(map(_text, row)) for row in cells]

    def blocks(width: int, _progress: Watcher) -> Iterator[pl.DataFrame]:
        schema = dict.fromkeys(map(str, range(width)), pl.String)
        frame = pl.DataFrame(texts, schema, orient="row").select(pl.all().replace("", None))
        added = {str(width): pl.lit(None, pl.String), COUNT: pl.lit(None, pl.UInt32)}
        yield frame.with_columns(**added).with_row_index(ROW, 1)

    sheet, notes = layout.sheet_of(name, texts[: layout.HEAD_ROWS], blocks, reading)
    if others:
        text = f"Sheet {title!r} was read, and not {quoted(others)}. Name another as `sheet`."
        notes.append(Note(text, OTHER_SHEETS))
    fractions = {key: fractions_among(row[int(key)] for row in cells) for key in sheet.header}

    def sibling(title: str, reading: Reading) -> tuple[Sheet, list[Note]]:
        return _read_sheet(f"{name}, sheet {title!r}", book, reading._replace(sheet=title))

    return dataclasses.replace(
        sheet,
        siblings={title: functools.partial(sibling, title) for title in book.sheet_names},
        cells=cells,
        needs_mark=not all("".join(row).isascii() for row in texts),
        fractions={key: own for key, own in fractions.items() if own},
    ), notes


def _check_size(name: str, stream: IO[bytes]) -> None:
    if stream.read(2) == b"PK":
        with zipfile.ZipFile(stream) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES:
            raise TableError(
                f"{name} would unpack to {size:,} bytes, beyond the limit of {MAX_BYTES:,}; "
                "save it as CSV or Parquet"
            )
    stream.seek(0)


def _choose(name: str, book: CalamineWorkbook, given: str | int | None) -> tuple[str, list[str]]:
    """The sheet to read, and those passed over that are not empty."""
    titles = book.sheet_names
    if given is not None:
        by_number = {str(number): title for number, title in enumerate(titles, 1)}
        if (title := str(given) if given in titles else by_number.get(str(given))) is None:
            raise TableError(
                f"{name} has no sheet {given!r}; as `sheet`, name one of {quoted(titles)}"
            )
        return title, []
    if len(titles) == 1:
        return titles[0], []
    sizes, has_numbers = {}, {}
    for about in book.sheets_metadata:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        is_shown = sheet.height and about.visible == SheetVisibleEnum.Visible
        rows = sheet.iter_rows() if is_shown else ()
        sizes[about.name] = sum(len(row) - row.count("") for row in rows)
        first = sheet.to_python(nrows=layout.HEAD_ROWS) if is_shown else []
        has_numbers[about.name] = any(type(cell) in (int, float) for row in first for cell in row)
    # A cover is much smaller than the data. A page of notes need not be, but has no numbers.
    most = max(sizes.values())
    title = next(own for own in sizes if sizes[own] * (4 if has_numbers[own] else 1) >= most)
    return title, [other for other, size in sizes.items() if size and other != title]


def _text(cell: object) -> str:
    """As a CSV would hold it."""
    match cell:
        case bool():
            return str(cell).upper()
        case float() if cell.is_integer() and abs(cell) < 1e16:
            return str(int(cell))
        case CellError():
            return cell.value
        case datetime.datetime():
            return cell.isoformat(" ")
        case _:
            return str(cell)
