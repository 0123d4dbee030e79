"""Latitude and longitude."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

import centroidal as ct
from support import directions, noise, places, same_partition

matplotlib.use("agg")
RADIUS = 6371.0088
WHERE = {
    "a street": (48.85, 2.35, 1e-4),
    "across 180°": (-16, 180, 2),
    "the north pole": (90, 0, 3),
    "the south pole": (-90, 0, 0.01),
    "everywhere": (0, 0, 500),
}
METHODS = [ct.KMeans, ct.BalancedKMeans, ct.KMedoids]


def kilometres(a, b):
    return RADIUS * metrics.pairwise.haversine_distances(np.radians(a), np.radians(b))


@pytest.mark.parametrize("where", WHERE)
@pytest.mark.parametrize("make", METHODS)
def test_distances_are_great_circle_kilometres(make, where):
    X = places(500, *WHERE[where])
    model = make(6, metric="haversine", random_state=0).fit(X)
    expected = kilometres(X, model.cluster_centers_)
    assert_allclose(model.transform(X), expected, rtol=1e-7, atol=1e-9)
    assert_allclose(model.nearest(X, 2)[1], np.sort(expected)[:, :2], rtol=1e-7, atol=1e-9)
    assert make is ct.BalancedKMeans or (model.labels_ == expected.argmin(axis=1)).all()
    assert -model.score(X) == pytest.approx(model.inertia_, rel=1e-7)
    model.save(saved := io.BytesIO())
    assert_array_equal(ct.load(saved).predict(X), model.labels_)


@pytest.mark.parametrize("where", WHERE)
@pytest.mark.parametrize("make", METHODS[:2])
def test_centres_minimise_the_squared_chord(make, where):
    X, weights, steps = places(400, *WHERE[where]), 1 + np.arange(400) % 3, []
    model = make(4, metric="haversine", tol=0, random_state=0)
    model.fit(X, sample_weight=weights, callback=steps.append)
    sums = np.eye(4)[model.labels_].T @ (weights[:, None] * directions(X))
    centers = directions(model.cluster_centers_)
    assert_allclose(centers, sums / np.linalg.norm(sums, axis=1, keepdims=True), atol=1e-13)
    chords = RADIUS * np.linalg.norm(directions(X) - centers[model.labels_], axis=1)
    assert_allclose([model.inertia_, steps[-2].inertia], weights @ chords**2, rtol=1e-6)
    assert_allclose(directions(steps[-2].centers), centers, atol=1e-13)


@pytest.mark.parametrize("make", METHODS)
def test_a_place_with_several_names_is_one_place(make):
    X = [[90, 0], [90, 77], [90, -180], [5, 180], [5, -180], [5, 180]]
    model = make(2, metric="haversine", random_state=0).fit(X)
    assert same_partition(model.labels_, [0, 0, 0, 1, 1, 1])
    assert model.inertia_ < 1e-20


@pytest.mark.parametrize("where", WHERE)
@pytest.mark.parametrize("rows", [60, 3000])
def test_silhouette(where, rows):
    X = places(rows, *WHERE[where])
    model = ct.KMeans(3, metric="haversine", random_state=0).fit(X)
    expected = metrics.silhouette_samples(np.radians(X), model.labels_, metric="haversine")
    for metric in ("haversine", model):
        assert_allclose(ct.silhouette_samples(X, model.labels_, metric=metric), expected, atol=1e-5)


def test_choose_k_and_the_map_across_the_dateline():
    X = np.vstack([places(80, 60, own, 0.1, seed) for seed, own in enumerate((177, 180, -177))])
    sweep = ct.choose_k(X, estimator=ct.KMeans(metric="haversine", random_state=0))
    assert (sweep.best_k, sweep.has_structure) == (3, True)
    for ax in (
        ct.plot.clusters(X, sweep),
        ct.plot.clusters(X, sweep.model.labels_, metric="haversine"),
    ):
        assert np.ptp(ax.collections[0].get_offsets()[:, 0]) < 8
        assert ax.get_aspect() == pytest.approx(2, rel=0.01)
        assert ax.xaxis.get_major_formatter()(183, 0) == "-177°"
    X = places(50, -90, 0, 2)
    points = ct.plot.clusters(X, np.arange(50), metric="haversine").collections[1].get_offsets()
    assert_allclose(metrics.pairwise_distances(points.data), kilometres(X, X), rtol=0.01, atol=1e-3)
    pyplot.close("all")


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[10, 20], [139.7, 35.7]], {}, "row 1 .* latitude 139.7 .* swapped"),
        ([[10, 20], [10, 350]], {}, "take 360 off"),
        ([[10, 20], [10, np.nan]], {}, "NaN at row 1"),
        (noise(5, 3), {}, "3 columns, but the haversine needs two"),
        (pd.DataFrame({"lng": [1, 2], "Lat": [3, 4]}), {}, r"look swapped.*\['Lat', 'lng'\]"),
        (noise(5, 2), {"scale": "standard"}, "leave out scale"),
    ],
)
@pytest.mark.parametrize("make", METHODS)
def test_bad_coordinates_are_named(make, X, options, message):
    with pytest.raises(ValueError, match=message):
        make(2, metric="haversine", **options).fit(X)


def test_known_centres_are_in_degrees_and_other_methods_refuse():
    depots = [[0, 179], [0, -170]]
    assert ct.KMeans.from_centers(depots, metric="haversine").predict([[0, -179]]).tolist() == [0]
    model = ct.KMeans(2, metric="haversine", init=depots).fit([[0, -179], [0, -171]])
    assert_allclose(model.cluster_centers_, [[0, -179], [0, -171]], atol=1e-12)
    with pytest.raises(ValueError, match="metric=haversine is not valid"):
        ct.MiniBatchKMeans(2, metric="haversine").fit(depots)


@pytest.mark.parametrize("make", METHODS)
def test_every_call_notices_swapped_columns(make):
    X = places(50, 48, 11, 1)
    model, swapped = make(2, metric="haversine").fit(X), pd.DataFrame(X, columns=["lon", "lat"])
    scored = lambda rows: ct.silhouette_score(rows, model.labels_, metric=model)  # noqa: E731
    for call in (model.predict, model.transform, model.nearest, model.score, scored):
        with pytest.raises(ValueError, match="look swapped"):
            call(swapped)
    with pytest.raises(ValueError, match=r"init .* look swapped"):
        ct.KMeans(2, metric="haversine", init=swapped[:2]).fit(X)
