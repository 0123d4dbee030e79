"""What a model's steps have in common, and the rows that they pass on."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal._input.omitted import Kept
from centroidal.table._messages import Note
from centroidal.table._sql import Query

Mask: TypeAlias = NDArray[np.bool_]


class Rows(NamedTuple):
    """A table's rows as numbers."""

    matrix: NDArray[Any]
    """Columns are float64, with NaN for a missing value. Vectors keep their type."""
    numbers: NDArray[np.integer[Any]]
    """Each row's number in the file."""
    weights: Floats | None = None
    loads: Floats | None = None
    is_kept: Kept = None
    """Which of the table's rows these are."""
    is_complete: bool = False
    """Whether no value can be missing, which spares a look at them all."""
    find_unusual: Callable[[], Mask] | None = None
    """It is called only if the user asks."""

    def of(self, is_among: Mask | NDArray[np.intp] | slice) -> "Rows":
        """Some of them. If that is all, nothing is copied."""
        if isinstance(is_among, np.ndarray) and is_among.dtype == bool and is_among.all():
            return self
        weights, loads = (
            None if own is None else own[is_among] for own in (self.weights, self.loads)
        )
        return Rows(
            self.matrix[is_among], self.numbers[is_among], weights, loads, None, self.is_complete
        )

    def holding(self, matrix: NDArray[Any]) -> "Rows":
        return Rows(matrix, *self[1:])

    def have_values(self) -> Mask:
        if self.is_complete:
            return np.ones(len(self.matrix), bool)
        has_first = ~np.isnan(self.matrix[:, 0])
        has_first[~has_first] = ~np.isnan(self.matrix[~has_first]).all(axis=1)
        return np.asarray(has_first)

    def are_full(self) -> Mask:
        if self.is_complete or not (is_missing := np.isnan(self.matrix)).any():
            return np.ones(len(self.matrix), bool)
        return np.asarray(~is_missing.any(axis=1))


class Step(Protocol):
    """A dataclass, whose fields are what its `fit` found and what a model file holds of it.

    What it makes of a row depends on that row and those fields alone.
    """

    kind: ClassVar[str]

    def transform(self, rows: Rows) -> tuple[Rows, list[Note]]: ...

    def to_sql(self, query: Query) -> Query: ...


def transformed(steps: Iterable[Step], rows: Rows) -> tuple[Rows, list[Note]]:
    notes = list[Note]()
    for step in steps:
        rows, told = step.transform(rows)
        notes += told
    return rows, notes


def columns_of(matrix: Floats) -> Iterator[Floats]:
    """Contiguous copies, turned in blocks that stay in the cache."""
    for first in range(0, matrix.shape[1], 8):
        blocks = np.array_split(matrix[:, first : first + 8], len(matrix) // 4096 + 1)
        batch = np.empty((blocks[0].shape[1], len(matrix)))
        yield from np.concatenate([block.T for block in blocks], axis=1, out=batch)


def known(values: Floats) -> Floats:
    return values[~is_missing] if (is_missing := np.isnan(values)).any() else values
