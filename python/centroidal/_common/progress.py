"""A line on standard error that follows a long job."""

import sys
import time
from collections.abc import Callable
from typing import Self, TypeAlias

Watcher: TypeAlias = Callable[[str, float], object]
"""Is told what is being done, and the share of it that is finished."""

_PATIENCE = 2.0
# A log gets whole lines, so it gets them seldom.
_LOG_INTERVAL = 5.0


class ProgressLine:
    """`shown` is True, False, "auto" for only once the job has proved long, or a watcher."""

    def __init__(self, title: str, shown: object) -> None:
        automatic = isinstance(shown, str) and shown == "auto"
        self._watcher = shown if callable(shown) else None
        if not (automatic or self._watcher or shown in (True, False)):
            raise ValueError(
                f"progress={shown!r} is not valid; pass 'auto', True, False or a function"
            )
        self._title, self._began, self._width = title, time.monotonic(), 0
        self._silent = not shown or sys.stderr is None
        self._due = self._began + (_PATIENCE if automatic else 0)
        self._interval = _LOG_INTERVAL if automatic else 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._overwrite("")

    def show(self, step: str, share: float) -> None:
        if self._watcher is not None:
            self._watcher(step, share)
            return
        now = time.monotonic()
        if self._silent or now < self._due:
            return
        line = f"{self._title}: {step}, {now - self._began:.0f} s so far"
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            self._overwrite(line)
        else:
            print(line, file=sys.stderr, flush=True)
            self._due = now + self._interval

    def _overwrite(self, line: str) -> None:
        print(f"\r{line:{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)
