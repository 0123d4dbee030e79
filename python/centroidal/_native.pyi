from collections.abc import Callable
from typing import Self, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray

from centroidal._balanced import Limits
from centroidal._base.kmeans import KMeansParameters
from centroidal._base.spaces import VectorSpace
from centroidal._input.arrays import Codes, Floats, Matrix
from centroidal._input.mixed import Encoded
from centroidal._input.objects import Objects
from centroidal._input.sparse import Rows
from centroidal._medoids import MedoidParameters
from centroidal._minibatch import Batches
from centroidal._mixed import MixedParameters

__version__: str

Weights: TypeAlias = Floats | None
Learned: TypeAlias = tuple[list[float], int, int]
Prices: TypeAlias = tuple[list[float], list[float], int, float, float]
Shapes: TypeAlias = tuple[Floats, list[float], list[float], float]

MinkovDm: TypeAlias = tuple[float, list[float], list[float], bool]
Moments: TypeAlias = list[list[float]]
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
    def category_terms(self) -> list[Floats]: ...
    def scores(self, rows: Encoded) -> tuple[float, float]: ...
    def has_structure(self, rows: Encoded) -> bool: ...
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
    def nearest(self, x: Rows, count: int) -> tuple[Codes, Floats]: ...
    def has_centers(self, centers: Floats) -> bool: ...
    def inertia(self, x: Rows, weights: Weights) -> float: ...
    def transform(self, x: Rows) -> Matrix: ...

@final
class ShapedPredictor:
    def __new__(
        cls, centers: Floats, shapes: Shapes, distance: str, threads: int | None
    ) -> Self: ...
    def predict(self, x: Rows) -> Codes: ...
    def inertia(self, x: Rows, weights: Weights) -> float: ...
    def transform(self, x: Rows) -> Matrix: ...
    def whiten(self, x: Rows) -> Floats: ...

def fit(x: Rows, weights: Weights, parameters: KMeansParameters) -> Fit: ...
def fit_balanced(
    x: Rows, weights: Weights, loads: Weights, parameters: KMeansParameters, limits: Limits
) -> tuple[Fit, Prices, float]: ...
def predict_priced(
    x: Rows, weights: Weights, loads: Weights, centers: Predictor, prices: Prices
) -> Codes: ...
def assign_balanced(
    x: Rows, weights: Weights, loads: Weights, centers: Predictor, limits: Limits
) -> Codes: ...
def priced_inertia(
    x: Rows, weights: Weights, loads: Weights, centers: Predictor, prices: Prices
) -> float: ...
def fit_many(
    problems: list[tuple[Rows, Weights, KMeansParameters]], threads: int | None
) -> list[Fit]: ...
def natural_breaks(x: Rows, weights: Weights, classes: int, threads: int | None) -> Floats: ...
def has_direction(
    x: Rows, column_factors: Floats | None, threads: int | None
) -> NDArray[np.bool_]: ...
def full_objects(clusters: int) -> int: ...
def predict_direct(
    x: object, centers: object, metric: str, column_factors: Floats | None
) -> NDArray[np.int32] | None: ...
def kmeans_plusplus(
    x: Rows, weights: Weights, clusters: int, trials: int | None, seed: int, threads: int | None
) -> list[int]: ...
def fit_bisecting(
    x: Rows,
    weights: Weights,
    parameters: KMeansParameters,
    by_size: bool,
    starter: Callable[[NDArray[np.uintp]], Floats] | None,
) -> Fit: ...
def fit_batches(
    x: Rows,
    weights: Weights,
    parameters: KMeansParameters,
    batches: Batches,
) -> tuple[Fit, Learned]: ...
def fit_one_batch(
    x: Rows,
    weights: Weights,
    parameters: KMeansParameters,
    batches: Batches,
    before: tuple[Predictor, Learned] | None,
) -> tuple[Fit, Learned]: ...
def check_parameters(parameters: KMeansParameters, columns: int) -> None: ...
def fit_chunks(
    rows: int,
    extents: Floats,
    weight_exponent: int,
    fold: Callable[[bytes], bytes],
    parameters: KMeansParameters,
) -> Fit: ...
def run_chunk_task(
    index: int, x: Rows, weights: Weights, task: bytes, threads: int | None
) -> bytes: ...
def merge_chunk_results(earlier: bytes, later: bytes) -> bytes: ...
def fit_fuzzy(
    x: Rows, weights: Weights, parameters: KMeansParameters, m: float | None
) -> tuple[Fit, Fuzziness]: ...
def memberships(x: Rows, centers: Predictor, m: float) -> Floats: ...
def fuzzy_inertia(x: Rows, weights: Weights, centers: Predictor, m: float) -> float: ...
def fit_mahalanobis(
    x: Rows,
    weights: Weights,
    parameters: KMeansParameters,
    options: tuple[str, float, bool],
    smaller: ShapedPredictor | None,
) -> tuple[Fit, Shapes]: ...
def fit_mixed(
    rows: Encoded, classes: Codes | None, start: Codes | None, parameters: MixedParameters
) -> MixedFit: ...
def associations(rows: Encoded, partners: list[int]) -> list[float]: ...
def mixed_points(rows: Encoded, parameters: MixedParameters) -> Floats: ...
def fit_medoids(objects: Objects, weights: Weights, parameters: MedoidParameters) -> MedoidFit: ...
def distance_table(
    objects: Objects, rows: Codes, targets: Codes, threads: int | None
) -> Floats: ...
def nearest_objects(
    objects: Objects, rows: Codes, targets: Codes, threads: int | None
) -> tuple[Codes, Floats]: ...
def pairwise(objects: Objects, clusters: int, threads: int | None) -> Floats | None: ...
def object_silhouette(
    objects: Objects, labels: Codes, sample: Sample, threads: int | None
) -> Silhouettes: ...
def check(x: Rows, weights: Weights, threads: int | None) -> None: ...
def silhouette(
    space: VectorSpace, labels: Codes, sample: tuple[int, int] | None
) -> Silhouettes: ...
def calinski_harabasz(space: VectorSpace, labels: Codes) -> float: ...
def scores(space: VectorSpace, labels: Codes) -> tuple[float, float]: ...
def stand_apart(space: VectorSpace, labels: Codes) -> list[bool]: ...
def has_valley(space: VectorSpace, labels: Codes) -> bool: ...
def medoid_scores(objects: Objects, medoids: Codes, threads: int | None) -> tuple[float, float]: ...
def objects_have_valley(objects: Objects, labels: Codes, threads: int | None) -> bool: ...
def fit_scale(
    scale: str, x: Rows, weights: Weights, threads: int | None
) -> tuple[Floats, Floats]: ...
def column_moments(x: Rows, weights: Weights, threads: int | None) -> Moments: ...
def merge_moments(one: Moments, other: Moments) -> Moments: ...
def scaling_of(
    scale: str, moments: Moments, quartiles: list[list[float]]
) -> tuple[list[float], list[float]]: ...
def weight_of_one_copy(least: float, largest: float) -> float: ...
def config() -> tuple[str, list[str], int]: ...
def guess_encoding(sample: bytes) -> str: ...

@final
class TextDecoder:
    def __new__(cls, label: str) -> Self: ...
    def decode(self, piece: bytes, is_last: bool) -> bytes: ...
