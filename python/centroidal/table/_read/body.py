"""The rows below a header, without empty ones, and up to any footer or second table."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from centroidal._common.progress import Watcher
from centroidal.table._read.grid import JUDGED_COLUMNS, Grid
from centroidal.table._read.head import Head
from centroidal.table._sheet import ROW, Sheet, TableError, quoted

Blocks: TypeAlias = Callable[[int, Watcher], Iterator[pl.DataFrame]]
"""All rows at a given width, with one more cell for whatever lies beyond."""

_FOOTER_ROWS, _CONTEXT = 100, 30
_REMARK = re.compile(
    r"[#*]+\s|©|```|[-=_]{3}|\(?\d+ rows\b|end of (report|file|data|table)|page \d"
    r"|(rows|records) exported"
    r"|(data )?(sources?|notes?|quelle|exported|generated|created|printed|注|数据来源|来源)"
    r"\s*([:\uff1a]|(by|on|at)\b)",
    re.IGNORECASE,
)
# A sentence is this many times as long as its column's longest value, and has this many characters.
_SENTENCE = 2, 40


@dataclass
class Body:
    sheet: Sheet
    blocks: Blocks
    first_row: int
    last_row: int | None
    """If the user named it, there is no end to find."""
    head: Head
    headers: list[list[str]]
    """The rows of titles, which joined files repeat."""

    def __post_init__(self) -> None:
        self._width = len(self.sheet.header)
        self._numeric = np.flatnonzero(self.head.is_numeric[: self._width])

    def batches(self, progress: Watcher) -> Iterator[pl.DataFrame]:
        # The last rows are held back, as they may be a footer.
        held = None
        for block in self.blocks(self._width, progress):
            block = self._without_filler(block[max(0, self.first_row - block[ROW][0]) :])
            block = block if held is None else pl.concat([held, block])
            end = self._end_of_table(block)
            if end > _FOOTER_ROWS:
                yield self._checked(block[: end - _FOOTER_ROWS])
            held = block[max(0, end - _FOOTER_ROWS) : end]
            if end < len(block):
                break
        if held is not None and not (held := self._without_footer(held)).is_empty():
            yield self._checked(held)

    def _without_filler(self, block: pl.DataFrame) -> pl.DataFrame:
        """Drops empty rows, and repeats of the header."""

        def cells(column: pl.Series) -> pl.Series:
            return column.fill_null("").str.strip_chars(" \t\ufeff\x1a")

        first, is_kept = cells(block["0"]), np.ones(len(block), bool)
        for titles in ([], *self.headers):
            titles = [*map(str.strip, titles), *[""] * (self._width + 1)]
            rows = (first == titles[0]).arg_true()
            for at in range(1, self._width + 1):
                if len(rows):
                    rows = rows.filter(cells(block[str(at)].gather(rows)) == titles[at])
            is_kept[rows] = False
            if len(rows) and any(titles):
                self.sheet.note("Rows that repeat the header were left out.")
        return block if is_kept.all() else block.filter(is_kept)

    def _end_of_table(self, block: pl.DataFrame) -> int:
        """The number of its rows that come before `last_row` is passed or another table begins."""
        if self.last_row is not None:
            return int((block[ROW] <= self.last_row).sum())
        for row in self._wordy_rows(block) if len(self._numeric) else ():
            first = max(0, row - _CONTEXT)
            grid = _grid(near := block[first : row + _CONTEXT])
            if (verdict := grid.heads_table(row - first, _follows_empty(near))) is None:
                continue
            number, shown = block[ROW][row], quoted(list(filter(None, grid.cells[row - first])), 3)
            if verdict == "perhaps":
                column = self.sheet.names[
                    str(self._numeric[grid.is_word[row - first, self._numeric].argmax()])
                ]
                raise TableError(
                    f"row {number} of {self.sheet.name} has {shown} among the numbers of column "
                    f"{column!r}, and may head another table; as `last_row`, name {number - 1} if "
                    "it does, and else the file's last"
                )
            self.sheet.note(
                f"Left out from row {number} on: a second table, of {shown}. To read that one, "
                "name its `header_row`; if it is no other table, name the `last_row`."
            )
            return row
        return len(block)

    def _wordy_rows(self, block: pl.DataFrame) -> list[int]:
        """The first few rows that have no amounts and may be a header, found quickly."""
        rows = pl.Series(np.arange(len(block)))
        for key in map(str, self._numeric):
            cells = block[key].gather(rows).fill_null("")
            rows = rows.filter(
                ~cells.str.contains(r"^\W*\d") | cells.str.contains(r"^(19|20)\d\d$")
            )
            if rows.is_empty():
                return []
        # Placeholders recur, and a header does not.
        is_single = block[rows].select(map(str, self._numeric)).is_unique()
        return (
            rows.filter(is_single.to_numpy() | _follows_empty(block)[rows]).head(_CONTEXT).to_list()
        )

    def _without_footer(self, tail: pl.DataFrame) -> pl.DataFrame:
        """Up to the first remark that has no data after it. In doubt a row is data."""
        if self.last_row is not None or tail.is_empty():
            return tail
        grid, follows_empty, end = _grid(tail), _follows_empty(tail), len(tail)
        for row in reversed(range(1, len(tail))):
            if self._is_remark(grid, row, follows_empty[row]):
                end = row
            elif grid.fills[row] > 1 or grid.is_number[row].any():
                break
        if end < len(tail):
            lines = [next(filter(None, row), "") for row in grid.cells[end:]]
            self.sheet.note(
                f"Left out below the table, from row {tail[ROW][end]}: {quoted(lines, 3)}. "
                "If that is wrong, name the `last_row`."
            )
        return tail.head(end)

    def _is_remark(self, grid: Grid, row: int, is_apart: bool) -> bool:
        column = int(np.argmax(grid.is_filled[row]))
        label, above = grid.cells[row, column], grid.cells[:row, column]
        if not grid.is_word[row, column] or label in above:
            return False
        if _REMARK.match(label):
            return 2 * sum(map(bool, map(_REMARK.match, above))) < row
        if grid.is_number[row, self._numeric].any():
            return False
        if grid.fills[row] > 1:
            return bool(is_apart and grid.is_word[row, self._numeric].any())
        is_sentence = len(label) > max(_SENTENCE[0] * max(map(len, above)), _SENTENCE[1])
        is_misplaced = column in self._numeric and not label[0].isdigit()
        return is_sentence or (self._width > 1 and (is_misplaced or is_apart))

    def _checked(self, block: pl.DataFrame) -> pl.DataFrame:
        beyond = block[str(self._width)]
        if beyond.null_count() < len(block) and (is_long := beyond.str.strip_chars() != "").any():
            raise TableError(
                f"row {block[ROW].filter(is_long)[0]} of {self.sheet.name} has more cells than "
                f"the {self._width} of its header; put quotation marks around a cell that holds "
                "the delimiter, or name the right `delimiter`, `header_row` or `last_row`"
            )
        return block.drop(str(self._width))


def _grid(block: pl.DataFrame) -> Grid:
    return Grid(block[:, 1 : JUDGED_COLUMNS + 1].rows())


def _follows_empty(block: pl.DataFrame) -> np.typing.NDArray[np.bool_]:
    return np.diff(block[ROW].to_numpy(), prepend=block[ROW][0]) > 1
