"""Columns of vectors and .npy files, in `cluster_table` and the command."""

import io
import json
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from centroidal._persist import archive
from centroidal.cli import main
from centroidal.table import TableError
from support import unchecked_file

RNG = np.random.default_rng(0)
# The groups differ in size, so these are also the clusters' numbers.
GROUPS = RNG.permutation(np.repeat([0, 1, 2], [60, 40, 20]))
X = (4 * RNG.normal(size=(3, 24))[GROUPS] + RNG.normal(size=(120, 24))).astype(np.float32)
FRAME = pl.DataFrame(
    {"title": [f"text {at}" for at in range(120)], "price": RNG.random(120), "v": X}
)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("in.npy", X)
    FRAME.write_parquet("in.parquet")


def notes(result):
    return " ".join(result.notes)


def with_rows(changes):
    rows = [changes.get(at, row) for at, row in enumerate(X.tolist())]
    return FRAME.with_columns(v=pl.Series(rows))


def tensors_in_parquet():
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(X.reshape(-1, 4, 6))
    pq.write_table(pa.table({"v": tensors}), stream := io.BytesIO(), row_group_size=50)
    return io.BytesIO(stream.getvalue())


SOURCES = {
    "npy": lambda: "in.npy",
    "npy stream": lambda: io.BytesIO(Path("in.npy").read_bytes()),
    "parquet": lambda: "in.parquet",
    "tensors": tensors_in_parquet,
    "json": lambda: io.StringIO(FRAME.write_ndjson()),
    "polars": lambda: FRAME,
    "arrow": FRAME.to_arrow,
    "pandas arrays": FRAME.to_pandas,
    "pandas lists": lambda: pd.DataFrame({"v": X.tolist()}),
    "pandas arrow": lambda: FRAME.to_pandas(use_pyarrow_extension_array=True),
}


@pytest.mark.parametrize("source", SOURCES)
def test_vectors_are_clustered_as_they_are(source):
    result = ct.cluster_table(SOURCES[source]())
    assert_array_equal(result.labels_, GROUPS)
    assert result.estimator.scale_ is None
    assert "24 numbers were clustered as they are" in notes(result)
    assert_array_equal(result.predict("in.npy"), GROUPS)
    for ending in ("csv", "xlsx", "parquet"):
        result.write(f"out.{ending}")
    assert_array_equal(result.predict("out.parquet"), GROUPS)


@pytest.mark.parametrize("dtype", ["f2", "f4", "i1"])
def test_the_fit_gets_the_memory_map_itself(dtype, monkeypatch):
    np.save("in.npy", X.astype(dtype))
    seen, prepare = [], ct.KMeans._prepare
    monkeypatch.setattr(
        ct.KMeans, "_prepare", lambda model, *data: seen.append(data[0]) or prepare(model, *data)
    )
    assert_array_equal(ct.cluster_table("in.npy", 3).labels_, GROUPS)
    assert (type(seen[0]), seen[0].dtype) == (np.memmap, dtype)
    assert all(len(resample) < len(X) for resample in seen[1:])


def test_no_step_copies_a_mapped_file():
    np.save("in.npy", large := np.tile(X, (1000, 8)))
    tracemalloc.start()
    try:
        ct.cluster_table("in.npy", 3, metric="cosine").write("out.csv")
        assert tracemalloc.get_traced_memory()[1] < large.nbytes / 5
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("array", [np.asfortranarray(X), X.astype(">f8"), X > 0])
def test_any_layout_of_numbers(array):
    np.save("in.npy", array)
    assert_array_equal(ct.cluster_table("in.npy", 3).labels_, GROUPS)


def test_an_array_of_few_columns_is_a_table():
    np.save("few.npy", few := X[:, :4] * [1, 10, 100, 1000])
    np.savetxt("few.csv", few, delimiter=",")
    result = ct.cluster_table("few.npy", 3)
    assert "read as a table" in notes(result)
    assert_array_equal(result.labels_, ct.cluster_table("few.csv", 3).labels_)
    # A model decides how an array is read.
    assert_array_equal(
        ct.cluster_table({"v": few}, 3).predict("few.npy"), ct.cluster_table({"v": few}, 3).labels_
    )
    np.savetxt("wide.csv", X, delimiter=",")
    assert_array_equal(ct.cluster_table("wide.csv", 3).predict("in.npy"), GROUPS)


