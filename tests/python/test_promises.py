"""What every estimator promises, on the inputs that clustering libraries get wrong."""

import io
import pickle
import sys

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

import centroidal as ct
from support import (
    ESTIMATORS,
    STARTS,
    TESTS,
    assert_same_fit,
    noise,
    predicted,
    run_python,
    same_partition,
)

matplotlib.use("agg")
GROUPS = np.arange(400) % 4
# Apart by any distance, the cosine included.
BLOBS = 20 * np.eye(4, 5)[GROUPS] + noise(400, 5)

by_place = pytest.mark.parametrize(
    "make", [name for name in ESTIMATORS if name != "cosine"], indirect=True
)


@pytest.fixture(params=ESTIMATORS)
def make(request):
    def made(k=4, **options):
        if request.param == "mixed":
            # It has no local search, and alone scales by default.
            options = {"scale": None} | {
                name: options[name] for name in options.keys() - {"refine"}
            }
        if request.param == "bisecting":
            options.pop("refine", None)
        return ESTIMATORS[request.param](k, **{"random_state": 0} | options)

    def from_rows(X, indices):
        """Options that start from these rows of X."""
        if request.param in ("mixed", "bisecting"):
            return {}
        return {"init": np.array(indices) if request.param == "medoids" else X[indices]}

    made.name, made.from_rows = request.param, from_rows
    return made


@pytest.mark.parametrize("max_iter", [1, 300])
@pytest.mark.parametrize("init", STARTS)
def test_labels_and_inertia_belong_to_the_returned_model(make, init, max_iter):
    if (make.name, init) == ("medoids", "random-partition"):
        pytest.skip("a partition has no medoids to start from")
    X, weights = noise(300, 3), np.arange(300) % 4
    model = make(5, init=init, max_iter=max_iter).fit(X, sample_weight=weights)
    assert_array_equal(predicted(model, X, weights), model.labels_)
    assert len(set(model.labels_[weights > 0])) == 5
    assert -model.score(X, sample_weight=weights) == pytest.approx(model.inertia_, rel=1e-10)
    if make.name not in ("mahalanobis", "balanced"):
        assert_array_equal(model.transform(X).argmin(axis=1), model.labels_)
    model.save(saved := io.BytesIO())
    for copy in (pickle.loads(pickle.dumps(model)), ct.load(saved)):
        assert_array_equal(copy.transform(X), model.transform(X))


@by_place
@pytest.mark.parametrize(
    ("unit", "offset", "dtype"),
    [(1, 1e5, np.float32), (1e-5, 48.85, np.float64), (1e3, 1.7e18, np.float64)],
)
def test_far_from_the_origin(make, unit, offset, dtype):
    assert same_partition(make().fit_predict((BLOBS * unit + offset).astype(dtype)), GROUPS)


@by_place
@pytest.mark.parametrize(("apart", "dtype"), [(1e5, np.float32), (1e9, np.float64)])
@pytest.mark.parametrize("across", [0, 1])
def test_close_pairs_far_apart(make, apart, dtype, across):
    middles = np.array([[0, 0], [1, 0], [apart, across * apart], [apart + 1, across * apart]])
    X = (middles[GROUPS] + 0.1 * noise(400, 2)).astype(dtype)
    for seed in range(3):
        assert same_partition(make(random_state=seed).fit_predict(X), GROUPS)


@pytest.mark.parametrize(
    ("factor", "dtype"),
    [(1e30, np.float32), (1e-30, np.float32), (1e200, np.float64), (1e-200, np.float64)],
)
def test_extreme_magnitudes(make, factor, dtype):
    X = (BLOBS * factor).astype(dtype)
    model = make().fit(X)
    assert same_partition(model.labels_, GROUPS)
    assert_array_equal(model.predict(X), model.labels_)
    assert np.isfinite(model.transform(X)).all()


def test_any_holder_or_width_gives_the_same_fit(make):
    X = noise(200, 3).astype(np.float32)
    X.flags.writeable = False
    model = make().fit(X)
    for other in (X.astype(">f8"), np.asfortranarray(X), X.tolist(), pl.DataFrame(X)):
        assert_same_fit(make().fit(other), model)
    frame = pd.DataFrame(X, columns=list("abc"))
    assert_array_equal(make().fit(frame).predict(frame[list("cab")]), model.labels_)


