"""Input together with the distance in which a clustering of it is scored."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._common.metrics import record_of
from centroidal._input.arrays import Codes, Floats
from centroidal._input.mixed import Encoded
from centroidal._input.names import Names, naming
from centroidal._input.objects import Calls, Condensed, Edges, Objects, Series, Symbols
from centroidal._input.omitted import Kept, among_all
from centroidal._input.sparse import Rows, SparseMatrix


class Space(Protocol):
    @property
    def rows(self) -> int: ...

    @property
    def pair_work(self) -> float:
        """The work of one of a silhouette's pairs, in that of one Euclidean column."""

    def silhouette(self, codes: Codes, sample: _native.Sample) -> _native.Silhouettes:
        """`sample` is about how many rows to score, and a seed; or None for all."""

    def scores(self, codes: Codes) -> tuple[float, float]:
        """Calinski and Harabasz's, and Davies and Bouldin's, of a fitted model's labels."""

    def has_structure(self, codes: Codes) -> bool: ...


class VectorSpace(NamedTuple):
    matrix: Rows
    metric: str = "euclidean"
    p: float = 2
    column_factors: Floats | None = None
    names: Names = None
    threads: int | None = None

    @property
    def rows(self) -> int:
        return len(self.matrix)

    @property
    def pair_work(self) -> float:
        columns = 100 if isinstance(self.matrix, SparseMatrix) else self.matrix.shape[1]
        return (6 + columns) * record_of(self.metric).work

    def silhouette(self, codes: Codes, sample: _native.Sample) -> _native.Silhouettes:
        return naming(self.names, _native.silhouette, self, codes, sample)

    def scores(self, codes: Codes) -> tuple[float, float]:
        return naming(self.names, _native.scores, self, codes)

    def has_structure(self, codes: Codes) -> bool:
        return naming(self.names, _native.has_valley, self, codes)


class ObjectSpace(NamedTuple):
    objects: Objects
    threads: int | None
    medoids: Codes | None = None

    @property
    def rows(self) -> int:
        return self.objects.rows

    @property
    def pair_work(self) -> float:
        if isinstance(self.objects, Series):
            return 100 + 5 * (len(self.objects.steps) / self.rows) ** 2 / self.objects.channels
        return {Calls: 1e5, Symbols: 3e3, Edges: 3e3, Condensed: 200}.get(type(self.objects), 100)

    def silhouette(self, codes: Codes, sample: _native.Sample) -> _native.Silhouettes:
        if isinstance(self.objects, Calls) and self.objects.memory is None:
            self.objects.memory = {}
        return _native.object_silhouette(self.objects, codes, sample, self.threads)

    def scores(self, codes: Codes) -> tuple[float, float]:
        assert self.medoids is not None
        return _native.medoid_scores(self.objects, self.medoids, self.threads)

    def has_structure(self, codes: Codes) -> bool:
        return _native.objects_have_valley(self.objects, codes, self.threads)


class MixedSpace(NamedTuple):
    table: Encoded
    predictor: _native.MixedPredictor
    p: float

    @property
    def rows(self) -> int:
        return len(self.table.numbers)

    @property
    def pair_work(self) -> float:
        # With p = 1 there are no pairs.
        return (
            0.1 if self.p == 1 else 400 * (self.table.numbers.shape[1] + self.table.codes.shape[1])
        )

    def silhouette(self, codes: Codes, sample: _native.Sample) -> _native.Silhouettes:
        return self.predictor.silhouette(self.table, codes, sample)

    def scores(self, codes: Codes) -> tuple[float, float]:
        return self.predictor.scores(self.table)

    def has_structure(self, codes: Codes) -> bool:
        return self.predictor.has_structure(self.table)


class _PartialSpace(NamedTuple):
    """Labels come for all rows, but only those that are kept are in the `space` and scored."""

    space: Space
    is_kept: NDArray[np.bool_]

    @property
    def rows(self) -> int:
        return len(self.is_kept)

    @property
    def pair_work(self) -> float:
        return self.space.pair_work

    def silhouette(self, codes: Codes, sample: _native.Sample) -> _native.Silhouettes:
        found = self.space.silhouette(codes[self.is_kept], sample)
        of_kept = np.full(self.space.rows, np.nan)
        of_kept[found["rows"]] = found["values"]
        # The other rows show 0, as one alone in its cluster does, but are not in the mean.
        values = among_all(of_kept, self.is_kept, 0)
        found["rows"] = np.flatnonzero(~np.isnan(values)).astype(np.uint32)
        found["values"] = values[found["rows"]]
        return found

    def scores(self, codes: Codes) -> tuple[float, float]:
        return self.space.scores(codes[self.is_kept])

    def has_structure(self, codes: Codes) -> bool:
        return self.space.has_structure(codes[self.is_kept])


def of_all_rows(space: Space, is_kept: Kept) -> Space:
    """A space of the kept rows, as one that takes the labels of all."""
    if not space.rows:
        raise ValueError("every row of X is empty, so there is nothing to score; pass other rows")
    return space if is_kept is None else _PartialSpace(space, is_kept)