def test_a_scale_is_applied_if_asked_and_suggested_if_units_differ():
    np.save("in.npy", X * np.r_[1e4, np.ones(23)])
    assert "pass the `scale` standard" in notes(ct.cluster_table("in.npy", 3))
    result = ct.cluster_table("in.npy", 3, scale="standard")
    assert_array_equal(result.labels_, GROUPS)
    assert "scaled, as asked" in notes(result)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[1, None]]), "never unpickled"),
        (np.array([["a"]]), "type <U1"),
        (np.ones((4, 3, 2)), r"shape \(4, 3, 2\)"),
        (np.ones((0, 30)), r"shape \(0, 30\)"),
        (np.full((4, 30), np.nan), "no usable vector"),
    ],
)
def test_an_array_that_cannot_be_used(array, message):
    np.save("in.npy", array)
    for source in ("npy", "npy stream"):
        with pytest.raises(TableError, match=message):
            ct.cluster_table(SOURCES[source](), 2)


def test_damaged_files_and_archives():
    content = Path("in.npy").read_bytes()
    for damaged in (content[:7], content[:40], content[:-9], content.replace(b"}", b"(", 1)):
        Path("in.npy").write_bytes(damaged)
        with pytest.raises(TableError, match="damaged"):
            ct.cluster_table("in.npy", 2)
    np.savez("in.npz", X)
    with pytest.raises(TableError, match="npz archive"):
        ct.cluster_table("in.npz", 2)


def test_choosing_among_columns():
    assert ct.cluster_table(FRAME, 3).columns["vectors"] == "v"
    for options in ({"columns": ["price"]}, {"exclude": ["v"]}):
        result = ct.cluster_table(FRAME, 3, **options)
        assert result.columns["numeric"] == ["price"]
        assert_array_equal(result.predict(FRAME), result.labels_)
    two = FRAME.with_columns(w="v")
    for options in ({"columns": ["w"]}, {"exclude": ["v"]}):
        assert ct.cluster_table(two, 3, **options).columns["vectors"] == "w"
    for options, message in (
        ({}, "vectors in 'v', 'w'; name one of them as `columns`"),
        ({"columns": ["v", "price"]}, "together with other columns"),
        ({"columns": ["v"], "method": "mixed"}, "takes no vectors"),
    ):
        with pytest.raises(TableError, match=message):
            ct.cluster_table(two, 3, **options)


def test_tags_are_no_vectors():
    tagged = FRAME.with_columns(tags=pl.Series([[1, 2], [3, 4], [5]] * 40))
    assert ct.cluster_table(tagged, 3).columns["vectors"] == "v"


CONVERSIONS = [
    lambda frame: frame,
    pl.DataFrame.to_arrow,
    pl.DataFrame.to_pandas,
    lambda frame: pd.DataFrame(frame.to_dict(as_series=False)),
]


@pytest.mark.parametrize("convert", CONVERSIONS)
def test_rows_without_a_usable_vector_are_named(convert):
    table = convert(with_rows({0: None, 4: [], 6: [1.0] * 23 + [None], 9: [0.0] * 24}))
    result = ct.cluster_table(table, 3, metric="cosine")
    expected = np.where(np.isin(np.arange(120), [0, 4, 6, 9]), -1, GROUPS)
    assert_array_equal(result.labels_, expected)
    assert_array_equal(result.predict(table), expected)
    for part in ("without a vector: rows 1, 5.", "in the vector: row 7.", "direction: row 10."):
        assert part in notes(result)
    assert result.predict(with_rows({0: None})[:1]) == [-1]
    result.write_report("report.html")
    result.write("out.parquet")
    assert pl.read_parquet("out.parquet")["cluster"].null_count() == 4


