"""NumPy's .npy files. One on disk is mapped into memory, and none is unpickled."""

import io
from tokenize import TokenError
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal.table._messages import TableError


class Rows(NamedTuple):
    """A matrix as a column of lists."""

    matrix: NDArray[Any]

    def lengths(self, name: str) -> NDArray[np.integer[Any]]:
        return np.full(*self.matrix.shape)

    def values(self, is_present: NDArray[np.bool_], name: str) -> NDArray[Any]:
        return self.matrix


def load(name: str, stream: IO[bytes]) -> NDArray[Any]:
    """A matrix of numbers in row order. An array with one axis is one column."""
    try:
        array: NDArray[Any] = (
            np.load(stream, allow_pickle=False)
            if isinstance(stream, io.BytesIO)
            else np.load(stream.name, mmap_mode="r", allow_pickle=False)
        )
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise TableError(
            f"{name} is damaged, or holds Python objects, which are never unpickled ({error}); "
            "save an array of numbers with numpy.save, after numpy.stack if it holds vectors"
        ) from error
    if array.dtype.kind not in "biuf" or array.itemsize > 8:
        raise TableError(
            f"{name} holds values of the type {array.dtype}; save plain numbers such as float32, "
            "or a table as Parquet"
        )
    if array.ndim not in (1, 2) or array.size == 0:
        raise TableError(
            f"{name} holds an array of shape {array.shape}; save one with a row for each item, "
            "as array.reshape(len(array), -1) gives"
        )
    rows = array if array.ndim == 2 else array[:, None]
    return np.require(rows, rows.dtype.newbyteorder("="), ["C_CONTIGUOUS", "ALIGNED"])
