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
import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import clevercsv
import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.progress import Watcher
from centroidal.table._messages import Note, TableError
from centroidal.table._read import encodings, layout
from centroidal.table._read.body import COUNT
from centroidal.table._read.sheet import ROW, Reading, Sheet

# A block has this many characters, and this many lines more, so that a wide table has few.
_BLOCK, _BLOCK_LINES = 1 << 22, 500
_SNIFFED, _SNIFFED_LINES, _SNIFFED_WIDTH = 1 << 17, 60, 2000
_LONGEST_CELL = 2**31 - 1
_PADDINGS = "  ", "\n ", " \n", " \r"
_CONTROL = re.compile(r"[\x00\x02-\x08\x0e-\x19]")
_DECIMAL_COMMA = re.compile(r"(?<![^\s;|])[-+]?[0-9.]+,[0-9]+(?:[eE][-+]?[0-9]+)?(?![^\s;|])")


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
        cell, edge = pl.all(), f"[\\x{ord(self.delimiter):02x}\r\n]"
        lines = cell.str.count_matches("\n")
        has_rows = cell.str.count_matches(self.delimiter, literal=True) == lines * (block.width - 1)
        is_ditto = has_rows & (lines > 0) & cell.str.contains(f"(?s)^{edge}.*{edge}$")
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
    text = _Text(name, reopen, encoding, *_dialect(lines, reading.delimiter))
    sheet, notes = layout.sheet_of(name, text.head(), text.blocks, reading)
    is_doubtful = reading.delimiter is None and text.delimiter not in ",;"
    if is_doubtful and _DECIMAL_COMMA.search(lines[-1]):
        notes.append(
            Note("Commas were taken as part of the numbers. If not, name the `delimiter`.")
        )
    return dataclasses.replace(
        sheet,
        delimiter=text.delimiter,
        needs_mark=has_mark or reading.encoding is not None or encoding != "utf-8",
        encoding=None if encodings.is_unicode(encoding) else encoding,
    ), told + notes


def _dialect(lines: list[str], given: str | None) -> tuple[str, str, str | None]:
    """The delimiter, the quotation mark and any escape sign."""
    if given is not None:
        given = {"tab": "\t", "space": " ", "\\t": "\t"}.get(given, given)
        if len(given.encode()) != 1 or given in '"\r\n' or given.isdigit():
            raise TableError(f"`delimiter` is {given!r}; pass one ASCII sign, 'tab' or 'space'")
    lines = [
        re.sub("[ \0]+", " ", line[:_SNIFFED_WIDTH]).strip(" \r\n\ufeff")
        for line in lines[: layout.HEAD_ROWS]
        if line.strip() and not line.startswith("# ")
    ]
    # Titles may outnumber the rows.
    sample = "\n".join(lines[len(lines) // 2 :] if len(lines) > _SNIFFED_LINES else lines)
    signs = [given] if given else _possible_delimiters(lines or [""])
    found = clevercsv.Detector().detect(sample, delimiters=signs)
    # A single column has no delimiter, and any comma in it belongs to its cell.
    delimiter = given or (found and found.delimiter) or "\t"
    quote = "'" if found and found.quotechar == "'" != delimiter else '"'
    escape = "\\" if found and found.escapechar == "\\" != delimiter else None
    # An apostrophe or a backslash is text, unless the table makes more sense otherwise.
    standard, other = (_widths(sample, delimiter, *own) for own in (('"', None), (quote, escape)))
    is_quoted = other == standard < math.inf and lines[0].startswith(quote) if lines else False
    is_better = other < standard or (is_quoted and not escape)
    return (delimiter, quote, escape) if is_better else (delimiter, '"', None)


def _widths(sample: str, delimiter: str, quote: str, escape: str | None) -> float:
    """How many different widths its rows have, or infinity if it is not in this dialect."""
    dialect: dict[str, Any] = {"delimiter": delimiter, "quotechar": quote, "escapechar": escape}
    try:
        return len(set(map(len, csv.reader(sample.split("\n"), strict=True, **dialect))))
    except csv.Error:
        return math.inf


def _possible_delimiters(lines: list[str]) -> list[str]:
    """The detector knows nothing of decimal commas, or of a single column of several words."""
    unquoted = [re.sub('"[^"]*"', '""', line) for line in lines]
    signs = [sign for sign in ";\t|" if any(sign in line for line in unquoted)]
    # Commas that only ever stand within numbers are decimal marks, unless nothing else is there.
    has_other_commas = any("," in _DECIMAL_COMMA.sub("", line) for line in unquoted)
    signs += [","] * bool(has_other_commas or _DECIMAL_COMMA.fullmatch(lines[0]))
    # The header has the delimiter too, unlike a sign within a list of tags.
    throughout = [sign for sign in signs or " " if all(sign in line for line in unquoted)]
    return throughout or signs or ["\t"]
