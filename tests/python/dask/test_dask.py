"""centroidal.dask on a real cluster of worker processes, against the local fit."""

import gc
import os
import pickle
import signal
import sys

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster, wait
from numpy.testing import assert_allclose, assert_array_equal

import centroidal as ct
import dask
from support import assert_same_fit, blobs, noise, same_partition

pytestmark = [
    pytest.mark.usefixtures("client"),
    pytest.mark.filterwarnings("ignore::ResourceWarning"),
]
X = noise(3000, 4) * [1, 10, 0.1, 3] + 5
UNEVEN = ((0, 1, 1200, 0, 2, 1797, 0), (4,))
WEIGHTS = np.r_[np.zeros(1), np.arange(2999) % 4]


def persisted(frame):
    # On Python 3.11, Dask deadlocks if its scheduler's thread and this one inspect frames at once.
    frame = frame.persist()
    wait(frame)
    return frame


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def assert_like_local(ours, local):
    assert_allclose(ours.cluster_centers_, local.cluster_centers_, rtol=0, atol=1e-9)
    assert_array_equal(ours.labels_.compute(), local.labels_)
    assert ours.inertia_ == pytest.approx(local.inertia_, rel=1e-10)
    assert ours.n_iter_ == local.n_iter_


@pytest.mark.parametrize(
    ("chunks", "options"),
    [
        ((700, 4), {"tol": 0}),
        (UNEVEN, {"tol": 1e-2}),
        ((70, 2), {"max_iter": 3}),
        (UNEVEN, {"init": X[[0, 0, 0, 1, 1]], "max_iter": 4}),
    ],
)
def test_the_same_start_gives_the_local_fit(chunks, options, monkeypatch):
    monkeypatch.setattr(ct.dask._chunks, "_INLINE_BYTES", 2000)
    options = {"init": X[:5]} | options
    ours = ct.dask.KMeans(5, **options).fit(da.from_array(X, chunks))
    assert_like_local(ours, ct.KMeans(5, **options).fit(X))


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
@pytest.mark.parametrize("weights", [None, WEIGHTS, WEIGHTS / 7.3 + (WEIGHTS > 1)])
def test_weights_and_scaling(scale, weights):
    rows = np.c_[X[:, :2], X[:, 3].round(), np.full(3000, 2.0)]
    options = {"init": rows[1:6], "scale": scale, "feature_weights": [1, 2, 0.5, 1], "max_iter": 3}
    spread = None if weights is None else da.from_array(weights, 1000)
    ours = ct.dask.KMeans(5, **options).fit(da.from_array(rows, UNEVEN), sample_weight=spread)
    local = ct.KMeans(5, **options).fit(rows, sample_weight=weights)
    assert_allclose(ours.scale_, local.scale_, rtol=1e-11)
    assert_like_local(ours, local)


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_huge_cells_and_rounding_give_the_local_scale(scale, weights):
    shares = np.abs(X) / np.abs(X).sum(axis=1, keepdims=True)
    rows = np.c_[X, shares.sum(axis=1)]
    rows[1, 0], rows[2, 1], rows[::47, 2] = 1e20, -1e200, 1e30
    options = {"init": rows[3:5], "scale": scale, "max_iter": 1}
    ours = ct.dask.KMeans(2, **options).fit(da.from_array(rows, (700, -1)), sample_weight=weights)
    local = ct.KMeans(2, **options).fit(rows, sample_weight=weights)
    assert_allclose(ours.scale_, local.scale_, rtol=1e-11)


@pytest.mark.parametrize("case", ["huge row", "huge column", "huge weights", "far off"])
def test_hard_input_gives_the_local_fit(case):
    rows = {
        "huge row": np.r_[X, [[1e170] * 4]],
        "huge column": np.c_[X, np.full(3000, 1e160)],
        "far off": (X + 1e5).astype(np.float32),
    }.get(case, X)
    options = {"init": rows[-5:], "max_iter": 5}
    weights = WEIGHTS * 1e306 if case == "huge weights" else None
    ours = ct.dask.KMeans(5, **options).fit(da.from_array(rows, (700, -1)), sample_weight=weights)
    assert_like_local(ours, ct.KMeans(5, **options).fit(rows, sample_weight=weights))


