"""The same work for every library: iterations from a common start, seeding, and growth with n."""

from argparse import Namespace

import numpy as np

import centroidal
from harness import Arena, best_seconds, duration, print_row
from libraries import OURS, SAME_ITERATIONS, SEEDING, WITHOUT_BOUNDS
from workloads import WORKLOADS, common_start, sse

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