@pytest.mark.parametrize("scale", [None, "standard"])
def test_rows_of_weight_zero_have_no_influence(make, scale):
    X = noise(300, 3)
    wild = np.insert(X, [0, 7, 300], 1e250 * noise(3, 3), axis=0)
    weights = np.insert(np.ones(300), [0, 7, 300], 0)
    plain, padded = make(scale=scale).fit(X), make(scale=scale).fit(wild, sample_weight=weights)
    assert_array_equal(padded.labels_[weights > 0], plain.labels_)
    assert_allclose(padded.cluster_centers_, plain.cluster_centers_, atol=1e-9)


def test_integer_weights_repeat_the_rows(make):
    X, weights = noise(120, 3), 1 + np.arange(120) % 3
    options = {"max_iter": 1 if make.name == "chebyshev" else 30}
    if make.name == "balanced":
        # Sizes count rows, so only limits that do not bind give the same fit.
        options["size_min"] = 1
    if make.name in ("mixed", "bisecting"):
        X = BLOBS[:120]
    if make.name == "mini-batch":
        options["max_no_improvement"] = None
    weighted = make(**make.from_rows(X, [0, 1, 2, 3]), **options).fit(X, sample_weight=weights)
    X = np.repeat(X, weights, axis=0)
    repeated = make(**make.from_rows(X, [0, 1, 3, 6]), **options).fit(X)
    # Chebyshev's best centre is seldom unique, and is found to 0.1%.
    assert weighted.inertia_ == pytest.approx(
        repeated.inertia_, rel=0.02 if make.name == "chebyshev" else 1e-8
    )
    if make.name != "chebyshev":
        assert_allclose(
            *(np.sort(fit.cluster_centers_, axis=0) for fit in (weighted, repeated)), atol=1e-7
        )


@pytest.mark.parametrize(
    ("scale", "scaler"),
    [("standard", StandardScaler), ("minmax", MinMaxScaler), ("robust", RobustScaler)],
)
def test_scale_matches_a_scaler_in_front(make, scale, scaler):
    X = BLOBS * [1, 1e4, 1e-3, 1, 1] + 7
    scaler = scaler().fit(X)
    ours = make(scale=scale, **make.from_rows(X, [0, 1, 2, 3])).fit(X)
    theirs = make(**make.from_rows(scaler.transform(X), [0, 1, 2, 3])).fit(scaler.transform(X))
    assert_array_equal(ours.labels_, theirs.labels_)
    assert ours.inertia_ == pytest.approx(
        theirs.inertia_, rel=1e-3 if make.name == "chebyshev" else 1e-7
    )
    if make.name != "chebyshev":
        assert_allclose(ours.transform(X), theirs.transform(scaler.transform(X)), atol=1e-6)


@by_place
def test_twenty_far_rows_get_their_own_cluster(make):
    X = noise(200_000, 2)
    X[1000:1020] += 1e5
    labels = make(2, **{"size_min": 20} if make.name == "balanced" else {}).fit_predict(X)
    assert_array_equal(np.flatnonzero(labels == labels[1000]), np.arange(1000, 1020))


def test_one_cluster_one_for_each_row_and_a_constant_column(make):
    assert not make(1).fit_predict(BLOBS).any()
    assert len(set(make(12).fit_predict(BLOBS[:12]))) == 12
    assert same_partition(make().fit_predict(np.insert(BLOBS, 2, 3.0, axis=1)), GROUPS)


def test_a_start_that_leaves_clusters_empty_is_repaired(make):
    if make.name in ("mixed", "bisecting"):
        pytest.skip("it takes no centres to start from")
    model = make(**make.from_rows(BLOBS, [0, 0, 0, 1])).fit(BLOBS)
    assert len(set(model.labels_)) == 4


def test_a_mixed_start_whose_centres_coincide_is_repaired():
    # The start parts the colours. The classes make those alike, so both get the same centre.
    frame = pd.DataFrame({"colour": ["red", "blue"] * 8, "size": [0.0] * 14 + [0.1] * 2})
    model = ct.MixedKMeans(2, scale=None, n_init=1, random_state=0)
    model.fit(frame, class_labels=[0, 0, 1, 1] * 4)
    assert same_partition(model.labels_, frame["size"])


@pytest.mark.parametrize("distinct", [1, 3])
def test_fewer_distinct_rows_than_clusters(make, distinct):
    X = np.tile(BLOBS[:distinct], (50, 1))
    with pytest.warns(ct.ConvergenceWarning, match=f"only {distinct} distinct.*n_clusters=5"):
        model = make(5).fit(X)
    assert np.isfinite(model.cluster_centers_).all()
    assert len(set(model.labels_)) == (5 if make.name == "balanced" else distinct)


