"""float16, bfloat16, uint8 and int8 rows give the result of float64, and are read in place."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from centroidal._input.arrays import widened
from centroidal._input.tensors import BFLOAT16

TYPES = ["float16", "bfloat16", "uint8", "int8"]


def rows_of(dtype, rows, columns):
    values = np.random.default_rng(0).normal(size=(rows, columns)).astype(np.float32)
    if dtype == "bfloat16":
        return (values.view(np.uint32) >> 16).astype(np.uint16).view(BFLOAT16)
    return (values if dtype == "float16" else 25 * values + 110 * (dtype == "uint8")).astype(dtype)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    ("model", "rows", "columns"),
    [
        (ct.KMeans(5), 300, 9),
        (ct.KMeans(60, scale="robust"), 2000, 101),
        (ct.KMeans(1000, refine=0.1), 3000, 70),
        (ct.KMeans(20, metric="cosine"), 900, 33),
        (ct.KMeans(4, metric="cosine", scale="standard"), 200, 8),
        (ct.MiniBatchKMeans(9, batch_size=100), 5000, 17),
        (ct.KMedians(3), 100, 8),
        (ct.FuzzyKMeans(2, m=1.05), 100, 8),
        (ct.MahalanobisKMeans(2), 100, 8),
        (ct.KMedoids(3), 100, 8),
    ],
    ids=repr,
)
def test_the_result_is_that_of_float64(model, rows, columns, dtype):
    X = rows_of(dtype, 2 * rows, columns + 3)[::-2, 1:-2]
    weights = np.arange(rows) % 4

    def outcome(X):
        model.set_params(random_state=0).fit(X, sample_weight=weights)
        found = model.predict(X), model.predict(X[:1]), model.transform(X[:50]), *model.nearest(X)
        return model.cluster_centers_, model.labels_, model.inertia_, model.score(X), *found

    for narrow, wide in zip(outcome(X), outcome(widened(X)), strict=True):
        assert_array_equal(narrow, wide, strict=True)


@pytest.mark.parametrize("dtype", TYPES)
def test_no_copy_is_made(dtype, tmp_path):
    np.save(tmp_path / "rows.npy", rows_of(dtype, 20_000, 128))
    X = np.load(tmp_path / "rows.npy", mmap_mode="r")
    tracemalloc.start()
    model = ct.KMeans(4, scale="standard", max_iter=2, refine=False).fit(X)
    model.predict(X), model.score(X), model.nearest(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.mark.parametrize("dtype", TYPES)
def test_choosing_k_and_the_scores(dtype):
    X = rows_of(dtype, 200, 8)
    narrow, wide = (ct.choose_k(rows, range(2, 5), random_state=0) for rows in (X, widened(X)))
    assert repr(narrow) == repr(wide)
    labels = narrow.model.labels_
    by_model = ct.silhouette_score(X, labels, metric=narrow.model)
    assert by_model == ct.silhouette_score(widened(X), labels)


def test_a_value_that_is_not_finite_is_named():
    X = rows_of("float16", 50, 12)
    X[31, 10] = np.inf
    with pytest.raises(ValueError, match="inf at row 31, column 10"):
        ct.KMeans(2).fit(X)
