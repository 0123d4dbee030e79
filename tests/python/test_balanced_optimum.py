"""Labels within limits, against a linear program."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

import centroidal as ct
from support import assert_same_fit, case_file, costs_of, noise

pytestmark = pytest.mark.filterwarnings("ignore::centroidal.ConvergenceWarning")


def least_cost(costs, *limits, is_whole=False):
    """Each limit has a mass for each row, and a cluster's least and most."""
    (rows, k), unit = costs.shape, costs.max() / 1000 or 1
    constraints = [LinearConstraint(sparse.kron(sparse.eye(rows), np.ones((1, k))), 1, 1)]
    for masses, least, most in limits:
        constraints.append(LinearConstraint(sparse.kron([masses], sparse.eye(k)), least, most))
    options = {"constraints": constraints, "bounds": Bounds(0, 1), "integrality": int(is_whole)}
    return unit * milp(costs.ravel() / unit, **options).fun


def problem(seed):
    """Rows with ties, duplicates or heavy tails, and sizes that add up."""
    rng = np.random.default_rng(seed)
    rows, metric = rng.integers(2, 80), ("euclidean", "manhattan", "cosine", "haversine")[seed % 4]
    shape, k = (rows, 2 if metric == "haversine" else rng.integers(1, 5)), rng.integers(1, 20)
    draws = rng.normal(size=shape), rng.integers(1, 4, shape) * 1.0, rng.lognormal(0, 2, shape) % 90
    sizes = rng.multinomial(rows, rng.dirichlet(np.ones(min(k, rows))))
    weights = rng.uniform(0.1, 3, rows) if seed % 5 == 0 else np.ones(rows)
    options = {"metric": metric, "refine": bool(seed % 7), "random_state": seed}
    return rng, draws[seed % 3], weights, sizes, options


