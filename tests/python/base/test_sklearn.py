"""scikit-learn's protocol."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
import sklearn
import sklearn.cluster
import sklearn.exceptions
from numpy.testing import assert_array_equal
from sklearn.base import clone, is_clusterer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from sklearn.utils.metadata_routing import UNCHANGED

from centroidal import KMeans
from support import ESTIMATORS, assert_same_fit, blobs, noise, same_partition

SHUFFLES = (
    "it shuffles the weighted rows, which changes a random start; scikit-learn's KMeans fails too"
)
CANNOT_APPLY = {
    "check_sample_weight_equivalence_on_dense_data": SHUFFLES,
    "check_sample_weight_equivalence_on_sparse_data": SHUFFLES,
}
MODELS = [make(2) for make in ESTIMATORS.values()]


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.filterwarnings("ignore::centroidal.ConvergenceWarning")
@pytest.mark.parametrize("model", [*MODELS, KMeans(2, scale="standard", refine=False)], ids=repr)
def test_estimator_checks(model):
    results = estimator_checks.check_estimator(model, expected_failed_checks=CANNOT_APPLY)
    not_passed = {result["check_name"] for result in results if result["status"] != "passed"}
    # The array API check skips itself unless SciPy was started in that mode.
    assert not_passed <= {*CANNOT_APPLY, "check_array_api_input"}
    assert len(results) > 45


@pytest.mark.parametrize(
    "check",
    [
        # check_estimator runs the first four only for subclasses of ClusterMixin.
        estimator_checks.check_clustering,
        partial(estimator_checks.check_clustering, readonly_memmap=True),
        estimator_checks.check_clusterer_compute_labels_predict,
        estimator_checks.check_non_transformer_estimators_n_iter,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_global_set_output_transform_polars,
    ],
)
@pytest.mark.filterwarnings("ignore::centroidal.ConvergenceWarning")
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_clustering_and_output_checks(check, model):
    check(type(model).__name__, clone(model))


def test_clone_and_pickle():
    frame = pd.DataFrame(noise(), columns=list("abcd"))
    model = KMeans(3, scale="robust", feature_weights=[1, 2, 3, 4], random_state=0)
    model.set_output(transform="pandas").fit(frame)
    for copy in (clone(model).fit(frame), pickle.loads(pickle.dumps(model))):
        assert_same_fit(copy, model)
        pd.testing.assert_frame_equal(copy.transform(frame), model.transform(frame))
    assert is_clusterer(model)


def test_pipeline_and_grid_search():
    X, groups = blobs()
    last = make_pipeline(StandardScaler(), KMeans(4, random_state=0))
    assert same_partition(last.fit_predict(X), groups)
    assert "KMeans" in sklearn.utils.estimator_html_repr(last)
    middle = make_pipeline(KMeans(random_state=0), StandardScaler(), LogisticRegression())
    search = GridSearchCV(middle, {"kmeans__n_clusters": [1, 4]}, cv=2).fit(X, groups)
    assert search.best_params_ == {"kmeans__n_clusters": 4}
    alone = GridSearchCV(KMeans(random_state=0), {"n_clusters": [2, 4]}, cv=2).fit(X)
    assert alone.best_params_ == {"n_clusters": 4}


def test_metadata_routing():
    X, weights = noise(), np.arange(500.0)
    with sklearn.config_context(enable_metadata_routing=True):
        model = KMeans(3, random_state=0).set_fit_request(sample_weight=True)
        routed = clone(make_pipeline(model)).fit(X, sample_weight=weights)[0]
    assert_same_fit(routed, KMeans(3, random_state=0).fit(X, sample_weight=weights))


def test_errors_and_warnings_are_also_scikit_learns():
    with pytest.raises(sklearn.exceptions.NotFittedError) as raised:
        KMeans().predict(noise())
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), sklearn.exceptions.NotFittedError)
    with pytest.warns(sklearn.exceptions.ConvergenceWarning):
        KMeans(2).fit(np.ones((5, 1)))


@pytest.mark.parametrize(
    "make", [int, np.random.default_rng, np.random.RandomState, np.random.seed]
)
def test_random_state(make):
    first, again, other = (
        KMeans(20, refine=False, random_state=make(seed)).fit(noise()) for seed in (1, 1, 2)
    )
    assert_same_fit(first, again)
    assert first.inertia_ != other.inertia_


def test_predict_follows_edited_centres():
    model = KMeans(3, random_state=0).fit(noise())
    model.cluster_centers_ = model.cluster_centers_[::-1]
    assert_array_equal(model.predict(noise()), 2 - model.labels_)


def test_repr_shows_what_differs_from_the_defaults():
    assert repr(KMeans(3, scale="robust")) == "KMeans(n_clusters=3, scale='robust')"
    assert len(repr(KMeans(500, init=noise()))) < 400


def test_weights_are_routed_as_for_scikit_learns_own():
    def outcome(kind, requests):
        try:
            model = kind(1) if requests is None else kind(1).set_fit_request(**requests)
            steps = make_pipeline(clone(model)).fit([[0], [3]], sample_weight=[1, 2])
        except (TypeError, ValueError) as error:
            return type(error)
        return steps[-1].cluster_centers_.round(9).tolist()

    choices = [True, False, None, "other", UNCHANGED]
    with sklearn.config_context(enable_metadata_routing=True):
        for requests in [None, {}, {"load": True}, *({"sample_weight": own} for own in choices)]:
            assert outcome(KMeans, requests) == outcome(sklearn.cluster.KMeans, requests)
        passing_on = type("Sub", (KMeans,), {"fit": lambda *a, **k: KMeans.fit(*a, **k)})
        assert outcome(passing_on, {"sample_weight": True}) == [[2]]

        class Weighted(KMeans):
            def fit(self, X, y=None, *, sample_weight):
                return super().fit(X, y, sample_weight)

        assert outcome(Weighted, {"sample_weight": True}) == [[2]]
        routing = ESTIMATORS["balanced"]().set_score_request(load=True).get_metadata_routing()
        assert routing.consumes("score", ["load"])
        routing = ESTIMATORS["mixed"]().set_fit_request(class_labels=True).get_metadata_routing()
        assert routing.consumes("fit", ["class_labels"])
