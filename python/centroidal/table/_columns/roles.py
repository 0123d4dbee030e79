"""Whether a column holds amounts or categories, or says nothing of a row's kind."""

import collections
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from centroidal._input.arrays import Floats
from centroidal.table._columns import identifiers
from centroidal.table._columns.categories import is_category
from centroidal.table._columns.cells import Cells
from centroidal.table._columns.notation import Guess, guess
from centroidal.table._messages import Note, TableError, quoted
from centroidal.table._read.sheet import is_opaque

_DATE = re.compile(
    r"[0-9]{4}[-/.年][0-9]{1,2}[-/.月]|[0-9]{4}-[0-9]{2}$|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}"
    r"|[0-9]{1,2}[-. ]+[^\W\d]{3,9}[-., ]+[0-9]{2}|[^\W\d]{3,9}\.? [0-9]{1,2},? [0-9]{4}"
    r"|[0-9]{1,2}:[0-9]{2}"
)
# Chinese has no spaces, and about two characters to a word.
_WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|[^\s\u4e00-\u9fff]+")
_SAMPLE = 1000
# Up to this many categories may have long names, or numbers that look like identifiers.
_FEW = 20
# Texts of this many words are free text if there are many; of this many, even if few.
_PHRASE, _SENTENCE = 4, 8
# Beside more values than this, one or two words are placeholders, not further categories.
_FEW_NUMBERS = 12
# A survey offers up to this many answers, which may be sentences.
_SCALE = 7
BARE, DATES = ("empty", "constant"), "dates or times"


class Categorical(NamedTuple):
    notes: tuple[Note, ...] = ()


def interpret(cells: Cells, key: str, is_asked: bool) -> Guess | Categorical | str:
    """What a column holds, or why it is left out. If asked for, only a bare one is left out."""
    name, column, role = cells.sheet.names[key], cells.columns[key], Categorical()
    dtype = column.dtype if isinstance(column, pl.Series) else pl.Float64()
    if dtype.is_temporal():
        return _unless_asked(name, "durations" if dtype == pl.Duration else DATES, is_asked)
    if is_opaque(dtype):
        return "neither numbers nor text"
    is_typed = dtype in (pl.Categorical, pl.Enum)
    is_code = not is_asked and key in cells.worded and identifiers.is_padded(cells.texts(key))
    numbers = None if is_code or is_typed else guess(cells, key)
    if not is_asked and identifiers.is_cluster(name, numbers and numbers.values):
        return "clusters from an earlier run"
    if numbers is not None and _is_numeric(numbers):
        flaw = _flaw_of_numbers(name, numbers.values, key == next(iter(cells.columns)))
        if flaw is None or (is_asked and flaw not in BARE):
            return numbers
        if flaw != "identifier":
            return flaw
        is_code = True
    elif numbers is not None and _mixes_units(cells, key, numbers):
        units = [numbers.column.unit or "none", *numbers.other_units]
        count = "two" if len(units) == 2 else len(units)
        return _unless_asked(name, f"numbers in {count} units: {quoted(units, 4)}", is_asked)
    elif numbers is not None and 4 * np.isfinite(numbers.values).sum() > len(numbers.stray_rows):
        note = Note(
            f"Column {name!r} was not taken as numbers, because it also holds "
            f"{quoted(numbers.strays, 3)}, first in row {numbers.stray_rows[0]}.",
            "words",
            name,
        )
        role = Categorical((note,))
    flaw = _flaw_of_categories(cells, key, _FEW if is_code else None)
    if flaw is None or ((is_asked or is_typed) and flaw.startswith("too many")):
        return role
    return (
        flaw if flaw in BARE else "identifier" if is_code else _unless_asked(name, flaw, is_asked)
    )


def bareness(cells: Cells, key: str) -> str | None:
    """Why a column cannot even be used when it is named as categorical."""
    flaw = _flaw_of_categories(cells, key, None)
    return flaw if flaw in BARE else None


def _unless_asked(name: str, flaw: str, is_asked: bool) -> str:
    if is_asked:
        raise TableError(
            f"column {name!r} cannot be clustered on ({flaw}); turn it into plain numbers, leave "
            "it out, or name it as `categorical`"
        )
    return flaw


def _mixes_units(cells: Cells, key: str, numbers: Guess) -> bool:
    """Whether nearly all its texts are numbers, and too many for sizes such as 500 GB and 1 TB."""
    count = int((is_number := cells.texts(key).distinct.is_number).sum())
    is_varied = count > min(_FEW_NUMBERS, len(numbers.values) / 2)
    return bool(numbers.other_units) and is_varied and count > 0.8 * len(is_number)


def possible_codes(amounts: Mapping[str, Floats]) -> list[str]:
    """The columns that hold only 1, 2, 3 or the like. Those that share their scale are ratings."""
    scales = {}
    for name, values in amounts.items():
        least, largest = np.fmin.reduce(some := values[:_SAMPLE]), np.fmax.reduce(some)
        is_small = least >= 0 and 1 < largest <= _FEW_NUMBERS
        if len(values) >= 50 and is_small and not (some % 1 > 0).any():
            scales[name] = least, largest
    counts = collections.Counter(scales.values())
    return [name for name, scale in scales.items() if counts[scale] == 1]


def _is_numeric(numbers: Guess) -> bool:
    """Whether any words are strays, and not categories beside numbered ones, as in 1, 2, 3, 4+."""
    if not numbers.strays:
        return True
    known = numbers.values[~np.isnan(numbers.values)]
    has_placeholders = len(numbers.strays) <= 2 and len(np.unique(known)) > _FEW_NUMBERS
    return len(known) > 0 and (
        len(numbers.stray_rows) <= max(1, len(known) // 9) or has_placeholders
    )


def bareness_of_numbers(values: Floats) -> str | None:
    least = np.fmin.reduce(values)
    return None if least < np.fmax.reduce(values) else BARE[not np.isnan(least)]


def _flaw_of_numbers(name: str, values: Floats, is_first: bool) -> str | None:
    if flaw := bareness_of_numbers(values):
        return flaw
    if (values[:_SAMPLE] % 1 > 0).any() or ((known := values[~np.isnan(values)]) % 1).any():
        return None
    if identifiers.is_date(name, known):
        return DATES
    return "identifier" if identifiers.is_identifier(name, known, is_first) else None


def _flaw_of_categories(cells: Cells, key: str, most: int | None) -> str | None:
    texts = cells.texts(key)
    is_kept = is_category(texts.distinct)
    keys, filled = texts.distinct.keys.filter(is_kept), int(texts.counts[is_kept].sum())
    if (distinct := keys.n_unique()) <= 1:
        return BARE[distinct]
    if most is not None and distinct > most:
        return "identifier"
    some = texts.distinct.some_keys(is_kept)
    if sum(map(bool, map(_DATE.match, some))) > 0.8 * len(some):
        return DATES
    words = sum(len(_WORD.findall(text)) for text in some) / len(some)
    is_scale = distinct <= _SCALE and filled > len(texts.codes) / 2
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
