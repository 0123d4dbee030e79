"""cluster_table: its choice of columns, its clusters, and the table that it writes."""

import csv
import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score

import centroidal as ct
from centroidal.table import TableError
from support import blobs, customers, same_partition

TYPED = [
    ["code", "x", "=note", "cluster"],
    ["007", "1.50", "=1+1", "1"],
    ["008", " 2", "@SUM(A1)", "1"],
    ["009", "-3e0", "-2+3", "0"],
    ["010", "", 'two\r\nlines, "quoted"', "0"],
    ["011", "90", "http://a.example", "0"],
    ["012", "91", "-", "0"],
]


@pytest.fixture
def typed(tmp_path):
    with open(path := tmp_path / "typed.csv", "w", newline="") as file:
        csv.writer(file).writerows(TYPED)
    return path


def test_columns_that_say_nothing_are_left_out_and_named():
    frame, groups = customers(300)
    rng = np.random.default_rng(0)
    useless = {
        "CustomerID": (rng.permutation(9000)[:300], "identifier"),
        "line": (np.arange(300), "identifier"),
        "zip": (rng.integers(10_000, 10_090, 300), "identifier"),
        "town": ([f"t{at % 90}" for at in range(300)], "too many categories"),
        "email": ([f"u{at}@example.org" for at in range(300)], "identifier"),
        "remark": ([f"the parcel came {at % 40} days late" for at in range(300)], "free text"),
        "seen": (pd.date_range("2020", periods=300), "dates"),
        "order_date": (rng.integers(45_000, 45_200, 300), "dates"),
        "same": ("x", "constant"),
        "nothing": (np.nan, "empty"),
    }
    frame = frame.assign(paid=rng.permutation(9000)[:300] + 9000 * groups)
    found = ct.cluster_table(frame.assign(**{name: pair[0] for name, pair in useless.items()}))
    assert (found.columns["numeric"], found.columns["categorical"]) == (
        ["age", "spend", "paid"],
        ["plan", "city"],
    )
    for name, (_, reason) in useless.items():
        assert found.columns["ignored"][name].startswith(reason), name
    assert adjusted_rand_score(groups, found.labels_) > 0.95


def test_clusters_are_numbered_by_size_and_described_in_the_units_of_the_table():
    frame = customers(900)[0].query("age > 27")
    found = ct.cluster_table(frame)
    assert found.sizes == sorted(found.sizes, reverse=True) == np.bincount(found.labels_).tolist()
    for cluster, _, traits in found.profiles:
        own, by_column = frame[found.labels_ == cluster], {trait.column: trait for trait in traits}
        assert by_column["spend"].value == pytest.approx(own["spend"].mean())
        assert by_column["plan"].value == pytest.approx(
            (own["plan"] == by_column["plan"].category).mean()
        )
        assert traits[-1].column == "city"
    assert_array_equal(ct.cluster_table(pl.from_pandas(frame)).labels_, found.labels_)


@pytest.mark.parametrize(
    "method",
    ["auto", "kmeans", "kmedians", "minibatch", "fuzzy", "mahalanobis", "kmedoids", "mixed"],
)
def test_every_method_keeps_rows_with_gaps_and_can_be_saved(method, tmp_path):
    X, groups = blobs(200)
    frame = pd.DataFrame(X * [1, 1e4, 1e-3], columns=list("abc"))
    frame.iloc[5, :2] = frame.iloc[9] = np.nan
    found = ct.cluster_table(frame, 4, method=method)
    assert np.flatnonzero(found.labels_ < 0).tolist() == [9]
    assert same_partition(np.delete(found.labels_, 9), np.delete(groups, 9))
    found.save(tmp_path / "model")
    assert_array_equal(ct.load(tmp_path / "model").predict(frame[list("cab")]), found.labels_)


