"""Whole numbers that name or date a row, and are no amount."""

import re

import numpy as np

from centroidal._input.arrays import Floats
from centroidal.table._columns.cells import Texts

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+|#")
_SURE_NAME = re.compile(
    r"\b(id|uid|uuid|guid|sku|ean|isbn|fips|zip|zip ?code|post(al)? ?code|plz)$|^id\b"
    r"|^(tele|mobile |cell )?phone( no| number)?$|(编号|序号|代码|编码|电话|邮编)$"
)
# These are identifiers only if the values look like some.
_LIKELY_NAME = re.compile(
    r"\b(no|nr|num|number|code|key|row|account|invoice|mobile|tel)$|^(index|idx)$|#$|nummer$|号$"
    r"|(cust|customer|client|user|member|person|patient|student|employee|emp|account|order|invoice"
    r"|transaction|product|item|store|shop|record|row|case|session|object|device|respondent)id$"
)
_PERSON_NAME = re.compile(
    r"^(cust|customer|client|user|member|buyer|shopper|patient|account|household|donor|visitor"
    r"|player|card|kunden?|cliente) ?(id|no|nr|num|number|nummer|code|key|name)?$|^(客户|用户|会员)"
)
_THING_NAME = re.compile(r"^(order|article|product|item|store|shop|invoice|receipt|transaction)$")
_CALENDAR_NAME = re.compile(r"\b(year|quarter|month|week|weekday|hour)$")
_PLACE_NAME = re.compile(r"\b(fips|zip|post(al)?|plz)|邮编")
_MEASURE_NAME = re.compile(r"\b(of|per|on|by|in)\b")
_DATE_NAME = re.compile(r"^date\b|(?<!to )\b(date|datum|fecha|timestamp)$|日期")
# These are dates only if the values could be recent ones.
_MOMENT_NAME = re.compile(
    r"\b(joined|created|updated|modified|registered|signup|signed|opened|closed|started|ended|hired"
    r"|ordered|shipped|seen|since|start|end|day|time|at)$"
)
_AMOUNT_NAME = re.compile(
    r"income|salar|wage|price|amount|revenu|sales|spend|cost|value|balance|total|pop|gdp|rent"
    r"|pay|earning|mile|einkommen|gehalt|preis|umsatz|betrag|renda|ingreso|preci?o|prix|收入|金额"
)
# SPSS names its results QCL_1, TSC_1234 and CLU3_1, which `_words` leaves without their digits.
_CLUSTER_NAME = re.compile(
    r"\b([ck]l[uúa]st(er|r)\w{0,2}|(cluster|kmeans)(id|labels?|no|nr|num)|k ?means)\b"
    r"|conglomerado|^(qcl|tsc|clu)$|(聚类|簇)(类别|结果|标签|编号)?$|кластер|クラスター?|군집"
)
_CLUSTER_MEASURE = re.compile(r"\b(size|count|distance|dist|density|headache|of|per)\b")
# A spreadsheet counts days from 1900. These are 1927, and then 2000 and 2036.
_LEAST_DAY, _RECENT_DAYS = 10_000, (36_526, 49_674)
_RECENT_SECONDS = 946_684_800, 2_082_758_400
# As in 20230131, 202301, 31012023 and 1312023, which has lost its leading zero.
_YEAR, _MONTH, _DAY = "(19|20)..", "(0[1-9]|1[0-2])", "(0[1-9]|[12].|3[01])"
_DATE_NUMBER = re.compile(
    f"{_YEAR}{_MONTH}({_DAY}([0-2].[0-5].([0-5].)?)?)?"
    f"|({_DAY}{_MONTH}|{_MONTH}{_DAY}|[1-9]{_DAY}){_YEAR}"
)
_SAMPLE = 200
# The share of values that must differ, or be of one length.
_NEARLY_ALL = 0.9
# Consecutive numbers count the rows if there are this many in order, or this many in any order.
_LEAST_COUNTED = 8, 50
_LONG = 1e9
# Codes of one length, as for areas, have at least this many digits.
_CODE_DIGITS = 4
# In a table's first column, numbers of this many digits need no further sign of being codes.
_KEY_DIGITS = 5
# Within a run, codes are this many times as large as the step between them.
_DENSE = 2000
# This many rows in order of such codes are no chance.
_LEAST_CODES = 12


