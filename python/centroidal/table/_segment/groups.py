"""Columns that only blur the clusters, and separate groups that make up a whole table.

Separate groups are rare in real tables. Where they exist, a column of noise can hide them, and
a silhouette can hardly tell their number from the next.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal import _internals, _native
from centroidal._base.spaces import VectorSpace
from centroidal._common.samples import full_rows, sampled_rows
from centroidal._input.arrays import Floats
from centroidal._input.mixed import MISSING, Encoded
from centroidal._kmeans import KMeans
from centroidal._many import fit_all
from centroidal.table._steps.step import Mask, known

_TESTED_ROWS, _SEARCHED_ROWS = 8000, 2000
# With fewer rows, in all or for each column, no test can show that a column is noise.
_LEAST_ROWS, _ROWS_PER_COLUMN = 50, 5
# Among more columns no single one can take over.
_MOST_COLUMNS = 200
# The numbers of groups that are looked for in a column on its own.
_LONE_KS = range(2, 7)
# An amount shows no groups on its own if it has only this many values, as a price list has; if one
# value is this many times as common as any other, as a refund of 0 is; or if this share is blank.
_LISTED_LEVELS, _SPIKE, _MUCH_BLANK = 8, 5, 0.25
# From these associations on, a column is related to another, and strongly so.
_WEAK, _STRONG = 0.02, 0.25
# Columns depend on each other from this many standard errors on.
_DEPENDENT = 3.5
_TESTED_LEVELS = 8


class Groups(NamedTuple):
    has_say: Mask
    k: int | None = None
    """The number of separate groups, if the columns that have a say show nothing else."""


def find(
    sample: Floats, is_categorical: Mask, is_named: Mask, ks: Sequence[int], seed: int
) -> Groups:
    """`is_named` marks the columns whose weight the user has settled."""
    sample, width = sample[sampled_rows(len(sample), _TESTED_ROWS)], sample.shape[1]
    if width > _MOST_COLUMNS:
        return Groups(np.ones(width, bool))
    origins, spreads = _native.fit_scale("standard", sample, None, None)
    sample = np.where(is_categorical, sample, (sample - origins) / spreads)
    is_kept = is_named | (len(sample) < max(_LEAST_ROWS, _ROWS_PER_COLUMN * width))
    ties = np.where(is_kept, 1, _ties(sample, is_categorical))
    sample = sample[sampled_rows(len(sample), _SEARCHED_ROWS)]

    def is_telling(at: int) -> bool:
        if is_categorical[at] or (ties[at] < _STRONG and _is_spiky(sample[:, at])):
            return False
        return ties[at] >= _WEAK or _separate(sample[:, [at]], _LONE_KS, seed) is not None

    tells = np.array(list(map(is_telling, range(width))))
    rows = sample[full_rows(sample[:, tells])]
    labels = _separate(rows[:, tells], ks, seed) if tells.any() else None
    if labels is None or _are_dependent(rows[:, ~tells], is_categorical[~tells], labels):
        # On its own, such a category would only double the clusters.
        has_say = ~is_categorical | (ties >= _WEAK)
        is_one = labels is None and 1 in ks
        is_one = is_one and not _are_dependent(
            sample, is_categorical, np.zeros(len(sample), np.int32)
        )
        return Groups(has_say if has_say.any() else ~has_say, 1 if is_one else None)
    # A row without any telling amount can be placed only by the categories.
    if np.isnan(sample[:, tells]).all(axis=1).any():
        tells |= is_categorical & (ties >= _WEAK)
    is_all = not (is_named | (is_kept & ~tells)).any()
    is_all = is_all and not _are_dependent(rows, is_categorical, labels)
    return Groups(tells | is_kept, int(labels.max()) + 1 if is_all else None)


def stand_apart(points: Floats, labels: NDArray[np.int32]) -> Mask:
    """For each cluster that has a point, whether gaps part it from its neighbours."""
    names, codes = np.unique(labels, return_inverse=True)
    if not 1 < len(names) < len(labels):
        return np.zeros(len(names), bool)
    space = VectorSpace(np.ascontiguousarray(points))
    return np.array(_native.stand_apart(space, codes.astype(np.uint32)))


def _separate(points: Floats, ks: Sequence[int], seed: int) -> NDArray[np.int32] | None:
    """The labels of the most k-means clusters that all stand apart, for the rows that are full."""
    points = np.nan_to_num(points[full_rows(points)])
    for k in reversed([k for k in ks if 2 <= k < len(points)]):
        model = KMeans(k, refine=0.3, tol=1e-3, random_state=seed)
        fit_all([model], [_internals.prepared(model, points)])
        if np.count_nonzero(stand_apart(points, model.labels_)) == k:
            return model.labels_
    return None


def _is_spiky(values: Floats) -> bool:
    counts = np.sort(np.unique(known(values), return_counts=True)[1])
    if len(counts) <= _LISTED_LEVELS or counts[-1] > max(_SPIKE * counts[-2], len(values) / 10):
        return True
    return bool(counts.sum() < (1 - _MUCH_BLANK) * len(values))


def _ties(sample: Floats, is_categorical: Mask) -> Floats:
    """Each column's strongest association with another."""
    codes = np.nan_to_num(sample.compress(is_categorical, 1), nan=int(MISSING)).astype(np.uint32)
    table = Encoded(sample.compress(~is_categorical, 1), codes, None)
    order, ties = np.argsort(is_categorical, kind="stable"), np.empty(len(is_categorical))
    ties[order] = _native.associations(table, list(range(len(order))))
    return ties


def _are_dependent(rows: Floats, is_categorical: Mask, labels: NDArray[np.int32]) -> bool:
    """Whether columns go together within some group, as they do if a segment hides in it.

    All pairs count in one χ² test, which shows what is too faint in any one of them.
    """
    for own in (rows[labels == group] for group in np.unique(labels) if rows.shape[1] > 1):
        bases = list(map(_basis, own.T, is_categorical))
        widths, scores = np.array([basis.shape[1] for basis in bases]), np.hstack(bases)
        if freedom := (widths.sum() ** 2 - np.square(widths).sum()) / 2:
            total = (len(own) - 1) * (np.square(scores.T @ scores).sum() - widths.sum()) / 2
            # Wilson and Hilferty (1931): the cube root is near normal.
            variance = 2 / (9 * freedom)
            if np.cbrt(total / freedom) > 1 - variance + _DEPENDENT * math.sqrt(variance):
                return True
    return False


def _basis(values: Floats, is_categorical: bool) -> Floats:
    """Orthonormal scores: of the ranks, or of the common categories. A missing value has 0."""
    is_known = ~np.isnan(values)
    _, codes, counts = np.unique(values[is_known], return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return np.empty((len(values), 0))
    if is_categorical:
        common = np.argsort(-counts, kind="stable")[: min(_TESTED_LEVELS, len(counts) - 1)]
        own = (codes[:, None] == common[counts[common] >= _ROWS_PER_COLUMN]).astype(float)
    else:
        own = (np.cumsum(counts) - counts / 2)[codes, None]
    scores = np.zeros((len(values), own.shape[1]))
    scores[is_known] = np.linalg.qr(own - own.mean(axis=0))[0]
    return scores
