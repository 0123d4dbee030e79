"""Inputs that take a route of their own, and must get the same exact answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import metrics

import centroidal as ct
from support import assert_same_fit, noise, on_every_kernel, squared_distances


@pytest.mark.parametrize(("columns", "k"), [(2, 40), (5, 24), (130, 24)])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_far_groups(columns, k, metric):
    X, weights = noise(6000, columns), np.arange(6000) % 5
    X[::3, 0], X[1::7, 1] = -9999, 1e6
    fits = [
        ct.KMeans(
            k, metric=metric, algorithm=algorithm, refine=0.1, random_state=0, n_threads=count
        )
        for algorithm, count in (("lloyd", 1), ("auto", 1), ("auto", 6))
    ]
    for fit in fits:
        assert_same_fit(fit.fit(X, sample_weight=weights), fits[0])
    assert_array_equal(fits[1].labels_, fits[1].predict(X))


def test_long_rows_with_few_centres_on_every_kernel():
    code = """
        import numpy as np, centroidal as ct
        rng = np.random.default_rng(0)
        for X in rng.normal(size=(700, 500)) + 1e6, rng.integers(2, size=(700, 300)) * 1.0:
            for k, steps in (1, 1), (2, 1), (3, 1), (3, 30):
                options = dict(init=X[:k], max_iter=steps)
                fit = ct.KMeans(k, **options).fit(X)
                plain = ct.KMeans(k, algorithm="lloyd", **options).fit(X)
                nearest = ((X[:, None] - fit.cluster_centers_) ** 2).sum(axis=2).argmin(axis=1)
                assert (fit.labels_ == nearest).all() and fit.inertia_ == plain.inertia_
        print(fit.inertia_)
    """
    assert len(set(on_every_kernel(code))) == 1


@pytest.mark.parametrize("origin", [1990, 1.7e9])
def test_sparse_rows_with_heavy_columns(origin):
    rng = np.random.default_rng(0)
    X = noise(600, 200) * (rng.random((600, 200)) < 0.05)
    X[:, 7], X[:, 90] = origin + rng.integers(3, size=600), 50 * (rng.random(600) < 0.7)
    for start in ("k-means++", X[:20]):
        fit = ct.KMeans(20, init=start, random_state=0).fit(sparse.csr_array(X))
        squares = squared_distances(X, fit.cluster_centers_)
        assert_array_equal(fit.labels_, squares.argmin(axis=1))
        assert_allclose(fit.inertia_, squares.min(axis=1).sum(), rtol=1e-9)
    assert_array_equal(fit.labels_, ct.KMeans(20, init=start).fit(X).labels_)


@pytest.mark.parametrize(
    ("make", "metric"), [(ct.KMeans, "sqeuclidean"), (ct.KMedians, "cityblock")]
)
def test_repeated_rows_count_each_time(make, metric):
    X = np.random.default_rng(0).exponential(6, (80_000, 3)).astype(np.uint8)
    weights = np.arange(80_000) % 8
    fit = make(6, tol=0, random_state=0).fit(X, sample_weight=weights)
    costs = cdist(X, fit.cluster_centers_, metric)
    assert_array_equal(fit.labels_, costs.argmin(axis=1))
    assert_allclose(fit.inertia_, costs.min(axis=1) @ weights)
    again = make(6, init=fit.cluster_centers_).fit(X, sample_weight=weights)
    assert_allclose(again.inertia_, fit.inertia_, rtol=1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("far", [0, 1e9])
def test_silhouettes_in_many_columns_and_clusters(metric, far):
    rng, X = np.random.default_rng(0), noise(1700, 70)
    labels = np.minimum(rng.geometric(0.08, 1700), 60)
    labels[:300], X[:300] = 100 + np.arange(300) % 2, X[:300] + far
    expected = metrics.silhouette_samples(
        cdist(X, X, metric.replace("manhattan", "cityblock")), labels, metric="precomputed"
    )
    assert_allclose(ct.silhouette_samples(X, labels, metric=metric), expected, atol=1e-6)
