"""Repeatable samples of rows, and their quantiles."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ENOUGH_ROWS = 500


def sampled_rows(
    rows: int, most: int, weights: NDArray[np.generic] | None = None
) -> NDArray[np.intp]:
    """Up to `most` positions in order, the same at every call. None has the weight 0."""
    live = np.arange(rows) if weights is None else np.flatnonzero(weights)
    if len(live) <= most:
        return live
    return live[np.sort(np.random.default_rng(0).choice(len(live), most, replace=False))]


def full_rows(numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The rows without a missing value; or all, if those are too few to stand for the others."""
    is_full = np.asarray(~np.isnan(numbers).any(axis=1))
    return is_full | (np.count_nonzero(is_full) < min(len(numbers) / 2, _ENOUGH_ROWS))


def quantiles(
    values: NDArray[np.float64], shares: ArrayLike, weights: NDArray[np.float64] | None = None
) -> NDArray[np.float64]:
    """A whole weight counts as that many copies of its value."""
    if weights is None:
        values, wanted = np.sort(values), np.asarray(shares) * len(values)
        ends = np.ceil(wanted).astype(np.intp) - 1, wanted.astype(np.intp)
    else:
        order = np.argsort(values)
        values, sums = values[order], np.cumsum(weights[order])
        wanted = np.asarray(shares) * sums[-1]
        # Rounding in the sums must not break a tie.
        slack = wanted * len(sums) * np.finfo(float).eps
        ends = np.searchsorted(sums, wanted - slack), np.searchsorted(sums, wanted + slack, "right")
    low, high = values.take(ends, mode="clip")
    return np.asarray(low + (high - low) / 2)
