"""Finding a table's latitude and longitude, and the step that checks them."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from centroidal._input.places import DEGREES, are_a_pair, coordinate_of
from centroidal.table._messages import Note, TableError, quoted
from centroidal.table._sql import Query, refusal
from centroidal.table._steps.columns import Columns
from centroidal.table._steps.step import Rows

# A table may count its longitudes from 0 to 360.
_LOWEST, _HIGHEST = np.negative(DEGREES), (DEGREES[0], 360)
_RANGES = "a latitude lies from -90 to 90", "a longitude lies from -180 to 180, or from 0 to 360"


@dataclass(frozen=True)
class Places:
    kind: ClassVar = "places"

    names: list[str]
    """Those of the latitude and the longitude."""

    @classmethod
    def fit(cls, reader: Columns, rows: Rows) -> tuple["Places", list[int], list[Note]]:
        """Also the positions of its two columns."""
        if (chosen := _named(reader)) is None:
            _check_unnamed(reader)
            chosen = [1, 0] if (np.abs(rows.matrix[:, 0]) > DEGREES[0]).any() else [0, 1]
        latitude, longitude = names = [reader.columns[at].name for at in chosen]
        roles = f"with {latitude!r} as latitude and {longitude!r} as longitude"
        return cls(names), chosen, [Note(f"Distances are along the globe, {roles}.")]

    def transform(self, rows: Rows) -> tuple[Rows, list[Note]]:
        """A row that lacks either coordinate has neither."""
        if (np.abs(rows.matrix) <= DEGREES).all():
            return rows, []
        if flaw := _out_of_range(self.names, rows):
            raise TableError(f"{flaw}; see whether the two columns are swapped, or not in degrees")
        matrix, notes = rows.matrix.copy(), []
        if (is_west := matrix[:, 1] > DEGREES[1]).any():
            matrix[is_west, 1] -= 360
            which = f"Longitudes above 180 in column {self.names[1]!r}"
            notes.append(Note(f"{which} are described as negative ones: 190 is -170."))
        matrix[np.isnan(matrix).any(axis=1)] = np.nan
        return rows.holding(matrix), notes

    def to_sql(self, query: Query) -> Query:
        raise refusal("the haversine distance")


def are_places(reader: Columns, rows: Rows, obstacle: str | None) -> tuple[bool, list[Note]]:
    """Whether to take the haversine unasked. If only the names speak for it, a note says why not.

    `obstacle` names an option that rules it out.
    """
    named = _named(reader)
    if named is None or not are_a_pair(*(names := [reader.columns[at].name for at in named])):
        return False, []
    if flaw := _out_of_range(names, rows.holding(rows.matrix[:, named])):
        reason = f"{flaw}. Correct the table to get distances along the globe."
    elif others := [column.name for column in reader.columns if column.name not in names]:
        reason = (
            f"the table also has {quoted(others, 5)}. To cluster by place alone, pass the "
            "`metric` haversine."
        )
    elif obstacle:
        reason = f"{obstacle} is given. Leave it out to get distances along the globe."
    else:
        return True, []
    text = f"{names[0]!r} and {names[1]!r} are compared as plain numbers, because {reason}"
    return False, [Note(text)]


def _out_of_range(names: list[str], rows: Rows) -> str | None:
    if not len(beyond := np.argwhere((rows.matrix < _LOWEST) | (rows.matrix > _HIGHEST))):
        return None
    row, at = beyond[0]
    return (
        f"column {names[at]!r} holds {rows.matrix[row, at]:,.10g} in row {rows.numbers[row]}, but "
        f"{_RANGES[at]}"
    )


def _check_unnamed(reader: Columns) -> None:
    """Without their names, latitude and longitude must be the only columns."""
    need = "the `metric` haversine needs a latitude and a longitude"
    used = [column.name for column in reader.columns]
    kinds = set(map(coordinate_of, used))
    lost = [name for name in reader.ignored if coordinate_of(name) not in {None, *kinds}]
    if len(lost) == 1:
        raise TableError(
            f"{need}, but column {quoted(lost)} is left out ({reader.ignored[lost[0]]}); name two "
            "columns of degrees that vary as `columns`, or leave out the `metric`"
        )
    if len(used) != 2:
        raise TableError(
            f"{need}, but the usable columns are {quoted(used) or 'vectors'}; name those two as "
            "`columns`"
        )


def _named(reader: Columns) -> list[int] | None:
    kinds = [None if own.labels else coordinate_of(own.name) for own in reader.columns]
    if kinds.count("latitude") == kinds.count("longitude") == 1:
        return [kinds.index("latitude"), kinds.index("longitude")]
    return None
