from typing import Self, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray

from centroidal._base.kmeans import Settings
from centroidal._base.spaces import Codes, Space
from centroidal._input.arrays import Floats, Matrix
from centroidal._input.mixed import Encoded
from centroidal._input.objects import Objects
from centroidal._input.sparse import Rows
from centroidal._medoids import Settings as MedoidSettings
from centroidal._mixed import Settings as MixedSettings

__all__ = [
    "FULL_OBJECTS",
    "MixedPredictor",
    "Predictor",
    "ShapedPredictor",
    "__version__",
    "calinski_harabasz",
    "check",
    "config",
    "distance_table",
    "fit",
    "fit_batches",
    "fit_fuzzy",
    "fit_mahalanobis",
    "fit_medoids",
    "fit_mixed",
    "fit_one_batch",
    "fuzzy_inertia",
    "memberships",
    "object_silhouette",
    "pairwise",
    "predict_direct",
    "scores",
    "silhouette",
    "valley_p_value",
]

__version__: str
FULL_OBJECTS: int

Weights: TypeAlias = Floats | None
Learned: TypeAlias = tuple[list[float], int, int]
Shapes: TypeAlias = tuple[Floats, list[float], list[float], float]

MinkovDm: TypeAlias = tuple[float, list[float], list[float]]
Sample: TypeAlias = tuple[int, int] | None

@type_check_only
class Fit(TypedDict):
    centers: Floats
    labels: Codes
    inertia: float
    log_inertia: float
    n_iter: int
    occupied_clusters: int

@type_check_only
class Fuzziness(TypedDict):
    m: float
    memberships: Floats
    partition_coefficient: float
    safer_m: float | None

@type_check_only
class Silhouettes(TypedDict):
    rows: NDArray[np.uint32]
    values: Floats
    mean: float
    standard_error: float

@type_check_only
class MedoidFit(TypedDict):
    medoids: Codes
    labels: Codes
    inertia: float
    n_iter: int
    occupied_clusters: int
    method: str

@type_check_only
class MixedFit(TypedDict):
    numbers: Floats
    codes: Codes
    profiles: list[Floats]
    labels: Codes
    inertia: float
    log_likelihood: float
    n_iter: int
    occupied_clusters: int

@final
class MixedPredictor:
    def __new__(
        cls, centers: Encoded, profiles: list[Floats], distance: MinkovDm, threads: int | None
    ) -> Self: ...
    def predict(self, rows: Encoded) -> Codes: ...
    def inertia(self, rows: Encoded) -> float: ...
    def transform(self, rows: Encoded) -> Floats: ...
    def silhouette(self, rows: Encoded, labels: Codes, sample: Sample) -> Silhouettes: ...

@final
class Predictor:
    def __new__(
        cls,
        centers: Floats,
        metric: str,
        p: float,
        column_factors: Floats | None,
        threads: int | None,
    ) -> Self: ...
    def predict(self, x: Rows) -> Codes: ...
    def inertia(self, x: Rows, weights: Weights) -> float: ...
    def transform(self, x: Rows) -> Matrix: ...
    def tally(self, x: Matrix, weights: Weights) -> tuple[Floats, Floats, float, float, int]: ...
    def nearest_costs(self, x: Matrix, weights: Weights) -> Floats: ...

@final
class ShapedPredictor:
    def __new__(
        cls, centers: Floats, shapes: Shapes, distance: str, threads: int | None
    ) -> Self: ...
    def predict(self, x: Rows) -> Codes: ...
    def inertia(self, x: Rows, weights: Weights) -> float: ...
    def transform(self, x: Rows) -> Matrix: ...

def fit(x: Rows, weights: Weights, settings: Settings) -> Fit: ...
def predict_direct(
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
