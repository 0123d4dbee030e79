"""A table from any source, which can be read through as often as needed."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, NamedTuple, SupportsInt

import polars as pl

from centroidal._progress import Watcher

ROW = "row"
"""The column of a batch that numbers its rows from 1, as a spreadsheet shows the file."""


class TableError(ValueError):
    """A table cannot be read or clustered as asked. An option is named in `backticks`."""


class Reading(NamedTuple):
    """What settles a file that cannot be read unaided."""

    sheet: str | int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None
    last_row: int | None = None
    fitted_names: Sequence[str] = ()
    """The columns that a model needs, which show where the header is."""
    fitted_encoding: str | None = None
    """That of the model's table, which is likely again if this one is not Unicode."""


def ignore_progress(_step: str, _share: float) -> None:
    pass


@dataclass
class Sheet:
    name: str
    header: dict[str, str]
    """For each column's key in a batch, its title as typed."""
    names: dict[str, str]
    """For each key, a name that no other column has."""
    batches: Callable[[Watcher], Iterator[pl.DataFrame]] = field(init=False)
    """The rows, without titles and footers. Text is as typed."""
    notes: dict[str, None] = field(default_factory=dict)
    """What the user should know of how it was read, each once."""
    plain: set[str] = field(default_factory=set)
    """The columns that were found to hold nothing but bare numbers and gaps."""
    fractions: dict[str, set[str]] = field(default_factory=dict)
    """For a column of text, those texts that the source held as numbers with a fraction."""
    index: set[str] = field(default_factory=set)
    """The columns that were a frame's index."""
    encoding: str | None = None
    delimiter: str | None = None
    needs_mark: bool = False
    """Whether its users' tools need a byte-order mark to take text for UTF-8."""
    path: str | None = None
    cells: Sequence[Sequence[Any]] | None = None
    """A workbook's own values, by row and column."""

    def note(self, text: str) -> None:
        self.notes[text] = None

    def key_of(self, name: str) -> str | None:
        """The column of this name, or else the only one that differs in case or spacing."""
        for form in (str, folded):
            found = [key for key, own in self.names.items() if form(own) == form(name)]
            if len(found) == 1:
                return found[0]
        return None


def text_column(column: pl.Series) -> pl.Series:
    """Polars has no text of its own for lists, bytes or durations."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    return column.cast(pl.String)


def fractions_among(cells: Iterable[object]) -> set[str]:
    return {str(cell) for cell in cells if isinstance(cell, float | Decimal) and cell % 1}


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def unique_names(titles: dict[str, str]) -> dict[str, str]:
    names: dict[str, str] = {}
    taken = {title.strip() for title in titles.values()}
    used = set()
    for key, title in titles.items():
        name = stem = unicodedata.normalize("NFC", title.strip())
        copy = 1
        while name in used or (copy > 1 and name in taken):
            copy += 1
            name = f"{stem} ({copy})".lstrip()
        used.add(name)
        names[key] = name
    return names


def quoted(names: Sequence[str], most: int = 12) -> str:
    """Some names or values, for a message."""
    shown = [repr(name if len(name) <= 60 else f"{name[:57]}...") for name in names[:most]]
    return ", ".join(shown) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(count: SupportsInt, noun: str) -> str:
    return f"{int(count):,} {noun}{'s' * (int(count) != 1)}"
