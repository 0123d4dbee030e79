"""How new rows compare with those that a model was fitted to."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.choice import Column
from centroidal.table._messages import counted
from centroidal.table._segment.profile import SHOWN_OF_MANY, with_unit
from centroidal.table._segment.resampling import MANY_CLUSTERS
from centroidal.table._steps.step import columns_of, known

_STEPS = 20
# Rows like the fitted ones raise an alarm in fewer than this share of all tables.
_FALSE_ALARMS = 1e-3
# However many rows show it, a share must change by this much: that of the values up to some mark,
# that of a cluster or of missing values, and that of values beyond the fitted range.
_SHIFT, _CHANGE, _ESCAPE = 0.1, 0.05, 0.02
# Even one row tells, if this share of the values is this many ranges beyond the fitted one.
_FAR_SHARE, _FAR_RANGES = 0.1, 3
_NAMED_CLUSTERS = 5


class Distribution(NamedTuple):
    """A column's values in the fitted rows."""

    marks: Floats
    """Quantiles from the least value to the largest. Categories have none."""
    counts: NDArray[np.int64]
    """The values up to each mark, or in each category."""
    rows: int
    """With those that have no value."""

    @classmethod
    def of(cls, column: Column, cells: Floats, marks: Floats | None = None) -> "Distribution":
        values = known(cells)
        if column.labels is not None:
            counts = np.bincount(values.astype(np.intp), None, len(column.labels))
            return cls(np.empty(0), counts, len(cells))
        values = np.sort(values)
        if marks is None:
            ranks = np.linspace(0, len(values) - 1, _STEPS + 1).round().astype(np.intp)
            marks = values[ranks] if len(values) else np.zeros(_STEPS + 1)
        return cls(marks, np.searchsorted(values, marks, "right"), len(cells))


class Shift(NamedTuple):
    """One column, then and now."""

    column: str
    then: str
    now: str
    alarms: list[str]
    """How it has changed beyond chance, if at all."""


class Drift(NamedTuple):
    """How a table compares with the fitted one."""

    sizes_then: list[int]
    """The rows in each cluster."""
    sizes_now: list[int]
    columns: list[Shift]
    alarms: list[str]
    """Every change that is large and beyond chance, in words."""

    @property
    def shares_then(self) -> list[float]:
        return [size / max(sum(self.sizes_then), 1) for size in self.sizes_then]

    @property
    def shares_now(self) -> list[float]:
        return [size / max(sum(self.sizes_now), 1) for size in self.sizes_now]

    def shown_clusters(self) -> list[int]:
        """All, or of very many those whose shares changed most."""
        if len(self.sizes_then) <= MANY_CLUSTERS:
            return list(range(len(self.sizes_then)))
        changes = np.abs(np.subtract(self.shares_now, self.shares_then))
        return sorted(np.argsort(-changes, kind="stable")[:SHOWN_OF_MANY].tolist())


def distributions(columns: Sequence[Column], matrix: Floats) -> list[Distribution]:
    return list(map(Distribution.of, columns, columns_of(matrix))) if columns else []


def compare(
    columns: Sequence[Column],
    fitted: Sequence[Distribution],
    sizes: list[int],
    matrix: Floats,
    labels: NDArray[np.int32],
    absent: Collection[str],
) -> Drift:
    """Without `fitted` distributions, only the clusters' shares are compared."""
    now = np.bincount(labels + 1, minlength=len(sizes) + 1)[1:]
    drift, rows = Drift(sizes, now.tolist(), [], []), (sum(sizes), int(now.sum()))
    if not len(labels):
        return drift
    tests = len(sizes) + sum(len(own.counts) + 2 for own in fitted)
    test = _Test(math.log(2 * tests / _FALSE_ALARMS))
    values = map(known, columns_of(matrix)) if fitted else ()
    for column, then, own in zip(columns, fitted, values, strict=False):
        if column.name in absent:
            continue
        shift = (test.of_amounts if column.labels is None else test.of_categories)(
            column, then, own
        )
        had = int(then.counts[-1] if column.labels is None else then.counts.sum())
        if test.changes(had, len(own), (then.rows, len(labels)), _CHANGE):
            shift.alarms.append(
                f"is {'missing or new' if column.labels else 'missing'} in "
                f"{1 - len(own) / len(labels):.0%} of the rows, and was in "
                f"{1 - had / then.rows:.0%}"
            )
        drift.columns.append(shift)
        if shift.alarms:
            drift.alarms.append(f"Column {column.name!r} {', and '.join(shift.alarms)}.")
    changes = test.changes(sizes, now, rows, _CHANGE)
    for cluster in np.argsort(-changes, kind="stable")[:_NAMED_CLUSTERS].tolist():
        if changes[cluster]:
            drift.alarms.append(
                f"Cluster {cluster} had {drift.shares_then[cluster]:.0%} of the rows, and now has "
                f"{drift.shares_now[cluster]:.0%}."
            )
    return drift


