"""Judging a clustering of a mixed table."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from centroidal import _native
from centroidal._judges import scores_from_centers
from centroidal._mixed_input import Encoded
from centroidal._space import Codes, Space

if TYPE_CHECKING:
    from centroidal._mixed import Settings

# Fits to this many rows are compared with fits to this many shuffled copies of them.
_TESTED_ROWS = 1500
_SHUFFLES = 9
# The standard deviations by which the real rows must fit better.
_LEAD = 5


class MixedSpace(NamedTuple):
    table: Encoded
    predictor: _native.MixedPredictor
    centers: Encoded
    settings: Settings

    @property
    def rows(self) -> int:
        return len(self.table.numbers)

    @property
    def pair_work(self) -> float:
        # With p = 1 there are no pairs.
        columns = self.table.numbers.shape[1] + self.table.codes.shape[1]
        return 0.1 if self.settings.distance[0] == 1 else 400 * columns

    def silhouette(self, codes: Codes, size: int | None, seed: int) -> _native.Silhouettes:
        return self.predictor.silhouette(self.table, codes, None if size is None else (size, seed))

    def scores(self, codes: Codes) -> tuple[float, float]:
        own = self.predictor.transform(self.table)[np.arange(self.rows), codes]
        return scores_from_centers(own, self.predictor.transform(self.centers), codes)

    def has_structure(self, codes: Codes) -> bool:
        """Whether the numbers have a valley, or the categories go with other columns."""
        return self._has_valley(codes) or self._beats_shuffled()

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
        drawn = rng.permutation(self.rows)[: max(_TESTED_ROWS, self.settings.n_clusters)]
        numbers, codes = self.table.numbers[drawn], self.table.codes[drawn]
        copies = [codes, *(rng.permuted(codes, axis=0) for _ in range(_SHUFFLES))]
        real, *shuffled = (
            _native.fit_mixed(
                Encoded(numbers, np.ascontiguousarray(each), None), None, self.settings
            )["log_likelihood"]
            for each in copies
        )
        return bool(real > np.mean(shuffled) + _LEAD * np.std(shuffled, ddof=1) + 1e-9)
