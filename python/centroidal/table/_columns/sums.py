"""Rows that total others, anywhere in a table.

A total adds up the rows between it and the next total or the table's edge, above it or below. That
must hold beyond chance, and a label such as "Total" counts towards it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats

Rows: TypeAlias = NDArray[np.bool_]

MEAN = "averages?|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|平均值?"
_TOTAL = (
    r"(?:grand |sub ?-?|sous-)?tota+l(?:e|es|s|t)?|(?:ins)?gesamt\w*|(?:zwischen)?summe"
    r"|totale? g[eé]n[eé]rale?"
    r"|razem|ogółem|celkem|összesen|toplam|yhteensä|итого|всего|[合总小總総][计計]|[합소총]계"
    rf"|overall|{MEAN}"
)
NAME = rf"^\W*(?:{_TOTAL})\W*$"
"""A label, in lower case, that is no other row's name."""
WORD = rf"\b(?:{_TOTAL})\b|[合总小總総][计計]|[합소총]계"
"""One that has such a word in it."""
MENTION = (
    rf"{WORD}|\b(?:sum+a?|somme|ergebnis)\b|^all\b"
    r"|^\W*(?:min|max|minimum|maximum|count|n|std|sd|world|ensemble|全国)\W*$"
)
"""One that may be: Total Wine is a shop, and Max a person."""

# Evidence is in bits. A row needs the first amount, and unlabelled ones together the second.
_ROW_BITS, _TABLE_BITS = 6, 18
# Unlabelled totals must cover this many rows, and half of the table or this many.
_LEAST_COVERED = 6, 50
# A run may begin this many rows late, after totals of totals.
_SKIPPED = 2
_SAMPLE, _CHUNK = 1000, 1 << 15


class _Link(NamedTuple):
    row: int
    skipped: int
    bits: float


class _Columns(NamedTuple):
    values: list[Floats]
    steps: Floats
    """The precision to which each column is written."""
    has_one_sign: Rows

    def reversed(self) -> "_Columns":
        return self._replace(values=[column[::-1] for column in self.values])

    def block(self, rows: slice | NDArray[np.intp]) -> Floats:
        return np.nan_to_num(np.column_stack([column[rows] for column in self.values]), copy=False)

    def evidence(self, rows: Floats, sums: Floats, terms: NDArray[np.intp]) -> Floats:
        """How unlikely it is that each row would match these sums in as many columns by chance."""
        sizes, errors = np.abs(rows), np.abs(rows - sums)
        rounding = np.minimum(self.steps * np.sqrt(terms), 2e-3 * sizes) + 1e-6 * sizes
        adds_up = (errors <= rounding) & (terms >= 2) & (sizes > 0)
        odds = np.where(adds_up, sizes / (2 * errors + self.steps + 1e-6 * sizes + 1e-300), 1)
        # A sum of one sign soon outgrows any single row. Any other has a new chance with each term.
        length = np.log2(np.maximum(terms, 1)) * np.where(self.has_one_sign, 1, -1) * adds_up
        matched = np.maximum(adds_up.sum(axis=1), 1)
        choices = matched * np.log2(rows.shape[1] / matched) * 1.5
        return np.asarray(np.log2(odds).sum(axis=1) + length.sum(axis=1) / matched - choices)


def find_totals(amounts: list[Floats], mentions: Rows, names: Rows) -> Rows:
    """`mentions` and `names` are the rows with a label that matches the pattern of that name."""
    is_total = np.zeros(len(mentions), bool)
    if not amounts:
        return is_total
    amounts, steps = _independent(amounts)
    least, largest = (np.array([end.reduce(own) for own in amounts]) for end in (np.fmin, np.fmax))
    down = _Columns(amounts, steps, ~(np.sign(least) * largest < 0))
    ways = (down, slice(None)), (down.reversed(), slice(None, None, -1))
    for columns, way in ways if mentions.any() else ():
        is_total[way] |= _labelled(columns, mentions[way], names[way])
    # Each pass may uncover the totals of the next level.
    known, ceilings = -1, np.nan_to_num(np.maximum(-least, largest))
    while known < is_total.sum():
        known = is_total.sum()
        for columns, way in ways:
            is_total[way][_unlabelled(columns, is_total[way], ceilings)] = True
    return is_total


