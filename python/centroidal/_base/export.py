"""A fitted model as scikit-learn's objects."""

from typing import Any, NamedTuple

import numpy as np

from centroidal import _native
from centroidal._common.metrics import record_of
from centroidal._input.arrays import Floats
from centroidal._input.scaling import Scaling

_SHARED_PARAMETERS = (
    "max_iter",
    "tol",
    "batch_size",
    "max_no_improvement",
    "init_size",
    "reassignment_ratio",
    "compute_labels",
)
# scikit-learn and ONNX expand the square, which loses the labels around a centre that lies this
# many times farther from the origin than from the next centre.
_FAR: dict[type, float] = {np.float32: 64, np.float64: 3e6}
# Rows may lie this many times farther out than the centres before their squares overflow.
_HEADROOM = 1e6


class _Frame(NamedTuple):
    """The coordinates in which the exported model compares rows and centres."""

    centers: Floats
    origin: Floats | None
    needs_float64: bool


def no_equivalent(what: str) -> ValueError:
    return ValueError(
        f"{what} has no equivalent in scikit-learn, whose k-means labels by the Euclidean "
        "distance alone; use this model's own predict, or fit KMeans with metric='euclidean' or "
        "'cosine'"
    )


def as_sklearn(model: Any, metric: Any, p: float, scaling: Scaling, name: str = "KMeans") -> Any:
    """`name` is the class in `sklearn.cluster`."""
    if not (record := record_of(metric, p)).has_means:
        raise no_equivalent(f"A model with metric={getattr(metric, '__name__', metric)!r}")
    try:
        from sklearn import cluster, pipeline, preprocessing
    except ImportError as error:
        raise ImportError("to_sklearn needs scikit-learn; pip install scikit-learn") from error

    # A model that was saved by version 0.1 has neither of these.
    dtype = np.float32 if getattr(model, "_was_float32", False) else np.float64
    is_sparse = getattr(model, "_was_sparse", False)
    centers, steps, (_, factors, origin) = np.array(model.cluster_centers_, np.float64), [], scaling
    units = np.ones(centers.shape[1]) if factors is None else factors
    if record.of_directions:
        points = preprocessing.normalize((centers if origin is None else centers - origin) * units)
        # Rounding the origin turns the rows, but that error is not squared.
        reach = 0 if origin is None else float(np.linalg.norm(origin * units))
        frame = _frame(points, np.ones(len(units)), is_sparse, False, reach)
    else:
        frame = _frame(centers, units, is_sparse, factors is not None, 0)
        origin = frame.origin

    if frame.needs_float64:
        dtype = np.float64
        steps += _to_float64()
    if factors is not None or origin is not None:
        steps.append(_scaler(origin, units))
    if record.of_directions:
        steps.append(preprocessing.Normalizer())
        if frame.origin is not None:
            steps.append(_scaler(frame.origin, np.ones(len(units))))
    centers = frame.centers

    kind, ours = getattr(cluster, name), model.get_params()
    shared = {key: ours[key] for key in ours.keys() & vars(kind()) & set(_SHARED_PARAMETERS)}
    seed = ours["random_state"]
    seed = seed % 2**32 if isinstance(seed, int) else None
    steps.append(theirs := kind(len(centers), random_state=seed, **shared))
    theirs.cluster_centers_ = centers.astype(dtype)
    theirs.inertia_ = model.inertia_ * (2 if record.of_directions else 1)
    theirs.n_iter_, theirs._n_features_out = model.n_iter_, len(centers)
    theirs._n_threads = model._thread_count()
    if isinstance(labels := getattr(model, "labels_", None), np.ndarray):
        theirs.labels_ = labels.copy()
    if name == "MiniBatchKMeans":
        theirs.n_steps_, theirs._n_since_last_reassign = model.n_steps_, 0
        theirs._counts = model.counts_.astype(dtype)
        theirs._batch_size = model.batch_size
    for step in steps:
        step.n_features_in_ = model.n_features_in_
    if hasattr(model, "feature_names_in_"):
        steps[0].feature_names_in_ = model.feature_names_in_.copy()
    return theirs if len(steps) == 1 else pipeline.make_pipeline(*steps)


def _frame(
    centers: Floats, units: Floats, is_sparse: bool, is_scaled: bool, reach: float
) -> _Frame:
    """The plainest that keeps the labels. ONNX computes in float32, whatever the fit's type."""
    distinct = np.unique(centers * (units > 0), axis=0)
    gaps = np.ones(1)
    if len(distinct) > 1:
        predictor = _native.Predictor(distinct, "euclidean", 2, units, None)
        gaps = predictor.nearest(distinct, 2)[1][:, 1]
    # Centres that lie close together need the origin most, and a lone far one hardly at all.
    with np.errstate(all="ignore"):
        middle = np.average(distinct, 0, (gaps.min() / gaps) ** 2)
    for dtype, far in _FAR.items():
        root = np.sqrt(np.finfo(dtype).max) / _HEADROOM
        with np.errstate(all="ignore"):
            rounded: Floats = middle.astype(dtype).astype(np.float64)
            for origin in [None] if is_sparse else [rounded] if is_scaled else [None, rounded]:
                offset = 0 if origin is None else origin
                radii = np.linalg.norm((distinct - offset) * units, axis=1)
                is_in_range = radii.max() < root and gaps.min() > 1 / root
                if is_in_range and (radii <= far * gaps).all() and reach <= far**2 * gaps.min():
                    return _Frame((centers - offset) * units, origin, dtype is np.float64)
    raise ValueError(
        "scikit-learn cannot give this model's labels, as it squares coordinates, and some "
        "centres lie too close together for their distance from the others or for float64; use "
        "this model's own predict, or fit it to rescaled rows without the farthest ones"
    )


def _scaler(origin: Floats | None, factors: Floats) -> Any:
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler(with_mean=origin is not None)
    with np.errstate(divide="ignore", over="ignore"):
        scaler.mean_, scaler.scale_, scaler.var_ = origin, 1 / factors, factors**-2
    return scaler


def _to_float64() -> list[Any]:
    """skl2onnx converts no cast but its own, which neither checks names nor takes a list."""
    from sklearn.preprocessing import FunctionTransformer
    from sklearn.utils import check_array

    check = FunctionTransformer(validate=True, accept_sparse=True, feature_names_out="one-to-one")
    try:
        from skl2onnx.sklapi import CastTransformer
    except ImportError:
        options = {"accept_sparse": True, "dtype": np.float64}
        return [check.set_params(func=check_array, kw_args=options)]
    cast = CastTransformer(dtype=np.float64)
    # Without this, the pipeline would lack `set_output` too.
    cast.get_feature_names_out = check.get_feature_names_out
    return [check, cast]
