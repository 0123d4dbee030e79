"""k-means with a covariance for each cluster."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from centroidal import _native
from centroidal._base.clusterer import Coordinates
from centroidal._base.kmeans import BaseKMeans, KMeansSweeper
from centroidal._base.spaces import VectorSpace
from centroidal._common import parameters
from centroidal._common.steps import Reporter
from centroidal._input.arrays import Floats
from centroidal._input.names import naming
from centroidal._input.scaling import Prepared, Scaling
from centroidal._persist import checks
from centroidal._persist.state import Saved, vector_state

# What a column that plays no part shows as its variance, which keeps each matrix invertible.
_IDLE_VARIANCE = 1e-6


# Extreme values or weights can make them overflow, so they have no range.
_MATRICES = checks.array(np.float64, "clusters", "features", "features")


def _are_positive_definite(covariances: Any) -> bool:
    """The core decides, as another factorisation could disagree on a nearly singular matrix."""
    clusters, features, _ = covariances.shape
    shapes = covariances, [1.0] * clusters, [1.0] * features, 0.0
    try:
        _native.ShapedPredictor(np.zeros((clusters, features)), shapes, "bare", 1)
    except ValueError:
        return False
    return True


@dataclass(eq=False, repr=False, kw_only=True)
class MahalanobisKMeans(BaseKMeans):
    """k-means with a covariance for each cluster, for elongated, tilted or unequal clusters.

    Each row belongs to one cluster. The clusters do not depend on the units of the columns. The
    other parameters are those of :class:`KMeans`. For the textbook algorithm, use
    ``MahalanobisKMeans(k, distance="bare", init="random-partition", n_init=1, shrinkage=0,
    tol=0)``.

    Parameters
    ----------
    distance : {"likelihood", "bare"}, default "likelihood"
        The cost of assigning a row to a cluster. ``"likelihood"`` is the squared Mahalanobis
        distance plus ``ln det(covariance) - 2 ln(weight)``. ``"bare"`` is that squared distance
        alone, which can let one wide cluster absorb the others.
    shrinkage : float, default 5
        Shrinks each cluster's covariance towards the pooled one, which counts as this many rows.
    init : str or array, default "auto"
        Each restart begins with a k-means fit, which is initialised by this method.
        ``"random-partition"`` skips that fit. So does an array: each row then begins in the
        cluster of its nearest centre, measured on standardised columns.
    n_init : "auto" or int, default "auto"
        The number of restarts, which alternate between standardised and whitened columns.
        ``"auto"`` is 10, falling to 2 for large problems.
    refine : "auto", bool or float, default "auto"
        Each restart runs up to ``50 * refine`` soft (EM) iterations before the hard assignments.
    tol : float, default 1e-4
        Iterations stop when the mean cost per row changes by no more than this.
    scale, feature_weights
        These only set the unit of ``inertia_``, except that a weight of 0 drops a column.

    Attributes
    ----------
    covariances_ : array of shape (n_clusters, n_features, n_features)
        Each cluster's covariance matrix, in the units of ``X``.
    weights_ : array of shape (n_clusters,)
        Each cluster's share of the total sample weight.
    inertia_ : float
        The weighted sum of the rows' costs. It may be negative.
    """

    distance: Literal["likelihood", "bare"] = "likelihood"
    shrinkage: float = 5.0

    covariances_: Floats = field(init=False)
    weights_: Floats = field(init=False)
    metric: str = field(default="mahalanobis", init=False)
    _saved_as = Saved(
        "mahalanobis-k-means",
        vector_state("mahalanobis"),
        covariances=("covariances_", _MATRICES),
        weights=(
            "weights_",
            checks.every(checks.floats("clusters", within=checks.SHARE), checks.NOT_ALL_ZERO),
        ),
        standard_covariances=(
            "_standard_covariances",
            checks.every(_MATRICES, checks.rule("be positive definite", _are_positive_definite)),
        ),
        standard_factors=("_standard_factors", checks.floats("features", within=checks.MAGNITUDE)),
        log_volume=("_log_volume", checks.number(*checks.FINITE)),
        distance=("_cost", checks.one_of("likelihood", "bare")),
    )

    def _fit(
        self,
        data: Prepared,
        report: Reporter | None,
        smaller: _native.ShapedPredictor | None = None,
    ) -> None:
        options = (
            str(self.distance),
            parameters.number("shrinkage", self.shrinkage),
            isinstance(self.n_init, str),
        )
        # The starts are k-means fits.
        chosen = self._core_parameters(data, report)._replace(metric="euclidean")
        arguments = data.matrix, data.weights, chosen, options, smaller
        fit, (covariances, shares, factors, log_volume) = naming(
            data.names, _native.fit_mahalanobis, *arguments
        )
        self._adopt(fit, data)
        self.weights_ = np.array(shares)
        # Predictions use the standardised covariances, which are in range at any magnitude.
        self._standard_covariances, self._standard_factors = covariances, np.array(factors)
        self._log_volume, self._cost = log_volume, options[0]
        kept = self._standard_factors > 0
        spreads = np.divide(1, factors, np.full(len(kept), _IDLE_VARIANCE**0.5), where=kept)
        with np.errstate(over="ignore", under="ignore", invalid="ignore"):
            self.covariances_ = covariances * np.outer(spreads, spreads)

    def _reorder(self, order: NDArray[np.intp]) -> None:
        super()._reorder(order)
        self.covariances_, self.weights_ = self.covariances_[order], self.weights_[order]
        self._standard_covariances = self._standard_covariances[order]

    def _predictor(self) -> _native.ShapedPredictor:
        factors = self._standard_factors.tolist()
        shapes = self._standard_covariances, self.weights_.tolist(), factors, self._log_volume
        return _native.ShapedPredictor(self._centers(), shapes, self._cost, self._threads())

    def _space(self, data: Prepared) -> VectorSpace:
        """The rows whitened by the pooled covariance: one distance for all pairs of rows."""
        whitened = naming(data.names, self._predictor().whiten, data.matrix)
        return VectorSpace(whitened.reshape(data.matrix.shape), threads=self._threads())

    def _coordinates(self, X: Any) -> Coordinates:
        return super()._coordinates(X)._replace(scaling=Scaling(factors=self._standard_factors))

    def _sweeper(self, data: Prepared, largest_k: int) -> KMeansSweeper:
        if self.distance == "bare":
            raise ValueError(
                "distance='bare' has much the same inertia at every k, so it cannot choose one; "
                "use distance='likelihood'"
            )
        return _Sweeper(self, data)


class _Sweeper(KMeansSweeper):
    def extend(self, model: MahalanobisKMeans, smaller: MahalanobisKMeans) -> None:
        model._fit(self.data, None, smaller._predictor())
