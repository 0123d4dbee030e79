"""The distances between texts, series and nodes, against independent implementations."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import silhouette_samples

import centroidal as ct
from support import naive_edit, noise, random_graph, series, words


def all_distances(X, count, **options):
    """Every object is its own medoid, so `transform` gives the whole matrix."""
    model = ct.KMedoids(count, init=np.arange(count), **options).fit(X)
    assert_array_equal(model.medoid_indices_, np.arange(count))
    return model.transform(X)


def naive_warping(a, b, window):
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    window = np.inf if window is None else window
    low, high = min(0, len(b) - len(a)) - window, max(0, len(b) - len(a)) + window
    costs = np.full((len(a) + 1, len(b) + 1), np.inf)
    costs[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        if low <= j - i <= high:
            before = min(costs[i, j], costs[i + 1, j], costs[i, j + 1])
            costs[i + 1, j + 1] = before + ((a[i] - b[j]) ** 2).sum()
    return np.sqrt(costs[-1, -1])


@pytest.mark.parametrize(
    "texts",
    [
        [*words(20), "", "naïve", "西瓜", "西瓜汁", "🍉", "ab" * 70, "ba" * 75 + "c"],
        [text.split() for text in ("the cat sat", "the dog sat down", "cat", "a cat sat", "")],
        [(1, 2, 3), (1, 3), (1, "3"), (None, 2, 3, 4)],
    ],
)
def test_edit_distance(texts):
    expected = [[naive_edit(a, b) for b in texts] for a in texts]
    assert_array_equal(all_distances(texts, len(texts), metric="edit"), expected)


@pytest.mark.parametrize("window", [None, 0, 1, 4])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_warping(window, channels):
    rng = np.random.default_rng(0)
    X = [rng.normal(size=(length, *channels)) for length in (1, *rng.integers(2, 18, 10))]
    expected = [[naive_warping(a, b, window) for b in X] for a in X]
    assert_allclose(all_distances(X, len(X), metric="dtw", window=window), expected, rtol=1e-13)


@pytest.mark.parametrize("window", [None, 3])
def test_warping_matches_dtaidistance(window):
    dtw = pytest.importorskip("dtaidistance.dtw")
    X = series(12)[0]
    # Its window counts the diagonal too.
    expected = [[dtw.distance(a, b, window=window and window + 1) for b in X] for a in X]
    assert_allclose(all_distances(X, 12, metric="dtw", window=window), expected, rtol=1e-12)


@pytest.mark.parametrize("factor", [1e200, 1e-200])
def test_warping_at_extreme_magnitudes(factor):
    X = series(9)[0]
    scaled = all_distances([each * factor for each in X], 9, metric="dtw")
    assert_allclose(scaled / factor, all_distances(X, 9, metric="dtw"), rtol=1e-12)


def test_shortest_paths_from_any_holder():
    graph = random_graph(40)
    expected = shortest_path(graph, directed=False)
    for holder in (graph, graph.toarray(), nx.from_scipy_sparse_array(graph)):
        assert_allclose(all_distances(holder, 40, metric="graph"), expected, rtol=1e-14)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev", "cosine", "minkowski"])
def test_vectors(metric):
    X, options = noise(30, 5), {"p": 3} if metric == "minkowski" else {}
    found = all_distances(X, 30, metric=metric, **options)
    assert_allclose(found, cdist(X, X, metric, **options), atol=1e-14, rtol=1e-12)


def test_the_silhouette_takes_every_kind():
    labels, points = np.arange(30) % 3, noise(30)
    kinds = [(words(30), "edit"), (series(30)[0], "dtw"), (random_graph(30), "graph")]
    for X, metric in [*kinds, (words(30), naive_edit)]:
        expected = silhouette_samples(
            all_distances(X, 30, metric=metric), labels, metric="precomputed"
        )
        assert_allclose(ct.silhouette_samples(X, labels, metric=metric), expected, atol=1e-12)
    assert_allclose(
        ct.silhouette_samples(pdist(points), labels, metric="precomputed"),
        silhouette_samples(points, labels),
        atol=1e-12,
    )


@pytest.mark.parametrize("form", ["coo", "csr", "csc"])
def test_a_sparse_graph_keeps_the_shorter_of_two_edges_and_has_none_at_0_or_infinity(form):
    lengths, heads, starts = [5.0, 2, 0, np.inf, 3, 1], [1, 1, 2, 3, 2, 3], [0, 4, 5, 6, 6]
    graph = sparse.csr_array((lengths, heads, starts), (4, 4))
    graph = {"coo": graph.tocoo(), "csr": graph, "csc": graph.T}[form]
    assert all_distances(graph, 4, metric="graph")[0].tolist() == [0, 2, 5, 6]
    assert graph.nnz == 6
    present = graph.copy()
    present.data = np.isin(present.data, [1, 2, 3, 5])
    assert all_distances(present, 4, metric="graph")[0].tolist() == [0, 1, 2, 3]


def with_entry(value):
    matrix = squareform(pdist(noise(5)))
    matrix[1, 3] = value
    return matrix


@pytest.mark.parametrize(
    ("X", "metric", "message"),
    [
        (noise(5, 4) ** 2, "precomputed", r"shape \(5, 4\).*square"),
        (noise(5, 4), "similarity", r"shape \(5, 4\).*square"),
        (with_entry(np.nan), "precomputed", "NaN at row 1, column 3"),
        (with_entry(np.inf), "similarity", "inf at row 1, column 3"),
        (with_entry(-1), "precomputed", "negative.*row 1, column 3"),
        (np.ones((5, 5)), "precomputed", "diagonal, such as 1 at row 0"),
        (np.ones(7), "precomputed", "7 entries"),
        (np.array([1, -1, 1.0]), "precomputed", "negative.*row 0, column 2"),
        (["a", None, "b"], "edit", "None at row 1"),
        ("abc", "edit", "pass a list"),
        ([], "edit", "0 samples"),
        ([[1, 2], [], [3]], "dtw", "series 1 .* no steps"),
        ([[1, 2], [3, np.nan, 4]], "dtw", "series 1 .* NaN at step 1"),
        ([np.ones((9, 2)), np.ones((9, 3))], "dtw", "same channels"),
        (sparse.block_diag([random_graph(5), random_graph(3)]), "graph", "disconnected: 3 of"),
        (with_entry(-2), "graph", "nodes 1 and 3 has length -2"),
        (noise(5, 4), "graph", "square"),
        (random_graph(5) * 1j, "graph", "complex128 is not supported"),
        (noise(5), "hamming", "'edit'"),
        (["a", "b", "c"], lambda a, b: np.nan, "returned nan for objects 0 and 1"),
        (["a", "b", "c"], lambda a, b: "far", "returned 'far'"),
    ],
)
def test_bad_input_is_named(X, metric, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ct.KMedoids(2, metric=metric).fit(X)
