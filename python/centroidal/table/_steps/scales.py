"""The steps from a table's columns to those that its estimator sees."""

import functools
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._messages import Note
from centroidal.table._sql import Query
from centroidal.table._steps.step import Rows, columns_of, known
from centroidal.table._steps.unusual import ends, few

# Amounts are skewed if they have this many values, and this skewness without their ends.
_LEAST_LEVELS, _SKEWED = 20, 1.0
# Amounts are clipped this many standard deviations from their mean, or up to this many for
# the sake of a small segment.
_REACH, _FARTHEST = 3, 12
_LARGEST_RATIO = 1e300


@dataclass(frozen=True)
class Logarithms:
    kind: ClassVar = "logarithms"

    units: Floats
    """For each column, c if it is taken as ln(1 + x / c), and else 0."""

    @classmethod
    def fit(cls, sample: Floats, is_numeric: NDArray[np.bool_]) -> "Logarithms":
        pairs = zip(columns_of(sample), is_numeric, strict=True)
        return cls(
            np.array([_log_unit(known(values)) if counts else 0.0 for values, counts in pairs])
        )

    def transform(self, rows: Rows) -> tuple[Rows, list[Note]]:
        return rows.holding(self.of(rows.matrix)), []

    def of(self, matrix: Floats) -> Floats:
        """A negative amount mirrors the positive one."""
        if not len(logs := self.units.nonzero()[0]):
            return matrix
        amounts, matrix = matrix.take(logs, 1), matrix.copy()
        with np.errstate(over="ignore"):
            ratios = np.minimum(np.abs(amounts) / self.units[logs], _LARGEST_RATIO)
        matrix[:, logs] = np.copysign(np.log(1 + ratios), amounts)
        return matrix

    def to_sql(self, query: Query) -> Query:
        def logged(unit: float, value: str) -> str:
            # PostgreSQL refuses a quotient that underflows or overflows.
            size, number = f"ABS({value})", query.sql.number
            least, most = unit / _LARGEST_RATIO**0.5, min(unit, 1) * _LARGEST_RATIO
            return (
                f"SIGN({value}) * CASE WHEN {size} <= {number(least)} THEN 0 WHEN {size} > "
                f"{number(most)} THEN {number(np.log(_LARGEST_RATIO))} "
                f"ELSE LN(1 + {size} / {number(unit)}) END"
            )

        units = enumerate(self.units.tolist())
        return query.then({at: functools.partial(logged, unit) for at, unit in units if unit})


@dataclass(frozen=True)
class Clipping:
    """Keeps a few far values from taking a cluster, or from squeezing the others together."""

    kind: ClassVar = "clipping"

    lows: Floats
    highs: Floats

    @classmethod
    def fit(
        cls, sample: Floats, is_numeric: NDArray[np.bool_], spared: Floats
    ) -> tuple["Clipping", Floats]:
        """Also each column's clipped variance, over that without a few values at its ends.

        `spared` has the values of small segments, or NaN, which the bounds take in if they can.
        """
        box, kept = cls.of_ends(sample, is_numeric), np.ones(len(is_numeric))
        for at in np.flatnonzero(np.isfinite(box.lows)).tolist():
            low, span = box.lows[at], box.highs[at] - box.lows[at]
            values = known(sample[:, at])
            trimmed = (values.clip(low, box.highs[at]) - low) / span
            mean, deviation = trimmed.mean(), trimmed.std()
            scores = ((known(spared[:, at]) - low) / span - mean) / deviation
            reach = np.array([scores.min(initial=-_REACH), scores.max(initial=_REACH)])
            bounds = low + span * (mean + deviation * reach.clip(-_FARTHEST, _FARTHEST))
            box.lows[at], box.highs[at] = bounds
            kept[at] = ((values.clip(*bounds) - low) / span).var() / trimmed.var()
        return box, kept

    @classmethod
    def of_ends(cls, sample: Floats, is_numeric: NDArray[np.bool_]) -> "Clipping":
        """It moves only a few values at either end, and leaves no column constant."""
        lows, highs = np.full((2, len(is_numeric)), [[-np.inf], [np.inf]])
        for at, values in enumerate(map(known, columns_of(sample))):
            if is_numeric[at] and len(values) and np.ptp(values):
                low, high = ends(values, few(len(values)))
                lows[at], highs[at] = (low, high) if low < high else ends(values, 0)
        return cls(lows, highs)

    def transform(self, rows: Rows) -> tuple[Rows, list[Note]]:
        return rows.holding(self.of(rows.matrix)), []

    def of(self, matrix: Floats) -> Floats:
        clipped = np.maximum(matrix, self.lows)
        return np.minimum(clipped, self.highs, out=clipped)

    def to_sql(self, query: Query) -> Query:
        def clipped(at: int, value: str) -> str:
            low, high = query.sql.number(self.lows[at]), query.sql.number(self.highs[at])
            return (
                f"CASE WHEN {value} < {low} THEN {low} WHEN {value} > {high} THEN {high} "
                f"ELSE {value} END"
            )

        bounded = np.flatnonzero(np.isfinite(self.lows)).tolist()
        return query.then({at: functools.partial(clipped, at) for at in bounded})


@dataclass(frozen=True)
class Selection:
    kind: ClassVar = "selection"

    used: NDArray[np.intp]
    """The columns that have a say."""

    def transform(self, rows: Rows) -> tuple[Rows, list[Note]]:
        return rows.holding(rows.matrix.take(self.used, 1)), []

    def to_sql(self, query: Query) -> Query:
        return query._replace(columns=[query.columns[at] for at in self.used])


def _log_unit(values: Floats) -> float:
    """For skewed amounts, the median of the positive ones; for others 0."""
    if len(values) < _LEAST_LEVELS:
        return 0.0
    low, high = np.quantile(values, [0.01, 0.99])
    if ends(values, few(len(values)))[0] < 0 or _skewness(values.clip(low, high)) <= _SKEWED:
        return 0.0
    return float(np.median(values[values > 0])) if len(np.unique(values)) >= _LEAST_LEVELS else 0.0


def _skewness(values: Floats) -> float:
    offsets = (values - values[0]) / (np.ptp(values) or 1.0)
    offsets -= offsets.mean()
    squares = offsets * offsets
    return float((squares * offsets).mean() / (squares.mean() ** 1.5 or 1.0))
