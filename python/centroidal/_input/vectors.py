"""A column that holds a vector in each row, as a matrix. Its memory is shared where it can be."""

import operator
import reprlib
import sys
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from centroidal._input import frames
from centroidal._input.frames import ArrowColumn, Column, PolarsColumn, is_instance
from centroidal._input.tensors import as_numpy


class Lists(Protocol):
    """One library's column of lists of numbers."""

    def lengths(self, name: str) -> NDArray[np.integer[Any]]:
        """A missing list has the length 0."""

    def values(self, is_present: NDArray[np.bool_], name: str) -> NDArray[Any]:
        """The rows that are present, as a matrix or end to end. A missing number is NaN."""


class Vectors(NamedTuple):
    matrix: NDArray[Any]
    """The rows that are present, in their own element type."""
    is_present: NDArray[np.bool_]


class RaggedError(ValueError):
    def __init__(self, name: str, row: int, length: int, usual: int) -> None:
        super().__init__(
            f"{name} has rows of unequal length: {length} at row {row} (counted from 0), where "
            f"the usual length is {usual}; drop that row, or give every vector the same length"
        )
        self.row, self.length, self.usual = row, length, usual

    def __reduce__(self) -> tuple[Any, ...]:
        # An error that is raised in a worker process is pickled.
        return ValueError, self.args


def lists_in(data: Any) -> Lists | None:
    """For a series of vectors, or a frame with no other column."""
    if frames.is_frame(data):
        columns = frames.columns_of(data) if len(frames.names_of(data) or ()) == 1 else None
        return lists_of(columns[0]) if columns else None
    is_series = (
        is_instance(data, "pandas", "Series")
        or is_instance(data, "polars", "Series")
        or is_instance(data, "pyarrow", "Array", "ChunkedArray")
        or (isinstance(data, np.ndarray) and data.ndim == 1)
    )
    return lists_of(frames.column_of(data)) if is_series else None


def lists_of(column: Column) -> Lists | None:
    """None unless the column holds lists of numbers."""
    if isinstance(column, ArrowColumn):
        return _ArrowLists.of(column.values)
    if isinstance(column, PolarsColumn):
        return _PolarsLists.of(column.values)
    is_objects = isinstance(column.dtype, np.dtype) and column.dtype.kind == "O"
    return _ObjectLists.of(np.asarray(column.values)) if is_objects else None


def usual_length(lengths: NDArray[np.integer[Any]]) -> int:
    """The commonest but 0, if there is another."""
    return int(np.bincount(lengths[lengths > 0], minlength=1).argmax())


def stacked(lists: Lists, name: str) -> Vectors:
    """An empty list is a missing vector."""
    lengths = lists.lengths(name)
    is_present, usual = lengths > 0, usual_length(lengths)
    if (is_odd := is_present & (lengths != usual)).any():
        raise RaggedError(name, row := int(is_odd.argmax()), int(lengths[row]), usual)
    if not usual:
        return Vectors(np.empty((0, 0)), is_present)
    values = lists.values(is_present, name)
    return Vectors(values if values.ndim > 1 else values.reshape(-1, usual), is_present)


def whole_matrix(lists: Lists, name: str) -> NDArray[Any]:
    matrix, is_present = stacked(lists, name)
    if not is_present.all():
        raise ValueError(
            f"{name} has no vector at row {is_present.argmin()} (counted from 0), which is null "
            "or empty; drop such rows"
        )
    return matrix


