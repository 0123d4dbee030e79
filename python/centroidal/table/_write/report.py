"""One self-contained page that explains a clustering."""

from __future__ import annotations

import io
import itertools
import warnings
from collections.abc import Callable
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import polars as pl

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
from centroidal.plot._style import COLOURS
from centroidal.table._columns.schema import Schema
from centroidal.table._segment import methods, summary
from centroidal.table._segment.profile import Profile
from centroidal.table._write.output import LabelledTable

_TYPICAL_ROWS = 3
_TRAITS = 8
_ROW_COLUMNS = 14
_MAPPED_CATEGORIES = 8
_MAPPED_ROWS = 5000


class Findings(NamedTuple):
    table: LabelledTable
    schema: Schema
    matrix: Floats
    estimator: BaseClusterer
    sweep: KSweep | None
    profiles: list[Profile]


def write(target: Target, result: Findings) -> None:
    estimator, sweep = result.estimator, result.sweep
    is_fitted = methods.fitted_rows(estimator, result.matrix)
    rows, labels = methods.selected(result.matrix, is_fitted), result.table.labels[is_fitted]
    size, height = (
        methods.silhouette_rows(estimator, len(rows)),
        4.6 + 0.1 * min(len(result.profiles), 40),
    )

    def diagram(figure: Figure) -> object:
        return plot.silhouette(
            rows, labels, metric=estimator, sample_size=size, ax=figure.add_subplot()
        )

    def chart(figure: Figure) -> object:
        return plot.clusters(
            _placed(result, rows), labels, max_rows=_MAPPED_ROWS, ax=figure.add_subplot()
        )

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
        level=summary.level,
        traits=_TRAITS,
        colours=COLOURS,
        typical=_typical(result, rows, np.flatnonzero(is_fitted)),
        curves=sweep and _svg(lambda figure: sweep.plot(list(figure.subplots(1, 2))), 10, 3.6),
        diagram=len(result.profiles) > 1 and _svg(diagram, 5.6, height),
        chart=_svg(chart, 5.6, height),
    )
    with writing(target) as stream:
        stream.write(page.encode(errors="replace"))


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
            values = np.where(is_known, values, np.median(values[is_known]))
            offsets = (values - values[0]) / (np.ptp(values) or 1.0)
            parts.append(
                values if is_direct else (offsets / (offsets.std() or 1.0)).astype(np.float32)
            )
        else:
            usual = np.argsort(-np.bincount(values[is_known].astype(np.intp)))[:_MAPPED_CATEGORIES]
            parts += [(values == code).astype(np.float32) for code in usual]
    if is_direct:
        names = (
            f"{summary.printable(column.name)[:70]}{' ' * at}" for at, column in enumerate(columns)
        )
        return pl.DataFrame(dict(zip(names, parts, strict=True)))
    return np.column_stack([*parts, np.zeros(len(rows), np.float32)])


def _typical(result: Findings, rows: Floats, positions: Any) -> dict[str, Any]:
    """For each cluster the rows nearest its centre, of those with fewest missing values."""
    labels, missing = result.table.labels[positions], np.isnan(rows).sum(axis=1)
    distances = result.estimator.transform(rows)[np.arange(len(rows)), labels]
    order = np.lexsort((distances, missing, labels))
    chosen = [
        own[:_TYPICAL_ROWS]
        for own in np.split(
            order, np.cumsum(np.bincount(labels, minlength=len(result.profiles)))[:-1]
        )
    ]
    names, found = result.table._excerpt(positions[np.concatenate(chosen)].tolist())
    shown = (row[:_ROW_COLUMNS] for row in found)
    return {
        "titles": names[:_ROW_COLUMNS],
        "more": max(0, len(names) - _ROW_COLUMNS),
        "rows": [list(itertools.islice(shown, len(own))) for own in chosen],
    }
