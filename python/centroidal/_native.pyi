from typing import TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from centroidal._arrays import Floats, Matrix
from centroidal._clusterer import Settings
from centroidal._medoids import Settings as MedoidSettings
from centroidal._mixed import Settings as MixedSettings
from centroidal._mixed_input import Encoded
from centroidal._objects import Objects
from centroidal._space import Codes, Space
from centroidal._sparse import Rows

__version__: str
FULL_OBJECTS: int

Weights: TypeAlias = Floats | None
Learned: TypeAlias = tuple[list[float], int, int]
Shapes: TypeAlias = tuple[Floats, list[float], list[float], float]

MinkovDm: TypeAlias = tuple[float, list[float], list[float]]
Sample: TypeAlias = tuple[int, int] | None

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

class MedoidFit(TypedDict):
    medoids: Codes
    labels: Codes
    inertia: float
    n_iter: int
    occupied_clusters: int
    method: str

class MixedFit(TypedDict):
    numbers: Floats
    codes: Codes
    profiles: list[Floats]
    labels: Codes
    inertia: float
    log_likelihood: float
    n_iter: int
    occupied_clusters: int

class MixedPredictor:
    def __init__(
        self, centers: Encoded, profiles: list[Floats], distance: MinkovDm, threads: int | None
    ) -> None: ...
    def predict(self, rows: Encoded) -> Codes: ...
    def inertia(self, rows: Encoded) -> float: ...
    def transform(self, rows: Encoded) -> Floats: ...
    def silhouette(self, rows: Encoded, labels: Codes, sample: Sample) -> Silhouettes: ...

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
    def tally(self, x: Matrix, weights: Weights) -> tuple[Floats, Floats, float, float, int]: ...
    def nearest_costs(self, x: Matrix, weights: Weights) -> Floats: ...

class ShapedPredictor:
    def __init__(
        self, centers: Floats, shapes: Shapes, distance: str, threads: int | None
    ) -> None: ...
    def predict(self, x: Rows) -> Codes: ...
    def inertia(self, x: Rows, weights: Weights) -> float: ...
    def transform(self, x: Rows) -> Matrix: ...

def fit(x: Rows, weights: Weights, settings: Settings) -> Fit: ...
def predict_few(
    x: object, centers: object, metric: str, column_factors: Floats | None
) -> NDArray[np.int32] | None: ...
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
def fit_mixed(rows: Encoded, classes: Codes | None, settings: MixedSettings) -> MixedFit: ...
def fit_medoids(objects: Objects, weights: Weights, settings: MedoidSettings) -> MedoidFit: ...
def distance_table(
    objects: Objects, rows: Codes, targets: Codes, threads: int | None
) -> Floats: ...
def pairwise(objects: Objects, threads: int | None) -> Floats: ...
def object_silhouette(
    objects: Objects, labels: Codes, sample: Sample, threads: int | None
) -> Silhouettes: ...
def check(x: Rows, weights: Weights, threads: int | None) -> None: ...
def silhouette(space: Space, labels: Codes, sample: tuple[int, int] | None) -> Silhouettes: ...
def calinski_harabasz(space: Space, labels: Codes) -> float: ...
def scores(space: Space, labels: Codes) -> tuple[float, float]: ...
def valley_p_value(space: Space, labels: Codes) -> float: ...
def config() -> tuple[str, list[str], int]: ...
