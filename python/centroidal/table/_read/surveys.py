"""SPSS and Stata files, with their value labels and their declared missing values."""

import dataclasses
from collections.abc import Collection, Mapping
from typing import IO, Any

import polars as pl

from centroidal._common.extras import require
from centroidal.table._messages import Note, TableError, quoted
from centroidal.table._read import frames
from centroidal.table._read.sheet import Reading, Sheet, folded

MAGIC = {"SPSS": rb"\$FL[23]", "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"}
# Stata counts these periods from 1960. Each has this many in a year, and this length.
_PERIODS = {"%tw": (52, 1, "w"), "%tm": (12, 1, "mo"), "%tq": (4, 1, "q"), "%th": (2, 6, "mo")}


def read(name: str, program: str, stream: IO[bytes], reading: Reading) -> tuple[Sheet, list[Note]]:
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
    fitted |= dict.fromkeys(map(folded, reading.numeric), ())
    columns, codes, notes = [], {}, []
    for at, column in enumerate(map(_whole_if_possible, frame)):
        labels = _labels(column, about.variable_value_labels.get(column.name, {}))
        if _takes_labels(column, labels, fitted.get(folded(column.name))):
            column = column.cast(pl.String).replace(labels).cast(pl.Categorical)
            codes[str(at)] = {label: code for code, label in labels.items()}
        elif labels and not reading.fitted:
            text = (
                f"Column {column.name!r} was taken as numbers, though some have labels: "
                f"{quoted([f'{code} = {label}' for code, label in labels.items()], 4)}. If one "
                "means no value, name it as `missing`."
            )
            notes.append(Note(text, "labels", column.name))
        columns.append(
            _dated(column, str(about.original_variable_types.get(column.name)).replace("-", "")[:3])
        )
    return dataclasses.replace(frames.read(name, pl.DataFrame(columns)), codes=codes), notes


def _dated(column: pl.Series, format: str) -> pl.Series:
    """A period as its first day. The library converts only days and moments."""
    if format not in _PERIODS or not column.dtype.is_integer():
        return column
    (count, length, unit), periods = _PERIODS[format], pl.lit(column)
    offsets = pl.format("{}" + unit, periods % count * length)
    return (
        pl.select(pl.date(1960 + periods // count, 1, 1).dt.offset_by(offsets))
        .to_series()
        .alias(column.name)
    )


def _whole_if_possible(column: pl.Series) -> pl.Series:
    """SPSS keeps every number as a float."""
    if not column.dtype.is_float():
        return column
    whole = column.cast(pl.Int64, strict=False)
    return whole if whole.eq_missing(column).all() else column


def _labels(column: pl.Series, given: Mapping[Any, str]) -> dict[str, str]:
    """For the text of each value that occurs and has a label, that label."""
    values = column.drop_nulls().unique().sort() if given else column.clear()
    pairs = zip(values, values.cast(pl.String), strict=True)
    return {text: given[value] for value, text in pairs if given.get(value)}


def _takes_labels(
    column: pl.Series, labels: Mapping[str, str], fitted: Collection[str] | None
) -> bool:
    """A scale with labels only at its ends is numbers. A model knows which it was fitted to."""
    if fitted is not None:
        return not set(map(folded, fitted)).isdisjoint(map(folded, labels.values()))
    return bool(labels) and 2 * len(labels) > column.drop_nulls().n_unique()
