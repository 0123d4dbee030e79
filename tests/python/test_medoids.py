"""KMedoids: its methods against naive versions, and each kind of input."""

import io
import itertools
import sys
from collections import Counter

import matplotlib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform

import centroidal as ct
from centroidal import KMedoids
from support import (
    DATA,
    assert_same_fit,
    blobs,
    naive_edit,
    noise,
    random_graph,
    reference,
    run_python,
    same_partition,
    series,
    words,
)

matplotlib.use("agg")
METHODS = ["fasterpam", "alternate", "sampled"]


def loss(matrix, medoids, weights=1):
    return (weights * matrix[:, list(medoids)].min(axis=1)).sum()


def asymmetric(count):
    matrix = np.random.default_rng(0).random((count, count))
    np.fill_diagonal(matrix, 0)
    return matrix


@pytest.mark.parametrize("matrix", [squareform(pdist(noise(70))), asymmetric(70)])
@pytest.mark.parametrize("k", [1, 2, 7])
@pytest.mark.parametrize("refine", [False, True])
def test_no_swap_improves_the_result(matrix, k, refine):
    weights = 1 + np.arange(70) % 3
    model = KMedoids(k, metric="precomputed", refine=refine, random_state=0)
    medoids = set(model.fit(matrix, sample_weight=weights).medoid_indices_)
    assert model.inertia_ == pytest.approx(loss(matrix, medoids, weights))
    assert_array_equal(model.labels_, matrix[:, model.medoid_indices_].argmin(axis=1))
    for old, new in itertools.product(medoids, range(70)):
        assert loss(matrix, medoids - {old} | {new}, weights) >= model.inertia_ * (1 - 1e-11)


@pytest.mark.parametrize("matrix", [squareform(pdist(noise(200, 2))), asymmetric(200)])
def test_alternation_matches_a_naive_one(matrix):
    medoids = np.arange(6)
    for _ in range(50):
        labels = matrix[:, medoids].argmin(axis=1)
        members = (np.flatnonzero(labels == cluster) for cluster in range(6))
        medoids = [own[matrix[np.ix_(own, own)].sum(axis=0).argmin()] for own in members]
    model = KMedoids(6, metric="precomputed", method="alternate", init=np.arange(6)).fit(matrix)
    assert_array_equal(model.medoid_indices_, medoids)
    assert model.method_ == "alternate"


@pytest.mark.parametrize("seed", range(5))
def test_the_default_finds_the_best_medoids_of_a_small_problem(seed):
    matrix = squareform(pdist(noise(22, 3, seed)))
    best = min(loss(matrix, medoids) for medoids in itertools.combinations(range(22), 4))
    model = KMedoids(4, metric="precomputed", random_state=seed).fit(matrix)
    assert model.inertia_ == pytest.approx(best)


def test_published_p_median_optima():
    gaps = []
    for problem in list(reference()["pmed"].values())[:15]:
        (nodes, _, k), *edges = np.loadtxt(DATA / problem["file"], dtype=int)
        graph = np.zeros((nodes, nodes))
        for one, other, length in edges:
            graph[one - 1, other - 1] = graph[other - 1, one - 1] = length
        found = KMedoids(k, metric="graph", random_state=0).fit(graph).inertia_
        gaps.append(found / problem["optimum"]["value"] - 1)
    assert min(gaps) == 0
    assert max(gaps) <= 0.003
    assert gaps.count(0) >= 13


def test_every_form_of_the_same_distances_gives_the_same_fit():
    X = noise(150, 3)
    matrix, model = squareform(pdist(X)), KMedoids(5, random_state=0).fit(X)
    assert_array_equal(model.cluster_centers_, X[model.medoid_indices_])
    forms = [
        (matrix, "precomputed"),
        (pdist(X), "precomputed"),
        (matrix.astype(np.float32), "precomputed"),
        (pd.DataFrame(matrix), "precomputed"),
        (7 - matrix, "similarity"),
        (X, lambda a, b: np.linalg.norm(a - b)),
    ]
    for other, metric in forms:
        fit = KMedoids(5, metric=metric, random_state=0).fit(other)
        assert same_partition(fit.labels_, model.labels_)
        assert fit.inertia_ == pytest.approx(model.inertia_, rel=1e-6)


