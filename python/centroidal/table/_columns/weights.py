"""The weights of a table's rows and of its columns."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from centroidal._input.arrays import Floats
from centroidal.table._columns.amounts import Reader
from centroidal.table._columns.schema import Schema
from centroidal.table._sheet import Sheet, TableError, quoted


def of_rows(reader: Reader, key: str) -> Floats:
    found, name = reader.numbers(key), reader.sheet.names[key]
    if found is None:
        raise TableError(f"the `weight` column {name!r} holds no numbers; name one that does")
    if (is_bad := ~(found.values >= 0)).any():
        flaw = "no number" if np.isnan(found.values[is_bad.argmax()]) else "a negative number"
        raise TableError(
            f"the `weight` column {name!r} has {flaw} in row {reader.cells.rows[is_bad.argmax()]}; "
            "fill in a weight, or 0 for a row that is not to count"
        )
    reader.accept(key, found)
    return found.values


def of_columns(sheet: Sheet, schema: Schema, given: Mapping[str, float] | None) -> dict[str, float]:
    """By the columns' own names."""
    if given is not None and not isinstance(given, Mapping):
        raise TableError("`column_weights` must map names to numbers, as in {'income': 2}")
    used, weights = [column.name for column in schema.columns], dict[str, float]()
    for asked, weight in (given or {}).items():
        name = sheet.names.get(sheet.key_of(str(asked)) or "")
        if name is None or name not in used:
            flaw = f"is left out ({schema.ignored[name]})" if name in schema.ignored else "is none"
            raise TableError(
                f"`column_weights` names {asked!r}, which {flaw}"
                + " of the columns" * (name not in schema.ignored)
                + (f"; choose from {quoted(used, 40)}" if used else "; vectors take no weights")
            )
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise TableError(f"`column_weights` has {weight!r} for {name!r}; pass a number from 0")
        weights[name] = float(weight)
    return weights
