"""Which columns say something about a row's kind, and which only name or describe it."""

import re

import numpy as np
import polars as pl

from centroidal._arrays import Floats
from centroidal.table._values import Categories, Numbers

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|#")
_NAMES_A_THING = {
    "id",
    "uid",
    "uuid",
    "guid",
    "zip",
    "zipcode",
    "postcode",
    "postal",
    "plz",
    "phone",
}
_MAY_NUMBER_ROWS = {"no", "nr", "num", "number", "nummer", "code", "key", "row", "#"}
_CHINESE_IDS = ("编号", "序号", "代码", "编码", "学号", "工号", "卡号", "账号", "电话", "邮编")
_DATE = (
    r"(?i)^(?:[0-9]{4}[-/.年][0-9]{1,2}[-/.月]|[0-9]{4}-[0-9]{2}$"
    r"|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}"
    r"|[0-9]{1,2}[-. ]+\p{L}{3,9}[-., ]+[0-9]{2}|\p{L}{3,9}\.? [0-9]{1,2},? [0-9]{4}"
    r"|[0-9]{1,2}:[0-9]{2})"
)
_DATE_NAME = re.compile(r"^date\b|(?<!to )\b(date|datum|fecha|timestamp)$|日期", re.IGNORECASE)
# A spreadsheet counts days from 1900.
_LEAST_DAY = 10_000
_SAMPLE = 1000
# Up to this many categories may have long names.
_FEW = 20


def is_earlier_result(name: str) -> bool:
    return re.fullmatch(r"cluster(_[0-9]+)?", name) is not None


def is_numeric(numbers: Numbers) -> bool:
    """Whether any words are strays, and not categories beside numbered ones, as in 1, 2, 3, 4+."""
    known = numbers.values[~np.isnan(numbers.values)]
    strays = len(numbers.stray_rows)
    if strays == 0 or len(known) == 0:
        return strays == 0
    has_placeholders = len(numbers.strays) <= 2 and len(np.unique(known)) > 12
    return strays <= max(1, len(known) // 9) or has_placeholders


def is_code(texts: pl.Series) -> bool:
    """Digits of one length with leading zeros, or more than a float holds."""
    texts = texts.drop_nulls().cast(pl.String).str.strip_chars().str.strip_chars("='\"")
    digits = texts.filter(texts.str.contains("^[0-9]{3,}$"))
    is_even = len(digits) > 0.9 * len(texts) and digits.str.len_bytes().n_unique() == 1
    return (is_even and digits.str.starts_with("0").any()) or (
        2 * digits.str.contains("^[0-9]{16}").sum() > len(texts)
    )


def names_a_thing(name: str) -> bool:
    words = [word.lower() for word in _WORDS.findall(name)] or [""]
    return (
        words[-1] in _NAMES_A_THING
        or words[0] in ("id", "zip", "postal")
        or name.endswith(_CHINESE_IDS)
    )


def flaw_of_numbers(name: str, values: Floats) -> str | None:
    """Why a numeric column should be left out, if it should."""
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return "empty"
    if known.min() == known.max():
        return "constant"
    if (known[:_SAMPLE] % 1).any() or (known % 1).any():
        return None
    if _DATE_NAME.search(" ".join(_WORDS.findall(name))) and known.min() >= _LEAST_DAY:
        return "dates or times"
    distinct = np.unique(known)
    if len(distinct) < 0.9 * len(known):
        return None
    last = [word.lower() for word in ("", *_WORDS.findall(name))][-1]
    steps = np.diff(known)
    is_ordered = bool((steps > 0).all() or (steps < 0).all())
    counts_rows = len(known) >= 8 and np.ptp(distinct) < 1.02 * len(distinct) and distinct[0] >= 0
    is_long = distinct[0] >= 1e9 and distinct[-1] < 10 * distinct[0] and is_ordered
    is_named = last in _MAY_NUMBER_ROWS or (is_ordered and last.endswith(("id", "index")))
    return (
        "identifier"
        if (counts_rows and (is_ordered or len(known) >= 50)) or is_long or is_named
        else None
    )


def flaw_of_categories(found: Categories) -> str | None:
    """Why a column of text should be left out, if it should."""
    distinct, filled = len(found.keys), np.count_nonzero(~np.isnan(found.codes))
    if distinct <= 1:
        return "constant" if distinct else "empty"
    labels = pl.Series(found.labels[:: distinct // _SAMPLE + 1])
    if labels.str.contains(_DATE).sum() > 0.8 * len(labels):
        return "dates or times"
    words = labels.str.count_matches(r"\p{Han}{1,2}|[^\s\p{Han}]+").to_numpy().mean()
    if words >= 8 or (words >= 4 and distinct > min(_FEW, filled / 2)):
        return "free text"
    if distinct > 0.9 * filled:
        return "identifier"
    # Categories of a row or two each would only echo the cluster that those rows begin in.
    if distinct > max(filled / 2, 3) or distinct > max(filled / 5, _FEW):
        return f"too many categories ({distinct:,} in {filled:,} rows)"
    return None


def has_few_codes(values: Floats) -> bool:
    """Whether a column holds only 1, 2, 3 or the like, which may stand for categories."""
    distinct = np.unique(values[:_SAMPLE][~np.isnan(values[:_SAMPLE])])
    return len(values) >= 50 and 3 <= len(distinct) <= 6 and bool(np.isin(distinct, range(7)).all())
