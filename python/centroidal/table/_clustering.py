"""The whole way from a table to explained clusters."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from centroidal._base.clusterer import BaseClusterer
from centroidal._common import parameters
from centroidal._common.atomic import Target
from centroidal._common.errors import ConvergenceWarning
from centroidal._common.parameters import Seed
from centroidal._common.progress import Watcher
from centroidal._input.arrays import Floats
from centroidal._input.scaling import Scale
from centroidal._selection.choose import choose_k
from centroidal._selection.sweep import KSweep
from centroidal.table._columns import features
from centroidal.table._columns.features import Choice, Needs
from centroidal.table._columns.points import Points
from centroidal.table._columns.schema import Schema
from centroidal.table._model import TableModel
from centroidal.table._read.sources import open_table
from centroidal.table._segment import methods, summary
from centroidal.table._segment.profile import profiles
from centroidal.table._sheet import Reading, Sheet, TableError, codes_of, counted, ignore_progress
from centroidal.table._write.output import LabelledTable

_LARGEST_K = 10
# By default, the clusters of the largest k have at least this many rows on average.
_LEAST_SIZE = 3
# Scores compare pairs of rows, so k is chosen on this many vectors, or on this many a cluster.
_SWEPT_VECTORS, _SWEPT_PER_CLUSTER = 10_000, 20


class TableClustering(TableModel):
    """A table's clusters. It prints as their description, and is the model for further tables.

    Attributes
    ----------
    labels_ : int32 array
        Each row's cluster, from 0 for the largest; -1 for a total, or a row with no usable value.
    sweep : KSweep or None
        The scores for each k, unless k was given. Of many vectors, it has seen only a sample.
    """

    def __init__(
        self,
        estimator: BaseClusterer,
        schema: Schema,
        sheet: Sheet,
        points: Points,
        sweep: KSweep | None,
    ) -> None:
        self.labels_, self.sweep = methods.number_by_size(estimator, points), sweep
        found = profiles(schema.columns, points.matrix, self.labels_, estimator.n_clusters)
        super().__init__(estimator, schema, np.arange(len(found), dtype=np.int32), found)
        self._table = LabelledTable(sheet, self.labels_)
        self._matrix, self._has_vector = points

    @property
    def notes(self) -> list[str]:
        """What was assumed, skipped or taken as missing."""
        return self._table.notes

    def write(self, path: Target, **options: Any) -> None:
        """Write the table with a column of clusters; see ``LabelledTable.write``."""
        self._table.write(path, **options)

    def write_report(self, path: Target) -> None:
        """Write one self-contained HTML page that explains the clusters."""
        from centroidal.table._write import report

        self._table.protect(path)
        points = Points(self._matrix, self._has_vector)
        parts = self._table, self._schema, points, self.estimator, self.sweep, self.profiles
        report.write(path, report.Findings(*parts))

    def save(self, path: Target) -> None:
        """Write the model to one file, whole or not at all. The table's cells are not in it."""
        self._table.protect(path)
        super().save(path)

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("a result is tied to its table; save it, or pickle what load then gives")

    def to_dict(self) -> dict[str, Any]:
        """The description, in the types of JSON."""
        clusters = [
            {"cluster": cluster, "size": size, "traits": [trait._asdict() for trait in traits]}
            for cluster, size, traits in self.profiles
        ]
        return {
            "rows": len(self.labels_),
            "n_clusters": self.n_clusters,
            "sizes": self.sizes,
            "unlabelled": len(self.labels_) - sum(self.sizes),
            "columns": self.columns,
            "method": type(self.estimator).__name__,
            "has_structure": self.sweep and self.sweep.has_structure,
            "clusters": clusters,
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return summary.paragraphs(
            [f"{self._table.name}: {counted(len(self.labels_), 'row')}"],
            summary.of_columns(self.columns),
            summary.of_choice(self.n_clusters, type(self.estimator).__name__, self.sweep),
            *summary.of_profiles(self.profiles),
            [f"Note: {note}" for note in self.notes],
        )


def cluster_table(
    table: Any,
    n_clusters: int | Literal["auto"] = "auto",
    *,
    k_range: Iterable[int] | None = None,
    method: str = "auto",
    metric: str | None = None,
    scale: Scale | Literal["auto"] = "auto",
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    random_state: Seed = 0,
    sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
    last_row: int | None = None,
    missing: Iterable[float] | None = None,
    keep_totals: bool = False,
    progress: Watcher = ignore_progress,
) -> TableClustering:
    """Read a table, choose its columns and k, cluster it, and describe the clusters.

    Parameters
    ----------
    table : path, binary stream, or pandas, polars or Arrow table
        A file may be CSV, TSV, xlsx, xls, ods, Parquet, JSON or .npy. A column of vectors, or an
        array with 16 or more columns, is clustered alone unless other ``columns`` are named.
    n_clusters : int or "auto", default "auto"
    k_range : iterable of int, optional
        The numbers that ``"auto"`` tries. By default 2 to 10, or to a third of the rows.
    method : str, default "auto"
        ``"kmeans"``, ``"kmedians"``, ``"minibatch"``, ``"fuzzy"``, ``"mahalanobis"``,
        ``"kmedoids"`` or ``"mixed"``. ``"auto"`` is ``"mixed"`` with categories or missing
        values, and else ``"kmeans"``.
    metric : {"euclidean", "manhattan", "chebyshev", "cosine"}, optional
    scale : {"auto", "standard", "minmax", "robust", None}, default "auto"
        ``"auto"`` standardises columns, and leaves vectors as they are.
    columns, exclude, categorical : names, optional
        The only columns to use, those not to use, and those whose values are categories.
    random_state : int, numpy Generator or RandomState, or None, default 0
    sheet : name, or number from 1, optional
    encoding, delimiter, decimal : str, optional
        By default they are found from the file.
    header_row, last_row : int, optional
        The file's rows that hold the header and the last data, counted from 1. 0 is no header.
    missing : list of numbers, optional
        The codes for a missing value. By default, nines such as -9999 that lie far from the rest.
    keep_totals : bool, default False
        Clusters rows that look like totals too.
    progress : callable, optional
        Is called with the name of each step and the share of it that is done.
    """
    is_automatic = isinstance(n_clusters, str) and n_clusters == "auto"
    k = None if is_automatic else parameters.count("n_clusters", n_clusters, "'auto' or ")
    if k is not None and k_range is not None:
        raise TableError("`n_clusters` and `k_range` are both given; leave one out")
    needs = Needs(
        methods.numbers_only(method, metric), scale not in ("auto", None), metric == "cosine"
    )
    options = sheet, encoding, delimiter, decimal, header_row, last_row, codes_of(missing)
    source = open_table(table, reading := Reading(*options, keep_totals))
    choice = Choice(columns, exclude, categorical)
    schema, points = features.learn(source, choice, reading, needs, progress)

    estimator = methods.estimator_for(method, metric, scale, schema.is_categorical, points)
    estimator.set_params(random_state=parameters.seed(random_state))
    is_vectors, sweep = schema.vectors is not None, None
    rows = points.matrix if is_vectors else _rows_to_fit(estimator, points, source)
    if k is None:
        ks = _range_of_k(len(rows), k_range, source)
        swept = _sample(rows, ks[-1], estimator.random_state, source) if is_vectors else rows
        sweep = _sweep(estimator, swept, ks, progress)
        if swept is rows:
            return TableClustering(sweep.model, schema, source, points, sweep)
        k = sweep.best_k
    if k > len(rows):
        raise TableError(
            f"`n_clusters` is {k}, but only {counted(len(rows), 'row')} can be used; pass fewer"
        )
    progress("Clustering", 0)
    data = estimator.set_params(n_clusters=k)._prepare(rows, None)
    estimator._fit_watched(data, lambda _, share: progress("Clustering", share))
    if estimator._occupied < k:
        raise TableError(
            f"`n_clusters` is {k}, but the used columns have only {estimator._occupied} distinct "
            "rows; pass no more than that"
        )
    return TableClustering(estimator, schema, source, points, sweep)


def _rows_to_fit(estimator: BaseClusterer, points: Points, sheet: Sheet) -> Floats:
    matrix, is_fitted = points.matrix, methods.fitted_rows(estimator, points)
    blank = np.count_nonzero(np.isnan(matrix[~is_fitted]).all(axis=1))
    partial, name = np.count_nonzero(~is_fitted) - blank, type(estimator).__name__
    if partial > np.count_nonzero(is_fitted):
        raise TableError(
            f"most rows of {sheet.name} have missing values, from which {name} cannot learn; "
            "pass the `method` 'mixed', or `exclude` the columns that have them"
        )
    if partial:
        sheet.note(
            f"{name} learned from the full rows; {counted(partial, 'row')} with missing values "
            "joined the nearest cluster."
        )
    return methods.selected(matrix, is_fitted)


def _range_of_k(rows: int, k_range: Iterable[int] | None, sheet: Sheet) -> Sequence[int]:
    if rows < 3:
        raise TableError(
            f"{sheet.name} has {counted(rows, 'usable row')}; choosing k needs at least 3"
        )
    largest = max(2, min(_LARGEST_K, rows // _LEAST_SIZE))
    ks = range(2, largest + 1) if k_range is None else k_range
    if not isinstance(ks, range):
        ks = sorted(ks)
    if not ks or not 2 <= ks[-1] < rows:
        raise TableError(f"`k_range` must end between 2 and {rows - 1}, one below the usable rows")
    return ks


def _sample(vectors: Floats, largest_k: int, seed: Seed, sheet: Sheet) -> Floats:
    size = max(_SWEPT_VECTORS, _SWEPT_PER_CLUSTER * largest_k)
    if len(vectors) <= size:
        return vectors
    sheet.note(f"k was chosen on a random sample of {size:,} rows; then all rows were clustered.")
    return vectors[np.sort(np.random.default_rng(seed).choice(len(vectors), size, replace=False))]


def _sweep(estimator: BaseClusterer, rows: Floats, ks: Sequence[int], progress: Watcher) -> KSweep:
    with warnings.catch_warnings():
        # With few distinct rows the larger k simply get no score.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return choose_k(
            rows,
            ks,
            estimator=estimator,
            sample_size=methods.silhouette_rows(estimator, len(rows)),
            progress=lambda _, share: progress("Choosing k", share),
        )
