"""What was saved or pickled in format 2 opens whole, and gives the labels that it gave then."""

import io
import json
import pickle

import pytest
from numpy.testing import assert_array_equal, assert_equal

import centroidal as ct
from centroidal._persist import archive
from saved_models import ESTIMATORS_2, FIXTURES_2, ROWS, TABLES_2, distance, facts_of_table
from support import unchecked_file

EXPECTED = json.loads((FIXTURES_2 / "expected.json").read_text())


def unpickled(name):
    return pickle.loads((FIXTURES_2 / f"{name}.pickle").read_bytes())


def by_every_route(name):
    """The model from its file and from its pickle, and each after being saved again."""
    options = {"metric": distance} if "callable" in name else {}
    for model in (ct.load(FIXTURES_2 / f"{name}.ctm", **options), unpickled(name)):
        model.save(stream := io.BytesIO())
        yield from (model, ct.load(stream, **options), pickle.loads(pickle.dumps(model)))


def public(model):
    return {name: repr(value) for name, value in vars(model).items() if not name.startswith("_")}


@pytest.mark.parametrize("name", ESTIMATORS_2)
def test_an_estimator(name):
    (fit, X), expected = ESTIMATORS_2[name], EXPECTED[name]
    for model in by_every_route(name):
        assert model.labels_.tolist() == expected["labels"]
        assert model.predict(X).tolist() == expected["predicted"]
        assert model.score(X) == pytest.approx(expected["score"], rel=1e-12)
        assert_equal(public(model), public(unpickled(name)))
    assert public(model).keys() == public(fit(X)).keys()


@pytest.mark.parametrize("name", TABLES_2)
def test_a_table_model(name):
    for model in by_every_route(name):
        assert facts_of_table(model, TABLES_2[name][1]) == EXPECTED[name]


def test_a_dask_model():
    assert type(model := unpickled("dask")) is ct.dask.KMeans
    assert model.predict(ROWS).tolist() == EXPECTED["dask"]["predicted"]


def test_a_sweep():
    sweep = unpickled("sweep")
    assert sweep.silhouette.tolist() == EXPECTED["sweep"]["silhouette"]
    assert_array_equal(sweep.model.predict(ROWS), sweep.model.labels_)


def test_an_unfitted_estimator():
    assert repr(model := unpickled("unfitted")) == "BalancedKMeans(n_clusters=5, size_max=9)"
    assert model.fit_transform(ROWS).columns[0] == "balancedkmeans0"


@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        ({"is_grouped": True}, "1.250", 1250),
        ({"is_grouped": False}, "1,250", 1.25),
        # Format 2 read this as 1.25.
        ({"is_grouped": False, "unit": "$"}, "$1,250", 1250),
    ],
)
def test_a_mark_with_two_readings(column, cell, value):
    document = archive.read(FIXTURES_2 / "table-columns.ctm", 2**31)
    document["columns"][2] |= column
    row = {"age": None, "visits": None, "unrelated": None}
    model = ct.load(unchecked_file(document))
    assert model.predict([row | {"spend": cell}]) == model.predict([row | {"spend": value}])
    assert len(set(model.predict([row | {"spend": own} for own in (1.25, 1250)]))) == 2
