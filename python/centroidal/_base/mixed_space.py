"""Judging a clustering of a mixed table."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._base.judges import scores_from_centers
from centroidal._base.spaces import Codes, Space
from centroidal._input.mixed import Encoded

if TYPE_CHECKING:
    from centroidal._mixed import Settings

# Fits to this many rows are compared with fits to this many shuffled copies of them.
_TESTED_ROWS = 1500
_SHUFFLES = 9
# The standard deviations by which the real rows must fit better.
_LEAD = 5


class MixedSpace(NamedTuple):
    """Labels come for all rows, but only those that have a value are in the `table` and judged."""

    table: Encoded
    has_values: NDArray[np.bool_]
    predictor: _native.MixedPredictor
    centers: Encoded
    settings: Settings

    @property
    def rows(self) -> int:
        return len(self.has_values)

    @property
    def pair_work(self) -> float:
        # With p = 1 there are no pairs.
        columns = self.table.numbers.shape[1] + self.table.codes.shape[1]
        return 0.1 if self.settings.distance[0] == 1 else 400 * columns

    def silhouette(self, codes: Codes, size: int | None, seed: int) -> _native.Silhouettes:
        sample = None if size is None else (size, seed)
        if self.has_values.all():
            return self.predictor.silhouette(self.table, codes, sample)
        own = np.unique(codes[self.has_values], return_inverse=True)[1].astype(np.uint32)
        found = self.predictor.silhouette(self.table, own, sample)
        # The other rows show 0, as one alone in its cluster does, but are not in the mean.
        values = np.where(self.has_values, np.nan, 0)
        values[np.flatnonzero(self.has_values)[found["rows"]]] = found["values"]
        found["rows"] = np.flatnonzero(~np.isnan(values)).astype(np.uint32)
        found["values"] = values[found["rows"]]
        return found

    def scores(self, codes: Codes) -> tuple[float, float]:
        codes = codes[self.has_values]
        own = self.predictor.transform(self.table)[np.arange(len(codes)), codes]
        return scores_from_centers(own, self.predictor.transform(self.centers), codes)

    def has_structure(self, codes: Codes) -> bool:
        """Whether the numbers have a valley, or the categories go with other columns."""
        return self._has_valley(codes[self.has_values]) or self._beats_shuffled()

    def _has_valley(self, codes: Codes) -> bool:
        factors = np.array(self.settings.distance[1])
        kept = (factors > 0) & ~np.isnan(self.centers.numbers[0])
        numbers = self.table.numbers[:, kept]
        whole = ~np.isnan(numbers).any(axis=1)
        found, labels = np.unique(codes[whole], return_inverse=True)
        if len(found) < 2 or not kept.any():
            return False
        rows = np.ascontiguousarray(numbers[whole])
        space = Space(rows, None, "euclidean", 2, factors[kept], self.settings.threads)
        return space.has_structure(labels.astype(np.uint32))

    def _beats_shuffled(self) -> bool:
        if self.table.codes.shape[1] == 0:
            return False
        rng = np.random.default_rng(0)
        drawn = rng.permutation(len(self.table.codes))[
            : max(_TESTED_ROWS, self.settings.n_clusters)
        ]
        numbers, codes = self.table.numbers[drawn], self.table.codes[drawn]
        copies = [codes, *(rng.permuted(codes, axis=0) for _ in range(_SHUFFLES))]
        real, *shuffled = (
            _native.fit_mixed(
                Encoded(numbers, np.ascontiguousarray(each), None), None, self.settings
            )["log_likelihood"]
            for each in copies
        )
        return bool(real > np.mean(shuffled) + _LEAD * np.std(shuffled, ddof=1) + 1e-9)
