"""Fuzzy k-means."""

import re

import numpy as np
import pytest
import skfuzzy
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, load_iris

from centroidal import ConvergenceWarning, FuzzyKMeans, KMeans
from support import blobs, noise, squared_distances


def naive_memberships(X, centers, m):
    shares = squared_distances(X, centers) ** (-1 / (m - 1))
    return shares / shares.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("m", [1.1, 1.5, 2, 3.7])
@pytest.mark.parametrize("shape", [(33, 1, 2), (5001, 6, 4)])
def test_iterations_match_a_naive_version(m, shape):
    rows, columns, k = shape
    X, weights = blobs(rows, columns, k, spread=9)[0], np.random.default_rng(0).random(rows)
    centers = X[:k] + 0.5
    for _ in range(7):
        pulls = weights[:, None] * naive_memberships(X, centers, m) ** m
        centers = pulls.T @ X / pulls.sum(axis=0)[:, None]
    model = FuzzyKMeans(k, m=m, init=X[:k] + 0.5, max_iter=7, tol=0).fit(X, sample_weight=weights)
    expected = naive_memberships(X, centers, m)
    assert_allclose(model.cluster_centers_, centers, rtol=1e-10)
    assert_allclose(model.membership_, expected, atol=1e-10)
    assert_array_equal(model.predict_proba(X), model.membership_)
    assert_array_equal(model.labels_, expected.argmax(axis=1))
    assert model.inertia_ == pytest.approx(
        weights @ (expected**m * squared_distances(X, centers)).sum(axis=1)
    )
    assert model.partition_coefficient_ == pytest.approx(
        np.average((expected**2).sum(axis=1), weights=weights)
    )


def test_iris_matches_scikit_fuzzy():

    X = load_iris().data
    model = FuzzyKMeans(3, random_state=0).fit(X)
    theirs = skfuzzy.cmeans(X.T, 3, 2, error=1e-10, maxiter=1000, seed=0)[0]
    assert (model.m_, model.inertia_) == pytest.approx((2, 60.505711), abs=1e-6)
    assert_allclose(sorted(model.cluster_centers_.tolist()), sorted(theirs.tolist()), atol=1e-4)


def test_iterations_end_when_no_membership_changes_by_more_than_tol():
    X = blobs(spread=12)[0]
    iterations = FuzzyKMeans(4, m=2, init=X[:4], tol=1e-3).fit(X).n_iter_
    fits = [
        FuzzyKMeans(4, m=2, init=X[:4], tol=0, max_iter=iterations - back).fit(X)
        for back in (2, 1, 0)
    ]
    earlier, last = np.abs(np.diff([fit.membership_ for fit in fits], axis=0)).max(axis=(1, 2))
    assert earlier > 1e-3 >= last


@pytest.mark.parametrize(
    "X", [load_digits().data, noise(1000, 64), noise(30_000, 12)], ids=["digits", "64", "12"]
)
def test_centres_stay_apart_by_default_and_at_the_m_that_a_warning_names(X):
    def closest(model):
        return pdist(model.cluster_centers_).min()

    hard = closest(KMeans(10, random_state=0).fit(X))
    assert closest(FuzzyKMeans(10, random_state=0).fit(X)) > 0.45 * hard
    with pytest.warns(ConvergenceWarning, match="m=2 is too large") as caught:
        assert closest(FuzzyKMeans(10, m=2, random_state=0).fit(X)) < 0.1 * hard
    named = float(re.search(r"Pass m=([\d.]+) ", str(caught[0].message))[1])
    assert closest(FuzzyKMeans(10, m=named, random_state=0).fit(X)) > 0.45 * hard


def test_the_automatic_m_follows_the_top_eigenvalue():
    X = load_digits().data
    directions = (X - X.mean(axis=0)) / np.linalg.norm(X - X.mean(axis=0), axis=1, keepdims=True)
    top = np.linalg.eigvalsh(directions.T @ directions / len(X))[-1]
    assert FuzzyKMeans(10, random_state=0).fit(X).m_ == pytest.approx(
        1 + top / (1 - 2 * top), abs=2e-3
    )


@pytest.mark.parametrize("m", [1.001, 2, 50])
def test_memberships_are_finite_and_add_up_even_on_a_centre(m):
    X = blobs()[0]
    model = FuzzyKMeans(4, m=m, random_state=0).fit(X)
    assert_array_equal(model.predict_proba(model.cluster_centers_), np.eye(4))
    for memberships in (model.membership_, model.predict_proba(X * 1e280)):
        assert_allclose(memberships.sum(axis=1), 1)
        assert memberships.min() >= 0


@pytest.mark.parametrize("m", [1, 0.5, np.inf, np.nan, "soft", None])
def test_a_bad_m_is_named(m):
    with pytest.raises((ValueError, TypeError), match=r"m=.*'auto' or a finite number > 1"):
        FuzzyKMeans(2, m=m).fit(noise())
