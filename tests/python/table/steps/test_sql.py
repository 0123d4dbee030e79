"""to_sql, run in SQLite, DuckDB and PostgreSQL."""

import io

import numpy as np
import pandas as pd
import pytest

import centroidal as ct
from centroidal.cli import main
from centroidal.table import TableError
from databases import Database
from saved_models import CASES, FIXTURES
from support import blobs, customers, noise, shoppers

HOSTILE = "x\"'); DROP TABLE data; -- \\ %s ? $1\n年龄"


def with_gaps(frame, share):
    gaps = np.random.default_rng(0).random(frame.shape) < share
    gaps[0], gaps[:, frame.dtypes == np.bool_] = True, False
    return frame.mask(gaps).astype(frame.select_dtypes(bool).dtypes.to_dict())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "manhattan"},
        {"scale": "robust"},
        {"scale": None, "column_weights": {"spend": 0.001, "city": 0}},
        {"exclude": ["plan", "member"]},
        *({"method": name} for name in ("kmeans", "kmedians", "minibatch", "fuzzy", "kmedoids")),
    ],
    ids=str,
)
def test_labels_are_those_of_predict(database, options):
    model = ct.cluster_table(shoppers(400, 0), 7, **options)
    new = shoppers(300, 1)
    new.loc[1:9, "basket"] *= -1
    new.loc[10:19, "plan"], new.loc[20:29, "plan"] = "never seen", " SENIOR "
    new.loc[30:39, "age"] = -9999.0
    _, labels = database.assert_agrees(model, with_gaps(new, 0.2))
    assert set(labels) >= set(range(7))
    assert ("LN(" in model.to_sql("data")) == ("scale" not in options)


@pytest.mark.parametrize("kind", [int, str])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_ties_fall_the_same_way(database, kind, metric):
    answers = pd.DataFrame(np.random.default_rng(0).integers(3, size=(400, 19))).add_prefix("q")
    options = {"categorical": list(answers)} if kind is str else {}
    model = ct.cluster_table(answers[:24], 12, metric=metric, scale="minmax", **options)
    database.assert_agrees(model, answers.astype(kind))


def test_names_and_categories_stay_text(database):
    frame = customers(200)[0].rename(columns={"plan": HOSTILE, "age": "select", "city": "Cluster"})
    frame[HOSTILE] = frame[HOSTILE].map({"basic": HOSTILE, "family": "\\'", "senior": "ÉTÉ"})
    frame.loc[::6, HOSTILE] = frame.loc[::6, HOSTILE].str.lower()
    frame.loc[::2, ["select", "spend"]] = np.nan
    name, labels = database.assert_agrees(ct.cluster_table(frame, 3), frame, HOSTILE + ".t")
    assert (name, set(labels)) == ("cluster_2", {0, 1, 2})


def test_amounts_that_are_stored_as_text(database):
    frame = customers(200)[0].round(2)
    frame["spend"] = frame["spend"].map("€{:.2f}".format).str.replace("€-", "-")
    frame["age"] = frame["age"].astype(str)
    frame.loc[:20, "age"], frame.loc[21:40, "spend"], frame.loc[41:60, "age"] = "", "N/A", "-999"
    database.assert_agrees(ct.cluster_table(frame, 5), frame)


def test_thousands_and_infinities(database):
    frame = pd.DataFrame(noise(200, 2) * 900 + 3000, columns=["spend", "age"])
    frame["spend"] = frame["spend"].map("${:,.2f}".format)
    model = ct.cluster_table(frame, 5)
    frame.loc[:9, "age"], frame.loc[10:19, "age"] = np.inf, -np.inf
    assert len(set(database.assert_agrees(model, frame)[1][:20])) > 1


def test_codes_and_blanks_as_categories(database):
    steps = np.arange(90) % 3
    frame = pd.DataFrame({"shop": steps + 1, "tick": np.where(steps == 0, "x", None)})
    model = ct.cluster_table(frame, 3, categorical=["shop"])
    frame = frame.assign(shop=frame["shop"].where(np.arange(90) < 60))
    assert set(database.assert_agrees(model, frame)[1]) == {0, 1, 2}


def test_many_clusters_and_columns(database):
    frame = pd.DataFrame(noise(300, 3)).add_prefix("x")
    database.assert_agrees(ct.cluster_table(frame, 150), frame, "many")
    frame = pd.DataFrame(noise(12, 140)).add_prefix("x")
    database.assert_agrees(ct.cluster_table(frame, 2), frame, "wide")
    database.assert_agrees(ct.cluster_table(frame, 1, columns="x0"), frame, "one")


def test_a_model_of_the_first_release(database):
    database.assert_agrees(ct.load(FIXTURES / "table.ctm"), CASES["table"][1])


def test_the_command(database, tmp_path, capfd):
    frame = shoppers(100, 0)
    (model := ct.cluster_table(frame)).save(tmp_path / "model")
    database.store(frame, "shop")
    schema = "public" if database.dialect == "postgresql" else "main"
    options = f"--table shop --schema {schema} --column segment --dialect {database.dialect}"
    assert main(["sql", str(tmp_path / "model"), *options.split()]) == 0
    assert database.run(capfd.readouterr().out) == ([*frame, "segment"], model.labels_.tolist())


@pytest.mark.parametrize(
    "options", [{"method": "mahalanobis"}, {"metric": "cosine"}, {"metric": "chebyshev"}]
)
def test_a_method_that_cannot_be_exported_says_so(options):
    model = ct.cluster_table(pd.DataFrame(blobs()[0]), 4, **options)
    with pytest.raises(
        TableError, match=f"the {min(options.values())} distance cannot be exported"
    ):
        model.to_sql("data")


