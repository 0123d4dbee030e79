"""What a fit takes over from a previous model."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from centroidal._input.scaling import Scale
from centroidal._persist.load import load
from centroidal.table._columns import identifiers
from centroidal.table._columns.choice import Choice
from centroidal.table._messages import Note, TableError, ignore_progress
from centroidal.table._model import TableModel
from centroidal.table._read.sheet import Reading, Sheet
from centroidal.table._segment import kinds, previous
from centroidal.table._segment.previous import Moves
from centroidal.table._steps.columns import Columns

_SIZES = {"size_min", "size_max", "equal_sizes"}
_SHOWN_ALARMS = 3


class _Unasked(str):
    """Unlike an "auto" that the user passes, it gives way to a previous model's option."""


AUTO: Any = _Unasked("auto")


class Settings(NamedTuple):
    """The options that a model keeps, so that a later fit can be like it."""

    method: str = AUTO
    metric: str | None = None
    scale: Scale | Literal["auto"] = AUTO
    weight: str | None = None
    column_weights: Mapping[str, float] | None = None
    size_min: int | None = None
    size_max: int | None = None
    equal_sizes: bool = False
    load: str | None = None
    load_max: float | None = None

    def saved(self) -> dict[str, Any]:
        """As plain data, once a fit has checked them."""
        pairs = self._asdict().items()
        found = {name: np.asarray(own).item() for name, own in pairs if name != "column_weights"}
        weights = {str(name): float(own) for name, own in (self.column_weights or {}).items()}
        return found | {"column_weights": weights or None}

    def after(self, model: TableModel | None) -> "Settings":
        """Another method brings its own metric, and a limit on sizes replaces all such limits."""
        pairs = zip(self._asdict().items(), Settings(), strict=True)
        given = {name: own for (name, own), usual in pairs if own is not usual}
        saved, kept = model._options if model else {}, set(self._fields)
        kept -= _SIZES if given.keys() & _SIZES else set()
        kept -= {"metric"} if given.get("method") not in (None, saved.get("method")) else set()
        return Settings(**{name: own for name, own in saved.items() if name in kept} | given)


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


def by_previous_model(
    model: TableModel, sheet: Sheet, reading: Reading, needs_all: bool
) -> tuple[Moves, list[Note]]:
    """Unless it `needs_all` its columns, one that the table lacks counts as blank."""
    fitted = model._fitted
    if isinstance(reader := fitted.reader, Columns) and not needs_all:
        present = [at for at in reader.needed if sheet.key_of(reader.columns[at].name)]
        fitted = fitted._replace(reader=replace(reader, needed=present or reader.needed))
    labelled = model._label(fitted, sheet, reading, ignore_progress, [])
    alarms = " ".join(labelled.drift.alarms[:_SHOWN_ALARMS])
    notes = [Note(f"Unlike the previous model's rows: {alarms}")] if alarms else []
    return Moves(labelled.labels, labelled.labels, model.n_clusters), notes


def choice_like(model: TableModel, choice: Choice, sheet: Sheet) -> Choice:
    """The previous model's columns, in their roles, unless the user names others."""
    roles, had = (
        model.columns,
        {sheet.key_of(model._options.get(own) or "") for own in choice.demands},
    )
    numeric, categorical, vectors = (
        set(filter(None, map(sheet.key_of, names)))
        for names in (roles["numeric"], roles["categorical"], [roles.get("vectors", "")])
    )
    used = numeric | categorical | (vectors & sheet.lists.keys())
    wanted = choice.wanted or used - choice.excluded - (set(choice.demands.values()) - had)
    settled = dict.fromkeys(sheet.names.keys() - used, "not used by the previous model")
    settled |= sheet.by_key(roles["ignored"])
    excluded = {key for key, reason in settled.items() if reason == "excluded"} - wanted
    return choice._replace(
        wanted=wanted,
        excluded=choice.excluded | (excluded - choice.categorical),
        categorical=choice.categorical | (categorical & wanted),
        settled=settled,
    )


def continuing(
    table: kinds.Table, by_model: Moves, earlier: Earlier, key: str | None
) -> tuple[kinds.Table, list[Moves]]:
    """With the labels whose numbers are to be kept. `key` is that of `per`."""
    sheet, moves = table.sheet, [by_model]
    names = [sheet.names[own] for own in sheet.keys_of("identifier", earlier.identifier or key)]
    if earlier.output is not None:
        names = names or [
            name
            for name, reason in table.reader.ignored.items()
            if reason == "identifier" or (reason != "excluded" and identifiers.may_name_rows(name))
        ]
        before, keys, gone = previous.earlier_clusters(earlier.output, sheet, names, by_model.k)
        moves.append(Moves(before, before, by_model.k, keys, gone))
    elif names:
        moves = [by_model._replace(keys=previous.keys_in(sheet, names[0]))]
    if isinstance(earlier.output, str | os.PathLike):
        sheet = replace(sheet, paths=[*sheet.paths, os.path.abspath(earlier.output)])
    # After a change of units, the model may put all rows into one cluster.
    before = max(moves, key=lambda own: np.count_nonzero(own.counts.diagonal())).before
    before = before if table.rows.is_kept is None else before[table.rows.is_kept]
    return replace(table, sheet=sheet, request=table.request._replace(before=before)), moves
