"""One self-contained page that explains a clustering."""

from __future__ import annotations

import dataclasses
import functools
import io
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.extras import require

require("cli", "The report", "jinja2", "matplotlib")

import markupsafe
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from centroidal import plot
from centroidal._common.atomic import Target
from centroidal._input.arrays import Floats
from centroidal.plot._layout import stratified_sample
from centroidal.plot._style import COLOURS, axes_or_new
from centroidal.table._messages import counted, rounded
from centroidal.table._segment import details, summary
from centroidal.table._segment.alternatives import Alternative
from centroidal.table._segment.fitting import Segmentation
from centroidal.table._segment.kinds import Table
from centroidal.table._segment.names import Names, titles
from centroidal.table._segment.previous import Moves
from centroidal.table._segment.profile import Profile
from centroidal.table._segment.rules import Rule
from centroidal.table._segment.verdict import Verdict
from centroidal.table._write import page
from centroidal.table._write.output import LabelledTable, excerpt

_TYPICAL_ROWS, _UNUSUAL_ROWS = 3, 12
_TRAITS = 6
_ROW_COLUMNS, _OVERVIEW_COLUMNS = 14, 40
_MAPPED_ROWS = 5000
_BARS = 40


class Findings(NamedTuple):
    labelled: LabelledTable
    table: Table
    found: Segmentation
    verdict: Verdict | None
    profiles: list[Profile]
    rules: list[Rule] | None
    columns: dict[str, Any]
    names: Names
    choice: list[str]
    limits: list[str]
    loads: list[float] | None
    shown_keys: list[str]
    """Those of the columns that the user named for the typical rows."""
    moves: list[Moves]
    alternatives: list[Alternative]


def write(target: Target, result: Findings) -> None:
    table, found, sweep = result.table, result.found, result.found.sweep
    shown = summary.described(result.profiles)
    shows_all, height = len(shown) == len(result.profiles), 4.6 + 0.1 * min(len(shown), 40)
    drawn = _drawn(found, len(shown), table.scored_rows)
    full = drawn[found.clusters.placeable(found.learned(drawn))]
    drawn = full if len(set(found.labels[full])) == len(shown) else drawn
    is_sampled = len(drawn) < np.count_nonzero(found.labels[found.is_learned] < len(shown))

    def diagram(figure: Figure) -> object:
        scored, metric = found.clusters.scored(np.asarray(found.learned(drawn), np.float64))
        ax = plot.silhouette(scored, found.labels[drawn], metric=metric, ax=figure.add_subplot())
        # It has counted only the rows that it was given.
        ticks = [int(tick.get_text().split()[0]) for tick in ax.get_yticklabels()]
        return ax.set_yticklabels([f"{at} ({shown[at].size:,})" for at in ticks])

    def sizes(figure: Figure) -> object:
        ax, counts = axes_or_new(figure.add_subplot()), [own.size for own in result.profiles]
        # Each bar spans as many whole numbers as the next.
        width = (max(counts) - min(counts)) // _BARS + 1
        edges = np.arange(min(counts), max(counts) + width + 1, width) - 0.5
        ax.hist(counts, edges.tolist(), color=COLOURS[0])
        return ax.set(xlabel="rows", ylabel="clusters", title="Sizes of all clusters")

    def chart(figure: Figure) -> object:
        _CHARTS[table.kind](ax := figure.add_subplot(), result, drawn)
        mapped = result.profiles if has_places else shown
        rows = counted(sum(own.size for own in mapped), "row")
        return ax.set_title(f"{counted(len(mapped), 'cluster')} of {rows}")

    unusual = np.flatnonzero(found.prepared.is_unusual & (found.labels >= 0))
    has_places = table.kind == "places"
    # The verdict has said more of the structure than the plot's legend would.
    curves: Any = sweep and dataclasses.replace(sweep, has_structure=True)
    page.write(
        target,
        "report.html",
        result=result,
        clusters=len(result.profiles),
        name=table.sheet.name,
        choice=result.choice,
        limits=result.limits,
        verdict=summary.of_verdict(result.verdict),
        columns=summary.of_columns(result.columns),
        shown=shown,
        titles=titles(result.names),
        overview=_overview(result, shown),
        of_moves=summary.of_moves,
        is_by_size=not result.moves,
        of_sizes=summary.of_sizes(result.profiles),
        share=functools.partial(summary.share, total=sum(own.size for own in result.profiles)),
        is_sampled=is_sampled or len(drawn) > _MAPPED_ROWS,
        level=summary.level,
        leading=functools.partial(summary.leading, most=_TRAITS),
        of_rule=summary.of_rule,
        typical=_excerpt(result, _typical(result, len(shown))),
        unusual=_excerpt(result, unusual[:_UNUSUAL_ROWS])
        | {"left_out": len(unusual[_UNUSUAL_ROWS:])},
        curves=sweep and _svg(lambda figure: curves.plot(list(figure.subplots(1, 2))), 10, 3.6),
        # Among a few of many clusters, a silhouette would miss each row's true neighbour.
        diagram=shows_all and len(shown) > 1 and _svg(diagram, 5.6, height),
        sizes=not shows_all and _svg(sizes, 5.6, height),
        has_places=has_places,
        chart=_svg(chart, *((10, 6.5) if has_places else (5.6, height))),
        rounded=rounded,
    )