@pytest.mark.parametrize("convert", CONVERSIONS)
def test_a_ragged_row_is_an_error(convert):
    with pytest.raises(TableError, match="2 numbers in row 8, where the usual length is 24"):
        ct.cluster_table(convert(with_rows({2: None, 7: [1.0, 2.0]})), 3)


@pytest.mark.parametrize("method", ["kmedians", "minibatch", "fuzzy", "mahalanobis", "kmedoids"])
def test_other_methods(method):
    result = ct.cluster_table("in.parquet", 3, method=method)
    result.write_report("report.html")
    result.save("model.ctm")
    assert_array_equal(ct.load("model.ctm").predict("in.npy"), result.labels_)


def test_outputs():
    result = ct.cluster_table("in.parquet", 3)
    for ending in ("parquet", "csv", "xlsx", "npy"):
        result.write(f"out.{ending}")
    assert pl.read_parquet("out.parquet").drop("cluster").equals(FRAME)
    assert pl.read_csv("out.csv").columns == ["title", "price", "cluster"]
    assert next(openpyxl.load_workbook("out.xlsx").active.values) == ("title", "price", "cluster")
    assert "vectors in 'v' are not in the csv output" in notes(result)
    assert_array_equal(np.load("out.npy"), GROUPS)


def test_the_command_from_fit_to_predict(capsys):
    assert (
        main(
            [
                "fit",
                "in.npy",
                "--metric",
                "cosine",
                "--k-range",
                "3:9:3",
                "--json",
                "--model",
                "m.ctm",
            ]
        )
        == 0
    )
    found = json.loads(capsys.readouterr().out)
    assert (found["sizes"], found["columns"]["vectors"]) == ([60, 40, 20], "vector")
    assert main(["predict", "m.ctm", "in.npy"]) == 0
    assert capsys.readouterr().out.splitlines()[:2] == ["row,cluster", f"1,{GROUPS[0]}"]
    assert main(["predict", "m.ctm", "in.parquet", "-o", "out.npy"]) == 0
    assert_array_equal(np.load("out.npy"), GROUPS)
    np.save("short.npy", X[:, :5])
    assert main(["predict", "m.ctm", "short.npy"]) == 1
    assert "length 5, but the model was fitted to 24" in capsys.readouterr().err


def test_a_model_pickles_and_its_file_is_checked():
    ct.cluster_table(FRAME, 3).save("model.ctm")
    model = pickle.loads(pickle.dumps(ct.load("model.ctm")))
    assert "Vectors: v" in repr(model)
    assert_array_equal(model.predict(FRAME), GROUPS)
    with pytest.raises(TableError, match=r"needs, 'v'\. It has vectors in 'w'"):
        model.predict(FRAME.rename({"v": "w"}))
    document = archive.read("model.ctm", 2**31)
    first, last = document["steps"]
    for change in ({"name": 3}, {"length": 5}, {"demands": [1]}):
        stream = unchecked_file(document | {"steps": [first | change, last]})
        with pytest.raises(ct.ModelFileError, match=next(iter(change))):
            ct.load(stream)


def test_k_is_chosen_on_a_sample_of_many_vectors():
    np.save("in.npy", np.tile(X, (90, 1)))
    result = ct.cluster_table("in.npy", k_range=range(2, 5))
    assert_array_equal(result.labels_, np.tile(GROUPS, 90))
    assert "sample of 10,000 rows" in notes(result)


@pytest.mark.parametrize("columns", [3, 16])
def test_many_clusters_make_a_short_summary_and_report(columns):
    np.save("in.npy", np.random.default_rng(0).normal(size=(3000, columns)))
    result = ct.cluster_table("in.npy", 300)
    assert result.sizes == sorted(result.sizes, reverse=True)
    assert_array_equal(result.predict("in.npy"), result.labels_)
    assert repr(result).count("Cluster ") == 12
    assert len(result.to_dict()["clusters"]) == 300
    result.write_report("report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert (
        page.split("Unusual rows")[0].count("<tbody"),
        'id="sizes"' in page,
        'id="silhouette"' in page,
    ) == (
        12,
        True,
        False,
    )
