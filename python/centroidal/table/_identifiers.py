"""Whole numbers that name or date a row, and are no amount."""

import re

import numpy as np
import polars as pl

from centroidal._arrays import Floats

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+|#")
_SURE_NAME = re.compile(
    r"\b(id|uid|uuid|guid|sku|ean|isbn|zip|zip ?code|post(al)? ?code|plz)$|^id\b"
    r"|^(tele|mobile |cell )?phone( no| number)?$|(编号|序号|代码|编码|电话|邮编)$"
)
# These are identifiers only if the values look like some.
_LIKELY_NAME = re.compile(
    r"\b(no|nr|num|number|code|key|row|account|invoice|mobile|tel)$|^(index|idx)$|#$|nummer$|号$"
    r"|(?<!pa)(?<!ac)(?<!\bb)id$"
)
_MEASURE_NAME = re.compile(r"\b(of|per|on|by|in)\b")
_DATE_NAME = re.compile(r"^date\b|(?<!to )\b(date|datum|fecha|timestamp)$|日期")
# A spreadsheet counts days from 1900.
_LEAST_DAY = 10_000
# The share of values that must differ, or be of one length.
_NEARLY_ALL = 0.9
# Consecutive numbers count the rows if there are this many in order, or this many in any order.
_LEAST_COUNTED = 8, 50
_LONG = 1e9


def is_padded(texts: pl.Series) -> bool:
    """Digits of one length with leading zeros, or more than a float holds."""
    texts = texts.drop_nulls().cast(pl.String).str.strip_chars().str.strip_chars("='\"")
    digits = texts.filter(texts.str.contains("^[0-9]{3,}$"))
    is_even = len(digits) > _NEARLY_ALL * len(texts) and digits.str.len_bytes().n_unique() == 1
    # An amount of fixed width is often 0, and a code seldom.
    is_amount = digits.str.contains("^0+$").sum() > 1
    is_long = 2 * digits.str.contains("^[0-9]{16}").sum() > len(texts)
    return (is_even and digits.str.starts_with("0").any() and not is_amount) or is_long


def is_day(name: str, known: Floats) -> bool:
    """`known` are a column's values without gaps, all whole."""
    return bool(_DATE_NAME.search(_words(name)) and known.min() >= _LEAST_DAY)


def is_identifier(name: str, known: Floats) -> bool:
    """`known` are a column's values without gaps, all whole."""
    words, distinct = _words(name), np.unique(known)
    if _SURE_NAME.search(words):
        return True
    if distinct[0] < 0:
        return False
    span, is_unique = np.ptp(distinct), len(distinct) >= _NEARLY_ALL * len(known)
    if _LIKELY_NAME.search(words) and not _MEASURE_NAME.search(words):
        lengths = np.bincount(np.log10(np.maximum(known, 1)).astype(int))
        is_even = lengths.max() >= _NEARLY_ALL * len(known) and lengths.argmax() >= 2
        if is_even or (distinct[0] > 0 and span < 5 * len(distinct)):
            return True
    steps = np.diff(known)
    is_ordered = bool((steps > 0).all() or (steps < 0).all())
    counts_rows = span < 1.02 * len(distinct) and len(known) >= _LEAST_COUNTED[not is_ordered]
    # Time stamps and serial numbers are long, and share their first digits.
    is_serial = is_ordered and distinct[0] >= _LONG and span < distinct[0] / 4
    return bool(is_unique and (counts_rows or is_serial))


def _words(name: str) -> str:
    return " ".join(_WORDS.findall(name)).lower()
