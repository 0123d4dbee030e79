"""Guessing the signs that structure a delimited file."""

import csv
import math
import re
from typing import Any

from centroidal.table._messages import TableError
from centroidal.table._read import layout

# The detector sees up to about this many lines.
_SNIFFED_LINES = 60
# It sees this many characters of each.
_SNIFFED_WIDTH = 2000
DECIMAL_COMMA = re.compile(r"(?<![^\s;|])[-+]?[0-9.]+,[0-9]+(?:[eE][-+]?[0-9]+)?(?![^\s;|])")


def guess(lines: list[str], given: str | None) -> tuple[str, str, str | None]:
    """The delimiter, the quotation mark and any escape sign."""
    if given is not None:
        given = {"tab": "\t", "space": " ", "\\t": "\t"}.get(given, given)
        if len(given.encode()) != 1 or given in '"\r\n' or given.isdigit():
            raise TableError(f"`delimiter` is {given!r}; pass one ASCII sign, 'tab' or 'space'")
    lines = [
        re.sub("[ \0]+", " ", line[:_SNIFFED_WIDTH]).strip(" \r\n\ufeff")
        for line in lines[: layout.HEAD_ROWS]
        if line.strip() and not line.startswith("# ")
    ]
    # Titles may outnumber the rows.
    sample = "\n".join(lines[len(lines) // 2 :] if len(lines) > _SNIFFED_LINES else lines)
    signs = [given] if given else _possible_delimiters(lines or [""])
    if len(signs) == 1 and _is_plain(sample, signs[0]):
        return signs[0], '"', None
    # Its import takes as long as reading half a million rows.
    import clevercsv

    found = clevercsv.Detector().detect(sample, delimiters=signs)
    # A single column has no delimiter, and any comma in it belongs to its cell.
    delimiter = given or (found and found.delimiter) or "\t"
    quote = "'" if found and found.quotechar == "'" != delimiter else '"'
    escape = "\\" if found and found.escapechar == "\\" != delimiter else None
    # An apostrophe or a backslash is text, unless the table makes more sense otherwise.
    standard, other = (_widths(sample, delimiter, *own) for own in (('"', None), (quote, escape)))
    is_quoted = other == standard < math.inf and lines[0].startswith(quote) if lines else False
    is_better = other < standard or (is_quoted and not escape)
    return (delimiter, quote, escape) if is_better else (delimiter, '"', None)


def _is_plain(sample: str, sign: str) -> bool:
    """Whether the detector has nothing to choose: even columns, and no other quotes or escapes."""
    is_even = _widths(sample, sign, '"', None) == 1 and sample.partition("\n")[0].count(sign) > 1
    return is_even and sign != " " and not {"'", "\\"} & set(sample)


def _widths(sample: str, delimiter: str, quote: str, escape: str | None) -> float:
    """How many different widths its rows have, or infinity if it is not in this dialect."""
    dialect: dict[str, Any] = {"delimiter": delimiter, "quotechar": quote, "escapechar": escape}
    try:
        return len(set(map(len, csv.reader(sample.split("\n"), strict=True, **dialect))))
    except csv.Error:
        return math.inf


def _possible_delimiters(lines: list[str]) -> list[str]:
    """The detector knows nothing of decimal commas, or of a single column of several words."""
    unquoted = [re.sub('"[^"]*"', '""', line) for line in lines]
    signs = [sign for sign in ";\t|" if any(sign in line for line in unquoted)]
    # Commas that only ever stand within numbers are decimal marks, unless nothing else is there.
    has_other_commas = any("," in DECIMAL_COMMA.sub("", line) for line in unquoted)
    signs += [","] * bool(has_other_commas or DECIMAL_COMMA.fullmatch(lines[0]))
    # The header has the delimiter too, unlike a sign within a list of tags.
    throughout = [sign for sign in signs or " " if all(sign in line for line in unquoted)]
    return throughout or signs or ["\t"]
