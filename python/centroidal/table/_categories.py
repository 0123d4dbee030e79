"""From a column's text to its categories."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from centroidal._arrays import Floats
from centroidal.table import _numbers
from centroidal.table._cells import Plain, text_of

_TICKS = {"x", "y", "yes", "true", "ja", "oui", "\u2713", "\u2714", "是"}


class Categories(NamedTuple):
    codes: Floats
    keys: list[str]
    """What is left of each category without differences of case and spacing."""
    labels: list[str]
    """The most common spelling of each."""


def categories(column: Plain | pl.Series, known: Collection[str] | None = None) -> Categories:
    """In order of appearance. What looks like a gap is none if it is among the `known` keys."""
    texts = text_of(column).fill_null("").alias("text")
    found = texts.to_frame().group_by("text", maintain_order=True).len()
    found = found.with_columns(tidy=_numbers.tidied(pl.col("text")))
    tidy = pl.col("tidy")
    key = pl.when(tidy.str.len_chars() > 1).then(tidy.str.to_lowercase()).otherwise(tidy)
    found = found.with_columns(
        key=key.str.replace(r"^0*([0-9]+?)(?:\.0*)?$|^(.{3,})\.$", "${1}${2}")
    )
    is_gap = tidy.str.to_lowercase().is_in(_numbers.GAPS)
    meant = _meant_gaps(found.filter(~is_gap)["tidy"]) if known is None else known
    found = found.filter(~is_gap | pl.col("key").is_in(list(meant)))
    usual = pl.col("text").get(pl.col("len").arg_max()).str.strip_chars().str.normalize("NFC")
    kinds = found.group_by("key", maintain_order=True).agg(label=usual.replace("", "(blank)"))
    found = found.join(kinds.with_row_index("code"), "key")
    codes = texts.replace_strict(
        found["text"], found["code"], default=None, return_dtype=pl.Float64
    )
    return Categories(codes.to_numpy(), kinds["key"].to_list(), kinds["label"].to_list())


def _meant_gaps(others: pl.Series) -> list[str]:
    """NA beside other codes, a minus beside a plus and a blank beside a tick are categories."""
    is_tick = (
        others.str.to_lowercase().is_in(_TICKS).all() and others.str.to_lowercase().n_unique() == 1
    )
    return [
        *["na"] * others.str.contains("^[A-Z]{2,5}$").any(),
        *["-"] * ("+" in others),
        *[""] * is_tick,
    ]
