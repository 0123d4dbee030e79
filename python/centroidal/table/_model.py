"""A fitted estimator together with how a table's columns are read for it."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._base.clusterer import BaseClusterer
from centroidal._common.atomic import Target
from centroidal._common.errors import ModelFileError
from centroidal._common.progress import Watcher
from centroidal._persist import archive
from centroidal._persist.pickles import PublicPickle, alias
from centroidal.table._columns import places, vectors, weights
from centroidal.table._columns.plain_rows import PlainRows
from centroidal.table._columns.points import Points
from centroidal.table._columns.schema import Column, Schema, demand_keys, read_as_fitted
from centroidal.table._columns.weights import Demands
from centroidal.table._read.sources import open_table
from centroidal.table._segment import details, drift, methods, summary
from centroidal.table._segment.drift import Distribution
from centroidal.table._segment.profile import Profile, Trait
from centroidal.table._segment.rules import Condition, Rule
from centroidal.table._segment.scales import Scales
from centroidal.table._segment.unusual import Fences
from centroidal.table._sheet import Reading, Sheet, TableError, codes_of, ignore_progress
from centroidal.table._write import sql
from centroidal.table._write.output import Extras, LabelledTable

_SAVED = ("estimator", "numbering", "profiles", "stability", "rules")
_PRIVATE = ("_schema", "_scales", "_distributions", "_prepared")


class _Prepared(NamedTuple):
    plain_rows: PlainRows
    labeller: methods.Labeller
    numbering: NDArray[np.int32]
    """With a last entry for the label -1."""


class TableModel(PublicPickle):
    """A fitted model that labels new tables, reading their columns as it read the fitted one's.

    ``centroidal.load`` returns one for a file that ``centroidal fit --model`` or :meth:`save`
    wrote.

    Attributes
    ----------
    profiles : list
        One profile for each cluster, the largest first. It has the cluster's ``size``, and its
        ``traits``, which summarise each column. A model of vectors has no traits.
    stability : list of float, or None
        For each cluster, how closely fits to resampled rows reproduce it, from 0 to 1. It is None
        for a single cluster, for more than 60, and under limits on sizes or loads.
    rules : list, or None
        A short rule that describes each cluster, with its ``text``, ``precision``, ``recall`` and
        ``conditions``. It is None for vectors, for a single cluster and for more than 60.
    estimator : an estimator of this library
        The underlying estimator. It was fitted to the columns with a weight above 0, with
        categories as integer codes and skewed columns as logarithms.
    numbering : int32 array
        The table's label for each of the estimator's clusters. The two are the same, except in
        some models saved by version 0.1.
    """

    def __init__(
        self,
        estimator: BaseClusterer,
        schema: Schema,
        scales: Scales,
        numbering: NDArray[np.int32],
        profiles: list[Profile],
    ) -> None:
        self.estimator, self.numbering, self.profiles = estimator, numbering, profiles
        self.stability: list[float] | None = None
        self.rules: list[Rule] | None = None
        self._schema, self._scales, self._distributions = schema, scales, list[Distribution]()

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return len(self.profiles)

    @property
    def sizes(self) -> list[int]:
        """The number of fitted rows in each cluster."""
        return [profile.size for profile in self.profiles]

    @property
    def columns(self) -> dict[str, Any]:
        """The names of the ``numeric`` and ``categorical`` columns, and the ``ignored`` ones.

        ``ignored`` maps each name to the reason. If a column of vectors was clustered, ``vectors``
        is its name.
        """
        return self._schema.roles

    def predict(self, table: Any, **reading: Any) -> NDArray[np.int32]:
        """Return each row's cluster, or -1 for a total or a row with no usable value.

        The options are those of :meth:`label`. A list of dicts, or a table of one row, takes only
        microseconds if its numeric values are numbers and not text.
        """
        schema = self._schema
        is_plain = not (reading or schema.weight or schema.load) and schema.vectors is None
        matrix = self._prepared.plain_rows.matrix(table) if is_plain else None
        if matrix is None:
            return self.label(table, **reading).labels
        if self._has_places and not places.are_plain(matrix):
            return self.label(table).labels
        return self._labels(Points(matrix), Demands())

    @property
    def _has_places(self) -> bool:
        return methods.has_places(self.estimator)

    @functools.cached_property
    def _prepared(self) -> _Prepared:
        numbering = np.array([*self.numbering, -1], np.int32)
        return _Prepared(
            PlainRows(self._schema.columns), methods.labeller(self.estimator), numbering
        )

    def _labels(self, points: Points, demands: Demands) -> NDArray[np.int32]:
        _, labeller, numbering = self._prepared
        return numbering[labeller(self._scales.applied(points), demands)]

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
        """Label a table, and return it so that it can be written or checked for drift.

        Columns are found by name. Those that the model does not use are kept for the output. The
        parameters are those of :func:`cluster_table`.
        """
        fitted = [column.name for column in self._schema.columns], self._schema.encoding
        options = sheet, encoding, delimiter, decimal, header_row, last_row, codes_of(missing)
        name = self._schema.vectors
        reading = Reading(*options, keep_totals, *fitted, fitted_vectors=name is not None)
        source = open_table(table, reading)
        if name is None:
            matrix, demands = read_as_fitted(self._schema, source, reading, progress)
            points = (
                places.checked(source, self._schema, matrix) if self._has_places else Points(matrix)
            )
        else:
            points, keys = self._vectors(source, name, progress), demand_keys(self._schema, source)
            demands = weights.beside_vectors(source, *keys, reading, progress)
        if methods.has_limits(self.estimator):
            source.note(
                "Rows are labelled by the fitted borders; the limits are not enforced on them."
            )
        labels = self._labels(points, demands)
        return LabelledTable(source, labels, self._extras(points, labels))

    def _extras(
        self, points: Points, labels: NDArray[np.int32], is_unusual: NDArray[np.bool_] | None = None
    ) -> Extras:
        def of_rows() -> pl.DataFrame:
            scales, is_far = self._scales, is_unusual
            if is_far is None and scales.fences is not None:
                is_far = scales.fences.exclude(scales.logged(points.matrix), self._has_places)
            is_far = np.zeros(len(labels), bool) if is_far is None else is_far
            seen = scales.applied(points)
            return details.of_rows(self.estimator, self.numbering, seen, labels, is_far)

        then = self._schema.columns, self._distributions, self.sizes
        return Extras(
            of_rows,
            lambda: details.of_clusters(self.profiles, self.stability, self.rules),
            lambda: drift.compare(*then, points.matrix, labels),
        )

    def to_sql(
        self,
        table_name: str,
        dialect: sql.Dialect = "sqlite",
        *,
        schema: str | None = None,
        column: str | None = None,
    ) -> str:
        """Return a SELECT statement that adds the column ``cluster`` to a table in a database.

        Its labels are those of :meth:`predict`. A row without a usable value gets NULL.

        Parameters
        ----------
        table_name : str
            The table or view. The name is quoted, so pass its schema separately.
        dialect : {"sqlite", "duckdb", "postgresql"}, default "sqlite"
            The database that will run the statement.
        schema : str, optional
            The database schema that holds the table.
        column : str, optional
            The name of the new column. The default is ``cluster``, or ``cluster_2`` if the fitted
            table already had a column of that name.
        """
        model = sql.Model(self.estimator, self._schema, self._scales, self.numbering)
        return sql.select(model, dialect, table_name, schema, column)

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
        """Save the model for ``centroidal.load``. The table's rows are not saved."""
        document = self._document() | {"estimator": self.estimator._document()}
        archive.save(path, document, archive.TABLE_VERSION)

    def _document(self) -> dict[str, Any]:
        document = {"kind": "table", **as_dicts(self._schema), "numbering": self.numbering}
        if document["vectors"] is None:
            del document["vectors"]
        scales = as_dicts(self._scales)
        # Earlier releases can read a model without limits only if it lacks this field.
        if scales["medians"] is None:
            del scales["medians"]
        return document | {
            "profiles": [
                {"size": own.size, "traits": as_dicts(own.traits)} for own in self.profiles
            ],
            "scales": scales,
            "distributions": as_dicts(self._distributions),
            "stability": self.stability,
            "rules": as_dicts(self.rules),
        }

    @staticmethod
    def _from_document(document: dict[str, Any], estimator: BaseClusterer) -> TableModel:
        columns = [Column(**column) for column in document["columns"]]
        named = map(document.get, ("vectors", "weight", "load"))
        schema = Schema(columns, document["ignored"], document["encoding"], *named)
        profiles = [
            Profile(cluster, profile["size"], [Trait(**trait) for trait in profile["traits"]])
            for cluster, profile in enumerate(document["profiles"])
        ]
        model = TableModel(
            estimator, schema, Scales.plain(len(columns)), document["numbering"], profiles
        )
        # Format 1 has none of these.
        if scales := document.get("scales"):
            model._scales = Scales(
                **scales | {"fences": scales["fences"] and Fences(**scales["fences"])}
            )
            model._distributions = [Distribution(**own) for own in document["distributions"]]
            model.stability = document["stability"]
            model.rules = document["rules"] and [
                Rule(**rule | {"conditions": [Condition(**own) for own in rule["conditions"]]})
                for rule in document["rules"]
            ]
        return model

    def __getstate__(self) -> dict[str, Any]:
        added = {name: own for name, own in vars(self).items() if name not in _SAVED + _PRIVATE}
        rest = {"version": archive.TABLE_VERSION, "estimator": self.estimator, "attributes": added}
        return self._document() | rest

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("version", 0) > archive.TABLE_VERSION:
            raise ModelFileError("this pickle is from a newer centroidal; upgrade centroidal")
        if "version" in state:
            state = vars(self._from_document(state, state["estimator"])) | state["attributes"]
        else:
            # Version 0.1 pickled the attributes as they were.
            schema, rest = state["_schema"], (state["numbering"], state["profiles"])
            scales = Scales.plain(len(schema.columns))
            state = vars(TableModel(state["estimator"], schema, scales, *rest)) | state
        vars(self).update(state)

    def __repr__(self) -> str:
        clusters = summary.of_profiles(self.profiles, self.stability, self.rules)
        return summary.paragraphs(summary.of_columns(self.columns), *clusters)


def as_dicts(value: Any) -> Any:
    """With named tuples as dicts."""
    if isinstance(value, list):
        return list(map(as_dicts, value))
    if hasattr(value, "_asdict"):
        return {name: as_dicts(field) for name, field in value._asdict().items()}
    return value


alias("centroidal.table._schema", Column=Column, Schema=Schema)
alias("centroidal.table._profile", Profile=Profile, Trait=Trait)
