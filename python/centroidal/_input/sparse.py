"""SciPy's sparse matrices as the core reads them. SciPy is never imported."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Matrix, as_matrix, check_shape, is_sparse, plain
from centroidal._input.names import Names, check_count, in_order, names_of

_MOST_COLUMNS = 2**31 - 1


@dataclass(frozen=True)
class SparseMatrix:
    source: Any
    """In compressed sparse row form, with sorted columns and no duplicates."""
    starts: NDArray[np.int64]
    indices: NDArray[np.int32]
    values: Matrix
    shape: tuple[int, int]

    @property
    def dtype(self) -> Any:
        return self.values.dtype

    def __len__(self) -> int:
        return self.shape[0]


Rows: TypeAlias = Matrix | SparseMatrix


def as_rows(data: Any, *, narrow: bool = False, columns: int = 0) -> Rows:
    """Like `as_matrix`, but sparse data stays sparse. Canonical rows of floats are not copied."""
    if type(data) is np.ndarray or not is_sparse(data):
        return as_matrix(data, narrow=narrow, columns=columns)
    check_shape(data.shape, "X")
    if data.shape[1] > _MOST_COLUMNS:
        raise ValueError(
            f"X has {data.shape[1]} columns, above the limit of {_MOST_COLUMNS}; drop empty ones"
        )
    check_real(data)
    rows = data.tocsr()
    if not rows.has_canonical_format:
        # Duplicates add up in their own type, as in toarray(): True and True make True.
        rows = rows.copy()
        rows.sum_duplicates()
    rows = rows.astype(np.float32 if data.dtype.char == "f" else np.float64, copy=False)
    starts, indices = plain(rows.indptr, np.int64), plain(rows.indices, np.int32)
    values = plain(rows.data, rows.dtype.type)
    return SparseMatrix(rows, starts, indices, values, rows.shape)


def check_real(data: Any) -> None:
    if data.dtype.kind not in "biuf":
        raise ValueError(f"The type {data.dtype} is not supported in X; convert it to real numbers")


def as_fitted_rows(X: Any, names: Names, count: int, owner: str, *, narrow: bool = False) -> Rows:
    """`X` with the columns that a fit saw, in their order."""
    matrix = as_rows(X, narrow=narrow, columns=count)
    if not isinstance(matrix, SparseMatrix):
        matrix = in_order(matrix, names_of(X), names, "X")
    check_count(matrix.shape[1], count, owner)
    return matrix


def narrowed(matrix: SparseMatrix) -> tuple[NDArray[np.intp], SparseMatrix]:
    """The columns that hold an entry, and the matrix of those alone."""
    is_used = np.zeros(matrix.shape[1], bool)
    is_used[matrix.indices] = is_used[0] = True
    indices = (np.cumsum(is_used, dtype=np.int32) - np.int32(1))[matrix.indices]
    used = np.flatnonzero(is_used)
    shape = len(matrix), len(used)
    source = type(matrix.source)((matrix.values, indices, matrix.starts), shape)
    return used, SparseMatrix(source, matrix.starts, indices, matrix.values, shape)
