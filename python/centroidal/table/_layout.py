"""Finding the table in a grid of text, which may have titles above it and remarks below."""

import numpy as np

from centroidal.table._body import Blocks, Body
from centroidal.table._head import Head, Header
from centroidal.table._sheet import Reading, Sheet, TableError, counted, unique_names

HEAD_ROWS = 150
"""The rows from which the layout is judged."""


def sheet_of(name: str, rows: list[list[str]], blocks: Blocks, reading: Reading) -> Sheet:
    """`rows` are the first of the grid."""
    if not any(cell.strip() for row in rows for cell in row):
        raise TableError(f"{name} is empty; pass a table with a header and some rows")
    head = Head(rows)
    found = _header(head, reading)
    first = found.first_data
    header = {str(column): title for column, title in enumerate(head.titles(found))}
    # A column with neither title nor values must not take the empty name from one with values.
    order = sorted(header, key=lambda key: not head.is_filled[first:, int(key)].any())
    names = unique_names({key: header[key] for key in order})
    sheet = Sheet(name, header, {key: names[key] for key in header})

    remedy = "If wrongly, name the `header_row`."
    if not found.rows and reading.header_row is None:
        sheet.note(f"No header was found, so columns are numbered. {remedy}")
    if skipped := np.count_nonzero(head.fills[: min(found.rows, default=first)]):
        sheet.note(f"Left out above the table: {counted(skipped, 'line')}. {remedy}")
    if found.rows and head.gives_units(first):
        first += 1
        sheet.note(f"Row {first} was left out, as it holds units or more titles. {remedy}")
    is_numeric, has_header = head.is_numeric.tolist(), bool(found.rows)
    sheet.batches = Body(
        sheet, blocks, len(header), first + 1, reading.last_row, is_numeric, has_header
    ).batches
    return sheet


def _header(head: Head, reading: Reading) -> Header:
    if (number := reading.header_row) is None:
        return head.header(reading.fitted_names)
    if number == 0:
        return Header([], 0)
    if not 1 <= number <= len(head.rows) or not head.fills[number - 1]:
        raise TableError(
            f"`header_row` is {number}; pass 0 for none, or a row up to {len(head.rows)} "
            "that is not empty"
        )
    return Header([number - 1], number)
