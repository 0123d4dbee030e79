"""How much say each column gets, so that one which has no part in the clusters changes nothing."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._common.samples import full_rows, sampled_rows
from centroidal._input.arrays import Floats
from centroidal._input.mixed import MISSING, Encoded
from centroidal._selection.separation import Groups, separate_groups
from centroidal.table._steps.step import known

_TESTED_ROWS, _SEARCHED_ROWS = 8000, 2000
# Fewer rows show no ties, and among more columns no single one can take over.
_LEAST_ROWS, _MOST_COLUMNS = 30, 200
# With fewer rows than this, a column may matter though no tie shows.
_SURE_ROWS = 1000
# The numbers of groups that are looked for in a column on its own.
_LONE_KS = range(2, 7)
# Numbers with up to this many values are like categories.
_FEW_LEVELS = 3
# An amount shows no groups on its own if it has only this many values, as a price list has; if one
# value is this many times as common as any other, as a refund of 0 is; or if this share is blank.
_LISTED_LEVELS, _SPIKE, _MUCH_BLANK = 8, 5, 0.25
# From these associations on, a column is related to another, and counts in full.
_WEAK, _STRONG = 0.02, 0.25
# So many strongly tied categories are groups in themselves, and no mere city and its country.
_TIED_CATEGORIES = 3


class Relevance(NamedTuple):
    weights: Floats
    """For each standardised column, what its squared differences are multiplied by."""
    separate_k: int | None = None
    """The most clusters that all stand apart under those weights."""
    is_stretched: bool = False
    """Whether it took the spreads within those clusters to show them."""


def relevance(
    matrix: Floats,
    is_categorical: NDArray[np.bool_],
    is_kept: NDArray[np.bool_],
    ks: Sequence[int],
    seed: int,
) -> Relevance:
    """`is_kept` are the columns whose weight the user has settled."""
    sample, weights = matrix[sampled_rows(len(matrix), _TESTED_ROWS)], np.ones(matrix.shape[1])
    if len(sample) < _LEAST_ROWS or matrix.shape[1] > _MOST_COLUMNS:
        return Relevance(weights)
    sample = _standardised(sample, is_categorical)
    levels = [np.unique(known(values)) for values in sample.T]
    is_discrete = is_categorical | [len(own) <= _FEW_LEVELS for own in levels]
    parents = _parents(sample, is_categorical, [len(own) for own in levels])
    is_finest = parents == np.arange(len(parents))
    ties = _ties(sample, is_categorical, is_finest)[parents]
    has_tied_categories = np.count_nonzero(ties[is_discrete] >= _STRONG) >= _TIED_CATEGORIES

    # The search takes the first rows, which in a sorted table would be of one kind.
    shuffled = np.random.default_rng(0).permutation(sample)
    is_tied = (ties >= _WEAK) | is_kept
    # What several categories agree on counts for more than the shape of one amount.
    is_doubtful = np.array([_is_spiky(values) for values in sample.T]) & (ties < _STRONG)
    may_tell = is_kept | (~is_doubtful & (is_tied | (not has_tied_categories)))
    is_telling, groups = _groups(shuffled, ~is_discrete & may_tell, is_tied, ks, seed)
    if groups is not None:
        weights[~is_discrete], weights[is_telling] = 0, groups.stretch**2
        ties = _ties(sample, is_categorical, is_telling) if is_discrete.any() else ties
    elif not is_telling.any() and has_tied_categories:
        weights[~is_discrete] = 0
    weights[is_kept] = 1
    for at in np.flatnonzero(is_discrete & ~is_kept).tolist():
        weights[at] = min(1, ties[at] / _STRONG) if ties[at] >= _WEAK else 0
        if not is_categorical[at] and len(levels[at]) > 1:
            # Standardised, a yes and a no lie two deviations apart or more. They count as one.
            weights[at] /= max(1, np.diff(levels[at]).max()) ** 2
    if not weights.any():
        return Relevance(np.ones_like(weights))
    if groups is None:
        return Relevance(weights)
    return Relevance(weights, groups.k, bool(np.ptp(groups.stretch)))


def _groups(
    sample: Floats,
    is_amount: NDArray[np.bool_],
    is_tied: NDArray[np.bool_],
    ks: Sequence[int],
    seed: int,
) -> tuple[NDArray[np.bool_], Groups | None]:
    """The amounts that may tell groups apart, and any groups in them."""

    def groups_in(columns: Any, ks: Sequence[int]) -> Groups | None:
        points = sample[:, columns]
        return separate_groups(np.nan_to_num(points[full_rows(points)][:_SEARCHED_ROWS]), ks, seed)

    is_telling = is_amount & is_tied
    for at in np.flatnonzero(is_amount & ~is_tied).tolist():
        is_telling[at] = groups_in([at], _LONE_KS) is not None
    groups = groups_in(is_telling, ks) if is_telling.any() else None
    if (is_telling != is_amount).any() and len(sample) < _SURE_ROWS:
        least = (groups.k or 0) if groups else 0
        more = groups_in(is_amount, [k for k in ks if k > least])
        if more is not None and more.k is not None:
            return is_amount, more
    return is_telling, groups


def _is_spiky(values: Floats) -> bool:
    counts = np.sort(np.unique(known(values), return_counts=True)[1])
    if len(counts) <= _LISTED_LEVELS or counts[-1] > _SPIKE * counts[-2]:
        return True
    return bool(counts.sum() < (1 - _MUCH_BLANK) * len(values))


def _parents(
    sample: Floats, is_categorical: NDArray[np.bool_], levels: list[int]
) -> NDArray[np.intp]:
    """Each column itself, or the finest one that settles it, as a city settles its country."""
    parents = np.arange(len(levels))
    finest_first = sorted(np.flatnonzero(is_categorical).tolist(), key=lambda at: -levels[at])
    codes = {
        at: np.nan_to_num(sample[:_SEARCHED_ROWS, at], nan=-1).astype(np.intp)
        for at in finest_first
    }
    for fine, coarse in itertools.combinations(finest_first, 2):
        if parents[coarse] == coarse and levels[coarse] < levels[fine] <= len(sample) / _LEAST_ROWS:
            settled = np.empty(codes[fine].max() + 2, np.intp)
            settled[codes[fine]] = codes[coarse]
            if np.array_equal(settled[codes[fine]], codes[coarse]):
                parents[coarse] = parents[fine]
    return parents


def _standardised(sample: Floats, is_categorical: NDArray[np.bool_]) -> Floats:
    origins, spreads = _native.fit_scale("standard", sample, None, None)
    return np.where(is_categorical, sample, (sample - origins) / spreads)


def _ties(
    sample: Floats, is_categorical: NDArray[np.bool_], is_partner: NDArray[np.bool_]
) -> Floats:
    """Each column's strongest association with another of the partners."""
    codes = np.nan_to_num(sample.compress(is_categorical, 1), nan=int(MISSING)).astype(np.uint32)
    table = Encoded(sample.compress(~is_categorical, 1), codes, None)
    order, ties = np.argsort(is_categorical, kind="stable"), np.empty(len(is_categorical))
    ties[order] = _native.associations(table, np.flatnonzero(is_partner[order]).tolist())
    return ties
