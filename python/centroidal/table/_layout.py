"""Finding the table in a grid of text, which may have titles above it and remarks below."""

import numpy as np

from centroidal.table._body import Blocks, Body
from centroidal.table._head import Head
from centroidal.table._sheet import Sheet, TableError, counted, unique_names

HEAD_ROWS = 150
"""The rows from which the layout is judged."""


def sheet_of(name: str, rows: list[list[str]], blocks: Blocks, header_row: int | None) -> Sheet:
    """`rows` are the first of the grid. `header_row` counts from 1, and is 0 if there is none."""
    if not any(cell.strip() for row in rows for cell in row):
        raise TableError(f"{name} is empty; pass a table with a header and some rows")
    if header_row is not None and not 0 <= header_row <= len(rows):
        raise TableError(f"`header_row` is {header_row}; pass 0 for none, or 1 to {len(rows)}")
    head = Head(rows)
    at, first = (
        head.header()
        if header_row is None
        else (header_row - 1 if header_row else None, header_row)
    )
    header = {str(column): title for column, title in enumerate(head.titles(at, first))}
    # A column with neither title nor values must not take the empty name from one with values.
    order = sorted(header, key=lambda key: not head.is_filled[first:, int(key)].any())
    names = unique_names({key: header[key] for key in order})
    sheet = Sheet(
        name, header, {key: names[key] for key in header}, lambda progress: body.batches(progress)
    )

    sheet.has_header = at is not None
    if at is None and header_row is None:
        sheet.note(
            "No header was found, so columns are numbered. If wrongly, name the `header_row`."
        )
    if skipped := np.count_nonzero(head.fills[: first if at is None else at]):
        lines = counted(skipped, "line")
        sheet.note(f"Left out above the table: {lines}. If wrongly, name the `header_row`.")
    if at is not None and head.gives_units(first):
        first += 1
        sheet.note(f"Row {first} holds units or more titles, and was left out.")

    below = head.full_rows(first)[:-1]
    longest = [
        max((len(row[at]) for row in below if at < len(row)), default=0)
        for at in range(len(header))
    ]
    body = Body(sheet, blocks, len(header), first + 1, head.is_numeric.tolist(), longest)
    return sheet
