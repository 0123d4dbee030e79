"""k-means with a covariance for each cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.kmeans import BaseKMeans, FeatureWeights, Prepared, Refine, Scale
from centroidal._base.spaces import Space
from centroidal._common import parameters as _parameters
from centroidal._input.arrays import Floats
from centroidal._input.names import naming
from centroidal._input.sparse import SparseMatrix

if TYPE_CHECKING:
    from centroidal._common.parameters import Seed

# What a column that plays no part shows as its variance, which keeps each matrix invertible.
_IDLE_VARIANCE = 1e-6


class MahalanobisKMeans(BaseKMeans):
    """Hard clusters that each have a mean and a covariance, so they may be long, tilted or unequal.

    No column's unit has a say in the clusters. Parameters that are not listed are those of
    :class:`KMeans`. The textbook form is ``MahalanobisKMeans(k, distance="bare",
    init="random-partition", n_init=1, shrinkage=0, tol=0)``.

    Parameters
    ----------
    distance : {"likelihood", "bare"}, default "likelihood"
        A row's cost in a cluster: its squared Mahalanobis distance plus ``ln det(covariance) -
        2 ln(weight)``, or that distance alone, with which a wide cluster can swallow the rest.
    shrinkage : float, default 5
        The rows' worth of the pooled covariance that is mixed into each cluster's.
    init : str or array, default "k-means++"
        How each start's k-means fit begins. ``"random-partition"`` is itself the start. With an
        array, each row starts in the cluster of the nearest centre, in standardised columns.
    n_init : "auto" or int, default "auto"
        ``"auto"`` is 10. Starts take turns at standardised and whitened columns.
    refine : "auto", bool or float, default "auto"
        Up to 50 times this many soft iterations precede each start's hard ones.
    tol : float, default 1e-4
        Iterations end when one changes a row's mean cost by no more than this.
    scale, feature_weights
        These only set the unit of ``inertia_``, except that a weight of 0 drops a column.

    Attributes
    ----------
    covariances_ : array of shape (n_clusters, n_features, n_features), in the units of ``X``
    weights_ : array of shape (n_clusters,)
        Each cluster's share of the rows' weight.
    inertia_ : float
        The weighted sum of the rows' costs. It may be negative.
    """

    covariances_: Floats
    weights_: Floats
    metric = "mahalanobis"
    _kind_name = "mahalanobis-k-means"
    _fields: ClassVar[dict[str, str]] = {
        "covariances": "covariances_",
        "weights": "weights_",
        "standard_covariances": "_standard_covariances",
        "standard_factors": "_standard_factors",
        "log_volume": "_log_volume",
        "distance": "_cost",
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        distance: Literal["likelihood", "bare"] = "likelihood",
        shrinkage: float = 5.0,
        init: str | ArrayLike = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        refine: Refine = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        scale: Scale = None,
        feature_weights: FeatureWeights = None,
        random_state: Seed = None,
        n_threads: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.distance = distance
        self.shrinkage = shrinkage
        self.init = init
        self.n_init = n_init
        self.refine = refine
        self.max_iter = max_iter
        self.tol = tol
        self.scale = scale
        self.feature_weights = feature_weights
        self.random_state = random_state
        self.n_threads = n_threads
        self.verbose = verbose

    def _fit(self, data: Prepared, smaller: _native.ShapedPredictor | None = None) -> None:
        options = str(self.distance), _parameters.number("shrinkage", self.shrinkage), smaller
        # The starts are k-means fits.
        settings = self._settings(data)._replace(metric="euclidean")
        arguments = data.matrix, data.weights, settings, *options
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

    def _fit_grown(self, data: Prepared, smaller: Self) -> None:
        self._fit(data, smaller._predictor())

    def _reorder(self, order: NDArray[np.intp]) -> None:
        super()._reorder(order)
        self.covariances_, self.weights_ = self.covariances_[order], self.weights_[order]
        self._standard_covariances = self._standard_covariances[order]

    def _automatic_starts(self, init: str, refine: float) -> int:
        return 10

    def _predictor(self) -> _native.ShapedPredictor:
        factors = self._standard_factors.tolist()
        shapes = self._standard_covariances, self.weights_.tolist(), factors, self._log_volume
        return _native.ShapedPredictor(self._centers(), shapes, self._cost, self._threads())

    def _space(self, data: Prepared) -> Space:
        """The rows whitened by the pooled covariance: one distance for all pairs of rows."""
        assert not isinstance(data.matrix, SparseMatrix)
        pooled = np.tensordot(self.weights_, self._standard_covariances, 1)
        whitening = np.linalg.inv(np.linalg.cholesky(pooled)) * self._standard_factors
        whitened = (data.matrix - self.cluster_centers_[self.weights_.argmax()]) @ whitening.T
        return Space(whitened, None, "euclidean", 2, None, self._threads())

    def _for_sweep(self, data: Prepared, largest_k: int) -> Self:
        if self.distance == "bare":
            raise ValueError(
                "distance='bare' has much the same inertia at every k, so it cannot choose one; "
                "use distance='likelihood'"
            )
        return self
