"""Sparse input."""

import io

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

import centroidal as ct
from support import assert_same_fit, blobs, noise, same_partition

matplotlib.use("agg")
DENSE = noise(600, 30) * (np.random.default_rng(1).random((600, 30)) < 0.3)
ROWS = sparse.csr_array(DENSE)


def documents(rows=600, words=20_000, topics=4):
    """TF-IDF rows, and each one's topic."""
    rng, topic = np.random.default_rng(0), np.arange(rows) % topics
    common, own = rng.integers(words, size=(rows, 10)), rng.integers(60, size=(rows, 20))
    columns = np.hstack([common, own + 1000 * topic[:, None]]).ravel()
    counts = sparse.coo_array(
        (np.ones(len(columns)), (np.arange(rows).repeat(30), columns)), (rows, words)
    )
    return TfidfTransformer().fit_transform(counts), topic


@pytest.mark.parametrize("kind", [ct.KMeans, ct.MiniBatchKMeans])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("k", [3, 70])
def test_a_fit_matches_that_of_the_dense_rows(kind, metric, k):
    weights = np.arange(600) % 4
    options = {"metric": metric, "feature_weights": np.arange(30) + 1, "tol": 0, "random_state": 0}
    start = DENSE[1 : 4 * k : 4] + 0.01 * noise(k, 30)
    ours, dense = (
        kind(k, init=start, **options).fit(X, sample_weight=weights) for X in (ROWS, DENSE)
    )
    assert_array_equal(ours.labels_, dense.labels_)
    assert_allclose(ours.cluster_centers_, dense.cluster_centers_, atol=1e-12)
    assert (ours.inertia_, ours.score(ROWS)) == pytest.approx((dense.inertia_, dense.score(DENSE)))
    assert_allclose(dense.transform(ROWS), dense.transform(DENSE), atol=1e-12)
    assert_array_equal(ours.predict(DENSE), ours.predict(ROWS))


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
def test_scaling_counts_the_zeros(scale):
    X = np.column_stack([np.abs(DENSE), np.zeros(600), np.arange(600) + 1])
    for weights in (None, np.arange(600) % 3):
        ours, dense = (
            ct.KMeans(1, scale=scale).fit(rows, None, weights) for rows in (sparse.csr_array(X), X)
        )
        assert_allclose(ours.scale_, dense.scale_)


def test_any_format_gives_the_same_fit_and_is_left_unchanged():
    expected = ct.KMeans(4, random_state=0).fit(ROWS)
    halves = sparse.hstack([ROWS / 2, ROWS / 2], format="csr")
    repeated = sparse.csr_array((halves.data, halves.indices % 30, halves.indptr), ROWS.shape)
    wide = sparse.csr_array(
        (ROWS.data, ROWS.indices.astype(np.int64), ROWS.indptr.astype(np.int64)), ROWS.shape
    )
    for X in (
        repeated,
        wide,
        sparse.csr_matrix(ROWS),
        *map(ROWS.asformat, ["csc", "coo", "lil", "dok"]),
    ):
        assert_same_fit(ct.KMeans(4, random_state=0).fit(X), expected)
    assert_array_equal(repeated.indices, halves.indices % 30)
    assert expected.transform(ROWS.astype(np.float32)).dtype == np.float32
    assert_same_fit(
        *(ct.KMeans(4, random_state=0).fit((ROWS > 0).astype(kind)) for kind in (bool, float))
    )


@pytest.mark.parametrize("change", [lambda X: X + 1e12, lambda X: X * 1e200, lambda X: X * 1e-200])
def test_offsets_and_magnitudes(change):
    X, groups = blobs()
    ours, dense = (
        ct.KMeans(4, random_state=0).fit(rows) for rows in (sparse.csr_array(change(X)), change(X))
    )
    assert same_partition(ours.labels_, groups)
    assert ours.inertia_ == pytest.approx(dense.inertia_, rel=1e-4)


def test_empty_and_repeated_rows():
    X = sparse.vstack([ROWS[:2]] * 7 + [sparse.csr_array((5, 30))])
    with pytest.warns(ct.ConvergenceWarning, match="only 3 distinct"):
        assert ct.KMeans(5, random_state=0).fit(X).inertia_ == 0
    assert not ct.KMeans(1).fit(sparse.csr_array((4, 3))).cluster_centers_.any()
    assert (ct.KMeans(2, metric="cosine").fit(X).labels_[14:] == -1).all()


