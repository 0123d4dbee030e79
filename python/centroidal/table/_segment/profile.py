"""What sets each cluster apart, in the table's own units."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._common.samples import quantiles, sampled_rows
from centroidal._input.arrays import Floats
from centroidal._input.places import unwrapped, western_edge, wrapped
from centroidal.table._columns.choice import Column
from centroidal.table._messages import counted
from centroidal.table._segment.fitting import Segmentation
from centroidal.table._steps.scales import Logarithms
from centroidal.table._steps.step import columns_of

SHOWN_OF_MANY = 12
_QUARTILES = 0.25, 0.5, 0.75
# Columns say the same from this correlation on, as judged by this many rows.
_ALIKE, _CORRELATED_ROWS = 0.85, 2000
# Up to this many columns of a cluster lead others that say the same.
_MOST_LEADS = 10
# A trait is worth a mention from this many standard deviations on, or this much more of a category.
_NOTABLE_DIFFERENCE, _NOTABLE_EXCESS = 0.2, 0.1
_NEARLY_ALL = 0.9
# A shade is deepest at this many standard deviations.
_DEEPEST = 2


class Trait(NamedTuple):
    """One column in one cluster."""

    column: str
    value: float | None
    """The mean, or the share of the rows in `category`. None if the cluster has no values."""
    overall: float
    """The same over all rows."""
    difference: float
    """Between the two in standard deviations, on the model's scale and without unusual rows."""
    category: str | None
    """The one that the cluster has most to excess."""
    unit: str = ""
    spread: float = 0.0
    """The standard deviation of a numeric column."""
    median: float | None = None
    low: float | None = None
    """The lower quartile: half of the cluster's values lie between it and `high`."""
    high: float | None = None
    overall_median: float | None = None
    follows: str | None = None
    """A more distinctive column that says the same of this cluster."""
    rows: int | None = None
    """The cluster's rows that have a value in this column."""
    share_of_sum: float | None = None
    """The cluster's part of the column's sum. None if that would mean nothing."""

    @property
    def says_something(self) -> bool:
        """A rare category can be many deviations off, and yet describe next to none of the rows."""
        if self.value is None or self.category is None:
            return self.value is not None and abs(self.difference) >= _NOTABLE_DIFFERENCE
        return self.value - self.overall >= _NOTABLE_EXCESS

    @property
    def shade(self) -> str | None:
        """A background under black text: orange above all rows, and blue below."""
        if not self.says_something:
            return None
        depth = min(abs(self.difference) / _DEEPEST, 1)
        colour = (240, 150, 60) if self.difference > 0 else (90, 160, 220)
        return "#" + "".join(f"{round(255 + depth * (own - 255)):02x}" for own in colour)

    def shown_basis(self, size: int) -> str:
        """The rows that it rests on, if many of the cluster's lack a value."""
        is_partial = self.rows is not None and 0 < self.rows < _NEARLY_ALL * size
        return f"from {counted(self.rows or 0, 'row')}" * is_partial

    def shown(self) -> tuple[str, str]:
        """The typical value and the overall one, as text."""
        if self.value is None:
            return "no values", ""
        if self.category is not None:
            return f"{self.value:.0%} {self.category}", f"{self.overall:.0%}"
        # Version 0.1 saved only means.
        pair = (
            (self.value, self.overall)
            if self.median is None
            else (self.median, self.overall_median)
        )
        own, overall = (with_unit(self._number(value or 0.0), self.unit) for value in pair)
        return own, overall

    def shown_range(self) -> str:
        """That of the middle half of the values, if they differ."""
        if self.low is None or self.high is None or self.low == self.high:
            return ""
        return with_unit(f"{self._number(self.low)} to {self._number(self.high)}", self.unit)

    def _number(self, value: float) -> str:
        """With enough digits to show a hundredth of the spread, whatever the column's offset."""
        spread, marks = self.spread, [self.median, self.low, self.high, self.overall_median]
        if known := [mark for mark in marks if mark is not None]:
            # A median of whole numbers may end in a half.
            if all(mark % 0.5 == 0 and abs(mark) < 1e14 for mark in known):
                return f"{value:,.{int(spread < 100)}f}".removesuffix(".0")
            # A far row or a long tail inflates the standard deviation.
            spread = min(spread, 5 * (max(known) - min(known)) or abs(known[0]) or spread)
        decimals = max(0, 2 - math.floor(math.log10(spread or 1.0)))
        return format(value, f",.{decimals}f" if decimals <= 9 and abs(value) < 1e15 else ".4g")


