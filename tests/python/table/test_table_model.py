"""Using a table model later: single rows, details, and the comparison with the fitted rows."""

import functools
import io
import pickle

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import centroidal as ct
from centroidal._persist import archive
from centroidal.cli import main
from centroidal.table import TableError, TableModel
from saved_models import CASES, FIXTURES
from support import customers, noise, shoppers

read_excel = functools.partial(pd.read_excel, engine="openpyxl")


def reopened(result):
    result.save(saved := io.BytesIO())
    return ct.load(saved)


@pytest.fixture(scope="module")
def model():
    return reopened(ct.cluster_table(shoppers(900), 5))


def test_a_saved_model_keeps_its_findings():
    result = ct.cluster_table(shoppers(300))
    for model in (reopened(result), pickle.loads(pickle.dumps(reopened(result)))):
        assert (model.rules, model.stability, model.profiles) == (
            result.rules,
            result.stability,
            result.profiles,
        )
        assert_array_equal(model.predict(shoppers(300)), result.labels_)
        assert pickle.loads(pickle.dumps(model)).to_sql("t") == result.to_sql("t")


def test_a_model_of_the_first_release_can_be_saved_again_and_compares_shares():
    old, table = ct.load(FIXTURES / "table.ctm"), CASES["table"][1]
    again = reopened(old)
    assert (repr(again), again.rules, again.stability) == (repr(old), None, None)
    assert_array_equal(again.predict(table.to_dict("records")), old.label(table).labels)
    assert again.label(table).drift.alarms == []
    assert "now has 100%" in again.label(table.iloc[[5] * 99]).drift.alarms[0]


@pytest.mark.parametrize("options", [{}, {"method": "kmeans"}, {"method": "mahalanobis"}], ids=str)
def test_plain_rows_get_the_labels_of_the_full_reader_without_it(options, monkeypatch):
    model, frame = ct.cluster_table(shoppers(600), 6, **options), shoppers(200, 1)
    frame.loc[:9, "plan"], frame.loc[10:19, "plan"], frame.loc[20:29, "plan"] = (
        " BASIC",
        "new",
        "n/a",
    )
    frame = frame.mask(noise(200, 6) > 0.8).reindex(range(201))
    expected, rows = model.label(frame).labels, frame.to_dict("records")
    assert expected[-1] == -1
    assert_array_equal(model.label(rows).labels, expected)
    monkeypatch.delattr(TableModel, "label")
    assert_array_equal(model.predict(rows), expected)
    for at, row in enumerate(rows):
        row = {name: None if pd.isna(value) else value for name, value in row.items()}
        columns = {name: [value] for name, value in row.items()}
        for table in ([row], row, columns, frame[at : at + 1], pl.DataFrame(columns)):
            assert model.predict(table).tolist() == [expected[at]]


def test_other_rows_go_to_the_full_reader(model):
    row = {"age": 64.0, "spend": 480, "plan": "senior", "city": "Oslo", "basket": 7, "member": True}
    for change, same in [({"spend": "480.0"}, {}), ({"age": -9999}, {"age": None})]:
        assert model.predict([row | change]) == model.predict([row | same])
    assert model.predict([{name.upper(): value for name, value in row.items()}]) == model.predict(
        [row]
    )
    with pytest.raises(TableError, match="lacks 1 column that the model needs: 'age'"):
        model.predict([{name: value for name, value in row.items() if name != "age"}])
    with pytest.raises(TableError, match="list of rows is empty"):
        model.predict([])


def test_a_list_of_dicts_can_be_clustered():
    frame = shoppers(90)
    assert_array_equal(
        ct.cluster_table(frame.to_dict("records")).labels_, ct.cluster_table(frame).labels_
    )


@pytest.mark.parametrize("rows", [1, 5, 40, 900, 50_000])
def test_rows_like_the_fitted_ones_raise_no_alarm(model, rows):
    for seed in range(1, 6 if rows < 1000 else 2):
        assert model.label(shoppers(rows, seed)).drift.alarms == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda frame: frame.assign(spend=frame["spend"] * 100), "'spend' has shifted"),
        (lambda frame: frame[:1].assign(spend=20_000), "'spend' has left its range"),
        (lambda frame: frame.assign(age=frame["age"] + 200 * (frame.index < 45)), "left its range"),
        (lambda frame: frame.assign(basket=frame["basket"] / 2), "'basket' has shifted"),
        (lambda frame: frame.assign(age=frame["age"][:600]), "'age' is missing in 33%"),
        (lambda frame: frame.replace("Oslo", "Bergen"), "missing or new"),
        (lambda frame: frame.replace("Oslo", "Lima"), "'city' has shifted"),
        (lambda frame: frame.query("age > 35"), "Cluster 0 had 33%"),
    ],
)
def test_a_change_is_named(model, change, words):
    table = model.label(change(shoppers(900, 1)))
    assert any(words in alarm for alarm in table.drift.alarms), table.drift.alarms
    assert_allclose(
        table.drift.shares_now, np.bincount(table.labels, minlength=5) / len(table.labels)
    )


