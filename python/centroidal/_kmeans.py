"""k-means under each distance that has a best centre."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from centroidal import _native
from centroidal._base.kmeans import BaseKMeans
from centroidal._common.metrics import record_of
from centroidal._common.parameters import Metric
from centroidal._common.steps import Reporter
from centroidal._input.arrays import as_matrix
from centroidal._input.scaling import Prepared
from centroidal._persist.state import Saved, vector_state


@dataclass(eq=False, repr=False, kw_only=True)
class KMeans(BaseKMeans):
    """k-means clustering, with scikit-learn's interface.

    Each row gets its truly nearest centre: the one that subtracting the coordinates in float64
    would find. The clustering itself is in general a local optimum, as with any k-means. The same
    ``random_state`` gives identical results with any number of threads.

    Parameters
    ----------
    n_clusters : int, default 8
        The number of clusters.
    metric : str, default "euclidean"
        The distance: ``"euclidean"``, ``"manhattan"``, ``"minkowski"``, ``"chebyshev"``,
        ``"cosine"`` or ``"haversine"``. A centre is the point that minimises it: the mean for
        Euclidean, each column's median for Manhattan, and so on. Sparse ``X`` needs the Euclidean
        or cosine metric. ``"haversine"`` takes latitude and longitude in degrees, gives distances
        in kilometres, and minimises the squared straight-line distance through the globe.
    p : float, default 2
        The power of ``"minkowski"``, at least 1. Other metrics ignore it.
    init : str, callable or array of shape (n_clusters, n_features), default "auto"
        How the initial centres are chosen:

        - ``"auto"``: the tree for many clusters or columns, where it applies, and otherwise
          k-means++.
        - ``"k-means++"``: greedy k-means++.
        - ``"tree"``: a few clusters are divided repeatedly. It needs dense rows and the Euclidean
          or cosine metric.
        - ``"random"``: distinct rows, drawn at random.
        - ``"random-partition"``: the centres of a random partition of the rows.
        - ``"farthest"``: each centre is the row farthest from those already chosen.
        - An array of centres, in the units of ``X``.
        - A function ``init(X, n_clusters, random_state)`` that returns centres for each restart.
    n_init : "auto" or int, default "auto"
        The number of restarts, of which the best is kept and searched from. ``"auto"`` is normally
        1. It is 10 if ``init`` is a function, or is ``"random"`` or ``"random-partition"`` with
        ``refine`` off. With an array as ``init`` there is only one run.
    refine : "auto", bool or float, default "auto"
        Whether a local search moves centres from where they are least needed to where the error
        is largest. ``"auto"`` turns it on if ``init`` is a string, ``False`` gives the textbook
        algorithm, and a number multiplies the effort. If ``X`` has one column and the metric is
        Euclidean or Manhattan, any effort finds the global optimum.
    max_iter : int, default 300
        The maximum number of iterations in one run.
    tol : float, default 1e-4
        Iterations stop when the centres' squared shifts add up to at most ``tol`` times the
        variance *within* clusters, averaged over columns. At 0 they stop when no label changes.
    algorithm : {"auto", "lloyd", "elkan"}, default "auto"
        This affects the speed, never the result. ``"lloyd"`` stores no distance bounds, so it
        needs the least memory.
    scale : {None, "standard", "minmax", "robust"}, default None
        Divides each column by its standard deviation, range or interquartile range, as learned
        in ``fit``.
    feature_weights : array of shape (n_features,) or mapping, optional
        Multiplies each column's term of the distance, after scaling. A mapping gives weights by
        the column names of a data frame, and the other columns have weight 1.
    random_state : int, numpy Generator or RandomState, optional
        Pass an integer for reproducible results.
    n_threads : int, optional
        The maximum number of threads. The default is every CPU that the process may use.
    copy_x : bool, default True
        Accepted for compatibility with scikit-learn. It has no effect: ``fit`` never changes
        ``X``, so it needs no protective copy.
    verbose : bool, default False
        Prints the plan of the fit, each iteration, and a progress line.

    Attributes
    ----------
    cluster_centers_ : float64 array of shape (n_clusters, n_features)
        The centres, in the units of ``X``.
    labels_ : int32 array of shape (n_samples,)
        The cluster of each row.
    inertia_ : float
        The weighted sum of the rows' distances to their centres, in scaled units. Euclidean
        distances are squared, and Minkowski distances are raised to the power ``p``.
    n_iter_ : int
        The number of iterations, not counting those of the local search.
    scale_ : array of shape (n_features,), or None
        The number by which each column is divided.
    n_features_in_ : int
        The number of columns of ``X``.
    feature_names_in_ : array of str
        The column names, if ``X`` had any.

    Examples
    --------
    >>> KMeans(2, random_state=0).fit([[0, 0], [0, 1], [9, 0], [9, 1]]).inertia_
    1.0
    """

    metric: Metric = "euclidean"
    p: float = 2
    algorithm: Literal["auto", "lloyd", "elkan"] = "auto"
    copy_x: bool = True

    _saved_as = Saved("k-means", vector_state())

    @classmethod
    def from_centers(cls, centers: ArrayLike, **params: Any) -> Self:
        """Make a fitted model from centres that were computed elsewhere.

        ``params`` go to the constructor, for example ``metric``. If ``centers`` is a data frame,
        its column names become the feature names. ``inertia_`` is NaN.

        If the centres were fitted to columns divided by ``spreads``, pass them in the original
        units, with ``feature_weights=1 / spreads**2``. Use ``1 / spreads`` for Manhattan or
        Chebyshev, and ``1 / spreads**p`` for Minkowski.

        Examples
        --------
        >>> KMeans.from_centers([[0, 0], [9, 9]]).predict([[8, 7]]).tolist()
        [1]
        """
        if taken := {"n_clusters", "init", "scale"} & params.keys():
            raise ValueError(f"{min(taken)} follows from a fit, and there is none; leave it out")
        known = np.array(as_matrix(centers, "centers"), np.float64)
        model = cls(len(known), init=known, **params)
        fit: _native.Fit = {
            "centers": known.copy(),
            "labels": np.empty(0, np.uint32),
            "inertia": np.nan,
            "log_inertia": np.nan,
            "n_iter": 0,
            "occupied_clusters": len(known),
        }
        model._adopt(fit, model._prepare(centers, None))
        # A bad value or metric is then reported now, and not at the first request.
        model._predictor().predict(known[:1])
        return model

    def _fit(self, data: Prepared, report: Reporter | None) -> None:
        fit = self._fit_used_columns(
            data, report, lambda rows, chosen: _native.fit(rows, data.weights, chosen)
        )
        self._adopt(fit, data)

    def _takes_sparse(self) -> bool:
        return record_of(self.metric, self.p).has_means

    def _reads_narrow(self, metric: str, p: float) -> bool:
        return record_of(metric, p).has_means


@dataclass(eq=False, repr=False, kw_only=True)
class KMedians(KMeans):
    """k-medians clustering, which resists outliers.

    This is ``KMeans(metric="manhattan")``: a centre is the median of each column in its cluster.

    Examples
    --------
    >>> KMedians(1).fit([[0], [1], [1000]]).cluster_centers_.tolist()
    [[1.0]]
    """

    metric: Metric = field(default="manhattan", init=False)
    p: float = field(default=2, init=False)
    _saved_as = Saved("k-medians", vector_state("manhattan"))