@pytest.mark.parametrize(
    ("X", "weights", "message"),
    [
        ([[1, 2], [3, np.nan]] * 3, None, "NaN at row 1, column 1"),
        ([[1, 2], [3, "x"]] * 3, None, "'x' at row 1, column 1"),
        (np.empty((0, 2)), None, "0 sample"),
        (BLOBS[:3], None, "n_clusters=4 exceeds"),
        (BLOBS[:4], [1, -1, 1, 1], "sample_weight is -1 for row 1"),
    ],
)
def test_bad_input_is_named_and_leaves_the_model_as_it_was(make, X, weights, message):
    if make.name == "mixed" and "column 1" in message:
        X, message = [[1, 2], [3, np.inf]] * 3, "inf at row 1 .* column 1"
    model = make().fit(BLOBS)
    with pytest.raises(ValueError, match=message):
        model.fit(X, sample_weight=weights)
    assert_same_fit(model, make().fit(BLOBS))
    with pytest.raises(ValueError, match=r"inf at row 0\b.* column 0"):
        model.predict(np.full((1, 5), np.inf))


def test_any_thread_count_gives_the_same_bits(make):
    X, weights = noise(60_000, 5), np.random.default_rng(0).random(60_000)
    one, *others = (
        make(6, max_iter=5, n_init=2, refine=0.05, n_threads=threads).fit(X, None, weights)
        for threads in (1, 2, 3, 16)
    )
    for other in others:
        assert_same_fit(one, other)


def test_every_kernel_gives_the_same_bits():
    code = """
        from support import ESTIMATORS, noise
        print([make(5, random_state=0).fit(noise(700, 9)).inertia_ for make in ESTIMATORS.values()])
    """
    printed = {
        run_python(code, PYTHONPATH=TESTS, CENTROIDAL_KERNEL=kernel)
        for kernel in ct._native.config()[1]
    }
    assert len(printed) == 1


def test_choose_k_and_the_pictures(make):
    sweep = ct.choose_k(BLOBS, range(2, 8), estimator=make())
    assert (sweep.elbow_k, sweep.silhouette_k, sweep.best_k, sweep.has_structure) == (4, 4, 4, True)
    assert np.diff(sweep.inertia).max() <= 0 or make.name == "balanced"
    assert type(sweep.model) is type(make())
    assert same_partition(sweep.model.labels_, GROUPS)
    if make.name != "mahalanobis":
        p = getattr(sweep.model, "p_", sweep.model.p)
        own = {"metric": getattr(sweep.model, "metric", "minkowski"), "p": p}
        assert sweep.silhouette[2] == pytest.approx(ct.silhouette_score(BLOBS, GROUPS, **own))
    figure, axes = pyplot.subplots(4)
    sweep.plot(axes[:2])
    assert f"{sweep.silhouette[2]:.3f}" in ct.plot.silhouette(BLOBS, sweep, ax=axes[2]).get_title()
    assert len(ct.plot.clusters(BLOBS, sweep, ax=axes[3]).texts) == 4
    figure.savefig(io.BytesIO(), dpi=30)
    pyplot.close(figure)


def test_the_objective_of_a_sweep_never_rises(make):
    if make.name == "balanced":
        pytest.skip("equal sizes can make more clusters fit worse")
    poor = make(init="random", n_init=1, refine=False, max_iter=1)
    assert np.diff(ct.choose_k(BLOBS, range(2, 16), estimator=poor).inertia).max() <= 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_forked_child_gets_the_same_fit():
    code = """
        import os, signal
        from support import ESTIMATORS, noise
        def fits():
            options = dict(max_iter=1, n_init=1, n_threads=3, random_state=0)
            X = noise(3000, 30)
            return [make(3, **options).fit(X).inertia_ for make in ESTIMATORS.values()]
        expected = fits()
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(int(fits() != expected))
        print(os.wait()[1])
    """
    assert run_python(code, PYTHONPATH=TESTS) == "0\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_an_endless_fit_and_the_next_one_works():
    code = """
        import os, signal, threading
        from support import ESTIMATORS, noise
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for make in ESTIMATORS.values():
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                make(9, n_init=10**9).fit(noise(30_000, 8))
            except KeyboardInterrupt:
                print(len(set(make(3).fit_predict(noise()))), end="")
    """
    assert run_python(code, PYTHONPATH=TESTS) == "3" * len(ESTIMATORS)
