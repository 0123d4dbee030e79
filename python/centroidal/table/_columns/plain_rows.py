"""A few rows of Python's own values, read without the detour through a sheet.

Whatever would need a guess or a note is declined, and left to the full reader.
"""

import functools
import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from centroidal._input.arrays import Floats
from centroidal.table._columns.missing_codes import is_far_code
from centroidal.table._columns.schema import Column
from centroidal.table._read.numbers import LARGEST, parse

_NUMBERS: tuple[Any, ...] = (int, float, np.integer, np.float64)
# With more rows, one might be a total of the others.
_MOST_ROWS = 1


class _Declined(Exception):
    pass


class PlainRows:
    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = [(column, column.codes_of_spellings()) for column in columns]

    def matrix(self, table: object) -> Floats | None:
        """That of a list of dicts, or of a table of one row, if its values are plain."""
        try:
            rows = [
                [
                    _amount(row[column.name], column)
                    if column.keys is None
                    else _code(row[column.name], column.keys, codes)
                    for column, codes in self._columns
                ]
                for row in _records(table)
            ]
        except (_Declined, KeyError, TypeError):
            return None
        return np.array(rows, np.float64) if rows else None


def _records(table: Any) -> Sequence[Mapping[str, Any]]:
    if isinstance(table, list | tuple):
        return table
    if isinstance(table, dict):
        lengths = {len(cell) if isinstance(cell, list) else None for cell in table.values()}
        return [{name: cells[0] for name, cells in table.items()} if lengths == {1} else table]
    if isinstance(table, pl.DataFrame) and len(table) <= _MOST_ROWS:
        return table.rows(named=True)
    is_pandas = type(table) is getattr(sys.modules.get("pandas"), "DataFrame", None)
    if is_pandas and len(table) <= _MOST_ROWS and table.columns.is_unique:
        names = table.columns.tolist()
        return [dict(zip(names, row, strict=True)) for row in table.to_numpy(object).tolist()]
    raise _Declined


def _amount(value: Any, column: Column) -> float:
    if value is None:
        return math.nan
    if not isinstance(value, _NUMBERS) or isinstance(value, bool) or abs(value) > LARGEST:
        raise _Declined
    if column.missing_codes and value in column.missing_codes:
        return math.nan
    may_be_code = value < 0 and column.missing_codes != [] and is_far_code(value, column.size)
    may_be_fraction = column.unit == "%" and 0 < abs(value) < column.size / 10
    if may_be_code or may_be_fraction:
        raise _Declined
    return float(value)


def _code(value: Any, keys: list[str], codes: Mapping[str, int]) -> float:
    if isinstance(value, str):
        text = value
    elif value is None or (isinstance(value, float) and math.isnan(value)):
        text = ""
    elif isinstance(value, bool | np.bool_):
        text = "true" if value else "false"
    elif isinstance(value, _NUMBERS) and abs(value) < 1e15 and value % 1 == 0:
        text = str(int(value))
    else:
        raise _Declined
    if (code := codes.get(text)) is not None:
        return code
    return keys.index(key) if (key := _key_of(text)) in keys else math.nan


@functools.lru_cache(4096)
def _key_of(text: str) -> str:
    return str(parse(pl.Series([text])).keys[0]) if text else ""
