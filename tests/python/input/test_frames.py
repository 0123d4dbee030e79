"""One frame gives one result, in any library and through any interface."""

import datetime
import io
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from support import ESTIMATORS, assert_same_fit, customers, noise

HOLDERS = {
    "Arrow": pa.Table.from_pandas,
    "Arrow in chunks": lambda frame: pa.Table.from_batches(pa.table(frame).to_batches(7)),
    "a record batch": pa.RecordBatch.from_pandas,
    "polars": pl.from_pandas,
    "pandas over Arrow": lambda frame: pa.Table.from_pandas(frame).to_pandas(
        types_mapper=pd.ArrowDtype
    ),
    "nullable pandas": pd.DataFrame.convert_dtypes,
}


def filtered():
    frame = customers(200)[0].assign(
        plan=lambda own: own["plan"].astype("category"),
        member=lambda own: own["age"] > 40,
        price=lambda own: [Decimal(f"{value:.2f}") for value in own["spend"]],
    )
    frame.loc[3, "age"] = frame.loc[5, "city"] = frame.loc[8, "plan"] = None
    return frame[frame["spend"] > 180]


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_one_frame_gives_one_result(hold):
    frame = filtered()
    coded = frame.assign(store=pd.Categorical(frame.index % 3))
    for own in (frame, coded)[: 1 if hold is pl.from_pandas else 2]:
        expected, found = (ct.MixedKMeans(3, random_state=0).fit(X) for X in (own, hold(own)))
        assert_same_fit(found, expected)
        assert_array_equal(expected.predict(hold(own)), expected.labels_)
        expected, found = (ct.cluster_table(X, 3) for X in (own, hold(own)))
        assert_array_equal(found._table.rows.matrix, expected._table.rows.matrix)
    numbers = frame[["spend", "member", "price"]]
    assert_same_fit(*(ct.KMeans(3, random_state=0).fit(X) for X in (hold(numbers), numbers)))


@pytest.mark.parametrize("name", [None, "weight"])
def test_a_stored_index_is_not_clustered_on(name):
    frame = filtered().assign(store=lambda own: pd.Categorical(own.index % 3))
    frame = frame.set_axis(frame.index * 1.5).rename_axis(name)
    found = ct.cluster_table(io.BytesIO(frame.to_parquet()), 3)
    assert_array_equal(found._table.rows.matrix, ct.cluster_table(frame, 3)._table.rows.matrix)
    assert found.columns["categorical"] == ["plan", "city", "member", "store"]
    assert list(found.columns["ignored"].values()) == ["the index"]
    if name is None:
        stored = pl.read_parquet(frame[["spend"]].to_parquet())
        assert (stored.width, ct.KMeans(2).fit(stored).n_features_in_) == (2, 1)


def test_numbers_as_text_are_numbers_or_an_error():
    X = noise(60, 2).round(2)
    expected = ct.MixedKMeans(3, random_state=0).fit(X)
    texts = X.astype(str).astype(object)
    for same in (texts, pd.DataFrame(texts), pl.DataFrame(texts.tolist(), orient="row")):
        assert_same_fit(ct.MixedKMeans(3, random_state=0).fit(same), expected)
    for style in ("{}", "{},5", "${}", "{}%", "{}.5 kg"):
        frame = pd.DataFrame({"x": X[:, 0], "age": [style.format(20 + at) for at in range(60)]})
        with pytest.raises(ValueError, match=r"numbers as text.*'age'"):
            ct.MixedKMeans(3).fit(frame)
    codes = pd.DataFrame({"few": list("123") * 20, "padded": [f"{at % 30:03}" for at in range(60)]})
    assert list(ct.MixedKMeans(3).fit(codes).categories_) == ["few", "padded"]


ODD = {
    "duration": pd.to_timedelta(range(12), "D"),
    "timestamp": pd.date_range("2020", periods=12, unit="s"),
    "zoned": pd.date_range("2020", periods=12, tz="Europe/Oslo"),
    "time": [datetime.time(at) for at in range(12)],
    "period": pd.period_range("2020", periods=12, freq="M"),
    "list": [list(range(500 + at)) for at in range(12)],
    "array": [np.ones(at + 1) for at in range(12)],
    "dict": [{"a": at} for at in range(12)],
}


