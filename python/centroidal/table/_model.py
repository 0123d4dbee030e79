"""A list of fitted steps that labels tables."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from centroidal import _internals
from centroidal._base.clusterer import BaseClusterer
from centroidal._common.atomic import Target
from centroidal._common.errors import ModelFileError
from centroidal._common.progress import Watcher
from centroidal._input.omitted import among_all
from centroidal._persist import archive
from centroidal._persist.pickles import PublicPickle
from centroidal.table import _format, _migration, _saved
from centroidal.table._columns.amounts import NotPlain
from centroidal.table._derive.derivation import Derivation
from centroidal.table._messages import Note, TableError, ignore_progress
from centroidal.table._read.sheet import Reading, finder
from centroidal.table._saved import Description, Fitted
from centroidal.table._segment import details, drift, summary
from centroidal.table._segment.names import filled, renamed, titles
from centroidal.table._sql import Dialect, Query, Sql, identifier
from centroidal.table._steps.columns import Read
from centroidal.table._steps.step import Rows, transformed
from centroidal.table._write.output import CLUSTER, NAME, Extras, LabelledTable, free_name

_OWN = (
    "profiles",
    "stability",
    "rules",
    "names",
    "_derivation",
    "_fitted",
    "_distributions",
    "_options",
)

_EXPECTS_DERIVED_ROWS = (
    "-- This expects the prepared rows, with the columns that the model's --query or --per makes.\n"
    "-- It does not filter, join or sum up the table itself.\n"
)


class TableModel(PublicPickle):
    """A fitted model that labels new tables, reading their columns as it read the fitted one's.

    ``centroidal.load`` returns one for a file that ``centroidal fit --model`` or :meth:`save`
    wrote. A row's label depends on that row and the model alone.

    Attributes
    ----------
    profiles : list
        One profile for each cluster. It has the cluster's ``size``, and its
        ``traits``, which summarise each column. A model of vectors has no traits.
    stability : list of float, or None
        For each cluster, how closely fits to resampled rows reproduce it, from 0 to 1. It is None
        for a single cluster, for more than 60, and under limits on sizes or loads.
    rules : list, or None
        A short rule that describes each cluster, with its ``text``, ``precision``, ``recall`` and
        ``conditions``. It is None for vectors, for a single cluster and for more than 60.
    names : list
        Each cluster's name, or None if it has none. See :meth:`rename`.
    estimator : an estimator of this library
        The underlying estimator. It was fitted to the columns with a weight above 0, with
        categories as integer codes, skewed columns as logarithms, and far values clipped.
    numbering : int32 array
        The table's label for each of the estimator's clusters. The two are the same, except in
        some models saved by version 0.1.
    """

    def __init__(self, derivation: Derivation, fitted: Fitted, description: Description) -> None:
        self._derivation, self._fitted = derivation, fitted
        self.profiles, self.stability, self.rules, self._distributions = description[:4]
        self.names, self._options = description.names, description.options

    @property
    def estimator(self) -> BaseClusterer:
        estimator: BaseClusterer = self._fitted.clusters.estimator
        return estimator

    @property
    def numbering(self) -> NDArray[np.int32]:
        return self._fitted.clusters.table_labels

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
        return self._fitted.reader.roles

    def rename(self, names: Mapping[int | str, str | None]) -> Self:
        """Name clusters, as in ``{0: "Regulars"}``, and return this model.

        A key is a cluster's number or its present name, and None removes a name. The names appear
        in the description, the report, the output's column ``cluster_name`` and the SQL.
        """
        self.names = renamed(self.names, names)
        return self

    def predict(self, table: Any, **reading: Any) -> NDArray[np.int32]:
        """Return each row's cluster, or -1 for a total or a row with no usable value.

        The options are those of :meth:`label`. A list of dicts, or a table of one row, takes only
        microseconds if its numeric values are numbers and not text. With ``per`` or ``query``, the
        labels are those of the derived rows, which ``label(table).to_polars()`` shows.
        """
        reader, checks, scales, clusters = self._fitted
        try:
            rows = None if reading or self._derivation.is_needed else reader.plain_rows(table)
        except (NotPlain, KeyError, TypeError, OverflowError):
            rows = None
        if rows is None:
            return self.label(table, **reading).labels
        for step in (*checks, *scales):
            rows, _ = step.transform(rows)
        return clusters.labels(rows)

    def label(
        self,
        table: Any,
        *,
        tables: Mapping[str, Any] | None = None,
        as_of: datetime.date | str | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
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
        options = sheet, encoding, delimiter, decimal, header_row, last_row, missing, keep_totals
        reading, notes = Reading.asked(*options, dates, as_of), list[Note]()
        if self._derivation.is_needed or tables or as_of:
            needed = self._fitted.reader.needed_names
            _, table, notes = self._derivation.run(table, tables, reading, progress, needed)
            reading = reading.of_derived_rows()
        return self._label(self._fitted, table, reading, progress, notes)

    def _label(
        self, fitted: Fitted, table: Any, reading: Reading, progress: Watcher, earlier: list[Note]
    ) -> LabelledTable:
        """Rows that are already derived."""
        reader, checks, scales, clusters = fitted
        source, rows, notes = reader.transform(table, reading, progress)
        rows, of_checks = transformed(checks, rows)
        seen, of_scales = transformed(scales, rows)
        labels, of_labels = clusters.transform(seen)
        read = Read(source, rows, earlier + notes + of_checks + of_scales + of_labels)
        return self._labelled_table(read, seen, labels)

    def _labelled_table(
        self,
        read: Read,
        seen: Rows,
        labels: NDArray[np.int32],
        is_fitted: bool = False,
        before: NDArray[np.int32] | None = None,
    ) -> LabelledTable:
        (sheet, rows, notes), columns = read, self._fitted.reader.columns
        absent = {column.name for column in columns if sheet.key_of(column.name) is None}
        extras = Extras(
            lambda: self.names,
            lambda: details.by_column(self.profiles, [column.name for column in columns]),
            self.sizes,
            lambda: details.of_rows(self._fitted.clusters, seen, labels),
            lambda: details.of_clusters(self.profiles, self.stability, self.rules),
            lambda: drift.compare(
                columns, self._distributions, self.sizes, rows.matrix, labels, absent
            ),
            is_fitted,
            before,
        )
        return LabelledTable(sheet, among_all(labels, rows.is_kept), notes, extras)

    def to_sql(
        self,
        table_name: str,
        dialect: Dialect = "sqlite",
        *,
        schema: str | None = None,
        column: str | None = None,
        columns: Iterable[str] | None = None,
    ) -> str:
        """Return a SELECT statement that adds the column ``cluster`` to a table in a database.

        Its labels are those of :meth:`predict`. A row without a usable value gets NULL. If
        clusters have names, it adds ``cluster_name`` too. It does not apply ``per`` or ``query``:
        the table must hold the derived rows.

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
        columns : list of str, optional
            The database's names of the table's columns, or of those that differ from the model's
            in case or spacing. PostgreSQL has an unquoted ``Spend`` as ``spend``.
        """
        if dialect not in get_args(Dialect):
            raise TableError(f"`dialect` {dialect!r} is unknown; pass sqlite, duckdb or postgresql")
        reader, checks, scales, clusters = self._fitted
        theirs = [columns] if isinstance(columns, str) else list(columns or ())
        find, own = (
            finder(dict(zip(theirs, theirs, strict=True))),
            [own.name for own in reader.columns],
        )
        query = Query(
            Sql(dialect, {name: find(name) or reader.titles.get(name, name) for name in own})
        )
        for step in (reader, *checks, *scales, clusters):
            query = step.to_sql(query)
        source = ".".join(map(identifier, [table_name] if schema is None else [schema, table_name]))
        taken = [*own, *reader.ignored, *theirs]
        added = free_name(CLUSTER, taken) if column is None else column
        text = query.select(source, identifier(added))
        if any(self.names):
            of_names = identifier(free_name(NAME if column is None else f"{column}_name", taken))
            text = query.sql.with_names(text, identifier(added), of_names, filled(self.names))
        return _EXPECTS_DERIVED_ROWS * self._derivation.is_needed + text

    def save(self, path: Target) -> None:
        """Save the model for ``centroidal.load``. The table's rows are not saved."""
        document = self._document() | {"estimator": _internals.document_of(self.estimator)}
        archive.save(path, document, _format.check_table, archive.TABLE_VERSION)

    def _document(self) -> dict[str, Any]:
        found = self.profiles, self.stability, self.rules, self._distributions
        description = Description(*found, self.names, self._options)
        return _saved.document_of(self._derivation, self._fitted, description)

    _migrated = staticmethod(_migration.migrated)
    _check = staticmethod(_format.check_table)

    @staticmethod
    def _from_document(document: dict[str, Any], estimator: BaseClusterer) -> TableModel:
        return TableModel(*_saved.parts_of(document, estimator))

    def __getstate__(self) -> dict[str, Any]:
        added = {name: own for name, own in vars(self).items() if name not in _OWN}
        rest = {"version": archive.TABLE_VERSION, "estimator": self.estimator, "attributes": added}
        return self._document() | rest

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("version", 0) > archive.TABLE_VERSION:
            raise ModelFileError("this pickle is from a newer centroidal; upgrade centroidal")
        state = state if "version" in state else _migration.of_first_pickle(state)
        estimator = state["estimator"]
        document = _migration.migrated(state | {"estimator": _internals.document_of(estimator)})
        vars(self).update(vars(self._from_document(document, estimator)) | state["attributes"])

    def __repr__(self) -> str:
        clusters = summary.of_profiles(
            self.profiles, titles(self.names), self.stability, self.rules
        )
        return summary.paragraphs(summary.of_columns(self.columns), *clusters)
