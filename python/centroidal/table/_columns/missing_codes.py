"""Numbers that stand for a missing value, as -9999 does."""

import re
from collections.abc import Sequence

import numpy as np

from centroidal._input.arrays import Floats
from centroidal.table._columns.amounts import Numbers, Reader

_CODE = re.compile(r"-?(9{2,}[6-9]?|8{2,}|7{2,}|9[78])(\.9+|\.25)?|-[19]")
_MOST_CODES = 6
# A positive code lies this many times the range of the real values beyond them. Those must have
# this many levels, and must not end in 9 as prices do.
_FAR, _LEAST_LEVELS = 5, 4


def remove_codes(
    reader: Reader, key: str, numbers: Numbers, codes: Sequence[float], suspects: Sequence[float]
) -> None:
    """Makes the codes missing values, and tells of them and of the suspects."""
    values, name = numbers.values, reader.sheet.names[key]
    for topic, among, verdict in (
        (
            "code",
            codes,
            "a code for a missing value. If that is wrong, name the `missing` codes, or none",
        ),
        ("suspect", suspects, "an amount. If it means no value, name it as `missing`"),
    ):
        if among and (is_meant := np.isin(values, among)).any():
            shown = " and ".join(
                f"{value:.15g}" for value in dict.fromkeys(values[is_meant].tolist())
            )
            row = reader.cells.rows[is_meant.argmax()]
            numbers.guesses[topic] = (
                f"{shown} in column {name!r}, row {row}, was taken as {verdict}."
            )
    numbers.values = without(values, codes)


def without(values: Floats, codes: Sequence[float]) -> Floats:
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def guess_codes(values: Floats) -> tuple[list[float], list[float]]:
    """Of the repeated digits at either end, those that are surely codes, and those that may be."""
    found: list[float] = []
    while len(found) < _MOST_CODES:
        least, largest = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if not (ends := [end for end in (least, largest) if _CODE.fullmatch(f"{end:.15g}")]):
            break
        found, values = [*found, ends[0]], without(values, ends[:1])
    codes, suspects = list[float](), list[float]()
    if not found or np.isnan(least):
        return codes, suspects
    levels = np.unique(values[~np.isnan(values)])
    is_measure = len(levels) >= _LEAST_LEVELS and np.mean(np.floor(levels) % 10 == 9) <= 0.5
    for value in found:
        is_far = value - largest > _FAR * (largest - least) > 0
        is_longer = value > 9000 or len(str(int(value))) > len(str(int(largest)))
        is_lone_negative = value < 0 <= least
        if value <= -99 and (is_lone_negative or least - value > largest - least):
            codes.append(value)
        elif is_far or (is_lone_negative and largest > -value):
            (codes if is_far and is_longer and is_measure else suspects).append(value)
    return codes, suspects


def is_far_code(value: float, size: float) -> bool:
    """Whether `guess_again` may take this for a missing value, in a column of this magnitude."""
    return value < -10 * size and bool(_CODE.fullmatch(f"{value:.15g}"))


def guess_again(
    values: Floats, known: Sequence[float], size: float
) -> tuple[list[float], list[float]]:
    """For a model that had these codes and this typical magnitude. Even one row can be judged."""
    codes, suspects = guess_codes(np.append(without(values, known), [0, 2 * size]))
    # The fit may have seen such a value, and found it ordinary.
    are_sure = [code for code in codes if is_far_code(code, size)]
    return [*known, *are_sure], [
        value for value in codes + suspects if value not in [*are_sure, -1, -9]
    ]
