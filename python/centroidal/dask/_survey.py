"""The first pass: it checks the rows, and finds their magnitude and each column's spread."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from centroidal import _native
from centroidal._input.arrays import Floats
from centroidal._input.scaling import Prepared, Scaling
from centroidal._input.sparse import Rows
from centroidal.dask._chunks import Chunk, Chunks
from centroidal.dask._quantiles import quartiles

_Directed: TypeAlias = tuple[Scaling, str] | None
"""A scaling, and a metric of directions."""


class Survey(NamedTuple):
    rows: int
    """Those of positive weight."""
    least_weight: float
    largest_weight: float
    moments: _native.Moments
    """For each column: its weight, least and largest value, mean and deviation."""

    @property
    def least(self) -> Floats:
        return np.array([column[1] for column in self.moments])

    @property
    def largest(self) -> Floats:
        return np.array([column[2] for column in self.moments])


def survey(
    chunks: Chunks, scale: object, threads: int, directed: _Directed
) -> tuple[Survey, Floats | None, Floats | None]:
    """With each column's origin, and what it is to be divided by.

    Rows that have no direction under `directed` are left out.
    """
    if scale is not None:
        # A wrong name is refused before any pass.
        _native.scaling_of(str(scale), [], [])
    found, robust = chunks.fold(_of_chunk, _merged, threads, directed), []
    if scale == "robust":
        weights = np.ldexp([found.least_weight, found.largest_weight], chunks.weight_exponent)
        unit = np.ldexp(_native.weight_of_one_copy(*weights), -chunks.weight_exponent)
        robust = quartiles(chunks, found.least, found.largest, found.moments[0][0], unit)
    if scale is None:
        return found, None, None
    origin, spreads = _native.scaling_of(str(scale), found.moments, robust)
    return found, np.array(origin), np.array(spreads)


def _of_chunk(chunk: Chunk, threads: int, directed: _Directed) -> Survey | None:
    matrix: Rows = chunk.matrix
    _native.check(matrix, weights := chunk.weights, threads)
    if directed is not None:
        if (data := Prepared.of(matrix, None, weights, *directed, threads)).is_void:
            return None
        matrix, weights = data.matrix, data.weights
    live = np.ones(len(matrix)) if weights is None else weights[weights > 0]
    return Survey(
        len(live), live.min(), live.max(), _native.column_moments(matrix, weights, threads)
    )


def _merged(one: Survey, other: Survey) -> Survey:
    return Survey(
        one.rows + other.rows,
        min(one.least_weight, other.least_weight),
        max(one.largest_weight, other.largest_weight),
        _native.merge_moments(one.moments, other.moments),
    )
