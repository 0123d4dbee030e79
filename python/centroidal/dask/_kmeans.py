"""The estimator."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from dask.base import is_dask_collection
from dask.delayed import delayed
from numpy.typing import ArrayLike

from centroidal import _kmeans, _native
from centroidal._common import parameters
from centroidal._common.metrics import record_of
from centroidal._common.parameters import Array, InitName
from centroidal._common.steps import Callback, Reporter
from centroidal._input.arrays import Floats
from centroidal._input.names import in_order, names_of
from centroidal._input.scaling import Prepared, Scaling, column_factors, column_weights
from centroidal.dask import _frames
from centroidal.dask._chunks import Chunk, Chunks, as_table
from centroidal.dask._survey import survey


@dataclass(eq=False, repr=False, kw_only=True)
class KMeans(_kmeans.KMeans):
    """Euclidean or cosine k-means for a Dask array or data frame. Other input is fitted locally.

    The other parameters are those of :class:`centroidal.KMeans`. A saved model loads as that class.

    Parameters
    ----------
    init, n_init, refine
        These control the small fit that gives the initial centres. It runs on a sample of the rows
        for the tree initialisation, and otherwise on the candidates drawn by k-means||. An array
        is used directly if ``refine`` is off. ``"k-means||"`` is an alias of ``"k-means++"``.
    n_threads : int, optional
        The number of threads for each task. The default is 1, as a worker runs several at once.

    Attributes
    ----------
    labels_ : Dask array or series
        The result of :meth:`predict` on ``X``. It is lazy, so it holds a reference to ``X``. It is
        neither saved nor pickled.
    """

    init: InitName | Literal["k-means||"] | Array = "auto"  # type: ignore[assignment]

    def fit(
        self,
        X: Any,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        callback: Callback | None = None,
    ) -> Self:
        """Cluster the rows of ``X``. ``sample_weight`` may be a Dask array or series too."""
        if not is_dask_collection(X):
            return super().fit(X, y, sample_weight, callback=callback)
        with self._reporting(callback) as report:
            self._fit_chunks(Chunks(X, sample_weight), report)
            self.labels_ = self.predict(X)
        self._warn_of_flaws(stacklevel=3)
        return self

    def _fit_chunks(self, chunks: Chunks, report: Reporter | None) -> None:
        if callable(self.init):
            raise TypeError(
                "init is a function, which would need all the rows at once; pass the name of a "
                "method or an array of centres"
            )
        # No rows come to this process, so a made-up one gives their shape.
        data = Prepared(np.ones((1, chunks.columns)), chunks.names, None, Scaling())
        chosen, threads = self._core_parameters(data, report), self._task_threads()
        _native.check_parameters(chosen, chunks.columns)
        given = column_weights(self.feature_weights, chunks.names, chunks.columns)
        # A scale moves the origin, so only then is it known which rows have a direction.
        is_angular = record_of(chosen.metric).of_directions
        unscaled = Scaling(factors=column_factors(given, None, chosen.metric, chosen.p))
        directed = (unscaled, chosen.metric) if is_angular and self.scale is None else None
        found, origin, spreads = survey(chunks, self.scale, threads, directed)
        factors = column_factors(given, spreads, chosen.metric, chosen.p)
        scaling = Scaling(spreads, factors, origin if is_angular else None)
        data = data._replace(scaling=scaling)
        fit = _native.fit_chunks(
            found.rows,
            np.maximum(-found.least, found.largest),
            chunks.weight_exponent,
            lambda task: chunks.fold(
                _run_task, _native.merge_chunk_results, task, scaling, chosen.metric, threads
            ),
            self._core_parameters(data, report, chosen.seed),
        )
        self._adopt(fit, data)

    def predict(self, X: Any) -> Any:
        """Return each row's nearest centre. For Dask input, the result is a lazy Dask array.

        For a data frame that Dask may rearrange, such as a shuffled, joined or repartitioned one or
        one from Parquet, it is a Dask series with the same index. Either can be assigned to ``X``.
        """
        if not is_dask_collection(X):
            return super().predict(X)
        return self._by_chunks(X, _kmeans.KMeans.predict, np.empty(0, np.int32))

    def transform(self, X: Any) -> Any:
        """Return each row's distance to each centre. For Dask input, this is a lazy Dask array.

        Where :meth:`predict` gives a series, this is a Dask data frame with the same index.
        """
        if not is_dask_collection(X):
            return super().transform(X)
        self._require_fitted()
        X = as_table(X)
        types = X.dtypes if _frames.is_frame(X) else [X.dtype]
        dtype = np.float32 if all(each == np.float32 for each in types) else np.float64
        return self._by_chunks(
            X, _kmeans.KMeans._distances, np.empty((0, self._cluster_count()), dtype)
        )

    def score(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Return the negative inertia of ``X``, so that higher is better."""
        if not is_dask_collection(X):
            return super().score(X, y, sample_weight)
        model = self._for_tasks(X := as_table(X))
        is_named = _frames.is_frame(X) and self._columns is not None
        chunks = Chunks(X[self._columns] if is_named else X, sample_weight)
        return float(np.ldexp(chunks.fold(_score, float.__add__, model), chunks.weight_exponent))

    def _initialisation(self, data: Prepared) -> str | Floats:
        start = super()._initialisation(data)
        return "k-means++" if isinstance(start, str) and start == "k-means||" else start

    def _task_threads(self) -> int:
        return 1 if self.n_threads is None else parameters.threads(self.n_threads) or 1

    def _for_tasks(self, X: Any) -> _kmeans.KMeans:
        """An ordinary model with no tie to the fitted rows. It is checked against X's columns."""
        self._require_fitted()
        model = _kmeans.KMeans._from_document(self._document())
        if not _frames.is_frame(X):
            model._fitted_matrix(np.zeros((1, X.shape[1])))
        elif not _frames.may_hold_vectors(X):
            blank = np.zeros((1, len(X.columns)))
            model._fitted_matrix(in_order(blank, names_of(X), self._columns, "X"))
        return model.set_params(n_threads=self._task_threads())

    def _by_chunks(self, X: Any, method: Any, empty: Any) -> Any:
        model = self._for_tasks(X := as_table(X))
        if not _frames.is_frame(X):
            layout = {"chunks": (X.chunks[0], *empty.shape[1:]), "drop_axis": [1][empty.ndim - 1 :]}
            return X.map_blocks(
                _apply, method, delayed(model, traverse=False), empty, meta=empty, **layout
            )
        if _frames.takes_arrays(X):
            # Dask assigns an array by position, even where the index repeats.
            task, meta = _apply, empty
        else:
            task, meta = _apply_indexed, _apply_indexed(X._meta, method, model, empty)
            # Or else Dask takes a selection of the result's columns for one of X's.
            X = X.map_partitions(_same, meta=X._meta, enforce_metadata=False)
        return X.map_partitions(task, method, model, empty, meta=meta, enforce_metadata=False)

    def _state(self) -> dict[str, Any]:
        # Lazy labels would take the whole graph of the rows along.
        is_lazy = is_dask_collection(getattr(self, "labels_", None))
        return super()._state() | ({"labels": np.empty(0, np.int32)} if is_lazy else {})

    def _document(self) -> dict[str, Any]:
        document = super()._document()
        if isinstance(self.init, str) and self.init == "k-means||":
            document["parameters"]["init"] = "k-means++"
        return document


def _same(block: Any) -> Any:
    return block


def _apply(block: Any, method: Any, model: _kmeans.KMeans, empty: Any) -> Any:
    return method(model, block).astype(empty.dtype, copy=False) if len(block) else empty


def _apply_indexed(block: Any, method: Any, model: _kmeans.KMeans, empty: Any) -> Any:
    values, frame = _apply(block, method, model, empty), type(block)
    if values.ndim == 1:
        return frame({"cluster": values}, block.index)["cluster"]
    return frame(values, block.index, model.get_feature_names_out())


def _run_task(
    chunk: Chunk, task: bytes, scaling: Scaling, metric: str, threads: int
) -> bytes | None:
    data = Prepared.of(chunk.matrix, None, chunk.weights, scaling, metric, threads)
    if data.is_void:
        return None
    return _native.run_chunk_task(chunk.number, data.matrix, data.weights, task, threads)


def _score(chunk: Chunk, model: _kmeans.KMeans) -> float:
    return model.score(chunk.matrix, sample_weight=chunk.weights)
