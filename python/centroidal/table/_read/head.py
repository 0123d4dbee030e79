"""The first rows of a grid of text, and which of them is the header."""

import itertools
import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from centroidal.table._read.grid import Grid
from centroidal.table._read.sheet import folded

# The header is among the first this many rows that have over half of their cells.
_CANDIDATES = 10
# Fewer evenly spaced numbers than this could be chance, unless they begin at 0.
_LEAST_STEPS = 5
_CODE = re.compile(r"[0-9_]|^[A-Z]+$")
# Units are seldom longer than this many bytes.
_UNIT = 4


class Header(NamedTuple):
    rows: list[int]
    """None, one, or a row of group names and one below it."""
    first_data: int


class Head(Grid):
    def __init__(self, rows: list[list[str]]) -> None:
        super().__init__(rows)
        self.rows = rows
        # The later half of the well-filled rows are taken to be data. Comments may outnumber them.
        fills = self.fills * [not cell.startswith("# ") for cell in self.cells[:, 0]]
        fills = fills if fills.any() else self.fills
        body = np.flatnonzero(2 * fills > np.quantile(fills[fills > 0], 0.75))
        body = body[len(body) // 2 :]
        self.width = int(np.median(self.fills[body]))
        self.is_used = self.is_filled[body].any(axis=0)
        self.is_numeric = self.is_number[body].sum(axis=0) > self.is_word[body].sum(axis=0)

    def header(self, known: Collection[str]) -> Header:
        """`known` are names that the header is expected to have."""
        wanted = set(map(folded, known))
        for row, cells in enumerate(self.rows if wanted else ()):
            if wanted <= set(map(folded, cells)):
                return Header([row], row + 1)
        wide = np.flatnonzero(2 * self.fills > self.width)[:_CANDIDATES].tolist()
        wordy = self._wordy_header(wide)
        full = next((row for row in wide if self.fills[row] >= 0.75 * self.width), wide[0])
        row = full if wordy is None else wordy
        if wordy is None:
            is_numbered = wanted and all(name.startswith("column ") for name in wanted)
            if is_numbered or not self._names_columns(row):
                return Header([], row)
        for upper in (row - 1, row):
            if upper >= 0 and self._is_merged(upper):
                return Header([upper, upper + 1], upper + 2)
        if self.gives_units(row + 1) and self._explains_codes(row + 1):
            row += 1
        return Header([row], row + 1)

    def gives_units(self, row: int) -> bool:
        """Whether a row below the header has words or dashes in place of all numbers."""
        if row + 1 >= len(self.rows) or self.is_number[row].any():
            return False
        units = self.cells[row, (self.is_word[row] | (self.cells[row] == "-")) & self.is_numeric]
        # A named row is data if it has one word throughout, such as "pending", or words that recur.
        is_named = self.is_word[row, ~self.is_numeric].any()
        recurs = np.isin(units, self.cells[row + 2 :]).all() and is_named
        return not recurs and len(set(units)) > (1 if is_named else 0)

    def titles(self, header: Header) -> list[str]:
        """One for each column. Without a header, those in use are numbered."""
        below = [
            row
            for at, row in enumerate(self.rows)
            if at >= header.first_data and 2 * self.fills[at] > self.width
        ]
        if not header.rows:
            columns = itertools.zip_longest(*(below or self.rows), fillvalue="")
            is_used = np.array([any(map(str.strip, column)) for column in columns])
            return [f"column {number}" if number else "" for number in np.cumsum(is_used) * is_used]
        if len(header.rows) == 2:
            return self._joined(header.rows[0])
        # R leaves out the cell above its row names.
        titles = self.rows[header.rows[0]]
        is_short = bool(below) and all(len(row) == len(titles) + 1 and row[-1] for row in below)
        has_row_names = is_short and len({row[0] for row in below}) == len(below)
        is_counted = [row[0] for row in below] == [str(at + 1) for at in range(len(below))]
        return ["", *titles] if has_row_names and (is_counted or not self.is_numeric[0]) else titles

    def _explains_codes(self, row: int) -> bool:
        """Whether a second row of titles has names, where the first has codes such as A101."""
        codes, names = self.cells[row - 1 : row + 1, self.is_numeric]
        are_codes = 2 * sum(bool(_CODE.search(code)) for code in codes) > len(codes)
        # Units and types are short, or in lower case.
        is_long = len("".join(names).encode()) > _UNIT * len(names)
        are_names = is_long and 2 * sum(name[:1].islower() for name in names) < len(names)
        return are_codes and are_names and all(names) and len(set(names)) == len(names)

    def _wordy_header(self, wide: list[int]) -> int | None:
        """The row with words above the numbers. Titles may have some too, and come before it."""
        found = None
        for row in wide:
            words, numbers = (
                mask[row, self.is_numeric].sum() for mask in (self.is_word, self.is_number)
            )
            if words > numbers and self._displaces(row, found):
                found = row
            elif found is not None and numbers > 0:
                break
        return found

    def _displaces(self, row: int, earlier: int | None) -> bool:
        """Whether a row is more like a header than all before it."""
        if self.fills[row] > self.fills[:row].max(initial=0):
            return True
        titles = self.cells[row, self.is_filled[row]]
        if self.fills[row] < self.width or len(set(titles)) < len(titles):
            return False
        if earlier is None:
            return not self.fills[row - 1]
        # The earlier one stands apart, or has more cells than any row of data.
        is_too_wide = len(self.rows[earlier]) > max(map(len, self.rows[row:]))
        return is_too_wide or not self.fills[earlier:row].all()

    def _names_columns(self, row: int) -> bool:
        """For a row without words above the numbers: whether it is a header all the same."""
        if not self.is_number[row].any():
            is_same = np.asarray(self.cells[row + 1 :] == self.cells[row])
            recurs = is_same[~is_same.all(axis=1)].any(axis=0) & self.is_filled[row]
            return bool(2 * recurs.sum() <= self.fills[row])
        if not self.is_numeric.any():
            return True
        has_words = np.asarray(self.is_word[:, self.is_numeric].any(axis=1))
        following = range(row + 1, min(row + 4, len(self.rows)))
        is_unlike = not following or not all(map(self._counts_on, following))
        return bool(has_words[row] and not has_words[row + 1 :].any()) or (
            self._counts_on(row) and is_unlike
        )

    def _counts_on(self, row: int) -> bool:
        """Whether a row's numbers are distinct years, or evenly spaced."""
        values = self.values[row, self.is_number[row]]
        if self.is_year[row, self.is_number[row]].all():
            return len(set(values)) == len(values)
        steps = np.diff(values)
        is_even = len(steps) > 0 and steps[0] > 0 and np.allclose(steps, steps[0], rtol=0.02)
        return bool(is_even and (len(values) >= _LEAST_STEPS or values[0] == 0))

    def _is_merged(self, upper: int) -> bool:
        """Whether two rows name the columns only together, as merged cells leave them."""
        if upper + 2 >= len(self.rows) or self.is_number[upper].any() or self.fills[upper] < 2:
            return False
        top, bottom = self.cells[upper : upper + 2, self.is_used]
        has_top, has_bottom = self.is_filled[upper : upper + 2, self.is_used]
        if not self.is_year[upper + 1, self.is_number[upper + 1]].all():
            return False
        is_unique = len(set(bottom)) == len(bottom)
        if has_top.all():
            # Some programs repeat a merged cell's text.
            return bool(len(set(top)) < len(top) and is_unique and self.is_numeric.any())
        is_spanned = (has_bottom & ~has_top)[1:].any() and (has_top | has_bottom)[1:].all()
        return bool(is_spanned and not (is_unique and (has_bottom | ~has_top).all()))

    def _joined(self, upper: int) -> list[str]:
        titles, group = [], ""
        for top, bottom in itertools.zip_longest(*self.rows[upper : upper + 2], fillvalue=""):
            group = top.strip() or group
            titles.append(f"{group} {bottom}".strip() if bottom.strip() else top)
        return titles
