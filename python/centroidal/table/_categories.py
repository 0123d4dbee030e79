"""From a column's text to its categories."""

import unicodedata
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._arrays import Floats
from centroidal.table._amounts import Reader
from centroidal.table._numbers import Parsed

_TICKS = {"x", "y", "yes", "true", "ja", "oui", "\u2713", "\u2714", "是"}


class Categories(NamedTuple):
    codes: Floats
    keys: list[str]
    """What is left of each category without differences of case and spacing."""
    labels: list[str]
    """The most common spelling of each."""


def categories(reader: Reader, key: str, known: Collection[str] | None = None) -> Categories:
    """Those of a column that is used, in order of appearance. `known` are the keys at the fit."""
    (codes, distinct, counts), name = reader.text(key), reader.sheet.names[key]
    texts, keys = distinct.texts.to_list(), distinct.keys.to_list()
    is_kept = is_category(distinct, known)
    usual: dict[str, int] = {}
    for at in np.flatnonzero(is_kept).tolist():
        if counts[at] > counts[usual.setdefault(keys[at], at)]:
            usual[keys[at]] = at
    labels = {
        own: unicodedata.normalize("NFC", texts[at].strip()) or "(blank)"
        for own, at in usual.items()
    }
    is_merged = is_kept & [
        text.strip() not in ("", labels.get(own)) for text, own in zip(texts, keys, strict=True)
    ]
    is_guess = (distinct.keys != "none").to_numpy() & (known is None)
    for is_guessed, guess in (
        (is_merged, f"counts as {labels.get(keys[is_merged.argmax()])!r}"),
        (is_kept & distinct.is_missing & is_guess, "is a category"),
        (~is_kept & (distinct.keys != "").to_numpy(), "was taken as missing"),
    ):
        if is_guessed.any():
            reader.sheet.note(f"{reader.place(key, is_guessed)} {guess}.", guess[:9], name)
    code_of = dict(zip(labels, range(len(labels)), strict=True))
    values = np.where(is_kept, [code_of.get(own, np.nan) for own in keys], np.nan)
    return Categories(values[codes], list(labels), list(labels.values()))


def is_category(distinct: Parsed, known: Collection[str] | None = None) -> NDArray[np.bool_]:
    """For each distinct text, whether it is no missing value, though it may look like one."""
    meant = _meant(distinct.texts.filter(~distinct.is_missing)) if known is None else known
    return np.asarray(~distinct.is_missing | distinct.keys.is_in(["none", *meant]).to_numpy())


def _meant(others: pl.Series) -> list[str]:
    """NA beside other codes, a minus beside a plus and a blank beside a tick are categories."""
    others = others.str.strip_chars()
    lowered = set(others.head(len(_TICKS)).str.to_lowercase())
    return [
        *["na"] * others.str.contains("^[A-Z]{2,5}$").any(),
        *["-"] * ("+" in others),
        *[""] * (len(lowered) == 1 and lowered <= _TICKS),
    ]
