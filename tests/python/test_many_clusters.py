"""The tree initialisation and the search in cells."""

import dask.array
import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import centroidal as ct
import centroidal.dask
from support import noise, on_every_kernel, same_partition


def known_blobs(rows, columns, k, spread, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.arange(rows) % k
    return rng.normal(size=(k, columns))[truth] + spread * rng.normal(size=(rows, columns)), truth


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("columns", [3, 24, 100])
def test_labels_are_exact_and_every_cluster_is_used(metric, columns):
    X = noise(6000, columns) + 0.5
    model = ct.KMeans(1000, metric=metric, random_state=0).fit(X)
    table = cdist(X, model.cluster_centers_, "sqeuclidean" if metric == "euclidean" else metric)
    assert_array_equal(model.labels_, table.argmin(axis=1))
    assert_array_equal(model.predict(X), model.labels_)
    assert len(set(model.labels_)) == 1000
    assert model.inertia_ == pytest.approx(table.min(axis=1).sum(), rel=1e-9)


@pytest.mark.parametrize(("k", "chosen"), [(199, "k-means++"), (200, "tree")])
def test_auto_takes_the_tree_for_many_clusters(k, chosen):
    X, options = noise(3000, 5), {"refine": False, "max_iter": 1, "random_state": 0}
    fits = {
        init: ct.KMeans(k, init=init, **options).fit(X).inertia_
        for init in ("auto", "k-means++", "tree")
    }
    assert fits["auto"] == fits[chosen]
    assert fits["tree"] != fits["k-means++"]


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("columns", [4, 64])
def test_the_default_beats_converged_k_means_plus_plus(metric, columns):
    X, options = noise(20_000, columns), {"metric": metric, "random_state": 0}
    textbook = ct.KMeans(1000, init="k-means++", refine=False, **options).fit(X).inertia_
    assert ct.KMeans(1000, **options).fit(X).inertia_ < 0.99 * textbook


@pytest.mark.parametrize("init", ["auto", "random"])
@pytest.mark.parametrize(("columns", "spread"), [(4, 1e-3), (16, 0.1), (128, 0.4), (16, 1e-7)])
def test_true_clusters_are_found(columns, spread, init):
    X, truth = known_blobs(24_000, columns, 1200, spread)
    assert same_partition(ct.KMeans(1200, init=init, random_state=0).fit(X).labels_, truth)


def test_a_small_far_group_and_wild_rows_get_clusters_but_no_more():
    X = noise(90_000, 8)
    X[:3] += 500
    X[3], X[4] = 1e12, -1e30
    model = ct.KMeans(1000, random_state=0).fit(X)
    assert not set(model.labels_[:5]) & set(model.labels_[5:])
    assert model.inertia_ < 1.01 * ct.KMeans(997, random_state=0).fit(X[5:]).inertia_


def test_a_sample_keeps_a_small_far_group():
    X = noise(200_000, 4)
    X[777:780] += 300
    labels = ct.KMeans(20, init="tree", refine=False, random_state=0).fit(X).labels_
    assert np.isin(labels, labels[777:780]).sum() == 3


@pytest.mark.parametrize("refine", [True, False])
def test_rare_groups_that_a_sample_misses_are_found(refine):
    rng, shares = np.random.default_rng(0), np.arange(1, 1001) ** -1.7
    truth = np.r_[np.arange(1000), rng.choice(1000, 550_000, p=shares / shares.sum())]
    X = 10 * noise(1000, 8, 1)[truth] + 0.01 * noise(len(truth), 8, 2)
    assert same_partition(ct.KMeans(1000, refine=refine, random_state=0).fit(X).labels_, truth)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(("large", "small", "columns"), [(1000, 10, 500), (10_000, 20, 256)])
def test_small_groups_are_found_in_the_noise_of_large_ones(large, small, columns, metric):
    truth = np.repeat(np.arange(30), [large] * 4 + [small] * 26)
    X = 1.7 * noise(30, columns, 1)[truth] + noise(len(truth), columns, 2)
    for seed in range(3):
        assert same_partition(ct.KMeans(30, metric=metric, random_state=seed).fit(X).labels_, truth)


@pytest.mark.parametrize("kind", ["blobs", "cauchy", "lognormal"])
def test_the_tree_alone_is_as_good_a_start_as_k_means_plus_plus(kind):
    rng = np.random.default_rng(0)
    X = {
        "blobs": known_blobs(20_000, 64, 1000, 0.1)[0],
        "cauchy": rng.standard_cauchy((20_000, 16)),
        "lognormal": rng.lognormal(0, 3, (20_000, 16)),
    }[kind]
    tree, spread = (
        ct.KMeans(1000, init=init, refine=False, random_state=0).fit(X).inertia_
        for init in ("tree", "k-means++")
    )
    assert tree < 1.05 * spread


@pytest.mark.parametrize("deviation", [10, 25, 60])
@pytest.mark.parametrize(("columns", "k"), [(8, 1000), (64, 100)])
def test_weights_over_very_many_orders_of_magnitude(columns, k, deviation):
    X, weights = noise(5000, columns), np.exp(deviation * noise(5000, 1, 1)[:, 0])
    default, spread = (
        ct.KMeans(k, random_state=0, **options).fit(X, sample_weight=weights).inertia_
        for options in ({}, {"init": "k-means++", "refine": False})
    )
    assert default < 1.05 * spread


def test_weights_draw_centres_and_rows_of_weight_zero_have_no_effect():
    X, weights = noise(30_000, 6), np.ones(30_000)
    weights[X[:, 0] > 0] = 100
    weights[::7] = 0
    model = ct.KMeans(1000, random_state=0).fit(X, sample_weight=weights)
    assert (model.cluster_centers_[:, 0] > 0).sum() > 850
    live = weights > 0
    alone = ct.KMeans(1000, random_state=0).fit(X[live], sample_weight=weights[live])
    assert_allclose(model.cluster_centers_, alone.cluster_centers_, atol=1e-9)


@pytest.mark.parametrize("distinct", [1, 40, 1000, 1003])
def test_repeated_rows(distinct):
    X = np.repeat(noise(distinct, 9), -(-5000 // distinct), axis=0)
    if distinct < 1000:
        with pytest.warns(ct.ConvergenceWarning, match=f"only {distinct} distinct"):
            model = ct.KMeans(1000, random_state=0).fit(X)
    else:
        model = ct.KMeans(1000, random_state=0).fit(X)
    assert len(set(model.labels_)) == min(distinct, 1000)
    assert (model.inertia_ == 0) == (distinct <= 1000)


@pytest.mark.parametrize("k", [1, 2, 7, 300])
def test_the_tree_at_any_k(k):
    X, truth = known_blobs(300, 5, k, 1e-3)
    assert same_partition(ct.KMeans(k, init="tree", random_state=0).fit(X).labels_, truth)


@pytest.mark.parametrize(("factor", "offset"), [(2.0**-600, 0), (2.0**600, 0), (1, 1e9)])
def test_magnitude_and_offset_cost_no_quality(factor, offset):
    X = noise(8000, 10)
    usual = ct.KMeans(1000, random_state=0).fit(X)
    centers = ct.KMeans(1000, random_state=0).fit(X * factor + offset).cluster_centers_
    assert -ct.KMeans.from_centers((centers - offset) / factor).score(X) < 1.01 * usual.inertia_


def test_known_centres_are_improved():
    X = noise(10_000, 8)
    plain = ct.KMeans(1000, init=X[:1000]).fit(X).inertia_
    refined = ct.KMeans(1000, init=X[:1000], refine=True, random_state=0).fit(X).inertia_
    assert refined < 0.97 * plain


def test_without_a_tolerance_the_centres_are_their_rows_means():
    X = noise(30_000, 12)
    model = ct.KMeans(1000, tol=0, random_state=0).fit(X)
    sums = np.stack([np.bincount(model.labels_, column) for column in X.T], axis=1)
    assert_allclose(model.cluster_centers_, sums / np.bincount(model.labels_)[:, None], atol=1e-12)


def test_the_bits_do_not_depend_on_threads_or_kernel():
    outputs = on_every_kernel(
        """
        import hashlib, numpy as np, centroidal as ct
        X = np.random.default_rng(0).normal(size=(4000, 100))
        for metric, threads in [("euclidean", 1), ("euclidean", 5), ("cosine", 1), ("cosine", 3)]:
            model = ct.KMeans(1000, metric=metric, refine=0.1, n_threads=threads, random_state=0)
            parts = model.fit(X).cluster_centers_, model.transform(X[:20]), *model.nearest(X, 3)
            print(hashlib.sha1(b"".join(part.tobytes() for part in parts)).hexdigest())
        """
    )
    assert len(set(outputs)) == 1
    one, five, cosine_one, cosine_three = outputs[0].split()
    assert (one, cosine_one) == (five, cosine_three)


@pytest.mark.parametrize(
    ("X", "metric"), [(noise(30, 3), "manhattan"), (scipy.sparse.eye(30).tocsr(), "euclidean")]
)
def test_the_tree_says_what_it_needs(X, metric):
    with pytest.raises(ValueError, match="needs dense rows and the Euclidean or cosine"):
        ct.KMeans(3, init="tree", metric=metric).fit(X)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_tree_on_dask(metric):
    X, truth = known_blobs(100_000, 16, 1000, 0.05)
    spread = dask.array.from_array(X.astype(np.float16), chunks=(30_000, -1))
    model = ct.dask.KMeans(1000, metric=metric, random_state=0).fit(spread)
    assert same_partition(model.labels_.compute(), truth)
    assert model.n_iter_ <= 3


@pytest.mark.parametrize("scale", [None, "standard", "robust"])
def test_the_cosine_on_dask_is_the_local_one(scale):
    X, weights = noise(900, 9) + 0.3, np.arange(900) % 3
    options = {"metric": "cosine", "init": X[:6], "scale": scale, "tol": 0}
    local = ct.KMeans(6, **options).fit(X, sample_weight=weights)
    spread = ct.dask.KMeans(6, **options)
    spread.fit(dask.array.from_array(X, chunks=(250, -1)), sample_weight=weights)
    assert_allclose(spread.cluster_centers_, local.cluster_centers_, atol=1e-12)
    assert_array_equal(spread.labels_.compute(), local.labels_)
    assert spread.inertia_ == pytest.approx(local.inertia_)
