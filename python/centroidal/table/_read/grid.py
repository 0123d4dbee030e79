"""Some rows of a file, and which of their cells hold numbers or words."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal.table._read import numbers

JUDGED_COLUMNS = 200
"""The layout of a wider table shows in its first columns."""
_COMPARED = 6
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

    def heads_table(
        self, row: int, follows_empty: NDArray[np.bool_]
    ) -> Literal["surely", "perhaps"] | None:
        """Whether a row is another table's header: distinct words or near years, above numbers.

        The signs are that it stands apart, and that the numbers below it are unlike those above.
        """
        titles, years = self.cells[row, self.is_filled[row]], self.values[row, self.is_number[row]]
        if not 0 < row < len(self.cells) - 1 or not 2 <= len(titles) == len(set(titles)):
            return None
        is_period = self.is_year[row].sum() == len(years) > 1 and np.ptp(years) <= 10 * len(years)
        is_title = self.is_word[row] | (self.is_year[row] & ~self.is_year[row + 1] & is_period)
        if (len(years) and not is_period) or not (
            named := is_title & self.is_number[row + 1]
        ).any():
            return None
        # Empty rows and headings are no sign in a table that has them between its data too.
        is_heading = (self.fills == 1) & ~self.is_number.any(axis=1)
        is_apart = follows_empty | np.append(False, is_heading[:-1])
        is_apart &= not (is_apart & (self.is_number & ~self.is_year).any(axis=1))[1:].any()
        above, below = self.values[:row, named], self.values[row + 1 : row + _COMPARED, named]
        least, largest = np.fmin.reduce(above), np.fmax.reduce(above)
        is_like = (2 * least - largest <= below) & (below <= 2 * largest - least)
        is_unlike = not is_like.any(axis=0).all() or self.fills[row + 1] not in self.fills[:row]
        if is_apart[row]:
            return "surely" if is_unlike or is_period else "perhaps"
        return "perhaps" if is_unlike and named.sum() > 1 else None
