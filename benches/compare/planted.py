"""Generated tables with planted groups, and the flaws that real tables add to them."""

from collections.abc import Callable

import numpy as np
import pandas as pd

Change = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def planted(rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """2 to 8 groups of unequal size and spread, in 2 to 20 columns of any unit.

    The nearest two lie 7 to 12 deviations apart. A third of the tables have categories that follow
    the groups.
    """
    k, columns = rng.integers(2, 9), rng.choice([2, 2, 3, 4, 6, 8, 12, 20])
    rows = int(np.exp(rng.uniform(np.log(40 * k), np.log(6000))))
    shares = rng.uniform(1, rng.choice([1.01, 3, 8]), k)
    groups = rng.choice(k, rows, p=shares / shares.sum())
    middles = rng.normal(size=(k, columns))
    gaps = np.linalg.norm(middles[:, None] - middles, axis=2)[np.triu_indices(k, 1)]
    spreads = rng.uniform(rng.choice([1, 0.7]), 1, (k, columns))
    values = middles[groups] * rng.uniform(7, 12) / gaps.min()
    values += spreads[groups] * rng.normal(size=values.shape)
    values += rng.choice([0, 1, 5]) * np.abs(values).max(axis=0)
    frame = pd.DataFrame(values * 10 ** rng.uniform(-2, 3, columns)).add_prefix("x")
    for at in range(rng.choice([0, 0, 0, 0, 1, 3])):
        levels = rng.integers(2, 7)
        usual, stray = rng.integers(levels, size=k)[groups], rng.integers(levels, size=rows)
        frame[f"kind{at}"] = _names(np.where(rng.random(rows) < 0.85, usual, stray))
    return frame, groups


def noise(rng: np.random.Generator) -> pd.DataFrame:
    """Independent columns: Gaussian, uniform, skewed or ratings, and sometimes categories."""
    rows, columns = int(np.exp(rng.uniform(np.log(40), np.log(5000)))), rng.choice([1, 2, 3, 6, 20])
    draws = [
        lambda: rng.normal(size=rows),
        lambda: rng.random(rows),
        lambda: rng.lognormal(size=rows),
        lambda: rng.integers(1, 6, rows),
    ]
    kinds = rng.integers(4, size=columns) if rng.random() < 0.5 else [rng.integers(4)] * columns
    frame = pd.DataFrame({f"x{at}": draws[kind]() for at, kind in enumerate(kinds)})
    return _noise_categories(frame, rng) if rng.random() < 0.4 else frame


def _names(codes: np.ndarray) -> np.ndarray:
    return np.char.add("level ", codes.astype(str))


def _numeric(frame: pd.DataFrame) -> list[str]:
    return list(frame.select_dtypes("number"))


def _noise_categories(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    levels = rng.integers(2, 7, rng.integers(1, 4))
    drawn = (_names(rng.integers(count, size=len(frame))) for count in levels)
    return frame.assign(**{f"noise{at}": names for at, names in enumerate(drawn)})


def _noise_numbers(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    rows = len(frame)
    return frame.assign(
        coin=rng.integers(2, size=rows), normal=rng.normal(size=rows), uniform=rng.random(rows)
    )


def _noise_amounts(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    rows = len(frame)
    drawn = {
        "refund": (rng.random(rows) < rng.uniform(0.1, 0.6)) * rng.lognormal(3, 1, rows),
        "fee": rng.choice([5, 10, 15, 50], rows),
        "gift": np.where(rng.random(rows) < rng.uniform(0.5, 0.9), np.nan, rng.random(rows)),
    }
    return frame.assign(**{name: drawn[name] for name in rng.choice(list(drawn), 2)})


def _exponentiated(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    names, rate = _numeric(frame), rng.uniform(0.5, 2)
    chosen = rng.choice(names, rng.integers(1, len(names) + 1), replace=False)
    scores = (frame[chosen] - frame[chosen].mean()) / frame[chosen].std()
    return frame.assign(**100 * np.exp(rate * scores))


def _wild_rows(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    frame, names = frame.copy(), _numeric(frame)
    size = frame[names].std() * 10 ** rng.uniform(1, 4)
    for row in rng.choice(len(frame), 3, replace=False):
        chosen = rng.choice(names, rng.choice([1, len(names)]), replace=False)
        frame.loc[row, chosen] += size[chosen] * rng.choice([-1, 1, 1], len(chosen))
    return frame


CHANGES: dict[str, Change] = {
    "as planted": lambda frame, _: frame,
    "noise categories": _noise_categories,
    "noise numbers": _noise_numbers,
    "noise refunds, fees or gifts": _noise_amounts,
    "exponentiated columns": _exponentiated,
    "three wild rows": _wild_rows,
    "3% missing cells": lambda frame, rng: frame.mask(rng.random(frame.shape) < 0.03),
}
