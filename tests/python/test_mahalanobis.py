"""k-means with a covariance for each cluster."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import centroidal as ct
from support import blobs, noise, same_partition, squared_distances


def parallel(k=3, columns=2, rows_each=200, seed=0):
    """Long, tilted ellipses side by side."""
    groups, X = np.arange(k * rows_each) % k, noise(k * rows_each, columns, seed)
    X[:, 0] *= 40
    X[:, 1] += 8 * groups
    return X @ np.linalg.qr(noise(columns, columns, seed=5)).Q, groups


def fit(X, k=3, **options):
    return ct.MahalanobisKMeans(k, **{"random_state": 0} | options).fit(X)


@pytest.mark.parametrize(("distance", "shrinkage"), [("likelihood", 5), ("bare", 0)])
@pytest.mark.parametrize("columns", [2, 7])
def test_iterations_match_a_naive_version(distance, shrinkage, columns):
    X, k = noise(3000, columns) @ noise(columns, columns, seed=1), 3
    labels = squared_distances(X / X.std(axis=0), X[:k] / X.std(axis=0)).argmin(axis=1)
    for _ in range(5):
        clusters = [X[labels == at] for at in range(k)]
        centers, sizes = np.array([rows.mean(axis=0) for rows in clusters]), np.bincount(labels)
        scatters = np.array([np.cov(rows.T, ddof=0) * len(rows) for rows in clusters])
        pooled = scatters.sum(axis=0) / len(X)
        covariances = (scatters + shrinkage * pooled) / (sizes + shrinkage)[:, None, None]
        steps = np.quantile(np.diff(np.sort(X[:512], axis=0), axis=0), 0.5, axis=0, method="lower")
        covariances += np.diag(1e-6 * np.diag(pooled) + steps**2 / 12)
        offsets = X[:, None] - centers
        squares = np.einsum("nki,kij,nkj->nk", offsets, np.linalg.inv(covariances), offsets)
        penalties = np.linalg.slogdet(covariances)[1] - 2 * np.log(sizes / len(X))
        costs = squares + penalties * (distance == "likelihood")
        labels = costs.argmin(axis=1)
    model = fit(X, init=X[:k], distance=distance, shrinkage=shrinkage, max_iter=5, tol=0)
    assert_array_equal(model.labels_, labels)
    assert_allclose(model.cluster_centers_, centers, atol=1e-12)
    assert_allclose(model.covariances_, covariances, rtol=1e-7, atol=1e-12)
    assert_allclose(model.weights_, sizes / len(X))
    assert_allclose(model.transform(X), np.sqrt(squares), rtol=1e-4)
    assert model.inertia_ == pytest.approx(costs.min(axis=1).sum(), rel=1e-5)


@pytest.mark.parametrize("shape", [(2, 2, 150), (4, 2, 200), (3, 6, 200), (3, 3, 30_000)])
def test_it_finds_long_parallel_ellipses_where_kmeans_does_not(shape):
    for seed in range(3):
        X, groups = parallel(*shape, seed)
        assert adjusted_rand_score(groups, fit(X, shape[0], random_state=seed).labels_) > 0.95
    assert adjusted_rand_score(groups, ct.KMeans(shape[0], random_state=0).fit_predict(X)) < 0.05


def test_it_does_no_worse_than_a_gaussian_mixture_on_real_data():
    scores = []
    for name in ("iris", "wine", "breast_cancer", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        mixture = GaussianMixture(len(set(y)), n_init=5, random_state=0).fit_predict(scale(X))
        scores.append(
            [adjusted_rand_score(y, labels) for labels in (fit(X, len(set(y))).labels_, mixture)]
        )
    ours, theirs = np.mean(scores, axis=0)
    assert ours >= theirs


def test_choose_k_counts_the_ellipses():
    sweep = ct.choose_k(
        parallel()[0], range(2, 7), estimator=ct.MahalanobisKMeans(), random_state=0
    )
    assert (sweep.best_k, sweep.has_structure) == (3, True)


def test_no_columns_unit_has_a_say():
    X = datasets.load_wine().data
    units = np.ones(13)
    units[[0, 5]] = 1e6, 1e-6
    plain, other = fit(X), fit(X * units)
    assert_array_equal(other.labels_, plain.labels_)
    assert_allclose(other.covariances_, plain.covariances_ * np.outer(units, units), rtol=1e-6)


@pytest.mark.parametrize(
    "column",
    [
        lambda X: np.full(len(X), 3.0),
        lambda X: np.random.default_rng(0).integers(2, size=len(X)),
        lambda X: X[:, 0],
    ],
    ids=["constant", "binary", "duplicated"],
)
def test_degenerate_columns_do_not_take_over(column):
    X, groups = parallel()
    model = fit(np.column_stack([X, column(X)]))
    assert adjusted_rand_score(groups, model.labels_) > 0.95
    assert np.linalg.eigvalsh(model.covariances_).min() > 0


@pytest.mark.parametrize(
    "options", [{}, {"shrinkage": 0}, {"distance": "bare", "init": "random-partition"}], ids=str
)
def test_fewer_rows_than_columns(options):
    X, groups = blobs(24, 60, k=3)
    model = fit(X, **options)
    assert len(set(model.labels_)) == 3
    assert np.isfinite(model.transform(X)).all()
    assert "init" in options or same_partition(model.labels_, groups)


def test_weights_that_are_shares_give_the_plain_fit():
    X = parallel()[0]
    shares = ct.MahalanobisKMeans(3, init=X[:3]).fit(X, sample_weight=np.full(len(X), 1 / len(X)))
    assert_allclose(shares.covariances_, fit(X, init=X[:3]).covariances_)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (noise(), {"distance": "plain"}, "distance='plain'.*'bare'"),
        (noise(), {"shrinkage": -1}, "shrinkage=-1"),
        (noise(5, 1025), {}, "1025 columns.*1024.*PCA"),
    ],
)
def test_bad_input(X, options, message):
    with pytest.raises(ValueError, match=message):
        fit(X, **options)


@pytest.mark.parametrize("kind", ["one-hot", "half zeros", "rounding"])
def test_a_column_of_few_values_does_not_take_over(kind):
    rng, groups = np.random.default_rng(0), np.arange(600) % 2
    X = rng.normal(size=(600, 2)) * [25, 1] + groups[:, None] * [0, 8]
    extra = {
        "one-hot": np.eye(3)[rng.integers(3, size=600)],
        "half zeros": rng.exponential(size=600) * (rng.random(600) < 0.5),
        "rounding": (X[:, 0] + 0.3) - X[:, 0],
    }[kind]
    labels = ct.MahalanobisKMeans(2, random_state=0).fit_predict(np.c_[X, extra])
    assert adjusted_rand_score(groups, labels) > 0.95
