"""The rows below a header, without empty ones, and up to any footer or second table."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from centroidal._common.progress import Watcher
from centroidal.table._messages import Note, TableError, quoted
from centroidal.table._read.grid import JUDGED_COLUMNS, Grid
from centroidal.table._read.head import Head
from centroidal.table._read.sheet import ROW, Batch

Blocks: TypeAlias = Callable[[int, Watcher], Iterator[pl.DataFrame]]
"""All rows at a given width, with one more cell for whatever lies beyond, and then `COUNT`."""
COUNT = "count"
"""How many cells a row has, or null if it is known to lack none."""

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
    name: str
    header: Mapping[str, str]
    names: Mapping[str, str]
    blocks: Blocks
    first_row: int
    last_row: int | None
    """If the user named it, there is no end to find."""
    head: Head
    headers: list[list[str]]
    """The rows of titles, which joined files repeat."""

    def __post_init__(self) -> None:
        self._width = len(self.header)
        self._numeric = np.flatnonzero(self.head.is_numeric[: self._width])

    def batches(self, progress: Watcher) -> Iterator[Batch]:
        # The last rows are held back, as they may be a footer.
        held, notes = None, list[Note]()
        for block in self.blocks(self._width, progress):
            block, of_repeats = self._without_filler(
                block[max(0, self.first_row - block[ROW][0]) :]
            )
            block = block if held is None else pl.concat([held, block])
            end, of_rest = self._end_of_table(block)
            notes += of_repeats + of_rest
            if end > _FOOTER_ROWS:
                yield self._checked(block[: end - _FOOTER_ROWS], [])
            held = block[max(0, end - _FOOTER_ROWS) : end]
            if end < len(block):
                break
        if held is not None and not held.is_empty():
            held, of_footer = self._without_footer(held)
            yield self._checked(held, notes + of_footer)

    def _without_filler(self, block: pl.DataFrame) -> tuple[pl.DataFrame, list[Note]]:
        """Drops empty rows, and repeats of the header."""

        def cells(column: pl.Series) -> pl.Series:
            return column.fill_null("").str.strip_chars(" \t\ufeff\x1a")

        first, is_kept = cells(block["0"]), np.ones(len(block), bool)
        notes = []
        for titles in ([], *self.headers):
            titles = [*map(str.strip, titles), *[""] * (self._width + 1)]
            rows = (first == titles[0]).arg_true()
            for at in range(1, self._width + 1):
                if len(rows):
                    rows = rows.filter(cells(block[str(at)].gather(rows)) == titles[at])
            is_kept[rows] = False
            if len(rows) and any(titles):
                notes = [Note("Rows that repeat the header were left out.")]
        return block if is_kept.all() else block.filter(is_kept), notes

    def _end_of_table(self, block: pl.DataFrame) -> tuple[int, list[Note]]:
        """The number of its rows that come before `last_row` is passed or another table begins."""
        if self.last_row is not None:
            return int((block[ROW] <= self.last_row).sum()), []
        for row in self._wordy_rows(block) if len(self._numeric) else ():
            first = max(0, row - _CONTEXT)
            grid = self._grid(near := block[first : row + _CONTEXT])
            if (verdict := grid.heads_table(row - first, _follows_empty(near))) is None:
                continue
            number, shown = (
                block[ROW][row],
                quoted(list(filter(None, grid.cells[row - first, self._numeric])), 3),
            )
            if verdict == "perhaps":
                column = self.names[
                    str(self._numeric[grid.is_word[row - first, self._numeric].argmax()])
                ]
                raise TableError(
                    f"row {number} of {self.name} has {shown} among the numbers of column "
                    f"{column!r}, and may head another table; as `last_row`, name {number - 1} if "
                    "it does, and else the file's last"
                )
            note = Note(
                f"Left out from row {number} on: a second table, of {shown}. To read that one, "
                "name its `header_row`; if it is no other table, name the `last_row`."
            )
            return row, [note]
        return len(block), []

    def _wordy_rows(self, block: pl.DataFrame) -> list[int]:
        """The first few rows that have no amounts and may be a header, found quickly."""
        rows = pl.Series(np.arange(len(block)))
        for key in map(str, self._numeric):
            cells = block[key] if len(rows) == len(block) else block[key].gather(rows)
            # A cast is quicker than a pattern, and rules out most rows.
            is_doubtful = (
                cells.cast(pl.Float64, strict=False).is_between(1900, 2099).fill_null(True)
            )
            rows, cells = rows.filter(is_doubtful), cells.filter(is_doubtful).fill_null("")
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

    def _without_footer(self, tail: pl.DataFrame) -> tuple[pl.DataFrame, list[Note]]:
        """Up to the first remark that has no data after it. In doubt a row is data."""
        if self.last_row is not None:
            return tail, []
        grid, follows_empty, end = self._grid(tail), _follows_empty(tail), len(tail)
        for row in reversed(range(1, len(tail))):
            if self._is_remark(grid, row, follows_empty[row]):
                end = row
            elif grid.fills[row] > 1 or grid.is_number[row].any():
                break
        if end == len(tail):
            return tail, []
        # Anything but a plain remark might be a private cell.
        remarks = [cell for row in grid.cells[end:] for cell in row if _REMARK.match(cell)]
        shown = f": {quoted(remarks, 3)}" * bool(remarks)
        note = Note(
            f"Left out below the table, from row {tail[ROW][end]}{shown}. If that is wrong, name "
            "the `last_row`."
        )
        return tail.head(end), [note]

    def _is_remark(self, grid: Grid, row: int, is_apart: bool) -> bool:
        column = int(np.argmax(grid.is_filled[row]))
        label, above = grid.cells[row, column], grid.cells[:row, column]
        if not grid.is_word[row, column] or label in above:
            return False
        has_amounts = grid.is_number[row, self._numeric].any()
        if _REMARK.match(label):
            # A name may begin as a remark does, so the rest of the row must be unlike data too.
            is_full = grid.fills[row] >= max(2, self.head.width)
            is_caption = label.endswith((":", "\uff1a")) or (is_apart and not is_full)
            is_like_data = has_amounts or (is_full and not grid.is_word[row, self._numeric].any())
            is_rare = 2 * sum(map(bool, map(_REMARK.match, above))) < row
            return bool(is_rare and (is_caption or not is_like_data))
        if has_amounts:
            return False
        if grid.fills[row] > 1:
            return bool(is_apart and grid.is_word[row, self._numeric].any())
        is_sentence = len(label) > max(_SENTENCE[0] * max(map(len, above)), _SENTENCE[1])
        is_misplaced = column in self._numeric and not label[0].isdigit()
        return is_sentence or (self._width > 1 and (is_misplaced or is_apart))

    def _checked(self, block: pl.DataFrame, notes: list[Note]) -> Batch:
        beyond = block[str(self._width)]
        if beyond.null_count() < len(block) and (is_long := beyond.str.strip_chars() != "").any():
            raise TableError(
                f"row {block[ROW].filter(is_long)[0]} of {self.name} has more cells than "
                f"the {self._width} of its header; put quotation marks around a cell that holds "
                "the delimiter, or name the right `delimiter`, `header_row` or `last_row`"
            )
        titled = max((int(key) + 1 for key, title in self.header.items() if title), default=0)
        if (block[COUNT] < titled).any():
            row = block[ROW].filter(block[COUNT] < titled)[0]
            text = (
                f"Row {row} has fewer cells than the {titled} of the header. In any such row "
                "the last ones were taken as missing; if another is left out, add its delimiter."
            )
            notes = [Note(text, "short row"), *notes]
        return Batch(block.drop(str(self._width), COUNT), notes)

    def _grid(self, block: pl.DataFrame) -> Grid:
        return Grid(block[:, 1 : min(self._width + 1, JUDGED_COLUMNS) + 1].rows())


def _follows_empty(block: pl.DataFrame) -> np.typing.NDArray[np.bool_]:
    return np.diff(block[ROW].to_numpy(), prepend=block[ROW][0]) > 1