def _overview(result: Findings, shown: list[Profile]) -> dict[str, Any]:
    """Of many columns, those in which the clusters differ most."""
    lines = details.by_column(shown, [column.name for column in result.table.reader.columns])
    reach = [max(abs(own.difference) * own.says_something for own in line) for line in lines]
    kept = np.sort(np.argsort(np.negative(reach), kind="stable")[:_OVERVIEW_COLUMNS])
    return {
        "lines": [lines[at] for at in kept],
        "more": len(result.table.reader.columns) - len(kept),
    }


def _drawn(found: Segmentation, clusters: int, most: int) -> NDArray[np.intp]:
    """About `most` learned rows of the first clusters."""
    rows = np.flatnonzero(found.is_learned & (found.labels < clusters))
    return np.sort(rows[stratified_sample(found.labels[rows].view(np.uint32), most)[0]])


def _chart_of_vectors(ax: Axes, result: Findings, drawn: NDArray[np.intp]) -> None:
    rows = np.asarray(result.found.learned(drawn), np.float64)
    plot.clusters(rows, result.found.clusters.estimator, max_rows=_MAPPED_ROWS, ax=ax)


def _chart_of_places(ax: Axes, result: Findings, _: NDArray[np.intp]) -> None:
    """A map with only the largest clusters would have holes."""
    mapped = _drawn(found := result.found, len(result.profiles), result.table.scored_rows)
    places = found.learned(mapped), found.labels[mapped]
    plot.clusters(*places, metric="haversine", max_rows=_MAPPED_ROWS, ax=ax)


def _chart_of_columns(ax: Axes, result: Findings, drawn: NDArray[np.intp]) -> None:
    found, used = result.found, result.found.prepared.used
    columns, labels = [result.table.reader.columns[at] for at in used], found.labels[drawn]
    if len(columns) > 2 or any(column.labels for column in columns):
        # With more than two columns, the axes are named as principal components.
        points = np.pad(found.clusters.placed(found.learned(drawn)), ((0, 0), (0, 2)))
        plot.clusters(points, labels, max_rows=_MAPPED_ROWS, ax=ax)
        return
    amounts = result.table.rows.matrix[drawn][:, used]
    amounts = np.where(np.isnan(amounts), np.nanmedian(amounts, axis=0), amounts)
    names = [f"{summary.printable(own.name)[:70]}{' ' * at}" for at, own in enumerate(columns)]
    plot.clusters(pl.DataFrame(amounts, names, orient="row"), labels, max_rows=_MAPPED_ROWS, ax=ax)
    for axis, unit, values in zip(
        "xy", found.prepared.logarithms.units[used], amounts.T, strict=False
    ):
        if unit:
            _log_axis(ax, axis, unit, values)


_CHARTS = {"columns": _chart_of_columns, "places": _chart_of_places, "vectors": _chart_of_vectors}


def _log_axis(ax: Axes, axis: str, unit: float, values: Floats) -> None:
    ax.set(**{f"{axis}label": getattr(ax, f"get_{axis}label")() + " (log scale)"})
    if values.min() > 0:
        getattr(ax, f"set_{axis}scale")("log")
    else:
        getattr(ax, f"set_{axis}scale")("symlog", linthresh=10 ** np.round(np.log10(unit)))
    getattr(ax, f"{axis}axis").set_major_formatter("{x:,g}")
    ax.autoscale(axis=axis)  # type: ignore[arg-type]


def _svg(draw: Callable[[Figure], object], width: float, height: float) -> markupsafe.Markup:
    """Text is left to the browser, whose fonts cover more scripts. matplotlib escapes it."""
    with (
        matplotlib.rc_context(
            {"svg.fonttype": "none", "svg.hashsalt": "report", "svg.image_inline": True}
        ),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure, text = Figure((width, height), layout="constrained"), io.StringIO()
        draw(figure)
        figure.savefig(
            text,
            format="svg",
            dpi=160,
            metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")),
        )
    return markupsafe.Markup(text.getvalue()[text.getvalue().index("<svg") :])


def _typical(result: Findings, clusters: int) -> NDArray[np.intp]:
    """For the first clusters the rows nearest the centre, of those with fewest missing values."""
    found = result.found
    is_member = found.is_learned & (found.labels < clusters)
    rows, labels = found.seen.of(is_member), found.labels[is_member]
    distances = found.clusters.distances(found.clusters.completed(rows), labels)
    missing = np.zeros(len(labels)) if rows.is_complete else np.isnan(rows.matrix).sum(axis=1)
    order = np.lexsort((distances, missing, labels))
    parts = np.split(order, np.cumsum(np.bincount(labels, minlength=clusters))[:-1])
    return np.flatnonzero(is_member).take(np.concatenate([own[:_TYPICAL_ROWS] for own in parts]))


def _excerpt(result: Findings, positions: NDArray[np.intp]) -> dict[str, Any]:
    """These rows as text, cluster by cluster. Other columns than the used ones may be private."""
    if not len(positions):
        return {"rows": []}
    sheet, reader = result.table.sheet, result.table.reader
    used = {column.name for column in (*reader.columns, *reader.demands.values())}
    keys = [
        key for key, name in sheet.names.items() if name in used and key not in result.shown_keys
    ]
    keys, more = result.shown_keys + keys[:_ROW_COLUMNS], len(keys[_ROW_COLUMNS:])
    found = excerpt(sheet, keys, result.table.rows.numbers[positions].tolist())
    rows = dict[int, list[tuple[str, ...]]]()
    for cluster, row in zip(result.found.labels[positions].tolist(), found, strict=True):
        rows.setdefault(cluster, []).append(row)
    return {
        "titles": [sheet.names[key] for key in keys],
        "more": more,
        "rows": sorted(rows.items()),
    }
