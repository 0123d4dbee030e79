"""k-means under the other distances, against naive versions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, sparse
from scipy.spatial.distance import cdist

from centroidal import ConvergenceWarning, KMeans, KMedians, KMedoids, MiniBatchKMeans
from support import assert_same_fit, blobs, noise, same_partition

METRICS = [
    {"metric": "manhattan"},
    {"metric": "minkowski", "p": 1.2},
    {"metric": "minkowski", "p": 3},
    {"metric": "minkowski", "p": 60},
    {"metric": "chebyshev"},
    {"metric": "cosine"},
]


def distances(X, centers, metric, **options):
    return cdist(X, centers, {"manhattan": "cityblock"}.get(metric, metric), **options)


def best_center(rows, metric, p=None):
    if metric == "manhattan":
        return np.median(rows, axis=0)
    if metric == "cosine":
        mean = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).mean(axis=0)
        return mean / np.linalg.norm(mean)

    def pull(center, values):
        return (np.sign(values - center) * np.abs(values - center) ** (p - 1)).sum()

    return [
        optimize.brentq(pull, x.min() - 1, x.max() + 1, (x,), xtol=1e-14, maxiter=500)
        for x in rows.T
    ]


def least_chebyshev_cost(X, weights):
    rows, columns = X.shape
    centers = sparse.kron(np.ones((rows, 1)), sparse.eye(columns))
    radii = sparse.kron(sparse.eye(rows), np.ones((columns, 1)))
    limits = sparse.vstack([sparse.hstack([centers, -radii]), sparse.hstack([-centers, -radii])])
    costs = np.r_[np.zeros(columns), weights]
    return optimize.linprog(costs, limits, np.r_[X.ravel(), -X.ravel()], bounds=(None, None)).fun


@pytest.mark.parametrize(
    "options", [each for each in METRICS if each["metric"] != "chebyshev"], ids=str
)
@pytest.mark.parametrize("shape", [(60, 2, 3), (1500, 7, 6), (2500, 3, 20)])
def test_iterations_match_a_naive_version(options, shape):
    rows, columns, k = shape
    X = noise(rows, columns) + 0.3
    centers = X[:k]
    for _ in range(6):
        labels = distances(X, centers, **options).argmin(axis=1)
        centers = np.array([best_center(X[labels == at], **options) for at in range(k)])
    model = KMeans(k, init=X[:k], max_iter=6, tol=0, **options).fit(X)
    expected = distances(X, centers, **options)
    assert_allclose(model.cluster_centers_, centers, atol=1e-9)
    assert_array_equal(model.labels_, expected.argmin(axis=1))
    assert_allclose(model.transform(X), expected, atol=1e-9)
    assert model.inertia_ == pytest.approx(
        (expected.min(axis=1) ** options.get("p", 1)).sum(), rel=1e-7
    )


@pytest.mark.parametrize("shape", [(6, 2), (15, 40), (300, 3), (240, 12)])
@pytest.mark.parametrize("kind", ["normal", "standard_cauchy", "exponential", "integers"])
def test_chebyshev_centres_are_within_a_thousandth_of_a_linear_program(shape, kind):
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=shape) if kind == "integers" else getattr(rng, kind)(size=shape)
    weights = rng.uniform(0.2, 3, len(X))
    model = KMeans(2, metric="chebyshev", tol=0, random_state=0).fit(X, sample_weight=weights)
    assert_array_equal(model.labels_, cdist(X, model.cluster_centers_, "chebyshev").argmin(axis=1))
    for cluster, center in enumerate(model.cluster_centers_):
        rows, own = X[model.labels_ == cluster], weights[model.labels_ == cluster]
        assert (
            own @ np.abs(rows - center).max(axis=1)
            <= 1.001 * least_chebyshev_cost(rows, own) + 1e-12
        )


@pytest.mark.parametrize("options", METRICS, ids=str)
def test_the_objective_never_rises(options):
    X = np.exp(noise(800, 4))
    costs = [
        KMeans(6, init=X[:6], max_iter=iterations, tol=0, **options).fit(X).inertia_
        for iterations in range(1, 15)
    ]
    assert (np.diff(costs) <= 1e-12 * np.array(costs[1:])).all()
    assert costs[-1] < costs[0]


@pytest.mark.parametrize("options", METRICS, ids=str)
def test_the_search_finds_the_clusters_that_a_blind_start_misses(options):
    groups = np.arange(900) % 30
    X = 3 * noise(30, 6, seed=1)[groups] + 0.1 * noise(900, 6)
    plain, refined = (
        KMeans(30, init="random", n_init=1, refine=refine, random_state=0, **options).fit(X)
        for refine in (False, True)
    )
    assert not same_partition(plain.labels_, groups)
    assert same_partition(refined.labels_, groups)


@pytest.mark.parametrize("options", METRICS, ids=str)
def test_the_algorithm_changes_no_bit(options):
    X = noise(4000, 5)
    lloyd, auto = (
        KMeans(9, algorithm=name, refine=0.1, random_state=0, **options).fit(X)
        for name in ("lloyd", "auto")
    )
    assert_same_fit(lloyd, auto)


@pytest.mark.parametrize("options", METRICS[::2], ids=str)
def test_a_tie_of_whole_numbers_goes_to_the_lowest_index(options):
    rng = np.random.default_rng(0)
    model = KMeans(8, **options).fit(noise(8, 5))
    model.cluster_centers_, X = rng.integers(4, size=(8, 5)), rng.integers(4, size=(2000, 5))
    sizes = np.abs(X[:, None] - model.cluster_centers_)
    costs = (
        sizes.max(axis=2)
        if options["metric"] == "chebyshev"
        else (sizes ** options.get("p", 1)).sum(axis=2)
    )
    assert_array_equal(model.predict(X), costs.argmin(axis=1))


@pytest.mark.parametrize(
    ("p", "same"),
    [(1, KMedians()), (2, KMeans()), (np.inf, KMeans(metric="chebyshev"))],
    ids=["1", "2", "inf"],
)
def test_special_powers_are_the_named_metrics(p, same):
    assert_same_fit(
        KMeans(metric="minkowski", p=p, random_state=0).fit(noise()),
        same.set_params(random_state=0).fit(noise()),
    )


@pytest.mark.parametrize("p", [1.0001, 300, 1e6])
def test_extreme_powers(p):
    X, groups = blobs()
    model = KMeans(4, metric="minkowski", p=p, random_state=0).fit(X + 1e9)
    assert same_partition(model.labels_, groups)
    rows = X[model.labels_ == 0]
    limit = np.median(rows, axis=0) if p < 2 else (rows.min(axis=0) + rows.max(axis=0)) / 2
    assert_allclose(model.cluster_centers_[0] - 1e9, limit, atol=0.05)


@pytest.mark.parametrize("options", METRICS[:3], ids=str)
def test_feature_weights_multiply_each_columns_term(options):
    X, weights, p = noise(), np.array([0, 1, 3, 0.2]), options.get("p", 1)
    model = KMeans(3, feature_weights=weights, random_state=0, **options).fit(X)
    assert model.inertia_ == pytest.approx(
        (np.abs(X - model.cluster_centers_[model.labels_]) ** p @ weights).sum()
    )


def test_medians_resist_outliers_and_survive_their_passing():
    X = noise(4000, 3)
    X[:3] = 1e30
    assert_array_equal(KMedians(1).fit(X).cluster_centers_, [np.median(X, axis=0)])
    model = KMedians(2, init=[[0, 0, 0], [1e29, 3e30, 1e29]], tol=0).fit(X)
    assert model.inertia_ == pytest.approx(np.abs(X[3:] - np.median(X[3:], axis=0)).sum())


def test_the_cosine_ignores_each_rows_length():
    X = noise(600, 5)
    stretched = X * 10.0 ** np.random.default_rng(0).uniform(-200, 200, (600, 1))
    plain, other = (KMeans(5, metric="cosine", init=3 * X[:5]).fit(rows) for rows in (X, stretched))
    assert_array_equal(other.labels_, plain.labels_)
    assert_allclose(np.linalg.norm(other.cluster_centers_, axis=1), 1)


def test_opposite_rows_leave_a_direction():
    model = KMeans(1, metric="cosine").fit([[1, 0], [-1, 0]])
    assert (np.linalg.norm(model.cluster_centers_), model.inertia_) == pytest.approx((1, 2))


def test_a_centre_of_zeros_has_no_cosine():
    X = noise()
    X[17] = 0
    with pytest.raises(ValueError, match=r"row 1 of the centres .*all zeros"):
        KMeans(2, metric="cosine", init=X[16:18]).fit(noise())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "hamming"}, "metric='hamming'.*KMedoids"),
        ({"metric": np.dot}, "metric=.*KMedoids"),
        ({"metric": "minkowski", "p": 0.5}, "p=0.5.*>= 1"),
        ({"metric": "minkowski", "p": np.nan}, "p=NaN.*>= 1"),
    ],
)
def test_a_metric_without_a_centre_is_an_error(options, message):
    with pytest.raises(ValueError, match=message):
        KMeans(2, **options).fit(noise())


def test_predictions_keep_the_metric_of_the_fit():
    model = KMeans(9, metric="chebyshev", random_state=0).fit(noise())
    assert_array_equal(model.set_params(metric="cosine").predict(noise()), model.labels_)


with_a_cosine = pytest.mark.parametrize(
    ("estimator", "form"),
    [
        (KMeans, np.asarray),
        (KMeans, sparse.csr_array),
        (MiniBatchKMeans, np.asarray),
        (MiniBatchKMeans, sparse.csr_array),
        (KMedoids, np.asarray),
    ],
)


@with_a_cosine
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("directions", "columns"), [(1, 3), (2, 3), (2, 500)])
def test_multiples_of_a_vector_are_one_row_to_the_cosine(
    estimator, form, dtype, directions, columns
):
    groups, lengths = np.arange(300) % directions, np.exp(5 * noise(300, 1))
    X = form((lengths * noise(directions, columns, 1)[groups]).astype(dtype))
    for init in ("k-means++", "random"):
        with pytest.warns(ConvergenceWarning, match=f"only {directions} distinct"):
            model = estimator(3, metric="cosine", init=init, random_state=0).fit(X)
        assert same_partition(model.labels_, groups)
        assert_array_equal(model.predict(X), model.labels_)
        assert_array_equal(model.transform(X).argmin(axis=1), model.labels_)


@with_a_cosine
def test_a_row_or_column_of_weight_0_adds_no_direction(estimator, form):
    X = np.c_[np.exp(noise(50, 1)) * noise(1, 3), noise(50, 1, 1)]
    X[0] = 1
    model = estimator(2, metric="cosine", feature_weights=[1, 2, 3, 0])
    with pytest.warns(ConvergenceWarning, match="only 1 distinct"):
        model.fit(form(X), sample_weight=np.arange(50))


@with_a_cosine
@pytest.mark.parametrize(("dtype", "angle"), [(np.float64, 1e-13), (np.float32, 1e-9)])
def test_a_tiny_angle_that_rounding_cannot_explain_parts_rows(estimator, form, dtype, angle):
    groups = np.arange(60) % 3
    X = form((np.exp(noise(60, 1)) * np.c_[np.ones(60), angle * groups]).astype(dtype))
    assert same_partition(estimator(3, metric="cosine", random_state=0).fit_predict(X), groups)