def test_predict_warns_on_standard_error_and_in_its_report(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model.save("model")
    for factor in (1, 100):
        shoppers(500, 1).eval(f"spend = spend * {factor}").to_csv("new.csv", index=False)
        assert main(["predict", "model", "new.csv", "-o", "out.csv", "--report", "page.html"]) == 0
        errors, page = capsys.readouterr().err, (tmp_path / "page.html").read_text("utf-8")
        if factor == 1:
            assert (errors, "are like the fitted ones" in page) == ("", True)
    assert f"Cluster 0: {model.sizes[0] / 900:.0%}, now " in errors
    assert "Warning: Column 'spend' has shifted" in errors
    assert "has left its range" in page


@pytest.mark.parametrize("method", ["auto", "fuzzy"])
@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_details(method, ending, tmp_path):
    frame = customers(200)[0].rename(columns={"age": "@distance", "city": "Distance"})
    frame.loc[3, "spend"], frame.loc[9, "spend"], frame.iloc[5] = 1e6, np.nan, np.nan
    frame.assign(id=range(200)).to_excel(tmp_path / "in.xlsx", index=False, engine="openpyxl")
    result = ct.cluster_table(tmp_path / "in.xlsx", 3, method=method)
    read = {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": read_excel}[ending]
    result.write(tmp_path / f"fit.{ending}", details=True)
    reopened(result).label(tmp_path / "in.xlsx").write(tmp_path / f"new.{ending}", details=True)
    written = read(tmp_path / f"fit.{ending}")
    pd.testing.assert_frame_equal(written, read(tmp_path / f"new.{ending}"))
    assert list(written)[5:9] == ["cluster", "distance_2", "second_cluster", "unusual"]
    assert written.iloc[5, 5:].isna().all()
    assert np.flatnonzero(written["unusual"] == 1).tolist() == [3]
    distances = result.estimator.transform(result._described.found.seen.matrix[10:])
    assert_allclose(written["distance_2"][10:], distances.min(axis=1))
    assert_array_equal(written["second_cluster"][10:], distances.argsort(axis=1)[:, 1])
    if method == "fuzzy":
        memberships = written.drop(5)[[f"membership_{at}" for at in range(3)]].to_numpy()
        assert_allclose(memberships.sum(axis=1), 1)
        assert_array_equal(memberships.argmax(axis=1), written["cluster"].drop(5))
    if ending == "xlsx":
        page = openpyxl.load_workbook(tmp_path / "fit.xlsx")["Profiles"]
        assert not any(cell.data_type == "f" for row in page.iter_rows() for cell in row)
        profiles = read_excel(tmp_path / "fit.xlsx", "Profiles").set_index(["cluster", "column"])
        own = profiles.loc[0, "@distance"]
        assert own["median"] == pytest.approx(frame["@distance"][result.labels_ == 0].median())
        assert own["rule"] == result.rules[0].text


def test_blank_rows_raise_an_alarm_only_if_they_are_new():
    full = pd.DataFrame(noise(600, 2), columns=["a", "b"]).assign(id=range(600))
    blank = full.copy()
    blank.loc[:399, ["a", "b"]] = np.nan
    assert "is missing in 67%" in ct.cluster_table(full, 3).label(blank).drift.alarms[0]
    assert ct.cluster_table(blank, 3).label(blank).drift.alarms == []


def test_a_column_of_weight_0_need_not_be_there():
    frame = shoppers(200)
    model, fewer = (
        ct.cluster_table(frame, 3, column_weights={"member": 0}),
        frame.drop(columns="member"),
    )
    assert_array_equal(model.predict(fewer.to_dict("records")), model.labels_)
    assert_array_equal((table := model.label(fewer)).labels, model.labels_)
    assert (table.drift.alarms, table.notes) == ([], [])


def test_a_place_without_a_latitude_is_named():
    frame = pd.DataFrame(noise(40, 2), columns=["lat", "lon"])
    frame.loc[6, "lat"] = None
    result = ct.cluster_table(frame, 2)
    for notes in (result.notes, result.label(frame).notes):
        assert "No cluster for 1 row without a usable value: row 7." in notes


def test_only_used_columns_and_those_named_are_shown_or_saved(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = (
        customers(90)[0]
        .round()
        .assign(
            email=[f"sécret{at}@example.org" for at in range(90)],
            diagnosis=["sécret flu", "sécret gout"] * 45,
            country=[f"Land {at}" for at in range(90)],
        )
    )
    frame.loc[7, "spend"] = 1e6
    frame.replace("北京", "Zürich").to_csv("in.csv", index=False, encoding="cp1252")
    command = "fit in.csv --exclude diagnosis --report page.html --model model --show country"
    assert main(command.split()) == 0
    page = (tmp_path / "page.html").read_text("utf-8")
    shown = page + capsys.readouterr().out + str(archive.read("model", 2**31))
    assert ("cret" in shown, page.count("<td>Land "), "<td>Land 7</td>" in page) == (
        False,
        10,
        True,
    )
    with pytest.raises(TableError, match="`show` names 'nope'"):
        ct.cluster_table(frame, show=["nope"])
