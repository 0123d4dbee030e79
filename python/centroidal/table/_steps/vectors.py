"""The first step of a model of vectors, which reads them without a copy where it can."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from centroidal._common.progress import Watcher
from centroidal._input.vectors import RaggedError, stacked
from centroidal.table._columns import weights
from centroidal.table._columns.amounts import Amounts, NotPlain
from centroidal.table._columns.cells import Cells, collect
from centroidal.table._columns.choice import Choice, Column
from centroidal.table._messages import Note, TableError, counted, no_cluster, quoted
from centroidal.table._read import npy
from centroidal.table._read.sheet import ARRAY_COLUMN, Reading, Sheet
from centroidal.table._read.sources import open_table
from centroidal.table._sql import Query, refusal
from centroidal.table._steps.columns import Read
from centroidal.table._steps.step import Rows

_BLOCK_VALUES = 1 << 20
_SAMPLED_ROWS = 1000
# Deviations that differ by this factor suggest columns in different units.
_UNEVEN = 100


@dataclass(frozen=True)
class Vectors:
    kind: ClassVar = "vectors"
    columns: ClassVar[list[Column]] = []
    needed: ClassVar[list[int]] = []
    titles: ClassVar[dict[str, str]] = {}

    name: str
    length: int
    ignored: dict[str, str]
    demands: dict[str, Amounts] = field(default_factory=dict)

    @classmethod
    def fit(
        cls,
        sheet: Sheet,
        key: str,
        choice: Choice,
        reading: Reading,
        is_scaled: bool,
        progress: Watcher,
    ) -> tuple["Vectors", Read]:
        ignored = {name: "beside the vectors" for own, name in sheet.names.items() if own != key}
        ignored |= {sheet.names[own]: why for own, why in choice.reserved.items()}
        cells = _demand_cells(sheet, choice.demands.values(), reading, progress)
        demands = weights.fit(cells, choice.demands)
        rows, notes = _read(cells, key, demands, progress)
        if not len(rows.matrix):
            raise TableError(f"{sheet.name} has no usable vector in column {sheet.names[key]!r}")
        step = cls(sheet.names[key], rows.matrix.shape[1], ignored, demands)
        return step, Read(sheet, rows, notes + _of_use(sheet, key, rows.matrix, is_scaled))

    @property
    def roles(self) -> dict[str, Any]:
        return {
            "numeric": [],
            "categorical": [],
            "ignored": dict(self.ignored),
            "vectors": self.name,
        }

    @property
    def needed_names(self) -> set[str]:
        return {self.name, *(column.name for column in self.demands.values())}

    def transform(self, table: Any, reading: Reading, progress: Watcher) -> Read:
        sheet, notes = open_table(table, reading._replace(fitted_vectors=True))
        sheet = _with_empty_lists(sheet, sheet.key_of(self.name), progress)
        key, others = _fitted_key(sheet, self.name), [own.name for own in self.demands.values()]
        cells = _demand_cells(sheet, [*filter(None, map(sheet.key_of, others))], reading, progress)
        rows, told = _read(cells, key, self.demands, progress)
        if len(rows.matrix) and (length := rows.matrix.shape[1]) != self.length:
            raise TableError(
                f"the vectors of {sheet.name} have the length {length}, but the model was fitted "
                f"to {self.length}; pass vectors that were made in the same way"
            )
        return Read(sheet, rows, notes + told)

    def plain_rows(self, table: object) -> Rows:
        raise NotPlain

    def for_labels(self, needed: list[int], takes_demands: bool) -> "Vectors":
        return replace(self, demands=self.demands if takes_demands else {})

    def to_sql(self, query: Query) -> Query:
        raise refusal("a model of vectors")


def chosen_key(sheet: Sheet, choice: Choice) -> str | None:
    """The column of vectors to cluster on, or None if ordinary columns are to be used."""
    if choice.categorical & sheet.lists.keys():
        return None
    named, excluded = choice.wanted | choice.categorical, choice.excluded
    asked = [key for key in sheet.names if key in named and key not in excluded]
    found = (
        [key for key in asked if key in sheet.lists]
        if asked
        else [key for key in sheet.vectors if key not in excluded]
    )
    names = quoted([sheet.names[key] for key in found])
    if len(found) > 1:
        raise TableError(f"{sheet.name} has vectors in {names}; name one of them as `columns`")
    if found and len(asked) > 1:
        raise TableError(
            f"column {names} holds vectors, which cannot be clustered together with other "
            "columns; name it alone as `columns`, or leave it out"
        )
    return found[0] if found else None


def _with_empty_lists(sheet: Sheet, key: str | None, progress: Watcher) -> Sheet:
    """A column in which every vector is missing has no type that shows it to be one of vectors."""
    if key is None or key in sheet.lists:
        return sheet
    cells = [cell for batch, _ in sheet.batches(progress) for cell in batch[key].to_list()]
    is_empty = all(cell in (None, []) for cell in cells)
    return replace(sheet, lists={key: npy.Rows(np.empty((len(cells), 0)))}) if is_empty else sheet


def _fitted_key(sheet: Sheet, name: str) -> str:
    """An array's rows have no name of their own, so they match any one column of vectors."""
    if (key := sheet.key_of(name)) is not None and key in sheet.lists:
        return key
    names = [sheet.names[key] for key in sheet.vectors]
    if len(names) == 1 and ARRAY_COLUMN in (name, *names):
        return next(iter(sheet.vectors))
    raise TableError(
        f"{sheet.name} lacks the column of vectors that the model needs, {name!r}. It has "
        + (f"vectors in {quoted(names)}; rename one" if names else "none; pass Parquet or .npy")
    )


