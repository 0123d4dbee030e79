"""CSV and its kin, read a block at a time so that the text is never all in memory."""

import codecs
import contextlib
import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, cast

import chardet
import polars as pl

from centroidal._progress import Watcher
from centroidal.table import _layout
from centroidal.table._sheet import ROW, Reading, Sheet, TableError

_BLOCK = 1 << 22
_SAMPLE = 1 << 17
_SNIFFED_LINES = 60
_DELIMITERS = [",", ";", "\t", "|"]
# With every encoding on offer, the few letters in a table of numbers are often misjudged.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]


@dataclass
class _Text:
    name: str
    reopen: Callable[[], IO[bytes]]
    encoding: str
    delimiter: str = ","
    is_padded: bool = False
    """Whether spaces come between a delimiter and a quotation mark."""

    @contextlib.contextmanager
    def opened(self) -> Iterator[io.TextIOWrapper]:
        try:
            with io.TextIOWrapper(self.reopen(), self.encoding, newline="") as stream:
                yield stream
        except UnicodeError as error:
            raise TableError(
                f"{self.name} is not text in the encoding {self.encoding} ({error}); name its "
                "`encoding`, or save it as UTF-8, xlsx or Parquet"
            ) from error

    def records(self, lines: Iterable[str], first: int, until: int) -> Iterator[list[str]]:
        """The records that begin within `until` lines. `first` is the number of the first."""
        is_spaced = self.delimiter == " "
        lines = (line.strip() + "\n" for line in lines) if is_spaced else lines
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            skipinitialspace=is_spaced or self.is_padded,
            strict=True,
        )
        for row in itertools.count(first):
            try:
                if reader.line_num >= until or (record := next(reader, None)) is None:
                    return
            except csv.Error as error:
                raise TableError(
                    f"row {row} of {self.name} has a quotation mark that is not closed at the end "
                    f"of its cell ({error}); close or remove it"
                ) from error
            yield record

    def blocks(self, width: int, progress: Watcher) -> Iterator[pl.DataFrame]:
        """Each record as `width` cells, and one more that holds whatever lies beyond those."""
        keys, row = [str(at) for at in range(width + 1)], 1
        with self.opened() as stream:
            raw = cast(IO[bytes], stream.buffer)
            size = raw.seek(0, io.SEEK_END)
            stream.seek(0)
            while text := stream.read(_BLOCK) + stream.readline():
                block = self._parsed(text, keys) if self._is_regular(text) else None
                if block is None:
                    lines = io.StringIO(text, newline="").readlines()
                    records = self.records(itertools.chain(lines, stream), row, len(lines))
                    cells = [_fitted(record, width) for record in records]
                    block = pl.DataFrame(cells, dict.fromkeys(keys, pl.String), orient="row")
                progress("rows", raw.tell() / size)
                yield block.with_row_index(ROW, row)
                row += len(block)

    def _is_regular(self, text: str) -> bool:
        """Whether polars can read it. It is many times quicker than csv, but takes no liberties."""
        if self.delimiter == " " or ("\r" in text and text.count("\r") != text.count("\r\n")):
            return False
        ends = f"{re.escape(self.delimiter)}\\r\\n"
        cell_quotes = f'(?:[^"]++|(?<![^{ends}])"(?:[^"]++|"")*+"(?![^{ends}]))*+'
        return '"' not in text or re.fullmatch(cell_quotes, text) is not None

    def _parsed(self, text: str, keys: list[str]) -> pl.DataFrame | None:
        content = f"{self.delimiter.join(keys)}\n{text}".encode()
        try:
            return pl.read_csv(content, separator=self.delimiter, infer_schema=False)
        except pl.exceptions.ComputeError:
            return None


def read(name: str, reopen: Callable[[], IO[bytes]], reading: Reading) -> Sheet:
    text = _Text(name, reopen, _encoding(reopen, reading))
    with text.opened() as stream:
        lines = stream.readlines(_SAMPLE) + list(itertools.islice(stream, _layout.HEAD_ROWS))
        if sum(line.count("\0") for line in lines) > len(lines):
            raise TableError(
                f"{name} is not text in a known encoding; pass a CSV, xlsx, xls or Parquet file, "
                "or name its `encoding`"
            )
        text.delimiter = _delimiter(lines, reading.delimiter)
        quote_after_space = f'{re.escape(text.delimiter)} +"[^"]*"({re.escape(text.delimiter)}|$)'
        text.is_padded = any(re.search(quote_after_space, line.rstrip()) for line in lines)
        head = list(text.records(itertools.chain(lines, stream), 1, _layout.HEAD_ROWS))
    sheet = _layout.sheet_of(name, head, text.blocks, reading)
    sheet.delimiter, sheet.needs_mark = text.delimiter, text.encoding != "utf-8"
    sheet.encoding = None if text.encoding.startswith("utf") else text.encoding
    if reading.encoding is None and sheet.encoding is not None:
        sheet.note(f"The text was read as {text.encoding}. If it looks wrong, name its `encoding`.")
    return sheet


def _encoding(reopen: Callable[[], IO[bytes]], reading: Reading) -> str:
    if (given := reading.encoding) is not None:
        try:
            "".encode(given)
        except LookupError:
            raise TableError(f"`encoding` {given!r} is unknown; pass one such as gbk") from None
        name = codecs.lookup(given).name
        return "utf-8-sig" if name == "utf-8" else name
    # The sample is the distinct words that are not ASCII; all else only misleads the guess.
    with reopen() as stream:
        while (block := stream.read(_SAMPLE) + stream.readline()) and block.isascii():
            pass
    sample = b" ".join(dict.fromkeys(re.findall(rb"[A-Za-z]{0,20}[\x80-\xff][\x40-\xff]*", block)))
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    name = codecs.lookup(found["encoding"] or "utf-8").name
    return name if name.startswith("utf") else reading.fitted_encoding or name


def _delimiter(lines: list[str], given: str | None) -> str:
    if given is not None:
        given = {"tab": "\t", "space": " ", "\\t": "\t"}.get(given, given)
        if len(given.encode()) != 1 or given in '"\r\n' or given.isdigit():
            raise TableError(f"`delimiter` is {given!r}; pass one ASCII sign, 'tab' or 'space'")
        return given
    lines = [line for line in lines if line.strip()][:_SNIFFED_LINES]
    sample = "".join(lines).replace("\0", "")
    present = [sign for sign in _DELIMITERS if sign in sample]
    if len(present) == 1 and all(present[0] in line for line in lines):
        return present[0]
    if not present and _is_spaced(lines):
        return " "
    # Its import takes a fifth of a second, which a plain file is spared.
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=_DELIMITERS)
    found = dialect.delimiter if dialect is not None else ""
    # A single column has no delimiter, and any comma in it belongs to its cell.
    return found or "\t"


def _is_spaced(lines: list[str]) -> bool:
    """Whether every line has the same number of words, several, with a number among them."""
    counts = {len(line.split()) for line in lines}
    has_numbers = all(re.search(r"(^|\s)[-+]?\.?[0-9]", line) for line in lines[1:])
    return len(counts) == 1 and counts.pop() > 1 and has_numbers


def _fitted(record: list[str], width: int) -> list[str | None]:
    cells = record[:width] + [""] * (width - len(record)) + ["".join(record[width:])]
    return [cell or None for cell in cells]