class _Test(NamedTuple):
    least_evidence: float
    """A log-likelihood ratio, which allows for the number of comparisons."""

    def changes(self, then: Any, now: Any, totals: tuple[int, int], least: float) -> Floats:
        """The difference between two counts' shares, or 0 if it is small or may be chance."""

        def likelihood(count: Any, total: int) -> Any:
            parts = np.array([count, total - count], np.float64)
            return (parts * np.log(np.maximum(parts, 1) / total)).sum(axis=0)

        if not all(totals):
            return np.zeros(np.shape(then))
        then, now = np.asarray(then), np.asarray(now)
        evidence = likelihood(then, totals[0]) + likelihood(now, totals[1])
        evidence -= likelihood(then + now, sum(totals))
        change = np.abs(now / totals[1] - then / totals[0])
        return np.where((evidence > self.least_evidence) & (change >= least), change, 0)

    def of_amounts(self, column: Column, then: Distribution, values: Floats) -> Shift:
        def number(value: float) -> str:
            return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"

        def described(least: float, median: float, largest: float) -> str:
            middle = with_unit(number(median), column.unit)
            return f"median {middle}, from {number(least)} to {number(largest)}"

        least, median, largest = then.marks[[0, len(then.marks) // 2, -1]].tolist()
        shift = Shift(column.name, described(least, median, largest), "no values", [])
        if not len(values):
            return shift
        now, middle = Distribution.of(column, values, then.marks), float(np.median(values))
        totals = int(then.counts[-1]), len(values)
        if self.changes(then.counts, now.counts, totals, _SHIFT).any():
            shift.alarms.append(
                f"has shifted: its median was {with_unit(number(median), column.unit)} and is "
                f"{with_unit(number(middle), column.unit)}"
            )
        beyond = np.maximum(least - values, values - largest)
        outside = np.count_nonzero(beyond > 0)
        # A long tail goes on beyond any sample of it.
        halves = sorted([median - least, largest - median])
        reach = _FAR_RANGES * (largest - least) * (halves[1] / halves[0] if halves[0] else 1)
        is_far = np.mean(beyond > reach) >= _FAR_SHARE
        if is_far or self.changes(0, outside, totals, _ESCAPE):
            shift.alarms.append(
                f"has left its range of {number(least)} to {number(largest)} in "
                f"{counted(outside, 'row')}"
            )
        return shift._replace(now=described(values.min(), middle, values.max()))

    def of_categories(self, column: Column, then: Distribution, values: Floats) -> Shift:
        now, names = Distribution.of(column, values), column.labels or []
        totals = int(then.counts.sum()), len(values)
        changes = self.changes(then.counts, now.counts, totals, _SHIFT)
        at = int((changes if changes.any() else then.counts).argmax())
        had, has = then.counts[at] / max(totals[0], 1), now.counts[at] / max(totals[1], 1)
        alarm = f"has shifted: {names[at]!r} had {had:.0%} of the rows, and now has {has:.0%}"
        shown = (f"{share:.0%} {names[at]}" for share in (had, has))
        return Shift(column.name, next(shown), next(shown), [alarm] if changes.any() else [])
