"""Encodings, and the formats other than CSV and workbooks."""

import datetime
import io
import json
import pickle
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from centroidal.table import TableError
from support import case_file, customers

STEPS = np.arange(30)


def with_words(*words):
    return "x,word\n" + "".join(f"{at % 3 * 9 + at % 2},{words[at % len(words)]}\n" for at in STEPS)


def written(result):
    result.write(stream := io.BytesIO())
    return stream.getvalue().decode("utf-8-sig")


@pytest.mark.parametrize(
    "word", ["£5", "Tromsø", "µg", "5 °C", "café", "Müller", "5 €", "£5 µg °C ±1 Tromsø"]
)
def test_a_few_western_letters_are_right_or_a_question(word):
    content = with_words("plain", word).encode("cp1252")
    try:
        outcome = written(ct.cluster_table(io.BytesIO(content), 2))
    except TableError as error:
        outcome = str(error)
        assert "line 3 reads" in outcome
        assert "`encoding`" in outcome
    assert word in outcome
    assert word in written(ct.cluster_table(io.BytesIO(content), 2, encoding="cp1252"))


@pytest.mark.parametrize(
    ("encoding", "euro", "words"),
    [("gbk", b"\x80", ["北京市场", "上海价格"]), ("big5", b"\xa3\xe1", ["台北市場", "高雄價格"])],
)
def test_a_euro_sign_as_windows_saves_it(encoding, euro, words):
    content = with_words(*words, "@").encode(encoding).replace(b",@", b"," + euro)
    for options in ({}, {"encoding": encoding}):
        text = written(ct.cluster_table(io.BytesIO(content), 2, **options))
        assert all(f",{word}," in text for word in [*words, "€"])


@pytest.mark.parametrize(
    "encoding", ["cp850", "cp936", "latin_1", "mac_roman", "utf-32", "utf_8_sig"]
)
def test_any_name_that_python_has_for_an_encoding(encoding):
    content = io.BytesIO(with_words("été", "où").encode(encoding))
    assert ",où," in written(ct.cluster_table(content, 2, encoding=encoding))


def test_a_model_knows_the_encoding_of_a_file_that_is_ambiguous_alone():
    model = ct.cluster_table(io.BytesIO(with_words("男", "女").encode("gbk")), 2, encoding="gbk")
    assert model.label(io.BytesIO("x,word\n0,男\n".encode("gbk"))).notes == []


@pytest.mark.parametrize("dump", [json.dumps, lambda rows: "\n".join(map(json.dumps, rows))])
def test_json_with_nan(dump):
    frame = customers(60)[0].mask(np.eye(60, 4, dtype=bool))
    found = ct.cluster_table(io.StringIO(dump(frame.to_dict("records"))), 3)
    assert_array_equal(found._table.rows.matrix, ct.cluster_table(frame, 3)._table.rows.matrix)


