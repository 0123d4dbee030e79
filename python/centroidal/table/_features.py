"""Choosing the columns to cluster on, and making one matrix of them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from centroidal._arrays import Floats
from centroidal._progress import Watcher
from centroidal.table import _roles, _values
from centroidal.table._cells import Cells, Plain, collect
from centroidal.table._numbers import Mark
from centroidal.table._schema import Column, Schema, stacked
from centroidal.table._sheet import Sheet, TableError, quoted
from centroidal.table._values import Categories, NumberReader, Numbers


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
    reader = NumberReader(sheet, cells, decimal, None)
    is_titled = 2 * sum(not title.strip() for title in sheet.header.values()) < len(sheet.header)
    columns, values, ignored = [], [], {}
    for key, name in sheet.names.items():
        is_asked = key in wanted or key in categorical
        found: Numbers | Categories | str
        if key in excluded or (wanted and not is_asked):
            found = "excluded" if key in excluded else "not among the columns asked for"
        elif not is_asked and is_titled and not sheet.header[key].strip():
            found = "identifier, or a remark: it has no title"
        elif not is_asked and _roles.is_earlier_result(name):
            found = "clusters from an earlier run"
        else:
            found = _interpret(sheet, key, cells, reader, is_asked, key in categorical)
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
            columns.append(Column(name, found.unit, _values.size_of(found.values)))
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
    return Schema(columns, ignored, sheet.delimiter, reader.mark), stacked(values)


def _interpret(
    sheet: Sheet, key: str, cells: Cells, reader: NumberReader, is_asked: bool, is_categorical: bool
) -> Numbers | Categories | str:
    """A column's values, or why it is left out. One that was asked for is left out only if bare."""
    column, name = cells.columns[key], sheet.names[key]
    if not isinstance(column, Plain) and (
        column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object)
    ):
        return "neither numbers nor text"
    is_label = not is_asked and (
        _roles.names_a_thing(name) or (not isinstance(column, Plain) and _roles.is_code(column))
    )
    if is_label and isinstance(column, Plain) and (column.values % 1 > 0).any():
        is_label = False
    numbers = None if is_categorical or is_label else reader.read(key)
    if numbers is not None and _roles.is_numeric(numbers):
        flaw = _roles.flaw_of_numbers(name, numbers.values)
        return numbers if flaw is None or (is_asked and flaw == "identifier") else flaw
    found = _values.categories(column)
    flaw = _roles.flaw_of_categories(found)
    if flaw is None and is_label and len(found.keys) > 20:
        flaw = "identifier"
    if numbers is not None and len(numbers.stray_rows) < 4 * np.count_nonzero(
        ~np.isnan(numbers.values)
    ):
        sheet.note(
            f"Column {name!r} was not taken as numbers, because it also holds "
            f"{quoted(numbers.strays, 3)}, first in row {numbers.stray_rows[0]}."
        )
    is_typed = not isinstance(column, Plain) and column.dtype in (pl.Categorical, pl.Enum)
    if flaw is None or is_categorical or ((is_asked or is_typed) and flaw.startswith("too many")):
        return flaw if flaw in ("empty", "constant") else found
    if is_asked and flaw not in ("empty", "constant"):
        raise TableError(
            f"column {name!r} cannot be clustered on ({flaw}); turn it into numbers, leave it out, "
            "or name it as `categorical`"
        )
    return flaw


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
