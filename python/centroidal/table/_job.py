"""From the user's options to a table that is ready to be clustered."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from centroidal._common.progress import Watcher
from centroidal.table._columns.choice import Choice
from centroidal.table._derive.derivation import Derivation, Names, NewPer
from centroidal.table._derive.query import Select
from centroidal.table._messages import Note, TableError
from centroidal.table._model import TableModel
from centroidal.table._read.sheet import Reading, Sheet, folded
from centroidal.table._refit import Earlier, Settings, by_previous_model, choice_like, continuing
from centroidal.table._segment import kinds
from centroidal.table._segment.previous import Moves
from centroidal.table._segment.request import Request


class Wanted(NamedTuple):
    """Which rows and columns are to be clustered."""

    table: Any
    tables: Mapping[str, Any] | None
    query: str | None
    per: str | None
    columns: Names
    exclude: Names
    categorical: Names
    show: Names


class Job(NamedTuple):
    table: kinds.Table
    derivation: Derivation
    notes: list[Note]
    shown_keys: list[str]
    settings: Settings
    names: list[str | None] | None
    moves: list[Moves]
    """From the previous model's labels, and from those in its output. They have yet to be made."""


def prepare(
    rows: Wanted, reading: Reading, settings: Settings, request: Request, earlier: Earlier
) -> Job:
    rows = Wanted(*rows[:4], *map(_listed, rows[4:]))
    # A method that takes no categories can still take the numbers behind value labels.
    numeric = [settings.weight, settings.load, *((request.numbers_only and rows.columns) or ())]
    parts = [part for own in numeric if isinstance(own, str) for part in (own, *own.split(","))]
    reading, model = reading._replace(numeric=parts), earlier.model
    derivation, sheet, notes = _derived(rows, reading, model, request.progress)
    reading = reading.of_derived_rows() if derivation.is_needed else reading
    *named, show = (derivation.expanded(own, getattr(rows, own), sheet) for own in rows._fields[4:])
    choice = Choice.of(sheet, *named, weight=settings.weight, load=settings.load)
    choice = choice._replace(settled=sheet.by_key(derivation.ignored))
    shown, names, moves = sheet.keys_of("show", show), None, list[Moves]()
    if model is None:
        table = kinds.read(sheet, choice, reading, request)
    else:
        by_model, told = by_previous_model(model, sheet, reading, needs_all=not rows.columns)
        choice, names, notes = choice_like(model, choice, sheet), list(model.names), notes + told
        weights = request.column_weights or {}
        if weights is model._options.get("column_weights"):
            weights = {
                name: own for name, own in weights.items() if sheet.key_of(name) in choice.wanted
            }
            request = request._replace(column_weights=weights)
            settings = settings._replace(column_weights=weights)
        table = kinds.read(sheet, choice, reading, request)
        table, moves = continuing(
            table, by_model, earlier, derivation.per.key if derivation.per else None
        )
    keys = [key for key in table.sheet.names if key in shown]
    return Job(table, derivation, notes, keys, settings, names, moves)


def _listed(names: Names) -> list[str] | None:
    return [names] if isinstance(names, str) else None if names is None else list(names)


def _derived(
    rows: Wanted, reading: Reading, model: TableModel | None, progress: Watcher
) -> tuple[Derivation, Sheet, list[Note]]:
    """A previous model's steps stay, unless the user asks for others."""
    for option, own in {"query": rows.query, "per": rows.per}.items():
        if not isinstance(own, str | None):
            raise TableError(f"`{option}` is a {type(own).__name__}; pass text")
    (query, per), new = model._derivation if model else Derivation(), None
    if rows.query is not None and not (query and query.text == rows.query):
        query = Select(rows.query, query.sources if query else {})
    if rows.per is not None and not (per and folded(per.key) == folded(rows.per)):
        per, new = None, NewPer(rows.per, rows.exclude, rows.categorical)
    needed = model._fitted.reader.needed_names if model and not rows.columns else None
    return Derivation(query, per).run(rows.table, rows.tables, reading, progress, needed, new)
