"""How the default call's time and SSE change with k, and with the number of rows."""

import time
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import pyplot

import centroidal
from harness import print_row
from libraries import Array
from workloads import WORKLOADS

# Each size is this many times the last.
GROWTH = 2**0.25
MOST_CLUSTERS = 4096
LEAST_ROWS = 1000
CLUSTERS_FOR_ROWS = 64


class Curve(NamedTuple):
    sizes: Array
    seconds: Array
    """The median over seeds, for each size."""
    errors: Array
    """The mean squared error of all rows, for each seed and size."""


def smoothness(options: Namespace) -> None:
    names = "workload", "against", "largest step in time", "at", "largest step in SSE", "at"
    print_row(*names, "spread of seeds there", header=True)
    curves: dict[tuple[str, str], Curve] = {}
    for workload in options.workloads or ["pixels", "patches", "tokens"]:
        X = np.random.default_rng(0).permutation(WORKLOADS[workload]()[0])
        ks, counts = _sizes(2, MOST_CLUSTERS), _sizes(LEAST_ROWS, len(X))
        problems = {
            "k": (ks, [(len(X), k) for k in ks]),
            "rows": (counts, [(rows, CLUSTERS_FOR_ROWS) for rows in counts]),
        }
        for axis, (sizes, shapes) in problems.items():
            seeds = range(options.repeats)
            found = np.array([[_fit(X, *shape, seed) for shape in shapes] for seed in seeds])
            curve = Curve(sizes, np.median(found[..., 0], axis=0), found[..., 1])
            curves[workload, axis] = curve
            print_row(workload, axis, *_largest_steps(curve))
    if options.picture:
        _draw(curves, options.picture)


def _sizes(least: int, most: int) -> Array:
    count = round(np.log(most / least) / np.log(GROWTH)) + 1
    return np.unique(np.geomspace(least, most, count).round().astype(int))


def _fit(X: Array, rows: int, k: int, seed: int) -> tuple[float, float]:
    began = time.perf_counter()
    model = centroidal.KMeans(k, random_state=seed).fit(X[:rows])
    return time.perf_counter() - began, -model.score(X) / len(X)


def _largest_steps(curve: Curve) -> list[object]:
    """A step in time is a fall, or a rise beyond that of the size. One in SSE is any rise."""
    changes, growths = np.diff(np.log(curve.seconds)), np.diff(np.log(curve.sizes))
    steps = np.expm1(changes - np.clip(changes, 0, growths))
    errors = curve.errors.mean(axis=0)
    rises, spreads = np.diff(errors) / errors[:-1], np.ptp(curve.errors, axis=0) / errors
    slow, poor = np.abs(steps).argmax(), rises.argmax()
    in_time = f"{steps[slow]:+.0%}", curve.sizes[slow + 1]
    return [*in_time, f"{rises[poor]:+.2%}", curve.sizes[poor + 1], f"{spreads[poor + 1]:.2%}"]


def _draw(curves: dict[tuple[str, str], Curve], path: Path) -> None:
    figure, panels = pyplot.subplots(2, 2, figsize=(10, 6.5), layout="constrained", sharex="col")
    for (workload, axis), curve in curves.items():
        times, errors = panels[:, int(axis == "rows")]
        mean = curve.errors.mean(axis=0)
        times.loglog(curve.sizes, curve.seconds, ".-", label=workload)
        errors.loglog(curve.sizes, mean / mean[0], ".-")
        errors.fill_between(curve.sizes, *np.sort(curve.errors, 0)[[0, -1]] / mean[0], alpha=0.3)
    panels[0, 0].set(ylabel="seconds")
    panels[1, 0].set(xlabel="k", ylabel="SSE, over that of the first size")
    panels[1, 1].set(xlabel=f"rows fitted, at k = {CLUSTERS_FOR_ROWS}", yscale="linear")
    for axes in panels.flat:
        axes.grid(alpha=0.25)
    panels[0, 0].legend(frameon=False)
    figure.suptitle("The default call. The SSE is that of all rows, with its range over seeds.")
    figure.savefig(path, dpi=90)
