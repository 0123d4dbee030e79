"""What a service sees: one row's latency, and memory over many calls."""

import subprocess
import sys
import timeit
from argparse import Namespace

import numpy as np
import pandas as pd
from sklearn import cluster

import centroidal
from harness import duration, print_row, status_mb
from workloads import WORKLOADS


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
