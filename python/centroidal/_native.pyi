from collections.abc import Callable
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from centroidal._arrays import Floats, Matrix
from centroidal._kmeans import Settings
from centroidal._space import Space

__version__: str

class _Fit(TypedDict):
    centers: Floats
    labels: NDArray[np.uint32]
    inertia: float
    log_inertia: float
    n_iter: int
    occupied_clusters: int

class Silhouettes(TypedDict):
    rows: NDArray[np.uint32]
    values: Floats
    mean: float
    standard_error: float

def fit(
    x: Matrix,
    weights: Floats | None,
    settings: Settings,
    threads: int | None,
    report: Callable[[str], object] | None,
) -> _Fit: ...
def check(x: Matrix, weights: Floats | None, threads: int | None) -> None: ...
def silhouette(
    space: Space, labels: NDArray[np.uint32], sample: tuple[int, int] | None
) -> Silhouettes: ...
def scores(space: Space, labels: NDArray[np.uint32]) -> tuple[float, float]: ...
def valley_p_value(space: Space, labels: NDArray[np.uint32]) -> float: ...
def config() -> tuple[str, list[str], int]: ...

class Predictor:
    def __init__(
        self, centers: Floats, column_factors: Floats | None, threads: int | None
    ) -> None: ...
    def predict(self, x: Matrix) -> NDArray[np.uint32]: ...
    def inertia(self, x: Matrix, weights: Floats | None) -> float: ...
    def transform(self, x: Matrix) -> Matrix: ...
