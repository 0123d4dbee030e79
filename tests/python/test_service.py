"""Embedding a model: single rows, many threads, changing input, memory caps and forked workers."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.cluster import KMeans as TheirKMeans

import centroidal as ct
from centroidal import _native
from support import ESTIMATORS, ROOT, TESTS, linux_only, noise, run_python, squared_distances


@pytest.mark.parametrize("columns", [1, 3, 12, 200])
@pytest.mark.parametrize("factor", [1, 1e200, 1e-200])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_one_row_gets_the_label_that_it_has_among_many(columns, factor, metric):
    centers = noise(9, columns)
    if metric == "cosine" and columns > 1:
        centers /= np.linalg.norm(centers, axis=1, keepdims=True)
    # Rows halfway between two centres are ties, or off one by the last bit.
    rows = np.r_[
        centers, (centers[:, None] + centers).reshape(-1, columns) / 2, noise(30, columns, 1)
    ]
    for weights in (None, np.arange(1, columns + 1) / 3):
        model = ct.KMeans.from_centers(centers * factor, metric=metric, feature_weights=weights)
        among_many = model.predict(np.tile(rows * factor, (200, 1)))[: len(rows)]
        assert [model.predict(row[None] * factor)[0] for row in rows] == among_many.tolist()


def test_one_row_of_any_layout_and_its_errors():
    model, X = ct.KMeans.from_centers(noise(5)), noise(3, seed=1)
    expected = squared_distances(X, noise(5)).argmin(axis=1)
    unaligned = np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)
    for rows in (X, X.astype("f4"), X.astype(">f8"), np.asfortranarray(X), unaligned, X.tolist()):
        assert_array_equal(model.predict(rows), expected, strict=False)
    for rows, message in (
        (X * np.nan, "NaN"),
        (X[:, :3], "3 features"),
        (X[0], "Reshape"),
        (X[:0], "0 sample"),
    ):
        with pytest.raises(ValueError, match=message):
            model.predict(rows)


def test_from_centers(tmp_path):
    theirs, X = TheirKMeans(5, random_state=0).fit(noise()), noise(seed=1)
    frame = pd.DataFrame(theirs.cluster_centers_, columns=list("abcd"))
    ct.KMeans.from_centers(frame).save(tmp_path / "model")
    model = ct.load(tmp_path / "model")
    assert_array_equal(
        model.predict(pd.DataFrame(X[:, ::-1], columns=list("dcba"))), theirs.predict(X)
    )
    assert model.score(X) == pytest.approx(theirs.score(X))
    assert ct.KMedians.from_centers([[0, 0], [2, 3]]).transform([[1, 1]]).tolist() == [[2, 3]]
    for centers, options in (
        ([[np.nan]], {}),
        ([[1]], {"metric": "edit"}),
        ([[1]], {"scale": "minmax"}),
    ):
        with pytest.raises(ValueError, match=r"NaN|not valid|leave it out"):
            ct.KMeans.from_centers(centers, **options)


@pytest.mark.parametrize("make", ESTIMATORS.values(), ids=ESTIMATORS)
def test_one_model_serves_many_threads(make):
    X = noise(30_000, 6)
    model = make(7, random_state=0).fit(X[:500])
    batches, expected = [X[:size] for size in (1, 50, 30_000)] * 8, model.predict(X)
    with ThreadPoolExecutor(8) as pool:
        for labels in pool.map(model.predict, batches):
            assert_array_equal(labels, expected[: len(labels)])


def test_the_environment_sets_the_default_threads(monkeypatch, capsys):
    monkeypatch.setenv("CENTROIDAL_NUM_THREADS", "5")
    ct.show_config()
    assert "threads: 5\n" in capsys.readouterr().out
    assert (ct.KMeans()._threads(), ct.KMeans(n_threads=3)._threads()) == (5, 3)
    monkeypatch.setenv("CENTROIDAL_NUM_THREADS", "many")
    with pytest.raises(ValueError, match="CENTROIDAL_NUM_THREADS='many'"):
        ct.KMeans().fit(noise())


def test_the_limit_that_joblib_gives_its_workers_is_kept(monkeypatch):
    cpus = _native.config()[2]
    for text, threads in ("1", 1), ("1,4", 1), ("9999", cpus), ("0", None), ("many", None):
        monkeypatch.setenv("OMP_NUM_THREADS", text)
        assert ct.KMeans()._threads() == threads
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("CENTROIDAL_NUM_THREADS", "5")
    assert ct.KMeans()._threads() == 5


@linux_only
def test_the_default_threads_follow_the_affinity_of_a_forked_worker():
    code = """
        import os, centroidal
        centroidal.KMeans(1).fit([[0.0]])
        if os.fork() == 0:
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
            centroidal.show_config()
        else:
            os.wait()
    """
    assert "threads: 1\n" in run_python(code)


def test_input_that_changes_during_a_fit_crashes_nothing():
    code = """
        import itertools, threading, time, warnings
        import numpy as np, centroidal as ct
        from scipy import sparse
        from scipy.spatial.distance import pdist
        from support import ESTIMATORS, hasty, noise
        warnings.simplefilter("ignore")

        def spoil(array, value, delay):
            time.sleep(delay)
            array[::3] = value

        def attempt(call, array, value, delay):
            thread = threading.Thread(target=spoil, args=(array, value, delay))
            thread.start()
            try:
                call()
            except (ValueError, RuntimeError):
                pass
            thread.join()

        for value, delay in ((np.nan, 0.0003), (-np.inf, 0.001), (1e300, 0.0006)):
            for make, shape in itertools.product(ESTIMATORS.values(), ((2500, 3), (400, 40))):
                X = noise(*shape)
                attempt(lambda: hasty(make, 40).fit(X), X, value, delay)
            X = pdist(noise(700))
            attempt(lambda: ct.KMedoids(9, metric="precomputed").fit(X), X, value, delay)
            X = noise(20_000)
            attempt(lambda: ct.silhouette_score(X, np.arange(20_000) % 5), X, value, delay)
            X = sparse.random(9000, 300, 0.05, "csr", rng=0)
            attempt(lambda: ct.KMeans(9).fit(X), X.indices, 2**30, delay)
        print(len(set(ct.KMeans(3).fit_predict(noise()))))
    """
    assert run_python(code, PYTHONPATH=TESTS) == "3\n"


@linux_only
@pytest.mark.parametrize("shape", [(400_000, 2, 3), (30_000, 20, 60), (150, 5000, 60)])
def test_under_any_memory_cap_a_call_ends_or_raises(shape):
    # Each call runs in a child whose address space may grow by ever more, until it has enough.
    code = f"""
        import os, resource, warnings
        import numpy as np, centroidal as ct
        from scipy import sparse
        from support import ESTIMATORS, hasty, noise
        warnings.simplefilter("ignore")
        rows, columns, k = {shape}
        X, labels = noise(rows, columns), np.arange(rows) % k
        thin, model = sparse.csr_array(X * (X > 1)), ct.KMeans.from_centers(X[:k])
        calls = {{
            name: lambda make=make: hasty(make, k).fit(X)
            for name, make in ESTIMATORS.items()
            if name not in ("minkowski", "chebyshev") and (name, columns) != ("mahalanobis", 5000)
        }}
        loads = 1.0 + np.arange(rows) % 7
        limits = dict(load_max=1.05 * loads.sum() / k + 7)
        limited = hasty(ct.BalancedKMeans, k).fit(X[:k]).set_params(**limits)
        calls |= dict(
            loads=lambda: hasty(ct.BalancedKMeans, k).set_params(**limits).fit(X, load=loads),
            assign=lambda: limited.assign(X, loads),
            sparse=lambda: hasty(ct.KMeans, k).fit(thin),
            predict=lambda: model.predict(X),
            medians=lambda: ct.KMedians.from_centers(X).predict(X[:20]),
            warping=lambda: ct.KMedoids(2, metric="dtw").fit([[1], [2], [9]]).predict([X.ravel()]),
            edit=lambda: ct.KMedoids(2, metric="edit").fit(["a", "b", "c"]).predict(["é" * rows]),
            many=lambda: hasty(ct.KMeans, min(rows, 1000)).fit(X[:40_000]),
            nearest=lambda: ct.KMeans.from_centers(X[:1000]).nearest(X[:40_000], 20),
            transform=lambda: model.transform(X),
            silhouette=lambda: ct.silhouette_score(X, labels, sample_size=300),
            scores=lambda: ct.davies_bouldin_score(X, labels),
        )

        def status(call, megabytes):
            if os.fork() == 0:
                size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_AS, (size + int(megabytes * 1e6),) * 2)
                try:
                    call()
                except MemoryError:
                    os._exit(1)
                except BaseException as error:
                    print(repr(error), flush=True)
                    os._exit(2)
                os._exit(0)
            return os.waitstatus_to_exitcode(os.wait()[1])

        refused = 0
        for name, call in calls.items():
            megabytes = 2
            while (found := status(call, megabytes)) == 1 and megabytes < 1000:
                megabytes, refused = megabytes * 1.25, refused + 1
            assert found == 0, (name, megabytes, found)
        print(refused > len(calls) / 2)
    """
    assert run_python(code, PYTHONPATH=TESTS) == "True\n"


def test_a_request_beyond_any_memory_is_refused():
    X = noise(3_000_000, 1)
    for call in (ct.KMeans.from_centers(X).transform, ct.FuzzyKMeans(10**6).fit):
        with pytest.raises(MemoryError, match=r"needs up to .* MB"):
            call(X)


@pytest.mark.skipif(sys.platform == "win32", reason="gunicorn needs fork")
def test_the_example_service_under_gunicorn(tmp_path):
    X = noise(20_000, 8)
    model = ct.KMeans(30, refine=False, random_state=0).fit(X)
    model.save(tmp_path / "model")
    # The master fits before it forks, so its workers inherit a pool that has no threads.
    (tmp_path / "settings.py").write_text(
        "import numpy, centroidal\ncentroidal.KMeans(8).fit(numpy.random.rand(50_000, 8))\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = ["--preload", "--workers", "2", "-k", "uvicorn_worker.UvicornWorker"]
        options += ["--bind", f"fd://{listener.fileno()}", "--config", tmp_path / "settings.py"]
        server = subprocess.Popen(
            [sys.executable, "-m", "gunicorn", *options, "--no-control-socket", "service:app"],
            cwd=ROOT / "examples",
            env=os.environ | {"MODEL": str(tmp_path / "model")},
            pass_fds=[listener.fileno()],
        )
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/predict"

    def ask(rows):
        return httpx.post(url, json={"rows": rows.tolist()}, timeout=60, trust_env=False)

    try:
        with ThreadPoolExecutor(8) as pool:
            answers = [
                each.json() for each in pool.map(ask, [X[:size] for size in (1, 9, 9000)] * 12)
            ]
        refusal = ask(X[:1, :3])
    finally:
        server.terminate()
        server.wait(60)
    for answer in answers:
        assert answer["labels"] == model.labels_[: len(answer["labels"])].tolist()
    assert server.pid not in {answer["worker"] for answer in answers}
    assert (refusal.status_code, "3 features" in refusal.text) == (422, True)
