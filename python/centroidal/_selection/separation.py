"""Whether clusters stand apart, and the most clusters that all do.

Two clusters are projected on the line through their means. Their separation is the distance between
the means there, in standard deviations within the two. Halves of a Gaussian cloud have 2.65 and
halves of a uniform one 3.46, so only groups with a gap between them have more.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal._kmeans import KMeans

# Clusters stand apart from this separation on, plus the second number over the root of their rows.
_APART, _CHANCE = 3.7, 7.0
_LEAST_ROWS = 3
# There are groups if clusters with this share of the rows stand apart, even if others touch.
_MANY_APART = 1 / 3
# Up to this many values, the gaps between them are no evidence of groups.
_LEVELS = 32
# No column is stretched by more than this.
_MOST_STRETCH = 100.0
_FEW_COLUMNS = 16


class Groups(NamedTuple):
    k: int | None
    """None if only some clusters stand apart."""
    stretch: Floats
    """What each column is multiplied by to show them."""


def rounding_variances(points: Floats) -> Floats:
    """For each column of a few levels, the variance of values that were spread over one step."""
    variances = np.zeros(points.shape[1])
    for column, values in enumerate(points.T):
        levels = np.unique(values)
        if 1 < len(levels) <= min(_LEVELS, len(values) / 4):
            variances[column] = np.median(np.diff(levels)) ** 2 / 12
    return variances


def stand_apart(
    points: Floats, labels: NDArray[np.int32], clusters: int, rounding: Floats
) -> NDArray[np.bool_]:
    """For each cluster, whether it is apart from every other."""
    members = _members(labels, clusters)
    sizes, rows = members.sum(axis=0), np.arange(len(points))
    means = _means(points, members)
    offsets, lines = points - means[labels], means[None] - means[:, None]
    lengths = np.square(lines).sum(axis=2)
    # A row is left out of its own mean, which with many columns it pulls towards itself.
    pull, own = 1 / np.maximum(sizes - 1, 1)[labels, None], np.square(offsets).sum(axis=1)[:, None]
    products = offsets @ means.T
    products -= products[rows, labels][:, None]
    with np.errstate(all="ignore"):
        line = np.sqrt(lengths[labels] + pull * (2 * products + pull * own))
        along = (1 + pull) * (products + pull * own) / line
        shifts, squares = (members.T @ terms / sizes[:, None] for terms in (along, along**2))
        spreads = np.maximum(squares - shifts**2, 0)
        variances = (spreads + spreads.T) / 2 + np.square(lines) @ rounding / lengths
        separations = (np.sqrt(lengths) - shifts - shifts.T) / np.sqrt(variances)
        is_apart = separations >= _APART + _CHANCE / np.sqrt(sizes + sizes[:, None])
    np.fill_diagonal(is_apart, sizes >= _LEAST_ROWS)
    return np.asarray(is_apart.all(axis=1))


def separate_groups(points: Floats, ks: Sequence[int], seed: int) -> Groups | None:
    """The most k-means clusters that all stand apart, among standardised points.

    Standardising shrinks a column the more, the better it parts the groups. So each k is also tried
    with columns in units of their spread within clusters.
    """
    rounding = rounding_variances(points)

    def labels_of(rows: Floats, k: int) -> NDArray[np.int32]:
        model = KMeans(k, refine=0.3, tol=1e-3, random_state=seed)
        model._fit(model._prepare(rows, None), None)
        return model.labels_

    def stretch_for(variances: Floats) -> Floats:
        stretch = np.maximum(variances + rounding, _MOST_STRETCH**-2) ** -0.5
        return np.asarray(stretch / math.sqrt(np.square(stretch).mean()))

    ks = [k for k in ks if 2 <= k <= len(points) / _LEAST_ROWS]
    starts, partial = [np.ones(points.shape[1])], None
    if ks and 1 < points.shape[1] <= _FEW_COLUMNS:
        # Groups in a row show in one column alone, where the others' noise would hide them.
        alone = (_within(own, labels_of(own, ks[-1])) for own in points.T[:, :, None])
        starts.append(stretch_for(np.concatenate(list(alone))))
    for k in reversed(ks):
        for stretch in starts:
            for _ in range(min(2, points.shape[1])):
                labels = labels_of(points * stretch, k)
                is_apart = stand_apart(points * stretch, labels, k, rounding * stretch**2)
                is_plain, stretch = stretch is starts[0], stretch_for(_within(points, labels))
                if is_apart.all():
                    return Groups(k, starts[0] if is_plain else stretch)
                if is_apart[labels].mean() >= _MANY_APART:
                    partial = Groups(None, starts[0])
    return partial


def _within(points: Floats, labels: NDArray[np.int32]) -> Floats:
    """Each column's variance within the clusters."""
    means = _means(points, _members(labels, labels.max() + 1))
    return np.asarray(np.square(points - means[labels]).mean(axis=0))


def _members(labels: NDArray[np.int32], clusters: int) -> Floats:
    return np.eye(clusters)[labels]


def _means(points: Floats, members: Floats) -> Floats:
    return np.asarray(members.T @ points / np.maximum(members.sum(axis=0), 1)[:, None])
