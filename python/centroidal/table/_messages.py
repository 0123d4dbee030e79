"""Errors and notes about a table, and the phrases that they share."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, SupportsInt

import numpy as np
from numpy.typing import NDArray

from centroidal._common.brief import brief

_SPELT_OUT = 2
_NAMED_ROWS = 20


class TableError(ValueError):
    """A table cannot be read or clustered as asked. The message names options in backticks."""


class Note(NamedTuple):
    """What the user should know of a guess, or of something that was skipped."""

    text: str
    topic: str | None = None
    """Shared by the notes that say the same of different columns."""
    column: str = ""


def listed(notes: Iterable[Note]) -> list[str]:
    """Each note once. A topic that concerns many columns is spelt out for the first few."""
    topics: dict[str, dict[str, str]] = {}
    for text, topic, column in notes:
        topics.setdefault(topic or text, {}).setdefault(column, text)
    lines = []
    for by_column in topics.values():
        lines += list(by_column.values())[:_SPELT_OUT]
        if others := list(by_column)[_SPELT_OUT:]:
            lines[-1] += f" Likewise in {quoted(others)}."
    return lines


def no_cluster(numbers: NDArray[np.integer], flaw: str) -> list[Note]:
    """For the rows with these numbers, if there are any."""
    text = f"No cluster for {counted(len(numbers), 'row')} {flaw}: {listed_rows(numbers)}."
    return [Note(text)] if len(numbers) else []


def ignore_progress(_step: str, _share: float) -> None:
    pass


def quoted(names: Sequence[str], most: int = 12) -> str:
    """Some names or values, for a message."""
    shown = list(map(brief, names[:most]))
    return ", ".join(shown) + (f" and {len(names) - most} more" if len(names) > most else "")


def choices(asked: str, names: Sequence[str]) -> str:
    """Names to offer in place of an unknown one. The likeliest come first, as few are shown."""
    alike = difflib.get_close_matches(asked, names)
    return quoted([*alike, *(name for name in names if name not in alike)])


def rounded(amount: float) -> str:
    """A computed amount for a sentence: with six digits, or with all of its whole part."""
    return f"{amount:,.0f}" if 1e5 <= abs(amount) < 1e15 else f"{amount:,.6g}"


def listed_rows(numbers: NDArray[np.integer], remark: Callable[[int], str] = lambda _: "") -> str:
    """Some rows' numbers for a message, each with any remark on the one at its position."""
    named = [f"{number}{remark(at)}" for at, number in enumerate(numbers[:_NAMED_ROWS])]
    more = f" and {len(numbers) - len(named):,} more" * (len(numbers) > len(named))
    return f"row{'s' * (len(numbers) > 1)} {', '.join(named)}{more}"


def counted(count: SupportsInt, noun: str) -> str:
    return f"{int(count):,} {noun}{'s' * (int(count) != 1)}"
