"""Limits on sizes and loads."""

import io

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

import centroidal as ct
from centroidal.plot._layout import lay_out
from support import assert_same_fit, costs_of, noise, places

pytestmark = pytest.mark.filterwarnings("ignore::centroidal.ConvergenceWarning")
SKEWED = np.exp(noise(1200, 2))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "haversine"])
def test_fitted_rows_keep_their_labels_and_new_ones_the_shares(metric):
    X, new = (np.exp(noise(20_000, 2, seed)) % 80 for seed in (0, 1))
    model = ct.BalancedKMeans(12, metric=metric, random_state=0).fit(X)
    assert np.ptp(np.bincount(model.labels_)) == 1
    # Under the Manhattan distance whole regions tie.
    assert (model.predict(X) != model.labels_).mean() <= (0.02 if metric == "manhattan" else 0)
    assert_allclose(np.bincount(model.predict(new)), 20_000 / 12, rtol=0.2)
    assert_array_equal(model.nearest(new)[0][:, 0], model.transform(new).argmin(axis=1))
    assert (model.nearest(X)[0][:, 0] != model.labels_).any()


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_prices_outside_float64_still_label_and_save(factor):
    model = ct.BalancedKMeans(5, random_state=0).fit(SKEWED * factor)
    model.save(saved := io.BytesIO())
    assert_array_equal(ct.load(saved).predict(SKEWED * factor), model.labels_)
    assert np.bincount(model.labels_).tolist() == [240] * 5


def test_from_a_given_start_it_is_the_textbook_algorithm():
    centers, sizes = SKEWED[:3], [200, 400, 600]
    for iterations in range(1, 4):
        model = ct.BalancedKMeans(3, size_max=sizes, init=centers, max_iter=1).fit(SKEWED)
        whole = ct.BalancedKMeans(3, size_max=sizes, init=SKEWED[:3], max_iter=iterations, tol=0)
        assert_allclose(whole.fit(SKEWED).cluster_centers_, centers := model.cluster_centers_)
        assert np.bincount(model.labels_).tolist() == sizes


def test_limits_that_do_not_bind_cost_nothing():
    model = ct.BalancedKMeans(4, size_min=1, random_state=0).fit(SKEWED)
    assert not model.prices_.any()
    assert_array_equal(model.labels_, model.transform(SKEWED).argmin(axis=1))
    assert model.inertia_ == pytest.approx(ct.KMeans(4, random_state=0).fit(SKEWED).inertia_, 1e-3)


def test_the_search_beats_plain_iterations():
    plain, searched = (
        np.mean(
            [
                ct.BalancedKMeans(20, refine=refine, random_state=seed).fit(SKEWED).inertia_
                for seed in range(5)
            ]
        )
        for refine in (False, True)
    )
    assert searched < plain


def test_mostly_equal_rows_are_spread_over_many_clusters():
    X = np.vstack([noise(500, 2), np.zeros((9500, 2))])
    assert np.bincount(ct.BalancedKMeans(25, random_state=0).fit_predict(X)).tolist() == [400] * 25


@pytest.mark.parametrize("dtype", [np.uint8, np.float16])
def test_narrow_rows_give_the_fit_of_their_values(dtype):
    X = (20 * np.abs(noise(600, 16))).astype(dtype)
    assert_same_fit(
        *(ct.BalancedKMeans(7, random_state=0).fit(own) for own in (X, X.astype(float)))
    )


@pytest.mark.parametrize("spare", [1.03, 1.001])
@pytest.mark.parametrize("sizes", [{}, {"size_min": 380, "size_max": 420}])
def test_territories(spare, sizes):
    X, loads = places(4000, 52, 179.9, 0.3), np.exp(noise(4000, 1, 1)[:, 0])
    capacity = spare * loads.sum() / 10
    model = ct.BalancedKMeans(10, load_max=capacity, metric="haversine", random_state=0, **sizes)
    labels = model.fit_predict(X, load=loads)
    assert np.bincount(labels, loads).max() <= capacity
    assert np.ptp(np.bincount(labels)) <= (40 if sizes else 4000)
    assert 0 <= model.gap_ < 0.01
    priced = costs_of(model, X) + model.prices_ + np.outer(loads, model.load_prices_)
    assert_allclose(priced[range(4000), model.predict(X, load=loads)], priced.min(axis=1))
    assert (priced.argmin(axis=1) == labels).mean() > 0.97


def test_heavy_rows_in_one_place_are_parted_and_the_others_stay_compact():
    X, loads = noise(3000, 2), np.ones(3000)
    X[:20], loads[:20] = X[:20] / 100, 200
    model = ct.BalancedKMeans(20, load_max=360, random_state=0).fit(X, load=loads)
    assert len(set(model.labels_[:20])) == 20
    assert model.inertia_ < 1.3 * ct.BalancedKMeans(20, random_state=0).fit(X).inertia_


def test_decimal_loads_may_fill_the_clusters_to_the_brim():
    model = ct.BalancedKMeans(3, load_max=1, random_state=0).fit(SKEWED[:30], load=[0.1] * 30)
    assert np.bincount(model.labels_).tolist() == [10] * 3


