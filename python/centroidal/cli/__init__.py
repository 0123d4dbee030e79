"""The ``centroidal`` command: a thin shell over ``cluster_table`` and ``load``."""

import contextlib
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence

from centroidal.cli._options import in_flags, parse

# Windows has no SIGHUP, and only Windows has SIGBREAK.
_ENDINGS = "SIGTERM", "SIGHUP", "SIGBREAK"


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    # A pipe or an old console may have an encoding that lacks the letters of a column's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parse(arguments)
    # Like Ctrl-C, a request to end or a closed terminal removes the unfinished files. What nohup
    # has set to be ignored stays so.
    endings = [getattr(signal, name) for name in _ENDINGS if hasattr(signal, name)]
    endings = [ending for ending in endings if signal.getsignal(ending) == signal.SIG_DFL]
    for ending in endings:
        signal.signal(ending, signal.default_int_handler)
    try:
        # Imported late, so that --help is quick and a missing extra is reported like any error.
        with _uncollected() if arguments is None else contextlib.nullcontext():
            from centroidal.cli import _commands

        getattr(_commands, options.command)(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except OSError as error:
        if _is_closed_pipe(error):
            # The reader, such as head, has had enough. Python would complain again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        place = "" if error.filename is None else f"{error.filename}: "
        remedy = "check the path, its folder and the disk"
        if isinstance(error, PermissionError):
            remedy = "close it in any other program, and check its permissions"
        return _fail(f"{place}{error.strerror or error}; {remedy}")
    except (ValueError, MemoryError, ModuleNotFoundError) as error:
        return _fail(str(error) or "out of memory; pass fewer rows or columns")
    finally:
        for ending in endings:
            signal.signal(ending, signal.SIG_DFL)
    return 0


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """Modules last as long as the process, and scanning them for garbage takes a tenth of a run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports a write to one as an invalid argument."""
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_invalid and sys.platform == "win32")


def _fail(message: str, status: int = 1) -> int:
    print(f"centroidal: error: {' '.join(in_flags(message).splitlines())}", file=sys.stderr)
    return status
