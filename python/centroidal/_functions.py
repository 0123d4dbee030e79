"""k-means and k-means++ as functions, with scikit-learn's names."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._common import parameters
from centroidal._common.parameters import Seed
from centroidal._input.arrays import Floats, Matrix, as_weights
from centroidal._input.names import names_of, naming
from centroidal._input.sparse import SparseMatrix, as_rows
from centroidal._input.tensors import without_tensor
from centroidal._kmeans import KMeans


@overload
def k_means(
    X: Any,
    n_clusters: int,
    *,
    sample_weight: ArrayLike | None = ...,
    return_n_iter: Literal[False] = ...,
    **params: Any,
) -> tuple[Floats, NDArray[np.int32], float]: ...
@overload
def k_means(
    X: Any,
    n_clusters: int,
    *,
    sample_weight: ArrayLike | None = ...,
    return_n_iter: Literal[True],
    **params: Any,
) -> tuple[Floats, NDArray[np.int32], float, int]: ...
def k_means(
    X: Any,
    n_clusters: int,
    *,
    sample_weight: ArrayLike | None = None,
    return_n_iter: bool = False,
    **params: Any,
) -> tuple[Any, ...]:
    """Fit :class:`KMeans` with ``params``, and return its centres, labels and inertia.

    With ``return_n_iter=True``, the number of iterations is returned as a fourth value.

    Examples
    --------
    >>> centers, labels, inertia = k_means([[0], [1], [9]], 2)
    >>> inertia
    0.5
    """
    model = KMeans(n_clusters, **params).fit(X, sample_weight=sample_weight)
    found = model.cluster_centers_, model.labels_, model.inertia_
    return (*found, model.n_iter_) if return_n_iter else found


def kmeans_plusplus(
    X: Any,
    n_clusters: int,
    *,
    sample_weight: ArrayLike | None = None,
    x_squared_norms: ArrayLike | None = None,
    random_state: Seed = None,
    n_local_trials: int | None = None,
    n_threads: int | None = None,
) -> tuple[Matrix, NDArray[np.intp]]:
    """Choose initial centres by k-means++, and return the chosen rows of ``X`` and their indices.

    Parameters
    ----------
    n_local_trials : int, optional
        Each centre is the best of this many random candidates. The default is 2 + ln(n_clusters),
        and 1 gives the original k-means++.
    x_squared_norms : array of shape (n_samples,), optional
        Accepted for compatibility with scikit-learn. Its length is checked, but it is not used.

    Examples
    --------
    >>> centers, indices = kmeans_plusplus([[0], [0], [9]], 2)
    >>> sorted(centers.tolist())
    [[0.0], [9.0]]
    """
    matrix = as_rows(X)
    norms = without_tensor(x_squared_norms, "x_squared_norms")
    if norms is not None and (count := len(np.atleast_1d(norms))) != len(matrix):
        raise ValueError(
            f"The length of x_squared_norms {count} should be equal to the length of "
            f"n_samples {len(matrix)}; leave it out"
        )
    if n_local_trials is not None:
        n_local_trials = parameters.count("n_local_trials", n_local_trials, "None or ")
    rows = naming(
        names_of(X),
        _native.kmeans_plusplus,
        matrix,
        as_weights(sample_weight, len(matrix)),
        parameters.count("n_clusters", n_clusters),
        n_local_trials,
        parameters.seed(random_state),
        parameters.threads(n_threads),
    )
    centers = matrix.source[rows].toarray() if isinstance(matrix, SparseMatrix) else matrix[rows]
    return centers, np.array(rows, np.intp)
