"""The estimator."""

import math
from typing import Any, Self

import dask.array
import numpy as np
from dask.base import is_dask_collection
from dask.delayed import delayed
from numpy.typing import ArrayLike

from centroidal import _kmeans, _native, _parameters, _scaling
from centroidal._arrays import Floats
from centroidal._clusterer import Prepared, Scaling, Settings
from centroidal._columns import names_of
from centroidal.dask import _rounds
from centroidal.dask._chunks import Chunk, Chunks, with_whole_rows
from centroidal.dask._passes import Passes
from centroidal.dask._survey import survey


class KMeans(_kmeans.KMeans):
    """Euclidean k-means for a Dask array or data frame. Other input is fitted in this process.

    Parameters that are not listed are those of :class:`centroidal.KMeans`, as which it is saved.

    Parameters
    ----------
    init, n_init, refine
        k-means|| draws candidates, and these say how the start is fitted to them. An array with
        no ``refine`` is the start itself. ``"k-means||"`` is another name for the default.
    n_threads : int, optional
        The threads of each task. By default 1, as a worker runs several tasks at once.

    Attributes
    ----------
    labels_ : Dask array
        It is computed when asked for, and is not saved.
    """

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of ``X``. ``sample_weight`` may be a Dask array or series too."""
        if not is_dask_collection(X):
            return super().fit(X, y, sample_weight)
        if self.metric != "euclidean":
            raise ValueError(f"metric={self.metric!r} is not valid for Dask; pass 'euclidean'")
        chunks = Chunks(X, sample_weight)
        # No rows come to this process, so a blank one gives their shape.
        data = Prepared(
            np.zeros((1, chunks.columns)), chunks.names, None, Scaling(None, None, None)
        )
        settings = self._checked(self._settings(data), chunks.columns)
        found, spreads = survey(chunks, self.scale, self._task_threads())
        if settings.n_clusters > found.rows:
            raise ValueError(
                f"n_clusters={settings.n_clusters} exceeds the rows of X (n_samples={found.rows}); "
                f"pass n_clusters <= {found.rows} or supply more rows"
            )
        factors = self._factors(chunks, spreads)
        # In units of the largest value, no square overflows or underflows.
        ones = np.ones(chunks.columns) if factors is None else factors
        exponent = math.frexp((np.maximum(-found.least, found.largest) * ones).max())[1]
        passes = Passes(chunks, np.ldexp(ones, -exponent), self._task_threads())
        start = _rounds.start(passes, settings._replace(column_factors=factors))
        centers, tally, rounds = _rounds.converge(passes, start, settings, 2 * exponent)
        with np.errstate(all="ignore"):
            fit: _native.Fit = {
                "centers": centers,
                "labels": np.empty(0, np.uint32),
                "inertia": float(np.ldexp(tally.inertia, 2 * exponent)),
                "log_inertia": float(np.log2(tally.inertia)) + 2 * exponent,
                "n_iter": rounds,
                "occupied_clusters": int(np.count_nonzero(tally.weights)),
            }
        self._adopt(fit, data._replace(scaling=Scaling(spreads, factors, None)))
        self.labels_ = self.predict(X)
        self._warn_of_flaws(stacklevel=3)
        return self

    def predict(self, X: Any) -> Any:
        """Each row's nearest centre; for a Dask collection, as a lazy Dask array."""
        if not is_dask_collection(X):
            return super().predict(X)
        return self._by_chunks(X, _kmeans.KMeans.predict, np.empty(0, np.int32))

    def transform(self, X: Any) -> Any:
        """Each row's distance to each centre; for a Dask collection, as a lazy Dask array."""
        if not is_dask_collection(X):
            return super().transform(X)
        self._require_fitted()
        dtype = np.float32 if getattr(X, "dtype", None) == np.float32 else np.float64
        return self._by_chunks(
            X, _kmeans.KMeans._distances, np.empty((0, self._cluster_count()), dtype)
        )

    def score(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the inertia of ``X``, so that higher is better."""
        if not is_dask_collection(X):
            return super().score(X, y, sample_weight)
        model = self._for_tasks(X)
        is_named = names_of(X) is not None and self._columns is not None
        chunks = Chunks(X[self._columns] if is_named else X, sample_weight)
        return chunks.fold(_score, float.__add__, model)

    def _start(self, data: Prepared) -> str | Floats:
        start = super()._start(data)
        return "k-means++" if isinstance(start, str) and start == "k-means||" else start

    def _checked(self, settings: Settings, columns: int) -> Settings:
        """Lets the core judge the parameters on blank rows, before any pass over the real ones."""
        trial = settings._replace(n_init=1, max_iter=1, refine=min(settings.refine, 0), report=None)
        if isinstance(settings.init, str):
            trial = trial._replace(n_clusters=1)
        _native.fit(np.zeros((trial.n_clusters, columns), np.float32), None, trial)
        return settings

    def _factors(self, chunks: Chunks, spreads: Floats | None) -> Floats | None:
        if self.feature_weights is None:
            return None if spreads is None else 1 / spreads
        roots = np.sqrt(_scaling.column_weights(self.feature_weights, chunks.names, chunks.columns))
        return roots if spreads is None else roots / spreads

    def _task_threads(self) -> int:
        return 1 if self.n_threads is None else _parameters.threads(self.n_threads) or 1

    def _for_tasks(self, X: Any) -> _kmeans.KMeans:
        """An ordinary model with no tie to the fitted rows. It is checked against X's columns."""
        self._require_fitted()
        model = _kmeans.KMeans._from_document(self._document())
        if names_of(X) is None:
            model._fitted_matrix(np.zeros((1, with_whole_rows(X).shape[1])))
        else:
            model._fitted_matrix(X._meta_nonempty)
        return model.set_params(n_threads=self._task_threads())

    def _by_chunks(self, X: Any, method: Any, empty: Any) -> Any:
        model = delayed(self._for_tasks(X), traverse=False)
        if names_of(X) is None:
            X = with_whole_rows(X)
            layout = {"chunks": (X.chunks[0], *empty.shape[1:]), "drop_axis": [1][empty.ndim - 1 :]}
            return X.map_blocks(_apply, method, model, empty, meta=empty, **layout)
        shape, blocks = (np.nan, *empty.shape[1:]), X.to_delayed()
        parts = (delayed(_apply)(block, method, model, empty) for block in blocks)
        arrays = [dask.array.from_delayed(part, shape, meta=empty) for part in parts]
        return dask.array.concatenate(arrays)

    def _document(self) -> dict[str, Any]:
        document = super()._document()
        if is_dask_collection(self.labels_):
            document["state"]["labels"] = np.empty(0, np.int32)
        if isinstance(self.init, str) and self.init == "k-means||":
            document["parameters"]["init"] = "k-means++"
        return document


def _apply(block: Any, method: Any, model: _kmeans.KMeans, empty: Any) -> Any:
    return method(model, block).astype(empty.dtype, copy=False) if len(block) else empty


def _score(chunk: Chunk, model: _kmeans.KMeans) -> float:
    return model.score(chunk.matrix, sample_weight=chunk.weights)
