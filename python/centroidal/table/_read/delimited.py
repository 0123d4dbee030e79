"""CSV and its kin, read a block at a time so that the text is never all in memory.

Polars parses a block that is in the standard form. Python's slower reader takes the others, as it
knows what people write: padded cells, 5" for inches, escapes, and the line ends of old Macs.
"""

import codecs
import contextlib
import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.progress import Watcher
from centroidal.table._messages import Note, TableError
from centroidal.table._read import dialects, encodings, layout
from centroidal.table._read.body import COUNT
from centroidal.table._read.sheet import ROW, Reading, Sheet

# A block has this many characters, and this many lines more, so that a wide table has few.
_BLOCK, _BLOCK_LINES = 1 << 22, 500
_SNIFFED = 1 << 17
_LONGEST_CELL = 2**31 - 1
_PADDINGS = "  ", "\n ", " \n", " \r"
_CONTROL = re.compile(r"[\x00\x02-\x08\x0e-\x19]")


@dataclasses.dataclass(frozen=True)
class _Text:
    name: str
    reopen: Callable[[], IO[bytes]]
    encoding: str
    delimiter: str = ","
    quote: str = '"'
    escape: str | None = None

    @contextlib.contextmanager
    def opened(self) -> Iterator[tuple[IO[bytes], IO[str]]]:
        try:
            with self.reopen() as raw, encodings.opened(raw, self.encoding) as stream:
                yield raw, stream
        except UnicodeError as error:
            raise TableError(
                f"{self.name} is not text in the encoding {self.encoding} ({error}); name its "
                "`encoding`, or save it as UTF-8, xlsx or Parquet"
            ) from error

    def head(self) -> list[list[str]]:
        """The first records, each with as many cells as it has."""
        records: list[list[str]] = []
        with self.opened() as (_, stream):
            while text := "".join(itertools.islice(stream, layout.HEAD_ROWS - len(records))):
                records += self._records(text.removeprefix("\ufeff"), stream, len(records))
        return records

    def blocks(self, width: int, progress: Watcher) -> Iterator[pl.DataFrame]:
        rows = 0
        with self.opened() as (raw, stream):
            size, _ = raw.seek(0, io.SEEK_END), raw.seek(0)
            while text := stream.read(_BLOCK) + "".join(itertools.islice(stream, _BLOCK_LINES)):
                text = text.removeprefix("\ufeff")
                if not self._is_standard(text):
                    text = self._written(self._records(text, stream, rows))
                block = self._parsed((text if text.endswith("\n") else text + "\n").encode(), width)
                if self.quote in text and len(block) < text.count("\n"):
                    self._check_dittos(block[:, :width], rows)
                progress("rows", raw.tell() / size)
                yield block.with_row_index(ROW, rows + 1)
                rows += len(block)

    def _is_standard(self, text: str) -> bool:
        if self.delimiter == " " and any(map(f"\n{text}\n".__contains__, _PADDINGS)):
            return False
        if (self.escape and self.escape in text) or (
            "\r" in text and text.count("\r") != text.count("\r\n")
        ):
            return False
        quote, inner = self.quote, f"[^{re.escape(self.delimiter)}\\r\\n]"
        cell = f"(?<!{inner})(?:{quote}[^{quote}]*+{quote})++(?!{inner})"
        return quote not in text or bool(re.fullmatch(f"(?:[^{quote}]++|{cell})*+", text))

    def _records(self, text: str, rest: IO[str], rows: int) -> Iterator[list[str]]:
        """Those that begin in the text, which has `rows` before it. The last may end in `rest`."""
        lines, start = io.StringIO(text, newline="").readlines(), 0
        is_spaced = self.delimiter == " "
        is_padded = re.search(f"(?m)(^|{re.escape(self.delimiter)}) +{self.quote}", text)
        padding = re.compile(f"{self.quote} +(?![^{re.escape(self.delimiter)}\\r\\n])")
        dialect: dict[str, Any] = {"delimiter": self.delimiter, "quotechar": self.quote}
        dialect |= {"escapechar": self.escape, "skipinitialspace": is_spaced or bool(is_padded)}

        def all_lines() -> Iterator[str]:
            yield from lines
            for line in rest:
                lines.append(line)
                yield line

        csv.field_size_limit(_LONGEST_CELL)
        reader = csv.reader(map(self._escaped, all_lines()), **dialect)
        for row, record in enumerate(reader, rows + 1):
            # This reader drops a stray quotation mark, and the rows up to the next with it.
            try:
                if self.quote in (own := "".join(lines[start : reader.line_num])):
                    unpadded = padding.sub(self.quote, self._escaped(own))
                    next(csv.reader([unpadded], strict=True, **dialect))
            except csv.Error:
                raise self._unclosed(row) from None
            yield record[:-1] if is_spaced and record[-1:] == [""] else record
            if (start := reader.line_num) == len(lines):
                return

    def _escaped(self, text: str) -> str:
        """The reader would drop a backslash that escapes nothing, as in a path."""
        if self.escape is None:
            return text
        return re.sub(rf"(\\[\\{self.quote}])|\\", lambda found: found[1] or "\\\\", text)

    def _written(self, records: Iterable[list[str]]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter, quotechar=self.quote).writerows(records)
        return text.getvalue()

    def _parsed(self, text: bytes, width: int) -> pl.DataFrame:
        """Text in the standard form as one of `Blocks`."""

        def cells(count: int) -> pl.DataFrame:
            content = self.delimiter.join(map(str, range(count))).encode() + b"\n" + text
            return pl.read_csv(
                content, separator=self.delimiter, quote_char=self.quote, infer_schema=False
            )

        try:
            block = cells(width + 1)
        except pl.exceptions.ComputeError:
            block = cells(max(width + 1, *self._counts(text)))
            beyond = pl.concat_str(block.columns[width:], ignore_nulls=True)
            block = block.select(*block.columns[:width], beyond)
        # Polars fills up a short row without a word.
        counts = pl.Series(self._counts(text)) if block[str(width - 1)].has_nulls() else None
        return block.with_columns(pl.lit(counts).cast(pl.UInt32).alias(COUNT))

    def _check_dittos(self, block: pl.DataFrame, rows: int) -> None:
        """Two cells that are lone quotation marks make one cell of the whole rows between them."""
        cell, sign = pl.all(), f"\\x{ord(self.delimiter):02x}"
        has_row = cell.str.count_matches(self.delimiter, literal=True) >= block.width - 1
        is_ditto = has_row & cell.str.contains(rf"(?s)^ *{sign}.*\n|^ *\r?\n.*{sign} *$")
        if len(found := block.select(pl.any_horizontal(is_ditto)).to_series().arg_true()):
            raise self._unclosed(rows + found[0] + 1)

    def _unclosed(self, row: int) -> TableError:
        return TableError(
            f"row {row} of {self.name} has a quotation mark that is not closed at the end of its "
            "cell; close or remove it"
        )

    def _counts(self, text: bytes) -> NDArray[np.intp]:
        """The number of cells in each record."""
        others = bytes(set(range(256)) - set(f"{self.delimiter}{self.quote}\n".encode()))
        signs = np.frombuffer(text.translate(None, others), np.uint8)
        is_quote = signs == ord(self.quote)
        outside = signs[~(np.logical_xor.accumulate(is_quote) | is_quote)]
        return np.diff(np.flatnonzero(outside == ord("\n")), prepend=-1)


