"""Turning what users pass into the arrays that the core reads. The core checks the values."""

import reprlib
import textwrap
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._input import frames, vectors
from centroidal._input.advice import not_rows, wrong_shape
from centroidal._input.frames import Column, is_instance
from centroidal._input.tensors import BFLOAT16, as_numpy, without_bfloat16

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.uint32]
Matrix: TypeAlias = NDArray[np.float32] | NDArray[np.float64]
AnyRows = TypeVar("AnyRows")

_NUMERIC_KINDS = "biuf"
_NARROW_TYPES = frozenset([np.dtype(np.float16), np.dtype(np.uint8), np.dtype(np.int8), BFLOAT16])
# Fewer columns than this take little memory as float64, and the core has faster paths for them.
_LEAST_NARROW_COLUMNS = 8


@dataclass(frozen=True)
class Picked:
    """Some rows of a matrix, which the core reads in place."""

    source: Any
    positions: Codes

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.source.shape[1]

    @property
    def dtype(self) -> Any:
        return self.source.dtype

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: Any) -> Any:
        return self.source[self.positions[rows]]


def as_matrix(data: Any, name: str = "X", *, narrow: bool = False, columns: int = 0) -> Matrix:
    """A float32 or float64 matrix whose rows are each contiguous; `data` itself, if it is one.

    With `narrow`, wide rows of float16, bfloat16, uint8 or int8 keep their type too. `columns` is
    how many are expected, if that is known.
    """
    is_plain = type(data) is np.ndarray and data.dtype.kind in _NUMERIC_KINDS
    array = data if is_plain else _as_array(data, name)
    if array.ndim != 2:
        raise not_rows(data, array, name, columns)
    check_shape(array.shape, name)
    if narrow and array.shape[1] >= _LEAST_NARROW_COLUMNS and array.itemsize <= 2:
        own = array.dtype.newbyteorder("=")
        if own in _NARROW_TYPES:
            is_readable = array.dtype == own and _has_contiguous_rows(array)
            return array if is_readable else np.array(array, own, order="C")
    if array.dtype.kind not in _NUMERIC_KINDS:
        array = _numbers(array, name)
    dtype = np.float32 if array.dtype.char == "f" else np.float64
    return array if array.dtype == dtype and _has_contiguous_rows(array) else plain(array, dtype)


def is_narrow(matrix: object) -> bool:
    """Whether it is an array of float16, bfloat16, uint8 or int8."""
    return isinstance(matrix, np.ndarray) and matrix.dtype in _NARROW_TYPES


def widened(matrix: AnyRows) -> AnyRows:
    """Rows that NumPy can compute with: a copy if they are narrow or picked."""
    rows: Any = matrix[:] if isinstance(matrix, Picked) else matrix
    return cast(AnyRows, _as_float64(rows) if is_narrow(rows) else rows)


def _as_float64(array: NDArray[Any]) -> Floats:
    # The core names a NaN, and NumPy would warn of a signalling one first.
    with np.errstate(invalid="ignore"):
        return plain(without_bfloat16(array), np.float64)


def _has_contiguous_rows(array: NDArray[Any]) -> bool:
    (between, within), size = array.strides, array.itemsize
    are_adjacent = within == size or array.shape[1] == 1
    # NumPy takes a record to be aligned anywhere.
    is_aligned = (array.view(np.uint16) if array.dtype.kind == "V" else array).flags.aligned
    return are_adjacent and between != 0 and between % size == 0 and is_aligned


def check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        raise wrong_shape(shape, name)
    if 0 in shape:
        lacking = "sample" if shape[0] == 0 else "feature"
        raise ValueError(
            f"{name} has 0 {lacking}(s) (shape={shape}) while a minimum of 1 is required; "
            "pass at least one row and one column"
        )


def is_sparse(data: object) -> bool:
    return is_instance(data, "scipy.sparse", "spmatrix", "sparray")


def as_vector(data: Any, name: str) -> Floats:
    array = _as_array(data, name)
    if array.ndim != 1:
        raise ValueError(f"{name} has shape {array.shape}; pass a one-dimensional array")
    if array.dtype.kind not in _NUMERIC_KINDS:
        array = _numbers(array, name)
    return plain(array, np.float64)


def as_weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, int | float | np.number):
        sample_weight = np.full(rows, sample_weight)
    return as_vector(sample_weight, "sample_weight")


