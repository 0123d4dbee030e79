import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from centroidal import KMeans
from support import STARTS, assert_same_fit, blobs, noise, same_partition

SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "robust": RobustScaler}
UNITS = np.array([1e-3, 1, 50, 1e6])


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("scale", [None, *SCALERS])
@pytest.mark.parametrize("wildness", [1e3, 1e280])
def test_rows_of_weight_zero_have_no_influence(init, scale, wildness):
    X = noise()
    live = np.random.default_rng(0).random(len(X)) < 0.8
    X[~live] *= wildness
    options = {"init": init, "scale": scale, "random_state": 0}
    weighted = KMeans(6, **options).fit(X, sample_weight=live)
    dropped = KMeans(6, **options).fit(X[live])
    assert_allclose(weighted.cluster_centers_, dropped.cluster_centers_, atol=1e-12)
    assert_array_equal(weighted.labels_[live], dropped.labels_)
    assert_array_equal(weighted.predict(X), weighted.labels_)
    assert weighted.inertia_ == pytest.approx(dropped.inertia_)
    assert weighted.score(X, sample_weight=live) == pytest.approx(-dropped.inertia_)


@pytest.mark.parametrize("scale", [None, *SCALERS])
@pytest.mark.parametrize("stranded", [0, 2])
def test_integer_weights_repeat_the_rows(scale, stranded):
    X = noise() * UNITS
    counts = np.random.default_rng(0).integers(4, size=len(X))
    start = X[:7].copy()
    start[:stranded] = 1e12
    weighted = KMeans(7, init=start, scale=scale).fit(X, sample_weight=counts)
    repeated = KMeans(7, init=start, scale=scale).fit(np.repeat(X, counts, axis=0))
    assert_array_equal(np.repeat(weighted.labels_, counts), repeated.labels_)
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_, rtol=1e-10)
    assert weighted.inertia_ == pytest.approx(repeated.inertia_)
    assert weighted.n_iter_ == repeated.n_iter_


@pytest.mark.parametrize("weight", [1e-300, 0.002, 1e300])
@pytest.mark.parametrize("scale", [None, "standard"])
def test_only_the_ratios_of_weights_matter(weight, scale):
    plain = KMeans(5, scale=scale, random_state=0).fit(noise())
    weighted = KMeans(5, scale=scale, random_state=0).fit(noise(), sample_weight=weight)
    assert_array_equal(weighted.labels_, plain.labels_)
    assert weighted.inertia_ / weight == pytest.approx(plain.inertia_)


@pytest.mark.parametrize("scale", SCALERS)
def test_scale_matches_a_scaler_in_front(scale):
    X, new = noise() ** 3 * UNITS + 7, noise(seed=1) * UNITS + 7
    scaler = SCALERS[scale]().fit(X)
    inside = KMeans(5, init=X[:5], scale=scale).fit(X)
    outside = KMeans(5, init=scaler.transform(X[:5])).fit(scaler.transform(X))
    assert_array_equal(inside.labels_, outside.labels_)
    assert_allclose(inside.cluster_centers_, scaler.inverse_transform(outside.cluster_centers_))
    assert inside.inertia_ == pytest.approx(outside.inertia_)
    assert_array_equal(inside.predict(new), outside.predict(scaler.transform(new)))
    assert_allclose(inside.transform(new), outside.transform(scaler.transform(new)))


def test_feature_weights_multiply_squared_differences_after_scaling():
    X, weights = noise() * UNITS, np.array([4, 1, 0.25, 9])
    stretched = X / X.std(axis=0) * np.sqrt(weights)
    model = KMeans(5, init=X[:5], scale="standard", feature_weights=weights).fit(X)
    expected = KMeans(5, init=stretched[:5]).fit(stretched)
    assert_array_equal(model.labels_, expected.labels_)
    assert model.inertia_ == pytest.approx(expected.inertia_)
    assert_allclose(model.scale_, X.std(axis=0))


def test_a_column_of_weight_zero_is_ignored_but_averaged():
    X, groups = blobs()
    X[:, 0] = 1e9 * noise(400, 1)[:, 0]
    model = KMeans(4, feature_weights=[0, 1, 1], random_state=0).fit(X)
    assert same_partition(model.labels_, groups)
    assert_allclose(model.cluster_centers_[0], X[model.labels_ == 0].mean(axis=0))


@pytest.mark.parametrize("container", [dict, pd.Series])
def test_feature_weights_by_name(container):
    frame = pd.DataFrame(noise(), columns=list("abcd"))
    named = KMeans(4, feature_weights=container({"c": 9, "a": 0}), random_state=0).fit(frame)
    assert_same_fit(named, KMeans(4, feature_weights=[0, 1, 9, 1], random_state=0).fit(frame))


@pytest.mark.parametrize("heavy", [1e9, 1e15, 1e30])
def test_very_unequal_weights(heavy):
    model = KMeans(1, init=[[0.0]]).fit([[6.4], [9.6]], sample_weight=[1, heavy])
    assert model.inertia_ == pytest.approx(3.2**2, rel=1e-8)


@pytest.mark.parametrize("scale", SCALERS)
@pytest.mark.parametrize("size", [1, 2.0**70])
def test_a_column_that_is_constant_but_for_rounding_is_not_stretched(scale, size):
    X, groups = blobs(columns=1)
    total = size * np.random.default_rng(0).choice([0.3, 0.1 + 0.2], len(X))
    model = KMeans(4, scale=scale, random_state=0).fit(np.column_stack([X, total]))
    assert same_partition(model.labels_, groups)


def test_a_spread_too_small_to_divide_by_is_an_error():
    with pytest.raises(ValueError, match=r"spread of .* rescale that column"):
        KMeans(2, scale="standard").fit(noise() * 1e-310)