class Profile(NamedTuple):
    cluster: int
    size: int
    traits: list[Trait]
    """One for each column, the most distinctive first. Vectors have none."""


def with_unit(number: str, unit: str) -> str:
    return number + (unit if unit in ("", "%") else f" {unit}")


class _Values(NamedTuple):
    """A column's known values, sorted by cluster."""

    values: Floats
    labels: NDArray[np.int32]
    weights: Floats | None
    is_usual: NDArray[np.bool_]

    def of_rows(self, is_kept: NDArray[np.bool_]) -> "_Values":
        if is_kept.all():
            return self
        weights = None if self.weights is None else self.weights[is_kept]
        return _Values(self.values[is_kept], self.labels[is_kept], weights, self.is_usual[is_kept])

    def by_cluster(self, count: int) -> Iterator[tuple[Floats, Floats | None]]:
        starts = np.searchsorted(self.labels, np.arange(count + 1, dtype=np.int32)).tolist()
        for part in map(slice, starts, starts[1:]):
            yield self.values[part], None if self.weights is None else self.weights[part]


def profiles(
    columns: Sequence[Column], matrix: Floats, found: Segmentation, longitude: int | None
) -> list[Profile]:
    labels, count, given = found.labels, len(found.clusters.table_labels), found.seen.weights
    logarithms = found.prepared.logarithms
    sizes = np.bincount(labels + 1, minlength=count + 1)[1:].tolist()
    if not columns:
        return [Profile(cluster, size, []) for cluster, size in enumerate(sizes)]
    rows = np.flatnonzero(labels >= 0 if given is None else (labels >= 0) & (given > 0))
    # NumPy sorts 16-bit keys by radix.
    rows = rows[np.argsort(labels[rows].astype(np.min_scalar_type(count)), kind="stable")]
    weights = None if given is None else given[rows] / given[rows].max()
    rest, by_column = (labels[rows], weights, ~found.prepared.is_unusual[rows]), []
    for column, values, unit in zip(columns, columns_of(matrix), logarithms.units, strict=True):
        own = _Values(values := values[rows], *rest).of_rows(~np.isnan(values))
        if not len(own.values):
            by_column.append([Trait(column.name, None, 0.0, 0.0, None, column.unit)] * count)
        elif len(by_column) == longitude:
            by_column.append(_longitudes(column, own, count))
        else:
            is_numeric = column.labels is None
            by_column.append(
                _amounts(column, own, count, unit) if is_numeric else _shares(column, own, count)
            )
        is_summed = column.labels is None and column.unit != "%" and longitude is None
        by_column[-1] = _with_totals(by_column[-1], own, is_summed)
    sample = matrix[sampled_rows(len(matrix), _CORRELATED_ROWS, found.is_learned)]
    scores = _scores(logarithms.of(sample), [column.labels is None for column in columns])
    return [
        Profile(cluster, sizes[cluster], _ranked(traits, sizes[cluster], scores))
        for cluster, traits in enumerate(zip(*by_column, strict=True))
    ]


def without_sums(found: list[Profile], columns: Collection[str]) -> list[Profile]:
    def bare(trait: Trait) -> Trait:
        return trait._replace(share_of_sum=None) if trait.column in columns else trait

    return [own._replace(traits=list(map(bare, own.traits))) for own in found]


def _with_totals(traits: list[Trait], own: _Values, is_summed: bool) -> list[Trait]:
    parts = list(own.by_cluster(len(traits)))
    with np.errstate(over="ignore", invalid="ignore"):
        sums = np.array(
            [part.sum() if weights is None else part @ weights for part, weights in parts]
        )
        is_summed = is_summed and bool((sums >= 0).all() and 0 < sums.sum() < np.inf)
    shares = (sums / sums.sum()).tolist() if is_summed else [None] * len(traits)
    return [
        trait._replace(rows=len(part), share_of_sum=share)
        for trait, (part, _), share in zip(traits, parts, shares, strict=True)
    ]