def test_a_data_frame_with_an_empty_partition():
    frame = pd.DataFrame(X, columns=list("abcd")).assign(w=WEIGHTS, at=range(3000))
    whole = dd.from_pandas(frame, npartitions=6).query("at >= 600")
    rows, kept = whole[list("abcd")], frame[600:]
    local = ct.KMeans(5, init=X[:5], max_iter=4).fit(kept[list("abcd")], sample_weight=kept["w"])
    for weights in (
        whole["w"],
        whole["w"].repartition(divisions=[0, 700, 701, 702, 703, 704, 2999]),
        WEIGHTS[600:],
    ):
        ours = ct.dask.KMeans(5, init=X[:5], max_iter=4).fit(rows, sample_weight=weights)
        assert_like_local(ours, local)
    reordered = rows[list("dcba")].map_partitions(pd.DataFrame.astype, object)
    assert_array_equal(ours.predict(reordered).compute(), local.labels_)
    assert_allclose(ours.transform(reordered).compute(), local.transform(X[600:]))
    assert ours.score(reordered) == pytest.approx(local.score(X[600:]))
    with pytest.raises(ValueError, match=r"missing \['a'\]"):
        ours.predict(rows[list("bcd")])


ORDERS = pd.DataFrame(noise(400, 5), columns=list("abcde")).assign(
    key=np.arange(400) * 7 % 20, w=lambda frame: (frame["a"] > 0) * 2.0
)
KEYS = pd.DataFrame({"key": range(20), "z": 0.0})
START = {"n_clusters": 2, "init": [[1, -1], [1, 1]], "max_iter": 1}
SHUFFLES = {
    "set_index": lambda frame: frame.set_index("key"),
    "sort_values": lambda frame: frame.sort_values("key").query("c > -1"),
    "shuffle": lambda frame: frame.shuffle("key", max_branch=2),
    "merge": lambda frame: frame.merge(dd.from_pandas(KEYS, 2), on="key", broadcast=False),
    "broadcast": lambda frame: frame.merge(dd.from_pandas(KEYS, 2), on="key", broadcast=True),
}


def assert_results_stay_with_their_rows(frame):
    columns, whole = ["a", "b"], frame.compute()
    local = ct.KMeans(**START).fit(whole[columns], sample_weight=whole["w"])
    model = ct.dask.KMeans(**START).fit(frame[columns], sample_weight=frame["w"])
    assert_allclose(model.cluster_centers_, local.cluster_centers_, rtol=1e-12)
    assert model.score(frame[["b", "a"]], None, frame["w"]) == pytest.approx(-local.inertia_)
    added = frame.assign(
        fitted=model.labels_,
        predicted=model.predict(frame[["b", "a"]]),
        distance=model.transform(frame[columns]).min(axis=1),
    )
    for found in (added.compute(), added[[*columns, "fitted", "predicted", "distance"]].compute()):
        assert len(found) == len(whole)
        assert_array_equal(found["fitted"], local.predict(found[columns]))
        assert_array_equal(found["predicted"], found["fitted"])
        assert_allclose(found["distance"], local.transform(found[columns]).min(axis=1))


@pytest.mark.parametrize("method", ["p2p", "tasks", "disk"])
@pytest.mark.parametrize("shuffle", SHUFFLES.values(), ids=SHUFFLES)
def test_weights_and_labels_stay_with_shuffled_rows(shuffle, method):
    scheduler = {"scheduler": "threads"} if method == "disk" else {}
    with dask.config.set({"dataframe.shuffle.method": method} | scheduler):
        frame = shuffle(dd.from_pandas(ORDERS, 3))
        assert_results_stay_with_their_rows(frame)
        rows, kept = frame[["a", "b"]], persisted(frame)
        for pair in ((rows, np.ones(400)), (rows.values, frame["w"]), (kept, frame["w"].values)):
            with pytest.raises(ValueError, match=r"cannot be matched.*persist\(\)"):
                ct.dask.KMeans(**START).fit(pair[0], sample_weight=pair[1])
        model = ct.dask.KMeans(**START).fit(kept[["a", "b"]], None, kept.compute()["w"].to_numpy())
        assert model.cluster_centers_[:, 0].min() > 0.5


