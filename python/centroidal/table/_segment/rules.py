"""A short rule for each cluster, in the table's own units."""

import math
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.choice import Column
from centroidal.table._segment.profile import Profile, with_unit
from centroidal.table._steps.step import Mask

# The search takes this many of a cluster's rows, and three times as many others.
_SAMPLE_ROWS = 1500
# A rule draws on this many of the cluster's most distinctive columns.
_COLUMNS = 10
_MOST_CONDITIONS, _MOST_CATEGORIES = 4, 3
# In the F1 score: what a further condition must gain, and what a rounder number may cost.
_LEAST_GAIN, _ROUNDING_LOSS = 0.015, 0.004


class Condition(NamedTuple):
    """A missing value meets no condition."""

    column: str
    operator: Literal[">", "<=", "in", "not in"]
    value: float | list[str]
    """A threshold, or some categories."""
    unit: str = ""

    def __str__(self) -> str:
        if not isinstance(self.value, list):
            number = f"{self.value:,.15g}" if abs(self.value) >= 1e4 else f"{self.value:.15g}"
            return f"{self.column} {self.operator} {with_unit(number, self.unit)}"
        if len(self.value) == 1:
            return f"{self.column} {'=' if self.operator == 'in' else '!='} {self.value[0]}"
        return f"{self.column} {self.operator} ({', '.join(self.value)})"


class Rule(NamedTuple):
    """Conditions that together pick out a cluster. It prints as its text."""

    text: str
    precision: float
    """Of the rows that it catches, the share that are the cluster's."""
    recall: float
    """Of the cluster's rows, the share that it catches."""
    conditions: list[Condition]

    def __str__(self) -> str:
        return self.text


class _Test(NamedTuple):
    column: int
    operator: Literal[">", "<=", "in", "not in"]
    value: Any
    """A threshold, or some codes."""

    def holds(self, values: Floats) -> Mask:
        if self.operator in (">", "<="):
            return np.asarray(
                (operator.gt if self.operator == ">" else operator.le)(values, self.value)
            )
        is_among = np.isin(values, self.value)
        return is_among if self.operator == "in" else ~is_among & ~np.isnan(values)


def rules(
    columns: Sequence[Column],
    matrix: Floats,
    used: NDArray[np.intp],
    labels: NDArray[np.int32],
    profiles: Sequence[Profile],
) -> list[Rule]:
    """Each is searched for on a sample, and then counted on all rows."""
    places, found = {columns[at].name: at for at in used.tolist()}, []
    generator, is_labelled = np.random.default_rng(0), labels >= 0
    for cluster, size, traits in profiles:
        is_own = labels == cluster
        parts = np.flatnonzero(is_own), np.flatnonzero(is_labelled & ~is_own)
        drawn = [
            generator.choice(part, most, replace=False) if len(part) > most else part
            for part, most in zip(parts, (_SAMPLE_ROWS, 3 * _SAMPLE_ROWS), strict=True)
        ]
        counts = list(map(len, drawn))
        weights = np.repeat(np.divide(list(map(len, parts)), np.maximum(counts, 1)), counts)
        rows = np.concatenate(drawn)
        ranked = sorted(traits, key=lambda trait: trait.follows is not None)
        chosen = [places[trait.column] for trait in ranked if trait.column in places][:_COLUMNS]
        search = _Search({at: matrix[rows, at] for at in chosen}, columns, is_own[rows], weights)
        caught, tests = np.flatnonzero(is_labelled), search.run() if size else []
        for test in tests:
            caught = caught[test.holds(matrix[:, test.column][caught])]
        hits = int(np.count_nonzero(is_own[caught]))
        conditions = [_condition(test, columns[test.column]) for test in tests]
        text = " and ".join(map(str, conditions)) or "any row"
        found.append(Rule(text, hits / max(len(caught), 1), hits / max(size, 1), conditions))
    return found


def _condition(test: _Test, column: Column) -> Condition:
    if column.labels is None:
        return Condition(column.name, test.operator, test.value, column.unit)
    return Condition(column.name, test.operator, [column.labels[code] for code in test.value])


