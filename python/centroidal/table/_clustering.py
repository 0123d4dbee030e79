"""The whole way from a table to explained clusters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np

from centroidal._common import parameters
from centroidal._common.atomic import Target
from centroidal._common.parameters import Seed
from centroidal._common.progress import Watcher
from centroidal._input.omitted import among_all
from centroidal._input.scaling import Scale
from centroidal.table._columns.choice import Choice
from centroidal.table._messages import Note, counted, ignore_progress
from centroidal.table._model import TableModel
from centroidal.table._read.sheet import Reading, codes_of
from centroidal.table._read.sources import open_table
from centroidal.table._saved import Description, Fitted, as_data
from centroidal.table._segment import kinds, summary
from centroidal.table._segment.drift import distributions
from centroidal.table._segment.limits import TableLimits
from centroidal.table._segment.profile import profiles
from centroidal.table._segment.request import Request
from centroidal.table._segment.verdict import judge, other_ks
from centroidal.table._steps.columns import Read


class TableClustering(TableModel):
    """The result of :func:`cluster_table`. Print it to read a description of the clusters.

    It is also a :class:`TableModel`, so it can label other tables.

    Attributes
    ----------
    labels_ : int32 array of shape (n_rows,)
        Each row's cluster. Cluster 0 is the largest. A total, or a row with no usable value, has
        the label -1.
    unusual : array of int
        The positions, counted from 0, of the outliers. They have labels, but were left out of the
        fit.
    verdict : {"separate groups", "stable division", "unstable division"}, or None
        How far the clusters can be relied on. It is None if ``stability`` is.
    loads : list of float, or None
        Each cluster's total load, if ``load`` was given.
    sweep : KSweep or None
        The scores of each k that was tried, which for a large table come from a sample. It is None
        if k was given, or was set by the limits.
    """

    def __init__(self, table: kinds.Table, notes: list[Note], shown_keys: list[str]) -> None:
        self._table, self._shown_keys, request = table, shown_keys, table.request
        self._found = found = table.segment()
        self._verdict = verdict = judge(found, request.progress)
        request.progress("Describing", 0)
        rows, columns, prepared = table.rows, table.reader.columns, found.prepared
        described = profiles(columns, rows.matrix, found, table.longitude)
        worded, of_rules = table.rules(found, described)
        # Without limits, a row's weight has no part in its label.
        reader = table.reader.for_labels(prepared.used.tolist(), request.limits is not None)
        stability, fitted = verdict and verdict.stability, distributions(columns, rows.matrix)
        super().__init__(
            Fitted(reader, table.steps, prepared.steps, found.clusters),
            Description(described, stability, worded, fitted),
        )
        notes = notes + table.notes + found.notes + of_rules
        # What was said of a column that is left out might show its cells.
        left_out = reader.ignored.keys() - {own.name for own in table.reader.demands.values()}
        read = Read(table.sheet, rows, [note for note in notes if note.column not in left_out])
        seen = found.seen._replace(find_unusual=lambda: prepared.is_unusual)
        self._labelled = self._labelled_table(read, seen, found.labels)
        self.labels_, self.sweep = self._labelled.labels, found.sweep
        self.verdict, self.loads = verdict and verdict.kind, found.loads
        self.unusual = np.flatnonzero(among_all(prepared.is_unusual, rows.is_kept, False))
        limits = request.limits
        self._limits = limits.describe(self.sizes, self.loads, self.estimator) if limits else []

    @property
    def notes(self) -> list[str]:
        """Sentences that say what was guessed, skipped or read as a missing value."""
        return self._labelled.notes

    def write(self, path: Target, **options: Any) -> None:
        """Write the table with a column of clusters; see ``LabelledTable.write``."""
        self._labelled.write(path, **options)

    def write_report(self, path: Target) -> None:
        """Write one self-contained HTML page that explains the clusters."""
        from centroidal.table._write import report

        self._labelled.protect(path)
        found = self._labelled, self._table, self._found, self._verdict, self.profiles, self.rules
        rest = self._choice(), self._limits, self.loads, self._shown_keys
        report.write(path, report.Findings(*found, *rest))

    def save(self, path: Target) -> None:
        """Save the model for ``centroidal.load``. The table's rows are not saved."""
        self._labelled.protect(path)
        super().save(path)

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("a result is tied to its table; save it, or pickle what load then gives")

    def to_dict(self) -> dict[str, Any]:
        """The description as a dict that can be written as JSON."""
        clusters = [
            {
                "cluster": cluster,
                "size": size,
                "load": self.loads and self.loads[cluster],
                "stability": self.stability and self.stability[cluster],
                "rule": self.rules and as_data(self.rules[cluster]),
                "traits": as_data(traits),
            }
            for cluster, size, traits in self.profiles
        ]
        names, prepared = [own.name for own in self._table.reader.columns], self._found.prepared
        return {
            "rows": len(self.labels_),
            "n_clusters": self.n_clusters,
            "sizes": self.sizes,
            "unlabelled": len(self.labels_) - sum(self.sizes),
            "columns": self.columns,
            "method": type(self.estimator).__name__,
            "has_structure": self.sweep and self.sweep.has_structure,
            "verdict": self.verdict,
            "stability": self.stability,
            "other_k": other_ks(self.sweep),
            "logarithmic": [names[at] for at in prepared.used if prepared.logarithms.units[at]],
            "without_say": [names[at] for at in np.setdiff1d(range(len(names)), prepared.used)],
            "unusual": self.unusual.tolist(),
            "clusters": clusters,
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return summary.paragraphs(
            [f"{self._labelled.name}: {counted(len(self.labels_), 'row')}"],
            summary.of_columns(self.columns),
            self._choice(),
            summary.of_verdict(self._verdict) + self._limits,
            *summary.of_profiles(self.profiles, self.stability, self.rules, self.loads),
            [f"Note: {note}" for note in self.notes],
        )

    def _choice(self) -> list[str]:
        is_fewest = self.sweep is None and self._table.request.k is None
        return summary.of_choice(
            self.n_clusters, type(self.estimator).__name__, self.sweep, is_fewest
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
    weight: str | None = None,
    column_weights: Mapping[str, float] | None = None,
    size_min: int | None = None,
    size_max: int | None = None,
    equal_sizes: bool = False,
    load: str | None = None,
    load_max: float | None = None,
    show: Iterable[str] | None = None,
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
    table : path, binary stream, list of dicts, or pandas, polars or Arrow table
        A file may be CSV, TSV, xlsx, xls, ods, Parquet, JSON, SPSS, Stata or .npy. If the table
        has a column of vectors, only that column is clustered, unless ``columns`` names others. The
        rows of an .npy file with 16 or more columns count as vectors.
    n_clusters : int or "auto", default "auto"
        The number of clusters. ``"auto"`` chooses it from ``k_range``.
    k_range : iterable of int, optional
        The numbers of clusters to try. The default is 2 to 10, but at most a third of the rows.
    method : str, default "auto"
        ``"kmeans"``, ``"kmedians"``, ``"minibatch"``, ``"fuzzy"``, ``"mahalanobis"``,
        ``"kmedoids"`` or ``"mixed"``. ``"auto"`` takes ``"mixed"`` if the table has categories or
        missing values, and otherwise ``"kmeans"``.
    metric : {"euclidean", "manhattan", "chebyshev", "cosine", "haversine"}, optional
        The distance. The default is the method's own, or the haversine if the only used columns
        are named as a latitude and a longitude.
    scale : {"auto", "standard", "minmax", "robust", None}, default "auto"
        How numeric columns are scaled. ``"auto"`` standardises them. It also takes logarithms of
        skewed columns, gives unrelated columns the weight 0, and leaves a few outliers out of the
        fit; no other value does these things. ``"auto"`` does not scale vectors.
    columns : list of str, optional
        The only columns to use. By default, all but identifiers, dates, free text and the like.
    exclude : list of str, optional
        Columns to leave out.
    categorical : list of str, optional
        Columns to treat as categories, even if they hold numbers.
    weight : str, optional
        The column that holds each row's weight, like ``sample_weight``.
    column_weights : dict of str to float, optional
        Factors for these columns' terms in the distance. A column that is named here is never
        dropped as unrelated.
    size_min, size_max : int, optional
        The fewest and the most rows in a cluster. With any limit on sizes or loads, only numeric
        columns are used. If the limits need ten or more clusters, ``n_clusters="auto"`` takes the
        fewest that they allow.
    equal_sizes : bool, default False
        Whether to make the clusters' sizes equal to within one row.
    load : str, optional
        The column that holds each row's demand. It needs ``load_max``.
    load_max : float, optional
        The largest total demand in a cluster.
    show : list of str, optional
        Further columns for the report's typical rows, such as a name. Without this, a report shows
        the cells of the used columns only.
    random_state : int, numpy Generator or RandomState, or None, default 0
        The random seed.
    sheet : str or int, optional
        The sheet of a workbook, by name or by number from 1.
    encoding, delimiter, decimal : str, optional
        The text encoding, the sign between cells, and the decimal mark. By default they are
        detected from the file.
    header_row, last_row : int, optional
        The file's rows that hold the header and the last data, counted from 1. ``header_row=0``
        means that there is no header.
    missing : list of float, optional
        The numbers that stand for a missing value. By default, codes such as -9999 are detected if
        they lie far from a column's other values.
    keep_totals : bool, default False
        Whether to cluster the rows that look like totals too.
    progress : callable, optional
        It is called with the name of the current step and the share of it that is done.

    Returns
    -------
    TableClustering
        The labels, the description of the clusters, and the model for other tables.
    """
    is_automatic = isinstance(n_clusters, str) and n_clusters == "auto"
    k = None if is_automatic else parameters.count("n_clusters", n_clusters, "'auto' or ")
    ks = k_range if k_range is None or isinstance(k_range, range) else sorted(k_range)
    limits = TableLimits.asked(size_min, size_max, equal_sizes, load, load_max)
    seed = parameters.seed(random_state)
    request = Request(k, ks, method, metric, scale, column_weights, seed, limits, progress)
    request.check()
    options = sheet, encoding, delimiter, decimal, header_row, last_row, codes_of(missing)
    # A method that takes no categories can still take the numbers behind value labels.
    columns = [columns] if isinstance(columns, str) else None if columns is None else list(columns)
    numeric = [weight, load, *(columns if columns and request.numbers_only else ())]
    reading = Reading(
        *options,
        keep_totals,
        [part for own in numeric if isinstance(own, str) for part in (own, *own.split(","))],
    )
    source, notes = open_table(table, reading)
    choice = Choice.of(source, columns, exclude, categorical, weight=weight, load=load)
    shown = source.keys_of("show", show)
    found = kinds.read(source, choice, reading, request)
    return TableClustering(found, notes, [key for key in found.sheet.names if key in shown])
