"""Numbers that stand for a missing value, as -9999 does."""

import re
from collections.abc import Sequence

import numpy as np

from centroidal._input.arrays import Floats
from centroidal.table._columns.amounts import Numbers, Reader

_NINES = re.compile(r"-?9{2,}[6-9]?(\.9+)?|-[19]")
_MOST_CODES = 5
# A positive code lies this many times the range of the real values beyond them.
_FAR = 5


def remove(
    reader: Reader, key: str, numbers: Numbers, given: Sequence[float] | None, size: float = 0
) -> list[float] | None:
    """Makes a column's codes missing values, and returns them; None if nothing looks like one.

    `size` is the column's typical magnitude at the fit, by which even a single row can be judged.
    """
    values, name = numbers.values, reader.sheet.names[key]
    codes, suspects = (list(given), []) if given is not None else _guessed(values, size)

    def first(among: list[float]) -> str:
        at = np.isin(values, among).argmax()
        return f"{values[at]:g} in column {name!r}, row {reader.cells.rows[at]},"

    if suspects:
        numbers.guesses["suspect"] = (
            f"{first(suspects)} was taken as an amount. If it means no value, name it as `missing`."
        )
    if codes and (is_code := np.isin(values, codes)).any():
        numbers.guesses["code"] = (
            f"{first(codes)} was taken as a code for a missing value ({is_code.sum():,} in all). "
            "If wrongly, name the `missing` codes, or none."
        )
        numbers.values = np.where(is_code, np.nan, values)
    return codes if given is not None or codes or suspects else None


def _guessed(values: Floats, size: float) -> tuple[list[float], list[float]]:
    """Of the nines at either end, those that are surely codes, and those that may be."""
    found: list[float] = []
    while len(found) < _MOST_CODES and len(values):
        ends = np.fmin.reduce(values), np.fmax.reduce(values)
        if not (nines := [float(end) for end in ends if _NINES.fullmatch(f"{end:.15g}")]):
            break
        found.append(nines[0])
        values = values[values != nines[0]]
    if not found or not len(
        rest := np.append(values[~np.isnan(values)], [0, 2 * size] if size else [])
    ):
        return [], []
    least, largest, codes, suspects = rest.min(), rest.max(), list[float](), list[float]()
    are_prices = np.mean(np.floor(np.unique(rest)) % 10 == 9) > 0.5
    for value in found:
        is_far = max(least - value, value - largest) > (largest - least) * (
            1 if value < 0 else _FAR
        )
        is_only_negative = value < 0 <= least
        is_wider = value >= 9996 or len(str(int(value))) > len(str(int(largest)))
        if (value <= -99 and (is_far or is_only_negative)) or (
            value > 0 and is_far and is_wider and not are_prices
        ):
            codes.append(value)
        elif (is_far and value > 0) or (is_only_negative and largest > -value and not size):
            suspects.append(value)
    return codes, suspects
