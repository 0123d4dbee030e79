"""A table's rows as the numbers that are clustered."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats


class Points(NamedTuple):
    matrix: NDArray[Any]
    """Columns are float64, with NaN for a missing value. Vectors keep their type, and have none."""
    has_vector: NDArray[np.bool_] | None = None
    """For vectors, the table's rows that the matrix holds. For columns it holds them all."""

    def of_rows(self, is_kept: NDArray[np.bool_]) -> NDArray[Any]:
        """Some of the table's rows. A matrix that holds only these already is not copied."""
        is_kept = is_kept if self.has_vector is None else is_kept[self.has_vector]
        return self.matrix if is_kept.all() else self.matrix[is_kept]


def columns_of(matrix: Floats) -> Iterator[Floats]:
    """Contiguous copies, turned in blocks that stay in the cache."""
    for first in range(0, matrix.shape[1], 8):
        blocks = np.array_split(matrix[:, first : first + 8], len(matrix) // 4096 + 1)
        batch = np.empty((blocks[0].shape[1], len(matrix)))
        yield from np.concatenate([block.T for block in blocks], axis=1, out=batch)


def known(values: Floats) -> Floats:
    return values[~is_missing] if (is_missing := np.isnan(values)).any() else values