def is_padded(column: Texts) -> bool:
    """Digits of one length with leading zeros, or more than a float holds."""
    distinct, counts = column.distinct, np.where(column.distinct.is_missing, 0, column.counts)
    if not distinct.is_code.any():
        return False
    lengths = distinct.texts.str.count_matches("[0-9]").to_numpy() * distinct.is_number
    length = lengths[distinct.is_code.argmax()]
    is_even = length >= 2 and counts[lengths == length].sum() > _NEARLY_ALL * counts.sum()
    # An amount of fixed width is often 0, and a code seldom.
    is_amount = counts[distinct.point == 0].sum() > 1
    is_long = 2 * counts[distinct.is_code & (lengths > 15)].sum() > counts.sum()
    return bool((is_even and not is_amount) or is_long)


def is_cluster(name: str, values: Floats | None) -> bool:
    """`values` are the column's numbers, unless it holds words. Clusters count from 0 or 1."""
    words = _words(name)
    if not _CLUSTER_NAME.search(words) or _CLUSTER_MEASURE.search(words):
        return False
    # SPSS saves the distances to the centres under the same name.
    if values is None or words in ("cluster", "qcl"):
        return True
    levels = np.unique(values[~np.isnan(values)])
    return bool(len(levels) and not (levels % 1).any() and levels[-1] <= 2 * len(levels))


def is_own_cluster(name: str) -> bool:
    """Whether this library gives its column of clusters such a name."""
    return bool(re.fullmatch("cluster(_[0-9]+)?", name.lower()))


def names_person(name: str) -> bool:
    return bool(_PERSON_NAME.search(_words(name)))


def names_thing(name: str) -> bool:
    """Whether whole numbers under this name are codes, in a table of transactions."""
    return bool(_THING_NAME.search(_words(name))) or names_person(name)


def calendar_range(name: str) -> int:
    """If it may name a part of a date, the largest value of that but for years. Otherwise 0."""
    words = _words(name)
    return 366 if words == "day of year" else 53 * bool(_CALENDAR_NAME.search(words))


def names_date(name: str) -> bool:
    return bool(_DATE_NAME.search(words := _words(name)) or _MOMENT_NAME.search(words))


def may_name_rows(name: str) -> bool:
    words = _words(name)
    return bool(_SURE_NAME.search(words) or _LIKELY_NAME.search(words)) or names_person(name)


def names_key(name: str) -> bool:
    """Whether an identifier of this name stands for someone or something, and not for an area."""
    return not _PLACE_NAME.search(_words(name))


def is_date(name: str, known: Floats) -> bool:
    """`known` are a column's values without the missing ones, all whole."""
    if known.max() < _LEAST_DAY:
        return False
    distinct = np.unique(known[:: len(known) // _SAMPLE + 1])
    dates = sum(bool(_DATE_NUMBER.fullmatch(f"{value:.0f}")) for value in distinct)
    is_named = _DATE_NAME.search(_words(name)) and known.min() >= _LEAST_DAY
    is_named = is_named or (_MOMENT_NAME.search(_words(name)) and may_count_time(known))
    return bool(is_named or dates >= max(2, _NEARLY_ALL * len(distinct)))


def may_count_time(values: Floats) -> bool:
    """Whether all could be recent days as a spreadsheet counts them, or seconds as Unix does."""
    sample = values[:: len(values) // _SAMPLE + 1]
    least, largest = np.fmin.reduce(sample), np.fmax.reduce(sample)
    is_recent = any(
        start <= least and largest <= end for start, end in (_RECENT_DAYS, _RECENT_SECONDS)
    )
    return is_recent and bool((sample % 10 > 0).any())


def is_identifier(name: str, known: Floats, is_first: bool) -> bool:
    """`known` are a column's values without the missing ones, all whole."""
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
    is_listed = bool((steps > 0).all()) and not _AMOUNT_NAME.search(words)
    return bool(
        (is_listed and _are_codes(known, is_first)) or (is_unique and (counts_rows or is_serial))
    )


def _are_codes(ascending: Floats, is_first: bool) -> bool:
    """Whether these are codes of one length, and no amounts by which the table was sorted."""
    shortest, longest = (len(f"{value:.0f}") for value in ascending[[0, -1]])
    if len(ascending) < _LEAST_CODES or shortest < _CODE_DIGITS or not (ascending % 10).any():
        return False
    # Codes come in runs that are dense for their size. Some may have lost a leading zero.
    middle = np.median(steps := np.diff(ascending))
    is_uneven = 20 * middle < steps.mean() or (middle <= 2 and np.mean(steps == middle) > 0.7)
    has_runs = is_uneven and _DENSE * middle < np.median(ascending)
    is_key = is_first and shortest == longest >= _KEY_DIGITS
    return bool(is_key or (has_runs and longest <= shortest + 1))


def _words(name: str) -> str:
    return " ".join(_WORDS.findall(name)).lower()
