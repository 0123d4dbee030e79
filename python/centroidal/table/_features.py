"""Choosing the columns to cluster on, and making one matrix of them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from centroidal._arrays import Floats
from centroidal._progress import Watcher
from centroidal.table import _roles
from centroidal.table._amounts import NumberReader, Numbers, size_of
from centroidal.table._categories import Categories
from centroidal.table._cells import collect
from centroidal.table._numbers import Mark
from centroidal.table._schema import Column, Schema, matrix_of
from centroidal.table._sheet import Sheet, TableError, quoted


class Choice(NamedTuple):
    """The columns that the user named."""

    columns: Iterable[str] | None
    exclude: Iterable[str] | None
    categorical: Iterable[str] | None


def learn(
    sheet: Sheet, choice: Choice, decimal: Mark | None, numbers_only: str | None, progress: Watcher
) -> tuple[Schema, Floats]:
    """Categories become codes, and gaps NaN. `numbers_only` names a method that takes no others."""
    wanted, excluded, categorical = (_keys(sheet, *pair) for pair in choice._asdict().items())
    cells = collect(sheet, categorical, progress)
    reader = NumberReader(sheet, cells, decimal)
    columns, values, ignored = [], [], {}
    for key, name in sheet.names.items():
        is_asked = key in wanted or key in categorical
        found: Numbers | Categories | str
        if key in excluded or (wanted and not is_asked):
            found = "excluded" if key in excluded else "not among the columns asked for"
        elif key in categorical:
            found = _roles.as_categories(cells.columns[key])
        elif not is_asked and key in sheet.index:
            found = "the index"
        else:
            found = _roles.interpret(sheet, key, cells.columns[key], reader, is_asked)
        if not is_asked and not isinstance(found, str) and _is_margin(sheet, key, found):
            found = "it has no title"
        if isinstance(found, Categories) and numbers_only:
            if is_asked:
                raise TableError(
                    f"column {name!r} is categorical, but {numbers_only} takes only numbers; "
                    "leave it out, or pass the `method` 'mixed'"
                )
            found = f"categorical, and {numbers_only} takes only numbers"
        if isinstance(found, str):
            ignored[name] = found
        elif isinstance(found, Numbers):
            reader.note_strays(key, found)
            columns.append(Column(name, found.unit, size_of(found.values), found.is_grouped))
            values.append(found.values)
        else:
            columns.append(Column(name, keys=found.keys, labels=found.labels))
            values.append(found.codes)
    if not columns:
        reasons = "; ".join(f"{quoted([name])}: {why}" for name, why in list(ignored.items())[:8])
        raise TableError(
            f"{sheet.name} has no column to cluster on ({reasons}); name some as `columns`, or "
            "name the right `delimiter` or `header_row`"
        )
    coded = [
        c.name
        for c, own in zip(columns, values, strict=True)
        if not c.keys and _roles.has_few_codes(own)
    ]
    if coded:
        sheet.note(
            f"Taken as amounts: {quoted(coded)}. "
            "If the numbers are codes, name them as `categorical`."
        )
    schema = Schema(columns, ignored, sheet.encoding)
    return schema, matrix_of(schema, values, sheet, cells)


def _is_margin(sheet: Sheet, key: str, found: Numbers | Categories) -> bool:
    """Whether a column without a title holds row names or remarks, and not a run of numbers."""
    if sheet.header[key].strip():
        return False
    is_first = key == next(iter(sheet.header))
    return is_first or isinstance(found, Categories) or bool(np.isnan(found.values).mean() > 0.5)


def _keys(sheet: Sheet, option: str, names: Iterable[str] | None) -> set[str]:
    """An entry that is no column's name may be several, with commas between them."""
    keys = set()
    for entry in map(str, [names] if isinstance(names, str) else () if names is None else names):
        for name in [entry] if sheet.key_of(entry) else entry.split(","):
            if (key := sheet.key_of(name)) is None:
                raise TableError(
                    f"`{option}` names {name!r}, which {sheet.name} lacks; choose from "
                    f"{quoted(list(sheet.names.values()), 40)}"
                )
            keys.add(key)
    return keys