class _ArrowLists(NamedTuple):
    chunks: list[Any]

    @classmethod
    def of(cls, column: Any) -> Lists | None:
        arrow, dtype, chunks = sys.modules["pyarrow"], column.type, column.chunks
        if getattr(dtype, "extension_name", None) == "arrow.fixed_shape_tensor":
            dtype, chunks = dtype.storage_type, [chunk.storage for chunk in chunks]
        types = arrow.types
        # Every kind of list, views too, has a field for its values.
        if not hasattr(dtype, "value_field"):
            return None
        tests = types.is_floating, types.is_integer, types.is_boolean
        return cls(chunks) if any(test(dtype.value_type) for test in tests) else None

    def lengths(self, name: str) -> NDArray[np.integer[Any]]:
        parts = [_from_arrow(chunk.value_lengths()) for chunk in self.chunks]
        return np.asarray(np.nan_to_num(np.concatenate([np.empty(0), *parts])), np.intp)

    def values(self, is_present: NDArray[np.bool_], name: str) -> NDArray[Any]:
        # Unlike `values`, `flatten` minds a slice's offset and skips null rows.
        parts = [_from_arrow(chunk.flatten()) for chunk in self.chunks if len(chunk)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


class _PolarsLists(NamedTuple):
    series: Any

    @classmethod
    def of(cls, series: Any) -> Lists | None:
        polars = sys.modules["polars"]
        if is_instance(series.dtype, "polars", "BaseExtension"):
            series = series.ext.storage()
        if not isinstance(series.dtype, polars.Array | polars.List):
            return None
        inner = series.dtype.inner
        is_real = inner.is_float() or inner.is_integer() or inner == polars.Boolean
        return cls(series) if is_real else None

    def lengths(self, name: str) -> NDArray[np.integer[Any]]:
        is_fixed = isinstance(self.series.dtype, sys.modules["polars"].Array)
        lengths = (self.series.arr if is_fixed else self.series.list).len()
        return np.asarray(lengths.fill_null(0).to_numpy(), np.intp)

    def values(self, is_present: NDArray[np.bool_], name: str) -> NDArray[Any]:
        present = self.series if is_present.all() else self.series.filter(is_present)
        return np.asarray(present.explode().to_numpy())


class _ObjectLists(NamedTuple):
    """Python's lists, arrays or tensors, each in an entry of an array."""

    entries: NDArray[np.object_]

    @classmethod
    def of(cls, entries: NDArray[np.object_]) -> Lists | None:
        first: Any = next((entry for entry in entries if not _is_blank(entry)), None)
        is_numeric = _is_vector(first) and not isinstance(first[0], str | bytes | list | dict)
        return cls(entries) if is_numeric else None

    def lengths(self, name: str) -> NDArray[np.integer[Any]]:
        is_vector = np.fromiter(map(_is_vector, self.entries), bool, len(self.entries))
        for row in np.flatnonzero(~is_vector):
            if not _is_blank(entry := self.entries[row]):
                raise ValueError(
                    f"{name} holds {reprlib.repr(entry)} at row {row} (counted from 0), among "
                    "vectors; drop that row"
                )
        return np.fromiter(map(operator.length_hint, self.entries), np.intp, len(self.entries))

    def values(self, is_present: NDArray[np.bool_], name: str) -> NDArray[Any]:
        rows = self.entries[is_present].tolist()
        if not isinstance(rows[0], list | np.ndarray):
            rows = [as_numpy(row, name) for row in rows]
        values = as_numpy(rows, name)
        # NumPy turns all numbers into text if one entry is text, which would hide that entry.
        return np.array(rows, object) if values.dtype.kind in "SU" else values


def _from_arrow(array: Any) -> NDArray[Any]:
    # Arrow's own conversion imports pandas. DLPack takes neither nulls nor booleans.
    is_plain = hasattr(array, "__dlpack__") and not array.null_count and array.type != "bool"
    return np.from_dlpack(array) if is_plain else np.asarray(array)


def _is_vector(entry: Any) -> bool:
    """A tuple is not, as it may be a category."""
    return isinstance(entry, list) or getattr(entry, "ndim", None) == 1


def _is_blank(entry: Any) -> bool:
    if _is_vector(entry):
        return len(entry) == 0
    return not getattr(entry, "ndim", 0) and frames.is_missing(entry)
