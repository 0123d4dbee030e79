"""Programs that were written for scikit-learn, with the import changed."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster, metrics

import centroidal as ct
from support import assert_same_fit, noise, onnx_labels

SUITES = [
    "sklearn.cluster.tests.test_k_means",
    "sklearn.cluster.tests.test_bisect_k_means",
    "sklearn.metrics.cluster.tests.test_unsupervised",
]
# The manual's page on scikit-learn gives the reasons.
KNOWN_FAILURES = {
    # Private attributes.
    "test_kmeans_blas_limited_in_openmp_loop",
    "test_kmeans_init_auto_with_initial_centroids",
    "test_kmeans_tol_scaled_by_mean_feature_variance",
    "test_minibatch_kmeans_init_size",
    "test_n_init_auto",
    "test_sample_weight_init",
    "test_sample_weight_zero",
    # The wording of verbose output.
    "test_kmeans_verbose",
    "test_minibatch_declared_convergence",
    # Documented differences.
    "test_float_precision",
    "test_kmeans_plusplus_sparse_int64_indices",
    "test_score_max_iter",
    "test_silhouette_nonzero_diag",
    "test_silhouette_samples_euclidean_sparse",
    "test_warning_elkan_1_cluster",
}
X = noise(400, 4) * [1, 10, 100, 1] + [0, 0, 0, 2000]


def test_scikit_learns_own_tests_pass_with_our_names(tmp_path):
    program = f"""
import sys, pytest, centroidal, sklearn.cluster, sklearn.metrics.cluster
for module in (sklearn.cluster, sklearn.metrics.cluster):
    for name in set(module.__all__) & set(centroidal.__all__):
        setattr(module, name, getattr(centroidal, name))
pytest.main(["-q", "--tb=no", "-rfE", "-p", "no:cacheprovider", "--pyargs", *{SUITES}])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    failed = set(re.findall(r"^(?:FAILED|ERROR) .*?::(\w+)", printed, re.MULTILINE))
    assert failed <= KNOWN_FAILURES
    assert "test_n_init_auto" in failed, "the names were not swapped"
    assert int(re.search(r"(\d+) passed", printed)[1]) >= 270


@pytest.mark.parametrize("name", ["KMeans", "MiniBatchKMeans", "BisectingKMeans"])
def test_their_parameters_are_ours(name):
    theirs = getattr(cluster, name)(5, random_state=0).fit(X)
    ours = getattr(ct, name)(**theirs.get_params()).fit(X)
    assert theirs.get_params().items() <= ours.get_params().items()
    assert ours.inertia_ < 1.1 * theirs.inertia_


def test_a_function_gives_each_start_and_the_best_is_kept():
    starts = []

    def init(rows, k, random_state):
        assert_array_equal(rows, X)
        starts.append(rows[random_state.choice(len(rows), k, replace=False)])
        return starts[-1]

    model = ct.KMeans(6, init=init, n_init=4, scale="standard", random_state=0).fit(X)
    alone = [ct.KMeans(6, init=start, scale="standard").fit(X) for start in starts]
    assert len({each.inertia_ for each in alone}) == 4
    assert_same_fit(model, min(alone, key=lambda each: each.inertia_))
    assert (model.init, model.n_init, model.random_state) == (init, 4, 0)
    assert_same_fit(ct.fit_many(model, [X, X])[1], model)
    assert ct.choose_k(X, range(2, 5), estimator=model).model.init is init


def test_a_function_starts_a_stream_once():
    calls = []
    model = ct.MiniBatchKMeans(3, init=lambda rows, k, random_state: calls.append(k) or rows[:k])
    model.partial_fit(X[:200]).partial_fit(X[200:])
    assert calls == [3]


def test_a_function_gets_init_size_rows_and_a_saved_stream_goes_on(tmp_path):
    sizes = []

    def init(rows, k, *, random_state):
        sizes.append(len(rows))
        return rows[:k]

    ct.MiniBatchKMeans(3, init=init, init_size=30).partial_fit(X).save(tmp_path / "model")
    assert sizes == [30]
    assert ct.load(tmp_path / "model").partial_fit(X).n_steps_ == 2
    with pytest.raises(ValueError, match="init was a function"):
        ct.load(tmp_path / "model").fit(X)
    with pytest.raises(TypeError, match="returns only the centres"):
        ct.KMeans(3, init=ct.kmeans_plusplus).fit(X)


