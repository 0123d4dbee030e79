"""Finding the table in a grid of text, which may have titles above it and remarks below."""

import numpy as np

from centroidal.table._messages import Note, TableError, counted, quoted
from centroidal.table._read.body import Blocks, Body
from centroidal.table._read.head import Head, Header
from centroidal.table._read.sheet import Reading, Sheet, unique_names

HEAD_ROWS = 150
"""The rows from which the layout is judged."""
# The most rows of units or further titles below a header.
_SUBTITLES = 2


def sheet_of(
    name: str, rows: list[list[str]], blocks: Blocks, reading: Reading
) -> tuple[Sheet, list[Note]]:
    """`rows` are the first of the grid."""
    if not any(cell.strip() for row in rows for cell in row):
        raise TableError(f"{name} is empty; pass a table with a header and some rows")
    head = Head(rows)
    if reading.header_row is None:
        head = _first_large_table(head)
    found = _header(head, reading)
    first, titles = found.first_data, head.titles(found)
    header = {str(column): title for column, title in enumerate(titles)}
    # A column with neither title nor values must not take the empty name from one with values.
    idle = set(map(str, np.flatnonzero(~head.is_filled[first:].any(axis=0))))
    names, notes = unique_names(header, last=idle), []

    remedy = "If that is wrong, name the `header_row`."
    if not found.rows and reading.header_row is None:
        notes.append("No header was found, so columns are numbered.")
    if above := [row for row in rows[: min(found.rows, default=first)] if "".join(row).strip()]:
        notes.append(
            f"Left out above the table: {counted(len(above), 'line')}, the last with "
            f"{quoted(list(filter(None, above[-1])), 3)}."
        )
    if len(found.rows) == 2:
        notes.append(f"Rows {first - 1} and {first} were joined into one header.")
    while found.rows and first < found.first_data + _SUBTITLES and head.gives_units(first):
        shown, first = quoted(list(filter(None, head.cells[first, head.is_numeric])), 3), first + 1
        notes.append(f"Row {first} was left out, as it holds units or titles: {shown}.")
    repeats = [titles, *(rows[row] for row in range(min(found.rows, default=first), first))]
    repeats = repeats if found.rows else []
    body = Body(name, header, names, blocks, first + 1, reading.last_row, head, repeats)
    return Sheet(name, header, names, body.batches), [Note(f"{note} {remedy}") for note in notes]


def _first_large_table(head: Head) -> Head:
    """Only the rows of the first table that is not much smaller than another, as a summary is."""
    follows_empty = np.append(False, head.fills[:-1] == 0)
    is_new = [
        head.heads_table(row, follows_empty) == "surely" and cells not in head.rows[:row]
        for row, cells in enumerate(head.rows)
    ]
    bounds = [0, *np.flatnonzero(is_new), len(head.rows)]
    sizes = np.add.reduceat(head.is_number.sum(axis=1), bounds[:-1])
    if np.count_nonzero(sizes) < 2:
        return head
    chosen = np.argmax(4 * sizes >= sizes.max())
    return Head([[]] * bounds[chosen] + head.rows[bounds[chosen] : bounds[chosen + 1]])


def _header(head: Head, reading: Reading) -> Header:
    if (number := reading.header_row) is None:
        return head.header(reading.fitted)
    if number == 0:
        return Header([], 0)
    if not 1 <= number <= len(head.rows) or not head.fills[number - 1]:
        raise TableError(
            f"`header_row` is {number}; pass 0 for none, or a row up to {len(head.rows)} "
            "that is not empty"
        )
    return Header([number - 1], number)
