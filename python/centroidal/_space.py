"""Rows together with the distance in which a clustering of them is judged."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from centroidal import _native, _parameters
from centroidal._arrays import Floats, Matrix, as_matrix
from centroidal._columns import Names, names_of, naming

Codes: TypeAlias = NDArray[np.uint32]

# A silhouette of up to this much work, in pairs times (columns + 6), takes well under a second.
_SILHOUETTE_WORK = 1.2e10
_LEAST_SAMPLE = 1000


class Space(NamedTuple):
    matrix: Matrix
    names: Names
    metric: str
    p: float
    column_factors: Floats | None
    threads: int | None

    def silhouette(self, codes: Codes, size: int | None, seed: int) -> "_native.Silhouettes":
        """The silhouettes of about `size` rows, or of all."""
        sample = None if size is None else (size, seed)
        return naming(self.names, _native.silhouette, self, codes, sample)

    def sample_size(self, asked: object) -> int | None:
        """The rows to score for a ``sample_size`` that may be "auto". None is all of them."""
        rows, columns = self.matrix.shape
        if isinstance(asked, str) and asked == "auto":
            pair_work = 6 + (0 if self.metric == "precomputed" else columns)
            asked = max(_LEAST_SAMPLE, min(rows, int(_SILHOUETTE_WORK / (rows * pair_work))))
        size = (
            rows if asked is None else _parameters.count("sample_size", asked, "None, 'auto' or ")
        )
        return size if size < rows else None

    def scores(self, codes: Codes) -> tuple[float, float]:
        """Calinski and Harabasz's, and Davies and Bouldin's."""
        return naming(self.names, _native.scores, self, codes)

    def valley_p_value(self, codes: Codes) -> float:
        return naming(self.names, _native.valley_p_value, self, codes)


def space_of(X: Any, metric: object, p: object, n_threads: object) -> Space:
    """Rows as they are, without scaling."""
    matrix, threads = as_matrix(X), _parameters.threads(n_threads)
    return Space(matrix, names_of(X), str(metric), _parameters.number("p", p, 1), None, threads)
