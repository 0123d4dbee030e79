"""k-means from small batches."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.export import as_sklearn
from centroidal._base.kmeans import BaseKMeans, KMeansParameters, KMeansSweeper
from centroidal._base.protocol import Request
from centroidal._common import parameters
from centroidal._common.steps import Reporter
from centroidal._input.arrays import Floats
from centroidal._input.names import naming
from centroidal._input.scaling import Prepared
from centroidal._input.sparse import Rows
from centroidal._persist import checks
from centroidal._persist.state import Saved, vector_state


class Batches(NamedTuple):
    """The parameters that are this method's own, in the types that the core takes."""

    batch_size: int
    max_no_improvement: int | None
    init_size: int | None
    reassignment_ratio: float
    compute_labels: bool


@dataclass(eq=False, repr=False, kw_only=True)
class MiniBatchKMeans(BaseKMeans):
    """k-means that learns from small batches, for streams and very large inputs.

    Each centre is the running mean of the rows assigned to it. ``fit`` draws batches at random,
    and leaves no cluster empty. ``partial_fit`` learns from a stream, one batch at a time. The
    other parameters are those of :class:`KMeans`.

    Parameters
    ----------
    batch_size : int, default 1024
        The number of rows in each batch of ``fit``.
    metric : {"euclidean", "cosine"}, default "euclidean"
    init, n_init, refine
        If ``init`` is a name, these control a short k-means fit to a coreset (a weighted sample
        of the rows), which gives the initial centres. An array or a function gives them directly,
        without ``refine``. With a function, ``n_init`` (by default 3) repeats the whole fit.
    max_iter : int, default 100
        The maximum number of passes over the data, counted in rows drawn.
    tol : float, default 0
        ``fit`` stops when one batch shifts the centres by no more than this; see :class:`KMeans`.
    max_no_improvement : int or None, default 10
        ``fit`` stops after this many consecutive batches fail to lower the smoothed inertia.
    init_size : int, optional
        The approximate size of the coreset. By default it grows with ``n_clusters`` and
        ``batch_size``. A function as ``init`` is given this many random rows, or by default all.
    reassignment_ratio : float, default 0
        A centre whose count is below this fraction of the largest count is periodically moved to
        a random row. At 0, small clusters keep their centres.
    compute_labels : bool, default True
        ``False`` skips the final pass that labels the rows. There is then no ``labels_``, and
        ``inertia_`` is estimated from the last batches.

    Attributes
    ----------
    labels_, inertia_
        After ``partial_fit``, these describe only the last batch.
    counts_ : array of shape (n_clusters,)
        The total weight of the rows that each centre has learned from.
    n_steps_ : int
        The number of batches processed so far.
    """

    batch_size: int = 1024
    metric: Literal["euclidean", "cosine"] = "euclidean"
    max_iter: int = 100
    tol: float = 0.0
    max_no_improvement: int | None = 10
    init_size: int | None = None
    reassignment_ratio: float = 0.0
    compute_labels: bool = True

    counts_: Floats = field(init=False)
    n_steps_: int = field(init=False)
    _called_starts = 3
    _saved_as = Saved(
        "mini-batch-k-means",
        vector_state(),
        counts=("counts_", checks.floats("clusters", within=(0, math.inf))),
        n_steps=("n_steps_", checks.integer()),
        rows_seen=("_rows_seen", checks.integer()),
    )

    def partial_fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Update the model with ``X`` as one batch. If the call fails, the model is unchanged.

        The first batch sets the scaling and, unless ``init`` is an array, the initial centres, so
        it should be representative of the stream.
        """
        before = None
        if self.__sklearn_is_fitted__():
            if str(self.metric) != self._distance[0]:
                raise ValueError(
                    f"metric={self.metric!r} is not valid; pass {self._distance[0]!r}, "
                    "which the stream began with"
                )
            data = self._prepare_as_fitted(X, sample_weight)
            if data.is_void:
                self.inertia_, self._log_inertia = 0.0, -math.inf
                if self.compute_labels:
                    self.labels_ = self.predict(X)
                return self
            before = (
                self._plain_predictor(),
                (self.counts_.tolist(), self._rows_seen, self.n_steps_),
            )
        else:
            data = self._prepare(X, sample_weight)
        with self._reporting() as report:
            # Once a stream has centres, it needs no initialisation.
            is_moot = before and (callable(self.init) or isinstance(self.init, str))
            source = copy.copy(self).set_params(init="auto") if is_moot else self
            chosen, batches = source._core_parameters(data, report), self._batches()
            arguments = data.matrix, data.weights, chosen, batches, before
            self._adopt_learned(*naming(data.names, _native.fit_one_batch, *arguments), data)
        return self

    def fit_predict(
        self, X: Any, y: object = None, sample_weight: ArrayLike | None = None, **options: Any
    ) -> NDArray[np.int32]:
        """Fit, and return each row's label."""
        self.fit(X, sample_weight=sample_weight, **options)
        return self.labels_ if self.compute_labels else self.predict(X)

    def set_partial_fit_request(self, **requests: Request) -> Self:
        """Say what scikit-learn's metadata routing passes to ``partial_fit``."""
        return self._request("partial_fit", requests)

    def _batches(self) -> Batches:
        patience, size = self.max_no_improvement, self.init_size
        if patience is not None:
            patience = parameters.count("max_no_improvement", patience, "None or ", least=0)
        if size is not None:
            size = parameters.count("init_size", size, "None or ")
            clusters = parameters.count("n_clusters", self.n_clusters)
            size = size if size >= clusters else 3 * clusters
        return Batches(
            parameters.count("batch_size", self.batch_size),
            patience,
            size,
            parameters.number("reassignment_ratio", self.reassignment_ratio),
            parameters.flag("compute_labels", self.compute_labels),
        )

    def _rows_for_init(self, data: Prepared, generator: np.random.RandomState) -> Any:
        rows, size = data.for_user(), self._batches().init_size
        if size is None or size >= data.rows:
            return rows
        return rows[np.sort(generator.choice(data.rows, size, replace=False))]

    def _overruled(self) -> list[str]:
        if (used := self._batches().init_size) == self.init_size:
            return super()._overruled()
        return [
            f"init_size={self.init_size} should be larger than n_clusters={self.n_clusters}, so "
            f"{used} rows were used; pass more, or None",
            *super()._overruled(),
        ]

    def _as_sklearn(self) -> Any:
        return as_sklearn(self, *self._distance, self._scaling, "MiniBatchKMeans")

    def _fit(self, data: Prepared, report: Reporter | None) -> None:
        batches, histories = self._batches(), []

        def fit(rows: Rows, chosen: KMeansParameters) -> _native.Fit:
            found, history = _native.fit_batches(rows, data.weights, chosen, batches)
            histories.append(history)
            return found

        self._adopt_learned(self._fit_used_columns(data, report, fit), histories[0], data)

    def _sweeper(self, data: Prepared, largest_k: int) -> KMeansSweeper:
        return _Sweeper(self, data)

    def _adopt_learned(self, fit: _native.Fit, learned: _native.Learned, data: Prepared) -> None:
        self._adopt(fit, data)
        counts, self._rows_seen, self.n_steps_ = learned
        self.counts_ = np.array(counts, np.float64)
        if not self.compute_labels:
            del self.labels_

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        if not self.compute_labels and len(state.get("labels", [0])) == 0:
            del self.labels_

    def _reorder(self, order: NDArray[np.intp]) -> None:
        super()._reorder(order)
        self.counts_ = self.counts_[order]

    def _draws(self, drawn_start: bool, refine: float) -> bool:
        return True

    def _takes_sparse(self) -> bool:
        return True

    def _reads_narrow(self, metric: str, p: float) -> bool:
        return True


class _Sweeper(KMeansSweeper):
    def extend(self, model: MiniBatchKMeans, smaller: MiniBatchKMeans) -> None:
        # Batches could end above their start, and one whole iteration cannot.
        data = self.data
        fit = _native.fit(
            data.matrix, data.weights, model._core_parameters(data, None)._replace(max_iter=1)
        )
        counts = np.bincount(fit["labels"], data.weights, model.n_clusters).tolist()
        model._adopt_learned(fit, (counts, len(data.matrix), 1), data)
