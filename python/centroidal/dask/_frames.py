"""When a row of a Dask data frame can be known by its position.

Each computation of a shuffled frame may put its rows in another order, and Dask joins small Parquet
files into partitions that depend on the columns asked for. What belongs to the rows of such a frame
must stay in one expression with them, so that Dask computes them once for both.
"""

import re
from typing import Any, NamedTuple

import numpy as np
from dask.utils import key_split

from centroidal._input.arrays import Floats, as_vector

# The tasks within a shuffle or a join. Tasks still tell of those once a frame has become an array.
_SHUFFLE = re.compile(
    r"zpartd|split-.*(task|simple)shuffle|(shuffle|hash-join)-transfer|inter-broadcastjoin"
)


class Partition(NamedTuple):
    rows: Any
    weights: Floats | None


def is_shuffled(collection: Any) -> bool:
    if hasattr(collection, "expr"):
        collection = collection.optimize(fuse=False)
    return any(map(_SHUFFLE.search, set(map(key_split, collection.__dask_graph__()))))


def is_frame(collection: Any) -> bool:
    return hasattr(collection, "columns")


def may_hold_vectors(frame: Any) -> bool:
    return len(frame.columns) == 1 and frame.dtypes.iloc[0].kind in "OU"


def takes_arrays(frame: Any) -> bool:
    """Whether Dask can assign to it an array that is computed from it, each row in its place.

    The array is built from the optimised frame, and Dask loses its tasks if that is another one.
    """
    from dask.dataframe.dask_expr._indexing import Loc
    from dask.dataframe.dask_expr.io.parquet import ReadParquet

    is_rewritten = frame.expr.lower_completely()._name != frame.expr._name
    is_regrouped = any(isinstance(step, Loc | ReadParquet) for step in frame.expr.walk())
    return not (is_rewritten or is_regrouped or is_shuffled(frame))


def is_column_beside(frame: Any, weights: Any) -> bool:
    """Whether both come from one frame, partition by partition."""
    if not hasattr(frame, "expr") or not hasattr(weights, "expr") or weights.ndim != 1:
        return False
    from dask.dataframe.dask_expr._expr import are_co_aligned

    return bool(are_co_aligned(frame.expr, weights.expr))


def partitions(frame: Any, weights: Any) -> Any:
    """A collection of `Partition`s. `weights` is None, or a column beside the frame."""
    return frame.map_partitions(
        _partition, weights, is_shuffled(frame), meta=(None, object), enforce_metadata=False
    )


def _partition(rows: Any, weights: Any, shuffled: bool) -> Partition:
    if weights is not None:
        check_length(len(weights), len(rows), " in a partition")
        weights = as_vector(weights, "sample_weight")
    if not shuffled:
        return Partition(rows, weights)
    from dask.dataframe.dispatch import hash_object_dispatch

    # An order that follows from the values gives the same draws and sums in every pass.
    hashes = hash_object_dispatch(rows, index=False).to_numpy()
    order = np.lexsort([hashes] if weights is None else [weights, hashes])
    return Partition(rows.iloc[order], None if weights is None else weights[order])


def check_length(weights: int, rows: int, where: str = "") -> None:
    if weights != rows:
        raise ValueError(
            f"sample_weight has {weights} entries but X has {rows} rows{where}; "
            "pass one for each row"
        )
