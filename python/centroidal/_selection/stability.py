"""Whether clusters come again when the rows are resampled."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from centroidal._base.clusterer import BaseClusterer
from centroidal._input.arrays import Floats
from centroidal._many import fit_all, side_by_side

RESAMPLES = 20


def stability(
    estimator: BaseClusterer,
    rows: NDArray[Any],
    labels: NDArray[np.int32],
    weights: Floats,
    progress: Callable[[float], object],
) -> Floats:
    """For each cluster, its mean Jaccard index with the likest one of a refit (Hennig, 2007).

    Each refit starts afresh, on as many rows drawn with replacement. A cluster that is never drawn
    has 0.
    """
    k = estimator.n_clusters
    sums, trials = np.zeros((2, k))
    for drawn, refit in _refits(estimator, rows, weights, progress):
        pairs = labels[drawn] * np.intp(k) + refit.labels_
        shared = np.bincount(pairs, weights[drawn], k * k).reshape(k, k)
        own = shared.sum(axis=1)
        either = own[:, None] + shared.sum(axis=0) - shared
        sums += np.divide(shared, either, np.zeros((k, k)), where=shared > 0).max(axis=1)
        trials += own > 0
    return np.asarray(sums / np.maximum(trials, 1))


def _refits(
    estimator: BaseClusterer,
    rows: NDArray[Any],
    weights: Floats,
    progress: Callable[[float], object],
) -> Iterator[tuple[NDArray[np.intp], BaseClusterer]]:
    """Each resample's distinct rows, and the fit to them."""
    generator, samples, models, inputs = np.random.default_rng(0), [], [], []
    for trial in range(RESAMPLES):
        progress(trial / RESAMPLES)
        copies = np.bincount(generator.integers(len(rows), size=len(rows)), minlength=len(rows))
        samples.append(drawn := np.flatnonzero(copies))
        k = min(estimator.n_clusters, len(drawn))
        models.append(copy.copy(estimator).set_params(n_clusters=k, random_state=trial))
        inputs.append(models[-1]._prepare(rows[drawn], (weights * copies)[drawn]))
        if trial + 1 == RESAMPLES or len(models) >= side_by_side(estimator, inputs[0]):
            fit_all(models, inputs)
            yield from zip(samples, models, strict=True)
            samples, models, inputs = [], [], []