@pytest.mark.parametrize("hold", [pd.DataFrame, pa.Table.from_pandas, pl.from_pandas])
@pytest.mark.parametrize("kind", ODD)
def test_a_column_that_is_neither_numbers_nor_text_is_named(kind, hold, tmp_path):
    if (kind, hold) == ("period", pl.from_pandas):
        pytest.skip("polars has no periods")
    frame = hold(pd.DataFrame({"x": noise(12)[:, 0], "odd": ODD[kind]}))
    found = ct.cluster_table(frame, 2)
    assert list(found.columns["ignored"]) == ["odd"]
    for ending in ("csv", "xlsx", "parquet"):
        found.write(tmp_path / f"out.{ending}")
        assert_array_equal(found.predict(tmp_path / f"out.{ending}"), found.labels_)
    for estimator in (ct.KMeans, ct.MixedKMeans):
        with pytest.raises((TypeError, ValueError), match="'odd'") as caught:
            estimator(2).fit(frame)
        assert len(str(caught.value)) < 260


def test_sparse_columns_and_intervals():
    dense = pd.DataFrame({"x": noise(40)[:, 0], "rare": np.arange(40) % 4 // 3 * 2.5})
    sparse = dense.astype({"rare": pd.SparseDtype(float, 0)})
    for fit in (
        ct.KMeans(2, random_state=0).fit_predict,
        ct.MixedKMeans(2, random_state=0).fit_predict,
    ):
        assert_array_equal(fit(sparse), fit(dense))
    banded = dense.assign(band=pd.cut(dense["x"], 3))
    for table in (sparse.assign(band=banded["band"]), pa.table(banded)):
        found = ct.cluster_table(table, 2).columns
        assert (found["numeric"], found["categorical"]) == (["x", "rare"], ["band"])


@pytest.mark.parametrize("make", ESTIMATORS.values(), ids=ESTIMATORS)
def test_a_column_named_nan_is_matched(make):
    frame = pd.get_dummies(pd.Series([1.0, 2.0, np.nan, 3.0] * 9), dummy_na=True) + noise(36) / 9
    model = make(3, random_state=0).fit(frame)
    model.save(saved := io.BytesIO())
    for same in (model, ct.load(saved), pickle.loads(pickle.dumps(model))):
        assert_array_equal(same.predict(frame.iloc[:, ::-1]), model.labels_)


def test_a_row_without_values_gets_no_cluster_and_changes_nothing():
    whole = customers(90)[0]
    frame = whole.reindex([0, -1, *range(1, 90), -2])
    is_blank = frame.index < 0
    model, expected = (ct.MixedKMeans(3, random_state=0).fit(X) for X in (frame, whole))
    assert_array_equal(model.labels_, np.insert(expected.labels_, [1, 90], -1))
    assert_array_equal(model.predict(frame), model.labels_)
    assert model.predict(frame[is_blank].assign(plan="new")).tolist() == [-1, -1]
    values = ct.silhouette_samples(frame, model.labels_, metric=model)
    assert_array_equal(
        values[~is_blank], ct.silhouette_samples(whole, expected.labels_, metric=model)
    )
    sweeps = (ct.choose_k(X, range(1, 5), estimator=model) for X in (frame, whole))
    assert_array_equal(*(sweep.silhouette for sweep in sweeps))


def dictionary(codes, levels):
    return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8()), levels)


PLANS = ["b", "a", None, "c", "a", "c"]


@pytest.mark.parametrize(
    "column",
    [
        pa.table(pl.DataFrame({"plan": PLANS}, {"plan": pl.Categorical}))[0],
        pa.table(pl.DataFrame({"plan": PLANS}, {"plan": pl.Enum(["c", "b", "a"])}))[0],
        pa.table(pl.DataFrame({"plan": PLANS}))[0],
        pa.chunked_array(
            [dictionary([1, 0, None], ["a", "b"]), dictionary([0, 2, 0], list("cza"))]
        ),
        pa.chunked_array(
            [dictionary([1, 0, 2], ["a", "b", None]), dictionary([0, 1, 0], ["c", "a"])]
        ),
    ],
)
def test_any_arrow_dictionary_gives_the_result_of_pandas(column):
    table = pa.table({"plan": column, "age": np.arange(6.0)})
    frame = pd.DataFrame({"plan": PLANS, "age": np.arange(6.0)})
    model, expected = (ct.MixedKMeans(2, random_state=0).fit(X) for X in (table, frame))
    assert_same_fit(model, expected)
    assert_array_equal(expected.transform(table), expected.transform(frame))
