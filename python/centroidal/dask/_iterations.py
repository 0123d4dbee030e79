"""k-means|| (Bahmani et al., 2012), and the core's iterations, each a pass over the chunks."""

from typing import NamedTuple

import numpy as np

from centroidal import _native
from centroidal._base.kmeans import Settings
from centroidal._input.arrays import Floats
from centroidal.dask._passes import Passes, Tally

_DRAWS = 4
_LEAST_DRAWN = 128


class Outcome(NamedTuple):
    centers: Floats
    tally: Tally
    iterations: int


def start(passes: Passes, settings: Settings) -> Floats:
    """Draws candidates, and fits in this process to the mean and weight of each one's rows."""
    if not isinstance(settings.init, str) and not settings.refine:
        return settings.init.copy()
    candidates, k = np.empty((0, passes.chunks.columns)), settings.n_clusters
    for number in range(_DRAWS):
        drawn = passes.draw(candidates, max(2 * k, _LEAST_DRAWN), [settings.seed, number])
        candidates = np.concatenate([candidates, drawn])
    weights, means, *_ = passes.tally(candidates)
    if np.count_nonzero(weights) <= k:
        return np.resize(means[weights > 0], (k, means.shape[1]))
    return _native.fit(means, weights, settings._replace(report=None))["centers"]


def converge(passes: Passes, centers: Floats, settings: Settings) -> Outcome:
    """Stops as the core does. The tests hold the two to the same iterations and centres."""
    tally = _relabelled(passes, centers)
    for number in range(1, settings.max_iter + 1):
        if settings.report is not None:
            settings.report(
                f"  iteration {number}: inertia {passes.in_user_units(tally.scatter)[1]:.6e}"
            )
        shift = (((tally.means - centers) * passes.factors) ** 2).sum() * centers.shape[1]
        is_settled = (
            settings.tol > 0 and shift <= settings.tol * tally.scatter / tally.weights.sum()
        )
        before, centers = tally, tally.means.copy()
        tally = _relabelled(passes, centers)
        if is_settled or number == settings.max_iter:
            break
        if tally.fingerprint == before.fingerprint:
            # The core counts the iteration that finds nothing to change.
            return Outcome(centers, tally, number + 1)
    return Outcome(centers, tally, number)


def _relabelled(passes: Passes, centers: Floats) -> Tally:
    """Moves each empty cluster's centre to the row that is then farthest, while there is one."""
    tally = passes.tally(centers)
    for _ in range(len(centers)):
        has_moved = False
        for cluster in np.flatnonzero(tally.weights == 0):
            if len(farthest := passes.draw(centers, 1, None)) == 0:
                break
            centers[cluster], has_moved = farthest[0], True
        if not has_moved:
            break
        tally = passes.tally(centers)
    return tally