@pytest.mark.parametrize("seed", range(120))
def test_labels_cost_what_a_linear_program_does_and_the_prices_prove_it(seed):
    rng, X, weights, sizes, options = problem(seed)
    rows, k = len(X), len(sizes)
    least, most = (sizes - rng.integers(3, size=k)).clip(0), sizes.clip(1) + rng.integers(3, size=k)
    limits = [{}, {"size_min": least}, {"size_max": most}, {"size_min": least, "size_max": most}]
    limits = limits[rng.integers(4)]
    least = limits.get("size_min", 0 if limits else rows // k)
    most = limits.get("size_max", rows if limits else -(-rows // k))
    model = ct.BalancedKMeans(k, **limits, **options).fit(X, sample_weight=weights)
    costs, found = costs_of(model, X) * weights[:, None], np.bincount(model.labels_, minlength=k)
    assert ((least <= found) & (found <= most)).all()
    best, own = least_cost(costs, (np.ones(rows), least, most)), (range(rows), model.labels_)
    slack = 1e-9 * costs.max() + 1e-15
    assert_allclose([costs[own].sum(), model.inertia_], best, rtol=1e-9, atol=slack)
    priced = costs + model.prices_ * weights.mean()
    assert_allclose(priced[own], priced.min(axis=1), atol=slack)
    assert (model.prices_[found < most] <= 0).all()
    assert (model.prices_[found > least] >= 0).all()
    assert (model.gap_, model.load_prices_) == (0, None)


@pytest.mark.parametrize("seed", range(60))
def test_loads_are_kept_and_the_bound_is_a_linear_programs(seed):
    rng, X, weights, sizes, options = problem(seed)
    loads, k = rng.integers(10, size=len(X)) * rng.choice([1, 0.1]), len(sizes)
    capacities = 1.1 * np.bincount(np.repeat(range(k), sizes), loads, k) + 0.1
    model = ct.BalancedKMeans(k, load_max=capacities, **options).fit(X, None, weights, load=loads)
    costs = costs_of(model, X) * weights[:, None]
    assert (np.bincount(model.labels_, loads, k) <= capacities).all()
    expected = costs[range(len(X)), model.labels_].sum(), least_cost(costs, (loads, 0, capacities))
    found = model.inertia_, model.inertia_ / (1 + model.gap_)
    assert_allclose(found, expected, rtol=1e-8, atol=1e-8 * costs.max() + 1e-15)


def limits_around(rng, sizes, seed):
    """Loads, and limits on sizes and loads that one planted assignment keeps."""
    rows, k = sizes.sum(), len(sizes)
    loads = [rng.integers(10, size=rows) * 1.0, np.full(rows, 0.3), rng.lognormal(size=rows)]
    loads = loads[seed // 4 % 3]
    filled = np.bincount(rng.permutation(np.repeat(range(k), sizes)), loads, k)
    # Some capacities, or all, are too large to bind.
    spare = rng.choice([1.1, 1.5, 99], k) if seed % 2 else rng.choice([1.1, 1.5, 99])
    limits = {
        "size_min": (sizes - rng.integers(3, size=k)).clip(0),
        "size_max": sizes.clip(1) + rng.integers(3, size=k),
        "load_max": filled * spare + 0.1,
    }
    if seed // 12 % 2:
        limits = {name: (min if "min" in name else max)(own) for name, own in limits.items()}
    return loads, limits


def assert_within(labels, k, loads, size_min, size_max, load_max):
    sizes = np.bincount(labels, minlength=k)
    assert ((size_min <= sizes) & (sizes <= size_max)).all()
    assert (np.bincount(labels, loads, k) <= load_max * (1 + 1e-12)).all()


@pytest.mark.parametrize("seed", range(144))
def test_sizes_and_loads_together(seed):
    rng, X, weights, sizes, options = problem(seed)
    (loads, limits), k = limits_around(rng, sizes, seed), len(sizes)
    model = ct.BalancedKMeans(k, **limits, **options).fit(X, None, weights, load=loads)
    assert_within(model.labels_, k, loads, **limits)
    costs, ones = costs_of(model, X) * weights[:, None], np.ones(len(X))
    of_sizes = ones, limits["size_min"], limits["size_max"]
    expected = costs[range(len(X)), model.labels_].sum()
    bound = least_cost(costs, of_sizes, (loads, 0, limits["load_max"]))
    slack = {"rtol": 1e-7, "atol": 1e-7 * costs.max() + 1e-15}
    assert_allclose(model.inertia_, expected, **slack)
    assert_allclose(model.inertia_ / (1 + model.gap_), bound, **slack)
    if np.ptp(loads) == 0:
        # Equal loads are sizes by another name, so the optimum is found.
        seats = np.minimum(limits["size_max"], limits["load_max"] * (1 + 1e-12) // loads[0])
        assert_allclose(expected, least_cost(costs, (ones, limits["size_min"], seats)), **slack)


@pytest.mark.parametrize("seed", range(30))
def test_a_capacity_that_cannot_bind_changes_nothing(seed):
    X = noise(100, 2, seed) + np.tile([[0, 0], [0, 90], [90, 0], [90, 90]], (25, 1))
    options = {"size_min": 18, "size_max": 22, "random_state": seed}
    loads = np.random.default_rng(seed).uniform(1, 2, 100) if seed % 2 else np.ones(100)
    model = ct.BalancedKMeans(5, load_max=44, **options).fit(X, load=loads)
    assert_same_fit(model, ct.BalancedKMeans(5, **options).fit(X))
    assert (model.gap_, model.load_prices_.any()) == (0, False)


@pytest.mark.parametrize("seed", range(72))
def test_a_new_batch_gets_the_cheapest_labels_within_the_limits(seed):
    rng, X, weights, sizes, options = problem(seed)
    (loads, limits), k = limits_around(rng, sizes, seed), len(sizes)
    model = ct.BalancedKMeans(k, **options).fit(rng.permutation(X * 0.9, axis=1))
    centers, costs = model.cluster_centers_.copy(), costs_of(model, X) * weights[:, None]
    of_sizes = np.ones(len(X)), limits["size_min"], limits["size_max"]
    model.set_params(**limits | {"load_max": None})
    labels = model.assign(X, sample_weight=weights)
    assert_within(labels, k, loads, **limits | {"load_max": np.inf})
    found = costs[range(len(X)), labels].sum()
    assert_allclose(found, least_cost(costs, of_sizes), rtol=1e-9, atol=1e-9 * costs.max() + 1e-15)
    labels = model.set_params(**limits).assign(X, loads, sample_weight=weights)
    assert_within(labels, k, loads, **limits)
    assert_array_equal(model.cluster_centers_, centers)


def test_assign_parts_equal_rows_and_predict_does_not():
    X = np.random.default_rng(0).integers(1, 4, (200, 2))
    model = ct.BalancedKMeans(4, size_max=50, random_state=0).fit(X)
    assert np.bincount(model.predict(X)).max() > 50
    assert np.bincount(labels := model.assign(X)).tolist() == [50] * 4
    assert costs_of(model, X)[range(200), labels].sum() == pytest.approx(model.inertia_)
    assert_array_equal(model.assign(X[:3]), model.nearest(X[:3])[0][:, 0])
    with pytest.raises(ValueError, match="room for 200 rows in 4 clusters, but there are 400"):
        model.assign(np.vstack([X, X]))
    with pytest.raises(ValueError, match="load was given without load_max"):
        model.assign(X, np.ones(200))
    with pytest.raises(ct.NotFittedError):
        ct.BalancedKMeans().assign(X)
    # With no limits, even a batch of fewer rows than clusters is spread evenly.
    assert len(set(model.set_params(size_max=None).assign(X[[0, 0, 0]]))) == 3


@pytest.mark.parametrize("seed", [200, 215, 216])
def test_tight_limits_for_nearly_as_many_clusters_as_rows(seed):
    limits = dict(np.load(case_file("tiny_limits.npz")))
    X, loads = limits.pop("X"), limits.pop("load")
    model = ct.BalancedKMeans(60, metric="cosine", random_state=seed, **limits).fit(X, load=loads)
    assert_within(model.labels_, 60, loads, **limits)


@pytest.mark.parametrize(("shift", "stretch"), [(3, 1), (100, 0.2), (0, 5), (1, 0)])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("most", [10, 13])
def test_a_batch_far_from_the_fitted_rows(metric, most, shift, stretch):
    model = ct.BalancedKMeans(20, size_max=most, metric=metric, random_state=0).fit(noise(200, 3))
    X = shift + stretch * noise(200, 3, 1)
    costs = costs_of(model, X)
    assert costs[range(200), model.assign(X)].sum() == pytest.approx(
        least_cost(costs, (np.ones(200), 0, most)), rel=1e-9
    )


@pytest.mark.parametrize("first", [0, 8])
def test_a_far_batch_under_lower_limits_alone(first):
    least = [first] + [8] * 19
    model = ct.BalancedKMeans(20, size_min=least, random_state=0).fit(noise(200, 3))
    costs = costs_of(model, X := 3 + noise(200, 3, 1))
    assert costs[range(200), model.assign(X)].sum() == pytest.approx(
        least_cost(costs, (np.ones(200), least, 200)), rel=1e-9
    )


@pytest.mark.parametrize("seed", range(8))
def test_assigned_loads_cost_nearly_the_least_that_whole_rows_can(seed):
    X, loads = noise(40, 2, seed), np.random.default_rng(seed).integers(1, 20, 40)
    capacity = 1.05 * loads.sum() / 6
    model = ct.BalancedKMeans(6, load_max=capacity, random_state=0).fit(X, load=loads)
    costs = costs_of(model, X := noise(40, 2, seed + 100))
    least = least_cost(costs, (loads, 0, capacity), is_whole=True)
    assert costs[range(40), model.assign(X, loads)].sum() <= 1.01 * least


@pytest.mark.parametrize("metric", ["euclidean", "haversine"])
def test_equal_rows_get_the_centres_that_they_need(metric):
    X = np.repeat(noise(9, 2), [1, 5, 3, 4, 1, 1, 6, 6, 3], axis=0)
    model = ct.BalancedKMeans(13, size_min=1, load_max=3, metric=metric, random_state=0)
    model.fit(X, load=np.ones(30))
    assert (model.inertia_, model.gap_) == pytest.approx((0, 0), abs=1e-18)


def test_a_vast_constant_column_hides_no_gap():
    X, loads = noise(60, 2), np.random.default_rng(0).integers(1, 30, 60)
    model = ct.BalancedKMeans(6, load_max=1.01 * loads.sum() / 6, random_state=0)
    assert model.fit(np.c_[X, np.full(60, 1.7e15)], load=loads).gap_ > 0.001


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
@pytest.mark.parametrize("seed", range(6))
def test_equal_rows_are_packed_near_the_bound_under_both_limits(seed):
    rng = np.random.default_rng(seed)
    X, loads = rng.normal(size=(600, 1)).round(), rng.lognormal(size=600)
    most = 1.05 * loads.sum() / 20
    model = ct.BalancedKMeans(20, load_max=most, size_max=32, random_state=seed).fit(X, load=loads)
    assert np.bincount(model.labels_, loads).max() <= most
    assert np.bincount(model.labels_).max() <= 32
    assert model.gap_ < 0.15
