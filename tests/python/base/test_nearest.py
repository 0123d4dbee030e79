"""`nearest`, and labelling by centres that stay packed."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import centroidal as ct
from support import noise


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock", "chebyshev"])
@pytest.mark.parametrize(
    ("k", "columns", "n"), [(5, 2, 5), (700, 3, 1), (700, 130, 8), (90, 9, 40)]
)
def test_against_all_distances(metric, k, columns, n):
    centers, X = noise(k, columns, 1), noise(300, columns)
    model = ct.KMeans.from_centers(centers, metric=metric)
    labels, distances = model.nearest(X, n)
    table = cdist(X, centers, metric)
    assert (labels.dtype, distances.dtype) == (np.int32, np.float64)
    assert_array_equal(labels, table.argsort(axis=1)[:, :n])
    assert_allclose(distances, np.sort(table)[:, :n], rtol=1e-9, atol=1e-14)
    assert_array_equal(labels[:, 0], model.predict(X))
    assert_allclose(model.transform(X), table, rtol=1e-9, atol=1e-14)
    assert_array_equal(model.transform(X).min(axis=1), distances[:, 0])


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_ties_go_to_the_lowest_index(metric):
    rng = np.random.default_rng(0)
    centers, X = rng.integers(2, size=(2000, 7)), rng.integers(2, size=(1500, 7))
    model, table = ct.KMeans.from_centers(centers, metric=metric), cdist(X, centers, metric)
    assert_array_equal(model.nearest(X, 50)[0], table.argsort(axis=1, kind="stable")[:, :50])
    assert_array_equal(model.transform(X).argmin(axis=1), table.argmin(axis=1))


def test_coinciding_centres():
    model = ct.KMeans.from_centers(np.ones((3000, 100)))
    assert_array_equal(model.nearest(noise(200, 100), 2)[0], [[0, 1]] * 200)
    assert not model.predict(noise(200, 100)).any()


def test_rows_far_larger_than_the_centres():
    model = ct.KMeans.from_centers(1e-100 * noise(200, 64))
    X = np.full((2, 64), 1e100)
    assert_allclose(model.nearest(X)[1], 8e100)
    assert_allclose(model.transform(X), 8e100)
    assert model.score(X) == pytest.approx(-128e200)


@pytest.mark.parametrize(
    "model",
    [
        ct.KMeans(4, scale="standard", feature_weights=[1, 0, 9]),
        ct.KMeans(4, metric="cosine", scale="robust"),
        ct.MiniBatchKMeans(4),
        ct.FuzzyKMeans(4),
        ct.MahalanobisKMeans(4),
        ct.KMedoids(4),
        ct.MixedKMeans(4),
    ],
    ids=repr,
)
def test_every_estimator(model):
    X = noise(200, 3) * [1, 5, 25]
    labels, distances = model.set_params(random_state=0).fit(X).nearest(X, 3)
    assert_array_equal(labels[:, 0], model.labels_)
    assert_allclose(distances, np.take_along_axis(model.transform(X), labels, 1))
    assert (distances[:, 1] <= distances[:, 2]).all()


def test_sparse_rows():
    X = scipy.sparse.random(80, 30, 0.3, "csr", rng=np.random.default_rng(0))
    model = ct.KMeans(6, random_state=0).fit(X)
    assert_array_equal(model.nearest(X, 4)[0], model.nearest(X.toarray(), 4)[0])


@pytest.mark.parametrize("n", [0, 4, 1.5, None])
def test_a_wrong_count(n):
    with pytest.raises((ValueError, TypeError), match=f"n={n}"):
        ct.KMeans.from_centers(noise(3, 2)).nearest(noise(5, 2), n)


def edit_at_once(model, _):
    model.cluster_centers_[7] = 50


def edit_a_view_held_since(_, held):
    held[0][:] = 50


def replace(model, _):
    model.cluster_centers_ = np.where(np.arange(600)[:, None] == 7, 50, model.cluster_centers_)


def replace_in_its_dictionary(model, _):
    vars(model)["cluster_centers_"] = np.roll(np.eye(600, 1), 7) * np.full(128, 50.0)


def edit_through_a_shallow_copy(model, _):
    copy.copy(model).cluster_centers_[7] = 50


@pytest.mark.parametrize(
    "edit",
    [
        edit_at_once,
        edit_a_view_held_since,
        replace,
        replace_in_its_dictionary,
        edit_through_a_shallow_copy,
    ],
)
def test_packed_centres_follow_an_edit(edit):
    model, row = ct.KMeans.from_centers(noise(600, 128)), np.full((1, 128), 50.0)
    held = [model.cluster_centers_[7]] if edit is edit_a_view_held_since else []
    assert model.predict(row) == model.predict(row) != 7
    edit(model, held)
    held.clear()
    assert model.predict(row) == 7
    assert model.score(row) == model.transform(row)[0, 7] == 0


@pytest.mark.parametrize("reopened", [False, True])
def test_centres_are_packed_once_and_not_compared_again(reopened, monkeypatch, tmp_path):
    model, X = ct.KMeans.from_centers(noise(600, 128)), noise(3, 128, 1)
    if reopened:
        model.save(tmp_path / "model.ctm")
        model = pickle.loads(pickle.dumps(ct.load(tmp_path / "model.ctm")))
    predictor = model._predictor()
    assert model.cluster_centers_.shape == (600, 128)
    assert model._predictor() is predictor
    monkeypatch.setattr(ct.KMeans, "_centers", None)
    assert_array_equal(model.predict(X), model.nearest(X)[0][:, 0])


def test_threads_share_the_first_packing():
    centers, X = noise(900, 128), noise(64, 128, 1)
    model = ct.KMeans.from_centers(centers)
    model.cluster_centers_ = centers[::-1].copy()
    with ThreadPoolExecutor(8) as pool:
        found = np.concatenate(list(pool.map(model.predict, np.split(X, 64))))
    assert_array_equal(found, cdist(X, centers[::-1]).argmin(axis=1))