@pytest.mark.parametrize("shuffle", [lambda frame: frame, SHUFFLES["set_index"]])
def test_weights_and_labels_stay_with_the_rows_of_small_parquet_files(shuffle, tmp_path):
    dd.from_pandas(ORDERS, 12).to_parquet(tmp_path, write_index=False)
    assert_results_stay_with_their_rows(shuffle(dd.read_parquet(tmp_path)))


def test_labels_of_persisted_columns_go_to_a_frame_whose_index_repeats():
    frame = dd.from_pandas(ORDERS, 3).reset_index(drop=True)
    model = ct.dask.KMeans(**START).fit(persisted(frame[["a", "b"]]), sample_weight=frame["w"])
    found = frame.assign(cluster=model.labels_).compute()
    assert_array_equal(found["cluster"], model.predict(found[["a", "b"]]))


def test_the_order_that_a_shuffle_gives_changes_no_bit():
    def fit(rows):
        frame = dd.from_pandas(rows.reset_index(drop=True), 3).shuffle("key")
        return ct.dask.KMeans(3, max_iter=2, random_state=0).fit(frame[["a", "b"]])

    assert_array_equal(fit(ORDERS).cluster_centers_, fit(ORDERS[::-1]).cluster_centers_)


@pytest.mark.parametrize("as_frame", [False, True])
def test_labels_outlive_the_last_reference_to_persisted_rows(as_frame):
    spread = dd.from_pandas(pd.DataFrame(X), npartitions=3) if as_frame else da.from_array(X, 1000)
    model = ct.dask.KMeans(5, init=X[:5], max_iter=1).fit((spread + 0).persist())
    gc.collect()
    assert_array_equal(model.labels_.compute(), model.predict(X))
    if as_frame:
        assert_array_equal(spread.assign(label=model.labels_).compute()["label"], model.predict(X))


@pytest.mark.parametrize("factor", [1, 1e200, 1e-200])
def test_the_default_finds_every_group_and_twenty_far_rows(factor):
    rows, groups = blobs(20_000, k=15)
    rows[500:520], groups[500:520] = rows[500:520] - 1e5, 15
    model = ct.dask.KMeans(16, random_state=0).fit(da.from_array(rows * factor, (3000, 3)))
    assert same_partition(model.labels_.compute(), groups)


def test_the_result_is_an_ordinary_model(tmp_path):
    spread = da.from_array(X.astype(np.float32), UNEVEN)
    model = ct.dask.KMeans(4, init="k-means||", scale="standard", tol=0.01, random_state=0).fit(
        spread
    )
    model.save(tmp_path / "model")
    loaded = ct.load(tmp_path / "model")
    assert type(loaded) is ct.KMeans
    assert len(pickle.dumps(model)) < 5000
    assert_array_equal(loaded.predict(spread.compute()), model.labels_.compute())
    assert_array_equal(loaded.transform(spread.compute()), model.transform(spread).compute())
    assert_array_equal(model.predict(X), loaded.predict(X))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_worker_that_ends_in_mid_fit_changes_nothing(client, monkeypatch):
    spread = (da.from_array(X, (400, 4)) + 0).persist()
    options = {"max_iter": 6, "tol": 0, "random_state": 0}
    undisturbed = ct.dask.KMeans(7, **options).fit(spread)
    victim = next(iter(client.run(os.getpid).values()))

    def write(text):
        if "iteration 3:" in text:
            os.kill(victim, signal.SIGKILL)

    monkeypatch.setattr(sys.stdout, "write", write)
    assert_same_fit(ct.dask.KMeans(7, verbose=True, **options).fit(spread), undisturbed)
    client.wait_for_workers(2)
    assert victim not in client.run(os.getpid).values()


