"""The exact optimum for one column, against the packages that do only that."""

import itertools
import multiprocessing
import signal
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module

import numpy as np

from harness import duration, print_row
from libraries import Array

Call = Callable[[Array, int], object]
OURS: dict[str, Call] = {
    "natural_breaks": lambda x, k: import_module("centroidal").natural_breaks(x, k),
    "KMeans": lambda x, k: import_module("centroidal").KMeans(k).fit(x[:, None]),
}
PEERS: dict[str, Call] = {
    "ckwrap": lambda x, k: import_module("ckwrap").ckmeans(x, k),
    "ckmeans": lambda x, k: import_module("ckmeans").breaks(x, k),
    "kmeans1d": lambda x, k: import_module("kmeans1d").cluster(x, k),
    "fast1dkmeans": lambda x, k: import_module("fast1dkmeans").cluster(x, k),
}
# These keep tables of n times k entries; ckmeans takes k as one byte.
MOST_ENTRIES = {"ckwrap": 5e7, "ckmeans": 5e7, "kmeans1d": 1e7}
_MOST_SECONDS = 10
DRAWS: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "seven modes": lambda rng, n: rng.normal(5 * rng.integers(7, size=n) ** 1.3),
    "lognormal": lambda rng, n: rng.lognormal(0, 1.5, n),
}


def breaks(_: Namespace, sizes: Sequence[int] = (1000, 100_000, 10_000_000)) -> None:
    for call in (OURS | PEERS).values():
        call(np.arange(100.0) ** 2, 3)
    print_row("values", "n", "k", *OURS, "fastest peer", "its time", "lead", header=True)
    for n, draw, k in itertools.product(sizes, DRAWS, (4, 32, 256)):
        able = (name for name in PEERS if n * k <= MOST_ENTRIES.get(name, np.inf))
        peers = {name: _apart(name, draw, n, k) for name in able if (name, k) != ("ckmeans", 256)}
        ours, best = [_apart(name, draw, n, k) for name in OURS], min(peers, key=peers.__getitem__)
        leads = ", ".join(f"{peers[best] / own:.1f}x" for own in ours)
        theirs = (
            (duration(peers[best]), leads)
            if peers[best] < np.inf
            else (f"a crash, or over {_MOST_SECONDS} s", "")
        )
        print_row(draw, f"{n:,}", k, *map(duration, ours), best, *theirs)


def _apart(name: str, draw: str, n: int, k: int) -> float:
    """In a process of its own, as fast1dkmeans 0.1.2 crashes on some inputs."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as worker:
        try:
            return worker.submit(_best_seconds, name, draw, n, k).result()
        except BrokenProcessPool:
            return np.inf


def _best_seconds(name: str, draw: str, n: int, k: int) -> float:
    signal.alarm(_MOST_SECONDS)
    x, times = DRAWS[draw](np.random.default_rng(n), n), list[float]()
    while sum(times) < 0.2:
        began = time.perf_counter()
        (OURS | PEERS)[name](x, k)
        times.append(time.perf_counter() - began)
    return min(times)
