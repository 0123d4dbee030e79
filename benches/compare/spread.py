"""centroidal.dask on a cluster of worker processes."""

import os
import time
from argparse import Namespace
from importlib import import_module
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

import centroidal
from harness import duration, print_row, status_mb
from libraries import ITERATIONS
from workloads import WORKLOADS, common_start, sse

_WORKERS = 2
_WORKER_BYTES = 500_000_000


def _cluster(**options: Any) -> LocalCluster:
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    return LocalCluster(n_workers=_WORKERS, threads_per_worker=1, dashboard_address=None, **options)


def dask(options: Namespace) -> None:
    """20 iterations from the common start, on rows that the workers hold in eight chunks."""
    libraries = {"centroidal": centroidal.dask, "dask-ml": import_module("dask_ml.cluster")}
    print_row("workload", "library", "time", "time / ours", "iterations", "final SSE", header=True)
    with _cluster() as cluster, Client(cluster) as client:
        for workload in options.workloads or ["table", "patches"]:
            X, k = WORKLOADS[workload]()
            parts = client.scatter(np.array_split(X, 8))
            shapes = (part.shape for part in np.array_split(X, 8))
            blocks = [
                da.from_delayed(*pair, dtype=X.dtype) for pair in zip(parts, shapes, strict=True)
            ]
            wait(spread := da.concatenate(blocks).persist())
            start, best, models = common_start(X, k), dict.fromkeys(libraries, np.inf), {}
            # The first turn also imports and compiles.
            for _ in range(1 + options.repeats):
                for name, library in libraries.items():
                    began = time.perf_counter()
                    models[name] = library.KMeans(k, init=start, max_iter=ITERATIONS, tol=0).fit(
                        spread
                    )
                    best[name] = min(best[name], time.perf_counter() - began)
            for name, model in models.items():
                cells = (
                    duration(best[name]),
                    f"{best[name] / best['centroidal']:.1f}",
                    model.n_iter_,
                )
                print_row(workload, name, *cells, f"{sse(X, model.cluster_centers_):.7g}")


def _generated(block_id: tuple[int, int], rows: int, middles: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(block_id)
    return (
        rng.uniform(-1, 1, (rows, middles.shape[1]))
        + middles[rng.integers(len(middles), size=rows)]
    )


def overflow(_options: Namespace) -> None:
    """A default fit to four times the workers' memory. Each pass generates the chunks anew."""
    middles, rows = np.random.default_rng(0).normal(scale=2, size=(8, 12)), 400_000
    count = -(-4 * _WORKERS * _WORKER_BYTES // (rows * middles[0].nbytes))
    X = da.map_blocks(
        _generated, rows=rows, middles=middles, chunks=((rows,) * count, (12,)), meta=middles[:0]
    )
    with _cluster(memory_limit=_WORKER_BYTES) as cluster, Client(cluster) as client:
        processes, began = client.run(os.getpid), time.perf_counter()
        model = centroidal.dask.KMeans(8, random_state=0).fit(X)
        seconds, restarted = time.perf_counter() - began, client.run(os.getpid) != processes
        peak = max(client.run(lambda: status_mb("VmHWM")).values())
    error = np.linalg.norm(model.cluster_centers_[:, None] - middles, axis=2).min(axis=0).max()
    print(
        f"{len(X):,} rows, {X.nbytes / 1e9:.1f} GB; {_WORKERS} workers of {_WORKER_BYTES:,} bytes"
    )
    print(f"{duration(seconds)} for {model.n_iter_} iterations; a worker's peak: {peak:.0f} MB")
    print(f"a worker was restarted: {restarted}; the worst centre is {error:.1e} from the truth")
