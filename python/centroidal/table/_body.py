"""The rows below a header, without empty ones and footers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import polars as pl

from centroidal._progress import Watcher
from centroidal.table._sheet import ROW, Sheet, TableError, quoted
from centroidal.table._tail import Tail

Blocks: TypeAlias = Callable[[int, Watcher], Iterator[pl.DataFrame]]
"""All rows at a given width, with one more cell for whatever lies beyond."""

_FOOTER_ROWS = 100


@dataclass
class Body:
    sheet: Sheet
    blocks: Blocks
    width: int
    first_row: int
    last_row: int | None
    """If the user named it, there is no footer to find."""
    is_numeric: list[bool]
    has_header: bool

    def batches(self, progress: Watcher) -> Iterator[pl.DataFrame]:
        # The last rows are held back, as they may be a footer.
        held = None
        for block in self.blocks(self.width, progress):
            block = self._without_filler(block[max(0, self.first_row - block[ROW][0]) :])
            if self.last_row is not None:
                block = block.filter(pl.col(ROW) <= self.last_row)
            block = block if held is None else pl.concat([held, block])
            if len(block) > _FOOTER_ROWS:
                yield self._checked(block.head(-_FOOTER_ROWS))
            held = block.tail(_FOOTER_ROWS)
        if held is not None and not (held := self._without_footer(held)).is_empty():
            yield self._checked(held)

    def _without_footer(self, tail: pl.DataFrame) -> pl.DataFrame:
        if self.last_row is not None or tail.is_empty():
            return tail
        end = Tail(tail, self.is_numeric[: self.width]).end()
        if end < len(tail):
            lines = [next(filter(None, row), "") for row in tail[end:].drop(ROW).rows()]
            self.sheet.note(
                f"Left out below the table, from row {tail[ROW][end]}: {quoted(lines, 3)}. "
                "If wrongly, name the `last_row`."
            )
        return tail.head(end)

    def _without_filler(self, block: pl.DataFrame) -> pl.DataFrame:
        """Drops empty rows, and the repeated headers of joined files."""
        blank = dict.fromkeys(map(str, range(self.width + 1)), "")
        for titles in (blank, self.sheet.header) if self.has_header else (blank,):
            found = block
            for key, title in titles.items():
                same = found[key].fill_null("").str.strip_chars(" \t\ufeff\x1a") == title.strip()
                if not same.any():
                    break
                found = found.filter(same)
            else:
                block = block.filter(~pl.col(ROW).is_in(found[ROW].implode()))
                if titles is not blank:
                    self.sheet.note("Rows that repeat the header were left out.")
        return block

    def _checked(self, block: pl.DataFrame) -> pl.DataFrame:
        beyond = block[str(self.width)]
        if beyond.null_count() < len(block) and (is_long := beyond.str.strip_chars() != "").any():
            raise TableError(
                f"row {block[ROW].filter(is_long)[0]} of {self.sheet.name} has more cells than "
                f"the {self.width} of its header; put quotation marks around a cell that holds "
                "the delimiter, or name the right `delimiter`, `header_row` or `last_row`"
            )
        return block.drop(str(self.width))
