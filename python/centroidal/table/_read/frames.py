"""A data frame, or Python's own lists and dicts, as a sheet."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from centroidal._common.progress import Watcher
from centroidal._input import frames, vectors
from centroidal._input.tensors import without_bfloat16
from centroidal.table._messages import TableError
from centroidal.table._read.sheet import (
    ROW,
    Batch,
    Sheet,
    fractions_among,
    typed_column,
    unique_names,
)

NAME = "the table"
_BATCH_ROWS = 1 << 16


def read(name: str, frame: Any, pandas_metadata: bytes | None = None) -> Sheet:
    frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    columns = [*(index := frames.index_of(frame)), *_columns(frame)]
    header = {str(at): str(column.name) for at, column in enumerate(columns)}
    found = dict(zip(header, map(_series, columns), strict=True))
    # Parquet itself keeps only those categories that are text.
    categorical = frames.stored_categories(pandas_metadata or frames.pandas_metadata(frame))
    series = {
        key: own.cast(pl.String).cast(pl.Categorical) if header[key] in categorical else own
        for key, (own, _) in found.items()
    }
    if len(set(map(len, series.values()))) > 1:
        raise TableError(f"the columns of {name} differ in length; give each a value for each row")
    table = pl.DataFrame(series).with_row_index(ROW, 1)

    def batches(progress: Watcher) -> Iterator[Batch]:
        for first in range(0, len(table), _BATCH_ROWS):
            progress("rows", first / len(table))
            yield Batch(table.slice(first, _BATCH_ROWS))

    lists = {key: own for key in series if (own := vectors.lists_of(frames.column_of(series[key])))}
    lengths = {key: _vector_length(name, series[key], own) for key, own in lists.items()}
    index_keys = list(header)[: len(index)]
    stored = frames.stored_index(list(header.values()), pandas_metadata)
    # A column keeps its name if a level of the index has the same.
    return Sheet(
        name,
        header,
        unique_names(header, last=index_keys),
        batches,
        fractions={key: fractions for key, (_, fractions) in found.items() if fractions},
        index=index_keys + [key for key, title in header.items() if title in stored],
        lists=lists,
        vectors={key: length for key, length in lengths.items() if length},
    )


def is_beyond_polars(arrow_type: object) -> bool:
    """It has no such decimals, and only the zones of the IANA database."""
    try:
        for zone in re.findall(r"tz=([^\]]+)", str(arrow_type)):
            pl.Series(dtype=pl.Datetime).dt.replace_time_zone(zone)
    except pl.exceptions.PolarsError:
        return True
    return "decimal256" in str(arrow_type)


def _columns(frame: Any) -> list[frames.Column]:
    if isinstance(frame, list | tuple) and all(isinstance(row, Mapping) for row in frame):
        if not frame:
            raise TableError("the list of rows is empty; pass one dict for each row")
        names = dict.fromkeys(name for row in frame for name in row)
        return [_python_column(name, [row.get(name) for row in frame]) for name in names]
    if isinstance(frame, dict):
        if all(isinstance(cells, list) for cells in frame.values()):
            return list(map(_python_column, frame, frame.values()))
        frame = pl.DataFrame(frame, strict=False)
    if (columns := frames.columns_of(frame)) is None:
        raise TypeError(
            f"the table is a {type(frame).__name__}; pass a path, a stream, a list of dicts, or a "
            "pandas, polars or Arrow table. For an array, use choose_k or KMeans"
        )
    return columns


def _python_column(name: Any, cells: Iterable[Any]) -> frames.Column:
    """A value keeps its own type, whatever the others have. NaN is missing beside text too."""
    cells = [None if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells]
    if (typed := typed_column(cells)) is None:
        # As a key, True is 1.
        cells = [str(cell) if isinstance(cell, bool) else cell for cell in cells]
    return frames.column_of(np.fromiter(cells, object) if typed is None else typed, name)


def _vector_length(name: str, column: pl.Series, lists: vectors.Lists) -> int | None:
    usual = vectors.usual_length(lengths := lists.lengths(name))
    # Floats that mostly agree in length are vectors with a flaw, which must not pass unseen.
    # Whole numbers that differ in length are tags or tokens.
    share = np.mean(lengths[lengths > 0] == usual) if usual else 0
    holds_floats = isinstance(column.dtype, pl.List) and column.dtype.inner.is_float()
    return usual if usual > 1 and (share == 1 or (share > 0.5 and holds_floats)) else None


def _lists(column: frames.Column) -> pl.Series | None:
    """A column of lists of numbers, without a Python object for each number."""
    if (lists := vectors.lists_of(column)) is None:
        return None
    try:
        matrix, is_present = vectors.stacked(lists, NAME)
    except vectors.RaggedError:
        entries = column.objects()
        return typed_column([row.tolist() if hasattr(row, "tolist") else row for row in entries])
    except ValueError:
        return None
    if (matrix := without_bfloat16(matrix)).dtype.kind not in "biuf":
        return None
    rows, positions = pl.Series(matrix), np.where(is_present, np.cumsum(is_present) - 1, -1)
    return rows if is_present.all() else rows.gather(pl.Series(positions).replace(-1, None))


def _series(column: frames.Column) -> tuple[pl.Series, set[str]]:
    """Also its `Sheet.fractions`. Polars' own conversion refuses numbers with a word among them."""
    if isinstance(column, frames.PolarsColumn) or (
        isinstance(column, frames.ArrowColumn)
        and column.kind != "category"
        and not is_beyond_polars(column.dtype)
    ):
        return pl.Series(column.values), set()
    if isinstance(column, frames.ArrowColumn) and getattr(column.dtype, "tz", None):
        moments = column.values.cast(f"timestamp[{column.dtype.unit}]")
        return pl.Series(moments).dt.replace_time_zone("UTC"), set()
    if (lists := _lists(column)) is not None:
        return lists, set()
    if isinstance(column.dtype, np.dtype) and column.kind != "objects":
        values = np.asarray(column.values)
        is_coarse = values.dtype.kind in "mM" and np.datetime_data(values.dtype)[0] == "s"
        values = values.astype(f"{values.dtype.kind}8[ms]") if is_coarse else values
        return pl.Series(values, nan_to_null=True), set()
    try:
        positions, distinct = column.factorise()
    except TypeError:
        typed = typed_column(entries := column.objects())
        return pl.Series(entries, dtype=pl.Object) if typed is None else typed, set()
    is_category = column.kind == "category"
    if distinct and not is_category and (typed := typed_column([*distinct, None])) is not None:
        return typed.gather(positions), set()
    texts = pl.Series(
        [*map(str, distinct), None], dtype=pl.Categorical if is_category else pl.String
    )
    return texts.gather(positions), fractions_among(distinct)
