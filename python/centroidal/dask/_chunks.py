"""A Dask collection as chunks of rows, and passes over them that merge in a fixed order."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import dask.array
import numpy as np
from dask.base import compute, is_dask_collection
from dask.delayed import delayed

from centroidal._input.arrays import (
    Floats,
    Matrix,
    as_matrix,
    as_vector,
    check_shape,
    checked_weights,
    is_sparse,
)
from centroidal._input.names import Names, names_of, naming
from centroidal.dask import _frames

Result = TypeVar("Result")
_MERGED_AT_ONCE = 32
_INLINE_BYTES = 1 << 22


class Chunk(NamedTuple):
    number: int
    matrix: Matrix
    weights: Floats | None


class Chunks:
    """Tasks get weights in units of two to the power `weight_exponent`, so no sum overflows."""

    def __init__(self, X: Any, sample_weight: Any) -> None:
        X = as_table(X)
        self.names, self.columns = columns_of(X)
        is_frame = _frames.is_frame(X)
        # Blocks alone do not keep persisted data on the workers.
        self._sources = [X, sample_weight]
        self._weights: list[Any]
        if _frames.is_column_beside(X, sample_weight):
            self._blocks = _blocks(_frames.partitions(X, sample_weight))
            self._weights = [None] * len(self._blocks)
            largest = sample_weight.astype(float).max().compute()
        elif sample_weight is None or np.isscalar(sample_weight):
            self._blocks = _blocks(_frames.partitions(X, None) if is_frame else X)
            self._weights = [sample_weight] * len(self._blocks)
            largest = 1 if sample_weight is None else sample_weight
        else:
            self._blocks = _blocks(X)
            self._weights, largest = self._weights_by_position(X, sample_weight)
        self.weight_exponent: int = math.frexp(largest)[1] - 1

    def fold(
        self,
        task: Callable[..., Result | None],
        merge: Callable[[Result, Result], Result],
        *arguments: Any,
    ) -> Result:
        """`task(chunk, *arguments)` for each chunk that has any weight, merged in order.

        A task depends on nothing but its chunk and arguments, so a lost one is simply run again.
        """
        shared: Any = functools.partial(_call, task, arguments)
        # Small arguments travel in each task, which saves a step. Large ones go once to a worker.
        size = sum(len(a) if isinstance(a, bytes) else getattr(a, "nbytes", 0) for a in arguments)
        if len(self._blocks) * size > _INLINE_BYTES:
            shared = delayed(shared, traverse=False)
        run = delayed(functools.partial(_run, self.names, self.weight_exponent), pure=False)
        level = [
            run(number, block, weights, shared)
            for number, (block, weights) in enumerate(zip(self._blocks, self._weights, strict=True))
        ]
        while len(level) > _MERGED_AT_ONCE:
            groups = (
                level[at : at + _MERGED_AT_ONCE] for at in range(0, len(level), _MERGED_AT_ONCE)
            )
            level = [delayed(_merged, pure=False)(merge, *group) for group in groups]
        result: Result | None = _merged(merge, *compute(*level, optimize_graph=False))
        if result is None:
            raise ValueError(
                "X has no rows of positive weight, or under the cosine only rows of zeros; pass "
                "at least one other"
            )
        return result

    def _weights_by_position(self, X: Any, weights: Any) -> tuple[list[Any], float]:
        """Those of each block, and the largest."""
        is_local = not is_dask_collection(weights)
        if _frames.is_shuffled(X) or (not is_local and _frames.is_shuffled(weights)):
            raise ValueError(
                "sample_weight cannot be matched to the rows of X, as their order after a shuffle "
                "(set_index, sort_values, merge) may change with each computation; pass columns "
                "of one frame as both, or persist() that frame before taking them from it"
            )
        if hasattr(weights, "to_dask_array"):
            weights = weights.to_dask_array()
        if is_local:
            weights = dask.array.from_array(as_vector(weights, "sample_weight"), name=False)
        if weights.ndim != 1:
            raise ValueError(
                f"sample_weight has shape {weights.shape}; pass a one-dimensional array"
            )
        if np.isnan(weights.shape[0]):
            weights = weights.copy().compute_chunk_sizes()
        is_known = not _frames.is_frame(X) and not np.isnan(X.shape[0])
        lengths = X.chunks[0] if is_known else compute(*map(delayed(len), self._blocks))
        _frames.check_length(len(weights), sum(lengths))
        check_shape((sum(lengths), self.columns), "X")
        weights = weights.rechunk((tuple(filter(None, lengths)),))
        # Weights from this process go to the workers once, and not with every pass.
        weights = weights.persist() if is_local else weights
        self._sources.append(weights)
        blocks = iter(_blocks(weights))
        return [next(blocks) if rows else None for rows in lengths], weights.max().compute()


def as_table(X: Any) -> Any:
    """A frame, or an array whose blocks hold whole rows."""
    if hasattr(X, "to_frame"):
        if X.dtype.kind != "O":
            raise ValueError("X is a series, but rows by columns are needed; pass X.to_frame()")
        return X.to_frame()
    if _frames.is_frame(X):
        return X
    check_shape(X.shape, "X")
    return X if X.numblocks[1] == 1 else X.rechunk({1: -1})


def columns_of(table: Any) -> tuple[Names, int]:
    """The names and number of the features. Only its rows tell of a column of vectors."""
    if not _frames.is_frame(table):
        return None, table.shape[1]
    if _frames.may_hold_vectors(table):
        for block in _blocks(table):
            found: tuple[Names, int] | None = delayed(_columns_in)(block).compute()
            if found is not None:
                return found
    return names_of(table), len(table.columns)


def _columns_in(block: Any) -> tuple[Names, int] | None:
    if len(block) and isinstance(first := block.iloc[0, 0], str) and first.startswith("["):
        raise TypeError(
            f"X has text in column {block.columns[0]!r}, as Dask turns Python's lists and arrays "
            "into text; make the frame under dask.config.set({'dataframe.convert-string': False})"
        )
    return (names_of(block), as_matrix(block.iloc[:1]).shape[1]) if len(block) else None


def _blocks(collection: Any) -> list[Any]:
    blocks = collection.to_delayed()
    return list(blocks.ravel() if isinstance(blocks, np.ndarray) else blocks)


def _call(task: Callable[..., Result], arguments: tuple[Any, ...], chunk: Chunk) -> Result:
    return task(chunk, *arguments)


def _run(
    names: Names, exponent: int, number: int, block: Any, weights: Any, task: Callable[[Chunk], Any]
) -> Any:
    if isinstance(block, _frames.Partition):
        block, weights = block.rows, block.weights if weights is None else weights
    try:
        if is_sparse(block):
            raise TypeError("X is sparse, which a Dask fit does not support; pass dense chunks")
        if len(block) == 0 or (weights is not None and not np.any(weights)):
            return None
        weights = checked_weights(weights, len(block))
        chunk = Chunk(
            number,
            as_matrix(block, narrow=True),
            None if weights is None else np.ldexp(weights, -exponent),
        )
        return naming(names, task, chunk)
    except ValueError as error:
        raise ValueError(f"in chunk {number} (counted from 0), {error}") from None


def _merged(merge: Callable[[Result, Result], Result], *results: Result | None) -> Result | None:
    found = [result for result in results if result is not None]
    return functools.reduce(merge, found) if found else None
