"""Column scaling and feature weights.

A distance depends on differences alone, so scaling needs no offset and no scaled copy: the core
multiplies each column's differences by a factor, and centres stay in the user's units. Only the
cosine depends on where the origin is.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from centroidal._input.arrays import Floats, Matrix, as_vector
from centroidal._input.names import Names
from centroidal._input.sparse import Rows, SparseMatrix, narrowed

# Columns are read this many at a time: about one cache line of each row.
_COLUMN_BATCH = 8
# They are turned in blocks that stay in the cache.
_ROW_BATCH = 4096
_ROUNDING = 8 * np.finfo(np.float64).eps
_SMALLEST_SPREAD = 1e-290

Spread = Callable[[Floats, Floats | None], float]


def mean(values: Floats, weights: Floats | None) -> float:
    return float(values[0] + np.average(values - values[0], weights=weights))


def standard_deviation(values: Floats, weights: Floats | None) -> float:
    span = _range(values, weights)
    if span == 0:
        return 0.0
    # In units of the range, no square overflows or underflows.
    values = (values - values[0]) / span
    weights = None if weights is None else weights / weights.max()
    deviations = values - np.average(values, weights=weights)
    return span * float(np.sqrt(np.average(deviations**2, weights=weights)))


def _range(values: Floats, _weights: Floats | None) -> float:
    return float(values.max() - values.min())


def _interquartile_range(values: Floats, weights: Floats | None) -> float:
    lower, upper = _quantiles(values, weights, [0.25, 0.75])
    return float(upper - lower)


def weight_of_one_copy(least: float, largest: float) -> float:
    """In a quantile, a row stands for as many copies as its weight, and for at least one."""
    return min(1.0, max(least, largest * 1e-15))


def _quantiles(values: Floats, weights: Floats | None, shares: list[float]) -> Floats:
    if weights is None:
        return np.quantile(values, shares)
    order = np.argsort(values)
    copies = weights[order] / weight_of_one_copy(weights.min(), weights.max())
    ends = np.cumsum(copies)
    ranks = np.column_stack([ends - copies, ends - np.minimum(copies, 1)]).ravel()
    places: Floats = np.array(shares) * (ends[-1] - 1)
    return np.interp(places, ranks, np.repeat(values[order], 2))


_SPREADS: dict[str, Spread] = {
    "standard": standard_deviation,
    "minmax": _range,
    "robust": _interquartile_range,
}


_ORIGINS: dict[str, Spread] = {
    "standard": mean,
    "minmax": lambda values, _: values.min(),
    "robust": lambda values, weights: _quantiles(values, weights, [0.5])[0],
}


def origin(scale: str, matrix: Matrix, weights: Floats | None) -> Floats:
    """What scikit-learn's scaler of this kind takes off each column."""
    return np.array([_ORIGINS[scale](*column) for column in live_columns(matrix, weights)])


def spreads(scale: object, matrix: Rows, weights: Floats | None) -> Floats:
    """What each column is divided by. A column without spread is left as it is."""
    spread_of, found = spread_function(scale), np.ones(matrix.shape[1])
    if isinstance(matrix, SparseMatrix):
        used, matrix = narrowed(matrix)
    else:
        used = np.arange(len(found))
    found[used] = [_divisor(spread_of, *column) for column in live_columns(matrix, weights)]
    return usable(scale, found)


def spreads_with_gaps(scale: object, numbers: Floats, weights: Floats | None) -> Floats:
    """Like `spreads`, over the values that are not NaN."""
    spread_of, found = spread_function(scale), np.ones(numbers.shape[1])
    for at, (column, own) in enumerate(live_columns(numbers, weights)):
        if (known := ~np.isnan(column)).any():
            found[at] = _divisor(spread_of, column[known], None if own is None else own[known])
    return usable(scale, found)


def spread_function(scale: object) -> Spread:
    if not isinstance(scale, str) or scale not in _SPREADS:
        raise ValueError(
            f"scale={scale!r} is not valid; pass None, 'standard', 'minmax' or 'robust'"
        )
    return _SPREADS[scale]


