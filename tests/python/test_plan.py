"""The route that a fit takes, as `verbose` prints it, and the memory that it needs."""

import dask.array
import numpy as np
import pytest
from scipy import sparse

import centroidal as ct
import centroidal.dask
from support import TESTS, linux_only, noise, run_python

PLAIN = "k-means++ start, iterations"
CELLS = "tree start, rounds in cells"
LAST = "iterations on all rows with"


class PlanSeenError(Exception):
    pass


def plan_of(model, X, capsys):
    def stop(_step):
        raise PlanSeenError

    with pytest.raises(PlanSeenError):
        model.set_params(verbose=True).fit(X, callback=stop)
    first = capsys.readouterr().out.splitlines()[0]
    assert first.startswith("plan: ")
    return first.removeprefix("plan: ")


@pytest.mark.parametrize(
    ("rows", "columns", "k", "options", "plan"),
    [
        (150, 4, 3, {}, f"{PLAIN}, breaths, {LAST} Hamerly's bound"),
        (150, 4, 3, {"refine": False}, f"k-means++ start, {LAST} Hamerly's bound"),
        (150, 4, 3, {"algorithm": "lloyd"}, f"{PLAIN}, breaths, {LAST} no bounds"),
        (40_000, 4, 1, {}, f"k-means++ start, {LAST}"),
        (150, 1, 3, {}, "the exact optimum of one column"),
        (5000, 64, 32, {}, f"{PLAIN}, breaths, {LAST} Hamerly's bound"),
        (5000, 64, 64, {}, f"{CELLS}, breaths, {LAST} group bounds"),
        (5000, 64, 128, {}, f"{CELLS}, {LAST} group bounds"),
        (5000, 64, 999, {}, f"{CELLS}, {LAST} group bounds"),
        (5000, 64, 1000, {}, f"{CELLS}, {LAST} no bounds at first"),
        (5000, 64, 128, {"metric": "cosine"}, f"{CELLS}, {LAST} group bounds"),
        (5000, 64, 128, {"metric": "minkowski", "p": 2}, f"{CELLS}, {LAST} group bounds"),
        (5000, 64, 128, {"metric": "manhattan"}, f"{PLAIN}, breaths, {LAST} Hamerly's bound"),
        (5000, 64, 128, {"init": "random"}, "random start, rounds in cells"),
        (5000, 64, 200, {"refine": False}, f"tree start, {LAST} group bounds"),
        (40_000, 2, 30, {}, f"{PLAIN}, a coreset of 32768 rows, breaths, {LAST} a tree of boxes"),
        (40_000, 12, 8, {}, "a coreset of 32768 rows, k-means++ start, breaths"),
        (40_000, 12, 8, {"refine": 4}, f"{PLAIN}, breaths"),
        (60_000, 64, 128, {}, f"a coreset of 49152 rows, {CELLS}, {LAST}"),
    ],
)
def test_a_shape_has_its_plan(rows, columns, k, options, plan, capsys):
    assert plan_of(ct.KMeans(k, **options), noise(rows, columns), capsys).startswith(plan)


def test_sparse_rows_breathe_and_repeated_rows_are_merged(capsys):
    thin = sparse.csr_array(noise(2000, 300) > 2, dtype=float)
    assert plan_of(ct.KMeans(500), thin, capsys).startswith(f"{PLAIN}, breaths")
    repeated = np.tile(noise(1000, 3), (70, 1))
    assert plan_of(ct.KMeans(5), repeated, capsys).startswith(f"1000 distinct rows, {PLAIN}")


@pytest.mark.parametrize(("k", "start"), [(8, "k-means|| candidates"), (128, "a sample")])
def test_dask_follows_the_plan(k, start, capsys):
    X = dask.array.from_array(noise(2000, 64), chunks=(1000, -1))
    assert plan_of(ct.dask.KMeans(k), X, capsys).startswith(f"a fit to {start}")


@linux_only
@pytest.mark.parametrize("options", ["k=300", "k=300, metric='minkowski', p=2", "k=20"])
def test_short_of_memory_a_leaner_plan_gives_the_same_fit(options):
    # The cap is under the size of the rows, which are there before it is set.
    code = f"""
        import resource
        import numpy as np, centroidal as ct
        X = np.random.default_rng(0).standard_normal((400_000, 96), dtype=np.float32)

        def fit(k, **options):
            return ct.KMeans(k, max_iter=3, n_threads=2, random_state=0, **options).fit(X).inertia_

        free = fit({options})
        size = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (size + 90_000_000,) * 2)
        print(fit({options}) == free)
    """
    assert run_python(code, PYTHONPATH=TESTS) == "True\n"
