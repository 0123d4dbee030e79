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
        if len(members) < _LEAST_ROWS:
            break
        filled = np.tile(np.count_nonzero(~np.isnan(matrix[members]), axis=0), 2)
        columns = np.flatnonzero(tails[is_own].sum(axis=0) > filled / 2) % matrix.shape[1]
        spans = (clipping.highs - clipping.lows)[columns]
        points = ((matrix[:, columns] - clipping.lows[columns]) / spans).clip(-1e6, 1e6)
        if (is_member := _segment_of(points, members)) is not None:
            found[np.ix_(is_member, columns)], count = True, count + 1
            rows = rows[~is_member[rows]]
    return found, count


def _segment_of(points: Floats, members: NDArray[np.intp]) -> Mask | None:
    """All rows on these ones' side, unless they are the tail of the cloud or of a large group."""
    # The bounds of clipping are at 0 and 1.
    offsets, direction = points - 0.5, np.nanmedian(points[members], axis=0) - 0.5
    is_member = np.nansum((offsets - direction / 2) * direction, axis=1) > 0
    if not _LEAST_ROWS <= is_member.sum() <= _MOST_SHARE * len(points):
        return None
    points = np.where(np.isnan(points) & is_member[:, None], direction + 0.5, points)
    is_full = ~np.isnan(points).any(axis=1)
    is_apart = stand_apart(points[is_full], is_member[is_full].astype(np.int32)).all()
    return is_member if is_apart else None
