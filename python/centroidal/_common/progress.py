"""A line that follows a long job."""

import sys
import time
from collections.abc import Callable
from typing import Self, TypeAlias

Watcher: TypeAlias = Callable[[str, float], object]
"""Is told what is being done, and the share of it that is finished."""

# The seconds before the line first appears, and between lines in a log, where each one stays.
_TIMING = {"auto": (2.0, 5.0), "verbose": (0.5, 2.0)}


class ProgressLine:
    """`shown` is True, False, a watcher, or "auto" for only once the job has proved long.

    With `is_verbose` it appears sooner, and shares standard output with what goes through `print`.
    """

    def __init__(self, title: str, shown: object, *, is_verbose: bool = False) -> None:
        automatic = isinstance(shown, str) and shown == "auto"
        self._watcher = shown if callable(shown) else None
        if not (automatic or self._watcher or shown in (True, False)):
            raise ValueError(
                f"progress={shown!r} is not valid; pass 'auto', True, False or a function"
            )
        self._title, self._began, self._width = title, time.monotonic(), 0
        self._stream = sys.stdout if is_verbose else sys.stderr
        self._silent = not shown or self._stream is None
        patience, interval = _TIMING["verbose" if is_verbose else "auto"] if automatic else (0, 0)
        self._interval: float = interval
        self._due = self._began + patience

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def show(self, step: str, share: float) -> None:
        if self._watcher is not None:
            self._watcher(step, share)
            return
        now = time.monotonic()
        if self._silent or now < self._due:
            return
        line = f"{self._title}: {step}, {now - self._began:.0f} s so far"
        if self._stream.isatty() or "ipykernel" in sys.modules:
            self._overwrite(line)
        else:
            print(line, file=self._stream, flush=True)
            self._due = now + self._interval

    def print(self, text: str) -> None:
        """Writes a line that stays."""
        self.clear()
        print(text, file=self._stream, flush=True)

    def clear(self) -> None:
        if self._width:
            self._overwrite("")

    def _overwrite(self, line: str) -> None:
        print(f"\r{line:{self._width}}", end="" if line else "\r", file=self._stream, flush=True)
        self._width = len(line)
