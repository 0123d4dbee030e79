"""The steps of a fit, for its callback, its verbose output and progress bars."""

import contextlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from centroidal._common.progress import ProgressLine, Watcher

Phase: TypeAlias = Literal["initialisation", "iteration", "search", "done"]
Centers: TypeAlias = NDArray[np.float64]
_Event: TypeAlias = tuple[str, int, float, float | None, Centers | None, str | None]
"""From the core: its kind, a count, a share, the inertia, the centres and a line of text."""

# How much of what is left of a run each phase is expected to take.
_PORTIONS = {"initialisation": 0.25, "iteration": 0.6, "search": 0.7}
# The number of iterations is not known beforehand. After this many, half are taken to be done.
_TYPICAL_ITERATIONS = 6


@dataclass(frozen=True)
class Step:
    """The state of a fit after one step, which ``fit`` passes to its ``callback``.

    Attributes
    ----------
    phase : {"initialisation", "iteration", "search", "done"}
        ``"search"`` is the local search of ``refine``. The last step is ``"done"``, and holds the
        final result.
    share : float
        The estimated fraction of the whole fit that is complete. It rises from 0 to 1.
    iteration : int
        The number of the iteration that has just ended, or 0 before the first. Each run of
        iterations counts from 1 again.
    inertia : float or None
        It is None during initialisation, and an estimate during the search on a large input.
    centers : array of shape (n_clusters, n_features), or None
        A copy of the centres, in the units of ``X``. During initialisation it is None, except that
        the last step may hold the initial centres. For ``KMedoids`` and ``MixedKMeans`` it is None
        until the fit is done.
    """

    phase: Phase
    share: float
    iteration: int
    inertia: float | None
    centers: Any


Callback: TypeAlias = Callable[[Step], object]


class Reporter:
    """Is called by the core with each event, and with none while a long step goes on."""

    def __init__(
        self, title: str, verbose: bool, callback: Callback | None, watcher: Watcher | None
    ) -> None:
        if callback is not None and not callable(callback):
            raise TypeError(f"callback={callback!r} is not valid; pass a function of one step")
        self.wants_every_step = verbose or callback is not None
        self.wants_centers = callback is not None
        self.conversions: list[Callable[[Centers], Centers]] = []
        """What brings the core's centres to the user's columns and units, applied last to first."""
        self._callback, self._watcher = callback, watcher
        self._line = (
            ProgressLine(title, "auto", is_verbose=True) if verbose and sys.stdout else None
        )
        self._step = Step("initialisation", 0.0, 0, None, None)
        # Where the run and its phase began, and where the run ends, as shares of the fit.
        self._phase_began, self._run_ends = 0.0, 1.0
        # Likewise for the present call to the core.
        self._call_span = 0.0, 1.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._line:
            self._line.clear()

    def __call__(self, event: _Event | None = None) -> None:
        if event is not None:
            self._follow(*event)
        step = self._step
        doing = f"iteration {step.iteration + 1}" if step.phase == "iteration" else step.phase
        if self._line:
            self._line.show(f"{doing}, about {step.share:.0%} done", step.share)
        if self._watcher:
            self._watcher(doing, step.share)

    def begin_run(self, number: int, runs: int) -> None:
        """For restarts that are made in Python, and not by the core."""
        self.conversions.clear()
        self._call_span = (number - 1) / runs, number / runs
        self._phase_began, self._run_ends = self._call_span

    def finish(self, iterations: int, inertia: float, centers: Any) -> None:
        if self._callback:
            with contextlib.suppress(AttributeError):
                centers = centers.copy()
            self._callback(Step("done", 1.0, iterations, inertia, centers))

    def _follow(
        self,
        kind: Any,
        count: int,
        share: float,
        inertia: float | None,
        centers: Centers | None,
        text: str | None,
    ) -> None:
        if self._line and text:
            self._line.print(text)
        last = self._step
        if kind in ("plan", "end"):
            self._phase_began = last.share
            return
        if kind == "start":
            began, ends = np.interp(
                [(count - 1) * share, count * share], (0, 1), self._call_span
            ).tolist()
            self._phase_began, self._run_ends = max(last.share, began), ends
            kind, count, share = "initialisation", 0, 0.0
        elif kind != last.phase:
            self._phase_began = last.share
        if kind == "iteration":
            share = count / (count + _TYPICAL_ITERATIONS)
        done = self._phase_began + (self._run_ends - self._phase_began) * _PORTIONS[kind] * share
        for convert in reversed(self.conversions):
            centers = None if centers is None else convert(centers)
        self._step = Step(kind, max(done, last.share), count, inertia, centers)
        if self._callback:
            self._callback(self._step)
