"""Guessing how a column writes its numbers. That is done once, by the fit."""

import collections
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal.table._columns.amounts import Amounts, same_unit
from centroidal.table._columns.cells import Cells, Plain, Texts
from centroidal.table._columns.missing_codes import far_codes, guess_codes, without
from centroidal.table._messages import Note, TableError
from centroidal.table._read.numbers import OTHER_MARK, Mark, Parsed, is_currency

_SAMPLE = 400
# With fewer values, "4G" and "5G" are more likely names than amounts.
_LEAST_MEASURES = 6
# With this many, it is no chance that all have three digits after their point.
_MANY_MARKED = 10
# Percentages are alike within this factor.
_ALIKE = 3
# In a column that stays below this, 1,234 is unlikely to be over a thousand.
SMALL = 100
_KEPT_STRAYS = 20


class Guess(NamedTuple):
    """A column as numbers, before it is known to be used."""

    column: Amounts
    values: Floats
    strays: list[str]
    stray_rows: NDArray[np.uint32]
    other_units: list[str]
    mark: Mark | None
    """The decimal mark, if anything shows it."""
    doubt: str | None
    """Why the column must not be used as it was read."""


def guess(cells: Cells, key: str) -> Guess | None:
    """None if the column has next to no numbers."""
    own, doubt = cells.columns[key], None
    # Beside a percent sign, bare numbers could be taken for fractions.
    column = Amounts(cells.sheet.names[key], cells.sheet.units.get(key, "").replace("%", ""))
    if isinstance(own, Plain):
        mark = cells.decimal or own.mark or cells.table_mark
    elif key not in cells.worded or (texts := cells.texts(key)).distinct.share_of_numbers < 0.1:
        return None
    else:
        mark, doubt = _mark(cells, key, texts)
        column = replace(column, unit=_unit(texts))
    column = replace(column, thousands=OTHER_MARK[mark or "."])
    if column.unit == "%":
        column, of_fractions = _with_fractions(cells, key, column)
        doubt = doubt or of_fractions
    values, _, strays, stray_rows, other_units = column.read(cells, key)
    return Guess(column, values, strays, stray_rows, other_units, mark, doubt)


def settle(
    cells: Cells, key: str, found: Guess, missing: Sequence[float] | None
) -> tuple[Amounts, Floats, list[Note]]:
    """The column that a model keeps, and its values as that reads them."""
    if found.doubt is not None:
        raise TableError(found.doubt)
    codes, suspects = guess_codes(found.values) if missing is None else (list(missing), [])
    if missing is None and found.column.unit and is_currency(found.column.unit):
        # Prices end in nines.
        suspects += [code for code in codes if 0 < code < 9000]
        codes = [code for code in codes if code not in suspects]
    values = without(found.values, codes)
    least, largest = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    size, reach = size_of(values), max(-least, largest)
    is_whole = not (values[:_SAMPLE] % 1 > 0).any() and not (values % 1 > 0).any()
    column = replace(
        found.column,
        thousands=found.column.thousands if found.mark or is_whole or reach >= SMALL else "",
        is_whole=is_whole and reach >= 1000 and _is_unmarked(cells, key, found.column),
        holds_fractions=not found.column.unit and not is_whole and are_fractions(reach, size),
        is_flag=is_whole and (least, largest) == (0, 1),
        missing_codes=[*codes, *(far_codes(least, largest, size) if missing is None else ())],
        strays=found.strays[:_KEPT_STRAYS],
        least=least,
        largest=largest,
    )
    values, notes, *_ = column.read(cells, key)
    if suspects:
        verdict = "an amount. If it means no value, name it as `missing`"
        text = column.taken_as(cells, values, np.isin(values, suspects), verdict)
        notes.append(Note(text, "suspect", column.name))
    return column, values, notes


