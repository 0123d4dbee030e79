"""Numbers that stand for a missing value, as -9999 does."""

import re
from collections.abc import Sequence

import numpy as np

from centroidal._input.arrays import Floats

_CODE = re.compile(r"-?(9{2,}[6-9]?|8{2,}|7{2,}|9[78])(\.9+|\.25)?|-[19]")
_MOST_CODES = 6
# A positive code lies this many times the range of the real values beyond them. Those must have
# this many levels, and must not end in 9 as prices do.
_FAR, _LEAST_LEVELS = 5, 4
# It fills at most this share of the rows. More would be a price, or a segment in its own right.
_MOST_SHARE = 0.15
# A negative number may be a refund if this share of the others lie on either side of its size.
_TYPICAL_SHARE = 0.05
_USUAL_CODES = [digit * count for digit in "987" for count in range(2, 10 if digit == "9" else 6)]
_USUAL_CODES += [nines + end for nines in ("99", "999", "9999") for end in (*"678", ".9", ".99")]
_USUAL_CODES += ["999.25"]


def without(values: Floats, codes: Sequence[float]) -> Floats:
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def guess_codes(column: Floats) -> tuple[list[float], list[float]]:
    """Of the repeated digits at either end, those that are surely codes, and those that may be."""
    found, values = list[float](), column
    while len(found) < _MOST_CODES:
        least, largest = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if not (ends := [end for end in (least, largest) if _CODE.fullmatch(f"{end:.15g}")]):
            break
        found, values = [*found, ends[0]], without(values, ends[:1])
    codes, suspects = list[float](), list[float]()
    if not found or np.isnan(least):
        return codes, suspects
    levels = np.unique(values := values[~np.isnan(values)])
    is_measure = len(levels) >= _LEAST_LEVELS and bool(np.mean(np.floor(levels) % 10 == 9) <= 0.5)
    for value in found:
        count = int(np.count_nonzero(column == value))
        if value < 0:
            below, above = np.mean((values > 0) & (values <= -value)), np.mean(values >= -value)
            is_refund = min(below, above) >= _TYPICAL_SHARE or np.sum(column == -value) >= count
            is_apart = least >= 0 or least - value > largest - least
            is_sure = value <= -99 and is_apart and not (is_refund and value > -1000)
            is_suspect = is_apart and (value <= -99 or (least >= 0 and largest > -value))
        else:
            is_suspect = value - largest > _FAR * (largest - least) > 0
            is_longer = value > 9000 or len(str(int(value))) > len(str(int(largest)))
            is_rare = count <= max(1, _MOST_SHARE * len(column))
            is_sure = is_suspect and is_longer and is_measure and is_rare
        if is_sure or is_suspect:
            (codes if is_sure else suspects).append(value)
    return codes, suspects


def far_codes(least: float, largest: float, size: float) -> list[float]:
    """The usual negative codes that a column of this range and magnitude cannot hold as values."""
    bound = min(-10 * size, least if least >= 0 else 2 * least - largest)
    return [-float(code) for code in _USUAL_CODES if -float(code) < bound]
