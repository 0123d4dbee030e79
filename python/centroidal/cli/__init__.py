"""The ``centroidal`` command: a thin shell over ``cluster_table`` and ``load``."""

import io
import os
import signal
import sys
from collections.abc import Sequence

from centroidal.cli._options import in_flags, parse


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = parse(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Like Ctrl-C, a request to end or a closed terminal removes the unfinished files. What nohup
    # has set to be ignored stays so.
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    endings = [ending for ending in endings if signal.getsignal(ending) == signal.SIG_DFL]
    for ending in endings:
        signal.signal(ending, signal.default_int_handler)
    try:
        # Imported late, so that --help is quick and a missing extra is reported like any error.
        from centroidal.cli import _commands

        getattr(_commands, options.command)(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as head, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except OSError as error:
        place = "" if error.filename is None else f"{error.filename}: "
        return _fail(f"{place}{error.strerror or error}; check the path, its folder and the disk")
    except (ValueError, MemoryError, ModuleNotFoundError) as error:
        return _fail(str(error) or "out of memory; pass fewer rows or columns")
    finally:
        for ending in endings:
            signal.signal(ending, signal.SIG_DFL)
    return 0


def _fail(message: str, status: int = 1) -> int:
    print(f"centroidal: error: {' '.join(in_flags(message).splitlines())}", file=sys.stderr)
    return status
