"""Silhouettes and choose_k."""

import itertools
import time
from argparse import Namespace
from functools import partial
from importlib import import_module

import numpy as np

import centroidal
from harness import Arena, best_seconds, duration, print_row
from libraries import OURS, Array
from quality import DATA, reference
from workloads import WORKLOADS

PEER = "scikit-learn"
ROWS = 20_000


def _silhouettes(module: str, X: Array, _k: int, labels: list[int]) -> Array:
    return import_module(module).silhouette_samples(X, np.array(labels))


def _our_sweep(X: Array, k: int, seed: int) -> Array:
    return centroidal.choose_k(X, range(2, k + 1), random_state=seed, progress=False).inertia


def _their_fits(X: Array, k: int, seed: int) -> Array:
    kmeans = import_module("sklearn.cluster").KMeans
    return np.array([kmeans(each, random_state=seed).fit(X).inertia_ for each in range(2, k + 1)])


def silhouette(options: Namespace) -> None:
    """With k-means labels at the workload's k, and with random ones, which no floor can spare."""
    print_row("workload", "labels", OURS, PEER, "ratio", "largest gap", "peak MB", header=True)
    calls = {
        OURS: partial(_silhouettes, "centroidal"),
        PEER: partial(_silhouettes, "sklearn.metrics"),
    }
    for workload in options.workloads or ["pixels", "table", "patches", "tokens"]:
        X, k = WORKLOADS[workload]()
        rng = np.random.default_rng(0)
        X = X[rng.choice(len(X), min(ROWS, len(X)), replace=False)]
        fitted = centroidal.KMeans(k, random_state=0).fit_predict(X)
        for name, labels in {f"k={k}": fitted, "8 random": rng.integers(8, size=len(X))}.items():
            with Arena(calls) as arena:
                arena.warm_up(lambda rows, _k: [at % 2 for at in range(len(rows))])
                runs = arena.race(X, k, [labels.tolist()] * options.repeats)
            ours, theirs = best_seconds(runs[OURS]), best_seconds(runs[PEER])
            exact = _silhouettes("sklearn.metrics", X.astype(np.float64), k, labels.tolist())
            gap = np.abs(runs[OURS][0].centers - exact).max()
            cells = duration(ours), duration(theirs), f"{theirs / ours:.1f}", f"{gap:.0e}"
            print_row(workload, name, *cells, f"{runs[OURS][0].peak_mb:.0f}")


def sweep(options: Namespace) -> None:
    print_row("workload", "choose_k", f"{PEER}'s fits", "ratio", header=True)
    for workload in options.workloads or ["table"]:
        with Arena({OURS: _our_sweep, PEER: _their_fits}) as arena:
            arena.warm_up(lambda _X, _k: 0)
            runs = arena.race(WORKLOADS[workload]()[0], 10, [0] * options.repeats)
        ours, theirs = best_seconds(runs[OURS]), best_seconds(runs[PEER])
        print_row(workload, duration(ours), duration(theirs), f"{theirs / ours:.1f}")


def picks(options: Namespace) -> None:
    print_row("set", "true k", "best", "elbow", "silhouette", "CH", "time", header=True)
    for name, entry in reference("sipu").items():
        X, ks = np.loadtxt(DATA / entry["file"]), range(2, entry["k"] * 3 // 2 + 1)
        began = time.perf_counter()
        found = centroidal.choose_k(X, ks, random_state=0, progress=False)
        cells = found.best_k, found.elbow_k, found.silhouette_k, found.calinski_harabasz_k
        print_row(name, entry["k"], *cells, duration(time.perf_counter() - began))

    print()
    print_row("data", "has_structure", header=True)
    rng = np.random.default_rng(0)
    kinds = {
        "uniform noise": rng.random,
        "Gaussian noise": rng.standard_normal,
        "groups 4 apart": partial(_groups, rng, 4),
        "groups 6 apart": partial(_groups, rng, 6),
    }
    shapes = list(itertools.product((100, 500, 2500), (2, 5, 20, 100))) * options.repeats
    for name, draw in kinds.items():
        seen = sum(
            centroidal.choose_k(draw(shape), random_state=0).has_structure for shape in shapes
        )
        print_row(name, f"{seen} of {len(shapes)}")


def _groups(rng: np.random.Generator, spacing: float, shape: tuple[int, int]) -> Array:
    """2 to 6 Gaussian groups whose middles typically lie `spacing` from their nearest."""
    middles = rng.normal(size=(rng.integers(2, 7), shape[1]))
    gaps = np.sort(np.linalg.norm(middles[:, None] - middles, axis=2))[:, 1]
    return rng.choice(middles, shape[0]) * spacing / np.median(gaps) + rng.normal(size=shape)
