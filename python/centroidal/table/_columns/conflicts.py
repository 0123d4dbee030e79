"""Signs that a new table writes a column otherwise than the fitted one did.

They never change a value, as a row's label must not depend on the others. They stop the work.
"""

from collections.abc import Collection

import numpy as np

from centroidal.table._columns.amounts import Amounts, Numbers
from centroidal.table._columns.cells import Cells, Plain
from centroidal.table._columns.choice import Column
from centroidal.table._columns.notation import size_of
from centroidal.table._messages import TableError

# Fewer rows than this may be odd by chance.
ENOUGH_ROWS = 10
# A workbook holds every percentage as a fraction, so fewer of those are a sign.
_ENOUGH_IN_WORKBOOK = 3
# Bare numbers look like fractions if they are typically this many times below the percentages.
_FAR_BELOW = 30


def check(cells: Cells, key: str, column: Amounts, found: Numbers, keys: Collection[str]) -> None:
    """`keys` are those of all the model's amounts."""
    place = f"column {column.name!r} of {cells.sheet.name}"
    if not isinstance(cells.columns[key], Plain):
        _check_mark(cells, key, column, keys)
    if found.strays and len(found.stray_rows) > np.isfinite(found.values).sum():
        _, distinct, counts = cells.texts(key)
        is_new = distinct.texts.is_in(list({*found.strays} - {*column.strays})).to_numpy()
        if 2 * counts[is_new & distinct.is_number].sum() > len(found.stray_rows):
            raise TableError(
                f"{place} is in {found.other_units[0]}, but the model was fitted to "
                f"{column.unit or 'numbers without a unit'}; convert the column"
            )
        if counts[is_new].sum() >= max(ENOUGH_ROWS, len(found.stray_rows) / 2):
            raise TableError(
                f"{place} holds words, but the model was fitted to numbers; correct the column"
            )
    if has_small_percentages(column):
        _check_fractions(cells, key, column, found)


def has_small_percentages(column: Column) -> bool:
    return isinstance(column, Amounts) and column.unit == "%" and not column.fraction_limit


def _check_mark(cells: Cells, key: str, column: Amounts, keys: Collection[str]) -> None:
    distinct = (texts := cells.texts(key)).distinct
    if cells.decimal or not distinct.is_ambiguous.any():
        return
    # A model that takes both marks for thousands never saw the decimal one.
    is_telling = (
        len(cells.rows) >= ENOUGH_ROWS or cells.sheet.allows_commas or len(column.thousands) > 1
    )
    if not is_telling or (mark := distinct.mark or cells.shown_mark(keys)) is None:
        return
    fitted, shown = column.values_of(distinct), distinct.values(mark)
    if (differs := distinct.is_ambiguous & (fitted != shown)).any():
        raise TableError(
            f"{cells.place(key, texts.first(differs))} is {fitted[differs.argmax()]:.15g} as the "
            f"fitted table wrote numbers, but {shown[differs.argmax()]:.15g} by the other cells of "
            f"{cells.sheet.name}; name the `decimal` mark, '.' or ','"
        )


def _check_fractions(cells: Cells, key: str, column: Amounts, found: Numbers) -> None:
    """A spreadsheet holds 0.12 where its CSV says 12%."""
    sizes, reach = np.abs(found.values), max(-column.least, column.largest)
    is_bare = isinstance(cells.columns[key], Plain) or not cells.texts(key).distinct.units.any()
    is_small = np.fmax.reduce(sizes) <= max(1, reach / _FAR_BELOW)
    enough = ENOUGH_ROWS if cells.sheet.cells is None else _ENOUGH_IN_WORKBOOK
    is_many = np.count_nonzero(sizes > 0) >= enough
    if is_bare and is_small and is_many and _FAR_BELOW * size_of(sizes) < reach:
        value = found.values[at := int(np.argmax(sizes > 0))]
        raise TableError(
            f"{cells.place(key, at)} could be {value:g}% or {100 * value:g}%: the model was fitted "
            "to percentages, and all of this column look like fractions; write them with percent "
            "signs, as a workbook does when it is saved as CSV"
        )
