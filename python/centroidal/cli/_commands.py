"""What ``fit``, ``predict``, ``name`` and ``sql`` do."""

import contextlib
import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import IO, Any

from centroidal._common.atomic import writing
from centroidal._common.extras import require
from centroidal._common.progress import Watcher
from centroidal._persist.load import load
from centroidal.cli._options import FITTING, READING, in_flags
from centroidal.table import TableError, TableModel, cluster_table
from centroidal.table._messages import ignore_progress
from centroidal.table._segment.names import titles
from centroidal.table._segment.summary import of_drift, printable
from centroidal.table._write.output import check_details, format_of, refuse_input

_STANDARD = "-"
# A bar appears only once the work has taken this many seconds.
_PATIENCE = 0.3


def fit(options: Namespace) -> None:
    settings = {name: getattr(options, name) for name in READING + FITTING}
    settings = {name: own for name, own in settings.items() if own is not None}
    settings |= {"scale": None} if options.scale == "none" else {}
    paths = [options.output, options.report, options.model]
    if options.json and _STANDARD in paths:
        raise TableError("--json and a file cannot both go to standard output; name a file")
    if options.details and not options.output:
        raise TableError("`details` go into the table that is written; name one with -o")
    format = options.output and _format(options)
    inputs = [
        options.file,
        *(options.tables or {}).values(),
        *filter(None, [options.previous_output]),
    ]
    # A model may be replaced by its successor, but by nothing else.
    for path in filter(None, [options.output, options.report] * bool(options.previous)):
        refuse_input(path, options.previous)
    with _outputs(paths, inputs) as (table, report, model), _bars() as progress:
        result = cluster_table(_source(options.file), **settings, progress=progress)
        if table:
            result.write(table, format=format, details=options.details, progress=progress)
        if report:
            progress("Drawing the report", 0)
            result.write_report(report)
        if model:
            result.save(model)
    if options.json:
        print(json.dumps(result.to_dict() | {"notes": list(map(in_flags, result.notes))}))
    else:
        print(in_flags(repr(result)), file=sys.stderr if _STANDARD in paths else sys.stdout)


def predict(options: Namespace) -> None:
    model, format, paths = _model(options.model), _format(options), [options.output, options.report]
    reading = {name: getattr(options, name) for name in READING}
    inputs = [options.file, options.model, *(options.tables or {}).values()]
    with _outputs(paths, inputs) as (output, report), _bars() as progress:
        table = model.label(_source(options.file), **reading, progress=progress)
        output = output or sys.stdout.buffer
        table.write(output, format=format, details=options.details, progress=progress)
        if report:
            table.write_report(report)
    lines = [f"Note: {in_flags(note)}" for note in table.notes]
    # A scheduled job stays silent while all is well.
    if table.drift.alarms or sys.stderr.isatty():
        lines += of_drift(table.drift, titles(model.names))
    for line in lines:
        print(printable(line), file=sys.stderr)


def name(options: Namespace) -> None:
    model = _model(options.model).rename(options.names)
    if options.names:
        model.save(options.model)
    print(model)


def sql(options: Namespace) -> None:
    names = {"schema": options.schema, "column": options.column, "columns": options.columns}
    query = _model(options.model).to_sql(options.table, options.dialect, **names)
    # A terminal's own encoding might turn a name into escapes.
    sys.stdout.buffer.write(f"{query}\n".encode())


def _model(path: str) -> TableModel:
    if not isinstance(model := load(path), TableModel):
        raise TableError(
            f"{path} holds a {type(model).__name__} for arrays; open it with centroidal.load, or "
            "pass a model from centroidal fit --model"
        )
    return model


def _format(options: Namespace) -> str:
    check_details(format := format_of(options.output), options.details)
    return format


def _source(file: str) -> Any:
    return sys.stdin.buffer if file == _STANDARD else file


def _identity(path: str) -> str:
    """The usual file systems of Windows and macOS ignore case."""
    real = os.path.realpath(path)
    return real.casefold() if sys.platform in ("win32", "darwin") else real


@contextlib.contextmanager
def _outputs(paths: list[str | None], inputs: list[str]) -> Iterator[list[IO[bytes] | None]]:
    """Opens all before any work is done, and puts them in place only if all of it succeeds."""
    named = [path for path in paths if path is not None]
    if len(set(map(_identity, named))) < len(named):
        raise TableError("two results would go to the same file; give each its own name")
    for path in set(named) - {_STANDARD}:
        for source in inputs:
            refuse_input(path, sys.stdin.fileno() if source == _STANDARD else source)
    with contextlib.ExitStack() as stack:
        streams: dict[str | None, IO[bytes]] = {}
        for path in named:
            try:
                streams[path] = stack.enter_context(
                    writing(sys.stdout.buffer if path == _STANDARD else path)
                )
            except OSError as error:
                raise TableError(
                    f"cannot write {path} ({error.strerror}); name a file in a folder that exists "
                    "and that you may write to, and close the file in any other program"
                ) from error
        yield list(map(streams.get, paths))
        for stream in streams.values():
            stream.flush()


@contextlib.contextmanager
def _bars() -> Iterator[Watcher]:
    """One bar after another on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    require("cli", "The progress bar", "tqdm")
    from tqdm import tqdm

    layout = "{desc:<20}{percentage:3.0f}% |{bar:40}| {elapsed}"
    with tqdm(total=1, bar_format=layout, delay=_PATIENCE, leave=False, miniters=0) as bar:

        def show(step: str, share: float) -> None:
            bar.desc = step
            bar.update(share - bar.n)

        yield show