@pytest.mark.parametrize(
    "method", ["kmeans", "minibatch", "fuzzy", "mahalanobis", "kmedoids", "mixed"]
)
@pytest.mark.parametrize("seed", range(3))
def test_the_estimator_and_the_sweep_are_numbered_as_the_table_is(method, seed):
    X, groups = blobs(400)
    frame = pd.DataFrame(X[np.arange(400) < 100 * (groups + 1)])
    frame = frame.assign(kind=(frame[0] > 45).astype(str)) if method == "mixed" else frame
    found = ct.cluster_table(frame, k_range=[4], method=method, random_state=seed)
    model, rows = found.estimator, found._described.found.seen.matrix
    assert (found.sizes, found.sweep.model) == ([100, 75, 50, 25], model)
    assert_array_equal(model.labels_, found.labels_)
    assert_array_equal(model.predict(rows), found.labels_)
    assert -model.score(rows) == pytest.approx(model.inertia_)
    if method == "fuzzy":
        assert_array_equal(model.membership_.argmax(axis=1), found.labels_)
    if method == "kmedoids":
        assert found.labels_[model.medoid_indices_].tolist() == [0, 1, 2, 3]
    for name in {"weights_", "counts_"} & set(vars(model)):
        assert (np.diff(getattr(model, name)) < 0).all()


def test_predict_copes_with_new_categories_spellings_and_a_single_row():
    frame = customers(300)[0]
    model = ct.cluster_table(frame, 3)
    assert_array_equal(
        model.predict(frame.assign(plan=" " + frame["plan"].str.upper())), model.labels_
    )
    table = model.label(io.BytesIO(b"AGE;spend;plan;city;more\n65;500,5;senior;Rome;x\n"))
    assert table.labels.tolist() == [model.labels_[2]]
    assert table.notes == ["New in column 'city', and taken as missing: 'Rome'."]
    with pytest.raises(TableError, match="lacks 1 column that the model needs: 'age'"):
        model.predict(frame.drop(columns="age"))
    with pytest.raises(TableError, match=r"'age' .* holds words"):
        model.predict(frame.assign(age="old"))


def test_percent_signs_match_a_spreadsheets_fractions():
    shares = np.array([10, 12, 11, 60, 62, 61.5])
    model = ct.cluster_table({"share": [f"{share}%" for share in shares]}, 2)
    for same in (shares, shares / 100):
        assert_array_equal(model.predict({"share": same}), model.labels_)