@pytest.mark.parametrize(
    ("options", "load", "message"),
    [
        ({"size_max": 3}, None, "room for 9 rows in 3 clusters, but there are 10.*size_max >= 4"),
        ({"size_min": 4}, None, "needs 12 rows for 3 clusters.*only 10.*size_min <= 3"),
        ({"size_min": [1, 5, 1], "size_max": 4}, None, "5 for cluster 1, above its size_max of 4"),
        ({"size_max": [5, 5]}, None, "2 entries but n_clusters=3"),
        ({"size_max": 0.5}, None, "size_max=0.5 is not valid"),
        ({"size_min": -1}, None, "size_min=-1 is not valid"),
        ({"load_max": 3}, [1] * 10, "load of 9 in 3 clusters, but the loads add up to 10"),
        ({"load_max": 8}, [9] + [1] * 9, "row 0 .* load of 9, above the largest load_max, 8"),
        ({"load_max": 7}, [2] * 10, "10 rows have a load of 2 or more, .* only 9 such"),
        ({"load_max": 7}, [6, 6, 6, 2] + [0] * 6, "fill 95.24% of load_max, and the largest is 6"),
        ({"load_max": 9}, [1] * 9 + [np.nan], "load is NaN for row 9"),
        ({"load_max": 9}, [1] * 9, "load has 9 entries but X has 10 rows"),
        ({"load_max": 0}, [1] * 10, "load_max=0 is not valid"),
        ({"load_max": 9}, None, "load_max was given without load"),
        ({}, [1] * 10, "load was given without load_max"),
        ({"metric": "chebyshev"}, None, "metric=chebyshev is not valid; pass 'euclidean'"),
    ],
)
def test_what_cannot_be_met_is_refused_with_the_numbers(options, load, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ct.BalancedKMeans(3, **options).fit(SKEWED[:10], load=load)


def test_choose_k_leaves_out_what_the_limits_rule_out():
    estimator = ct.BalancedKMeans(size_min=150, size_max=300, random_state=0)
    sweep = ct.choose_k(SKEWED, estimator=estimator)
    assert sweep.ks.tolist() == [4, 5, 6, 7, 8]
    assert 150 <= min(sizes := np.bincount(sweep.model.labels_)) <= max(sizes) <= 300
    with pytest.raises(ValueError, match="allow only 4 to 8 clusters"):
        ct.choose_k(SKEWED, [2, 3], estimator=estimator)
    with pytest.raises(ValueError, match="a limit for each cluster"):
        ct.choose_k(SKEWED, estimator=ct.BalancedKMeans(size_max=[600, 600]))


def test_a_pipeline_routes_the_loads():
    loads, model = np.arange(1200.0) % 7, ct.BalancedKMeans(4, load_max=910, random_state=0)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(sklearn.clone(model).set_fit_request(load=True))
        assert_same_fit(routed.fit(SKEWED, load=loads)[0], model.fit(SKEWED, load=loads))


@pytest.mark.parametrize("spare", [1.05, 1.5])
@pytest.mark.parametrize("limits", [{"size_min": 125, "size_max": 125}, {"size_max": 135}])
@pytest.mark.parametrize("of_place", [lambda x: np.where(x > 0, 10, 1), np.exp])
def test_sizes_and_loads_that_pull_against_each_other(of_place, limits, spare):
    X = noise(2000, 2)
    load = of_place(X[:, 0])
    capacity = spare * load.sum() / 16
    model = ct.BalancedKMeans(16, load_max=capacity, random_state=0, **limits).fit(X, load=load)
    assert np.bincount(model.labels_, load).max() <= capacity
    assert np.bincount(model.labels_).max() <= limits["size_max"]
    assert model.gap_ < 0.1


def test_one_skewed_column_is_cut_into_equal_parts():
    X = np.exp(2 * noise(6000, 1))
    centers = ct.BalancedKMeans(100, random_state=0).fit(X).cluster_centers_
    assert_allclose(
        np.sort(centers, axis=None), np.sort(X, axis=None).reshape(100, -1).mean(axis=1)
    )


def test_choose_k_score_and_plots_take_the_loads_into_account():
    X, load = noise(300, 2), 1 + np.arange(300) % 9
    estimator = ct.BalancedKMeans(load_max=400, random_state=0)
    sweep = ct.choose_k(X, range(2, 7), estimator=estimator, load=load)
    assert sweep.ks.tolist() == [4, 5, 6]
    model = estimator.set_params(n_clusters=4).fit(X, load=load)
    own = X - model.cluster_centers_[model.predict(X, load=load)]
    assert -model.score(X, load=load) == pytest.approx((own**2).sum())
    assert (model.predict(X) != model.labels_).any()
    for rows, labels in ((X, model.labels_), (X[::-1], model.predict(X[::-1]))):
        assert_array_equal(lay_out(rows, model, None, "", 300).codes, labels)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("seed", range(4))
def test_sizes_and_loads_that_are_impossible_only_together(seed, metric):
    rng = np.random.default_rng(seed)
    X, load = rng.normal(size=(75, 4)), rng.integers(0, 10, 75)
    limits = {"size_max": [13, 29, 7, 2, 2, 3, 28, 13], "load_max": 1.01 * load.sum() / 8}
    with pytest.raises(ValueError, match="no way was found"):
        ct.BalancedKMeans(8, metric=metric, random_state=seed, **limits).fit(X, load=load)
