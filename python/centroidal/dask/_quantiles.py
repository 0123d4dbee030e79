"""Finds the values around each quartile of rows that lie apart, by narrowing brackets."""

import operator

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._input.arrays import Floats, widened
from centroidal.dask._chunks import Chunk, Chunks

# A pass parts each bracket in this many, so that seven passes single out any float64.
_PARTS = 1024
_SIGN = np.uint64(1 << 63)


def quartiles(
    chunks: Chunks, least: Floats, largest: Floats, weight: float, unit: float
) -> list[list[float]]:
    """Those of each column, as in one process. `unit` is one copy's weight."""
    ranks = np.array(_native.quartile_ranks(count := weight / unit))
    # The value at each rank, and the next one, between which the core interpolates.
    targets = np.concatenate([ranks, ranks + 1])[:, None, None]
    low, high = (
        np.tile(_ordinals(ends), (len(targets), 1))[..., None] for ends in (least, largest)
    )
    while True:
        steps = np.minimum((high - low) // _PARTS * np.arange(_PARTS, dtype=np.uint64), high - low)
        fine = np.minimum(np.arange(_PARTS, dtype=np.uint64), high - low)
        marks = np.concatenate([low + np.maximum(steps, fine), high], axis=2)
        up_to = chunks.fold(_weights_up_to, operator.add, _values(marks)) / unit
        first = np.minimum((up_to <= targets).sum(axis=2, keepdims=True), _PARTS)
        high = np.take_along_axis(marks, first, 2)
        passed = np.take_along_axis(marks, np.maximum(first - 1, 0), 2)
        low = np.where(first > 0, np.minimum(passed + np.uint64(1), high), low)
        if (low == high).all():
            break
    found = _values(high)[..., 0].T, np.take_along_axis(up_to, first, 2)[..., 0].T
    return [
        _native.ranked_quartiles(
            sorted(dict([*zip(values, ends, strict=True), (last, count)]).items())
        )
        for values, ends, last in zip(*found, largest, strict=True)
    ]


def _weights_up_to(chunk: Chunk, marks: Floats) -> Floats:
    found, weights = np.empty(marks.shape), chunk.weights
    for at, column in enumerate(chunk.matrix.T):
        values = widened(column).astype(np.float64)
        if weights is None:
            found[:, at] = np.searchsorted(np.sort(values), marks[:, at], "right")
        else:
            order = np.argsort(values)
            sums = np.append(0, np.cumsum(weights[order]))
            found[:, at] = sums[np.searchsorted(values[order], marks[:, at], "right")]
    return found


def _ordinals(values: Floats) -> NDArray[np.uint64]:
    """Integers in the order of the floats."""
    bits = values.view(np.uint64)
    return np.where(bits & _SIGN, ~bits, bits | _SIGN)


def _values(ordinals: NDArray[np.uint64]) -> Floats:
    return np.where(ordinals & _SIGN, ordinals ^ _SIGN, ~ordinals).view(np.float64)
