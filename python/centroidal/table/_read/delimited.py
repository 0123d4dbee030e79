"""CSV and its kin, read a block at a time so that the text is never all in memory."""

import codecs
import contextlib
import functools
import io
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, cast

import chardetng_py
import clevercsv
import polars as pl
import webencodings

from centroidal._common.progress import Watcher
from centroidal.table._read import layout
from centroidal.table._sheet import ROW, Reading, Sheet, TableError, ignore_progress, quoted

# A block has this many characters, and this many lines more, so that a wide table has few.
_BLOCK, _BLOCK_LINES = 1 << 22, 500
_SNIFFED, _SNIFFED_LINES, _SNIFFED_WIDTH = 1 << 17, 60, 2000
_QUOTED = '"(?:[^"]++|"")*+"'
_RECORD = re.compile(f'(?:[^"\\n]++|{_QUOTED})*+\\n')
_DECIMAL_COMMA = re.compile(r"(?<![^\s;|])[-+]?[0-9.]+,[0-9]+(?:[eE][-+]?[0-9]+)?(?![^\s;|])")


@dataclass
class _Text:
    name: str
    reopen: Callable[[], IO[bytes]]
    encoding: str
    delimiter: str = ","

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

    def head(self) -> list[list[str]]:
        """The first records, each with as many cells as it has."""
        records: list[str] = []
        for text in self._texts(records.__len__):
            found = itertools.islice(_RECORD.finditer(text), layout.HEAD_ROWS - len(records))
            records += (match[0] for match in found)
            if len(records) == layout.HEAD_ROWS:
                break
        counts = list(map(self._count, records))
        rows = self._parsed("".join(records), max(counts, default=1) + 1).rows()
        return [[cell or "" for cell in row[:n]] for row, n in zip(rows, counts, strict=True)]

    def blocks(self, width: int, progress: Watcher) -> Iterator[pl.DataFrame]:
        """Each record as `width` cells, and one more that holds whatever lies beyond those."""
        lengths: list[int] = []
        for text in self._texts(functools.partial(sum, lengths), progress):
            try:
                block = self._parsed(text, width + 1)
            except pl.exceptions.ComputeError:
                block = self._parsed(text, max(map(self._count, _RECORD.findall(text))))
                beyond = pl.concat_str(block.columns[width:], ignore_nulls=True)
                block = block.select(*block.columns[:width], beyond)
            if len(block):
                yield block.with_row_index(ROW, sum(lengths) + 1)
            lengths.append(len(block))

    def _parsed(self, text: str, width: int) -> pl.DataFrame:
        content = f"{self.delimiter.join(map(str, range(width)))}\n{text}".encode()
        return pl.read_csv(content, separator=self.delimiter, infer_schema=False)

    def _count(self, record: str) -> int:
        return re.sub(_QUOTED, "", record).count(self.delimiter) + 1

    def _texts(
        self, rows_read: Callable[[], int], progress: Watcher = ignore_progress
    ) -> Iterator[str]:
        """Whole records, in the strict form that the parser needs."""
        with self.opened() as stream:
            raw = cast(IO[bytes], stream.buffer)
            size = raw.seek(0, io.SEEK_END)
            stream.seek(0)
            while text := stream.read(_BLOCK) + "".join(itertools.islice(stream, _BLOCK_LINES)):
                whole, rest = self._strict(text.removeprefix("\ufeff"))
                # The block may end within a quoted cell.
                while rest and not re.match(_QUOTED, rest) and (more := stream.read(len(rest))):
                    added, rest = self._strict(rest + more + stream.readline())
                    whole += added
                progress("rows", raw.tell() / size)
                if rest:
                    yield "".join(_RECORD.findall(whole))
                    raise TableError(
                        f"row {rows_read() + 1} of {self.name} has a quotation mark that is not "
                        "closed at the end of its cell; close or remove it"
                    )
                yield whole if whole.endswith("\n") else whole + "\n"

    def _strict(self, text: str) -> tuple[str, str]:
        """The text up to any cell whose quotation mark is not closed, and the rest.

        People pad cells, write 5" for inches, and end lines as old Macs did.
        """
        if self.delimiter == " ":
            text = re.sub(rf"({_QUOTED}(?!\S))|(?<![^\r\n]) +| +(?![^\r\n])| (?= )", r"\1", text)
        ends = f"{re.escape(self.delimiter)}\\r\\n"
        start, end = f"(?<![^{ends}])", f"(?![^{ends}])"
        is_quoted_well = '"' not in text or re.fullmatch(
            f'(?:[^"]++|{start}{_QUOTED}{end})*+', text
        )
        if is_quoted_well and ("\r" not in text or text.count("\r") == text.count("\r\n")):
            return text, ""
        pieces, done = [], 0
        quotes = f'{start}(?: *+({_QUOTED}) *?{end}|([^{ends}"]++"[^{ends}]*+)|("))|\\r\\n?'
        for match in re.finditer(quotes, text):
            cell, inches, unclosed = match.groups()
            pieces.append(text[done : match.start()])
            if unclosed:
                return "".join(pieces), text[match.start() :]
            pieces.append('"{}"'.format(inches.replace('"', '""')) if inches else cell or "\n")
            done = match.end()
        return "".join(pieces) + text[done:], ""


