"""A column that says whose row each is."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal.table._read.numbers import MISSING
from centroidal.table._read.sheet import text_column


class Keys(NamedTuple):
    codes: NDArray[np.intp]
    """Each row's position among the texts, or -1 if it has no key."""
    texts: pl.Series
    """Distinct and sorted, the shorter first, so that numbers are in order."""

    @classmethod
    def of(cls, column: pl.Series) -> "Keys":
        """Outer spaces do not count, nor does the .0 that pandas adds to whole numbers."""
        cells = text_column(column).fill_null("")
        distinct = cells.unique()
        tidy = distinct.str.strip_chars().str.replace(r"^(-?[0-9]+)\.0$", "$1")
        # NA may be one of several such codes, as for Namibia.
        is_code = (tidy == "NA") & (tidy.str.contains("^[A-Z]{2}$").sum() > 1)
        tidy = tidy.set(tidy.str.to_lowercase().is_in(MISSING) & ~is_code, None)
        own = pl.lit(tidy.drop_nulls().unique())
        texts = pl.select(own.sort_by(own.str.len_bytes(), own)).to_series()
        codes = tidy.replace_strict(texts, np.arange(len(texts)), default=-1, return_dtype=pl.Int64)
        return cls(cells.replace_strict(distinct, codes).to_numpy(), texts)
