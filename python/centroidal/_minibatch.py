"""k-means from small batches."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._base.kmeans import BaseKMeans, KMeansParameters, KMeansSweeper
from centroidal._common import parameters
from centroidal._common.steps import Reporter
from centroidal._input.arrays import Floats
from centroidal._input.names import naming
from centroidal._input.scaling import Prepared
from centroidal._input.sparse import Rows


@dataclass(eq=False, repr=False, kw_only=True)
class MiniBatchKMeans(BaseKMeans):
    """k-means in which each centre is the running mean of the rows that it wins in small batches.

    ``fit`` draws batches at random, and ends with ``n_clusters`` clusters that all hold a row.
    ``partial_fit`` takes the batches of a stream. Parameters that are not listed are those of
    :class:`KMeans`.

    Parameters
    ----------
    batch_size : int, default 1024
        The rows in each batch of ``fit``.
    metric : {"euclidean", "cosine"}, default "euclidean"
    init, n_init, refine
        Unless ``init`` is an array, the start is a short k-means fit to a coreset of the rows.
    max_iter : int, default 100
        The most passes' worth of batches.
    tol : float, default 0
        ``fit`` ends when one batch moves the centres by no more than this; see :class:`KMeans`.
    max_no_improvement : int or None, default 10
        ``fit`` ends after this many batches in a row that leave the smoothed inertia no lower.

    Attributes
    ----------
    labels_, inertia_
        After ``partial_fit``, those of the last batch.
    counts_ : array of shape (n_clusters,)
        The weight of the rows that each centre has learned from.
    n_steps_ : int
        The batches so far.
    """

    batch_size: int = 1024
    metric: Literal["euclidean", "cosine"] = "euclidean"
    max_iter: int = 100
    tol: float = 0.0
    max_no_improvement: int | None = 10

    counts_: Floats = field(init=False)
    n_steps_: int = field(init=False)
    _kind_name = "mini-batch-k-means"
    _fields: ClassVar[dict[str, str]] = {
        "counts": "counts_",
        "n_steps": "n_steps_",
        "rows_seen": "_rows_seen",
    }

    def partial_fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from ``X`` as one batch. A failed call leaves the model as it was.

        The first batch gives the scaling and, unless ``init`` is an array, the start; it should be
        like the rest.
        """
        before = None
        if self.__sklearn_is_fitted__():
            if str(self.metric) != self._distance[0]:
                raise ValueError(
                    f"metric={self.metric!r} is not valid; pass {self._distance[0]!r}, "
                    "which the stream began with"
                )
            data = self._prepare_as_fitted(X, sample_weight)
            before = (
                self._plain_predictor(),
                (self.counts_.tolist(), self._rows_seen, self.n_steps_),
            )
        else:
            data = self._prepare(X, sample_weight)
        with self._reporting() as report:
            arguments = data.matrix, data.weights, self._core_parameters(data, report), before
            self._adopt_learned(*naming(data.names, _native.fit_one_batch, *arguments), data)
        return self

    def _fit(self, data: Prepared, report: Reporter | None) -> None:
        size, patience = parameters.count("batch_size", self.batch_size), self.max_no_improvement
        if patience is not None:
            patience = parameters.count("max_no_improvement", patience, "None or ")
        histories = []

        def fit(rows: Rows, chosen: KMeansParameters) -> _native.Fit:
            found, history = _native.fit_batches(rows, data.weights, chosen, size, patience)
            histories.append(history)
            return found

        self._adopt_learned(self._fit_used_columns(data, report, fit), histories[0], data)

    def _sweeper(self, data: Prepared, largest_k: int) -> KMeansSweeper:
        return _Sweeper(self, data)

    def _adopt_learned(self, fit: _native.Fit, learned: _native.Learned, data: Prepared) -> None:
        self._adopt(fit, data)
        counts, self._rows_seen, self.n_steps_ = learned
        self.counts_ = np.array(counts, np.float64)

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