def read(name: str, reopen: Callable[[], IO[bytes]], reading: Reading) -> Sheet:
    encoding, has_mark = _encoding(reopen, reading)
    text = _Text(name, reopen, encoding)
    with text.opened() as stream:
        lines = stream.readlines(_SNIFFED) + list(itertools.islice(stream, 2))
    if sum(line.count("\0") for line in lines) > len(lines):
        raise TableError(
            f"{name} is not text in a known encoding; pass a CSV, xlsx, xls or Parquet file, "
            "or name its `encoding`"
        )
    text.delimiter = _delimiter(lines, reading.delimiter)
    sheet = layout.sheet_of(name, head := text.head(), text.blocks, reading)
    sheet.delimiter, sheet.needs_mark = text.delimiter, has_mark or encoding != "utf-8"
    sheet.encoding = None if encoding.startswith("utf") else encoding
    if reading.encoding is None and sheet.encoding is not None:
        cells = itertools.chain(sheet.names.values(), *head)
        shown = list(dict.fromkeys(cell for cell in cells if not cell.isascii()))
        sheet.note(
            f"The text was read as {encoding}, as in {quoted(shown or [sheet.names['0']], 6)}. "
            "If that looks wrong, name its `encoding`."
        )
    if (
        reading.delimiter is None
        and text.delimiter not in ",;"
        and _DECIMAL_COMMA.search(lines[-1])
    ):
        sheet.note("Commas were taken as part of the numbers. If not, name the `delimiter`.")
    return sheet


def _encoding(reopen: Callable[[], IO[bytes]], reading: Reading) -> tuple[str, bool]:
    """Python's name for it, and whether the text begins with a byte-order mark."""
    if (given := reading.encoding) is not None:
        try:
            "".encode(given)
        except LookupError:
            raise TableError(f"`encoding` {given!r} is unknown; pass one such as gbk") from None
        return codecs.lookup(given).name, True
    with reopen() as stream:
        # All candidates agree on ASCII.
        while (block := stream.read(_SNIFFED) + stream.readline()) and block.isascii():
            pass
    guess = chardetng_py.detect(block, allow_utf8=True)
    found = webencodings.decode(block, webencodings.Encoding(guess, _codec(guess)))[1]
    name = found.codec_info.name
    is_unicode = name.startswith("utf")
    return name if is_unicode else reading.fitted_encoding or name, block.startswith(
        codecs.BOM_UTF8
    )


def _codec(label: str) -> codecs.CodecInfo:
    """On the web, as in Windows, a name such as EUC-KR stands for more than it does in Python."""
    known = webencodings.lookup(label)
    return codecs.lookup(label if known is None else known.codec_info.name)


def _delimiter(lines: list[str], given: str | None) -> str:
    if given is not None:
        given = {"tab": "\t", "space": " ", "\\t": "\t"}.get(given, given)
        if len(given.encode()) != 1 or given in '"\r\n' or given.isdigit():
            raise TableError(f"`delimiter` is {given!r}; pass one ASCII sign, 'tab' or 'space'")
        return given
    lines = [
        line for line in lines[: layout.HEAD_ROWS] if line.strip() and not line.startswith("# ")
    ]
    lines = [
        re.sub("[ \0]+", " ", line[:_SNIFFED_WIDTH]).strip(" \r\n\ufeff") for line in lines or [""]
    ]
    unquoted = [re.sub(_QUOTED, '""', line) for line in lines]
    signs = [sign for sign in ";\t|" if any(sign in line for line in unquoted)]
    # Commas that only ever stand within numbers are decimal marks, unless nothing else is there.
    has_other_commas = any("," in _DECIMAL_COMMA.sub("", line) for line in unquoted)
    signs += [","] * bool(has_other_commas or _DECIMAL_COMMA.fullmatch(lines[0]))
    # The header has the delimiter too, unlike a sign within a list of tags.
    throughout = [sign for sign in signs or " " if all(sign in line for line in unquoted)]
    # Titles may outnumber the rows.
    sample = "\n".join(lines[len(lines) // 2 :] if len(lines) > _SNIFFED_LINES else lines)
    dialect = clevercsv.Detector().detect(sample, delimiters=throughout or signs or "\t")
    # A single column has no delimiter, and any comma in it belongs to its cell.
    return (dialect and dialect.delimiter) or [*throughout, "\t"][0]