@pytest.mark.parametrize("raised", [KeyboardInterrupt, OSError])
def test_an_exception_in_a_later_pass_ends_the_fit(raised):
    reads = []

    def read(block):
        reads.append(None)
        if len(reads) > 3:
            raise raised("the disk is gone")
        return block

    rows = da.from_array(X, -1).map_blocks(read, meta=X[:0])
    with dask.config.set(scheduler="synchronous"), pytest.raises(raised, match="disk is gone"):
        ct.dask.KMeans(5).fit(rows)


def test_fewer_distinct_rows_than_clusters():
    with pytest.warns(ct.ConvergenceWarning, match="only 3 distinct"):
        model = ct.dask.KMeans(5).fit(da.from_array(np.tile(X[:3], (50, 1)), (40, 4)))
    assert model.inertia_ == 0


@pytest.mark.parametrize(
    ("rows", "weights", "options", "message"),
    [
        (
            np.where(np.arange(3000)[:, None] == 1002, np.nan, X),
            None,
            {},
            "chunk 2 .* NaN at row 2",
        ),
        (X, np.zeros(3000), {}, "no rows of positive weight"),
        (X, np.ones(7), {}, "7 entries but X has 3000"),
        (X, -WEIGHTS, {}, "sample_weight is -"),
        (X[:5], None, {}, "n_clusters=8 exceeds"),
        (X[:, 0], None, {}, "rows by columns"),
        (X, None, {"metric": "manhattan"}, "'euclidean' or 'cosine' for rows in chunks"),
        (X, None, {"init": X[:3]}, "shape of the initial centers"),
        (X, None, {"scale": "unit"}, "scale='unit'"),
    ],
)
def test_bad_input_is_named(rows, weights, options, message):
    with pytest.raises(ValueError, match=message):
        ct.dask.KMeans(**options).fit(da.from_array(rows, 500), sample_weight=weights)


@pytest.mark.parametrize("form", ["objects", "arrow", "series"])
def test_a_column_of_vectors(form, tmp_path):
    dtype = pd.ArrowDtype(pa.list_(pa.float64())) if form == "arrow" else object
    with dask.config.set({"dataframe.convert-string": False}):
        frame = dd.from_pandas(pd.DataFrame({"vector": pd.Series(X.tolist(), dtype=dtype)}), 3)
    frame = frame.map_partitions(lambda part: part[part.index >= 1000], meta=frame._meta)
    frame = frame["vector"] if form == "series" else frame
    model = ct.dask.KMeans(3, init=X[:3]).fit(frame)
    assert_like_local(model, local := ct.KMeans(3, init=X[:3]).fit(X[1000:]))
    assert_allclose(model.transform(frame).compute(), local.transform(X[1000:]))
    assert model.score(frame) == pytest.approx(-local.inertia_)
    model.save(tmp_path / "model")
    assert_array_equal(ct.load(tmp_path / "model").predict(X), local.predict(X))


def test_vectors_that_dask_has_turned_into_text_are_explained():
    with pytest.raises(TypeError, match="convert-string"):
        ct.dask.KMeans(3).fit(dd.from_pandas(pd.DataFrame({"vector": X.tolist()}), 3))


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        lambda frame: dd.concat([frame, frame]),
        lambda frame: frame.repartition(npartitions=2),
        lambda frame: frame.repartition(npartitions=7),
        lambda frame: frame.loc[900:2500],
        lambda frame: (frame - frame.mean()) / frame.std() + 5,
        lambda frame: dd.concat([frame, frame])[["b", "a", "d", "c"]].query("a > 5"),
        lambda frame: frame[frame.a > 5].assign(a=frame.b).reset_index(drop=True),
    ],
)
def test_labels_can_be_assigned_to_any_frame(change):
    frame = change(dd.from_pandas(pd.DataFrame(X, columns=list("abcd")), 4))
    model = ct.dask.KMeans(3, init=X[:3], max_iter=2).fit(frame)
    labelled = frame.assign(cluster=model.predict(frame))
    rows = labelled.compute()
    assert_array_equal(rows.pop("cluster"), expected := model.predict(rows))
    assert_array_equal(labelled["cluster"].compute(), expected)
    assert len(rows) == len(frame)
