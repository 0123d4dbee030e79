"""The rows below a header, without empty ones and footers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import polars as pl

from centroidal._progress import Watcher
from centroidal.table import _numbers
from centroidal.table._sheet import ROW, Sheet, TableError, quoted

Blocks: TypeAlias = Callable[[int, Watcher], Iterator[pl.DataFrame]]
"""All rows at a given width, with one more cell for whatever lies beyond."""

_FOOTER_ROWS = 100
_SUMMARY = re.compile(
    r"\W*((grand |sub)?totals?|totale?|sum|summe|(ins)?gesamt|average|mean|合计|总计|合計|平均)\W*",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"^\s*([#*©`(]|[-=_]{3}|(source|notes?|end of|page)\b)|: |:$|\uff1a", re.IGNORECASE
)


@dataclass
class Body:
    sheet: Sheet
    blocks: Blocks
    width: int
    first_row: int
    is_numeric: list[bool]
    longest: list[int]
    """The most characters in each column's first cells."""

    def batches(self, progress: Watcher) -> Iterator[pl.DataFrame]:
        # The last rows are held back, as they may be a footer.
        held = None
        for block in self.blocks(self.width, progress):
            block = self._without_filler(block[max(0, self.first_row - block[ROW][0]) :])
            block = block if held is None else pl.concat([held, block])
            if len(block) > _FOOTER_ROWS:
                yield self._checked(block.head(-_FOOTER_ROWS))
            held = block.tail(_FOOTER_ROWS)
        if held is not None and (end := self._end(held)) > 0:
            yield self._checked(held.head(end))

    def _without_filler(self, block: pl.DataFrame) -> pl.DataFrame:
        """Drops empty rows, and the repeated headers of joined files."""
        blank = dict.fromkeys(map(str, range(self.width + 1)), "")
        for titles in (blank, self.sheet.header) if self.sheet.has_header else (blank,):
            found = block
            for key, title in titles.items():
                same = found[key].fill_null("").str.strip_chars(" \t\ufeff\x1a") == title.strip()
                if not same.any():
                    break
                found = found.filter(same)
            else:
                block = block.filter(~pl.col(ROW).is_in(found[ROW].implode()))
        return block

    def _checked(self, block: pl.DataFrame) -> pl.DataFrame:
        beyond = block[str(self.width)]
        if beyond.null_count() < len(block) and (is_long := beyond.str.strip_chars() != "").any():
            raise TableError(
                f"row {block[ROW].filter(is_long)[0]} of {self.sheet.name} has more cells than "
                f"the {self.width} of its header; put quotation marks around a cell that holds "
                "the delimiter, or name the right `delimiter` or `header_row`"
            )
        return block.drop(str(self.width))

    def _end(self, tail: pl.DataFrame) -> int:
        """The position of the first footer line: a remark or a total, with no full row after it."""
        end, numbers = len(tail), tail[ROW].to_list()
        rows = [[(cell or "").strip() for cell in row] for row in tail.drop(ROW).rows()]
        for at in reversed(range(len(rows))):
            filled = [column for column, cell in enumerate(rows[at]) if cell]
            first = rows[at][filled[0]] if filled else ""
            is_total = _SUMMARY.fullmatch(first) and sum(first in row for row in rows) == 1
            is_remark = filled and self._is_remark(first, filled, numbers[at] - numbers[at - 1] > 1)
            if (is_total and any(self.is_numeric)) or is_remark:
                end = at
            elif len(filled) > 1 or len(self.sheet.header) == 1:
                break
        if end < len(rows):
            lines = [next(filter(None, row), "") for row in rows[end:]]
            self.sheet.note(f"Left out below the table: {quoted(lines, 3)}.")
        return end

    def _is_remark(self, first: str, filled: list[int], follows_gap: bool) -> bool:
        column, is_alone = min(filled[0], self.width - 1), len(filled) == 1
        if _numbers.is_number_or_gap(first):
            return False
        if self.is_numeric[column] and is_alone and len(self.sheet.header) > 1:
            return True
        is_long = len(first) > max(20, 1.5 * self.longest[column])
        is_sparse = is_alone or 2 * len(filled) <= self.width or self.is_numeric[column]
        is_marked = _REMARK.search(first) is not None
        if len(self.sheet.header) == 1 and not self.is_numeric[column]:
            return is_marked and follows_gap
        return (is_alone and (follows_gap or is_long)) or (is_marked and is_sparse)
