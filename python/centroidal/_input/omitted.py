"""Rows that no distance can place: those without a value, and under the cosine those of zeros.

They are left out before the core sees the others, so they have no effect on those. Their label
is -1.
"""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._input.arrays import Floats, Picked
from centroidal._input.names import Names, naming
from centroidal._input.sparse import Rows, SparseMatrix, as_rows

Kept: TypeAlias = NDArray[np.bool_] | None
"""For each row, whether it takes part. None if all do."""
Value = TypeVar("Value", bound=np.generic)

ZERO_ROW_DISTANCE = 1.0
"""From a row of zeros to anything, as its dot product is 0."""


def with_direction(
    matrix: Rows, factors: Floats | None, names: Names, threads: int | None
) -> tuple[Rows, Kept]:
    """The rows that are not all zeros once their columns are multiplied by `factors`."""
    is_kept = _native.has_direction(matrix, factors, threads)
    if is_kept.all():
        return matrix, None
    # An error must count the rows as the user does.
    naming(names, _native.check, matrix, None, threads)
    positions = np.flatnonzero(is_kept).astype(np.uint32)
    if isinstance(matrix, SparseMatrix) and len(positions):
        return as_rows(matrix.source[positions]), is_kept
    # Neither SciPy nor the core needs to see a matrix without rows.
    source = np.empty((0, matrix.shape[1]), matrix.dtype) if not len(positions) else matrix
    picked: Any = Picked(source, positions)
    return picked, is_kept


def of_kept(values: Floats | None, is_kept: Kept, name: str) -> Floats | None:
    """Of one value for each row, those of the rows that take part."""
    if values is None or is_kept is None:
        return values
    if len(values) != len(is_kept):
        raise ValueError(
            f"{name} has {len(values)} entries but X has {len(is_kept)} rows; pass one for each row"
        )
    return values[is_kept]


def among_all(values: NDArray[Value], is_kept: Kept, fill: float = -1) -> NDArray[Value]:
    """The results of the rows that took part, with `fill` for the others."""
    if is_kept is None:
        return values
    spread = np.full((len(is_kept), *values.shape[1:]), fill, values.dtype)
    spread[is_kept] = values
    return spread


@contextlib.contextmanager
def noting_omitted(is_kept: Kept) -> Iterator[None]:
    """Explains an error that counts fewer rows than the user gave."""
    try:
        yield
    except ValueError as error:
        if is_kept is not None and not is_kept.all() and "row" in str(error):
            count = len(is_kept) - np.count_nonzero(is_kept)
            error.add_note(f"That does not count the empty rows of X, of which there are {count}.")
        raise
