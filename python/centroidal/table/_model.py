"""A fitted estimator together with how a table's columns are read for it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from centroidal._base.clusterer import BaseClusterer
from centroidal._common.atomic import Target
from centroidal._common.progress import Watcher
from centroidal._persist import archive
from centroidal._persist.pickles import VERSION, PublicPickle, alias
from centroidal.table._columns import vectors
from centroidal.table._columns.points import Points
from centroidal.table._columns.schema import Column, Schema, read_as_fitted
from centroidal.table._read.sources import open_table
from centroidal.table._segment import methods, summary
from centroidal.table._segment.profile import Profile, Trait
from centroidal.table._sheet import Reading, Sheet, TableError, codes_of, ignore_progress
from centroidal.table._write.output import LabelledTable

_SAVED = ("estimator", "numbering", "profiles", "_schema")


class TableModel(PublicPickle):
    """Labels further tables as the fitted one was. ``centroidal.load`` gives one.

    Attributes
    ----------
    profiles : list
        For each cluster, the largest first: its ``size``, and ``traits`` for each column.
        Vectors have no traits.
    estimator : an estimator of this library
        It was fitted to the used columns, with categories as codes.
    numbering : array
        The table's number for each of the estimator's clusters. The two are the same, except in
        some models that version 0.1 saved.
    """

    def __init__(
        self,
        estimator: BaseClusterer,
        schema: Schema,
        numbering: NDArray[np.int32],
        profiles: list[Profile],
    ) -> None:
        self.estimator, self.numbering, self.profiles = estimator, numbering, profiles
        self._schema = schema

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return len(self.profiles)

    @property
    def sizes(self) -> list[int]:
        """The fitted rows in each cluster."""
        return [profile.size for profile in self.profiles]

    @property
    def columns(self) -> dict[str, Any]:
        """The ``numeric`` and ``categorical`` columns, and the ``ignored`` ones with why.

        If a column of vectors was clustered, ``vectors`` is its name.
        """
        return self._schema.roles

    def predict(self, table: Any, **reading: Any) -> NDArray[np.int32]:
        """Each row's cluster, -1 for a total or no value. The options are those of `label`."""
        return self.label(table, **reading).labels

    def label(
        self,
        table: Any,
        *,
        sheet: str | int | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        decimal: Literal[".", ","] | None = None,
        header_row: int | None = None,
        last_row: int | None = None,
        missing: Iterable[float] | None = None,
        keep_totals: bool = False,
        progress: Watcher = ignore_progress,
    ) -> LabelledTable:
        """A table with its rows' clusters. Columns are found by name; others are carried along.

        The parameters are those of ``cluster_table``.
        """
        fitted = [column.name for column in self._schema.columns], self._schema.encoding
        options = sheet, encoding, delimiter, decimal, header_row, last_row, codes_of(missing)
        name = self._schema.vectors
        reading = Reading(*options, keep_totals, *fitted, fitted_vectors=name is not None)
        source = open_table(table, reading)
        points = (
            Points(read_as_fitted(self._schema, source, reading, progress))
            if name is None
            else self._vectors(source, name, progress)
        )
        labels = np.append(self.numbering, np.int32(-1))[methods.predict(self.estimator, points)]
        return LabelledTable(source, labels)

    def _vectors(self, sheet: Sheet, name: str, progress: Watcher) -> Points:
        key = vectors.fitted_key(sheet, name)
        points = vectors.read(sheet, key, methods.needs_direction(self.estimator), progress)
        (rows, length), fitted = points.matrix.shape, self.estimator.n_features_in_
        if rows and length != fitted:
            raise TableError(
                f"the vectors of {sheet.name} have the length {length}, but the model was fitted "
                f"to {fitted}; pass vectors that were made in the same way"
            )
        return points

    def save(self, path: Target) -> None:
        """Write the model to one file, whole or not at all. The table's cells are not in it."""
        archive.write(path, self._document() | {"estimator": self.estimator._document()})

    def _document(self) -> dict[str, Any]:
        columns = [column._asdict() for column in self._schema.columns]
        profiles = [
            {"size": profile.size, "traits": [trait._asdict() for trait in profile.traits]}
            for profile in self.profiles
        ]
        document = {"kind": "table", **self._schema._asdict(), "columns": columns}
        if document["vectors"] is None:
            del document["vectors"]
        return document | {"numbering": self.numbering, "profiles": profiles}

    @staticmethod
    def _from_document(document: dict[str, Any], estimator: BaseClusterer) -> TableModel:
        columns = [Column(**column) for column in document["columns"]]
        schema = Schema(columns, document["ignored"], document["encoding"], document.get("vectors"))
        profiles = [
            Profile(cluster, profile["size"], [Trait(**trait) for trait in profile["traits"]])
            for cluster, profile in enumerate(document["profiles"])
        ]
        return TableModel(estimator, schema, document["numbering"], profiles)

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name not in _SAVED}
        rest = {"version": VERSION, "estimator": self.estimator, "attributes": attributes}
        return self._document() | rest

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 0.1 pickled the attributes as they were.
        if "version" in state:
            state = vars(self._from_document(state, state["estimator"])) | state["attributes"]
        vars(self).update(state)

    def __repr__(self) -> str:
        return summary.paragraphs(
            summary.of_columns(self.columns), *summary.of_profiles(self.profiles)
        )


alias("centroidal.table._schema", Column=Column, Schema=Schema)
alias("centroidal.table._profile", Profile=Profile, Trait=Trait)
