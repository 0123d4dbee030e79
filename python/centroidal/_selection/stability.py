"""Whether clusters come again when the rows are resampled."""

import copy
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from centroidal._base.clusterer import BaseClusterer
from centroidal._input.arrays import Floats

RESAMPLES = 20


def stability(
    estimator: BaseClusterer,
    rows: NDArray[Any],
    labels: NDArray[np.int32],
    weights: Floats,
    starts: int | Literal["auto"],
    progress: Callable[[float], object],
) -> Floats:
    """For each cluster, its mean Jaccard index with the likest one of a refit (Hennig, 2007).

    Each refit starts afresh, on as many rows drawn with replacement. A cluster that is never drawn
    has 0.
    """
    k, generator = estimator.n_clusters, np.random.default_rng(0)
    sums, trials = np.zeros((2, k))
    for trial in range(RESAMPLES):
        progress(trial / RESAMPLES)
        copies = np.bincount(generator.integers(len(rows), size=len(rows)), minlength=len(rows))
        drawn = np.flatnonzero(copies)
        refit = copy.copy(estimator).set_params(n_clusters=min(k, len(drawn)), random_state=trial)
        refit.n_init = starts
        refit._fit(refit._prepare(rows[drawn], (weights * copies)[drawn]), None)
        pairs = labels[drawn] * np.intp(k) + refit.labels_
        shared = np.bincount(pairs, weights[drawn], k * k).reshape(k, k)
        own = shared.sum(axis=1)
        either = own[:, None] + shared.sum(axis=0) - shared
        sums += np.divide(shared, either, np.zeros((k, k)), where=shared > 0).max(axis=1)
        trials += own > 0
    return np.asarray(sums / np.maximum(trials, 1))
