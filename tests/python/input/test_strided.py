"""Slices of an array's rows or columns are read in place, and give the bits of a copy."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from support import ESTIMATORS, assert_same_fit, hasty, noise, predicted, squared_distances

SLICES = {
    "columns": np.s_[:, 8:16],
    "three columns": np.s_[:, 5:8],
    "rows": np.s_[::2],
    "reversed rows": np.s_[::-3, 1:],
}


@pytest.fixture(params=SLICES.values(), ids=SLICES)
def part(request):
    return request.param


def surrounded(part, dtype=np.float64):
    """A view whose neighbours in memory are NaN."""
    whole = np.full((400, 20), np.nan, dtype)
    whole[part] = noise(400, 20)[part]
    return whole[part]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("make", ESTIMATORS.values(), ids=ESTIMATORS)
def test_estimators(make, part, dtype):
    view = surrounded(part, dtype)
    copy, weights = view.copy(), np.arange(len(view)) % 3
    model = hasty(make, 4).fit(view, sample_weight=weights)
    assert_same_fit(model, hasty(make, 4).fit(copy, sample_weight=weights))
    assert_array_equal(predicted(model, view, weights), model.labels_)
    assert_array_equal(predicted(model, view[:3], weights[:3]), model.labels_[:3])
    assert_array_equal(model.transform(view), model.transform(copy))
    assert model.score(view) == model.score(copy)


@pytest.mark.parametrize(
    "score", [ct.silhouette_samples, ct.calinski_harabasz_score, ct.davies_bouldin_score]
)
def test_scores(score, part):
    view = surrounded(part)
    labels = np.arange(len(view)) % 3
    assert_array_equal(score(view, labels), score(view.copy(), labels))


@pytest.mark.parametrize("metric", ["precomputed", "similarity"])
def test_matrices(metric):
    whole, rows = np.full((120, 70), np.nan), noise(60, 2)
    view = whole[::2, 5:65]
    view[:] = np.sqrt(squared_distances(rows, rows)) * (1 if metric == "precomputed" else -1)
    one, other = (ct.KMedoids(3, metric=metric, random_state=0).fit(X) for X in (view, view.copy()))
    assert_array_equal(one.medoid_indices_, other.medoid_indices_)
    scores = [ct.silhouette_score(X, one.labels_, metric=metric) for X in (view, view.copy())]
    assert (one.inertia_, scores[0]) == (other.inertia_, scores[1])


def test_one_column_of_many():
    view = noise(300, 4)[:, 2::4]
    assert_same_fit(hasty(ct.KMeans, 3).fit(view), hasty(ct.KMeans, 3).fit(view.copy()))


def test_a_bad_value_is_named_by_its_place_in_the_view(part):
    view = surrounded(part)
    view[77, 2] = np.inf
    with pytest.raises(ValueError, match="inf at row 77, column 2"):
        ct.KMeans(2).fit(view)


def test_no_copy_is_made(part):
    view, model = noise(60_000, 20)[part], hasty(ct.KMeans, 3)
    # NumPy reports its arrays to tracemalloc.
    tracemalloc.start()
    try:
        model.fit(view).score(view)
        model.predict(view)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < view.nbytes / 2
