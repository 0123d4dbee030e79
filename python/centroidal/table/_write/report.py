"""One self-contained page that explains a clustering."""

from __future__ import annotations

import functools
import io
import itertools
import warnings
from collections.abc import Callable
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._common.extras import require

require("cli", "The report", "jinja2", "matplotlib")

import jinja2
import markupsafe
import matplotlib
from matplotlib.figure import Figure

from centroidal import plot
from centroidal._base.clusterer import BaseClusterer
from centroidal._common.atomic import Target, writing
from centroidal._input.arrays import Floats
from centroidal._selection.sweep import KSweep
from centroidal.plot._layout import stratified_sample
from centroidal.plot._style import COLOURS, axes_or_new
from centroidal.table._columns.points import Points
from centroidal.table._columns.schema import Schema
from centroidal.table._segment import methods, summary
from centroidal.table._segment.profile import Profile
from centroidal.table._write.output import LabelledTable

_TYPICAL_ROWS = 3
_TRAITS = 8
_ROW_COLUMNS = 14
_MAPPED_CATEGORIES = 8
_MAPPED_ROWS = 5000
_BARS = 40
_BLOCK_VALUES = 1 << 21


class Findings(NamedTuple):
    table: LabelledTable
    schema: Schema
    points: Points
    estimator: BaseClusterer
    sweep: KSweep | None
    profiles: list[Profile]


def write(target: Target, result: Findings) -> None:
    estimator, sweep = result.estimator, result.sweep
    is_fitted = methods.fitted_rows(estimator, result.points)
    rows, labels = methods.selected(result.points.matrix, is_fitted), result.table.labels[is_fitted]
    shown, is_vectors = summary.described(result.profiles), result.schema.vectors is not None
    shows_all = len(shown) == len(result.profiles)
    drawn = _drawn(labels, len(shown), is_vectors)
    drawn_rows = rows if len(drawn) == len(rows) else rows[drawn]
    drawn_rows = np.asarray(drawn_rows, np.float64)
    size, height = methods.silhouette_rows(estimator, len(drawn)), 4.6 + 0.1 * min(len(shown), 40)

    def diagram(figure: Figure) -> object:
        return plot.silhouette(
            drawn_rows, labels[drawn], metric=estimator, sample_size=size, ax=figure.add_subplot()
        )

    def sizes(figure: Figure) -> object:
        ax, counts = axes_or_new(figure.add_subplot()), [own.size for own in result.profiles]
        # Each bar spans as many whole numbers as the next.
        width = (max(counts) - min(counts)) // _BARS + 1
        edges = np.arange(min(counts), max(counts) + width + 1, width) - 0.5
        ax.hist(counts, edges.tolist(), color=COLOURS[0])
        return ax.set(xlabel="rows", ylabel="clusters", title="Sizes of all clusters")

    def chart(figure: Figure) -> object:
        # Vectors are placed in the model's own distance.
        placed = (
            (drawn_rows, estimator) if is_vectors else (_placed(result, drawn_rows), labels[drawn])
        )
        return plot.clusters(*placed, max_rows=_MAPPED_ROWS, ax=figure.add_subplot())

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    page = environment.from_string(template).render(
        result=result,
        clusters=len(result.profiles),
        name=result.table.name,
        choice=summary.of_choice(len(result.profiles), type(estimator).__name__, sweep),
        columns=summary.of_columns(result.schema.roles),
        shown=shown,
        of_sizes=summary.of_sizes(result.profiles),
        share=functools.partial(summary.share, total=sum(own.size for own in result.profiles)),
        sampled=len(drawn) if len(drawn) < np.count_nonzero(labels < len(shown)) else None,
        level=summary.level,
        traits=_TRAITS,
        colours=COLOURS,
        typical=_typical(result, rows, np.flatnonzero(is_fitted), len(shown)),
        curves=sweep and _svg(lambda figure: sweep.plot(list(figure.subplots(1, 2))), 10, 3.6),
        # Among a few of many clusters, a silhouette would miss each row's true neighbour.
        diagram=shows_all and len(shown) > 1 and _svg(diagram, 5.6, height),
        sizes=not shows_all and _svg(sizes, 5.6, height),
        chart=_svg(chart, 5.6, height),
    )
    with writing(target) as stream:
        stream.write(page.encode(errors="replace"))


def _drawn(labels: NDArray[np.int32], clusters: int, is_vectors: bool) -> NDArray[np.intp]:
    """The rows of the first clusters; of vectors only a sample, as pairs of them are slow."""
    rows = np.flatnonzero(labels < clusters)
    if not is_vectors:
        return rows
    return np.sort(rows[stratified_sample(labels[rows].view(np.uint32), _MAPPED_ROWS)[0]])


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


def _placed(result: Findings, rows: Floats) -> Any:
    """One or two numeric columns as they are; else all standardised, and categories as 0 or 1."""
    columns, parts = result.schema.columns, []
    is_direct = len(columns) <= 2 and not any(result.schema.is_categorical)
    for column, values in zip(columns, rows.T, strict=True):
        is_known = ~np.isnan(values)
        if column.keys is None:
            usual = np.median(values[is_known]) if is_known.any() else 0.0
            values = np.where(is_known, values, usual)
            offsets = (values - values[0]) / (np.ptp(values) or 1.0)
            parts.append(
                values if is_direct else (offsets / (offsets.std() or 1.0)).astype(np.float32)
            )
        else:
            commonest = np.argsort(-np.bincount(values[is_known].astype(np.intp)))[
                :_MAPPED_CATEGORIES
            ]
            parts += [(values == code).astype(np.float32) for code in commonest]
    if is_direct:
        names = (
            f"{summary.printable(column.name)[:70]}{' ' * at}" for at, column in enumerate(columns)
        )
        return pl.DataFrame(dict(zip(names, parts, strict=True)))
    return np.column_stack([*parts, np.zeros(len(rows), np.float32)])


def _typical(result: Findings, rows: Floats, positions: Any, clusters: int) -> dict[str, Any]:
    """For the first clusters the rows nearest the centre, of those with fewest missing values."""
    members = np.flatnonzero(result.table.labels[positions] < clusters)
    positions = positions[members]
    labels = result.table.labels[positions]
    distances, missing = np.empty((2, len(members)))
    # In blocks, as neither a float64 copy nor the distances to all centres may fit in memory.
    step = _BLOCK_VALUES // max(rows.shape[1], len(result.profiles)) + 1
    for first in range(0, len(members), step):
        part = slice(first, first + step)
        block = rows[members[part]]
        distances[part] = result.estimator.transform(block)[np.arange(len(block)), labels[part]]
        missing[part] = np.isnan(block).sum(axis=1)
    order = np.lexsort((distances, missing, labels))
    chosen = [
        own[:_TYPICAL_ROWS]
        for own in np.split(order, np.cumsum(np.bincount(labels, minlength=clusters))[:-1])
    ]
    names, found = result.table._excerpt(positions[np.concatenate(chosen)].tolist())
    shown = (row[:_ROW_COLUMNS] for row in found)
    return {
        "titles": names[:_ROW_COLUMNS],
        "more": max(0, len(names) - _ROW_COLUMNS),
        "rows": [list(itertools.islice(shown, len(own))) for own in chosen],
    }