def _demand_cells(
    sheet: Sheet, keys: Collection[str], reading: Reading, progress: Watcher
) -> Cells:
    if not keys:
        return Cells(sheet, {}, np.empty(0, np.uint32), None)
    return collect(sheet, (), {}, reading.decimal, progress, only=keys)[0]


def _read(
    cells: Cells, key: str, demands: dict[str, Amounts], progress: Watcher
) -> tuple[Rows, list[Note]]:
    """Leaves out missing vectors, and those that are not finite."""
    sheet = cells.sheet
    try:
        matrix, has_vector = stacked(sheet.lists[key], sheet.name)
    except RaggedError as error:
        raise TableError(
            f"column {sheet.names[key]!r} has {counted(error.length, 'number')} in row "
            f"{error.row + 1}, where the usual length is {error.usual}; correct that row, or "
            "`exclude` the column"
        ) from None
    if matrix.dtype == object:
        matrix = matrix.astype(np.float32)
    is_finite, numbers = _are_finite(matrix, progress), np.flatnonzero(has_vector) + 1
    found, notes = weights.read(cells, demands)
    notes += no_cluster(np.flatnonzero(~has_vector) + 1, "without a vector")
    notes += no_cluster(numbers[~is_finite], "with a missing or infinite number in the vector")
    has_vector[numbers - 1] = is_finite
    weight, load = (found[role][has_vector] if role in found else None for role in weights.ROLES)
    matrix = matrix if is_finite.all() else matrix[is_finite]
    return Rows(matrix, numbers[is_finite], weight, load, has_vector, is_complete=True), notes


def _of_use(sheet: Sheet, key: str, matrix: NDArray[Any], is_scaled: bool) -> list[Note]:
    manner = "with each position scaled, as asked" if is_scaled else "as they are, not standardised"
    text = f"The vectors of {counted(matrix.shape[1], 'number')} were clustered {manner}."
    if len(sheet.names) > 1:
        text += (
            f" Columns other than {sheet.names[key]!r} are only carried to the output; to cluster "
            "on those, name them as `columns`."
        )
    notes = [Note(text)]
    sample = matrix[:: len(matrix) // _SAMPLED_ROWS + 1].astype(np.float64)
    deviations = (sample / (np.abs(sample).max() or 1.0)).std(axis=0)
    deviations = deviations[deviations > 1e-12]
    if not is_scaled and len(deviations) and deviations.max() > _UNEVEN * np.median(deviations):
        text = (
            f"Some positions vary over {_UNEVEN} times as much as most, and so decide the "
            "clusters. If they are measurements in different units, pass the `scale` standard."
        )
        notes.append(Note(text))
    return notes


def _are_finite(matrix: NDArray[Any], progress: Watcher) -> NDArray[np.bool_]:
    """Blocks keep a mapped file out of memory."""
    is_finite, step = np.ones(len(matrix), bool), _BLOCK_VALUES // max(1, matrix.shape[1]) + 1
    for first in range(0, len(matrix) if matrix.dtype.kind == "f" else 0, step):
        progress("Reading", first / len(matrix))
        is_finite[first : first + step] = np.isfinite(matrix[first : first + step]).all(axis=1)
    return is_finite
