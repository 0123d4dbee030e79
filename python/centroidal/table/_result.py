"""A fitted model together with its table, and all that is said of the two."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from centroidal._common.atomic import Target
from centroidal._input.omitted import among_all
from centroidal.table._job import Job
from centroidal.table._messages import Note, counted, quoted
from centroidal.table._model import TableModel
from centroidal.table._saved import Description, Fitted, as_data
from centroidal.table._segment import summary
from centroidal.table._segment.alternatives import described, side_by_side
from centroidal.table._segment.drift import distributions
from centroidal.table._segment.names import titles
from centroidal.table._segment.profile import without_sums
from centroidal.table._segment.verdict import other_ks
from centroidal.table._steps.columns import Read


class TableClustering(TableModel):
    """The result of :func:`cluster_table`. Print it to read a description of the clusters.

    It is also a :class:`TableModel`, so it can label other tables.

    Attributes
    ----------
    labels_ : int32 array of shape (n_rows,)
        Each row's cluster. Cluster 0 is the largest, unless ``previous`` set the numbers. A total,
        or a row with no usable value, has the label -1.
    unusual : array of int
        The positions, counted from 0, of the outliers. They have labels. Their values are clipped
        for the fit, and far places are left out of it.
    verdict : {"separate groups", "stable division", "unstable division"}, or None
        How far the clusters can be relied on. It is None if ``stability`` is.
    loads : list of float, or None
        Each cluster's total load, if ``load`` was given.
    moves : int array of shape (n_clusters, n_clusters), or None
        With ``previous``, ``moves[a, b]`` rows are in cluster a by that model and in b by this one.
    sweep : KSweep or None
        The scores of each k that was tried, which for a large table come from a sample. It is None
        if k was given, or was set by the limits.
    """

    def __init__(self, job: Job) -> None:
        self._job, self._table = job, (table := job.table)
        request = table.request
        self._described = found, verdict, of_clusters, rules = described(table)
        of_clusters = without_sums(of_clusters, job.derivation.averages)
        self._described = self._described._replace(profiles=of_clusters)
        rows, columns, prepared = table.rows, table.reader.columns, found.prepared
        # Without limits, a row's weight has no part in its label.
        reader = table.reader.for_labels(prepared.used.tolist(), request.limits is not None)
        reader = replace(reader, ignored=job.derivation.ignored | reader.ignored)
        stability, fitted = verdict and verdict.stability, distributions(columns, rows.matrix)
        names = job.names or [None] * len(of_clusters)
        super().__init__(
            job.derivation,
            Fitted(reader, table.steps, prepared.steps, found.clusters),
            Description(of_clusters, stability, rules, fitted, names, job.settings.saved()),
        )
        self.labels_, self.sweep = among_all(found.labels, rows.is_kept), found.sweep
        self._moves = [own._replace(now=self.labels_) for own in job.moves]
        self.moves = self._moves[0].counts if self._moves else None
        notes = job.notes + table.notes + found.notes + self._of_successors()
        # What was said of a column that is left out might show its cells.
        left_out = reader.ignored.keys() - {own.name for own in table.reader.demands.values()}
        read = Read(table.sheet, rows, [note for note in notes if note.column not in left_out])
        seen = found.seen._replace(find_unusual=lambda: prepared.is_unusual)
        before = self._moves[-1].before if self._moves else None
        self._labelled = self._labelled_table(read, seen, found.labels, True, before)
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

    def to_polars(self, details: bool = False) -> pl.DataFrame:
        """Return the table with its clusters; see ``LabelledTable.to_polars``."""
        return self._labelled.to_polars(details)

    def write_report(self, path: Target) -> None:
        """Write one self-contained HTML page that explains the clusters."""
        from centroidal.table._write import report

        self._labelled.protect(path)
        found = self._labelled, self._table, *self._described, self.columns, self.names
        rest = self._choice(), self._limits, self.loads, self._job.shown_keys, self._moves
        others = side_by_side(self._table, self._described)
        report.write(path, report.Findings(*found, *rest, others))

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
                "name": self.names[cluster],
                "size": size,
                "load": self.loads and self.loads[cluster],
                "stability": self.stability and self.stability[cluster],
                "rule": self.rules and as_data(self.rules[cluster]),
                "traits": as_data(traits),
            }
            for cluster, size, traits in self.profiles
        ]
        names = [own.name for own in self._fitted.reader.columns]
        prepared, moves = self._described.found.prepared, [own.to_dict() for own in self._moves]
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
            **dict(zip(("moves", "moves_since_output"), [*moves, None, None], strict=False)),
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return summary.paragraphs(
            [f"{self._labelled.name}: {counted(len(self.labels_), 'row')}"],
            summary.of_columns(self.columns),
            self._choice(),
            summary.of_verdict(self._described.verdict) + self._limits,
            *(summary.of_moves(own, titles(self.names)) for own in self._moves),
            *summary.of_profiles(
                self.profiles, titles(self.names), self.stability, self.rules, self.loads
            ),
            [f"Note: {note}" for note in self.notes],
        )

    def _choice(self) -> list[str]:
        reason = "as in the previous model" if self._moves else "as asked"
        if self._table.request.k is None:
            # One cluster is taken only if the limits allow no more.
            reason = f"the fewest{' above 1' * (self.n_clusters == 2)} that the limits allow"
        return summary.of_choice(self.n_clusters, type(self.estimator).__name__, self.sweep, reason)

    def _of_successors(self) -> list[Note]:
        """For the clusters that share only a number with their forerunners."""
        if self.moves is None:
            return []
        larger = np.maximum(self.moves.sum(axis=0), self.moves.sum(axis=1))
        changed = list(itertools.compress(titles(self.names), 2 * self.moves.diagonal() <= larger))
        text = f"Mostly other rows than by the previous model: {quoted(changed)}."
        return [Note(f"{text} Check that the names still fit.")] if changed else []
