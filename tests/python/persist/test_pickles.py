"""Pickles of the first release open whole, and new ones name nothing private."""

import copy
import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal

import centroidal as ct
from saved_models import CASES, FIXTURES, ROWS, distance

EXPECTED = json.loads((FIXTURES / "expected.json").read_text())


def opened(name):
    return pickle.loads((FIXTURES / f"{name}.pickle").read_bytes())


def public(model):
    return {name: repr(value) for name, value in vars(model).items() if not name.startswith("_")}


@pytest.mark.parametrize("name", [name for name in CASES if name != "table"])
def test_an_estimator(name):
    model, X = opened(name), CASES[name][1]
    assert model.predict(X).tolist() == model.labels_.tolist() == EXPECTED[name]["labels"]
    assert model.score(X) == pytest.approx(EXPECTED[name]["score"], rel=1e-12)
    saved = ct.load(FIXTURES / f"{name}.ctm", metric=distance if "callable" in name else None)
    assert type(model) is type(saved)
    assert_equal(public(model), public(saved))
    assert_array_equal(model.transform(X), saved.transform(X))
    assert len(set(model.fit(X).labels_)) == 3


def test_a_table_model():
    model = opened("table")
    assert model.predict(CASES["table"][1]).tolist() == EXPECTED["table"]["labels"]
    assert repr(model) == EXPECTED["table"]["description"]


def test_a_dask_model():
    model = opened("dask")
    assert type(model) is ct.dask.KMeans
    assert model.predict(ROWS).tolist() == EXPECTED["dask"]["labels"]


def test_a_sweep():
    sweep = opened("sweep")
    assert repr(sweep) == EXPECTED["sweep"]["description"]
    assert_array_equal(sweep.model.predict(ROWS), sweep.model.labels_)


def test_an_unfitted_estimator():
    model = opened("unfitted")
    assert repr(model) == "KMeans(n_clusters=5, init='k-means++', metric='cosine')"
    assert list(model.fit_transform(ROWS).columns) == [f"kmeans{at}" for at in range(5)]


class Subclass(ct.KMeans):
    def __init__(self, n_clusters=2, note=""):
        super().__init__(n_clusters)
        self.note = note


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
@pytest.mark.parametrize("name", [*CASES, "dask", "sweep", "unfitted"])
def test_a_new_pickle_names_no_private_module(name, protocol):
    model = opened(name)
    content = pickle.dumps(model, protocol)
    assert not re.search(rb"centroidal[.\w]*\._", content)
    for same in (pickle.loads(content), copy.deepcopy(model)):
        assert (type(same), repr(same)) == (type(model), repr(model))
        assert vars(same).keys() == vars(model).keys()
        if name in CASES:
            assert same.predict(CASES[name][1]).tolist() == EXPECTED[name]["labels"]


def test_a_subclass_keeps_its_type_and_attributes():
    model = Subclass(3, "mine").fit(ROWS)
    model._private = 5
    same = pickle.loads(pickle.dumps(model))
    assert (type(same), same.get_params(), same._private) == (Subclass, model.get_params(), 5)
    assert_array_equal(same.predict(ROWS), model.labels_)


def test_a_newer_pickle_is_refused(monkeypatch):
    monkeypatch.setattr("centroidal._base.persistent.VERSION", 2)
    with pytest.raises(ct.ModelFileError, match="upgrade centroidal"):
        pickle.loads(pickle.dumps(ct.KMeans()))


@pytest.mark.parametrize("name", [name for name in CASES if name != "table"])
def test_a_model_whose_labels_were_deleted(name):
    model = opened(name)
    del model.labels_
    same = pickle.loads(pickle.dumps(model))
    assert not hasattr(same, "labels_")
    assert same.predict(CASES[name][1]).tolist() == EXPECTED[name]["labels"]


def test_a_table_model_keeps_added_attributes():
    model = opened("table")
    model.owner = "sales"
    assert pickle.loads(pickle.dumps(model)).owner == "sales"


@pytest.mark.parametrize("suffix", ["ctm", "pickle"])
def test_a_table_model_of_the_first_release_takes_far_nines_as_numbers(suffix):
    model = opened("table") if suffix == "pickle" else ct.load(FIXTURES / "table.ctm")
    table = pd.DataFrame(CASES["table"][1]).copy()
    table[model.columns["numeric"][0]] = np.where(np.arange(len(table)) % 3, 1.0, -9999.0)
    assert_array_equal(model.predict(table), model.predict(table, missing=[]))
    assert (model.predict(table) != model.predict(table, missing=[-9999])).any()
