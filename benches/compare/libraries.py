"""The calls that are timed. Each takes the rows, k and a start or seed, and returns centres.

A library is imported inside its function, so a process loads only the one that it times.
"""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
ITERATIONS = 20
OURS = "centroidal"


def _iterations(module: str, X: Array, k: int, start: Array, **options: Any) -> Array:
    model = import_module(module).KMeans(
        k, init=start, n_init=1, max_iter=ITERATIONS, tol=0, **options
    )
    return model.fit(X).cluster_centers_


def _faiss(X: Array, k: int, start: Array) -> Array:
    model = import_module("faiss").Kmeans(
        X.shape[1], k, niter=ITERATIONS, min_points_per_centroid=1, max_points_per_centroid=len(X)
    )
    model.train(X, init_centroids=start)
    return model.centroids


def _superkmeans(quantizer: str, X: Array, k: int, _start: Array) -> Array:
    """It takes no start, and draws its own k rows."""
    model = import_module("superkmeans").SuperKMeans(
        k,
        X.shape[1],
        hierarchical=False,
        quantizer=quantizer,
        iters=ITERATIONS,
        sampling_fraction=1.0,
        max_points_per_cluster=len(X),
        early_termination=False,
    )
    return model.train(X)


SAME_ITERATIONS = {
    OURS: partial(_iterations, "centroidal"),
    "scikit-learn": partial(_iterations, "sklearn.cluster"),
    "scikit-learn-intelex": partial(_iterations, "sklearnex.cluster"),
    "faiss": _faiss,
    "superkmeans f32": partial(_superkmeans, "f32"),
    "superkmeans sq8": partial(_superkmeans, "sq8"),
}
WITHOUT_BOUNDS = partial(_iterations, "centroidal", algorithm="lloyd")


def input_type(library: str) -> type | None:
    """The only type that a library takes, if any. The rows are converted before timing."""
    narrow = "faiss", "superkmeans", "rabitqlib", "Lance"
    return np.float32 if library.startswith(narrow) else None


def _our_seeds(X: Array, k: int, seed: int) -> Array:
    """Seeding has no call of its own, so this also pays for one iteration and the labels."""
    model = import_module("centroidal").KMeans(
        k, init="k-means++", refine=False, max_iter=1, random_state=seed
    )
    return model.fit(X).cluster_centers_


def _their_seeds(X: Array, k: int, seed: int) -> Array:
    return import_module("sklearn.cluster").kmeans_plusplus(X, k, random_state=seed)[0]


SEEDING = {OURS: _our_seeds, "scikit-learn": _their_seeds}


def _default(module: str, X: Array, k: int, seed: int, **options: Any) -> Array:
    return import_module(module).KMeans(k, random_state=seed, **options).fit(X).cluster_centers_


def _breathing(X: Array, k: int, seed: int) -> Array:
    return import_module("bkmeans").BKMeans(n_clusters=k, random_state=seed).fit(X).cluster_centers_


def _lance(X: Array, k: int, _seed: int) -> Array:
    """It takes no seed, and its fit gives no labels."""
    model = import_module("lance.util").KMeans(k)
    model.fit(X)
    model.predict(X)
    return np.stack(model.centroids.to_numpy(zero_copy_only=False))


LANCE = {"Lance": _lance}
DEFAULTS = {
    OURS: partial(_default, "centroidal"),
    "scikit-learn": partial(_default, "sklearn.cluster"),
    "scikit-learn-intelex": partial(_default, "sklearnex.cluster"),
}
SEARCHERS = {
    "centroidal refine=False": partial(_default, "centroidal", refine=False),
    "bkmeans": _breathing,
}


# Each of these also labels every row, in the quickest way that its library has.


def _hierarchical(quantizer: str, X: Array, k: int, seed: int) -> Array:
    model = import_module("superkmeans").SuperKMeans(
        k, X.shape[1], hierarchical=True, quantizer=quantizer, seed=seed
    )
    centers = model.train(X)
    # With rabitq on strips, version 0.2.0 crashes in its quicker call.
    is_safe = quantizer != "rabitq" or X.shape[1] > 128
    (model.assign_training_points if is_safe else model.quantized_assign)(X, centers)
    return centers


def _rabitq(method: str, X: Array, k: int, seed: int) -> Array:
    model = getattr(import_module("rabitqlib"), method)(
        X.shape[1], k, niter=10, seed=seed, min_points_per_centroid=1
    )
    model.train(X)
    return model.centroids


def _faiss_lists(X: Array, k: int, seed: int) -> Array:
    """Ten iterations are what faiss gives the lists of an index."""
    model = import_module("faiss").Kmeans(
        X.shape[1], k, niter=10, seed=seed, min_points_per_centroid=1
    )
    model.train(X)
    model.assign(X)
    return model.centroids


MANY_CLUSTERS = {
    "centroidal, one iteration": partial(
        _default, "centroidal", init="tree", refine=False, max_iter=1
    ),
    OURS: partial(_default, "centroidal"),
    "centroidal, refine=4": partial(_default, "centroidal", refine=4),
    "superkmeans": partial(_hierarchical, "f32"),
    "superkmeans sq8": partial(_hierarchical, "sq8"),
    "superkmeans rabitq": partial(_hierarchical, "rabitq"),
    "rabitqlib QGKMeans": partial(_rabitq, "QGKMeans"),
    "rabitqlib RaBitQKMeans": partial(_rabitq, "RaBitQKMeans"),
    "faiss": _faiss_lists,
    **LANCE,
}
