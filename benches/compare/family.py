"""The methods beside Euclidean k-means, each against its peer."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import centroidal
from harness import Arena, Call, best_seconds, duration, median_seconds, print_row
from libraries import ITERATIONS, SAME_ITERATIONS, Array
from workloads import common_start, documents, patches, sse, table


def _ours(name: str, X: Array, k: int, start: Array, **options: Any) -> Array:
    model = getattr(centroidal, name)(k, init=start, max_iter=ITERATIONS, tol=0, **options)
    with warnings.catch_warnings(action="ignore"):
        return model.fit(X).cluster_centers_


def _skfuzzy(X: Array, k: int, start: Array) -> Array:
    """It starts from memberships, which are those of the common start."""
    squares = np.maximum(
        import_module("scipy.spatial.distance").cdist(start, X, "sqeuclidean"), 1e-300
    )
    memberships = squares.min(axis=0) / squares
    cmeans = import_module("skfuzzy").cmeans
    return cmeans(
        X.T, k, 2, error=0, maxiter=ITERATIONS + 1, init=memberships / memberships.sum(axis=0)
    )[0]


def _mixture(X: Array, k: int, start: Array) -> Array:
    model = GaussianMixture(
        k, means_init=start, init_params="random_from_data", max_iter=ITERATIONS, tol=0
    )
    with warnings.catch_warnings(action="ignore"):
        return model.fit(X).means_


def _batches(module: str, X: Array, k: int, seed: int) -> Array:
    return import_module(module).MiniBatchKMeans(k, random_state=seed).fit(X).cluster_centers_


def family(options: Namespace) -> None:
    print_row(
        "method", "centroidal", "peer", "its time", "ratio", "peak MB", "SSE ratio", header=True
    )

    def race(
        name: str, ours: Call, peer: str, theirs: Call, X: Any, k: int, arguments: list[Any]
    ) -> None:
        with Arena({name: ours, peer: theirs}) as arena:
            arena.warm_up(
                common_start if isinstance(arguments[0], np.ndarray) else lambda _X, _k: 0
            )
            runs = arena.race(X, k, arguments)
        seconds = [best_seconds(runs[who]) for who in (name, peer)]
        errors = "-"
        if not isinstance(arguments[0], np.ndarray):
            seconds = [median_seconds(runs[who]) for who in (name, peer)]
            ours_sse, their_sse = (
                [sse(X, run.centers) for run in runs[who]] for who in (name, peer)
            )
            errors = f"{np.mean(ours_sse) / np.mean(their_sse):.4f}"
        cells = duration(seconds[0]), peer, duration(seconds[1]), f"{seconds[1] / seconds[0]:.2f}"
        print_row(name, *cells, f"{runs[name][0].peak_mb:.0f}", errors)

    X, k = table()
    problem = X[:100_000], k, [common_start(X[:100_000], k)] * options.repeats
    race("fuzzy", partial(_ours, "FuzzyKMeans", m=2), "scikit-fuzzy", _skfuzzy, *problem)
    race("Mahalanobis", partial(_ours, "MahalanobisKMeans"), "GaussianMixture", _mixture, *problem)
    for metric in ("manhattan", "minkowski", "chebyshev", "cosine"):
        ours = partial(_ours, "KMeans", metric=metric, p=3)
        race(metric, ours, "our Euclidean", partial(_ours, "KMeans"), *problem)
    batches = partial(_batches, "centroidal"), "scikit-learn", partial(_batches, "sklearn.cluster")
    race("mini-batch", *batches, *patches(), list(range(options.repeats)))
    for name, topical in (("sparse, uniform", False), ("sparse, topics", True)):
        X = documents(topical)
        calls = partial(_ours, "KMeans"), "scikit-learn", SAME_ITERATIONS["scikit-learn"]
        race(name, *calls, X, 50, [X[:50].toarray()] * options.repeats)


def _labelled_sets() -> Iterator[tuple[str, Array, Array]]:
    rng = np.random.default_rng(0)
    for k, columns in ((2, 2), (4, 2), (3, 6)):
        labels = np.arange(200 * k) % k
        X = rng.normal(size=(len(labels), columns))
        X[:, 0] *= 25
        X[:, 1] += 7 * labels
        turn = np.linalg.qr(rng.normal(size=(columns, columns))).Q
        yield f"{k} parallel, d={columns}", X @ turn, labels
    for k, columns, spacing in ((3, 2, 4), (6, 2, 8), (4, 5, 3), (8, 5, 3), (5, 15, 2), (4, 30, 1)):
        labels = rng.choice(k, 1500, p=rng.dirichlet(np.full(k, 4.0)))
        shapes = rng.normal(size=(k, columns, columns)) * rng.uniform(0.1, 1, (k, 1, columns))
        X = np.einsum("nij,nj->ni", shapes[labels], rng.normal(size=(len(labels), columns)))
        yield (
            f"{k} tilted, d={columns}",
            X + spacing * rng.normal(size=(k, columns))[labels],
            labels,
        )
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)


def ellipses(options: Namespace) -> None:
    """The adjusted Rand index against the true labels, averaged over seeds."""
    textbook = {
        "distance": "bare",
        "init": "random-partition",
        "n_init": 1,
        "shrinkage": 0,
        "tol": 0,
    }
    methods = {
        "MahalanobisKMeans": centroidal.MahalanobisKMeans,
        "its textbook form": partial(centroidal.MahalanobisKMeans, **textbook),
        "GaussianMixture": partial(GaussianMixture, n_init=5),
        "KMeans": centroidal.KMeans,
    }
    print_row("set, standardised", *methods, header=True)
    scores = []
    for name, X, labels in _labelled_sets():
        fits = [
            [
                method(len(set(labels)), random_state=seed).fit_predict(scale(X))
                for seed in range(options.repeats)
            ]
            for method in methods.values()
        ]
        scores.append(
            [np.mean([adjusted_rand_score(labels, fit) for fit in seeds]) for seeds in fits]
        )
        print_row(name, *(f"{score:.2f}" for score in scores[-1]))
    print_row("mean", *(f"{score:.3f}" for score in np.mean(scores, axis=0)))
