"""What a service sees: one row's latency, and memory over many calls."""

import itertools
import subprocess
import sys
import time
import timeit
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn import cluster

import centroidal
from harness import duration, print_row, status_mb
from workloads import LARGE_K, WORKLOADS


def latency(options: Namespace) -> None:
    print_row("workload", "one row as", "centroidal, µs", "scikit-learn, µs", "lead", header=True)
    for workload in options.workloads or WORKLOADS:
        X, k = WORKLOADS[workload]()
        X = X[:5000]
        frame = pd.DataFrame(X).add_prefix("x")
        holders = {"array": (X, X[-1:])}
        if workload == "table":
            holders |= {"list": (X, X[-1:].tolist()), "data frame": (frame, frame[-1:])}
        for holder, (rows, row) in holders.items():
            models = [library.KMeans(k, max_iter=3).fit(rows) for library in (centroidal, cluster)]
            timers = [
                timeit.Timer("model.predict(row)", globals={"model": model, "row": row})
                for model in models
            ]
            turns = [
                [timer.timeit(500) / 500e-6 for timer in timers] for _ in range(4 * options.repeats)
            ]
            ours, theirs = np.min(turns, axis=0)
            print_row(workload, holder, f"{ours:.3g}", f"{theirs:.0f}", f"{theirs / ours:.1f}x")
    print()
    for module in ("numpy", "centroidal", "sklearn.cluster"):
        code = (
            f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
        )
        turns = [
            float(subprocess.check_output([sys.executable, "-c", code]))
            for _ in range(options.repeats)
        ]
        print(f"import {module}: {duration(min(turns))}")


def labelling(options: Namespace) -> None:
    """Leads over scikit-learn, and for `nearest` over faiss' flat index."""
    import faiss

    calls = {
        "predict, 20,000 rows": ("predict", 20_000),
        "score": ("score", 20_000),
        "predict, 32 rows": ("predict", 32),
        "one row": ("predict", 1),
        "transform, 5,000 rows": ("transform", 5000),
        "nearest(X, 8)": ("nearest", 20_000),
    }
    print_row("rows", "k", *calls, header=True)
    words, rng = LARGE_K["vocabulary"]()[0], np.random.default_rng(0)
    inputs = {
        "vocabulary": rng.permutation(words)[:60_000],
        "noise, 384 columns": rng.standard_normal((60_000, 384), np.float32),
        "noise, 768 columns, float64": rng.standard_normal((60_000, 768)),
        "noise, 20 columns": rng.standard_normal((60_000, 20), np.float32),
    }
    for (name, X), k in itertools.product(inputs.items(), (1000, 4096)):
        ours = centroidal.KMeans(k, refine=False, max_iter=1, random_state=0).fit(X[20_000:])
        centers = ours.cluster_centers_.astype(X.dtype)
        theirs = cluster.KMeans(k, init=centers, max_iter=1).fit(centers)
        index = faiss.IndexFlatL2(X.shape[1])
        index.add(centers)
        cells = []
        for method, count in calls.values():
            own, other = partial(getattr(ours, method), X[:count]), None
            if method == "nearest":
                own, other = partial(own, 8), partial(index.search, np.float32(X[:count]), 8)
            pair = own, other or partial(getattr(theirs, method), X[:count])
            turns = [[_best(call, count) for call in pair] for _ in range(options.repeats)]
            mine, its = np.min(turns, axis=0)
            cells.append(f"{duration(mine)}, {its / mine:.1f}x")
        print_row(name, k, *cells)


def _best(call: Callable[[], object], rows: int) -> float:
    # The other library's idle threads spin for a while.
    time.sleep(0.15)
    return min(timeit.repeat(call, number=1, repeat=30 if rows < 100 else 1))


def endurance(_options: Namespace) -> None:
    """Resident memory after each fifth of a million predictions, and of a thousand fits."""
    X, k = WORKLOADS["table"]()
    model = centroidal.KMeans(k).fit(X[:20_000])

    def predict(call: int) -> None:
        model.predict(X[call : call + (3000 if call % 100 == 0 else 1)])

    def fit(call: int) -> None:
        centroidal.KMeans(k, random_state=call).fit(X[500 * call :][:20_000])

    print_row("resident MB after", *(f"{share}%" for share in range(20, 101, 20)), header=True)
    for name, action, calls in (
        ("1,000,000 predictions", predict, 10**6),
        ("1,000 fits", fit, 1000),
    ):
        sizes = []
        for call in range(calls):
            action(call)
            if (call + 1) % (calls // 5) == 0:
                sizes.append(f"{status_mb('VmRSS'):.1f}")
        print_row(name, *sizes)