def usable(scale: object, found: Floats) -> Floats:
    if found.min(initial=1) < _SMALLEST_SPREAD:
        raise ValueError(
            f"scale={scale!r} found a spread of {min(found):.1e} in column {np.argmin(found)}, "
            f"below the limit of {_SMALLEST_SPREAD}; rescale that column"
        )
    return found


def live_columns(matrix: Rows, weights: Floats | None) -> Iterator[tuple[Floats, Floats | None]]:
    """Each column's values in the rows of positive weight, with those weights."""
    live: Any = slice(None) if weights is None else weights > 0
    weights = None if weights is None else weights[live]
    if isinstance(matrix, SparseMatrix):
        yield from _sparse_columns(matrix.source[live].tocsc(), weights)
        return
    for first in range(0, matrix.shape[1], _COLUMN_BATCH):
        rows = matrix[live, first : first + _COLUMN_BATCH]
        batch = np.empty(rows.shape[::-1], rows.dtype)
        for at in range(0, len(rows), _ROW_BATCH):
            batch[:, at : at + _ROW_BATCH] = rows[at : at + _ROW_BATCH].T
        yield from ((column.astype(np.float64, copy=False), weights) for column in batch)


def _sparse_columns(matrix: Any, weights: Floats | None) -> Iterator[tuple[Floats, Floats]]:
    """One zero stands for all of a column's, with their weight."""
    weights = np.ones(matrix.shape[0]) if weights is None else weights
    total = weights.sum()
    for first, end in zip(matrix.indptr, matrix.indptr[1:], strict=False):
        values, own = matrix.data[first:end].astype(np.float64), weights[matrix.indices[first:end]]
        rest = total - own.sum() if len(own) < len(weights) else 0
        yield (np.append(values, 0), np.append(own, rest)) if rest > 0 else (values, own)


def _divisor(spread_of: Spread, column: Floats, weights: Floats | None) -> float:
    spread, size = spread_of(column, weights), max(column.max(), -column.min())
    # The median takes a sort, and seldom decides.
    if 0 < spread <= _ROUNDING * size:
        size = abs(_quantiles(column, weights, [0.5])[0])
    return divisor(spread, float(size))


def divisor(spread: float, size: float) -> float:
    """What a column of this spread and typical magnitude is divided by."""
    if spread == 0:
        return 1.0
    # Shares that sum to 1 differ by rounding alone, which must not be blown up into a signal.
    return spread if spread > _ROUNDING * size else max(1.0, size)


def root(weights: Floats, metric: str, p: float) -> Floats:
    """The factors on differences that multiply each column's term of the distance by its weight."""
    if metric == "minkowski":
        return weights ** (1 / p) if 1 <= p < np.inf else weights
    return weights if metric in ("manhattan", "cityblock", "l1", "chebyshev") else np.sqrt(weights)


def column_weights(feature_weights: Any, names: Names, columns: int) -> Floats:
    """One checked weight for each column, from a sequence or from a mapping of names."""
    if hasattr(feature_weights, "index") and hasattr(feature_weights, "to_dict"):
        # A pandas Series is a mapping, unless its index merely counts.
        index = list(feature_weights.index)
        counts = index == list(range(columns)) and set(names or ()) != set(index)
        feature_weights = list(feature_weights) if counts else feature_weights.to_dict()
    if isinstance(feature_weights, Mapping):
        feature_weights = _by_name(feature_weights, names)
    weights = as_vector(feature_weights, "feature_weights")
    if len(weights) != columns:
        raise ValueError(
            f"feature_weights has {len(weights)} entries but X has {columns} columns; "
            "pass one for each column"
        )
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(bad) > 0:
        column = bad[0] if names is None else repr(names[bad[0]])
        raise ValueError(
            f"feature_weights is {weights[bad[0]]} for column {column}; pass finite numbers >= 0"
        )
    if not weights.any():
        raise ValueError("feature_weights is zero everywhere; give a column a positive weight")
    return weights


def _by_name(weights: Mapping[Hashable, Any], names: Names) -> list[Any]:
    if names is None:
        raise ValueError(
            "feature_weights names columns but X has no names; pass a data frame as X, "
            "or one weight for each column"
        )
    unknown = [name for name in weights if name not in names]
    if unknown:
        raise ValueError(f"feature_weights names {unknown}, which X lacks; choose from {names}")
    return [weights.get(name, 1.0) for name in names]
