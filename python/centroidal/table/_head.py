"""The first rows of a grid of text, and which of them is the header."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal.table import _numbers


class Head:
    """The first rows, and which of their cells hold numbers or words."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows, width = rows, max(map(len, rows))
        self.cells = np.array([row + [""] * (width - len(row)) for row in rows], object)
        parsed = _numbers.parse(pl.Series(self.cells.ravel().tolist(), dtype=pl.String))

        def grid(expression: pl.Expr) -> NDArray[np.bool_]:
            return parsed.select(expression).to_numpy().reshape(self.cells.shape)

        self.is_filled = grid(pl.col("text").str.strip_chars() != "")
        self.is_number = grid(_numbers.IS_NUMBER & ~pl.col("has_suffix"))
        self.is_word = ~self.is_number & ~grid(pl.col("is_gap"))
        self.values = grid(pl.coalesce("point", "comma"))
        self.fills = self.is_filled.sum(axis=1)
        body = np.flatnonzero(2 * self.fills > np.quantile(self.fills[self.fills > 0], 0.75))
        body = body[len(body) // 2 :]
        self.width = int(np.median(self.fills[body]))
        self.is_numeric = self.is_number[body].sum(axis=0) > self.is_word[body].sum(axis=0)

    def header(self) -> tuple[int | None, int]:
        """The index of the header, if there is one, and of the first row of data."""
        wide = [int(row) for row in np.flatnonzero(2 * self.fills > self.width)]
        titled = [
            row
            for row in wide[:10]
            if self._is_wordy(row) and self.fills[row] > self.fills[:row].max(initial=0)
        ]
        if titled:
            return titled[-1], titled[-1] + 1
        first = next((row for row in wide[:10] if self.fills[row] >= 0.75 * self.width), wide[0])
        return (first, first + 1) if self._is_numeric_header(first) else (None, first)

    def gives_units(self, row: int) -> bool:
        """Whether a row below the header has words or dashes in place of all numbers."""
        if row + 1 >= len(self.rows) or self.is_number[row].any():
            return False
        units = self.is_word[row] | (self.cells[row] == "-")
        in_text = self.is_word[row, ~self.is_numeric].any()
        return bool(units[self.is_numeric].any() and (not in_text or self._is_wordy(row, least=2)))

    def _is_wordy(self, row: int, least: int = 1) -> bool:
        words, numbers = (
            mask[row, self.is_numeric].sum() for mask in (self.is_word, self.is_number)
        )
        return bool(words >= least and words > numbers)

    def _is_numeric_header(self, row: int) -> bool:
        """Years, counts from 0 or 1, and evenly spaced numbers name columns; so does any text."""

        def counts_on(row: int) -> bool:
            values = self.values[row, self.is_number[row]]
            steps = np.diff(values)
            if np.isin(values, np.arange(1800, 2101)).all():
                return len(set(values)) == len(values)
            is_even = len(steps) > 0 and steps[0] > 0 and np.allclose(steps, steps[0], rtol=0.02)
            return bool(is_even and (len(values) > 4 or values[0] == 0))

        if not self.is_numeric.any() or not self.is_number[row].any():
            return True
        following = range(row + 1, min(row + 4, len(self.rows)))
        is_unlike = not following or not all(map(counts_on, following))
        has_words = (
            self.is_word[row, self.is_numeric].any()
            and not self.is_word[row + 1 :, self.is_numeric].any()
        )
        return bool(has_words or (counts_on(row) and is_unlike))

    def full_rows(self, first: int) -> list[list[str]]:
        """The rows from this one on that have most of their cells."""
        pairs = zip(self.rows[first:], self.fills[first:], strict=True)
        return [row for row, fill in pairs if 2 * fill > self.width]

    def titles(self, header: int | None, first: int) -> list[str]:
        """One for each column. Without a header, those in use are numbered."""
        below = self.full_rows(first)
        if header is None:
            is_used = self.is_filled[first:, : max(map(len, below or self.rows))].any(axis=0)
            numbers = np.cumsum(is_used) * is_used
            return [f"column {number}" if number else "" for number in numbers]
        # R leaves out the cell above its row names.
        titles = self.rows[header]
        is_short = bool(below) and all(len(row) == len(titles) + 1 and row[-1] for row in below)
        has_row_names = is_short and len({row[0] for row in below}) == len(below)
        is_counted = [row[0] for row in below] == [str(at + 1) for at in range(len(below))]
        return ["", *titles] if has_row_names and (is_counted or not self.is_numeric[0]) else titles
