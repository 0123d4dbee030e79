"""The three kinds of table: columns, places and vectors. `read` chooses one, once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from centroidal._common.metrics import record_of
from centroidal._input.arrays import Floats
from centroidal._input.places import unwrapped, western_edge
from centroidal.table._columns import weights
from centroidal.table._columns.amounts import Amounts
from centroidal.table._columns.choice import Choice, Column
from centroidal.table._messages import Note, TableError
from centroidal.table._read.sheet import Reading, Sheet
from centroidal.table._segment import preparation
from centroidal.table._segment.fitting import Segmentation, segment
from centroidal.table._segment.preparation import Preparation
from centroidal.table._segment.profile import Profile
from centroidal.table._segment.request import Request
from centroidal.table._segment.resampling import MANY_CLUSTERS
from centroidal.table._segment.rules import Rule, rules
from centroidal.table._segment.search import Search
from centroidal.table._steps import places, vectors
from centroidal.table._steps.columns import Columns, Read
from centroidal.table._steps.places import Places
from centroidal.table._steps.step import Mask, Rows, Step
from centroidal.table._steps.vectors import Vectors


@dataclass(frozen=True)
class Table:
    """A table of columns. The other kinds override what they do otherwise."""

    kind: ClassVar = "columns"
    swept_rows: ClassVar = 50_000
    """k is chosen on at most this many."""
    scored_rows: ClassVar = 20_000
    """A report's silhouettes are taken among this many."""
    longitude: ClassVar[int | None] = None
    """The position of a column that goes round the globe."""

    reader: Columns | Vectors
    steps: list[Step]
    """Those that come before a row is described."""
    sheet: Sheet
    rows: Rows
    notes: list[Note]
    request: Request

    def segment(self) -> Segmentation:
        rows, columns, reader = self.rows, self.reader.columns, self.reader
        is_live = (
            rows.have_values() if rows.weights is None else rows.have_values() & (rows.weights > 0)
        )
        if not is_live.any():
            raise TableError("the `weight` is 0 in every usable row; name another column")
        names, given = [column.name for column in columns], self.request.column_weights
        request = self.request._replace(
            column_weights=weights.of_columns(self.sheet, names, reader.ignored, given)
        )
        prepared = preparation.as_they_are(columns, rows, request)
        if request.scale == "auto":
            prepared, request = self._automatic(is_live, request)
        search = Search(self.sheet.name, request, self.swept_rows)
        return segment(prepared, preparation.are_categorical(columns), is_live, search)

    def rules(
        self, found: Segmentation, profiles: list[Profile]
    ) -> tuple[list[Rule] | None, list[Note]]:
        if not (1 < len(profiles) <= MANY_CLUSTERS and self.reader.columns):
            return None, []
        columns, matrix, notes = self._for_rules()
        return rules(columns, matrix, found.prepared.used, found.labels, profiles), notes

    def _for_rules(self) -> tuple[Sequence[Column], Floats, list[Note]]:
        """The columns and values in which rules are worded."""
        return self.reader.columns, self.rows.matrix, []

    def _automatic(self, is_live: Mask, request: Request) -> tuple[Preparation, Request]:
        """What `scale="auto"` does."""
        return preparation.of_columns(self.reader.columns, self.rows, is_live, request), request


class PlaceTable(Table):
    kind: ClassVar = "places"
    longitude: ClassVar = 1

    def _for_rules(self) -> tuple[Sequence[Column], Floats, list[Note]]:
        """Longitudes run on beyond 180, so that a threshold can bound a cluster there."""
        latitudes, longitudes = self.rows.matrix.T
        if not (longitudes < (edge := round(western_edge(longitudes)))).any():
            return super()._for_rules()
        text = (
            "The places lie across 180°, so the rules count longitudes eastwards: add 360 to one "
            f"below {edge}. For example, 181 °E is -179."
        )
        latitude, longitude = self.reader.columns
        columns = [latitude, Amounts(longitude.name, "°E")]
        return columns, np.column_stack([latitudes, unwrapped(longitudes, edge)]), [Note(text)]

    def _automatic(self, is_live: Mask, request: Request) -> tuple[Preparation, Request]:
        prepared = preparation.of_places(self.reader.columns, self.rows, is_live, request)
        return prepared, request._replace(scale=None)


class VectorTable(Table):
    kind: ClassVar = "vectors"
    swept_rows: ClassVar = 10_000
    scored_rows: ClassVar = 5000

    def _automatic(self, is_live: Mask, request: Request) -> tuple[Preparation, Request]:
        return preparation.as_they_are([], self.rows, request), request._replace(scale=None)


def read(sheet: Sheet, choice: Choice, reading: Reading, request: Request) -> Table:
    """A column of vectors is used alone, unless others are named."""
    if (key := vectors.chosen_key(sheet, choice)) is not None:
        if request.method == "mixed" or record_of(request.metric).of_places:
            option = "`method` 'mixed'" if request.method == "mixed" else "`metric` haversine"
            raise TableError(
                f"the {option} takes no vectors; leave it out, or name other `columns`"
            )
        is_scaled = request.scale not in ("auto", None)
        of_vectors, found = Vectors.fit(sheet, key, choice, reading, is_scaled, request.progress)
        return VectorTable(of_vectors, [], *found, request)
    reader, found = Columns.fit(sheet, choice, reading, request.numbers_only, request.progress)
    has_places, notes = record_of(request.metric).of_places, list[Note]()
    if request.metric is None:
        has_places, notes = places.are_places(reader, found.rows, request.against_places)
    if has_places:
        return _of_places(reader, found, request._replace(metric="haversine"))
    return Table(reader, [], found.sheet, found.rows, found.notes + notes, request)


def _of_places(reader: Columns, found: Read, request: Request) -> PlaceTable:
    step, chosen, notes = Places.fit(reader, found.rows)
    rows, told = step.transform(found.rows.holding(found.rows.matrix.take(chosen, 1)))
    reader = reader.only(chosen, "the haversine takes only latitude and longitude")
    return PlaceTable(reader, [step], found.sheet, rows, found.notes + notes + told, request)
