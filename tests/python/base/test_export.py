"""`to_sklearn` keeps the labels wherever the centres lie, in scikit-learn and in ONNX."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.cluster import KMeans

import centroidal as ct
from support import noise, onnx_labels

CITY = np.float32([40.7, -74.0] + 0.03 * noise(5000, 2))
INPUTS = {
    "a place at (0, 0)": (np.vstack([CITY, np.float32([0, 0])]), {}),
    "99999": (np.vstack([CITY, np.float32([99999, -74])]), {"scale": "robust"}),
    "two cities": (np.vstack([CITY, CITY + np.float32([-6.7, -44.2])]), {}),
    "near directions": (np.float32(1000 + noise(5000, 3)), {"metric": "cosine"}),
    "centred directions": (CITY + np.float32(900), {"metric": "cosine", "scale": "standard"}),
    "huge": (np.float32(1e25 * noise(5000, 2)), {}),
    "tiny": (np.float32(1e-25 * noise(5000, 2)), {}),
}


def assert_differ_only_in_ties(labels, model, X):
    distances = model.transform(np.float64(X))
    own, least = distances[np.arange(len(X)), labels], distances.min(axis=1)
    assert np.mean(labels != model.predict(X)) < 1e-3
    assert (own <= 1.01 * least).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", INPUTS)
def test_the_labels_are_those_of_predict(name, dtype):
    X, options = INPUTS[name]
    model = ct.KMeans(20, random_state=0, **options).fit(X.astype(dtype))
    exported = model.to_sklearn()
    assert_differ_only_in_ties(exported.predict(X.astype(dtype)), model, X)
    assert_differ_only_in_ties(onnx_labels(exported, X), model, X)


@pytest.mark.parametrize(
    "kind", [ct.MiniBatchKMeans, ct.BisectingKMeans, ct.KMedoids, ct.FuzzyKMeans]
)
def test_so_they_are_for_other_methods(kind):
    X = INPUTS["a place at (0, 0)"][0][-1500:]
    model = kind(20, random_state=0).fit(X)
    assert_differ_only_in_ties(model.to_sklearn().predict(X), model, X)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize("has_skl2onnx", [True, False])
def test_the_cast_takes_lists_and_checks_names(has_skl2onnx, monkeypatch):
    if not has_skl2onnx:
        monkeypatch.setitem(sys.modules, "skl2onnx.sklapi", None)
    X = INPUTS["two cities"][0]
    model = ct.KMeans(20, random_state=0).fit(frame := pd.DataFrame(X, columns=["a", "b"]))
    assert_array_equal(model.to_sklearn().predict(frame), model.labels_)
    same = pickle.loads(pickle.dumps(model.to_sklearn())).set_output(transform="pandas")
    assert list(same.transform(frame)) == list(same.get_feature_names_out())
    with pytest.raises(ValueError, match="feature names"):
        model.to_sklearn().predict(frame[["b", "a"]])
    assert_array_equal(model.fit(X).to_sklearn().predict(X.tolist()), model.labels_)


def test_ordinary_rows_need_no_pipeline():
    assert type(ct.KMeans(50, random_state=0).fit(noise(2000)).to_sklearn()) is KMeans
    assert type(ct.KMeans(1).fit(noise()).to_sklearn()) is KMeans


def test_centres_that_float64_cannot_tell_apart_are_refused():
    with pytest.raises(ValueError, match="own predict"):
        ct.KMeans.from_centers([[0], [1], [1e12], [1e12 + 1]]).to_sklearn()
