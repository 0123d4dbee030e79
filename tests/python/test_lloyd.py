"""The textbook algorithm, against the textbook, NumPy and scikit-learn."""

import numpy as np
import pytest
import sklearn.cluster
from numpy.testing import assert_allclose, assert_array_equal

from centroidal import ConvergenceWarning, KMeans
from support import (
    DATA,
    STARTS,
    assert_same_fit,
    blobs,
    noise,
    reference,
    same_partition,
    squared_distances,
)


def test_watermelon():
    entry = reference()["watermelon"]["watermelon4"]
    expected = entry["lloyd"]
    X = np.loadtxt(DATA / entry["file"], delimiter=",", skiprows=1)
    start = X[np.array(expected["init_rows_1_based"]) - 1]
    first = KMeans(3, init=start, max_iter=1).fit(X)
    assert_allclose(first.cluster_centers_, expected["first_round_means"]["value"], rtol=1e-14)
    last = KMeans(3, init=start).fit(X)
    assert_allclose(last.cluster_centers_, expected["final_means"]["value"], rtol=1e-14)
    assert_array_equal(last.labels_, expected["final_labels"]["value"])
    assert last.inertia_ == pytest.approx(expected["final_sse"]["value"], rel=1e-12)


@pytest.mark.parametrize("shape", [(3000, 2, 20), (2000, 12, 8), (1500, 64, 50), (900, 200, 40)])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("max_iter", [3, 300])
def test_matches_scikit_learn_from_the_same_start(shape, weighted, max_iter):
    rows, columns, k = shape
    X = noise(rows, columns)
    weights = np.random.default_rng(1).uniform(0.1, 3, rows) if weighted else None
    options = {"init": X[:k], "n_init": 1, "tol": 0, "max_iter": max_iter}
    ours = KMeans(k, **options).fit(X, sample_weight=weights)
    theirs = sklearn.cluster.KMeans(k, **options).fit(X, sample_weight=weights)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-12)
    assert ours.n_iter_ == theirs.n_iter_
    assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-6)
    assert ours.score(X, sample_weight=weights) == pytest.approx(-theirs.inertia_, rel=1e-12)


@pytest.mark.parametrize("columns", [1, 3, 8, 21, 128, 129, 700])
def test_near_ties_fall_as_numpy_judges_them(columns):
    rng = np.random.default_rng(columns)
    model = KMeans(6, random_state=0).fit(noise(60, columns))
    pairs = model.cluster_centers_[rng.integers(6, size=(2, 2000))]
    midpoints = pairs.mean(axis=0) + 1e-16 * rng.normal(size=(2000, columns))
    distances = squared_distances(midpoints, model.cluster_centers_)
    assert_array_equal(model.predict(midpoints), distances.argmin(axis=1))
    assert_array_equal(model.transform(midpoints), np.sqrt(distances))


def test_a_tie_goes_to_the_lowest_index():
    X = [[2.0], [0.0]]
    assert KMeans(2, init=X).fit(X).predict([[1.0]]) == [0]
    assert KMeans(2, init=X[::-1]).fit(X).predict([[1.0]]) == [0]


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("max_iter", [1, 2, 300])
@pytest.mark.parametrize("refine", [False, True])
def test_labels_and_inertia_belong_to_the_centres(init, max_iter, refine):
    X = noise().astype(np.float32)
    model = KMeans(25, init=init, max_iter=max_iter, refine=refine, random_state=0).fit(X)
    distances = squared_distances(X, model.cluster_centers_)
    assert_array_equal(model.labels_, distances.argmin(axis=1))
    assert_array_equal(model.predict(X), model.labels_)
    assert model.inertia_ == pytest.approx(distances.min(axis=1).sum(), rel=1e-12)
    assert len(set(model.labels_)) == 25
    assert 1 <= model.n_iter_ <= max_iter


@pytest.mark.parametrize("init", STARTS)
def test_more_starts_are_never_worse(init):
    fits = [KMeans(12, init=init, n_init=n, refine=False, random_state=0) for n in (1, 3, 30)]
    one, some, many = (model.fit(noise()).inertia_ for model in fits)
    assert one >= some >= many
    assert one > many


def test_blind_starts_run_ten_times_by_default():
    options = {"init": "random", "refine": False, "random_state": 0}
    assert_same_fit(KMeans(9, **options).fit(noise()), KMeans(9, n_init=10, **options).fit(noise()))


def test_the_default_tolerance_ignores_the_distance_between_clusters():
    X = np.vstack([noise(seed=1), noise(seed=2) + 1e6])
    start = X[[0, 1, 2, 500, 501, 502]]
    full = KMeans(6, init=start, tol=0).fit(X)
    assert KMeans(6, init=start).fit(X).inertia_ == pytest.approx(full.inertia_, rel=1e-4)
    assert KMeans(6, init=start, tol=1).fit(X).n_iter_ < full.n_iter_


@pytest.mark.parametrize("max_iter", [1, 300])
def test_empty_clusters_are_refilled(max_iter):
    X, _ = blobs()
    start = np.vstack([X[:1], X[:1], np.full((3, 3), 1e6)])
    assert len(set(KMeans(5, init=start, max_iter=max_iter).fit(X).labels_)) == 5


@pytest.mark.parametrize("init", STARTS)
def test_one_cluster_and_one_for_each_row(init):
    X = noise(40)
    assert_allclose(KMeans(1, init=init).fit(X).cluster_centers_, [X.mean(axis=0)], atol=1e-15)
    each = KMeans(40, init=init, random_state=0).fit(X)
    assert_array_equal(each.cluster_centers_[each.labels_], X)
    assert each.inertia_ == 0


@pytest.mark.parametrize("scale", [None, "standard", "minmax", "robust"])
def test_a_constant_column_changes_nothing(scale):
    X, groups = blobs()
    model = KMeans(4, scale=scale, random_state=0).fit(np.column_stack([X, np.full(400, 0.1)]))
    assert same_partition(model.labels_, groups)
    assert_array_equal(model.cluster_centers_[:, 3], 0.1)


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("distinct", [1, 3])
def test_fewer_distinct_rows_than_clusters(init, distinct):
    X = np.tile(noise(distinct), (30, 1))
    with pytest.warns(ConvergenceWarning, match=f"only {distinct} distinct .* n_clusters=5"):
        model = KMeans(5, init=init, tol=0, random_state=0).fit(X)
    assert np.isfinite(model.cluster_centers_).all()
    assert_array_equal(model.cluster_centers_[model.labels_], X)
    assert_array_equal(model.predict(X), model.labels_)
    assert model.n_iter_ < 5


@pytest.mark.parametrize("init", STARTS)
def test_exactly_k_distinct_rows_among_duplicates(init):
    X = np.repeat(noise(6), [200, 1, 1, 50, 1, 3], axis=0)
    assert KMeans(6, init=init, refine=False, random_state=0).fit(X).inertia_ == 0


def test_verbose_prints_each_round(capsys):
    model = KMeans(5, refine=False, random_state=0, verbose=True).fit(noise())
    lines = capsys.readouterr().out.splitlines()
    assert lines[1] == "start 1 of 1"
    assert sum(line.startswith("  iteration") for line in lines) == model.n_iter_
    assert "converged" in lines[-1]
    KMeans(5).fit(noise())
    assert capsys.readouterr() == ("", "")
