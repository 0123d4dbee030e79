"""The same work for every library: iterations from a common start, seeding, growth and threads."""

import os
import time
from argparse import Namespace

import numpy as np

import centroidal
from harness import Arena, best_seconds, duration, print_row
from libraries import ITERATIONS, OURS, SAME_ITERATIONS, SEEDING, WITHOUT_BOUNDS, Array
from workloads import LARGE_K, WORKLOADS, common_start, sse

_PLAIN = f"{OURS} lloyd"


def iterations(options: Namespace) -> None:
    """20 iterations from the common start, against every peer."""
    print_row("workload", "library", "time", "time / ours", "final SSE", "peak MB", header=True)
    for workload in options.workloads or WORKLOADS:
        X, k = WORKLOADS[workload]()
        with Arena(
            {OURS: SAME_ITERATIONS[OURS], _PLAIN: WITHOUT_BOUNDS} | SAME_ITERATIONS
        ) as arena:
            arena.warm_up(common_start)
            results = arena.race(X, k, [common_start(X, k)] * options.repeats)
        for library, runs in results.items():
            seconds = best_seconds(runs)
            ratio, error = seconds / best_seconds(results[OURS]), sse(X, runs[0].centers)
            cells = duration(seconds), f"{ratio:.1f}", f"{error:.7g}", f"{runs[0].peak_mb:.0f}"
            print_row(workload, library, *cells)


def seeding(options: Namespace) -> None:
    """k-means++ against scikit-learn's, and the SSE that each start converges to."""
    print_row("workload", "library", "time", "time / ours", "mean final SSE", header=True)
    for workload in options.workloads or ["pixels", "patches", "tokens"]:
        X, k = WORKLOADS[workload]()
        with Arena(SEEDING) as arena:
            arena.warm_up(lambda _X, _k: 0)
            results = arena.race(X, k, range(options.repeats))
        for library, runs in results.items():
            fits = [centroidal.KMeans(k, init=run.centers).fit(X) for run in runs]
            seconds, error = best_seconds(runs), np.mean([fit.inertia_ for fit in fits])
            ratio = seconds / best_seconds(results[OURS])
            print_row(workload, library, duration(seconds), f"{ratio:.1f}", f"{error:.6g}")


def growth(options: Namespace) -> None:
    """Time and memory on a workload, and on ten slightly noisy copies of it."""
    print_row("workload", "rows", "input MB", "time", "peak MB", header=True)
    rng = np.random.default_rng(0)
    for workload in options.workloads or ["pixels", "table", "patches", "tokens"]:
        X, k = WORKLOADS[workload]()
        larger = np.tile(X, (10, 1))
        larger += rng.standard_normal(larger.shape, dtype=X.dtype) * (X.std() / 100)
        for rows in (larger[: len(X)], larger):
            with Arena({OURS: SAME_ITERATIONS[OURS]}) as arena:
                arena.warm_up(common_start)
                runs = arena.race(rows, k, [common_start(X, k)] * options.repeats)[OURS]
            cells = f"{rows.nbytes / 1e6:.0f}", duration(best_seconds(runs))
            print_row(workload, f"{len(rows):,}", *cells, f"{runs[0].peak_mb:.0f}")


def threads(options: Namespace) -> None:
    """The speed-up over one thread, at each power of four and on every CPU."""
    most = os.cpu_count() or 1
    counts = sorted({*(4**power for power in range(5) if 4**power < most), most})
    print_row("workload", "call", *(f"{count} threads" for count in counts), header=True)
    for workload in options.workloads or ["table", "patches", "tokens", "vocabulary"]:
        X, k = (WORKLOADS | LARGE_K)[workload]()
        same = {"init": common_start(X, k), "max_iter": ITERATIONS, "tol": 0}
        for call, settings in ("20 iterations", same), ("default", {"random_state": 0}):
            models = [centroidal.KMeans(k, n_threads=count, **settings) for count in counts]
            turns = [[_fit_seconds(model, X) for model in models] for _ in range(options.repeats)]
            best = np.min(turns, axis=0)
            print_row(workload, call, *(f"{duration(own)}, {best[0] / own:.1f}x" for own in best))


def _fit_seconds(model: centroidal.KMeans, X: Array) -> float:
    began = time.perf_counter()
    model.fit(X)
    return time.perf_counter() - began