def test_vectors_and_unknown_dialects_are_refused():
    np.save(array := io.BytesIO(), noise(50, 16))
    model = ct.cluster_table(io.BytesIO(array.getvalue()), 2)
    with pytest.raises(TableError, match="vectors cannot be exported"):
        model.to_sql("data")
    with pytest.raises(TableError, match="'mysql' is unknown"):
        model.to_sql("data", "mysql")


def test_limits_on_sizes_add_their_prices(database):
    frame = pd.DataFrame(np.exp(noise(300, 2) / 3), columns=["a", "b"])
    result = ct.cluster_table(frame, 5, equal_sizes=True)
    assert database.assert_agrees(result, frame)[1] == result.labels_.tolist()
    frame.loc[::4, "a"], frame.loc[7] = np.nan, np.nan
    result = ct.cluster_table(frame, 5, equal_sizes=True)
    assert database.assert_agrees(result, frame, "partial")[1] == result.labels_.tolist()
    with pytest.raises(TableError, match="with weights or loads cannot be exported"):
        ct.cluster_table(frame.assign(kg=1), 5, load="kg", load_max=61).to_sql("data")


def test_the_database_may_name_a_column_otherwise(database, tmp_path, capfd):
    frame = pd.DataFrame(noise(60, 2), columns=["Total Spend", " b"])
    (model := ct.cluster_table(frame, 3)).save(tmp_path / "model")
    database.assert_agrees(model, frame)
    database.store(frame.set_axis(["total_spend", "b"], axis=1), "plain")
    options = f"--table plain --dialect {database.dialect} --columns total_spend b"
    assert main(["sql", str(tmp_path / "model"), *options.split()]) == 0
    assert database.run(capfd.readouterr().out)[1] == model.labels_.tolist()


def test_a_column_of_weight_0_need_not_be_there(database):
    frame = customers(90)[0]
    model = ct.cluster_table(frame, 3, column_weights={"age": 0})
    assert database.assert_agrees(model, frame.drop(columns="age"))[1] == model.labels_.tolist()


def test_a_collation_does_not_merge_categories(database):
    frame = pd.DataFrame({"grade": list("aAbB") * 15})
    if database.dialect == "postgresql":
        options = "provider = icu, locale = 'und-u-ks-level2', deterministic = false"
        database.connection.execute(f"CREATE COLLATION nocase ({options})")
    model = ct.cluster_table(frame, 4)
    database.store(frame, "data", {"grade": "TEXT COLLATE NOCASE"})
    assert database.run(model.to_sql("data", database.dialect))[1] == model.labels_.tolist()


@pytest.mark.parametrize("method", ["kmeans", "mixed"])
def test_values_of_any_magnitude_and_any_word(database, method):
    frame = pd.DataFrame({"a": [0.0] * 30 + [9.0] * 30, "b": np.exp(2 * noise(60)[:, 0])})
    model = ct.cluster_table(frame, 2, method=method, column_weights={"a": 5, "b": 1})
    frame[:6] = [[1e-200, 1], [9, 1e-320], [-1e-200, 1e270], [1e200, 1], [9, 1e300], [0, -1e200]]
    database.assert_agrees(model, frame)
    texts = frame.astype(str)
    texts.loc[10:16, "b"] = ["None", "unknown", "1e999", "1_0", "-", "1,2,3", "5 kg"]
    database.assert_agrees(model, texts, "texts")


def test_unscaled_values_whose_squares_underflow(database):
    frame = pd.DataFrame(blobs(60)[0] * 1e-200).add_prefix("x")
    assert len(set(database.assert_agrees(ct.cluster_table(frame, 4, scale=None), frame)[1])) == 4


def test_postgresql_does_not_compile_the_query(postgres):
    frame = pd.DataFrame(noise(100, 40)).add_prefix("x")
    database, query = (
        Database("postgresql", postgres),
        ct.cluster_table(frame, 20).to_sql("many", "postgresql"),
    )
    database.store(frame)
    postgres.execute(
        "CREATE TABLE many AS SELECT data.* FROM data, generate_series(1, 250); ANALYZE"
    )
    cost = postgres.execute(f"EXPLAIN (FORMAT JSON) {query}").fetchone()[0][0]["Plan"]["Total Cost"]
    # That holds for a million rows too.
    assert 40 * cost < float(postgres.execute("SHOW jit_above_cost").fetchone()[0])
    postgres.rollback()


@pytest.mark.parametrize(
    "style",
    [
        "{} µg",
        "{}℃",
        "{}ºC",
        "{:.0f},-",
        '="{}"',
        "\uffe5{}",
        "{}\uff05",
        "\u2013{}",
        "1\u2009{:0>5}",
        "{} Kč",
        "{} m",
        "{}㎏",
    ],
)
def test_amounts_as_people_type_them(database, style):
    frame = pd.DataFrame({"x": [style.format(10.5 + 7 * at) for at in range(60)]})
    assert set(database.assert_agrees(ct.cluster_table(frame, 3), frame)[1]) == {0, 1, 2}


def test_single_precision_and_inner_spaces(database):
    frame = pd.DataFrame({"dose": [0.1, 0.2, 0.3] * 20, "x": [-999.9, 1, 2, 3, 9] * 12})
    frame["town"] = ["New York", "San José"] * 30
    model = ct.cluster_table(frame, 8, categorical=["dose"], scale="standard")
    narrow = frame.astype({"dose": "f4", "x": "f4"}).replace(
        {"New York": "New     York", "San José": "san\xa0josé"}
    )
    assert [model.predict(narrow[at : at + 1])[0] for at in range(60)] == model.labels_.tolist()
    database.store(narrow, "data", {"dose": "REAL", "x": "REAL"})
    assert database.run(model.to_sql("data", database.dialect))[1] == model.labels_.tolist()
