"""What each screen gains: the time of 20 iterations without it, over that with all of them."""

import os
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from grid import CELLS
from harness import Arena, best_seconds, duration, print_row
from libraries import OURS, SAME_ITERATIONS, Array
from workloads import WORKLOADS, common_start, generated

SCREENS = (
    "axis",
    "boxes",
    "coarse",
    "codebook",
    "few-centers",
    "follow",
    "groups",
    "panel-cache",
    "pruned",
    "radial",
    "regions",
)


def screens(options: Namespace) -> None:
    gains: dict[str, list[tuple[float, str]]] = {screen: [] for screen in SCREENS}
    print_row("input", "with all", *SCREENS, header=True)
    with Arena({screen: partial(_without, screen) for screen in ("", *SCREENS)}) as arena:
        arena.warm_up(common_start)
        for name, X, k in _inputs():
            results = arena.race(X, k, [common_start(X, k)] * options.repeats)
            usual = best_seconds(results[""])
            for screen, found in gains.items():
                found.append((best_seconds(results[screen]) / usual, name))
            print_row(name, duration(usual), *(f"{found[-1][0]:.2f}" for found in gains.values()))
    print()
    print_row("screen", "largest gain", "on", header=True)
    for screen, found in gains.items():
        print_row(screen, f"{max(found)[0]:.2f}", max(found)[1])


def _inputs() -> Iterator[tuple[str, Array, int]]:
    for name, load in WORKLOADS.items():
        X, k = load()
        for clusters in (4, k, 1024) if len(X) > 10_000 else ():
            yield f"{name}, k={clusters}", X, clusters
    X, k = WORKLOADS["patches"]()
    X[::3, 0] = -9999
    yield "patches with -9999 in a third of the rows", X, k
    for cell in CELLS:
        if cell.rows > 1000 and cell.dtype == "float32":
            yield str(cell), generated(*cell), cell.k


def _without(screen: str, X: Array, k: int, start: Array) -> Array:
    # The variable is read once, and each screen has a process of its own.
    os.environ["CENTROIDAL_WITHOUT"] = screen
    return SAME_ITERATIONS[OURS](X, k, start)
