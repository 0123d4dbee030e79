"""How good a clustering is."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from centroidal import _native
from centroidal._base.clusterer import BaseClusterer
from centroidal._base.spaces import ObjectSpace, Space, VectorSpace, of_all_rows
from centroidal._common import parameters
from centroidal._common.metrics import record_of
from centroidal._common.parameters import Metric, ObjectMetric, Seed
from centroidal._input.arrays import Codes, Floats, as_matrix, is_sparse
from centroidal._input.labels import encode
from centroidal._input.names import names_of, naming
from centroidal._input.objects import kind_of, objects_of
from centroidal._input.omitted import with_direction
from centroidal._input.places import check_order
from centroidal._input.sparse import as_rows

_ForScores: TypeAlias = Literal["sqeuclidean", "correlation"]
ScoreMetric: TypeAlias = (
    Metric | ObjectMetric | _ForScores | Callable[[Any, Any], float] | BaseClusterer
)

# A silhouette of up to this much work, in pairs times (columns + 6), takes well under a second.
_SILHOUETTE_WORK = 1.2e10
_LEAST_SAMPLE = 1000


def silhouette_samples(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    metric: ScoreMetric = "euclidean",
    p: float = 2,
    n_threads: int | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """Return each row's silhouette, from -1 (in the wrong cluster) to 1 (well inside its own).

    The silhouette is ``(b - a) / max(a, b)``, where ``a`` is the row's mean distance to the other
    rows of its cluster, and ``b`` is its mean distance to the rows of the nearest other cluster.
    A row that is alone in its cluster scores 0. So does a row of zeros under the cosine, which
    takes no part in the others' scores or in the mean.

    Parameters
    ----------
    X : array of shape (n_samples, n_features), or (n_samples, n_samples) if precomputed
    labels : array of shape (n_samples,)
        Numbers, text or any other hashable values. There must be from 2 to n_samples - 1 clusters.
    metric : str, callable or fitted estimator, default "euclidean"
        Any metric of :class:`KMedoids`, ``"sqeuclidean"`` or ``"correlation"``. Pass a fitted
        centroidal model to use its distance and scaling. With ``"precomputed"``, ``X[i, j]`` is
        the distance from row i to row j, and entries absent from a sparse matrix are 0.
    p : float, default 2
        The power of ``"minkowski"``, at least 1. Other metrics ignore it.
    n_threads : int, optional
        The maximum number of threads.
    n_jobs : int, optional
        scikit-learn's name for ``n_threads``: -1 uses every CPU, and -2 all but one.

    Examples
    --------
    >>> silhouette_samples([[0], [1], [4], [6]], ["a", "a", "b", "b"]).round(2).tolist()
    [0.8, 0.75, 0.43, 0.64]
    """
    space = space_of(X, metric, p, _threads(n_threads, n_jobs))
    return space.silhouette(_codes(labels, space.rows), None)["values"]


def silhouette_score(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    metric: ScoreMetric = "euclidean",
    p: float = 2,
    sample_size: int | Literal["auto"] | None = None,
    random_state: Seed = None,
    n_threads: int | None = None,
    n_jobs: int | None = None,
) -> float:
    """Return the mean silhouette of the rows. Higher is better.

    The other parameters are those of :func:`silhouette_samples`.

    Parameters
    ----------
    sample_size : int or "auto", optional
        Estimates the mean from about this many rows, each still compared with all rows. Every
        cluster is sampled in proportion to its size, with at least two rows, and is weighted by
        its true size. ``"auto"`` takes about half a second's worth of rows, and at least 1000.
    random_state : int, numpy Generator or RandomState, optional
        The seed for drawing the sample.
    """
    space = space_of(X, metric, p, _threads(n_threads, n_jobs))
    sample = sample_of(space, sample_size, random_state)
    return space.silhouette(_codes(labels, space.rows), sample)["mean"]


def calinski_harabasz_score(
    X: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None
) -> float:
    """Return the Calinski-Harabasz score, the ratio of between- to within-cluster variance.

    Each sum of squares is divided by its degrees of freedom. Higher is better. As in scikit-learn,
    the score is 1 if no cluster has any spread.
    """
    space = _vectors(X, "euclidean", 2, n_threads)
    return naming(space.names, _native.calinski_harabasz, space, _codes(labels, space.rows))


def davies_bouldin_score(X: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None) -> float:
    """Return the Davies-Bouldin score, which measures how much clusters overlap. Lower is better.

    For two clusters, the sum of their mean radii is divided by the distance between their means.
    The score is the average of each cluster's largest such ratio. As in scikit-learn, clusters
    whose means coincide are not compared.
    """
    space = _vectors(X, "euclidean", 2, n_threads)
    return space.scores(_codes(labels, space.rows))[1]


def _codes(labels: ArrayLike, rows: int) -> Codes:
    codes, distinct = encode(labels, rows)
    if len(distinct) == rows > 1:
        # The first two sentences are scikit-learn's.
        raise ValueError(
            f"Number of labels is {rows}. Valid values are 2 to n_samples - 1 (inclusive). With "
            "every row in a cluster of its own there is nothing to score; pass fewer clusters"
        )
    return codes


def space_of(X: Any, metric: Any, p: object, n_threads: object) -> Space:
    if isinstance(metric, BaseClusterer):
        return metric._space(metric._prepare_as_fitted(X))
    kind = kind_of(metric, get_args(_ForScores))
    if metric == "correlation":
        return _vectors(_centred_rows(X), "cosine", p, n_threads)
    if record_of(metric).of_directions:
        space = _vectors(X, metric, p, n_threads)
        rows, is_kept = with_direction(space.matrix, None, space.names, space.threads)
        return of_all_rows(space._replace(matrix=rows), is_kept)
    if kind == "vectors" or (kind == "precomputed" and is_sparse(X)):
        return _vectors(X, metric, p, n_threads)
    return ObjectSpace(objects_of(X, metric), parameters.threads(n_threads))


def _threads(n_threads: int | None, n_jobs: int | None) -> int | None:
    if n_jobs is None or n_jobs == -1:
        return n_threads
    if n_threads is not None:
        raise ValueError("n_jobs is another name for n_threads; pass only one of them")
    if isinstance(n_jobs, Integral) and n_jobs < 0:
        return max(1, _native.config()[2] + 1 + n_jobs)
    return parameters.count("n_jobs", n_jobs, "None, a negative number or ", parameters.MAX_THREADS)


def _centred_rows(X: Any) -> Floats:
    """The cosine between these is the correlation between the rows of `X`."""
    if is_sparse(X):
        raise TypeError("metric='correlation' centres each row, which fills it; pass X.toarray()")
    matrix = as_matrix(X)
    naming(names_of(X), _native.check, matrix, None, None)
    # Differences from the first value are exact for a constant row, which its mean need not be.
    rows = np.subtract(matrix, matrix[:, :1], dtype=np.float64)
    if len(constant := np.flatnonzero(~rows.any(axis=1))):
        raise ValueError(
            f"row {constant[0]} of X (counted from 0) is constant, so it has no correlation; drop "
            "such rows, or pass another metric"
        )
    rows -= rows.mean(axis=1, keepdims=True)
    return rows


def sample_of(
    space: Space, sample_size: object, random_state: Seed, effort: float = 1
) -> _native.Sample:
    """The size and seed of a silhouette's sample, or None for all rows."""
    if isinstance(sample_size, str) and sample_size == "auto":
        affordable = effort * _SILHOUETTE_WORK / (space.rows * space.pair_work)
        sample_size = max(_LEAST_SAMPLE, min(space.rows, int(affordable)))
    if sample_size is None:
        return None
    size = parameters.count("sample_size", sample_size, "None, 'auto' or ")
    return (size, parameters.seed(random_state)) if size < space.rows else None


def _vectors(X: Any, metric: object, p: object, n_threads: object) -> VectorSpace:
    power, threads = parameters.power(p), parameters.threads(n_threads)
    if record_of(metric).of_places:
        check_order(names_of(X))
    return VectorSpace(as_rows(X), str(metric), power, None, names_of(X), threads)
