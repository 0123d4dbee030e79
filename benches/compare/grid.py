"""20 iterations on generated data of many shapes, against scikit-learn."""

import itertools
import statistics
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import colors, pyplot

from harness import Arena, best_seconds, duration, print_row
from libraries import OURS, SAME_ITERATIONS
from workloads import common_start, generated

ROWS = (1000, 30_000, 1_000_000)
COLUMNS = (2, 16, 128, 1024)
CLUSTERS = (2, 16, 128, 2048)
KINDS = tuple(itertools.product(("float32", "float64"), (True, False)))
PEER = "scikit-learn"
# Larger shapes are left out, as the peer would take minutes or gigabytes on each.
MOST_PRODUCTS = 9e9
MOST_VALUES = 1.3e8


class Cell(NamedTuple):
    rows: int
    columns: int
    k: int
    dtype: str
    clustered: bool

    def __str__(self) -> str:
        kind = "clustered" if self.clustered else "noise"
        return f"n={self.rows:,}, d={self.columns}, k={self.k}, {self.dtype} {kind}"


CELLS = [
    Cell(n, d, k, *kind)
    for n, d, k, kind in itertools.product(ROWS, COLUMNS, CLUSTERS, KINDS)
    if 2 * k <= n and n * d <= MOST_VALUES and n * (d + 2) * k <= MOST_PRODUCTS
]


def grid(options: Namespace) -> None:
    print_row("shape", OURS, PEER, "ratio", header=True)
    ratios: dict[Cell, float] = {}
    with Arena({name: SAME_ITERATIONS[name] for name in (OURS, PEER)}) as arena:
        arena.warm_up(common_start)
        for cell in CELLS:
            X = generated(*cell)
            results = arena.race(X, cell.k, [common_start(X, cell.k)] * options.repeats)
            ours, theirs = best_seconds(results[OURS]), best_seconds(results[PEER])
            ratios[cell] = theirs / ours
            print_row(cell, duration(ours), duration(theirs), f"{ratios[cell]:.1f}")
    worst = min(ratios, key=ratios.__getitem__)
    summary = (
        f"{len(ratios)} cells; geometric mean {statistics.geometric_mean(ratios.values()):.1f}x; "
        f"worst {ratios[worst]:.1f}x ({worst})"
    )
    print(f"\n{summary}")
    if options.picture:
        draw(ratios, worst, summary, options.picture)


def draw(ratios: dict[Cell, float], worst: Cell, summary: str, path: Path) -> None:
    figure, panels = pyplot.subplots(
        len(ROWS), len(KINDS), figsize=(11, 7.6), sharex=True, sharey=True, layout="constrained"
    )
    shading = colors.LogNorm(1, 64)
    for axes, (n, (dtype, clustered)) in zip(
        panels.flat, itertools.product(ROWS, KINDS), strict=True
    ):
        cells = [[Cell(n, d, k, dtype, clustered) for k in CLUSTERS] for d in COLUMNS]
        values = np.array([[ratios.get(cell, np.nan) for cell in line] for line in cells])
        axes.imshow(values, norm=shading, cmap="Blues", aspect="auto", origin="lower")
        for (y, x), value in np.ndenumerate(values):
            text = "-" if np.isnan(value) else f"{value:.1f}" if value < 9.95 else f"{value:.0f}"
            axes.text(
                x, y, text, ha="center", va="center", color="white" if value > 12 else "black"
            )
            if cells[y][x] == worst:
                axes.add_patch(
                    pyplot.Rectangle(
                        (x - 0.47, y - 0.47), 0.94, 0.94, fill=False, ec="#d55e00", lw=3
                    )
                )
        axes.set_title(f"{n:,} rows, {dtype} {'clustered' if clustered else 'noise'}", fontsize=10)
        axes.set_xticks(range(len(CLUSTERS)), map(str, CLUSTERS))
        axes.set_yticks(range(len(COLUMNS)), map(str, COLUMNS))
    figure.supxlabel("clusters (a dash is a shape that was not run)")
    figure.supylabel("columns")
    figure.suptitle(f"Times faster than {PEER}, for 20 iterations from the same start\n{summary}")
    figure.savefig(path, dpi=90)
