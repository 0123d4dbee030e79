"""From the user's options to a table that is ready to be clustered."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from centroidal._common.progress import Watcher
from centroidal._input.scaling import Scale
from centroidal._persist.load import load
from centroidal.table._columns.choice import Choice
from centroidal.table._derive.derivation import Derivation, Names, NewPer
from centroidal.table._derive.query import Select
from centroidal.table._messages import Note, TableError
from centroidal.table._model import TableModel
from centroidal.table._read.sheet import Reading, Sheet, folded
from centroidal.table._segment import kinds, previous
from centroidal.table._segment.previous import Moves
from centroidal.table._segment.request import Request


class Settings(NamedTuple):
    """The options that a model keeps, so that a later fit can be like it."""

    method: str = "auto"
    metric: str | None = None
    scale: Scale | Literal["auto"] = "auto"
    weight: str | None = None
    column_weights: Mapping[str, float] | None = None
    size_min: int | None = None
    size_max: int | None = None
    equal_sizes: bool = False
    load: str | None = None
    load_max: float | None = None

    def given(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        pairs = zip(self._asdict().items(), Settings(), strict=True)
        return {
            name: own
            for (name, own), usual in pairs
            if own is not usual and not (isinstance(own, str) and own == usual)
        }

    def saved(self) -> dict[str, Any]:
        """Once a fit has checked them."""
        found = {
            name: own.item() if isinstance(own, np.generic) else own
            for name, own in self._asdict().items()
        }
        if self.column_weights is not None:
            found["column_weights"] = {
                str(key): float(own) for key, own in self.column_weights.items()
            }
        return found

    def after(self, model: TableModel | None) -> "Settings":
        saved = (
            {name: own for name, own in model._options.items() if name in self._fields}
            if model
            else {}
        )
        return Settings(**saved | self.given())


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


class Earlier(NamedTuple):
    model: TableModel | None
    output: Any
    identifier: str | None

    @classmethod
    def asked(cls, model: Any, output: Any, identifier: str | None) -> "Earlier":
        if isinstance(model, str | os.PathLike) or hasattr(model, "read"):
            model = load(model)
        if not isinstance(model, TableModel | None):
            raise TableError(
                f"`previous` is a {type(model).__name__}; pass a table model, or its file"
            )
        if model is None and (output is not None or identifier is not None):
            raise TableError(
                "`previous_output` and `identifier` need the `previous` model; pass that too"
            )
        return cls(model, output, identifier)

    def k(self, asked: int | None, has_range: bool) -> int | None:
        if self.model is None:
            return asked
        if has_range or asked not in (None, self.model.n_clusters):
            raise TableError(
                f"the `previous` model's {self.model.n_clusters} clusters are kept; leave out "
                "either that model, or `n_clusters` and `k_range`"
            )
        return self.model.n_clusters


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
    numeric = [
        settings.weight,
        settings.load,
        *(rows.columns or () if request.numbers_only else ()),
    ]
    parts = [part for own in numeric if isinstance(own, str) for part in (own, *own.split(","))]
    reading = reading._replace(numeric=parts)
    derivation, sheet, notes = _derived(rows, reading, earlier.model, request.progress)
    reading = reading.of_derived_rows() if derivation.is_needed else reading
    named = (
        derivation.expanded(own, sheet) for own in (rows.columns, rows.exclude, rows.categorical)
    )
    choice = Choice.of(sheet, *named, weight=settings.weight, load=settings.load)
    choice = choice._replace(settled=_by_key(sheet, derivation.ignored))
    shown, moves = sheet.keys_of("show", derivation.expanded(rows.show, sheet)), list[Moves]()
    if model := earlier.model:
        before = model._label(sheet, reading, request.progress, []).labels
        choice = _like(model, choice, sheet)
    table = kinds.read(sheet, choice, reading, request)
    if model:
        is_kept = slice(None) if table.rows.is_kept is None else table.rows.is_kept
        table = replace(table, request=table.request._replace(before=before[is_kept]))
        moves = _moves(Moves(before, before, model.n_clusters), table, derivation, earlier)
        if isinstance(earlier.output, str | os.PathLike):
            paths = [*table.sheet.paths, os.path.abspath(earlier.output)]
            table = replace(table, sheet=replace(table.sheet, paths=paths))
    keys, names = (
        [key for key in table.sheet.names if key in shown],
        list(model.names) if model else None,
    )
    return Job(table, derivation, notes, keys, settings, names, moves)


def _listed(names: Names) -> list[str] | None:
    return [names] if isinstance(names, str) else None if names is None else list(names)


def _by_key(sheet: Sheet, by_name: Mapping[str, str]) -> dict[str, str]:
    return {key: own for name, own in by_name.items() if (key := sheet.key_of(name))}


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
    needed = model._fitted.reader.needed_names if model else None
    return Derivation(query, per).run(rows.table, rows.tables, reading, progress, needed, new)


def _like(model: TableModel, choice: Choice, sheet: Sheet) -> Choice:
    """The previous model's columns, in their roles, unless the user names others."""
    roles = model.columns
    numeric, categorical, vectors = (
        set(filter(None, map(sheet.key_of, names)))
        for names in (roles["numeric"], roles["categorical"], [roles.get("vectors", "")])
    )
    vectors &= sheet.lists.keys()
    wanted = choice.wanted or (numeric | categorical | vectors) - choice.excluded
    settled = dict.fromkeys(sheet.names, "not used by the previous model")
    settled |= _by_key(sheet, roles["ignored"])
    excluded = {key for key, reason in settled.items() if reason == "excluded"} - wanted
    return choice._replace(
        wanted=wanted,
        excluded=choice.excluded | (excluded - choice.categorical),
        categorical=choice.categorical | (categorical & wanted),
        settled=settled,
    )


def _moves(
    by_model: Moves, table: kinds.Table, derivation: Derivation, earlier: Earlier
) -> list[Moves]:
    sheet, named = (
        table.sheet,
        earlier.identifier or (derivation.per.key if derivation.per else None),
    )
    names = [sheet.names[key] for key in sheet.keys_of("identifier", named)]
    if earlier.output is None:
        return [by_model._replace(keys=previous.keys_in(sheet, names[0]) if names else None)]
    names = names or [name for name, why in table.reader.ignored.items() if why == "identifier"]
    before, keys, gone = previous.earlier_clusters(earlier.output, sheet, names, by_model.k)
    return [by_model, Moves(before, before, by_model.k, keys, gone)]