def size_of(values: Floats) -> float:
    """A typical magnitude; 0 if there is none."""
    sizes = np.abs(values[:: len(values) // _SAMPLE + 1])
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 0.0


def are_fractions(largest: float, size: float) -> bool:
    """Whether bare numbers of these magnitudes are what a spreadsheet keeps of percentages."""
    return largest <= 1 or size <= 0.5


def fraction_limit(percentages: Floats) -> float:
    """The largest bare number that beside these can only be a fraction."""
    if not len(sizes := np.abs(percentages[percentages != 0])):
        return 1.0
    limit = _largest_fraction(float(sizes.max()))
    return limit if _ALIKE * limit < sizes.min() else 0.0


def _largest_fraction(largest: float) -> float:
    return min(max(100, largest), _ALIKE * largest) / 100


def _mark(cells: Cells, key: str, texts: Texts) -> tuple[Mark | None, str | None]:
    """The decimal mark, or else any doubt that the lack of it leaves."""
    distinct = texts.distinct
    mark = cells.decimal or distinct.mark
    if mark is None and not distinct.needs(".").any():
        mark = cells.table_mark or _likely_mark(cells, distinct)
    if mark is not None or not (is_ambiguous := distinct.is_ambiguous).any():
        return mark, None
    first = is_ambiguous.argmax()
    return None, (
        f"{cells.place(key, texts.first(is_ambiguous))} could be {distinct.point[first]:.15g} or "
        f"{distinct.comma[first]:.15g}, and {cells.sheet.name} does not show which; name the "
        "`decimal` mark, '.' or ','"
    )


def _likely_mark(cells: Cells, distinct: Parsed) -> Mark | None:
    """For a column whose marks all have three digits after them, with no other evidence."""
    if not distinct.is_ambiguous.any():
        return None
    point, comma = np.abs(distinct.point), np.abs(distinct.comma)
    has_commas, has_points = (point > comma).any(), (point < comma).any()
    # Decimals would have come in other lengths too, if whole numbers are written without any.
    has_whole = ((point == comma) & (point > 0) & (point % 1 == 0)).any()
    # Text in a workbook could be from anywhere, as could that between semicolons.
    delimiter = cells.sheet.delimiter if cells.sheet.cells is None else ";"
    if has_commas:
        return "." if (has_whole or delimiter == ",") and not has_points else None
    if delimiter == ";":
        return "," if has_whole else None
    return None if has_whole and distinct.is_ambiguous.sum() >= _MANY_MARKED else "."


def _is_unmarked(cells: Cells, key: str, column: Amounts) -> bool:
    """Whether neither the user nor the column's own text has shown a decimal mark."""
    if isinstance(own := cells.columns[key], Plain):
        return not (own.mark or cells.decimal)
    distinct = cells.texts(key).distinct
    is_decimal = distinct.is_ambiguous & (np.abs(column.values_of(distinct)) < 1000)
    return not (distinct.mark or cells.decimal or is_decimal.any())


def _unit(texts: Texts) -> str:
    """The most common one. A number in another is a stray: 12k among 900."""
    _, distinct, counts = texts
    is_number = distinct.is_number
    spellings = list(dict.fromkeys(distinct.units[is_number & (distinct.units != "")]))
    if not spellings:
        return ""
    members = collections.defaultdict[str, NDArray[np.bool_]](lambda: np.zeros_like(is_number))
    for spelling in spellings[:_SAMPLE]:
        members[same_unit(spelling)] |= is_number & (distinct.units == spelling)
    is_marked = max(members.values(), key=lambda is_own: int(counts[is_own].sum()))
    bare = counts[is_number & (distinct.units == "")].sum()
    is_usual = counts[is_marked].sum() > bare and is_number.sum() >= _LEAST_MEASURES
    is_sign = not distinct.has_suffix[is_marked].any()
    return str(distinct.units[is_marked.argmax()]) if is_usual or is_sign else ""


def _with_fractions(cells: Cells, key: str, column: Amounts) -> tuple[Amounts, str | None]:
    """Among percentages, a bare 14 is 14% and 0.13 is 13%, if only that is like the others."""
    distinct = (texts := cells.texts(key)).distinct
    sizes = np.abs(values := column.values_of(distinct))
    marked = sizes[(distinct.units == "%") & (sizes > 0)]
    column = replace(column, fraction_limit=fraction_limit(marked))
    is_open = (
        (distinct.units == "") & (sizes > 0) & (sizes <= _largest_fraction(marked.max(initial=0)))
    )
    if column.fraction_limit or not is_open.any():
        return column, None
    value = values[is_open.argmax()]
    return column, (
        f"{cells.place(key, texts.first(is_open))} could be {value:g}% or {100 * value:g}%; write "
        "it with a percent sign, or `exclude` the column"
    )
