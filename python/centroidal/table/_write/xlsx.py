"""Writing a workbook in which text stays text."""

import contextlib
import datetime
import functools
import io
import itertools
import math
import re
import tempfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import IO, Any, NamedTuple

import polars as pl
import xlsxwriter
from python_calamine import CellError

from centroidal.table._messages import TableError
from centroidal.table._read.sheet import ROW, Sheet
from centroidal.table._segment.profile import Trait

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767
_MOST_DIGITS = 15
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")
_EPOCH, _DAY = datetime.datetime(1899, 12, 31), datetime.timedelta(days=1)
_MOMENTS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class Overview(NamedTuple):
    """The table of clusters by columns."""

    titles: list[str]
    sizes: list[int]
    by_column: list[list[Trait]]


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self).removesuffix(".0")


def write(
    stream: IO[bytes],
    sheet: Sheet,
    header: dict[str, str],
    batches: Iterator[pl.DataFrame],
    rows: int,
    overview: Overview | None,
    profiles: list[list[Any]] | None,
) -> None:
    if max(rows, len(profiles or ())) > _MOST_ROWS or len(header) > _MOST_COLUMNS:
        raise TableError(
            f"a workbook holds at most {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns; "
            "write a .csv or .parquet file"
        )
    with _workbook(stream) as book:
        page, keys = _page(book, None, header.values()), list(header)
        style = functools.cache(lambda pattern: book.add_format({"num_format": pattern}))
        for row, cells in enumerate(_rows(sheet, batches), 1):
            for column, cell in enumerate(cells):
                if cell is None or cell == "":
                    continue
                if isinstance(cell, bool):
                    page.write_boolean(row, column, cell)
                elif (days := _serial(cell)) is not None:
                    page.write_number(row, column, days, style(_MOMENTS[type(cell)]))
                elif (pattern := _number_format(cell, sheet, keys[column])) is not None:
                    page.write_number(row, column, _Exact(cell), style(pattern))
                elif page.write_string(
                    row, column, cell.value if isinstance(cell, CellError) else str(cell)
                ):
                    raise TableError(
                        f"a cell in row {row} has over {_MOST_CHARACTERS:,} characters, more than "
                        "a workbook holds; write a .csv or .parquet file"
                    )
        if overview is not None and len(overview.sizes) <= _MOST_COLUMNS - 3:
            _write_overview(book, overview)
        if profiles is not None:
            page = _page(book, "Profiles", profiles[0])
            for row, cells in enumerate(profiles[1:], 1):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str):
                        page.write_string(row, column, cell)
                    elif cell is not None:
                        page.write_number(row, column, cell)


def _write_overview(book: Any, overview: Overview) -> None:
    """A row for each column's medians, and one for the shares of its sum."""
    page = _page(book, "Clusters", ["Column", "Statistic", "All rows", *overview.titles])
    page.set_column(0, 0, 28)
    page.set_column(1, 2 + len(overview.titles), 18)
    page.freeze_panes(1, 3)
    total, rows = sum(overview.sizes), itertools.count(1)

    @functools.cache
    def style(pattern: str, colour: str | None) -> Any:
        return book.add_format(
            {"num_format": pattern, "align": "right"} | ({"bg_color": colour} if colour else {})
        )

    def line(title: str, what: str, cells: list[Any], pattern: str, colours: Any = ()) -> None:
        page.write_string(row := next(rows), 0, title[:_MOST_CHARACTERS])
        page.write_string(row, 1, what)
        for column, (cell, colour) in enumerate(itertools.zip_longest(cells, [None, *colours]), 2):
            if cell is not None:
                write = page.write_string if isinstance(cell, str) else page.write_number
                write(row, column, cell, style(pattern, colour))

    line("Rows", "count", [total, *overview.sizes], "#,##0")
    line("Rows", "share", [size / total for size in (total, *overview.sizes)], "0%")
    for traits in overview.by_column:
        first, colours = traits[0], [trait.shade for trait in traits]
        if first.category is not None:
            shown = [
                " (all rows ".join(own.shown()) + ")" if own.says_something else None
                for own in traits
            ]
            line(first.column, "most in excess", [None, *shown], "@", colours)
            continue
        # Version 0.1 saved only means.
        what, cells = "mean", [first.overall, *(own.value for own in traits)]
        if first.overall_median is not None:
            what, cells = "median", [first.overall_median, *(own.median for own in traits)]
        pattern = (
            "#,##0.00" if first.spread >= 1 and any(own and own % 1 for own in cells) else "General"
        )
        line(first.column, what + f", in {first.unit}" * bool(first.unit), cells, pattern, colours)
        if first.share_of_sum is not None:
            line(first.column, "share of the sum", [1, *(own.share_of_sum for own in traits)], "0%")


