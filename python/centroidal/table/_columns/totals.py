"""Rows that total others. A fit finds them by their sums, and a model by the row alone."""

import functools
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.amounts import Amounts
from centroidal.table._columns.cells import Cells
from centroidal.table._columns.missing_codes import guess_codes, without
from centroidal.table._columns.notation import guess
from centroidal.table._columns.sums import MEAN, MENTION, NAME, WORD, find_totals
from centroidal.table._messages import Note, counted, listed_rows, quoted

_JUDGED_COLUMNS = 64
_LONGEST_LABEL = 60
# No column has this name, as names have no outer spaces.
_INDEX = " index"
_WORD = re.compile(WORD)


@dataclass(frozen=True)
class Totals:
    """What a model keeps of the fitted table's totals."""

    column: str | None = None
    """The column that names them."""
    names: list[str] = field(default_factory=list)
    """Those that no other row had."""
    unnamed: list[dict[str, float]] = field(default_factory=list)
    """The amounts of each total that had no such name."""

    @classmethod
    def fit(
        cls,
        cells: Cells,
        is_total: NDArray[np.bool_],
        amounts: Mapping[str, Floats],
        hidden: Collection[str],
    ) -> "Totals":
        """`amounts` are those of all rows, by name. No text of the `hidden` columns is kept."""
        column, names, is_named = None, list[str](), np.zeros_like(is_total)
        for key in [key for key in cells.worded[:_JUDGED_COLUMNS] if key not in hidden]:
            codes, distinct, _ = cells.texts(key)
            is_shared = distinct.keys.is_in(distinct.keys.gather(codes[~is_total]).implode())
            is_name = ~(distinct.is_missing | distinct.is_number | is_shared.to_numpy())
            if (is_own := is_name[codes]).sum() > is_named.sum():
                names = distinct.keys.filter(is_name).unique(maintain_order=True).to_list()
                column, is_named = cells.sheet.names[key], is_own
        table = pl.DataFrame(dict(amounts) or {"": is_total})
        rest = table.filter(is_total & ~is_named).join(
            table.filter(~is_total), table.columns, "anti"
        )
        return cls(column, names, rest.to_dicts() if amounts else [])

    def find(
        self,
        cells: Cells,
        amounts: Mapping[str, Floats],
        needed: Sequence[Amounts],
        codes_by_key: Mapping[str, Floats],
    ) -> NDArray[np.bool_]:
        """Those that the fit saw, and rows far from the fitted ones that call themselves totals."""
        is_total = np.zeros(len(cells.rows), bool)
        beyond, filled = np.zeros((2, len(cells.rows)), np.int32)
        if self.column is not None and (key := cells.sheet.key_of(self.column)) in cells.columns:
            codes, distinct, _ = cells.texts(str(key))
            is_total |= distinct.keys.is_in(self.names).to_numpy()[codes]
        if self.unnamed:
            rows, seen = pl.DataFrame(dict(amounts)), pl.DataFrame(self.unnamed)
            is_total[rows.with_row_index(_INDEX).join(seen, rows.columns, "semi")[_INDEX]] = True
        # A value that is very far counts twice.
        for column in needed:
            values, (low, high) = amounts[column.name], column.reach
            beyond += (values < low) | (values > high)
            beyond += (values < 2 * low - high) | (values > 2 * high - low)
            filled += ~np.isnan(values)
        if (is_far := ~is_total & ((beyond >= 2) | ((beyond == 1) & (filled <= 2)))).any():
            far = cells.of_rows(is_far)
            keys, mentions = far.worded[:_JUDGED_COLUMNS], np.zeros(len(far.rows), bool)
            for key, (codes, distinct, _) in zip(keys, far.all_texts(keys), strict=True):
                # "Total loss" may be one of the model's categories.
                is_new = np.isnan(codes_by_key[key][is_far]) if key in codes_by_key else True
                mentions |= _mentions(distinct.keys, WORD)[codes] & is_new
            is_total[is_far] = mentions
        return is_total

    def may_be(self, row: Mapping[Any, Any], values: list[float], is_far: bool) -> bool:
        """A quick test that passes every dict which `find` would take for a total."""
        if self.unnamed and self._sums.issuperset(value for value in values if value == value):
            return True
        texts = (
            [cell for cell in row.values() if isinstance(cell, str)] if self.names or is_far else []
        )
        return any(
            _letters(text) in self._letters or (is_far and _WORD.search(_normal(text)))
            for text in texts
        )

    @functools.cached_property
    def _sums(self) -> set[float]:
        return {value for own in self.unnamed for value in own.values()}

    @functools.cached_property
    def _letters(self) -> set[str]:
        return set(map(_letters, self.names))


def by_sums(cells: Cells) -> NDArray[np.bool_]:
    """The totals of a table that is being fitted. Every column counts, used or not."""
    mentions, names = np.zeros((2, len(cells.rows)), bool)
    for codes, distinct, counts in cells.all_texts(cells.worded)[:_JUDGED_COLUMNS]:
        is_mention = _mentions(distinct.keys, MENTION)
        if np.median(counts) > 1:
            # Among categories, "average" is a grade, whose rows do lie near the mean.
            is_mention &= ~distinct.keys.str.contains(MEAN).to_numpy() | (counts == 1)
        if 0 < counts[is_mention].sum() <= len(codes) / 2:
            mentions |= is_mention[codes]
            is_name = distinct.keys.str.contains(NAME).to_numpy() & (counts == 1)
            names |= is_name[codes] & (len(counts) > len(codes) / 2)
        # A blank at either end of a column of names hints at a total too.
        if 0 < counts[distinct.is_missing].sum() <= 2 and not distinct.is_number.any():
            mentions[[0, -1]] |= distinct.is_missing[codes[[0, -1]]]
    found = (guess(cells, key) for key in list(cells.columns)[:_JUDGED_COLUMNS])
    amounts = [own.values for own in found if own and 2 * len(own.stray_rows) < len(own.values)]
    amounts = [without(values, guess_codes(values)[0]) for values in amounts]
    is_total = find_totals(amounts, mentions, names & mentions)
    return is_total & (not is_total.all())


def told(cells: Cells, is_total: NDArray[np.bool_], column: str | None) -> Note:
    """Only the `column` that names the totals is quoted."""
    totals, key = cells.of_rows(is_total), column and cells.sheet.key_of(column)

    def label(at: int) -> str:
        cell = totals.columns.get(key or "")
        name = cell[at] if isinstance(cell, pl.Series) else None
        return f" ({quoted([str(name).strip()])})" if name else ""

    count, named = counted(len(totals.rows), "total"), listed_rows(totals.rows, label)
    return Note(f"No cluster for {count}, in {named}. If that is wrong, pass `keep_totals`.")


def _mentions(keys: pl.Series, pattern: str) -> NDArray[np.bool_]:
    return (keys.str.contains(pattern) & (keys.str.len_chars() <= _LONGEST_LABEL)).to_numpy()


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _normal(text)))
