"""KMedoids and MixedKMeans, each against its peer."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import centroidal
from harness import Arena, duration, median_seconds, print_row
from libraries import OURS, Array
from quality import DATA, reference
from workloads import patches

_STARTS = 10


def _our_medoids(X: Array, k: int, seed: int, **options: Any) -> Array:
    return np.array(centroidal.KMedoids(k, random_state=seed, **options).fit(X).inertia_)


def _fasterpam(X: Array, k: int, seed: int) -> Array:
    return np.array(import_module("kmedoids").fasterpam(X, k, random_state=seed).loss)


def pmedian(options: Namespace) -> None:
    """The published optima of the OR-Library's 40 problems."""
    calls = {OURS: partial(_our_medoids, metric="precomputed"), "kmedoids": _fasterpam}
    gaps: dict[str, list[list[float]]] = {name: [] for name in calls}
    for problem in reference("pmed").values():
        (nodes, _, k), *edges = np.loadtxt(DATA / problem["file"], dtype=int).tolist()
        graph = np.zeros((nodes, nodes))
        for one, other, length in edges:
            graph[one - 1, other - 1] = graph[other - 1, one - 1] = length
        matrix, best = shortest_path(graph), problem["optimum"]["value"]
        for name, call in calls.items():
            gaps[name].append([call(matrix, k, seed) / best - 1 for seed in range(options.repeats)])
    print_row("library", "optima of 40, by seed", "worst gap", header=True)
    for name, found in gaps.items():
        print_row(name, (np.array(found) <= 0).sum(axis=0).tolist(), f"{np.max(found):.2%}")


def medoids(options: Namespace) -> None:
    X = patches()[0]
    matrix = squareform(pdist(X[:10_000]).astype(np.float32))
    swaps = {
        OURS: partial(_our_medoids, metric="precomputed", refine=False),
        "kmedoids": _fasterpam,
    }
    sampled = {"sampled": _our_medoids}
    full = {"fasterpam": partial(_our_medoids, method="fasterpam")}
    print_row("input", "k", "method", "median time", "mean loss", "peak MB", header=True)
    for name, calls, rows, k, seeds in (
        ("10,000 precomputed", swaps, matrix, 10, options.repeats),
        ("10,000 precomputed", swaps, matrix, 100, options.repeats),
        ("20,000 vectors", sampled | full, X[:20_000], 50, 1),
        ("200,000 vectors", sampled, X, 50, 1),
    ):
        with Arena(calls) as arena:
            arena.race(matrix[:200, :200], 4, [0])
            results = arena.race(rows, k, range(seeds))
        for method, runs in results.items():
            loss = np.mean([run.centers for run in runs])
            cells = duration(median_seconds(runs)), f"{loss:.6g}", f"{runs[0].peak_mb:.0f}"
            print_row(name, k, method, *cells)


def _our_labels(frame: pd.DataFrame, k: int, seed: int) -> Array:
    return centroidal.MixedKMeans(k, n_init=_STARTS, random_state=seed).fit_predict(frame)


def _filled(frame: pd.DataFrame) -> tuple[Array, Array]:
    """Standardised numbers and categories' codes, for the peers, which take no gaps."""
    numbers, categories = frame.select_dtypes("number"), frame.select_dtypes("category")
    codes = np.column_stack([column.cat.codes for _, column in categories.items()])
    return scale(numbers.fillna(numbers.mean())) if numbers.size else numbers.to_numpy(), codes


def _kmodes(frame: pd.DataFrame, k: int, seed: int) -> Array:
    numbers, codes = _filled(frame)
    options = {"n_clusters": k, "n_init": _STARTS, "init": "Huang", "random_state": seed}
    if not numbers.size:
        return import_module("kmodes.kmodes").KModes(**options).fit(codes).labels_
    model, both = import_module("kmodes.kprototypes").KPrototypes(**options), np.c_[codes, numbers]
    return model.fit(both, categorical=list(range(codes.shape[1]))).labels_


def _one_hot(frame: pd.DataFrame, k: int, seed: int) -> Array:
    X = np.c_[_filled(frame)[0], pd.get_dummies(frame.select_dtypes("category"), dtype=float)]
    return (
        import_module("sklearn.cluster").KMeans(k, n_init=_STARTS, random_state=seed).fit_predict(X)
    )


def _tables() -> Iterator[tuple[str, pd.DataFrame, Any, int]]:
    for name, table in reference("mixed").items():
        frame = pd.read_csv(
            DATA / table["file"], dtype=dict.fromkeys(table["categorical"], "category")
        )
        yield name, frame, frame.pop("class"), table["k"]


def _million_rows() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    groups = rng.integers(8, size=1_000_000)
    numbers = rng.normal(size=(8, 10))[groups] + rng.normal(size=(len(groups), 10))
    codes = rng.integers(12, size=(8, 10))[groups] + rng.integers(4, size=(len(groups), 10))
    texts = np.array([f"level {level}" for level in range(16)], object)[codes]
    return pd.concat([pd.DataFrame(numbers), pd.DataFrame(texts)], axis=1, ignore_index=True)


def mixed(options: Namespace) -> None:
    """The adjusted Rand index and the time of ten starts, and then a million rows."""
    calls = {"MixedKMeans": _our_labels, "kmodes": _kmodes, "one-hot k-means": _one_hot}
    print_row("table", *calls, "lead over kmodes", header=True)
    scores = []
    with Arena(calls) as arena:
        for name, frame, truth, k in _tables():
            results = arena.race(frame, k, range(options.repeats)).values()
            scores.append(
                [
                    np.mean([adjusted_rand_score(truth, run.centers) for run in runs])
                    for runs in results
                ]
            )
            times = list(map(median_seconds, results))
            cells = (
                f"{score:.2f} in {duration(time)}"
                for score, time in zip(scores[-1], times, strict=True)
            )
            print_row(name, *cells, f"{times[1] / times[0]:.0f}x")
    print_row("mean", *(f"{score:.3f}" for score in np.mean(scores, axis=0)), "")
    with Arena({OURS: _our_labels}) as arena:
        (run,) = arena.race(_million_rows(), 8, [0])[OURS]
    print(f"\n1,000,000 x 20, k=8: {duration(run.seconds)}, {run.peak_mb:.0f} MB beyond the frame")
