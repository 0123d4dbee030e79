"""The calls that `gaps` times. Each takes the rows, k and a seed."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

import workloads
from harness import Call
from libraries import Array
from workloads import blobs, sse

_OURS, _THEIRS = "centroidal", "sklearn.cluster"
_PARTS = 48


def _fit(module: str, name: str, X: Any, k: int, seed: int, **options: Any) -> Array:
    with warnings.catch_warnings(action="ignore"):
        model = getattr(import_module(module), name)(k, random_state=seed, **options).fit(X)
    return getattr(model, "cluster_centers_", np.empty(0))


ours, theirs = partial(_fit, _OURS, "KMeans"), partial(_fit, _THEIRS, "KMeans")


class Comparison(NamedTuple):
    name: str
    input: str
    rows: Callable[[], Any]
    k: int
    target: float
    """The least lead."""
    ours: Call = ours
    theirs: Call = theirs
    peer: str = "scikit-learn"
    error: Callable[[Any, Array], float] | None = sse


def _each(call: Call, arrays: Array, k: int, seed: int) -> Array:
    return np.array([call(X, k, seed) for X in arrays])


def _many(arrays: Any, k: int, seed: int, **options: Any) -> Array:
    ct = import_module(_OURS)
    models = ct.fit_many(ct.KMeans(k, random_state=seed, **options), arrays)
    return np.array([model.cluster_centers_ for model in models])


def _sse_of_each(arrays: Any, centers: Array) -> float:
    return sum(map(sse, arrays, centers))


def _small_tables() -> Array:
    return np.array([blobs(200, 4, 5, seed=seed) for seed in range(500)])


def _codebooks(X: Array, k: int, seed: int) -> Array:
    return _many(np.hsplit(X, _PARTS), k, seed, refine=False, max_iter=25)


def _faiss_codebooks(X: Array, k: int, seed: int) -> Array:
    faiss = import_module("faiss")
    quantiser = faiss.ProductQuantizer(X.shape[1], _PARTS, k.bit_length() - 1)
    quantiser.cp.seed = seed
    quantiser.train(X)
    return faiss.vector_to_array(quantiser.centroids).reshape(_PARTS, k, -1)


def _with_years() -> Any:
    years = np.random.default_rng(0).integers(1990, 2025, (10_000, 1))
    return import_module("scipy.sparse").hstack([_documents(), years], "csr")


def _documents() -> Any:
    return workloads.documents(True, 10_000, 20_000, 30)


def _coded_and_clean(rows: int, columns: int) -> Array:
    pair = np.array([blobs(rows, columns, 12)] * 2)
    pair[0, ::3, 0] = -9999
    return pair


def _part(part: Any, call: Call, X: Array, k: int, seed: int) -> Array:
    return call(X[part], k, seed)


def _scaled(X: Array, k: int, seed: int) -> Array:
    return theirs(import_module("sklearn.preprocessing").StandardScaler().fit_transform(X), k, seed)


def _stream(module: str, X: Array, k: int, seed: int) -> Array:
    model = import_module(module).MiniBatchKMeans(k, random_state=seed)
    for batch in np.split(X, len(X) // 1000):
        model.partial_fit(batch)
    return model.cluster_centers_


_KEPT: dict[str, Any] = {}


def _fitted(module: str, X: Any, k: int) -> Any:
    """A model that the first, untimed turn fits."""
    if module not in _KEPT:
        start = workloads.common_start(X, k)
        _KEPT[module] = import_module(module).KMeans(k, init=start, n_init=1, max_iter=5).fit(X)
    return _KEPT[module]


def _method(module: str, name: str, X: Array, k: int, _seed: int) -> Array:
    getattr(_fitted(module, X, k), name)(X)
    return np.empty(0)


def _score(module: str, name: str, X: Array, k: int, _seed: int) -> Array:
    return np.array(getattr(import_module(module), name)(X, _fitted(_OURS, X, k).labels_))


def _through(module: str, call: Call, X: Array, k: int, seed: int) -> Array:
    if module not in _KEPT:
        _KEPT[module] = X.tolist() if module == "list" else import_module(module).DataFrame(X)
    return call(_KEPT[module], k, seed)


def _choose(X: Array, k: int, seed: int) -> Array:
    return np.array(import_module(_OURS).choose_k(X, range(2, k + 1), random_state=seed).best_k)


def _their_fits(X: Array, k: int, seed: int) -> Array:
    """Fits, each with the silhouette of a sample of 2,000 rows."""
    score, scores = import_module("sklearn.metrics").silhouette_score, []
    for each in range(2, k + 1):
        labels = import_module(_THEIRS).KMeans(each, random_state=seed).fit_predict(X)
        scores.append(score(X, labels, sample_size=2000, random_state=seed))
    return np.array(scores)


def _shaped(
    name: str, shape: tuple[int, int], k: int, target: float, *rest: Any, dtype: str = "float64"
) -> Comparison:
    rows = cache(partial(blobs, *shape, min(k, 64), dtype))
    return Comparison(name, f"{shape[0]:,} x {shape[1]}, k = {k:,}", rows, k, target, *rest)


_SMALL, _EACH = "200 x 4 each, k = 5", (partial(_each, theirs), "scikit-learn", _sse_of_each)
_EUCLIDEAN = theirs, "scikit-learn's k-means", None
_TABLE, _VECTORS = (100_000, 20), (10_000, 96)
_MEDOIDS = partial(_fit, _OURS, "KMedoids")

CALLS = [
    Comparison(
        "48 codebooks, `refine=False, max_iter=25`",
        "30,000 x 8 each, k = 256",
        partial(blobs, 30_000, 8 * _PARTS, 1000, "float32"),
        256,
        3,
        _codebooks,
        _faiss_codebooks,
        "faiss",
        lambda X, centers: _sse_of_each(np.hsplit(X, _PARTS), centers),
    ),
    Comparison("500 fits in a loop", _SMALL, _small_tables, 5, 2, partial(_each, ours), *_EACH),
    Comparison("500 fits, `fit_many`", _SMALL, _small_tables, 5, 4, _many, *_EACH),
    Comparison(
        "500 fits, `fit_many`, `refine=False`",
        _SMALL,
        _small_tables,
        5,
        20,
        partial(_many, refine=False),
        *_EACH,
    ),
    _shaped("few rows a cluster", (2000, 384), 200, 1, dtype="float32"),
    _shaped("few rows a cluster", (3000, 10), 2900, 1),
    Comparison("sparse", "10,000 x 20,000, k = 30", _documents, 30, 1),
    Comparison("sparse, with years", "10,000 x 20,001, k = 30", _with_years, 30, 1),
    *(
        Comparison(
            "-9999 in a third of the rows",
            f"{rows:,} x {columns}, k = 24",
            partial(_coded_and_clean, rows, columns),
            24,
            0.67,
            partial(_part, 0, ours),
            partial(_part, 1, ours),
            "ours on clean rows",
            None,
        )
        for rows, columns in [(200_000, 4), (100_000, 30), (20_000, 200)]
    ),
    Comparison(
        "uint8 pixels",
        "273,280 x 3, k = 16",
        lambda: (workloads.pixels()[0] * 255).round().astype(np.uint8),
        16,
        8,
    ),
    _shaped(
        "`scale`",
        (600_000, 20),
        9,
        7,
        partial(ours, scale="standard"),
        _scaled,
        "scikit-learn, with its scaler",
        None,
    ),
    _shaped(
        "`partial_fit`, 50 batches",
        (50_000, 384),
        256,
        3,
        partial(_stream, _OURS),
        partial(_stream, _THEIRS),
        dtype="float32",
    ),
    _shaped(
        "Mahalanobis",
        (15_000, 48),
        16,
        3,
        partial(_fit, _OURS, "MahalanobisKMeans"),
        partial(_fit, "sklearn.mixture", "GaussianMixture"),
        "GaussianMixture",
        None,
    ),
    _shaped("k-medians", _VECTORS, 40, 0.5, partial(_fit, _OURS, "KMedians"), *_EUCLIDEAN),
    _shaped("fuzzy", _VECTORS, 40, 0.25, partial(_fit, _OURS, "FuzzyKMeans"), *_EUCLIDEAN),
    _shaped("cosine", _VECTORS, 40, 1, partial(ours, metric="cosine"), *_EUCLIDEAN),
    _shaped("Chebyshev", _TABLE, 9, 0.1, partial(ours, metric="chebyshev"), *_EUCLIDEAN),
    _shaped(
        "Minkowski, p = 1.7", _TABLE, 9, 0.1, partial(ours, metric="minkowski", p=1.7), *_EUCLIDEAN
    ),
    _shaped(
        "k-medoids, on a tenth of",
        _TABLE,
        8,
        1,
        partial(_part, slice(10_000), _MEDOIDS),
        _MEDOIDS,
        "ours on all",
        None,
    ),
    Comparison(
        "silhouette",
        "20,000 rows of tokens",
        lambda: workloads.tokens()[0][:20_000],
        512,
        4,
        partial(_score, _OURS, "silhouette_score"),
        partial(_score, "sklearn.metrics", "silhouette_score"),
        error=None,
    ),
    *(
        _shaped("default fit", shape, k, 1)
        for shape, k in [
            ((5000, 10), 20),
            ((20_000, 50), 100),
            (_VECTORS, 40),
            (_TABLE, 9),
            ((30_000, 8), 256),
        ]
    ),
    *(
        _shaped(
            f"default fit, {kind}",
            _TABLE,
            9,
            1,
            partial(_through, kind, ours),
            partial(_through, kind, theirs),
        )
        for kind in ("pandas", "polars", "list")
    ),
    _shaped("`n_init=10`", (5000, 10), 20, 2, partial(ours, n_init=10), partial(theirs, n_init=10)),
    _shaped(
        "mini-batch",
        _TABLE,
        100,
        1,
        partial(_fit, _OURS, "MiniBatchKMeans"),
        partial(_fit, _THEIRS, "MiniBatchKMeans"),
    ),
    *(
        _shaped(
            "bisecting",
            shape,
            k,
            5,
            partial(_fit, _OURS, "BisectingKMeans"),
            partial(_fit, _THEIRS, "BisectingKMeans"),
            dtype=dtype,
        )
        for shape, k, dtype in (
            ((2000, 10), 8, "float64"),
            (_TABLE, 100, "float64"),
            ((300_000, 3), 16, "float64"),
            ((50_000, 128), 256, "float32"),
            ((20_000, 768), 32, "float32"),
        )
    ),
    *(
        _shaped(
            f"`{name}`",
            _TABLE,
            100,
            1,
            partial(_method, _OURS, name),
            partial(_method, _THEIRS, name),
            "scikit-learn",
            None,
        )
        for name in ("predict", "transform", "score")
    ),
    _shaped("`choose_k`", (20_000, 10), 10, 3, _choose, _their_fits, "scikit-learn", None),
]
