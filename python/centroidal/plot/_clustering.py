"""What a picture of rows is drawn from: a fitted model, a sweep, or plain labels."""

from typing import Any, NamedTuple

import numpy as np

from centroidal._arrays import Floats
from centroidal._kmeans import KMeans
from centroidal._labels import encode
from centroidal._space import Codes, Space, space_of
from centroidal._sweep import KSweep


class Clustering(NamedTuple):
    space: Space
    codes: Codes
    names: list[str]
    """The name of each code."""
    centers: Floats | None
    """The model's centre for each code."""


def clustering_of(X: Any, source: Any, metric: str | None = None, p: float = 2) -> Clustering:
    if isinstance(X, KMeans | KSweep):
        raise TypeError("the rows come first; pass X, and then the model, the sweep or the labels")
    model = source.model if isinstance(source, KSweep) else source
    if not isinstance(model, KMeans):
        if hasattr(model, "fit"):
            raise TypeError(f"{type(model).__name__} is not of this library; pass its labels_")
        space = space_of(X, metric or "euclidean", p, None)
        codes, labels = encode(source, len(space.matrix))
        return Clustering(space, codes, list(map(str, labels)), None)
    if metric is not None:
        raise ValueError("a model brings its own metric; leave metric out, or pass model.labels_")
    space = model._fitted_space(X)
    codes, labels = encode(model.predict(space.matrix), len(space.matrix))
    return Clustering(
        space, codes, list(map(str, labels)), model.cluster_centers_[np.array(labels)]
    )
