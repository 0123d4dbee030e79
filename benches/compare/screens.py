"""What each screen gains: the time of 20 iterations without it, over that with all of them."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

from grid import CELLS
from harness import Arena, best_seconds, duration, print_row
from libraries import OURS, SAME_ITERATIONS, Array
from workloads import WORKLOADS, Workload, common_start, generated


def _with_k(name: str, k: int) -> Workload:
    return WORKLOADS[name]()[0], k


def _with_far_rows() -> Workload:
    X, k = WORKLOADS["patches"]()
    X[::3, 0] = -9999
    return X, k


# For each screen, a real input that suits it.
SUITED: dict[str, tuple[str, Callable[[], Workload]]] = {
    "axis": ("patches", WORKLOADS["patches"]),
    "boxes": ("pixels", WORKLOADS["pixels"]),
    "coarse": ("tokens, k = 1,024", partial(_with_k, "tokens", 1024)),
    "codebook": ("tokens, k = 1,024", partial(_with_k, "tokens", 1024)),
    "few-centers": ("tokens, k = 2", partial(_with_k, "tokens", 2)),
    "groups": ("patches", WORKLOADS["patches"]),
    "panel-cache": ("patches, k = 16", partial(_with_k, "patches", 16)),
    "pruned": ("patches, k = 1,024", partial(_with_k, "patches", 1024)),
    "regions": ("patches, with -9999 in a third of the rows", _with_far_rows),
}


def screens(options: Namespace) -> None:
    print_row("screen", "input", "with it", "gain", header=True)
    for screen, (name, load) in SUITED.items():
        with _arena([screen]) as arena:
            print_row(screen, name, *_gains(arena, *load(), options.repeats))


def ablation(options: Namespace) -> None:
    print_row("input", "with all", *SUITED, header=True)
    with _arena(list(SUITED)) as arena:
        for name, X, k in _inputs():
            print_row(name, *_gains(arena, X, k, options.repeats))


def _arena(screens: list[str]) -> Arena:
    arena = Arena({screen: partial(_without, screen) for screen in ("", *screens)})
    arena.warm_up(common_start)
    return arena


def _gains(arena: Arena, X: Array, k: int, repeats: int) -> list[str]:
    usual, *others = map(best_seconds, arena.race(X, k, [common_start(X, k)] * repeats).values())
    return [duration(usual), *(f"{seconds / usual:.2f}x" for seconds in others)]


def _inputs() -> Iterator[tuple[str, Array, int]]:
    for name, load in WORKLOADS.items():
        yield name, *load()
    for cell in CELLS:
        yield str(cell), generated(*cell), cell.k


def _without(screen: str, X: Array, k: int, start: Array) -> Array:
    # The variable is read once, and each screen has a process of its own.
    os.environ["CENTROIDAL_WITHOUT"] = screen
    return SAME_ITERATIONS[OURS](X, k, start)