@pytest.mark.parametrize("is_file", [True, False])
def test_arrow_types_that_polars_lacks(is_file, tmp_path):
    moment, large = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC), Decimal(f"{10**45}.25")
    table = pa.table(
        {
            "x": pa.array([Decimal(f"{at % 3}.125") for at in STEPS], pa.decimal256(60, 3)),
            "seen": pa.array([moment] * 30, pa.timestamp("us", "+05:30")),
            "visits": pa.array([[moment]] * 30, pa.list_(pa.timestamp("us", "-03:30"))),
            "odd": pa.array([moment] * 30, pa.timestamp("s", "-13:00")),
            "large": pa.array([large] * 30, pa.decimal256(76, 2)),
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    found = ct.cluster_table(tmp_path / "in.parquet" if is_file else table, 3)
    assert found._table.rows.matrix[:3].tolist() == [[0.125], [1.125], [2.125]]
    found.write(tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").row(0)[1:5] == (
        moment,
        [moment],
        moment,
        str(large),
    )


def survey(path):
    group = STEPS % 3
    frame = pd.DataFrame(
        {"party": group + 1.0, "trust": 1.0 + 3 * group + STEPS % 2, "age": 20.0 + 20 * group}
    )
    labels = {"party": {1: "Grün", 2: "Rot", 3: "Blau"}, "trust": {1: "none at all", 8: "full"}}
    if path.suffix == ".dta":
        frame = frame.astype(int).astype(object)
        frame.loc[4, "age"] = "a"
        pyreadstat.write_dta(
            frame, path, variable_value_labels=labels, missing_user_values={"age": ["a"]}
        )
    else:
        frame.loc[4, "age"] = 55
        options = {"missing_ranges": {"age": [55]}, "compress": path.suffix == ".zsav"}
        pyreadstat.write_sav(frame, path, variable_value_labels=labels, **options)
    return frame


@pytest.mark.parametrize("ending", ["sav", "zsav", "dta"])
def test_value_labels_and_declared_missing_values(ending, tmp_path):
    codes = survey(path := tmp_path / f"survey.{ending}").assign(
        age=lambda own: own["age"].mask(STEPS == 4)
    )
    found = ct.cluster_table(path, 3)
    assert (found.columns["numeric"], found.columns["categorical"]) == (["trust", "age"], ["party"])
    assert [line.rsplit(",", 1)[0] for line in written(found).splitlines()[4:6]] == [
        "Grün,2,20",
        "Rot,4,",
    ]
    for table in (path, io.BytesIO(path.read_bytes()), io.StringIO(written(found)), codes):
        labelled = found.label(table)
        assert labelled.notes == []
        assert_array_equal(labelled.labels, found.labels_)
    # In these rows every value of the scale has a label.
    ends = codes[:1].astype(float)
    pyreadstat.write_sav(
        ends, tmp_path / "one.sav", variable_value_labels={"trust": {1: "none at all"}}
    )
    assert found.label(tmp_path / "one.sav").notes == []
    with pytest.raises(TableError, match="cannot be read as a file of S"):
        ct.cluster_table(io.BytesIO(path.read_bytes()[:200]))


def test_the_sample_of_spss():
    found = ct.cluster_table(case_file("survey.sav"))
    assert (len(found.labels_), found.columns["numeric"]) == (30, ["a", "b"])


def test_a_format_that_is_not_read_is_named(tmp_path):
    frame = customers(9)[0]
    frame.to_feather(tmp_path / "feather")
    pyreadstat.write_xport(frame[["age"]], tmp_path / "sas")
    (tmp_path / "pickle").write_bytes(pickle.dumps(frame))
    with pytest.raises(TableError, match="JSON, but no list of records"):
        ct.cluster_table(io.StringIO(frame.to_json()))
    for path, name in [
        (case_file("two_columns.arff"), "ARFF"),
        (tmp_path / "feather", "Feather"),
        (tmp_path / "sas", "SAS"),
        (tmp_path / "pickle", "a pickle"),
    ]:
        with pytest.raises(TableError, match=f"is .*{name}.*export its table"):
            ct.cluster_table(path)


def test_a_workbook_gets_every_digit(tmp_path):
    values = [0.30000000000000004, 1.2345678901234567e-30, 7.0]
    ct.cluster_table({"x": values}, 2).write(tmp_path / "out.xlsx")
    assert [row[0] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.values][
        1:
    ] == values


@pytest.mark.parametrize(
    ("encoding", "words"), [("gbk", ["男", "女"]), ("cp850", ["München", "Köln"])]
)
def test_a_guess_without_evidence_is_a_question(encoding, words):
    with pytest.raises(TableError, match=r"line 2 reads .*`encoding`"):
        ct.cluster_table(io.BytesIO(with_words(*words).encode(encoding)), 2)


def test_a_new_file_that_is_not_in_the_fitted_encoding():
    model = ct.cluster_table(
        io.BytesIO(with_words("München", "Köln").encode("cp1252")), 2, columns="x"
    )
    polish = with_words("Łódź", "Świętokrzyskie", "Gdańsk", "Białystok").encode("cp1250")
    assert "looks more like windows-1250" in model.label(io.BytesIO(polish)).notes[0]
    japanese = with_words("東京", "大阪", "名古屋", "さいたま市").encode("cp932")
    assert ",名古屋," in written(model.label(io.BytesIO(japanese)))


def test_labels_for_most_values_numbers_behind_labels_and_months(tmp_path):
    frame = pd.DataFrame({"party": STEPS % 3 + 1 + 3 * (STEPS == 0), "agree": STEPS % 2 + 1})
    frame["month"] = pd.date_range("2020-11", periods=30, freq="MS")
    labels = {"party": {1: "Lab", 2: "Con", 3: "Lib"}, "agree": {1: "no", 2: "yes"}}
    frame.to_stata(
        path := tmp_path / "in.dta",
        convert_dates={"month": "tm"},
        value_labels=labels,
        write_index=False,
    )
    found = ct.cluster_table(path, 2)
    assert written(found).splitlines()[1].startswith("4,no,2020-11-01,")
    assert (found.columns["categorical"], list(found.columns["ignored"])) == (
        ["party", "agree"],
        ["month"],
    )
    found = ct.cluster_table(path, 2, columns=["party"], method="kmeans", weight="agree")
    assert found.columns["numeric"] == ["party"]
    assert_array_equal(found.predict(path), found.labels_)


def test_one_json_line_with_a_nested_field():
    model = ct.cluster_table({"x": [1, 2, 8, 9]}, 2)
    assert model.predict(io.StringIO('{"items": [{"0": 1}], "x": 9}')) == model.labels_[-1]
