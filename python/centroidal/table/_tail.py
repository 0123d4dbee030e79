"""The last rows of a table, and where its footer begins.

In doubt a row is data: a remark that is kept only gets an empty label.
"""

import re

import numpy as np
import polars as pl

from centroidal.table import _numbers
from centroidal.table._sheet import ROW

_TOTAL = re.compile(
    r"\W*((grand |sub)?total[es]?\b|sum\b|summe\b|(ins)?gesamt|合计|总计|合計)", re.IGNORECASE
)
_STATISTIC = re.compile(
    r"\W*(average|avg|mean|median|min|max|minimum|maximum|count|std|sd|平均值?)\W*", re.IGNORECASE
)
_REMARK = re.compile(
    r"[#*]+\s|©|```|[-=_]{3}|\(?\d+ rows\b|end of (report|file|data|table)|page \d"
    r"|(data )?(sources?|notes?|quelle|exported|generated|created|printed|注|数据来源|来源)"
    r"\s*([:\uff1a]|(by|on|at)\b)",
    re.IGNORECASE,
)
# A sentence is this many times as long as its column's longest value, and has this many characters.
_SENTENCE = 2, 40


class Tail:
    def __init__(self, rows: pl.DataFrame, is_numeric: list[bool]) -> None:
        """`rows` have one more cell than `is_numeric`, for whatever lies beyond the table."""
        cells = rows.drop(ROW).fill_null("").select(pl.all().str.strip_chars()).to_numpy()
        parsed = _numbers.parse(pl.Series(cells.ravel().tolist(), dtype=pl.String))
        values = parsed.select(
            pl.when(~pl.col("has_suffix")).then(pl.max_horizontal(pl.col("point", "comma").abs()))
        )
        self._cells, self._is_numeric = cells, np.array([*is_numeric, False])
        self._sizes = values.to_numpy().reshape(cells.shape)
        self._is_number = ~np.isnan(self._sizes)
        self._is_word = ~self._is_number & ~parsed["is_gap"].to_numpy().reshape(cells.shape)
        self._follows_gap = np.diff(rows[ROW].to_numpy(), prepend=rows[ROW][0]) > 1

    def end(self) -> int:
        """The position of the first remark or total that has no row of data after it."""
        end = len(self._cells)
        for row in reversed(range(1, len(self._cells))):
            if self._is_footer(row):
                end = row
            elif np.count_nonzero(self._cells[row]) > 1 or self._is_number[row].any():
                is_statistic = _STATISTIC.fullmatch(self._label(row)[1])
                if not is_statistic:
                    break
        return end

    def _label(self, row: int) -> tuple[int, str]:
        """The first cell that is not empty."""
        column = int(np.argmax(self._cells[row] != ""))
        return column, self._cells[row, column]

    def _is_footer(self, row: int) -> bool:
        column, label = self._label(row)
        above, is_apart = self._cells[:row, column], self._follows_gap[row]
        if not self._is_word[row, column] or label in above:
            return False
        if _REMARK.match(label):
            return 2 * sum(map(bool, map(_REMARK.match, above))) < row
        if self._is_number[row, self._is_numeric].any():
            is_summary = _TOTAL.match(label) or _STATISTIC.fullmatch(label)
            return bool(
                is_summary and (is_apart or self._is_numeric[column] or self._is_largest(row))
            )
        is_alone, is_only_column = (
            np.count_nonzero(self._cells[row]) == 1,
            len(self._is_numeric) == 2,
        )
        is_sentence = len(label) > max(_SENTENCE[0] * max(map(len, above)), _SENTENCE[1])
        is_misplaced = self._is_numeric[column] and not is_only_column and not label[0].isdigit()
        if is_alone:
            return bool(is_sentence or is_misplaced or (is_apart and not is_only_column))
        return bool(is_apart and self._is_word[row, self._is_numeric].any())

    def _is_largest(self, row: int) -> bool:
        """Whether most of a row's numbers exceed all above them, as totals do."""
        own = self._is_number[row] & self._is_numeric
        largest = np.nan_to_num(self._sizes[:row, own]).max(axis=0)
        return bool(np.mean(self._sizes[row, own] > largest) >= 0.5)