def _page(book: Any, name: str | None, titles: Iterable[str]) -> Any:
    page, bold = book.add_worksheet(name), book.add_format({"bold": True})
    page.freeze_panes(1, 0)
    for column, title in enumerate(titles):
        page.set_column(column, column, min(40, max(12, len(title) + 2)))
        page.write_string(0, column, title, bold)
    return page


@contextlib.contextmanager
def _workbook(stream: IO[bytes]) -> Iterator[Any]:
    """XlsxWriter leaves its temporary files behind if it fails, and wraps the cause."""
    # Windows cannot remove a file that a failure has left open, which must not hide that failure.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = {"constant_memory": True, "tmpdir": folder}
        book = xlsxwriter.Workbook(content := io.BytesIO(), options)
        try:
            yield book
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for page in book.worksheets():
                with contextlib.suppress(OSError):
                    page.row_data_fh.close()
    stream.write(content.getbuffer())


def _serial(cell: Any) -> float | None:
    """A date, time or duration in a workbook's days. It has neither zones nor years before 1900."""
    if type(cell) not in _MOMENTS or getattr(cell, "tzinfo", None) is not None:
        return None
    if isinstance(cell, datetime.timedelta):
        return cell / _DAY
    if isinstance(cell, datetime.time):
        return (datetime.datetime.combine(_EPOCH, cell) - _EPOCH) / _DAY
    days: float = (cell - (_EPOCH if isinstance(cell, datetime.datetime) else _EPOCH.date())) / _DAY
    # Workbooks count a 29 February 1900, which never was.
    return None if days < 1 else days + (days >= 60)


def _rows(sheet: Sheet, batches: Iterator[pl.DataFrame]) -> Iterator[list[Any]]:
    """From a workbook come its own values, so that numbers and dates stay what they were."""
    for batch in batches:
        for number, *cells in batch.select(ROW, pl.exclude(ROW)).iter_rows():
            if sheet.cells is not None:
                cells[: len(sheet.header)] = [
                    sheet.cells[number - 1][int(key)] for key in sheet.header
                ]
            yield cells


def _number_format(cell: object, sheet: Sheet, key: str) -> str | None:
    """For a number, or for delimited text that a number in this format shows just as it was."""
    if isinstance(cell, float):
        return "General" if math.isfinite(cell) else None
    is_untyped = isinstance(cell, str) and sheet.delimiter and key in sheet.header
    if not isinstance(cell, int | Decimal) and not is_untyped:
        return None
    found = _NUMBER.fullmatch(text := f"{cell:f}" if isinstance(cell, Decimal) else str(cell))
    if (
        found is None
        or len(text.replace(".", "").strip("-0") if "." in text else text.lstrip("-"))
        > _MOST_DIGITS
    ):
        return None
    decimals = len(found[1] or "")
    # Unless the column is plain, 1.234 may be over a thousand.
    if decimals == 3 and isinstance(cell, str) and key not in sheet.plain:
        return None
    return "0." + "0" * decimals if decimals else "0"