def test_the_output_is_the_table_as_typed_with_formulas_disarmed(typed, tmp_path):
    ct.cluster_table(typed, 2).write(tmp_path / "out.csv")
    with open(tmp_path / "out.csv", newline="") as file:
        written = list(csv.reader(file))
    assert [row.pop() for row in written] == ["cluster_2", "0", "0", "0", "", "1", "1"]
    guarded = {"=note", "=1+1", "@SUM(A1)", "-2+3"}
    assert written == [["'" * (cell in guarded) + cell for cell in row] for row in TYPED]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(typed, tmp_path):
    ct.cluster_table(typed, 2).write(tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows())
    assert [cell.value for cell in rows[1]] == ["007", 1.5, "=1+1", 1, 0]
    assert rows[1][1].number_format == "0.00"
    assert not any(cell.data_type == "f" or cell.hyperlink for row in rows for cell in row)

    book, first = openpyxl.Workbook(), ["12", datetime.datetime(2020, 1, 2, 3, 4), True, 0.1 + 0.7]
    for row in (list("abcd"), first, [*first[:3], 5.5], [*first[:3], 6]):
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    ct.cluster_table(tmp_path / "in.xlsx", 2).write(tmp_path / "out.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1] == (*first, 1)


def test_parquet_keeps_its_types(tmp_path):
    frame = pl.DataFrame(
        {"x": [1.5, 2, 9], "tags": [[1], [], [2]], "day": [datetime.date(2020, 1, 1)] * 3}
    )
    frame.write_parquet(tmp_path / "in.parquet")
    found = ct.cluster_table(tmp_path / "in.parquet", 2)
    for name in ("out.parquet", "out.csv", "out.xlsx"):
        found.write(tmp_path / name)
    assert pl.read_parquet(tmp_path / "out.parquet").equals(
        frame.with_columns(cluster=pl.Series([0, 0, 1]))
    )
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "1.5,[1],2020-01-01,0"


def test_digits_that_a_frame_holds_as_text_stay_text(tmp_path):
    ct.cluster_table({"x": [1.5, 2, 9], "zip": ["12345", "54321", "12345"]}, 2).write(
        tmp_path / "out.parquet"
    )
    assert pl.read_parquet(tmp_path / "out.parquet")["zip"].dtype == pl.String


def test_the_input_is_never_overwritten_and_a_failure_leaves_no_trace(typed, tmp_path):
    found, content = ct.cluster_table(typed, 2), typed.read_bytes()
    (tmp_path / "link.csv").hardlink_to(typed)
    for write in (found.write, found.save, found.write_report):
        with pytest.raises(TableError, match="is the input"):
            write(tmp_path / "link.csv")
    assert typed.read_bytes() == content
    (tmp_path / "out.csv").write_text("old")
    typed.write_bytes(content * 2)
    with pytest.raises(TableError, match="has changed"):
        found.write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("seed", range(5))
def test_one_gap_hardly_changes_the_clusters_of_numbers(seed):
    frame = pd.DataFrame(np.random.default_rng(seed).lognormal(size=(60, 3)))
    whole = ct.cluster_table(frame, 3)
    frame.iloc[np.argmin(np.abs(frame[0] - 1)), 0] = np.nan
    found = ct.cluster_table(frame, 3)
    assert found.estimator.inertia_ <= 1.05 * whole.estimator.inertia_


def test_names_and_values_together_make_an_identifier():
    rng = np.random.default_rng(0)
    amounts = np.sort(rng.choice(9000, 200, replace=False))
    numbers = rng.choice(90_000, 200, replace=False) + 10_000
    kept = dict.fromkeys(
        ["Amount paid", "Price index", "Minutes on phone", "Lines of code"], amounts
    )
    kept |= {
        "Market cap": 2 * 10**9 + amounts * 10**6,
        "Votes No": rng.integers(900, size=200) ** 2,
    }
    dropped = dict.fromkeys(
        ["CUSTOMERID", "用户ID", "客户号", "Kundennummer", "SKU", "Account"], numbers
    )
    dropped["InvoiceNo"] = numbers[np.arange(200) // 3]
    found = ct.cluster_table(kept | dropped | {"Store Code": 101 + np.arange(200) % 4}, 2).columns
    assert (found["numeric"], found["categorical"]) == (list(kept), ["Store Code"])
    assert found["ignored"] == dict.fromkeys(dropped, "identifier")


def test_categories_that_look_like_gaps():
    frame = pd.DataFrame(
        {
            "sign": ["+", "-"] * 12,
            "tick": ["x", "", ""] * 8,
            "region": ["NA", "EMEA", "Asia", "?"] * 6,
        }
    )
    model = ct.cluster_table(frame, 3)
    labels = [column.labels for column in model._fitted.reader.columns]
    assert labels == [["+", "-"], ["x", "(blank)"], ["NA", "EMEA", "Asia"]]
    assert model.label(frame.replace({"EMEA": "Other"})[:2]).notes == [
        "New in column 'region', and taken as missing: 'Other'."
    ]


def test_a_frame_keeps_its_types_and_its_named_index(tmp_path):
    columns = {
        "n": pd.array([1, None, 9], "Int64"),
        "x": [1.5, 2, 9],
        "day": pd.date_range("2020", periods=3),
    }
    frame = pd.DataFrame(columns, pd.Index([5, 5, 7], name="shop"))
    found = ct.cluster_table(frame, 2)
    found.write(tmp_path / "out.parquet")
    written = pl.read_parquet(tmp_path / "out.parquet")
    assert found.columns["numeric"] == ["n", "x"]
    assert written.row(0) == (5, 1, 1.5, datetime.datetime(2020, 1, 1), 0)
