"""Default calls: how good the clusters are, and how long they take."""

import json
import os
import statistics
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot, ticker

from harness import Arena, Run, duration, print_row
from libraries import DEFAULTS, LANCE, OURS, SEARCHERS, Array
from workloads import WORKLOADS, sse

DATA = Path(os.environ.get("CENTROIDAL_DATA", Path(__file__).resolve().parents[3] / "shared/data"))
# Okabe and Ito's colours, which differ for colour-blind readers too.
MARKS = {
    OURS: ("#0072b2", "o"),
    "centroidal refine=False": ("#56b4e9", "D"),
    "scikit-learn": ("#e69f00", "s"),
    "scikit-learn-intelex": ("#cc79a7", "^"),
    "bkmeans": ("#009e73", "v"),
    "Lance": ("#d55e00", "P"),
}
# Beyond this many products in an iteration, bkmeans takes minutes a seed.
MOST_PRODUCTS_TO_SEARCH = 1e9
# Beyond this many, so does scikit-learn, and three seeds are run at most.
HEAVY = 1e10

Outcomes = dict[str, tuple[float, list[float]]]
"""For each library, its median time and each seed's SSE."""


def defaults(options: Namespace) -> None:
    print_row(
        "workload",
        "library",
        "time",
        "time / ours",
        "mean SSE",
        "worst SSE",
        "seeds below ours",
        "peak MB",
        header=True,
    )
    found: dict[str, Outcomes] = {}
    for workload in options.workloads or WORKLOADS:
        X, k = WORKLOADS[workload]()
        small = X.size * k <= MOST_PRODUCTS_TO_SEARCH
        others = {name: call for name, call in SEARCHERS.items() if small or OURS in name}
        with warm_arena(DEFAULTS | LANCE | others) as arena:
            results = arena.race(
                X, k, range(options.repeats if X.size * k < HEAVY else min(3, options.repeats))
            )
        found[workload] = outcomes = {
            name: (_median_seconds(runs), [sse(X, run.centers) for run in runs])
            for name, runs in results.items()
        }
        for name, (seconds, errors) in outcomes.items():
            below = np.sum(np.array(errors) < np.array(outcomes[OURS][1]) * (1 - 1e-9))
            cells = (
                duration(seconds),
                f"{seconds / outcomes[OURS][0]:.1f}",
                f"{np.mean(errors):.8g}",
            )
            print_row(
                workload,
                name,
                *cells,
                f"{max(errors):.8g}",
                below,
                f"{results[name][0].peak_mb:.0f}",
            )
    if options.picture:
        draw({name: found[name] for name in found if name != "iris"}, options.picture)


def clusters(options: Namespace) -> None:
    """Runs whose centres match the true clusters one to one."""
    with warm_arena(DEFAULTS | SEARCHERS) as arena:
        for index, (name, entry) in enumerate(reference("sipu").items()):
            X, labels = np.loadtxt(DATA / entry["file"]), np.loadtxt(DATA / entry["labels"])
            true = np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])
            results = arena.race(X, entry["k"], range(options.repeats))
            if index == 0:
                print_row("set", *results, header=True)
            cells = []
            for runs in results.values():
                found = sum(_one_to_one(run.centers, true) for run in runs)
                cells.append(f"{found} in {duration(_median_seconds(runs))}")
            print_row(name, *cells)


def optima(options: Namespace) -> None:
    """Runs within 1e-5 of a published value; where there is none, the mean SSE over bkmeans'."""
    reached: dict[str, int] = {}
    runs_each = 0
    with warm_arena(
        {name: (DEFAULTS | SEARCHERS)[name] for name in (OURS, "scikit-learn", "bkmeans")}
    ) as arena:
        print_row("set", "k", *arena.libraries, header=True)
        for name, entry in reference("mssc").items():
            X = np.loadtxt(DATA / entry["file"])
            for best in entry["best_sse"]:
                results = arena.race(X, best["k"], range(options.repeats))
                errors = {
                    who: np.array([sse(X, run.centers) for run in runs])
                    for who, runs in results.items()
                }
                if best["source"] == "published":
                    hits = {
                        who: int(np.sum(errors[who] <= best["value"] * (1 + 1e-5)))
                        for who in errors
                    }
                    reached = {who: reached.get(who, 0) + hits[who] for who in hits}
                    runs_each += options.repeats
                    scores = {who: str(hits[who]) for who in hits}
                else:
                    scores = {
                        who: f"{errors[who].mean() / errors['bkmeans'].mean():.5f}"
                        for who in errors
                    }
                cells = (
                    f"{scores[who]} in {duration(_median_seconds(results[who]))}" for who in results
                )
                print_row(name, best["k"], *cells)
    print(f"\nPublished values reached in {runs_each} runs: {reached}")


def draw(found: dict[str, Outcomes], path: Path) -> None:
    figure, panels = pyplot.subplots(
        1, len(found), figsize=(11, 3.7), layout="constrained", squeeze=False
    )
    for axes, (workload, outcomes) in zip(panels.flat, found.items(), strict=True):
        lowest = min(min(errors) for _, errors in outcomes.values())
        for name, (seconds, errors) in outcomes.items():
            excess = 100 * (np.array(errors) / lowest - 1)
            colour, marker = MARKS[name]
            axes.plot([seconds] * 2, [excess.min(), excess.max()], color=colour, lw=1)
            axes.plot(seconds, excess.mean(), marker, color=colour, ms=8, label=name)
        axes.set(title=workload, xscale="log", xlabel="seconds")
        if max(np.mean(errors) for _, errors in outcomes.values()) > 2 * lowest:
            # One far higher result would flatten the rest.
            axes.set_yscale("symlog", linthresh=1)
            axes.yaxis.set_major_formatter("{x:g}")
        axes.margins(x=0.15)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.grid(alpha=0.25)
    panels[0, 0].set_ylabel("SSE above the lowest found, %")
    figure.legend(
        *panels[0, 0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=6,
        frameon=False,
    )
    figure.suptitle("Default calls: mean and range over seeds. Lower left is better.")
    figure.savefig(path, dpi=90)


def warm_arena(calls: dict[str, Any]) -> Arena:
    arena = Arena(calls)
    arena.warm_up(lambda _X, _k: 0)
    return arena


def reference(group: str) -> Any:
    if not DATA.is_dir():
        sys.exit(f"no reference data in {DATA}; CENTROIDAL_DATA names another folder")
    return json.loads((DATA / "reference.json").read_text(encoding="utf-8"))[group]


def _median_seconds(runs: list[Run]) -> float:
    return statistics.median(run.seconds for run in runs)


def _one_to_one(centers: Array, true: Array) -> bool:
    """Centroid index 0: each centre of either set is the nearest of one in the other."""
    distances = ((centers[:, None] - true) ** 2).sum(axis=2)
    return all(len(set(distances.argmin(axis=axis))) == len(true) for axis in (0, 1))