def read(name: str, reopen: Callable[[], IO[bytes]], reading: Reading) -> tuple[Sheet, list[Note]]:
    with reopen() as raw:
        has_mark, _ = raw.read(3) == codecs.BOM_UTF8, raw.seek(0)
        encoding, told = reading.encoding, list[Note]()
        if encoding is None:
            encoding, told = encodings.guess(name, raw, reading.fitted_encoding)
    text = _Text(name, reopen, encoding := encodings.checked(encoding))
    with text.opened() as (_, stream):
        lines = stream.readlines(_SNIFFED) + list(itertools.islice(stream, 2))
    if len(_CONTROL.findall("".join(lines))) > len(lines):
        raise TableError(
            f"{name} is not text in a known encoding; pass a CSV, xlsx, xls or Parquet file, "
            "or name its `encoding`"
        )
    text = _Text(name, reopen, encoding, *dialects.guess(lines, reading.delimiter))
    sheet, notes = layout.sheet_of(name, text.head(), text.blocks, reading)
    is_doubtful = reading.delimiter is None and text.delimiter not in ",;"
    if is_doubtful and dialects.DECIMAL_COMMA.search(lines[-1]):
        notes.append(
            Note("Commas were taken as part of the numbers. If not, name the `delimiter`.")
        )
    return dataclasses.replace(
        sheet,
        delimiter=text.delimiter,
        needs_mark=has_mark or reading.encoding is not None or encoding != "utf-8",
        encoding=None if encodings.is_unicode(encoding) else encoding,
    ), told + notes
