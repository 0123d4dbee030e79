"""The silhouette and the two scores from means."""

import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import metrics

import centroidal as ct
from support import DATA, blobs, noise, reference, run_python

METRICS = [
    {"metric": "euclidean"},
    {"metric": "manhattan"},
    {"metric": "chebyshev"},
    {"metric": "minkowski", "p": 1.5},
    {"metric": "minkowski", "p": 4},
    {"metric": "cosine"},
]
SCORES = [ct.silhouette_samples, ct.calinski_harabasz_score, ct.davies_bouldin_score]


def all_pairs(X, labels, metric="euclidean", **options):
    distances = cdist(X, X, {"manhattan": "cityblock"}.get(metric, metric), **options)
    np.fill_diagonal(distances, 0)
    return metrics.silhouette_samples(distances, labels, metric="precomputed")


@pytest.mark.parametrize("options", METRICS, ids=str)
@pytest.mark.parametrize("shape", [(300, 1, 3), (2501, 3, 2), (1100, 70, 3), (900, 5, 200)])
def test_silhouettes_match_scikit_learn(options, shape):
    rows, columns, k = shape
    X = noise(rows, columns) + 0.5
    for labels in (ct.KMeans(k, random_state=0).fit_predict(X), np.arange(rows) % k):
        found = ct.silhouette_samples(X, labels, **options)
        assert_allclose(found, all_pairs(X, labels, **options), rtol=0, atol=2e-6)
    assert ct.silhouette_score(X, labels, **options) == pytest.approx(found.mean(), abs=1e-12)


def test_the_other_scores_match_scikit_learn():
    X, labels = noise(700, 6), np.arange(700) ** 2 % 11
    for name in ("calinski_harabasz_score", "davies_bouldin_score"):
        for rows in (X, np.ones_like(X), labels[:, None] * 1.0):
            expected = getattr(metrics, name)(rows, labels)
            assert getattr(ct, name)(rows, labels) == pytest.approx(expected, rel=1e-10)


def test_ruspini():
    X = np.loadtxt(DATA / reference()["mssc"]["ruspini"]["file"])
    labels = ct.KMeans(4, random_state=0).fit_predict(X)
    assert ct.silhouette_score(X, labels) == pytest.approx(0.737657, abs=1e-6)


