"""The steps from a table's columns to those that its estimator sees."""

import functools
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from centroidal._common.samples import sampled_rows
from centroidal._input.arrays import Floats
from centroidal.table._messages import Note
from centroidal.table._sql import Query
from centroidal.table._steps.step import Rows, columns_of, known
from centroidal.table._steps.unusual import ends, few

_SAMPLE_ROWS = 20_000
# Amounts are skewed if they have this many values, and this skewness without their ends.
_LEAST_LEVELS, _SKEWED = 20, 1.0
# In a small table those ends are a row or two. Without a few more rows, this much must remain.
_STILL_SKEWED = 0.5
_LARGEST_RATIO = 1e300


@dataclass(frozen=True)
class Logarithms:
    kind: ClassVar = "logarithms"

    units: Floats
    """For each column, c if it is taken as ln(1 + x / c), and else 0."""

    @classmethod
    def fit(cls, matrix: Floats, is_numeric: NDArray[np.bool_]) -> "Logarithms":
        pairs = zip(
            columns_of(matrix[sampled_rows(len(matrix), _SAMPLE_ROWS)]), is_numeric, strict=True
        )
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
class Selection:
    kind: ClassVar = "selection"

    used: NDArray[np.intp]
    """The columns that have a say."""

    @classmethod
    def fit(cls, weights: Floats) -> "Selection":
        return cls(np.flatnonzero(weights))

    def transform(self, rows: Rows) -> tuple[Rows, list[Note]]:
        return rows.holding(rows.matrix.take(self.used, 1)), []

    def to_sql(self, query: Query) -> Query:
        return query._replace(columns=[query.columns[at] for at in self.used])


def _log_unit(values: Floats) -> float:
    """For skewed amounts, the c that leaves ln(1 + x / c) least skewed; for others 0."""
    if len(values) < _LEAST_LEVELS:
        return 0.0
    low, high = ends(values, max(few(len(values)), len(values) // 100))
    clipped = values.clip(low, high)
    if low < 0 or low == high or _skewness(clipped) <= _STILL_SKEWED:
        return 0.0
    is_skewed = _skewness(values.clip(*np.quantile(values, [0.01, 0.99]))) > _SKEWED
    if not is_skewed or len(np.unique(values)) < _LEAST_LEVELS:
        return 0.0
    median, quartile, least = np.quantile(clipped[clipped > 0], [0.5, 0.25, 0.05])
    # Under a smaller unit, zeros would lie far from all other amounts.
    units = [median, quartile, least] + ([low / 4, low / 100] if values.min() > 0 else [])
    return float(min(units, key=lambda unit: abs(_skewness(np.log(unit + clipped)))))


def _skewness(values: Floats) -> float:
    offsets = (values - values[0]) / (np.ptp(values) or 1.0)
    offsets -= offsets.mean()
    squares = offsets * offsets
    return float((squares * offsets).mean() / (squares.mean() ** 1.5 or 1.0))