def test_a_medoid_has_the_largest_summed_similarity_to_its_cluster():
    X = noise(90, 6)
    similarity = X @ X.T
    model = KMedoids(4, metric="similarity", random_state=0).fit(similarity)
    assert_array_equal(model.predict(similarity), model.labels_)
    for cluster, medoid in enumerate(model.medoid_indices_):
        sums = similarity[model.labels_ == cluster].sum(axis=0)
        assert sums[medoid] == pytest.approx(sums[model.labels_ == cluster].max())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("with_zeros", [False, True])
def test_a_callable_is_called_at_most_once_for_each_pair(method, with_zeros):
    calls = Counter()

    def distance(a, b):
        calls[frozenset([a, b])] += 1
        return abs(a - b)

    model = KMedoids(4, metric=distance, method=method, n_init=2, random_state=0)
    model.fit(range(80), sample_weight=np.arange(80) % 5 if with_zeros else None)
    assert max(calls.values()) == 1
    calls.clear()
    ct.choose_k(range(80), range(2, 6), estimator=model)
    assert max(calls.values()) == 1


def test_a_callable_raises_its_own_exception():
    with pytest.raises(ZeroDivisionError):
        KMedoids(2, metric=lambda a, b: 1 / (a + b - 7) ** 2).fit(range(9))


def test_predict_on_new_objects():
    texts, (waves, kinds), X = words(50), series(40), noise(60)
    for metric in ("edit", naive_edit):
        model = KMedoids(4, metric=metric, random_state=0).fit(texts[:40])
        table = [[naive_edit(a, b) for b in model.cluster_centers_] for a in texts[40:]]
        assert_array_equal(model.predict(texts[40:]), np.argmin(table, axis=1))
        assert_array_equal(model.predict(texts[:40]), model.labels_)
    model = KMedoids(3, metric="dtw", window=5, random_state=0).fit(waves[:20])
    assert same_partition(model.predict(waves), kinds)
    model = KMedoids(4, metric="precomputed", random_state=0).fit(pdist(X[:40]))
    nearest = cdist(X[40:], X[model.medoid_indices_]).argmin(axis=1)
    assert_array_equal(model.predict(cdist(X[40:], X[:40])), nearest)


def test_predict_on_a_graph_that_has_grown():
    graph = nx.relabel_nodes(nx.barbell_graph(5, 0), "abcdefghij".__getitem__)
    graph["e"]["f"]["weight"] = 5
    model = KMedoids(2, metric="graph", random_state=0).fit(graph)
    assert same_partition(model.labels_, np.arange(10) // 5)
    grown = nx.Graph([("new", "j"), *graph.edges])
    assert model.predict(grown)[0] == model.labels_[-1]
    with pytest.raises(ValueError, match="lacks the medoids"):
        model.predict(nx.path_graph(3))


def test_the_sampled_method_comes_close_to_the_full_one():
    X = noise(6000, 3)
    full, sampled = (
        KMedoids(15, method=method, refine=False, random_state=0).fit(X)
        for method in ("auto", "sampled")
    )
    assert KMedoids(2, refine=False, n_init=1).fit(noise(6145, 1)).method_ == "sampled"
    assert (full.method_, sampled.method_) == ("fasterpam", "sampled")
    assert sampled.inertia_ <= 1.02 * full.inertia_
    assert_array_equal(sampled.predict(X), sampled.labels_)


def test_a_forced_matrix_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match=r"MB of memory.*method='sampled'"):
        KMedoids(2, method="fasterpam").fit(noise(2_000_000, 1))


@pytest.mark.parametrize("method", METHODS)
def test_weights(method):
    X, weights = noise(120, 3), np.arange(120) % 3
    X[weights == 0] *= 1e100
    repeated = np.repeat(X, weights, axis=0)
    start = np.array([1, 2, 4, 5])
    ours = KMedoids(4, method=method, init=start, scale="standard").fit(X, sample_weight=weights)
    theirs = KMedoids(4, method=method, init=np.cumsum(weights)[start] - 1, scale="standard")
    assert weights[ours.medoid_indices_].all()
    assert ours.inertia_ == pytest.approx(theirs.fit(repeated).inertia_)


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_counts(method):
    X = noise(12)
    assert len(set(KMedoids(12, method=method, init="random").fit_predict(X))) == 12
    assert len(set(KMedoids(3, method=method, init=[0, 0, 0]).fit_predict(X))) == 3
    assert KMedoids(1, method=method).fit(X[:1]).inertia_ == 0
    with pytest.warns(ct.ConvergenceWarning, match="only 2 distinct.*n_clusters=3"):
        assert KMedoids(3, metric="edit", method=method).fit(["a", "b"] * 9).inertia_ == 0


