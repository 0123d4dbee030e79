"""The weights and loads of a table's rows, and the weights of its columns."""

import math
from collections.abc import Mapping
from numbers import Real

from centroidal._common.brief import brief
from centroidal._input.arrays import Floats
from centroidal.table._columns.amounts import Amounts
from centroidal.table._columns.cells import Cells
from centroidal.table._columns.notation import guess, settle
from centroidal.table._messages import Note, TableError, choices
from centroidal.table._read.sheet import Sheet

ROLES = {"weight": "that is not to count", "load": "without a demand"}
"""What a row may bring beside its values, and the row that has 0 of it."""


def fit(cells: Cells, keys: Mapping[str, str]) -> dict[str, Amounts]:
    """For each role, how the column with that key is read."""
    columns = {}
    for role, key in keys.items():
        if (found := guess(cells, key)) is None:
            name = cells.sheet.names[key]
            raise TableError(f"the `{role}` column {name!r} holds no numbers; name one that does")
        columns[role] = settle(cells, key, found, [])[0]
    return columns


def read(cells: Cells, columns: Mapping[str, Amounts]) -> tuple[dict[str, Floats], list[Note]]:
    """For each role, the rows' values, if the table has that column."""
    found, notes = {}, []
    for role, column in columns.items():
        if (key := cells.sheet.key_of(column.name)) is None:
            text = (
                f"There is no column {column.name!r}, so each row is taken to have the fitted mean."
            )
            notes.append(Note(text))
            continue
        values, told, *_ = column.read(cells, key)
        if (is_bad := ~(values >= 0)).any():
            flaw = "no number" if math.isnan(values[is_bad.argmax()]) else "a negative number"
            raise TableError(
                f"the `{role}` column {column.name!r} has {flaw} in row "
                f"{cells.rows[is_bad.argmax()]}; fill in a {role}, or 0 for a row {ROLES[role]}"
            )
        found[role], notes = values, notes + told
    return found, notes


def of_columns(
    sheet: Sheet, used: list[str], ignored: Mapping[str, str], given: Mapping[str, float] | None
) -> dict[str, float]:
    """By the columns' own names."""
    if given is not None and not isinstance(given, Mapping):
        raise TableError("`column_weights` must map names to numbers, as in {'income': 2}")
    weights = dict[str, float]()
    for asked, weight in (given or {}).items():
        name = sheet.names.get(sheet.key_of(str(asked)) or "", "")
        if not name or name not in used:
            flaw = f"is left out ({ignored[name]})" if name in ignored else "is none"
            raise TableError(
                f"`column_weights` names {brief(asked)}, which {flaw}"
                + " of the columns" * (name not in ignored)
                + (
                    f"; choose from {choices(str(asked), used)}"
                    if used
                    else "; vectors take no weights"
                )
            )
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise TableError(
                f"`column_weights` has {brief(weight)} for {name!r}; pass a number from 0"
            )
        weights[name] = float(weight)
    return weights
