"""Preparing rows with SQL."""

import io

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from centroidal.cli import main
from centroidal.table import TableError
from support import orders

JOIN = (
    "SELECT customer, date, 2 * amount AS revenue, age FROM data JOIN people USING (customer) "
    "WHERE channel <> 'app' AND date >= '2025-02-01'"
)


@pytest.fixture
def parts():
    frame = orders()
    return frame.drop(columns="age"), frame[["customer", "age"]].drop_duplicates()


@pytest.fixture
def expected():
    kept = orders().query("channel != 'app' and date >= '2025-02-01'")
    rows = kept.assign(revenue=2 * kept["amount"])[["customer", "date", "revenue", "age"]]
    return ct.cluster_table(rows, 3, per="customer").labels_


def test_a_join_with_a_file_is_kept_in_the_model(parts, expected, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    parts[0].assign(amount=parts[0]["amount"].map("${:,.2f}".format)).to_csv("in.csv", index=False)
    parts[1].to_parquet("people.parquet")
    tables = ["--tables", "people=people.parquet"]
    options = ["-k", "3", "--per", "customer", "--query", JOIN, *tables]
    assert main(["fit", "in.csv", *options, "--model", "m"]) == 0
    assert main(["predict", "m", "in.csv", *tables, "-o", "out.csv"]) == 0
    assert_array_equal(pd.read_csv("out.csv")["cluster"], expected)
    assert main(["predict", "m", "in.csv"]) == 1
    assert "pass it in --tables" in capsys.readouterr().err
    with pytest.raises(TableError, match="never overwritten"):
        ct.load("m").label("in.csv", tables={"people": "people.parquet"}).write("people.parquet")


def test_a_workbooks_sheets_are_joined_by_name(parts, expected):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        parts[0].to_excel(writer, sheet_name="Orders", index=False)
        parts[1].to_excel(writer, sheet_name="People", index=False)
    found = ct.cluster_table(io.BytesIO(book.getvalue()), 3, query=JOIN, per="customer")
    assert_array_equal(found.labels_, expected)
    assert_array_equal(found.predict(io.BytesIO(book.getvalue())), expected)


def test_rows_keep_their_order_and_groups_get_one():
    frame = orders()
    found = ct.cluster_table(frame, 2, query="SELECT invoice, amount FROM data WHERE age > 30")
    assert found.to_polars()["invoice"].to_list() == frame["invoice"][frame["age"] > 30].tolist()
    query = "SELECT customer, MAX(date) - MIN(date) AS span FROM data GROUP BY customer"
    dates = frame.groupby("customer")["date"]
    rows = ct.cluster_table(frame, 2, query=query).to_polars()
    assert_array_equal(rows["span"], (dates.max() - dates.min()).dt.days)
    rows = ct.cluster_table(frame, 2, query=f"{query} ORDER BY customer DESC").to_polars()
    assert rows["customer"].is_sorted(descending=True)


@pytest.mark.parametrize("call", ["read_csv('{}')", "READ_CSV /* */ ('{}')", "\"read_csv\"('{}')"])
def test_neither_a_fit_nor_a_loaded_model_opens_a_path(call, tmp_path):
    orders().to_csv(path := tmp_path / "other.csv", index=False)
    query = f"SELECT amount FROM {call.format(path)}"
    with pytest.raises(TableError, match="may not open files"):
        ct.cluster_table(orders(), 2, query=query)
    ct.cluster_table(orders(), 2, query="SELECT amount FROM data").save(saved := io.BytesIO())
    state = (model := ct.load(saved)).__getstate__()
    state["derivation"]["query"]["text"] = query
    model.__setstate__(state)
    with pytest.raises(TableError, match="may not open files"):
        model.predict(orders())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": "SELECT price FROM data"}, "price.*data has 'invoice'"),
        ({"query": "DELETE FROM data"}, "must be a SELECT"),
        ({"query": "SELECT * FROM shops"}, "reads the table 'shops'"),
        ({"query": "SELECT * FROM data WHERE age < 0"}, "gives no rows"),
        ({"tables": {"shops": "shops.csv"}}, "only a `query`"),
        ({"query": "SELECT 1", "tables": {"data": "a.csv"}}, "name of the main table"),
        ({"query": "SELECT 1", "tables": ["a.csv"]}, "must map names"),
    ],
)
def test_bad_queries_are_named(options, message):
    with pytest.raises(TableError, match=message):
        ct.cluster_table(orders(), 2, **options)


def test_codes_keep_their_letters_and_may_be_used_as_text():
    frame = orders().rename(columns={"customer": "who"}).assign(invoice=range(5000, 7000))
    frame["who"] = frame["who"].astype(str).replace({"1000": "guest", "1001": "A1001"})
    source = io.BytesIO(frame.to_csv(index=False).encode())
    query = "SELECT * FROM data WHERE invoice NOT LIKE 'C%'"
    found = ct.cluster_table(source, 3, query=query, per="who")
    assert set(found.to_polars()["who"]) == set(frame["who"])


def test_codes_are_never_ranked_as_text():
    frame = orders().assign(store_id=lambda own: own.index % 30)
    query = "SELECT * FROM data WHERE customer LIKE '1%' AND store_id > "
    assert len(ct.cluster_table(frame, 2, query=query + "2").labels_) == sum(frame["store_id"] > 2)
    with pytest.raises(TableError, match="the `query` fails"):
        ct.cluster_table(frame, 2, query=query + "'2'")
