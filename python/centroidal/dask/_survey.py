"""The first pass: it checks the rows, and finds their magnitude and each column's spread."""

from typing import NamedTuple

import numpy as np

from centroidal import _native
from centroidal._input import scaling as _scaling
from centroidal._input.arrays import Floats
from centroidal.dask._chunks import Chunk, Chunks
from centroidal.dask._quantiles import quantiles


class Survey(NamedTuple):
    rows: int
    """Those of positive weight."""
    weight: float
    weight_range: tuple[float, float]
    least: Floats
    largest: Floats
    means: Floats
    deviations: Floats


def survey(chunks: Chunks, scale: object, threads: int) -> tuple[Survey, Floats | None]:
    """With what each column is to be divided by."""
    if scale is not None:
        _scaling.spread_function(scale)
    found = chunks.fold(_of_chunk, _merged, scale is not None, threads)
    if scale is None:
        return found, None
    spreads = found.deviations if scale == "standard" else found.largest - found.least
    # A size matters only beside a spread so small that all typical values are alike.
    sizes = abs(found.means)
    if scale == "robust":
        copy = _scaling.weight_of_one_copy(*np.ldexp(found.weight_range, chunks.weight_exponent))
        unit = np.ldexp(copy, -chunks.weight_exponent)
        lower, upper = quantiles(
            chunks, [0.25, 0.75], found.least, found.largest, found.weight, unit
        )
        spreads, sizes = upper - lower, abs(lower)
    return found, _scaling.usable(scale, np.array(list(map(_scaling.divisor, spreads, sizes))))


def _of_chunk(chunk: Chunk, by_column: bool, threads: int) -> Survey:
    _, matrix, weights = chunk
    _native.check(matrix, weights, threads)
    if by_column:
        columns = [
            (
                values.min(),
                values.max(),
                _scaling.mean(values, own),
                _scaling.standard_deviation(values, own),
            )
            for values, own in _scaling.live_columns(matrix, weights)
        ]
    else:
        rows = matrix if weights is None or weights.all() else matrix[weights > 0]
        columns = [(rows.min(), rows.max(), 0.0, 0.0)] * matrix.shape[1]
    statistics = np.array(columns, np.float64).T
    if weights is None:
        return Survey(len(matrix), len(matrix), (1, 1), *statistics)
    live = weights[weights > 0]
    return Survey(len(live), live.sum(), (live.min(), live.max()), *statistics)


def _merged(one: Survey, other: Survey) -> Survey:
    weight, gaps = one.weight + other.weight, other.means - one.means
    own, share = one.weight / weight, other.weight / weight
    within = np.hypot(own**0.5 * one.deviations, share**0.5 * other.deviations)
    weights = (*one.weight_range, *other.weight_range)
    return Survey(
        one.rows + other.rows,
        weight,
        (min(weights), max(weights)),
        np.minimum(one.least, other.least),
        np.maximum(one.largest, other.largest),
        one.means + share * gaps,
        np.hypot(within, (own * share) ** 0.5 * gaps),
    )
