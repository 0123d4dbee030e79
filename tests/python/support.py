"""Generated data, naive references, and the optional folder of reference data."""

import io
import json
import os
import subprocess
import sys
import textwrap
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import centroidal as ct
from centroidal import _native
from centroidal._persist import archive
from centroidal._persist.values import encode

ROOT = Path(__file__).resolve().parents[2]
TESTS = str(ROOT / "tests" / "python")
DATA = Path(os.environ.get("CENTROIDAL_DATA", ROOT.parent / "shared" / "data")).absolute()
STARTS = ["k-means++", "random", "random-partition", "farthest"]
ESTIMATORS = {
    "k-means": ct.KMeans,
    "k-medians": ct.KMedians,
    "minkowski": partial(ct.KMeans, metric="minkowski", p=3),
    "chebyshev": partial(ct.KMeans, metric="chebyshev"),
    "cosine": partial(ct.KMeans, metric="cosine"),
    "balanced": ct.BalancedKMeans,
    "bisecting": ct.BisectingKMeans,
    "mini-batch": ct.MiniBatchKMeans,
    "fuzzy": ct.FuzzyKMeans,
    "mahalanobis": ct.MahalanobisKMeans,
    "medoids": ct.KMedoids,
    "mixed": ct.MixedKMeans,
}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def hasty(make, k):
    """An estimator that goes through every step, but few times."""
    model = make(k, max_iter=2, n_init=1, random_state=0)
    return model.set_params(refine=0.01) if "refine" in model.get_params() else model


def predicted(model, X, weights):
    """The labels of fitted rows. Under limits, they depend on a row's weight."""
    is_limited = isinstance(model, ct.BalancedKMeans)
    return model.predict(X, sample_weight=weights) if is_limited else model.predict(X)


def unavailable(reason):
    """Skips a test that this machine cannot run. CI must run them all, so there it fails."""
    __tracebackhide__ = True
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def data_file(path):
    if not path.is_file():
        unavailable(f"{path} is missing; set CENTROIDAL_DATA to the folder of reference data")
    return path


def reference():
    return json.loads(data_file(DATA / "reference.json").read_text(encoding="utf-8"))


def case_file(name):
    """A file in the folder of hard cases, which lies beside the reference data."""
    return data_file(DATA.parent / "cases" / name)


def blobs(rows=400, columns=3, k=4, spread=1.0, seed=0):
    """Well-separated Gaussian groups, and each row's group."""
    rng = np.random.default_rng(seed)
    groups = np.arange(rows) % k
    middles = rng.normal(size=(k, columns)) + 30 * np.arange(k)[:, None]
    return middles[groups] + spread * rng.normal(size=(rows, columns)), groups


def noise(rows=500, columns=4, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def places(rows, latitude, longitude, spread, seed=0):
    """Degrees, scattered on the globe about one place."""
    middle = directions([[latitude, longitude]])
    x, y, z = (middle + np.radians(spread) * noise(rows, 3, seed)).T
    return np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T


def directions(places):
    latitudes, longitudes = np.radians(places).T
    widths = np.cos(latitudes)
    return np.c_[widths * np.cos(longitudes), widths * np.sin(longitudes), np.sin(latitudes)]


def customers(rows, seed=0):
    """A mixed table of three segments, and each row's segment."""
    rng, groups = np.random.default_rng(seed), np.arange(rows) % 3
    plans = np.where(rng.random(rows) < 0.9, groups, rng.integers(3, size=rows))
    columns = {
        "age": rng.normal(np.array([25, 45, 65])[groups], 4),
        "spend": rng.normal(np.array([200, 900, 500])[groups], 60),
        "plan": np.array(["basic", "family", "senior"])[plans],
        "city": rng.choice(["Oslo", "Lima", "北京"], rows),
    }
    return pd.DataFrame(columns), groups


def orders(rows=2000):
    """The transactions of 200 customers of three kinds."""
    rng = np.random.default_rng(0)
    who = rng.integers(200, size=rows)
    days = np.where(who % 3 == 0, 200, 0) + rng.integers(160, size=rows)
    columns = {
        "invoice": [f"A{at}" for at in range(rows)],
        "customer": 1000 + who,
        "date": pd.Timestamp("2025-12-31") - pd.to_timedelta(days - days.min(), "D"),
        "channel": rng.choice(["app", "store", "web"], rows),
        "amount": (rng.lognormal(3, 0.3, rows) * np.where(who % 3 == 1, 10, 1)).round(2),
        "age": rng.integers(18, 80, 200)[who],
    }
    return pd.DataFrame(columns)


def shoppers(rows, seed=0):
    """Those customers, with a skewed amount and a flag."""
    (frame, groups), rng = customers(rows, seed), np.random.default_rng(seed + 1000)
    return frame.assign(basket=rng.lognormal(groups), member=rng.random(rows) < 0.1 + 0.4 * groups)


def words(count, seed=0):
    """Distinct strings over a small alphabet."""
    rng, found = np.random.default_rng(seed), {}
    while len(found) < count:
        found["".join(rng.choice(list("abcde"), rng.integers(3, 12)))] = None
    return list(found)


def series(count, seed=0):
    """Noisy waves, ramps and dips of unequal length, and each one's kind."""
    rng, kinds = np.random.default_rng(seed), np.arange(count) % 3
    shapes = (lambda t: np.sin(9 * t), lambda t: 3 * t, lambda t: -3 * np.sin(np.pi * t))
    clean = (shapes[kind](np.linspace(0, 1, rng.integers(20, 30))) for kind in kinds)
    return [each + 0.1 * rng.normal(size=len(each)) for each in clean], kinds


def random_graph(nodes, seed=0):
    """A path through all nodes with some shortcuts, as the upper half of its matrix."""
    rng = np.random.default_rng(seed)
    edges = np.eye(nodes, k=1) + np.triu(rng.random((nodes, nodes)) < 3 / nodes, 2)
    return sparse.csr_array(edges * rng.uniform(1, 9, edges.shape))


def naive_edit(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(row[j] + 1, above[j + 1] + 1, above[j] + (x != y)))
    return row[-1]


def squared_distances(X, centers):
    return ((np.asarray(X, dtype=np.float64)[:, None, :] - centers) ** 2).sum(axis=2)


def costs_of(model, X):
    """What a balanced model's objective counts for each row in each cluster."""
    if model.metric == "haversine":
        return 6371.0088**2 * squared_distances(directions(X), directions(model.cluster_centers_))
    return model.transform(X) ** (2 if model.metric == "euclidean" else 1)


def onnx_labels(exported, rows):
    try:
        from skl2onnx import to_onnx
    except ImportError as error:
        unavailable(f"skl2onnx does not work with this scikit-learn: {error}")
    from onnxruntime import InferenceSession

    return InferenceSession(to_onnx(exported, rows[:1]).SerializeToString()).run(None, {"X": rows})[
        0
    ]


def unchecked_file(document):
    """A model file that `save` might refuse to write."""
    stream, arrays = io.BytesIO(), []
    archive.write(stream, encode(document, arrays), arrays, archive.ESTIMATOR_VERSION)
    return stream


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def assert_same_fit(a, b):
    np.testing.assert_array_equal(a.cluster_centers_, b.cluster_centers_)
    np.testing.assert_array_equal(a.labels_, b.labels_)
    assert (a.inertia_, a.n_iter_) == (b.inertia_, b.n_iter_)


def run_python(code, **environment):
    """What a fresh interpreter prints."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def on_every_kernel(code):
    """What the code prints on each kernel path of this CPU."""
    return [run_python(code, CENTROIDAL_KERNEL=kernel) for kernel in _native.config()[1]]