def test_any_thread_count_gives_the_same_bits():
    X = sparse.random_array((20_000, 3000), density=0.005, rng=0)
    one, *others = (
        ct.KMeans(20, refine=0.05, max_iter=5, n_threads=n, random_state=0).fit(X)
        for n in (1, 2, 16)
    )
    for other in others:
        assert_same_fit(one, other)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_scores_match_those_of_the_dense_rows(metric):
    labels, X = np.arange(1200) % 7, sparse.vstack([ROWS, ROWS])
    found, expected = (
        ct.silhouette_samples(rows, labels, metric=metric) for rows in (X, X.toarray())
    )
    assert_allclose(found, expected, atol=1e-6)
    for score in (ct.calinski_harabasz_score, ct.davies_bouldin_score):
        assert score(X, labels) == pytest.approx(score(X.toarray(), labels))


def test_rows_that_would_take_terabytes_are_never_dense():
    X = sparse.eye_array(1_000_000, format="csr")
    assert ct.KMeans(2, refine=False, max_iter=2).fit(X).transform(X).shape == (1_000_000, 2)


def test_text():
    X, topic = documents()
    for model in (ct.KMeans(4, metric="cosine"), ct.MiniBatchKMeans(4, max_iter=3)):
        assert same_partition(model.set_params(random_state=0).fit_predict(X), topic)


def test_choose_k_and_the_pictures():
    X, topic = documents()
    sweep = ct.choose_k(
        X, range(2, 7), estimator=ct.KMeans(metric="cosine"), random_state=0, progress=False
    )
    assert (sweep.best_k, sweep.has_structure) == (4, True)
    for draw in (ct.plot.silhouette, ct.plot.clusters):
        for clustering in (sweep, topic):
            draw(X, clustering).figure.savefig(io.BytesIO(), dpi=30)
    places = [
        ct.plot.clusters(rows, np.arange(600) % 3).collections[0].get_offsets()
        for rows in (ROWS, DENSE)
    ]
    assert_allclose(*places, atol=1e-9)
    pyplot.close("all")


@pytest.mark.parametrize(
    "model", [ct.KMedians(2), ct.FuzzyKMeans(2), ct.MahalanobisKMeans(2)], ids=repr
)
def test_other_methods_refuse_it(model):
    with pytest.raises(TypeError, match=r"sparse.*toarray"):
        model.fit(ROWS)
    with pytest.raises(TypeError, match=r"sparse.*toarray"):
        model.fit(DENSE).score(ROWS)


def test_bad_values_and_layouts_are_named():
    X = ROWS.copy()
    X.data[X.indptr[5]] = np.nan
    with pytest.raises(ValueError, match=f"NaN at row 5, column {X.indices[X.indptr[5]]}"):
        ct.KMeans(2).fit(X)
    X = ROWS.copy()
    X.indices[-1] = 30
    with pytest.raises(ValueError, match="not a valid sparse matrix"):
        ct.KMeans(2).fit(X)
    with pytest.raises(ValueError, match="0 sample"):
        ct.KMeans(2).fit(ROWS[:0])


def test_empty_columns_change_nothing():
    X = sparse.random(300, 40, 0.2, "csr", rng=0)
    wide = sparse.hstack([sparse.csr_matrix((300, 2**20)), X]).tocsr()
    narrow, found = (ct.KMeans(4, random_state=0).fit(rows) for rows in (X, wide))
    assert_array_equal(found.labels_, narrow.labels_)
    assert_array_equal(found.predict(wide), found.labels_)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_duplicates_and_stored_zeros_count_as_in_the_dense_matrix(form, dtype):
    values = np.array([200, 200, 0, 1, 1, 1, 0], dtype)
    rows = sparse.csr_array((values, [0, 0, 1, 2, 1, 1, 0], [0, 3, 4, 7]), (3, 3))
    rows = {"csr": rows, "csc": rows.T, "coo": rows.tocoo()}[form]
    model = ct.KMeans.from_centers(noise(2, 3))
    assert_allclose(model.transform(rows), model.transform(rows.toarray()), rtol=1e-6)
    assert rows.nnz == 7
