"""SPSS and Stata files, with their value labels and their declared missing values."""

import dataclasses
from collections.abc import Collection, Mapping
from typing import IO, Any

import polars as pl

from centroidal._common.extras import require
from centroidal.table._messages import TableError
from centroidal.table._read import frames
from centroidal.table._read.sheet import Reading, Sheet, folded

MAGIC = {"SPSS": rb"\$FL[23]", "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"}


def read(name: str, program: str, stream: IO[bytes], reading: Reading) -> Sheet:
    require("cli", f"Reading {program} files", "pyreadstat")
    import pyreadstat

    load: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        frame, about = load(stream, output_format="polars", encoding=reading.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise TableError(
            f"{name} cannot be read as a file of {program} ({error}); save it again, export it as "
            "CSV, or name its `encoding`"
        ) from error
    fitted = {folded(own): categories for own, categories in reading.fitted.items()}
    columns, codes = [], {}
    for at, column in enumerate(map(_whole_if_possible, frame)):
        labels = _labels(column, about.variable_value_labels.get(column.name, {}))
        if _takes_labels(column, labels, fitted.get(folded(column.name))):
            column = column.cast(pl.String).replace(labels).cast(pl.Categorical)
            codes[str(at)] = {label: code for code, label in labels.items()}
        columns.append(column)
    return dataclasses.replace(frames.read(name, pl.DataFrame(columns)), codes=codes)


def _whole_if_possible(column: pl.Series) -> pl.Series:
    """SPSS keeps every number as a float."""
    if not column.dtype.is_float():
        return column
    whole = column.cast(pl.Int64, strict=False)
    return whole if whole.eq_missing(column).all() else column


def _labels(column: pl.Series, given: Mapping[Any, str]) -> dict[str, str]:
    """For the text of each value that occurs and has a label, that label."""
    values = column.drop_nulls().unique() if given else column.clear()
    pairs = zip(values, values.cast(pl.String), strict=True)
    return {text: given[value] for value, text in pairs if given.get(value)}


def _takes_labels(
    column: pl.Series, labels: Mapping[str, str], fitted: Collection[str] | None
) -> bool:
    """A scale with labels only at its ends is numbers. A model knows which it was fitted to."""
    if fitted is not None:
        return not set(map(folded, fitted)).isdisjoint(map(folded, labels.values()))
    return bool(labels) and len(labels) == column.drop_nulls().n_unique()