def checked_weights(sample_weight: Any, rows: int) -> Floats | None:
    """For weights that Python code reads before the core does."""
    weights = as_weights(sample_weight, rows)
    if weights is not None:
        _native.check(np.zeros((rows, 1), np.float32), weights, 1)
    return weights


def plain(array: NDArray[Any], dtype: type[np.number[Any]]) -> NDArray[Any]:
    array = np.ascontiguousarray(array, dtype=dtype)
    return array if array.flags.aligned else array.copy()


def _as_array(data: Any, name: str) -> NDArray[Any]:
    # A service's lists are spared the tests for every library's types.
    array = as_numpy(data, name) if type(data) is list else _of_any_library(data, name)
    # NumPy turns a list's numbers into text if one entry is text, which would hide that entry.
    return np.asarray(data, dtype=object) if array.dtype.kind in "SU" else array


def _of_any_library(data: Any, name: str) -> NDArray[Any]:
    if is_sparse(data):
        raise TypeError(f"{name} is sparse, which only X may be; pass {name}.toarray()")
    if (array := frames.uniform_numbers(data)) is not None:
        return array
    if (lists := vectors.lists_in(data)) is not None:
        return vectors.whole_matrix(lists, name)
    if (columns := frames.columns_of(data)) is not None:
        return _from_columns(columns, len(data), name)
    if is_instance(data, "numpy.ma", "MaskedArray") and data.dtype.kind in _NUMERIC_KINDS:
        data = np.where(data.mask, np.nan, data.data)
    return as_numpy(data, name)


def _from_columns(columns: list[Column], rows: int, name: str) -> NDArray[Any]:
    is_single = all(column.is_float32 for column in columns)
    matrix = np.empty((rows, len(columns)), np.float32 if is_single else np.float64, "F")
    for at, column in enumerate(columns):
        if column.kind in ("number", "boolean"):
            matrix[:, at] = column.numbers()
        elif vectors.lists_of(column) is not None:
            raise TypeError(
                f"{name} has vectors in column {column.name!r}, beside other columns; pass "
                f"{name}[{column.name!r}] alone, or drop that column"
            )
        elif column.kind == "objects":
            entries = np.fromiter(column.objects(), object)
            matrix[:, at] = _numbers(entries, name, f", column {at} (column {column.name!r})")
        else:
            raise wrong_column(name, column, "drop that column or encode it as numbers")
    return matrix


def wrong_column(name: str, column: Column, remedy: str) -> TypeError:
    dtype = textwrap.shorten(str(column.dtype), 40, placeholder=" ...")
    return TypeError(
        f"{name} has {dtype} values in column {column.name!r}, which are not numbers; {remedy}"
    )


def _numbers(array: NDArray[Any], name: str, within: str = "") -> Floats:
    """Converts bfloat16 or objects, or names the first entry that is not a number."""
    if array.dtype == BFLOAT16:
        return _as_float64(array)
    if array.dtype.kind not in "OSU":
        what = "Complex data" if array.dtype.kind == "c" else f"The type {array.dtype} is"
        raise ValueError(f"{what} not supported in {name}; convert it to real numbers")
    # One entry of each type is tried, so that no Python code runs for each row.
    entries = array.ravel().tolist()
    types = list(map(type, entries))
    for position in sorted(map(types.index, set(types))):
        cause = _not_a_number(entries[position])
        if cause is not None:
            row, *rest = np.unravel_index(position, array.shape)
            place = f"row {row}" + "".join(f", column {column}" for column in rest)
            raise type(cause)(
                f"{name} holds {reprlib.repr(entries[position])} at {place}{within}, counted from "
                f"0: {cause}; drop that column or row, or encode it as numbers"
            )
    try:
        return array.astype(np.float64)
    except OverflowError as error:
        raise ValueError(f"{name} holds an integer too large for a float; rescale it") from error


def _not_a_number(entry: object) -> Exception | None:
    if isinstance(entry, str | bytes):
        return ValueError("text is not a number")
    if isinstance(entry, np.datetime64 | np.timedelta64):
        return TypeError("a date or time is not a number")
    try:
        float(np.nan if entry is None else entry)  # type: ignore[arg-type]
    except TypeError as error:
        return error
    except OverflowError:
        return ValueError("it is too large for a float")
    return None
