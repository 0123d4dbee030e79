"""A sweep's scores against k."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import pyplot, ticker
from matplotlib.axes import Axes
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal._selection.sweep import KSweep
from centroidal.plot._style import BLUE, RED, axes_or_new

# Beyond this ratio of the largest objective to the smallest, a linear scale hides the elbow.
_LINEAR_RANGE = 20


def sweep(sweep: KSweep, *, ax: Sequence[Axes] | None = None) -> NDArray[Any]:
    """:func:`elbow` and :func:`silhouette_curve` side by side. ``ax`` is a pair of Axes."""
    _require_sweep(sweep)
    if ax is None:
        ax = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")[1]
    if np.shape(ax) != (2,):  # type: ignore[arg-type]
        raise ValueError(
            "ax must be two Axes, as from pyplot.subplots(1, 2); for one curve on one Axes, "
            "use centroidal.plot.elbow or centroidal.plot.silhouette_curve"
        )
    return np.array([elbow(sweep, ax=ax[0]), silhouette_curve(sweep, ax=ax[1])])


def elbow(sweep: KSweep, *, ax: Axes | None = None) -> Axes:
    """The objective against k, with the elbow and the pick marked."""
    _require_sweep(sweep)
    ax = axes_or_new(ax)
    if not np.isfinite(sweep.inertia).all() or sweep.inertia[0] == 0:
        ax.set(title="Elbow", ylabel="inertia, as a share of the first")
        shares = np.exp2(sweep.log_inertia - sweep.log_inertia[0])
        return _curve(ax, sweep, shares, sweep.elbow_k, "elbow")
    logarithmic = sweep.inertia[0] > _LINEAR_RANGE * sweep.inertia[-1] > 0
    ax.set_yscale("log" if logarithmic else "linear")
    ax.set(title="Elbow", ylabel=sweep.objective_name + " (log scale)" * bool(logarithmic))
    return _curve(ax, sweep, sweep.inertia, sweep.elbow_k, "elbow")


def silhouette_curve(sweep: KSweep, *, ax: Axes | None = None) -> Axes:
    """The mean silhouette against k, with two standard errors either side if it was sampled."""
    _require_sweep(sweep)
    ax = axes_or_new(ax)
    if sweep.sample_size is not None:
        low, high = (sweep.silhouette + sign * sweep.silhouette_error for sign in (-2, 2))
        ax.fill_between(sweep.ks, low, high, color=BLUE, alpha=0.2, lw=0, label="± 2 std. errors")
    if (macro := sweep.macro_silhouette) is not None:
        ax.plot(sweep.ks, macro, color="black", marker=".", label="each cluster counted alike")
    ax.set(title="Silhouette", ylabel="mean silhouette")
    return _curve(ax, sweep, sweep.silhouette, sweep.silhouette_k, "highest")


def _curve(ax: Axes, sweep: KSweep, values: Floats, own_k: int, own_name: str) -> Axes:
    ax.plot(sweep.ks, values, color=BLUE, marker="o", markersize=5 if len(values) <= 40 else 2)
    own = values[sweep.ks == own_k]
    label = f"{own_name}: k = {own_k}"
    ax.plot([own_k], own, "o", color=RED, fillstyle="none", ms=13, mew=2, label=label)
    verdict = "" if sweep.has_structure else " (no clear clusters)"
    label = f"pick: k = {sweep.best_k}{verdict}"
    ax.axvline(sweep.best_k, color="0.4", linestyle="--", linewidth=1, zorder=0, label=label)
    if len(sweep.ks) <= 15 and len(set(np.diff(sweep.ks))) <= 1:
        ax.set_xticks(sweep.ks)
    else:
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.set_xlabel("number of clusters, k")
    ax.margins(y=0.08)
    ax.legend(frameon=False)
    return ax


def _require_sweep(sweep: object) -> None:
    if not isinstance(sweep, KSweep):
        raise TypeError(f"sweep is a {type(sweep).__name__}; pass the result of choose_k")
