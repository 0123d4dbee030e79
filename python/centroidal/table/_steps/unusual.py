"""Rows that lie far from all but a few others."""

import dataclasses
import functools
import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal._native import directions, place_of
from centroidal.table._messages import Note
from centroidal.table._sql import Query
from centroidal.table._steps.step import Rows, columns_of, known

# A row is far from this many standard deviations beyond the box that holds all but a few.
_FAR = 3.0
# In degrees. A smaller spread of places is rounding error.
_LEAST_ANGLE = 1e-9
# No larger share of the rows is unusual.
_MOST_UNUSUAL = 0.1


def few(rows: int) -> int:
    """The most rows that are no group of their own: 3 of 100, 5 of 1,000, 500 of a million."""
    return min(max(3, min(rows // 200, math.isqrt(rows) // 2)), int(_MOST_UNUSUAL * rows))


def ends(values: Floats, left_out: int) -> tuple[float, float]:
    """The least and the largest value, but for this many at either end."""
    left_out = min(left_out, (len(values) - 1) // 2)
    # NumPy selects one rank several times faster than two.
    low, high = (np.partition(values, rank)[rank] for rank in (left_out, -1 - left_out))
    return float(low), float(high)


@dataclasses.dataclass(frozen=True)
class Fences:
    """For each column, the ends and the deviation of all but a few values."""

    kind: ClassVar = "fences"

    lows: Floats
    highs: Floats
    spreads: Floats
    """Infinite for a column that makes no row unusual."""
    limit: float
    """The distance from the box, in those deviations, beyond which a row is unusual."""

    @classmethod
    def fit(cls, matrix: Floats, is_numeric: NDArray[np.bool_]) -> "Fences":
        lows, highs = np.zeros((2, matrix.shape[1]))
        spreads = np.full(matrix.shape[1], np.inf)
        for at, values in enumerate(map(known, columns_of(matrix))):
            if is_numeric[at] and len(values):
                lows[at], highs[at] = ends(values, few(len(values)))
                if span := highs[at] - lows[at]:
                    spreads[at] = (
                        span * ((values.clip(lows[at], highs[at]) - lows[at]) / span).std()
                    )
                elif len(np.unique(others := values[values != lows[at]])) > 1:
                    spreads[at] = np.median(np.abs(others - lows[at])) / (2 * _FAR)
        # With many columns, every row is a little beyond the box in some.
        fences = cls(lows, highs, spreads, max(_FAR, math.sqrt(is_numeric.sum())))
        most = int(_MOST_UNUSUAL * len(matrix))
        excess = np.partition(fences._excess(matrix), -1 - most)[-1 - most]
        return dataclasses.replace(fences, limit=max(fences.limit, float(excess)))

    def around(self, rows: Floats) -> "Fences":
        """With a box that also holds these rows."""
        lows, highs = np.fmin.reduce([self.lows, *rows]), np.fmax.reduce([self.highs, *rows])
        return dataclasses.replace(self, lows=lows, highs=highs)

    def transform(self, rows: Rows) -> tuple[Rows, list[Note]]:
        return rows._replace(find_unusual=functools.partial(self.exclude, rows.matrix)), []

    def to_sql(self, query: Query) -> Query:
        return query

    def exclude(self, matrix: Floats) -> NDArray[np.bool_]:
        return self._excess(matrix) > self.limit

    def _excess(self, matrix: Floats) -> Floats:
        counts = np.isfinite(self.spreads)
        lows, highs = np.where(counts, self.lows, -np.inf), np.where(counts, self.highs, np.inf)
        is_beyond = (matrix < lows) | (matrix > highs)
        rows, columns = np.divmod(np.flatnonzero(is_beyond), matrix.shape[1])
        values = matrix[rows, columns]
        with np.errstate(over="ignore"):
            beyond = (values - values.clip(lows[columns], highs[columns])) / self.spreads[columns]
            return np.sqrt(np.bincount(rows, np.minimum(beyond**2, 1e200), len(matrix)))


class Circle(Fences):
    """Fences on the globe, where a box of degrees would break at 180° and at the poles.

    The box shrinks to the circle's centre, and the spreads are angles from it.
    """

    kind: ClassVar = "circle"

    @classmethod
    def fit(cls, matrix: Floats, is_numeric: NDArray[np.bool_]) -> Fences:
        points, kept = directions(matrix), len(matrix) - few(len(matrix))
        nearest = np.argsort(_angles(points, np.median(points, axis=0)), kind="stable")[:kept]
        middle = points[nearest].mean(axis=0)
        center = np.array(place_of(middle.tolist()))
        angles = _angles(points, middle)
        radius = ends(angles, len(matrix) - kept)[1]
        # The deviation along one of the map's two axes.
        spread = math.sqrt(np.square(np.minimum(angles, radius)).mean() / 2)
        spread = spread if spread > _LEAST_ANGLE else math.inf
        return cls(center, center, np.full(2, spread), radius / spread + _FAR)

    def _excess(self, matrix: Floats) -> Floats:
        return np.asarray(
            _angles(directions(matrix), directions(self.lows[None])[0]) / self.spreads[0]
        )


def _angles(points: Floats, direction: Floats) -> Floats:
    """In degrees. Unlike the arc cosine, this keeps its digits for nearby points."""
    sines = np.linalg.norm(np.cross(points, direction), axis=1)
    return np.asarray(np.degrees(np.arctan2(sines, points @ direction)))
