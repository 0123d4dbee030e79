"""Judging a clustering of objects, which have distances but no means."""

from typing import NamedTuple

import numpy as np

from centroidal import _native
from centroidal._base.spaces import Codes, Space
from centroidal._input.arrays import Floats
from centroidal._input.objects import Calls, Condensed, Edges, Objects, Series, Symbols

# The objects that are laid out as points, for the test of structure.
_EMBEDDED = 800


class ObjectSpace(NamedTuple):
    objects: Objects
    threads: int | None
    medoids: Codes | None = None

    @property
    def rows(self) -> int:
        return self.objects.rows

    @property
    def pair_work(self) -> float:
        if isinstance(self.objects, Series):
            return 100 + 5 * (len(self.objects.steps) / self.rows) ** 2 / self.objects.channels
        return {Calls: 1e5, Symbols: 3e3, Edges: 3e3, Condensed: 200}.get(type(self.objects), 100)

    def silhouette(self, codes: Codes, size: int | None, seed: int) -> "_native.Silhouettes":
        objects = self.objects
        if isinstance(objects, Calls) and objects.memory is None:
            objects.memory = {}
        return _native.object_silhouette(
            objects, codes, None if size is None else (size, seed), self.threads
        )

    def scores(self, codes: Codes) -> tuple[float, float]:
        assert self.medoids is not None
        table = self._table(np.arange(self.rows, dtype=np.uint32), self.medoids)
        return scores_from_centers(table[np.arange(self.rows), codes], table[self.medoids], codes)

    def has_structure(self, codes: Codes) -> bool:
        """The test for vectors, on a sample that classical scaling has turned into some."""
        assert self.medoids is not None
        drawn = np.random.default_rng(0).permutation(self.rows)[:_EMBEDDED]
        sample = np.union1d(drawn, np.unique(codes, return_index=True)[1]).astype(np.uint32)
        table = self._table(sample, sample)
        squares = ((table + table.T) / (table.max() or 1.0)) ** 2
        np.fill_diagonal(squares, 0)
        squares -= squares.mean(axis=0)
        variances, directions = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
        kept = variances >= 1e-9 * variances[-1]
        points = np.ascontiguousarray(directions[:, kept] * np.sqrt(variances[kept].clip(0)))
        labels = np.unique(codes[sample], return_inverse=True)[1].astype(np.uint32)
        return Space(points, None, "euclidean", 2, None, self.threads).has_structure(labels)

    def _table(self, rows: Codes, targets: Codes) -> Floats:
        return _native.distance_table(self.objects, rows, targets, self.threads)


def scores_from_centers(own: Floats, between: Floats, codes: Codes) -> tuple[float, float]:
    """Calinski and Harabasz's and Davies and Bouldin's, with centres in place of means.

    `own` holds each row's distance to its centre, and `between` those between the centres.
    """
    unit = max(own.max(), between.max()) or 1.0
    own, between = own / unit, between / unit
    sizes = np.bincount(codes, minlength=len(between))
    within, apart = own @ own, sizes @ between**2 @ sizes / (2 * len(own))
    ratio = apart / within * (len(own) - len(sizes)) / (len(sizes) - 1) if within > 0 else 1.0
    radii = np.bincount(codes, own, len(sizes)) / np.maximum(sizes, 1)
    np.fill_diagonal(between, 0)
    worst = np.divide(radii[:, None] + radii, between, np.zeros_like(between), where=between > 0)
    return float(ratio), float(worst.max(axis=1).mean())
