"""One column has an exact answer."""

from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import centroidal as ct
from support import assert_same_fit, same_partition

DRAWS = {
    "modes": lambda rng, n: rng.normal(5 * rng.integers(7, size=n) ** 1.3),
    "skewed": lambda rng, n: rng.lognormal(0, 2, n),
    "ties": lambda rng, n: rng.integers(40, size=n).astype(float),
    "timestamps": lambda rng, n: 1.7e9 + rng.integers(5000, size=n),
    "codes": lambda rng, n: np.where(rng.random(n) < 0.3, -9999, rng.normal(size=n) / 1000),
}


def least_costs(x, weights, power, most):
    """For 1 to `most` clusters, by the plain recurrence over every interval."""
    order, n = np.argsort(x), len(x)
    x, weights, costs = x[order], weights[order], np.full((n + 1, n + 1), np.inf)
    for start, end in zip(*np.triu_indices(n + 1, 1), strict=True):
        own, w = x[start:end] - x[start], weights[start:end]
        median = own[np.searchsorted(w.cumsum(), w.sum() / 2)]
        costs[start, end] = w @ np.abs(own - (median if power == 1 else w @ own / w.sum())) ** power
    best = costs[0]
    for _ in range(most):
        yield best[n]
        best = (best[:, None] + costs).min(axis=0)


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize(("make", "power"), [(ct.KMeans, 2), (ct.KMedians, 1)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_default_fit_is_the_optimum(draw, make, power, is_weighted):
    rng = np.random.default_rng(0)
    x, weights = DRAWS[draw](rng, 150), rng.lognormal(size=150) if is_weighted else np.ones(150)
    for k, least in enumerate(least_costs(x, weights, power, 20), 1):
        model = make(k).fit(x[:, None], sample_weight=weights if is_weighted else None)
        assert_allclose(model.inertia_, least, rtol=1e-8)


@pytest.mark.parametrize("draw", DRAWS)
def test_many_values_are_served_no_worse_than_by_many_starts(draw):
    X = DRAWS[draw](np.random.default_rng(1), 100_000)[:, None]
    for k in (3, 17):
        best = ct.KMeans(k, n_threads=1).fit(X)
        assert_same_fit(best, ct.KMeans(k, n_threads=5).fit(X))
        rival = ct.KMeans(k, refine=False, n_init=5, tol=0, random_state=0).fit(X)
        assert best.inertia_ <= rival.inertia_ * (1 + 1e-12)
        edges = ct.natural_breaks(X, k)
        assert_array_equal(np.searchsorted(edges[1:-1], X[:, 0]), best.labels_)


@pytest.mark.parametrize("unit", [1e-250, 1e250])
def test_any_magnitude(unit):
    x = DRAWS["modes"](np.random.default_rng(0), 3000)
    assert_array_equal(ct.natural_breaks(x * unit, 9), ct.natural_breaks(x, 9) * unit)


def test_weights_that_vanish_in_the_tails():
    x = 3 * np.random.default_rng(0).normal(size=200)
    weights = np.exp(-2 * x * x)
    for k, least in enumerate(least_costs(x, weights, 2, 12), 1):
        classes = np.searchsorted(ct.natural_breaks(x, k, weights)[1:-1], x)
        means = np.bincount(classes, weights * x) / np.bincount(classes, weights)
        assert_allclose(weights @ (x - means[classes]) ** 2, least)
        assert_allclose(ct.KMeans(k).fit(x[:, None], sample_weight=weights).inertia_, least)


def test_weights_count_as_copies_and_any_container_will_do():
    rng = np.random.default_rng(0)
    x, copies = rng.normal(size=500), rng.integers(4, size=500)
    edges = ct.natural_breaks(pd.Series(x), 6, copies)
    assert_array_equal(edges, ct.natural_breaks(np.repeat(x, copies).tolist(), 6))
    assert (edges[0], edges[-1]) == (x[copies > 0].min(), x[copies > 0].max())
    labels = ct.KMeans(6).fit_predict(sparse.csr_array(x[:, None]), sample_weight=copies)
    assert same_partition(labels[copies > 0], np.searchsorted(edges[1:-1], x[copies > 0]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 1, 2], 3), "only 2 distinct values"),
        (([1, np.nan, 2], 2), "NaN"),
        (([[1, 2], [3, 4]], 2), "2 columns"),
        (([], 1), "0 sample"),
        (([1, 2], 0), "n_classes=0"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        ct.natural_breaks(*arguments)


def test_one_vast_weight():
    x, weights = [0, 1, 2, 10, 11, 12, 20, 21, 22], [1e17] + [1] * 8
    assert ct.natural_breaks(x, 3, weights).tolist() == [0, 2, 12, 22]


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize(("make", "power"), [(ct.KMeans, 2), (ct.KMedians, 1)])
def test_weights_of_any_magnitudes_give_the_optimum(make, power, seed):
    rng = np.random.default_rng(seed)
    x = np.unique(rng.integers(1000, size=14)).astype(float)
    weights = 10.0 ** rng.choice([0, 0, 0, 9, 17, 40, -30], len(x)) * rng.uniform(1, 2, len(x))

    def cost(members):
        pairs = [(Fraction(x[at]), Fraction(weights[at])) for at in members]
        mean = sum(value * weight for value, weight in pairs) / sum(weight for _, weight in pairs)
        centers = [mean] if power == 2 else [value for value, _ in pairs]
        return min(sum(w * abs(value - at) ** power for value, w in pairs) for at in centers)

    runs = {(a, b): cost(range(a, b)) for a, b in combinations(range(len(x) + 1), 2)}
    for k in (2, 4, 6):
        cuts = ([0, *inner, len(x)] for inner in combinations(range(1, len(x)), k - 1))
        least = min(sum(map(runs.get, pairwise(own))) for own in cuts)
        labels = make(k).fit(x[:, None], sample_weight=weights).labels_
        assert sum(cost(np.flatnonzero(labels == at)) for at in range(k)) <= least * (1 + 1e-9)
        if power == 2:
            assert_array_equal(np.searchsorted(ct.natural_breaks(x, k, weights)[1:-1], x), labels)