def _independent(amounts: list[Floats]) -> tuple[list[Floats], Floats]:
    """Columns, each with the largest power of ten of which its values are multiples, or 0.

    Of proportional ones, such as a quantity and its price, only the coarsest is evidence.
    """
    sample = np.nan_to_num([own[:: len(own) // 200 + 1] for own in amounts])
    powers = 10.0 ** np.arange(-6, 7)[:, None]
    multiples = sample / powers[..., None]
    is_whole = (np.abs(multiples - multiples.round()) <= 1e-12 * np.abs(multiples)).all(axis=2)
    steps, sizes = (powers * is_whole).max(axis=0), np.abs(sample).sum(axis=1) + 1e-300
    shares, kept = sample / sizes[:, None], list[int]()
    for at in np.argsort(-steps / sizes, kind="stable"):
        if not (np.abs(shares[kept] - shares[at]).sum(axis=1) < 0.005).any():
            kept.append(at)
    return [amounts[at] for at in kept], steps[kept]


def _labelled(columns: _Columns, mentions: Rows, names: Rows) -> Rows:
    """Adjacent labelled rows, such as a total and a mean, stand or fall with the first of them."""
    is_first = mentions & ~np.append(False, mentions[:-1])
    firsts, groups = np.flatnonzero(is_first), np.maximum(np.cumsum(is_first) - 1, 0)
    ends_table = (np.arange(len(firsts)) == groups[-1]) & mentions[-1]

    def over_runs(term: Callable[[Floats], NDArray[Any]]) -> NDArray[Any]:
        terms = (np.where(mentions | np.isnan(own), 0, term(own)) for own in columns.values)
        starts = np.insert(firsts[:-1], 0, 0)
        return np.column_stack([np.add.reduceat(own[: firsts[-1] + 1], starts) for own in terms])

    with np.errstate(all="ignore"):
        rows, sums, terms = columns.block(firsts), over_runs(np.array), over_runs(lambda x: x != 0)
        counts = over_runs(np.ones_like)
        ratios, from_mean = rows / sums, np.abs(rows - sums / counts) - columns.steps
        spreads = np.sqrt(np.abs(over_runs(np.square) / counts - (sums / counts) ** 2))
    is_filled = (rows != 0) & (terms > 0)

    def mostly(holds: Rows) -> Rows:
        return np.asarray((holds & is_filled).sum(axis=1) > is_filled.sum(axis=1) / 2)

    # A grand total may include rows that are not shown.
    most = np.inf if len(firsts) == 1 and mentions[-1] else 1.1
    is_total = (columns.evidence(rows, sums, terms) >= _ROW_BITS) | mostly(
        (ratios >= 0.95) & (ratios <= most)
    )
    if mentions[-1]:
        # A total of rates is a weighted mean, which only shows if several lie near the plain one.
        is_total |= mostly(from_mean <= spreads * (0.5 if len(firsts) > 2 else 0.01))
    # A word such as "total loss" may be a category, so all rows that have one are judged together.
    is_total &= is_total.sum() > is_filled.any(axis=1).sum() / 2
    is_total |= ends_table & (np.bincount(groups, names) > 0)
    return np.asarray(mentions & is_total[groups])


def _unlabelled(columns: _Columns, is_total: Rows, ceilings: Floats) -> list[int]:
    """A chain of totals from the first row on."""
    # Three rows can add up by chance, and hide a longer run.
    for least_run in (2, _LEAST_COVERED[0]):
        chain, twins, bits, start = list[int](), list[int](), 0.0, 0
        while start < len(is_total):
            link = _next_total(columns, is_total, ceilings, start, least_run)
            # The subtotal of a single row only repeats it, and is passed over with it.
            pair = columns.block(slice(start, start + 2))
            if len(pair) == 2 and np.array_equal(*pair) and (link is None or link.skipped == 2):
                twins.append(start + 1)
            if link is None:
                break
            chain.append(link.row)
            bits, start = bits + link.bits - _ROW_BITS, link.row + 1
        enough = max(_LEAST_COVERED[0] + len(chain), min(len(is_total) / 2, _LEAST_COVERED[1]))
        if not chain:
            break
        if bits + _ROW_BITS >= _TABLE_BITS and start >= enough:
            # Orders of one, two and three items add up too, but then the same rows recur.
            others = columns.block(np.setdiff1d(range(min(len(is_total), _SAMPLE)), chain))
            if not (columns.block(np.array(chain[:1])) == others).all(axis=1).any():
                return chain + twins * (len(chain) > 1)
    return []


def _next_total(
    columns: _Columns, is_total: Rows, ceilings: Floats, start: int, least_run: int
) -> _Link | None:
    """The first row that adds up those from about `start` on."""

    def block(first: int, size: int) -> Floats:
        return columns.block(slice(first, first + size)) * ~is_total[first : first + size, None]

    skipped = [block(start, count) for count in range(_SKIPPED + 1)]
    first, size = start, 32
    sums, terms = np.zeros((1, len(ceilings))), np.zeros((1, len(ceilings)), np.intp)
    # Once every sum is far beyond its column's largest value, no row can match it.
    while first < len(is_total) and (np.abs(sums[-1]) < 3 * ceilings).any():
        rows = block(first, size)
        sums = np.cumsum(np.vstack([sums[-1], rows]), axis=0)
        terms = np.cumsum(np.vstack([terms[-1], rows != 0]), axis=0)
        errors, slack, found = sums[:-1] - rows, 3e-3 * np.abs(rows), list[_Link]()
        for left_out in skipped:
            near = np.flatnonzero((np.abs(errors - left_out.sum(axis=0)) < slack).any(axis=1))
            near = near[first + near >= start + len(left_out) + least_run]
            own = sums[near] - left_out.sum(axis=0), terms[near] - (left_out != 0).sum(axis=0)
            bits = columns.evidence(rows[near], *own)
            for at in np.flatnonzero(bits >= _ROW_BITS)[:1]:
                found.append(_Link(first + int(near[at]), len(left_out), float(bits[at])))
        if found:
            return min(found)
        first, size = first + size, min(4 * size, _CHUNK)
    return None
