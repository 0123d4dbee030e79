"""Small segments that lie far out in several columns, which clipping would erase."""

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._segment.groups import stand_apart
from centroidal.table._steps.scales import Clipping
from centroidal.table._steps.step import Mask

# Fewer rows are outliers. A larger share widens the bounds of clipping by itself.
_LEAST_ROWS, _MOST_SHARE = 8, 0.03
_MOST_NICHES = 4


def find(matrix: Floats, clipping: Clipping) -> tuple[Mask, int]:
    """The cells by which such segments stand out, and the number of segments."""
    is_out = np.hstack([matrix < clipping.lows, matrix > clipping.highs])
    rows, found = np.flatnonzero(is_out.sum(axis=1) >= 2), np.zeros(matrix.shape, bool)
    count = 0
    for _ in range(_MOST_NICHES):
        if len(rows) < _LEAST_ROWS:
            break
        tails = is_out[rows].astype(np.float32)
        pair = np.unravel_index(np.triu(tails.T @ tails, 1).argmax(), (tails.shape[1],) * 2)
        is_own = tails[:, pair].all(axis=1)
        members, rows = rows[is_own], rows[~is_own]
        columns = np.flatnonzero(tails[is_own].mean(axis=0) > 0.5) % matrix.shape[1]
        is_small = _LEAST_ROWS <= len(members) <= _MOST_SHARE * len(matrix)
        if is_small and _stands_apart(matrix, members, columns, clipping):
            found[np.ix_(members, columns)], count = True, count + 1
    return found, count


def _stands_apart(
    matrix: Floats, members: NDArray[np.intp], columns: NDArray[np.intp], clipping: Clipping
) -> bool:
    """Unlike the common tail of correlated columns."""
    spans = (clipping.highs - clipping.lows)[columns]
    points = ((matrix[:, columns] - clipping.lows[columns]) / spans).clip(-1e6, 1e6)
    labels = np.zeros(len(matrix), np.int32)
    labels[members], is_full = 1, ~np.isnan(points).any(axis=1)
    return bool(labels[is_full].any() and stand_apart(points[is_full], labels[is_full]).all())
