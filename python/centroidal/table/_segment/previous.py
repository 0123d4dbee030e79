"""Carrying an earlier model's clusters over to a new fit, and counting the rows that move."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal import _internals
from centroidal.table._columns import identifiers
from centroidal.table._columns.keys import Keys
from centroidal.table._messages import TableError, ignore_progress, quoted
from centroidal.table._read.sheet import Reading, Sheet, text_column
from centroidal.table._read.sources import open_table
from centroidal.table._steps.clusters import Labels
from centroidal.table._steps.step import Rows

# New clusters replace those that grow out of the earlier ones only if they are this much tighter.
_CLEAR_GAIN = 0.05


class Moves(NamedTuple):
    """Each row's cluster before and now. -1 is none."""

    before: Labels
    now: Labels
    k: int
    keys: pl.Series | None = None
    """Whose row each is, named as its column."""
    gone: NDArray[np.intp] | None = None
    """If `before` comes from an earlier table: of each cluster, those that this one lacks."""

    @property
    def counts(self) -> NDArray[np.intp]:
        """From the row's cluster to the column's."""
        return overlaps(self.before, self.now, self.k)

    @property
    def new(self) -> NDArray[np.intp]:
        return np.bincount(self.now[(self.before < 0) & (self.now >= 0)], minlength=self.k)

    @property
    def changed(self) -> int:
        return int((counts := self.counts).sum() - counts.trace())

    def largest(self, most: int, named: int) -> list[tuple[int, int, int, list[str]]]:
        """From where, to where, how many, and the first keys."""
        counts, found = self.counts * (1 - np.eye(self.k, dtype=int)), []
        for at in np.argsort(-counts, axis=None, kind="stable")[:most].tolist():
            old, new = divmod(at, self.k)
            if counts[old, new]:
                rows = np.flatnonzero((self.before == old) & (self.now == new))[:named]
                keys = [] if self.keys is None else self.keys.gather(rows).to_list()
                found.append((old, new, int(counts[old, new]), list(map(str, keys))))
        return found

    def to_dict(self) -> dict[str, Any]:
        rest = {} if self.gone is None else {"new": self.new.tolist(), "gone": self.gone.tolist()}
        return {"changed": self.changed, "counts": self.counts.tolist()} | rest


def overlaps(before: Labels, now: Labels, k: int) -> NDArray[np.intp]:
    pairs = (before * np.intp(k) + now)[(before >= 0) & (now >= 0)]
    return np.bincount(pairs, minlength=k * k).reshape(k, k)


def continued(fresh: Any, rows: Rows, before: Labels) -> Any:
    """The fit that begins with the earlier clusters, unless the fresh one is clearly better."""
    if not np.bincount(before + 1, minlength=fresh.n_clusters + 1)[1:].all():
        return fresh
    warm = _internals.fitted_from(fresh, rows.matrix, rows.weights, before)
    if warm is None or len(np.unique(warm.labels_[warm.labels_ >= 0])) < fresh.n_clusters:
        return fresh
    return warm if warm.inertia_ <= fresh.inertia_ + _CLEAR_GAIN * abs(fresh.inertia_) else fresh


def matching(before: Labels, now: Labels, k: int) -> NDArray[np.intp]:
    """For each earlier cluster its successor. The pairs that overlap most are matched first."""
    shared, order = overlaps(before, now, k), np.full(k, -1)
    likeness = shared / np.maximum(shared.sum(axis=1)[:, None] + shared.sum(axis=0) - shared, 1)
    is_taken, pairs = np.zeros(k, bool), np.argwhere(shared)
    for old, new in pairs[np.argsort(-likeness[shared > 0], kind="stable")].tolist():
        if order[old] < 0 and not is_taken[new]:
            order[old], is_taken[new] = new, True
    order[order < 0] = np.flatnonzero(~is_taken)
    return order


def keys_in(sheet: Sheet, name: str) -> pl.Series:
    """Without the apostrophe that keeps a CSV output's text from being a formula."""
    codes, texts = Keys.of(_column(sheet, str(sheet.key_of(name))))
    texts = texts.str.replace(r"^'(\s*[-=+@])", "$1")
    return texts.gather(pl.Series(codes).replace(-1, None)).alias(name)


def earlier_clusters(
    output: Any, sheet: Sheet, names: list[str], k: int
) -> tuple[Labels, pl.Series, NDArray[np.intp]]:
    """Each row's cluster in an earlier output, found by the first of these columns that can."""
    earlier, _ = open_table(output, Reading())
    clusters = _clusters_in(earlier, k)
    flaw = "the two tables share no column of identifiers"
    pairs = [
        (keys_in(sheet, name), keys_in(earlier, name)) for name in filter(earlier.key_of, names)
    ]
    for now, then in sorted(
        pairs, key=lambda pair: (_counts_rows(pair[0]), not identifiers.names_person(pair[0].name))
    ):
        name = now.name
        if repeated := [key for own in (now, then) for key in _first_repeat(own)]:
            flaw = f"{quoted(repeated[:1])} repeats in column {name!r}"
        elif not (is_kept := then.is_in(now.drop_nulls().implode()).fill_null(False)).any():
            flaw = f"no value of {name!r} is in both tables"
        else:
            kept = then.filter(is_kept), clusters.filter(is_kept)
            before = now.replace_strict(*kept, default=-1).cast(pl.Int32).to_numpy()
            gone = clusters.filter(~is_kept & then.is_not_null()).to_numpy()
            return before, now, np.bincount(gone + 1, minlength=k + 1)[1:]
    raise TableError(
        f"the rows of {earlier.name} cannot be matched, as {flaw}; name a column with one value "
        "for each row as `identifier`"
    )


def _counts_rows(keys: pl.Series) -> bool:
    """Such a column is often made anew by each export."""
    return bool((keys.cast(pl.Int64, strict=False).diff()[1:] == 1).all(ignore_nulls=False))


def _first_repeat(keys: pl.Series) -> list[str]:
    return (known := keys.drop_nulls()).filter(~known.is_first_distinct()).head(1).to_list()


def _clusters_in(output: Sheet, k: int) -> pl.Series:
    """The last such column is the one that was added last."""
    keys = [key for key, name in output.names.items() if identifiers.is_own_cluster(name)]
    if not keys:
        raise TableError(
            f"{output.name} has no column 'cluster'; as `previous_output`, pass a table that the "
            "previous model has labelled"
        )
    cells = text_column(_column(output, keys[-1])).str.strip_chars().replace("", None)
    clusters = cells.cast(pl.Float64, strict=False)
    is_wrong = cells.is_not_null() & ~clusters.is_in(np.arange(k, dtype=float)).fill_null(False)
    if is_wrong.any():
        raise TableError(
            f"{output.name} has the cluster {quoted([cells.filter(is_wrong)[0]])}, but the "
            f"previous model has only 0 to {k - 1}; pass that model's own `previous_output`"
        )
    return clusters.fill_null(-1).cast(pl.Int32)


def _column(sheet: Sheet, key: str) -> pl.Series:
    return pl.concat(batch[key] for batch, _ in sheet.batches(ignore_progress))
