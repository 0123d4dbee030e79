"""The local search."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.datasets import load_digits

import centroidal as ct
from centroidal import KMeans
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

SEEDS = range(5)


def centroid_index(found, true):
    """The most centres of one set that no centre of the other has as its nearest."""
    distances = squared_distances(found, true)
    return max(len(true) - len(set(distances.argmin(axis=axis))) for axis in (0, 1))


def grid_of_blobs(side, rows_each):
    middles = np.array([(x, y) for x in range(side) for y in range(side)], dtype=float)
    return np.repeat(middles, rows_each, axis=0) + 0.17 * noise(side**2 * rows_each, 2), middles


def test_every_true_cluster_of_the_sipu_sets_is_found():
    for name, entry in reference()["sipu"].items():
        X, labels = np.loadtxt(DATA / entry["file"]), np.loadtxt(DATA / entry["labels"])
        true = np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])
        for seed in SEEDS:
            found = KMeans(entry["k"], random_state=seed).fit(X).cluster_centers_
            assert centroid_index(found, true) == 0, (name, seed)


def test_most_published_optima_are_reached():
    reached = [
        KMeans(best["k"], random_state=seed).fit(X).inertia_ <= best["value"] * (1 + 1e-5)
        for entry in reference()["mssc"].values()
        for X in [np.loadtxt(DATA / entry["file"])]
        for best in entry["best_sse"]
        if best["source"] == "published"
        for seed in SEEDS
    ]
    assert len(reached) == 145
    assert sum(reached) >= 130


@pytest.mark.parametrize("rows_each", [30, 2500], ids=["all rows", "a summary"])
def test_it_finds_the_clusters_that_the_textbook_algorithm_misses(rows_each):
    X, middles = grid_of_blobs(8, rows_each)

    def misses(**options):
        fits = (KMeans(64, random_state=seed, **options).fit(X) for seed in SEEDS)
        return sum(centroid_index(fit.cluster_centers_, middles) for fit in fits)

    assert misses(refine=False) > 0
    assert misses() == 0


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("shape", [(40, 2, 2), (300, 5, 30), (2000, 40, 7), (140_000, 2, 5)])
def test_it_is_never_worse_than_the_textbook_algorithm(init, shape):
    rows, columns, k = shape
    X = noise(rows, columns)
    for seed in range(3):
        options = {"init": init, "n_init": 2, "random_state": seed}
        plain = KMeans(k, refine=False, **options).fit(X)
        assert KMeans(k, refine=0.3, **options).fit(X).inertia_ <= plain.inertia_ * (1 + 1e-11)


def test_known_centres_are_refined_only_on_request():
    X, middles = grid_of_blobs(5, 40)
    stuck = KMeans(25, init=X[:25]).fit(X)
    assert_same_fit(stuck, KMeans(25, init=X[:25], refine=False).fit(X))
    freed = KMeans(25, init=X[:25], refine=True, random_state=0).fit(X)
    assert centroid_index(stuck.cluster_centers_, middles) > 0
    assert centroid_index(freed.cluster_centers_, middles) == 0


def test_a_large_input_keeps_a_given_optimum():
    X = noise(700_000, 20).astype(np.float32)
    given = KMeans(8, random_state=0).fit(X)
    again = KMeans(8, init=given.cluster_centers_, refine=True, random_state=1).fit(X)
    assert again.inertia_ <= given.inertia_ * (1 + 1e-12)


def test_a_number_sets_the_effort():
    X = noise(1500, 3)

    def mean_inertia(refine):
        return np.mean([KMeans(40, refine=refine, random_state=s).fit(X).inertia_ for s in SEEDS])

    assert mean_inertia(0) == mean_inertia(False) > mean_inertia(0.1) > mean_inertia(4)
    assert mean_inertia(1) == mean_inertia(True) == mean_inertia("auto")


@pytest.mark.parametrize("seed", range(3))
def test_rare_far_groups_survive_a_summary_and_every_row_counts(seed):
    X, _ = blobs(1_200_000, columns=12, k=6)
    X[1000:1003] += 1e5
    X[-20:] -= 3e3
    weights = (np.arange(len(X)) != 77).astype(float)
    X[77] = 1e30
    model = KMeans(8, random_state=seed).fit(X, sample_weight=weights)
    assert {3, 20} < set(np.bincount(model.labels_, weights))
    for cluster, center in enumerate(model.cluster_centers_):
        members = X[(model.labels_ == cluster) & (weights > 0)]
        np.testing.assert_allclose(center, members.mean(axis=0), atol=1e-9)


def test_verbose_reports_the_search(capsys):
    X, _ = grid_of_blobs(5, 40)
    KMeans(25, init=X[:25], refine=True, random_state=0, verbose=True).fit(X)
    assert "search: inertia" in capsys.readouterr().out


@pytest.mark.parametrize("seed", range(4))
def test_a_search_that_is_cut_short_still_mends_merged_topics(seed):
    rng, topics = np.random.default_rng(seed), np.arange(6000) % 30
    own = 200 * topics[:, None] + rng.integers(200, size=(6000, 20))
    words = np.c_[own, rng.integers(8000, size=(6000, 20))]
    X = sparse.csr_array((np.ones(words.size), words.ravel(), 40 * np.arange(6001)), (6000, 8000))
    assert same_partition(KMeans(30, random_state=seed).fit_predict(X), topics)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "kind", [KMeans, ct.KMedians, ct.FuzzyKMeans, ct.BalancedKMeans, ct.KMedoids]
)
def test_a_cluster_that_survives_the_search_keeps_its_number(kind, seed):
    X = np.random.default_rng(seed).permutation(load_digits().data)
    old, new = kind(10, refine=False, random_state=seed).fit(X[:900]), X[900:]
    init = np.arange(10) if kind is ct.KMedoids else old.cluster_centers_
    new[:10] = old.cluster_centers_
    model = kind(10, init=init, refine=True, random_state=seed).fit(new)
    before = old.assign(new) if kind is ct.BalancedKMeans else old.predict(new)
    shared = np.bincount(10 * before + model.labels_, minlength=100).reshape(10, 10)
    assert shared.trace() == shared[linear_sum_assignment(shared, maximize=True)].sum()
    if kind is not ct.BalancedKMeans:
        assert (model.predict(new) == model.labels_).all()


@pytest.mark.filterwarnings("ignore::centroidal.ConvergenceWarning")
@pytest.mark.parametrize("refine", [False, True])
def test_a_spare_centre_takes_no_clusters_number(refine):
    line = KMeans(4, init=[[9], [3], [2], [1]], refine=refine)
    assert line.fit_predict(np.repeat([[1], [2], [3]], 5, axis=0))[::5].tolist() == [3, 2, 1]
    rays = KMeans(3, metric="cosine", init=[[-1, 0], [0, 1], [1, 0]], refine=refine)
    assert rays.fit_predict([[1, 0], [2, 0], [0, 1]]).tolist() == [2, 2, 1]
