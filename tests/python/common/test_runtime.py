"""A good guest in a process: threads, fork, Ctrl-C, memory and imports."""

import sys
import threading

import numpy as np
import pytest

import centroidal
from centroidal import KMeans
from support import assert_same_fit, noise, run_python

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


@pytest.mark.parametrize("shape", [(150_000, 3, 40), (1_000_000, 12, 8), (9000, 100, 50)])
def test_any_thread_count_gives_the_same_bits(shape):
    rows, columns, k = shape
    X, weights = noise(rows, columns), np.random.default_rng(0).random(rows)
    one, *others = (
        KMeans(k, max_iter=10, refine=0.2, n_threads=threads, random_state=0).fit(X, None, weights)
        for threads in (1, 2, 3, 16)
    )
    for other in others:
        assert_same_fit(one, other)


def test_every_kernel_can_be_forced_and_gives_the_same_bits(capsys):
    centroidal.show_config()
    config = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    code = """
        import numpy as np, centroidal
        centroidal.show_config()
        X = np.random.default_rng(0).normal(size=(3000, 20))
        print(centroidal.KMeans(9, random_state=0).fit(X).inertia_.hex())
    """
    expected = KMeans(9, random_state=0).fit(noise(3000, 20)).inertia_.hex()
    for kernel in config["available"].split(" (")[0].split(", "):
        printed = run_python(code, CENTROIDAL_KERNEL=kernel)
        assert f"kernel: {kernel}\n" in printed
        assert printed.split()[-1] == expected


def test_an_unknown_kernel_is_an_error():
    code = """
        import centroidal
        try:
            centroidal.KMeans(1).fit([[0.0]])
        except ValueError as error:
            print(error)
    """
    printed = run_python(code, CENTROIDAL_KERNEL="mmx")
    assert printed.startswith('CENTROIDAL_KERNEL: the kernel "mmx"')
    assert "portable" in printed


def test_numpy_is_the_only_library_imported():
    code = """
        import sys, centroidal
        centroidal.KMeans(1, scale="standard").fit([[0.0]]).transform([[1.0]])
        print({"sklearn", "scipy", "pandas", "polars", "matplotlib", "dask"} & set(sys.modules))
    """
    assert run_python(code) == "set()\n"


@posix_only
@pytest.mark.parametrize(("rows", "threads"), [(200, 1), (100_000, 1), (100_000, 3)])
def test_ctrl_c_ends_an_endless_fit_and_the_next_one_works(rows, threads):
    # The signal comes from another Python thread, which runs only if the GIL is released.
    code = f"""
        import os, signal, threading, numpy as np, centroidal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        X = np.random.default_rng(0).normal(size=({rows}, 16))
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            centroidal.KMeans(50, n_init=10**9, n_threads={threads}).fit(X)
        except KeyboardInterrupt:
            print(len(set(centroidal.KMeans(3, n_threads={threads}).fit(X).labels_)))
    """
    assert run_python(code) == "3\n"


def test_an_exception_while_printing_progress_ends_the_fit(monkeypatch):
    monkeypatch.setattr(sys.stdout, "write", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        KMeans(3, n_init=10**9, verbose=True).fit(noise())


@pytest.mark.parametrize(
    "fit",
    [
        "ct.KMedoids(2, metric=lambda a, b: wait() or 1.0).fit(range(9000))",
        "ct.KMeans(9, n_init=10**9, verbose=True).fit(X)",
        "ct.KMeans(9, n_init=10**9).fit(begun.set() or X)",
    ],
    ids=["metric", "verbose", "signals"],
)
def test_the_interpreter_can_exit_while_a_daemon_thread_fits(fit):
    code = f"""
        import io, sys, threading, time, numpy as np, centroidal as ct
        X, begun = np.random.default_rng(0).normal(size=(3000, 4)), threading.Event()

        def wait():
            begun.set()
            time.sleep(0.02)

        class SlowFile(io.RawIOBase):
            writable = lambda self: True
            write = lambda self, line: wait() or len(line)

        class SlowExit:
            __del__ = lambda self, sleep=time.sleep: sleep(0.2)

        sys.stdout, sys.slow_exit = io.TextIOWrapper(io.BufferedWriter(SlowFile())), SlowExit()
        threading.Thread(target=lambda: {fit}, daemon=True).start()
        assert begun.wait(60)
    """
    run_python(code)


def test_a_fit_in_an_exit_handler_still_reports():
    code = """
        import atexit
        atexit.register(lambda: ct.KMeans(1, verbose=True).fit([[0.0]]))
        import centroidal as ct
    """
    assert "converged" in run_python(code)


def test_several_threads_can_fit_at_once():
    X = noise(60_000, 6)
    models = [KMeans(12, refine=False, n_threads=2 + i, random_state=0) for i in range(4)]
    threads = [threading.Thread(target=model.fit, args=(X,)) for model in models]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for model in models[1:]:
        assert_same_fit(model, models[0])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_read_only_memory_map_is_passed_on_as_it_is(tmp_path, monkeypatch, dtype):
    np.save(tmp_path / "rows.npy", noise().astype(dtype))
    X = np.load(tmp_path / "rows.npy", mmap_mode="r")
    passed, fit = [], centroidal._native.fit
    monkeypatch.setattr(
        centroidal._native, "fit", lambda x, *rest: passed.append(x) or fit(x, *rest)
    )
    KMeans(3, scale="standard").fit(X)
    assert np.shares_memory(passed[0], X)