@pytest.mark.parametrize("method", METHODS)
def test_any_thread_count_gives_the_same_bits(method):
    one, *others = (
        KMedoids(6, method=method, refine=0.05, n_threads=threads, random_state=0).fit(
            noise(4500, 2)
        )
        for threads in (1, 3, 16)
    )
    for other in others:
        assert_same_fit(one, other)


def three_of_each_kind():
    X, groups = blobs(90, k=3)
    stems = ["international", "photosynthesis", "marmalade jars"]
    texts = [
        stems[group][: at % 13] + "#" + stems[group][at % 13 :] for at, group in enumerate(groups)
    ]
    graph = sparse.block_diag([random_graph(30, seed) for seed in range(3)]).tolil()
    graph[0, 30] = graph[31, 60] = graph[1, 61] = 200
    yield "euclidean", X, groups
    yield "precomputed", pdist(X), groups
    yield "edit", texts, groups
    yield "dtw", *series(90)
    yield "graph", graph.tocsr(), np.arange(90) // 30


@pytest.mark.parametrize(("metric", "X", "groups"), list(three_of_each_kind()))
def test_choose_k_and_the_pictures(metric, X, groups):
    sweep = ct.choose_k(X, range(2, 7), estimator=KMedoids(metric=metric), random_state=0)
    assert (sweep.best_k, sweep.has_structure) == (3, True)
    assert same_partition(sweep.model.labels_, groups)
    assert np.diff(sweep.inertia).max() <= 0
    assert_allclose(sweep.silhouette[1], ct.silhouette_score(X, groups, metric=metric), rtol=1e-5)
    figure, axes = pyplot.subplots(2)
    assert f"{sweep.silhouette[1]:.3f}" in ct.plot.silhouette(X, sweep, ax=axes[0]).get_title()
    assert len(ct.plot.clusters(X, sweep, ax=axes[1]).texts) == 3
    figure.savefig(io.BytesIO(), dpi=30)
    pyplot.close(figure)


def test_noise_has_no_structure():
    matrix = pdist(np.random.default_rng(0).random((500, 3)))
    sweep = ct.choose_k(matrix, estimator=KMedoids(metric="precomputed"), random_state=0)
    assert not sweep.has_structure


def test_similarities_with_a_diagonal_of_zeros():
    adjacency = nx.to_numpy_array(nx.ring_of_cliques(3, 6))
    model = KMedoids(3, metric="similarity", random_state=0).fit(adjacency)
    assert model.inertia_ == 0
    assert_array_equal(model.labels_[model.medoid_indices_], range(3))
    assert_array_equal(model.predict(adjacency), model.labels_)


def test_frames_are_matched_by_name():
    matrix = pd.DataFrame(squareform(pdist(noise(30)))).add_prefix("o")
    model = KMedoids(3, metric="precomputed").fit(matrix)
    assert_array_equal(model.predict(matrix.iloc[:, ::-1]), model.labels_)
    frames = [pd.DataFrame({"u": each, "v": -each}) for each in series(12)[0]]
    KMedoids(3, metric="dtw", random_state=0).fit(frames).save(saved := io.BytesIO())
    model = ct.load(saved)
    assert_array_equal(model.predict([frame[["v", "u"]] for frame in frames]), model.labels_)
    names = pd.DataFrame({"name": ["Anna", "Ana", "Annna", "Bernd", "Berndt", "Brend"]})
    assert sorted(KMedoids(2, metric="edit").fit(names).cluster_centers_) == ["Anna", "Bernd"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_the_warping_of_endless_series():
    code = """
        import signal, numpy as np, centroidal as ct
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        try:
            ct.KMedoids(2, metric="dtw").fit(np.zeros((4, 1_000_000)))
        except KeyboardInterrupt:
            print("ended")
    """
    assert run_python(code) == "ended\n"
