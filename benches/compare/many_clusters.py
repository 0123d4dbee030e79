"""Thousands of clusters: error against time, recall as an index, and inputs beyond memory."""

import multiprocessing
import resource
import tempfile
import threading
import time
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot, ticker

import centroidal
from harness import Arena, Run, duration, median_seconds, print_row, status_mb
from libraries import MANY_CLUSTERS, OURS
from workloads import LARGE_K, Array

QUERIES, NEIGHBOURS = 2000, 10
SCANNED = np.array([0.005, 0.01, 0.02, 0.05, 0.1])
MARKERS = dict(zip(MANY_CLUSTERS, "ooosssD^vP", strict=True))
COLOURS = [
    "#56b4e9",
    "#0072b2",
    "#002b55",
    "#e69f00",
    "#b8860b",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "0.4",
    "0",
]
STYLES = {
    name: {"color": colour, "marker": marker, "label": name}
    for (name, marker), colour in zip(MARKERS.items(), COLOURS, strict=True)
}


def many(options: Namespace) -> None:
    names = options.workloads or list(LARGE_K)
    figure, panels = pyplot.subplots(
        1, len(names), figsize=(11, 4.2), layout="constrained", squeeze=False
    )
    print_row("workload", "library", "time", "SSE", "peak MB", header=True)
    for workload, axes in zip(names, panels.flat, strict=True):
        X, k = LARGE_K[workload]()
        errors = {}
        for name, runs in _race(X, k, options).items():
            # Every library's centres get the same exact labels.
            models = (centroidal.KMeans.from_centers(run.centers) for run in runs)
            errors[name], seconds = (
                np.mean([-model.score(X) for model in models]),
                median_seconds(runs),
            )
            print_row(
                workload, name, duration(seconds), f"{errors[name]:.6g}", f"{runs[0].peak_mb:.0f}"
            )
            axes.plot(seconds, errors[name], linestyle="", markersize=8, **STYLES[name])
        least = min(errors.values())
        beyond = [name for name, error in errors.items() if error > 1.5 * least]
        axes.set_ylim(0.98 * least, 1.02 * max(errors[name] for name in errors.keys() - beyond))
        title = f"{workload}, k = {k:,}" + (f"\n({', '.join(beyond)}: far above)" if beyond else "")
        axes.set(
            title=title, xscale="log", xlabel="seconds, with a label for every row", ylabel="SSE"
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    figure.legend(*panels.flat[0].get_legend_handles_labels(), loc="outside right center")
    if options.picture:
        figure.savefig(options.picture, dpi=90)


def held_out() -> tuple[Array, int, Array, Array]:
    """The rows of an index, its k, some queries and their true neighbours."""
    X, k = LARGE_K["vocabulary"]()
    queries, X = np.split(np.random.default_rng(0).permutation(X), [QUERIES])
    return X, k, queries, centroidal.KMeans.from_centers(X).nearest(queries, NEIGHBOURS)[0]


def recall(options: Namespace) -> None:
    X, k, queries, truth = held_out()
    figure, axes = pyplot.subplots(figsize=(8, 4.2), layout="constrained")
    print_row("recall@10, scanning", *(f"{share:.2%}" for share in SCANNED), header=True)
    for name, runs in _race(X, k, options).items():
        models = (centroidal.KMeans.from_centers(run.centers) for run in runs)
        found = np.mean([recalls(own, own.predict(X), queries, truth) for own in models], axis=0)
        print_row(name, *(f"{value:.3f}" for value in found))
        axes.plot(100 * SCANNED, found, **STYLES[name])
    axes.set(xscale="log", xlabel="vectors scanned, %", ylabel="recall@10")
    axes.set_xticks(100 * SCANNED, [f"{100 * share:g}" for share in SCANNED])
    axes.set_title(f"{QUERIES:,} queries held out from vocabulary, k = {k:,}")
    figure.legend(loc="outside right center")
    if options.picture:
        figure.savefig(options.picture, dpi=90)


def recalls(model: Any, labels: Array, queries: Array, truth: Array) -> Array:
    """The share of true neighbours in the probed lists, by the mean share of rows in those."""
    probes = model.nearest(queries, model.n_clusters // 4)[0]
    scanned = np.bincount(labels, minlength=model.n_clusters)[probes].cumsum(axis=1).mean(axis=0)
    found = (probes[:, :, None] == labels[truth][:, None, :]).mean(axis=(0, 2)).cumsum()
    return np.interp(SCANNED * len(labels), scanned, found, left=np.nan)


def _race(X: Array, k: int, options: Namespace) -> dict[str, list[Run]]:
    wanted = tuple(options.libraries or [""])
    calls = {
        name: call
        for name, call in MANY_CLUSTERS.items()
        if name.startswith(wanted) or name == OURS
    }
    with Arena(calls) as arena:
        arena.warm_up(lambda *_: 0, (8000, 128), 256)
        return arena.race(X, k, range(options.repeats))


def mapped(_options: Namespace) -> None:
    """Each fit has a process of its own. Linux only."""
    print_row("rows", "k", "cap on private memory", "time", "its peak, MB", header=True)
    X, k = LARGE_K["vocabulary"]()
    with tempfile.TemporaryDirectory() as folder:
        path, rng = Path(folder, "rows.npy"), np.random.default_rng(0)
        rows = np.lib.format.open_memmap(path, "w+", np.float16, (2_700_000, X.shape[1]))
        for block in np.array_split(rows, 100):
            one, other = X[rng.integers(len(X), size=(2, len(block)))]
            block[:] = 0.8 * one + 0.2 * other
        rows.flush()
        for count in (len(rows) // 10, len(rows)):
            _fit_apart(path, count, k, 10**9)
        _fit_apart(path, 1_000_000, 100_000, resource.RLIM_INFINITY)
        np.save(path := Path(folder, "strips.npy"), LARGE_K["strips"]()[0])
        _fit_apart(path, 1_000_000, 100_000, resource.RLIM_INFINITY)


def _fit_apart(path: Path, rows: int, k: int, cap: int) -> None:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        shape, seconds, peak = pool.submit(_fit_file, path, rows, k, cap).result()
    print_row(
        shape,
        f"{k:,}",
        f"{cap / 1e6:.0f} MB" if cap > 0 else "none",
        duration(seconds),
        f"{peak:.0f}",
    )


def _fit_file(path: Path, rows: int, k: int, cap: int) -> tuple[str, float, float]:
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    X, peaks, done = np.load(path, mmap_mode="r")[:rows], [], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            peaks.append(status_mb("RssAnon"))

    threading.Thread(target=watch, daemon=True).start()
    began = time.perf_counter()
    centroidal.KMeans(k, random_state=0).fit(X)
    done.set()
    return f"{len(X):,} x {X.shape[1]} {X.dtype}", time.perf_counter() - began, max(peaks)
