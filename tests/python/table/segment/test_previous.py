"""Names, and refits that keep them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from centroidal.cli import main
from centroidal.table import TableError
from support import customers, orders

NAMES = ["=1+1", "2024", "<b>O'Neil \\ 北京"]


def named(frame, **options):
    return ct.cluster_table(frame, 3, **options).rename(dict(enumerate(NAMES)))


def month(seed, sizes):
    frame, groups = customers(900, seed)
    frame.insert(0, "id", [f"C{at}" for at in range(900)])
    is_kept = np.arange(900) // 3 < np.array(sizes)[groups]
    return frame[is_kept], groups[is_kept]


def test_names_stay_text_in_every_output(tmp_path):
    customers(90)[0].to_csv(source := tmp_path / "in.csv", index=False)
    result = named(source)
    expected = np.array(NAMES)[result.labels_].tolist()
    for ending in ("csv", "xlsx", "parquet"):
        result.write(tmp_path / f"out.{ending}")
    assert pd.read_parquet(tmp_path / "out.parquet")["cluster_name"].tolist() == expected
    assert set(pd.read_csv(tmp_path / "out.csv")["cluster_name"]) == {"'=1+1", *NAMES[1:]}
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [(own.value, own.data_type) for own in book.active["F"][1:]] == [
        (own, "s") for own in expected
    ]
    assert (book["Clusters"]["D1"].value, book["Clusters"]["D1"].data_type) == ("=1+1 (0)", "s")
    result.write_report(page := io.BytesIO())
    assert b"<b>" not in page.getvalue()
    assert b"&lt;b&gt;O&#39;Neil" in page.getvalue()
    assert [own["name"] for own in result.to_dict()["clusters"]] == NAMES


def test_names_in_sql(database):
    result = named(frame := customers(90)[0])
    database.store(frame)
    columns, found = database.run(result.to_sql("data", database.dialect))
    assert columns[-2:] == ["cluster", "cluster_name"]
    assert found == np.array(NAMES)[result.labels_].tolist()


def test_the_command_names_a_saved_model(tmp_path, capsys):
    ct.cluster_table(customers(90)[0], 3).save(path := str(tmp_path / "m"))
    assert main(["name", path, "0=Regulars", "2=a=b"]) == main(["name", path, "Regulars=Core"]) == 0
    assert "Core (0): 30 rows" in capsys.readouterr().out
    assert main(["name", path, "1=Core"]) == 1
    assert ct.load(path).names == ["Core", None, "a=b"]
    assert main(["name", path, "2="]) == 0
    assert set(ct.load(path).label(customers(9)[0]).to_polars()["cluster_name"]) == {
        "Core",
        "Cluster 1",
        "Cluster 2",
    }


@pytest.mark.parametrize("names", [{3: "a"}, {-1: "a"}, {0: 5}, {0: "a\nb"}, {0: "a" * 101}, ["a"]])
def test_bad_names_change_nothing(names):
    result = named(customers(90)[0])
    with pytest.raises(TableError):
        result.rename(names)
    assert result.names == NAMES


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"method": own}
            for own in ("auto", "kmedians", "minibatch", "fuzzy", "mahalanobis", "kmedoids")
        ),
        {"size_min": 50},
        {"scale": "robust", "column_weights": {"age": 2}},
    ],
    ids=str,
)
def test_numbers_names_and_options_are_kept_when_the_sizes_change(options):
    (old, old_groups), (new, groups) = month(0, [300, 200, 100]), month(1, [100, 200, 300])
    named(old, **options).save(saved := io.BytesIO())
    model = ct.load(saved)
    assert np.mean(model.predict(old) == old_groups) > 0.97
    found = ct.cluster_table(new.assign(extra=np.arange(600) % 7), previous=model)
    assert (found.names, np.mean(found.labels_ == groups) > 0.95) == (NAMES, True)
    assert_array_equal(found.predict(new), found.labels_)
    assert (type(found.estimator), found.estimator.scale) == (
        type(model.estimator),
        model.estimator.scale,
    )
    assert found.columns["numeric"] == ["age", "spend"]
    assert found.moves.trace() > 570


def test_one_cloud_is_cut_as_before():
    rng = np.random.default_rng(0)
    old, new = (pd.DataFrame(rng.normal(size=(3000, 3))) for _ in range(2))
    model = ct.cluster_table(old, 5)
    found = ct.cluster_table(new, previous=model, random_state=1)
    assert_array_equal(found.moves, pd.crosstab(model.predict(new), found.labels_))
    assert found.to_dict()["moves"]["changed"] < 900


def test_who_moved_since_the_last_output(tmp_path):
    old = month(0, [300] * 3)[0]
    (model := named(old)).write(output := tmp_path / "old.xlsx")
    new = old.drop([3, 6]).copy()
    new.loc[0, ["age", "spend"]], new.loc[2, "id"] = old.loc[1, ["age", "spend"]], "fresh"
    found = ct.cluster_table(new[::-1], previous=model, previous_output=output)
    moves, (first, second, third) = found.to_dict()["moves_since_output"], model.labels_[:3]
    assert (moves["changed"], moves["counts"][first][second], moves["new"][third]) == (1, 1, 1)
    assert (moves["gone"][first], sum(moves["gone"])) == (2, 3)
    assert found.to_polars()["previous_cluster"][-3:].to_list() == [None, second, first]
    found.write_report(page := io.BytesIO())
    assert b"<td>C0</td>" in page.getvalue()
    with pytest.raises(TableError, match="never overwritten"):
        found.write(output)


def test_per_is_taken_over():
    model = named(frame := orders(), per="customer")
    later = frame.assign(date=frame["date"] + pd.Timedelta(days=30))
    later.loc[0, "age"] = 99
    found = ct.cluster_table(later, previous=model, previous_output=model.to_polars())
    assert_array_equal(found.labels_, model.labels_)
    assert found.to_dict()["moves_since_output"]["changed"] == 0


def test_bad_refits_are_named():
    model = named(frame := month(0, [50] * 3)[0])
    output = model.to_polars().to_pandas()
    for options, message in [
        ({"n_clusters": 4}, "3 clusters are kept"),
        ({"previous": ct.KMeans(2)}, "is a KMeans"),
        ({"previous": None, "previous_output": output}, "need the `previous` model"),
        ({"previous_output": frame}, "has no column 'cluster'"),
        ({"previous_output": output.assign(cluster=7)}, "has only 0 to 2"),
        ({"previous_output": output.drop(columns="id")}, "share no column"),
        ({"previous_output": output, "identifier": "city"}, "repeats in column 'city'"),
    ]:
        with pytest.raises(TableError, match=message):
            ct.cluster_table(frame, **{"previous": model} | options)


def test_rows_are_matched_by_no_counter_and_through_the_guard_of_a_csv(tmp_path):
    old = month(0, [100] * 3)[0].assign(id=lambda own: "@" + own["id"])
    old.insert(0, "row_id", range(300))
    (model := named(old, columns=["age", "spend"])).write(output := tmp_path / "old.csv")
    new = old.sample(frac=1, random_state=0).assign(row_id=range(300))
    found = ct.cluster_table(new, previous=model, previous_output=output)
    assert found.to_dict()["moves_since_output"]["counts"] == np.diag(model.sizes).tolist()
    assert "matched by 'id'" in " ".join(repr(found).split())


def test_the_output_keeps_the_numbers_after_a_change_of_units():
    model = named(old := month(0, [300, 200, 100])[0])
    new = old.assign(spend=100 * old["spend"], age=12 * old["age"])
    found = ct.cluster_table(new, previous=model, previous_output=model.to_polars())
    assert_array_equal(found.labels_, model.labels_)
    assert found.notes[0].startswith("Unlike the previous model's rows")


def test_options_that_are_passed_replace_the_previous_ones():
    frame = month(0, [100] * 3)[0].assign(n=np.arange(300) % 7 + 1)
    model = named(frame, scale="minmax", equal_sizes=True, column_weights={"age": 2})
    found = ct.cluster_table(frame, previous=model, scale="auto", size_max=200, weight="n")
    assert (found.estimator.scale, found.columns["numeric"]) == ("standard", ["age", "spend"])
    found = ct.cluster_table(frame.drop(columns="age"), previous=model, columns=["spend"])
    assert found.columns["numeric"] == ["spend"]