class _Search:
    """Adds the condition that most raises the F1 score, and then chooses each one anew."""

    def __init__(
        self, values: dict[int, Floats], columns: Sequence[Column], is_own: Mask, weights: Floats
    ) -> None:
        self.values, self.weights, self.own = values, weights, weights * is_own
        self.total = self.own.sum()
        self.orders = {
            at: np.argsort(own)[: np.count_nonzero(~np.isnan(own))]
            for at, own in values.items()
            if columns[at].labels is None
        }

    def run(self) -> list[_Test]:
        tests = list[_Test]()
        # An early condition may be left with nothing to add, and so make room.
        for _ in range(_MOST_CONDITIONS + 1):
            if len(tests) == _MOST_CONDITIONS or (added := self._best(tests)) is None:
                break
            longer = [*tests, added]
            for _ in longer if tests else ():
                longer = [*longer[1:], self._best(longer[1:]) or longer[0]]
            if self._score(longer) < self._score(tests) + _LEAST_GAIN * bool(tests):
                break
            tests = self._pruned(longer)
        order = list(self.values)
        return sorted(tests, key=lambda test: (order.index(test.column), test.operator != ">"))

    def _pruned(self, tests: list[_Test]) -> list[_Test]:
        for test in tests:
            rest = [other for other in tests if other is not test]
            if rest and self._score(rest) > self._score(tests) - _LEAST_GAIN:
                return self._pruned(rest)
        return tests

    def _caught(self, tests: Sequence[_Test]) -> Mask:
        is_caught = np.ones(len(self.own), bool)
        for test in tests:
            is_caught &= test.holds(self.values[test.column])
        return is_caught

    def _f1(self, hits: Any, caught: Any) -> Any:
        return 2 * hits / (caught + self.total)

    def _score(self, tests: Sequence[_Test]) -> float:
        is_caught = self._caught(tests)
        return float(self._f1(self.own[is_caught].sum(), self.weights[is_caught].sum()))

    def _best(self, others: Sequence[_Test]) -> _Test | None:
        """Of equals, that on the more distinctive column."""
        is_caught = self._caught(others)
        finds = (
            (self._cut if at in self.orders else self._choice)(at, is_caught) for at in self.values
        )
        best = max(filter(None, finds), key=lambda find: find[0], default=None)
        return None if best is None else best[1]

    def _cut(self, column: int, is_caught: Mask) -> tuple[float, _Test] | None:
        order = self.orders[column][is_caught[self.orders[column]]]
        values = self.values[column][order]
        if not len(ends := np.flatnonzero(values[1:] > values[:-1])):
            return None
        hits, caught = self.own[order].cumsum(), self.weights[order].cumsum()
        below = self._f1(hits[ends], caught[ends])
        above = self._f1(hits[-1] - hits[ends], caught[-1] - caught[ends])
        scores = above if (is_above := above.max() > below.max()) else below
        best = int(scores.argmax())
        worse = np.flatnonzero(scores < scores[best] - _ROUNDING_LOSS)
        first = worse[worse < best].max(initial=-1) + 1
        last = worse[worse > best].min(initial=len(ends)) - 1
        threshold = _roundest(float(values[ends[first]]), float(values[ends[last] + 1]))
        return float(scores[best]), _Test(column, ">" if is_above else "<=", threshold)

    def _choice(self, column: int, is_caught: Mask) -> tuple[float, _Test] | None:
        is_known = is_caught & ~np.isnan(self.values[column])
        codes, positions = np.unique(self.values[column][is_known], return_inverse=True)
        if len(codes) < 2:
            return None
        hits, caught = (np.bincount(positions, own[is_known]) for own in (self.own, self.weights))
        order = np.lexsort((-hits, -hits / caught))
        scores = self._f1(hits[order].cumsum(), caught[order].cumsum())[:-1]
        kept = np.arange(1, len(codes))
        scores[np.minimum(kept, len(codes) - kept) > _MOST_CATEGORIES] = -1
        count = int(scores.argmax()) + 1
        inside, outside = (sorted(map(int, part)) for part in np.split(codes[order], [count]))
        if count <= _MOST_CATEGORIES and count <= len(outside) + 1:
            return float(scores.max()), _Test(column, "in", inside)
        return float(scores.max()), _Test(column, "not in", outside)


def _roundest(low: float, high: float) -> float:
    """The number from `low` to below `high` with the fewest digits, and of those the middlemost."""
    first = math.ceil(math.log10(max(abs(low), abs(high))))
    for digits in range(-first, 17 - first):
        middle = round(low + (high - low) / 2, digits)
        for value in (middle, round(low, digits)):
            if low <= value < high:
                return value + 0.0
    return low
