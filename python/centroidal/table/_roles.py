"""Whether a column holds amounts or categories, or says nothing of a row's kind."""

import re

import numpy as np
import polars as pl

from centroidal._arrays import Floats
from centroidal.table import _identifiers
from centroidal.table._amounts import NumberReader, Numbers
from centroidal.table._categories import Categories, categories
from centroidal.table._cells import Plain
from centroidal.table._sheet import Sheet, TableError, quoted

_DATE = (
    r"(?i)^(?:[0-9]{4}[-/.年][0-9]{1,2}[-/.月]|[0-9]{4}-[0-9]{2}$"
    r"|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}"
    r"|[0-9]{1,2}[-. ]+\p{L}{3,9}[-., ]+[0-9]{2}|\p{L}{3,9}\.? [0-9]{1,2},? [0-9]{4}"
    r"|[0-9]{1,2}:[0-9]{2})"
)
_SAMPLE = 1000
# Up to this many categories may have long names, or numbers that look like identifiers.
_FEW = 20
# Texts of this many words are free text if there are many; of this many, even if few.
_PHRASE, _SENTENCE = 4, 8
# Beside more values than this, one or two words are placeholders, not further categories.
_FEW_NUMBERS = 12
# A survey offers up to this many answers, which may be sentences.
_SCALE = 7
_BARE = ("empty", "constant")


def interpret(
    sheet: Sheet, key: str, column: Plain | pl.Series, reader: NumberReader, is_asked: bool
) -> Numbers | Categories | str:
    """A column's values, or why it is left out. One that was asked for is left out only if bare."""
    name = sheet.names[key]
    if isinstance(column, pl.Series) and (
        column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object)
    ):
        return "neither numbers nor text"
    if not is_asked and re.fullmatch(r"cluster(_[0-9]+)?", name):
        return "clusters from an earlier run"
    is_code = not is_asked and isinstance(column, pl.Series) and _identifiers.is_padded(column)
    numbers = None if is_code else reader.read(key)
    if numbers is not None and _is_numeric(numbers):
        flaw = _flaw_of_numbers(name, numbers.values)
        if flaw is None or (is_asked and flaw not in _BARE):
            return numbers
        if flaw != "identifier":
            return flaw
        is_code = True
    elif numbers is not None and 4 * np.isfinite(numbers.values).sum() > len(numbers.stray_rows):
        sheet.note(
            f"Column {name!r} was not taken as numbers, because it also holds "
            f"{quoted(numbers.strays, 3)}, first in row {numbers.stray_rows[0]}."
        )
    found = categories(column)
    flaw = _flaw_of_categories(found)
    if is_code and flaw not in _BARE:
        return found if flaw is None and len(found.keys) <= _FEW else "identifier"
    is_typed = isinstance(column, pl.Series) and column.dtype in (pl.Categorical, pl.Enum)
    if flaw is None or ((is_asked or is_typed) and flaw.startswith("too many")):
        return found
    if is_asked and flaw not in _BARE:
        raise TableError(
            f"column {name!r} cannot be clustered on ({flaw}); turn it into numbers, leave it out, "
            "or name it as `categorical`"
        )
    return flaw


def as_categories(column: Plain | pl.Series) -> Categories | str:
    found = categories(column)
    return found if len(found.keys) > 1 else _BARE[len(found.keys)]


def has_few_codes(values: Floats) -> bool:
    """Whether a column holds only 1, 2, 3 or the like, which may stand for categories."""
    distinct = np.unique(values[:_SAMPLE][~np.isnan(values[:_SAMPLE])])
    is_flag = bool(np.isin(distinct, (0, 1)).all())
    return len(values) >= 50 and not is_flag and bool(np.isin(distinct, range(7)).all())


def _is_numeric(numbers: Numbers) -> bool:
    """Whether any words are strays, and not categories beside numbered ones, as in 1, 2, 3, 4+."""
    if not numbers.strays:
        return True
    known = numbers.values[~np.isnan(numbers.values)]
    has_placeholders = len(numbers.strays) <= 2 and len(np.unique(known)) > _FEW_NUMBERS
    return len(known) > 0 and (
        len(numbers.stray_rows) <= max(1, len(known) // 9) or has_placeholders
    )


def _flaw_of_numbers(name: str, values: Floats) -> str | None:
    known = values[~np.isnan(values)]
    if len(known) == 0 or known.min() == known.max():
        return _BARE[len(known) > 0]
    if (known[:_SAMPLE] % 1).any() or (known % 1).any():
        return None
    if _identifiers.is_day(name, known):
        return "dates or times"
    return "identifier" if _identifiers.is_identifier(name, known) else None


def _flaw_of_categories(found: Categories) -> str | None:
    distinct, filled = len(found.keys), np.count_nonzero(~np.isnan(found.codes))
    if distinct <= 1:
        return _BARE[distinct]
    labels = pl.Series(found.labels[:: distinct // _SAMPLE + 1])
    if labels.str.contains(_DATE).sum() > 0.8 * len(labels):
        return "dates or times"
    words = labels.str.count_matches(r"\p{Han}{1,2}|[^\s\p{Han}]+").to_numpy().mean()
    is_scale = distinct <= _SCALE and filled > len(found.codes) / 2
    if (words >= _SENTENCE and not is_scale) or (
        words >= _PHRASE and distinct > min(_FEW, filled / 2)
    ):
        return "free text"
    if distinct > 0.9 * filled:
        return "identifier"
    # Categories of a row or two each would only echo the cluster that those rows begin in.
    if distinct > max(filled / 2, 3) or distinct > max(filled / 5, _FEW):
        return f"too many categories ({distinct:,} in {filled:,} rows)"
    return None
