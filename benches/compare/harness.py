"""Times calls, each library in a process of its own, taking turns."""

import multiprocessing
import pickle
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from libraries import Array, input_type

Call = Callable[[Array, int, Any], Array]

# Idle OpenMP and BLAS threads spin for up to 0.2 s, which would slow the next library.
_PAUSE = 0.25
# Small inputs get a tenth of the pause: their calls are repeated, which outlasts the spinning.
_SMALL = 20_000
# A quicker call is repeated within its turn, and the best time counts.
_SHORTEST_TURN = 0.15
_rows: Array


@dataclass(frozen=True)
class Run:
    seconds: float
    centers: Array
    peak_mb: float
    """How far the process's resident memory rose during the call. Linux only."""


class Arena:
    """A process for each library."""

    def __init__(self, calls: Mapping[str, Call]) -> None:
        context = multiprocessing.get_context("spawn")
        self._calls = calls
        self._workers = {name: ProcessPoolExecutor(1, mp_context=context) for name in calls}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers.values():
            worker.shutdown()

    @property
    def libraries(self) -> list[str]:
        return list(self._workers)

    def warm_up(
        self,
        argument_for: Callable[[Array, int], Any],
        shape: tuple[int, int] = (600, 8),
        k: int = 4,
    ) -> None:
        """Imports each library, and drops one that is not installed."""
        X = np.random.default_rng(0).normal(size=shape)
        self._load(X)
        for name in list(self._workers):
            try:
                self._run(name, k, argument_for(X, k))
            except ModuleNotFoundError as error:
                print(f"{name} is left out: {error}", file=sys.stderr)
                self._workers.pop(name).shutdown()

    def race(self, X: Array, k: int, arguments: Sequence[Any]) -> dict[str, list[Run]]:
        """One run of every library for each of `arguments`, interleaved."""
        self._load(X)
        runs: dict[str, list[Run]] = {name: [] for name in self._workers}
        for argument in arguments:
            for name, results in runs.items():
                time.sleep(_PAUSE if X.size > _SMALL else _PAUSE / 10)
                results.append(self._run(name, k, argument))
        return runs

    def _run(self, name: str, k: int, argument: Any) -> Run:
        if isinstance(argument, np.ndarray):
            argument = np.asarray(argument, input_type(name))
        return self._workers[name].submit(_measure, self._calls[name], k, argument).result()

    def _load(self, X: Array) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rows.pickle")
            path.write_bytes(
                pickle.dumps(np.ascontiguousarray(X) if isinstance(X, np.ndarray) else X)
            )
            for name, worker in self._workers.items():
                worker.submit(_load_rows, path, input_type(name)).result()


def best_seconds(runs: Iterable[Run]) -> float:
    return min(run.seconds for run in runs)


def median_seconds(runs: Iterable[Run]) -> float:
    """For runs from different seeds, each of which does its own amount of work."""
    return float(np.median([run.seconds for run in runs]))


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def print_row(*cells: object, header: bool = False) -> None:
    """A row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print_row(*["---"] * len(cells))


def _load_rows(path: Path, dtype: type | None) -> None:
    global _rows
    _rows = pickle.loads(path.read_bytes())
    if hasattr(_rows, "dtype"):
        _rows = _rows.astype(dtype or _rows.dtype)


def _measure(call: Call, k: int, argument: Any) -> Run:
    before = _reset_peak()
    seconds, centers = _timed(call, k, argument)
    peak, spent = status_mb("VmHWM") - before, seconds
    while spent < _SHORTEST_TURN:
        again, _ = _timed(call, k, argument)
        seconds, spent = min(seconds, again), spent + again
    return Run(seconds, np.array(centers, dtype=np.float64), peak)


def _timed(call: Call, k: int, argument: Any) -> tuple[float, Array]:
    began = time.perf_counter()
    centers = call(_rows, k, argument)
    return time.perf_counter() - began, centers


def _reset_peak() -> float:
    if sys.platform == "linux":
        Path("/proc/self/clear_refs").write_text("5")
    return status_mb("VmRSS")


def status_mb(field: str) -> float:
    if sys.platform != "linux":
        return float("nan")
    kilobytes = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return int(kilobytes) * 1024 / 1e6