@pytest.mark.parametrize(
    ("dtype", "spread", "offset"),
    [(np.float32, 1, 1e5), (np.float64, 1e-5, 48.85), (np.float64, 1e3, 1.7e18)],
)
@pytest.mark.parametrize("score", SCORES)
def test_an_offset_changes_nothing(score, dtype, spread, offset):
    X, labels = blobs(2400, k=2, spread=8)
    moved = (X * spread + offset).astype(dtype)
    at_origin = moved.astype(np.float64) - offset
    assert_allclose(score(moved, labels), score(at_origin, labels), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(("dtype", "rift"), [(np.float32, 1e5), (np.float64, 1e9)])
def test_tight_pairs_of_clusters_far_apart(dtype, rift):
    labels = np.arange(4400) % 4
    X = (0.1 * noise(4400, 2) + (labels % 2 + labels // 2 * rift)[:, None]).astype(dtype)
    assert_allclose(ct.silhouette_samples(X, labels), all_pairs(X, labels), rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("dtype", "factor"),
    [(np.float32, 1e30), (np.float32, 1e-30), (np.float64, 1e200), (np.float64, 1e-200)],
)
def test_magnitude_changes_nothing(dtype, factor):
    X, labels = blobs(spread=8)
    scaled = (X * factor).astype(dtype)
    for score in SCORES:
        assert_allclose(score(scaled, labels), score(X, labels), rtol=1e-5, atol=1e-5)
    for options in METRICS:
        found = ct.silhouette_samples(scaled, labels, **options)
        assert_allclose(found, all_pairs(X, labels, **options), rtol=0, atol=1e-5)


def test_a_wild_row_blurs_no_other():
    X, labels = blobs(3000, k=2)
    X[7] = 1e30
    assert_allclose(ct.silhouette_samples(X, labels), all_pairs(X, labels), rtol=0, atol=1e-6)


@pytest.mark.parametrize("options", METRICS, ids=str)
def test_lone_rows_and_duplicates(options):
    X, labels = [[1, 2], [1, 2], [1, 2], [1, 2], [5, 1], [5, 1], [3, 9]], [0, 0, 1, 1, 2, 2, 3]
    assert_allclose(ct.silhouette_samples(X, labels, **options), [0, 0, 0, 0, 1, 1, 0], atol=1e-12)


@pytest.mark.parametrize(
    "relabel",
    [
        lambda labels: np.array(["d", "c", "b", "a"])[labels],
        lambda labels: [["x", 1, "1", 2.5][label] for label in labels],
        lambda labels: [divmod(label, 2) for label in labels],
        lambda labels: labels * 10**15 - 1,
        lambda labels: labels[:, None] / 2,
        lambda labels: pd.Series(labels).astype(str).astype("category"),
        lambda labels: pl.Series(labels).cast(pl.String),
    ],
)
def test_labels_of_any_kind(relabel):
    X, labels = blobs(spread=9)
    for score in SCORES:
        assert_allclose(score(X, relabel(labels)), score(X, labels), rtol=1e-12)


def test_any_layout_and_thread_count_give_the_same_bits():
    X, labels = noise(6000, 9).astype(np.float32), np.arange(6000) ** 2 % 7
    X.flags.writeable = False
    for score in SCORES:
        expected = score(X, labels, n_threads=1)
        for threads in (2, 3, 16):
            assert_array_equal(score(X, labels, n_threads=threads), expected)
        for other in (np.asfortranarray(X), X.astype(">f8"), pd.DataFrame(X), pl.DataFrame(X)):
            assert_array_equal(score(other, labels), expected)


def test_precomputed_distances_are_read_by_row():
    distances, labels = np.abs(noise(50, 50)), np.arange(50) % 3
    np.fill_diagonal(distances, 0)
    expected = metrics.silhouette_samples(distances, labels, metric="precomputed")
    np.fill_diagonal(distances, -1e-16)
    assert_allclose(ct.silhouette_samples(distances, labels, metric="precomputed"), expected)


def test_a_sample_is_unbiased_and_repeatable():
    X = noise(3000, 3)
    labels = np.digitize(X[:, 0], [-2, 1])
    scores = [ct.silhouette_score(X, labels, sample_size=100, random_state=s) for s in range(200)]
    exact = ct.silhouette_score(X, labels)
    assert 0 < abs(np.mean(scores) - exact) < 3 * np.std(scores) / np.sqrt(200)
    assert ct.silhouette_score(X, labels, sample_size=100, random_state=3) == scores[3]
    assert ct.silhouette_score(X, labels, sample_size=10**6) == exact


def test_twenty_far_rows_count_in_a_sample():
    X, labels = noise(200_000, 2), np.zeros(200_000, int)
    X[:20], labels[:20] = X[:20] + 1e4, 1
    assert ct.silhouette_score(X, labels, sample_size=200) == pytest.approx(1, abs=1e-3)
    # With every other row at 0, the score is the far rows' share.
    X[20:], labels[20::2] = 0, 2
    assert ct.silhouette_score(X, labels, sample_size=200) == pytest.approx(1e-4, rel=1e-3)


@pytest.mark.parametrize("score", [*SCORES, ct.silhouette_score])
@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        (noise(3), [1, 1, 1], "labels is 1.*at least two"),
        (noise(3), [0, 1, 2], "Number of labels is 3. Valid values are 2 to n_samples - 1"),
        (noise(3), [0, 1], "labels has 2 entries but X has 3 rows"),
        (noise(3), np.eye(3), r"labels has shape \(3, 3\)"),
        (noise(3), [0, np.nan, 1], "labels holds nan at row 1"),
        (noise(3), ["a", "b", None], "labels holds None at row 2"),
        (noise(3), pd.array(["a", "b", None], dtype="string"), "labels holds <NA> at row 2"),
        (pd.DataFrame({"a": [1, np.inf, 2]}), [0, 0, 1], "inf at row 1, column 0.*'a'"),
    ],
)
def test_bad_input(score, X, labels, message):
    with pytest.raises(ValueError, match=message):
        score(X, labels)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (noise(3), {"metric": "hamming"}, "metric='hamming'.*'precomputed'"),
        (noise(3), {"metric": "minkowski", "p": 0.5}, "p=0.5.*>= 1"),
        (noise(3), {"sample_size": 0}, "sample_size=0"),
        (np.zeros((3, 2)), {"metric": "cosine"}, "every row of X is empty"),
        (noise(3), {"metric": "precomputed"}, r"\(3, 4\).*square"),
        (np.eye(3) - 1, {"metric": "precomputed"}, "negative.*row 0, column 1"),
        (np.eye(3), {"metric": "precomputed"}, "diagonal.*similarities"),
        (np.full((3, 3), np.nan), {"metric": "precomputed"}, "NaN at row 0"),
    ],
)
def test_bad_options(X, options, message):
    with pytest.raises(ValueError, match=message):
        ct.silhouette_score(X, [0, 0, 1], **options)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_a_silhouette_that_would_take_hours():
    code = """
        import os, signal, threading, numpy as np, centroidal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        X, labels = np.random.default_rng(0).random((2_000_000, 8)), np.arange(2_000_000) % 2
        threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            centroidal.silhouette_score(X, labels, metric="minkowski", p=3)
        except KeyboardInterrupt:
            print(len(centroidal.silhouette_samples(X[:9], labels[:9])))
    """
    assert run_python(code) == "9\n"
