"""A table's rows by their key, and the statistics of each key's rows."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.categories import is_category
from centroidal.table._columns.cells import Plain
from centroidal.table._columns.keys import Keys
from centroidal.table._derive.source import Typed
from centroidal.table._messages import TableError
from centroidal.table._steps.step import known

# Sums are rounded to this many digits, so that the order of the rows leaves no trace in them.
_DIGITS = 12
_JUDGED_ROWS = 5000
# A number describes its key if 99% of its values lie this close to their key's mean, as a share of
# the interquartile range.
_STEADY = 0.1


class Grouped(NamedTuple):
    keys: pl.Series
    has_key: NDArray[np.bool_]
    codes: NDArray[np.intp]
    """For the rows that have a key, its position."""

    @classmethod
    def of(cls, typed: Typed, key: str) -> "Grouped":
        codes, texts = Keys.of(column := typed.column(key))
        if not len(texts):
            name = typed.cells.sheet.names[key]
            raise TableError(f"column {name!r} is empty; name one with identifiers as `per`")
        # Numbers stay numbers, so that the output can be joined to other tables.
        numbers = texts.cast(pl.Int64, strict=False)
        is_whole = numbers.cast(pl.String).eq_missing(texts).all()
        is_typed_text = column.dtype == pl.String and typed.cells.sheet.delimiter is None
        is_typed_text &= typed.cells.sheet.cells is None
        return cls(
            numbers if is_whole and not is_typed_text else texts, codes >= 0, codes[codes >= 0]
        )

    def measured(self, typed: Typed, key: str, statistic: str) -> pl.Series:
        if statistic == "count":
            return pl.Series(np.bincount(self.codes))
        if statistic == "commonest":
            return self._commonest(typed, key)
        if statistic == "first":
            return self._first(self._own(typed.column(key)))
        values = typed.values[key].to_numpy()[self.has_key]
        codes, size = self.codes[~np.isnan(values)], len(self.keys)
        sums, counts = np.bincount(codes, known(values), size), np.bincount(codes, None, size)
        found = np.where(
            counts, sums / (np.maximum(counts, 1) if statistic == "mean" else 1), np.nan
        )
        return pl.Series(found, nan_to_null=True).round_sig_figs(_DIGITS)

    def largest(self, values: Floats) -> Floats:
        found = np.full(len(self.keys), np.nan)
        np.fmax.at(found, self.codes, values[self.has_key])
        return found

    def is_steady(self, column: pl.Series) -> bool:
        """`is_constant` for numbers, which may creep, as an age does in the course of a year."""
        values = column.to_numpy()[self.has_key]
        codes, values = self.codes[~np.isnan(values)], known(values)
        counts = np.bincount(codes)[codes]
        # One that is mostly blank, such as a refund, belongs to the rows that have it.
        if 2 * len(values) < len(self.codes) or 4 * np.count_nonzero(counts > 1) < len(values):
            return False
        step = len(values) // _JUDGED_ROWS + 1
        means = np.bincount(codes, values)[codes[::step]] / counts[::step]
        values, counts = values[::step], counts[::step]
        spread = np.ptp(np.quantile(values, [0.25, 0.75]))
        is_off = np.abs(values - means) > _STEADY * spread + 1e-9 * np.abs(values)
        # Among zeros, the few values that vary are all that the column has.
        return bool(is_off.sum() <= (np.count_nonzero(counts > 1) / 100 if spread else 0))

    def is_constant(self, column: pl.Series) -> bool:
        """Whether it describes the key and not the row, as a customer's age does."""
        if column.dtype.is_nested() or column.dtype == pl.Object:
            return False
        own = self._own(column)
        # Most columns vary within the first rows already.
        head = pl.DataFrame(
            {"key": self.codes[:_JUDGED_ROWS], "value": own[:_JUDGED_ROWS]}
        ).drop_nulls()
        if head.n_unique() > head["key"].n_unique():
            return False
        # A column that most keys have only once shows nothing.
        is_shown = own.count() > 1.2 * (first := self._first(own)).count()
        return bool(is_shown and (first.gather(self.codes) == own).all())

    def _own(self, column: pl.Series) -> pl.Series:
        return column if self.has_key.all() else column.filter(self.has_key)

    def _first(self, own: pl.Series) -> pl.Series:
        rows, positions = np.flatnonzero(own.is_not_null()), np.full(len(self.keys), len(own))
        np.minimum.at(positions, self.codes[rows], rows)
        return own.gather(pl.Series(positions).replace(len(own), None))

    def _commonest(self, typed: Typed, key: str) -> pl.Series:
        """A tie goes to the first in the alphabet, whatever the order of the rows."""
        codes, distinct, counts = typed.cells.texts(key)
        shown = distinct.texts.str.strip_chars()
        if isinstance(typed.cells.columns[key], Plain):
            shown = shown.str.strip_suffix(".0")
        spellings = pl.DataFrame({"key": distinct.keys, "text": shown, "count": counts})
        usual = pl.col("text").sort_by("count", "text").last().over("key")
        spellings = spellings.select(usual, rank=pl.col("key").rank("dense").cast(pl.Int64))
        ranks, width = spellings["rank"].to_numpy(), len(spellings) + 1
        own = codes[self.has_key]
        pairs = (self.codes * width + ranks[own])[is_category(distinct)[own]]
        pairs, counts = np.unique(pairs, return_counts=True)
        scores, best = counts * width + (width - 1 - pairs % width), np.zeros(len(self.keys), int)
        np.maximum.at(best, pairs // width, scores)
        found = pl.Series(np.where(best, width - 1 - best % width, 0))
        texts = spellings.unique("rank")
        return found.replace_strict(texts["rank"], texts["text"], default=None)
