"""What sets each cluster apart, in the table's own units."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.schema import Column


class Trait(NamedTuple):
    """One column in one cluster."""

    column: str
    value: float | None
    """The mean, or the share of the rows in `category`. None if the cluster has no values."""
    overall: float
    """The same over all rows."""
    difference: float
    """Between the two, in standard deviations of the column."""
    category: str | None
    """The one that the cluster has most to excess."""
    unit: str = ""
    spread: float = 0.0
    """The standard deviation of a numeric column."""

    def shown(self) -> tuple[str, str]:
        """The value and the overall one, as text."""
        if self.value is None:
            return "no values", ""
        if self.category is not None:
            return f"{self.value:.0%} {self.category}", f"{self.overall:.0%}"
        # Enough digits to show a hundredth of the column's spread, whatever its offset.
        decimals = max(0, 2 - math.floor(math.log10(self.spread or 1.0)))
        style = f",.{decimals}f" if decimals <= 9 and abs(self.overall) < 1e15 else ".4g"
        unit = self.unit if self.unit in ("", "%") else f" {self.unit}"
        return f"{self.value:{style}}{unit}", f"{self.overall:{style}}{unit}"


class Profile(NamedTuple):
    cluster: int
    size: int
    traits: list[Trait]
    """One for each column, the most distinctive first. Vectors have none."""


def profiles(
    columns: list[Column], matrix: Floats, labels: NDArray[np.int32], count: int
) -> list[Profile]:
    sizes = np.bincount(labels[labels >= 0], minlength=count).tolist()
    if not columns:
        return [Profile(cluster, size, []) for cluster, size in enumerate(sizes)]
    by_column = []
    for column, values in zip(columns, _columns_of(matrix), strict=True):
        known = ~np.isnan(values)
        describe = _means if column.labels is None else _shares
        by_column.append(describe(column, values[known], labels[known], count))
    return [
        Profile(cluster, sizes[cluster], sorted(traits, key=lambda trait: -abs(trait.difference)))
        for cluster, traits in enumerate(zip(*by_column, strict=True))
    ]


def _columns_of(matrix: Floats) -> Iterator[Floats]:
    """Contiguous copies, turned in blocks that stay in the cache."""
    for first in range(0, matrix.shape[1], 8):
        blocks = np.array_split(matrix[:, first : first + 8], len(matrix) // 4096 + 1)
        batch = np.empty((blocks[0].shape[1], len(matrix)))
        yield from np.concatenate([block.T for block in blocks], axis=1, out=batch)


def _means(column: Column, values: Floats, labels: NDArray[np.int32], count: int) -> list[Trait]:
    # In units of the range, no square overflows.
    origin, span = values[0], np.ptp(values) or 1.0
    offsets = (values - origin) / span
    sizes, middle, spread = (
        np.bincount(labels, minlength=count),
        offsets.mean(),
        offsets.std() or 1.0,
    )
    means = np.bincount(labels, offsets, count) / np.maximum(sizes, 1)
    overall = Trait(
        column.name,
        None,
        float(origin + span * middle),
        0.0,
        None,
        column.unit,
        float(span * spread),
    )
    return [
        overall._replace(
            value=float(origin + span * mean), difference=float((mean - middle) / spread)
        )
        if size
        else overall
        for size, mean in zip(sizes, means, strict=True)
    ]


def _shares(column: Column, codes: Floats, labels: NDArray[np.int32], count: int) -> list[Trait]:
    names = column.labels or []
    counts = np.bincount(
        labels * np.int64(len(names)) + codes.astype(np.int64), minlength=count * len(names)
    )
    counts = counts.reshape(count, len(names))
    overall, traits = counts.sum(axis=0) / len(codes), []
    for own in counts:
        shares = own / max(own.sum(), 1)
        best = int(np.argmax(shares - overall + 1e-9 * shares))
        value, usual = float(shares[best]), float(overall[best])
        difference = (value - usual) / (math.sqrt(usual * (1 - usual)) or 1.0) if own.any() else 0.0
        traits.append(
            Trait(column.name, value if own.any() else None, usual, difference, names[best])
        )
    return traits
