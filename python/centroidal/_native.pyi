from typing import TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from centroidal._arrays import Floats, Matrix
from centroidal._clusterer import Settings
from centroidal._space import Codes, Space
from centroidal._sparse import Rows

__version__: str

Weights: TypeAlias = Floats | None
Learned: TypeAlias = tuple[list[float], int, int]
Shapes: TypeAlias = tuple[Floats, list[float], list[float], float]

class Fit(TypedDict):
    centers: Floats
    labels: Codes
    inertia: float
    log_inertia: float
    n_iter: int
    occupied_clusters: int

class Fuzziness(TypedDict):
    m: float
    memberships: Floats
    partition_coefficient: float
    safer_m: float | None

class Silhouettes(TypedDict):
    rows: NDArray[np.uint32]
    values: Floats
    mean: float
    standard_error: float

class Predictor:
    def __init__(
        self,
        centers: Floats,
        metric: str,
        p: float,
        column_factors: Floats | None,
        threads: int | None,
    ) -> None: ...
    def predict(self, x: Rows) -> Codes: ...
    def inertia(self, x: Rows, weights: Weights) -> float: ...
    def transform(self, x: Rows) -> Matrix: ...

class ShapedPredictor:
    def __init__(
        self, centers: Floats, shapes: Shapes, distance: str, threads: int | None
    ) -> None: ...
    def predict(self, x: Rows) -> Codes: ...
    def inertia(self, x: Rows, weights: Weights) -> float: ...
    def transform(self, x: Rows) -> Matrix: ...

def fit(x: Rows, weights: Weights, settings: Settings) -> Fit: ...
def fit_batches(
    x: Rows, weights: Weights, settings: Settings, batch_size: int, max_no_improvement: int | None
) -> tuple[Fit, Learned]: ...
def fit_one_batch(
    x: Rows, weights: Weights, settings: Settings, before: tuple[Predictor, Learned] | None
) -> tuple[Fit, Learned]: ...
def fit_fuzzy(
    x: Rows, weights: Weights, settings: Settings, m: float | None
) -> tuple[Fit, Fuzziness]: ...
def memberships(x: Rows, centers: Predictor, m: float) -> Floats: ...
def fuzzy_inertia(x: Rows, weights: Weights, centers: Predictor, m: float) -> float: ...
def fit_mahalanobis(
    x: Rows,
    weights: Weights,
    settings: Settings,
    distance: str,
    shrinkage: float,
    smaller: ShapedPredictor | None,
) -> tuple[Fit, Shapes]: ...
def check(x: Rows, weights: Weights, threads: int | None) -> None: ...
def silhouette(space: Space, labels: Codes, sample: tuple[int, int] | None) -> Silhouettes: ...
def calinski_harabasz(space: Space, labels: Codes) -> float: ...
def scores(space: Space, labels: Codes) -> tuple[float, float]: ...
def valley_p_value(space: Space, labels: Codes) -> float: ...
def config() -> tuple[str, list[str], int]: ...
