"""The whole way from a table to explained clusters."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from centroidal._common import parameters
from centroidal._common.parameters import Seed
from centroidal._common.progress import Watcher
from centroidal._input.scaling import Scale
from centroidal.table._job import Wanted, prepare
from centroidal.table._messages import ignore_progress
from centroidal.table._read.sheet import Reading
from centroidal.table._refit import AUTO, Earlier, Settings
from centroidal.table._result import TableClustering
from centroidal.table._segment.limits import TableLimits
from centroidal.table._segment.request import Request


def cluster_table(
    table: Any,
    n_clusters: int | Literal["auto"] = "auto",
    *,
    k_range: Iterable[int] | None = None,
    query: str | None = None,
    tables: Mapping[str, Any] | None = None,
    per: str | None = None,
    as_of: datetime.date | str | None = None,
    previous: Any = None,
    previous_output: Any = None,
    identifier: str | None = None,
    method: str = AUTO,
    metric: str | None = None,
    scale: Scale | Literal["auto"] = AUTO,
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
    dates: Literal["day-first", "month-first"] | None = None,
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
    query : str, optional
        A SELECT in polars' SQL that prepares the rows. It knows the table as ``data``, and the
        other sheets of a workbook by their titles. The model keeps it.
    tables : dict of str to table, optional
        Further tables for the query, by name.
    per : str, optional
        A column, such as the customer, for each value of which the rows are summed up to one:
        their count, sums and means, the days since the last date, and the commonest categories.
        This follows any query, and the model keeps it.
    as_of : date or str, optional
        The day up to which ``per`` counts days. The default is the latest transaction's.
    previous : TableModel or path, optional
        An earlier model, whose k, cluster numbers, names, columns and options are kept.
    previous_output : table, optional
        The table that the previous model labelled, to show who has moved where since.
    identifier : str, optional
        The column by which its rows are matched. The default is ``per``, or else an identifier
        that both tables have.
    method : str, default "auto"
        ``"kmeans"``, ``"kmedians"``, ``"minibatch"``, ``"fuzzy"``, ``"mahalanobis"``,
        ``"kmedoids"`` or ``"mixed"``. ``"auto"`` takes ``"mixed"`` if the table has categories or
        missing values, and otherwise ``"kmeans"``.
    metric : {"euclidean", "manhattan", "chebyshev", "cosine", "haversine"}, optional
        The distance. The default is the method's own, or the haversine if the only used columns
        are named as a latitude and a longitude.
    scale : {"auto", "standard", "minmax", "robust", None}, default "auto"
        How numeric columns are scaled. ``"auto"`` standardises them. It also takes logarithms of
        skewed columns, clips far values, and gives columns of noise the weight 0; no other value
        does these things. ``"auto"`` does not scale vectors.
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
    dates : {"day-first", "month-first"}, optional
        How ``query`` and ``per`` read 01/02/2025, if no date in its column shows that.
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
    earlier = Earlier.asked(previous, previous_output, identifier)
    of_limits = size_min, size_max, equal_sizes, load, load_max
    own = Settings(method, metric, scale, weight, column_weights, *of_limits).after(earlier.model)
    limits = TableLimits.asked(own.size_min, own.size_max, own.equal_sizes, own.load, own.load_max)
    of_fit = own.method, own.metric, own.scale, own.column_weights, parameters.seed(random_state)
    request = Request(earlier.k(k, ks is not None), ks, *of_fit, limits, progress)
    request.check()
    of_file = sheet, encoding, delimiter, decimal, header_row, last_row, missing, keep_totals
    wanted = Wanted(table, tables, query, per, columns, exclude, categorical, show)
    reading = Reading.asked(*of_file, dates, as_of)
    return TableClustering(prepare(wanted, reading, own, request, earlier))
