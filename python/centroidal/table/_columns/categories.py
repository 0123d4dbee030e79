"""From a column's text to its categories."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.amounts import Reader
from centroidal.table._read.numbers import Parsed

_TICKS = {"x", "y", "yes", "true", "ja", "oui", "\u2713", "\u2714", "是"}


class Categories(NamedTuple):
    codes: Floats
    keys: list[str]
    """What is left of each category without differences of case and spacing."""
    labels: list[str]
    """The most common spelling of each."""
    spellings: list[list[str]]
    """The others."""


def categories(reader: Reader, key: str, known: Collection[str] | None = None) -> Categories:
    """Those of a column that is used, in order of appearance. `known` are the keys at the fit."""
    (codes, distinct, counts), name = reader.text(key), reader.sheet.names[key]
    texts, keys = distinct.texts.to_list(), np.array(distinct.keys.to_list(), object)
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
    is_guess = (keys != "none") & (known is None)
    guesses = {
        "merged": (is_merged, f"counts as {labels.get(keys[is_merged.argmax()])!r}"),
        "meant": (is_kept & distinct.is_missing & is_guess, "is a category"),
        "placeholder": (~is_kept & (keys != ""), "was taken as missing"),
    }
    for topic, (is_guessed, guess) in guesses.items():
        if is_guessed.any():
            reader.sheet.note(f"{reader.place(key, is_guessed)} {guess}.", topic, name)
    code_of = dict(zip(labels, range(len(labels)), strict=True))
    values = np.where(is_kept, [code_of.get(own, np.nan) for own in keys], np.nan)
    spellings: dict[str, list[str]] = {own: [] for own in labels}
    for at in np.flatnonzero(is_kept).tolist():
        if texts[at] != labels[keys[at]]:
            spellings[keys[at]].append(texts[at])
    return Categories(values[codes], list(labels), list(labels.values()), list(spellings.values()))


def is_category(distinct: Parsed, known: Collection[str] | None = None) -> NDArray[np.bool_]:
    """For each distinct text, whether it is a category, even if it looks like a missing value."""
    is_kept = ~distinct.is_missing
    if not is_kept.all():
        meant = _meant(distinct.texts.filter(is_kept).head(1000)) if known is None else known
        for at in np.flatnonzero(distinct.is_missing).tolist():
            is_kept[at] = distinct.keys[at] == "none" or distinct.keys[at] in meant
    return is_kept


def _meant(others: Iterable[str]) -> list[str]:
    """NA beside other codes, a minus beside a plus and a blank beside a tick are categories."""
    others = set(map(str.strip, others))
    lowered = set(map(str.lower, others))
    return [
        *["na"] * any(re.fullmatch("[A-Z]{2,5}", other) for other in others),
        *["-"] * ("+" in others),
        *[""] * (len(lowered) == 1 and lowered <= _TICKS),
    ]
