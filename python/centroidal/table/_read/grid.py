"""Some rows of a file, and which of their cells hold numbers or words."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal.table._read import numbers

JUDGED_COLUMNS = 200
"""The layout of a wider table shows in its first columns."""
_YEARS = np.arange(1800, 2101)


class Grid:
    def __init__(self, rows: Sequence[Sequence[str | None]]) -> None:
        width = min(max(map(len, rows)), JUDGED_COLUMNS)
        cells = [[*row[:width], *[""] * (width - len(row))] for row in rows]
        texts = pl.Series([cell for row in cells for cell in row], dtype=pl.String).fill_null("")
        parsed, shape = numbers.parse(texts := texts.str.strip_chars()), (len(rows), width)
        self.cells = texts.to_numpy().reshape(shape)
        self.values = np.where(parsed.has_suffix, np.nan, parsed.values(".")).reshape(shape)
        self.is_filled, self.is_number = self.cells != "", ~np.isnan(self.values)
        self.is_word = ~self.is_number & ~parsed.is_missing.reshape(shape)
        self.is_year = np.isin(self.values, _YEARS)
        self.fills = self.is_filled.sum(axis=1)

    def new_tables(
        self, follows_empty: NDArray[np.bool_], width: int
    ) -> tuple[list[int], list[int]]:
        """The rows that surely head another table, and those that may. This one is `width` wide.

        A header has distinct words or years, with other numbers below them.
        """
        is_amount = self.is_number & ~self.is_year
        above = self.is_word[:-1] & self.is_number[1:] | self.is_year[:-1] & is_amount[1:]
        above = above.sum(axis=1)
        sure, possible = list[int](), list[int]()
        for row in np.flatnonzero((above > 0) & ~is_amount[:-1].any(axis=1)).tolist():
            titles = self.cells[row, self.is_filled[row]]
            if row == 0 or len(titles) < 2 or len(set(titles)) < len(titles):
                continue
            is_apart = follows_empty[row] or (follows_empty[row - 1] and self.fills[row - 1] == 1)
            is_other_width = len(titles) == self.fills[row + 1] != width
            if is_apart and (above[row] > 1 or is_other_width):
                sure.append(row)
            elif (is_apart or above[row] > 1) and not self.is_year[row].any():
                possible.append(row)
        return sure, possible
