"""Rows together with the distance in which a clustering of them is judged."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._base.clusterer import Judge
from centroidal._common import parameters as _parameters
from centroidal._input.arrays import Floats
from centroidal._input.names import Names, names_of, naming
from centroidal._input.sparse import Rows, SparseMatrix, as_rows

Codes: TypeAlias = NDArray[np.uint32]

# A silhouette of up to this much work, in pairs times (columns + 6), takes well under a second.
_SILHOUETTE_WORK = 1.2e10
_LEAST_SAMPLE = 1000
_SIGNIFICANCE = 0.05


class Space(NamedTuple):
    matrix: Rows
    names: Names
    metric: str
    p: float
    column_factors: Floats | None
    threads: int | None

    @property
    def rows(self) -> int:
        return len(self.matrix)

    @property
    def pair_work(self) -> float:
        columns = 100 if isinstance(self.matrix, SparseMatrix) else self.matrix.shape[1]
        return (6 + columns) * (25 if self.metric == "minkowski" else 1)

    def silhouette(self, codes: Codes, size: int | None, seed: int) -> "_native.Silhouettes":
        sample = None if size is None else (size, seed)
        return naming(self.names, _native.silhouette, self, codes, sample)

    def calinski_harabasz(self, codes: Codes) -> float:
        return naming(self.names, _native.calinski_harabasz, self, codes)

    def scores(self, codes: Codes) -> tuple[float, float]:
        """Calinski and Harabasz's, and Davies and Bouldin's."""
        return naming(self.names, _native.scores, self, codes)

    def has_structure(self, codes: Codes) -> bool:
        return naming(self.names, _native.valley_p_value, self, codes) <= _SIGNIFICANCE


def rows_to_score(sample_size: object, judge: Judge) -> int | None:
    """The size of a silhouette's sample, for a ``sample_size`` that may be "auto". None is all."""
    if isinstance(sample_size, str) and sample_size == "auto":
        affordable = _SILHOUETTE_WORK / (judge.rows * judge.pair_work)
        sample_size = max(_LEAST_SAMPLE, min(judge.rows, int(affordable)))
    if sample_size is None:
        return None
    size = _parameters.count("sample_size", sample_size, "None, 'auto' or ")
    return size if size < judge.rows else None


def space_of(X: Any, metric: object, p: object, n_threads: object) -> Space:
    """Rows as they are, without scaling."""
    matrix, threads = as_rows(X), _parameters.threads(n_threads)
    return Space(matrix, names_of(X), str(metric), _parameters.power(p), None, threads)