def _moments(own: _Values, count: int) -> tuple[Floats, float, float]:
    """The clusters' means, and the column's mean and standard deviation."""
    # In units of the range, no square overflows.
    origin, span = own.values[0], np.ptp(own.values) or 1.0
    own = own._replace(values=(own.values - origin) / span)
    middle = np.average(own.values, weights=own.weights)
    spread = math.sqrt(np.average(np.square(own.values - middle), weights=own.weights)) or 1.0
    parts = own.by_cluster(count)
    means = [np.average(part, weights=weights) if len(part) else middle for part, weights in parts]
    return origin + span * np.array(means), float(origin + span * middle), float(span * spread)


def _amounts(column: Column, own: _Values, count: int, log_unit: float) -> list[Trait]:
    means, middle, spread = scaled = _moments(own, count)
    if own.is_usual.any() and (log_unit or not own.is_usual.all()):
        logged = Logarithms(np.array([log_unit])).of(own.values[:, None])[:, 0]
        scaled = _moments(own._replace(values=logged).of_rows(own.is_usual), count)
    median = float(quantiles(own.values, [0.5], own.weights)[0])
    whole = Trait(column.name, None, middle, 0.0, None, column.unit, spread, overall_median=median)
    traits, differences = [], ((scaled[0] - scaled[1]) / scaled[2]).tolist()
    for (values, weights), mean, difference in zip(
        own.by_cluster(count), means.tolist(), differences, strict=True
    ):
        if not len(values):
            traits.append(whole)
            continue
        low, median, high = quantiles(values, _QUARTILES, weights).tolist()
        traits.append(
            whole._replace(value=mean, difference=difference, median=median, low=low, high=high)
        )
    return traits


def _longitudes(column: Column, own: _Values, count: int) -> list[Trait]:
    """A cluster may lie across 180°, so they are taken eastwards from where there are no places."""
    eastwards = own._replace(values=unwrapped(own.values, western_edge(own.values)))
    traits: Any = _amounts(column, eastwards, count, 0)
    fields = "value", "overall", "median", "low", "high", "overall_median"
    return [
        own._replace(**{at: wrapped(getattr(own, at) or 0.0) for at in fields if getattr(own, at)})
        for own in traits
    ]


def _shares(column: Column, own: _Values, count: int) -> list[Trait]:
    names, traits = column.labels or [], []
    overall = np.bincount(own.values.astype(np.intp), own.weights, len(names))
    overall = overall / overall.sum()
    for codes, weights in own.by_cluster(count):
        counts = np.bincount(codes.astype(np.intp), weights, len(names))
        shares = counts / (counts.sum() or 1)
        best = int(np.argmax(shares - overall + 1e-9 * shares))
        value, usual = float(shares[best]), float(overall[best])
        difference = (
            (value - usual) / (math.sqrt(usual * (1 - usual)) or 1.0) if len(codes) else 0.0
        )
        traits.append(
            Trait(column.name, value if len(codes) else None, usual, difference, names[best])
        )
    return traits


def _scores(sample: Floats, is_numeric: list[bool]) -> Floats:
    """A row for each column, such that the product of two is their correlation."""
    is_known = ~np.isnan(sample) & is_numeric
    offsets = np.where(is_known, sample - np.fmin.reduce(sample), 0)
    offsets /= np.maximum(offsets.max(axis=0), 1e-300)
    offsets -= is_known * offsets.sum(axis=0) / np.maximum(is_known.sum(axis=0), 1)
    return np.asarray((offsets / np.maximum(np.linalg.norm(offsets, axis=0), 1e-300)).T)


def _ranked(traits: Sequence[Trait], size: int, scores: Floats) -> list[Trait]:
    """The most distinctive first. Each names any such column before it that says the same."""
    ranked, differences = list(traits), np.array([trait.difference for trait in traits])
    # A trait counts for as much of the cluster as has a value.
    reach = np.abs(differences) * [(trait.rows or 0) / (size or 1) for trait in traits]
    order = np.lexsort((-reach, [not trait.says_something for trait in traits]))
    is_free = differences != 0
    for _ in range(_MOST_LEADS):
        if not is_free.any():
            break
        is_free[lead := order[is_free[order].argmax()]] = False
        is_alike = (
            is_free & (scores @ scores[lead] >= _ALIKE) & (differences * differences[lead] > 0)
        )
        for at in np.flatnonzero(is_alike).tolist():
            ranked[at] = ranked[at]._replace(follows=traits[lead].column)
        is_free &= ~is_alike
    return [ranked[at] for at in order.tolist()]