def test_progress_is_shared_among_a_functions_restarts():
    steps = []
    ct.KMeans(3, init=lambda rows, k, random_state: rows[:k]).fit(X, callback=steps.append)
    assert steps[len(steps) // 2].share == pytest.approx(0.5, abs=0.1)


def test_k_means_is_the_estimator():
    model = ct.KMeans(4, random_state=1).fit(X)
    centers, labels, *rest = ct.k_means(X, 4, random_state=1, return_n_iter=True)
    assert_array_equal(centers, model.cluster_centers_)
    assert_array_equal(labels, model.labels_)
    assert rest == [model.inertia_, model.n_iter_]


def test_kmeans_plusplus_draws_by_weight_and_gains_from_trials():
    weights = np.arange(len(X)) % 2

    def cost(trials):
        total = 0
        for seed in range(30):
            options = {"sample_weight": weights, "n_local_trials": trials, "random_state": seed}
            centers, rows = ct.kmeans_plusplus(X, 8, **options)
            assert_array_equal(centers, X[rows])
            assert weights[rows].all()
            total -= ct.KMeans.from_centers(centers).score(X, sample_weight=weights)
        return total

    assert cost(10) < 0.9 * cost(1)


def test_mini_batch_without_labels_has_the_same_centres():
    full = ct.MiniBatchKMeans(4, batch_size=64, random_state=0).fit(X)
    bare = ct.MiniBatchKMeans(4, batch_size=64, random_state=0, compute_labels=False)
    assert_array_equal(bare.fit_predict(X), full.labels_)
    assert not hasattr(bare, "labels_")
    assert bare.inertia_ == pytest.approx(full.inertia_, rel=0.3)


def test_reassignment_moves_a_centre_that_wins_little():
    rows = np.vstack([noise(3000, 2), [[90, 90]] * 3])
    start = [[-1, 0], [1, 0], [90, 90]]

    def farthest(ratio):
        model = ct.MiniBatchKMeans(3, init=start, reassignment_ratio=ratio, random_state=0)
        return model.fit(rows).cluster_centers_.max()

    assert farthest(0) == 90
    assert farthest(0.2) < 10


def test_init_size_and_patience_are_followed():
    def fit(**options):
        return ct.MiniBatchKMeans(8, batch_size=20, random_state=0, **options).fit(X)

    assert fit(max_no_improvement=0).n_steps_ == 2 < fit().n_steps_
    assert fit(init_size=8, max_no_improvement=0).inertia_ > 1.1 * fit().inertia_


def test_weights_are_routed_to_partial_fit():
    with sklearn.config_context(enable_metadata_routing=True):
        model = ct.MiniBatchKMeans().set_partial_fit_request(sample_weight=True)
        assert model.get_metadata_routing().consumes("partial_fit", ["sample_weight"])


@pytest.mark.parametrize("strategy", ["biggest_inertia", "largest_cluster"])
def test_bisecting_splits_the_cluster_that_its_strategy_names(strategy):
    rows = np.vstack([noise(300, 2), 1000 + 30 * noise(20, 2)])
    model = ct.BisectingKMeans(3, bisecting_strategy=strategy, random_state=0).fit(rows)
    far = (model.cluster_centers_[:, 0] > 500).sum()
    assert far == (2 if strategy == "biggest_inertia" else 1)


@pytest.mark.parametrize(
    ("metric", "form"),
    [
        ("sqeuclidean", np.asarray),
        ("sqeuclidean", scipy.sparse.csr_array),
        ("correlation", np.asarray),
        ("manhattan", scipy.sparse.csr_array),
        ("precomputed", lambda rows: scipy.sparse.csr_array(metrics.pairwise_distances(rows))),
    ],
)
def test_the_silhouette_is_theirs(metric, form):
    rows = form(np.where(noise(200, 12) > -0.3, noise(200, 12), 0))
    labels = np.arange(200) % 3
    dense = rows.toarray() if scipy.sparse.issparse(rows) else rows
    expected = metrics.silhouette_samples(dense, labels, metric=metric)
    assert_allclose(
        ct.silhouette_samples(rows, labels, metric=metric, n_jobs=-2), expected, atol=1e-6
    )


def test_a_constant_row_has_no_correlation():
    with pytest.raises(ValueError, match=r"row 1 of X .* is constant"):
        ct.silhouette_score([[1, 2, 3], [0.1] * 3, [3, 2, 1]], [0, 0, 1], metric="correlation")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_default_column_names_are_matched_by_position(frame):
    named = pd.DataFrame(X, columns=list("abcd"))
    model = ct.KMeans(3, random_state=0).fit(named)
    assert_array_equal(model.predict(frame(X)), model.labels_)
    assert_array_equal(ct.KMeans(3, random_state=0).fit(frame(X)).predict(named), model.labels_)
    with pytest.raises(ValueError, match="differ from those given to fit"):
        model.predict(pd.DataFrame(X, columns=[3, 2, 1, 0]))


EXPORTED = {
    "plain": ct.KMeans(5),
    "scaled": ct.KMeans(5, scale="robust", feature_weights=[1, 0, 4, 1]),
    "cosine": ct.KMeans(5, metric="cosine", scale="standard"),
    "mini-batch": ct.MiniBatchKMeans(5, scale="standard"),
    "bisecting": ct.BisectingKMeans(5),
    "fuzzy": ct.FuzzyKMeans(3),
    "medoids": ct.KMedoids(5, scale="minmax"),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", EXPORTED)
def test_to_sklearn_labels_alike_after_saving_too(name, dtype, tmp_path):
    rows = pd.DataFrame(X.astype(dtype), columns=list("abcd"))
    model = sklearn.clone(EXPORTED[name]).set_params(random_state=0).fit(rows)
    model.save(tmp_path / "model")
    theirs = ct.load(tmp_path / "model").to_sklearn()
    assert type(theirs).__module__.startswith("sklearn.")
    assert_array_equal(theirs.predict(rows), model.labels_)
    if name != "cosine":
        assert_allclose(theirs.transform(rows), model.transform(rows), rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize(("offset", "dtype"), [(2000, np.float32), (1.7e9, np.float64)])
def test_to_sklearn_centres_rows_that_lie_far_out(offset, dtype):
    rows = (noise(500, 2) + offset).astype(dtype)
    model = ct.KMeans(8, random_state=0).fit(rows)
    assert_array_equal(model.to_sklearn().predict(rows), model.labels_)
    assert type(model.fit(rows - rows[0]).to_sklearn()) is cluster.KMeans


def test_an_exported_model_takes_sparse_rows_and_more_batches():
    rows = scipy.sparse.random_array((200, 30), density=0.3, format="csr", rng=0)
    model = ct.KMeans(4, scale="standard", random_state=0).fit(rows)
    assert_array_equal(model.to_sklearn().predict(rows), model.labels_)
    stream = ct.MiniBatchKMeans(4, random_state=0).partial_fit(X)
    assert stream.to_sklearn().partial_fit(X).n_steps_ == 2


@pytest.mark.parametrize("name", ["plain", "scaled", "cosine", "mini-batch"])
def test_onnx_labels_alike(name):
    rows = X.astype(np.float32)
    model = sklearn.clone(EXPORTED[name]).set_params(random_state=0).fit(rows)
    assert_array_equal(onnx_labels(model.to_sklearn(), rows), model.labels_)


@pytest.mark.parametrize(
    "model", [ct.KMedians(2), ct.BalancedKMeans(2), ct.MahalanobisKMeans(2), ct.MixedKMeans(2)]
)
def test_what_has_no_equivalent_says_so(model):
    with pytest.raises(ValueError, match="no equivalent in scikit-learn"):
        model.fit(X).to_sklearn()


def test_a_notebook_shows_sizes_and_centres_as_text():
    model = ct.KMeans(2, init=[[0], [9]])
    assert "Not fitted" in model._repr_html_()
    page = model.fit(pd.DataFrame({"<b>$": [0, 1, 2, 9]}))._repr_html_()
    assert "<th>&lt;b&gt;$</th>" in page
    assert "<tr><td>0</td><td>3</td><td>1</td></tr>" in page


def test_a_type_checker_finds_mistakes(tmp_path):
    program = """import centroidal as ct
import numpy as np
ct.KMeans(metric="cosine", init=np.zeros((8, 2)))
ct.KMeans(init=[[0, 1]]), ct.KMeans(init=lambda X, k, random_state: X[:k])
ct.KMeans(metric="cosin")
ct.KMeans(init="kmeans++")
ct.load("model").predcit
ct.KMeans().transform([[0]]).shap
"""
    Path(tmp_path, "program.py").write_text(program)
    command = [sys.executable, "-m", "mypy", "--follow-imports", "silent", "program.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert set(re.findall(r"program.py:(\d+): error", printed)) == set("5678"), printed


@pytest.mark.parametrize("weight", [1, 20])
@pytest.mark.parametrize("seed", range(3))
def test_bisecting_does_not_lose_rare_groups(seed, weight):
    rng = np.random.default_rng(seed)
    groups = rng.normal(0, 10, (15, 8))[np.arange(40_000) % 15]
    X = np.vstack([groups, rng.normal(0, 150, (15, 8)).repeat(2, axis=0)]) + noise(40_030, 8, seed)
    weights = np.r_[np.ones(40_000), np.full(30, weight)]
    ours, theirs = (
        np.mean([kind(30, random_state=state).fit(X, None, weights).inertia_ for state in range(3)])
        for kind in (ct.BisectingKMeans, cluster.BisectingKMeans)
    )
    assert ours <= 1.001 * theirs
