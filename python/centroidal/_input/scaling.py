"""Rows of numbers, with their weights and the scaling of their columns.

A distance depends on differences alone, so scaling needs no offset and no scaled copy: the core
multiplies each column's differences by a factor, and centres stay in the user's units. Only the
cosine depends on where the origin is.
"""

from collections.abc import Hashable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from centroidal import _native
from centroidal._common.brief import brief
from centroidal._common.metrics import record_of
from centroidal._input.arrays import Floats, as_vector, as_weights, checked_weights, widened
from centroidal._input.names import Names, names_of, naming
from centroidal._input.omitted import Kept, of_kept, with_direction
from centroidal._input.places import check_order
from centroidal._input.sparse import Rows, SparseMatrix, as_rows

Scale: TypeAlias = Literal["standard", "minmax", "robust"] | None
FeatureWeights: TypeAlias = ArrayLike | Mapping[Hashable, float] | None


class Scaling(NamedTuple):
    """What a fit learned of the columns."""

    spreads: Floats | None = None
    factors: Floats | None = None
    """What the core multiplies each column's differences by."""
    origin: Floats | None = None
    """What is subtracted from the rows first, under the cosine."""

    def centred(self, matrix: Rows) -> Rows:
        if self.origin is None:
            return matrix
        if isinstance(matrix, SparseMatrix):
            raise TypeError(
                "X is sparse, but this model centres its columns, as it was fitted to dense rows "
                "with scale and the cosine; pass X.toarray(), or fit it to sparse rows"
            )
        return widened(matrix) - self.origin


class Prepared(NamedTuple):
    """Input that is converted and has its scaling learned, so that several fits can share it."""

    matrix: Rows
    names: Names
    weights: Floats | None
    scaling: Scaling
    loads: Floats | None = None
    uncentred: Rows | None = None
    """The rows as they were given, if `matrix` has the origin taken off."""
    is_kept: Kept = None
    """Which of the user's rows these are."""

    @property
    def rows(self) -> int:
        return len(self.matrix)

    @property
    def is_void(self) -> bool:
        """Whether every row of any weight was left out."""
        if self.is_kept is None:
            return False
        return not (self.rows if self.weights is None else self.weights.any())

    @property
    def given(self) -> Rows:
        return self.matrix if self.uncentred is None else self.uncentred

    def for_user(self) -> Any:
        """The given rows for a function of the user's, which cannot change an array."""
        if isinstance(self.given, SparseMatrix):
            return self.given.source
        rows = widened(self.given).view()
        rows.flags.writeable = False
        return rows

    @classmethod
    def of(
        cls,
        matrix: Rows,
        names: Names,
        weights: Floats | None,
        scaling: Scaling,
        metric: str,
        threads: int | None,
    ) -> "Prepared":
        rows, is_kept = scaling.centred(matrix), None
        uncentred = None if scaling.origin is None else matrix
        if record_of(metric).of_directions:
            rows, is_kept = with_direction(rows, scaling.factors, names, threads)
        if is_kept is not None:
            weights = of_kept(checked_weights(weights, len(matrix)), is_kept, "sample_weight")
            uncentred = None if uncentred is None else widened(uncentred)[is_kept]  # type: ignore[index]
        return cls(rows, names, weights, scaling, None, uncentred, is_kept)


def prepare(
    X: ArrayLike,
    sample_weight: ArrayLike | None,
    metric: str,
    p: float,
    scale: Scale,
    feature_weights: FeatureWeights,
    threads: int | None,
    narrow: bool = False,
) -> Prepared:
    matrix, names = as_rows(X, narrow=narrow), names_of(X)
    weights = as_weights(sample_weight, len(matrix))
    given = column_weights(feature_weights, names, matrix.shape[1])
    spreads = origin = None
    if (record := record_of(metric)).of_places:
        check_order(names)

    def prepared(spreads: Floats | None, origin: Floats | None) -> Prepared:
        scaling = Scaling(spreads, column_factors(given, spreads, metric, p), origin)
        if (data := Prepared.of(matrix, names, weights, scaling, metric, threads)).is_void:
            raise ValueError(
                "every row of X is all zeros or has the weight 0, once any scale has centred it, "
                "so none has a direction for the cosine; pass other rows or use another metric"
            )
        return data

    if scale is not None:
        naming(names, _native.check, matrix, weights, threads)
        # Sparse rows are not centred, so zeros stay without a direction and must not count here.
        is_sparse = isinstance(matrix, SparseMatrix)
        rows, _, counts, *_ = prepared(None, None) if is_sparse else (matrix, names, weights)
        offsets, spreads = _native.fit_scale(str(scale), rows, counts, threads)
        origin = offsets if record.of_directions and not is_sparse else None
    return prepared(spreads, origin)


def column_factors(
    weights: Floats | None, spreads: Floats | None, metric: str, p: float
) -> Floats | None:
    """Each divides a column by its spread, and multiplies its term of a distance by its weight."""
    if weights is None:
        return None if spreads is None else 1 / spreads
    roots: Floats = weights ** (1 / record_of(metric, p).degree)
    return roots if spreads is None else roots / spreads


def column_weights(feature_weights: Any, names: Names, columns: int) -> Floats | None:
    """One checked weight for each column, from a sequence or from a mapping of names."""
    if feature_weights is None:
        return None
    if hasattr(feature_weights, "index") and hasattr(feature_weights, "to_dict"):
        # A pandas Series is a mapping, unless its index merely counts.
        index = list(feature_weights.index)
        counts = index == list(range(columns)) and set(names or ()) != set(index)
        feature_weights = list(feature_weights) if counts else feature_weights.to_dict()
    if isinstance(feature_weights, Mapping):
        feature_weights = _by_name(feature_weights, names)
    weights = as_vector(feature_weights, "feature_weights")
    if len(weights) != columns:
        raise ValueError(
            f"feature_weights has {len(weights)} entries but X has {columns} columns; "
            "pass one for each column"
        )
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(bad) > 0:
        column = bad[0] if names is None else repr(names[bad[0]])
        raise ValueError(
            f"feature_weights is {weights[bad[0]]} for column {column}; pass finite numbers >= 0"
        )
    if not weights.any():
        raise ValueError("feature_weights is zero everywhere; give a column a positive weight")
    return weights


def _by_name(weights: Mapping[Hashable, Any], names: Names) -> list[Any]:
    if names is None:
        raise ValueError(
            "feature_weights names columns but X has no names; pass a data frame as X, "
            "or one weight for each column"
        )
    unknown = [name for name in weights if name not in names]
    if unknown:
        raise ValueError(
            f"feature_weights names {brief(unknown)}, which X lacks; choose from {brief(names)}"
        )
    return [weights.get(name, 1.0) for name in names]
